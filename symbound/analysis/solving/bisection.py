"""Bisection over a parameter, to find the stretches on which something is proved true.

The parameter's values are numbered in order, so that one search serves integers and reals. The
number of a value is its *place*, and a *box* is all the places from one to another. A *judge* gives
a verdict on a whole box, or None, and then the box is halved.

A real parameter takes the floats, each read as its shortest decimal, as symbound reads any float.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from symbound.errors import UndecidedError

SMALLEST, LARGEST = 1e-300, 1e300
MAX_BOXES = 5000

Place = Any  # an integer, or math.inf for no upper end
# What is true all through the box between two places; None if that cannot be proved.
Judge = Callable[[Place, Place], Any]


class Run(NamedTuple):
    """The places from ``first`` to ``last``, of which one thing is true."""

    first: Place
    last: Place
    verdict: Any = True


@dataclass(frozen=True)
class NumberLine:
    """The floats from zero on, or the integers ``offset + step*place``."""

    variable: sp.Symbol
    integer: bool
    step: int = 1
    offset: int = 0
    max_boxes: int = MAX_BOXES

    def place(self, number: Any) -> Place:
        """The last place at or below a number. Floats' bits are in the order of their values."""
        if not self.integer:
            return struct.unpack("q", struct.pack("d", number))[0]
        return number if number == math.inf else (number - self.offset) // self.step

    def number(self, place: Place) -> Any:
        if self.integer:
            return self.offset + self.step * place
        return struct.unpack("d", struct.pack("q", place))[0]

    def exact(self, place: Place) -> sp.Rational:
        return sp.Integer(self.number(place)) if self.integer else _decimal(self.number(place))

    def text(self, place: Place) -> str:
        number = self.number(place)
        if self.integer and number < 10**15:
            return str(number)
        return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.6g}")

    def halves(self, first: Place, last: Place) -> list[tuple[Place, Place]]:
        """Two parts, which are equal on a logarithmic scale."""
        if last == math.inf:
            middle = max(first**2, 255)
            if middle > LARGEST:
                raise UndecidedError(f"cannot prove what happens as `{self.variable}` grows")
        elif self.integer and last > 4 * first:
            middle = math.isqrt(first * last)
        else:
            middle = (first + last) // 2
        return [(first, middle), (middle + 1, last)]

    def run_from_end(self, holds: Judge, over: Run, top: bool) -> Run | None:
        """The longest run that starts at one end and on which something holds, if there is one."""
        start = end = over.last if top else over.first
        if end == math.inf:
            start = over.first
            while holds(start, end) is None:
                start = self.halves(start, end)[1][0]
        return next(self.runs(holds, over, backwards=top)) if holds(start, end) else None

    def runs(self, judge: Judge, over: Run, backwards: bool = False) -> Iterator[Run]:
        """The longest runs with one verdict, lazily."""
        boxes = [(over.first, over.last)]
        current: Any = None
        for _ in range(self.max_boxes):
            if not boxes:
                yield current
                return
            first, last = boxes.pop()
            if (verdict := judge(first, last)) is None:
                if first == last:
                    break
                boxes.extend(self.halves(first, last)[:: 1 if backwards else -1])
            elif current and current.verdict == verdict:
                current = Run(min(first, current.first), max(last, current.last), verdict)
            else:
                if current:
                    yield current
                current = Run(first, last, verdict)
        raise UndecidedError(
            f"interval arithmetic cannot settle the question near `{self.variable}` = "
            f"{self.text(first)}; a narrower range or a simpler formula may help"
        )


@lru_cache(maxsize=1024)
def _decimal(number: float) -> sp.Rational:
    return sp.Rational(*Fraction(repr(number)).as_integer_ratio())
