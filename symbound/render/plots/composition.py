"""A whole figure: its panels, curves, titles, legend and file.

Call these functions within ``rc_params.drawing``.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from symbound.bootstrap.law.distribution import Occupancy
from symbound.errors import InputError
from symbound.printing.letters import one_page
from symbound.render.bands import no_band
from symbound.render.entries import Entry, axes_for
from symbound.render.grids import Axis
from symbound.render.markup import Label, label_of, label_text
from symbound.render.plots import drawing, figures, legends, naming, rc_params
from symbound.render.plots.colours import chosen
from symbound.render.plots.curves import Curve, Sampled, sampled, with_limits
from symbound.render.plots.lettering import Ruler, of_mathtext, pieces
from symbound.render.plots.thinning import thinned
from symbound.render.plots.venues import fonts_of, sizes_of
from symbound.render.plots.wishes import BY_KIND, Wishes
from symbound.render.styles import ARTICLE
from symbound.render.tables.occupancy import draw_law
from symbound.theory.formulas.resolution import require_known

_OF_PAGE = 0.94  # of a style's height, which leaves room for the space around a figure


def of_law(
    ax: Axes | None, law: Occupancy, fixed: Mapping[str, Any], axes: Mapping[str, Axis],
    wishes: Wishes, suffix: str | None,
) -> tuple[Axes, bytes]:  # fmt: skip
    """The axes, and the file if there is a suffix."""
    (colour,) = chosen(wishes.colours, [()])
    with _panels(ax, wishes, suffix) as ((ax,), wishes):
        before = {*ax.lines, *ax.patches}
        draw_law(ax, law, fixed, axes, wishes.points)
        for artist in {*ax.lines, *ax.patches} - before if colour else ():
            artist.set(color=colour)
        _lay_out(ax)
        _write([ax], [()], [()], wishes)
        ruler = Ruler(ax.figure)
        width = ruler.points(ax.bbox.width)
        ruler.write(ax.xaxis.label, of_mathtext(ax.get_xlabel()), width, even=True)
        return ax, _file(ax, suffix)


def of_curves(
    ax: Axes | None, entries: Sequence[Entry], measured: Mapping[Label, Any],
    fixed: Mapping[str, Any], axes: Mapping[str, Axis], wishes: Wishes, suffix: str | None,
) -> tuple[Axes, bytes, Sampled | None]:  # fmt: skip
    """The first axes, the file if there is a suffix, and the curves of the formulas."""
    for label in (wishes.title, *measured, *(entry.label for entry in entries)):
        pieces(label)  # refuses a Tex at once
    with one_page(name for entry in entries for name in entry.formula.all_names):
        if not entries:
            require_known({*fixed, *axes}, {"m"})
            return *_compose(ax, None, measured, wishes, suffix), None
        name = None if wishes.panels == BY_KIND else wishes.panels
        found = sampled(entries, fixed, axes_for(entries, fixed, axes), wishes.points, name)
        if measured and found.sweep.name != "m":
            raise InputError(f"measurements are drawn against `m`, not `{found.sweep.name}`")
        coloured = wishes.colours if isinstance(wishes.colours, Mapping) else ()
        found = thinned(found, [label_text(label_of(key)) for key in coloured])
        if wishes.band:
            found = with_limits(found)
            is_alone = not wishes.share_of_page  # in a report, the tables may have the limits
            if is_alone and all(curve.limit is None for curve in found.curves):
                raise no_band([curve.why_no_limit for curve in found.curves])
        return *_compose(ax, found, measured, wishes, suffix), found


def _compose(
    ax: Axes | None, found: Sampled | None, measured: Mapping[Label, Any], wishes: Wishes,
    suffix: str | None,
) -> tuple[Axes, bytes]:  # fmt: skip
    sections = naming.sections_of(found, wishes.legend != "short") if found else []
    keys = [series.keys for section in sections for series in section.series]
    colours = chosen(wishes.colours, [*keys, *([label_text(x)] for x in measured)])
    parts = _parts(found, sections, wishes) if found else [((), [])]
    share_y = wishes.panels != BY_KIND or len({naming.quantity(x) for _, x in parts}) == 1
    notes = naming.footnotes(found) if found and wishes.notes else []
    notes = [*naming.limit_notes(found, wishes), *notes] if found else notes
    if wishes.legend == "none":
        estimates = [(*label, ": measured, so approximate.") for label in measured]
        notes = [*naming.in_place_of_legend(sections), *estimates, *notes]

    with _panels(ax, wishes, suffix, len(parts), share_y) as (made, wishes):
        ax = made[0]
        panels = {each: own for each, (_, own) in zip(made, parts, strict=True)}
        items = legends.earlier_items(ax)
        items += drawing.draw(panels, sections, found.sweep, colours, wishes) if found else []
        band = [item for item in items if item.label == drawing.BAND]
        items = [item for item in items if item not in band[:-1]]  # an earlier plot may have one
        if measured:
            items += [legends.Item(None, ("Measured",))] * any(not x.handle for x in items)
            for pair, colour in zip(measured.items(), colours[len(keys) :], strict=True):
                items += drawing.draw_measured(ax, *pair, colour)
        levels: dict[Axes, Any] = {}
        for group in [panels] if share_y else [{each: own} for each, own in panels.items()]:
            _frame(group, found, bool(measured))
            levels |= drawing.shade_vacuous(group, found.sweep) if found else {}
        titles = [title for title, _ in parts]
        curves = [found.curves if found and share_y else own for _, own in parts]
        quantities = [naming.quantity(own, bool(measured)) for own in curves]
        if not found and "bound on the gap" in " ".join(ax.get_ylabel().split()):
            quantities = [("bound on the gap, or stability",)]  # measurements join earlier curves
        for each in made if figures.page_of(ax) else ():
            _plain_ticks(each.xaxis)
            _plain_ticks(each.yaxis)
        _lay_out(ax)
        _write(made, titles, quantities, wishes)

        style = wishes.style or ARTICLE
        sizes, tallest = sizes_of(style), (wishes.share_of_page or _OF_PAGE) * style.height
        legends.add_legend(
            ax,
            items,
            notes,
            wishes.legend.replace("short", "auto"),
            sizes,
            tallest,
            not wishes.share_of_page,
        )
        key = ax.get_legend()
        if not (key and key.get_frame_on()):  # one that is not inside may have made the axes shrink
            _write(made, titles, quantities, wishes)
        if figures.page_of(ax):
            _uncrowd(made)
            _lay_out(ax)
        for each, edge in levels.items():
            drawing.name_the_shade(each, edge, sizes.legend)
        return ax, _file(ax, suffix)


def _parts(
    found: Sampled, sections: Sequence[naming.Section], wishes: Wishes
) -> list[tuple[Label, list[Curve]]]:
    """Each panel's title and curves."""
    if wishes.panels == BY_KIND and len(sections) > 1:
        return [(naming.kind_of(x), x.curves) for x in sections]
    return [
        (() if panel is None else (panel,), [x for x in found.curves if x.panel == panel])
        for panel in found.panels
    ]


