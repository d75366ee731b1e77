import dataclasses
import math
import pickle
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy as sp
from flint import fmpz
from scipy import stats

from symbound.bootstrap.law.distribution import occupancy
from symbound.errors import EvaluationError, InputError, LimitError
from symbound.expressions import substitute
from symbound.symbols import epsilon, k, m, symbol

n = symbol("n")
SMALL = [(1, 1), (1, 3), (3, 1), (5, 5), (3, 6), (7, 4)]


def enumerated(size, draws):
    seen = Counter(len(set(each)) for each in product(range(size), repeat=draws))
    return Counter({j: sp.Rational(ways, size**draws) for j, ways in seen.items()})


@pytest.mark.parametrize(("size", "draws"), SMALL)
def test_exact_values_against_enumeration(size, draws):
    d, law = occupancy(size, draws), enumerated(size, draws)
    for j in range(-1, size + 2):
        below = sum(p for i, p in law.items() if i <= j)
        assert d.pmf(j) == law[j]
        assert math.exp(d.logpmf(j)) == pytest.approx(float(law[j]))
        assert d.cdf(j) == d.cdf(j + 0.5) == below
        assert d.sf(j) == 1 - below
    assert d.counts() == [law[j] * size**draws for j in range(size + 1)]
    assert d.support() == (min(law), max(law))
    assert d.mean() == sum(j * p for j, p in law.items())
    assert d.var() == d.std() ** 2 == sum((j - d.mean()) ** 2 * p for j, p in law.items())


@pytest.mark.parametrize(("size", "draws"), SMALL[3:])
def test_methods_mean_what_they_mean_in_scipy(size, draws):
    law = enumerated(size, draws)
    d = occupancy(size, draws)
    theirs = stats.rv_discrete(values=(list(law), [float(p) for p in law.values()]))
    for name, j in product(["pmf", "cdf", "sf"], range(size + 2)):
        assert getattr(d, name)(j, exact=False) == pytest.approx(getattr(theirs, name)(j))
    for name in "mean", "var", "std":
        assert getattr(d, name)(exact=False) == pytest.approx(getattr(theirs, name)())
    for name, q in product(["ppf", "isf", "interval"], [0.01, 0.3, 0.95]):
        assert getattr(d, name)(q) == getattr(theirs, name)(q)
    assert d.median() == theirs.median()
    assert d.moment(3, exact=False) == pytest.approx(theirs.moment(3))
    assert d.mode() == law.most_common(1)[0][0]
    assert d.probabilities() == pytest.approx(theirs.pmf(range(size + 1)))
    assert d.log_probabilities() == pytest.approx(theirs.logpmf(range(size + 1)))


@pytest.mark.parametrize(("size", "draws"), SMALL)
def test_formulas_are_right_under_plain_sympy(size, draws):
    d, law = occupancy("m", "n"), enumerated(size, draws)
    for j in range(-1, size + 2):
        values = {m: size, n: draws, k: j}
        for formula in d.pmf("k"), d.pmf(j), occupancy(size, draws).pmf(k):
            assert formula.subs(values).doit() == law[j]
            assert formula.subs(list(values.items())[::-1]).doit() == law[j]
        for formula in d.cdf("k"), d.cdf(j), occupancy(size, draws).cdf(k):
            assert formula.subs(values).doit() == sum(p for i, p in law.items() if i <= j)


def test_a_sum_over_the_symbolic_pmf():
    total = sp.Sum(k / m * occupancy(m).pmf(k), (k, 1, m))
    assert total.subs(m, 5).doit() == sp.Rational(2101, 3125)
    assert total.subs(m, 120).doit() == 1 - sp.Rational(119, 120) ** 120
    assert total.doit().subs(m, 5).doit() == sp.Rational(2101, 3125)
    assert occupancy(m).cdf(k).subs({m: 200, k: 126}).doit() == occupancy(200).cdf(126)


def test_a_large_k_is_not_written_out():
    formula = occupancy(m).pmf(632)
    assert sp.count_ops(formula) < 10
    assert substitute(formula, {m: sp.Integer(1000)}) == occupancy(1000).pmf(632)
    assert occupancy(m).pmf(10**9).free_symbols == {m}


def test_the_callers_own_symbols_are_kept():
    size, j = sp.symbols("m k")
    d = occupancy(size, "2m")
    assert d.pmf(j).subs({size: 2, j: 1}) == sp.Rational(1, 8)
    assert d.pmf("m").free_symbols == d.mean().free_symbols == {size}


def test_formulas_in_m_are_floored_and_refer_to_the_size():
    assert occupancy(5, "m/2") == occupancy(5, 2)
    assert occupancy("m", "m/2").draws == sp.floor(m / 2)
    assert occupancy("m", "2n").draws == 2 * n
    assert occupancy(5).pmf("m") == sp.Rational(120, 3125)
    assert occupancy(5).cdf("0.632m") == sp.Rational(1805, 3125)
    assert occupancy("m", "n").support() == (1, sp.Min(m, n))


@pytest.mark.parametrize("size", [1e3, "1e3", "10^3", np.int16(1000), Fraction(1000)])
def test_any_spelling_of_a_size(size):
    assert occupancy(size) == occupancy(1000, draws=1000)


def test_a_large_exact_value_is_in_lowest_terms():
    value = occupancy(3000).pmf(1896)
    assert math.gcd(value.p, value.q) == 1
    assert float(value) == pytest.approx(occupancy(3000).pmf(1896, exact=False), rel=1e-11)


