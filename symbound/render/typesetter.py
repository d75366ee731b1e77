"""Prose with mathematics in it, for one style's line.

A display is broken to fit. Only if that will not do are its parts given letters.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

import sympy as sp

from symbound.bootstrap.sums.closed_forms import outermost_sums
from symbound.expressions import BaggingSum, substitute
from symbound.printing.abbreviation import Definitions, abbreviate_all, with_letters
from symbound.printing.escaping import escape_latex
from symbound.printing.latex import to_latex
from symbound.printing.layout import sides
from symbound.printing.letters import bagging_index, letter_of, names_on_the_page, one_page, spelt
from symbound.renaming import catalogue_name, in_force, renamed_by, users_name
from symbound.render.breaking import AT_A_FACTOR, IN_A_BRACKET, Lines, Piece, broken, pieces
from symbound.render.displays import fitted_lines, remembered_latex
from symbound.render.markup import Latex, Tex, pieces_of
from symbound.render.styles import Style
from symbound.render.widths import math_width
from symbound.theory.formulas.resolution import fresh_name
from symbound.theory.prose import Phrase

_SIGNS = {
    "==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "<": "<", ">": ">",
    "~=": r"\approx", "<~": r"\lesssim", ">~": r"\gtrsim",
}  # fmt: skip
_ROUGHLY = {"==": "~=", "<=": "<~", ">=": ">~"}
# Opens a group in which lines are loose rather than overfull, and a long display may span pages.
_LOOSELY = r"\begingroup\setlength{\emergencystretch}{\linewidth}\allowdisplaybreaks[1]"
# Beamer measures a frame without the depth of its last line, so that must not be a display.
_ON_SLIDES = r"\predisplaypenalty=0 \postdisplaypenalty=10000\relax"
_NUMBER = 2.6  # ems, for an equation's number and the space before it
_MARGIN = 2.9  # for an indent, a sign and a comma
_INLINE_SHARE = 0.65  # of a line
# The letters that statements have of their own, as in d(r) and f_D(x), each with its stand-in.
_STAND_INS = {
    "d": "nu", "r": "omega", "i": "iota", "D": "Omega", "f": "phi", "x": "xi", "z": "zeta",
    "G": "Phi", "K": "Gamma", "I": "Xi", "n": "u",
}  # fmt: skip
_USERS = "_users"  # ends the name under which a user's constant is printed, if it is one of those


@dataclass(frozen=True)
class Display:
    """Expressions with a sign between each two, as in ``a <= b == c``."""

    forms: tuple[sp.Basic, ...]
    signs: tuple[str, ...] = ()

    @classmethod
    def of(cls, formula: sp.Basic) -> "Display":
        if not formula.is_Relational:
            return cls((formula,))
        left, sign, right = sides(formula)
        return cls((left, right), (sign,))

    def equals(self, *forms: sp.Expr) -> "Display":
        """The display continued by each of these that differs from the one before it."""
        new = [form for before, form in pairwise([self.forms[-1], *forms]) if form != before]
        return Display((*self.forms, *new), (*self.signs, *["=="] * len(new)))

    def roughly(self) -> "Display":
        """The display with a first sign that promises nothing."""
        return replace(self, signs=(*(_ROUGHLY.get(x, x) for x in self.signs[:1]), *self.signs[1:]))


@dataclass(frozen=True)
class Inline:
    """A display that stays in the sentence if it is short."""

    display: Display


Part: TypeAlias = str | Tex | sp.Basic | Display | Inline  # a string is a sentence, with backticks
Prose: TypeAlias = list[Part]


def joined(items: Sequence[Prose], comma: str = ", ", last: str = " and ") -> Prose:
    """As ``listed``."""
    gaps = [*[comma] * (len(items) - 2), last, ""][-len(items) :]
    return [part for item, gap in zip(items, gaps, strict=False) for part in (*item, gap)]


def size_letter(*avoid: str) -> sp.Symbol:
    """A letter for the size of a bag, which is that of a bagging sum's index if it can be."""
    taken = [*avoid, *map(users_name, names_on_the_page())]
    letter = bagging_index({sp.Symbol(name): name for name in taken})
    return sp.Symbol(catalogue_name(letter), integer=True, positive=True)


@contextmanager
def own_page(names: Iterable[str]) -> Iterator[None]:
    """As ``one_page``, for a Typesetter. A statement's own letters give way to these names."""
    with one_page(names):
        names, notation = names_on_the_page(), in_force()
        taken, latex = {*map(users_name, names)}, dict(notation.latex)
        for own, stand_in in _STAND_INS.items():
            if own in names or (own in taken and own not in notation.letters):
                latex[own + _USERS] = letter_of(own)
                latex[own] = spelt(fresh_name(stand_in, {*taken, *notation.names}))
        with renamed_by(notation._replace(latex=latex)):
            yield


def with_own_letters(sentence: str) -> Prose:
    """A sentence in which `D`, `n_i` and the like are the statement's letters, not constants."""
    return [
        Phrase(x.name, x.name)
        if isinstance(x, sp.Symbol) and x.name.partition("_")[0] in _STAND_INS
        else x
        for x in pieces_of(sentence)
    ]


