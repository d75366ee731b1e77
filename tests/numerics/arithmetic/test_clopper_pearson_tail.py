"""Both ways to the binomial tail stop early, and must allow for what they leave out.

That part is far below a float's last digit, so these tests look at the balls themselves.
"""

from functools import cache
from math import comb

import pytest
from flint import arb, fmpq

from symbound.numerics.arithmetic.balls import precision
from symbound.numerics.arithmetic.clopper_pearson import _by_quadrature, _by_terms


@cache
def exact_ratio(a, b, r):
    """P[Binomial(a + b - 1, r) < a] over the density r**a * (1-r)**b / Beta(a, b)."""
    n, hit, miss = a + b - 1, int(r.p), int(r.q - r.p)
    tail, term = 0, miss**n
    for i in range(a):
        tail += term
        term = term * (n - i) * hit // ((i + 1) * miss)
    return fmpq(tail * r.q, hit**a * miss**b * b * comb(n, b))


def exactly(point):
    mantissa, exponent = point.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


@pytest.mark.parametrize("method", [_by_quadrature, _by_terms])
@pytest.mark.parametrize(
    ("a", "b", "r"),
    [
        (2000, 2000, "1/2"),
        (2000, 2000, "33/64"),
        (2000, 2000, "5/8"),
        (2000, 2000, "3/4"),
        (1000, 7000, "1/4"),
        (100, 7000, "1/2"),
    ],
)
def test_the_ball_holds_the_exact_tail(method, a, b, r):
    r = fmpq(r)
    # The quadrature's own error hides the far tail at most precisions, so try many.
    for bits in [*range(12, 72, 4), 53]:
        with precision(bits + (a + b).bit_length() + 32):
            ball = method(a, b, arb(r), arb(1 - r), bits)
        middle, radius = exactly(ball.mid()), exactly(ball.rad())
        assert abs(exact_ratio(a, b, r) - middle) <= radius, bits
        assert radius * 2 ** (bits // 2) < middle, bits
