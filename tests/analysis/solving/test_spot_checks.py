import pytest

from symbound import numerics
from symbound.analysis.solving.spot_checks import direction, goes_both_ways, proved
from symbound.parsing.reading import parse
from symbound.symbols import symbol
from symbound.theory.assumption import to_assumption

SHARE = "(a*x + b)/(c*x + a + b) + sqrt(log(1/delta)/(a*m))"


def condition(text):
    return to_assumption(text).condition


def test_trials_keep_to_the_given_conditions():
    claim, given = condition(f"{SHARE} + a > {SHARE}/2 + b"), [condition("a > 2*b")]
    assert goes_both_ways(claim)
    assert not proved(claim)
    assert not goes_both_ways(claim, given)


def test_trials_prove_nothing():
    claim = condition(f"{SHARE} + 10^300 > x")
    assert not goes_both_ways(claim)
    assert not proved(claim)


@pytest.mark.parametrize(("added", "expected"), [("0", -1), ("delta", None), ("1/delta", -1)])
def test_trials_leave_a_direction_as_it_is(added, expected):
    expr, delta = parse(f"{SHARE} + {added}"), symbol("delta")
    assert direction(expr, delta) == numerics.monotonicity(expr, delta) == expected
