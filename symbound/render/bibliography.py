"""Sources as BibTeX entries, and as a LaTeX list of references."""

import re
from collections.abc import Iterable

from symbound.notation import escape_latex
from symbound.theory.prose import listed
from symbound.theory.source import Source

# The entry types whose venue has a field of its own. Any other is written as @misc.
_VENUE_FIELDS = {
    "article": "journal", "inproceedings": "booktitle", "incollection": "booktitle",
    "book": "publisher", "techreport": "institution", "phdthesis": "school",
    "mastersthesis": "school", "manual": "organization", "unpublished": "note",
}  # fmt: skip
_UNREVIEWED = "Model-written and unreviewed"


def bibtex(sources: Iterable[Source]) -> str:
    """One entry for each distinct source, under its key."""
    return "\n".join(map(_entry, dict.fromkeys(sources)))


def references(sources: Iterable[Source]) -> str:
    """A ``thebibliography`` environment, which needs no run of BibTeX."""
    ordered = sorted(set(sources), key=lambda source: source.key.casefold())
    widest = escape_latex(max((source.key for source in ordered), key=len, default="")[:10])
    items = [
        rf"\bibitem[{escape_latex(source.key)}]{{{citation_key(source)}}} {_reference(source)}"
        for source in ordered
    ]
    start = rf"\begin{{thebibliography}}{{{widest}}}\raggedright"
    return "\n".join([start, *items, r"\end{thebibliography}"])


def citation_key(source: Source) -> str:
    return re.sub(r"[^A-Za-z0-9_.:-]", lambda sign: f"-{ord(sign[0]):x}", source.key)


def _entry(source: Source) -> str:
    kind = source.kind.lower() if source.kind.lower() in _VENUE_FIELDS else "misc"
    title = _field(source.title or source.key)
    fields = {
        "author": " and ".join(map(_author, source.authors)),
        "title": f"{{{title}}}",  # the inner braces keep its capitals
        _VENUE_FIELDS.get(kind, "howpublished"): _field(source.venue),
        "type" if kind == "techreport" else "series": _field(source.series),
        "volume": _field(source.volume),
        "number": _field(source.number),
        "pages": _pages(source),
        **({"publisher": _field(source.publisher)} if source.publisher else {}),
        "year": _field(source.year or ""),
        **({"note": _UNREVIEWED} if source.key == "symbound" else {}),
        "key": "" if source.authors else _field(source.key),  # what BibTeX then sorts by
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    return f"@{kind}{{{citation_key(source)},\n{''.join(lines)}}}\n"


def _field(value: object) -> str:
    # BibTeX counts even escaped braces, and sorts an accent as one letter only inside braces.
    text = "".join(_character(x) for x in re.split(r"([{}]|[^\x00-\x7f]+)", str(value)))
    return text.strip()


def _character(text: str) -> str:
    if text in ("{", "}"):
        return r"\textbraceleft{}" if text == "{" else r"\textbraceright{}"
    return escape_latex(text) if text.isascii() else f"{{{escape_latex(text)}}}"


def _author(name: str) -> str:
    is_one_piece = name.count(",") > 2 or re.search(r"\band\b", name, re.IGNORECASE)
    return f"{{{_field(name)}}}" if is_one_piece else _field(name.strip(", "))


def _pages(source: Source) -> str:
    return "--".join(map(_field, re.split(r"[-–]+", source.pages)))


def _reference(source: Source) -> str:
    names = [" ".join(reversed(author.split(", ", 1))) for author in source.authors]
    venue = rf"\emph{{{escape_latex(source.venue)}}}" if source.venue else ""
    issue = f"{source.volume}({source.number})" if source.volume and source.number else ""
    volume = f"{source.series} {issue or source.volume or source.number}"
    pages = ":".join(filter(None, [_field(volume), _pages(source)]))
    imprint = [_field(source.publisher), _field(source.year or "")]
    where = ", ".join(filter(None, [venue, pages, *imprint]))
    parts = [escape_latex(listed(names)) if names else "", escape_latex(source.title), where]
    return " ".join(f"{part.rstrip('.')}." for part in parts if part) or escape_latex(source.key)
