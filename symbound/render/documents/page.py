"""The page of a report: its columns, its type, and its tables and figure at that size."""

from symbound.render.styles import Style
from symbound.render.tables.sheet import Sheet
from symbound.render.tables.table import Table

INDENT = 2.0  # ems, of a list
_A4_WIDTH, _A4_HEIGHT, _LEAST_MARGIN, _GUTTER = 597.5, 845.0, 35, 18
_A4_LINE = Style(455, 10)
_TEXT_HEIGHT = 703
_FOR_A_TABLE = 0.85  # of the page, since headings may stand above it
_SIZES = {
    "footnotesize": 0.8, "small": 0.9, "normalsize": 1.0, "large": 1.2, "Large": 1.44,
    "LARGE": 1.728,
}  # fmt: skip
_TITLE = r"{\LARGE Generalization bounds from stability\par}"
_FIGURE = r"""\begin{figure}[!ht]
\centering\includegraphics{./figure.pdf}\par\smallskip
\small %s
\end{figure}"""


def page_for(style: Style | None) -> Style:
    """The line and the type of this style, on the report's own paper and in its own font."""
    line = style or _A4_LINE
    return Style(line.width, line.font_size, height=_FOR_A_TABLE * _TEXT_HEIGHT * _scale(line))


def _scale(page: Style) -> float:
    """The paper is A4, unless the line or the type is too large for that."""
    return max(1, page.font_size / 11, (page.width + 2 * _LEAST_MARGIN) / _A4_WIDTH)


def preamble(page: Style) -> str:
    """All that comes before the text, with the title."""
    width, height, column = (_scale(page) * x for x in (_A4_WIDTH, _A4_HEIGHT, _TEXT_HEIGHT))
    doubled = 2 * page.width + _GUTTER
    is_narrow = doubled + 2 * _LEAST_MARGIN <= width
    sizes = [
        rf"\renewcommand{{\{name}}}{{\fontsize{{{size:.2f}}}{{{1.2 * size:.2f}}}\selectfont}}"
        for name, ratio in _SIZES.items()
        if (size := ratio * page.font_size) and page.font_size != _A4_LINE.font_size
    ]
    lines = [
        rf"\documentclass{'[twocolumn]' * is_narrow}{{article}}",
        r"\usepackage[T1]{fontenc}",
        r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{\usepackage{fix-cm}}",
        r"\usepackage{amsmath,amssymb,booktabs,graphicx}",
        rf"\usepackage[papersize={{{width:.1f}pt,{height:.1f}pt}},centering,"
        rf"textwidth={doubled if is_narrow else page.width:.2f}pt,textheight={column:.0f}pt,"
        rf"columnsep={_GUTTER}pt]{{geometry}}",
        *sizes,
        r"\normalsize",
        rf"\setlength{{\leftmargini}}{{{INDENT}em}}",
        r"\setlength{\intextsep}{0.8\baselineskip}",
        r"\setlength{\parindent}{0pt}",
        r"\setlength{\parskip}{0.5\baselineskip}",
        r"\makeatletter\@beginparpenalty=10000\makeatother",  # a list stays with its opening
        r"\raggedright",
        r"\raggedbottom",
        r"\begin{document}",
        rf"\twocolumn[{_TITLE}\bigskip]" if is_narrow else _TITLE,
    ]
    return "\n".join(lines)


def set_in(style: Style, sheet: Sheet) -> str:
    """A table as LaTeX for this line and type."""
    return Table(sheet, style).latex()


def floating_figure(caption: str) -> str:
    return _FIGURE % caption
