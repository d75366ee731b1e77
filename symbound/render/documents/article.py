"""The text of a report: a LaTeX article that says once whatever its derivations share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symbound.literature.citing import OCR_ONLY, PRINT_NOT_SEEN
from symbound.printing.respelling import phrase_latex
from symbound.render.entries import by_kind, still_open
from symbound.render.explanation import disclosure, disclosure_of
from symbound.render.markup import Latex, capitalised
from symbound.render.steps import Writer, full_stop, itemized
from symbound.render.tables.booktabs import latex
from symbound.render.tables.sheet import Sheet
from symbound.render.tables.table import formula_sheet
from symbound.symbols import STABILITIES, declaration
from symbound.theory.assumption import State
from symbound.theory.bounds import Bound
from symbound.theory.facts.chains import Step
from symbound.theory.prose import alphabetical, listed
from symbound.theory.search.derivation import Derivation
from symbound.theory.search.refusal import obstacles_in
from symbound.theory.source import citation_key, references

_LINE_POINTS = 455
_WIDTH = 41.0  # ems, inside a list
_MARKUP = Latex(0.9 * _WIDTH)
_PREAMBLE = rf"""\documentclass[a4paper]{{article}}
\usepackage[T1]{{fontenc}}
\IfFileExists{{lmodern.sty}}{{\usepackage{{lmodern}}}}{{}}
\usepackage{{amsmath,amssymb,booktabs,graphicx}}
\usepackage[textwidth={_LINE_POINTS}pt,vmargin=2.5cm]{{geometry}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{0.5\baselineskip}}
\raggedright
\raggedbottom
\begin{{document}}
{{\LARGE Generalization bounds from stability\par}}"""


def document(found: Derivation, values: Sequence[str] = ()) -> str:
    """The whole .tex file, given the paragraphs about values."""
    owed = disclosure_of(found) if len(found) else disclosure(found.rejected)
    parts = [_PREAMBLE, *owed, *_setting(found)]
    if len(found):
        bounds = by_kind(found)
        writer = Writer(bounds, _WIDTH)
        parts += [r"\section{The bounds}", _formulas(found, writer), r"\section{Values}", *values]
        parts += [*_derivations(bounds, writer), _unseen(bounds), references(found.sources)]
    else:
        parts += [r"\section{Why no bound applies}", *_refusals(found)]
    return "\n\n".join([*filter(None, parts), "\\end{document}\n"])


def embedded(sheet: Sheet) -> str:
    """A table as the document shows it."""
    return latex(replace(sheet, stands_alone=False), _LINE_POINTS)


def _formulas(found: Derivation, writer: Writer) -> str:
    """The table, in which a letter means what it does in the derivations."""
    short = [writer.short[bound.statement].rhs for bound in by_kind(found)]
    sheet = replace(formula_sheet(found).with_formulas(short), defined=tuple(writer.definitions))
    return embedded(sheet)


def _setting(found: Derivation) -> Iterator[str]:
    chosen = ", taken as the natural one" if found.loss_was_chosen else ""
    algorithm, loss = (Latex(_WIDTH / 2).text(str(x)) for x in (found.algorithm, found.loss))
    yield (
        rf"\textbf{{Algorithm:}} \texttt{{{algorithm}}}\\ "
        rf"\textbf{{Loss:}} \texttt{{{loss}}}{chosen}"
    )
    if not len(found):
        return
    yield r"\section{Assumptions and notation}"
    yield _in_users_letters(
        r"Each bound is on the gap between the risk $R_{\mathrm{gen}}$ and an observed error: the "
        r"training error $R_{\mathrm{emp}}$ or a leave-one-out error $R_{\mathrm{loo}}$. Bounds "
        "against different errors are not comparable. The following cannot be checked by "
        "calculation, and are yours to vouch for; each derivation shows which it uses."
    )
    yield itemized(map(_said, _assumed(found, State.YOURS)))
    names = alphabetical({name for bound in found for name in bound.unbound})
    meanings = [
        f"`{name}{'(m)' * (name in STABILITIES)}` is {declared.meaning}"
        for name in names
        if (declared := declaration(name))
    ]
    yield _MARKUP.sentence(f"In the formulas, {'; '.join(meanings)}.") if meanings else ""


def _in_users_letters(latex: str) -> str:
    return re.sub(r"\$[^$]*\$", lambda math: phrase_latex(math[0]), latex)


def _assumed(bounds: Iterable[Bound], state: State) -> list[str]:
    every = (each for bound in bounds for each in bound.assumptions if each.state is state)
    return list(dict.fromkeys(each.describe() for each in every))


def _said(clause: str) -> str:
    return full_stop(_MARKUP.sentence(capitalised(clause)))


def _derivations(bounds: Sequence[Bound], writer: Writer) -> Iterator[str]:
    shared = list(dict.fromkeys(step for bound in bounds for step in _split(bound)[0]))
    # What is given comes first; the rest keep their order, so no step precedes its premises.
    shared.sort(key=lambda step: step.theorem is not None)
    yield r"\section{Derivations}"
    yield r"\subsection{Steps that the bounds rest on}"
    yield _in_users_letters(
        r"$D$ is the sample, $D^{\setminus i}$ lacks its $i$th point, and $D^{i}$ has that point "
        r"replaced. $f_D$ is the fitted predictor, $\ell$ the loss and $r$ the seed."
    )
    yield itemized(map(writer.step, shared), "enumerate")
    if checked := _assumed(bounds, State.HOLDS):
        yield "These side conditions were checked, and hold."
        yield itemized(map(_said, checked))
    for (against, guarantee), alike in groupby(bounds, lambda x: (x.kind, x.describe())):
        yield rf"\subsection{{Against the {_MARKUP.text(str(against))}}}"
        yield _MARKUP.sentence(
            f"Taken one at a time, these hold {guarantee[0].lower()}{guarantee[1:]}."
        )
        yield from (_derivation(bound, shared, writer) for bound in alike)
    if errata := writer.errata(dict.fromkeys(t for bound in bounds for t in bound.theorems)):
        yield r"\section{Errata}"
        yield "Where the sources as printed differ from what is used above, or need a caution."
        yield itemized(errata)


def _unseen(bounds: Sequence[Bound]) -> str:
    used = dict.fromkeys(theorem for bound in bounds for theorem in bound.theorems)
    ids = [theorem.id for theorem in used if theorem.consulted in (PRINT_NOT_SEEN, OCR_ONLY)]
    return _MARKUP.text(f"Not checked against print: {listed(ids)}.") if ids else ""


def _split(bound: Bound) -> tuple[Sequence[Step], Step, Sequence[Step]]:
    """The steps before the last theorem, that theorem's, and the remarks after it."""
    steps = bound.steps
    last = max(i for i, step in enumerate(steps) if step.theorem and step.theorem.id == bound.id)
    return steps[:last], steps[last], steps[last + 1 :]


