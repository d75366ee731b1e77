"""Legends and footnotes that can be read, cover no curve and stay on the figure."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.offsetbox import VPacker
from matplotlib.path import Path
from matplotlib.transforms import Bbox, ScaledTranslation

from symbound.errors import InputError
from symbound.render.markup import Label
from symbound.render.plots.figures import Page, is_laid_out, page_of
from symbound.render.plots.lettering import Ruler, legible, of_mathtext
from symbound.render.plots.venues import SMALLEST, Sizes
from symbound.render.plots.wishes import INSIDE

SHADE = "_vacuous"  # the label of what a legend may cover
_KEPT = "_symbound_legend"
_HANDLE, _TEXT_PAD, _COLUMN_GAP, _ROW_GAP, _BORDER = 2.0, 0.5, 1.0, 0.3, 0.3  # in ems
_MARGIN = 2.0  # in points, as are all other lengths
_LEAST_HEIGHT = 9  # of a row of panels, in units of the size of tick labels


class Item(NamedTuple):
    """A line of a legend. Without a handle, it is a heading."""

    handle: Artist | None
    label: Label


class _Kept(NamedTuple):
    """What a later plot on the same axes starts from."""

    items: Sequence[Item] = ()
    notes: Sequence[Label] = ()
    position: Any = None  # of the axes, before they made room


def _kept(ax: Axes) -> _Kept:
    kept: _Kept = vars(ax).get(_KEPT, _Kept())
    return kept if any(x.handle and x.handle.axes for x in kept.items) else _Kept()


def _holder(ax: Axes) -> Axes:
    """The axes that have the legend, which panels share."""
    return page.panels[0] if (page := page_of(ax)) else ax


def earlier_items(ax: Axes) -> list[Item]:
    """The legend's lines for what is on the axes already."""
    ours = _kept(_holder(ax)).items
    labels = {item.handle.get_label() for item in ours if item.handle}
    others = zip(*ax.get_legend_handles_labels(), strict=True)
    return [*ours, *(Item(x, of_mathtext(label)) for x, label in others if label not in labels)]


def add_legend(
    ax: Axes, items: Sequence[Item], notes: Sequence[Label], where: str, sizes: Sizes,
    tallest: float, insist: bool = True,
) -> None:  # fmt: skip
    """Place the legend and the notes, each of which a figure says once.

    A figure of ours grows, to ``tallest`` if that will do, and has the notes at its foot. A user's
    axes shrink, and have the notes in the legend. With ``insist``, a lack of room is a warning.
    """
    ax = _holder(ax)
    figure: Any = ax.figure.figure
    before = _kept(ax)
    said = [note for each in figure.axes for note in _kept(each).notes]
    notes = [*before.notes, *(note for note in dict.fromkeys(notes) if note not in said)]
    footnote = tuple(part for note in notes for part in (" ", *note))[1:]
    shown = [] if where == "none" else items
    if (old := ax.get_legend()) is not None:
        old.remove()
    if page := page_of(ax):
        key = _Key(ax, Ruler(figure), shown, (), sizes)
        fits = _on_our_page(page, key, footnote, where, tallest)
        position = None
    else:
        if before.position is not None:
            ax.set_position(before.position)
        position = None if is_laid_out(figure) else ax.get_position()
        key = _Key(ax, Ruler(figure), shown, footnote, sizes)
        fits = _on_users_axes(key, where)
        if position is not None and position.bounds == ax.get_position().bounds:
            position = None
    vars(ax)[_KEPT] = _Kept(items, notes, position)
    if insist and not fits:
        room = "the figure is too high for the page" if page else "the legend does not fit"
        warnings.warn(f"{room}, even in type of 6 points: draw fewer curves", stacklevel=5)


