"""A table as booktabs LaTeX that keeps within the line and the page.

Columns that do not fit continue in a panel below, and rows in a further ``tabular``.
Lengths are in ems of the table's font.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import sympy as sp

from symbound.printing.abbreviation import Definitions, needed
from symbound.printing.latex import to_latex
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.render.displays import equations, fitted_lines, shortened, stacked
from symbound.render.markup import Content, Latex
from symbound.render.tables.cells import Cell, Row
from symbound.render.tables.sheet import Sheet, panels, rounded_heading
from symbound.render.widths import math_height, math_width, text_width
from symbound.theory.formulas.resolution import setting
from symbound.theory.tags import Status

_POINTS_PER_EM = 9.6  # \small, with room to spare in a document of 10 points
_GAP = 1.0
_LINE = 1.25
_PAGE = 50.0  # somewhat less than a standard article's
_MARKS = {
    "best": r"\textbf{Bold}", "vacuous": r"$^\dagger$", "approximate": r"$\approx$",
    "letter": "$^\\mathrm{{{}}}$",
}  # fmt: skip


class _Box(NamedTuple):
    latex: str
    width: float = 0
    height: float = _LINE


_EMPTY = _Box("")


class _Column(NamedTuple):
    boxes: list[_Box]  # the heading's lines, then one for each row
    align: str

    @property
    def width(self) -> float:
        return max(box.width for box in self.boxes) + _GAP


def latex(sheet: Sheet, points: float) -> str:
    width = points / _POINTS_PER_EM
    least = min(_labels(sheet, math.inf).width, max(0.31 * width, 9))
    columns, definitions = _columns(sheet, width - least)
    runs = panels([column.width for column in columns], width - least)
    used = max(sum(columns[index].width for index in run) for run in runs)
    labels = _labels(sheet, max(least, width - used) - _GAP)
    parts = _parts(sheet, [labels, *columns], width)
    is_divided = len(runs) * len(parts) > 1
    pieces: list[_Box] = []
    for run in runs:
        panel = [labels, *(columns[index] for index in run)]
        if is_divided:  # the pieces then line up only if their widths are fixed
            spare = (used - sum(column.width for column in panel[1:])) / len(run)
            panel = [_widened(labels, 0), *(_widened(each, spare) for each in panel[1:])]
        pieces += _tabulars(sheet, panel, parts, width)
    used += labels.width
    notes = list(_definitions(definitions, width))
    notes += _key(sheet, width if definitions else min(max(used, 0.6 * width), width))
    # The notes stay with the table, or at least with each other, as far as a page allows.
    last = _kept_together([pieces.pop(), *_kept_together(notes)])
    return _assembled(sheet.caption, [*pieces, *last], width)


def _kept_together(boxes: list[_Box]) -> list[_Box]:
    height = sum(box.height + 0.7 for box in boxes)
    if not boxes or height > _PAGE - 5:
        return boxes
    return [_Box("\n\\par\\nopagebreak\\medskip\n".join(x.latex for x in boxes), height=height)]


def _labels(sheet: Sheet, room: float) -> _Column:
    names = [setting(name, value).lhs for name, value in sheet.points[0].items()]
    boxes = [_box(each, room) for each in names or [sheet.corner if sheet.has_labels else ""]]
    for row in sheet.rows:
        letters = sheet.letters(row)
        mark = _Box(rf"\,{_MARKS['letter'].format(letters)}", 0.3 + 0.5 * len(letters))
        boxes.append(_box(row.label, room, mark if letters else _EMPTY))
    return _Column(boxes, "l")


def _columns(sheet: Sheet, room: float) -> tuple[list[_Column], Definitions]:
    rates = []
    if sheet.has_rates:
        above = [_EMPTY] * (len(sheet.points[0]) - 1)
        boxes = [_box(each, 0.45 * room) for each in ("rate", *(row.rate for row in sheet.rows))]
        rates = [_Column([*above, *boxes], "l")]
        room -= rates[0].width if room - rates[0].width > 18 else 0
    room -= _GAP + 1.0 * any(row.status is Status.APPROXIMATE for row in sheet.rows)
    formulas, definitions = shortened(sheet.formulas, room, sheet.names, sheet.defined)
    rows = sheet.with_formulas(formulas).rows
    columns = []
    for index, (heading, point) in enumerate(zip(sheet.headings, sheet.points, strict=True)):
        boxes = [_box(rounded_heading(each), room) for each in point.values() or [heading]]
        boxes += [_cell(row.cells[index], row, room) for row in rows]
        if any(row.cells[index].vacuous for row in rows):  # room for the dagger
            boxes = [_Box(rf"{x.latex}\kern0.4em", x.width + 0.4, x.height) for x in boxes]
        columns.append(_Column(boxes, "l" if formulas else "r"))
    return [*columns, *rates], needed(definitions, formulas)


def _box(content: Content, room: float, end: _Box = _EMPTY) -> _Box:
    """Text and inline formulas, in several lines if one is too short."""
    if isinstance(content, sp.Basic) and _width(content) + end.width > room:
        content = to_text(content)
    if (natural := _width(content) + end.width) <= room + 1e-9:
        return _Box(Latex(math.inf).content(content) + end.latex, natural)
    start = rf"\parbox[t]{{{room:.1f}em}}{{\raggedright\hangindent=1em\relax "
    body = Latex(room - 1 - end.width).content(content) + end.latex
    return _Box(rf"{start}{body}\strut}}", room, math.ceil(1.2 * natural / room) * _LINE)


def _width(content: Content) -> float:
    if isinstance(content, tuple):
        return sum(map(_width, content))
    if isinstance(content, sp.Basic):
        return math_width(to_latex(content, inline=True))
    return text_width(str(content))


def _cell(cell: Cell, row: Row, room: float) -> _Box:
    content = cell.content
    if isinstance(content, str):
        return _box(content, room)
    start = r"{\approx}\," if row.status is Status.APPROXIMATE else ""
    if isinstance(content, Decimal):
        number = format_number(content, len(content.as_tuple().digits), style="latex")
        width = math_width(number) - 0.45 * (r"\times" in number) + 1.0 * bool(start)
        number = number.replace(r"\times", r"{\times}")
        number = rf"\mathbf{{{number}}}" if cell.best else number
        dagger = r"\rlap{\,$^\dagger$}" * cell.vacuous
        return _Box(f"${start}{number}${dagger}", width * (1.16 if cell.best else 1.01))
    first, *rest = fitted_lines(content, room)
    return _displayed([start + first, *rest])


def _displayed(lines: list[str], end: str = "") -> _Box:
    body = stacked([*lines[:-1], lines[-1] + end], "[t]")
    height = sum(map(math_height, lines)) + 0.5
    return _Box(rf"$\displaystyle {body}$", max(map(math_width, lines)), height)


def _widened(column: _Column, spare: float) -> _Column:
    first, *rest = column.boxes
    box = rf"\makebox[{column.width - _GAP + spare:.1f}em][{column.align}]{{{first.latex}}}"
    return column._replace(boxes=[first._replace(latex=box), *rest])


def _parts(sheet: Sheet, columns: list[_Column], width: float) -> list[range]:
    """Runs of rows that each fit on a page, with groups kept whole where they can be."""
    rows = range(len(sheet.rows))
    heights = [max(column.boxes[i - len(rows)].height for column in columns) for i in rows]
    starts, height, first = [0], 0.0, 0
    for heading, members in sheet.groups():
        heights[first] += _box(heading, width - 2).height + 0.7 if heading else 0
        whole = sum(heights[first : first + len(members)])
        for index in range(first, first + len(members)):
            need = whole if index == first and whole < _PAGE - 8 else heights[index]
            if index > starts[-1] and height + need > _PAGE - 6:
                starts.append(index)
                height = 2
            height += heights[index]
        first += len(members)
    return [range(*ends) for ends in zip(starts, [*starts[1:], len(rows)], strict=True)]


def _tabulars(
    sheet: Sheet, columns: list[_Column], parts: list[range], width: float
) -> Iterator[_Box]:
    every = [_line(boxes) for boxes in zip(*(column.boxes for column in columns), strict=True)]
    header, body = every[: -len(sheet.rows)], every[-len(sheet.rows) :]
    headings = [heading for heading, members in sheet.groups() for _ in members]
    aligns = "".join(column.align for column in columns)
    spanning = rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}"
    for part in parts:
        lines = [_Box(r"\toprule"), *header]
        for index in part:
            if index == part.start or headings[index] != headings[index - 1]:
                lines.append(_Box(r"\midrule", height=0.7))
                if headings[index]:
                    title = _box(headings[index], width - 2)
                    lines.append(title._replace(latex=rf"{spanning}{{\itshape {title.latex}}} \\"))
            elif sheet.formulas:
                lines.append(_Box(r"\addlinespace", height=0))
            lines.append(body[index])
        text = [rf"\begin{{tabular}}{{@{{}}{aligns}}}", *(line.latex for line in lines)]
        text += [r"\bottomrule", r"\end{tabular}"]
        yield _Box("\n".join(text), width, sum(line.height for line in lines))


def _line(boxes: Sequence[_Box]) -> _Box:
    return _Box(" & ".join(box.latex for box in boxes) + r" \\", 0, max(x.height for x in boxes))


def _definitions(definitions: Definitions, width: float) -> Iterator[_Box]:
    """The letters' meanings, as many to a line as will fit."""
    line = _Box("where", 2.6)
    for number, equation in enumerate(equations(definitions), start=1):
        box = _displayed(
            fitted_lines(equation, width - 4.5), "." if number == len(definitions) else ","
        )
        if number > 1 and line.width + box.width + 2 > width:
            yield line._replace(latex=rf"\makebox[{width:.1f}em][l]{{{line.latex}}}")
            line = _Box(r"\hphantom{where}", 2.6)
        joined = f"{line.latex}\\quad\n{box.latex}"
        line = _Box(joined, line.width + 1 + box.width, max(line.height, box.height))
    if definitions:
        yield line._replace(latex=rf"\makebox[{width:.1f}em][l]{{{line.latex}}}")


