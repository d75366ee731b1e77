import math
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

from symbound.bootstrap.law.exact import count, counts
from symbound.bootstrap.law.floats import log_probabilities, probabilities
from symbound.errors import InputError, LimitError

pytestmark = pytest.mark.filterwarnings("error")


@mpmath.workdps(70)
def oracle(m, n, k):
    """log P[d = k], from log-gammas and Cauchy's integral for the Stirling number."""
    total = mpmath.loggamma(m + 1) - mpmath.loggamma(m - k + 1) - n * mpmath.log(m)
    if k == n:
        return total
    ratio = mpmath.mpf(n) / k
    if ratio > 200:  # Inclusion and exclusion, whose second term is below k*exp(-200).
        return total + n * mpmath.log(k) - mpmath.loggamma(k + 1)
    r = ratio + mpmath.lambertw(-ratio * mpmath.exp(-ratio)).real
    half = int(100 + 6 * mpmath.sqrt(n * (1 + r - ratio)))
    nodes, integral = 2 * half + 1, 1
    for j in range(1, half + 1):
        z = mpmath.expjpi(mpmath.mpf(2 * j) / nodes)
        term = mpmath.exp(k * mpmath.log(mpmath.expm1(r * z) / mpmath.expm1(r)) - n * mpmath.log(z))
        integral += 2 * term.real
        if abs(term) < 1e-22:
            break
    total += mpmath.loggamma(n + 1) - mpmath.loggamma(k + 1) + mpmath.log(integral / nodes)
    return total + k * mpmath.log(mpmath.expm1(r)) - n * mpmath.log(r)


@mpmath.workdps(70)
def exact_log(ways, m, n):
    return mpmath.log(ways) - n * mpmath.log(m)


def check(m, n, ks, logs):
    """Far tighter than the promise, since ties among quantiles rely on the margin."""
    found = zip(log_probabilities(m, n, ks), probabilities(m, n, ks), strict=True)
    for k, log, (found_log, found_value) in zip(ks, logs, found, strict=True):
        if log > math.log(1e-300):
            assert abs(found_value / mpmath.exp(log) - 1) < 5e-12, (m, n, k)
        else:
            assert found_value < 1.1e-300, (m, n, k)
        assert abs(found_log - log) <= (1e-11 if log > -700 else -1e-13 * log), (m, n, k)


def random_case(rng):
    """Sizes from 1 to 1e18 in any ratio; k in the bulk, in the tails and at both ends."""
    m = min(int(10 ** rng.uniform(0, 18.5)), 10**18)
    draws_per_point = rng.choice(
        [1, 10 ** rng.uniform(-1, 2.3), m ** -rng.random(), math.log(m) + rng.uniform(-9, 9)]
    )
    n = max(int(m * draws_per_point), 1)
    with mpmath.workdps(70):
        one, two = (mpmath.power(1 - mpmath.mpf(j) / m, n) for j in (1, 2))
        mean = int(m * (1 - one))
        spread = float(mpmath.sqrt(abs(m * one + m * (m - 1) * two - (m * one) ** 2))) + 1
    top = min(m, n)
    ks = [mean + int(spread * rng.uniform(-z, z)) for z in (3, 38, 10 ** rng.uniform(1, 9))]
    ks += [int(top ** rng.random()), top + 1 - int(top ** rng.random()), top - rng.randrange(3)]
    return m, n, sorted({min(max(k, 1), top) for k in ks})


