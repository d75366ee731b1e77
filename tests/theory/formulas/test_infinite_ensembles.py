import math

import pytest
import sympy as sp

import symbound as sb

BASE = sb.stable("c/sqrt(m)", notion="uniform", of="prediction", perturbation="remove")
POINT = {"B": 1, "M": 1, "W": 1, "c": 1, "m": 400, "delta": 0.05}
BOUND = sb.derive(sb.subbagging(BASE, p=100), at=POINT)["EEP05:thm17-emp"]
LIMIT = 2 * 10 / 400 + (1 + 4 * 10) * math.sqrt(math.log(40) / 800)


@pytest.mark.parametrize("spelling", ["inf", " Infinity", "∞", r"$\infty$", math.inf, sp.oo])
def test_theorem_17_loses_its_last_term(spelling):
    assert BOUND.evaluate(T=spelling) == pytest.approx(LIMIT)


@pytest.mark.parametrize("ensemble", [sb.bagging, sb.subbagging])
def test_the_limit_is_the_bound_of_the_infinite_ensemble(ensemble):
    point = POINT | ({"p": 100} if ensemble is sb.subbagging else {})
    finite, infinite = (sb.derive(ensemble(BASE, T=T), at=point) for T in (None, "inf"))
    limits = finite.subs(T="inf")
    lasting = [each for each in finite if each.id != "symbound:unused-points"]  # needs p*T < m
    for before, after in zip(lasting, limits, strict=True):
        assert after.status == "upper"
        assert after.evaluate() == pytest.approx(before.evaluate(T=10**30))
        if not after.via and after.id in infinite:
            assert after.evaluate() == pytest.approx(infinite[after.id].evaluate())


def test_it_is_a_binding_like_any_other():
    limit = BOUND.subs(T="inf")
    assert "T=inf" in str(limit.algorithm)
    assert limit.subs(T=5) == BOUND.subs(T=5)
    assert limit.unbind("T") == BOUND
    assert limit.subs(m=900) == BOUND.subs(m=900).subs(T="inf")
    assert (2 * BOUND).evaluate(T="inf") == pytest.approx(2 * LIMIT)
    with sb.Notation(T="K2"):
        assert BOUND.subs("K2 = inf") == limit


@pytest.mark.parametrize("values", [[100, "inf"], "100,inf"])
def test_it_is_a_column_of_a_table(values):
    last = sb.table(BOUND, T=values, digits=6).csv().splitlines()[-1].split(",")
    assert last[2] == "inf"
    assert float(last[3]) == pytest.approx(LIMIT, rel=1e-5)


def test_a_condition_on_T_becomes_one_on_its_limit():
    limit = sb.Formula("a + 1/T", assumptions="a >= 1 + 1/T").subs(T="inf")
    assert limit.evaluate(a=2) == 2
    with pytest.raises(sb.AssumptionError, match="a - 1 > 0"):
        limit.evaluate(a=1)


@pytest.mark.parametrize(
    ("formula", "error", "words"),
    [
        (sb.derive(sb.sgd(objective="convex"))["HRS16:thm2.2"], sb.AssumptionError, "no finite"),
        (sb.Formula("1/T", assumptions="T <= m"), sb.AssumptionError, "fails as T grows"),
        (BOUND.subs(m="T"), sb.AssumptionError, "m depends on T"),
        (BOUND.subs(c="1 + 1/T"), sb.AssumptionError, "c depends on T"),
        (sb.Formula("exp(-T)") ** "1/T", sb.EvaluationError, "no finite"),
        (sb.Formula("T^(a - 1)"), sb.UndecidedError, "depends on"),
        (sb.theorem("EEP05:thm15-emp"), sb.UndecidedError, "depends on"),
    ],
)
def test_a_limit_that_is_not_proved_is_refused(formula, error, words):
    with pytest.raises(error, match=words):
        formula.subs(T="inf")


def test_no_other_name_may_be_infinite():
    with pytest.raises(sb.InputError, match="not a finite number"):
        BOUND.subs(m="inf")
    with pytest.raises(sb.InputError, match="T must be a finite number"):
        sb.sgd(objective="convex", T="inf")


@pytest.mark.parametrize("kind", [int, sp.Integer])
def test_a_very_long_integer_is_an_ordinary_value(kind):
    assert sb.Formula("1/T").subs(T=kind(10**5000)).expr * 10**5000 == 1
