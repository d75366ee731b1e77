"""Which bindings vary, and the values that they take."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any

import sympy as sp

from symbound.errors import InputError, LimitError, SymboundError
from symbound.parsing.conversion import to_expression
from symbound.parsing.reading import Span, parse_values, refuse_suffixes
from symbound.printing.text import to_text
from symbound.symbols import STABILITIES, domain_of, least_integer, symbol
from symbound.theory.formulas.evaluation import enclose
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.infinite_ensembles import is_infinity, read_value

MAX_POINTS = 10_000
_ROUND_VALUES = 10  # the most that a range gives a table

Axis = Span | list[sp.Expr]
Point = dict[str, sp.Expr]


class _Array(list[sp.Expr]):
    """Values that a program computed, such as ``logspace``'s, as opposed to a list in text."""


def split(
    bindings: Mapping[str, Any], pairs_are_ranges: bool = False, checked: bool = True
) -> tuple[dict[str, Any], dict[str, Axis]]:
    """The bindings that have one value, and those that are lists or ranges.

    A number outside its name's domain is an error here, so that it is never taken for a point
    at which some theorem happens not to apply.
    """
    fixed: dict[str, Any] = {}
    axes: dict[str, Axis] = {}
    for name, given in bindings.items():
        try:
            refuse_suffixes(name, given)
            value = _read(name, given, pairs_are_ranges)
        except SymboundError as error:
            raise type(error)(f"`{name}`: {error}") from None
        value = in_integers(name, value) if domain_of(name).integer else value
        varies = isinstance(value, Span | list)
        (axes if varies else fixed)[name] = value
        for each in value if varies else [value]:
            if checked and name not in STABILITIES and _is_finite_number(each):
                enclose(Formula(symbol(name)), {name: each})
    return fixed, axes


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, sp.Expr) and value.is_number and value is not sp.oo


def in_integers(name: str, axis: Axis) -> Axis:
    """An array's nearest integers, each once. What is below the domain stays, to be refused."""
    if not isinstance(axis, _Array):
        return axis
    least = least_integer(name)
    nearest = (
        sp.Integer(round(Fraction(x.p, x.q))) if x.is_Rational and x >= least else x for x in axis
    )
    return list(dict.fromkeys(nearest))


def _read(name: str, value: Any, pairs_are_ranges: bool) -> Any:
    is_text = isinstance(value, str)
    if is_text and name == "T" and any(map(is_infinity, value.split(","))):
        value = value.split(",") if "," in value else sp.oo
    elif is_text:
        value = parse_values(value)
    if isinstance(value, Span) or (
        pairs_are_ranges and isinstance(value, tuple) and len(value) == 2
    ):
        return _span(*map(to_expression, value))
    if isinstance(value, Formula):
        return value
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return read_value(name, value)
    if isinstance(value, Mapping | set | frozenset | bytes):
        raise InputError(f"a list of values is needed, not a {type(value).__name__}")
    values = [each for each, _ in zip(value, range(MAX_POINTS + 1), strict=False)]
    check_size(len(values))
    if not values:
        raise InputError("the list of values is empty")
    read = dict.fromkeys(read_value(name, each) for each in values)
    return list(read) if is_text else _Array(read)


def _span(low: sp.Expr, high: sp.Expr) -> Span:
    shown = f"{to_text(low)}..{to_text(high)}"
    if not (low.is_number and high.is_number):
        raise InputError(f"the ends of the range {shown} must be numbers")
    if not (high - low).is_positive:
        raise InputError(f"the range {shown} must run from a smaller number to a larger")
    if high > 10**300 or 0 < low < sp.Rational(1, 10**300):
        raise LimitError("a range must lie between 1e-300 and 1e300")
    return Span(low, high)


def check_size(points: int) -> None:
    if points > MAX_POINTS:
        raise LimitError(f"a grid may have at most {MAX_POINTS} points")


def points_of(axes: Mapping[str, Axis], integers: Iterable[str]) -> list[Point]:
    """Every combination of the values, the last name varying fastest. No axes give one point."""
    whole = set(integers)
    lists = [
        round_values(axis, name in whole) if isinstance(axis, Span) else axis
        for name, axis in axes.items()
    ]
    check_size(math.prod(map(len, lists)))
    return [dict(zip(axes, values, strict=True)) for values in product(*lists)]


def round_values(span: Span, integer: bool) -> list[sp.Expr]:
    """Both ends, and between them powers of ten, or 1, 2 and 5 times those, or even steps."""
    low, high = span
    ten = sp.Integer(10)
    if low > 0 and high >= 10 * low:
        first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
        stride = math.ceil((last - first) / (_ROUND_VALUES - 1))
        leads = (1,) if high >= 1000 * low else (1, 2, 5)
        powers = [n for n in range(first, last + 1) if n % stride == 0]
        inside = [lead * ten**n for n in powers for lead in leads]
    else:
        unit = ten ** math.floor(math.log10(high - low) - 1)
        step = next(unit * n for n in (1, 2, 5, 10, 20) if (high - low) / (unit * n) < 8)
        step = max(step, sp.S.One) if integer else step
        inside = [step * n for n in range(int(low / step), int(high / step) + 1)]
    return [low, *(value for value in inside if low < value < high), high]
