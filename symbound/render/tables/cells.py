"""The cells of a table: formulas, or values that are rounded safely and then marked."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.errors import AssumptionError, EvaluationError, UndecidedError
from symbound.render.entries import Entry, contest_of, still_open
from symbound.render.markup import Cited, Content
from symbound.theory.formulas.evaluation import at_point
from symbound.theory.formulas.formula import Formula
from symbound.theory.tags import Status

NOT_APPLICABLE = "n/a"
_SPARE_DIGITS = 14  # for telling apart values that round alike
_LONGEST_WHOLE_NUMBER, _LONGEST_COUNT = 20, 1000  # digits


@dataclass(frozen=True)
class Cell:
    content: Content
    best: bool = False
    vacuous: bool = False
    reason: str = ""  # why there is no value
    theorem: Cited | None = None  # in a comparison, that of the algorithm's least bound here
    premises: Cited | None = None  # of a lower limit, the theorem whose premises it is about


@dataclass(frozen=True)
class Row:
    label: Content
    cells: tuple[Cell, ...]
    against: str = ""
    status: Status = Status.EXACT
    assumes: tuple[str, ...] = ()  # sentences
    rate: Content | None = None
    heading: str = ""  # of the rows of its kind
    id: str = ""  # of the theorems, which a label of the user's may hide
    qualifier: str = ""  # what an algorithm's kind of bound adds to the heading that it shares
    remarks: tuple[str, ...] = ()  # footnotes, other than what it assumes
    limit: "Row | None" = None  # with a band, the lower limits of its cells
    why_no_limit: str = ""
    is_limit: bool = False  # or made from one
    unnamed_premises: Cited | None = None  # of a limit, if its bound's label does not show them
    is_indented: bool = False

    @property
    def theorems(self) -> list[str]:
        """In a comparison, the names of the theorems along the row."""
        return list(dict.fromkeys(cell.theorem.name for cell in self.cells if cell.theorem))


@dataclass
class Value:
    """A formula at one point of a grid, or the reason why it has no value there."""

    formula: Formula
    point: dict[sp.Symbol, sp.Expr] = field(default_factory=dict)
    rounded: Decimal | None = None
    reason: str = ""
    whole: Decimal | None = None  # the value itself, if it is to be written out

    @property
    def assumes(self) -> list[str]:
        return [] if self.reason else still_open(self.formula, (x.name for x in self.point))

    def finer(self, digits: int) -> Decimal:
        return numerics.round_decimal(self.formula.expr, digits + _SPARE_DIGITS, self.point, "up")

    def is_vacuous(self) -> bool:
        return self.rounded is not None and bool(self.formula.is_vacuous(self.point))


def value_at(entry: Entry, bindings: Mapping[str, Any], digits: int) -> Value:
    if entry.failure:
        return Value(entry.formula, reason=entry.failure.sentence)
    try:
        formula, point = at_point(entry.formula, bindings)
        rounded = numerics.round_decimal(formula.expr, digits, point, formula.status.rounding)
        whole = whole_number(formula, point)
    except (AssumptionError, EvaluationError, UndecidedError) as error:
        return Value(entry.formula, reason=error.sentence)
    return Value(formula, point, rounded, whole=whole)


def whole_number(formula: Formula, point: Mapping[sp.Symbol, sp.Expr] = {}) -> Decimal | None:
    """The value, if it is an integer that is short or is a count, such as a sample size.

    A count is exact, so it has no side to which it could safely be rounded.
    """
    general = formula.general.expr
    is_count = formula.status is Status.EXACT and general.has(sp.floor, sp.ceiling)
    rough = numerics.round_decimal(formula.expr, _SPARE_DIGITS, point, "up")
    length = rough.adjusted() + 1
    if rough != rough.to_integral_value() or (length > _LONGEST_WHOLE_NUMBER and not is_count):
        return None
    if length > _LONGEST_COUNT:
        raise EvaluationError(f"a count of over {_LONGEST_COUNT} digits is too long to write")
    low, high = (numerics.round_decimal(formula.expr, length, point, x) for x in ("down", "up"))
    if is_count and low != high and general.is_integer:
        raise UndecidedError(f"the count is from {low} to {high}, but too close to a tie to tell")
    return Decimal(int(low)) if low == high == low.to_integral_value() else None


def marked(column: Sequence[Value], digits: int, rivals: Iterable[Value]) -> list[Cell]:
    """The cells for the values at one point. Only the ``rivals`` among them can be best."""
    contests: dict[Hashable, list[Value]] = {}
    for value in rivals:
        if value.rounded is not None and value.formula.status is Status.UPPER:
            contests.setdefault(contest_of(value.formula, value.point), []).append(value)
    contests.pop(None, None)
    best = {id(x) for alike in contests.values() if alike[1:] for x in _smallest(alike, digits)}
    return [
        Cell(NOT_APPLICABLE, reason=value.reason)
        if value.rounded is None
        else Cell(value.whole or value.rounded, id(value) in best and not vacuous, vacuous)
        for value, vacuous in zip(column, map(Value.is_vacuous, column), strict=True)
    ]


def _smallest(rivals: list[Value], digits: int) -> list[Value]:
    least = min(value.rounded or 0 for value in rivals)
    level = [value for value in rivals if value.rounded == least]
    if len(level) == 1:
        return level
    finer = [value.finer(digits) for value in level]
    least = min(finer)
    return [value for value, fine in zip(level, finer, strict=True) if fine == least]


def rate_of(entry: Entry) -> tuple[Content, list[sp.Basic]]:
    """The order in m, and any condition on the constants that it needs."""
    formula = entry.formula
    if entry.failure or "m" in formula.locked:
        return NOT_APPLICABLE, []
    try:
        is_fixed = formula.size_name in formula.bindings
        rate = (formula.without("m") if is_fixed else formula).rate()
    except UndecidedError:
        return "undecided", []
    except (AssumptionError, EvaluationError):
        return NOT_APPLICABLE, []
    return rate.order, [x for x in sp.ordered(sp.And.make_args(rate.conditions)) if x != sp.true]
