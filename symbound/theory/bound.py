"""Formulas that bound the gap between the risk and an observed error."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import sympy as sp

from symbound.theory.claims import Claim, Gap, Tail
from symbound.theory.description import Algorithm, Loss
from symbound.theory.fact import Fact
from symbound.theory.formula import At, Formula
from symbound.theory.tags import Error, Guarantee, Predictor, Refit


class Kind(NamedTuple):
    """Bounds are comparable when they are of one kind."""

    error: Error
    refit: Refit | None
    guarantee: Guarantee
    predictor: Predictor
    loss: Loss | None

    def __str__(self) -> str:
        words = [self.error.meaning]
        if self.refit is not None:
            words.append(self.refit.replace("_", " "))
        if self.guarantee is Guarantee.EXPECTATION:
            words.append("in expectation")
        elif self.predictor is Predictor.SEED_MEAN:
            words.append("seed mean")
        return ", ".join(words)


@dataclass(frozen=True, repr=False, kw_only=True)
class _AboutTheGap(Formula):
    claim: Claim  # for its tags; ``expr`` is its value under the bindings
    ids: tuple[str, ...] = ()  # the last theorem of the chain, then corollaries that say the same
    via: tuple[str, ...] = ()  # what sets this chain apart from the usual one for that theorem
    largest_loss: sp.Expr | None = field(default=None, compare=False)
    derived_for: tuple[Algorithm, Loss] | None = None

    @cached_property
    def algorithm(self) -> Algorithm | None:
        """The algorithm that it was derived for, with its parameters as they are now bound."""
        return self.derived_for and self.derived_for[0].under(self.history.expressions)

    @cached_property
    def loss(self) -> Loss | None:
        """The loss, likewise."""
        return self.derived_for and self.derived_for[1].under(self.history.expressions)

    @property
    def id(self) -> str:
        """The id of the last theorem of the chain."""
        return self.ids[0] if self.ids else ""

    @property
    def label(self) -> str:
        """A name that tells the bounds of one derivation apart."""
        return " = ".join(self.ids) + (f" via {', '.join(self.via)}" if self.via else "")

    @property
    def error(self) -> Error:
        """The observed error that the risk is compared with: "emp", "loo" or "holdout"."""
        return self.claim.error

    @property
    def refit(self) -> Refit | None:
        """For a leave-one-out bound, what the fit without a point is."""
        return self.claim.refit

    @property
    def predictor(self) -> Predictor:
        """Whether it is for the "trained" model, or for the "seed_mean" of the loss."""
        return self.claim.tags["predictor"]

    def concluding(self, fact: Fact) -> Self:
        tags = {name: fact.tags[name] for name in ("refit", "predictor")}
        bound = super().concluding(fact)
        unchanged = tags.items() <= self.claim.tags.items()
        return bound if unchanged else replace(bound, claim=replace(self.claim, **tags))

    @property
    def statement(self) -> sp.Basic:
        """The whole claim as a SymPy relation."""
        return replace(self.claim.substituted(self.history.values), value=self.expr).statement


@dataclass(frozen=True, repr=False, kw_only=True)
class Bound(_AboutTheGap):
    """A formula for the most by which the risk exceeds an observed error."""

    claim: Gap

    @property
    def guarantee(self) -> Guarantee:
        """Whether it holds in "probability" or in "expectation"."""
        return self.claim.guarantee

    @property
    def kind(self) -> Kind:
        """A value that is equal for comparable bounds."""
        return Kind(self.error, self.refit, self.guarantee, self.predictor, self.loss)

    @property
    def vacuous_from(self) -> sp.Expr | None:
        """The largest value of the loss, under the bindings. A gap as large says nothing."""
        return None if self.largest_loss is None else self.value_of(self.largest_loss)

    def tail(self, at: At = None, **bindings: Any) -> "TailBound":
        """The same result as a bound on P[gap > epsilon]."""
        from symbound.theory.confidence import to_tail

        return to_tail(self).subs(at, **bindings)

    def union_bound(self, count: Any = "Q") -> "Bound":
        """The bound that holds at once for ``count`` algorithms, chosen before seeing the data."""
        from symbound.theory.confidence import over_family

        return over_family(self, count)


@dataclass(frozen=True, repr=False, kw_only=True)
class TailBound(_AboutTheGap):
    """A formula for the probability that the gap exceeds ``threshold``."""

    claim: Tail

    @property
    def threshold(self) -> sp.Expr:
        """The size of gap whose probability is bounded."""
        return self.value_of(self.claim.threshold)

    def confidence(self, at: At = None, **bindings: Any) -> Bound:
        """The same result as a bound that holds with probability at least 1 - delta."""
        from symbound.theory.confidence import to_confidence

        return to_confidence(self).subs(at, **bindings)

    def union_bound(self, count: Any = "Q") -> "TailBound":
        """The probability that any of ``count`` algorithms exceeds the threshold."""
        from symbound.theory.confidence import over_family

        return over_family(self, count)
