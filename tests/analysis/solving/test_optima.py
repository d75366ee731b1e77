import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st

import symbound as sb
from symbound import Formula
from symbound.symbols import m, symbol

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)
RIDGE = sb.tikhonov(lam=0.1, objective="mean")
UNIT = {"B": 1, "M": 1, "sigma": 1, "kappa": 1, "delta": 0.05}
a, b = symbol("a"), symbol("b")


@pytest.fixture(scope="module")
def subbagged():
    return sb.derive(sb.subbagging(RIDGE, p="m/2", T="m"), at=UNIT, W=1)["EEP05:thm17-emp"]


def test_the_best_regularisation_with_a_bias(subbagged):
    best = subbagged.optimize("lam", plus="lam", m=10**4)
    root = math.sqrt(math.log(40) / (2 * 10**4))
    weight = 2 / 10**4 + 4 * root  # of 1/lam
    assert best.argument == pytest.approx(math.sqrt(weight), rel=1e-13)
    assert best.value == pytest.approx(2 * math.sqrt(weight) + 3 * root, rel=1e-13)
    assert float(best.closed_form) == pytest.approx(best.argument, rel=1e-13)
    assert (best.at_boundary, best.status) == (False, "upper")
    assert str(best) == "least value 0.507751, at lam = 0.233504"
    in_symbols = subbagged.optimize("lam", plus="lam")
    assert float(in_symbols.value.subs(m, 10**4)) == pytest.approx(best.value, rel=1e-13)


@pytest.mark.parametrize(("name", "rest"), [("lam", 3), ("T", 41)])
def test_the_gap_alone_wants_infinity(subbagged, name, rest):
    value = rest * math.sqrt(math.log(40) / (2 * 10**4)) + (name == "T") * 20 / 10**4
    best = subbagged.optimize(name, m=10**4)
    assert (best.argument, best.at_boundary, best.attained) == (math.inf, True, False)
    assert best.value == pytest.approx(value, rel=1e-14)
    in_symbols = subbagged.optimize(name)
    assert (in_symbols.argument, in_symbols.at_boundary) == (sp.oo, True)
    assert float(in_symbols.value.subs(m, 10**4)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "name", "within", "argument", "value", "at_boundary"),
    [
        ("1 + x", "x", None, 0, 1, True),
        ("1 + rho", "rho", None, 0, 1, True),
        ("log(x)", "x", None, 0, -math.inf, True),
        ("1/delta", "delta", None, 1, 1, True),
        ("1/T", "T", "1..100", 100, 0.01, True),
        ("1/T", "T", (2.5, 8.5), 8, 0.125, True),
        ("x", "x", (0.25, math.inf), 0.25, 0.25, True),
        ("abs(x - 3) + 1", "x", None, 3, 1, False),
        ("x^x", "x", None, 1 / math.e, math.exp(-1 / math.e), False),
        ("(x - 3)^2", "x", None, 3, 0, False),
        ("x + sqrt(x - 2)", "x", None, 2, 2, True),
        ("min(1 + 1/x, 10^12*(x - 500)^2 + 1/2)", "x", None, 500, 0.5, False),
        ("10^30/T + T", "T", None, 10**15, 2e15, False),
    ],
)
def test_known_optima(text, name, within, argument, value, at_boundary):
    best = Formula(text).optimize(name, within=within)
    assert (best.argument, best.value) == pytest.approx((argument, value), rel=1e-14, abs=0)
    assert best.at_boundary == at_boundary


