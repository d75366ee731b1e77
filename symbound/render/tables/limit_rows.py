"""A table's lower limits in print: each once, in a row under the bounds that share it."""

from collections.abc import Hashable
from dataclasses import replace

from symbound.render.markup import Label
from symbound.render.tables.cells import Row
from symbound.render.tables.sheet import Sheet
from symbound.theory.prose import as_words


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