@dataclass(frozen=True)
class _Key:
    """The contents of a legend, which can be drawn in any shape."""

    ax: Axes
    ruler: Ruler
    items: Sequence[Item]
    notes: Label
    sizes: Sizes

    def type_sizes(self) -> list[float]:
        """The usual size, and the smallest."""
        least = max([SMALLEST, *(legible(item.label, SMALLEST) for item in self.items)])
        return list(dict.fromkeys([max(self.sizes.legend, least), least]))

    def draw(self, size: float, width: float, most_columns: int = 1) -> tuple[float, float]:
        """Make the axes' legend, as low as this width allows, and return its width and height."""
        width -= 2 * _BORDER * size
        headings = [n for n, item in enumerate(self.items) if item.handle is None]
        spanning = int(headings == [0])  # a lone heading stands above all the columns
        items = self.items[spanning:]
        counts = range(1, max(1, min(most_columns, len(items))) + 1)
        _, starts, limits = min(self._columns(items, size, width, count) for count in counts)
        handles = [item.handle or Line2D([], [], visible=False) for item in self.items]
        # The labels go in afterwards, since Matplotlib drops one that starts with an underscore.
        legend = self.ax.legend(
            handles, ["x"] * len(handles), loc="upper left", ncols=max(1, len(starts)),
            fontsize=size, handlelength=_HANDLE, handletextpad=_TEXT_PAD, borderpad=_BORDER,
            columnspacing=_COLUMN_GAP, labelspacing=_ROW_GAP, borderaxespad=0, frameon=False,
            alignment="left", framealpha=0.9, edgecolor="none", fancybox=False,
        )  # fmt: skip
        limits = [width] * spanning + limits
        for text, item, limit in zip(legend.get_texts(), self.items, limits, strict=True):
            text.set_fontstyle("normal" if item.handle else "italic")
            self.ruler.write(text, item.label, limit)
        # Matplotlib would fill the columns by count, and indent the headings.
        whole, *columns = reversed(legend.findobj(VPacker))
        columns.reverse()
        rows = [row for column in columns for row in column.get_children()]
        for number in headings:
            del rows[number].get_children()[0]
        whole.get_children()[1:1] = rows[:spanning]
        for column, (start, end) in zip(columns, pairwise([*starts, len(items)]), strict=False):
            column.get_children()[:] = rows[spanning:][start:end]
        if self.notes:
            used = self.ruler.points(legend.get_window_extent().width) if items else width
            legend.set_title("x", FontProperties(size=min(size, self.sizes.note)))
            legend.get_title().set_alpha(0.75)
            self.ruler.write(legend.get_title(), self.notes, min(width, max(used, 16 * size)))
        box = legend.get_window_extent()
        return self.ruler.points(box.width), self.ruler.points(box.height)

    def _columns(
        self, items: Sequence[Item], size: float, width: float, count: int
    ) -> tuple[float, list[int], list[float]]:
        """For so many columns: a cost, the item that starts each, and each item's width."""
        column = (width - (count - 1) * _COLUMN_GAP * size) / count
        limits = [column - (_HANDLE + _TEXT_PAD) * size * bool(x.handle) for x in items]
        if not items or (count > 1 and min(limits) < 4 * size):
            return (np.inf if items else 0), [], limits
        fonts = [FontProperties(size=size, style="normal" if x.handle else "italic") for x in items]
        lines = [
            len(self.ruler.lines(item.label, font, limit))
            for item, font, limit in zip(items, fonts, limits, strict=True)
        ]
        tops = np.cumsum([0, *(each + _ROW_GAP for each in lines)])
        allowed = [n for n in range(len(items)) if n == 0 or items[n - 1].handle]
        # It is better to start a column with a heading, and never right to end one so.
        starts = sorted({
            min(allowed, key=lambda n: abs(tops[n] - share) + 1.2 * bool(n and items[n].handle))
            for share in tops[-1] * np.arange(count) / count + 0.01
        })  # fmt: skip
        height = np.diff(tops[[*starts, len(items)]]).max()
        return height + 0.5 * (sum(lines) - len(items)) + 0.01 * count, starts, limits

    def anchor(self, place: str, point: tuple[float, float], shift: Any, frame: Any) -> None:
        """Put a corner of the legend at a point of a frame, shifted by so many points."""
        legend: Any = self.ax.get_legend()
        offset = ScaledTranslation(shift[0] / 72, shift[1] / 72, self.ruler.figure.dpi_scale_trans)
        legend.set_loc(place)
        legend.set_bbox_to_anchor(point, frame + offset)


def _on_our_page(page: Page, key: _Key, footnote: Label, where: str, tallest: float) -> bool:
    figure, line = page.figure, page.width - 2 * _MARGIN
    foot = 0.0
    if footnote:
        key.ruler.write(page.footnote, footnote, line)
        corner = ScaledTranslation(_MARGIN / 72, 1 / 72, figure.dpi_scale_trans)
        page.footnote.set(transform=figure.transFigure + corner, va="bottom", alpha=0.75)
        foot = key.ruler.points(page.footnote.get_window_extent().height) + 2 * _MARGIN
    least = min(page.height, (_LEAST_HEIGHT * page.rows + 1) * key.sizes.tick)

    def height(below: float) -> float:
        return max(least, min(page.height, tallest - foot - below))

    is_alone = len(page.panels) == 1
    if not key.items or where in INSIDE or (where == "auto" and is_alone):
        page.reserve(height(0), foot, 0)
        if not key.items or _inside(key, where):
            return height(0) + foot <= tallest + 0.01

    sides = ["below", "right"][:: -1 if is_alone and page.width > 42 * key.sizes.label else 1]
    shapes = {"below": (line, 6), "right": (0.4 * line, 1)}
    options: list[tuple[Any, ...]] = []
    for size in key.type_sizes():
        for side in sides if where == "auto" else [where]:
            wide, high = key.draw(size, *shapes[side])
            below, right = (high, 0.0) if side == "below" else (0.0, wide + _MARGIN)
            own = max(height(below), (high + _MARGIN) * bool(right))
            excess = max(0, round(own + below + foot - tallest, 2))
            is_spoilt = not 0.7 * page.height <= own <= page.height
            options.append((excess, is_spoilt, len(options), size, side, own, below, right))
        if min(options)[:2] == (0, False):
            break
    excess, *_, size, side, own, below, right = min(options)
    key.draw(size, *shapes[side])
    if side == "below":
        key.anchor("lower center", (0.5, 0), (0, foot), figure.transFigure)
    else:
        key.anchor("upper right", (1, 1), (-_MARGIN / 2, -_MARGIN), figure.transFigure)
    key.ax.get_legend().set_in_layout(False)  # type: ignore[union-attr]
    page.reserve(own, below + foot, right)
    return not excess


