from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st

from symbound import numerics
from symbound.bootstrap.sums.closed_forms import close_sums
from symbound.errors import EvaluationError
from symbound.expressions import BaggingSum, substitute
from symbound.expressions.nodes import PowerSum
from symbound.parsing.reading import parse
from symbound.printing.latex import to_latex
from symbound.printing.text import to_text
from symbound.symbols import gamma, m, symbol

i, j, n = sp.symbols("i j n", integer=True, positive=True)
c = symbol("c")


def closed(rate, size=m, draws=None):
    return close_sums(BaggingSum(rate, j, size, draws))


def enumerated(rate, size, draws):
    distinct = [len(set(bag)) for bag in product(range(size), repeat=draws)]
    terms = (k * sp.S(rate).subs(j, k) * distinct.count(k) for k in set(distinct))
    return sum(terms) / sp.Integer(size) ** (draws + 1)


def at(expr, size, draws=1):
    return substitute(expr, {m: sp.Integer(size), n: sp.Integer(draws)})


def test_forms_read_as_in_the_paper():
    assert closed(c / j) == c / m
    assert closed(1) == 1 - (1 - 1 / m) ** m
    assert closed(c, m, n) == c * (1 - (1 - 1 / m) ** n)
    assert closed(c / j**2) == c * PowerSum(m, m - 1) / m**2
    assert at(closed(1), 5) == sp.Rational(2101, 3125)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(-3, 3), min_size=6, max_size=6), st.booleans())
def test_linear_combinations_close_for_every_size_and_draws(weights, as_one_fraction):
    shapes = [1 / j**2, c / (2 * j + 2), 1 / j, sp.log(c), j, (j + c) ** 3]
    rate = sum(weight * shape for weight, shape in zip(weights, shapes, strict=True))
    form = closed(sp.together(rate) if as_one_fraction else rate, m, n)
    assert not form.has(BaggingSum)
    for size, draws in [(1, 1), (1, 3), (2, 2), (3, 1), (3, 5), (4, 4), (7, 2)]:
        assert sp.expand(at(form, size, draws) - enumerated(rate, size, draws)) == 0


@pytest.mark.parametrize("rate", [1, j**3, 1 / j**2, 1 / (j + 1), 1 / (j**2 * (j + 1))])
@pytest.mark.parametrize("draws", [m, 3 * m, 5, m**2])
def test_closed_forms_evaluate_to_the_open_sum_at_any_size(rate, draws):
    sizes = [1, 2, 3, 40, 1000, 10**7, 10**18]
    form, node = closed(rate, m, draws), BaggingSum(rate, j, m, draws)
    expected = [numerics.evaluate(node, {m: size}) for size in sizes]
    substituted = [numerics.evaluate(at(form, size)) for size in sizes]
    np.testing.assert_allclose(substituted, expected, rtol=1e-15)
    np.testing.assert_allclose([numerics.evaluate(form, {m: x}) for x in sizes], expected, 1e-15)
    np.testing.assert_allclose(numerics.compile_array(form, [m])(np.array(sizes)), expected, 1e-10)


def test_what_does_not_close_keeps_its_shape():
    assert closed(3 * c * m / sp.sqrt(j)) == 3 * c * m * BaggingSum(1 / sp.sqrt(j), j, m)
    assert closed(c / j + c / sp.sqrt(j)) == c * BaggingSum(1 / j + 1 / sp.sqrt(j), j, m)
    for rate in gamma(j), 1 / (j + 2), 1 / j**3, (j + 1) ** 10**6:
        assert closed(rate) == BaggingSum(rate, j, m)


def test_inner_sums_close_first():
    assert closed(BaggingSum(c / i, i, j)) == c / m
    assert closed(BaggingSum(1, i, j)) == BaggingSum(1 - (1 - 1 / j) ** j, j, m)


@pytest.mark.parametrize("rate", [1 / (j + 2), 1 / sp.ceiling(j / 2), sp.Min(1, 2 / j)])
def test_small_rational_sums_become_numbers(rate):
    assert closed(c * rate, 5) == c * enumerated(rate, 5, 5)
    assert closed(rate, 3, 6) == enumerated(rate, 3, 6)


@pytest.mark.parametrize("rate", [c / (j - 1), 1 / sp.log(j)])
def test_a_pole_at_one_is_named(rate):
    with pytest.raises(EvaluationError, match="no finite value at size 1"):
        closed(rate)


def test_a_later_pole_matters_only_on_the_support():
    rate = 1 / (j - 4) ** 2
    assert closed(rate, 3) == enumerated(rate, 3, 3)
    for size in 4, 100, 10**12:
        with pytest.raises(EvaluationError, match="real value"):
            numerics.evaluate(closed(rate, size))


@pytest.mark.parametrize("size", [1, 2, 7, 60, 500])
@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 13, 14, 119, 120, 999, 1000])
def test_power_sums_against_exact_arithmetic(size, exponent):
    exact = Fraction(sum(k**exponent for k in range(1, size + 1)), size**exponent)
    assert PowerSum(size, exponent).doit() == sp.Rational(exact)
    with numerics.precision(200):
        ball = numerics.compile_ball(PowerSum(m, n), (m, n))([size, exponent])
        assert ball.rel_accuracy_bits() > 180
    with numerics.precision(2000):
        assert ball.contains(numerics.to_ball(exact))
    plain = sp.lambdify([m, n], PowerSum(m, n))
    assert plain(size, exponent) == pytest.approx(float(exact), rel=1e-14)


def test_power_sums_work_in_plain_sympy_at_any_size():
    huge = PowerSum(m, m).subs(m, 10**18)
    assert huge.doit() == huge
    with mpmath.workdps(60):
        expected = mpmath.fsum((1 - mpmath.mpf(k) / 10**18) ** 10**18 for k in range(100))
        assert abs(huge.evalf(30) - expected) < 1e-29
    assert PowerSum(m, n).rewrite(sp.Sum).subs({m: 3, n: 2}).doit() == sp.Rational(14, 9)


def test_power_sums_print_as_the_finite_sum_and_read_back():
    form = closed(c / j**2)
    assert to_latex(form) == r"\frac{c}{m^{2}} \sum_{j=1}^{m} \left(\frac{j}{m}\right)^{m - 1}"
    assert r"\sum" in sp.latex(form**2)
    assert parse(to_text(form)) == form
