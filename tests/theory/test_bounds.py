import math
from dataclasses import replace

import pytest
import sympy as sp

import symbound as sb
from symbound.parsing.reading import parse

RIDGE = sb.tikhonov(lam=0.1, objective="mean")
UNIT = {"B": 1, "M": 1, "sigma": 1, "kappa": 1, "delta": 0.05}


def test_the_tail_of_theorem_6():
    tail = sb.theorem("EEP05:thm6-emp").tail(M=1, beta="1/m", m=1000)
    assert tail.evaluate(epsilon=0.2) == pytest.approx(math.exp(-2000 * 0.198**2 / 25), rel=1e-13)
    with pytest.raises(sb.AssumptionError):
        tail.evaluate(epsilon=0.001)  # below the bias, where the formula is small but false


def test_confidence_under_stability_that_may_fail():
    bound = sb.theorem("PRMR02:thm2.2").confidence()
    assert "log(2/(delta - 4*M*failure*m^2/(M + 2*m*beta(m))))" in str(bound)
    bound = bound.subs(M=1, beta="1/m", m=1000, failure=1e-9)
    expected = 1e-3 + 1e-9 + 3 * math.sqrt(8 * math.log(2 / (0.05 - 4e-3 / 3)) / 1000)
    assert bound.evaluate(delta=0.05) == pytest.approx(expected, rel=1e-13)
    assert bound.tail().evaluate(epsilon=expected) == pytest.approx(0.05, rel=1e-12)
    with pytest.raises(sb.AssumptionError):
        bound.evaluate(delta=0.001)


@pytest.mark.parametrize("simplified", [False, True])
def test_round_trips_of_derived_bounds(simplified):
    for bound in sb.derive(RIDGE, at=UNIT):
        if bound.id.startswith(("HRS16:", "BKZ20:", "symbound:mixed", "symbound:tail-mean")):
            with pytest.raises(sb.SymboundError, match=r"in expectation|no closed-form"):
                bound.tail()
            continue
        gap, tail = bound.evaluate(m=10**4), (bound.simplify() if simplified else bound).tail()
        assert tail.evaluate(m=10**4, epsilon=gap) == pytest.approx(0.05, rel=1e-11)
        if "sub-gamma" in bound.id:  # whose tail has epsilon in two places
            with pytest.raises(sb.UndecidedError, match="no closed-form"):
                tail.confidence()
            continue
        back = tail.subs(epsilon=7).confidence(delta=0.05)
        assert back.evaluate(m=10**4) == pytest.approx(gap, rel=1e-13)
        assert back.kind == bound.kind


def test_a_private_algorithm_keeps_its_epsilon():
    bound = sb.derive(sb.private(0.001), M=1, delta=0.05, m=1000)["BE02:thm12"]
    tail = bound.tail()
    assert str(tail.threshold) == "t"
    assert tail.evaluate(t=bound.evaluate()) == pytest.approx(0.05, rel=1e-12)
    again = tail.confidence(delta=0.05, epsilon=0.002)
    assert again.evaluate() == pytest.approx(bound.evaluate(epsilon=0.002), rel=1e-13)


def test_an_approximation_stays_one():
    base = sb.stable("m^-0.75", notion="uniform", of="prediction", perturbation="remove")
    rough = sb.derive(sb.bagging(base), delta=0.05)["EEP05:thm15-emp"].approximate()
    assert {rough.tail().status, rough.union_bound(2).status} == {"approximate"}


def test_a_condition_on_delta_follows_it():
    theorem = sb.theorem("EEP05:thm2").formula
    bound = replace(theorem, assumptions=["delta >= 1/100"]).subs(M=1, beta=0, m=50, delta=0.05)
    assert bound.tail().evaluate(epsilon=0.5) == pytest.approx(0.04)
    with pytest.raises(sb.AssumptionError):
        bound.tail().evaluate(epsilon=2)
    with pytest.raises(sb.AssumptionError):
        bound.union_bound(10)


def test_a_solution_outside_the_theorem_is_not_used():
    tail = replace(sb.theorem("PRMR02:thm2.1").formula, expr=parse("exp(-epsilon)/2"))
    with pytest.raises(sb.AssumptionError):
        tail.confidence(delta=0.9)  # it would take a negative epsilon


def test_the_union_bound_of_theorem_2_is_equation_3():
    assert (
        sp.simplify(sb.theorem("EEP05:thm2").union_bound().expr - sb.theorem("EEP05:eq3").expr) == 0
    )


def test_a_union_bound_divides_delta():
    for bound in sb.derive(RIDGE, at=UNIT, m=10**4):
        if bound.guarantee == "probability":
            assert bound.union_bound(10).evaluate() == bound.evaluate(delta=0.005)
    bound = sb.theorem("EEP05:thm6-emp").subs(M=1, beta="1/m", m=1000, delta=0.06)
    expected = pytest.approx(bound.evaluate(delta=0.01), rel=1e-13)
    assert bound.union_bound(2).union_bound(3).evaluate() == expected
    assert bound.tail().union_bound(6).confidence(delta=0.06).evaluate() == expected
    for count in (0, 2.5):
        with pytest.raises(sb.AssumptionError):
            bound.union_bound(count)
        with pytest.raises(sb.AssumptionError):
            bound.union_bound(2).union_bound(count)


def test_a_parameter_that_depends_on_delta_is_refused():
    bound = sb.theorem("EEP05:thm6-emp").subs(beta="delta/m")
    for restate in (bound.tail, bound.union_bound):
        with pytest.raises(sb.InputError, match="bound to a formula in delta"):
            restate()
