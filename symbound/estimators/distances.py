"""Distances between rows. Each is a fixed function of two rows, whatever else is in the batch.

scikit-learn expands the squared distance, which cancels far from the origin, and its last digits
depend on the batch.
"""

import math

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.spatial.distance import cdist

from symbound.estimators.inputs import Array, Rows

_POWERS = {"cityblock": 1, "euclidean": 2, "sqeuclidean": 2, "chebyshev": math.inf, "hamming": 0}


def distances(X: Rows, points: Rows, metric: str, p: float = 2) -> Array:
    """As SciPy's ``cdist``, for sparse rows too. It works sparsely if ``points`` is sparse."""
    if issparse(points):
        return _sparse(csr_array(X), points, metric, _POWERS.get(metric, p))
    options = {"p": p} if metric == "minkowski" else {}
    batches = (X[[row]].toarray() for row in range(X.shape[0])) if issparse(X) else [X]
    return np.vstack([cdist(batch, points, metric, **options) for batch in batches])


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
