"""The numbers behind a plot: formulas sampled along one parameter."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbound.analysis.solving.crossings import crossovers
from symbound.errors import AssumptionError, EvaluationError, InputError, LimitError, UndecidedError
from symbound.parsing.conversion import to_expression
from symbound.parsing.reading import Span
from symbound.printing.text import to_text
from symbound.progress import track
from symbound.render import grids
from symbound.render.entries import (
    Entry,
    apart_from,
    bound_entries,
    contest_of,
    exceptions,
    integers_among,
    numbers_along,
    require_numbers,
    still_open,
)
from symbound.render.markup import Label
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

    def sample(self, formula: Formula) -> Floats:
        """The formula's values, with NaN wherever an assumption fails."""
        if self.name not in formula.all_names or self.name in formula.bindings:
            return np.full(len(self.values), formula.evaluate())
        return _where_defined(lambdify(formula, [self.name], {}), self.values)


@dataclass(frozen=True)
class Curve:
    label: Label
    formula: Formula
    against: str
    contest: Hashable  # curves may be compared when this agrees
    values: Floats
    vacuous_from: Floats | None
    assumes: list[str]

    @property
    def is_approximate(self) -> bool:
        return self.formula.status is Status.APPROXIMATE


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
    if isinstance(axis, Span):
        low, high = values
        values = np.geomspace(low, high, points) if low > 0 else np.linspace(low, high, points)
        if name in integers_among(entries, fixed, axes):
            is_short = high - low < points
            values = np.arange(np.ceil(low), high + 0.5) if is_short else np.unique(values.round())
    return Sweep(name, values)


def curves_of(
    entries: Sequence[Entry], fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis], sweep: Sweep
) -> list[Curve]:
    """One curve for each entry and each combination of the other lists."""
    family = grids.points_of({name: x for name, x in axes.items() if name != sweep.name}, ())
    start = {sweep.name: to_expression(sweep.values[0])}
    if len(entries) * len(family) > MAX_CURVES:
        raise LimitError(f"a plot may have at most {MAX_CURVES} curves")
    fixed = apart_from(sweep.name, axes, entries, fixed)
    columns = bound_entries(entries, fixed, [point | start for point in family])
    curves: dict[Hashable, Curve] = {}
    failures = []
    for number, column in enumerate(track(columns, "Evaluating")):
        require_numbers(column)
        for index, (entry, later) in enumerate(column):
            own = {name: value for name, value in later.items() if name != sweep.name}
            settings = [setting(name, x) for name, x in family[number].items() if name in own]
            try:
                curve = _curve(entry, own, sweep)
            except _NO_VALUE as failure:
                failures.append(failure)
                continue
            if len(entries) > 1 or not settings:
                label = (*entry.title, *(f", {to_text(each)}" for each in settings))
                curve = replace(curve, label=label, contest=(curve.contest, number))
            else:  # a family of one formula, whose members are rivals
                label = tuple(part for each in settings for part in (", ", each))[1:]
                curve = replace(curve, label=label)
            curves.setdefault((index, *settings), curve)
    if not curves:
        raise failures[0]
    return list(curves.values())


def _curve(entry: Entry, bindings: Mapping[str, Any], sweep: Sweep) -> Curve:
    """The entry's curve. If it has no point at all, the error says why."""
    if entry.failure:
        raise entry.failure
    formula = entry.formula.under(bindings)
    values = sweep.sample(formula)
    if np.isnan(values).all():
        lambdify(formula, [sweep.name], {})(sweep.values)
    level = formula.vacuous_level
    is_known = level is not None and from_origin(level).unbound <= {sweep.name}
    kept = formula.bindings.keys() - {sweep.name}  # of which a plot says nothing
    return Curve(
        entry.title,
        formula,
        entry.against,
        contest_of(formula) or entry.against,
        values,
        sweep.sample(from_origin(level)) if is_known else None,
        [*exceptions(entry, kept, [sweep.name]), *still_open(formula, [sweep.name])],
    )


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
    """The points at which comparable curves are seen to cross, located rigorously."""
    found = []
    pairs = [pair for rivals in contests(curves) for pair in combinations(rivals, 2)]
    for one, other in track(pairs, "Crossings"):
        difference = one.values - other.values
        apart = np.abs(difference) > 1e-9 * np.abs(one.values)
        xs, signs = sweep.values[apart], np.sign(difference[apart])
        for index in np.flatnonzero(signs[1:] != signs[:-1]):
            within = (float(xs[index]), float(xs[index + 1]))
            for x in crossovers(one.formula, other.formula, sweep.name, within=within):
                (height,) = Sweep(sweep.name, np.array([float(x)])).sample(one.formula)
                found.append((float(x), float(height)))
    return sorted(found)
