"""``table``, ``plot``, ``report`` and ``compare``."""

import re
from collections.abc import Mapping, Sequence
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import symbound as sb
from symbound.bootstrap.law.distribution import Occupancy
from symbound.cli.answers import not_bound
from symbound.cli.derive import require_bounds
from symbound.cli.output import print_lines, width, wrapped
from symbound.cli.subjects import A_SUBJECT, AN_ALGORITHM, Choice, is_theorem, read_subject
from symbound.cli.theorem_file import declared
from symbound.cli.words import Words
from symbound.errors import InputError
from symbound.parsing.calls import parse_call
from symbound.render import files, grids
from symbound.render.documents.report import FILE_NAMES, answer_text, names_to_bind, write_report
from symbound.render.markup import Cited
from symbound.theory.formulas.given_bindings import by_name
from symbound.theory.prose import listed, named, plain
from symbound.theory.search.derivation import Derivation

_FORMAT_IS_FOR_PRINTING = "--format is for standard output; the suffix of a file sets its format"
_OPTIONS = {
    "table": ("style", "band", "notes", "digits", "rates", "caption", "label"),
    "figure": ("style", "band", "notes", "title", "panels", "colours", "legend"),
    "report": ("style", "band", "gap"),
}


def marked(text: str | None, tex: bool) -> Any:
    return sb.Tex(text) if tex and text is not None else text


def table(
    subject: Any, at: Mapping[str, str], path: str | None, format: str | None, **options: Any
) -> None:
    if path is not None and format is not None:
        raise InputError(_FORMAT_IS_FOR_PRINTING)
    made = sb.table(subject, at, **options)
    if path is None:
        is_text = format in (None, "text")
        content = made.text(width=width()) if is_text else getattr(made, str(format))()
        print(content.removesuffix("\n"))
    else:
        made.save(path)
        print(f"Wrote {path}")


def plot(subject: Any, at: Mapping[str, str], path: str, **options: Any) -> None:
    sb.plot(subject, at, path=path, **{name: x for name, x in options.items() if x is not None})
    print(f"Wrote {path}")


def write_each(
    subject: Any, at: Mapping[str, str], paths: Sequence[str], format: str | None, **options: Any
) -> None:
    """For each path, what its suffix asks for, or else nothing. With none, a table is printed."""
    if paths and format is not None:
        raise InputError(_FORMAT_IS_FOR_PRINTING)
    kinds = [_kind_of(path) for path in paths]
    given = {name: value for name, value in options.items() if value is not None}
    own = {kind: {x: given[x] for x in names if x in given} for kind, names in _OPTIONS.items()}
    for name in sorted(given.keys() - {x for kind in kinds or ["table"] for x in own[kind]}):
        flag = {"label": "ref", "notes": "no-notes"}.get(name, name)
        takers = [f"a {kind}" for kind, names in _OPTIONS.items() if name in names]
        raise InputError(f"--{flag} goes with {listed(takers, 'or')}, and none is asked for")
    if not paths:
        return table(subject, at, None, format, **own["table"])
    loose = {path: kind for path, kind in zip(paths, kinds, strict=True) if kind != "report"}
    folders = [path for path in paths if path not in loose]
    for theirs in (files.to_path(folder) / name for folder in folders for name in FILE_NAMES):
        files.check_writable(theirs)
        if files.target_of(theirs) in map(files.target_of, loose):
            raise InputError(f"{theirs} is one of the report's own files; choose another name")
    contents: dict[Path, str | bytes] = {}
    with TemporaryDirectory() as scratch:
        for path, kind in loose.items():
            files.check_writable(path)
            draft = Path(scratch, "draft").with_suffix(Path(path).suffix)
            if kind == "table":
                sb.table(subject, at, **own[kind]).save(draft)
            else:
                sb.plot(subject, at, path=draft, **own[kind])
            contents[files.to_path(path)] = draft.read_bytes()
    for folder in folders:
        report(subject, at, folder, **own["report"])
    files.write_files(contents)
    return print_lines(f"Wrote {path}" for path in loose)


