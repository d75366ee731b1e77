"""The steps, assumptions and errata behind formulas, as LaTeX for amsmath and amssymb."""

from collections.abc import Iterable, Sequence

import sympy as sp

from symbound.printing.abbreviation import needed
from symbound.render.displays import display, letter_note, shortened, sum_note, where
from symbound.render.explanation import STATE_HEADINGS, errata_of, name_of, premises_of, said_by
from symbound.render.markup import Latex, capitalised
from symbound.theory.assumption import Assumption
from symbound.theory.derived import Result
from symbound.theory.facts.chains import Step
from symbound.theory.facts.claims import LIMITS_THEOREMS
from symbound.theory.formulas.formula import Formula
from symbound.theory.search.theorem import Theorem

_WIDTH = 28.0  # ems, which is what a list leaves of a standard article's line


class Writer:
    """Sets statements in lines of ``width`` ems, defining each new letter at its first use."""

    def __init__(self, formulas: Sequence[Formula], width: float) -> None:
        self.width = width
        self.markup = Latex(0.9 * width)
        steps = (step.statement for formula in formulas for step in formula.steps)
        every = [*map(statement_of, formulas), *(each for each in steps if each is not None)]
        statements = list(dict.fromkeys(every))
        names = frozenset().union(*(formula.all_names for formula in formulas))
        short, self.definitions = shortened(statements, width, names)
        self.short = dict(zip(statements, short, strict=True))
        self._undefined = self.definitions
        self._sum_explained = False

    def statement(self, statement: sp.Basic) -> str:
        short = self.short[statement]
        new = [pair for pair in needed(self.definitions, [short]) if pair in self._undefined]
        self._undefined = [pair for pair in self._undefined if pair not in new]
        notes = [] if self._sum_explained else sum_note([statement])
        self._sum_explained |= bool(notes)
        shown = display(short, self.width, "," if new else ".")
        return "\n".join([shown, *where(new, self.width), *map(self.markup.sentence, notes)])

    def step(self, step: Step) -> str:
        said = rf"\emph{{{self.markup.text(step.heading)}}}: {self.markup.sentence(said_by(step))}"
        return (
            full_stop(said)
            if step.statement is None
            else f"{said},\n{self.statement(step.statement)}"
        )

    def assumption(self, assumption: Assumption) -> str:
        origin = f" ({self.markup.text(assumption.origin)})" if assumption.origin else ""
        return self.markup.sentence(assumption.describe()) + origin

    def errata(self, theorems: Iterable[Theorem]) -> list[str]:
        return [
            rf"\emph{{{self.markup.text(', '.join(ids))}}}. {self.markup.sentence(x.describe())}"
            for x, ids in errata_of(theorems).items()
        ]


def full_stop(sentence: str) -> str:
    return sentence if sentence.endswith(".") else f"{sentence}."


def statement_of(formula: Formula) -> sp.Basic:
    return formula.statement if isinstance(formula, Result | Theorem) else formula.expr


def itemized(items: Iterable[str], environment: str = "itemize") -> str:
    if not (lines := [rf"\item {item}" for item in items]):
        return ""
    start = rf"\begin{{{environment}}}\raggedright\setlength{{\itemsep}}{{0pt}}"
    return "\n".join([start, *lines, rf"\end{{{environment}}}"])


def derivation_latex(formula: Formula) -> str:
    """The statement, each step, the assumptions, the errata and the sources, ready to paste."""
    writer = Writer([formula], _WIDTH)
    markup = writer.markup
    opening = f"{markup.sentence(_opening(formula))}\n{writer.statement(statement_of(formula))}"
    opening += f"\nIt {LIMITS_THEOREMS}." * formula.rests_on_a_limit
    if label := name_of(formula):
        opening = rf"\textbf{{{markup.text(label)}.}} {opening}"
    steps = [] if isinstance(formula, Theorem) else formula.steps
    sections = {"Premises": itemized(map(markup.sentence, premises_of(formula)))}
    sections["Steps"] = itemized(map(writer.step, steps), "enumerate")
    for state, heading in STATE_HEADINGS.items():
        alike = (each for each in formula.assumptions if each.state is state)
        sections[heading] = itemized(map(writer.assumption, alike))
    sections["Errata"] = itemized(writer.errata(formula.theorems))
    sections["Sources"] = itemized(markup.text(str(source)) for source in formula.sources)
    parts = [rf"{{\raggedright {opening}\par}}"]
    said = [*(step.describe() for step in steps), *(x.describe() for x in formula.assumptions)]
    for note in letter_note([statement_of(formula), *(step.statement for step in steps)], said):
        parts.append(rf"{{\raggedright {markup.sentence(note)}\par}}")
    if isinstance(formula, Theorem) and formula.notes:
        parts.append(rf"{{\raggedright {markup.sentence(formula.notes)}\par}}")
    parts += [
        f"\\medskip\\noindent\\textbf{{{name}}}\\nopagebreak\n{body}"
        for name, body in sections.items()
        if body
    ]
    return "\n\n".join(parts) + "\n"


def _opening(formula: Formula) -> str:
    inner = formula.formula
    if isinstance(inner, Result):
        loss = f" and the loss {inner.loss}" if inner.loss else ""
        about = f"For {inner.algorithm}{loss}. " if inner.algorithm else ""
        return f"{about.replace('`', '')}{inner.describe()},"
    if isinstance(formula, Theorem):
        return capitalised(f"{inner.steps[0].describe()}:")
    return {
        "exact": "The formula",
        "unknown": "The formula",
        "approximate": "An approximation",
    }.get(formula.status, f"The {formula.status} bound") + ":"
