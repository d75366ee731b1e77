"""Formulas, explanations, stabilities and crossovers as Jupyter shows them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import sympy as sp

from symbound.printing.latex import to_latex
from symbound.printing.letters import one_page
from symbound.printing.statements import numeral_in
from symbound.render.displays import equations, letter_note, lines_of, shortened, stacked, sum_note
from symbound.render.explanation import Account, caveats_of, disclosure, disclosure_of, said_by
from symbound.render.markup import MARKDOWN, capitalised, pieces_of
from symbound.symbols import symbol
from symbound.theory.derived import Result, StabilityBound
from symbound.theory.facts.chains import Step
from symbound.theory.formulas.formula import Formula
from symbound.theory.search.theorem import Theorem

if TYPE_CHECKING:
    from symbound.analysis.solving.crossings import Stretch

_WIDTH = 52.0  # ems


def formula_display(formula: Formula) -> str:
    """The formula and its caveats, as LaTeX that both MathJax and pdflatex can set."""
    is_theorem = isinstance(formula, Theorem)
    lines = _lines(formula.statement if isinstance(formula, Theorem) else formula.expr, formula)
    if caveats := caveats_of(formula.formula if is_theorem else formula):
        lines.append(_as_math(f"({'; '.join(caveats)})"))
    lines += map(_words, disclosure([formula.id] if isinstance(formula, Theorem) else []))
    return _display(lines)


def explanation_display(formulas: Sequence[Formula]) -> str:
    """Markdown that says what ``explain`` prints."""
    with one_page(name for formula in formulas for name in formula.all_names):
        accounts = ["\n".join(_Typeset(formula).lines()) for formula in formulas]
    return _paragraphs("\n\n---\n\n".join(accounts), *disclosure_of(formulas))


def stabilities_display(stabilities: Sequence[StabilityBound]) -> str:
    """Markdown: each kind of stability, with its formulas and the theorems that give them."""
    parts = []
    with one_page(name for each in stabilities for name in each.all_names):
        for kind, alike in groupby(stabilities, key=lambda each: each.against):
            parts.append(f"**{MARKDOWN.text(capitalised(kind))}**")
            for each in alike:
                caveats = "; ".join(caveats_of(each))
                said = MARKDOWN.sentence(f" ({caveats})") if caveats else ""
                shown = _display(_lines(each.expr, each))
                parts.append(f"- {MARKDOWN.text(each.readers_name)}: &ensp;{shown}{said}")
        parts += map(MARKDOWN.sentence, _notes(each.expr for each in stabilities))
    parts += disclosure(each.label for each in stabilities)
    return _paragraphs(*parts or ["No stability was derived."])


def crossovers_display(name: str, stretches: Sequence["Stretch"], remarks: Iterable[str]) -> str:
    """Markdown: which formula is the smaller on each stretch."""
    lines = [
        f"- {MARKDOWN.math(symbol(name))} from ${numeral_in(each.first).latex}$ "
        f"to ${numeral_in(each.last).latex}$: {MARKDOWN.text(each.readers_verdict)}"
        for each in stretches
    ]
    notice = disclosure(each.verdict for each in stretches)
    return _paragraphs("\n".join(lines), *map(MARKDOWN.sentence, remarks), *notice)


class _Typeset(Account):
    """An explanation in Markdown, which calls theorems by the names that a reader knows."""

    def notes(self) -> list[str]:
        formula = self.formula
        if isinstance(formula, Theorem):  # which has a list of its symbols
            return sum_note([formula.statement])
        said = [x.describe() for x in formula.steps] + [x.describe() for x in formula.assumptions]
        return _notes([formula.expr, *(x.statement for x in formula.steps)], said)

    def name(self, id: str) -> str:
        return next((each.readers_name for each in self.formula.theorems if each.id == id), id)

    def title(self, rest: str) -> str:
        assert isinstance(self.formula, Result | Theorem)
        return f"**{MARKDOWN.text(self.formula.readers_name).strip()}**{self.sentence(rest)}\n"

    def heading(self, heading: str) -> str:
        return f"**{heading}**\n"

    def sentence(self, sentence: str, prefix: str = "") -> str:
        return prefix.lstrip() + MARKDOWN.sentence(sentence)

    def with_status(self) -> str:
        return f"{_display(_lines(self.formula.expr, self.formula))} &ensp;({self.formula.status})"

    def step(self, number: int, step: Step) -> Iterator[str]:
        name = step.theorem.readers_name if step.theorem else step.heading
        marker = f"{number}. "
        yield f"{marker}*{MARKDOWN.text(name).strip()}*: {self.sentence(said_by(step))}"
        if step.statement is not None:
            yield from (" " * len(marker) + line for line in self.displayed(step.statement, 0))

    def displayed(self, statement: sp.Basic, indent: int) -> Iterator[str]:
        yield from ("", f"&emsp;{_display(_lines(statement, self.formula))}", "")


def _lines(shown: sp.Basic, formula: Formula) -> list[str]:
    """A formula or a statement, and the letters that shorten it."""
    (short,), definitions = shortened([shown], _WIDTH, formula.all_names)
    lines = lines_of(short, _WIDTH)
    for number, equation in enumerate(equations(definitions)):
        first, *rest = lines_of(equation, _WIDTH)
        lines += [rf"\text{{{'and' if number else 'where'} }} {first}", *rest]
    return lines


def _display(lines: list[str]) -> str:
    return rf"$\displaystyle {stacked(lines)}$".replace("\n", " ")


def _notes(shown: Iterable[object], sentences: Iterable[str] = ()) -> list[str]:
    pieces = [*shown, *(piece for each in sentences for piece in pieces_of(each))]
    return [*sum_note(x for x in pieces if isinstance(x, sp.Basic)), *letter_note(pieces, [])]


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(paragraphs) + "\n"


def _as_math(sentence: str) -> str:
    return " ".join(
        _words(x) if isinstance(x, str) else to_latex(x, inline=True) for x in pieces_of(sentence)
    )


def _words(text: str) -> str:
    # Inside \text, MathJax knows none of LaTeX's escapes.
    safe = "".join(" " if sign in "\\{}$%#&_^~" else sign for sign in text)
    return rf"\text{{{safe}}}" if safe else ""