def _kind_of(path: str) -> str:
    from symbound.render.plots.plot import SUFFIXES as FIGURES
    from symbound.render.tables.table import SUFFIXES as TABLES

    if not files.to_path(path).suffix:
        return "report"
    return "table" if files.suffix_of(path, [*TABLES, *FIGURES]) in TABLES else "figure"


def derivation_of(words: Words, choice: Choice) -> Derivation:
    return require_bounds(choice.derive(words.only(AN_ALGORITHM)), choice)


def comparison_of(
    words: Words, choice: Choice, labels: Sequence[str], tex: bool, **options: Any
) -> tuple[sb.Comparison, dict[str, str]]:
    """The comparison under the single values, and the lists and ranges that remain."""
    texts = words.some(AN_ALGORITHM)
    names = _names(texts, labels, "algorithms")
    found = {
        marked(name, tex and bool(labels)): choice.derive(text)
        for name, text in zip(names, texts, strict=True)
    }
    lists = {x: y for x, y in words.at.items() if grids.split(by_name({x: y}, {}))[1]}
    single = {x: y for x, y in words.at.items() if x not in lists}
    return sb.compare(found, at=single, **options), lists


def report(found: Any, at: Mapping[str, str], directory: str, **options: Any) -> None:
    written, kept, removed = write_report(found, directory, by_name(at, {}), **options)
    notes = []
    waiting = names_to_bind(found, at)
    if any(path.name == "values.csv" for path in written):
        notes += [
            f"For values of {listed(x)}, bind {plain(named(names))}."
            for names, x in waiting.items()
        ]
    elif unbound := {name for names in waiting for name in names}:
        notes.append(f"{not_bound(unbound)}, so there is no table of values and no figure.")
    if not any(path.name == "report.pdf" for path in written):
        notes.append("pdflatex was not found, so there is no PDF.")
    wrote = [f"Wrote {path}" for path in written]
    wrote += [f"Removed {path}, which was an earlier report's" for path in removed]
    answer = answer_text(found, by_name(at, {}), options.get("gap"))
    print_lines([answer, "", *wrote, *kept, *map(wrapped, notes)])


def _names(texts: Sequence[str], labels: Sequence[str], what: str) -> Sequence[str]:
    if labels and len(labels) != len(texts):
        raise InputError(f"give one --label for each subject: {len(texts)}, not {len(labels)}")
    names = labels or texts
    if len(set(names)) < len(names):
        raise InputError(f"two {what} have the same label")
    return names


def subject_of(words: Words, choice: Choice, labels: Sequence[str], tex: bool) -> Any:
    """One subject as it is; several, or labelled ones, as a mapping."""
    texts = words.some(A_SUBJECT)
    names = _names(texts, labels, "subjects")
    subjects = [_law(text) or read_subject(text, choice) for text in texts]
    if any(isinstance(subject, Occupancy) for subject in subjects) and (labels or texts[1:]):
        raise InputError("the occupancy law is shown alone, and takes no label")
    if not any(isinstance(subject, Derivation) for subject in subjects):
        choice.require_unused()
    members = {}
    for name, subject in zip(names, subjects, strict=True):
        label = marked(name, tex and bool(labels))
        if isinstance(subject, Derivation) and choice.via:
            first, *others = choice.bounds(subject)
            subject = [first, *others] if others else first
        elif isinstance(subject, Derivation):
            require_bounds(subject, choice)
        elif not labels and is_theorem(name):
            label = Cited(declared().catalogue[name].readers_name, name)
        members[label] = subject
    return members if labels or len(members) > 1 else subject


def _law(text: str) -> Any:
    if not re.match(r"occupancy\s*\(", text, re.IGNORECASE):
        return None
    call = parse_call(text, ["occupancy"])
    try:
        arguments = signature(sb.occupancy).bind(*call.args, **call.keywords).arguments
    except TypeError:
        raise InputError("write the law as occupancy(100) or occupancy(100, draws=50)") from None
    return sb.occupancy(**arguments)
