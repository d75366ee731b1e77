"""Where a theorem comes from, how to cite it, and where print differs from the truth."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import NamedTuple

import sympy as sp

from symbound.arguments import require, several
from symbound.errors import InputError
from symbound.printing.escaping import escape_latex
from symbound.renaming import as_stored
from symbound.theory.prose import listed, plain

# The entry types whose venue has a field of its own. Any other is written as @misc.
_VENUE_FIELDS = {
    "article": "journal", "inproceedings": "booktitle", "incollection": "booktitle",
    "book": "publisher", "techreport": "institution", "phdthesis": "school",
    "mastersthesis": "school", "manual": "organization", "unpublished": "note",
}  # fmt: skip
_UNREVIEWED = "Model-written and unreviewed"


def _as_text(record: "Source | Erratum", names: str) -> None:
    """Check the key, and make text of these fields, which may be numbers or None."""
    kind = type(record).__name__
    if not isinstance(record.key, str) or not record.key.strip():
        raise InputError(f"{kind}: some text is needed as the key, not {record.key!r}")
    for name in names.split():
        value = getattr(record, name)
        require(value, str | Real | None, f"{kind} {record.key}: text for {name}")
        object.__setattr__(record, name, "" if value is None else str(value))


@dataclass(frozen=True)
class Source:
    """A publication. Its ``key`` starts the ids of its theorems. Authors are "Family, Given"."""

    key: str
    authors: tuple[str, ...] = ()
    title: str = ""
    year: int | None = None
    venue: str = ""
    volume: str = field(default="", kw_only=True)
    number: str = field(default="", kw_only=True)
    pages: str = field(default="", kw_only=True)
    series: str = field(default="", kw_only=True)
    publisher: str = field(default="", kw_only=True)
    kind: str = field(default="misc", kw_only=True)  # the BibTeX entry type

    def __post_init__(self) -> None:
        _as_text(self, "title venue volume number pages series publisher kind")
        require(self.year, str | Real | None, f"Source {self.key}: a number for year")
        authors = several(self.authors, str, f"Source {self.key}: a name for each of the authors")
        object.__setattr__(self, "authors", authors)

    def __str__(self) -> str:
        families = listed(author.split(",")[0] for author in self.authors) if self.authors else ""
        venue = ", ".join(filter(None, [self.venue, self.series]))
        venue = f"{venue} {self.volume or self.number}".strip()
        parts = [families, self.title, venue, str(self.year or "")]
        return f"{self.key}: {', '.join(filter(None, parts))}" if any(parts) else self.key

    def bibtex(self) -> str:
        """The BibTeX entry."""
        return bibtex([self])


@dataclass(frozen=True)
class Erratum:
    """What the source prints, what is wrong with that, and a case that shows it.

    ``printed_expr`` is the printed bounding term, where that is what differs from the entry.
    An erratum without a counterexample marks a step of the proof, or a misprint.
    """

    key: str
    printed: str
    correction: str
    counterexample: str = ""
    printed_expr: sp.Expr | None = field(default=None, hash=False)
    # How it changes the statement, as a clause: "" if not at all, and None if that is not known.
    _change: str | None = field(default=None, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        _as_text(self, "printed correction counterexample")
        for name in ("printed", "correction", "counterexample"):
            object.__setattr__(self, name, as_stored(getattr(self, name)))

    @property
    def departure(self) -> "Departure | None":
        if self._change == "":
            return None
        return Departure(self._change or self.correction.rstrip("."), self)

    def describe(self) -> str:
        example = f" Counterexample: {self.counterexample}" if self.counterexample else ""
        return f"Printed: {self.printed} {self.correction}{example}"

    def __str__(self) -> str:
        return plain(self.describe())


class Departure(NamedTuple):
    """One way in which a theorem's form is not the printed one. With no erratum, it is adapted."""

    clause: str
    erratum: Erratum | None = None


def bibtex(sources: Iterable[Source]) -> str:
    """One entry for each key. A source that is only a key gives way to a full one."""
    by_key: dict[str, Source] = {}
    for source in sources:
        key = citation_key(source).casefold()  # as BibTeX compares them
        known = by_key.setdefault(key, source)
        if known == Source(source.key):
            by_key[key] = source
        elif source not in (known, Source(known.key)):
            raise InputError(
                f"two different sources have the key {source.key}, and BibTeX would cite one for "
                f'the other: "{known}" and "{source}". Give one of them another key'
            )
    return "\n".join(map(_entry, by_key.values()))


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
