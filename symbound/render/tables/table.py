"""Tables of formulas, or of their values over a grid."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import sympy as sp

from symbound.arguments import flag_or_binding, read_number, read_switch
from symbound.bootstrap.law.distribution import Occupancy
from symbound.errors import InputError
from symbound.literature.citing import SYMBOUND
from symbound.printing.letters import one_page
from symbound.printing.numbers import round_significant
from symbound.progress import track
from symbound.render import files, grids
from symbound.render.bands import no_band
from symbound.render.choosing import best_of_each, left_out
from symbound.render.entries import (
    Entry,
    axes_for,
    bound_entries,
    common_settings,
    disputed,
    entries_of,
    exceptions,
    integers_among,
    kept_to,
    without_the_unready,
)
from symbound.render.grids import Point
from symbound.render.markup import Cited, Tex
from symbound.render.styles import ARTICLE, Style, read_style
from symbound.render.tables import booktabs, plain_formats
from symbound.render.tables.cells import Row
from symbound.render.tables.limit_rows import said_of_a_limit, with_limit, with_limit_rows
from symbound.render.tables.rows import formula_row, value_rows, with_rate
from symbound.render.tables.sheet import Sheet
from symbound.render.tex_source import read_label
from symbound.theory.bounds import Bound, GapBound
from symbound.theory.derived import Result
from symbound.theory.facts.claims import notes_on
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.formulas.resolution import expressions_of, setting
from symbound.theory.prose import inline, listed
from symbound.theory.search.derivation import Derivation
from symbound.theory.tags import Error, Guarantee

SUFFIXES = {".tex": "latex", ".md": "markdown", ".csv": "csv", ".txt": "text"}
_COMMA = re.compile(r", (?![^(]*\))")  # outside brackets


@dataclass(frozen=True, repr=False)
class Table:
    """What ``table`` returns. Every format carries the same marks and assumptions."""

    _sheet: Sheet
    _style: Style = ARTICLE

    def __post_init__(self) -> None:
        if not isinstance(self._sheet, Sheet):
            raise InputError("to make a Table, call table(), with a small t")

    def latex(self, *, width: float | None = None) -> str:
        """For booktabs, amsmath and amssymb. ``width``, in points, overrides the style's."""
        style = self._style
        if width is not None:
            style = replace(style, width=read_number(width, "width", "points", 200, 2000))
        with one_page(self._sheet.names):
            return booktabs.latex(with_limit_rows(self._sheet), style)

    def markdown(self) -> str:
        with one_page(self._sheet.names):
            return plain_formats.markdown(with_limit_rows(self._sheet))

    def csv(self) -> str:
        """One record for each value, with its marks in a field of their own."""
        return plain_formats.csv(self._sheet)

    def text(self, *, width: int = 100) -> str:
        """Aligned plain text. Columns that do not fit in ``width`` characters continue below."""
        characters = int(read_number(width, "width", "characters", 1))
        return plain_formats.text(with_limit_rows(self._sheet), characters)

    def save(self, path: files.PathLike) -> Path:
        """Write a .tex, .md, .csv or .txt file."""
        content = getattr(self, SUFFIXES[files.suffix_of(path, SUFFIXES)])()
        return files.write_files({files.to_path(path): content})[0]

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        with one_page(self._sheet.names):
            return plain_formats.markdown(with_limit_rows(self._sheet), propped=True)


