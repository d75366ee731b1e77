import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import product

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx, fmpq

from symbound.bootstrap.law.exact import count
from symbound.bootstrap.law.moments import (
    central_moment,
    central_moment_balls,
    float_moment,
    mean_ball,
    raw_moment,
)
from symbound.errors import EvaluationError
from symbound.expressions import substitute
from symbound.symbols import m

n = sp.Symbol("n", positive=True)


@pytest.mark.parametrize(("size", "draws"), list(product([1, 2, 3, 5], repeat=2)))
def test_expressions_against_enumeration(size, draws):
    seen = Counter(len(set(each)) for each in product(range(size), repeat=draws))
    law = {k: sp.Rational(ways, size**draws) for k, ways in seen.items()}
    mean = sum(k * p for k, p in law.items())
    for order, (moment, origin) in product(range(7), [(raw_moment, 0), (central_moment, mean)]):
        expected = sum((k - origin) ** order * p for k, p in law.items())
        assert moment(order, size, draws) == expected
        assert moment(order, m, n).subs({m: size, n: draws}) == expected
        assert moment(order, size, n).subs(n, draws) == expected
        assert substitute(moment(order, m, draws), {m: sp.Integer(size)}) == expected


def test_the_mean_has_its_usual_form():
    assert raw_moment(1, m, n) == m * (1 - (1 - 1 / m) ** n)


@pytest.mark.parametrize("size", [10**9, 10**18])
def test_huge_powers_are_held(size):
    assert len(central_moment(2, size, size).args) == 3
    assert float(raw_moment(1, size, size) / size) == pytest.approx(0.632121, abs=1e-6)
    assert float(central_moment(2, size, size) / size) == pytest.approx(0.0972089, abs=1e-7)


@pytest.mark.parametrize("bits", [30, 300])
@pytest.mark.parametrize(
    ("size", "draws"),
    [(1, 9), (9, 1), (2, 2), (3, 3), (7, 900), (60, 60), (10**18, 2), (10**9, 40)],
)
def test_balls_hold_the_exact_moments_tightly(size, draws, bits):
    ks = range(1, min(size, draws) + 1)
    law = {k: Fraction(count(size, draws, k), size**draws) for k in ks}
    mean = sum(k * p for k, p in law.items())
    exact = [mean, *(sum((k - mean) ** i * p for k, p in law.items()) for i in range(13))]
    with ctx.workprec(bits):
        balls = [mean_ball(size, draws), *central_moment_balls(12, size, draws)]
        assert ctx.prec == bits
    with ctx.workprec(20_000):
        for ball, value in zip(balls, exact, strict=True):
            assert ball.contains(arb(fmpq(value.numerator, value.denominator)))
            assert ball.rel_accuracy_bits() >= bits - 2


@pytest.mark.parametrize("draws", [1000, 10**12, 10**18, 10**20])
def test_floats_at_the_largest_size(draws):
    size = 10**18
    with mpmath.workdps(300):
        one, two = (mpmath.power(1 - mpmath.mpf(j) / size, draws) for j in (1, 2))
        mean = size * (1 - one)
        variance = size * one + size * (size - 1) * two - (size * one) ** 2
        expected = [float(mean), float(variance + mean**2), float(variance)]
    found = [
        float_moment(i, size, draws, central=c) for i, c in [(1, False), (2, False), (2, True)]
    ]
    assert found == pytest.approx(expected, rel=1e-15, abs=0)


def test_high_moments_approach_the_normal_ones():
    moments = central_moment_balls(16, 10**18, 10**18)
    assert float(moments[16] / moments[2] ** 8) == pytest.approx(sp.factorial2(15), rel=1e-13)


def test_a_moment_past_the_floats_is_refused():
    with pytest.raises(EvaluationError, match="too large"):
        float_moment(20, 10**18, 10**18, central=False)


def test_numpy_is_not_imported():
    code = "import sys, symbound.bootstrap.law.moments; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
