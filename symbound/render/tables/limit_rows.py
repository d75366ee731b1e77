"""A table's lower limits: that of each bound, printed once under the bounds that share it."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from symbound.render.bands import Band, band_of, is_named_in, lacks_a_limit
from symbound.render.choosing import Pending
from symbound.render.entries import (
    Entry,
)
from symbound.render.explanation import limited_by
from symbound.render.markup import Cited, Label
from symbound.render.tables.cells import NOT_APPLICABLE, Cell, Row
from symbound.render.tables.rows import formula_row, value_rows, with_rate
from symbound.render.tables.sheet import Sheet
from symbound.theory.prose import as_words
from symbound.theory.tags import Status

_NO_LIMIT = "no lower limit is known"


def said_of_a_limit(row: Row, entry: Entry) -> Row:
    """The row, with what it must say if it is a lower limit that was passed as a formula."""
    row = replace(row, is_limit=entry.formula.rests_on_a_limit)
    if (theorem := limited_by(entry.formula)) is None:
        return row
    premises = Cited(theorem.readers_name, theorem.id)
    remark = as_words(f"under the premises of {premises.name}")
    return replace(
        row,
        cells=tuple(replace(cell, premises=premises) for cell in row.cells),
        remarks=(remark,) * (not is_named_in(entry.label, theorem)),
    )


def with_limit(row: Row, pairs: Sequence[Pending], digits: int | None, last: int | None) -> Row:
    """The row with the limit of each cell's bound, and the rate of that in column ``last``."""
    bands = {id(entry): entry for entry, _ in pairs}
    found = {key: band_of(entry) for key, entry in bands.items()}
    own: list[Band] = [found[id(entry)] for entry, _ in pairs]
    parts = [
        _limit_at(band, later, digits) if not cell.reason else Row("", (cell,))
        for band, (_, later), cell in zip(own, pairs, row.cells, strict=True)
    ]
    cells = [part.cells[0] for part in parts]
    if not (valued := [part for part in parts if not part.cells[0].reason]):
        is_missed = lacks_a_limit(pairs[0][0].formula) and not all(x.reason for x in row.cells)
        here = " here" * any(band.limit or band.is_ruled_out for band in own)
        why = next((x.reason for x in cells if x.reason != _NO_LIMIT), "")
        remarks = [f"{_NO_LIMIT}{here}"] * is_missed
        return replace(row, remarks=(*row.remarks, *remarks), why_no_limit=why)
    entry = pairs[0][0]
    theorems = [x for band in own if band.limit and (x := limited_by(band.limit.formula))]
    is_named = entry.contender or is_named_in(entry.label, theorems[0])
    is_partial = any(x.reason and not y.reason for x, y in zip(cells, row.cells, strict=True))
    if entry.contender:  # whose columns and marks then name the premises, as they do the theorems
        cells = [replace(cell, theorem=cell.premises) for cell in cells]
    limit = Row(
        "",
        tuple(cells),
        status=Status.doubt_among({part.status for part in valued}) or Status.LOWER,
        assumes=tuple(dict.fromkeys(each for part in valued for each in part.assumes)),
        id=" ".join(band.limit.formula.row_label for band in own if band.limit),
        is_limit=True,
        remarks=(f"{_NO_LIMIT} where it has n/a",) * is_partial,
        unnamed_premises=None if is_named else valued[0].cells[0].premises,
    )
    if last is not None:
        rated = own[last].limit
        limit = with_rate(limit, rated) if rated else replace(limit, rate=NOT_APPLICABLE)
    return replace(row, limit=limit)


def _limit_at(band: Band, later: dict[str, Any], digits: int | None) -> Row:
    """A row of one cell."""
    if band.limit is None:
        return Row("", (Cell(NOT_APPLICABLE, reason=band.reason or _NO_LIMIT),))
    row = (
        value_rows([[(band.limit, later)]], digits, None)[0] if digits else formula_row(band.limit)
    )
    return row if row.cells[0].reason else said_of_a_limit(row, band.limit)


def with_limit_rows(sheet: Sheet) -> Sheet:
    sharing: dict[Hashable, list[Row]] = {}
    for place, row in enumerate(sheet.rows):
        sharing.setdefault(_as_printed(row, row.limit) if row.limit else place, []).append(row)
    rows = (x for alike in sharing.values() for x in _with_their_limit(alike))
    return replace(sheet, rows=tuple(rows))


def _as_printed(row: Row, limit: Row) -> Hashable:
    cells = tuple((cell.content, cell.theorem) for cell in limit.cells)
    return row.against, cells, limit.status, limit.assumes, limit.remarks, limit.rate


def _with_their_limit(rows: list[Row]) -> list[Row]:
    limits = [row.limit for row in rows if row.limit]
    if not limits:
        return rows
    label: Label = (f"limit for the {len(rows)} above" if rows[1:] else "theorem's limit",)
    first = limits[0].unnamed_premises
    if first and all(limit.unnamed_premises == first for limit in limits):
        label += (", under the premises of ", first)
    else:
        rows = list(map(_with_premises, rows))
    shared = replace(
        limits[0], label=label, id=" ".join(limit.id for limit in limits), heading=rows[0].heading,
        against=rows[0].against, is_indented=True,
    )  # fmt: skip
    return [*rows, shared]


def _with_premises(row: Row) -> Row:
    if not (theorem := row.limit and row.limit.unnamed_premises):
        return row
    remark = as_words(f"its limit is under the premises of {theorem.name}")
    return replace(row, remarks=(*row.remarks, remark))
