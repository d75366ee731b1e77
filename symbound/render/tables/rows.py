"""The row of one entry: its formula or its values, and its rate."""

from collections.abc import Sequence
from dataclasses import replace

from symbound import numerics
from symbound.progress import track
from symbound.render.choosing import Pending
from symbound.render.entries import (
    Entry,
    require_numbers,
    still_open,
)
from symbound.render.tables.cells import NOT_APPLICABLE, Cell, Row, marked, rate_of, value_at
from symbound.theory.formulas.size_letters import size_letters
from symbound.theory.prose import inline
from symbound.theory.tags import Status


def formula_row(entry: Entry) -> Row:
    formula = entry.formula
    if entry.failure:
        cell, assumes = Cell(NOT_APPLICABLE, reason=entry.failure.sentence), []
    else:
        cell, assumes = Cell(formula.expr), still_open(formula)
    return Row(entry.label or "", (cell,), entry.against, formula.status, tuple(assumes))


def value_rows(
    columns: Sequence[Sequence[Pending]], digits: int, task: str | None = "Evaluating"
) -> list[Row]:
    for column in columns:
        require_numbers(column)
    values, cells = [], []
    for column in track(columns, task) if task else columns:
        values.append([value_at(entry, rest, digits) for entry, rest in column])
        # Upper bounds do not rank algorithms, so none of those is best.
        rivals = (
            x for x, (entry, _) in zip(values[-1], column, strict=True) if not entry.contender
        )
        cells.append(marked(values[-1], digits, rivals))
    rows = []
    for index, (entry, _) in enumerate(columns[0]):
        own = [column[index] for column in values]
        statuses = {value.formula.status for value in own if not value.reason}
        status = Status.doubt_among(statuses) or entry.formula.status
        assumes = tuple(dict.fromkeys(each for value in own for each in value.assumes))
        label = entry.label or entry.general
        rows.append(Row(label, tuple(x[index] for x in cells), entry.against, status, assumes))
    return rows


def with_rate(row: Row, entry: Entry) -> Row:
    order, conditions = rate_of(entry)
    said = tuple(each for each in entry.formula.open_conditions if inline(each) in row.assumes)
    if row.is_limit:  # which shows n/a wherever they fail
        said = entry.formula.open_conditions
    further = [each for each in conditions if not (said and numerics.decide(each, {}, said))]
    needs = (f"{inline(each)} (for the rate)" for each in further)
    size, names = entry.formula.size_name, entry.formula.unbound
    held = [f"`{x}` is constant (for the rate)" for x in size_letters(names) if x != size]
    return replace(row, rate=order, assumes=(*row.assumes, *needs, *held))
