from functools import cache

import numpy as np
import pytest
import sympy as sp
from flint import arb

import symbound as sb
from symbound import numerics
from symbound.bootstrap.sums.sum_balls import compile_sum
from symbound.expressions import BaggingSum, substitute
from symbound.symbols import m

TOP = 700
COUNTS = np.arange(TOP + 1, dtype=np.longdouble)


@cache
def law(size, draws):
    """One draw at a time, in extended precision."""
    row = np.zeros(size + 1, dtype=np.longdouble)
    row[0], repeat = 1, COUNTS[: size + 1] / size
    for _ in range(draws):
        row[1:], row[0] = row[1:] * repeat[1:] + row[:-1] * (1 - repeat[:-1]), 0
    return row


def by_definition(rate, levels, sizes, draws):
    rates = rate(np.maximum(COUNTS, 1))
    for level in range(levels):
        terms, rates = COUNTS * rates, np.zeros_like(COUNTS)
        for size in sizes if level == levels - 1 else range(1, int(0.8 * max(sizes))):
            rates[size] = law(size, draws(size)) @ terms[: size + 1] / size
    return [float(rates[size]) for size in sizes]


def nested(rate, levels):
    for _ in range(levels):
        rate = sb.bagging_sum(rate)
    return rate


@pytest.mark.parametrize("levels", [3, 4, 6])
@pytest.mark.parametrize(
    ("text", "rate"),
    [
        ("m^-0.75", lambda j: j**-0.75),
        ("1/floor(sqrt(m))", lambda j: 1 / np.floor(np.sqrt(j))),
        ("min(1, 90/m)", lambda j: np.minimum(1, 90 / j)),
    ],
)
def test_deep_bagging_agrees_with_its_definition(text, rate, levels):
    [expected] = by_definition(rate, levels, [TOP], lambda size: size)
    low, high = nested(text, levels).enclose(m=TOP)
    assert low <= expected <= high < low * (1 + 1e-10)


@pytest.mark.parametrize("draws", [lambda n: (n + 1) // 2, lambda n: 350], ids=["half", "fixed"])
def test_deep_bagging_with_other_draws(draws):
    [expected] = by_definition(lambda j: j**-0.5, 3, [TOP], draws)
    total = 1 / sp.sqrt(m)
    for _ in range(3):
        index = sp.Dummy(integer=True, positive=True)
        total = BaggingSum(substitute(total, {m: index}), index, m, draws(m))
    low, high = numerics.enclose(total, {m: TOP})
    assert low <= expected <= high < low * (1 + 1e-10)


def test_a_range_of_sizes_is_enclosed_by_its_extremes():
    largest, least = by_definition(lambda j: j**-0.5, 2, [500, TOP], lambda size: size)
    with numerics.precision(96):
        ball = compile_sum(nested("m^-0.5", 2).expr, [m])([arb(500).union(arb(TOP))])
    assert float(ball.lower()) == pytest.approx(least, rel=1e-7)
    assert float(ball.upper()) == pytest.approx(largest, rel=1e-7)


@pytest.mark.parametrize("size", [5000, 30_000, 10**6, 10**12])
def test_four_levels_lie_just_above_the_share_of_distinct_points(size):
    # E[sqrt(d)] is about sqrt(q*m) at each level, with a correction of order 1/m.
    rule = (1 - np.exp(-1)) ** 2 / np.sqrt(size)
    low, high = nested("m^-0.5", 4).enclose(m=size)
    assert rule < low <= high < rule * (1 + 2 / size)


def test_the_best_bound_for_four_nested_baggings():
    learner = sb.stable("m^-0.75", notion="uniform", of="prediction", perturbation="remove")
    for _ in range(4):
        learner = sb.bagging(learner, T=10)
    found = sb.derive(learner, B=1, M=1, W=1, m=TOP, delta=0.05)
    [beta] = by_definition(lambda j: j**-0.75, 4, [TOP], lambda size: size)
    best = found.best(error="emp", guarantee="expectation")
    assert best.evaluate() == pytest.approx(2 * beta, rel=1e-10)
    assert found.best(error="emp").evaluate() > best.evaluate()


@pytest.mark.parametrize(("text", "power"), [("m^-2.5", 2.5), ("m^-8.5", 8.5)])
def test_three_levels_of_a_steep_rate_keep_their_digits_at_a_small_size(text, power):
    [expected] = by_definition(lambda j: j**-power, 3, [200], lambda size: size)
    assert nested(text, 3).evaluate(m=200) == pytest.approx(expected, rel=1e-13, abs=0)


def test_a_minimum_is_not_taken_from_an_uncertain_value():
    [least] = by_definition(lambda j: j**-8.5, 3, [203], lambda size: size)
    best = nested("m^-8.5", 3).optimize("m", within=(200, 203))
    assert (best.argument, best.value) == (203, pytest.approx(least, rel=1e-9, abs=0))
    with pytest.raises(sb.UndecidedError, match="closely enough"):
        nested("m^-6.5", 3).optimize("m", plus="4e-16*m", within=(380, 420))
