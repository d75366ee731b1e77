"""A table as booktabs LaTeX that keeps within the line and the page.

Columns that do not fit continue in a panel below, and rows in a further ``tabular``.
Lengths are in ems of the table's font.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import sympy as sp

from symbound.printing.abbreviation import Definitions, needed
from symbound.printing.latex import to_latex
from symbound.printing.numbers import format_number
from symbound.render.displays import equations, fitted_lines, shortened, stacked
from symbound.render.markup import Content, Latex, Tex, pieces_of
from symbound.render.styles import Style
from symbound.render.tables.cells import Cell, Row
from symbound.render.tables.sheet import Note, Sheet, panels, parts_of, qualified, rounded_heading
from symbound.render.widths import math_height, math_width, tex_width, text_width, unbroken_width
from symbound.theory.formulas.resolution import setting
from symbound.theory.tags import Status

_GAP = 1.0
_LINE = 1.25
_SHORT = 8  # rows or columns
_SIZES = (r"\small", r"\footnotesize", r"\scriptsize", r"\tiny")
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


class _Page(NamedTuple):
    width: float
    height: float  # less the caption's
    size: str  # the commands for the type of the table, and of its notes
    notes_size: str
    notes_scale: float  # their type's size over the table's
    is_slide: bool
    is_compact: bool  # whether fractions are set as in a line of text


def _page(style: Style, caption: Content | None, is_tight: bool) -> _Page:
    is_slide = style.name == "beamer"
    steps = is_slide + is_tight
    points = style.font_size - 1 - steps
    em = 1.03 * (points + 0.3 * max(10 - points, 0))  # small type is wide for its size
    width, height = style.width / em, style.height / em * (1.08 if is_slide else 0.9)
    if caption:
        height -= min(1.5 + 1.4 * math.ceil(1.2 * (_width(caption) + 5) / width), height / 3)
    notes, scale = (steps + 1, 0.8 if is_tight else 0.9) if is_slide else (1, 0.92 + 0.08 * steps)
    return _Page(width, height, _SIZES[steps], _SIZES[notes], scale, is_slide, steps > 1)


def latex(sheet: Sheet, style: Style) -> str:
    sheet = sheet.grouped()
    if sheet.label and not sheet.caption:  # only a caption gives the table a number to refer to
        sheet = replace(sheet, caption=f"{sheet.subject}.")
    page = _page(style, sheet.caption, is_tight=False)
    text, is_whole = _set(sheet, page)
    # Smaller type is worth it only if it keeps a short table in one piece.
    if not is_whole and style.font_size >= 9 and len(sheet.rows) <= _SHORT >= len(sheet.points):
        smaller, is_whole = _set(sheet, _page(style, sheet.caption, is_tight=True))
        return smaller if is_whole else text
    return text


def _set(sheet: Sheet, page: _Page) -> tuple[str, bool]:
    """The LaTeX, and whether it is one ``tabular`` on one page."""
    width = page.width + _GAP  # the last column has no gap after it
    natural = _labels(sheet, math.inf).width
    own = (x.latex for row in sheet.rows for x in parts_of(row.label) if isinstance(x, Tex))
    unbroken = max((tex_width(x, unbroken=True) + 2 + _GAP for x in own), default=0)
    least = min(natural, max(0.31 * width, 8.5, min(unbroken, width - 8)))
    columns, definitions = _columns(sheet, width - least, page.is_compact)
    if sheet.theorem_column and natural + sum(column.width for column in columns) > width:
        return _set(replace(sheet, has_room=False), page)
    runs = panels([column.width for column in columns], width - least)
    used = max(sum(columns[index].width for index in run) for run in runs)
    labels = _labels(sheet, max(least, width - used) - _GAP)
    parts = _parts(sheet, [labels, *columns], page)
    is_divided = len(runs) * len(parts) > 1
    # TeX would give all of a long heading's excess to the last column.
    excess = max(_title(x, page).width for x, _ in sheet.groups()) + _GAP - labels.width - used
    used += max(excess, 0)
    pieces: list[_Box] = []
    for run in runs:
        panel = [labels, *(columns[index] for index in run)]
        if is_divided or excess > 0:  # pieces line up only if their widths are fixed
            spare = (used - sum(column.width for column in panel[1:])) / len(run)
            panel = [_widened(labels, 0), *(_widened(each, spare) for each in panel[1:])]
        pieces += _tabulars(sheet, panel, parts, page, _spanner(sheet, run))
    used += labels.width - _GAP
    key = sheet.full_key(_MARKS, typeset=True)
    shown = [note for note in key if sheet.has_notes or note.is_needed]
    length = sum(map(_length, shown))
    room = page.width if definitions else max(used, min(length / 2, max(0.6 * width, 36)), 12)
    notes = [*_definitions(definitions, page), *_key(shown, min(room, page.width), page)]
    # The notes stay with the table, or at least with each other, as far as a page allows.
    last = _kept_together([pieces.pop(), *_kept_together(notes, page)], page)
    hidden = "\n".join(_said(note, Latex(math.inf)) for note in key if note not in shown)
    comments = "".join(f"% {line}\n" for line in hidden.splitlines())
    start, end, environment = _assembled(sheet, [*pieces, *last], page).rpartition("\\end{")
    return start + comments + end + environment, not (is_divided or last[1:])


def _title(heading: str, page: _Page) -> _Box:
    return _box(heading, page.width - 1)


def _varying(sheet: Sheet) -> list[sp.Basic]:
    return [setting(name, value).lhs for name, value in sheet.points[0].items()]


def _has_spanner(sheet: Sheet) -> bool:
    """One name that varies stands above its values. Several stand beside theirs, in the corner."""
    return sheet.has_labels and len(sheet.points[0]) == 1


def _spanner(sheet: Sheet, run: range) -> list[_Box]:
    count = sum(index < len(sheet.points) for index in run)
    if not (count and _has_spanner(sheet)):
        return []
    name = Latex(math.inf).math(*_varying(sheet))
    is_last = count == len(run)
    return [
        _Box(rf" & \multicolumn{{{count}}}{{c{'@{}' * is_last}}}{{{name}}} \\"),
        _Box(rf"\cmidrule(l{'r' * (not is_last)}){{2-{count + 1}}}", height=0.5),
    ]


def _kept_together(boxes: list[_Box], page: _Page) -> list[_Box]:
    height = sum(box.height + 0.7 for box in boxes)
    if not boxes or height > page.height:
        return boxes
    return [_Box("\n\\par\\nopagebreak\\medskip\n".join(x.latex for x in boxes), height=height)]


def _labels(sheet: Sheet, room: float) -> _Column:
    names = [] if _has_spanner(sheet) else _varying(sheet)
    boxes = [_box(each, room) for each in names or [sheet.corner if sheet.has_labels else ""]]
    for row in sheet.rows:
        letters = sheet.letters(row)
        mark = _Box(rf"\,{_MARKS['letter'].format(letters)}", 0.3 + 0.5 * len(letters))
        box = _box(qualified(row), room - row.is_indented, mark if letters else _EMPTY)
        boxes.append(
            _Box(rf"\quad {box.latex}", box.width + 1, box.height) if row.is_indented else box
        )
    return _Column(boxes, "l")


def _columns(sheet: Sheet, room: float, is_compact: bool) -> tuple[list[_Column], Definitions]:
    def column(heading: str, contents: Sequence[Content], room: float) -> _Column:
        above = [_EMPTY] * (len(sheet.points[0]) - 1)
        return _Column([*above, *(_box(each, room) for each in (heading, *contents))], "l")

    after = []
    if sheet.has_rates:
        rates = [row.rate for row in sheet.rows]
        whole = [unbroken_width(to_latex(x, inline=True)) for x in rates if isinstance(x, sp.Basic)]
        needed_room = min(max(whole, default=0) + 1, room - _GAP)
        after.append(column("rate", rates, max(0.45 * room, needed_room)))
        # Formulas make way for the rates unless that would cramp them.
        room -= after[0].width if room - after[0].width > 10.5 else 0
    if sheet.theorem_column:
        after.append(column("theorem", sheet.theorem_column, math.inf))
    room -= _GAP + 1.0 * any(row.status is Status.APPROXIMATE for row in sheet.rows)
    formulas, definitions = shortened(sheet.formulas, room, sheet.names, sheet.defined)
    rows = sheet.with_formulas(formulas).rows
    columns = []
    for index, (heading, point) in enumerate(zip(sheet.headings, sheet.points, strict=True)):
        boxes = [_box(rounded_heading(each), room) for each in point.values() or [heading]]
        marks = [_marks(sheet, row, row.cells[index]) for row in rows]
        boxes += [
            _cell(row.cells[index], row, room, mark.latex, is_compact)
            for row, mark in zip(rows, marks, strict=True)
        ]
        if kern := max(mark.width for mark in marks):
            boxes = [_Box(rf"{x.latex}\kern{kern:.1f}em", x.width + kern, x.height) for x in boxes]
        columns.append(_Column(boxes, "l" if formulas else "r"))
    return [*columns, *after], needed(definitions, formulas)


def _marks(sheet: Sheet, row: Row, cell: Cell) -> _Box:
    """What follows a number. It takes no room, so that the digits line up."""
    letter = sheet.letter(row, cell)
    if not letter:
        return _Box(r"\rlap{\,$^\dagger$}", 0.4) if cell.vacuous else _EMPTY
    dagger = r"\dagger" * cell.vacuous
    width = 0.4 * (cell.vacuous + len(letter))
    return _Box(rf"\rlap{{\,$^{{{dagger}\mathrm{{{letter}}}}}$}}", width)


def _box(content: Content, room: float, end: _Box = _EMPTY) -> _Box:
    """Text and inline formulas, in several lines if one is too short."""
    if (natural := _width(content) + end.width) <= room + 1e-9:
        return _Box(Latex(math.inf).content(content) + end.latex, natural)
    start = rf"\parbox[t]{{{room:.1f}em}}{{\raggedright\hangindent=1em\relax "
    body = Latex(room - 1 - end.width).content(content) + end.latex
    return _Box(rf"{start}{body}\strut}}", room, math.ceil(1.25 * natural / room) * _LINE)


def _width(content: Content) -> float:
    if isinstance(content, tuple):
        return sum(map(_width, content))
    if isinstance(content, sp.Basic):
        return math_width(to_latex(content, inline=True))
    return tex_width(content.latex) if isinstance(content, Tex) else text_width(str(content))


def _cell(cell: Cell, row: Row, room: float, marks: str, is_compact: bool) -> _Box:
    content = cell.content
    if isinstance(content, str):
        return _box(content, room)
    start = r"{\approx}\," if row.status is Status.APPROXIMATE else ""
    if isinstance(content, Decimal):
        number = format_number(content, len(content.as_tuple().digits), style="latex")
        width = math_width(number) - 0.45 * (r"\times" in number) + 1.0 * bool(start)
        number = number.replace(r"\times", r"{\times}")
        number = rf"\mathbf{{{number}}}" if cell.best else number
        return _Box(f"${start}{number}${marks}", width * (1.16 if cell.best else 1.01))
    first, *rest = fitted_lines(content, room)
    return _displayed([start + first, *rest], is_compact)


def _displayed(lines: list[str], is_compact: bool, end: str = "") -> _Box:
    height = sum(map(math_height, lines)) * (0.58 if is_compact else 1) + 0.5
    start = r"\textstyle " * is_compact
    body = stacked([start + line for line in (*lines[:-1], lines[-1] + end)], "[t]")
    style = "" if is_compact else r"\displaystyle "
    return _Box(f"${style}{body}$", max(map(math_width, lines)), height)


def _widened(column: _Column, spare: float) -> _Column:
    first, *rest = column.boxes
    box = rf"\makebox[{column.width - _GAP + spare:.1f}em][{column.align}]{{{first.latex}}}"
    return column._replace(boxes=[first._replace(latex=box), *rest])


def _parts(sheet: Sheet, columns: list[_Column], page: _Page) -> list[range]:
    """Runs of rows that each fit on a page, with groups kept whole where they can be."""
    rows = range(len(sheet.rows))
    heights = [max(column.boxes[i - len(rows)].height for column in columns) for i in rows]
    heights = [x + 0.5 * row.is_indented for x, row in zip(heights, sheet.rows, strict=True)]
    starts, height, first = [0], 0.0, 0
    for heading, members in sheet.groups():
        heights[first] += _title(heading, page).height + 0.7 if heading else 0
        whole = sum(heights[first : first + len(members)])
        for index in range(first, first + len(members)):
            need = whole if index == first and whole < page.height - 6 else heights[index]
            if index + 1 in rows and sheet.rows[index + 1].is_indented:  # which stays with this row
                need = max(need, heights[index] + heights[index + 1])
            if index > starts[-1] and height + need > page.height - 3 - 2 * _has_spanner(sheet):
                starts.append(index)
                height = 2
            height += heights[index]
        first += len(members)
    return [range(*ends) for ends in zip(starts, [*starts[1:], len(rows)], strict=True)]


def _tabulars(
    sheet: Sheet, columns: list[_Column], parts: list[range], page: _Page, spanner: list[_Box]
) -> Iterator[_Box]:
    every = [_line(boxes) for boxes in zip(*(column.boxes for column in columns), strict=True)]
    header, body = every[: -len(sheet.rows)], every[-len(sheet.rows) :]
    headings = [heading for heading, members in sheet.groups() for _ in members]
    aligns = "".join(column.align for column in columns)
    spanning = rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}"
    for part in parts:
        lines = [_Box(r"\toprule", height=0.9), *spanner, *header]
        for index in part:
            if index == part.start or headings[index] != headings[index - 1]:
                lines.append(_Box(r"\midrule", height=0.7))
                if headings[index]:
                    title = _title(headings[index], page)
                    lines.append(title._replace(latex=rf"{spanning}{{\itshape {title.latex}}} \\"))
            elif sheet.formulas or sheet.rows[index - 1].is_indented:
                lines.append(_Box(r"\addlinespace", height=0))
            lines.append(body[index])
        text = [rf"\begin{{tabular}}{{@{{}}{aligns}@{{}}}}", *(line.latex for line in lines)]
        text += [r"\bottomrule", r"\end{tabular}"]
        yield _Box("\n".join(text), page.width, sum(line.height for line in lines))


def _line(boxes: Sequence[_Box]) -> _Box:
    return _Box(" & ".join(box.latex for box in boxes) + r" \\", 0, max(x.height for x in boxes))


def _definitions(definitions: Definitions, page: _Page) -> Iterator[_Box]:
    """The letters' meanings, as many to a line as will fit."""
    line, width = _Box("where", 2.6), page.width
    for number, equation in enumerate(equations(definitions), start=1):
        end = "." if number == len(definitions) else ","
        box = _displayed(fitted_lines(equation, width - 4.5), page.is_compact, end)
        if number > 1 and line.width + box.width + 2 > width:
            yield line._replace(latex=rf"\makebox[{width:.1f}em][l]{{{line.latex}}}")
            line = _Box(r"\hphantom{where}", 2.6)
        joined = f"{line.latex}\\quad\n{box.latex}"
        line = _Box(joined, line.width + 1 + box.width, max(line.height, box.height))
    if definitions:
        yield line._replace(latex=rf"\makebox[{width:.1f}em][l]{{{line.latex}}}")


