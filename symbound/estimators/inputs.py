"""Check the user's arguments and data, and convert them to numbers and arrays."""

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse, vstack

from symbound.errors import InputError, SymboundError
from symbound.parsing.conversion import to_expression

Array = NDArray[Any]
Rows = Any  # an array, or a csr_array with sorted indices and no stored zeros


def read_positive(value: Any, keyword: str) -> sp.Expr:
    try:
        number = to_expression(value)
    except InputError as problem:
        raise InputError(f"{keyword} must be a positive number: {problem}") from None
    if not (number.is_number and number.is_positive):
        raise InputError(f"{keyword} must be a positive number, not {value!r}")
    return number


def read_interval(value: Any, keyword: str) -> tuple[sp.Expr, sp.Expr]:
    """The ends of an interval, from a pair or from a bound on the absolute value."""
    if isinstance(value, str) or not np.iterable(value):
        return -(largest := read_positive(value, keyword)), largest
    try:
        ends = [to_expression(each) for each in value]
    except SymboundError:
        ends = []
    if len(ends) != 2 or not all(x.is_number and x.is_real for x in ends) or ends[0] >= ends[1]:
        raise InputError(f"{keyword} must be a finite number or pair (low, high), not {value!r}")
    return ends[0], ends[1]


def read_chance(value: Any, keyword: str) -> sp.Expr:
    if (chance := read_positive(value, keyword)) >= 1:
        raise InputError(f"{keyword} must lie strictly between 0 and 1, not {value!r}")
    return chance


def read_numbers(values: Any, name: str) -> Array:
    """Finite floats, from an array, a data frame or nested lists."""
    try:
        if np.ma.is_masked(values):
            raise ValueError("some are masked")
        raw = np.asarray(values)
        if raw.dtype.kind not in "biufO":
            raise TypeError(f"its entries are of type {raw.dtype}")
        numbers = raw.astype(np.float64, order="C")
    except (OverflowError, TypeError, ValueError) as problem:
        raise InputError(f"{name} must hold real numbers only, none missing: {problem}") from None
    if not np.isfinite(numbers).all():
        raise InputError(f"{name} holds NaN or an infinite value")
    return numbers


def read_features(X: Any) -> Rows:
    """A copy of the rows in finite floats. Sparse rows stay sparse."""
    if hasattr(X, "columns") and hasattr(X, "sparse") and all(t.fill_value == 0 for t in X.dtypes):
        with reporting(X):
            X = X.sparse.to_coo()
    rows = X if issparse(X) else read_numbers(X, "X")
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"X must be a table with a row for each point, not of shape {rows.shape}")
    if issparse(rows):
        rows = csr_array(rows, copy=True)
        rows.sum_duplicates()
        rows.data = read_numbers(rows.data, "X")
        rows.eliminate_zeros()
    return rows


def stacked(upper: Rows, lower: Rows) -> Rows:
    """One table above the other, sparse if either is."""
    if issparse(upper) or issparse(lower):
        return vstack([csr_array(upper), csr_array(lower)], format="csr")
    return np.vstack([upper, lower])


def read_labels(y: Any, rows: int) -> Array:
    """One label for each row, of whatever type it has."""
    if isinstance(y, Mapping | Set) or issparse(y):
        raise InputError(
            f"y must list the labels in the order of the rows, not as a {type(y).__name__}"
        )
    if isinstance(y, Iterable) and not hasattr(y, "shape"):
        labels = np.fromiter(y, object)
        # NumPy would turn mixed labels into text and tuples into rows, and can round two into one.
        if len(set(map(type, labels))) == 1 and np.isscalar(labels[0]):
            plain = np.array(labels.tolist())
            labels = plain if plain.tolist() == labels.tolist() else labels
    else:
        labels = np.asarray(y)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"y must hold one label for each of the {rows} rows of X, but has shape {labels.shape}"
            + ". Certify each output on its own" * (labels.ndim == 2 and len(labels) == rows)
        )
    if np.ma.is_masked(y) or any(map(_is_missing, labels.ravel().tolist())):
        raise InputError("y holds NaN or a missing label")
    return labels.ravel()


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True
    except ValueError:
        raise InputError(f"y must hold one label for each row, not {label!r}") from None


def encode(labels: Array) -> tuple[Array, Array]:
    """The classes, in an order that does not depend on the sample, and each label's position."""
    values = labels.tolist()
    try:
        where = {label: row for row, label in enumerate(values)}
    except TypeError as problem:
        raise InputError(f"y must hold one label for each row: {problem}") from None
    # The order settles tied votes, so it must not matter which row comes first.
    places = sorted(dict.fromkeys((_place(c), c) for c in values), key=lambda pair: pair[0])
    order = list(dict.fromkeys(label for _, label in places))
    for (here, a), (there, b) in pairwise(places):
        if here == there:
            raise InputError(f"the labels {a!r} and {b!r} differ but print alike. Rename one")
    if sum(a != b for (_, a), (_, b) in pairwise(places)) >= len(order):
        raise InputError("y has equal labels that print differently. Write each class one way")
    position = {label: index for index, label in enumerate(order)}
    return labels[[where[c] for c in order]], np.array([position[c] for c in values])


def _place(label: Any) -> tuple[int, Any, str]:
    return (0, label, "") if isinstance(label, Real) else (1, 0, str(label))


@contextmanager
def reporting(estimator: Any) -> Iterator[None]:
    """Pass on scikit-learn's complaints about an estimator or its data as our own."""
    try:
        yield
    except SymboundError:
        raise
    except Exception as problem:  # an estimator may raise anything, even a warning
        raise InputError(f"{type(estimator).__name__} failed: {problem}") from problem
