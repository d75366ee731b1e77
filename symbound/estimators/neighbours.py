"""Nearest neighbours as the theorems assume them: ties in distance go to the lower random key.

A row has one key, in every bag and every refit. With the key counted as part of the point, the rule
is deterministic and symmetric. scikit-learn breaks ties by position.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from symbound.estimators.distances import Tree, distances
from symbound.estimators.inputs import Array, Rows
from symbound.estimators.supported import METRICS
from symbound.progress import track

_DISTANCES_AT_ONCE = 2**21
_TREE_ROWS = 100  # fewer do not repay building a tree
_TREE_SHARE = 1 / 32  # of the points: proposing more costs as much as measuring them all
_TRIAL_STEP = 32  # the tree is first tried on one row in so many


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
        points, codes, k = self._X[self._bag], self._codes, self._k
        winners = np.full(X.shape[0], -1)  # until the row's vote is certain
        if X.shape[0] >= _TREE_ROWS and Tree.suits(X, points, *self._metric):
            kept = _without_spare_copies(points, folds, k)
            points, codes, folds = points[kept], codes[kept], folds[kept]
            tree = Tree(points, *self._metric)
            reached = tree.reaches(X)
            # Wide ties, or a fold that holds all near points, can make every search a waste.
            for waiting in reached[::_TRIAL_STEP], np.delete(reached, np.s_[::_TRIAL_STEP]):
                tried, count = len(waiting), k + k // 2 + 3  # with room to leave a third out
                while len(waiting) and count <= _TREE_SHARE * len(points):
                    for rows in self._batches(waiting, count * X.shape[1]):
                        near, apart, beyond = tree.propose(X[rows], count)
                        present = folds[near] != removed[rows, None]
                        won, radius = self._vote(apart, present, codes[near])
                        # Strictly: another point at this very radius might have a lower key.
                        winners[rows] = np.where(radius < beyond, won, -1)
                    waiting, count = waiting[winners[waiting] < 0], 4 * count
                if len(waiting) > tried / 2:
                    break
        for rows in self._batches(np.flatnonzero(winners < 0), len(codes)):
            apart = distances(X[rows], points, *self._metric)
            winners[rows], _ = self._vote(apart, folds != removed[rows, None], codes)
        return self._targets[winners]

    def _batches(self, rows: Array, floats_each: int) -> Iterator[Array]:
        step = max(1, _DISTANCES_AT_ONCE // max(floats_each, len(self._targets)))
        return track([rows[i : i + step] for i in range(0, len(rows), step)], "Finding neighbours")

    def _vote(self, apart: Array, present: Array, codes: Array) -> tuple[Array, Array]:
        """The vote of the k nearest points that are ``present``, and the distance of the k-th.

        In a tie, the first point wins.
        """
        apart[~present] = np.inf
        last = min(self._k, apart.shape[1]) - 1
        radius = np.partition(apart, last)[:, [last]]
        inside, on_edge = apart < radius, present & (apart == radius)
        room = self._k - inside.sum(axis=1, keepdims=True)
        rows, slots = np.nonzero(inside | (on_edge & (on_edge.cumsum(axis=1) <= room)))
        votes = np.zeros((len(apart), len(self._targets)))
        np.add.at(votes, (rows, np.broadcast_to(codes, apart.shape)[rows, slots]), 1)
        return votes.argmax(axis=1), radius.ravel()


def _without_spare_copies(points: Array, folds: Array, k: int) -> Array:
    """The indices of the points that can vote, whichever fold is left out.

    Of equal points, only the first k of a fold can. Of those, the first 2k leave k in any case.
    """
    kept = np.flatnonzero(_earlier_copies(*points.T, folds) < k)
    return kept[_earlier_copies(*points[kept].T) < 2 * k]


def _earlier_copies(*columns: Array) -> Array:
    """For each row, how many earlier rows equal it in every column."""
    order = np.lexsort(columns)  # which is stable
    places = np.arange(len(order))
    fresh = np.r_[True, np.any([c[order[1:]] != c[order[:-1]] for c in columns], axis=0)]
    return (places - np.maximum.accumulate(places * fresh))[np.argsort(order)]
