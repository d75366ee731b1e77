"""Checks for two common ways in which rows fail to be independent: centring, and copying.

They are heuristics. A false alarm only withholds a certificate, and so cannot make one false.
"""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from symbound.errors import AssumptionError, InputError
from symbound.estimators.confidence_interval import mean_interval
from symbound.estimators.inputs import Array, Rows, read_features

_SURE = 1 - 1e-6


def in_numbers(X: Any) -> Rows:
    """Any rows in numbers, for these checks alone: text is hashed, and a missing value is 0."""
    if X is None:
        raise InputError("give the training rows as X, even for a fit that is frozen")
    try:
        return read_features(X)
    except InputError:
        if issparse(X):
            rows = csr_array(X, copy=True)
            rows.data = np.nan_to_num(rows.data, posinf=0, neginf=0)
            return read_features(rows)
        cells = np.asarray(X, None if hasattr(X, "shape") else object)
        if np.ma.is_masked(X) or not (cells.ndim and cells.size):
            raise
    return np.column_stack([_column(each) for each in cells.reshape(len(cells), -1).T])


def _column(cells: Array) -> Array:
    try:
        numbers = np.fromiter(map(float, cells.tolist()), float)
    except (OverflowError, TypeError, ValueError):
        return np.array([hash(str(cell)) % 2**40 for cell in cells], float)
    return np.nan_to_num(numbers, posinf=0, neginf=0)


def refuse_centred(X: Rows) -> None:
    """Raise if the columns seem to have been centred on these very rows.

    A column with a few round values can average to zero by chance. Any other column that does so
    had its own mean subtracted, which makes each row depend on the rest.
    """
    columns = X.T
    if issparse(X):
        stored = X.tocsc()
        starts = stored.indptr
        columns = [stored.data[starts[j] : starts[j + 1]] for j in np.flatnonzero(np.diff(starts))]
    offsets = np.array([_offset(c, X.shape[0]) for c in columns if _is_fine(c, X.shape[0])])
    # Single precision centres so roughly that one column proves nothing.
    if (offsets < 1e-12).any() or 2 * (offsets < 1e-6).sum() > len(offsets):
        raise AssumptionError(
            "columns of X average to zero, so they were centred on these rows, which are then "
            "not independent. Scale by constants that are fixed in advance or fitted to other "
            "data. For load_diabetes, pass scaled=False",
            gist="X was centred on these rows",
        )


def _is_fine(stored: Array, m: int) -> bool:
    """Whether a column's values are too many, and too far from round, to cancel by chance.

    The column has m entries: those in ``stored``, and zeros for the rest.
    """
    has_zero = len(stored) < m
    return bool((stored.round(6) != stored).any() and len(np.unique(abs(stored))) + has_zero > 9)


def _offset(stored: Array, m: int) -> float:
    """The column's mean, in standard deviations."""
    mean = stored.sum() / m
    return abs(mean) / np.sqrt((((stored - mean) ** 2).sum() + (m - len(stored)) * mean**2) / m)


def repeated(X: Rows) -> Array:
    """For each row, whether another row equals it."""
    counts = Counter(keys := _keys(X))
    return np.array([counts[key] > 1 for key in keys])


def refuse_overlap(X: Rows, m: int) -> None:
    """Raise if too many hold-out rows are copies of training rows, which are the first m of X.

    Some copies are natural in discrete data. But a new row should equal a training row only about
    as often as one training row equals another.
    """
    keys = _keys(X)
    known = set(keys[:m])
    seen = np.array([key in known for key in keys[m:]])
    if mean_interval(1.0 * seen, _SURE)[0] > mean_interval(1.0 * repeated(X[:m]), _SURE)[1]:
        raise AssumptionError(
            f"{seen.sum()} of the {len(seen)} hold-out rows are also in X, too many to be chance. "
            "Train on the other rows only"
        )


def _keys(X: Rows) -> list[bytes]:
    if issparse(X):
        return [X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr)]
    return [row.tobytes() for row in X + 0.0]  # which turns -0.0 into 0.0
