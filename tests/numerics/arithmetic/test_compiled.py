import math
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import arb, arb_series, ctx, fmpq

from symbound.numerics import NotSmooth, compile_ball, enclose_between, precision, to_ball
from symbound.symbols import m, symbol

c = symbol("c")


def test_precision_is_set_and_then_restored_even_after_an_error():
    before = ctx.prec, ctx.cap
    with pytest.raises(KeyError, match="500, 33"), precision(500, terms=33):
        raise KeyError((ctx.prec, ctx.cap))
    assert (ctx.prec, ctx.cap) == before


def test_constants_follow_the_precision():
    function = compile_ball(sp.pi * m, (m,))
    for bits in (64, 1000, 64):
        with precision(bits):
            assert bits - 5 < function([to_ball(sp.Rational(1, 3))]).rel_accuracy_bits() < bits + 5


def test_ranges_of_random_formulas_hold_every_sample(formulas):
    bounded = 0
    for _ in range(150):
        expr, point = formulas.draw(3), formulas.point()
        start = sp.Rational(formulas.random.choice(["0", "0.5", "1", "1.9", "50"]))
        width = sp.Rational(formulas.random.choice(["1e-12", "0.01", "1", "1000"]))
        low, high = enclose_between(expr, c, start, start + width, point)
        beyond = enclose_between(expr, c, start, sp.oo, point)
        with precision(80):
            balls = {name: to_ball(value) for name, value in point.items()}
            balls[c] = to_ball(start).union(to_ball(start + width))
            ball = compile_ball(expr, tuple(balls))(list(balls.values()))
        bounded += math.isfinite(high - low)
        for step in range(4):
            true = formulas.value(expr, {**point, c: start + width * step / 3})
            if true is None:
                assert (low, high) == beyond == (-math.inf, math.inf), (expr, point)
                assert not ball.is_finite(), (expr, point)
            elif true is not ...:
                slack = abs(true) / 10**100
                assert max(low, beyond[0]) <= true + slack, (expr, point)
                assert min(high, beyond[1]) >= true - slack, (expr, point)
                with precision(300):
                    assert ball.overlaps(to_ball(true)), (expr, point)
    assert bounded > 75


def test_wide_balls_are_tight():
    touching_zero = arb(1, 1).nonnegative_part()
    for exponent in (sp.S.Half, sp.Rational(1, 3), sp.pi):
        ball = compile_ball((c * c + c) ** exponent, (c,))([touching_zero])
        assert 0 <= ball < 1.001 * 6 ** float(exponent)
    assert compile_ball(1 / (c**2 + 1), (c,))([arb(0, 100)]) < 1.001


def test_ranges_use_the_slope_and_reach_infinity():
    low, high = enclose_between(sp.log(m) / m, m, 10, 12)
    assert (low, high) == pytest.approx((math.log(12) / 12, math.log(10) / 10))
    assert enclose_between(2 + 1 / sp.sqrt(m), m, 4, math.inf) == (2, 2.5)


@pytest.mark.parametrize(
    "expr",
    [
        sp.sqrt(c) * sp.log(1 + c) / c ** sp.Rational(2, 3),
        (1 - 1 / c) ** c + 2**c + (1 - c) ** 3 + (1 - c) ** -2,
        sp.tanh(c) + sp.tanh(2 - c) + sp.erf(c) + sp.sin(c) + sp.cos(c) + sp.LambertW(c),
        sp.Min(1, 2 / c) * sp.floor(c) + sp.Abs(1 - c) + sp.Max(c, 2) + sp.factorial(c),
        sp.Piecewise((sp.floor(2 * c) / (2 * c - 5), c > 3), (1 / c, True)),
    ],
)
def test_series_agree_with_mpmath(expr):
    with precision(100, terms=5):
        series = compile_ball(expr, (c,))([arb_series([2.5, 1], prec=5)])
    with mpmath.workdps(30):
        expected = mpmath.taylor(sp.lambdify(c, expr, "mpmath"), 2.5, 4)
    assert [float(series[i]) for i in range(5)] == pytest.approx(list(map(float, expected)), 1e-13)


@pytest.mark.parametrize(
    "expr", [sp.Min(c, 2), sp.floor(c), sp.Abs(c - 2), sp.Piecewise((c, c <= 2), (0, True))]
)
@pytest.mark.parametrize("radius", [0, 0.1])
def test_a_kink_or_a_jump_has_no_series(expr, radius):
    with pytest.raises(NotSmooth):
        compile_ball(expr, (c,))([arb_series([arb(2, radius), 1])])


@pytest.mark.parametrize("expr", [sp.log(1 - c), sp.sqrt(c - 2), (c - 2) / (c**2 - 4)])
def test_a_singularity_spoils_every_coefficient(expr):
    series = compile_ball(expr, (c,))([arb_series([2, 1], prec=3)])
    assert not any(series[i].is_finite() for i in range(3))


def test_numbers_of_every_kind_become_balls():
    for third in (Fraction(1, 3), sp.Rational(1, 3), fmpq(1, 3)):
        assert (3 * to_ball(third)).contains(1)
    assert (to_ball(sp.sqrt(2)) ** 2).contains(2)
    assert to_ball(10**40 + 1).unique_fmpz() == 10**40 + 1
