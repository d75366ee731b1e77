"""The value of a formula at a point, to any accuracy, rounded in a known direction."""

import decimal
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import mpmath
import sympy as sp
from flint import arb
from mpmath import libmp

from symbound.arguments import read_integer
from symbound.errors import EvaluationError, InputError, LimitError
from symbound.numerics import ties
from symbound.numerics.arithmetic.balls import float_above, float_below, precision, rational
from symbound.numerics.arithmetic.compiled import ball_machine, to_ball
from symbound.numerics.arithmetic.rationals import UNDEFINED, rational_steps, rational_value
from symbound.numerics.program import (
    NOWHERE,
    Point,
    as_fraction,
    describe,
    program,
    values_at,
    variables_of,
)

TOLERANCE = 1e-10
MAX_DIGITS = 10_000
_FIRST_BITS = 96
_MAX_DECIMAL_EXPONENT = 10**17
_NEVER_EXACT = ("bagging", "binomial_limit")  # more work would not find their exact values
_DECIMAL_ROUNDING = {
    "nearest": decimal.ROUND_HALF_EVEN,
    "up": decimal.ROUND_CEILING,
    "down": decimal.ROUND_FLOOR,
}


def refinements(expr: sp.Basic, point: Point, bits: int = _FIRST_BITS) -> Iterator[Any]:
    """Ever better finite balls round the value, ending with a Fraction if it is proved to be one.

    Raises ``ties.Undefined`` where there is provably no value.
    """
    ball = _ball(expr, point, bits, {})
    if ball.is_finite():
        yield ball
    exact = rational_value(expr, point)
    if exact is UNDEFINED:
        raise ties.Undefined
    if exact is not None:
        yield exact
        return
    if _is_costly(expr) and _uses(expr, "floor", "ceiling", "select"):
        ball = yield from _climb(expr, point, ball, [bits])  # exact steps may be all that it lacks
    ball = yield from _climb(expr, point, ball, [2 * bits, 4 * bits, 16 * bits])
    has_jumps = not ball.is_finite() or _uses(expr, "floor", "ceiling", "select")
    try:
        expr, point = ties.exact_value(expr, point), NOWHERE
    except ties.Unsettled:
        return
    if expr.is_Rational:
        yield as_fraction(expr)
    elif not _is_costly(expr):
        yield from _climb(expr, point, ball, [4 * bits, max(ties.MAX_BITS, 4 * bits)])
    elif has_jumps and not ball.rel_accuracy_bits() > 53:
        yield from _climb(expr, point, ball, [bits])


def _climb(expr: sp.Basic, point: Point, best: arb, ladder: list[int]) -> Any:
    # Exact steps settle most jumps, such as that of floor(m/3) at m = 9.
    known = rational_steps(expr, point)
    for bits in ladder:
        ball = _ball(expr, point, bits, known)
        stalled = not best.is_finite() and bits > 1000
        if ball.is_finite():
            stalled = best.is_finite() and not ball.rad() * 16 < best.rad()
            if not best.is_finite() or ball.rad() < best.rad():
                best = ball
                yield ball
        if stalled and _is_costly(expr):
            break
    return best


def _uses(expr: sp.Basic, *operations: str) -> bool:
    return not program(expr, variables_of(expr)).operations.isdisjoint(operations)


def _is_costly(expr: sp.Basic) -> bool:
    return _uses(expr, *_NEVER_EXACT, "finite_sum")


def _ball(expr: sp.Basic, point: Point, bits: int, known: dict[int, Fraction]) -> arb:
    variables = variables_of(expr)
    values = values_at(variables, point)
    with precision(bits):
        machine, balls = ball_machine(expr, variables), [to_ball(value) for value in values]
        if not known:
            return machine.run(balls, bits)
        return machine.run_knowing(balls, {place: rational(x) for place, x in known.items()})


def _values(expr: sp.Expr, point: Point, bits: int = _FIRST_BITS) -> Iterator[Any]:
    """The refinements, of which there is at least one."""
    found = False
    try:
        for value in refinements(expr, point, bits):
            found = True
            yield value
    except ties.Undefined:
        raise EvaluationError(f"{describe(expr, point)} has no finite real value") from None
    if not found:
        raise EvaluationError(f"{describe(expr, point)} has no real value that can be enclosed")


def _floats(expr: sp.Expr, point: Point) -> tuple[float, Any, float]:
    """The floats on either side of the value, and between them its best refinement."""
    for value in _values(expr, point):
        with precision(_FIRST_BITS if isinstance(value, arb) else _bits_to_round(value)):
            ball = value if isinstance(value, arb) else rational(value)
            low, high = float_below(ball), float_above(ball)
        if low == high or (high == math.nextafter(low, math.inf) and low < ball < high):
            break
        if ball.rel_accuracy_bits() > 64 and _uses(expr, *_NEVER_EXACT):
            break
    return low + 0.0, ball, high + 0.0


