"""Where a theorem comes from, and where print differs from the truth."""

from dataclasses import dataclass, field
from numbers import Real

import sympy as sp

from symbound.errors import InputError
from symbound.theory.arguments import require, several
from symbound.theory.prose import listed, plain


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
        from symbound.render.bibliography import bibtex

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

    def __post_init__(self) -> None:
        _as_text(self, "printed correction counterexample")

    def describe(self) -> str:
        example = f" Counterexample: {self.counterexample}" if self.counterexample else ""
        return f"Printed: {self.printed} {self.correction}{example}"

    def __str__(self) -> str:
        return plain(self.describe())
