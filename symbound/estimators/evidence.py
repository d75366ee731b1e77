"""What ``certify`` asks of a method of bounding the risk, and what it gets back."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
import sympy as sp

from symbound.errors import InputError
from symbound.estimators.adapters import FIXED
from symbound.estimators.declared_ranges import Ranges
from symbound.estimators.inputs import Array, Rows
from symbound.estimators.observed_loss import Scorer
from symbound.estimators.safe_rounding import sum_up
from symbound.theory.bounds import Bound
from symbound.theory.tags import Tag

FIXED_AND_INDEPENDENT = (FIXED, "the data are drawn i.i.d.")
_SPELLINGS = {
    "leave one out": "loo", "out of bag": "oob", "cross validation": "cv", "hold out": "holdout",
    "mse": "square", "squared": "square", "squared error": "square",
    "mae": "absolute", "absolute error": "absolute",
}  # fmt: skip


class _AlsoSpelt(Tag):
    @classmethod
    def read(cls, value: Any, keyword: str) -> Self:
        short = _SPELLINGS.get(" ".join(re.findall("[a-z0-9]+", str(value).casefold())))
        return super().read(short if short in list(cls) else value, keyword)


class Against(_AlsoSpelt):
    """The observed error that a certificate starts from."""

    EMP = "emp"
    LOO = "loo"
    OOB = "oob"
    CV = "cv"
    HOLDOUT = "holdout"


class RegressionLoss(_AlsoSpelt):
    SQUARE = "square"
    ABSOLUTE = "absolute"


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of ``certify``. Each method reads the data and the ranges in its own way."""

    estimator: Any
    X: Any
    y: Any
    delta: sp.Expr
    candidates: int
    kappa: Any
    label_bound: Any
    n_classes: int | None
    margin: Any
    loss: RegressionLoss | None
    error: Against | None
    holdout: tuple[Any, Any] | None
    sample_weight: Any
    sources: tuple[str, ...] | None
    seed: int

    @property
    def level(self) -> sp.Expr:
        """The share of delta that falls to each candidate."""
        return self.delta / self.candidates

    def generator(self, stream: int) -> np.random.Generator:
        """Random numbers that are apart from other streams, and from data made with this seed."""
        return np.random.default_rng(self.seed).spawn(stream + 1)[stream]

    def refuse(self, *keywords: str, for_: str) -> None:
        for keyword in keywords:
            if getattr(self, keyword) is not None:
                raise InputError(f"{keyword} has no meaning for {for_}. Leave it out")

    def require_unweighted(self) -> None:
        if self.sample_weight is not None:
            raise InputError(
                "sample_weight is not covered. Weights change how bags are drawn and what one row "
                "can do, and may depend on the other rows. Leave it out, or give holdout=(X, y)"
            )

    def require_our_theorems(self, bound: str) -> None:
        if self.sources is not None and "symbound" not in self.sources:
            raise InputError(f"{bound} is symbound's own. Add 'symbound' to sources")


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A fitted model, with what it was fitted to."""

    model: Any
    rows: Rows  # in numbers, which need not be the form that the model takes
    labels: Array
    targets: Array  # the labels, as the scorer takes them
    ranges: Ranges
    scorer: Scorer
    drift: float = 0.0  # how far a solver, or rounding, may have left its scores from exact


class Account(NamedTuple):
    """The words for a bound that is no formula of the catalogue."""

    against: str
    name: str
    statement: str
    quantities: tuple[str, ...]
    assumptions: tuple[str, ...]
    source: str = "Proofs of the certificates, in the manual of the symbound package"
    ours: bool = True


@dataclass(frozen=True)
class Evidence:
    fit: Fit
    observed: Fraction
    gap: float
    risk: float
    basis: Bound | Account
    slack: float = 0.0

    @classmethod
    def of_risk(cls, fit: Fit, observed: Fraction, risk: float, basis: Account) -> "Evidence":
        """For a theorem that gives the risk itself. It is raised to the observed error if lower."""
        risk = max(risk, sum_up(observed))
        return cls(fit, observed, sum_up(risk, -observed), risk, basis)
