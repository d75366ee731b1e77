"""Curves on log-log axes, told apart by their markers as well as their colours."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from symbound.printing.latex import to_latex
from symbound.render.markup import Label, label_text
from symbound.render.plots.colours import USUAL
from symbound.render.plots.curves import Curve, Floats, Sweep, contests, crossings_of, envelope_of
from symbound.render.plots.legends import SHADE, Item, is_free
from symbound.render.plots.naming import Section, Series
from symbound.render.plots.wishes import BY_KIND, Wishes
from symbound.symbols import symbol
from symbound.theory.bounds import GapBound

Panels = Mapping[Axes, Sequence[Curve]]

BAND = ("shaded down to the lower limit",)
_MARKERS = "os^Dv<>PXph*"
_FILLS = ("full", "none", "left", "bottom", "right", "top")
_MARKERS_PER_CURVE = 6
_HEADROOM = 30  # how far the axis reaches into the vacuous region, as a factor
_DEPTH = 1e-24  # how far below that region it reaches, since tails fall until they underflow
_TINT = 0.2  # how much of its curve's colour a band has
_CLOSE = 0.006  # the share of the axis within which one line hides another


def draw(
    panels: Panels,
    sections: Sequence[Section],
    sweep: Sweep,
    colours: Sequence[Any],
    wishes: Wishes,
) -> list[Item]:
    """Draw the curves and what goes with them, and return the lines of their legend."""
    home = {curve: ax for ax, curves in panels.items() for curve in curves}
    every = [series for section in sections for series in section.series]
    earlier = _curves_on(next(iter(panels)))
    is_crowded = len(sections) > 1 and len(every) > len(USUAL)  # too many for a colour each
    by_kind = is_crowded and wishes.panels != BY_KIND
    piles = _piles(every, home, sweep.values)
    markers = _MARKERS_PER_CURVE if len(panels) == 1 else 3
    items: list[Item] = []
    lines: dict[Curve, Line2D] = {}
    for number, section in enumerate(sections):
        items += [Item(None, section.heading)] * bool(section.heading)
        for position, series in enumerate(section.series, start=earlier):
            index = every.index(series)
            count = position if is_crowded else earlier + index
            style = _style(count, number if by_kind else count, number)
            style["color"] = colours[index] or style["color"]
            # Of curves that coincide, the lower are wider, and their markers take turns.
            pile = next(each for each in piles if series in each)
            covers = len(pile) - 1 - pile.index(series)
            extra = (not by_kind) * covers * min(1.6, 3.2 / max(len(pile) - 1, 1))
            phase = ((earlier + every.index(pile[0])) * 0.382 + 0.2 + covers / len(pile)) % 1
            for curve in series.curves:
                (line,) = home[curve].plot(
                    sweep.values, curve.values, linestyle="--" if curve.is_approximate else "-",
                    linewidth=1 + extra, markersize=4 + 0.8 * extra, markeredgewidth=0.7,
                    markevery=_marked(sweep.values, curve.values, markers, phase),
                    label=label_text(series.name), **style,
                )  # fmt: skip
                lines[curve] = line
            items.append(Item(line, series.label))
        if wishes.envelope:
            colour = USUAL[number % len(USUAL)] if by_kind else "0.3"
            rivals = contests(section.curves)
            items += [x for each in rivals for x in _envelope(home[each[0]], each, sweep, colour)][
                :1
            ]
    if wishes.crossings:
        items += [x for ax, curves in panels.items() for x in _crossings(ax, curves, sweep)][:1]
    return items + _bands(lines, sweep)


def _bands(lines: Mapping[Curve, Line2D], sweep: Sweep) -> list[Item]:
    """Shade from each curve down to its limit, whose edge has the curve's marker in small.

    Several tints would mix to grey, so they are opaque, and the least bound's lies on top.
    """
    limits = {x: x.limit for x in lines if x.limit is not None}
    edges: list[tuple[Any, Floats]] = []
    for rank, curve in enumerate(sorted(limits, key=lambda x: float(np.nanmedian(x.values)))):
        line, limit = lines[curve], limits[curve]
        ax: Any = line.axes
        colour, label = line.get_color(), f"_limit of {line.get_label()}"
        limit = np.where((limit > 0) | (curve.values <= 0), limit, np.nan)  # for a log axis
        is_alone = sum(lines[each].axes is ax for each in limits) == 1
        mixed = _TINT * np.array(to_rgb(colour)) + (1 - _TINT) * np.array(ax.get_facecolor()[:3])
        ax.fill_between(
            sweep.values, limit, curve.values, color=to_rgba(colour, _TINT) if is_alone else mixed,
            linewidth=0, zorder=1 if is_alone else -1 - rank, label=label,
        )  # fmt: skip
        if not any(x is ax and np.array_equal(limit, y, equal_nan=True) for x, y in edges):
            edges.append((ax, limit))
            style = line.get_linestyle()
            ax.plot(sweep.values, limit, color=colour, linewidth=0.5, linestyle=style, label=label)
        if not is_alone:
            places: Any = line.get_markevery()
            ax.plot(
                sweep.values[places], limit[places], color=colour, linestyle="none",
                marker=line.get_marker(), fillstyle=line.get_fillstyle(), markersize=2.2,
                markeredgewidth=0.4, label="_marks",
            )  # fmt: skip
    if not limits:
        return []
    key = to_rgb(lines[next(iter(limits))].get_color())
    return [Item(Patch(facecolor=(*key, _TINT), edgecolor=key, linewidth=0.4, label="_band"), BAND)]


def _piles(every: Sequence[Series], home: Mapping[Curve, Axes], xs: Floats) -> list[list[Series]]:
    """The series, grouped with those that hide most of them."""
    values = np.array([curve.values for curve in home])
    if _suits_logarithms(values):
        values = np.log(np.where(values > 0, values, np.nan)).clip(np.log(_DEPTH))
    heights = dict(zip(home, values, strict=True))
    reach = _CLOSE * (np.nanmax(values) - np.nanmin(values))
    along = np.log(xs) if xs[0] > 0 else xs
    steps = np.gradient(along) if len(xs) > 1 else np.ones(1)

    def hides(one: Curve, other: Curve) -> bool:
        close = np.abs(heights[one] - heights[other]) <= reach
        shorter = min(steps[np.isfinite(heights[each])].sum() for each in (one, other))
        return home[one] is home[other] and bool(steps[close].sum() > 0.65 * shorter)

    piles: list[list[Series]] = []
    for series in every:
        for pile in piles:
            if any(hides(x, y) for each in pile for x in each.curves for y in series.curves):
                pile.append(series)
                break
        else:
            piles.append([series])
    return piles


def draw_measured(ax: Axes, label: Label, measurement: Any, colour: Any) -> list[Item]:
    """Let a measurement draw itself, and then give it a colour and a marker of its own."""
    style = _style(_curves_on(ax), _curves_on(ax), 0)
    style["color"] = colour or style["color"]
    before = set(ax.get_children())
    # Matplotlib would hide a label that starts with an underscore.
    shown = label_text(label).lstrip("_") or "measured"
    measurement.draw(ax, label=shown)
    for artist in set(ax.get_children()) - before:
        if isinstance(artist, Line2D):
            artist.set(**style)
        elif isinstance(artist, Collection):
            artist.set_color(style["color"])
    drawn = zip(*ax.get_legend_handles_labels(), strict=True)
    new = [handle for handle, text in drawn if text == shown and handle not in before]
    return [Item(handle, label) for handle in new[-1:]]


def _curves_on(ax: Axes) -> int:
    return sum("None" not in (line.get_marker(), line.get_linestyle()) for line in ax.lines)


def _style(marker: int, colour: int, kind: int) -> dict[str, Any]:
    """The marker shows the curve, and its filling the kind of bound."""
    return {
        "color": USUAL[colour % len(USUAL)],
        "marker": _MARKERS[marker % len(_MARKERS)],
        "fillstyle": _FILLS[(kind + marker // len(_MARKERS)) % len(_FILLS)],
    }


def _marked(xs: Floats, ys: Floats, count: int, phase: float) -> list[int]:
    """Places for markers, evenly spread along the axis, and at every point that stands alone."""
    defined = ~np.isnan(ys)
    places = np.flatnonzero(defined)
    if len(places) <= 2 * _MARKERS_PER_CURVE:
        return list(map(int, places))
    along = np.log(xs[places]) if xs[0] > 0 else xs[places]
    shares = (np.arange(count) + phase) / count
    spread = np.searchsorted(along, along[0] + shares * (along[-1] - along[0]))
    padded = np.pad(defined, 1)
    alone = np.flatnonzero(defined & ~padded[:-2] & ~padded[2:])
    return sorted(map(int, {*places[spread], *alone}))


def _envelope(ax: Axes, rivals: Sequence[Curve], sweep: Sweep, colour: str) -> list[Item]:
    if (lowest := envelope_of(rivals)) is None:
        return []
    (line,) = ax.plot(
        sweep.values, lowest, color=colour, alpha=0.25, linewidth=6, linestyle="-",
        solid_capstyle="butt", zorder=1.5, label="lower envelope",
    )  # fmt: skip
    return [Item(line, ("lower envelope",))]


def _crossings(ax: Axes, curves: Sequence[Curve], sweep: Sweep) -> list[Item]:
    if not (marks := crossings_of(curves, sweep)):
        return []
    (line,) = ax.plot(
        *zip(*marks, strict=True), linestyle="none", marker="o", markersize=8,
        markerfacecolor="none", color="black", zorder=4, label="crossing",
    )  # fmt: skip
    return [Item(line, ("crossing",))]


def _suits_logarithms(values: Floats) -> bool:
    return bool(np.nanmin(values) >= 0 and np.nanmax(values) > 0)


def frame(ax: Axes, name: str, xs: Floats, ys: Floats) -> None:
    """Logarithmic scales, unless values would be lost on them."""
    if np.nanmin(xs) > 0:
        ax.set_xscale("log")
    if _suits_logarithms(ys):
        ax.set_yscale("log", nonpositive="mask")
    ax.margins(x=0.015)
    ax.grid(True, which="major", color="0.88", linewidth=0.5, linestyle="-")
    ax.set_axisbelow(True)
    ax.set_xlabel(f"${to_latex(symbol(name), mathtext=True)}$")


def shade_vacuous(panels: Panels, sweep: Sweep) -> dict[Axes, Floats]:
    """On panels with one vertical axis, shade where every bound is vacuous, and return its edges.

    Little of the axis is spent on the shade.
    """
    levels = {ax: x for ax, curves in panels.items() if (x := _level(curves)) is not None}
    first = next(iter(panels))
    bottom, top = first.get_ylim()
    levels = {ax: level for ax, level in levels.items() if (level < top).any()}
    if not levels:
        return {}
    curves = [curve for each in panels.values() for curve in each]
    every = np.array(list(levels.values()))
    if first.get_yscale() == "log" and first.get_autoscaley_on():
        if all(np.nanmax(curve.values) > _DEPTH * np.nanmin(every) for curve in curves):
            bottom = max(bottom, _DEPTH * np.nanmin(every))
        needed = 3 * max(np.nanmin(curve.values) for curve in curves)
        says_something = any((curve.values < every).any() for curve in curves)
        known = sum(curve.vacuous_from is not None for curve in curves)
        if says_something and known == sum(map(_curves_on, panels)):
            top = min(top, max(_HEADROOM * np.nanmax(every), needed))
        if np.ptp(every) == 0:
            top = max(top, every[0, 0] * top**0.1 / bottom**0.1)  # room for the word
    shade: dict[str, Any] = {"color": "0.92", "linewidth": 0, "zorder": 0, "label": SHADE}
    ceiling = top * 1e6 if first.get_yscale() != "log" else min(float(top) * 1e60, 1e300)
    for ax, level in levels.items():
        data = ax.dataLim.frozen()
        if np.ptp(level) == 0:
            ax.axhspan(level[0], ceiling, **shade)
        else:
            ax.fill_between(sweep.values, level, ceiling, **shade)
        # Whatever is drawn on these axes later should still rescale them, but not to the shading.
        ax.dataLim.set(data)
    for ax in panels:
        ax.set_ylim(bottom, top, auto=None)
    return {ax: np.column_stack([sweep.values, level]) for ax, level in levels.items()}


def _level(curves: Sequence[Curve]) -> Floats | None:
    levels = [curve.vacuous_from for curve in curves if curve.vacuous_from is not None]
    bounds = [curve for curve in curves if isinstance(curve.formula, GapBound)]
    if not levels or len(levels) < len(bounds):  # for some loss, the largest value is not known
        return None
    highest: Floats = np.fmax.reduce(levels)
    return highest


def name_the_shade(ax: Axes, edge: Floats, size: float) -> None:
    """Write the word in the shade, as high and as far right as the curves and the legend allow."""
    for old in [text for text in ax.texts if text.get_label() == SHADE]:
        old.remove()
    word = ax.text(
        1, 1, "vacuous", transform=ax.transAxes, ha="right", va="top", color="0.35",
        fontsize=size, style="italic", label=SHADE, in_layout=False,
    )  # fmt: skip
    xs, ys = ax.transData.transform(edge).T
    legend = ax.get_legend()
    shaded = []
    for y in np.arange(0.985, 0, -0.05):
        for x in np.arange(0.985, 0, -0.1):
            word.set_position((x, y))
            box = word.get_window_extent()
            if box.x0 < ax.bbox.x0 or not (np.interp(box.intervalx, xs, ys) <= box.y0 + 2).all():
                continue
            if legend and box.overlaps(legend.get_window_extent()):
                continue
            if is_free(ax, box):
                return
            shaded.append((x, y))
    if shaded:
        word.set_position(shaded[0])
    else:
        word.remove()
