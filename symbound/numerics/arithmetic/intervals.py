"""Interval arithmetic on Arb's numbers, for ranges too wide for a midpoint and a radius.

An interval is a pair of exact ends, perhaps infinite. None stands for "perhaps undefined".
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, ctx

from symbound.expressions import BaggingSum
from symbound.expressions.functions import SMOOTH, SmoothFunction
from symbound.numerics.arithmetic import balls
from symbound.numerics.arithmetic.balls import NAN, ONE, ZERO
from symbound.numerics.arithmetic.power_sum import power_sum_range
from symbound.numerics.program import Machine, Program, program, variables_of

Interval = tuple[arb, arb]
INFINITY = arb.pos_inf()
TRUE, FALSE, EITHER = (ONE, ONE), (ZERO, ZERO), (ZERO, ONE)
_NARROW_BITS, _VAST = 24, arb(2**64)


@lru_cache(maxsize=1024)
def machine(expr: sp.Basic, variables: tuple[sp.Symbol, ...]) -> Machine:
    return Machine(program(expr, variables), ARITHMETIC)


def is_wide(ball: arb) -> bool:
    return not ball.is_exact() and ball.rel_accuracy_bits() < _NARROW_BITS


def from_ball(ball: arb) -> Interval | None:
    return (ball.lower(), ball.upper()) if ball.is_finite() else None


def as_ball(x: Interval | None) -> arb:
    if x is None or not (x[0].is_finite() and x[1].is_finite()):
        return NAN
    ball = x[0].union(x[1])
    # Rounding the radius up must not carry the ball across zero.
    if x[0] >= 0:
        return ball.nonnegative_part()
    return -(-ball).nonnegative_part() if x[1] <= 0 else ball


def _outward(low: arb, high: arb) -> Interval:
    return (
        -INFINITY if low.is_nan() else low.lower(),
        INFINITY if high.is_nan() else high.upper(),
    )


def _hull(corners: list[arb]) -> Interval:
    if any(map(arb.is_nan, corners)):
        return -INFINITY, INFINITY
    return min(map(arb.lower, corners)), max(map(arb.upper, corners))


def _times(a: arb, b: arb) -> arb:
    if a.is_finite() and b.is_finite():
        return a * b
    return ZERO if a.is_zero() or b.is_zero() else INFINITY if (a > 0) == (b > 0) else -INFINITY


def _mul(x: Interval, y: Interval) -> Interval:
    if x[0] >= 0 and y[0] >= 0:
        return _outward(x[0] * y[0], _times(x[1], y[1]))
    return _hull([_times(a, b) for a in x for b in y])


def _div(x: Interval, y: Interval) -> Interval | None:
    if not (y[0] > 0 or y[1] < 0):
        return None
    if all(map(arb.is_finite, (*x, *y))):
        if x[0] >= 0 and y[0] > 0:
            return _outward(x[0] / y[1], x[1] / y[0])
        return _hull([a / b for a in x for b in y])
    return _mul(x, _hull([1 / end if end.is_finite() else ZERO for end in y]))


def _increasing(
    function: Callable[[arb], arb], least: arb = -INFINITY, most: arb = INFINITY
) -> Callable[[Interval], Interval]:
    """The range of a nondecreasing function, whose limits at infinity are given."""

    def apply(x: Interval) -> Interval:
        low, high = _outward(
            function(x[0]) if x[0].is_finite() else least,
            function(x[1]) if x[1].is_finite() else most,
        )
        return max(low, least), min(high, most)

    return apply


_log, _sqrt = _increasing(arb.log), _increasing(arb.sqrt, ZERO)


def _exp_of_end(x: arb, upwards: bool) -> arb:
    """Arb gives up on a vast x, but exp(x) lies between 2**x and 4**x."""
    if abs(x) < _VAST:
        return x.exp()
    outwards = (x > 0) == upwards
    if outwards and not abs(x) < _VAST**16:
        return INFINITY if upwards else ZERO
    whole = int(min(abs(x).lower(), _VAST**16).floor().lower().unique_fmpz())
    return arb((1, (2 * whole if outwards else whole) * (1 if x > 0 else -1)))


def _exp(x: Interval) -> Interval:
    return _outward(_exp_of_end(x[0], upwards=False), _exp_of_end(x[1], upwards=True))


def _abs(x: Interval) -> Interval:
    if x[0] >= 0:
        return x
    low, high = _outward(-x[1], -x[0])
    return max(low, ZERO), max(high, x[1])


def _power(exponent: Fraction, x: Interval) -> Interval | None:
    def raised(end: arb) -> arb:
        return balls.ARITHMETIC["power"](exponent, end)

    if exponent.denominator != 1:
        return _increasing(raised, ZERO)(x) if x[0] >= 0 else None
    return _increasing(raised)(x) if exponent % 2 else _increasing(raised, ZERO)(_abs(x))


def _pow(x: Interval, y: Interval) -> Interval | None:
    if y[0] == y[1] and y[0].is_integer() and abs(y[0]) < 2**64:
        exponent = Fraction(int(y[0].unique_fmpz()))
        raised: Any = _power(abs(exponent), x) if exponent else TRUE
        return raised if exponent >= 0 else _div(TRUE, raised)
    if x[0] > 0:
        return _exp(_mul(y, _log(x)))
    if x[0] >= 0 and y[0] >= 0:
        top = max(x[1], ONE) if y[0].is_zero() else x[1]
        return FALSE if top.is_zero() else (ZERO, _exp(_mul(y, _log((top, top))))[1])
    return None


def _by_ball(operation: str) -> Callable[..., Interval | None]:
    return lambda *xs: from_ball(balls.ARITHMETIC[operation](*map(as_ball, xs)))


def _smooth(name: str, smooth: SmoothFunction) -> Callable[[Interval], Interval]:
    least, most = map(arb, smooth.bounds)
    if not smooth.direction:
        return lambda x: _by_ball(name)(x) or (least, most)
    between_ends = _increasing(getattr(arb, smooth.arb), least, most)
    return between_ends if smooth.direction > 0 else lambda x: between_ends((x[1], x[0]))


def _lambertw(branch: int, x: Interval) -> Interval | None:
    ends = [INFINITY if end == INFINITY and not branch else end.lambertw(branch) for end in x]
    return _hull(ends) if all(end.is_finite() or end == INFINITY for end in ends) else None


def _factorial(x: Interval) -> Interval | None:
    if x[0] >= 1:
        return _increasing(balls.ARITHMETIC["factorial"], ONE)(x)
    return _by_ball("factorial")(x)


def _binomial_limit(errors: Interval, n: Interval, delta: Interval) -> Interval | None:
    if not (errors[0] >= 0 and n[0] >= 1 and delta[0] > 0 and delta[1] < 1):
        return None
    limit = balls.ARITHMETIC["binomial_limit"]
    low = limit(errors[0].floor(), n[1].ceil(), delta[1])
    high = limit(errors[1].ceil(), n[0].floor(), delta[0])
    return low.lower() if low > 0 else ZERO, high.upper() if high < 1 else ONE


def _bagging(node: BaggingSum, *xs: Interval) -> Interval | None:
    """The sum's range, over the whole-number sizes in the intervals."""
    names = variables_of(node)
    size, draws = (machine(x, names).run(xs, ctx.prec) for x in (node.size, node.draws))
    if not (size and draws) or any(low.ceil() > high for low, high in (size, draws)):
        return None
    is_narrow = size[1] <= 4 * size[0] and draws[1] <= 4 * draws[0]
    if is_narrow and (found := from_ball(balls.ARITHMETIC["bagging"](node, *map(as_ball, xs)))):
        return found
    if not (size[0] >= 1 and draws[0] >= 1):
        return None
    # A mean lies between the least and the greatest of its terms.
    counts = ONE, min(size[1], draws[1])
    if node.rate.has(BaggingSum):  # d/size is at most 1, which keeps each level as narrow
        rates = machine(node.rate, (*names, node.index)).run([*xs, counts], ctx.prec)
        return rates and _mul(rates, ((1 / size[1]).lower() if size[1].is_finite() else ZERO, ONE))
    terms = machine(node.index * node.rate, (*names, node.index)).run([*xs, counts], ctx.prec)
    return terms and _div(terms, size)