@contextmanager
def _panels(
    ax: Axes | None, wishes: Wishes, suffix: str | None, count: int = 1, share_y: bool = True
) -> Iterator[tuple[list[Axes], Wishes]]:
    """The axes to draw on, with the style's fonts in force. A figure of ours keeps its style."""
    if ax is not None and wishes.style is None and (page := figures.page_of(ax)):
        wishes = replace(wishes, style=page.style)
    with rc_params.drawing(fonts_of(wishes.style)), ExitStack() as stack:
        if ax is not None and wishes.style:
            figures.dress(ax, wishes.style)
        made = figures.new_axes(wishes.style, count, share_y) if ax is None else [ax]
        if suffix == ".pgf":
            from symbound.render.plots.pgf import measured_by_latex

            stack.enter_context(measured_by_latex(made[0].figure.figure))
        yield made, wishes


def _file(ax: Axes, suffix: str | None) -> bytes:
    if suffix == ".pgf":
        from symbound.render.plots.pgf import picture

        return picture(ax.figure.figure)
    return figures.figure_bytes(ax.figure.figure, suffix) if suffix else b""


def _frame(panels: drawing.Panels, found: Sampled | None, is_measured: bool) -> None:
    """The scales of panels that have one vertical axis."""
    curves = [curve for own in panels.values() for curve in own]
    for ax, own in panels.items():
        if found:
            values = np.array([curve.values for curve in curves])
            drawing.frame(ax, found.sweep.name, found.sweep.values, values)
        if is_measured:
            drawing.frame(ax, "m", ax.dataLim.intervalx, ax.dataLim.intervaly)
        elif not own:
            size = ax.xaxis.label.get_fontsize()
            ax.text(0.5, 0.5, "no value", transform=ax.transAxes, ha="center", size=size)


def _write(
    panels: Sequence[Axes], titles: Sequence[Label], quantities: Sequence[Label], wishes: Wishes
) -> None:
    """The titles and the vertical labels, in lines that suit the panels as they now are."""
    figure: Any = panels[0].figure
    ruler, sizes = Ruler(figure), sizes_of(wishes.style or ARTICLE)
    size = sizes.legend + 0.5 if wishes.panels == BY_KIND and any(titles) else sizes.label
    if wishes.title and any(titles):
        line = ruler.points(figure.bbox.width)
        ruler.write(figure.suptitle("", fontsize=sizes.label), wishes.title, 0.95 * line, True)
    for ax, title, quantity in zip(panels, titles, quantities, strict=True):
        width, height = map(ruler.points, ax.bbox.size)
        if title or wishes.title:
            ruler.write(ax.set_title("", fontsize=size, pad=3), title or wishes.title, width, True)
        if quantity:
            ruler.write(ax.yaxis.label, quantity, height + sizes.note, even=True)


def _lay_out(ax: Axes) -> None:
    if page := figures.page_of(ax):
        page.figure.get_layout_engine().execute(page.figure)


def _plain_ticks(axis: Any) -> None:
    """Over a short range, 2 and 5 read better than 2×10⁰ and 5×10⁰."""
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and 1e-3 < 1.01 * low < high < min(30 * low, 1e5):
        even = MaxNLocator(5, steps=[1, 2, 5, 10])
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 6 * low else even)
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())


def _uncrowd(panels: Sequence[Axes]) -> None:
    """Over a short range a logarithmic axis has long labels, such as 2×10³, which may collide."""
    axis = panels[-1].xaxis
    low, high = axis.get_view_interval()
    if axis.get_scale() != "log" or high > 30 * low:
        return
    round_values = [
        x for x in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= x <= high
    ]
    for step in (1, 2, 3):
        shown = (x for x in axis.get_ticklabels(which="both") if low <= x.get_position()[0] <= high)
        boxes = sorted((x.get_window_extent() for x in shown if x.get_text()), key=lambda x: x.x0)
        if len(boxes) > 1 and all(x.x1 + x.height / 2 < y.x0 for x, y in pairwise(boxes)):
            return
        axis.set_major_locator(FixedLocator(round_values[::step]))
        axis.set_major_formatter(ScalarFormatter(useMathText=True))
        axis.set_minor_locator(NullLocator())
