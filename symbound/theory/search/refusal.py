"""Why no bound rests on a theorem. The search makes records, and each is put in words last."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from symbound.errors import SymboundError
from symbound.theory.facts.chains import Chain, inherited
from symbound.theory.facts.claims import Inequality, SecondMoment
from symbound.theory.facts.fact import Base, Fact, Premise, pattern_of
from symbound.theory.facts.properties import SecondRemoval
from symbound.theory.facts.stability import Stability
from symbound.theory.prose import plain
from symbound.theory.search.chaining import Knowledge, stated_as_a_bound
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source
from symbound.theory.tags import SAME


class Refusal(ABC):
    """Why no bound rests on one theorem."""

    # Sentences about the algorithm or the loss that stand in its way. Many theorems share them.
    obstacles: tuple[str, ...] = ()

    @abstractmethod
    def describe(self) -> str:
        """What the theorem itself lacks, as a sentence with its formulas in backticks."""

    def describe_briefly(self) -> str:
        return self.describe()

    @property
    def is_off_topic(self) -> bool:
        """Whether the theorem is simply about another algorithm or loss."""
        return False

    def __str__(self) -> str:
        return plain(". ".join([self.describe(), *self.obstacles]))


@dataclass(frozen=True)
class MissingPremise(Refusal):
    """The first premise that no fact meets; the ``nearest`` fact differs in ``mismatches``."""

    premise: Premise
    nearest: Fact | None
    mismatches: frozenset[str]
    obstacles: tuple[str, ...]

    def describe(self) -> str:
        instead = f", but has only {self.nearest.describe_kind()}" if self.nearest else ""
        return self._needs(pattern_of(self.premise).describe_kind() + instead)

    def describe_briefly(self) -> str:
        wanted = pattern_of(self.premise)
        is_far = not self.mismatches <= wanted.finer_tags
        return self._needs(wanted.describe_briefly() if is_far else wanted.describe_kind())

    def _needs(self, what: str) -> str:
        return f"{'the base learner ' * isinstance(self.premise, Base)}needs {what}"

    @property
    def is_off_topic(self) -> bool:
        is_stability = isinstance(pattern_of(self.premise), Stability | SecondRemoval)
        return not (is_stability or self.obstacles)


@dataclass(frozen=True)
class FailedStep(Refusal):
    """Its premises are met, but a condition of its own fails, or one further along its chain."""

    error: SymboundError

    def describe(self) -> str:
        return self.error.sentence


@dataclass(frozen=True)
class DeadEnd(Refusal):
    """It applies, but the theorem that takes its conclusion fails."""

    error: SymboundError

    def describe(self) -> str:
        return f"its premises hold, but at the next step {self.error.sentence}"


@dataclass(frozen=True)
class Unneeded(Refusal):
    """It applies, or is a definition. ``restated_by`` is the bound that follows from it, if any."""

    theorem: Theorem
    restated_by: Theorem | None = None

    def describe(self) -> str:
        if not self.theorem.premises:
            return "it has no premises, so it is taken for a definition"
        if self.theorem.limits_theorems:
            return "it is a lower bound, which the lower_limit() of a bound may use"
        if self.theorem.last_resort:
            return "it serves only a base learner on small bags that has no other uniform stability"
        if self.restated_by:
            return f"its premises hold, but {self.restated_by.id} states the bound that follows"
        if isinstance(self.theorem.conclusion, Inequality):
            return "its premises hold, but it is no bound on the gap"
        return "its premises hold, but no bound on the gap needs it"


@dataclass(frozen=True)
class SourceNotChosen(Refusal):
    source: Source

    def describe(self) -> str:
        return f"its source, {self.source.key}, was not chosen"


def obstacles_in(refusals: Iterable[Refusal]) -> list[str]:
    """Each obstacle once."""
    return list(dict.fromkeys(each for refusal in refusals for each in refusal.obstacles))


def applies(theorem: Theorem, knowledge: Knowledge) -> bool:
    """Whether its premises are met, for the algorithm or for a base learner."""
    return _lack(theorem, knowledge, ()) is None


def refusal(theorem: Theorem, knowledge: Knowledge, theorems: Sequence[Theorem]) -> Refusal:
    """Why no bound rests on this theorem, which the search was free to use."""
    if not theorem.premises or theorem.limits_theorems:
        return Unneeded(theorem)
    if lack := _lack(theorem, knowledge, theorems):
        return lack
    for level in knowledge.levels():
        if theorem.id in level.dead_ends:
            return DeadEnd(level.dead_ends[theorem.id])
    is_moment = isinstance(theorem.conclusion, SecondMoment)
    return Unneeded(theorem, stated_as_a_bound(theorem, theorems) if is_moment else None)


def _lack(theorem: Theorem, knowledge: Knowledge, theorems: Sequence[Theorem]) -> Refusal | None:
    """How its step failed, or else the first premise that is not met."""
    if any(theorem.id in level.applied for level in knowledge.levels()):
        return None
    for level in knowledge.levels():
        if theorem.id in level.failures:
            return FailedStep(level.failures[theorem.id])
    met: tuple[Chain, ...] = ()
    for count, premise in enumerate(theorem.premises, start=1):
        if (further := next(knowledge.matches(theorem.premises[:count]), None)) is None:
            return _missing(premise, inherited(met, knowledge.loss), knowledge, theorems)
        met = further
    return None


def _missing(
    premise: Premise, tags: Mapping[str, Any], knowledge: Knowledge, theorems: Sequence[Theorem]
) -> MissingPremise:
    differences = partial(pattern_of(premise).mismatches, inherited=tags)
    known = (chain.fact for chain in knowledge.candidates(premise))
    nearest = min(known, key=lambda fact: len(differences(fact)), default=None)
    obstacles = dict.fromkeys(_obstacles(premise, knowledge, theorems, reach=2))
    mismatches = frozenset(differences(nearest) if nearest else ())
    return MissingPremise(premise, nearest, mismatches, tuple(obstacles))


def _obstacles(
    premise: Premise, knowledge: Knowledge, theorems: Sequence[Theorem], reach: int
) -> Iterator[str]:
    """The reasons that the algorithm or the loss gives, by ``Absent``, for lacking this premise.

    If it gives none, look at each theorem that could supply the premise and lacks only one of its
    own, and ask the same of that one. ``reach`` is how many theorems back to look.
    """
    level = knowledge.base if isinstance(premise, Base) else knowledge
    if level is None:
        return
    wanted = pattern_of(premise)
    declared = (*level.algorithm.absent, *(level.loss.absent if level.depth == 0 else ()))
    ruled_out = [absent for absent in declared if _rules_out(absent.fact, wanted)]
    yield from (text for absent in ruled_out for text in (absent.reason, absent.remedy) if text)
    if ruled_out or reach == 0:
        return
    for theorem in theorems:
        if theorem.corollary_of is None and _could_be(theorem.conclusion, wanted):
            unmet = [p for p in theorem.premises if next(level.matches([p]), None) is None]
            if theorem.id in level.failures:
                yield level.failures[theorem.id].sentence
            elif len(unmet) == 1:
                yield from _obstacles(
                    _as_needed_for(unmet[0], theorem, wanted), level, theorems, reach - 1
                )


def _could_be(offered: Fact, wanted: Fact) -> bool:
    """Whether a theorem's conclusion could, for some choice of tags, meet the wanted premise."""
    alike = type(offered) is type(wanted)
    return alike and all(not a or not b or a & b for a, b in _paired_choices(offered, wanted))


def _rules_out(absent: Fact, wanted: Fact) -> bool:
    """Whether every fact that would meet the wanted premise is among those declared absent."""
    pairs = _paired_choices(absent, wanted)
    return type(absent) is type(wanted) and all(not a or (b and b <= a) for a, b in pairs)


def _paired_choices(first: Fact, second: Fact) -> list[tuple[set[str], set[str]]]:
    """What each fact allows for the main tags. No choices means any."""
    return [(_choices(first, n), _choices(second, n)) for n in ("notion", "of", "perturbation")]


def _choices(fact: Fact, name: str) -> set[str]:
    value = fact.tags.get(name)
    return set(value) if isinstance(value, tuple) else {value} if isinstance(value, str) else set()


def _as_needed_for(premise: Premise, theorem: Theorem, wanted: Fact) -> Premise:
    """The premise, narrowed to the tags that the conclusion would have to inherit from it."""
    pattern = pattern_of(premise)
    passed_on = [
        name
        for name in ("notion", "of", "perturbation")
        if theorem.conclusion.tags.get(name) is SAME
    ]
    narrowed = replace(
        pattern, **{name: wanted.tags[name] for name in passed_on if name in pattern.tags}
    )
    return Base(narrowed) if isinstance(premise, Base) else narrowed
