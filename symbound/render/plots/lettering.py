"""Labels as Matplotlib's text, in lines of a given width. A plain string stays text."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

from symbound.errors import InputError
from symbound.printing.latex import to_latex
from symbound.printing.text import to_text
from symbound.render.markup import Label, Tex
from symbound.render.plots.venues import WITH_SCRIPTS
from symbound.render.tex_source import readable
from symbound.theory.prose import as_words

DOLLAR = re.compile(r"(?<!\\)\$")
_SPACE = re.compile(r"(?<![a-z]\.) | (?!\d)")  # at which a line may end: not that of "eq. 26"
_IN_TEX = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", r"\ ": " ", r"\,": " "}
_IN_TEX |= {"\\" + sign: sign for sign in "#$%&_{}"} | {"{": "", "}": ""}
_SLACK = 1.03  # words are measured one by one, and each kind of file spaces them a little apart


class Math(str):
    """Mathematics that Matplotlib can set, without its dollars."""

    plain: str | None = None  # what may stand for it, if it is too long for a line


def pieces(label: Label) -> list[str]:
    """The label as words and ``Math``."""
    found: list[str] = []
    for part in label:
        if isinstance(part, Tex):
            found += _of_tex(part)
        elif isinstance(part, sp.Basic):
            math = Math(to_latex(part, inline=True, mathtext=True))
            math.plain = to_text(part)
            found.append(math if _can_set(math) else math.plain)  # it has no matrices or cases
        else:
            found.append(part if isinstance(part, Math) else str(part))
    return found


def settable(label: Label) -> Label:
    """The label, with any LaTeX that Matplotlib cannot set spelt out as text."""
    try:
        pieces(label)
    except InputError:
        return tuple(readable(x.latex) if isinstance(x, Tex) else x for x in label)
    return label


def of_mathtext(text: str) -> Label:
    """Text that is written for Matplotlib already."""
    return tuple(Math(x) if n % 2 else x for n, x in enumerate(DOLLAR.split(text)))


def _of_tex(tex: Tex) -> Iterator[str]:
    parts = DOLLAR.split(" ".join(tex.latex.split()))
    refusal = as_words(f"Matplotlib cannot set {tex.latex!r}: ")
    for number, part in enumerate(parts):
        if number % 2:
            math = Math(re.sub(r"\\([lg]e)(?![A-Za-z])", r"\\\1q", part))
            if not _can_set(math):
                raise InputError(f"{refusal}it knows only a part of LaTeX's mathematics")
            yield math
            continue
        words = re.sub("|".join(map(re.escape, _IN_TEX)), lambda x: _IN_TEX[x[0]], part)
        if "\\" in words:
            raise InputError(f"{refusal}it takes commands only between dollars")
        yield words


def _can_set(math: str) -> bool:
    try:
        MathTextParser("path").parse(f"${math}$")
    except (ValueError, RecursionError):
        return False
    return bool(math)


def legible(label: Label, size: float) -> float:
    """This type size, or one at which the label's sub- and superscripts can be read."""
    scripts = (re.search(r"(?<!\\)[_^]|\\frac|\\binom", x) for x in pieces(label) if _is_math(x))
    return max(size, WITH_SCRIPTS) if any(scripts) else size


def _is_math(piece: str) -> bool:
    return isinstance(piece, Math)


class Ruler:
    """Measures and sets labels on one figure. Widths are in points."""

    def __init__(self, figure: Any) -> None:
        self.figure = figure
        self._widths: dict[tuple[str, bool, FontProperties], float] = {}
        self._pieces: dict[Label, list[str]] = {}

    def write(self, text: Text, label: Label, width: float, even: bool = False) -> None:
        """Put the label in this text, whose type grows if it must. ``even`` suits centred lines."""
        text.set_fontsize(legible(label, float(text.get_fontsize())))
        lines = self.lines(label, text.get_fontproperties(), width)
        for share in np.arange(0.95, 0.5, -0.05) if even and len(lines) > 1 else ():
            shorter = self.lines(label, text.get_fontproperties(), share * width)
            if len(shorter) > len(lines) or sum(map(len, shorter)) != sum(map(len, lines)):
                break  # it would take another line, or cut a word
            lines = shorter
        has_math = any(_is_math(piece) for line in lines for piece in line)
        shown = (
            "".join(f"${x}$" if _is_math(x) else x.replace("$", r"\$") for x in line)
            if has_math
            else "".join(line)
            for line in lines
        )
        text.set(text="\n".join(shown), parse_math=has_math, usetex=False, linespacing=1.15)

    def lines(self, label: Label, font: FontProperties, width: float) -> list[list[str]]:
        space = self._width("x x", font) - self._width("xx", font)
        lines: list[list[str]] = []
        left = 0.0
        for word in self._words(label, font, width):
            length = sum(self._width(piece, font) for piece in word)
            if lines and space + length <= left:
                lines[-1] += [" ", *word]
                left -= space + length
                continue
            lines.append([])
            left = width
            for piece in word:  # a word that is longer than a line is cut
                is_whole = _is_math(piece) or self._width(piece, font) <= width
                for unit in [piece] if is_whole else piece:
                    if self._width(unit, font) > left and lines[-1]:
                        lines.append([])
                        left = width
                    lines[-1].append(unit)
                    left -= self._width(unit, font)
        return lines

    def _words(self, label: Label, font: FontProperties, width: float) -> list[list[str]]:
        if label not in self._pieces:
            self._pieces[label] = [x if _is_math(x) else _drawable(x, font) for x in pieces(label)]
        words: list[list[str]] = [[]]
        for piece in self._pieces[label]:
            if isinstance(piece, Math) and (not piece.plain or self._width(piece, font) <= width):
                words[-1].append(piece)
                continue
            first, *others = _SPACE.split(getattr(piece, "plain", piece))
            words[-1] += [first] * bool(first)
            words += [[x] if x else [] for x in others]
        return list(filter(None, words))

    def _width(self, piece: str, font: FontProperties) -> float:
        key = (piece, _is_math(piece), font)
        if key not in self._widths:
            text = Text(text=f"${piece}$" if key[1] else piece, fontproperties=font)
            text.set(figure=self.figure, parse_math=key[1], usetex=False)
            self._widths[key] = _SLACK * self.points(text.get_window_extent().width)
        return self._widths[key]

    def points(self, pixels: float) -> float:
        return float(72 * pixels / self.figure.dpi)


def _drawable(words: str, font: FontProperties) -> str:
    """The words on one line, with a code point for each character that the fonts lack."""
    fonts = [get_font(findfont(FontProperties(family=[x]))) for x in font.get_family()]
    return "".join(
        x if any(each.get_char_index(ord(x)) for each in fonts) else f"[U+{ord(x):04X}]"
        for x in (x if x.isprintable() else " " for x in words)
    )