def _derivation(bound: Bound, shared: Sequence[Step], writer: Writer) -> str:
    before, last, after = _split(bound)
    numbers = _ranges(shared.index(step) + 1 for step in before)
    remarks = [_MARKUP.sentence(step.describe()) for step in after if step.theorem is None]
    sentences = [
        rf"\textbf{{{_MARKUP.text(bound.label)}.}}",
        f"Apply {', then '.join([_cited(last) + numbers, *remarks])}.",
        *(f"This chain is {_cited(step)}." for step in after if step.theorem),
    ]
    conditions = still_open(bound)
    sentences.append(_MARKUP.sentence(f"If {listed(conditions)}, then") if conditions else "Then")
    return "\n".join([*sentences, writer.statement(bound.statement)])


def _cited(step: Step) -> str:
    theorem = step.theorem
    assert theorem is not None
    place = _MARKUP.text(theorem.location or theorem.id.partition(":")[2])
    return rf"\cite[{{{place}}}]{{{citation_key(theorem.source)}}}"


def _ranges(numbers: Iterable[int]) -> str:
    ordered = sorted(set(numbers))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda x: x[1] - x[0])]
    shown = [x for run in runs for x in ([f"{run[0]}--{run[-1]}"] if run[2:] else map(str, run))]
    return f" to step{'s' * (len(ordered) > 1)} {listed(shown)}" if shown else ""


def _refusals(found: Derivation) -> Iterator[str]:
    """First what the algorithm or the loss itself says, and then what each theorem lacks."""
    by_need: dict[str, list[str]] = {}
    for theorem, why in found.refusals.items():
        by_need.setdefault(why.describe(), []).append(theorem.id)
    yield " ".join(map(_said, obstacles_in(found.refusals.values())))
    yield "Each theorem lacks a premise, or one of its conditions fails."
    yield itemized(
        rf"\emph{{{_MARKUP.text(', '.join(ids))}}}: {full_stop(_MARKUP.sentence(need))}"
        for need, ids in by_need.items()
    )
