"""Arb's ball arithmetic. A ball that is not finite stands for "perhaps undefined"."""

import math
import operator
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq

from symbound.expressions import BaggingSum
from symbound.expressions.functions import SMOOTH
from symbound.expressions.stirling import stirling
from symbound.numerics.arithmetic.finite_sum import indices
from symbound.numerics.program import Arithmetic, Machine, Program, variables_of

NAN, ZERO, ONE = arb.nan(), arb(0), arb(1)
EITHER = arb(0.5, 0.5)  # the value of a condition that may be true or false
_VAST = arb(2) ** 100_000  # an exact ball may stand for an integer that would not fit in memory

_settings = threading.RLock()


class precision:
    """Set Arb's working precision in a ``with`` block, and the length of its series if given.

    Both are global, and both are restored on leaving, even if the block itself changed them.
    Threads take turns: a series cut short by another thread would give a false enclosure.
    """

    def __init__(self, bits: int, terms: int | None = None) -> None:
        self._bits, self._terms = bits, terms

    def __enter__(self) -> None:
        _settings.acquire()
        self._saved = ctx.prec, ctx.cap
        ctx.prec = self._bits
        if self._terms is not None:
            ctx.cap = self._terms

    def __exit__(self, *_: object) -> None:
        ctx.prec, ctx.cap = self._saved
        _settings.release()


def rational(value: Fraction) -> arb:
    top, bottom = value.numerator, value.denominator
    return arb(top) if bottom == 1 else arb(fmpq(top, bottom))


def float_below(ball: arb) -> float:
    """A float at or below every point of a ball: the largest, given 53 bits or more to work in."""
    end = ball.lower()
    near = float(end)
    return near if near <= end else math.nextafter(near, -math.inf)


def float_above(ball: arb) -> float:
    end = ball.upper()
    near = float(end)
    return near if near >= end else math.nextafter(near, math.inf)


def integers_in(low: arb, high: arb, least: int) -> tuple[int, int] | None:
    """The first and last integer between two exact numbers, from ``least`` on, if there are any."""
    if not (abs(low) < 2**4096 and abs(high) < 2**4096):
        return None
    first, last = max(-exact_floor(low.neg(exact=True)), least), exact_floor(high)
    return (first, last) if first <= last else None


def exact_floor(exact: arb) -> int:
    mantissa, exponent = map(int, exact.man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> min(-exponent, 2**30)


def _strict(function: Callable[..., arb]) -> Callable[..., arb]:
    # Arb gives a bounded function's whole range, even for an undefined argument.
    return lambda *balls: function(*balls) if all(map(arb.is_finite, balls)) else NAN


def _pow(base: arb, exponent: arb) -> arb:
    if base > 0:
        return base**exponent
    if base.is_zero():
        return ZERO if exponent > 0 else ONE if exponent.is_zero() else NAN
    return base**exponent if exponent.is_integer() else NAN


def _power(exponent: Fraction, base: arb) -> arb:
    if not base.is_finite():
        return NAN
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base > 0 and exponent.denominator <= 16:
        return base.root(exponent.denominator) ** exponent.numerator
    return base ** rational(exponent) if base > 0 else ZERO if base.is_zero() else NAN


def _binomial(n: arb, k: arb) -> arb:
    if k.is_integer() and 0 <= k <= 1000:
        return n.bin(int(k.unique_fmpz()))
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _stirling(n: arb, k: arb) -> arb:
    if not (n.is_integer() and k.is_integer() and 1 <= n < _VAST and abs(k) < _VAST):
        return NAN
    return +arb(stirling(int(n.unique_fmpz()), int(k.unique_fmpz())))


def _binomial_limit(errors: arb, n: arb, delta: arb) -> arb:
    from symbound.numerics.arithmetic.clopper_pearson import binomial_limit

    return binomial_limit(errors, n, delta)


def _power_sum(size: arb, exponent: arb) -> arb:
    from symbound.numerics.arithmetic.power_sum import power_sum_range

    ends = power_sum_range(*((x.lower(), x.upper()) for x in (size, exponent)))
    return ends[0].union(ends[1]) if ends else NAN


@lru_cache(maxsize=256)
def _compiled_sum(node: BaggingSum) -> Callable[..., Any]:
    from symbound.bootstrap.sums.sum_balls import compile_sum

    return compile_sum(node, variables_of(node))


def _bagging(node: BaggingSum, *balls: arb) -> arb:
    return _compiled_sum(node)(balls) if all(map(arb.is_finite, balls)) else NAN


def _finite_sum(term: Program, first: arb, last: arb, *balls: arb) -> arb:
    if not all(end.is_integer() and abs(end) < _VAST for end in (first, last)):
        return NAN
    if (each := indices(term, exact_floor(first), exact_floor(last))) is None:
        return NAN
    machine = Machine(term, ARITHMETIC)
    return sum((machine.run([arb(index), *balls]) for index in each), ZERO)


def _truth(proved: bool, refuted: bool) -> arb:
    return ONE if proved else ZERO if refuted else EITHER


def _connective(decisive: arb) -> Callable[[arb, arb], arb]:
    undecided = _strict(lambda a, b: a if a == b else EITHER)
    return lambda a, b: decisive if a == decisive or b == decisive else undecided(a, b)


def _select(condition: arb, chosen: arb, otherwise: arb) -> arb:
    if condition.is_exact() and condition.is_finite():
        return otherwise if condition.is_zero() else chosen
    return _strict(lambda _, a, b: a.union(b))(condition, chosen, otherwise)


ARITHMETIC: Arithmetic = {
    **{name: _strict(getattr(arb, smooth.arb)) for name, smooth in SMOOTH.items()},
    "number": rational,
    "e": arb.const_e,
    "pi": arb.pi,
    "nan": lambda: NAN,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "sqrt": arb.sqrt,
    "log": arb.log,
    "abs": abs,
    "power": _power,
    "pow": _strict(_pow),
    "exp": _strict(arb.exp),
    "min": _strict(lambda a, b: a if a <= b else b if b <= a else a.min(b)),
    "max": _strict(lambda a, b: a if a >= b else b if b >= a else a.max(b)),
    "floor": _strict(arb.floor),
    "ceiling": _strict(arb.ceil),
    "lambertw": lambda branch, x: x.lambertw(branch) if x.is_finite() else NAN,
    "factorial": _strict(lambda x: (x + 1).gamma()),
    "binomial": _strict(_binomial),
    "stirling": _strict(_stirling),
    "binomial_limit": _strict(_binomial_limit),
    "power_sum": _strict(_power_sum),
    "bagging": _bagging,
    "finite_sum": _finite_sum,
    "less": _strict(lambda a, b: _truth(a < b, a >= b)),
    "at_most": _strict(lambda a, b: _truth(a <= b, a > b)),
    "equal": _strict(lambda a, b: _truth(a == b, a != b)),
    "integer": _strict(lambda x: _truth(x.is_integer(), not x.contains_integer())),
    "not": lambda x: 1 - x,
    "and": _connective(ZERO),
    "or": _connective(ONE),
    "select": _select,
}