def _apart(formula: sp.Basic) -> sp.Basic:
    """The formula with the user's constants under names that keep their letters on this page."""
    spare = {
        x: sp.Symbol(x.name + _USERS, **x.assumptions0)
        for x in formula.atoms(sp.Symbol)
        if x.name + _USERS in in_force().latex and not x.is_Dummy
    }
    if not spare:
        return formula
    if formula.is_Relational:
        return formula.func(*map(_apart, formula.args), evaluate=False)
    return substitute(formula, spare)


class Typesetter:
    """Sets one passage, within ``one_page``. A letter that it defines keeps its meaning."""

    def __init__(self, style: Style) -> None:
        self.width = style.ems
        self.opening = _LOOSELY + _ON_SLIDES * (style.name == "beamer")
        self._markup = Latex(0.9 * self.width)
        self._defined: Definitions = []
        self._summands: dict[BaggingSum, BaggingSum] = {}

    def paragraph(self, prose: Prose) -> str:
        parts = [
            x for part in prose for x in (pieces_of(part) if isinstance(part, str) else [part])
        ]
        done = ""
        while parts:
            part = parts.pop(0)
            if isinstance(part, str | Tex):
                text = self._text(part) if isinstance(part, str) else part.latex
                done += text.lstrip() if done.endswith("\n") else text
            elif inline := self._inline(part):
                done += inline
            else:
                end = ""
                if parts and isinstance(parts[0], str) and parts[0].startswith((*",.;",)):
                    end, parts[0] = parts[0][0], parts[0][1:]
                done = f"{done.rstrip()}\n{self.display(_as_display(part), end)}\n"
        return done.strip()

    def _text(self, words: str) -> str:
        latex = self._markup.text(re.sub(r"(?<=\s)-(?=\d)", "−", words))
        return re.sub(r"\b(i\.i\.d|eq)\. ", r"\1.\\ ", latex)  # which ends no sentence

    def _inline(self, part: sp.Basic | Display | Inline) -> str:
        shown = _as_display(part)
        if isinstance(part, Display) or any(form.has(BaggingSum) for form in shown.forms):
            return ""
        first, *rest = (to_latex(_apart(form), inline=True) for form in shown.forms)
        latex = " ".join(
            [first, *(f"{_SIGNS[a]} {b}" for a, b in zip(shown.signs, rest, strict=True))]
        )
        fits = math_width(latex) <= _INLINE_SHARE * self.width and r"\begin" not in latex
        return f"${latex}$" * fits

    def display(
        self, shown: Display, end: str = "", notes: Sequence[str] = (), label: str | None = None
    ) -> str:
        """A display with its notes, then any letters. A label, even an empty one, numbers it."""
        width = self.width - (0.4 if label is None else _NUMBER)
        remarks = list(_words("; ".join(notes)))
        formulas = [*shown.forms, *(x for x in remarks if isinstance(x, sp.Basic))]
        short, definitions = self._shortened([*map(_apart, formulas)], width)
        shown = replace(shown, forms=tuple(short[: len(shown.forms)]))
        in_order = iter(short[len(shown.forms) :])
        remarks = [next(in_order) if isinstance(x, sp.Basic) else x for x in remarks]
        lines = _with_remarks(_lines(shown, width), remarks, width)
        parts = [_environment(lines, "," if definitions else end, label)]
        parts += ["where"] * bool(definitions)
        for position, definition in enumerate(definitions, start=1):
            lines = _lines(Display(definition, ("==",)), self.width - 0.4)
            parts.append(_environment(lines, "," if position < len(definitions) else end, None))
        return "\n".join(parts)

    def _shortened(
        self, formulas: list[sp.Basic], width: float
    ) -> tuple[list[sp.Basic], Definitions]:
        def fits(term: sp.Basic) -> bool:
            return broken(pieces(remembered_latex(term)), width - _MARGIN).cost < math.inf

        if all(fits(side) for each in formulas for side in Display.of(each).forms):
            return formulas, []
        summands: Definitions = []
        formulas = [self._with_short_sums(each, width, summands) for each in formulas]
        formulas = [with_letters(each, self._defined) for each in formulas]
        taken = [*names_on_the_page(), *(letter.name for letter, _ in self._defined)]
        short, new = abbreviate_all(formulas, avoid=taken, fits=fits)
        self._defined += new
        for call, rate in summands:  # whose parts may depend on the index, so serve nothing else
            taken += [letter.name for letter, _ in new]
            (rate,), inner = abbreviate_all([rate], avoid=taken, fits=fits)
            new = [*new, (call, rate), *inner]
            self._defined += [(letter, letter) for letter, _ in inner]
        return short, new

    def _with_short_sums(self, expr: sp.Basic, width: float, new: Definitions) -> sp.Basic:
        """The formula with a function's name for the rate of each sum that is too wide."""
        if isinstance(expr, BaggingSum) and expr not in self._summands:
            if math_width(remembered_latex(expr)) + _MARGIN <= width:
                return expr
            size = size_letter()
            rate = self._with_short_sums(substitute(expr.rate, {expr.index: size}), width, new)
            taken = {*map(users_name, names_on_the_page())}
            taken |= {each.rate.name for each in self._summands.values()}
            name = sp.Function(fresh_name("g", taken))
            self._summands[expr] = BaggingSum(name(size), size, expr.size, expr.draws)
            new.append((name(size), rate))
        if isinstance(expr, BaggingSum):
            return self._summands[expr]
        sums = outermost_sums(expr)
        changed = {x: y for x in sums if (y := self._with_short_sums(x, width, new)) != x}
        return substitute(expr, changed) if changed else expr


