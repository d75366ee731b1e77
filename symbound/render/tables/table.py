"""Tables of formulas, or of their values over a grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.arguments import read_number, read_switch
from symbound.bootstrap.law.distribution import Occupancy
from symbound.errors import InputError
from symbound.printing.letters import one_page
from symbound.printing.numbers import round_significant
from symbound.progress import track
from symbound.render import files, grids
from symbound.render.choosing import best_of_each
from symbound.render.entries import (
    Entry,
    axes_for,
    bound_entries,
    common_settings,
    entries_of,
    exceptions,
    integers_among,
    kept_to,
    require_numbers,
    still_open,
)
from symbound.render.grids import Point
from symbound.render.tables import booktabs, plain_formats
from symbound.render.tables.cells import NOT_APPLICABLE, Cell, Row, marked, rate_of, value_at
from symbound.render.tables.sheet import Sheet
from symbound.theory.bounds import Bound
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.formulas.resolution import expressions_of, setting
from symbound.theory.formulas.size_letters import size_letters
from symbound.theory.prose import inline, listed
from symbound.theory.search.derivation import Derivation
from symbound.theory.tags import Error, Guarantee, Status

SUFFIXES = {".tex": "latex", ".md": "markdown", ".csv": "csv", ".txt": "text"}


@dataclass(frozen=True, repr=False)
class Table:
    """What ``table`` returns. Every format carries the same marks and assumptions."""

    _sheet: Sheet

    def __post_init__(self) -> None:
        if not isinstance(self._sheet, Sheet):
            raise InputError("to make a Table, call table(), with a small t")

    def latex(self, *, width: float = 345) -> str:
        """For booktabs, amsmath and amssymb, in lines of ``width`` points; a float if captioned."""
        with one_page(self._sheet.names):
            return booktabs.latex(self._sheet, read_number(width, "width", "points", 200, 2000))

    def markdown(self) -> str:
        with one_page(self._sheet.names):
            return plain_formats.markdown(self._sheet)

    def csv(self) -> str:
        """One record for each value, with its marks in a field of their own."""
        return plain_formats.csv(self._sheet)

    def text(self, *, width: int = 100) -> str:
        """Aligned plain text. Columns that do not fit in ``width`` characters continue below."""
        return plain_formats.text(self._sheet, int(read_number(width, "width", "characters", 1)))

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
            return plain_formats.markdown(self._sheet, propped=True)


def table(
    subject: Any,
    at: At = None,
    *,
    error: str | None = None,
    digits: int = 3,
    rates: bool = False,
    caption: str | None = None,
    **bindings: Any,
) -> Table:
    """A table with one row for each formula.

    Bindings that are lists or ranges make a grid of values. Without one, the table shows formulas,
    or one value each if every name is bound.

    Parameters
    ----------
    subject : Derivation, Formula, str, list, mapping or Occupancy
        A derivation, a formula, a list of these, a mapping from labels to these, or the occupancy
        law.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    error : {"emp", "loo", "holdout"}, optional
        Keep to the bounds against the training, leave-one-out or hold-out error. By default all are
        shown.
    digits : int, default 3
        Significant digits. Upper bounds are rounded up, and lower bounds down.
    rates : bool, default False
        Add a column with each formula's order in m.
    caption : str, optional
        Plain text, which makes the LaTeX table a float. None by default.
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
      bound       m = 10^3  m = 10^6
    --------------------------------
    Against the leave-one-out error, retrained
      EEP05:thm2  0.265     0.00837
    <BLANKLINE>
    The bounds are on the risk minus the observed error, with probability at least 1 - delta. Here
    k = 1, M = 1 and delta = 0.05. Upper bounds are rounded up.
    """
    round_significant(1, digits)  # refuses bad digits before any work
    rates = read_switch(rates, "rates")
    fixed, axes = grids.split(by_name(at, bindings), checked=not isinstance(subject, Occupancy))
    return tabulate(subject, fixed, axes, error, int(digits), rates, caption)


def tabulate(
    subject: Any, fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis],
    error: str | None = None, digits: int = 3, rates: bool = False, caption: str | None = None,
) -> Table:  # fmt: skip
    """``table``, for bindings that have been read."""
    if isinstance(subject, Occupancy):
        from symbound.render.tables.occupancy import law_sheet

        if rates or error is not None:
            raise InputError(f"the occupancy law has no {'rate' if rates else 'error'}")
        sheet = law_sheet(subject, fixed, axes, digits)
    else:
        entries = kept_to(
            None if error is None else Error.read(error, "error"), entries_of(subject)
        )
        axes = axes_for(entries, fixed, axes)
        points = grids.points_of(axes, integers_among(entries, fixed, axes))
        sheet = _sheet(entries, fixed, points, digits, rates)
    return Table(replace(sheet, caption=None if caption is None else str(caption)))


def formula_sheet(found: Derivation) -> Sheet:
    """The bounds as formulas, even if they have no names left."""
    return _sheet(entries_of(found), {}, [{}], None, rates=False)


def _sheet(
    entries: list[Entry],
    fixed: Mapping[str, Any],
    points: list[Point],
    digits: int | None,
    rates: bool,
) -> Sheet:
    columns, compared = best_of_each(bound_entries(entries, fixed, points))
    entries = [entry for entry, _ in columns[0]]
    usable = [entry.formula for entry in entries if not entry.failure]
    if not points[0] and any(formula.unbound for formula in usable):
        digits = None
    rows = _value_rows(columns, digits) if digits else list(map(_formula_row, entries))
    if rates:
        rows = [
            _with_rate(row, entry) for row, entry in zip(rows, track(entries, "Rates"), strict=True)
        ]
    notes = []
    if bounds := [formula for formula in usable if isinstance(formula, Bound)]:
        notes.append(_meaning(bounds))
    settings = _said_of_all(entries, fixed, points[0])
    # A name that only a list's values refer to is in no formula's own bindings.
    waited = {name for column in columns for _, later in column for name in later}
    settings |= {
        name: setting(name, value)
        for name, value in expressions_of(fixed).items()
        if name in waited and not any(name in x.bindings for x in usable)
    }
    if settings:
        notes.append(f"Here {listed(map(inline, settings.values()))}.")
    notes += compared
    for index, entry in enumerate(entries):
        rows[index] = replace(rows[index], id=entry.formula.origin, heading=entry.heading)
        if not entry.failure and (own := exceptions(entry, settings, {*fixed, *points[0]})):
            rows[index] = replace(rows[index], assumes=(*own, *rows[index].assumes))
    names = frozenset().union(*(entry.formula.all_names for entry in entries))
    return Sheet(
        corner="bound" if bounds else "stability" if any(x.stability for x in usable) else "name",
        headings=("value" if digits else "formula",) * len(points),
        points=tuple(points),
        rows=tuple(rows),
        notes=tuple(notes),
        names=names,
        growing=frozenset(entry.formula.size_name for entry in entries),
    )


def _said_of_all(
    entries: list[Entry], fixed: Mapping[str, Any], point: Point
) -> dict[str, sp.Basic]:
    usable = [entry.formula for entry in entries if not entry.failure]
    # A row that the bindings rule out never took them, but has its own for the other names.
    failed = [expressions_of(entry.formula.bindings) for entry in entries if entry.failure]
    held = {name: value for x in usable for name, value in expressions_of(x.bindings).items()}
    clashes = {
        name
        for own in failed
        for name in own.keys() - fixed.keys()
        if held.get(name, own[name]) != own[name]
    }
    return common_settings(usable, {*point, *clashes})


def _formula_row(entry: Entry) -> Row:
    formula = entry.formula
    if entry.failure:
        cell, assumes = Cell(NOT_APPLICABLE, reason=entry.failure.sentence), []
    else:
        cell, assumes = Cell(formula.expr), still_open(formula)
    return Row(entry.label or "", (cell,), entry.against, formula.status, tuple(assumes))


def _value_rows(
    columns: Sequence[Sequence[tuple[Entry, dict[str, Any]]]], digits: int
) -> list[Row]:
    for column in columns:
        require_numbers(column)
    values, cells = [], []
    for column in track(columns, "Evaluating"):
        values.append([value_at(entry, rest, digits) for entry, rest in column])
        cells.append(marked(values[-1], digits))
    rows = []
    for index, (entry, _) in enumerate(columns[0]):
        own = [column[index] for column in values]
        statuses = {value.formula.status for value in own if not value.reason}
        status = Status.APPROXIMATE if Status.APPROXIMATE in statuses else entry.formula.status
        assumes = tuple(dict.fromkeys(each for value in own for each in value.assumes))
        label = entry.label or entry.general
        rows.append(Row(label, tuple(x[index] for x in cells), entry.against, status, assumes))
    return rows


def _with_rate(row: Row, entry: Entry) -> Row:
    order, conditions = rate_of(entry)
    said = tuple(each for each in entry.formula.open_conditions if inline(each) in row.assumes)
    further = [each for each in conditions if not (said and numerics.decide(each, {}, said))]
    needs = (f"{inline(each)} (for the rate)" for each in further)
    size, names = entry.formula.size_name, entry.formula.unbound
    held = [f"`{x}` is constant (for the rate)" for x in size_letters(names) if x != size]
    return replace(row, rate=order, assumes=(*row.assumes, *needs, *held))


def _meaning(bounds: list[Bound]) -> str:
    guarantees = {bound.guarantee for bound in bounds}
    confidence = f"with probability at least {inline(1 - sp.Symbol('delta'))}"
    if Guarantee.EXPECTATION in guarantees:
        confidence = f"{confidence} or in expectation" if len(guarantees) > 1 else "in expectation"
    return f"The bounds are on the risk minus the observed error, {confidence}."
