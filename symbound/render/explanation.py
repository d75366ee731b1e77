"""Formulas, theorems and derivations as plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from textwrap import fill

import sympy as sp

from symbound.expressions import BaggingSum, substitute
from symbound.printing.abbreviation import Definitions, abbreviate
from symbound.printing.letters import bagging_index, names_in_use, one_page
from symbound.printing.text import to_text
from symbound.renaming import catalogue_name
from symbound.symbols import declaration, symbol
from symbound.theory.assumption import Assumption, State
from symbound.theory.derived import Result, StabilityBound
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import alphabetical, listed, plain
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Erratum
from symbound.theory.tags import Format

_WIDTH = 96
STATE_HEADINGS = {State.OPEN: "Open", State.YOURS: "Yours to vouch for", State.HOLDS: "Checked"}
UNREVIEWED = "The theorems and errata added by symbound are model-written and unreviewed."


def summary(formula: Formula) -> str:
    """The expression in one line, with its status and its open assumptions."""
    if isinstance(formula, Theorem):
        return f"{formula.id}: {to_text(formula.statement)}"
    return with_caveats(formula, formula.expr)


def with_caveats(formula: Formula, shown: sp.Expr) -> str:
    caveats = caveats_of(formula)
    return to_text(shown) + (f"  [{plain('; '.join(caveats))}]" if caveats else "")


def caveats_of(formula: Formula) -> list[str]:
    """That it is approximate or not a bound, and its open assumptions."""
    caveats = [formula.status.caveat] if formula.status.caveat else []
    still_open = [each.describe() for each in formula.assumptions if each.state is State.OPEN]
    return caveats + ([f"if {listed(still_open)}"] if still_open else [])


def errata_of(theorems: Iterable[Theorem]) -> dict[Erratum, list[str]]:
    """Each erratum once, with the ids of the theorems that have it."""
    first: dict[tuple[str, str], Erratum] = {}  # one fault may be printed in several formulas
    errata: dict[Erratum, list[str]] = {}
    for theorem in theorems:
        for erratum in theorem.errata:
            shown = first.setdefault((erratum.key, erratum.printed), erratum)
            errata.setdefault(shown, []).append(theorem.id)
    return errata


def disclosure(texts: Iterable[str], errata: Iterable[Erratum] = ()) -> list[str]:
    """The notice that symbound's own results are unreviewed, if any of them is cited here."""
    ids = (id for text in texts for id in re.findall(r"\bsymbound:[\w-]*\w", text.casefold()))
    return [UNREVIEWED] * any(each in _our_own() for each in (*ids, *errata))


def disclosure_of(formulas: Iterable[Formula]) -> list[str]:
    """``disclosure``, for a document that gives these formulas' steps and errata."""
    texts, errata = [], []
    for formula in formulas:
        texts += [formula.notes] if isinstance(formula, Theorem) else []
        texts += [theorem.id for theorem in formula.theorems]
        errata += [erratum for theorem in formula.theorems for erratum in theorem.errata]
    return disclosure(texts, errata)


@cache
def _our_own() -> set[object]:
    from symbound.literature import THEOREMS

    return {each for theorem in THEOREMS for each in (theorem.id, *theorem.errata)}


def explain(formula: Formula, format: Format) -> str:
    return explain_all([formula], format)


def explain_all(formulas: Sequence[Formula], format: Format) -> str:
    with one_page(name for formula in formulas for name in formula.all_names):
        parts = [account_of(formula, format) for formula in formulas]
    for sentence in disclosure_of(formulas):
        parts.append(rf"\noindent {sentence}" + "\n" if format is Format.LATEX else sentence)
    return "\n\n".join(parts)


def account_of(formula: Formula, format: Format = Format.TEXT) -> str:
    """One formula's part of an explanation, which is all but the disclosure."""
    if format is Format.LATEX:
        from symbound.render.steps import derivation_latex

        return derivation_latex(formula)
    lines = _theorem(formula) if isinstance(formula, Theorem) else _derived(formula)
    return "\n".join(
        [*lines, *_errata(formula.theorems), *_section("Sources", map(str, formula.sources))]
    )


