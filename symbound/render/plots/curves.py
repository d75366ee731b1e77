"""The numbers behind a plot: formulas sampled along one parameter."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symbound.analysis.solving.crossings import crossovers
from symbound.errors import AssumptionError, EvaluationError, InputError, LimitError, UndecidedError
from symbound.parsing.conversion import to_expression
from symbound.parsing.reading import Span
from symbound.progress import track
from symbound.render import grids
from symbound.render.bands import band_of
from symbound.render.choosing import TIE, Pending, comparison_notes, rivalries
from symbound.render.entries import (
    Entry,
    apart_from,
    bound_entries,
    contest_of,
    disputed,
    exceptions,
    integers_among,
    numbers_along,
    of_later_editions,
    require_numbers,
    still_open,
)
from symbound.render.markup import Label, label_text
from symbound.symbols import STABILITIES
from symbound.theory.formulas.evaluation import lambdify
from symbound.theory.formulas.formula import Formula, from_origin
from symbound.theory.formulas.resolution import setting
from symbound.theory.prose import named
from symbound.theory.tags import Status

Floats = NDArray[np.float64]
MAX_CURVES = 60
_NO_VALUE = (AssumptionError, EvaluationError, UndecidedError)


@dataclass(frozen=True)
class Sweep:
    """The parameter along the horizontal axis, and its values."""

    name: str
    values: Floats
    is_integer: bool = False

    def function(self, formula: Formula) -> Callable[[Floats], Floats]:
        """The formula along the axis, with NaN wherever an assumption fails."""
        if self.name not in formula.all_names or self.name in formula.bindings:
            value = formula.evaluate()
            return lambda xs: np.full(len(xs), value)
        compiled = lambdify(formula, [self.name], {})
        return lambda xs: _where_defined(compiled, xs)


@dataclass(frozen=True, eq=False)
class Sample:
    """One entry along the axis."""

    entry: Entry
    formula: Formula
    function: Callable[[Floats], Floats]
    values: Floats
    assumes: list[str]


@dataclass(frozen=True, eq=False)
class Curve:
    """An entry, or at each point the least of an algorithm's entries."""

    key: Hashable  # which is the same in every panel
    panel: sp.Basic | None  # the setting that its panel is for
    settings: tuple[sp.Basic, ...]  # that tell it from the rest of its family
    samples: Sequence[Sample]
    winners: Sequence[Sample]  # the least, in order along the axis
    contest: Hashable  # curves may be compared when this agrees
    values: Floats
    vacuous_from: Floats | None
    limit: Floats | None = None  # with a band, that of the least bound at each point
    limits: Sequence[tuple[Sample, Formula]] = ()  # the bounds that it is of, each with its own
    why_no_limit: str = ""  # at some point

    @property
    def entry(self) -> Entry:
        return self.winners[0].entry

    @property
    def formula(self) -> Formula:
        return self.winners[0].formula

    @property
    def is_approximate(self) -> bool:
        return any(each.formula.status is Status.APPROXIMATE for each in self.winners)

    def at(self, xs: Floats) -> Floats:
        least: Floats = np.fmin.reduce([each.function(xs) for each in self.samples])
        return least


class Sampled(NamedTuple):
    sweep: Sweep
    curves: list[Curve]
    panels: list[sp.Basic | None]
    is_one_family: bool  # of a single formula or algorithm, which the labels need not repeat
    notes: list[str | Label]  # sentences and labels, for a comparison's footnote


def sweep_of(
    entries: Sequence[Entry], fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis], points: int
) -> Sweep:
    """The one range; or else the list, which is that of m if there are several."""
    ranges = [name for name, axis in axes.items() if isinstance(axis, Span)]
    if len(ranges) > 1:
        raise InputError(f"{named(ranges)} are all ranges, but a plot has room for only one")
    if not axes:
        raise InputError('a plot needs a range for one name, as in `m`="10..1e9"')
    name = ranges[0] if ranges else "m" if "m" in axes else next(iter(axes))
    axis = axes[name]
    if name in STABILITIES:
        raise InputError(f'`{name}` is a function; set `{name}`="b", and give the range to b')
    values = np.array(list(map(float, numbers_along(name, axis, entries, fixed))))
    is_integer = name in integers_among(entries, fixed, axes)
    if isinstance(axis, Span):
        low, high = values
        values = np.geomspace(low, high, points) if low > 0 else np.linspace(low, high, points)
        if is_integer:
            is_short = high - low < points
            values = np.arange(np.ceil(low), high + 0.5) if is_short else np.unique(values.round())
    return Sweep(name, values, is_integer)


