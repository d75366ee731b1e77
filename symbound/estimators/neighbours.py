"""Nearest neighbours as the theorems assume them: ties in distance go to the lower random key.

A row has one key, in every bag and every refit. With the key counted as part of the point, the rule
is deterministic and symmetric. scikit-learn breaks ties by position.
"""

from typing import Any

import numpy as np

from symbound.estimators.distances import distances
from symbound.estimators.inputs import Array, Rows
from symbound.estimators.supported import METRICS
from symbound.progress import track

_DISTANCES_AT_ONCE = 2**21


class Neighbours:
    """A vote among the rows whose indices are in ``bag``. A tied vote goes to the lowest class."""

    drift = 0.0  # there is no solver to fall short

    def __init__(self, base: Any, X: Rows, targets: Array, bag: Array, keys: Array) -> None:
        self._X, self._bag, self._k = X, bag[np.argsort(keys[bag])], int(base.n_neighbors)
        self._targets, codes = np.unique(targets, return_inverse=True)
        self._codes = codes[self._bag]
        self._metric = METRICS[base.metric], float(base.p)

    def scores(self, X: Rows) -> Array:
        return self._votes(X, np.ones(X.shape[0]), np.zeros(len(self._bag)))

    def held_out(self, folds: Array | None = None) -> tuple[Array, Array]:
        """For each row, the vote of the points outside its fold; and a solver's error of zero.

        ``folds[i]`` is the fold of row i. By default each row, with its copies, is a fold.
        """
        m = self._X.shape[0]
        folds = np.arange(m) if folds is None else folds
        return self._votes(self._X, folds, folds[self._bag]), np.zeros(m)

    def _votes(self, X: Rows, removed: Array, folds: Array) -> Array:
        """Row i's vote is among the points whose entry of ``folds`` is not ``removed[i]``."""
        points, step = self._X[self._bag], max(1, _DISTANCES_AT_ONCE // len(self._bag))
        winners = []
        for start in track(range(0, X.shape[0], step), "Finding neighbours"):
            apart = distances(X[start : start + step], points, *self._metric)
            present = folds != removed[start : start + step, None]
            rows, slots = np.nonzero(self._nearest(apart, present))
            votes = np.zeros((len(apart), len(self._targets)))
            np.add.at(votes, (rows, self._codes[slots]), 1)
            winners.append(votes.argmax(axis=1))
        return self._targets[np.concatenate(winners)]

    def _nearest(self, apart: Array, present: Array) -> Array:
        """A mask of the k nearest points that are ``present``. In a tie, the first wins."""
        apart[~present] = np.inf
        last = min(self._k, apart.shape[1]) - 1
        radius = np.partition(apart, last)[:, [last]]
        inside, on_edge = apart < radius, present & (apart == radius)
        room = self._k - inside.sum(axis=1, keepdims=True)
        return inside | (on_edge & (on_edge.cumsum(axis=1) <= room))