def test_long_fractions_print_and_stay_ordinary_numbers():
    d = occupancy(2000)
    for value in d.pmf(1264), d.sf(1264), occupancy(1000).var(), occupancy(900).moment(3, True):
        plain = sp.Rational(value.p, value.q)
        assert [int(fmpz(part)) for part in repr(value).split("/")] == [value.p, value.q]
        assert str(fmpz(value.q)) in value._repr_latex_()
        assert sp.pretty(value, wrap_line=False) == repr(value)
        assert {plain: 1}[value] == 1
        assert value - plain == 0
        assert float(value) == float(plain)
        assert repr(pickle.loads(pickle.dumps(value))) == repr(value)


@pytest.mark.parametrize(
    ("size", "draws", "order"),
    [(10**18, 10**18, 16), (10**18, 900, 3), (10**18, 900, 6), (900, 900, 12), (2, 10**5, 1)],
)
def test_exact_moments_evaluate_despite_cancellation(size, draws, order):
    d = occupancy(size, draws)
    expected = d.moment(order, central=True, exact=False)
    assert float(d.moment(order, central=True) / 3) == pytest.approx(expected / 3, rel=1e-12, abs=0)


@pytest.mark.parametrize("size", [10**9, 10**18])
def test_huge_sizes(size):
    d = occupancy(size)
    variance = size * (math.exp(-1) - 2 * math.exp(-2))
    assert float(d.mean()) == pytest.approx(size * (1 - math.exp(-1)))
    assert float(d.std()) == pytest.approx(math.sqrt(variance))
    assert d.var(exact=False) == pytest.approx(variance)
    assert abs(d.median() - d.mode()) <= 1
    low, high = d.interval(0.95)
    assert high - low == pytest.approx(2 * stats.norm.isf(0.025) * math.sqrt(variance), abs=2)
    assert d.sf(high, exact=False) <= 0.025 < d.sf(high - 1, exact=False)
    assert (d.pmf(0), d.pmf(size + 1), d.cdf(0), d.cdf(size)) == (0, 0, 0, 1)
    for refused in d.counts, d.probabilities, lambda: d.pmf(low), lambda: d.sf(low):
        with pytest.raises(LimitError):
            refused()


def test_concentration():
    assert occupancy(m, n).concentration("epsilon") == 2 * sp.exp(-2 * epsilon**2 / n)
    d = occupancy(40, 20)
    for gap in range(8):
        far = sum(d.pmf(j) for j in range(21) if abs(j - d.mean()) >= gap)
        assert far <= d.concentration(gap)


@pytest.mark.parametrize("d", [occupancy(5, 7), occupancy("m", "m/2"), occupancy("k+1")])
def test_a_law_is_a_value(d):
    assert pickle.loads(pickle.dumps(d)) == d
    assert pickle.loads(pickle.dumps(d.cdf("p"))).dummy_eq(d.cdf("p"))
    assert {d: 1}[eval(repr(d))] == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        d.m = 3


def test_display():
    assert repr(occupancy(1e6)) == "occupancy(m=1000000, draws=1000000)"
    assert occupancy("m", "n")._repr_latex_() == (
        r"$\displaystyle P[d = k] = \frac{k!}{{m}^{n}} \binom{m}{k}"
        r" \left\{\begin{matrix}n\\{k}\end{matrix}\right\}$"
    )
    assert "P[d = k]" not in occupancy("k")._repr_latex_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: occupancy(0), "m must be at least 1"),
        (lambda: occupancy("-m"), "m must be at least 1"),
        (lambda: occupancy(2.5), "m must be a whole number"),
        (lambda: occupancy("pi"), "m must be a whole number"),
        (lambda: occupancy([5, 6]), "m must be one number"),
        (lambda: occupancy(math.nan), "^m: "),
        (lambda: occupancy(None), "^m: "),
        (lambda: occupancy(True), "^m: "),
        (lambda: occupancy(5, -1), "draws must be at least 1"),
        (lambda: occupancy(5, "m/6"), "draws must be at least 1"),
        (lambda: occupancy(5, math.inf), "^draws: "),
        (lambda: occupancy(5).pmf(2.5), "k must be a whole number"),
        (lambda: occupancy(5).pmf(np.arange(3)), "probabilities"),
        (lambda: occupancy(5).cdf("sqrt(-1)"), "^k"),
        (lambda: occupancy(5).ppf(1.5), "q must be a number from 0 to 1"),
        (lambda: occupancy(5).isf(-0.1), "q must be a number from 0 to 1"),
        (lambda: occupancy(5).ppf("q"), "q must be a number from 0 to 1"),
        (lambda: occupancy(5).interval(95), "confidence must be"),
        (lambda: occupancy(5).moment(1.5), "order must be"),
        (lambda: occupancy(5).moment(-1), "order must be"),
        (lambda: occupancy(5).moment(10**6), "at most"),
        (lambda: occupancy(5).concentration(-1), "epsilon must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: occupancy("m").counts(), "m"),
        (lambda: occupancy("m").median(), "m"),
        (lambda: occupancy(5, "n").probabilities(), "draws"),
        (lambda: occupancy(5).cdf("k", exact=False), "k"),
    ],
)
def test_numbers_need_numbers(call, name):
    with pytest.raises(EvaluationError, match=f"a number for {name}"):
        call()


@pytest.mark.parametrize("flag", [np.array([True, False]), sp.Symbol("x") > 0], ids=str)
def test_a_flag_with_no_truth_value_is_refused(flag):
    law = occupancy(5)
    for method in law.pmf, law.cdf, law.moment:
        with pytest.raises(InputError, match="exact must be True or False"):
            method(2, exact=flag)
    with pytest.raises(InputError, match="central must be True or False"):
        law.moment(2, flag)