def stabilities_overview(stabilities: Sequence[StabilityBound]) -> str:
    lines = []
    for kind, alike in groupby(stabilities, key=lambda each: each.against):
        lines += [f"{kind}:", *(f"  {each.label}\n    {each}" for each in alike)]
    return "\n".join(lines) or "No stability was derived."


def _theorem(theorem: Theorem) -> Iterator[str]:
    yield wrapped(f"{theorem.citation}: {theorem.title}" if theorem.title else theorem.citation)
    yield from _section("Premises", (premise.describe() for premise in theorem.premises))
    yield from _section("Conditions", (each.describe() for each in theorem.conditions))
    said = (
        theorem.describe() if theorem.bounds_the_gap else theorem.typical_conclusion.describe_kind()
    )
    yield from ("", wrapped(f"{said[0].upper()}{said[1:]}:"))
    yield from _displayed(theorem.statement, theorem, 4)
    declared = {name: declaration(name) for name in alphabetical(theorem.unbound)}
    yield from _section("Symbols", (f"`{name}`: {d.meaning}" for name, d in declared.items() if d))
    for paragraph in filter(None, [theorem.notes, theorem.consulted]):
        yield from ("", wrapped(paragraph))


def _derived(formula: Formula) -> Iterator[str]:
    if isinstance(formula, Result):
        about = f" for {formula.algorithm}" if formula.algorithm else ""
        about += f", loss {formula.loss}" if formula.loss else ""
        yield wrapped(formula.label + about)
        yield wrapped(formula.describe() + ":")
        yield from _displayed(formula.statement, formula, 4)
    else:
        yield f"{to_text(formula.expr)}  [{formula.status}]"
    if formula.steps:
        yield from ("", "Steps")
    for number, step in enumerate(formula.steps, start=1):
        yield wrapped(f"{step.heading}: {step.describe()}", f"{number:3}. ")
        if step.statement is not None:
            yield from _displayed(step.statement, formula, 9)
    yield from _assumptions(formula.assumptions)


def _displayed(statement: sp.Basic, formula: Formula, indent: int) -> Iterator[str]:
    short, definitions = abbreviate(statement, avoid=formula.all_names)
    yield " " * indent + to_text(short)
    yield from defined(definitions, " " * indent + "  where ")


def defined(definitions: Definitions, prefix: str) -> Iterator[str]:
    for letter, meaning in definitions:
        yield f"{prefix}{letter} = {to_text(meaning)}{_gloss(meaning)}"


def _gloss(meaning: sp.Expr) -> str:
    if not isinstance(meaning, BaggingSum):
        return ""
    term = meaning.index * meaning.rate / meaning.size
    index = symbol(catalogue_name(bagging_index(names_in_use(meaning))))
    shown = to_text(substitute(term, {meaning.index: index}))
    return f", the mean of {shown} for {to_text(index)} distinct points in a bag"


def _assumptions(assumptions: Iterable[Assumption]) -> Iterator[str]:
    for state, heading in STATE_HEADINGS.items():
        yield from _section(heading, (str(each) for each in assumptions if each.state is state))


def _errata(theorems: Iterable[Theorem]) -> Iterator[str]:
    return _section(
        "Errata", (f"{', '.join(ids)}. {erratum}" for erratum, ids in errata_of(theorems).items())
    )


def _section(heading: str, items: Iterable[str]) -> Iterator[str]:
    if bullets := [wrapped(item, "  - ") for item in items]:
        yield from ("", heading, *bullets)


def wrapped(sentence: str, prefix: str = "") -> str:
    return fill(
        plain(sentence), _WIDTH, initial_indent=prefix, subsequent_indent=" " * len(prefix),
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip
