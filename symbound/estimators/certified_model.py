"""The fitted predictor that a certificate is about.

It is always an ensemble: an estimator without bagging is one member, fitted on all the rows.
"""

from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import BaggingRegressor
from sklearn.neighbors import KNeighborsClassifier

from symbound.errors import InputError
from symbound.estimators.adapters import bag_size, base_of, kernel_bound, needs_two_classes
from symbound.estimators.inputs import Array, Rows, encode, read_features, read_numbers, reporting
from symbound.estimators.minimisers import Minimiser
from symbound.estimators.neighbours import Neighbours
from symbound.estimators.refitting import seeded
from symbound.estimators.supported import BAGGING
from symbound.progress import track


class Model:
    """A fitted predictor. Its score is the mean of its members' scores, or votes of -1 and +1."""

    def __init__(
        self, estimator: Any, X: Rows, y: Array, columns: list[Any] | None, kappa: Any,
        random: np.random.Generator,
    ) -> None:  # fmt: skip
        self._name, self._columns, self._rows = repr(estimator), columns, X
        self._signed = needs_two_classes(estimator)
        self.classes_: Array | None
        self.classes_, targets = (
            encode(y) if is_classifier(estimator) else (None, read_numbers(y, "y"))
        )
        self._targets = 2 * targets - 1 if self._signed else targets

        keys, reach = random.permutation(len(y)), kernel_bound(base_of(estimator), kappa)
        with reporting(estimator):
            base = seeded(base_of(estimator), random)
            self._members: list[Neighbours | Minimiser] = [
                Neighbours(base, X, self._targets, bag, keys)
                if isinstance(base, KNeighborsClassifier)
                else Minimiser(base, X, self._targets, bag, float(reach or 0))
                for bag in track(_bags(seeded(estimator, random), len(y)), "Fitting")
            ]
        self._drift = float(np.mean([member.drift for member in self._members]))

    def predict(self, X: Any) -> Array:
        """A label for each row. With two classes, a positive score means the second."""
        scores = self._scores(self._read(X))
        if self.classes_ is None:
            return scores
        return self.classes_[(scores > 0 if self._signed else scores).astype(int)]

    def decision_function(self, X: Any) -> Array:
        """The real score of a two-class model, to which the ramp loss is applied."""
        if not self._signed:
            raise InputError(f"{self._name} has no score but its prediction. Use predict")
        return self._scores(self._read(X))

    def _scores(self, X: Rows) -> Array:
        return np.asarray(sum(member.scores(X) for member in self._members)) / len(self._members)

    def _held_out(self) -> tuple[Array, Array]:
        """Each row's leave-one-out score, and a bound on the solvers' error in that score.

        The bags stay as they were drawn, with every copy of the row taken out.
        """
        each = (np.array(member.held_out()) for member in track(self._members, "Leaving one out"))
        scores, drifts = np.asarray(sum(each)) / len(self._members)
        return scores, drifts

    def _read(self, X: Any) -> Rows:
        rows, columns = read_features(X), column_names(X)
        if rows.shape[1] != (width := self._rows.shape[1]):
            raise InputError(f"the model has {width} features, but X has {rows.shape[1]}")
        if columns and self._columns and columns != self._columns:
            raise InputError("X must have the columns of the training data, in the same order")
        return rows

    def __repr__(self) -> str:
        return f"<certified model of {self._name}>"


def column_names(X: Any) -> list[Any] | None:
    return list(X.columns) if hasattr(X, "columns") else None


def _bags(estimator: Any, m: int) -> list[Array]:
    """The row indices of each bag, as scikit-learn draws them, with the size from ``bag_size``."""
    if not isinstance(estimator, BAGGING):
        return [np.arange(m)]
    stand_in = BaggingRegressor(
        DummyRegressor(), estimator.n_estimators, max_samples=bag_size(estimator, m) or m,
        bootstrap=estimator.bootstrap, random_state=estimator.random_state,
    )  # fmt: skip
    return stand_in.fit(np.zeros((m, 1)), np.zeros(m)).estimators_samples_