def table(
    subject: Any,
    at: At = None,
    *,
    error: str | None = None,
    digits: int = 3,
    rates: bool = False,
    caption: str | Tex | None = None,
    style: Style | str | None = None,
    label: str | None = None,
    notes: bool = True,
    exact: bool = False,
    band: bool = False,
    **bindings: Any,
) -> Table:
    """A table with one row for each formula.

    Bindings that are lists or ranges make a grid of values. Without one, the table shows formulas,
    or one value each if every name is bound.

    Parameters
    ----------
    subject : Derivation, Comparison, Formula, str, list, mapping or Occupancy
        A derivation, a comparison, a formula, a list of these, a mapping from labels to these, or
        the occupancy law.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    error : {"emp", "loo", "holdout", "oob"}, optional
        Keep to the bounds against the training, leave-one-out or hold-out error. By default all are
        shown.
    digits : int, default 3
        Significant digits. Upper bounds are rounded up, and lower bounds down.
    rates : bool, default False
        Add a column with each formula's order in m.
    caption : str or Tex, optional
        A caption, which makes the LaTeX table a float. None by default.
    style : str or Style, optional
        The page that the LaTeX must fit, such as "icml" or "beamer". By default it is "article".
    label : str, optional
        A key for LaTeX's references, such as "tab:gaps". None by default. It brings a plain caption
        if you give none.
    notes : bool, default True
        Whether to print the paragraph under the table. Assumptions and the key to marks always are.
    exact : bool, default False
        Give the occupancy law as fractions.
    band : bool, default False
        Put each bound's ``lower_limit()`` under it. That limits theorems, not your own learner.
    **bindings : number, str, expression, list or range
        Values for names. A list, or text such as "1e3,1e6" or "10..1e9", gives several. For an
        integer parameter, the numbers in a list or an array are rounded to the nearest integers.

    Returns
    -------
    Table
        Print it, or use its ``latex``, ``markdown``, ``csv`` or ``save``.

    Examples
    --------
    >>> found = sb.derive(sb.knn(k=1), delta=0.05)
    >>> print(sb.table(found["EEP05:thm2"], m=[10**3, 10**6]))
      bound                     m = 10^3  m = 10^6
    ----------------------------------------------
    Against the leave-one-out error, retrained
      Theorem 2, eq. 1 [EEP05]  0.265     0.00837
    <BLANKLINE>
    The bounds are on the risk minus the observed error, with probability at least 1 - delta. Here
    k = 1, M = 1 and delta = 0.05. Upper bounds are rounded up. [EEP05] is Elisseeff et al. (2005).
    """
    round_significant(1, digits)  # refuses bad digits before any work
    rates, band = read_switch(rates, "rates"), flag_or_binding(band, "band", bindings)
    fixed, axes = grids.split(by_name(at, bindings), checked=not isinstance(subject, Occupancy))
    made = tabulate(
        subject, fixed, axes, error, int(digits), rates, caption,
        style=style, label=label, notes=notes, exact=exact, band=band,
    )  # fmt: skip
    if band:
        require_a_limit(made._sheet)
    return made


def require_a_limit(sheet: Sheet) -> None:
    if not any(row.limit for row in sheet.rows):
        raise no_band([row.why_no_limit for row in sheet.rows])


def tabulate(
    subject: Any, fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis],
    error: str | None = None, digits: int = 3, rates: bool = False,
    caption: str | Tex | None = None, *, style: Style | str | None = None,
    label: str | None = None, notes: bool = True, exact: bool = False, band: bool = False,
) -> Table:  # fmt: skip
    """``table``, for bindings that have been read."""
    page, notes, exact = read_style(style), read_switch(notes, "notes"), read_switch(exact, "exact")
    label = read_label(label)
    if isinstance(subject, Occupancy):
        from symbound.render.tables.occupancy import law_sheet

        if rates or error is not None:
            raise InputError(f"the occupancy law has no {'rate' if rates else 'error'}")
        sheet = law_sheet(subject, fixed, axes, None if exact else digits)
    elif exact:
        raise InputError("exact is for the occupancy law only; for other values, raise digits")
    else:
        entries = kept_to(Error.read_if_given(error, "error"), entries_of(subject))
        axes = axes_for(entries, fixed, axes)
        points = grids.points_of(axes, integers_among(entries, fixed, axes))
        sheet = _sheet(entries, fixed, points, digits, rates, band)
    caption = caption if isinstance(caption, Tex | None) else str(caption)
    return Table(replace(sheet, caption=caption, label=label, has_notes=notes), page)


