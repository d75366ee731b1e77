from fractions import Fraction
from math import comb

import mpmath
import pytest
import sympy as sp

from symbound.errors import EvaluationError
from symbound.expressions import BinomialLimit
from symbound.numerics import enclose, enclose_between
from symbound.symbols import m

DELTAS = ["1e-300", "0.05", "0.5", "0.999999"]


@pytest.mark.parametrize("delta", DELTAS)
@pytest.mark.parametrize(("errors", "n"), [(0, 1), (0, 40), (3, 40), (20, 40), (39, 40)])
def test_the_exact_tail_crosses_delta_inside_the_enclosure(errors, n, delta):
    def tail(r):
        r = Fraction(r)
        return sum(comb(n, i) * r**i * (1 - r) ** (n - i) for i in range(errors + 1))

    low, high = enclose(BinomialLimit(errors, n, sp.Rational(delta)))
    assert tail(low) >= Fraction(delta) >= tail(high)
    assert high - low <= 1e-15 * high


@pytest.mark.parametrize("delta", DELTAS)
@pytest.mark.parametrize(("errors", "n"), [(5, 10**18), (40_000, 10**6), (10**17, 10**18)])
def test_large_cases_agree_with_the_integral_of_the_beta_density(errors, n, delta):
    def tail(r):
        a, b, r = errors + 1, n - errors, mpmath.mpf(r)
        spread = mpmath.sqrt(a * b) / mpmath.mpf(n) ** 1.5

        def log_density(t):
            return (a - 1) * mpmath.log(t) + (b - 1) * mpmath.log1p(-t)

        top = log_density(r)
        cuts = [0, 0.3, 1, 2, 4, 6, 8, 12, 20, 60]
        area = mpmath.quad(
            lambda u: mpmath.exp(log_density(r + u * spread) - top),
            cuts,
            method="gauss-legendre",
            maxdegree=4,
        )
        scale = mpmath.loggamma(a + b) - mpmath.loggamma(a) - mpmath.loggamma(b)
        return area * spread * mpmath.exp(top + scale)

    low, high = enclose(BinomialLimit(errors, n, sp.Rational(delta)))
    with mpmath.workdps(50):
        assert tail(low) > mpmath.mpf(delta) > tail(high)
    assert high - low <= 1e-15 * high


def test_edges():
    assert enclose(BinomialLimit(7, 7, sp.S.Half)) == (1, 1)
    low, high = enclose_between(BinomialLimit(0, m, sp.Rational(1, 20)), m, 10, 100)
    assert (low, high) == pytest.approx((1 - 0.05**0.01, 1 - 0.05**0.1))
    for arguments in ((sp.S.Half, 7, sp.S.Half), (-1, 7, sp.S.Half), (1, 7, 2)):
        with pytest.raises(EvaluationError):
            enclose(BinomialLimit(*arguments))
