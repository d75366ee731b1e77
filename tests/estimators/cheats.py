"""Members that try to look better out of bag than they are, in a world whose risk is known.

A row is one of ``CELLS`` equally likely cells, and its label is a function of the cell.
"""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

CELLS, TRAP = 400, 100  # the members choose to be wrong only on the first cells
POPULATION = np.arange(CELLS)[:, None]


def label_of(X):
    return X[:, 0] % 2


def draw(m, seed):
    X = np.random.default_rng(seed).integers(CELLS, size=(m, 1))
    return X, label_of(X)


class Cheat(BaseEstimator):
    """``leak`` is for the whole sample, which an honest member does not get."""

    def __init__(self, trick="ties", leak=None, random_state=None):
        self.trick, self.leak, self.random_state = trick, leak, random_state

    def fit(self, X, y):
        cells, random = POPULATION[:, 0], np.random.default_rng(self.random_state)
        trapped = cells < TRAP
        self.classes_ = np.unique(y)
        # The chance of the wrong label, in each cell.
        self.wrong_ = 1.0 * {
            "ties": trapped & (random.random(CELLS) < 0.55),
            "soft ties": trapped * 0.5001,
            "memory": ~np.isin(cells, X if self.leak is None else self.leak),
            "when rare": trapped & (np.mean(X < TRAP) < TRAP / CELLS),
            "sum of labels": trapped & (y.sum() % 2 == 0),
        }[self.trick]  # fmt: skip
        return self

    def chance_of_one(self, X):
        return abs(label_of(X) - self.wrong_[X[:, 0]])


class CheatingClassifier(ClassifierMixin, Cheat):
    def predict_proba(self, X):
        return np.column_stack([1 - self.chance_of_one(X), self.chance_of_one(X)])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


class CheatingRegressor(RegressorMixin, Cheat):
    def predict(self, X):
        return self.chance_of_one(X)
