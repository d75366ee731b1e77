"""What a theorem may conclude about the gap between the risk and an observed error."""

from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from symbound.errors import InputError
from symbound.symbols import epsilon
from symbound.theory.facts.fact import Fact, tag
from symbound.theory.prose import Phrase
from symbound.theory.tags import SAME, Error, Guarantee, Predictor, Refit, Status

_RISK = sp.Symbol("R_gen")
_OBSERVED = {
    Error.EMP: sp.Symbol("R_emp"),
    Error.LOO: sp.Symbol("R_loo"),
    Error.HOLDOUT: sp.Symbol("R_test"),
}


@dataclass(frozen=True)
class Claim(Fact):
    """A statement about the gap, over the draw of an i.i.d. sample and of the seed."""

    value: sp.Expr
    error: Any = tag(Error)
    refit: Any = tag(Refit, SAME)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.error, Error):
            raise InputError(f"a claim is about one error, not {self.error!r}")
        if self.error is not Error.LOO:
            self._set("refit", None)
        elif self.refit is None:
            self._set("refit", Refit.RETRAINED)

    @property
    def against(self) -> str:
        """The observed error, in words."""
        return self.error.meaning + (f", {self.refit.meaning}" if self.refit else "")

    def _gap(self, template: str = "{}", latex: str = "{}") -> Phrase:
        observed = _OBSERVED[self.error].name
        in_latex = rf"R_{{\mathrm{{gen}}}} - R_{{\mathrm{{{observed[2:]}}}}}"
        return Phrase(template.format(f"R_gen - {observed}"), latex.format(in_latex))


@dataclass(frozen=True)
class Gap(Claim):
    """The risk exceeds the observed error by at most ``value``.

    This holds with probability at least 1 - delta, or in expectation.
    """

    guarantee: Any = tag(Guarantee, Guarantee.PROBABILITY)
    predictor: Any = tag(Predictor, Predictor.TRAINED)

    def describe(self) -> str:
        mean = ", for the loss averaged over the seed" if self.predictor == "seed_mean" else ""
        return f"a bound in {self.guarantee} against the {self.against}{mean}"

    @property
    def statement(self) -> sp.Basic:
        if self.guarantee is Guarantee.EXPECTATION:
            left = self._gap("E[{}]", r"\mathbb{{E}}[{}]")
        elif self.predictor is Predictor.SEED_MEAN:
            left = self._gap("E_r[{}]", r"\mathbb{{E}}_r[{}]")
        else:
            left = _RISK - _OBSERVED[self.error]
        return sp.Le(left, self.value, evaluate=False)


@dataclass(frozen=True)
class Tail(Claim):
    """The gap (its size, if two-sided) exceeds ``threshold`` with probability ``value`` at most."""

    threshold: sp.Expr = field(default=epsilon, kw_only=True)
    two_sided: bool = tag(None, False)
    predictor: Any = tag(Predictor, Predictor.TRAINED)

    def describe(self) -> str:
        mean = ", for the loss averaged over the seed" if self.predictor == "seed_mean" else ""
        return f"a tail bound against the {self.against}{mean}"

    @property
    def statement(self) -> sp.Basic:
        if self.predictor is Predictor.SEED_MEAN:
            gap = self._gap("E_r[{}]", r"\mathbb{{E}}_r[{}]")
        else:
            gap = self._gap("|{}|", r"\lvert {} \rvert") if self.two_sided else self._gap()
        event = sp.Gt(gap, self.threshold, evaluate=False)
        return sp.Le(sp.Function("P")(event), self.value, evaluate=False)


@dataclass(frozen=True)
class SecondMoment(Claim):
    """The mean square of the gap is at most ``value``."""

    def describe(self) -> str:
        return f"a bound on the mean square of the gap to the {self.against}"

    @property
    def statement(self) -> sp.Basic:
        return sp.Le(self._gap("E[({})^2]", r"\mathbb{{E}}[({})^2]"), self.value, evaluate=False)


@dataclass(frozen=True)
class Inequality(Fact):
    """Any other bound: ``value`` lies above or below a quantity that is only named."""

    value: sp.Expr
    quantity: sp.Expr
    status: Any = tag(Status, Status.UPPER)

    def describe(self) -> str:
        return "an upper bound" if self.status is Status.UPPER else "a lower bound"

    @property
    def statement(self) -> sp.Basic:
        relation = sp.Le if self.status is Status.UPPER else sp.Ge
        return relation(self.quantity, self.value, evaluate=False)
