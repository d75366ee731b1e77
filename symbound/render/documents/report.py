"""A folder with everything that was derived: a document, its tables, a figure and BibTeX."""

import os
import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from symbound.errors import InputError, SymboundError
from symbound.expressions import names_in
from symbound.printing.letters import one_page
from symbound.progress import working
from symbound.render import files, grids
from symbound.render.documents.article import document, embedded
from symbound.render.documents.folder import renew
from symbound.render.documents.report_figure import SIZES, figure_of, knows_m
from symbound.render.entries import (
    bound_entries,
    by_kind,
    entries_of,
    unbound_names,
)
from symbound.render.markup import Latex
from symbound.render.styles import ARTICLE
from symbound.render.tables.table import Table, formula_sheet, tabulate
from symbound.symbols import STABILITIES
from symbound.theory.bounds import Bound
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.formulas.resolution import expressions_of, reachable, relevant
from symbound.theory.prose import listed, named, plain
from symbound.theory.search.derivation import Derivation
from symbound.theory.source import bibtex

_LATEX_SECONDS = 120
_NAMES = (
    "report.pdf", "report.log", "report.tex", "formulas.tex", "values.tex", "values.csv",
    "figure.pdf", "references.bib",
)  # fmt: skip
_FIGURE = r"""\begin{center}
\includegraphics[width=\linewidth,height=0.62\textheight,keepaspectratio]{./figure.pdf}\par\nopagebreak
\small %s
\end{center}"""


def report(
    found: Derivation, directory: files.PathLike, at: At = None, **bindings: Any
) -> list[Path]:
    """Write report.tex, its tables, its figure and references.bib; and report.pdf, given pdflatex.

    The values and the figure are of the bounds whose names are all bound, and the document says
    what the rest need.

    Parameters
    ----------
    found : Derivation
        What ``derive`` returned.
    directory : str or path
        The folder to write in, which is made if it is missing. A file in the way that is not an
        earlier report's is renamed, with a warning.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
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
    written, notes, _ = write_report(found, directory, by_name(at, bindings))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return written


def write_report(
    found: Derivation, directory: files.PathLike, bindings: Mapping[str, Any]
) -> tuple[list[Path], list[str], list[Path]]:
    """The files written, a sentence for each that was renamed to make way, and those removed."""
    if not isinstance(found, Derivation):
        raise InputError(f"a report needs what derive returns, not a {type(found).__name__}")
    folder = files.to_path(directory)
    files.check_writable(folder / "report.tex")
    fixed, axes = _split(found, bindings)
    names = [bound.all_names for bound in found] + list(
        map(names_in, expressions_of(fixed).values())
    )
    with one_page(frozenset().union(*names)):
        contents = _contents(found, fixed, axes) if len(found) else {"report.tex": document(found)}
    with working("Typesetting"):
        pdf, log = _typeset(contents)
    if pdf or log:
        contents |= {"report.pdf": pdf} if pdf else {"report.log": log}
    with files.reported(folder):
        unwanted = [folder / x for x in _NAMES if x not in contents and (folder / x).is_file()]
        kept = renew(folder, contents, _NAMES)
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


def names_to_bind(found: Derivation, at: At = None) -> dict[tuple[str, ...], list[str]]:
    """The labels of the bounds that a report would give no values for, by the names they need."""
    return _sorted_out(found, *_split(found, by_name(at, {})))[1]


def _split(
    found: Derivation, bindings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, grids.Axis]]:
    fixed, axes = grids.split(bindings, pairs_are_ranges=True)
    if "m" not in bindings and knows_m(found, fixed) and not any("m" in x.bindings for x in found):
        axes = {**axes, "m": SIZES}
    return fixed, axes


def _sorted_out(
    found: Derivation, fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis]
) -> tuple[list[Bound], dict[tuple[str, ...], list[str]]]:
    """The bounds that can be tabulated; and the labels of the rest, by the names that they need."""
    if not len(found):
        return [], {}
    rows = zip(*bound_entries(entries_of(found), fixed, grids.points_of(axes, axes)), strict=True)
    ready, has_values = [], False
    waiting: dict[tuple[str, ...], list[str]] = {}
    for bound, row in zip(by_kind(found), rows, strict=True):
        if names := unbound_names(row):
            waiting.setdefault(tuple(names), []).append(bound.label)
        else:
            ready.append(bound)
            has_values |= not row[0][0].failure
    return ready if has_values else [], waiting


def _known_to(
    bounds: list[Bound], fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis]
) -> tuple[dict[str, Any], dict[str, grids.Axis]]:
    """The bindings, but for those of names that only the other bounds have."""
    names = {name for bound in bounds for name in bound.all_names}
    names.update(*(names_in(value) for axis in axes.values() for value in axis))
    known = reachable(names, fixed)
    return relevant(names, fixed), {name: axis for name, axis in axes.items() if name in known}


def _contents(
    found: Derivation, fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis]
) -> dict[str, str | bytes]:
    extras: dict[str, str | bytes] = {}
    markup = Latex(30)
    ready, waiting = _sorted_out(found, fixed, axes)
    if not ready:
        shown = _under(found, fixed)
        missing = {name for names in waiting for name in names}
        values = [markup.text(plain(f"For a table of values and a figure, bind {named(missing)}."))]
    else:
        # With their values in a table of their own, constants say more as letters.
        shown = _under(
            found,
            {
                n: x
                for n, x in fixed.items()
                if not getattr(x, "is_number", False) or n in STABILITIES
            },
        )
        fixed, axes = _known_to(ready, fixed, axes)
        numbers = tabulate(ready, fixed, axes)
        extras = {"values.tex": numbers.latex(), "values.csv": numbers.csv()}
        values = [embedded(numbers._sheet)]
        for names, labels in waiting.items():
            values.append(
                markup.text(plain(f"For values of {listed(labels)}, bind {named(names)}."))
            )
        if figure := figure_of(ready, fixed, axes, ARTICLE):
            extras["figure.pdf"], caption = figure
            values.insert(0, _FIGURE % markup.sentence(caption))
    return {
        "report.tex": document(shown, values),
        "formulas.tex": Table(formula_sheet(shown)).latex(),
        **extras,
        "references.bib": bibtex(found.sources),
    }


def _under(found: Derivation, fixed: Mapping[str, Any]) -> Derivation:
    """The derivation under those of the bindings that do not wait for a list's values."""
    return found.under(relevant({name for bound in found for name in bound.all_names}, fixed))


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
