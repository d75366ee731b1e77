"""What a theorem may conclude, other than a stability.

The gap is the risk minus an observed error: the training, leave-one-out or hold-out error. A Gap
bounds the gap itself, a Tail the probability that it is large, and a SecondMoment its mean square.
An Inequality bounds anything else.
"""

from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from symbound.errors import InputError
from symbound.symbols import epsilon, symbol
from symbound.theory.facts.fact import Fact, tag
from symbound.theory.prose import Phrase
from symbound.theory.tags import SAME, Error, Guarantee, Predictor, Refit, Status

# The subscript of R for each observed error.
_SUBSCRIPTS = {Error.EMP: "emp", Error.LOO: "loo", Error.HOLDOUT: "test"}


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
        """The gap, set in the ``{}`` of a template for text and of one for LaTeX."""
        subscript = _SUBSCRIPTS[self.error]
        in_latex = rf"R_{{\mathrm{{gen}}}} - R_{{\mathrm{{{subscript}}}}}"
        return Phrase(template.format(f"R_gen - R_{subscript}"), latex.format(in_latex))


def _for_predictor(predictor: Predictor) -> str:
    return ", for the loss averaged over the seed" if predictor is Predictor.SEED_MEAN else ""


@dataclass(frozen=True)
class Gap(Claim):
    """The risk exceeds the observed error by at most ``value``.

    This holds with probability at least 1 - delta, or in expectation.
    """

    guarantee: Any = tag(Guarantee, Guarantee.PROBABILITY)
    predictor: Any = tag(Predictor, Predictor.TRAINED)

    def describe(self) -> str:
        mean = _for_predictor(self.predictor)
        return f"a bound in {self.guarantee} against the {self.against}{mean}"

    @property
    def statement(self) -> sp.Basic:
        if self.guarantee is Guarantee.EXPECTATION:
            left = self._gap("E[{}]", r"\mathbb{{E}}[{}]")
        elif self.predictor is Predictor.SEED_MEAN:
            left = self._gap("E_r[{}]", r"\mathbb{{E}}_r[{}]")
        else:
            left = symbol("R_gen") - symbol(f"R_{_SUBSCRIPTS[self.error]}")
        return sp.Le(left, self.value, evaluate=False)


@dataclass(frozen=True)
class Tail(Claim):
    """The gap (its size, if two-sided) exceeds ``threshold`` with probability ``value`` at most."""

    threshold: sp.Expr = field(default=epsilon, kw_only=True)
    two_sided: bool = tag(None, False)
    predictor: Any = tag(Predictor, Predictor.TRAINED)

    def describe(self) -> str:
        mean = _for_predictor(self.predictor)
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
    """A bound on something other than the gap or a stability, such as a condition number.

    ``quantity`` stands for that thing in print, and has no formula. It is a Phrase, or a node of
    its own if it has arguments. ``status`` says whether ``value`` lies above it or below.
    ``legend`` is the clause that defines the letters of ``quantity``.
    """

    value: sp.Expr
    quantity: sp.Expr
    status: Any = tag(Status, Status.UPPER)
    legend: str = field(default="", kw_only=True, compare=False, repr=False)

    def describe(self) -> str:
        return "an upper bound" if self.status is Status.UPPER else "a lower bound"

    @property
    def statement(self) -> sp.Basic:
        relation = sp.Le if self.status is Status.UPPER else sp.Ge
        return relation(self.quantity, self.value, evaluate=False)
