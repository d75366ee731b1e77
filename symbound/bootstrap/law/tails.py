"""Tails, quantiles and the mode of d, at a cost that hardly grows with m.

The generating function of d has only real roots, so d is distributed as a sum of independent
Bernoulli variables. Its law is therefore log-concave, and has its mode within 1 of its mean.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import arb

from symbound.bootstrap.law import exact, floats
from symbound.bootstrap.law.moments import central_moment_balls, mean_ball
from symbound.errors import LimitError, UndecidedError
from symbound.numerics import precision

_SMALLEST_TAIL = sp.Rational(1, 10**300)
_TOO_CLOSE = 1e-11  # over ten times the error of a float probability that is not tiny
_WIDE_VARIANCE = 10**6


class _Shape(NamedTuple):
    centre: int  # the mean, rounded
    fraction: float  # the mean less the centre
    variance: float
    third: float  # central moment


def tails(m: int, n: int, k: int) -> tuple[float, float]:
    """P[d <= k] and P[d > k], each within 1e-10 relative if it is at least 1e-300."""
    if k < _shape(m, n).centre:
        below = _sum_outwards(m, n, k, -1)
        return below, 1 - below
    above = _sum_outwards(m, n, k + 1, 1)
    return 1 - above, above


def quantile(m: int, n: int, q: sp.Expr) -> int:
    """The least k of the support with P[d <= k] >= q."""
    top = min(m, n)
    if q == 0 or q == 1 or top == 1:
        return 1 if q == 0 else top
    upper = bool(2 * q > 1)
    smaller = 1 - q if upper else q
    if smaller < _SMALLEST_TAIL:
        raise LimitError("a quantile needs a tail probability of at least 1e-300")
    tail = float(smaller)

    def reached(k: int) -> bool:
        found = tails(m, n, k)[upper]
        if abs(found - tail) > tail * _TOO_CLOSE * (1 - math.log(tail) / 100):
            return (found < tail) == upper
        with _breaking_tie(f"the quantile is {k} or {k + 1}"):
            return bool(exact.count_at_most(m, n, k) >= q * m**n)

    shape = _shape(m, n)
    reach = int(1.01 * math.sqrt(shape.variance) / math.sqrt(tail)) + 2  # Chebyshev's inequality
    low, high = max(shape.centre - reach, 1), min(shape.centre + reach, top)
    return low + bisect_left(range(low, high), True, key=reached)


def mode(m: int, n: int) -> int:
    """The most likely k; the lower one, if there are two."""
    shape = _shape(m, n)
    k = shape.centre - (shape.fraction < 0)
    if not 1 <= k < min(m, n):
        return max(k, 1)
    if shape.variance > _WIDE_VARIANCE:
        # Neighbours are too alike for floats. By Edgeworth's series they are equally likely when
        # this is 0, give or take less than 3/variance.
        rise = shape.fraction % 1 - 1 / 2 - shape.third / (2 * shape.variance)
        doubt = 10 / shape.variance + 1e-14
    else:
        here, after = floats.log_probabilities(m, n, [k, k + 1])
        rise, doubt = after - here, _TOO_CLOSE
    if abs(rise) > doubt:
        return k + int(rise > 0)
    with _breaking_tie(f"the mode is {k} or {k + 1}"):
        return k + (exact.count(m, n, k + 1) > exact.count(m, n, k))


def _sum_outwards(m: int, n: int, start: int, direction: int) -> float:
    """The probability of ``start`` and of all beyond it, in a direction away from the mean.

    By the Euler-Maclaurin formula, the trapezoid sum over every h-th term is a smooth function of
    h**2. So take it at four strides well below the scale of the decay, and extrapolate to h = 1.
    """
    first, second = floats.log_probabilities(m, n, [start, start + direction])
    if first < -800:
        return 0.0
    if second == -math.inf:
        return math.exp(first)
    scale = 1 / (abs(first - second) + 1 / math.sqrt(_shape(m, n).variance + 1))
    stride = max(int(scale / 32), 1)
    steps = np.arange(int(48 * scale / stride) + 8, dtype=np.int64)
    with np.errstate(under="ignore"):
        terms = np.exp(floats.log_probabilities(m, n, start + direction * stride * steps) - first)
    multiples = range(1, 5)
    total = 1 / 2
    for i in multiples:
        weight = math.prod((stride**-2 - j * j) / (i * i - j * j) for j in multiples if j != i)
        total += weight * i * stride * (terms[::i].sum() - 1 / 2)
    return math.exp(first + math.log(total))


@lru_cache(maxsize=64)
def _shape(m: int, n: int) -> _Shape:
    floats.check_limits(m, n)
    with precision(160):
        mean, moments = mean_ball(m, n), central_moment_balls(3, m, n)
        centre = int((mean + arb(1) / 2).mid().floor().unique_fmpz())
        return _Shape(centre, float(mean - centre), float(moments[2]), float(moments[3]))


@contextmanager
def _breaking_tie(doubt: str) -> Iterator[None]:
    try:
        yield
    except LimitError:
        raise UndecidedError(
            f"{doubt}: floating point cannot tell which, and the exact law is too large"
        ) from None