def sampled(
    entries: Sequence[Entry], fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis], points: int,
    panels: str | None = None,
) -> Sampled:  # fmt: skip
    """In each panel, a curve for each entry or algorithm and each combination of other lists."""
    panels = "ell" if panels == "l" and panels not in axes else panels  # as in ``with_ell``
    lists = {name: axis for name, axis in axes.items() if name != panels}
    sweep = sweep_of(entries, fixed, lists, points)
    family = grids.points_of({name: x for name, x in lists.items() if name != sweep.name}, ())
    _check_count(len(family))
    places = [{panels: value} for value in axes[panels]] if panels else [{}]
    grid = [(place, number) for place in places for number in range(len(family))]
    start = {sweep.name: to_expression(sweep.values[0])}
    fixed = apart_from(sweep.name, axes, entries, fixed)
    columns = bound_entries(entries, fixed, [place | family[n] | start for place, n in grid])
    groups = rivalries(entries)

    wanted: dict[tuple[Any, ...], tuple[int, list[Pending]]] = {}
    waiting: set[str] = set()
    later_editions = of_later_editions(entries)
    for (place, number), column in zip(grid, columns, strict=True):
        panel = setting(panels, place[panels]) if panels else None
        usable: list[Pending] = []
        for group, indices in groups.items():
            rivals = [column[index] for index in indices]
            missing = [None if x.failure else x.formula.missing(later) for x, later in rivals]
            if set() in missing:
                waiting.update(*filter(None, missing))
                rivals = [x for x, names in zip(rivals, missing, strict=True) if not names]
            elif indices[0] in later_editions and any(missing):
                waiting.update(*filter(None, missing))
                continue
            used = {name for _, later in rivals for name in later}
            settings = tuple(setting(name, x) for name, x in family[number].items() if name in used)
            wanted.setdefault((panel, group, settings), (number, rivals))
            usable += rivals
        require_numbers(usable)
    _check_count(len({key[1:] for key in wanted if groups[key[1]][0] not in later_editions}))

    shown = [sweep.name, panels] if panels else [sweep.name]
    differing = disputed(entry for entry, _ in columns[0])
    sampler = _Sampler(sweep, shown, differing, {*fixed, *lists} & differing)
    curves = []
    for (panel, group, settings), (number, rivals) in track(list(wanted.items()), "Evaluating"):
        if samples := sampler.of(rivals):
            values, winners = _least(samples)
            kinds = frozenset(contest_of(x.formula) or x.entry.against for x in winners)
            contest = (kinds, panel, number * (len(groups) > 1))  # one formula's family are rivals
            level = sampler.vacuous_level(winners)
            key = (group, settings)
            curves.append(Curve(key, panel, settings, samples, winners, contest, values, level))
    if not curves:
        raise sampler.failures[0]
    notes: list[str | Label] = [*comparison_notes(entries, waiting)]
    drawn = {curve.entry.contender for curve in curves} | {None}
    absent = {label_text(x.title): x.title for x in entries if x.contender not in drawn}
    notes += [("No bound for ", *title, " has a value here.") for title in absent.values()]
    is_one_family = len(groups) == 1 and any(curve.settings for curve in curves)
    return Sampled(sweep, curves, list(dict.fromkeys(x[0] for x in wanted)), is_one_family, notes)


def with_limits(found: Sampled) -> Sampled:
    return found._replace(
        curves=[_with_limit(x, found.sweep) for x in track(found.curves, "Limits")]
    )


def _with_limit(curve: Curve, sweep: Sweep) -> Curve:
    limit = np.full(len(sweep.values), np.nan)
    limits, reason = [], ""
    is_left = ~np.isnan(curve.values)
    for sample in curve.samples:  # in order, since the earlier theorem wins a tie
        wins = is_left & (sample.values == curve.values)
        if not wins.any():
            continue
        is_left &= ~wins
        band = band_of(replace(sample.entry, formula=sample.formula))
        reason = reason or band.reason
        if band.limit:
            formula = band.limit.formula
            try:
                limit[wins] = sweep.function(formula)(sweep.values[wins])
                if np.isnan(limit[wins]).all():
                    lambdify(formula, [sweep.name], {})(sweep.values[wins])  # whose error says why
            except _NO_VALUE as failure:
                reason = reason or failure.sentence
            else:
                limits.append((sample, formula))
    is_known = not np.isnan(limit).all()
    return replace(curve, limit=limit if is_known else None, limits=limits, why_no_limit=reason)


def _check_count(curves: int) -> None:
    if curves > MAX_CURVES:
        raise LimitError(f"a plot may have at most {MAX_CURVES} curves")