def formula_sheet(found: Derivation, band: bool = False) -> Sheet:
    """The bounds as formulas, even if they have no names left."""
    return _sheet(entries_of(found), {}, [{}], None, rates=False, band=band)


def _sheet(
    entries: list[Entry],
    fixed: Mapping[str, Any],
    points: list[Point],
    digits: int | None,
    rates: bool,
    band: bool,
) -> Sheet:
    every, waiting = bound_entries(entries, fixed, points), set[str]()
    if digits:
        every, waiting = without_the_unready(every)
    columns, compared = best_of_each(every)
    compared += left_out(waiting)
    # In a comparison, the entry may change along a row. Otherwise it is one, differently bound.
    lines = [
        [entry for entry, _ in (line if line[0][0].contender else line[:1])]
        for line in zip(*columns, strict=True)
    ]
    shown = list({id(entry): entry for line in lines for entry in line}.values())
    usable = [entry.formula for entry in shown if not entry.failure]
    if not points[0] and any(formula.unbound for formula in usable):
        digits = None
    rows = value_rows(columns, digits) if digits else [formula_row(x) for x, *_ in lines]
    name = _shared_theorem(usable)
    rows = [_attributed(row, line, name) for row, line in zip(rows, lines, strict=True)]
    rows = _headed(rows, [line[0] for line in lines])
    rows = [said_of_a_limit(row, line[0]) for row, line in zip(rows, lines, strict=True)]
    order, which = _by_size(points)
    # The column whose bound gives each row its rate.
    lasts = [next((n for n in order[::-1] if row.cells[n].theorem), -1) for row in rows]
    rate_note = ""
    if rates:
        for index, line in enumerate(track(lines, "Rates")):
            rows[index] = with_rate(rows[index], line[lasts[index]])
            rate_note = f"A rate is that of {which}." if rows[index].theorems[1:] else rate_note
    bounds = [formula for formula in usable if isinstance(formula, Bound)]
    settings = _said_of_all(shown, [entry for entry, _ in every[0]], fixed, points[0])
    # A name that only a list's values refer to is in no formula's own bindings.
    waited = {name for column in columns for _, later in column for name in later}
    settings |= {
        name: setting(name, value)
        for name, value in expressions_of(fixed).items()
        if name in waited and not any(name in x.bindings for x in usable)
    }
    notes = [_meaning(bounds)] if bounds else []
    notes += notes_on(x.error for x in usable if isinstance(x, GapBound))
    if settings:
        notes.append(f"Here {listed(map(inline, settings.values()))}.")
    for index, line in enumerate(lines):
        standing = {id(entry): entry for entry in line if not entry.failure}.values()
        own = (x for entry in standing for x in exceptions(entry, settings, {*fixed, *points[0]}))
        rows[index] = replace(rows[index], assumes=(*dict.fromkeys(own), *rows[index].assumes))
    sources = [x for entry in shown for x in entry.formula.sources]
    if band:
        for index, pairs in enumerate(track(list(zip(*columns, strict=True)), "Limits")):
            last = (lasts[index] if pairs[0][0].contender else 0) if rates else None
            rows[index] = with_limit(rows[index], pairs, digits, last)
        sources += [SYMBOUND] * any(row.limit for row in rows)
    kind = "bound" if bounds else "stability" if any(x.stability for x in usable) else "name"
    is_comparison = any(entry.contender for entry in shown)
    subjects = {"bound": "Generalization bounds", "stability": "Bounds on the stability"}
    return Sheet(
        corner="algorithm" if is_comparison else kind,
        headings=("value" if digits else "formula",) * len(points),
        points=tuple(points),
        rows=tuple(rows),
        notes=(*notes, *compared),
        names=frozenset().union(*(entry.formula.all_names for entry in shown)),
        growing=frozenset(entry.formula.size_name for entry in shown),
        subject=subjects.get(kind, "Values" if digits else "Formulas"),
        sources=tuple(dict.fromkeys(sources)),
        has_band=band,
        is_comparison=is_comparison,
        rate_note=rate_note,
    )


