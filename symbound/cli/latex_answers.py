"""``--latex``: answers as paragraphs and displays, with the caveats that their text has."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

import sympy as sp

from symbound.cli.answers import Answer, limit_heading
from symbound.printing.escaping import escape_latex
from symbound.printing.letters import one_page
from symbound.render.documents.equation import claim_of, notes_of, sign_of, stated
from symbound.render.explanation import disclosure
from symbound.render.markup import Tex, capitalised
from symbound.render.styles import Style
from symbound.render.typesetter import Display, Prose, Typesetter
from symbound.theory.derived import LowerLimit, Result
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import Phrase
from symbound.theory.tags import Status


def commented(lines: Iterable[str]) -> list[str]:
    return [f"% {each}" for line in lines for each in line.splitlines()]


def latex_listing(answers: Sequence[Answer], style: Style) -> list[str]:
    """As ``listing``. A formula that states nothing gets a display and no words."""
    page = Typesetter(style)
    groups: dict[str, list[Answer]] = {}
    for answer in answers:
        groups.setdefault(_heading(answer.formula), []).append(answer)
    with one_page(name for answer in answers for name in answer.formula.all_names):
        if not (claim_of(answers[0].formula) or answers[0].phrases):
            return [_display(page, answer) for answer in answers]
        paragraphs = [x for heading, group in groups.items() for x in _group(page, heading, group)]
    paragraphs += disclosure(each.id for answer in answers for each in answer.formula.theorems)
    return [
        rf"\par{page.opening}",
        *(rf"\par\noindent {each}" for each in paragraphs),
        r"\par\endgroup",
    ]


def latex_sum(total: sp.Expr, answer: Answer, style: Style) -> str:
    """The sum written out, and what it comes to."""
    formula, value = answer.formula, _value(answer)
    sign = (
        "~=" if _is_rounded(answer) and formula.status is Status.EXACT else sign_of(formula.status)
    )
    shown = Display((total,)) if value == total else Display((total, value), (sign,))
    with one_page(formula.all_names):
        return Typesetter(style).display(shown, notes=notes_of(formula))


def _heading(formula: Formula) -> str:
    if isinstance(formula, LowerLimit):
        return f"{limit_heading(formula)}:"
    if isinstance(formula, Result):
        return f"{formula.describe()}:"
    fact = claim_of(formula)
    return f"{capitalised(fact.describe_kind())}:" if fact else ""


def _group(page: Typesetter, heading: str, answers: Sequence[Answer]) -> Iterator[str]:
    yield from [page.paragraph([heading])] * bool(heading)
    for answer in answers:
        name = _name(answer.formula)
        start: Prose = [Tex(rf"\emph{{{escape_latex(name)}}}")] if name else ["The formula"]
        if answer.phrases:
            notes = "; ".join(notes_of(answer.formula))
            is_bound = name and not isinstance(answer.formula, LowerLimit)
            has = f" ({notes})" * bool(notes) + (" gives a bound of " if is_bound else " has ")
            yield page.paragraph([*start, has, *answer.phrases, "."])
        else:
            yield f"{page.paragraph(start)}:\n{_display(page, answer)}"


def _name(formula: Formula) -> str:
    if isinstance(formula, Result):
        return formula.readers_name
    return formula.theorems[0].readers_name if formula.theorems else ""


def _display(page: Typesetter, answer: Answer) -> str:
    formula = answer.formula
    findings = answer.findings
    if claim_of(formula):  # whose sign shows the side
        findings = [each for each in findings if each != f"{formula.status} bound"]
    return page.display(stated(formula, _value(answer)), notes=[*findings, *notes_of(formula)])


def _value(answer: Answer) -> sp.Expr:
    """The formula, or else the number with the very digits that the text has."""
    if answer.shown is not None:
        return answer.shown
    mantissa, _, exponent = answer.text.partition("e")
    return Phrase(answer.text, rf"{mantissa} \times 10^{{{exponent}}}" if exponent else mantissa)


def _is_rounded(answer: Answer) -> bool:
    if answer.shown is not None:
        return False
    expr = answer.formula.expr
    return not (expr.is_Rational and Decimal(answer.text).as_integer_ratio() == (expr.p, expr.q))
