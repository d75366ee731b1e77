"""A formula as one numbered equation, with its caveats."""

from dataclasses import replace
from typing import Any

import sympy as sp

from symbound.render.explanation import caveats_of
from symbound.render.styles import read_style
from symbound.render.tex_source import read_label
from symbound.render.typesetter import Display, Typesetter, own_page
from symbound.theory.derived import Result
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import inline
from symbound.theory.tags import Status


def equation(formula: Formula, label: Any, style: Any) -> str:
    label, page = read_label(label) or "", Typesetter(read_style(style))
    with own_page(formula.all_names):
        return page.display(stated(formula), notes=notes_of(formula), label=label)


def claim_of(formula: Formula) -> Fact | None:
    """The fact that the formula is the value of, under its bindings."""
    if isinstance(formula, Result):
        fact = formula.claim
    elif formula.entry and formula.steps[0].fact:
        fact = formula.steps[0].fact
    else:
        return None
    return replace(fact.mapped(formula.value_of), value=formula.expr)  # type: ignore[call-arg]


def stated(formula: Formula, value: sp.Expr | None = None) -> Display:
    """The whole statement if there is one, with ``value`` in place of the expression."""
    claim, value = claim_of(formula), formula.expr if value is None else value
    if claim is None or (statement := claim.statement) is None:
        return Display((value,))
    shown = Display((statement.lhs, value), (statement.rel_op,))
    return shown.roughly() if formula.status.caveat else shown


def sign_of(status: Status) -> str:
    """The sign between a quantity and a formula of this status for it."""
    return {Status.UPPER: "<=", Status.LOWER: ">=", Status.EXACT: "=="}.get(status, "~=")


def notes_of(formula: Formula) -> list[str]:
    """What a reader of the display alone must be told."""
    notes, claim = caveats_of(formula), claim_of(formula)
    if claim and formula.status is Status.APPROXIMATE:
        notes[0] += f", {Status.UNKNOWN.caveat}"
    if isinstance(claim, Stability) and claim.failure != 0:
        notes.append(f"except with probability {inline(claim.failure)}")
    return notes
