"""Proofs as chains of steps, and the one matcher that meets a theorem's premises with facts.

The search, ``subs`` and ``stable`` all use it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound.theory.assumption import Assumption
from symbound.theory.facts.fact import Fact, Premise, pattern_of
from symbound.theory.prose import inline

if TYPE_CHECKING:
    from symbound.theory.search.theorem import Theorem


@dataclass(frozen=True)
class Step:
    """A ``fact`` that ``theorem`` concludes or that is given; or else a ``remark`` on the formula.

    ``depth`` is 0 for the algorithm itself, 1 for its base learner, and so on.
    """

    fact: Fact | None = None
    theorem: "Theorem | None" = None
    depth: int = 0
    remark: str = ""

    @property
    def heading(self) -> str:
        if self.theorem is not None:
            return self.theorem.citation
        return "Given" if self.fact is not None else "Then"

    def describe(self) -> str:
        """What the step establishes, leaving any inequality to ``statement``."""
        if self.fact is None:
            return self.remark
        clause = about_level(self.depth) + self.fact.describe_kind()
        if (
            self.theorem is not None
            and self.theorem.scales_a_base
            and self.fact.quantities["value"] != self.theorem.term
        ):
            # The base's m was the size of a bag, so show where each size went.
            return f"{clause}, which is {inline(self.theorem.term)} in terms of the base's"
        return f"{clause}, {self.remark}" if self.remark else clause

    @property
    def statement(self) -> sp.Basic | None:
        # Another fact's clause already says all that its statement would.
        shown = self.fact is not None and self.fact.bounded is None
        return self.fact.statement if self.fact and shown else None


def about_level(depth: int) -> str:
    """How a clause starts that is about an algorithm's base learner, or a deeper one."""
    return f"for the {'base of the ' * (depth - 1)}base learner, " if depth else ""


@dataclass(frozen=True, eq=False)
class Chain:
    """A fact with its proof: it is given, or ``theorem`` concludes it from ``premises``."""

    fact: Fact
    depth: int = 0
    assumptions: tuple[Assumption, ...] = ()
    theorem: "Theorem | None" = None
    premises: tuple["Chain", ...] = ()
    remark: str = ""

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        # Not by recursion, since users' theorems can make a chain of any length.
        done: dict[Chain, Step] = {}
        waiting = [self]
        while waiting:
            chain = waiting[-1]
            if earlier := next((each for each in chain.premises if each not in done), None):
                waiting.append(earlier)
            else:
                done[waiting.pop()] = Step(chain.fact, chain.theorem, chain.depth, chain.remark)
        return tuple(dict.fromkeys(done.values()))

    @cached_property
    def uses(self) -> frozenset[tuple["Theorem", int]]:
        """Each theorem of the proof, with the depth at which it is applied."""
        own = frozenset([(self.theorem, self.depth)] if self.theorem else [])
        return own.union(*(premise.uses for premise in self.premises))

    @cached_property
    def refined(self) -> bool:
        """Whether some step makes a fact out of another of its class, other than by conversion."""
        return any(theorem.refines for theorem, _ in self.uses)

    @cached_property
    def edition(self) -> int:
        """The first edition of the catalogue that has all of its theorems."""
        return max((theorem.edition for theorem, _ in self.uses), default=1)

    @cached_property
    def sources(self) -> frozenset[str]:
        return frozenset(theorem.source.key for theorem, _ in self.uses if not theorem.auxiliary)


def matches(
    premises: Sequence[Premise],
    candidates: Callable[[Premise], Iterable[Chain]],
    loss: Any,
    so_far: tuple[Chain, ...] = (),
) -> Iterator[tuple[Chain, ...]]:
    """Every way to meet the premises, each with one of its candidates, for this loss."""
    if len(so_far) == len(premises):
        yield so_far
        return
    premise = premises[len(so_far)]
    if offered := candidates(premise):
        pattern, tags = pattern_of(premise), inherited(so_far, loss)
        for chain in offered:
            if not pattern.mismatches(chain.fact, tags):
                yield from matches(premises, candidates, loss, (*so_far, chain))


def inherited(met: Sequence[Chain], loss: Any) -> dict[str, Any]:
    """What SAME means after these premises. A conclusion's predictor comes from here."""
    tags: dict[str, Any] = {}
    for chain in reversed(met):
        tags |= {name: tag for name, tag in chain.fact.offered_tags.items() if tag is not None}
    return tags | {"loss": loss}


def vouched(premise: Premise) -> list[Chain]:
    """The candidates for a premise that only the user's word meets."""
    return [Chain(fact) for fact in pattern_of(premise).instances]
