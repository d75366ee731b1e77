"""Renaming a constant of an algorithm or a loss when the user has used its letter.

The ramp loss has B = 1/margin. In ``stable("B/m", of="prediction", ...)`` that B is the user's
own, so the loss's constant becomes B2.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from symbound.expressions import names_in, substitute
from symbound.symbols import symbol
from symbound.theory.description import Algorithm, Description, Loss, names_of
from symbound.theory.facts.properties import PredictionRange, SeedInfluence
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.resolution import fresh_name, own_letters
from symbound.theory.tags import Of

D = TypeVar("D", bound=Description)


def constants_of(algorithm: Algorithm, loss: Loss) -> frozenset[str]:
    return frozenset().union(*map(_constants, (*algorithm.levels(), loss)))


def clear_of_letters(algorithm: Algorithm, loss: Loss) -> tuple[Algorithm, Loss]:
    """The descriptions, with a new name for each constant whose letter the user has used."""
    levels = list(algorithm.levels())
    used = {name for each in (*levels, loss) for name in _in_arguments(each)}
    used |= {name for level in levels for name in _in_facts(level)}
    taken = names_of(algorithm, loss)
    change = {
        symbol(name): symbol(fresh_name(name, taken))
        for name in used & constants_of(algorithm, loss)
    }
    return (_renamed(algorithm, change), _renamed(loss, change)) if change else (algorithm, loss)


def _constants(described: Description) -> set[str]:
    return {each.symbol.name for each in described.parameters if each.locked}


def _in_arguments(described: Description) -> Iterator[str]:
    for each in described.parameters:
        if not each.locked:
            value = each.symbol if each.value is None else each.value
            yield from own_letters(each.keyword, value) - {each.keyword}
            # A constant that follows from this very argument cannot be what it means.
            yield from names_in(value) & {
                other.symbol.name
                for other in described.parameters
                if other.locked and other.value is not None and other.value.has(each.symbol)
            }


def _in_facts(level: Algorithm) -> Iterator[str]:
    parameters = {each.symbol.name for each in level.parameters}
    for fact in level.facts:
        names = frozenset().union(*map(names_in, fact.quantities.values()))
        if isinstance(fact, Stability):
            meant = {"B", "M"} if fact.of is Of.LOSS else set()  # as in M/m, the loss's own
            yield from (name for name in names - meant if not _is_the_size(level, name))
        elif not isinstance(fact, PredictionRange | SeedInfluence):  # these may well be in B and W
            yield from names - parameters


def _is_the_size(level: Algorithm, name: str) -> bool:
    return any(p.symbol.name == name and p.value == symbol("m") for p in level.parameters)


def _renamed(described: D, change: Mapping[Any, Any]) -> D:
    own = {old: new for old, new in change.items() if old.name in _constants(described)}
    parameters = tuple(
        p._replace(symbol=own.get(p.symbol, p.symbol), value=substitute(p.value, own))
        if p.locked and p.value is not None
        else p
        for p in described.parameters
    )
    below: dict[str, Any] = {}
    if isinstance(described, Algorithm) and described.base is not None:
        below, own = (
            {"base": _renamed(described.base, change)},
            {
                old: new
                for old, new in change.items()
                if any(old.name in _constants(level) for level in described.levels())
            },
        )
    if isinstance(described, Loss) and described.span is not None:
        below = {"span": substitute(described.span, own)}
    facts = [x if isinstance(x, Stability) else x.substituted(own, x.tags) for x in described.facts]
    return replace(described, facts=facts, parameters=parameters, **below)
