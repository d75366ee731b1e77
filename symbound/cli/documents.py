"""``table``, ``plot`` and ``report``."""

import re
from collections.abc import Sequence
from inspect import signature
from typing import Any

import symbound as sb
from symbound.bootstrap.law.distribution import Occupancy
from symbound.cli.answers import not_bound
from symbound.cli.derive import require_bounds
from symbound.cli.output import print_lines, width, wrapped
from symbound.cli.subjects import A_SUBJECT, AN_ALGORITHM, Choice, read_subject
from symbound.cli.words import Words
from symbound.errors import InputError
from symbound.parsing.calls import parse_call
from symbound.render.documents.report import names_to_bind, write_report
from symbound.theory.formulas.given_bindings import by_name
from symbound.theory.prose import listed, named, plain
from symbound.theory.search.derivation import Derivation


def table(
    words: Words, choice: Choice, labels: Sequence[str], path: str | None, style: str | None,
    **options: Any,
) -> None:  # fmt: skip
    if path is not None and style is not None:
        raise InputError("--format is for standard output; the suffix of a file sets its format")
    made = sb.table(_subject(words, choice, labels), words.at, **options)
    if path is None:
        is_text = style in (None, "text")
        content = made.text(width=width()) if is_text else getattr(made, str(style))()
        print(content.removesuffix("\n"))
    else:
        made.save(path)
        print(f"Wrote {path}")


def plot(words: Words, choice: Choice, labels: Sequence[str], path: str, **options: Any) -> None:
    sb.plot(_subject(words, choice, labels), words.at, path=path, **options)
    print(f"Wrote {path}")


def report(words: Words, choice: Choice, directory: str) -> None:
    found = require_bounds(choice.derive(words.only(AN_ALGORITHM)), choice)
    written, kept, removed = write_report(found, directory, by_name(words.at, {}))
    notes = []
    waiting = names_to_bind(found, words.at)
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
    print_lines([str(found), "", *wrote, *kept, *map(wrapped, notes)])


def _subject(words: Words, choice: Choice, labels: Sequence[str]) -> Any:
    """One subject as it is; several, or labelled ones, as a mapping."""
    texts = words.some(A_SUBJECT)
    if labels and len(labels) != len(texts):
        raise InputError(f"give one --label for each subject: {len(texts)}, not {len(labels)}")
    subjects = [_law(text) or read_subject(text, choice) for text in texts]
    if any(isinstance(subject, Occupancy) for subject in subjects) and (labels or texts[1:]):
        raise InputError("the occupancy law is shown alone, and takes no label")
    if not any(isinstance(subject, Derivation) for subject in subjects):
        choice.require_unused()
    members: list[tuple[str, Any]] = []
    for label, subject in zip(labels or texts, subjects, strict=True):
        if not isinstance(subject, Derivation):
            members.append((label, subject))
        elif not choice.via:
            members.append((label, require_bounds(subject, choice)))
        elif len(bounds := choice.bounds(subject)) == 1:
            members.append((label, bounds[0]))
        else:
            start = f"{label}: " if labels or len(texts) > 1 else ""
            members += [(start + bound.label, bound) for bound in bounds]
    if len(dict(members)) < len(members):
        raise InputError("two subjects have the same label")
    return dict(members) if labels or len(members) > 1 else members[0][1]


def _law(text: str) -> Any:
    if not re.match(r"occupancy\s*\(", text, re.IGNORECASE):
        return None
    call = parse_call(text, ["occupancy"])
    try:
        arguments = signature(sb.occupancy).bind(*call.args, **call.keywords).arguments
    except TypeError:
        raise InputError("write the law as occupancy(100) or occupancy(100, draws=50)") from None
    return sb.occupancy(**arguments)
