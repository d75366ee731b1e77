from functools import cache

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx, fmpz
from hypothesis import given, settings, strategies as st

from symbound import numerics
from symbound.bootstrap.sums.concentration import Spread, law_on
from symbound.bootstrap.sums.sum_balls import compile_sum
from symbound.expressions import BaggingSum
from symbound.expressions.nodes import PowerSum
from symbound.symbols import m, symbol

i, j, n = sp.symbols("i j n", integer=True, positive=True)
s = symbol("s")
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)

SMOOTH = [
    1 / sp.sqrt(j),
    j**-20,
    j ** sp.Rational(11, 2),
    sp.log(j) ** 3 / j ** sp.Rational(3, 4),
    sp.log(1 + m / j),
    1 / (j**3 + sp.sqrt(j)),
    1 / (j - sp.Rational(5, 2)),
]
ROUGH = [
    sp.Min(1, sp.sqrt(m * sp.Rational(632, 1000) / j)),
    1 / sp.floor(sp.sqrt(j)),
    1 / sp.ceiling(j / 3),
    sp.Piecewise((1, 100 * j <= 64 * m), (1 / j, True)),
    sp.exp(-j / 7),
]


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(80):
        yield


@cache
def law(size, draws):
    """By Stirling numbers, which the code under test does not use."""
    chances, falling = {}, 1
    for k, partitions in enumerate(stirling_row(draws, min(size, draws)), 1):
        falling *= size - k + 1
        chances[k] = mpmath.mpf(int(falling * partitions)) / size**draws
    return chances


def stirling_row(draws, top):
    row = [fmpz(1)] + [fmpz(0)] * top
    for _ in range(draws):
        row = [0, *(k * row[k] + row[k - 1] for k in range(1, top + 1))]
    return row[1:]


def truth(rate, size, draws):
    function = sp.lambdify([j, m], rate, "mpmath")
    terms = (k * function(mpmath.mpf(k), mpmath.mpf(size)) * p for k, p in law(size, draws).items())
    return mpmath.fsum(terms) / size


def enclosed(rate, size, draws, bits=96, **options):
    with numerics.precision(bits):
        return compile_sum(BaggingSum(rate, j, m, n), [m, n], **options)([arb(size), arb(draws)])


def holds(ball, value, slack=1e-70):
    with numerics.precision(400):
        return ball.is_finite() and ball.overlaps(arb(value) * arb(1, slack))


def between(low, high):
    return arb(low).union(arb(high))


SIZES = [(1, 1), (2, 5), (30, 30), (151, 151), (400, 400), (900, 900), (200, 1500), (10**18, 400)]


@pytest.mark.parametrize("rate", SMOOTH + ROUGH, ids=str)
@pytest.mark.parametrize(("size", "draws"), SIZES)
def test_enclosures_are_true_and_narrow(rate, size, draws):
    ball, value = enclosed(rate, size, draws), truth(rate, size, draws)
    assert holds(ball, value)
    assert ball.rel_accuracy_bits() > 60 or not value


@pytest.mark.parametrize("rate", SMOOTH + ROUGH, ids=str)
@pytest.mark.parametrize(("size", "draws"), SIZES)
def test_the_methods_for_large_sizes_are_true_where_they_can_be_checked(rate, size, draws):
    assert holds(enclosed(rate, size, draws, max_terms=0), truth(rate, size, draws))


@pytest.mark.parametrize("rate", [*ROUGH[:4], j**-20], ids=str)
def test_the_methods_agree_beyond_the_reach_of_exact_arithmetic(rate):
    summed = enclosed(rate, 30_000, 30_000)
    assert summed.rel_accuracy_bits() > 60
    assert enclosed(rate, 30_000, 30_000, max_terms=0).overlaps(summed)


@seeded
@given(st.integers(-80, 40), st.integers(0, 3), st.integers(0, 54), st.integers(-12, 12))
def test_powers_and_logarithms_are_narrow_at_any_size_and_draws(power, logs, scale, tilt):
    size = round(10 ** (scale / 3))
    draws = max(1, round(size * 3.0**tilt))
    rate = j ** sp.Rational(power, 4) * sp.log(j + 1) ** logs
    ball = enclosed(rate, size, draws)
    assert ball.rel_accuracy_bits() > 60
    assert ball.overlaps(enclosed(rate, size, draws, bits=192))


@pytest.mark.parametrize("size", [10**4, 10**9, 10**18])
def test_fifty_digits_at_large_sizes(size):
    # E[1/d] is the chance that the first draw is the largest.
    terms = ((1 - mpmath.mpf(k) / size) ** (size - 1) for k in range(200))
    expected = mpmath.fsum(terms) / size**2
    value = numerics.evaluate_digits(BaggingSum(1 / j**2, j, m), 50, {m: size})
    assert abs(value / expected - 1) < 1e-49


def test_a_rate_whose_singularity_is_near_the_mean():
    assert enclosed(sp.sqrt(m - j), 10**12, 10**13).rel_accuracy_bits() > 60
    assert holds(enclosed(sp.sqrt(m - j), 200, 1500), truth(sp.sqrt(m - j), 200, 1500))