def _finite_sum(term: Program, *xs: Interval) -> Interval | None:
    """Known only where both limits are."""
    return from_ball(balls.ARITHMETIC["finite_sum"](term, *map(as_ball, xs)))


def _truth(proved: bool, refuted: bool) -> Interval:
    return TRUE if proved else FALSE if refuted else EITHER


def _connective(decisive: Interval) -> Callable[..., Interval | None]:
    undecided = _strict(lambda x, y: x if x == y else EITHER)
    return lambda x, y: decisive if decisive in (x, y) else undecided(x, y)


def _select(condition: Any, chosen: Any, otherwise: Any) -> Interval | None:
    if condition in (TRUE, FALSE):
        return chosen if condition == TRUE else otherwise
    return condition and chosen and otherwise and _hull([*chosen, *otherwise])


def _strict(function: Callable[..., Interval | None]) -> Callable[..., Interval | None]:
    return lambda *xs: None if None in xs else function(*xs)


_STRICT: dict[str, Any] = {
    **{name: _smooth(name, smooth) for name, smooth in SMOOTH.items()},
    "number": lambda value: from_ball(balls.rational(value)),
    "add": lambda x, y: _outward(x[0] + y[0], x[1] + y[1]),
    "sub": lambda x, y: _outward(x[0] - y[1], x[1] - y[0]),
    "mul": _mul,
    "div": _div,
    "sqrt": lambda x: _sqrt(x) if x[0] >= 0 else None,
    "log": lambda x: _log(x) if x[0] > 0 else None,
    "exp": _exp,
    "abs": _abs,
    "power": _power,
    "pow": _pow,
    "min": lambda x, y: (min(x[0], y[0]), min(x[1], y[1])),
    "max": lambda x, y: (max(x[0], y[0]), max(x[1], y[1])),
    "floor": _increasing(arb.floor),
    "ceiling": _increasing(arb.ceil),
    "lambertw": _lambertw,
    "factorial": _factorial,
    "binomial_limit": _binomial_limit,
    "power_sum": power_sum_range,
    "bagging": _bagging,
    "finite_sum": _finite_sum,
    "less": lambda x, y: _truth(x[1] < y[0], x[0] >= y[1]),
    "at_most": lambda x, y: _truth(x[1] <= y[0], x[0] > y[1]),
    "equal": lambda x, y: _truth(x[0] == x[1] == y[0] == y[1], x[1] < y[0] or y[1] < x[0]),
    "integer": lambda x: _truth(x[0] == x[1] and x[0].is_integer(), x[0].ceil() > x[1]),
    "not": lambda x: (1 - x[1], 1 - x[0]),
} | {name: _by_ball(name) for name in ("e", "pi", "nan", "binomial", "stirling")}
ARITHMETIC: dict[str, Any] = {name: _strict(function) for name, function in _STRICT.items()} | {
    "and": _connective(FALSE),
    "or": _connective(TRUE),
    "select": _select,
}
