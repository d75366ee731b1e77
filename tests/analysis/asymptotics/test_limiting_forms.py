import pytest
import sympy as sp

import symbound as sb
from symbound.analysis.asymptotics.limiting_forms import limit_of
from symbound.errors import AssumptionError, UndecidedError
from symbound.symbols import T, m, rho, symbol

a = symbol("a")


def limit(text, *conditions):
    return limit_of(sb.Formula(text).expr, T, conditions)


@pytest.mark.parametrize("name", ["thm17-emp", "thm17-loo"])
def test_the_seeds_term_goes_and_the_rest_is_untouched(name):
    bound = sb.theorem(f"EEP05:{name}").formula
    expected = bound.expr.xreplace({1 / sp.sqrt(T): sp.S.Zero})
    assert expected != bound.expr
    assert limit_of(bound.expr, T, bound.open_conditions) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a + b)^2*T/(T + 1) + gamma(p)", "(a + b)^2 + gamma(p)"),
        ("sqrt(gamma(p) + 1/T)", "sqrt(gamma(p))"),
        ("rho*T/(1 + T)", "rho"),
        ("rho/(1 + rho*T)", "0"),
        ("min(rho, 1 + 1/T)*log(2 + a/T)", "min(rho, 1)*log(2)"),
        ("min(T, floor(m/2))", "floor(m/2)"),
        ("1 - (1 - 1/m)^T", "1"),
        ("(1 + rho/T)^T", "exp(rho)"),
        ("floor(2 - 1/T)", "1"),
        ("erf(a + 1/T)", "erf(a)"),
        ("a*(sqrt(T^2 + T) - T)", "a/2"),
        ("beta(m)", "beta(m)"),
    ],
)
def test_limits_worked_by_hand(text, expected):
    assert limit(text) == sb.Formula(expected).expr


@pytest.mark.parametrize(
    ("text", "sign"), [("rho + log(T)", 1), ("(1 + gamma(p))*sqrt(T)", 1), ("a - T", -1)]
)
def test_a_formula_that_diverges(text, sign):
    assert limit(text) == sign * sp.oo


@pytest.mark.parametrize(
    "text",
    [
        "rho*sqrt(T)",
        "T*gamma(p)/(1 + T*gamma(p))",
        "exp(-T*floor(m/2))",
        "1/(rho + 1/T)",
        "(1/T)^rho",
        "rho^(1/T)",
        "T*log(m)",
        "T^(a - 1)",
        "gamma(T)/T",
        "sqrt(1/T^2 - 1/T)",
        "sin(T)",
    ],
)
def test_a_limit_that_depends_on_the_case_or_is_missing_is_refused(text):
    with pytest.raises(UndecidedError, match="cannot find the limit as T grows"):
        limit(text)


def test_a_sum_of_an_unbound_stability_may_be_zero():
    total = sb.bagging_sum("gamma").expr
    assert limit_of(total * (1 + 1 / T), T) == total
    with pytest.raises(UndecidedError):
        limit_of(total * T, T)


def test_conditions_settle_the_case_or_forbid_the_limit():
    assert limit("T^(a - 1)", a < 1) == 0
    assert limit("rho*sqrt(T)", rho > 0) == sp.oo
    with pytest.raises(AssumptionError, match="fails for all large T"):
        limit("1/T", m >= T)
