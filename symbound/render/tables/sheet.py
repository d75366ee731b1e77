"""A table's content and its key, before any format is chosen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count, groupby, product
from string import ascii_lowercase

import sympy as sp

from symbound.render.displays import letter_note, sum_note
from symbound.render.explanation import disclosure
from symbound.render.grids import Point
from symbound.render.markup import PLAIN, Content, capitalised
from symbound.render.tables.cells import Cell, Row
from symbound.symbols import symbol
from symbound.theory.prose import listed, named
from symbound.theory.tags import Status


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
    caption: str | None = None
    defined: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()  # letters that the formulas already use
    stands_alone: bool = True  # False in a report, which makes the disclosure itself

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

    def groups(self) -> list[tuple[str, list[Row]]]:
        """Runs of rows of one kind, each with its heading."""
        other = "Other formulas" if any(row.against for row in self.rows) else ""
        return [
            (heading or other, list(rows))
            for heading, rows in groupby(self.rows, key=lambda row: row.heading)
        ]

    @cached_property
    def _footnotes(self) -> dict[str, str]:
        """The letter of each assumption; none if every row makes it."""
        made = Counter(each for row in self.rows for each in dict.fromkeys(row.assumes))
        letters = ("".join(x) for n in count(1) for x in product(ascii_lowercase, repeat=n))
        return {each: next(letters) if n < len(self.rows) else "" for each, n in made.items()}

    def letters(self, row: Row) -> str:
        return ",".join(sorted(filter(None, (self._footnotes[each] for each in row.assumes))))

    def notation(self) -> list[str]:
        """The sentences that typeset mathematics needs, and plain text does not."""
        formulas = [*self.formulas, *(meaning for _, meaning in self.defined)]
        shown: list[object] = [
            x for point in self.points for x in (*map(symbol, point), *point.values())
        ]
        for row in self.rows:
            shown += [row.rate, *(row.label if isinstance(row.label, tuple) else [row.label])]
        return [
            *sum_note(formulas),
            *letter_note([*formulas, *shown], [*self.notes, *self._footnotes]),
        ]

    def key(self, marks: Mapping[str, str]) -> list[tuple[str, str]]:
        """Pairs of a mark, which may be empty, and a sentence. ``marks`` is the format's own."""
        cells = [cell for row in self.rows for cell in row.cells]
        numeric = [r for r in self.rows if any(isinstance(x.content, Decimal) for x in r.cells)]
        statuses = {row.status for row in numeric}
        shared = [each for each, letter in self._footnotes.items() if not letter]
        cited = [self.caption or "", *(PLAIN.content(row.label) for row in self.rows)]
        cited += [row.id for row in self.rows]
        lines = [
            *((True, "", note) for note in self.notes),
            (shared, "", f"Assuming {listed(shared or [''])}."),
            (Status.UPPER in statuses, "", "Upper bounds are rounded up."),
            (Status.LOWER in statuses, "", "Lower bounds are rounded down."),
            (
                self.has_rates,
                "",
                f"A rate is the order in {named(self.growing)}, with all else constant.",
            ),
            *((self.stands_alone, "", sentence) for sentence in disclosure(cited)),
            (any(x.best for x in cells), marks["best"], "the best of comparable bounds."),
            (any(x.vacuous for x in cells), marks["vacuous"], "vacuous."),
            (
                any(row.status is Status.APPROXIMATE for row in self.rows),
                marks["approximate"],
                "approximate, so not a guarantee.",
            ),
            (any(x.reason for x in cells), "n/a", "an assumption fails, or there is no value."),
            *((x, marks["letter"].format(x), f"assumes {a}.") for a, x in self._footnotes.items()),
        ]
        return [(mark, text if mark else capitalised(text)) for shown, mark, text in lines if shown]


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
