"""A folder with everything that was derived: a document, its tables, a figure and BibTeX."""

import os
import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import sympy as sp

from symbound.arguments import flag_or_binding
from symbound.errors import InputError, SymboundError
from symbound.expressions import names_in
from symbound.parsing.reading import Span
from symbound.printing.letters import one_page
from symbound.progress import working
from symbound.render import files, grids
from symbound.render.bands import no_band
from symbound.render.choosing import best_of_each
from symbound.render.comparison import Comparison
from symbound.render.documents.answer import (
    Answer,
    Axes,
    Subject,
    answer_of,
    chosen_point,
    key_of,
    results_of,
)
from symbound.render.documents.article import Values, document, refusal_document
from symbound.render.documents.folder import renew
from symbound.render.documents.page import page_for, set_in
from symbound.render.documents.report_figure import SIZES, figure_of, knows_m
from symbound.render.entries import (
    bound_entries,
    by_kind,
    entries_of,
    unbound_names,
)
from symbound.render.headlines import read_gap
from symbound.render.overview import overview
from symbound.render.styles import Style, read_style
from symbound.render.tables.sheet import Sheet
from symbound.render.tables.table import formula_sheet, require_a_limit, tabulate
from symbound.symbols import STABILITIES
from symbound.theory.bounds import Bound
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.formulas.resolution import expressions_of, reachable, relevant
from symbound.theory.search.derivation import Derivation
from symbound.theory.source import bibtex

_LATEX_SECONDS = 120
FILE_NAMES = (
    "report.pdf", "report.log", "report.tex", "formulas.tex", "values.tex", "values.csv",
    "figure.pdf", "references.bib",
)  # fmt: skip


def report(
    found: Derivation | Comparison,
    directory: files.PathLike,
    at: At = None,
    *,
    gap: Any = None,
    style: str | Style | None = None,
    band: bool = False,
    **bindings: Any,
) -> list[Path]:
    """Write report.tex, its tables, its figure and references.bib; and report.pdf, given pdflatex.

    The first page gives the leading bounds, each with its value, rate and sample size. The values
    and the figure are of the bounds whose names are all bound, and the document says what the rest
    need.

    Parameters
    ----------
    found : Derivation or Comparison
        What ``derive`` or ``compare`` returned.
    directory : str or path
        The folder to write in, which is made if it is missing. A file in the way that is not an
        earlier report's is renamed, with a warning.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    gap : number or str, optional
        The gap that sample sizes are for. By default it is a tenth of the largest loss.
    style : str or Style, optional
        The line width and type size of every file. By default the document fills an A4 page, and
        the tables and the figure are for "article".
    band : bool, default False
        Add each bound's ``lower_limit()``. That limits theorems, not your own learner.
    **bindings : number, str, expression, list or range
        Values for names, as for ``plot``. m runs from 10 to 1e9 unless it is bound.

    Returns
    -------
    list of pathlib.Path
        The files that were written.

    Examples
    --------
    >>> paths = sb.report(sb.derive(sb.knn(k=1), sources="EEP05"), "out", delta=0.05)
    >>> [path.name for path in paths[:5]]
    ['report.tex', 'formulas.tex', 'values.tex', 'values.csv', 'figure.pdf']
    """
    band = flag_or_binding(band, "band", bindings)
    written, notes, _ = write_report(
        found, directory, by_name(at, bindings), gap=gap, style=style, band=band
    )
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return written


