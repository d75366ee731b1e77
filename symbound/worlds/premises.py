"""Every way in which a world meets a theorem's premises.

The premises are taken in order, as in a derivation, but against what the world measures. A premise
with a choice of tags is met once for each choice. A placeholder such as ``M`` takes the measured
constant. A premise that gives a number instead becomes a condition on that constant.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.literature.methods import (
    Leverage,
    Mistakes,
    Private,
    ReducedLeverage,
    Smooth,
    StepSizes,
    StronglyConvex,
)
from symbound.symbols import domain_of, m
from symbound.theory.facts.fact import Base, Fact, Premise, is_placeholder, pattern_of
from symbound.theory.facts.properties import (
    BoundedLoss,
    Lipschitz,
    PredictionRange,
    SecondRemoval,
    SeedInfluence,
)
from symbound.theory.facts.stability import Stability
from symbound.worlds.finite_laws import to_sympy
from symbound.worlds.measured_facts import SampleDependent, facts_of, mistakes, stability_kinds
from symbound.worlds.stabilities import failures, stability
from symbound.worlds.valuation import BySize, Valuation, sizes_up_to
from symbound.worlds.world import Unmeasurable, World

# The quantities that are upper bounds: the fact stays true when one is made larger.
UPPER_BOUNDS: dict[type[Fact], tuple[str, ...]] = {
    Stability: ("value", "failure"),
    BoundedLoss: ("largest",),
    Lipschitz: ("constant",),
    PredictionRange: ("width",),
    SeedInfluence: ("value",),
    SecondRemoval: ("value",),
    StepSizes: ("largest",),
    Smooth: ("constant",),
    Private: ("failure",),
    Leverage: ("value",),
    ReducedLeverage: ("value",),
}
_FAILURES_TRIED = 2

Tags = tuple[tuple[str, Any], ...]


class Match(NamedTuple):
    """One way to meet the premises: the ``facts`` that do, and the values of the placeholders.

    ``tags`` are inherited where a later premise or the conclusion says SAME. ``needs`` are the
    conditions from premises that give a number in place of a placeholder.
    """

    valuation: Valuation
    tags: Tags
    needs: tuple[sp.Basic, ...] = ()
    facts: tuple[Fact, ...] = ()


def matches(
    premises: Sequence[Premise], world: World, loose: Premise | None = None
) -> Iterator[Match]:
    """Each premise gets its least constants, except that the ``loose`` one gets larger ones."""
    # Facts that name a method cost nothing to look up, and rule out most worlds.
    for premise in premises:
        level, kind = world.base if isinstance(premise, Base) else world, type(pattern_of(premise))
        if level is None or not (kind is Stability or facts_of(level, kind)):
            return
    start = Match(Valuation({m: sp.Integer(world.m)}), ())
    yield from _extended(start, premises, world, loose)


def _extended(
    so_far: Match, premises: Sequence[Premise], world: World, loose: Premise | None
) -> Iterator[Match]:
    if not premises:
        yield so_far
        return
    premise, *others = premises
    for fact, quantities in _candidates(premise, world, so_far.tags):
        if premise is loose:
            upper = [n for n in quantities if n != "failure" and _relation(fact, n) is sp.Le]
            quantities = quantities | {name: _loosened(quantities[name]) for name in upper}
        try:
            extended = _with_fact(so_far, premise, world, fact, quantities)
        except Unmeasurable:
            continue
        yield from _extended(extended, others, world, loose)


def _relation(fact: Fact, name: str) -> Any:
    """How a world's quantity must compare with a premise's."""
    if type(fact) is StronglyConvex:
        return sp.Ge
    return sp.Le if name in UPPER_BOUNDS.get(type(fact), ()) else sp.Eq


def _loosened(amount: Any) -> Any:
    if isinstance(amount, sp.Basic):
        return 3 * amount + sp.Rational(1, 4)
    return lambda size: _loosened(amount(size))


def _candidates(
    premise: Premise, world: World, tags: Tags
) -> Iterator[tuple[Fact, dict[str, Any]]]:
    """The world's facts with the premise's tags. A stability comes as a function of the size."""
    pattern, level = pattern_of(premise), world.base if isinstance(premise, Base) else world
    assert level is not None
    if type(pattern) is not Stability:
        for fact in facts_of(level, type(pattern)):
            if _accepts(pattern, fact, dict(tags)):
                yield (
                    fact,
                    {"count": mistakes(level)} if type(fact) is Mistakes else fact.quantities,
                )
        return
    for kind in _kinds(pattern, tags, level.is_deterministic, level.refits, level.loss.description):
        rare = failures(level, kind)[:_FAILURES_TRIED] if pattern.failure != 0 else []
        for failure in (0, *rare):
            value = partial(_at_size, level, kind, failure)
            yield kind, {"value": value, "failure": to_sympy(failure)}


def _at_size(world: World, kind: Stability, failure: Any, size: int) -> sp.Expr:
    return stability(world.resized(size), kind, failure)


@lru_cache(maxsize=4096)
def _kinds(pattern: Stability, tags: Tags, *signature: Any) -> list[Stability]:
    inherited = dict(tags) | {"loss": signature[-1]}
    return [kind for kind in stability_kinds(*signature) if _accepts(pattern, kind, inherited)]


def _accepts(pattern: Fact, fact: Fact, inherited: Mapping[str, Any]) -> bool:
    return pattern.tags.keys().isdisjoint(pattern.mismatches(fact, inherited))


def _with_fact(
    so_far: Match, premise: Premise, world: World, fact: Fact, quantities: Mapping[str, Any]
) -> Match:
    """The match, after one more fact has filled the placeholders of its premise."""
    valuation, needs = so_far.valuation, so_far.needs
    values, calls = dict(valuation.values), dict(valuation.calls)
    functions = dict(valuation.functions)
    for name, wanted in pattern_of(premise).quantities.items():
        actual = quantities[name]
        if callable(actual) and not isinstance(actual, sp.Basic):
            if isinstance(wanted, AppliedUndef) and wanted.args == (m,):
                functions[wanted.func] = _larger(actual, functions.get(wanted.func))
                continue
            if isinstance(premise, Base) and world.base:
                if wanted.has(m):
                    raise Unmeasurable
                actual = max(map(actual, sizes_up_to(world.base.m)))
            else:
                actual = actual(world.m)
        if isinstance(wanted, AppliedUndef) and wanted.args == (m,):
            here = partial(_only_at, world.m, actual)
            functions[wanted.func] = _larger(here, functions.get(wanted.func))
        elif isinstance(wanted, AppliedUndef):
            call = wanted.xreplace({m: values[m]})
            calls[call] = max(actual, calls.get(call, actual))
        elif is_placeholder(wanted) and wanted not in values:
            values[wanted] = _in_domain(wanted, actual)
        elif wanted != actual:
            needs += (_relation(fact, name)(actual, wanted, evaluate=False),)
    offered = {n: tag for n, tag in fact.offered_tags.items() if tag is not None and n != "loss"}
    tags = tuple((offered | dict(so_far.tags)).items())
    return Match(Valuation(values, functions, calls), tags, needs, (*so_far.facts, fact))


def _only_at(known: int, amount: sp.Expr, size: int) -> sp.Expr:
    if size != known:
        raise Unmeasurable
    return amount


def _larger(one: BySize, other: BySize | None) -> BySize:
    """Two premises that name one stability both hold with the larger of their constants."""
    return one if other is None else lambda size: max(one(size), other(size))


def _in_domain(symbol: sp.Symbol, value: Any) -> Any:
    if isinstance(value, SampleDependent) or _is_allowed(symbol, value):
        return value
    raise Unmeasurable


@lru_cache(maxsize=4096)
def _is_allowed(symbol: sp.Symbol, value: sp.Expr) -> bool:
    valuation = Valuation({symbol: value})
    return all(map(valuation.holds, domain_of(symbol.name).conditions(symbol)))
