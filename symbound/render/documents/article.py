"""The text of a report: the answer, what it rests on, and an appendix. Each thing is said once."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, TypeVar

import sympy as sp

from symbound.expressions import names_in
from symbound.literature.citing import OCR_ONLY, PRINT_NOT_SEEN
from symbound.printing.numbers import format_number
from symbound.printing.respelling import phrase_latex
from symbound.render.bands import band_of
from symbound.render.displays import equations, fitted_lines, shortened, stacked
from symbound.render.documents.answer import Answer, Finding, key_of, limit_of
from symbound.render.documents.argument import own_steps
from symbound.render.documents.page import INDENT, floating_figure, preamble, set_in
from symbound.render.entries import Entry, still_open
from symbound.render.explanation import (
    ASSUMING_MORE,
    disclosure,
    disclosure_of,
    errata_of,
    limited_by,
    premises_of,
    said_by,
    worth_telling,
)
from symbound.render.headlines import Headline
from symbound.render.markup import AsText, Latex, capitalised
from symbound.render.steps import Writer, full_stop, itemized
from symbound.render.styles import Style
from symbound.render.tables.sheet import Sheet
from symbound.render.tables.table import formula_sheet
from symbound.symbols import STABILITIES, declaration, symbol
from symbound.theory.assumption import State
from symbound.theory.bounds import Bound
from symbound.theory.derived import Result
from symbound.theory.facts.chains import Step
from symbound.theory.facts.claims import LIMITS_THEOREMS, GapLimit
from symbound.theory.formulas.resolution import fresh_name
from symbound.theory.prose import alphabetical, listed, named, plain
from symbound.theory.search.derivation import Derivation
from symbound.theory.search.refusal import obstacles_in
from symbound.theory.source import citation_key, references
from symbound.theory.tags import Error

H = TypeVar("H", bound=Hashable)

_GAPS = (
    r"Each bound is on the gap between the risk $R_{\mathrm{gen}}$ and an observed error: the "
    r"training error $R_{\mathrm{emp}}$ or a leave-one-out error $R_{\mathrm{loo}}$. Bounds "
    "against different errors are not comparable. "
)
_OUT_OF_BAG = (
    r"An ensemble also has the out-of-bag error $R_{\mathrm{oob}}$, which tests each point on the "
    "average of the members that omit it. "
)
_YOURS = (
    "The following cannot be checked by calculation, and are yours to vouch for; each derivation "
    "shows which it uses."
)
_SAMPLES = (
    r"$D$ is the sample, $D^{\setminus i}$ lacks its $i$th point, and $D^{i}$ has that point "
    r"replaced. $f_D$ is the fitted predictor, $\ell$ the loss and $r$ the seed."
)
# The opening is set close, so that the figure may follow on the first page.
_CLOSE = r"\setlength{\parskip}{0.3em}" + "".join(
    rf"\setlength{{\{side}display{kind}skip}}{{0.2em}}"
    for side in ("above", "below")
    for kind in ("", "short")
)


@dataclass(frozen=True)
class Values:
    """The numbers of a report, as far as it has any."""

    waiting: Mapping[tuple[str, ...], list[str]] = field(default_factory=dict)  # as names_to_bind
    leading: Sheet | None = None
    every: Sheet | None = None  # if that has more rows
    caption: str = ""  # of the figure
    has_more: bool = False  # whether values.csv has more rows than ``leading``
    band: bool = False


def document(answer: Answer, values: Values, page: Style) -> str:
    """The whole .tex file."""
    return _joined([preamble(page), *_Article(answer, values, page).paragraphs()])


def refusal_document(found: Derivation, page: Style) -> str:
    """The whole .tex file, when no bound applies."""
    markup = Latex(0.9 * (page.ems - INDENT))
    opening = [preamble(page), *disclosure(found.rejected), _setting(found, markup)]
    return _joined([*opening, r"\section{Why no bound applies}", *_refusals(found, markup)])


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join([*filter(None, paragraphs), "\\end{document}\n"])


class _Prose(Latex):
    def __init__(self, width: float, taken: Iterable[str]) -> None:
        super().__init__(width)
        self._taken = set(taken)

    def math(self, expr: sp.Basic) -> str:
        """In a narrow column, a long formula takes lines of its own, and letters if it must."""
        if (inside := super().math(expr)).startswith("$"):
            return inside
        self._taken |= names_in(expr)
        short, definitions = shortened([expr], self.width, self._taken)
        small = {}  # since the tables and the displays make up capitals of their own
        for letter, _ in definitions:
            small[letter] = symbol(name := fresh_name("w", self._taken))
            self._taken.add(name)
        first, *meanings = (
            rf"$\displaystyle {stacked(fitted_lines(each.xreplace(small), self.width), '[t]')}$"
            for each in (*short, *equations(definitions))
        )
        return first + (f" (where {listed(meanings)})" if meanings else "")


class _Article:
    """Writes in reading order, and remembers what it has said."""

    def __init__(self, answer: Answer, values: Values, page: Style) -> None:
        self.answer, self.values, self.page = answer, values, page
        self.results = _results([*answer.leading, *answer.others])
        self.limits = _limits(answer.leading) if values.band else []
        self.writer = Writer([*self.results, *self.limits], page.ems - INDENT)
        taken = [name for each in self.results for name in each.all_names]
        self.markup = _Prose(0.9 * (page.ems - INDENT), taken)
        self.heading = Latex(0.6 * self.markup.width)  # whose type is large and bold
        self.numbers: dict[Step, int] = {}
        self.told: set[Hashable] = set()

    def paragraphs(self) -> Iterator[str]:
        answer = self.answer
        yield from self._opening()
        yield from self._values()
        yield r"\section{Assumptions and notation}"
        errors = {each.error for each in self.results if isinstance(each, Bound)}
        gaps = _GAPS * isinstance(self.results[0], Bound) + _OUT_OF_BAG * (Error.OOB in errors)
        yield _in_users_letters(gaps + _YOURS)
        yield from self._assumptions(answer.leading)
        yield r"\section{Derivations}"
        yield _in_users_letters(_SAMPLES)
        if answer.findings[0].entry.contender and answer.findings[1:]:
            yield "A step that holds for several of the algorithms is given under the first."
        yield from self._derivations(answer.leading)
        yield from self._lower_limits()
        yield from self._errata(answer.leading, "Errata")
        yield references(x for each in (*self.results, *self.limits) for x in each.sources)
        yield r"\appendix"
        if answer.others:
            yield r"\clearpage{\LARGE Appendix\par}"
            yield from self._every_bound()
            yield r"\section{The other derivations}"
            yield from self._assumptions(answer.others, "These too are yours to vouch for.")
            yield from self._derivations(answer.others)
            yield from self._errata(answer.others, "Errata for the other bounds")
        yield from self._ids()

    def _new(self, things: Iterable[H]) -> list[H]:
        new = [each for each in dict.fromkeys(things) if each not in self.told]
        self.told.update(new)
        return new

    def _opening(self) -> Iterator[str]:
        answer, markup = self.answer, self.markup
        if isinstance(answer.shown, Derivation):
            yield _setting(answer.shown, markup)
        losses = {_loss_of(each.entry) for each in answer.findings if each.entry.contender}
        if len(losses) == 1 and (shared := self._new(filter(None, losses))):
            yield rf"\textbf{{Loss:}} {_code(shared[0], markup)}"
        headlines = [each.headline for each in answer.findings if each.headline]
        has_values = any(each.value is not None for each in headlines)
        if answer.settings:
            start = "The bounds are chosen and evaluated at" if has_values else "Here"
            yield markup.sentence(f"{start} {answer.settings}.")
        yield r"\begingroup" + _CLOSE
        for claim, alike in groupby(answer.findings, lambda x: _result(x.entry).describe()):
            yield rf"\medskip\emph{{{markup.sentence(claim)}:}}\par\nopagebreak"
            yield from map(self._finding, alike)
        notes = self._new(answer.notes)
        notes += ["Values are rounded up."] * has_values
        notes += ["An order is in `m`, with all else constant."] * any(
            each.rate for each in headlines
        )
        if count := len(answer.others):
            notes.append(f"The appendix has {count} more bound{'s' * (count > 1)}.")
        if answer.omitted and isinstance(answer.shown, Derivation):
            notes.append(f"The file formulas.tex has all {len(answer.shown)}.")
        if self.values.leading is None:
            missing = {name for names in self.values.waiting for name in names}
            notes.append(plain(f"For a table of values and a figure, bind {named(missing)}."))
        if self.limits:
            notes.append(f"A lower limit {LIMITS_THEOREMS}, and is rounded down. {ASSUMING_MORE}")
        notes += disclosure_of([*self.results, *self.limits])
        yield rf"\smallskip\small {markup.sentence(' '.join(notes))}\par\endgroup"

    def _finding(self, finding: Finding) -> str:
        entry, headline, markup = finding.entry, finding.headline, self.markup
        result = _result(entry)
        name = markup.text(result.readers_name)
        lines = []
        if entry.contender:
            is_named = not all(isinstance(part, AsText) for part in entry.label)
            title = rf"\textbf{{{self.heading.label(entry.label)}:}} " * is_named
            loss = "" if _loss_of(entry) in self.told else _loss_of(entry)
            algorithm = _code(result.algorithm, markup)
            lines.append(title + algorithm + f", loss {_code(loss, markup)}" * bool(loss))
        else:
            name = rf"\textbf{{{'Best: ' * bool(headline and headline.is_best)}{name}}}"
        if headline is None:
            return "\\\\*\n".join([*lines, _said(f"no bound holds here: {finding.remark}", markup)])
        clauses = [*_figures(headline, markup), markup.sentence(finding.remark)]
        clauses += [
            markup.text(plain(f"for a value, bind {named(names)}"))
            for names, labels in self.values.waiting.items()
            if self.values.leading and headline.value is None and key_of(entry) in labels
        ]
        clauses += [_floor(finding, markup)] if self.values.band else []
        if conditions := still_open(result):
            name += markup.sentence(f", if {listed(conditions)}")
        figures = "; ".join(filter(None, clauses))
        lines += [name, *[f"{capitalised(figures)}."] * bool(figures)]
        return "\\\\*\n".join(lines) + "\n" + self.writer.statement(result.statement)

    def _values(self) -> Iterator[str]:
        if self.values.caption:
            yield floating_figure(self.markup.sentence(self.values.caption))
        if sheet := self.values.leading:
            caution = ["Another bound may be smaller; see values.csv."] * self.values.has_more
            yield self._table(replace(sheet, notes=(*sheet.notes, *caution)))

    def _lower_limits(self) -> Iterator[str]:
        markup = self.markup
        if self.limits:
            yield r"\section{Lower limits}"
            yield f"Each {LIMITS_THEOREMS}: some learner with the premises has a gap this large."
        for limit in self.limits:
            learners = (
                f"{markup.sentence(step.fact.learner)} {self._cited(step)}"
                for step in own_steps(limit)
                if step.theorem and isinstance(step.fact, GapLimit)
            )
            algorithm = f", for {_code(limit.algorithm, markup)}" * bool(
                self.answer.findings[0].entry.contender
            )
            conditions = still_open(limit)
            caveat = f" ({limit.status.caveat})" * bool(limit.status.caveat)
            yield "\n".join([
                rf"\textbf{{{markup.text(limit.readers_name)}}}{algorithm}.",
                markup.sentence(f"They are: {'; '.join(premises_of(limit))}."),
                markup.text(f"Against the {limit.against}{caveat},"),
                f"it is set by {'; or by '.join(learners)}.",
                markup.sentence(f"If {listed(conditions)}, then") if conditions else "Then",
                self.writer.statement(limit.statement),
            ])  # fmt: skip

    def _table(self, sheet: Sheet) -> str:
        notes = tuple(each for each in sheet.notes if each not in self.answer.notes)
        return set_in(self.page, replace(sheet, notes=notes, stands_alone=False))

    def _every_bound(self) -> Iterator[str]:
        if not isinstance(self.answer.shown, Derivation):
            return
        yield r"\section{The bounds side by side}"
        kinds = [each.against for each in self.results]
        # A letter means in the table what it does in the derivations.
        found: Any = sorted(self.results, key=lambda each: kinds.index(each.against))
        sheet = formula_sheet(found)
        short = {each.expr: self.writer.short[each.statement].rhs for each in found}
        sheet = sheet.with_formulas([short[each] for each in sheet.formulas])
        yield self._table(replace(sheet, defined=tuple(self.writer.definitions)))
        if self.values.every:
            yield self._table(self.values.every)
        others = {each.label for each in _results(self.answer.others)}
        for names, labels in self.values.waiting.items() if self.values.leading else ():
            if rest := [each for each in labels if each in others]:
                yield self.markup.text(plain(f"For values of {listed(rest)}, bind {named(names)}."))

    def _assumptions(self, entries: Sequence[Entry], opening: str = "") -> Iterator[str]:
        algorithms = {entry.contender: entry.label for entry in entries}
        items = []
        makers: dict[str, dict[Any, None]] = {}
        for entry in entries:
            for clause in _assumed([entry], State.YOURS):
                if self._new([(clause, entry.contender)]):
                    makers.setdefault(clause, {})[entry.contender] = None
        for clause, whose in makers.items():
            is_shared = None in whose or len(whose) == len(self.answer.findings)
            names = "; ".join(self.markup.label(algorithms[each]) for each in whose)
            items.append(_said(clause, self.markup) + rf" \emph{{({names})}}" * (not is_shared))
        yield opening * bool(items)
        yield itemized(items)
        meanings = self._new(
            f"`{name}{'(m)' * (name in STABILITIES)}` is {declared.meaning}"
            for name in alphabetical({name for x in entries for name in _letters(_result(x))})
            if (declared := declaration(name))
        )
        yield self.markup.sentence(f"In the formulas, {'; '.join(meanings)}.") * bool(meanings)

    def _derivations(self, entries: Sequence[Entry]) -> Iterator[str]:
        markup = self.markup
        for contender, members in groupby(entries, lambda entry: entry.contender):
            own = list(members)
            title = "Steps that the bounds rest on"
            title = self.heading.label(contender.label) if contender else title
            steps = [*self._steps(own)]
            if contender or any(steps):
                yield from (rf"\subsection{{{title}}}", *steps)
            kinds = groupby(own, lambda x: (x.heading, _result(x).describe()))
            for (heading, claim), alike in kinds:
                bounds = _results(alike)
                yield "" if contender else rf"\subsection{{{markup.text(heading)}}}"
                start = "Taken one at a time, these hold" if bounds[1:] else "This holds"
                yield markup.sentence(f"{start} {claim[0].lower()}{claim[1:]}.")
                yield from map(self._derivation, bounds)

    def _steps(self, entries: Sequence[Entry]) -> Iterator[str]:
        """Those that have no number yet. The numbers run on through the document."""
        new = self._new(step for each in _results(entries) for step in _split(each)[0])
        # What is given comes first; the rest keep their order, so no step precedes its premises.
        new.sort(key=lambda step: step.theorem is not None)
        self.numbers |= {step: n for n, step in enumerate(new, len(self.numbers) + 1)}
        yield itemized(map(self._step, new))
        if checked := self._new((x, entries[0].contender) for x in _assumed(entries, State.HOLDS)):
            yield "These side conditions were checked, and hold."
            yield itemized(_said(each, self.markup) for each, _ in checked)

    def _step(self, step: Step) -> str:
        name = self.markup.text(step.theorem.readers_name if step.theorem else step.heading)
        said = rf"[{self.numbers[step]}.] \emph{{{name}}}: {self.markup.sentence(said_by(step))}"
        if step.statement is None:
            return full_stop(said)
        return f"{said},\n{self.writer.statement(step.statement)}"

    def _derivation(self, result: Result) -> str:
        markup = self.markup
        before, last, after = _split(result)
        steps = _ranges(self.numbers[step] for step in before)
        start = (
            f"Apply {self._cited(last)}{f' to {steps}' * bool(steps)}" if last else f"Take {steps}"
        )
        remarks = [markup.sentence(step.describe()) for step in after if step.theorem is None]
        conditions = still_open(result)
        sentences = [
            rf"\textbf{{{markup.text(capitalised(result.readers_name))}.}}",
            f"{', then '.join([start, *remarks])}.",
            *(f"This chain is {self._cited(step)}." for step in after if step.theorem),
            markup.sentence(f"If {listed(conditions)}, then") if conditions else "Then",
        ]
        return "\n".join([*sentences, self.writer.statement(result.statement)])

    def _cited(self, step: Step) -> str:
        theorem = step.theorem
        assert theorem is not None
        place = theorem.location or theorem.known_as or theorem.id.partition(":")[2]
        return rf"\cite[{{{self.markup.text(place)}}}]{{{citation_key(theorem.source)}}}"

    def _errata(self, entries: Sequence[Entry], title: str) -> Iterator[str]:
        here = {theorem.id for each in _results(entries) for theorem in each.theorems}
        used = {theorem.id: theorem for each in self.results for theorem in each.theorems}
        errata = errata_of(used.values())
        if new := self._new(erratum for erratum, ids in errata.items() if here.intersection(ids)):
            yield rf"\section{{{title}}}"
            yield from self._new(
                ["Where the sources as printed differ from what is used here, or need a caution."]
            )
            markup = self.markup
            names = (markup.text("; ".join(used[id].readers_name for id in errata[x])) for x in new)
            yield itemized(
                rf"\emph{{{name}}}. {markup.sentence(erratum.describe())}"
                for name, erratum in zip(names, new, strict=True)
            )

    def _ids(self) -> Iterator[str]:
        """What a program calls each bound, and each theorem on the way to one."""
        markup = self.markup
        used = dict.fromkeys(theorem for each in self.results for theorem in each.theorems)
        ids = dict.fromkeys((each.readers_name, each.label) for each in self.results if each.ids)
        ids |= dict.fromkeys(
            (x.readers_name, x.id if x.location in x.readers_name else x.citation)
            for x in used
            if not any(x.readers_name == each.readers_name for each in self.results)
        )
        if items := [f"{markup.text(x)}: {_code(id, markup)}" for x, id in ids if x != id]:
            yield r"\section{Names and ids}"
            yield rf"{{\small {itemized(items)}}}"
        if unseen := [each.id for each in used if each.consulted in (PRINT_NOT_SEEN, OCR_ONLY)]:
            yield markup.text(f"Not checked against print: {listed(unseen)}.")


def _result(entry: Entry) -> Result:
    assert isinstance(entry.formula, Result)
    return entry.formula


def _results(entries: Iterable[Entry]) -> list[Result]:
    return list(map(_result, entries))


def _loss_of(entry: Entry) -> str:
    return str(_result(entry).loss or "")


def _letters(result: Result) -> frozenset[str]:
    """Those of the bound, and of the steps before any name was set."""
    return result.unbound | result.general.unbound


def _figures(headline: Headline, markup: Latex) -> Iterator[str]:
    """Its value, its rate and its sample size, as far as it has them."""
    if (value := headline.value) is not None:
        number = format_number(value, len(value.as_tuple().digits), style="latex")
        yield f"value ${number}$" + " (vacuous)" * bool(headline.bound.is_vacuous())
    yield from map(markup.sentence, headline.prospects())


def _limits(entries: Iterable[Entry]) -> list[Result]:
    return _results(limit for entry in entries if (limit := band_of(entry).limit))


def _floor(finding: Finding, markup: Latex) -> str:
    """The value of its lower limit, and the sample size that this makes necessary."""
    limit, headline = limit_of(finding), finding.headline
    if limit is None or headline is None or (theorem := limited_by(limit)) is None:
        return "no lower limit is known"
    floor = Headline(limit, False, headline.gap)
    if (value := floor.value) is None:
        return ""
    number = format_number(value, len(value.as_tuple().digits), style="latex")
    said = f"lower limit ${number}$ under the premises of {markup.text(theorem.readers_name)}"
    size = floor.sample_size if headline.sample_size is not None else None
    return said + (
        markup.sentence(f", from which alone `m >= {size}` is necessary")
        if isinstance(size, int)
        else ""
    )


def _setting(found: Derivation, markup: Latex) -> str:
    chosen = ", taken as the natural one" if found.loss_was_chosen else ""
    return (
        rf"\textbf{{Algorithm:}} {_code(found.algorithm, markup)}\\ "
        rf"\textbf{{Loss:}} {_code(found.loss, markup)}{chosen}"
    )


def _code(value: object, markup: Latex) -> str:
    return rf"\texttt{{{Latex(markup.width / 2).text(str(value))}}}"


def _in_users_letters(latex: str) -> str:
    return re.sub(r"\$[^$]*\$", lambda math: phrase_latex(math[0]), latex)


def _assumed(entries: Iterable[Entry], state: State) -> list[str]:
    return [x.describe() for each in entries for x in each.formula.assumptions if x.state is state]


def _said(clause: str, markup: Latex) -> str:
    return full_stop(markup.sentence(capitalised(clause)))


def _split(result: Result) -> tuple[Sequence[Step], Step | None, Sequence[Step]]:
    """The steps before the last theorem, that theorem's, and the remarks after it."""
    steps = result.steps
    if own := [i for i, step in enumerate(steps) if step.theorem and step.theorem.id == result.id]:
        return steps[: own[-1]], steps[own[-1]], steps[own[-1] + 1 :]
    # A stability may be given, and then no theorem ends its chain.
    return [x for x in steps if x.fact], None, [x for x in steps if not x.fact]


def _ranges(numbers: Iterable[int]) -> str:
    ordered = sorted(set(numbers))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda x: x[1] - x[0])]
    shown = [x for run in runs for x in ([f"{run[0]}--{run[-1]}"] if run[2:] else map(str, run))]
    return f"step{'s' * (len(ordered) > 1)} {listed(shown)}" if shown else ""


def _refusals(found: Derivation, markup: Latex) -> Iterator[str]:
    """First what the algorithm or the loss itself says, and then what each theorem lacks."""
    by_need: dict[str, list[str]] = {}
    for theorem, why in worth_telling(found.refusals).items():
        by_need.setdefault(why.describe(), []).append(theorem.id)
    yield " ".join(_said(each, markup) for each in obstacles_in(found.refusals.values()))
    yield "Each theorem lacks a premise, or one of its conditions fails."
    yield itemized(
        rf"\emph{{{markup.text(', '.join(ids))}}}: {full_stop(markup.sentence(need))}"
        for need, ids in by_need.items()
    )
