"""The page of a report: its columns, its type, and its tables and figure at that size."""

from dataclasses import replace

from symbound.render.styles import Style
from symbound.render.tables.sheet import Sheet
from symbound.render.tables.table import Table

A4_PAGE = Style(455, 10, height=700)
INDENT = 2.0  # ems, of a list
_A4_WIDTH, _A4_HEIGHT, _LEAST_MARGIN, _GUTTER = 597.5, 845.0, 35, 18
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
    """The line and the type of this style, in a column as high as the report's."""
    return A4_PAGE if style is None else replace(style, height=A4_PAGE.height * _scale(style))


def _scale(page: Style) -> float:
    """The paper is A4, unless the line or the type is too large for that."""
    return max(1, page.font_size / 11, (page.width + 2 * _LEAST_MARGIN) / _A4_WIDTH)


def preamble(page: Style) -> str:
    """All that comes before the text, with the title."""
    width, height = (_scale(page) * each for each in (_A4_WIDTH, _A4_HEIGHT))
    doubled = 2 * page.width + _GUTTER
    is_narrow = doubled + 2 * _LEAST_MARGIN <= width
    sizes = [
        rf"\renewcommand{{\{name}}}{{\fontsize{{{size:.2f}}}{{{1.2 * size:.2f}}}\selectfont}}"
        for name, ratio in _SIZES.items()
        if (size := ratio * page.font_size) and page.font_size != A4_PAGE.font_size
    ]
    lines = [
        rf"\documentclass{'[twocolumn]' * is_narrow}{{article}}",
        r"\usepackage[T1]{fontenc}",
        r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{\usepackage{fix-cm}}",
        r"\usepackage{amsmath,amssymb,booktabs,graphicx}",
        rf"\usepackage[papersize={{{width:.1f}pt,{height:.1f}pt}},centering,"
        rf"textwidth={doubled if is_narrow else page.width:.2f}pt,textheight={page.height:.0f}pt,"
        rf"columnsep={_GUTTER}pt]{{geometry}}",
        *sizes,
        r"\normalsize",
        rf"\setlength{{\leftmargini}}{{{INDENT}em}}",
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
    return Table(sheet).latex(width=min(10 * style.ems, 2000))


def floating_figure(caption: str) -> str:
    return _FIGURE % caption