@seeded
@given(st.integers(5, 400), st.integers(1, 3000), st.integers(0, 9))
def test_an_integer_optimum_against_enumeration(size, bias, power):
    costs = {
        p: Fraction(bias, p) + Fraction(size, size // p) + Fraction(power * p * p, size)
        for p in range(1, size + 1)
    }
    best = Formula(f"m/floor(m/p) + {power}*p^2/m").optimize("p", plus="c/p", m=size, c=bias)
    assert costs[best.argument] == min(costs.values())
    assert best.at_boundary == (best.argument in (1, size))


@pytest.mark.parametrize(
    "item", ["EEP05:thm2", "BKZ20:cor8", "symbound:blocks", "symbound:cantelli"]
)
def test_no_point_of_a_fine_grid_beats_the_optimum(item):
    bound = sb.derive(RIDGE, at=UNIT, m=10**4)[item]
    best, grid = bound.optimize("lam", plus="lam"), np.geomspace(1e-2, 10, 5001)
    least = (bound.lambdify("lam")(grid) + grid).min()
    assert least * (1 - 1e-4) <= best.value <= least * (1 + 1e-9)
    assert best.value == pytest.approx(bound.evaluate(lam=best.argument) + best.argument)


def test_the_best_sample_size_of_a_bagging_sum_with_a_cost():
    total = sb.bagging_sum("1/sqrt(m)")
    costs = {n: total.evaluate(m=n) + n / 1000 for n in range(1, 250)}
    assert total.optimize("m", plus="m/1000").argument == min(costs, key=costs.get)


def test_a_parameter_inside_a_bagging_sum():
    law = list(enumerate(sb.occupancy(8).counts()))[1:]

    def slope(a):
        return 0.1 - sum(int(c) * k ** (1 - a) * mpmath.log(k) for k, c in law) / 8**9

    best = sb.bagging_sum("m^-a").optimize("a", plus="a/10", m=8)
    assert best.argument == pytest.approx(mpmath.findroot(slope, 1), rel=1e-12)


def test_closed_forms():
    assert Formula("a*x").optimize("x", within=(0, 2)).argument == 0
    best = Formula("a/lam").optimize("lam", plus="b*lam")
    assert (best.argument, best.value) == (sp.sqrt(a / b), 2 * sp.sqrt(a * b))
    assert Formula("a/p + 1/m").optimize("p").argument == m
    decay = Formula("a*exp(-x) + b*x").optimize("x")
    assert decay.argument == sp.log(a / b)
    assert not sp.And(*decay.conditions).subs({a: 1, b: 2})


def test_a_closed_integer_optimum_against_enumeration():
    best = Formula("a/T + b*T").optimize("T")
    for weight in (1, 3, 4, 5, 12, 13, 50):
        costs = {n: sp.Rational(weight, n) + 2 * n for n in range(1, 20)}
        point = {a: weight, b: 2}
        assert (
            costs[int(best.argument.subs(point))] == best.value.subs(point) == min(costs.values())
        )


@pytest.mark.parametrize(
    "text", ["a*(x - 1)*(x - 2)*(x - 4)", "-a/x - b*x", "1/(x - sqrt(2))", "a/x + floor(x)"]
)
def test_what_cannot_be_proved_is_refused(text):
    with pytest.raises(sb.UndecidedError):
        Formula(text).optimize("x")


def test_an_approximation_stays_one():
    best = sb.bagging_sum("c/sqrt(m)").approximate().optimize("c", plus="1/c", m=100)
    assert best.status == "approximate"
    assert "approximate" in str(best)


@pytest.mark.parametrize("within", ["5", "1,2", (1, 2, 3), (5, 1), 7, (math.nan, 1)])
def test_a_bad_range_is_an_error(within):
    with pytest.raises(sb.InputError):
        Formula("1/x").optimize("x", within=within)


def test_a_range_may_name_other_parameters_but_must_hold_a_value():
    assert Formula("m/T").optimize("T", within="1..m/2", m=11).argument == 5
    with pytest.raises(sb.AssumptionError, match="leaves no value"):
        Formula("1/T").optimize("T", within=(1.2, 1.8))


@pytest.mark.parametrize(
    ("text", "name", "argument", "at_boundary"),
    [
        ("max(1, 10/m)", "m", 10, False),
        ("max(1, 1/m)", "m", 1, True),
        ("max(1, 3/x)", "x", 3, False),
        ("ceil(x/2)", "x", 2, False),
    ],
)
def test_a_formula_that_levels_off_attains_its_minimum(text, name, argument, at_boundary):
    best = Formula(text).optimize(name)
    assert (best.argument, best.value, best.at_boundary) == (argument, 1, at_boundary)
    assert best.attained


def test_a_closed_form_keeps_to_where_the_formula_has_a_value():
    assert Formula("sqrt(x - b)").optimize("x").argument == b
    assert Formula("sqrt(a - m)").optimize("m").argument == sp.floor(a)


def test_an_end_of_the_range_is_one_number():
    formula = sb.Formula("100/m + m")
    assert formula.optimize("m", within=(np.float32("-inf"), np.inf)).argument == 10
    with pytest.raises(sb.InputError, match="not ndarray"):
        formula.optimize("m", within=(np.array([1, 2]), 100))


@pytest.mark.parametrize(
    ("label", "limit"),
    [
        ("symbound:blocks", math.sqrt(math.log(20) / 20_000)),
        ("BKZ20:cor8 via symbound:privacy", 4 * math.sqrt(2 * math.log(20) / 10_000) * math.e**0.5),
    ],
)
def test_the_most_private_algorithm_is_best(label, limit):
    found = {each.label: each for each in sb.derive(sb.private(), m=10_000, M=1, delta=0.05)}
    best = found[label].optimize("epsilon")
    assert (best.argument, best.attained) == (0, False)
    assert best.value == pytest.approx(limit, rel=1e-12)


def test_a_search_gives_up_at_its_limit_of_work(monkeypatch):
    monkeypatch.setattr("symbound.analysis.solving.enclosures.MAX_WORK", 100)
    with pytest.raises(sb.UndecidedError, match="limit of work"):
        Formula("1/lam + lam").optimize("lam")


@pytest.mark.parametrize("draws", [50, 5000])
def test_a_limit_is_found_without_multiplying_out_a_high_power(draws):
    algorithm = sb.bagging(sb.least_squares(lam=100, objective="sum", kappa=1, Y=1), draws=draws)
    bound = sb.derive(algorithm, delta=0.05)["symbound:cantelli-random"]
    limit = Formula(bound.optimize("T").value).evaluate(m=400)
    assert limit == pytest.approx(bound.evaluate(m=400, T=10**18), rel=1e-8)


def test_an_answer_keeps_to_a_condition_on_a_name_that_the_formula_lacks():
    found = sb.derive(sb.subbagging(sb.knn(), T=10), m=1000, delta=0.05)
    bound = found["symbound:unused-points"]  # which needs k < p, and grows with p
    assert str(bound.optimize("p", plus="1/p")).endswith("at p = 10  [if k < 10]")
    for question in (lambda: bound.optimize("p"), lambda: bound.solve_for("p", 0.049)):
        with pytest.raises(sb.UndecidedError, match="p = 1 in the answer found; bind k"):
            question()