def _said(note: Note, markup: Latex) -> str:
    mark = note.mark
    return (f"{mark}~" if "^" in mark else f"{mark}:~" if mark else "") + markup.sentence(
        note.sentence
    )


def _length(note: Note) -> float:
    return _width(tuple(pieces_of(note.sentence))) + (1.5 if note.mark else 0.4)


def _key(notes: list[Note], width: float, page: _Page) -> Iterator[_Box]:
    """One paragraph, or several if it is longer than a page."""

    def height(notes: list[Note]) -> float:
        scale = page.notes_scale
        return 1.15 * scale * math.ceil(scale * sum(map(_length, notes)) / width)

    paragraphs: list[list[Note]] = []
    for note in notes:
        if not paragraphs or height([*paragraphs[-1], note]) > page.height - 3:
            paragraphs.append([])
        paragraphs[-1].append(note)
    start = rf"\parbox{{{width:.1f}em}}{{{page.notes_size}\raggedright"
    for each in paragraphs:
        said = "\n".join(_said(note, Latex(0.95 * width)) for note in each)
        yield _Box(f"{start}\n{said}}}", width, height(each))


def _assembled(sheet: Sheet, pieces: list[_Box], page: _Page) -> str:
    """Without a caption, pages may break between the pieces. With one, each page is a float.

    Beamer's tables do not float, and a frame that allows breaks takes them between the pieces.
    """
    pages: list[list[_Box]] = [[]]
    for piece in pieces:
        height = sum(x.height + 0.7 for x in (*pages[-1], piece))
        if sheet.caption and not page.is_slide and pages[-1] and height > page.height:
            pages.append([])
        pages[-1].append(piece)
    # Beamer overlooks a box's depth when it breaks a frame, unless something follows the box.
    end = r"\par\nobreak\hrule height 0pt" * (page.is_slide and len(pieces) > 1)
    blocks = []
    for number, boxes in enumerate(pages):
        body = rf"{page.size}\frenchspacing\setlength{{\tabcolsep}}{{{_GAP / 2}em}}" + "\n"
        body += "\n\\par\\medskip\n".join(box.latex + end for box in boxes)
        if not sheet.caption:
            return f"\\begin{{center}}\n{body}\n\\end{{center}}\n"
        words = Latex(page.width / 3).content(sheet.caption)
        first = rf"\caption{{{words}}}" + (rf"\label{{{sheet.label}}}" if sheet.label else "")
        continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{words} (continued)}}"
        start = (continued if number else first) + r"\nopagebreak\smallskip"
        blocks.append(f"\\begin{{table}}[htbp]\n\\centering\n{start}\n{body}\n\\end{{table}}\n")
    return "".join(blocks)
