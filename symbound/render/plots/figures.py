"""Matplotlib figures made without pyplot at their printed size, and reproducible files."""

import io
import logging
import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from symbound.render.plots import rc_params
from symbound.render.plots.venues import height_of, sizes_of
from symbound.render.styles import ARTICLE, POINTS_PER_INCH, Style

# What each format would otherwise record of the date and of Matplotlib's version.
METADATA: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    ".svg": {"Date": None, "Creator": None},
    ".png": {"Software": None},
}
_PAGE = "_symbound_page"
_PANEL_WIDTH = 11.5  # the least, in units of the size of tick labels


@dataclass(frozen=True)
class Page:
    """A figure of our own. Its lengths are Matplotlib's points, 72 to the inch."""

    figure: Any
    panels: list[Axes]
    style: Style | None  # None if the fonts are the user's
    rows: int
    height: float  # of the panels, if there is room
    footnote: Text

    @property
    def width(self) -> float:
        return float(72 * self.figure.get_figwidth())

    def reserve(self, height: float, below: float, right: float) -> None:
        """Give the panels this height, and keep these strips free of them."""
        total = height + below
        self.figure.set_figheight(total / 72)
        engine = self.figure.get_layout_engine()
        engine.set(rect=(0, below / total, 1 - right / self.width, height / total))
        engine.execute(self.figure)


def page_of(ax: Axes) -> Page | None:
    page: Page | None = vars(ax).get(_PAGE)
    is_as_made = page and page.figure.axes == page.panels and page.figure.get_constrained_layout()
    return page if is_as_made else None


def is_laid_out(figure: Any) -> bool:
    """Whether Matplotlib makes room for labels by itself, each time that it draws."""
    return isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine | TightLayoutEngine)


def new_axes(style: Style | None = None, panels: int = 1, share_y: bool = True) -> list[Axes]:
    """Panels in rows, on a figure of the style's width that pyplot knows nothing of."""
    layout = style or ARTICLE
    sizes = sizes_of(layout)
    across = max(1, int(layout.width / (_PANEL_WIDTH * sizes.tick)))
    rows = math.ceil(panels / across)
    columns = math.ceil(panels / rows)
    height = height_of(layout)
    if panels > 1:
        height = min(height - 3 * sizes.label, 0.7 * layout.width / columns + 2 * sizes.label)
        height = rows * height + 3 * sizes.label
    figure = Figure((layout.width / POINTS_PER_INCH, height / 72), dpi=200)
    figure.set_layout_engine("constrained", w_pad=0.025, h_pad=0.025, wspace=0.03, hspace=0.03)
    FigureCanvasAgg(figure)
    # A user's own tight bounding box then keeps the legend, which is outside the layout.
    figure.add_artist(Rectangle((0, 0), 1, 1, fill=False, linewidth=0))
    page = Page(figure, [], style, rows, height, figure.text(0, 0, "", fontsize=sizes.note))
    for number in range(panels):
        first = page.panels[0] if number else None
        ax = figure.add_subplot(rows, columns, number + 1, sharex=first)
        if first and share_y:
            ax.sharey(first)
        is_lowest, is_leftmost = number + columns >= panels, not (share_y and number % columns)
        ax.tick_params(which="both", labelbottom=is_lowest, labelleft=is_leftmost)
        ax.xaxis.label.set_visible(is_lowest)
        ax.yaxis.label.set_visible(is_leftmost)
        ax.spines[["top", "right"]].set_visible(False)
        dress(ax, layout)
        vars(ax)[_PAGE] = page
        page.panels.append(ax)
    for each in (figure, *page.panels):  # Jupyter shows by itself only the figures of pyplot
        vars(each)["_repr_png_"] = partial(_preview, figure)
    return page.panels


def dress(ax: Axes, style: Style) -> None:
    """Give the axes' own text the style's sizes, and the fonts in force."""
    sizes, family = sizes_of(style), mpl.rcParams["font.family"]
    ax.tick_params(which="both", labelsize=sizes.tick, labelfontfamily=family)
    ax.tick_params(length=2.5, pad=2)
    ax.tick_params(which="minor", length=1.3, pad=3.2)
    for axis in (ax.xaxis, ax.yaxis):
        axis.labelpad = 2
        for text in (axis.label, axis.get_offset_text(), ax.title):
            text.set(size=sizes.label, family=family)
            text.set_math_fontfamily(mpl.rcParams["mathtext.fontset"])


def _preview(figure: Figure) -> bytes:
    with rc_params.drawing(rc_params.FOR_NEW_AXES):
        return figure_bytes(figure, ".png", 120)


def figure_bytes(figure: Any, suffix: str, dpi: int = 200) -> bytes:
    """The figure as a file of its own size. Call it within ``rc_params.drawing``."""
    output = io.BytesIO()
    box = None
    if not is_laid_out(figure):  # nothing keeps a user's labels on the figure
        used, whole = figure.get_tightbbox(), figure.bbox_inches
        box = whole.union([whole, used.padded(0.02)])
    # The dates in Matplotlib's own Computer Modern files draw a complaint at each embedding.
    dates = logging.getLogger("fontTools.ttLib.tables._h_e_a_d")
    was_disabled, dates.disabled = dates.disabled, True
    try:
        figure.savefig(
            output, format=suffix[1:], dpi=dpi, metadata=METADATA[suffix], bbox_inches=box
        )
    finally:
        dates.disabled = was_disabled
    return output.getvalue()
