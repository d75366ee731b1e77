"""Curves on log-log axes, told apart by their markers as well as their colours."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.lines import Line2D

from symbound.printing.latex import to_latex
from symbound.render.markup import Label, capitalised, label_text
from symbound.render.plots.curves import Curve, Floats, Sweep, contests, crossings_of, envelope_of
from symbound.render.plots.figures import Item, labelled
from symbound.symbols import symbol
from symbound.theory.bounds import Bound, GapBound, TailBound
from symbound.theory.derived import StabilityBound
from symbound.theory.prose import listed, plain

# Okabe and Ito's colours, which colour-blind readers can tell apart, without the yellow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^Dv<>PXph*"
_FILLS = ("full", "none", "left", "bottom", "right", "top")
_MARKERS_PER_CURVE = 6
_HEADROOM = 30  # how far the axis reaches into the vacuous region, as a factor
_DEPTH = 1e-24  # how far below that region it reaches, since tails fall until they underflow


def draw(
    ax: Axes, curves: Sequence[Curve], sweep: Sweep, envelope: bool, crossings: bool
) -> list[Item]:
    """Draw the curves and what goes with them, and return the lines of their legend."""
    marks = crossings_of(curves, sweep) if crossings else []
    kinds = list(dict.fromkeys(curve.against for curve in curves))
    earlier = _curves_on(ax)
    by_kind = len(kinds) > 1 and len(curves) > len(_COLOURS)  # too many for a colour each
    items: list[Item] = []
    for number, kind in enumerate(kinds):
        alike = [curve for curve in curves if curve.against == kind]
        if any(kinds):
            items.append(Item(None, capitalised(kind or "other formulas")))
        for position, curve in enumerate(alike, start=earlier):
            count = _curves_on(ax)
            style = _style(position, number, number) if by_kind else _style(count, count, number)
            phase = (count * 0.382 + 0.2) % 1  # keeps markers on close curves apart
            items.append(_line(ax, curve, sweep, style, phase))
        if envelope:
            colour = _COLOURS[number % len(_COLOURS)] if by_kind else "0.3"
            items += list(_envelopes(ax, alike, sweep, colour))[:1]
    if marks:
        (line,) = ax.plot(
            *zip(*marks, strict=True), linestyle="none", marker="o", markersize=9,
            markerfacecolor="none", color="black", zorder=4, label="crossing",
        )  # fmt: skip
        items.append(Item(line, "crossing"))
    frame(ax, sweep.name, sweep.values, np.array([curve.values for curve in curves]))
    ax.set_ylabel(_quantity(curves))
    return items


def draw_measured(ax: Axes, label: Label, measurement: Any) -> list[Item]:
    """Let a measurement draw itself, and then give it a colour and a marker of its own."""
    style = _style(_curves_on(ax), _curves_on(ax), 0)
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
    return [labelled(handle, label) for handle in new[-1:]]


def _curves_on(ax: Axes) -> int:
    return sum("None" not in (line.get_marker(), line.get_linestyle()) for line in ax.lines)


def _style(marker: int, colour: int, kind: int) -> dict[str, Any]:
    """The marker shows the curve, and its filling the kind of bound."""
    return {
        "color": _COLOURS[colour % len(_COLOURS)],
        "marker": _MARKERS[marker % len(_MARKERS)],
        "fillstyle": _FILLS[(kind + marker // len(_MARKERS)) % len(_FILLS)],
    }


def _line(ax: Axes, curve: Curve, sweep: Sweep, style: dict[str, Any], phase: float) -> Item:
    caveats = ["approximate"] * curve.is_approximate
    caveats += [f"if {plain(listed(curve.assumes))}"] if curve.assumes else []
    item = labelled(None, (*curve.label, f" ({'; '.join(caveats)})" * bool(caveats)))
    (line,) = ax.plot(
        sweep.values, curve.values, linestyle="--" if curve.is_approximate else "-",
        linewidth=1.1, markersize=4.5, markeredgewidth=0.8, label=item.label,
        markevery=_marked(sweep.values, curve.values, phase), **style,
    )  # fmt: skip
    return item._replace(handle=line, id=curve.formula.origin)


def _marked(xs: Floats, ys: Floats, phase: float) -> list[int]:
    """Places for markers, evenly spread along the axis, and at every point that stands alone."""
    defined = ~np.isnan(ys)
    places = np.flatnonzero(defined)
    if len(places) <= 2 * _MARKERS_PER_CURVE:
        return list(map(int, places))
    along = np.log(xs[places]) if xs[0] > 0 else xs[places]
    shares = (np.arange(_MARKERS_PER_CURVE) + phase) / _MARKERS_PER_CURVE
    spread = np.searchsorted(along, along[0] + shares * (along[-1] - along[0]))
    padded = np.pad(defined, 1)
    alone = np.flatnonzero(defined & ~padded[:-2] & ~padded[2:])
    return sorted(map(int, {*places[spread], *alone}))


def _envelopes(ax: Axes, curves: Sequence[Curve], sweep: Sweep, colour: str) -> Iterator[Item]:
    for rivals in contests(curves):
        if (lowest := envelope_of(rivals)) is not None:
            (line,) = ax.plot(
                sweep.values, lowest, color=colour, alpha=0.25, linewidth=6, linestyle="-",
                solid_capstyle="butt", zorder=1.5, label="lower envelope",
            )  # fmt: skip
            yield Item(line, "lower envelope")


def frame(ax: Axes, name: str, xs: Floats, ys: Floats) -> None:
    """Logarithmic scales, unless values would be lost on them."""
    if np.nanmin(xs) > 0:
        ax.set_xscale("log")
    if np.nanmin(ys) >= 0 and np.nanmax(ys) > 0:
        ax.set_yscale("log", nonpositive="mask")
    ax.margins(x=0.015)
    ax.grid(True, which="major", color="0.88", linewidth=0.5, linestyle="-")
    ax.set_axisbelow(True)
    ax.set_xlabel(f"${to_latex(symbol(name), mathtext=True)}$")


def _quantity(curves: Sequence[Curve]) -> str:
    for kind, what in ((Bound, "gap"), (TailBound, "probability"), (StabilityBound, "stability")):
        if all(isinstance(curve.formula, kind) for curve in curves):
            return f"bound on the {what}"
    return "value"


def shade_vacuous(ax: Axes, curves: Sequence[Curve], sweep: Sweep) -> None:
    """Shade where every bound is vacuous, and spend little of the axis on that."""
    levels = [curve.vacuous_from for curve in curves if curve.vacuous_from is not None]
    bounds = [curve for curve in curves if isinstance(curve.formula, GapBound)]
    if not levels or len(levels) < len(bounds):  # for some loss, the largest value is not known
        return
    level = np.fmax.reduce(levels)
    bottom, top = ax.get_ylim()
    if np.isnan(level).all() or np.nanmin(level) >= top:
        return
    if ax.get_yscale() == "log" and ax.get_autoscaley_on():
        if all(np.nanmax(curve.values) > _DEPTH * np.nanmin(level) for curve in curves):
            bottom = max(bottom, _DEPTH * np.nanmin(level))
        needed = 3 * max(np.nanmin(curve.values) for curve in curves)
        says_something = any((curve.values < level).any() for curve in curves)
        if says_something and len(levels) == _curves_on(ax):
            top = min(top, max(_HEADROOM * np.nanmax(level), needed))
        if np.ptp(level) == 0:
            top = max(top, level[0] * top**0.07 / bottom**0.07)  # room for the word
    shade: dict[str, Any] = {"color": "0.92", "linewidth": 0, "zorder": 0, "label": "_vacuous"}
    data = ax.dataLim.frozen()
    if np.ptp(level) == 0:
        ax.axhspan(level[0], top * 1e6, **shade)
    else:
        ax.fill_between(sweep.values, level, top * 1e6, **shade)
    # Whatever is drawn on these axes later should still rescale them, but not to the shading.
    ax.dataLim.set(data)
    ax.set_ylim(bottom, top, auto=None)
    if level[-1] < top and not any(text.get_text() == "vacuous" for text in ax.texts):
        _name_the_shade(ax, curves, level[-1])


def _name_the_shade(ax: Axes, curves: Sequence[Curve], level: float) -> None:
    """Write the word at the right, at the highest place that no curve runs through."""
    ends = np.concatenate([[level], *(x.values[-len(x.values) // 5 :] for x in curves)])
    to_axes = ax.transData + ax.transAxes.inverted()
    edge, *heights = to_axes.transform(np.column_stack([np.ones_like(ends), ends]))[:, 1]
    places = np.arange(0.955, max(edge, 0) + 0.03, -0.02)
    free = (y for y in places if not any(abs(height - y) < 0.06 for height in heights))
    ax.text(
        0.985, next(free, 0.955), "vacuous", transform=ax.transAxes, ha="right", va="center",
        color="0.35", fontsize=8, style="italic",
    )  # fmt: skip
