import math

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st

from symbound import numerics
from symbound.bootstrap.sums.sum_floats import compile_sum, sum_of_callable
from symbound.errors import EvaluationError, LimitError
from symbound.expressions import BaggingSum
from symbound.symbols import m, symbol

i, j = sp.symbols("i j", integer=True, positive=True)
s = symbol("s")


def by_recurrence(rate, size, draws):
    ks = np.arange(min(size, draws) + 1.0)
    law = 1.0 * (ks == 0)
    for _ in range(draws):
        law = law * ks / size + np.roll(law * (1 - ks / size), 1) * (ks > 0)
    return (ks[1:] * sp.lambdify([j, m], rate)(ks[1:], size)) @ law[1:] / size


@pytest.mark.parametrize(
    "rate",
    [
        1 / sp.sqrt(j),
        j**-20,
        sp.log(1 + m / j) ** 3,
        1 / (1 + (j - 632) ** 2),
        sp.exp(-j / 3),
        sp.Min(1, 25 / sp.sqrt(j)),
        1 / sp.ceiling(j / 3),
    ],
    ids=str,
)
@pytest.mark.parametrize("draws", [m, 3 * m, sp.ceiling(m / 5)], ids=str)
def test_against_the_recurrence(rate, draws):
    sizes = [1, 2, 37, 100, 101, 140, 1000]
    expected = [by_recurrence(rate, size, int(draws.subs(m, size))) for size in sizes]
    found = compile_sum(BaggingSum(rate, j, m, draws), [m])([np.array(sizes)])
    np.testing.assert_allclose(found, expected, rtol=1e-11)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.integers(-24, 60), st.integers(0, 180), st.sampled_from([m, 2 * m, m**2, sp.Integer(500)])
)
def test_against_rigorous_enclosures_at_any_size(power, scale, draws):
    node, size = BaggingSum(sp.log(1 + j) * j**-s, j, m, draws), round(10 ** (scale / 10))
    expected = numerics.evaluate(node, {m: size, s: sp.Rational(power, 4)})
    assert compile_sum(node, [m, s])([size, power / 4]) == pytest.approx(expected, 2e-11, 0)


def test_a_steep_power_that_only_the_far_tail_feels():
    found = compile_sum(BaggingSum(1 + (30 / j) ** s, j, m), [m, s])([101, 140])
    assert found == pytest.approx(by_recurrence(1 + (30 / j) ** 140, 101, 101), 1e-11)


def test_arguments_broadcast():
    function = compile_sum(BaggingSum(j**-s, j, m), [m, s])
    found = function([np.array([[5], [500]]), np.array([0.25, 0.5, 2.0])])
    expected = [[by_recurrence(j**-x, size, size) for x in (0.25, 0.5, 2.0)] for size in (5, 500)]
    np.testing.assert_allclose(found, expected, rtol=1e-12)
    assert function([np.array([]), 1.0]).shape == (0,)
    assert compile_sum(BaggingSum(1 / sp.sqrt(j), j, 1), [])([]) == 1


def test_bagging_of_bagging():
    node = BaggingSum(BaggingSum(1 / sp.sqrt(i), i, j), j, m)
    sizes = [1, 20, 120, 10**6, 10**18]
    expected = [numerics.evaluate(node, {m: size}) for size in sizes]
    np.testing.assert_allclose(compile_sum(node, [m])([np.array(sizes)]), expected, rtol=1e-12)


def test_a_rough_rate_at_a_size_past_rigorous_summation():
    # j*rate(j) is 0 or 1 by the parity of j, and both are equally likely.
    node = BaggingSum((j - 2 * sp.floor(j / 2)) / j, j, m)
    assert compile_sum(node, [m])([10**8]) == pytest.approx(0.5e-8, 1e-11, 0)
    with pytest.raises(EvaluationError, match="cannot be computed to 1e-10"):
        numerics.compile_array(node, [m])(10**16)


def test_a_sum_that_cancels_is_still_accurate():
    # All but one point are drawn, with probability about m*(1 - 1/m)**draws.
    function = numerics.compile_array(BaggingSum(sp.log(m / j), j, m, 50 * m), [m])
    assert function(1000) == pytest.approx(999 * math.log(1000 / 999) * 0.999**50_000, 1e-10, 0)


def test_undefined_sums_are_never_numbers():
    node = BaggingSum(1 / (j - 7), j, m)
    found = compile_sum(node, [m])([np.array([6, 7, 1e9, 2.5, 0, np.nan])])
    assert np.isnan(found).tolist() == [False, True, True, True, True, True]
    assert np.isnan(compile_sum(BaggingSum(1 / sp.sqrt(j), j, m), [m])([200.5]))
    with pytest.raises(EvaluationError):
        numerics.compile_array(node, [m])(np.array([6, 10**9]))


@pytest.mark.parametrize(("size", "draws"), [(1, 1), (50, 20), (10**5, 10**5), (10**18, 10**18)])
def test_a_callable_gives_the_formula_s_value(size, draws):
    expected = numerics.evaluate(BaggingSum(1 / sp.sqrt(j), j, size, draws))
    assert sum_of_callable(lambda k: k**-0.5, size, draws) == pytest.approx(expected, 1e-11, 0)


def test_a_callable_s_window_follows_its_mass():
    expected = by_recurrence(sp.exp(-j / 2 + 1500 + sp.Min(0, j - 2500)), 5000, 5000)
    found = sum_of_callable(lambda k: math.exp(-k / 2 + 1500 + min(0, k - 2500)), 5000, 5000)
    assert found == pytest.approx(expected, 1e-10, 0)


@pytest.mark.parametrize(
    "rate", [lambda k: 1 / (k - 1), lambda k: math.nan, lambda k: "1", complex]
)
@pytest.mark.parametrize("size", [10, 10**6])
def test_a_callable_must_give_finite_reals(rate, size):
    with pytest.raises(EvaluationError, match="size 1"):
        sum_of_callable(rate, size, size)


def test_a_rough_callable_is_refused_where_it_can_only_be_sampled():
    with pytest.raises(LimitError, match="not smooth"):
        sum_of_callable(lambda k: 1.0 * (k < 632_120_558_828_557), 10**15, 10**15)