@pytest.mark.parametrize(("m", "n"), [(2, 2), (9, 9), (4, 150), (3, 700), (90, 70), (10**18, 30)])
def test_the_oracle_is_right(m, n):
    for k in {1, 2, min(m, n) // 2, min(m, n) - 1, min(m, n)}:
        assert abs(oracle(m, n, k) - exact_log(count(m, n, k), m, n)) < 1e-18


@pytest.mark.parametrize(
    ("m", "n"),
    [
        *((m, n) for m in (1, 2, 3, 7, 40) for n in (1, 2, 3, 7, 40, 99, 100, 101, 250, 4100)),
        *[(1000, 1000), (10**5, 600), (375, 2537), (240, 1600)],
    ],
)
def test_whole_rows_against_exact_integers(m, n):
    row = counts(m, n)
    ks = range(1, min(m, n) + 1)
    check(m, n, ks, [exact_log(row[k], m, n) for k in ks])


@pytest.mark.parametrize("seed", range(100))
def test_every_regime_against_mpmath(seed):
    m, n, ks = random_case(random.Random(seed))
    check(m, n, ks, [oracle(m, n, k) for k in ks])


@pytest.mark.parametrize("m", [2, 1000, 10**18])
@pytest.mark.parametrize("n", [10**21, 10**40, 10**300])
def test_far_more_draws_than_points(m, n):
    ks = [1, m // 2, m - 1]
    check(m, n, ks, [oracle(m, n, k) for k in ks])
    assert probabilities(m, n, m) == 1


@pytest.mark.parametrize(("m", "n"), [(30_000, 30_000), (10**9, 10**9), (10**7, 10**8)])
def test_the_mass_is_one(m, n):
    centre, reach = int(-m * math.expm1(-n / m)), 3 * math.isqrt(m)
    ks = np.arange(centre - reach, centre + reach)
    assert probabilities(m, n, ks).sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(("m", "n"), [(10**18, 1000), (365, 8), (2, 90), (20, 900), (5, 3000)])
def test_the_logarithm_of_a_near_certainty_keeps_its_digits(m, n):
    rest = 1 - Fraction(count(m, n, min(m, n)), m**n)
    found = log_probabilities(m, n, min(m, n))
    assert found == pytest.approx(math.log1p(-float(rest)), rel=1e-10, abs=0)


def test_off_the_support():
    ks = [-(10**30), -1, 0, 4, 9, 2**63, 1e300]
    assert probabilities(8, 3, ks).tolist() == [0] * 7
    assert log_probabilities(8, 3, ks).tolist() == [-math.inf] * 7
    assert probabilities(8, 3, np.array([2**64 - 1], dtype=np.uint64)) == 0


@pytest.mark.parametrize(
    "ks",
    [
        3,
        3.0,
        sp.Integer(3),
        [],
        [[3, 3.0], [np.int8(3), Fraction(3)]],
        range(3, 4),
        *(np.full((2, 1, 3), 3, dtype) for dtype in ("int8", "uint64", "float16", "float64", "O")),
    ],
)
def test_any_whole_numbers_in_any_shape(ks):
    found = probabilities(5, 5, ks)
    assert (found.shape, found.dtype) == (np.shape(ks), np.float64)
    assert found == pytest.approx(np.full(np.shape(ks), 1500 / 3125))


def test_a_float_in_the_list_does_not_round_its_neighbours():
    k = 632120563828557677
    assert probabilities(10**18, 10**18, [k, 1.0])[0] == probabilities(10**18, 10**18, k) > 0


@pytest.mark.parametrize(
    "ks",
    [
        *(2.5, [1, math.nan], np.array([np.inf]), np.ones(2) / 2),
        *("3", None, True, [[1], [1, 2]], 1j, np.timedelta64(3, "s")),
    ],
)
def test_other_ks_are_refused(ks):
    with pytest.raises(InputError, match="whole number"):
        probabilities(5, 5, ks)


@pytest.mark.parametrize(
    ("m", "n", "ks"), [(10**18 + 1, 5, 1), (5, 10**301, 1), (10**9, 10**9, range(10**30))]
)
def test_limits(m, n, ks):
    with pytest.raises(LimitError):
        log_probabilities(m, n, ks)


def test_the_callers_numpy_error_settings_do_not_matter():
    with np.errstate(all="raise"):
        assert probabilities(3000, 3000, range(3001)).sum() == pytest.approx(1)
