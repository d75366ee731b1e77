"""The bounds that the user declares on rows, labels and classes, checked against the data.

They are never inferred from the data, since the theorems need them for the whole population.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.neighbors import KNeighborsClassifier

from symbound.arguments import read_integer
from symbound.errors import AssumptionError, InputError
from symbound.estimators.adapters import base_of, has_unit_kernel, needs_two_classes
from symbound.estimators.inputs import (
    Array,
    Rows,
    encode,
    read_interval,
    read_numbers,
    read_positive,
)
from symbound.estimators.safe_rounding import sum_up

# A row that was scaled to norm 1 can come out longer by a few units in the last place.
_ROUNDING = 1 + 1e-14
_LARGEST_LABEL = 1e150  # whose square is still a float


@dataclass(frozen=True)
class Ranges:
    """The largest norm of a row, range of a label and number of classes; None where not needed."""

    norm: float | None = None
    labels: tuple[float, float] | None = None
    classes: int | None = None
    two_needed: bool = False

    @classmethod
    def of(cls, estimator: Any, kappa: Any, label_bound: Any, n_classes: int | None) -> "Ranges":
        base, two_needed = base_of(estimator), needs_two_classes(estimator)
        norm = None
        if not (isinstance(base, KNeighborsClassifier) or has_unit_kernel(base)):
            _require(kappa, "kappa, a bound on the Euclidean norm of a row")
            norm = float(read_positive(kappa, "kappa"))
        rest = cls.of_classes(n_classes) if is_classifier(base) else cls.of_labels(label_bound)
        return cls(norm, rest.labels, 2 if two_needed else rest.classes, two_needed)

    @classmethod
    def of_classes(cls, count: int | None) -> "Ranges":
        return cls(classes=None if count is None else read_integer(count, "n_classes", least=2))

    @classmethod
    def of_labels(cls, label_bound: Any) -> "Ranges":
        _require(label_bound, "label_bound, a bound on a label's size or a pair (low, high),")
        low, high = map(float, read_interval(label_bound, "label_bound"))
        return cls(labels=(low, high))

    @property
    def width(self) -> float:
        assert self.labels is not None
        if max(map(abs, self.labels)) > _LARGEST_LABEL:
            raise InputError("label_bound is too large for floating point. Rescale the labels")
        return sum_up(self.labels[1], -self.labels[0])

    def check(self, X: Rows, y: Array) -> None:
        if self.norm is not None and (longest := _longest(X)) > self.norm * _ROUNDING:
            raise AssumptionError(
                f"kappa is {self.norm}, but a row of X has norm {longest}"
                + ". Scale the rows in float64, not float32" * bool(longest < self.norm * 1.00001)
            )
        if self.labels is not None:
            (low, high), seen = self.labels, read_numbers(y, "y")
            if low == -high and (largest := abs(seen).max()) > high:
                raise AssumptionError(f"label_bound is {high}, but a label has size {largest}")
            if seen.min() < low or seen.max() > high:
                raise AssumptionError(
                    f"label_bound is {self.labels}, but y runs from {seen.min()} to {seen.max()}"
                )
        if self.classes is None:
            return
        count = len(encode(y)[0])
        if self.two_needed and count != 2:
            raise AssumptionError(
                f"the theorems cover this estimator for two classes, but y has {count}. "
                "Forests, and KNeighborsClassifier without bagging, are covered for any number"
            )
        if count > self.classes:
            raise AssumptionError(f"n_classes is {self.classes}, but y has {count} classes")


def _longest(X: Rows) -> float:
    unit = abs(X).max() or 1.0  # without it, squares could underflow
    return float(unit * np.sqrt(((X / unit) ** 2).sum(axis=1).max()))


def _require(value: Any, wanted: str) -> None:
    if value is None:
        raise InputError(
            f"give {wanted} that holds for the whole population. "
            "The largest value in the sample is no such bound"
        )
