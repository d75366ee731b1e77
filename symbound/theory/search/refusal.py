"""Why a theorem does not apply: the premise that is missing, and what stands in its way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from symbound.theory.facts.chains import Chain, inherited
from symbound.theory.facts.claims import Inequality, SecondMoment
from symbound.theory.facts.fact import Base, Fact, Premise, pattern_of
from symbound.theory.prose import plain
from symbound.theory.search.chaining import Knowledge, stated_as_a_bound
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import SAME


def applies(theorem: Theorem, knowledge: Knowledge) -> bool:
    """Whether its premises are met, for the algorithm or for a base learner."""
    return _lack(theorem, knowledge) is None


def _lack(theorem: Theorem, knowledge: Knowledge) -> str | tuple[Premise, dict[str, Any]] | None:
    """How its step failed, or else the first premise that is not met."""
    if any(theorem.id in level.applied for level in knowledge.levels()):
        return None
    for level in knowledge.levels():
        if theorem.id in level.failures:
            return level.failures[theorem.id]
    return _first_missing(theorem, knowledge)


def refusal(theorem: Theorem, knowledge: Knowledge, theorems: Sequence[Theorem]) -> str:
    """Why no bound rests on this theorem."""
    if not theorem.premises:
        return "it has no premises, so it is taken for a definition"
    if (lack := _lack(theorem, knowledge)) is None:
        for level in knowledge.levels():
            if theorem.id in level.dead_ends:
                return f"its premises hold, but at the next step {level.dead_ends[theorem.id]}"
        return _unneeded(theorem, theorems)
    if isinstance(lack, str):
        return lack
    premise, tags = lack
    needs = "the base learner needs" if isinstance(premise, Base) else "needs"
    sentences = [f"{needs} {pattern_of(premise).describe_kind()}"]
    if nearest := _nearest(premise, knowledge, tags):
        sentences[0] += f", but has only {nearest.fact.describe_kind()}"
    sentences += list(dict.fromkeys(_obstacles(premise, knowledge, theorems, reach=2)))
    return plain(". ".join(sentences))


def _unneeded(theorem: Theorem, theorems: Sequence[Theorem]) -> str:
    if isinstance(theorem.conclusion, SecondMoment) and (
        bound := stated_as_a_bound(theorem, theorems)
    ):
        return f"its premises hold, but {bound.id} states the bound that follows"
    if isinstance(theorem.conclusion, Inequality):
        return "its premises hold, but it is no bound on the gap"
    return "its premises hold, but no bound on the gap needs it"


def _first_missing(theorem: Theorem, knowledge: Knowledge) -> tuple[Premise, dict[str, Any]] | None:
    met: tuple[Chain, ...] = ()
    for count, premise in enumerate(theorem.premises, start=1):
        further = next(knowledge.matches(theorem.premises[:count]), None)
        if further is None:
            return premise, inherited(met, knowledge.loss)
        met = further
    return None


def _nearest(premise: Premise, knowledge: Knowledge, tags: Mapping[str, Any]) -> Chain | None:
    pattern = pattern_of(premise)
    candidates = knowledge.candidates(premise)
    return min(
        candidates, key=lambda chain: len(pattern.mismatches(chain.fact, tags)), default=None
    )


def _obstacles(
    premise: Premise, knowledge: Knowledge, theorems: Sequence[Theorem], reach: int
) -> Iterator[str]:
    """What the algorithm or loss says of this premise, or of the one thing that would supply it."""
    level = knowledge.base if isinstance(premise, Base) else knowledge
    if level is None:
        return
    wanted = pattern_of(premise)
    declared = (*level.algorithm.absent, *(level.loss.absent if level.depth == 0 else ()))
    reasons = [absent.reason for absent in declared if _rules_out(absent.fact, wanted)]
    yield from reasons
    if reasons or reach == 0:
        return
    for theorem in theorems:
        if theorem.corollary_of is None and _could_be(theorem.conclusion, wanted):
            unmet = [p for p in theorem.premises if next(level.matches([p]), None) is None]
            if theorem.id in level.failures:
                yield level.failures[theorem.id]
            elif len(unmet) == 1:
                yield from _obstacles(
                    _as_needed_for(unmet[0], theorem, wanted), level, theorems, reach - 1
                )


def _could_be(offered: Fact, wanted: Fact) -> bool:
    """Whether two patterns overlap in what is measured, and how."""
    alike = type(offered) is type(wanted)
    return alike and all(not a or not b or a & b for a, b in _paired_choices(offered, wanted))


def _rules_out(absent: Fact, wanted: Fact) -> bool:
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
