"""Ranges made from floats must hold the true value, which mpmath gives to many more digits."""

import math
import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp

from symbound.expressions.functions import BY_NODE
from symbound.numerics.proofs.ranges import Range, around


def precisely(name, *arguments):
    with mpmath.workprec(300):
        value = getattr(mpmath, name)(*(mpmath.mpf(x.numerator) / x.denominator for x in arguments))
        return Fraction(*map(int, mpmath.libmp.to_rational(value._mpf_)))


def image(name, x):
    point = Range(x, x)
    return (
        getattr(point, name)() if hasattr(point, name) else point.image(BY_NODE[getattr(sp, name)])
    )


@pytest.mark.parametrize("name", ["e", "pi"])
def test_the_range_around_a_rounded_constant_holds_the_constant(name):
    found = around(getattr(math, name))
    assert found.low < precisely(name) < found.high
    assert found.high - found.low < 1e-12


# Where a function is flat, moving its argument to the next float cannot cover its rounding.
@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("exp", -0.01, 0.01), ("log", 1e10, 1e20), ("tanh", -10, 10), ("erf", -4, 4)],
)
def test_the_image_of_a_point_holds_the_true_value(name, least, most):
    rng = random.Random(name)
    for _ in range(100):
        x = Fraction(rng.uniform(least, most))
        found, value = image(name, x), precisely(name, x)
        assert found.low < value < found.high
        assert found.high - found.low < 1e-12 * abs(value)


@pytest.mark.parametrize(("name", "x"), [("exp", -740), ("exp", -800), ("erf", 7), ("tanh", -25)])
def test_a_value_that_floats_round_to_the_limit_or_near_it_is_still_held(name, x):
    found = image(name, x)
    assert found.low < precisely(name, x) < found.high
