"""Distances between rows. Each is a fixed function of two rows, whatever else is in the batch.

scikit-learn expands the squared distance, which cancels far from the origin, and its last digits
depend on the batch.
"""

import math

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from symbound.estimators.inputs import Array, Rows

_POWERS = {"cityblock": 1, "euclidean": 2, "sqeuclidean": 2, "chebyshev": math.inf, "hamming": 0}
_TREE_FEATURES = 15  # with more, a search visits most of the points

# The tree rounds the same differences as cdist, and then adds their powers in another way. That
# costs a few times 2**-53 for each feature and each level of the tree, unless a power leaves the
# range of normal floats.
_MARGIN, _UNDERFLOW, _OVERFLOW = 2.0**-20, 2.0**-1000, 2.0**1000


def distances(X: Rows, points: Rows, metric: str, p: float = 2) -> Array:
    """As SciPy's ``cdist``, for sparse rows too. It works sparsely if ``points`` is sparse."""
    if issparse(points):
        return _sparse(csr_array(X), points, metric, _POWERS.get(metric, p))
    options = {"p": p} if metric == "minkowski" else {}
    batches = (X[[row]].toarray() for row in range(X.shape[0])) if issparse(X) else [X]
    return np.vstack([cdist(batch, points, metric, **options) for batch in batches])


class Tree:
    """Proposes near points. Its own distances serve only to bound those of the other points."""

    def __init__(self, points: Array, metric: str, p: float) -> None:
        self._tree, self._metric = KDTree(points, leafsize=32), (metric, p)
        self._power = _POWERS.get(metric, p)
        root = 1 if self._power == math.inf else 1 / self._power
        self._least, self._most = _UNDERFLOW**root, _OVERFLOW**root

    @staticmethod
    def suits(X: Rows, points: Rows, metric: str, p: float) -> bool:
        dense = not (issparse(X) or issparse(points))
        norm = metric != "sqeuclidean" and _POWERS.get(metric, p) >= 1
        return dense and norm and X.shape[1] <= _TREE_FEATURES

    def reaches(self, X: Array) -> Array:
        """The indices of the rows whose distances neither overflow nor all underflow."""
        with np.errstate(over="ignore"):
            farthest = np.maximum(X - self._tree.mins, self._tree.maxes - X).max(axis=1)
        return np.flatnonzero((self._least < farthest) & (farthest < self._most))

    def propose(self, X: Array, count: int) -> tuple[Array, Array, Array]:
        """For each row: ``count`` points by rising index, their ``distances``, and a lower bound
        on the distance of every other point. It is only for rows that the tree ``reaches``.
        """
        rough, near = self._tree.query(X, count, p=self._power)
        near.sort(axis=1)
        # A distance depends only on the differences, and subtracting zero changes none.
        differences = (self._tree.data[near] - X[:, None]).reshape(-1, X.shape[1])
        apart = distances(np.zeros((1, X.shape[1])), differences, *self._metric)
        return near, apart.reshape(near.shape), rough[:, -1] * (1 - _MARGIN) - self._least


def _sparse(X: Rows, points: Rows, metric: str, power: float) -> Array:
    count, width = points.shape
    found, ones = np.empty((X.shape[0], count)), np.ones(width)
    for row in range(X.shape[0]):
        apart = points - X[np.full(count, row)]
        if power == math.inf:
            found[row] = abs(apart).max(axis=1).toarray().ravel()
        else:
            with np.errstate(over="ignore"):
                apart.data = abs(apart.data) ** power
            found[row] = apart @ ones  # adds in the order of the columns, as cdist does
    if metric == "hamming":
        return found / width
    return found if metric == "sqeuclidean" or power == math.inf else found ** (1 / power)
