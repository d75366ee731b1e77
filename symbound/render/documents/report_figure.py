"""The figure of a report, and its caption."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy as sp

from symbound.errors import AssumptionError, EvaluationError
from symbound.parsing.reading import Span
from symbound.render import grids
from symbound.render.comparison import NO_RANKING, Comparison
from symbound.render.entries import (
    apart_from,
    bound_entries,
    common_settings,
    entries_of,
    numbers_along,
)
from symbound.render.markup import label_text
from symbound.render.plots import rc_params
from symbound.render.plots.plot import usual_bounds
from symbound.render.plots.wishes import BY_KIND, Wishes
from symbound.render.styles import Style
from symbound.theory.bounds import Bound
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.resolution import reachable
from symbound.theory.prose import as_words, inline, listed

SIZES = Span(sp.Integer(10), sp.Integer(10**9))
_OF_PAGE = 0.55


def knows_m(found: Iterable[Formula], fixed: Mapping[str, Any]) -> bool:
    return any("m" in reachable(bound.all_names, fixed) for bound in found)


def figure_of(
    subject: list[Bound] | Comparison, fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis],
    style: Style, band: bool = False,
) -> tuple[bytes, str] | None:  # fmt: skip
    """The figure at the style's width, with one panel for each kind of bound, and its caption.

    The figure has no footnotes: the report says what is unreviewed, and that bounds do not rank.
    """
    found = subject.results if isinstance(subject, Comparison) else subject
    ranges = [name for name, axis in axes.items() if isinstance(axis, Span)]
    name = "m" if "m" in ranges else ranges[0] if ranges else found[0].size_name
    if name == "m" and not knows_m(found, fixed):
        return None
    # The other lists stay at their first values, since a family would crowd the panels.
    first = {other: axis[0] for other, axis in axes.items() if other != name}
    settled = {other: value for other, value in {**fixed, **first}.items() if other != name}
    axis = axes[name] if len(axes.get(name, ())) > 1 else SIZES
    every = entries_of(subject)
    sizes = numbers_along(name, axis, every, settled)
    settled = apart_from(name, {name: axis}, every, settled)
    span = {name: Span(sizes[0], sizes[-1])}
    (column,) = bound_entries(every, settled, [{name: sizes[0]}])
    usual = found if isinstance(subject, Comparison) else usual_bounds(subject)
    labels = {bound.label for bound in usual}
    entries = [entry for entry, _ in column if entry.formula.row_label in labels]
    wishes = Wishes(style, panels=BY_KIND, notes=False, band=band, share_of_page=_OF_PAGE)
    with rc_params.drawing(rc_params.FOR_NEW_AXES, plain=True):
        from symbound.render.plots.composition import of_curves
        from symbound.render.plots.lettering import settable

        entries = [replace(entry, label=settable(entry.label)) for entry in entries]
        try:
            ax, content, drawn = of_curves(None, entries, {}, {}, span, wishes, ".pdf")
        except (AssumptionError, EvaluationError):  # none has a value in the range
            return None
    formulas = [each.formula for curve in drawn.curves for each in curve.samples] if drawn else []
    common = list(map(inline, common_settings(formulas, [name]).values()))
    what = "Each algorithm's least bound" if isinstance(subject, Comparison) else "The bounds"
    caption = f"{what} against `{name}`" + (f", with {listed(common)}." if common else ".")
    caption += " Only those in one panel are comparable." * (len(ax.figure.axes) > 1)
    for note in drawn.notes if drawn else ():  # which bounds, or algorithms, are not in it
        words = note if isinstance(note, str) else as_words(label_text(note))
        caption += f" {words}" * (note != NO_RANKING)
    return content, caption + " The table has further kinds." * (len(usual) < len(found))
