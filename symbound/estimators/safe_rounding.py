"""The last steps of a certificate, each rounded towards a larger risk."""

import math
from collections.abc import Callable
from fractions import Fraction

import sympy as sp
from flint import arb

from symbound.numerics.arithmetic.balls import precision
from symbound.numerics.values import evaluate


def sum_up(*terms: Fraction | float) -> float:
    """The sum, rounded up."""
    if not all(map(math.isfinite, terms)):
        return math.inf
    exact = sum(Fraction(term) for term in terms)
    return float(exact) if float(exact) >= exact else math.nextafter(exact, math.inf)


def price_of(delta: sp.Expr) -> float:
    """``log(1/delta)``, rounded up."""
    return evaluate(-sp.log(delta), rounding="up")


def least_rejected(rejects: Callable[[arb], bool]) -> float:
    """The least rate that a test is seen to reject, or 1. It must reject all larger ones too.

    A comparison of balls is true only when it is certain, so rounding can only raise the result.
    """
    kept, rejected = 0.0, 1.0
    with precision(128):
        for _ in range(60):
            middle = (kept + rejected) / 2
            kept, rejected = (kept, middle) if rejects(arb(middle)) else (middle, rejected)
    return rejected
