"""What a theorem may conclude, other than a stability.

The gap is the risk minus an observed error: the training, leave-one-out, hold-out or out-of-bag
error. A Gap bounds the gap itself, a Tail the probability that it is large, and a SecondMoment its
mean square. A GapLimit says how small no bound on the gap can be. An Inequality bounds anything
else.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from symbound.errors import InputError
from symbound.symbols import epsilon, symbol
from symbound.theory.facts.fact import Fact, tag
from symbound.theory.prose import Phrase, listed
from symbound.theory.tags import SAME, Error, Guarantee, Predictor, Refit, Status

LIMITS_THEOREMS = "limits theorems, not your own learner"  # said wherever a lower limit appears

# Software tends to skip such points, so this is said wherever the out-of-bag error appears.
_CHARGE = "charges the largest loss `M` for a point that no member omits"

# The subscript of R for each observed error.
SUBSCRIPTS = {Error.EMP: "emp", Error.LOO: "loo", Error.HOLDOUT: "test", Error.OOB: "oob"}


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
        if self.error is Error.OOB:
            return f"{self.error.meaning} (which {_CHARGE})"
        return self.error.meaning + (f", {self.refit.meaning}" if self.refit else "")

    def _as_bounded(self) -> Phrase:
        """The gap, or its mean over the seed; and the size of that, if the claim is two-sided."""
        text, latex = "{}", "{}"
        if self.tags["predictor"] is Predictor.SEED_MEAN:
            text, latex = "E_r[{}]", r"\mathbb{{E}}_r[{}]"
        if self.tags["two_sided"]:
            text, latex = f"|{text}|", rf"\lvert {latex} \rvert"
        return _gap(self.error, text, latex)


def _gap(error: Error, template: str, latex: str) -> Phrase:
    """The gap, set in the ``{}`` of a template for text and of one for LaTeX."""
    subscript = SUBSCRIPTS[error]
    in_latex = rf"R_{{\mathrm{{gen}}}} - R_{{\mathrm{{{subscript}}}}}"
    return Phrase(template.format(f"R_gen - R_{subscript}"), latex.format(in_latex))


def notes_on(errors: Iterable[Error]) -> list[str]:
    """What a table or a figure must add, since it only names its errors."""
    return [f"The {Error.OOB.meaning} {_CHARGE}."] * (Error.OOB in errors)


def for_predictor(predictor: Predictor) -> str:
    return ", for the loss averaged over the seed" if predictor is Predictor.SEED_MEAN else ""


@dataclass(frozen=True)
class Gap(Claim):
    """The risk exceeds the observed error by at most ``value``.

    This holds with probability at least 1 - delta, or in expectation. If it is ``two_sided``, the
    observed error does not exceed the risk by more either.
    """

    guarantee: Any = tag(Guarantee, Guarantee.PROBABILITY)
    predictor: Any = tag(Predictor, Predictor.TRAINED)
    two_sided: bool = tag(None, False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.two_sided and self.guarantee is Guarantee.EXPECTATION:
            raise InputError("only a bound in probability can be two-sided")

    def describe(self) -> str:
        mean = for_predictor(self.predictor)
        return f"a bound in {self.guarantee} against the {self.against}{mean}"

    @property
    def statement(self) -> sp.Basic:
        if self.guarantee is Guarantee.EXPECTATION:
            left = _gap(self.error, "E[{}]", r"\mathbb{{E}}[{}]")
        elif self.predictor is Predictor.SEED_MEAN or self.two_sided:
            left = self._as_bounded()
        else:
            left = symbol("R_gen") - symbol(f"R_{SUBSCRIPTS[self.error]}")
        return sp.Le(left, self.value, evaluate=False)


@dataclass(frozen=True)
class Tail(Claim):
    """The gap (its size, if two-sided) exceeds ``threshold`` with probability ``value`` at most."""

    threshold: sp.Expr = field(default=epsilon, kw_only=True)
    two_sided: bool = tag(None, False)
    predictor: Any = tag(Predictor, Predictor.TRAINED)

    @property
    def deviation(self) -> sp.Symbol:
        """The name in the threshold that is free to choose."""
        return self.threshold if self.threshold.is_Symbol else epsilon

    def describe(self) -> str:
        mean = for_predictor(self.predictor)
        return f"a tail bound against the {self.against}{mean}"

    @property
    def statement(self) -> sp.Basic:
        event = sp.Gt(self._as_bounded(), self.threshold, evaluate=False)
        return sp.Le(sp.Function("P")(event), self.value, evaluate=False)


@dataclass(frozen=True)
class SecondMoment(Claim):
    """The mean square of the gap is at most ``value``."""

    def describe(self) -> str:
        return f"a bound on the mean square of the gap to the {self.against}"

    @property
    def statement(self) -> sp.Basic:
        return sp.Le(
            _gap(self.error, "E[({})^2]", r"\mathbb{{E}}[({})^2]"), self.value, evaluate=False
        )


@dataclass(frozen=True)
class GapLimit(Fact):
    """Some learner with the premises has a gap so large that no bound is below ``value``.

    For each smaller number, its gap exceeds that with probability above delta, or in expectation.
    A tag may be a tuple of the kinds of bound that it limits. ``also`` has the classes of fact that
    the ``learner`` has besides, for any constants: with ``Classifier``, its loss can be the 0-1
    loss, and with ``Base``, its base has them too. It is never below the entry ``improves``.
    """

    value: sp.Expr
    error: Any = tag(Error)
    guarantee: Any = tag(Guarantee, Guarantee.PROBABILITY)
    predictor: Any = tag(Predictor, tuple(Predictor))
    learner: str = field(default="", kw_only=True, compare=False, repr=False)
    also: tuple[type, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    improves: str = field(default="", kw_only=True, compare=False, repr=False)

    @property
    def against(self) -> str:
        """The observed errors, in words."""
        errors = self.error if isinstance(self.error, tuple) else (self.error,)
        return listed((each.meaning.removesuffix(" error") for each in errors), "or") + " error"

    def describe(self) -> str:
        limit = f"a limit on any bound in {self.guarantee} against the {self.against}"
        return (
            limit + for_predictor(self.predictor) + f", set by {self.learner}" * bool(self.learner)
        )

    @property
    def statement(self) -> sp.Basic:
        if isinstance(self.error, tuple):
            left = Phrase("any bound on the gap", r"\text{any bound on the gap}")
        else:
            left = _gap(self.error, "any bound on {}", r"\text{{any bound on }} {}")
        return sp.Ge(left, self.value, evaluate=False)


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
