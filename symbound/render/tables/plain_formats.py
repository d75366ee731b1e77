"""A table as plain text, as Markdown and as CSV."""

import io
import re
from csv import writer
from dataclasses import replace
from decimal import Context, Decimal
from itertools import zip_longest
from textwrap import wrap

import sympy as sp

from symbound.printing.text import to_text
from symbound.renaming import respelt, users_name
from symbound.render.displays import abbreviated, equations
from symbound.render.markup import MARKDOWN, PLAIN, Content, Plain, by_ids, with_inf
from symbound.render.tables.cells import Cell, Row
from symbound.render.tables.sheet import Sheet, panels, parts_of, qualified, rounded_heading
from symbound.render.widths import math_width
from symbound.theory.facts.claims import LIMITS_THEOREMS
from symbound.theory.formulas.resolution import setting
from symbound.theory.prose import as_words, plain
from symbound.theory.tags import Status

_TIE = "\N{NO-BREAK SPACE}"
_INDENT = "  "
_SPACES_PER_EM = 4.5
_TEXT_MARKS = {"best": "*", "vacuous": "!", "approximate": "~", "letter": "({})"}
_MARKDOWN_MARKS = {"best": "**Bold**", "vacuous": "†", "approximate": "≈", "letter": "({})"}


def text(sheet: Sheet, width: int) -> str:
    sheet = sheet.grouped()
    formulas, definitions = abbreviated(sheet.formulas, sheet.names)
    short = sheet.with_formulas(formulas)
    columns = [
        [
            _headings(sheet, index, PLAIN),
            *(
                [_text_cell(row.cells[index], row) + _letter(sheet, row, index)]
                for row in short.rows
            ),
        ]
        for index in range(len(sheet.headings))
    ]
    if sheet.has_rates:
        columns.append([["rate"], *([PLAIN.content(row.rate)] for row in sheet.rows)])
    if sheet.theorem_column:
        columns.append([["theorem"], *([PLAIN.text(name)] for name in sheet.theorem_column)])
    labels = [PLAIN.content(sheet.corner), *(_label(sheet, row, PLAIN) for row in sheet.rows)]
    widths = [max(len(line) for cell in column for line in cell) + 2 for column in columns]
    if sheet.theorem_column and 2 + max(map(len, labels)) + sum(widths) > width:
        return text(replace(sheet, has_room=False), width)
    label_width = min(max(map(len, labels)), max(width - sum(widths) - 2, width // 3, 8))
    room = max(width - label_width - 2, 24)
    lines = [*wrap(PLAIN.content(sheet.caption), width), ""] if sheet.caption else []
    for panel in panels(widths, room):
        blocks = [
            [_wrapped(x, label_width, "  " + _INDENT * x.startswith(_INDENT)) for x in labels]
        ]
        blocks *= any(labels[1:])
        blocks += [
            [[x for line in cell for x in _wrapped(line, room - 2)] for cell in columns[i]]
            for i in panel
        ]
        lines += [*_aligned(sheet, blocks, width), ""]
    for number, equation in enumerate(equations(definitions)):
        lines += _wrapped(f"{'  and' if number else 'where'} {to_text(equation)}", width)
    key = sheet.key(_TEXT_MARKS)
    notes = " ".join(PLAIN.text(line) for mark, line, _ in key if not mark)
    lines += _wrapped(_unbreakable(notes, width), width, indent="") if notes else []
    for mark, line, _ in key:
        if mark:
            lines += _wrapped(f"{mark}{':' * (mark == 'n/a')} {_unbreakable(line, width)}", width)
    return "\n".join(lines).rstrip() + "\n"


def _unbreakable(sentence: str, width: int) -> str:
    """The sentence as text, in which each formula that fits on a line is one word."""
    pieces = ((n, with_inf(respelt(x)) if n % 2 else x) for n, x in enumerate(sentence.split("`")))
    return "".join(x.replace(" ", _TIE) if n % 2 and len(x) + 3 <= width else x for n, x in pieces)


def _wrapped(line: str, width: int, indent: str = "  ") -> list[str]:
    line = re.sub(r" = (?=[\w./]+[,)]?(?!\S))", f"{_TIE}={_TIE}", line)  # as in a label's k = 1
    lines = wrap(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [each.replace(_TIE, " ") for each in (lines if len(line) > width else [line])]


def _aligned(sheet: Sheet, columns: list[list[list[str]]], width: int) -> list[str]:
    """Columns of cells of lines, under the headings of their groups."""
    widths = [max(len(line) for cell in column for line in cell) for column in columns]
    header, *body = (
        [
            "  ".join(map(str.ljust, parts, widths)).rstrip()
            for parts in zip_longest(*cells, fillvalue="")
        ]
        for cells in zip(*columns, strict=True)
    )
    groups = sheet.groups()
    indent = "  " if groups[0][0] else ""
    lines = [
        *(indent + line for line in header),
        "-" * (sum(widths) + 2 * len(widths) - 2 + len(indent)),
    ]
    rows = iter(body)
    for heading, members in groups:
        lines += _wrapped(PLAIN.text(heading), width, "    ") if heading else []
        lines += [indent + line for _ in members for line in next(rows)]
    return lines


def _headings(sheet: Sheet, index: int, markup: Plain) -> list[str]:
    settings = [
        setting(name, rounded_heading(value)) for name, value in sheet.points[index].items()
    ]
    return [markup.content(each) for each in settings or [sheet.headings[index]]]


def _label(sheet: Sheet, row: Row, markup: Plain) -> str:
    label, letters = markup.label(qualified(row)), sheet.letters(row)
    if row.is_indented:
        label = f"&emsp;*{label}*" if markup is MARKDOWN else _INDENT + label
    return f"{label} ({letters})" if letters else label


def _letter(sheet: Sheet, row: Row, index: int) -> str:
    return f" ({letter})" if (letter := sheet.letter(row, row.cells[index])) else ""


def _is_approximate(cell: Cell, row: Row) -> bool:
    return row.status is Status.APPROXIMATE and not cell.reason


def _text_cell(cell: Cell, row: Row) -> str:
    start = "~ " * _is_approximate(cell, row)
    return start + PLAIN.content(cell.content) + "*" * cell.best + "!" * cell.vacuous


def markdown(sheet: Sheet, propped: bool = False) -> str:
    formulas, definitions = abbreviated(sheet.formulas, sheet.names)
    rows = sheet.with_formulas(formulas).rows
    columns = [[MARKDOWN.content(sheet.corner), ":--", *(_label(sheet, x, MARKDOWN) for x in rows)]]
    if not any(columns[0][2:]):
        columns.clear()
    (title, _), *other_groups = sheet.groups()
    title = title if sheet.is_comparison and not other_groups else ""
    if not title and any(row.against for row in rows):
        kind = "kind" if sheet.corner == "stability" else "against"
        columns.append([kind, ":--", *(MARKDOWN.text(row.against) for row in rows)])
    for index in range(len(sheet.headings)):
        heading = ", ".join(_headings(sheet, index, MARKDOWN))
        cells = [_markdown_cell(row.cells[index], row) + _letter(sheet, row, index) for row in rows]
        columns.append([heading, ":--" if formulas else "--:", *cells])
    if sheet.has_rates:
        columns.append(["rate", ":--", *(MARKDOWN.content(row.rate) for row in rows)])
    if sheet.theorem_column:
        columns.append(["theorem", ":--", *map(MARKDOWN.text, sheet.theorem_column)])
    columns = list(map(_propped, columns)) if propped else columns
    meanings = ", ".join(MARKDOWN.math(each, display=True) for each in equations(definitions))
    key = sheet.key(_MARKDOWN_MARKS, typeset=True)
    paragraphs = [
        f"Table: {MARKDOWN.content(sheet.caption)}" if sheet.caption else "",
        f"{MARKDOWN.text(title)}:" if title else "",
        "\n".join(f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)),
        f"where {meanings}." if meanings else "",
        " ".join(f"{mark}: " * bool(mark) + MARKDOWN.sentence(line) for mark, line, _ in key),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _propped(column: list[str]) -> list[str]:
    """The column under a blank line as wide as its formulas.

    In a notebook exported as HTML, MathJax breaks each formula to the width of the column's text.
    """
    formulas = (x for cell in column for x in re.findall(r"(?<!\\)\$(.+?)\$", cell))
    spaces = round(_SPACES_PER_EM * max(map(math_width, formulas), default=0))
    return [f"{'&nbsp;' * spaces}<br>{column[0]}", *column[1:]]


def _markdown_cell(cell: Cell, row: Row) -> str:
    content = cell.content
    shown = (
        MARKDOWN.math(content, display=True)
        if isinstance(content, sp.Basic)
        else MARKDOWN.content(content)
    )
    shown = f"**{shown}**" if cell.best else shown
    return "≈ " * _is_approximate(cell, row) + shown + "†" * cell.vacuous


def csv(sheet: Sheet) -> str:
    """One record for each cell; or for each row, where the columns are different quantities."""
    records = []
    for row in sheet.rows:
        start = {sheet.corner: by_ids(parts_of(row.label))}
        if len(set(sheet.headings)) > 1 or not isinstance(sheet.corner, str):
            records.append(
                [*start.items(), *zip(sheet.headings, (x.content for x in row.cells), strict=True)]
            )
            continue
        for index, cell in enumerate(row.cells):
            heading, point = sheet.headings[index], sheet.points[index]
            marks = {
                "best": cell.best, "vacuous": cell.vacuous,
                "approximate": _is_approximate(cell, row), "n/a": cell.reason,
            }  # fmt: skip
            records.append([
                *start.items(), ("against", row.against),
                *((users_name(x), value) for x, value in point.items()),
                (heading, "" if cell.reason else cell.content),
                *([("rate", row.rate)] if sheet.has_rates else []),
                *([("theorem", cell.theorem.label if cell.theorem else "")] * sheet.is_comparison),
                ("status", row.status.value),
                ("marks", " ".join(mark for mark, holds in marks.items() if holds)),
                ("notes", _notes(row, cell)),
                *(_limit_fields(sheet, row, index) if sheet.has_band else []),
            ])  # fmt: skip
    output = io.StringIO()
    lines = writer(output, lineterminator="\n")
    lines.writerow(_field(name) for name, _ in records[0])
    lines.writerows([_field(value) for _, value in record] for record in records)
    return output.getvalue()


def _notes(row: Row, cell: Cell) -> str:
    if cell.reason:
        return plain(cell.reason)
    notes = [LIMITS_THEOREMS] * row.is_limit
    notes += [as_words(f"under the premises of {cell.premises.name}")] if cell.premises else []
    return plain("; ".join([*notes, *(f"assumes {x}" for x in row.assumes)]))


def _limit_fields(sheet: Sheet, row: Row, index: int) -> list[tuple[str, Content]]:
    """A limit has fields of its own, so that no program can take it for a bound."""
    limit = row.limit
    cell = limit.cells[index] if limit else Cell("", reason="; ".join(row.remarks))
    rate = limit.rate if limit and limit.rate is not None else ""
    return [
        ("limit", "" if cell.reason else cell.content),
        *([("limit_rate", rate)] * sheet.has_rates),
        ("limit_premises", cell.premises.label if cell.premises else ""),
        ("limit_notes", _notes(limit, cell) if limit else plain(cell.reason)),
    ]


def _field(content: Content) -> str:
    if isinstance(content, Decimal):
        return PLAIN.number(content)
    if isinstance(content, sp.Rational):
        return str(content) if content.is_Integer else _decimal(content)
    shown = PLAIN.content(content)
    # A spreadsheet would run such text as a formula.
    return f"'{shown}" if shown.startswith(("=", "+", "-", "@")) else shown


def _decimal(number: sp.Rational) -> str:
    context = Context(17)
    return PLAIN.number(context.normalize(context.divide(number.p, number.q)))
