"""The fonts, type sizes and height of a figure in each style. Lengths are in points."""

from functools import partial
from typing import Any, NamedTuple

from matplotlib.font_manager import fontManager
from tueplots import figsizes, fonts, fontsizes  # type: ignore[import-untyped]

from symbound.render.styles import Style

SMALLEST = 6.0
WITH_SCRIPTS = 8.6  # Matplotlib sets an exponent at 0.7 of the size

# Across a wide page, a plot is as high as one that leaves a third of the line to its legend.
_FIGURES = {
    "icml": figsizes.icml2024_half,
    "neurips": partial(figsizes.neurips2024, ncols=1, rel_width=2 / 3),
    "jmlr": partial(figsizes.jmlr2001, ncols=1, rel_width=2 / 3),
    "beamer": partial(figsizes.beamer_169, rel_height=0.8),
}
_SIZES = {
    "icml": fontsizes.icml2024,
    "neurips": fontsizes.neurips2024,
    "jmlr": fontsizes.jmlr2001,
    "beamer": fontsizes.beamer,
}


class Sizes(NamedTuple):
    label: float
    tick: float
    legend: float
    note: float


def sizes_of(style: Style) -> Sizes:
    """The venue's type sizes, raised where they would be hard to read."""
    label, small = style.font_size - 1, style.font_size - 2.5
    if style.name in _SIZES:
        venue = _SIZES[style.name]()
        label, small = venue["axes.labelsize"], venue["legend.fontsize"]
    legend = max(small, SMALLEST + 1)
    return Sizes(max(label, WITH_SCRIPTS), max(small, WITH_SCRIPTS), legend, legend - 1)


def height_of(style: Style) -> float:
    """The height of one plot across the line, without its legend."""
    if style.name in _FIGURES:
        return float(72 * _FIGURES[style.name]()["figure.figsize"][1])
    return min(0.618 * style.width, 20 * style.font_size)


def fonts_of(style: Style | None) -> dict[str, Any]:
    """Matplotlib's settings for the style's fonts. Without a style they stay the user's."""
    if style is None:
        return {}
    if style.name == "beamer":  # tueplots has only the fonts of its authors' own themes
        return {"font.family": ["DejaVu Sans"], "mathtext.fontset": "dejavusans"}
    venue = fonts.neurips2024() if style.name == "neurips" else fonts.icml2024()
    # Only a TrueType file can be embedded as TrueType. STIX, a Times, comes with Matplotlib.
    installed = {x.name for x in fontManager.ttflist if x.fname.lower().endswith(".ttf")}
    times = next((name for name in venue["font.serif"] if name in installed), "STIXGeneral")
    return {"font.family": [times, "DejaVu Serif"], "mathtext.fontset": venue["mathtext.fontset"]}