def _on_users_axes(key: _Key, where: str) -> bool:
    ax, figure = key.ax, key.ruler.figure
    if not key.items and not key.notes:
        return True
    engine = figure.get_layout_engine() if is_laid_out(figure) else None
    if engine:
        engine.execute(figure)
    if where not in ("below", "right") and _inside(key, where):
        return True
    width, height = map(key.ruler.points, ax.bbox.size)
    shapes = {"right": (0.5 * width, 1), "below": (width, 6)}
    options: list[tuple[Any, ...]] = []
    for size in key.type_sizes():
        for side in [where] if where in shapes else shapes:
            wide, high = key.draw(size, *shapes[side])
            excess = max(0, high - height * (1 if side == "right" else 0.6))
            options.append((excess, len(options), size, side, wide, high))
        if not min(options)[0]:
            break
    excess, _, size, side, wide, high = min(options)
    key.draw(size, *shapes[side])
    x, y, across, up = ax.get_position().bounds
    if side == "right":
        key.anchor("upper left", (1, 1), (_MARGIN, 0), ax.transAxes)
        across *= 1 - (wide + _MARGIN) / width
    else:
        labels = ax.xaxis.get_tightbbox() or ax.bbox
        drop = key.ruler.points(ax.bbox.y0 - labels.y0)
        key.anchor("upper center", (0.5, 0), (0, -drop), ax.transAxes)
        short = max(0, drop - key.ruler.points(ax.bbox.y0))  # the labels may be off the figure
        taken = up * min(0.8, (high + short) / height)
        y, up = y + taken, up - taken
    if engine is None:
        ax.set_position((x, y, across, up))
    else:
        engine.execute(figure)
    return not excess


def _inside(key: _Key, where: str) -> bool:
    """Put the legend in a free place on the axes. For a place that is asked for, make room."""
    ax, is_asked = key.ax, where in INSIDE
    sizes = key.type_sizes()[: 1 + is_asked]
    width, height = map(key.ruler.points, ax.bbox.size)
    scale = ax.yaxis.get_transform()
    limits = ax.get_ylim()
    low, high = scale.transform(np.array(limits))
    stretches = (0, 0.15, 0.3, 0.5, 0.75, 1, 1.5, 2.5) if is_asked and where[0] in "ul" else (0,)
    for stretch in (high - low) * np.array(stretches):
        if stretch:
            ends = (low, high + stretch) if where.startswith("upper") else (low - stretch, high)
            ax.set_ylim(*scale.inverted().transform(np.array(ends)), auto=None)
        for size, share in product(sizes, (0.95, 0.65, 0.45)):
            wide, tall = key.draw(size, share * width)
            if tall > height - size or (wide * tall > 0.4 * width * height and not is_asked):
                continue
            legend: Any = ax.get_legend()
            legend.set(frame_on=True, in_layout=False)
            legend.borderaxespad = 0.4
            for place in [where] if is_asked else INSIDE:
                legend.set_loc(place)
                if wide < width - size and is_free(ax, legend.get_window_extent()):
                    return True
    ax.get_legend().remove()  # type: ignore[union-attr]
    if is_asked:
        ax.set_ylim(*limits, auto=None)
        raise InputError(f'legend={where!r} has no room that is free of curves; try "below"')
    return False


def is_free(ax: Axes, box: Bbox) -> bool:
    """Whether this part of the axes, in pixels, has nothing of the data in it or just beside it."""
    box = box.padded(3 * ax.figure.dpi / 72)
    for points in _outlines(ax):
        points = points[np.isfinite(points).all(axis=1)]
        if len(points) and Path([*points, points[-1]]).intersects_bbox(box, filled=False):
            return False
    solids = (x for x in (*ax.patches, *ax.texts, *ax.images) if x.get_label() != SHADE)
    return not any(x.get_visible() and box.overlaps(x.get_window_extent()) for x in solids)


def _outlines(ax: Axes) -> Iterable[Any]:
    for line in ax.lines:
        points = line.get_transform().transform(line.get_xydata())
        yield from points[:, None] if line.get_linestyle() == "None" else [points]
    for each in ax.collections:
        if isinstance(each, PathCollection):
            yield from each.get_offset_transform().transform(each.get_offsets())[:, None]
        elif each.get_label() != SHADE:
            yield from (each.get_transform().transform(x.vertices) for x in each.get_paths())
