"""Numbers for ``PowerSum(m, n)``, in time independent of m and n.

Counted from the top, the terms ``(1 - i/m)**n`` fall at least as fast as ``exp(-i*n/m)``. When that
is slow, Faulhaber's formula is quick, since its k-th term is at most ``(n/(6*m))**(k - 1)``::

    m/(n + 1) + 1/2 + sum over even k from 2 to n of B[k]/k! * n(n - 1)...(n - k + 2)/m**(k - 1)
"""

from __future__ import annotations

from itertools import count
from math import factorial
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import arb, ctx

from symbound.numerics.arithmetic.balls import integers_in

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from symbound.numerics.arithmetic.intervals import Interval

_STEEP = 2  # the n/m from which the terms are summed directly
_FLOAT_TERMS = 20


def power_sum_range(size: Interval, exponent: Interval) -> Interval | None:
    """Bounds over all the integers in both intervals, at Arb's current precision."""
    if not (size[0] > 0 and exponent[0] > -1):
        return None
    sizes, exponents = integers_in(*size, 1), integers_in(*exponent, 0)
    if sizes is None or exponents is None:
        is_unbounded = not (size[1] < 2**4096 and exponent[1] < 2**4096)
        return (arb(1), size[1]) if is_unbounded else None
    # The sum rises with the size and falls with the exponent.
    least = _ball(sizes[0], exponents[1])
    is_single = sizes[0] == sizes[1] and exponents[0] == exponents[1]
    return least.lower(), (least if is_single else _ball(sizes[1], exponents[0])).upper()


def _ball(m: int, n: int) -> arb:
    if n == 0:
        return arb(m)
    negligible = arb(2) ** -ctx.prec
    if n >= _STEEP * m:
        total = arb(1)
        for i in range(1, m):
            term = (n * (arb(-i) / m).log1p()).exp()
            if term < negligible:
                return total + arb(0, 2 * negligible)
            total += term
        return total
    total, factor = arb(m) / (n + 1) + 0.5, arb(n) / (2 * m)
    for k in count(2, 2):
        if k > n:
            break
        if (arb(n) / (6 * m)) ** (k - 1) < negligible:
            return total + arb(0, 2 * negligible)
        total += arb.bernoulli(k) * factor
        factor *= arb((n - k + 1) * (n - k)) / ((k + 1) * (k + 2) * m * m)
    return total


def power_sum_array(size: ArrayLike, exponent: ArrayLike) -> NDArray[Any]:
    """Floats, broadcast; NaN outside the domain."""
    import numpy as np

    m, n = np.broadcast_arrays(np.asarray(size, float), np.asarray(exponent, float))
    with np.errstate(all="ignore"):
        direct = sum(np.where(i < m, np.exp(n * np.log1p(-i / m)), 0) for i in range(_FLOAT_TERMS))
        faulhaber, falling = m / (n + 1) + 0.5 * (n > 0), n / m
        for k in range(2, 2 * _FLOAT_TERMS, 2):
            faulhaber = faulhaber + float(sp.bernoulli(k)) / factorial(k) * falling * (k <= n)
            falling = falling * ((n - k + 1) / m) * ((n - k) / m)
        valid = (m >= 1) & (n >= 0) & (m % 1 == 0) & (n % 1 == 0)
        return np.where(valid, np.where(n >= _STEEP * m, direct, faulhaber), np.nan)
