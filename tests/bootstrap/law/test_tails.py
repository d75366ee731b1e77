import math
import random
from fractions import Fraction
from itertools import accumulate, product

import mpmath
import numpy as np
import pytest
import sympy as sp

from symbound.bootstrap.law import tails as module
from symbound.bootstrap.law.exact import counts
from symbound.bootstrap.law.floats import probabilities
from symbound.bootstrap.law.tails import mode, quantile, tails
from symbound.errors import LimitError, UndecidedError

pytestmark = pytest.mark.filterwarnings("error")


def close(value):
    return pytest.approx(value, rel=1e-11, abs=1e-311)


def cumulants(m, n):
    """The mean, variance and third cumulant of d, at mpmath's current precision."""
    f1, f2, f3 = (math.perm(m, j) * (1 - mpmath.mpf(j) / m) ** n for j in (1, 2, 3))
    square, cube = f2 + f1, f3 + 3 * f2 + f1
    return m - f1, square - f1**2, -(cube - 3 * square * f1 + 2 * f1**3)


@mpmath.workdps(120)
def skewed_normal_tails(m, n, k):
    """One Edgeworth term, which leaves an error of order z**6/variance."""
    mean, variance, third = cumulants(m, n)
    z = (k + mpmath.mpf(0.5) - mean) / mpmath.sqrt(variance)
    skew = mpmath.npdf(z) * third / variance**1.5 * (z * z - 1) / 6
    return mpmath.ncdf(z) - skew, mpmath.ncdf(-z) + skew


@pytest.mark.parametrize(
    ("m", "n"), [(1, 4), (4, 1), (2, 2), (9, 9), (6, 900), (900, 30), (900, 900)]
)
def test_tails_against_exact_integers(m, n):
    below = list(accumulate(counts(m, n)))
    for k in [*range(0, min(m, n), 1 + min(m, n) // 40), m]:
        assert tails(m, n, k) == close((below[k] / m**n, (m**n - below[k]) / m**n))
    assert tails(m, n, -(10**30)) == (0, 1)
    assert tails(m, n, 10**30) == (1, 0)


@pytest.mark.parametrize(
    ("m", "n"), [(10**5, 10**5), (10**9, 10**9), (10**18, 10**11), (10**18, 32 * 10**18)]
)
def test_tails_against_adding_every_term(m, n):
    with mpmath.workdps(120):
        mean, variance, _ = cumulants(m, n)
        centre, spread = int(mean), int(mpmath.sqrt(variance))
    ks = np.arange(centre - 45 * spread, centre + 45 * spread)
    row = probabilities(m, n, ks)
    for z in -33, -8, -1, 0, 0.3, 2, 30:
        k = centre + int(z * spread)
        assert tails(m, n, k) == close((row[ks <= k].sum(), row[ks > k].sum()))


@pytest.mark.parametrize("q", ["1e-9", "0.025", "0.5", "0.9", "0.999999"])
@pytest.mark.parametrize(("m", "n"), [(10**18, 10**18), (10**17 + 3, 2 * 10**17)])
def test_tails_and_quantiles_at_the_largest_sizes(m, n, q):
    k = quantile(m, n, sp.Rational(q))
    before, at = (skewed_normal_tails(m, n, j) for j in (k - 1, k))
    assert tails(m, n, k) == close(tuple(map(float, at)))
    with mpmath.workdps(50):
        assert before[0] < mpmath.mpf(q) <= at[0]


@pytest.mark.parametrize(("m", "n"), [(1, 1), (2, 2), (2, 30), (5, 5), (30, 4), (12, 40), (25, 25)])
def test_quantiles_at_and_beside_every_step(m, n):
    top = min(m, n)
    steps = [sp.Rational(ways, m**n) for ways in accumulate(counts(m, n))]
    hair = sp.Rational(1, 10**80)
    for k in range(1, top):
        levels = [(steps[k - 1] + steps[k]) / 2, steps[k] - hair, steps[k], steps[k] + hair]
        assert [quantile(m, n, q) for q in levels] == [k, k, k, k + 1]
    assert (quantile(m, n, sp.S.Zero), quantile(m, n, sp.S.One)) == (1, top)


def test_extreme_quantiles():
    below = list(accumulate(counts(1200, 1200)))
    for q in sp.Rational(1, 10**300), 1 - sp.Rational(1, 10**300):
        least = next(k for k, ways in enumerate(below) if ways * q.q >= q.p * below[-1])
        assert quantile(1200, 1200, q) == least
    with pytest.raises(LimitError, match="1e-300"):
        quantile(1200, 1200, sp.Rational(1, 10**301))


def test_ties_past_the_exact_limits_are_refused():
    m, k = 10**9, 632_120_000
    with pytest.raises(UndecidedError, match=f"{k} or {k + 1}"):
        quantile(m, m, sp.Rational(Fraction(tails(m, m, k)[0])))
    n = 10**6  # At this m, one repeat is exactly as likely as none.
    with pytest.raises(UndecidedError, match=f"{n - 1} or {n}"):
        mode(math.comb(n, 2) + n - 1, n)


def test_the_mode_against_exact_rows():
    for m, n in [*product(range(1, 21), repeat=2), (1000, 1000), (3, 2000), (10**5, 500)]:
        row = counts(m, n)
        assert mode(m, n) == row.index(max(row)), (m, n)


@pytest.mark.parametrize("seed", range(40))
def test_the_error_of_the_series_for_the_mode(seed):
    rng = random.Random(seed)
    target, ratio = 10 ** rng.uniform(2, 4), 10 ** rng.uniform(-3, 1.2)
    m = int(target * math.exp(ratio) / (1 - (1 + ratio) * math.exp(-ratio)))
    n = int(m * ratio)
    with mpmath.workdps(120):
        mean, variance, third = cumulants(m, n)
        k = int(mean)
        series = float(mean - k - 0.5 - third / (2 * variance))
    here, after = probabilities(m, n, [k, k + 1])
    assert abs(math.log(after / here) * variance - series) < 3 / variance


def test_both_routes_to_the_mode_agree(monkeypatch):
    sizes = list(product(range(10**6, 10**6 + 9), [3 * 10**5, 10**6, 4 * 10**6]))
    by_floats = [mode(m, n) for m, n in sizes]
    monkeypatch.setattr(module, "_WIDE_VARIANCE", 0)
    assert [mode(m, n) for m, n in sizes] == by_floats


def test_the_mode_at_the_extremes():
    with mpmath.workdps(120):
        assert abs(mode(10**18, 10**18) - cumulants(10**18, 10**18)[0]) < 1
    assert mode(10**18, 1000) == 1000
    assert mode(10**18, 10**300) == 10**18
