"""The page that output is made for: the width of its line, and the size of its type."""

import re
from dataclasses import dataclass, field
from typing import Any

from symbound.arguments import read_number
from symbound.errors import InputError, suggestion

POINTS_PER_INCH = 72.27  # TeX's points, in which every length here is
_UNITS = {"pt": 1.0, "in": POINTS_PER_INCH, "cm": POINTS_PER_INCH / 2.54, "mm": 2.845276}
_LENGTH = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(pt|in|cm|mm)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Style:
    r"""A layout of your own, for ``style=``.

    Parameters
    ----------
    width : number or str, default 345
        The length of a line, which LaTeX gives as ``\the\columnwidth``: in points, or as text such
        as "3.25in" or "8.5cm".
    font_size : number or str, default 10
        The size of the document's text, in points.

    Examples
    --------
    >>> sb.Style(width="3in", font_size=9)
    Style(width=216.81, font_size=9.0)
    """

    width: float = 345
    font_size: float = 10
    height: float = field(default=550, kw_only=True, repr=False)  # that one page has for a table
    name: str = field(default="", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        for keyword, least, most in (
            ("width", 200, 2000),
            ("font_size", 7, 30),
            ("height", 100, 10**4),
        ):
            points = _in_points(getattr(self, keyword))
            object.__setattr__(self, keyword, read_number(points, keyword, "points", least, most))
        if self.ems < 20:
            raise InputError(
                f"a width of {self.width:g} points is too narrow for type of {self.font_size:g}: "
                "it must be 20 times the font_size or more"
            )

    @property
    def ems(self) -> float:
        """The line's length in units of the type size."""
        return self.width / self.font_size


def _in_points(length: Any) -> Any:
    if isinstance(length, str) and (read := _LENGTH.fullmatch(length)):
        return round(float(read[1]) * _UNITS[(read[2] or "pt").lower()], 2)
    return length


# One column of each venue's layout. The tests measure these in the classes that TeX Live has.
STYLES = {
    each.name: each
    for each in (
        Style(345, 10, name="article"),
        Style(234.87, 10, height=650, name="icml"),
        Style(397.48, 10, height=650, name="neurips"),
        Style(433.62, 10.95, height=614, name="jmlr"),
        Style(252, 10, height=672, name="ieee"),
        Style(241.14, 9, height=626, name="acm"),
        Style(307.28, 10.95, height=215, name="beamer"),
    )
}
ARTICLE = STYLES["article"]


def read_style(style: Any) -> Style:
    """A ``Style``, a venue's name, or text such as "width=8.5cm,font_size=9"."""
    if style is None or isinstance(style, Style):
        return style or ARTICLE
    name = str(style).strip().casefold()
    if name in STYLES:
        return STYLES[name]
    pairs = [[x.strip() for x in part.split("=")] for part in name.replace("-", "_").split(",")]
    own = {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
    if len(own) == len(pairs) and own.keys() <= {"width", "font_size"}:
        return Style(**own)  # type: ignore[arg-type]
    hint = suggestion(name, STYLES)
    raise InputError(
        f"style cannot be {style!r}. {hint} For another layout, give a Style, or text such as "
        "width=8.5cm,font_size=9"
    )