class _Sampler:
    """Samples each entry once for each set of its own bindings, however many panels it is in."""

    def __init__(
        self, sweep: Sweep, shown: Sequence[str], differing: set[str], given: set[str]
    ) -> None:
        self.sweep = sweep
        self.shown = shown  # the names whose values the figure states for every curve
        self.differing = differing  # between compared algorithms
        self.given = given  # those of them that the plot binds
        self.failures: list[Exception] = []
        self._done: dict[Hashable, Sample | None] = {}

    def of(self, rivals: Sequence[Pending]) -> list[Sample]:
        """Those that have a value somewhere."""
        found = []
        for entry, later in rivals:
            own = {name: value for name, value in later.items() if name != self.sweep.name}
            if (key := (id(entry), *own.items())) not in self._done:
                try:
                    self._done[key] = self._sample(entry, own)
                except _NO_VALUE as failure:
                    self._done[key] = None
                    self.failures.append(failure)
            found.append(self._done[key])
        return list(filter(None, found))

    def _sample(self, entry: Entry, bindings: Mapping[str, Any]) -> Sample:
        if entry.failure:
            raise entry.failure
        name, formula = self.sweep.name, entry.formula.under(bindings)
        function = self.sweep.function(formula)
        values = function(self.sweep.values)
        if np.isnan(values).all():
            lambdify(formula, [name], {})(self.sweep.values)  # whose error says why
        kept = formula.bindings.keys() - {*self.shown, *self.differing}  # of which a plot is silent
        assumes = [
            *exceptions(entry, kept, {*self.shown, *self.given}),
            *still_open(formula, [name]),
        ]
        return Sample(entry, formula, function, values, assumes)

    def vacuous_level(self, samples: Sequence[Sample]) -> Floats | None:
        levels = []
        for level in {each.formula.vacuous_level for each in samples}:
            if level is None or not from_origin(level).unbound <= {self.sweep.name}:
                return None
            levels.append(self.sweep.function(from_origin(level))(self.sweep.values))
        highest: Floats = np.fmax.reduce(levels)
        return highest


def _least(samples: Sequence[Sample]) -> tuple[Floats, list[Sample]]:
    """The least value at each point, and whose it is in turn. The earlier theorem wins a tie."""
    table = np.array([each.values for each in samples])
    least = np.fmin.reduce(table)
    best = np.isclose(table, least, rtol=TIE, atol=0).argmax(axis=0)
    turns = groupby(best[~np.isnan(least)])
    return table[best, np.arange(len(least))], [samples[n] for n, _ in turns] or [samples[0]]


def _where_defined(function: Callable[[Floats], Floats], xs: Floats) -> Floats:
    try:
        return function(xs)
    except _NO_VALUE:
        if len(xs) == 1:
            return np.array([np.nan])
        return np.concatenate([_where_defined(function, half) for half in np.array_split(xs, 2)])


def contests(curves: Sequence[Curve]) -> list[list[Curve]]:
    """The groups of two or more curves that can be compared."""
    groups: dict[Hashable, list[Curve]] = {}
    for curve in curves:
        groups.setdefault(curve.contest, []).append(curve)
    return [group for group in groups.values() if len(group) > 1]


def envelope_of(rivals: Sequence[Curve]) -> Floats | None:
    """The least of the curves that are not approximate."""
    rigorous = [curve.values for curve in rivals if not curve.is_approximate]
    return np.fmin.reduce(rigorous) if len(rigorous) > 1 else None


def crossings_of(curves: Sequence[Curve], sweep: Sweep) -> list[tuple[float, float]]:
    """The points at which comparable curves are seen to cross."""
    found = []
    pairs = [pair for rivals in contests(curves) for pair in combinations(rivals, 2)]
    for one, other in track(pairs, "Crossings"):
        order = _order(one.values, other.values)
        xs, signs = sweep.values[np.abs(order) == 1], order[np.abs(order) == 1]
        for index in np.flatnonzero(signs[1:] != signs[:-1]):
            within = (float(xs[index]), float(xs[index + 1]))
            if len(one.samples) == len(other.samples) == 1:
                places = list(crossovers(one.formula, other.formula, sweep.name, within=within))
            else:
                places = _narrowed(one, other, within, signs[index + 1], sweep.is_integer)
            found += [(float(x), float(one.at(np.array([float(x)]))[0])) for x in places]
    return sorted(set(found))


def _order(ones: Floats, others: Floats) -> Floats:
    """The sign of the difference, which is 0 if that is mere rounding."""
    difference = ones - others
    signs: Floats = np.sign(difference) * (np.abs(difference) > 1e-9 * np.abs(ones))
    return signs


def _narrowed(
    one: Curve, other: Curve, within: tuple[float, float], sign: float, is_integer: bool
) -> list[Any]:
    """Where the order becomes this sign. Any of an algorithm's bounds may be its least there."""
    low, high = within
    while high - low > max(1e-9 * abs(high), 1e-300, is_integer):
        xs = np.linspace(low, high, 33)
        xs = np.unique(xs.round()) if is_integer else xs
        first = 1 + np.argmax([*(_order(one.at(xs), other.at(xs)) == sign)[1:-1], True])
        low, high = xs[first - 1], xs[first]
    before = np.array([low])
    return [] if np.isnan(one.at(before) + other.at(before)).any() else [high]
