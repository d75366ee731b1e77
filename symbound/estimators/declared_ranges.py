"""The bounds that the user declares on rows, labels and classes, checked against the data.

They are never inferred from the data, since the theorems need them for the whole population.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from symbound.errors import AssumptionError, InputError
from symbound.estimators.adapters import base_of, has_unit_kernel, needs_two_classes
from symbound.estimators.inputs import Array, Rows, encode, read_numbers, read_positive
from symbound.estimators.supported import classifies

# A row that was scaled to norm 1 can come out longer by a few units in the last place.
_ROUNDING = 1 + 1e-14


@dataclass(frozen=True)
class Ranges:
    """The largest norm of a row, size of a label and number of classes; None where not needed."""

    norm: float | None
    label: float | None
    classes: int | None
    two_needed: bool

    @classmethod
    def of(cls, estimator: Any, kappa: Any, label_bound: Any, n_classes: int | None) -> "Ranges":
        base, two_needed = base_of(estimator), needs_two_classes(estimator)
        norm = label = None
        if not (isinstance(base, KNeighborsClassifier) or has_unit_kernel(base)):
            norm = _declared(kappa, "kappa", "the Euclidean norm of a row")
        if not classifies(base):
            label = _declared(label_bound, "label_bound", "the absolute value of a label")
        return cls(norm, label, 2 if two_needed else n_classes, two_needed)

    def check(self, X: Rows, y: Array) -> None:
        unit = abs(X).max() or 1.0  # without it, squares could underflow
        longest = unit * np.sqrt(((X / unit) ** 2).sum(axis=1).max())
        if self.norm is not None and longest > self.norm * _ROUNDING:
            raise AssumptionError(
                f"kappa is {self.norm}, but a row of X has norm {longest}"
                + ". Scale the rows in float64, not float32" * bool(longest < self.norm * 1.00001)
            )
        if self.label is not None and (largest := abs(read_numbers(y, "y")).max()) > self.label:
            raise AssumptionError(f"label_bound is {self.label}, but a label has size {largest}")
        if self.classes is None:
            return
        seen = len(encode(y)[0])
        if self.two_needed and seen != 2:
            raise AssumptionError(
                f"the theorems cover this estimator for two classes, but y has {seen}. "
                "KNeighborsClassifier without bagging is covered for any number"
            )
        if seen > self.classes:
            raise AssumptionError(f"n_classes is {self.classes}, but y has {seen} classes")


def _declared(value: Any, keyword: str, meaning: str) -> float:
    if value is None:
        raise InputError(
            f"give {keyword}, a bound on {meaning} that holds for the whole population. "
            "The largest value in the sample is no such bound"
        )
    return float(read_positive(value, keyword))
