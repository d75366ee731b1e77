"""What a chain of theorems proves about an algorithm: any such result, a stability, and a limit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import sympy as sp

from symbound.printing.text import to_text
from symbound.symbols import delta
from symbound.theory.description import Algorithm, Loss
from symbound.theory.facts.claims import GapLimit, for_predictor
from symbound.theory.facts.fact import Fact, Premise
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import inline
from symbound.theory.tags import (
    Error,
    Guarantee,
    Index,
    Notion,
    Of,
    Perturbation,
    Predictor,
    Refit,
    Seed,
    Status,
)

if TYPE_CHECKING:
    from symbound.theory.search.theorem import Theorem


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(Formula, ABC):
    """A formula with the claim that it is the value of, and the theorems that name it."""

    claim: Fact  # for its tags; ``expr`` is its value under the bindings
    ids: tuple[str, ...] = ()  # the last theorem of the chain, then corollaries that say the same
    via: tuple[str, ...] = ()  # what sets this chain apart from the usual one for that theorem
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
        """A name that tells the results of one derivation apart."""
        return " = ".join(self.ids) + (f" via {', '.join(self.via)}" if self.via else "")

    @property
    def readers_name(self) -> str:
        """What a paper would call it: by the corollary that states the whole chain, if one does."""
        if not self.ids:
            return self.label
        used = {each.id: each for each in self.theorems}
        last, via = used[self.ids[-1]], "; ".join(used[id].readers_name for id in self.via)
        if via and last.converts and last.known_as:  # a reader looks for what was converted
            return f"{via} with the {last.known_as}"
        return last.readers_name + f" via {via}" * bool(via)

    @property
    def row_label(self) -> str:
        return self.label

    @property
    def refit(self) -> Refit | None:
        """Where a point is left out, what the fit without it is."""
        return self.claim.tags.get("refit")

    @property
    @abstractmethod
    def against(self) -> str:
        """Its kind, in a few words for a table or a legend."""

    @property
    @abstractmethod
    def bounded(self) -> str:
        """The quantity that it bounds, as the subject of a sentence."""

    @abstractmethod
    def describe(self) -> str:
        """The start of a sentence that says what the statement means."""

    @property
    def statement(self) -> sp.Basic:
        """The whole claim as a SymPy relation."""
        now = {
            name: self.expr if name == "value" else self.value_of(quantity)
            for name, quantity in self.claim.quantities.items()
        }
        return replace(self.claim, **now).statement

    @property
    def _caveat(self) -> str:
        return " (approximate, so not a guarantee)" * (self.status is Status.APPROXIMATE)


@dataclass(frozen=True, repr=False, kw_only=True)
class StabilityBound(Result):
    """A formula for the most that one training point changes an algorithm's prediction or loss."""

    claim: Stability

    @property
    def notion(self) -> Notion:
        """How the change is averaged: "uniform", "hypothesis", "pointwise" or "mean_square"."""
        return self.claim.notion

    @property
    def of(self) -> Of:
        """Whether the "prediction" or the "loss" changes."""
        return self.claim.of

    @property
    def perturbation(self) -> Perturbation:
        """What happens to the point: "remove" or "replace"."""
        return self.claim.perturbation

    @property
    def seed(self) -> Seed:
        """Where the mean over the seed is taken: "deterministic", "mean_absolute" or "mean"."""
        return self.claim.seed

    @property
    def index(self) -> Index:
        """Whether it holds for the "worst" training point, or for the "mean" over them."""
        return self.claim.index

    @property
    def failure(self) -> sp.Expr:
        """The probability of a sample at which it may fail."""
        return self.value_of(self.claim.failure)

    @property
    def label(self) -> str:
        """A name that tells the stabilities of one derivation apart."""
        return super().label or "given"

    @cached_property
    def loss(self) -> Loss | None:
        """The loss that changes, which need not be the derivation's. None for the prediction."""
        is_own = self.derived_for and self.claim.loss == self.derived_for[1]
        return self.claim.loss.under(self.history.expressions) if is_own else self.claim.loss

    @property
    def stability(self) -> Stability:
        return replace(self.claim, value=self.expr, failure=self.failure, loss=self.loss)

    @property
    def against(self) -> str:
        qualifiers = {
            "random": self.seed is Seed.MEAN_ABSOLUTE,
            "seed mean": self.seed is Seed.MEAN,
            "mean over points": self.index is Index.MEAN,
            "fresh bags": self.refit is Refit.FRESH_BAGS,
            "same weights": self.refit is Refit.SAME_WEIGHTS,
            f"failure probability {to_text(self.failure)}": self.failure != 0,
        }
        return ", ".join([self.claim.describe_briefly(), *filter(qualifiers.get, qualifiers)])

    def describe(self) -> str:
        return f"For the {self.stability.describe_kind()}{self._caveat}"

    @property
    def bounded(self) -> str:
        return "the change"


@dataclass(frozen=True, repr=False, kw_only=True)
class LowerLimit(Result):
    """A formula for a gap below which no theorem with certain premises can go.

    It is the largest of the lower bounds ``ids``. The premises are those of ``limited``, or the
    entry's own.
    """

    claim: GapLimit
    limited: "Theorem | None" = field(default=None, compare=False)
    premises: tuple[Premise, ...] = field(default=(), compare=False)  # with their constants

    takes_bounds_as_premises: ClassVar[bool] = True

    @property
    def error(self) -> Error | tuple[Error, ...]:
        """The observed error of the bounds that it limits. An entry may have several."""
        return self.claim.error

    @property
    def label(self) -> str:
        """A name that tells it apart from the bounds."""
        return f"limit for {self.limited.id} by {', '.join(self.ids)}" if self.limited else self.id

    @property
    def readers_name(self) -> str:
        """What a paper would call it."""
        if self.limited is None:
            return super().readers_name
        return f"Limit under the premises of {self.limited.readers_name}"

    @property
    def against(self) -> str:
        if self.claim.guarantee is Guarantee.EXPECTATION:
            return f"{self.claim.against}, in expectation"
        return self.claim.against + ", seed mean" * (self.claim.predictor is Predictor.SEED_MEAN)

    @property
    def bounded(self) -> str:
        return "any such bound"

    def describe(self) -> str:
        premises = (
            f"the premises of {self.limited.readers_name}" if self.limited else "these premises"
        )
        sure = f"with probability {inline(1 - self.value_of(delta))}"
        sure = "in expectation" if self.claim.guarantee is Guarantee.EXPECTATION else sure
        mean = for_predictor(self.claim.predictor)
        return (
            f"Under {premises}, for bounds that hold {sure} against the {self.claim.against}"
            f"{mean}{self._caveat}"
        )
