"""Matplotlib figures made without pyplot, with legends that fit and reproducible files."""

import io
import re
from collections.abc import Sequence
from functools import partial
from textwrap import fill
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

from symbound.printing.latex import to_latex
from symbound.render.explanation import disclosure
from symbound.render.markup import PLAIN, Label, label_text, spelt_out
from symbound.render.plots import rc_params

# What each format would otherwise record of the date and of Matplotlib's version.
METADATA: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    ".svg": {"Date": None, "Creator": None},
    ".png": {"Software": None},
}
_LEGEND = "_symbound_legend"
_LABEL_LENGTH = 36
_LEGEND_POINTS = 7.5


class Item(NamedTuple):
    """A line of a legend. Without a handle, it is a heading."""

    handle: Artist | None
    label: str
    is_literal: bool = True  # False if Matplotlib may read mathematics in it
    id: str = ""  # of the theorem, which a label of the user's may hide


def labelled(handle: Artist | None, label: Label) -> Item:
    """A line of a legend. It is all plain text if Matplotlib might misread its words as TeX."""
    parts = spelt_out(label)
    words = "".join(part for part in parts if isinstance(part, str))
    if all(isinstance(part, str) for part in parts) or re.search(r"[^ -~]|[$\\]", words):
        return Item(handle, label_text(label))
    lines, length = [""], 0
    for part in parts:
        for word in re.findall(r"\s+|\S+", part) if isinstance(part, str) else [part]:
            size = len(label_text((word,)))
            if length + size > _LABEL_LENGTH and lines[-1].endswith(" "):
                lines, length = [*lines, ""], 0
            is_text = isinstance(word, str)
            lines[-1] += word if is_text else f"${to_latex(word, inline=True, mathtext=True)}$"
            length += size
    try:
        for line in lines:
            MathTextParser("path").parse(line)
    except ValueError:  # it sets only a part of LaTeX, without matrices or cases
        return Item(handle, label_text(label))
    return Item(handle, "\n".join(map(str.rstrip, lines)), is_literal=False)


def new_axes(rows: int = 1) -> list[Axes]:
    """Axes, one above the other, on a figure that pyplot knows nothing of."""
    figure = Figure(figsize=(5.0, 3.3 if rows == 1 else 2.0 * rows), layout="constrained")
    FigureCanvasAgg(figure)
    axes = list(figure.subplots(rows, squeeze=False)[:, 0])
    for ax in axes:
        ax.tick_params(labelsize=8.5)
        ax.xaxis.label.set_size(9.5)
        ax.yaxis.label.set_size(9.5)
        ax.spines[["top", "right"]].set_visible(False)
    for each in (figure, *axes):  # Jupyter shows by itself only the figures of pyplot
        vars(each)["_repr_png_"] = partial(_preview, figure)
    return axes


def _preview(figure: Figure) -> bytes:
    with rc_params.drawing(rc_params.FOR_NEW_AXES):
        return figure_bytes(figure, ".png", 120)


def figure_bytes(figure: Any, suffix: str, dpi: int = 200) -> bytes:
    """The figure as a file. Call it within ``rc_params.drawing``."""
    output = io.BytesIO()
    figure.savefig(
        output, format=suffix[1:], dpi=dpi, metadata=METADATA[suffix],
        bbox_inches="tight", pad_inches=0.04,
    )  # fmt: skip
    return output.getvalue()


def set_literal(text: Text, content: str, length: int = _LABEL_LENGTH) -> None:
    """Show a user's words as they are, in lines of at most this length."""
    families = text.get_fontfamily()
    fonts = [get_font(findfont(FontProperties(family=[family]))) for family in families]
    drawable = "".join(
        x if any(font.get_char_index(ord(x)) for font in fonts) else f"[U+{ord(x):04X}]"
        for x in PLAIN.text(content)
    )
    text.set(text=fill(drawable, length, break_on_hyphens=False), parse_math=False, usetex=False)


def earlier_items(ax: Axes) -> list[Item]:
    """The legend's lines for what is on the axes already."""
    ours = vars(ax).get(_LEGEND, []) if ax.get_legend() else []
    labels = {item.label for item in ours}
    others = zip(*ax.get_legend_handles_labels(), strict=True)
    return [*ours, *(Item(handle, label, False) for handle, label in others if label not in labels)]


def add_legend(ax: Axes, items: Sequence[Item], may_resize: bool, in_report: bool = False) -> None:
    """A legend inside the axes if it is small, and otherwise beside them, with room made for it.

    The first in a figure to need the disclosure has it for a title. A report makes its own.
    """
    vars(ax)[_LEGEND] = list(items)
    figure: Any = ax.figure
    others = (each.get_legend() for each in figure.figure.axes if each is not ax)
    said = {PLAIN.text(each.get_title().get_text()) for each in others if each}
    owed = [] if in_report else disclosure(f"{item.label} {item.id}" for item in items)
    legend = partial(_legend, ax, items, " ".join(x for x in owed if x not in said))
    inches = figure.dpi_scale_trans.inverted()
    room = ax.get_window_extent().transformed(inches)
    size = legend(_LEGEND_POINTS, beside=False).transformed(inches)
    is_small = size.width * size.height < 0.16 * room.width * room.height
    if is_small and size.width < 0.7 * room.width and not in_report:
        return
    size = legend(_LEGEND_POINTS, beside=True).transformed(inches)
    if may_resize:
        width, height = figure.get_size_inches()
        rows = len(figure.axes)
        figure.set_size_inches(
            max(width, 4.1 + size.width), max(height, rows * (size.height + 0.7))
        )
        return
    points = _LEGEND_POINTS
    while (size.height > room.height or size.width > room.width / 2) and points > 2:
        points *= 0.92
        size = legend(points, beside=True).transformed(inches)
    if figure.get_layout_engine() is None:
        box = ax.get_position()
        ax.set_position((box.x0, box.y0, box.width * (0.98 - size.width / room.width), box.height))


def _legend(ax: Axes, items: Sequence[Item], title: str, points: float, beside: bool) -> Any:
    """Draw the legend, and return its extent."""
    place: dict[str, Any] = {"loc": "best", "framealpha": 0.9, "edgecolor": "none"}
    if beside:
        place = {
            "loc": "upper left",
            "bbox_to_anchor": (1.02, 1),
            "borderaxespad": 0,
            "frameon": False,
        }
    handles = [item.handle or Line2D([], [], visible=False) for item in items]
    # The labels go in afterwards, since Matplotlib drops one that starts with an underscore.
    legend = ax.legend(
        handles, ["x"] * len(items), fontsize=points, handlelength=2.6, labelspacing=0.4, **place
    )
    for text, (handle, label, is_literal, _) in zip(legend.get_texts(), items, strict=True):
        if is_literal:
            set_literal(text, label)
        else:
            text.set_text(label)
        if handle is None:
            text.set_fontstyle("italic")
    if title:
        legend.set_title(title, FontProperties(size=0.8 * points))
        set_literal(legend.get_title(), title, 44)
        legend.get_title().set_alpha(0.65)
        legend.set_alignment("left")
    return legend.get_window_extent()