def test_rough_rates_stay_useful_at_large_sizes():
    size = 10**12
    assert enclosed(sp.Min(1, 10 / sp.sqrt(j)), size, size).rel_accuracy_bits() > 60
    assert enclosed(1 / sp.ceiling(j / 3), size, size).rel_accuracy_bits() > 35
    assert enclosed(1 / sp.floor(sp.sqrt(j)), size, size).rel_accuracy_bits() > 20
    assert 0 <= enclosed(sp.exp(-j), size, size) < 1e-300


def test_points_on_a_jump_are_settled_exactly():
    rate = 1 / sp.floor(sp.log(2 * j, 2))
    expected = mpmath.fsum(k * p / k.bit_length() for k, p in law(30, 30).items()) / 30
    ball = enclosed(rate, 30, 30)
    assert holds(ball, expected)
    assert ball.rel_accuracy_bits() > 60


@pytest.mark.parametrize("rate", [1 / (j - 1), 1 / (j - 77) ** 2, sp.log(m - j), sp.sqrt(j - 2)])
@pytest.mark.parametrize("size", [77, 10**4, 10**18])
def test_a_rate_undefined_anywhere_on_the_support_gives_no_number(rate, size):
    assert not enclosed(rate, size, size).is_finite()


def test_a_size_that_is_no_count_gives_no_number():
    assert not enclosed(1 / sp.sqrt(j), 2.5, 3).is_finite()
    assert not enclosed(1 / sp.sqrt(j), 0, 0).is_finite()


@pytest.mark.parametrize("rate", [SMOOTH[0], SMOOTH[3], SMOOTH[4], *ROUGH], ids=str)
@pytest.mark.parametrize(("low", "high"), [(1, 2), (10, 30), (151, 200), (398, 400), (1, 400)])
def test_a_range_of_sizes_holds_every_size_in_it(rate, low, high):
    with numerics.precision(96):
        ball = compile_sum(BaggingSum(rate, j, m), [m])([between(low, high)])
    if low > 1 or ball.is_finite():
        assert all(holds(ball, truth(rate, x, x)) for x in (low, (low + high) // 2, high))


@pytest.mark.parametrize("size", [100, 10**4, 10**9, 10**18])
def test_a_narrow_range_of_sizes_is_tight(size):
    sizes = between(size, size + size // 100)
    ball = enclosed(1 / sp.sqrt(j), sizes, sizes)
    assert ball.contains(enclosed(1 / sp.sqrt(j), size + 1, size))
    assert ball.rad() < 0.01 * ball


@pytest.mark.parametrize("size", [30, 900])
def test_a_wide_parameter_gives_the_range(size):
    with numerics.precision(96):
        ball = compile_sum(BaggingSum(j**-s, j, m), [m, s])([arb(size), between(0.5, 0.625)])
    ends = [truth(j ** -sp.Rational(x), size, size) for x in (0.5, 0.625)]
    assert all(holds(ball, end) for end in ends)
    assert ball.rad() < arb(ends[0] - ends[1])


@pytest.mark.parametrize("size", [1000, 10**5, 10**18])
@pytest.mark.parametrize("max_terms", [0, 20_000])
def test_bagging_of_bagging_agrees_with_the_inner_closed_forms(size, max_terms):
    forms = {1 / i**2: PowerSum(j, j - 1) / j**2, sp.S.One: 1 - (1 - 1 / j) ** j}
    for inner, form in forms.items():
        nested = enclosed(BaggingSum(inner, i, j), size, size, max_terms=max_terms)
        flat = enclosed(form, size, size, bits=128)
        assert nested.overlaps(flat)
        assert flat.rel_accuracy_bits() > 60
        assert nested.rel_accuracy_bits() > (60 if max_terms or size > 1000 else 5)


@pytest.mark.parametrize(("size", "bits"), [(40, 60), (10**4, 4), (10**12, 60)])
def test_three_levels_of_bagging(size, bits):
    ball = enclosed(BaggingSum(BaggingSum(1, j, i), i, j), size, size)
    assert ball.overlaps(enclosed(BaggingSum(1 - (1 - 1 / i) ** i, i, j), size, size, bits=128))
    assert ball.rel_accuracy_bits() > bits


def test_bagging_of_bagging_against_the_double_sum():
    inner = {k: truth(1 / sp.sqrt(j), k, k) for k in range(1, 31)}
    expected = mpmath.fsum(k * inner[k] * p for k, p in law(30, 30).items()) / 30
    assert holds(enclosed(BaggingSum(1 / sp.sqrt(i), i, j), 30, 30), expected)


@pytest.mark.parametrize(("size", "draws"), [(400, 400), (900, 900), (200, 1500), (10**18, 400)])
def test_the_rigorous_law_and_its_bounds(size, draws):
    exact = law(size, draws)
    with numerics.precision(96):
        spread = Spread((size, size), (draws, draws))
        (low, high), outside = spread.window(10)
        chances, error = law_on(size, draws, (low, high), 10, 96)
        assert 0 < error < 1e-4
        assert sum(abs(p - arb(exact[k])) for k, p in enumerate(chances, low)) < error
        assert arb(mpmath.fsum(p for k, p in exact.items() if not low <= k <= high)) < outside
        below = 0
        for k, p in exact.items():
            assert holds(spread.below(k), below)
            below += p


def test_precision_and_series_length_are_left_alone():
    before = ctx.prec, ctx.cap
    for rate in 1 / sp.sqrt(j), ROUGH[0]:
        compile_sum(BaggingSum(rate, j, m), [m])([arb(5000)])
    assert (ctx.prec, ctx.cap) == before
