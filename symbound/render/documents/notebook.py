"""Formulas and derivations as Jupyter shows them."""

from symbound.printing.latex import to_latex
from symbound.render.displays import equations, lines_of, shortened, stacked
from symbound.render.explanation import caveats_of, disclosure
from symbound.render.markup import pieces_of
from symbound.theory.formulas.formula import Formula
from symbound.theory.search.theorem import Theorem

_WIDTH = 52.0  # ems


def formula_display(formula: Formula) -> str:
    """The formula and its caveats, as LaTeX that both MathJax and pdflatex can set."""
    is_theorem = isinstance(formula, Theorem)
    shown = formula.statement if isinstance(formula, Theorem) else formula.expr
    (short,), definitions = shortened([shown], _WIDTH, formula.all_names)
    lines = lines_of(short, _WIDTH)
    for number, equation in enumerate(equations(definitions)):
        first, *rest = lines_of(equation, _WIDTH)
        lines += [rf"\text{{{'and' if number else 'where'} }} {first}", *rest]
    if caveats := caveats_of(formula.formula if is_theorem else formula):
        lines.append(_as_math(f"({'; '.join(caveats)})"))
    lines += map(_words, disclosure([formula.id] if isinstance(formula, Theorem) else []))
    return rf"$\displaystyle {stacked(lines)}$".replace("\n", " ")


def _as_math(sentence: str) -> str:
    return " ".join(
        _words(x) if isinstance(x, str) else to_latex(x, inline=True) for x in pieces_of(sentence)
    )


def _words(text: str) -> str:
    # Inside \text, MathJax knows none of LaTeX's escapes.
    safe = "".join(" " if sign in "\\{}$%#&_^~" else sign for sign in text)
    return rf"\text{{{safe}}}" if safe else ""
