"""Formulas, theorems and derivations as plain text, in an outline that notebooks share."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from textwrap import fill
from typing import Any, TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.expressions import BaggingSum, substitute
from symbound.printing.abbreviation import Definitions, abbreviate
from symbound.printing.letters import bagging_index, names_in_use, one_page
from symbound.printing.text import to_text
from symbound.renaming import catalogue_name, in_force, renamed_by
from symbound.symbols import declaration, symbol
from symbound.theory.assumption import Assumption, State
from symbound.theory.derived import LowerLimit, Result, StabilityBound
from symbound.theory.facts.chains import Step
from symbound.theory.facts.claims import LIMITS_THEOREMS, GapLimit
from symbound.theory.facts.fact import Base, Premise, pattern_of
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import alphabetical, as_words, listed, plain
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Erratum
from symbound.theory.tags import Format

T = TypeVar("T")

_WIDTH = 96
STATE_HEADINGS = {State.OPEN: "Open", State.YOURS: "Yours to vouch for", State.HOLDS: "Checked"}
LIMIT_NOTE = (
    "No theorem with the same premises and constants as the one named can give less than its lower "
    f"limit: that {LIMITS_THEOREMS}."
)
ASSUMING_MORE = "A bound that assumes more can lie below another's limit."
UNREVIEWED = "The theorems and errata added by symbound are model-written and unreviewed."


def summary(formula: Formula) -> str:
    """The expression in one line, with its status and its open assumptions."""
    if isinstance(formula, Theorem):
        caveat = f"  [{LIMITS_THEOREMS}]" * formula.limits_theorems
        return f"{formula.id}: {to_text(formula.statement)}{caveat}"
    return with_caveats(formula, formula.expr)


def with_caveats(formula: Formula, shown: sp.Expr) -> str:
    caveats = caveats_of(formula)
    return to_text(shown) + (f"  [{plain('; '.join(caveats))}]" if caveats else "")


def caveats_of(formula: Formula) -> list[str]:
    """That it is approximate, not a bound or a lower limit, and its open assumptions."""
    caveats = [formula.status.caveat] if formula.status.caveat else []
    caveats += limit_caveats(formula)
    still_open = [each.describe() for each in formula.assumptions if each.state is State.OPEN]
    return caveats + ([f"if {listed(still_open)}"] if still_open else [])


def limited_by(formula: Formula) -> Theorem | None:
    """The theorem whose premises a limit is about. Those of a catalogue entry are its own."""
    inner = formula.formula
    return inner.limited or inner.entry if isinstance(inner, LowerLimit) else None


def premises_of(formula: Formula) -> list[str]:
    """What a lower limit is about, with the constants. Any other formula has none."""
    inner = formula.formula

    def filled(premise: Premise) -> Premise:
        if isinstance(premise, Base):
            return Base(pattern_of(filled(premise.fact)))
        # A stability is given at its size, since the m of its binding may be that of a bag.
        return premise.mapped(lambda x: inner.value_of(x) if x.atoms(AppliedUndef) else x)

    premises = inner.premises if isinstance(inner, LowerLimit) else ()
    return [filled(each).describe() for each in premises]


def limit_caveats(formula: Formula) -> list[str]:
    """What must be said wherever a lower limit appears."""
    theorem = limited_by(formula)
    whose = [as_words(f"under the premises of {theorem.readers_name}")] if theorem else []
    return [*whose, LIMITS_THEOREMS] * formula.rests_on_a_limit


def name_of(formula: Formula) -> str:
    """What heads its explanation."""
    if isinstance(formula, Theorem):
        return formula.citation
    return formula.readers_name if isinstance(formula, LowerLimit) else formula.row_label


def said_by(step: Step) -> str:
    """What a step establishes. The steps of a limit differ only in their learners."""
    if isinstance(step.fact, GapLimit) and step.fact.learner:
        return f"set by {step.fact.learner}"
    return step.describe() + ", with any seed held fixed" * fixes_the_seed(step)


def fixes_the_seed(step: Step) -> bool:
    """Whether it counts any learner as deterministic, because it holds at every seed."""
    return bool(step.theorem and step.theorem.last_resort)


def worth_telling(refusals: Mapping[Theorem, T]) -> dict[Theorem, T]:
    """Without the limits and the lemmas of last resort, which nobody expects to give a bound."""
    return {x: why for x, why in refusals.items() if not (x.limits_theorems or x.last_resort)}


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


class Explanation(str):
    """Text that a notebook typesets, when it is shown, in the letters of the text."""

    def __new__(cls, text: str, formulas: Sequence[Formula] = ()) -> "Explanation":
        return super().__new__(cls, text)

    def __init__(self, text: str, formulas: Sequence[Formula] = ()) -> None:
        self._formulas, self._notation = formulas, in_force()

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_markdown_(self) -> str | None:
        from symbound.render.documents.notebook import explanation_display

        with renamed_by(self._notation):
            return explanation_display(self._formulas) if self._formulas else None


def explain(formula: Formula, format: Format) -> str:
    return explain_all([formula], format)


def explain_all(formulas: Sequence[Formula], format: Format) -> str:
    with one_page(name for formula in formulas for name in formula.all_names):
        parts = [account_of(formula, format) for formula in formulas]
    for sentence in disclosure_of(formulas):
        parts.append(rf"\noindent {sentence}" + "\n" if format is Format.LATEX else sentence)
    # Whoever asks for LaTeX wants its source, to copy.
    return Explanation("\n\n".join(parts), () if format is Format.LATEX else formulas)


def account_of(formula: Formula, format: Format = Format.TEXT) -> str:
    """One formula's part of an explanation, which is all but the disclosure."""
    if format is Format.LATEX:
        from symbound.render.steps import derivation_latex

        return derivation_latex(formula)
    return "\n".join(Account(formula).lines())


