"""Regularised fits, each with a bound on its distance from the exact minimiser.

The objective ``sum(loss) + lam*norm**2`` is strongly convex. So the distance is at most
``norm(gradient)/(2*lam)``, and at most ``sqrt(gap/lam)`` for any duality gap. Both are computed
from the fitted weights, and neither relies on the solver's own report of convergence.
"""

from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import hstack, issparse
from scipy.special import expit
from sklearn.base import clone, is_classifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import safe_sparse_dot

from symbound.estimators.adapters import constant_feature, penalty_weight
from symbound.estimators.distances import distances
from symbound.estimators.inputs import Array, Rows, stacked
from symbound.estimators.refitting import GLOBAL_GENERATORS
from symbound.progress import track


class Minimiser:
    """One regularised fit, to the rows whose indices are in ``bag``, repeats included.

    ``kappa**2`` bounds the kernel. ``drift`` bounds how far the fit's score can be from the exact
    minimiser's, at any input.
    """

    def __init__(self, base: Any, X: Rows, targets: Array, bag: Array, kappa: float) -> None:
        self._base, self._X, self._targets, self._bag, self._kappa = base, X, targets, bag, kappa
        # The minimiser gives no weight to a column that is empty in the bag. A solver needs one.
        narrowed = issparse(X) and not isinstance(base, KernelRidge)
        self._columns = np.union1d(X[bag].indices, [0]) if narrowed else slice(None)
        self._weights, self._expansion = np.zeros(self._features(X[:1]).shape[1]), None
        rows, y, lam = self._features(X[bag]), targets[bag], float(penalty_weight(base))
        if not len(bag):
            distance = 0.0
        elif isinstance(base, KernelRidge):
            gram = _kernel(base, rows, rows)
            self._expansion = dual = KernelRidge(lam, kernel="precomputed").fit(gram, y).dual_coef_
            distance = kappa * abs(gram @ dual - y + lam * dual).sum() / lam
        else:
            self._weights = _solved(base, rows, y)
            distance = _distance(base, rows, y, self._weights, lam)
        self.drift = float(kappa * distance)

    def scores(self, X: Rows) -> Array:
        if self._expansion is not None:
            return _kernel(self._base, X, self._X[self._bag]) @ self._expansion
        return self._features(X) @ self._weights

    def held_out(self) -> tuple[Array, Array]:
        """For each row, its score under a refit without any copy of it, and that refit's drift."""
        scores, drifts = self.scores(self._X), np.full(len(self._targets), self.drift)
        for row in track(np.unique(self._bag), "Leaving one out"):
            rest = self._bag[self._bag != row]
            refit = Minimiser(self._base, self._X, self._targets, rest, self._kappa)
            scores[row], drifts[row] = refit.scores(self._X[[row]])[0], refit.drift
        return scores, drifts

    def _features(self, X: Rows) -> Rows:
        rows, constant = X[:, self._columns], constant_feature(self._base)
        if not constant:
            return rows
        parts = [rows, np.full((X.shape[0], 1), float(constant))]
        return hstack(parts, format="csr") if issparse(X) else np.hstack(parts)


def _kernel(base: Any, X: Rows, points: Rows) -> Array:
    if base.kernel == "linear":
        return safe_sparse_dot(X, points.T, dense_output=True)
    apart = distances(X, points, "sqeuclidean" if base.kernel == "rbf" else "cityblock")
    return np.exp(-apart * (base.gamma or 1 / X.shape[1]))


def _solved(base: Any, X: Rows, y: Array) -> Array:
    if is_classifier(base) and len(set(y)) == 1:
        # scikit-learn wants both classes. A row of zeros adds only a constant to the objective.
        X, y = stacked(X, np.zeros((1, X.shape[1]))), np.append(y, -y[0])
    solver, X = clone(base).set_params(fit_intercept=False), X.copy()
    if issparse(X) and X.nnz < 2**31:  # liblinear and SAG take no wider indices
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    if issparse(X) and isinstance(base, Ridge) and base.solver in ("auto", "svd"):
        # These are exact on dense rows. On sparse rows one stops early, and the other refuses.
        solver.set_params(solver="sparse_cg", tol=1e-13, max_iter=None)
    with GLOBAL_GENERATORS:
        return solver.fit(X, y).coef_.ravel()


def _distance(base: Any, X: Rows, y: Array, weights: Array, lam: float) -> float:
    scores = X @ weights
    if isinstance(base, Ridge | LogisticRegression):
        slopes = 2 * (scores - y) if isinstance(base, Ridge) else -y * expit(-y * scores)
        return float(np.linalg.norm(slopes @ X + 2 * lam * weights) / (2 * lam))
    if isinstance(base, LinearSVC):
        normals, offsets = y[:, None] * X, np.ones(len(y))
    else:  # the epsilon-insensitive loss is a hinge on each side
        normals, offsets = stacked(X, -X), np.concatenate([y, -y]) - base.epsilon
    return float(np.sqrt(_hinge_gap(normals, offsets, weights, lam) / lam))


def _hinge_gap(normals: Rows, offsets: Array, weights: Array, lam: float) -> float:
    """A duality gap of ``sum(max(0, offsets - normals @ weights)) + lam*norm(weights)**2``.

    liblinear does not expose its dual solution, so we search for one. Every point of the unit cube
    is feasible, so a poor search makes the gap larger but never wrong.
    """
    shortfalls = offsets - normals @ weights
    active = (shortfalls > 0).astype(float)

    def gap(dual: Array) -> tuple[float, Array]:
        # A sum of nonnegative terms, where primal minus dual would cancel.
        apart = weights - dual @ normals / (2 * lam)
        return (active - dual) @ shortfalls + lam * apart @ apart, -shortfalls - normals @ apart

    options = {"maxiter": 300, "ftol": 1e-14, "gtol": 0}
    found = minimize(gap, active, jac=True, method="L-BFGS-B", bounds=Bounds(0, 1), options=options)
    return gap(found.x.clip(0, 1))[0]