def _shared_theorem(formulas: list[Formula]) -> str:
    """The theorem that all of them end in, if their names differ only as its corollaries' do."""
    results = [each for each in formulas if isinstance(each, Result) and each.ids and not each.via]
    if len(results) < len(formulas) or len({each.ids[0] for each in results}) > 1:
        return ""
    if len({each.readers_name for each in results}) == 1:
        return ""
    return next((x.readers_name for x in results[0].theorems if x.id == results[0].ids[0]), "")


def _attributed(row: Row, line: list[Entry], name: str) -> Row:
    """The row with the ids of what it shows and, in a comparison, each value's theorem."""
    if line[0].contender:
        theorems = [cast(Cited, entry.theorem[0]) for entry in line]
        cells = tuple(
            cell if cell.reason else replace(cell, theorem=replace(x, name=name or x.name))
            for cell, x in zip(row.cells, theorems, strict=True)
        )
        row = replace(row, cells=cells)
        line = [entry for cell, entry in zip(cells, line, strict=True) if cell.theorem]
    ids = (id for entry in line for id in (entry.formula.origin, entry.formula.row_label))
    return replace(row, id=" ".join(dict.fromkeys(ids)))


def _headed(rows: list[Row], entries: list[Entry]) -> list[Row]:
    """Compared algorithms share what their headings do, so that they can keep their order."""
    parts = [_COMMA.split(entry.heading) for entry in entries]
    compared = [own for own, entry in zip(parts, entries, strict=True) if entry.contender]
    headed = []
    for row, entry, own in zip(rows, entries, parts, strict=True):
        alike = [x for x in compared if x[0] == own[0]] if entry.contender else []
        shared = [each for each in own if all(each in x for x in alike)]
        qualifier = ", ".join(each for each in own if each not in shared)
        headed.append(replace(row, heading=", ".join(shared), qualifier=qualifier))
    return headed


def _by_size(points: list[Point]) -> tuple[list[int], str]:
    """The columns by rising m, if that varies, and words for the bound in the last of them."""
    order = list(range(len(points)))
    if not all("m" in point and point["m"].is_number for point in points):
        return order, "the row's last bound"
    which = "last bound" if len(points[0]) > 1 else "bound"
    return sorted(order, key=lambda n: points[n]["m"]), f"the row's {which} at the largest `m`"


def _said_of_all(
    shown: list[Entry], every: list[Entry], fixed: Mapping[str, Any], point: Point
) -> dict[str, sp.Basic]:
    usable = [entry.formula for entry in shown if not entry.failure]
    held = {name: value for x in usable for name, value in expressions_of(x.bindings).items()}
    # A row that the bindings rule out never took them, but has its own for the other names.
    clashes = {
        name
        for entry in every
        if entry.failure
        for name, value in expressions_of(entry.formula.bindings).items()
        if held.get(name, value) != value and name not in fixed
    }
    return common_settings(usable, {*point, *clashes, *disputed(every)})


def _meaning(bounds: list[Bound]) -> str:
    guarantees = {bound.guarantee for bound in bounds}
    confidence = f"with probability at least {inline(1 - sp.Symbol('delta'))}"
    if Guarantee.EXPECTATION in guarantees:
        confidence = f"{confidence} or in expectation" if len(guarantees) > 1 else "in expectation"
    sides = {bound.claim.two_sided for bound in bounds}
    size = ", or on its size where they are for both sides" * (len(sides) > 1)
    gap = "the size of " * (sides == {True}) + f"the risk minus the observed error{size}"
    return f"The bounds are on {gap}, {confidence}."
