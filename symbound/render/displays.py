"""Displayed formulas that keep within a line: abbreviated, and broken between their terms."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from textwrap import wrap

import sympy as sp

from symbound.expressions import BaggingSum
from symbound.printing.abbreviation import Definitions, abbreviate_all
from symbound.printing.escaping import escape_latex
from symbound.printing.latex import to_latex
from symbound.printing.letters import letter_of, names_on_the_page
from symbound.printing.text import to_text
from symbound.renaming import in_force
from symbound.render.breaking import AT_A_FACTOR, broken, pieces
from symbound.render.markup import pieces_of
from symbound.render.widths import math_width
from symbound.symbols import declaration
from symbound.theory.prose import listed

_INDENT = 2.8  # ems, for a continued line's indent and sign, or a definition's letter
_BATCH = 100  # formulas that share letters; the search for letters is quadratic in their number


def remembered_latex(expr: sp.Basic) -> str:
    return _remembered(expr, names_on_the_page(), frozenset(in_force().latex.items()))


# A table prints each formula to measure it and again to set it, by when SymPy has forgotten it.
@lru_cache(maxsize=16384, typed=True)
def _remembered(expr: sp.Basic, *letters: object) -> str:
    return to_latex(expr)


def abbreviated(
    exprs: Sequence[sp.Basic],
    avoid: Iterable[str],
    fits: Callable[[sp.Expr], bool] | None = None,
) -> tuple[list[sp.Basic], Definitions]:
    """``abbreviate_all`` for any number of formulas, whose names must all be in ``avoid``."""
    formulas: list[sp.Basic] = []
    definitions: Definitions = []
    for start in range(0, len(exprs), _BATCH):
        taken = [*avoid, *(letter.name for letter, _ in definitions)]
        short, new = abbreviate_all(exprs[start : start + _BATCH], avoid=taken, fits=fits)
        formulas += short
        definitions += new
    return formulas, definitions


def shortened(
    exprs: Sequence[sp.Basic],
    width: float,
    avoid: Iterable[str] = (),
    defined: Sequence[tuple[sp.Symbol, sp.Expr]] = (),
) -> tuple[list[sp.Basic], Definitions]:
    """The formulas, abbreviated until each of their terms fits in ``width`` ems."""

    def fits(term: sp.Expr) -> bool:
        return math_width(remembered_latex(term)) + _INDENT <= width

    if defined:
        return abbreviate_all(exprs, avoid=avoid, defined=defined, fits=fits)
    return abbreviated(exprs, avoid, None if all(map(fits, exprs)) else fits)


def lines_of(expr: sp.Basic, width: float) -> list[str]:
    """A formula or a relation as LaTeX, in as few lines as will fit."""
    if math_width(whole := remembered_latex(expr)) <= width:
        return [whole]
    if not expr.is_Relational:
        return broken(pieces(whole), width).lines
    left = to_latex(expr.func(expr.lhs, 0, evaluate=False)).removesuffix("0").strip()
    first, *rest = pieces(remembered_latex(expr.rhs))
    return broken([*pieces(left), first._replace(cost=AT_A_FACTOR), *rest], width).lines


def stacked(lines: list[str], position: str = "") -> str:
    """Lines as one piece of mathematics, flush left."""
    if len(lines) == 1:
        return lines[0]
    body = " \\\\\n".join(f"&{line}" for line in lines)
    return f"\\begin{{aligned}}{position}\n{body}\n\\end{{aligned}}"


def fitted_lines(expr: sp.Basic, width: float) -> list[str]:
    """``lines_of``, but spelt as text if some part, such as a huge sum, is wider than any line."""
    lines = lines_of(expr, width)
    if max(map(math_width, lines)) <= width + 0.5:
        return lines
    words = wrap(to_text(expr), max(int(width / 0.68), 1))
    return [rf"\text{{{escape_latex(line)}}}" for line in words]


def display(expr: sp.Basic, width: float, end: str = "") -> str:
    *first, last = fitted_lines(expr, width - 1)
    return rf"\[ {stacked([*first, last + end])} \]"


def equations(definitions: Definitions) -> list[sp.Basic]:
    return [sp.Eq(letter, meaning, evaluate=False) for letter, meaning in definitions]


def where(definitions: Definitions, width: float) -> list[str]:
    """The lines that say what new letters stand for, if there are any."""
    ends = [","] * (len(definitions) - 1) + ["."]
    shown = [
        display(each, width, end) for each, end in zip(equations(definitions), ends, strict=False)
    ]
    return ["where", *shown] if shown else []


def sum_note(exprs: Iterable[sp.Basic]) -> list[str]:
    """The sentence that explains a printed bagging sum, if these formulas have one."""
    if any(expr.has(BaggingSum) for expr in exprs):
        return ["In a bagging sum, `d(r)` is the number of distinct points in a bootstrap sample."]
    return []


def letter_note(shown: Iterable[object], sentences: Iterable[str]) -> list[str]:
    """The sentence that defines each letter unlike its name, as h is for margin, if any is used."""
    every = [*shown, *(piece for sentence in sentences for piece in pieces_of(sentence))]
    names = {x.name for each in every if isinstance(each, sp.Basic) for x in each.atoms(sp.Symbol)}
    meanings = [
        f"`{name}` is {declared.meaning}"
        for name in sorted(names)
        if (declared := declaration(name))
        and name not in letter_of(name)
        and name not in in_force().letters
    ]
    return [f"In this notation, {listed(meanings)}."] if meanings else []