def stabilities_overview(stabilities: Sequence[StabilityBound]) -> str:
    lines = []
    for kind, alike in groupby(stabilities, key=lambda each: each.against):
        lines += [f"{kind}:", *(f"  {each.label}\n    {each}" for each in alike)]
    return "\n".join(lines) or "No stability was derived."


class Account:
    """What is said of one formula, in order. A notebook overrides only how each part is set."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula

    def lines(self) -> Iterator[str]:
        formula = self.formula
        yield from self._theorem(formula) if isinstance(formula, Theorem) else self._derived()
        for note in self.notes():
            yield from ("", self.sentence(note))
        errata = errata_of(formula.theorems).items()
        yield from self._section(
            "Errata", (f"{', '.join(map(self.name, ids))}. {x.describe()}" for x, ids in errata)
        )
        yield from self._section("Sources", map(str, formula.sources))

    def _theorem(self, theorem: Theorem) -> Iterator[str]:
        yield self.title(f": {theorem.title}" if theorem.title else "")
        yield from self._section("Premises", (premise.describe() for premise in theorem.premises))
        yield from self._section("Conditions", (each.describe() for each in theorem.conditions))
        said = (
            theorem.describe()
            if theorem.bounds_the_gap
            else theorem.typical_conclusion.describe_kind()
        )
        yield from ("", self.sentence(f"{said[0].upper()}{said[1:]}:"))
        yield from self.displayed(theorem.statement, 4)
        yield from [self.sentence(f"It {LIMITS_THEOREMS}.")] * theorem.limits_theorems
        declared = {name: declaration(name) for name in alphabetical(theorem.unbound)}
        meanings = (f"`{name}`: {each.meaning}" for name, each in declared.items() if each)
        yield from self._section("Symbols", meanings)
        for paragraph in filter(None, [theorem.notes, theorem.consulted]):
            yield from ("", self.sentence(paragraph))

    def _derived(self) -> Iterator[str]:
        formula = self.formula
        if isinstance(formula, Result):
            about = f" for {formula.algorithm}" if formula.algorithm else ""
            yield self.title(about + (f", loss {formula.loss}" if formula.loss else ""))
            yield self.sentence(formula.describe() + ":")
            yield from self.displayed(formula.statement, 4)
        else:
            yield self.with_status()
        yield from [self.sentence(f"It {LIMITS_THEOREMS}.")] * formula.rests_on_a_limit
        yield from self._section("Premises", premises_of(formula))
        if formula.steps:
            yield from ("", self.heading("Steps"))
        for number, step in enumerate(formula.steps, start=1):
            yield from self.step(number, step)
        for state, heading in STATE_HEADINGS.items():
            alike = (each for each in formula.assumptions if each.state is state)
            yield from self._section(heading, map(self._assumption, alike))

    def _assumption(self, assumption: Assumption) -> str:
        origin = f" ({self.name(assumption.origin)})" if assumption.origin else ""
        return assumption.describe() + origin

    def _section(self, heading: str, items: Iterable[str]) -> Iterator[str]:
        if bullets := [self.sentence(item, "  - ") for item in items]:
            yield from ("", self.heading(heading), *bullets)

    def notes(self) -> list[str]:
        """What explains the notation. Plain text spells its names out, and needs none."""
        return []

    def name(self, id: str) -> str:
        return id

    def title(self, rest: str) -> str:
        return wrapped(name_of(self.formula) + rest)

    def heading(self, heading: str) -> str:
        return heading

    def sentence(self, sentence: str, prefix: str = "") -> str:
        return wrapped(sentence, prefix)

    def with_status(self) -> str:
        return f"{to_text(self.formula.expr)}  [{self.formula.status}]"

    def step(self, number: int, step: Step) -> Iterator[str]:
        yield wrapped(f"{step.heading}: {said_by(step)}", f"{number:3}. ")
        if step.statement is not None:
            yield from self.displayed(step.statement, 9)

    def displayed(self, statement: sp.Basic, indent: int) -> Iterator[str]:
        short, definitions = abbreviate(statement, avoid=self.formula.all_names)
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


def wrapped(sentence: str, prefix: str = "") -> str:
    return fill(
        plain(sentence), _WIDTH, initial_indent=prefix, subsequent_indent=" " * len(prefix),
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip
