"""A table's content and its key, before any format is chosen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count, groupby, product
from string import ascii_lowercase
from typing import NamedTuple

import sympy as sp

from symbound.render.displays import letter_note, sum_note
from symbound.render.explanation import ASSUMING_MORE, LIMIT_NOTE, disclosure
from symbound.render.grids import Point
from symbound.render.markup import PLAIN, Cited, Content, Label, Tex, by_ids, capitalised
from symbound.render.tables.cells import Cell, Row
from symbound.symbols import symbol
from symbound.theory.prose import as_words, listed, named
from symbound.theory.source import Source
from symbound.theory.tags import Status

_ASSUMES = "assumes "
_ASIDE = 20  # the most characters in brackets after a label; more make a footnote


class Note(NamedTuple):
    """A sentence under the table, and the mark that it explains, if any."""

    mark: str
    sentence: str
    is_needed: bool = False  # if without it the table would mislead, or could not be read


@dataclass(frozen=True)
class Sheet:
    """Each column has a heading and, in a grid, a point that is shown in its place."""

    corner: Content
    headings: tuple[Content, ...]
    points: tuple[Point, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()  # sentences
    names: frozenset[str] = frozenset()  # which no abbreviation may use
    growing: frozenset[str] = frozenset("m")  # what a rate is in
    caption: str | Tex | None = None
    defined: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()  # letters that the formulas already use
    stands_alone: bool = True  # False in a report, which makes the disclosure itself
    label: str | None = None  # for LaTeX's \ref
    subject: str = "Formulas"  # the caption, if a label needs one
    has_notes: bool = True  # False leaves only those that are needed
    sources: tuple[Source, ...] = ()
    is_comparison: bool = False
    rate_note: str = ""  # whose rate it is, where a row has several bounds
    has_band: bool = False
    has_room: bool = True  # for a column of theorems; without it they go by marks

    @property
    def has_rates(self) -> bool:
        return self.rows[0].rate is not None

    @property
    def has_labels(self) -> bool:
        return any(row.label != "" for row in self.rows)

    @cached_property
    def formulas(self) -> list[sp.Basic]:
        """The formulas in the cells, in reading order."""
        return [
            x.content for row in self.rows for x in row.cells if isinstance(x.content, sp.Basic)
        ]

    def with_formulas(self, formulas: Sequence[sp.Basic]) -> "Sheet":
        """The same sheet with others, such as their abbreviations, in place of its formulas."""
        new = dict(zip(self.formulas, formulas, strict=True))

        def changed(cell: Cell) -> Cell:
            return (
                replace(cell, content=new[cell.content])
                if isinstance(cell.content, sp.Basic)
                else cell
            )

        rows = (replace(row, cells=tuple(map(changed, row.cells))) for row in self.rows)
        return replace(self, rows=tuple(rows))

    def grouped(self) -> "Sheet":
        """The same sheet with the rows of one heading together, and those with none last."""
        order = [*dict.fromkeys(row.heading for row in self.rows if row.heading), ""]
        return replace(self, rows=tuple(sorted(self.rows, key=lambda x: order.index(x.heading))))

    def groups(self) -> list[tuple[str, list[Row]]]:
        """Runs of rows of one kind, each with its heading."""
        other = "Other formulas" if any(row.against for row in self.rows) else ""
        return [
            (heading or other, list(rows))
            for heading, rows in groupby(self.rows, key=lambda row: row.heading)
        ]

    @cached_property
    def _only_theorem(self) -> str:
        """The theorem that every row uses throughout, if there is one."""
        names = {name for row in self.rows for name in row.theorems or [""]}
        return names.pop() if len(names) == 1 else ""

    @cached_property
    def theorem_column(self) -> list[str]:
        """Each row's theorem; or nothing, if the notes and the marks name them all."""
        if self._only_theorem or not self.has_room or all(len(x.theorems) != 1 for x in self.rows):
            return []
        return ["as marked" if row.theorems[1:] else "".join(row.theorems) for row in self.rows]

    def _remarks(self, row: Row) -> list[str]:
        """What the marks by a row's label say."""
        is_named = self._only_theorem or self.theorem_column or row.theorems[1:]
        return [*([] if is_named else map(as_words, row.theorems)), *_caveats(row)]

    @cached_property
    def _footnotes(self) -> dict[str, str]:
        """The letter of each footnote; none if it holds of every row."""
        made = Counter(each for row in self.rows for each in dict.fromkeys(_caveats(row)))
        marked = (
            as_words(name)
            for row in self.rows
            for name in row.theorems
            if row.theorems[1:] or not (self._only_theorem or self.theorem_column)
        )
        letters = ("".join(x) for n in count(1) for x in product(ascii_lowercase, repeat=n))
        return {
            each: next(letters) if made[each] < len(self.rows) else ""
            for each in dict.fromkeys([*marked, *made])
        }

    def letters(self, row: Row) -> str:
        return ",".join(sorted({self._footnotes[each] for each in self._remarks(row)} - {""}))

    def letter(self, row: Row, cell: Cell) -> str:
        """The mark of a cell's theorem, if that changes along the row."""
        theorem = cell.theorem if row.theorems[1:] else None
        return self._footnotes[as_words(theorem.name)] if theorem else ""

    def _notation(self) -> list[str]:
        """The sentences that typeset mathematics needs, and plain text does not."""
        formulas = [*self.formulas, *(meaning for _, meaning in self.defined)]
        shown: list[object] = [
            x for point in self.points for x in (*map(symbol, point), *point.values())
        ]
        for row in self.rows:
            shown += [row.rate, *parts_of(row.label)]
        return [
            *sum_note(formulas),
            *letter_note([*formulas, *shown], [*self.notes, *self._footnotes]),
        ]

    def _citations(self) -> list[str]:
        """The sentence that spells out the keys in the names of theorems."""
        names = [x.name for row in self.rows for x in parts_of(row.label) if isinstance(x, Cited)]
        shown = " ".join([*names, *(name for row in self.rows for name in row.theorems)])
        shown += " ".join(remark for row in self.rows for remark in row.remarks)
        is_adapted, shown = "[after " in shown, shown.replace("[after ", "[")
        cited = sorted(
            (x for x in self.sources if x.authors and f"[{x.key}]" in shown),
            key=lambda source: shown.index(f"[{source.key}]"),
        )
        said = "; ".join(f"[{source.key}] is {_briefly(source)}" for source in cited)
        said += "; a form after a source is corrected or adapted" * is_adapted
        return [as_words(said).removesuffix(".") + "."] if cited else []

    def key(self, marks: Mapping[str, str], typeset: bool = False) -> list[Note]:
        """The notes that are shown. ``marks`` is the format's own."""
        return [x for x in self.full_key(marks, typeset) if self.has_notes or x.is_needed]

    def full_key(self, marks: Mapping[str, str], typeset: bool) -> list[Note]:
        cells = [cell for row in self.rows for cell in row.cells]
        numeric = [r for r in self.rows if any(isinstance(x.content, Decimal) for x in r.cells)]
        statuses = {row.status for row in numeric}
        ids = [str(self.caption or ""), *(row.id for row in self.rows)]
        ids += [PLAIN.label(by_ids(parts_of(row.label))) for row in self.rows]
        rate = f"A rate is the order in {named(self.growing)}, with all else constant."
        paragraph = [
            *(self._notation() if typeset else []),
            *self.notes,
            *["Upper bounds are rounded up."] * (Status.UPPER in statuses),
            *["Lower bounds are rounded down."] * (Status.LOWER in statuses),
            *[rate] * self.has_rates,
        ]
        shared = [each for each, letter in self._footnotes.items() if not letter]
        assumed = [each.removeprefix(_ASSUMES) for each in shared if each.startswith(_ASSUMES)]
        needed = [
            LIMIT_NOTE * any(row.is_limit for row in self.rows),
            ASSUMING_MORE * (sum(row.is_limit for row in self.rows) > 1),
            self.rate_note,
            self._only_theorem and f"All rows: {as_words(self._only_theorem)}.",
            f"Assuming {listed(assumed)}." if assumed else "",
            *(f"{each}." for each in shared if not each.startswith(_ASSUMES)),
        ]
        is_approximate = any(row.status is Status.APPROXIMATE for row in self.rows)
        explained = [
            (any(x.best for x in cells), marks["best"], "the best of comparable bounds."),
            (any(x.vacuous for x in cells), marks["vacuous"], "vacuous."),
            (is_approximate, marks["approximate"], "approximate, so not a guarantee."),
            (any(x.reason for x in cells), "n/a", "an assumption fails, or there is no value."),
            *((bool(x), marks["letter"].format(x), f"{a}.") for a, x in self._footnotes.items()),
        ]
        credits = [Note("", each, True) for each in self._citations()]
        credits += [Note("", each) for each in disclosure(ids)]
        return [
            *(Note("", capitalised(each)) for each in paragraph),
            *(Note("", capitalised(each), True) for each in needed if each),
            *credits * self.stands_alone,
            *(Note(mark, text, "Bold" not in mark) for used, mark, text in explained if used),
        ]


def parts_of(label: Content) -> Label:
    return label if isinstance(label, tuple) else (label,)


def qualified(row: Row) -> Label:
    """The row's label, with what sets its kind of bound apart from the others'."""
    return (*parts_of(row.label), *[f" ({row.qualifier})"] * (0 < len(row.qualifier) <= _ASIDE))


def _caveats(row: Row) -> list[str]:
    doubt = [row.status.caveat] * (row.status is Status.UNKNOWN)
    kind = [as_words(row.qualifier)] * (len(row.qualifier) > _ASIDE)
    return [*kind, *doubt, *row.remarks, *(_ASSUMES + each for each in row.assumes)]


def _briefly(source: Source) -> str:
    first, *others = (author.split(",")[0] for author in source.authors)
    authors = f"{first} et al." if others[1:] else listed([first, *others])
    return f"{authors} ({source.year})" if source.year else authors


def rounded_heading(value: Content) -> Content:
    """A power of ten as such, from a thousand on."""
    if isinstance(value, sp.Integer) and value >= 1000:
        zeros = len(str(value)) - 1
        return sp.Pow(10, zeros, evaluate=False) if value == 10**zeros else value
    return value


def panels(widths: Sequence[float], room: float) -> list[range]:
    """Runs of columns that each fit in the room, as few and as even as can be."""

    def split(most: int) -> list[range]:
        runs = [range(1)]
        for index in range(1, len(widths)):
            start = runs[-1].start
            if index - start < most and sum(widths[start : index + 1]) <= room:
                runs[-1] = range(start, index + 1)
            else:
                runs.append(range(index, index + 1))
        return runs

    fewest = split(len(widths))
    even = split(-(-len(widths) // len(fewest)))
    return even if len(even) == len(fewest) else fewest
