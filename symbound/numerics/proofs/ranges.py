"""Intervals whose exact ends may be open, so that a prover can tell "> 0" from ">= 0"."""

import math
import sys
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from symbound.expressions.functions import SMOOTH, Function
from symbound.numerics.arithmetic.rationals import rational_power

_SLACK = Fraction(1, 10**14)  # far more than the relative error of the C library's functions
_LARGEST = Fraction(sys.float_info.max)
_SMALLEST = Fraction(sys.float_info.min)


class Range(NamedTuple):
    """Each end is an integer, a Fraction or an infinite float. An infinite end is open."""

    low: Any
    high: Any
    open_low: bool = False
    open_high: bool = False

    def above_zero(self, strictly: bool) -> bool:
        return self.low > 0 or (self.low == 0 and (self.open_low or not strictly))

    def ends(self) -> list[tuple[Any, bool]]:
        return [(self.low, self.open_low), (self.high, self.open_high)]

    def negated(self) -> "Range":
        return Range(-self.high, -self.low, self.open_high, self.open_low)

    def plus(self, other: "Range") -> "Range":
        low = -math.inf if -math.inf in (self.low, other.low) else self.low + other.low
        high = math.inf if math.inf in (self.high, other.high) else self.high + other.high
        return Range(low, high, self.open_low or other.open_low, self.open_high or other.open_high)

    def times(self, other: "Range") -> "Range":
        return hull(_corner(*a, *b) for a in self.ends() for b in other.ends())

    def inverted(self) -> "Range":
        """The range of 1/x, where x is not zero."""
        if self.low < 0:
            return self.negated().inverted().negated() if self.high <= 0 else REALS
        if self.high == 0:
            return REALS
        low = 0 if self.high == math.inf else 1 / Fraction(self.high)
        high = math.inf if self.low == 0 else 1 / Fraction(self.low)
        return Range(low, high, self.open_high, self.open_low or self.low == 0)

    def magnitude(self) -> "Range":
        return hull([*self.ends(), *self.negated().ends()]).within(
            self if self.low >= 0 else self.negated() if self.high <= 0 else NONNEGATIVE
        )

    def within(self, other: "Range") -> "Range":
        """The intersection; if that is empty nothing is at stake, and ``other`` will do."""
        low, open_low = max((self.low, self.open_low), (other.low, other.open_low))
        high, closed = min((self.high, not self.open_high), (other.high, not other.open_high))
        empty = low > high or (low == high and (open_low or not closed))
        return other if empty else Range(low, high, open_low, not closed)

    def least(self, other: "Range") -> "Range":
        """The range of min(x, y)."""
        both = hull([*self.ends(), *other.ends()])
        return both.within(up_to(self)).within(up_to(other))

    def floored(self) -> "Range":
        low = self.low if self.low == -math.inf else math.floor(self.low)
        high = self.high
        if high != math.inf:
            high = math.ceil(high) - 1 if self.open_high else math.floor(high)
        return Range(low, high, low == -math.inf, high == math.inf)

    def integers(self) -> "Range":
        return self.within(up_to(self.floored())).within(up_to(self.negated().floored()).negated())

    def image(self, function: Function) -> "Range":
        """The range of a smooth function from the table."""
        smooth = SMOOTH[function.name]
        low, high = (x if math.isinf(x) else Fraction(x) for x in smooth.bounds)
        if not smooth.direction:
            return Range(low, high, math.isinf(low), math.isinf(high))
        known = {-math.inf: low, math.inf: high}
        if (at_zero := function.node(0)).is_Integer:
            known[0] = int(at_zero)
        rising = self if smooth.direction > 0 else self.negated()
        return rising._mapped(lambda x: smooth.scalar(smooth.direction * x), known)

    def exp(self) -> "Range":
        return self._mapped(math.exp, {-math.inf: 0, 0: 1, math.inf: math.inf})

    def log(self) -> "Range":
        return self._mapped(math.log, {0: -math.inf, 1: 0, math.inf: math.inf})

    def _mapped(self, function: Callable[[float], float], known: dict[Any, Any]) -> "Range":
        """The image under a strictly increasing function, given its limits and exact values."""
        limits = Range(min(known.values()), max(known.values()), True, True)
        low, high = (
            known[end] if end in known else _estimate(function, end, side)
            for end, side in ((self.low, -1), (self.high, 1))
        )
        return Range(low, high, self.open_low, self.open_high).within(limits)

    def raised(self, exponent: "Range") -> "Range":
        """The range of x**y, where x is nonnegative and the power is defined."""
        if self.high == 0:
            return UNIT
        if exponent.low == exponent.high > 0:
            ends = [
                end if end == math.inf else rational_power(Fraction(end), Fraction(exponent.low))
                for end in (self.low, self.high)
            ]
            if None not in ends:
                return self._replace(low=ends[0], high=ends[1])
        found = exponent.times(self.log()).exp()
        return found if self.above_zero(strictly=True) else hull([*found.ends(), (0, False)])


REALS = Range(-math.inf, math.inf, True, True)
POSITIVE = Range(0, math.inf, True, True)
NONNEGATIVE = Range(0, math.inf, False, True)
UNIT = Range(0, 1)


def up_to(bound: Range) -> Range:
    return REALS._replace(high=bound.high, open_high=bound.open_high)


def around(value: float) -> Range:
    return Range(Fraction(value) * (1 - _SLACK), Fraction(value) * (1 + _SLACK), True, True)


def hull(ends: Iterable[tuple[Any, bool]]) -> Range:
    ends = list(ends)
    low, open_low = min(ends)
    high, closed = max((value, not is_open) for value, is_open in ends)
    return Range(low, high, open_low, not closed)


def _corner(a: Any, a_open: bool, b: Any, b_open: bool) -> tuple[Any, bool]:
    if a == 0 or b == 0:
        return 0, (a != 0 or a_open) and (b != 0 or b_open)
    if isinstance(a, float) or isinstance(b, float):
        return math.inf if (a > 0) == (b > 0) else -math.inf, True
    return a * b, a_open or b_open


def _estimate(function: Callable[[float], float], end: Any, side: int) -> Any:
    """A rational strictly below (side -1) or above (side 1) the function's value."""
    argument = math.nextafter(float(max(min(end, _LARGEST), -_LARGEST)), side * math.inf)
    try:
        value = Fraction(function(argument))
    except (OverflowError, ValueError):
        return _LARGEST / 2 if function is math.exp and side < 0 < argument else side * math.inf
    return value + side * max(abs(value) * _SLACK, _SMALLEST)
