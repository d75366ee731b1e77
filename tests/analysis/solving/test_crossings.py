import math
from fractions import Fraction
from itertools import pairwise

import mpmath
import pytest
from hypothesis import given, settings, strategies as st

import symbound as sb

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)
SLOW = sb.stable("m^-0.75", notion="uniform", of="prediction", perturbation="remove")


def test_theorems_2_and_6_cross_twice_in_delta():
    chebyshev, exponential = (
        sb.theorem(f"EEP05:{item}").subs(M=1, beta="5/m", delta=0.05)
        for item in ("thm2", "thm6-loo")
    )
    found = sb.crossovers(chebyshev, exponential, "delta", m=10**4)

    def difference(d):
        return mpmath.sqrt(31 / (2e4 * d)) - 5e-4 - 21 * mpmath.sqrt(-mpmath.log(d) / 2e4)

    roots = [mpmath.findroot(difference, ends, "anderson") for ends in [(0.01, 0.03), (0.9, 0.95)]]
    assert list(found) == pytest.approx(roots, rel=1e-13)
    assert (len(found), round(found[0], 4), round(found[-1], 3)) == (2, 0.0173, 0.929)
    assert found.winners == (exponential, chebyshev, exponential)
    assert "to 0.92882: EEP05:thm2 is smaller" in str(found)
    assert "different" not in str(found)
    assert list(sb.crossovers(chebyshev, exponential, "delta", "0.1..0.99", m=10**4)) == [found[1]]


def test_bounds_on_different_errors_are_compared_with_a_note():
    first, second = sb.theorem("EEP05:thm6-loo"), sb.theorem("EEP05:thm17-emp")
    found = sb.crossovers(
        first, second, beta="20/m", gamma="1/m", T=1000, p=10, B=1, W=1, M=1, delta=0.05
    )

    def wins(n):
        seed = (5 / math.sqrt(2 * n) + math.sqrt(2 / 1000)) * math.sqrt(math.log(40))
        return 20 / n + 81 * math.sqrt(math.log(20) / (2 * n)) < 2 / n + seed

    [point] = found
    assert (wins(point - 1), wins(point), found.within[0]) == (False, True, 10)
    assert "different gaps" in str(found)


@seeded
@given(st.integers(2, 12), st.integers(1, 200), st.integers(1, 9), st.integers(0, 40))
def test_crossings_of_a_sawtooth_against_enumeration(period, centre, height, level):
    def difference(n):
        return height * (n % period) + Fraction((n - centre) ** 2, 97) - level - Fraction(1, 1000)

    first = f"{height}*(m - {period}*floor(m/{period})) + (m - {centre})^2/97"
    found = sb.crossovers(first, f"{level} + 1/1000", within=(1, 300))
    expected = [n for k, n in pairwise(range(1, 301)) if difference(k) * difference(n) < 0]
    assert list(found) == expected
    assert (found.winners[0] == first) == (difference(1) < 0)


@pytest.mark.parametrize(
    ("first", "second", "name", "points", "winners"),
    [
        ("m", "100/m", "m", [11], [0, 1]),  # a tie is not yet a win
        ("x", "1/x", "x", [1.0], [0, 1]),
        ("x + 1/x", "2", "x", [], [1]),
        ("1/m", "1/m", "m", [], [None]),
        ("(x + 1)^2", "x^2 + 2*x + 1", "x", [], [None]),
        ("min(1, 100/m)", "min(1, 50/m)", "m", [51], [None, 1]),
        ("(m - 10^15)^2", "2", "m", [10**15 - 1, 10**15 + 2], [1, 0, 1]),
        ("(x - 2)^2", "10^-20", "x", [2 - 1e-10, 2 + 1e-10], [1, 0, 1]),
        ("1/(m - 1)", "1/m", "m", [], [1]),
    ],
)
def test_ties_and_near_misses(first, second, name, points, winners):
    found = sb.crossovers(first, second, name)
    assert list(found) == points
    assert list(found.winners) == [{0: first, 1: second}.get(each) for each in winners]


def test_two_bounds_that_coincide_tie():
    found = sb.derive(
        sb.tikhonov(lam=1, objective="mean"), B=1, M=0.3, sigma=1, kappa=1, delta=0.05
    )
    blocks, whole = found["symbound:blocks"], found["BE02:thm12"]
    crossing = sb.crossovers(blocks, whole, "lam", (3, 100), m=1000)
    assert crossing.winners[-1] is None  # one block, once 2*m*beta <= M
    assert 6.6 < crossing[-1] <= 20 / 3


@pytest.mark.parametrize(
    "pair", [("BKZ20:cor8", "symbound:joint-emp"), ("symbound:joint-emp", "symbound:joint-loo")]
)
def test_crossings_of_bounds_with_bagging_sums_agree_with_their_values(pair):
    found = sb.derive(sb.bagging(SLOW, T="m"), B=1, M=1, W=1, delta=0.05)
    bounds = [found[item] for item in pair]
    crossing = sb.crossovers(*bounds)
    edges = [crossing.within[0], *crossing, 10**12]
    for winner, (start, stop) in zip(crossing.winners, pairwise(edges), strict=True):
        for size in (start, math.isqrt(start * (stop - 1)), stop - 1):
            assert min(bounds, key=lambda bound: bound.evaluate(m=size)) is winner


def test_a_sum_against_a_stability_with_powers_of_m():
    found = sb.derive(sb.bagging(SLOW, T="m"), B=1, M=1, W=1, delta=0.05)
    by_sum, by_range = (bound for bound in found if bound.id == "EEP05:thm9")
    assert by_sum.evaluate(m=1000) < by_range.evaluate(m=1000)
    assert sb.crossovers(by_sum, by_range).winners == (by_sum,)


def test_endless_crossings_are_refused():
    with pytest.raises(sb.UndecidedError, match="narrower range"):
        sb.crossovers("m - 2*floor(m/2)", 0.5)


def test_bad_questions():
    with pytest.raises(sb.EvaluationError, match="c is not bound"):
        sb.crossovers("c/m", "1/sqrt(m)")
    with pytest.raises(sb.InputError, match="Did you mean delta"):
        sb.crossovers("1/delta", 2, "detla")
    with pytest.raises(sb.InputError, match="is the unknown"):
        sb.crossovers("1/m", 2, m=4)


def test_a_stretch_ends_where_a_formula_ceases_to_have_a_value():
    found = sb.crossovers("m + sqrt((m - 10)*(m - 20))/10", 15, within="1..30")
    assert str(found).splitlines() == [
        "m from 1 to 10: the first is smaller",
        "m from 20 to 30: the second is smaller",
    ]
