"""The observed error of a model's scores, in the loss that its bound is about."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from symbound.errors import InputError
from symbound.estimators.inputs import Array
from symbound.estimators.safe_rounding import sum_up
from symbound.symbols import symbol
from symbound.theory.bounds import Bound


@dataclass(frozen=True)
class Scorer:
    """A loss, by its name: "zero_one", "ramp", "square" or "absolute"."""

    loss: str
    largest: float
    margin: float = 1

    @classmethod
    def of(cls, bound: Bound) -> "Scorer":
        assert bound.loss is not None
        margin = bound.value_of(symbol("margin")) if bound.loss.name == "ramp" else 1
        name = "absolute" if bound.loss.name == "lipschitz" else bound.loss.name
        return cls(name, float(sp.S(bound.vacuous_from)), float(margin))

    @classmethod
    def within(cls, width: float, loss: str) -> "Scorer":
        """A regressor's loss, when its predictions and labels lie in one interval of this width."""
        return cls(loss, sum_up(Fraction(width) ** 2) if loss == "square" else width)

    @property
    def counts_mistakes(self) -> bool:
        return self.loss in ("zero_one", "ramp")

    @property
    def slope(self) -> float:
        """The Lipschitz constant in the score."""
        return 2 * math.sqrt(self.largest) if self.loss == "square" else 1 / self.margin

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
        return float(np.mean((self.slope + drift if self.loss == "square" else self.slope) * drift))

    def constant_error(self, targets: Array) -> float:
        if self.counts_mistakes:
            return float(1 - np.unique(targets, return_counts=True)[1].max() / len(targets))
        best = np.mean(targets) if self.loss == "square" else np.median(targets)
        return float(self.mean_loss(np.full(len(targets), best), targets))


MISTAKES = Scorer("zero_one", 1)
