"""The certified k-NN at 50,000 rows of 10 features may cost 5 times scikit-learn's search."""

from functools import cache, partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from symbound.estimators import certify
from symbound.estimators.neighbours import Neighbours
from tests.benchmarks.harness import Benchmark, Side

_ROWS, _K = 50_000, 5
_FOLDS = np.arange(_ROWS) % 3
_KEYS = np.random.default_rng(1).permutation(_ROWS)


@cache
def _data(levels):
    """Normal features, or integers with so many levels."""
    random, shape = np.random.default_rng(0), (_ROWS, 10)
    X = random.integers(levels, size=shape) * 1.0 if levels else random.normal(size=shape)
    noisy = X[:, 0] + random.normal(size=_ROWS)
    return X, (noisy > np.median(noisy)).astype(int)


def _certify(data):
    return certify(KNeighborsClassifier(_K), *data).observed


def _cross_validate(data):
    return Neighbours(KNeighborsClassifier(_K), *data, np.arange(_ROWS), _KEYS).held_out(_FOLDS)[0]


def _same_error(levels, observed, nearest):
    """Exactly so only without ties, which scikit-learn breaks by position."""
    y = _data(levels)[1]
    error = np.mean((y[nearest].mean(axis=1) > 0.5) != y)
    return abs(observed - error) < (0.02 if levels else 1e-12)


def _same_votes(levels, votes, _):
    """The peer knows no folds, so some rows are checked against all the points."""
    X, y = _data(levels)
    rows = np.arange(0, _ROWS, 500)
    apart = np.where(_FOLDS[rows, None] == _FOLDS, np.inf, cdist(X[rows], X))
    nearest = [np.lexsort((_KEYS, each))[:_K] for each in apart]
    return np.array_equal(votes[rows], y[nearest].mean(axis=1) > 0.5)


BENCHMARKS = [
    Benchmark(
        Side(f"k-NN {what}, 50,000 rows of {features}", run, partial(_data, levels)),
        Side(
            "scikit-learn's kneighbors",
            lambda fitted: fitted.kneighbors(return_distance=False),
            lambda levels=levels: KNeighborsClassifier(_K).fit(*_data(levels)),
        ),
        target=1 / 5,
        agree=partial(agree, levels),
        repeats=1,  # each side takes many seconds
    )
    for what, run, agree in [
        ("certificate", _certify, _same_error),
        ("3-fold votes", _cross_validate, _same_votes),
    ]
    for features, levels in [("normal features", 0), ("integers 0 to 2", 3)]
]
