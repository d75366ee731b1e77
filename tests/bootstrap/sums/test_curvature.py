"""Jensen's bound where the curvature depends on the constants."""

import itertools
import pickle
import random
from collections import Counter
from functools import cache

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import m, symbol

a, b, c = map(symbol, "abc")


@cache
def bags(size, draws):
    """How many of the samples hold each number of distinct points."""
    return Counter(len(set(bag)) for bag in itertools.product(range(size), repeat=draws))


def enumerated(rate, size, draws):
    total = sum(n * d * rate.subs(m, d) for d, n in bags(size, draws).items())
    return total / sp.Integer(size) ** (draws + 1)


@pytest.mark.parametrize(
    ("rate", "needs"),
    [
        ("c/m^a", {a <= 1}),
        ("c/m^a + 1/m^b + 1/m", {a <= 1, b <= 1}),
        ("c/(m + b)^a", {a <= 1}),
        ("c/(1 + b*m^a)", {a <= 1}),
        ("c/m^(2*a)", {a <= sp.S.Half}),
        ("c/m^(1/a)", {a >= 1}),
        ("min(1, c/m^a)", {a <= 1}),
        ("c*log(m)/m^a", {a >= sp.S.Half, a <= 1}),
        ("c*log(m + 1)/m^a", {a >= sp.Rational(3, 4), a <= 1}),
    ],
)
def test_the_upper_bound_carries_its_conditions(rate, needs):
    bound = sb.bagging_sum(rate).jensen()
    assert (bound.status, set(bound.open_conditions)) == ("upper", needs)


@pytest.mark.parametrize("side", ["upper", "lower"])
@pytest.mark.parametrize(
    "rate", ["c/m^a", "c/m^a + 1/m^b", "m^(b - a)", "(m + c)^a/m", "min(1, c/m^a)", "log(m+1)/m^a"]
)
def test_the_bound_is_on_its_side_wherever_it_has_a_value(rate, side):
    rng, gamma = random.Random(rate), sb.Formula(rate).expr
    total = sb.Formula(sb.bagging_sum(rate, draws="draws").expr, side)
    if side == "lower" and rate.startswith(("min", "log")):
        with pytest.raises(sb.AssumptionError, match="cannot be replaced by its upper bound"):
            total.jensen()
        return
    bound, checked = total.jensen(), 0
    assert bound.status == side
    for _ in range(40):
        point = {x: sp.Rational(rng.randint(1, 16), 8) for x in gamma.free_symbols - {m}}
        size, draws = rng.randint(1, 5), rng.randint(1, 5)
        if all(each.xreplace(point) for each in bound.open_conditions):
            value = bound.evaluate(point, m=size, draws=draws, digits=30)
            excess = (sp.Float(value, 30) - enumerated(gamma.xreplace(point), size, draws)).evalf(
                30
            )
            assert (excess if side == "upper" else -excess) > -1e-25, (point, size, draws)
            checked += 1
    assert checked >= 3


def test_the_powers_of_the_share_are_gathered():
    share = 1 - (1 - 1 / m) ** m
    assert sb.bagging_sum("c/m^a").jensen().expr == c * share ** (1 - a) * m**-a


def test_a_value_given_later_must_meet_the_condition():
    bound = pickle.loads(pickle.dumps(sb.bagging_sum("c/m^a").subs(c=3).jensen()))
    assert bound.evaluate(a=0.5, m=10) == pytest.approx(3 * mpmath.sqrt((1 - 0.9**10) / 10))
    for attempt in lambda: bound.subs(a=2), lambda: bound.subs(a=0.5).evaluate(a=2, m=10):
        with pytest.raises(sb.AssumptionError, match="Jensen's upper bound needs a <= 1"):
            attempt()


@pytest.mark.parametrize(("value", "status"), [(0.5, "upper"), (1, "exact"), (2, "lower")])
def test_a_value_given_first_decides_the_side(value, status):
    bound = sb.bagging_sum("c/m^a").subs(a=value).jensen()
    assert (bound.status, bound.open_conditions) == (status, ())


def test_a_whole_bound_stays_one():
    exact = sb.theorem("EEP05:thm16-loo-bagging").subs(gamma="c/m^a")
    bound = exact.jensen()
    assert (bound.status, bound.open_conditions) == ("upper", (a <= 1,))
    point = {"a": 0.3, "c": 2, "M": 1, "B": 1, "m": 20, "delta": 0.1}
    assert 1 < bound.evaluate(point) / exact.evaluate(point) < 1.01
    with pytest.raises(sb.AssumptionError):
        bound.subs(a=2)
    with pytest.raises(sb.AssumptionError, match="lower bound"):
        exact.subs(a=2).jensen()


def test_a_formula_that_falls_with_the_sum_takes_the_other_side():
    bound = sb.Formula(1 - sb.bagging_sum("c/m^a").expr, "upper").jensen()
    assert (bound.status, bound.open_conditions) == ("upper", (a >= 1,))


def test_the_condition_is_in_the_users_letters():
    with sb.Notation(m="n", c="K"), pytest.raises(sb.AssumptionError, match="needs K <= 1"):
        sb.bagging_sum("1/n^K").jensen().subs(K=2)