def _bits_to_round(value: Fraction) -> int:
    return _FIRST_BITS + value.numerator.bit_length() + value.denominator.bit_length()


def enclose(expr: sp.Expr, point: Point = NOWHERE) -> tuple[float, float]:
    """Floats below and above the value: equal if it is a float, and usually neighbours if not."""
    low, _, high = _floats(expr, point)
    return low, high


def evaluate(expr: sp.Expr, point: Point = NOWHERE, rounding: str = "nearest") -> float:
    """The value as a float. Rounded "up" or "down" it is a true bound, however wide."""
    _check(rounding)
    low, ball, high = _floats(expr, point)
    if rounding == "nearest":
        value = min(max(float(ball), low), high) + 0.0
        if high - low > max(TOLERANCE * abs(value), 1e-310) and math.isfinite(value):
            raise _too_wide(expr, point, "1e-10 relative", ball)
    else:
        value = high if rounding == "up" else low
    if math.isinf(value) or abs(ball) > sys.float_info.max:
        raise EvaluationError(f"{describe(expr, point)} is too large for a float")
    return value


def evaluate_digits(
    expr: sp.Expr, digits: int, point: Point = NOWHERE, rounding: str = "nearest"
) -> mpmath.mpf:
    """The value as an mpmath number that carries ``digits`` significant digits."""
    _check(rounding, digits)
    bits = libmp.dps_to_prec(digits)
    mode = {"nearest": "n", "up": "c", "down": "f"}[rounding]
    for value in _values(expr, point, bits + 40):
        if isinstance(value, Fraction):
            return mpmath.mp.make_mpf(libmp.from_rational(*value.as_integer_ratio(), bits, mode))
        with precision(bits + 40):
            low, high = (
                libmp.from_man_exp(*map(int, end.man_exp()), bits, mode)
                for end in (value.lower(), value.upper())
            )
        if low == high:
            break
    if rounding == "nearest" and value.rel_accuracy_bits() < bits - 2:
        raise _too_wide(expr, point, f"{digits} digits", value)
    return mpmath.mp.make_mpf(low if rounding == "down" else high)


def round_decimal(
    expr: sp.Expr, digits: int, point: Point = NOWHERE, rounding: str = "nearest"
) -> Decimal:
    """The value to ``digits`` significant digits, trailing zeros included."""
    _check(rounding, digits)
    context = decimal.Context(
        digits, _DECIMAL_ROUNDING[rounding], decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[]
    )
    bits = libmp.dps_to_prec(digits)
    for value in _values(expr, point, max(bits + 40, _FIRST_BITS)):
        if isinstance(value, Fraction):
            low = high = context.divide(*map(Decimal, value.as_integer_ratio()))
            break
        known_digits = min(max(value.rel_accuracy_bits(), 0), ties.MAX_BITS) // 3
        middle, radius, exponent = map(int, value.mid_rad_10exp(max(digits, known_digits) + 10))
        if abs(exponent) > _MAX_DECIMAL_EXPONENT:
            raise EvaluationError(f"the exponent of {describe(expr, point)} is too long to write")
        low, high = (context.scaleb(Decimal(middle + x), exponent) for x in (-radius, radius))
        if low == high:
            break
    if rounding == "nearest" and low != high and value.rel_accuracy_bits() < bits + 4:
        raise _too_wide(expr, point, f"{digits} digits", value)
    result = low if rounding == "down" else high
    if not result:
        return Decimal(0)
    return context.quantize(result, Decimal((0, (1,), result.adjusted() - digits + 1)))


def _check(rounding: str, digits: int = 1) -> None:
    if rounding not in _DECIMAL_ROUNDING:
        raise InputError(f'rounding is "nearest", "up" or "down", not {rounding!r}')
    if read_integer(digits, "digits") > MAX_DIGITS:
        raise LimitError(f"digits must be at most {MAX_DIGITS}")


def _too_wide(expr: sp.Expr, point: Point, accuracy: str, ball: arb) -> EvaluationError:
    with precision(_FIRST_BITS):
        known = f"between {float_below(ball)!r} and {float_above(ball)!r}"
    return EvaluationError(
        f"{describe(expr, point)} cannot be computed to {accuracy}; it lies {known}"
    )


def truth(condition: sp.Basic, point: Point) -> bool | None:
    """Whether a condition holds at a point that gives all its symbols values."""
    try:
        for value in refinements(condition, point):
            if isinstance(value, Fraction) or value.is_exact():
                return value == 1
    except ties.Undefined:
        return False
    return None


def whole_part(number: sp.Expr) -> int:
    """The floor of a number, exactly."""
    if number.is_Rational:
        return int(number.p // number.q)
    try:
        return int(ties.exact_value(sp.floor(number, evaluate=False), NOWHERE))
    except (ties.Undefined, ties.Unsettled):
        raise EvaluationError(f"{describe(number)} has no floor that can be proved") from None
