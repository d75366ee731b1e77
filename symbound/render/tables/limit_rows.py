"""A table's lower limits in print: each once, in a row under the bounds that share it."""

from collections.abc import Hashable
from dataclasses import replace

from symbound.render.markup import Cited, Label
from symbound.render.tables.cells import Row
from symbound.render.tables.sheet import Sheet
from symbound.theory.prose import as_words, listed


def with_limit_rows(sheet: Sheet) -> Sheet:
    if not any(row.limit for row in sheet.rows):
        return sheet
    sharing: dict[Hashable, list[Row]] = {}
    for place, row in enumerate(sheet.rows):
        sharing.setdefault(_as_printed(row) if row.limit else place, []).append(row)
    rows = [x for alike in sharing.values() for x in (*alike, *_limit_under(alike))]
    return replace(sheet, rows=tuple(replace(row, limit=None) for row in rows))


def _as_printed(row: Row) -> Hashable:
    limit = row.limit
    assert limit is not None
    cells = tuple((cell.content, cell.theorem) for cell in limit.cells)
    return row.heading, row.against, cells, limit.status, limit.assumes, limit.rate


def _limit_under(rows: list[Row]) -> list[Row]:
    limits = [row.limit for row in rows if row.limit]
    if not limits:
        return []
    label: Label = (f"limit for the {len(rows)} above" if rows[1:] else "its limit",)
    remarks = []
    premises = {
        cell.premises.name: cell.premises for x in limits for cell in x.cells if cell.premises
    }
    if any(limit.hides_premises for limit in limits):
        if len(premises) == 1:
            only: Cited = next(iter(premises.values()))
            label += (", under the premises of ", only)
        else:
            remarks = [as_words(f"under the premises of {listed(premises)}, each taken alone")]
    ids = " ".join(limit.id for limit in limits)
    return [
        replace(
            limits[0], label=label, remarks=tuple(remarks), id=ids, heading=rows[0].heading,
            against=rows[0].against, is_indented=True,
        )
    ]  # fmt: skip
