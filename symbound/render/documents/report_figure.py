"""The figure of a report, and its caption."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp

from symbound.errors import AssumptionError, EvaluationError
from symbound.parsing.reading import Span
from symbound.render import grids
from symbound.render.entries import (
    apart_from,
    bound_entries,
    common_settings,
    entries_of,
    numbers_along,
)
from symbound.render.plots import rc_params
from symbound.render.plots.plot import draw_entries, usual_bounds
from symbound.render.styles import Style
from symbound.theory.bounds import Bound
from symbound.theory.formulas.resolution import reachable
from symbound.theory.prose import inline, listed

SIZES = Span(sp.Integer(10), sp.Integer(10**9))


def knows_m(found: Iterable[Bound], fixed: Mapping[str, Any]) -> bool:
    return any("m" in reachable(bound.all_names, fixed) for bound in found)


def figure_of(
    found: list[Bound], fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis], style: Style
) -> tuple[bytes, str] | None:
    """The figure, with one panel for each kind of bound, and its caption."""
    ranges = [name for name, axis in axes.items() if isinstance(axis, Span)]
    name = "m" if "m" in ranges or not ranges else ranges[0]
    if name == "m" and not knows_m(found, fixed):
        return None
    # The other lists stay at their first values, since a family would crowd the panels.
    first = {other: axis[0] for other, axis in axes.items() if other != name}
    settled = {other: value for other, value in {**fixed, **first}.items() if other != name}
    axis = axes[name] if len(axes.get(name, ())) > 1 else SIZES
    every = entries_of(found)
    sizes = numbers_along(name, axis, every, settled)
    settled = apart_from(name, {name: axis}, every, settled)
    span = {name: Span(sizes[0], sizes[-1])}
    (column,) = bound_entries(every, settled, [{name: sizes[0]}])
    usual = {bound.label for bound in usual_bounds(found)}
    entries = [entry for entry, _ in column if entry.name in usual and not entry.failure]
    kinds = list(dict.fromkeys(entry.against for entry in entries))
    if not kinds:
        return None
    with rc_params.drawing(rc_params.FOR_NEW_AXES, plain=True):
        from symbound.render.plots import figures

        panels = figures.new_axes(len(kinds))
        drawn = 0
        for ax, kind in zip(panels, kinds, strict=True):
            alike = [entry for entry in entries if entry.against == kind]
            try:
                figures.add_legend(ax, draw_entries(ax, alike, {}, span), True, in_report=True)
                drawn += 1
            except (AssumptionError, EvaluationError):  # none of this kind holds in the range
                ax.set_visible(False)
        if not drawn:
            return None
        content = figures.figure_bytes(panels[0].figure, ".pdf")
    common = list(map(inline, common_settings([x.formula for x in entries], [name]).values()))
    caption = f"The bounds against `{name}`" + (f", with {listed(common)}." if common else ".")
    caption += " Only those in one panel are comparable." * (drawn > 1)
    return content, caption + " The table has further kinds." * (len(usual) < len(found))