def write_report(
    found: Subject, directory: files.PathLike, bindings: Mapping[str, Any], *, gap: Any = None,
    style: str | Style | None = None, band: bool = False,
) -> tuple[list[Path], list[str], list[Path]]:  # fmt: skip
    """The files written, a sentence for each that was renamed to make way, and those removed."""
    if not isinstance(found, Subject):
        raise InputError(
            f"a report needs what derive or compare returns, not a {type(found).__name__}"
        )
    results, gap, venue = results_of(found), read_gap(gap), read_style(style)
    if gap is not None and not all(isinstance(each, Bound) for each in results):
        raise InputError("gap= goes with bounds on the gap; a stability has no sample size")
    if band and not results:
        raise no_band(["no bound applies"])
    page = page_for(None if style is None else venue)
    folder = files.to_path(directory)
    files.check_writable(folder / "report.tex")
    fixed, axes = _split(found, bindings)
    names = [each.all_names for each in results] + [*map(names_in, expressions_of(fixed).values())]
    contents: dict[str, str | bytes]
    with one_page(frozenset().union(*names)):
        if isinstance(found, Derivation) and not results:
            found.under({**fixed, **{name: axis[0] for name, axis in axes.items()}})  # or refuses
            contents = {"report.tex": refusal_document(found, page)}
        else:
            contents = _contents(found, fixed, axes, "m" in bindings, gap, venue, page, band)
    with working("Typesetting"):
        pdf, log = _typeset(contents)
    if pdf or log:
        contents |= {"report.pdf": pdf} if pdf else {"report.log": log}
    with files.reported(folder):
        unwanted = [folder / x for x in FILE_NAMES if x not in contents and (folder / x).is_file()]
        kept = renew(folder, contents, FILE_NAMES)
    notes = [
        f"Kept {path} as {backup}, since it may be yours: a report uses that name"
        for path, backup in kept.items()
    ]
    if log:
        cause = re.search(r"^! *(.*)", log, re.MULTILINE)
        failure = (
            f"{folder / 'report.tex'} was written, but pdflatex made no PDF of it"
            f"{f' ({cause[1].strip()})' if cause else ''}; see {folder / 'report.log'}"
        )
        raise SymboundError(". ".join([failure, *notes]))
    return [folder / name for name in contents], notes, [x for x in unwanted if x not in kept]


def answer_text(found: Subject, bindings: Mapping[str, Any], gap: Any = None) -> str:
    """What the report's first page answers, as plain text for a terminal."""
    if not results_of(found):
        return str(found)
    fixed, axes = _split(found, bindings)
    has_values = _sorted_out(found, fixed, axes)[0] is not None
    here = chosen_point(found, fixed, _asked(axes, has_values or "m" in bindings))
    if isinstance(found, Comparison):
        return str(tabulate(found, here, {}, rates=True))
    return overview(found.under(here), read_gap(gap), "formulas.tex has all {count} bounds.")


def names_to_bind(found: Subject, at: At = None) -> dict[tuple[str, ...], list[str]]:
    """The bounds or algorithms that a report would give no values for, by the names they need."""
    return _sorted_out(found, *_split(found, by_name(at, {})))[1] if results_of(found) else {}


def _split(found: Subject, bindings: Mapping[str, Any]) -> tuple[dict[str, Any], Axes]:
    fixed, axes = grids.split(bindings, pairs_are_ranges=True)
    every = results_of(found)
    if "m" not in bindings and knows_m(every, fixed) and not any("m" in x.bindings for x in every):
        axes = {**axes, "m": SIZES}
    return fixed, axes


def _asked(axes: Axes, with_m: bool) -> Axes:
    """The usual range of m is only for values: with none to give, the answer leaves m a letter."""
    return {name: axis for name, axis in axes.items() if with_m or name != "m"}


def _sorted_out(
    found: Subject, fixed: Mapping[str, Any], axes: Axes
) -> tuple[Any, dict[tuple[str, ...], list[str]]]:
    """What can be tabulated, if anything; and the labels of the rest, by the names they need."""
    columns, _ = best_of_each(bound_entries(entries_of(found), fixed, grids.points_of(axes, axes)))
    is_comparison = isinstance(found, Comparison)
    members = found.contenders if isinstance(found, Comparison) else by_kind(found)
    ready: list[Any] = []
    has_values = False
    waiting: dict[tuple[str, ...], list[str]] = {}
    for member, row in zip(members, zip(*columns, strict=True), strict=True):
        entry, _ = row[0]
        if names := unbound_names(row):
            waiting.setdefault(tuple(names), []).append(key_of(entry))
        else:
            ready.append(member)
            has_values |= not entry.failure
    return (Comparison(tuple(ready)) if is_comparison else ready) if has_values else None, waiting


def _known_to(
    subject: Any, fixed: Mapping[str, Any], axes: Axes
) -> tuple[Any, dict[str, Any], Axes]:
    """The subject and the bindings, but for those of names that only the other bounds have."""
    names = {name for each in results_of(subject) for name in each.all_names}
    names.update(*(names_in(value) for axis in axes.values() for value in axis))
    known = reachable(names, fixed)
    return subject, relevant(names, fixed), {n: axis for n, axis in axes.items() if n in known}


