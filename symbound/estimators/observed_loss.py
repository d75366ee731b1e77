"""The observed error of a model's scores, in the loss that its bound is about."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from symbound.errors import InputError
from symbound.estimators.inputs import Array
from symbound.symbols import symbol
from symbound.theory.bounds import Bound


@dataclass(frozen=True)
class Scorer:
    """A loss, by its name. For a regressor, "lipschitz" stands for the absolute error."""

    loss: str
    largest: float
    margin: float

    @classmethod
    def of(cls, bound: Bound) -> "Scorer":
        assert bound.loss is not None
        margin = bound.value_of(symbol("margin")) if bound.loss.name == "ramp" else 1
        return cls(bound.loss.name, float(sp.S(bound.vacuous_from)), float(margin))

    def mean_loss(self, scores: Array, targets: Array) -> Fraction:
        if self.loss == "zero_one":
            losses = scores != targets
        elif self.loss == "ramp":
            losses = (1 - targets * scores / self.margin).clip(0, 1)
        else:
            losses = abs(scores - targets) ** (2 if self.loss == "square" else 1)
        if not np.isfinite(losses).all():
            raise InputError("the fit overflowed. Rescale the data, or regularise more")
        return Fraction(math.fsum(losses)) / len(losses)

    def cost(self, drift: Any) -> float:
        """The most that the mean loss can change if each score is off by at most ``drift``."""
        slope = 2 * math.sqrt(self.largest) + drift if self.loss == "square" else 1 / self.margin
        return float(np.mean(slope * drift))

    def constant_error(self, targets: Array) -> float:
        if self.loss in ("zero_one", "ramp"):
            return float(1 - np.unique(targets, return_counts=True)[1].max() / len(targets))
        best = np.mean(targets) if self.loss == "square" else np.median(targets)
        return float(self.mean_loss(np.full(len(targets), best), targets))
