"""Polynomials with error bounds that enclose a formula over a range of integers.

They stand in for the mean value theorem where there is no derivative: in a formula with floors, or
in the size of a bagging sum.
"""

from math import lcm
from typing import NamedTuple

import sympy as sp
from flint import arb

from symbound.bootstrap.sums.summand import Polynomial, Term
from symbound.expressions import substitute
from symbound.numerics.arithmetic.intervals import Interval

_ORDER = 8
_LEAST = 500  # below this size, d strays too far for a polynomial
_NARROWER = 4
_MAX_PERIOD = 5


class _Model(NamedTuple):
    low: int
    high: int
    fits: list[Polynomial]  # one for each remainder, or none


class Models:
    """The polynomials fitted to an expression so far. Each also serves any narrower range."""

    def __init__(self, expr: sp.Expr, variable: sp.Symbol) -> None:
        self._terms = [Term(each, (variable,)) for each in _by_remainder(expr, variable)]
        self._models: list[_Model] = []

    def range(self, low: int, high: int) -> Interval | None:
        """Bounds by the narrowest model so far."""
        model = self._narrowest(low, high)
        if model is None or not model.fits:
            return None
        centre, period = (model.low + model.high) // 2, len(model.fits)
        fits = (model.fits[x % period] for x in range(low, min(low + period, high + 1)))
        ends = [end for fit in fits for end in fit.between(low - centre, high - centre)]
        return min(ends), max(ends)

    def improve(self, low: int, high: int) -> bool:
        """Fit a model to this range, if that may do better than those so far."""
        if low < _LEAST or 4 * (high - low) > low:
            return False
        if model := self._narrowest(low, high):
            # Within the spread of d, a narrower range gains nothing.
            width = model.high - model.low
            if width < _NARROWER * (high - low) or width**2 < low:
                return False
        centre = arb((low + high) // 2)
        fits = [
            x for term in self._terms if (x := term.polynomial([], centre, (low, high), _ORDER))
        ]
        self._models.append(_Model(low, high, fits if len(fits) == len(self._terms) else []))
        return True

    def _narrowest(self, low: int, high: int) -> _Model | None:
        return next((x for x in reversed(self._models) if x.low <= low and high <= x.high), None)


def _by_remainder(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The expression for each remainder of x, with ``floor(x/2)`` as ``x/2`` or ``x/2 - 1/2``."""
    lines = ((step, *step.args[0].as_coeff_Mul()) for step in expr.atoms(sp.floor, sp.ceiling))
    slopes = {step: slope for step, slope, rest in lines if rest == x}
    if (period := lcm(*(slope.q for slope in slopes.values()))) > _MAX_PERIOD:
        return [expr]
    return [
        substitute(expr, {step: a * (x - r) + step.func(a * r) for step, a in slopes.items()})
        for r in range(period)
    ]