def _contents(
    found: Subject, fixed: Mapping[str, Any], axes: Axes, is_m_given: bool, gap: sp.Expr | None,
    style: Style, page: Style, band: bool,
) -> dict[str, str | bytes]:  # fmt: skip
    ready, waiting = _sorted_out(found, fixed, axes)
    # With their values in a table of their own, constants say more as letters.
    in_formulas = {
        name: value
        for name, value in fixed.items()
        if ready is None or name in STABILITIES or not getattr(value, "is_number", False)
    }
    answer = answer_of(found, fixed, _asked(axes, is_m_given or bool(ready)), in_formulas, gap)
    values = Values(waiting, band=band)
    formulas = _formulas(answer, band)
    if band and ready is None:
        require_a_limit(formulas)
    extras: dict[str, str | bytes] = {}
    if ready is not None:
        numbers = tabulate(*_known_to(ready, fixed, axes), band=band)
        if band:
            require_a_limit(numbers._sheet)
        extras = {"values.tex": set_in(style, numbers._sheet), "values.csv": numbers.csv()}
        values = replace(values, leading=numbers._sheet)
        if isinstance(ready, list):
            labels = map(key_of, answer.leading)
            few = [bound for label in labels for bound in ready if bound.label == label]
            if 0 < len(few) < len(ready):
                sheet = tabulate(*_known_to(few, fixed, _thinned(axes, page)), band=band)._sheet
                told = {*map(key_of, (*answer.leading, *answer.others))}
                every = [bound for bound in ready if bound.label in told]
                ready, values = few, replace(values, leading=sheet, has_more=True)
                if len(few) < len(every):
                    more = tabulate(*_known_to(every, fixed, axes), band=band)
                    values = replace(values, every=more._sheet)
        if figure := figure_of(*_known_to(ready, fixed, axes), style, band):
            extras["figure.pdf"], caption = figure
            values = replace(values, caption=caption)
    cited = [*found.sources, *(formulas.sources if band else ())]
    return {
        "report.tex": document(answer, values, page),
        "formulas.tex": set_in(style, formulas),
        **extras,
        "references.bib": bibtex(dict.fromkeys(cited)),
    }


def _thinned(axes: Axes, page: Style) -> Axes:
    """Of a range of m, about as many sizes as one line holds. The appendix has them all."""
    if not isinstance(span := axes.get("m"), Span):
        return axes
    sizes, steps = grids.round_values(span, True), max(2, int(page.ems / 9) - 1)
    places = {round(n * (len(sizes) - 1) / steps) for n in range(steps + 1)}
    return {**axes, "m": [sizes[place] for place in sorted(places)]}


def _formulas(answer: Answer, band: bool) -> Sheet:
    """Every bound of a derivation, or the one that leads for each algorithm of a comparison."""
    shown: Any = answer.shown
    sheet = formula_sheet(shown, band)
    if isinstance(shown, Derivation) or (
        not (answer.others or answer.omitted) and len(answer.leading) == len(sheet.rows)
    ):
        return sheet
    least = [f"Each formula is its algorithm's least at {answer.settings}."] * bool(answer.settings)
    return replace(sheet, notes=tuple(dict.fromkeys([*sheet.notes, *least, *answer.notes])))


def _typeset(contents: Mapping[str, str | bytes]) -> tuple[bytes, str]:
    """The PDF, or else the log of the failure; neither, if there is no pdflatex."""
    if (program := shutil.which("pdflatex")) is None:
        return b"", ""
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    # Whatever the environment says, TeX then writes here, and looks here first for what it reads.
    options.append("-output-directory=.")
    contents = {**contents, "report.aux": ""}
    with tempfile.TemporaryDirectory(prefix="symbound-") as name:
        folder = Path(name)
        files.write_files({folder / each: content for each, content in contents.items()})
        try:
            for draft in (["-draftmode"], []):  # the first pass only collects the citations
                run = subprocess.run(
                    [os.path.abspath(program), *options, *draft, "./report.tex"],
                    cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT, timeout=_LATEX_SECONDS, check=False,
                    env={"SOURCE_DATE_EPOCH": "0", **os.environ},
                )  # fmt: skip
                if run.returncode:
                    return b"", run.stdout.decode(errors="replace") or f"! exit {run.returncode}"
            return (folder / "report.pdf").read_bytes(), ""
        except (OSError, subprocess.TimeoutExpired) as error:
            return b"", f"! {error}\n"
