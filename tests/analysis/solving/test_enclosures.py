"""Every enclosure of a curve over a box holds the values that mpmath finds in that box."""

import math
import random

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound import numerics
from symbound.analysis.solving.bisection import NumberLine
from symbound.analysis.solving.enclosures import Enclosures
from symbound.analysis.solving.unbounded_intervals import enclose_widely
from symbound.numerics.arithmetic.intervals import INFINITY
from symbound.symbols import lam, m

SHAPES = [
    "(1 + 4*x)/x", "log(x)/x", "log(x)^3/sqrt(x)", "x/log(1 + x)^2", "log(log(3 + x))/log(2 + x)",
    "log(x*log(2 + x)) - log(x)", "log(x/log(2 + x))", "(1 + 1/x)^x", "x*(exp(1/x) - 1)",
    "x*(exp(-2/x) - 1)", "x*log(1 + 3/x)", "x^5*exp(-sqrt(x))", "x^sqrt(2)/(1 + x^2)",
    "x^(1 - 1/(1 + x))", "x*tanh(3/x)", "x*tanh(-1/x)", "floor(x/7)/x", "x/ceil(x/3)",
    "floor(1000/x)*x", "ceil(log(2 + x))/sqrt(x)", "(2*ceil(x/9) + 5)/sqrt(ceil(x/9))",
    "min(1, 50/x) + max(2, log(x))", "min(-x, 3 - x^2)", "abs(20 - x)/(1 + x)", "(3 - x)^3/x^2",
    "sqrt(x + 1) - sqrt(x)", "x*(1 - 1/(1 + x))^3 - x", "x*floor(-5/x)",
]  # fmt: skip


def boxes_of_integers(rng):
    for _ in range(12):
        first = int(10 ** rng.uniform(0, 7))
        last = rng.choice([math.inf, first + 1, first + 1 + first // 9, first * 2, first * 1000])
        top = first * 10**9 if last == math.inf else last
        inner = [int(first * (top / first) ** (rng.random() ** 3)) for _ in range(4)]
        yield first, last, [first, top, *(max(first, min(top, each)) for each in inner)]


def assert_enclosed(curve, first, last, values):
    ranges = list(curve.ranges(first, last))
    for low, high in ranges:
        for value in values:
            slack = abs(float(value)) * 1e-14 + 1e-300
            assert float(low) - slack <= value <= float(high) + slack, (first, last)
    return len(ranges)


@pytest.mark.parametrize("shape", SHAPES)
def test_enclosures_over_integers(shape):
    expr = sb.Formula(shape).subs(x="m").expr
    curve, function = Enclosures(expr, NumberLine(m, True)), sp.lambdify(m, expr, "mpmath")
    with mpmath.workdps(80):
        found = [
            assert_enclosed(curve, first, last, [function(mpmath.mpf(n)) for n in places])
            for first, last, places in boxes_of_integers(random.Random(shape))
        ]
    assert max(found) > 1


@pytest.mark.parametrize("shape", SHAPES)
def test_enclosures_over_reals(shape):
    expr, axis = sb.Formula(shape).subs(x="lam").expr, NumberLine(lam, False)
    curve, function, rng = (
        Enclosures(expr, axis),
        sp.lambdify(lam, expr, "mpmath"),
        random.Random(shape),
    )
    found = []
    for _ in range(12):
        low = 10 ** rng.uniform(-3, 3)
        first, last = axis.place(low), axis.place(low * rng.choice([1.001, 1.5, 30]))
        places = [first, last, *(rng.randint(first, last) for _ in range(4))]
        with mpmath.workdps(80):
            values = [function(mpmath.mpf(repr(axis.number(place)))) for place in places]
            found.append(assert_enclosed(curve, first, last, values))
    assert max(found) > 1


@pytest.mark.parametrize("rate", ["m^-0.75", "log(m)/m", "1/m^2", "sqrt(m)", "min(1, 900/m)"])
@pytest.mark.parametrize("draws", [None, "m/10", "3*m"])
def test_a_bagging_sum_is_enclosed_out_to_infinity(rate, draws):
    total = sb.bagging_sum(rate, draws=draws)
    scaled = total.expr / total.rate().order
    with numerics.precision(128):
        (low, high), _ = enclose_widely(scaled, m, (numerics.to_ball(10**6), INFINITY))
    assert high.is_finite()
    for size in (10**6, 10**8, 10**15):
        assert float(low) <= numerics.evaluate(scaled, {m: sp.Integer(size)}) <= float(high)