def _as_display(part: sp.Basic | Display | Inline) -> Display:
    if isinstance(part, Inline):
        return part.display
    return part if isinstance(part, Display) else Display.of(part)


def _words(sentence: str) -> Iterable[str | sp.Basic]:
    for piece in pieces_of(sentence):
        yield from re.findall(r"\s*\S+\s*|\s+", piece) if isinstance(piece, str) else [piece]


def _side(form: sp.Basic, sign: str, width: float, cost: float = 0) -> list[Piece]:
    first, *rest = pieces(remembered_latex(form), cost)
    if max(math_width(each.latex) for each in (first, *rest)) > width:
        # Such as a number of 100 digits, which no letter would help.
        first, *rest = (Piece(line) for line in fitted_lines(form, width - _MARGIN))
    if not sign:
        return [first, *rest]
    return [Piece(f"{_SIGNS[sign]} {first.latex}", start=""), *rest]


def _lines(shown: Display, width: float) -> list[str]:
    """The lines of an alignment: at the signs if the left side is short, and else flush left."""
    left = _side(shown.forms[0], "", width, IN_A_BRACKET * bool(shown.signs))
    rows = [_side(x, sign, width) for sign, x in zip(shown.signs, shown.forms[1:], strict=True)]
    head = " ".join(each.latex for each in left)
    flush = _rows([[*left, *(rows[0] if rows else [])], *rows[1:]], width)
    if len(flush.lines) > 1 and rows and (room := width - math_width(head)) > 0:
        beside = _rows(rows, room)
        if beside.cost + left[0].cost < flush.cost + AT_A_FACTOR / 2:
            return [f"{head} &{beside.lines[0]}", *(f"&{line}" for line in beside.lines[1:])]
    return [f"&{line}" for line in flush.lines]


def _rows(rows: Sequence[list[Piece]], width: float) -> Lines:
    """Each row starts a line, unless it is whole and follows a whole one."""
    lines: list[str] = []
    total, was_whole = 0.0, False
    for row in rows:
        now, cost = broken(row, width)
        if was_whole and len(now) == 1 and math_width(f"{lines[-1]} {now[0]}") <= width:
            lines[-1] += f" {now[0]}"
        else:
            lines, total = lines + now, total + cost
        was_whole = len(now) == 1
    return Lines(lines, total)


def _with_remarks(lines: list[str], remarks: Sequence[str | sp.Basic], width: float) -> list[str]:
    """Remarks follow in brackets, on the formula's line if there is room."""
    if not remarks:
        return lines
    parts: list[Piece] = []
    for each in remarks:
        if isinstance(each, str):
            new = [Piece(rf"\text{{{escape_latex(each)}}}")]
        else:
            shown = Display.of(each)
            signed = zip(shown.forms, ("", *shown.signs), strict=True)
            first, *rest = (x for form, sign in signed for x in _side(form, sign, width))
            new = [first, *(x._replace(cost=x.cost + 2, start=x.start or r"\quad ") for x in rest)]
        if parts and isinstance(each, str) and each[0] in ",; ":
            parts[-1] = parts[-1]._replace(latex=f"{parts[-1].latex} {new[0].latex}")
        else:
            parts += new
    parts[0] = parts[0]._replace(latex=rf"\text{{(}} {parts[0].latex}")
    parts[-1] = parts[-1]._replace(latex=rf"{parts[-1].latex} \text{{)}}")
    said = [_merged(line) for line in broken(parts, width - 2).lines]
    if len(lines) == len(said) == 1 and math_width(lines[0] + said[0]) + 2 <= width:
        return [rf"{lines[0]} \quad {said[0]}"]
    head, *_ = lines[0].partition("&")
    if math_width(head) + max(map(math_width, said)) + 2 <= width:
        return [*lines, *(rf"&\quad {line}" for line in said)]
    return [*(f"&{x.replace('&', '', 1)}" for x in lines), *(rf"&\quad {line}" for line in said)]


def _merged(line: str) -> str:
    while (new := re.sub(r"(\\text\{[^{}]*)\} \\text\{", r"\1", line)) != line:
        line = new
    return line


def _environment(lines: list[str], end: str, label: str | None) -> str:
    body = " \\\\\n".join(lines) + end if lines[1:] else lines[0].replace("&", "", 1) + end
    if label is None:
        return f"\\begin{{align*}}\n{body}\n\\end{{align*}}" if lines[1:] else rf"\[ {body} \]"
    body = f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}" if lines[1:] else body
    labelled = rf"\label{{{label}}}" * bool(label)
    return f"\\begin{{equation}}{labelled}\n{body}\n\\end{{equation}}"