def _key(sheet: Sheet, width: float) -> Iterator[_Box]:
    markup = Latex(0.85 * width)
    key = [*(("", note) for note in sheet.notation()), *sheet.key(_MARKS)]
    said = "\n".join(
        (f"{mark}~" if "^" in mark else f"{mark}:~" if mark else "") + markup.sentence(line)
        for mark, line in key
    )
    if said:
        lines = math.ceil(sum(text_width(line) + 2 for _, line in key) / width)
        start = rf"\parbox{{{width:.1f}em}}{{\footnotesize\raggedright"
        yield _Box(f"{start}\n{said}}}", width, lines * _LINE)


def _assembled(caption: str | None, pieces: list[_Box], width: float) -> str:
    """Without a caption, pages may break between the pieces. With one, each page is a float."""
    pages: list[list[_Box]] = [[]]
    for piece in pieces:
        if caption and pages[-1] and sum(x.height + 1 for x in (*pages[-1], piece)) > _PAGE:
            pages.append([])
        pages[-1].append(piece)
    blocks = []
    for number, boxes in enumerate(pages):
        body = rf"\small\setlength{{\tabcolsep}}{{{_GAP / 2}em}}" + "\n"
        body += "\n\\par\\medskip\n".join(box.latex for box in boxes)
        if not caption:
            return f"\\begin{{center}}\n{body}\n\\end{{center}}\n"
        words = Latex(width / 6).text(caption)
        continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{words} (continued)}}"
        start = continued if number else rf"\caption{{{words}}}"
        blocks.append(
            f"\\begin{{table}}[htbp]\n\\centering\n{start}\\smallskip\n{body}\n\\end{{table}}\n"
        )
    return "".join(blocks)
