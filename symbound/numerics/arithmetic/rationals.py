"""Exact arithmetic, for the formulas whose every step is rational at a point."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp

from symbound.expressions.held import MAX_FACTORS
from symbound.expressions.nodes import MAX_EXACT_POWER_BITS
from symbound.numerics.arithmetic.finite_sum import most_terms
from symbound.numerics.program import (
    Machine,
    Point,
    Program,
    as_fraction,
    program,
    values_at,
    variables_of,
)

UNDEFINED = object()
_MAX_EXACT_TERMS = 1000


def rational_value(expr: sp.Basic, point: Point) -> Any:
    """The value as a Fraction, or UNDEFINED, or None if rational arithmetic does not tell."""
    values = values_at(variables_of(expr), point)
    return _machine(expr).run([as_fraction(value) for value in values])


def rational_steps(expr: sp.Basic, point: Point) -> dict[int, Fraction]:
    """The steps of the program that are rational at this point, by position."""
    values = values_at(variables_of(expr), point)
    steps = _machine(expr).trace([as_fraction(value) for value in values])
    return {place: value for place, value in enumerate(steps) if isinstance(value, Fraction)}


@lru_cache(maxsize=2048)
def _machine(expr: sp.Basic) -> Machine:
    return Machine(program(expr, variables_of(expr)), _ARITHMETIC)


def _strict(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        known = True
        for each in operands:
            if each is UNDEFINED:
                return UNDEFINED
            known = known and each is not None
        value = function(*operands) if known else None
        return Fraction(value) if isinstance(value, int) else value

    return apply


def rational_power(base: Fraction, exponent: Fraction) -> Any:
    """The power if it is rational and of modest size, UNDEFINED if it is not real, else None."""
    if (base < 0 and exponent.denominator != 1) or (base == 0 and exponent < 0):
        return UNDEFINED
    if base in (0, 1):
        return base if exponent else 1
    bits = (abs(base.numerator) * base.denominator).bit_length()
    if bits * abs(exponent) > MAX_EXACT_POWER_BITS or exponent.denominator > bits:
        return None
    if exponent.denominator != 1:
        roots = [sp.integer_nthroot(n, exponent.denominator) for n in base.as_integer_ratio()]
        if not all(exact for _, exact in roots):
            return None
        base = Fraction(*(int(root) for root, _ in roots))
    return base**exponent.numerator


def _are_counts(*numbers: Fraction) -> bool:
    return all(each.denominator == 1 and each >= 0 for each in numbers)


def _factorial(n: Fraction) -> int | None:
    return math.factorial(int(n)) if _are_counts(n) and n <= MAX_FACTORS else None


def _binomial(n: Fraction, k: Fraction) -> int | None:
    cheap = _are_counts(n, k) and min(k, n - k) <= MAX_FACTORS
    return math.comb(int(n), int(k)) if cheap else None


def _finite_sum(term: Program, first: Fraction, last: Fraction, *values: Fraction) -> Any:
    if first.denominator != 1 or last.denominator != 1 or last < first - 1:
        return UNDEFINED
    if last - first >= most_terms(term, _MAX_EXACT_TERMS):
        return None
    machine, total = Machine(term, _ARITHMETIC), Fraction(0)
    for index in range(int(first), int(last) + 1):
        value = machine.run([Fraction(index), *values])
        if value is None or value is UNDEFINED:
            return value
        total += value
        if total.denominator.bit_length() > MAX_EXACT_POWER_BITS:
            return None
    return total


def _connective(decisive: int) -> Callable[[Any, Any], Any]:
    either = _strict(lambda first, _: first)
    return lambda a, b: Fraction(decisive) if decisive in (a, b) else either(a, b)


def _select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    if condition is None or condition is UNDEFINED:
        return condition
    return chosen if condition else otherwise


_STRICT: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a / b if b else UNDEFINED,
    "pow": rational_power,
    "power": lambda exponent, x: rational_power(x, exponent),
    "sqrt": lambda x: rational_power(x, Fraction(1, 2)),
    "exp": lambda x: None if x else 1,
    "log": lambda x: UNDEFINED if x <= 0 else 0 if x == 1 else None,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceiling": math.ceil,
    "factorial": _factorial,
    "binomial": _binomial,
    "finite_sum": _finite_sum,
    "less": operator.lt,
    "at_most": operator.le,
    "equal": operator.eq,
    "integer": lambda x: x.denominator == 1,
    "not": operator.not_,
}
_ARITHMETIC: dict[str, Any] = defaultdict(
    lambda: _strict(lambda *_: None),
    {name: _strict(function) for name, function in _STRICT.items()}
    | {
        "number": lambda value: value,
        "nan": lambda: UNDEFINED,
        "and": _connective(0),
        "or": _connective(1),
        "select": _select,
    },
)
