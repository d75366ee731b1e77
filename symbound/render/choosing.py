"""The least of comparable bounds: at the user's values, or else at stated typical ones."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp

from symbound.errors import AssumptionError, EvaluationError, UndecidedError
from symbound.render.comparison import NO_RANKING, Comparison
from symbound.render.entries import Entry, bound_entries, entries_of, require_numbers
from symbound.render.markup import label_text
from symbound.symbols import STABILITIES, m
from symbound.theory.formulas.evaluation import evaluate
from symbound.theory.formulas.formula import read_values
from symbound.theory.formulas.resolution import setting
from symbound.theory.prose import inline, listed, named

Pending = tuple[Entry, dict[str, Any]]  # an entry, and the bindings that one point adds to it

TIE = 1e-13  # by which floats of one value may differ. The earlier theorem then wins
USUAL_SIZE = sp.Integer(10**4)
# Any other name is taken to be 1.
_TYPICAL = {
    "m": USUAL_SIZE, "delta": sp.Rational(1, 20), "failure": sp.Rational(1, 10**6),
    "T": sp.Integer(100), "p": sp.Integer(100), "draws": sp.Integer(100),
    **dict.fromkeys(STABILITIES, 1 / m),
}  # fmt: skip


class Least(NamedTuple):
    """Which of some rivals is least, and how that was told."""

    position: int
    supposed: frozenset[str] = frozenset()  # the names that were given typical values
    waiting: frozenset[str] = frozenset()  # the names for want of which others were passed over


def least(rivals: Sequence[Pending]) -> Least:
    """Of those that have a number, the least. If none has, the least at typical values."""
    if len(rivals) == 1:  # as in every cell of a table that compares no algorithms
        return Least(0)
    missing = {
        position: entry.formula.missing(later)
        for position, (entry, later) in enumerate(rivals)
        if not entry.failure
    }
    if len(missing) < 2:
        return Least(next(iter(missing), 0))
    needed = frozenset[str]().union(*missing.values())
    # A bound that lacks only m has a curve and a sample size, so it is the next best to a number.
    supposed = next(
        names
        for names in (frozenset[str](), frozenset("m"), needed)
        if any(each <= names for each in missing.values())
    )
    ready = [position for position, names in missing.items() if names <= supposed]
    values = {}
    for position in ready:
        entry, later = rivals[position]
        typical = {name: _TYPICAL.get(name, sp.S.One) for name in missing[position]}
        with suppress(AssumptionError, EvaluationError, UndecidedError):
            values[position] = evaluate(entry.formula, {**later, **typical}, None)
    if not values:
        return Least(ready[0])
    first = next(x for x, value in values.items() if value <= min(values.values()) * (1 + TIE))
    return Least(first, supposed, needed - supposed)


def typical_values(names: Iterable[str]) -> str:
    """Words for the values that ``least`` supposes."""
    every = set(names)
    said = [inline(setting(name, value)) for name, value in _TYPICAL.items() if name in every]
    if every - _TYPICAL.keys():
        said.append(f"{'the other constants' if said else 'all constants'} 1")
    return listed(said)


def rivalries(entries: Iterable[Entry]) -> dict[Hashable, list[int]]:
    """For each row or curve, the places of the entries that compete for it."""
    places: dict[Hashable, list[int]] = {}
    for index, entry in enumerate(entries):
        places.setdefault((entry.contender or index, entry.label), []).append(index)
    return places


def best_of_each(columns: Sequence[Sequence[Pending]]) -> tuple[list[list[Pending]], list[str]]:
    """The columns with one entry for each algorithm of a comparison, and what to say of that."""
    places = rivalries(entry for entry, _ in columns[0])
    chosen: list[list[Pending]] = []
    picks = []
    for column in columns:
        groups = [[column[index] for index in indices] for indices in places.values()]
        picks += (here := list(map(least, groups)))
        chosen.append([group[pick.position] for group, pick in zip(groups, here, strict=True)])
    supposed = {name for pick in picks for name in pick.supposed}
    notes = comparison_notes(
        (entry for entry, _ in columns[0]), {name for pick in picks for name in pick.waiting}
    )
    if supposed:
        notes.append(f"A formula shown is its algorithm's least at {typical_values(supposed)}.")
    return chosen, notes


def comparison_notes(entries: Iterable[Entry], waiting: Iterable[str]) -> list[str]:
    """What a table or a plot of a comparison must say."""
    notes = [NO_RANKING] * (len({entry.contender for entry in entries} - {None}) > 1)
    return notes + left_out(waiting)


def left_out(waiting: Iterable[str]) -> list[str]:
    names = set(waiting)
    return [f"Bounds that need {named(names)} were left out, and may be smaller."] if names else []


def best_results(rivals: Comparison, bindings: Mapping[str, Any]) -> dict[str, Any]:
    entries = entries_of(rivals)
    (column,) = bound_entries(entries, read_values(bindings), [{}])
    best = {}
    for contender in rivals.contenders:
        own = [pair for pair in column if pair[0].contender is contender]
        position = least(own).position
        entry, _ = own[position]
        if entry.failure:
            raise entry.failure
        require_numbers([own[position]] * (len(own) > 1))
        best[label_text(contender.label)] = contender.results[position]
    return best
