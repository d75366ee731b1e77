"""The law of d in floating point, in constant time per entry.

Let each point be drawn a Poisson number of times with mean r = n/m, and condition on n draws::

    P[d = k] = Binomial(k; m, 1 - exp(-r)) * P[k positive Poisson(r) sum to n] / Poisson(n; n)

The logarithm of the numerator is minus three deviances, plus terms of the size of log(m). The
deviances are nonnegative, so nothing large cancels, and each is computed from k's distance to the
binomial's mean, which is found in extended precision. (The deviance form of the binomial is known
as Loader's.)
"""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import ArrayLike, NDArray

from symbound.bootstrap.law import positive_poisson
from symbound.bootstrap.law.exact import MAX_ROW_LENGTH
from symbound.bootstrap.law.moments import float_moment
from symbound.errors import InputError, LimitError
from symbound.numerics import precision
from symbound.numerics.arrays.in_place import Floats, either, polynomial
from symbound.progress import track

Integers = NDArray[np.int64]

MAX_SIZE = 10**18
MAX_DRAWS = 10**300
_BLOCK = 6000  # entries at a time, so that temporaries stay in the cache
_UNDERFLOW = 746  # exp(-746) rounds to 0
_SATURATED = 100  # draws per point, from which k*exp(-n/k) is negligible
_STIRLING_SERIES = np.array([1 / 12, -1 / 360, 1 / 1260, -1 / 1680])
_SMALL_REMAINDERS = np.array(
    [0.0] + [math.log(math.factorial(x) / x**x * math.exp(x)) for x in range(1, 32)]
)


def probabilities(m: int, n: int, ks: ArrayLike) -> Floats:
    """P[d = k] for each k, within 1e-10 relative wherever it is at least 1e-300."""
    check_limits(m, n)
    # d is distributed as a sum of independent Bernoulli variables, so by Bernstein's inequality
    # all that is further from the mean underflows. The mean is within 1 of the centre.
    variance = float_moment(2, m, n, central=True)
    reach = int(_UNDERFLOW / 3 + math.sqrt(_UNDERFLOW * (_UNDERFLOW / 9 + 2 * variance))) + 2
    centre = _centre(m, n)[0]
    ks = _integers(ks)
    values = np.zeros(ks.shape)
    with np.errstate(under="ignore"):
        for places, logs in _blocks(m, n, ks, centre - reach, centre + reach):
            values.put(places, np.exp(logs))
    return values


def log_probabilities(m: int, n: int, ks: ArrayLike) -> Floats:
    """log P[d = k] for each k, within 1e-12 relative wherever the probability underflows."""
    check_limits(m, n)
    ks = _integers(ks)
    logs = np.full(ks.shape, -np.inf)
    for places, block in _blocks(m, n, ks, 1, m):
        logs.put(places, block)
    if (likely := logs > -0.1).any():
        # Only the largest k can be this likely, and the digits of its logarithm are in the others.
        logs[likely] = math.log1p(0.0 - probabilities(m, n, min(m, n) - np.arange(1, 16)).sum())
    return logs


def check_limits(m: int, n: int) -> None:
    """Refuse sizes for which the floating-point law is not accurate."""
    if m > MAX_SIZE or n > MAX_DRAWS:
        raise LimitError("the floating-point law needs m <= 1e18 and draws <= 1e300")


def _blocks(m: int, n: int, ks: Integers, low: int, high: int) -> Iterator[tuple[Integers, Floats]]:
    """The flat positions of the ks from low to high, with their log-probabilities."""
    flat = ks.ravel()
    inside = (flat >= max(low, 1)) & (flat <= min(high, m, n))
    saturated = flat <= min(n // _SATURATED, m)
    for method, chosen in (_saturated, inside & saturated), (_conditioned, inside & ~saturated):
        places = np.flatnonzero(chosen)
        for start in track(range(0, places.size, _BLOCK), "Computing the law"):
            block = places[start : start + _BLOCK]
            # A formula may be undefined at the entries for which another one is chosen.
            with np.errstate(all="ignore"):
                logs = method(m, n, flat[block])
            yield block, np.minimum(logs, 0.0)


def _conditioned(m: int, n: int, k: Integers) -> Floats:
    centre, fraction, expected_missed = _centre(m, n)
    top, expected = min(m, n), centre + fraction
    seen, missed = k.astype(float), (m - k).astype(float)
    repeats = float(n - top) + (top - k)
    offset = (k - centre) - fraction
    return (
        positive_poisson.log_probability_of_sum(n / m, seen, repeats, -offset * (n / expected))
        - _deviance(seen, expected, offset)
        - _deviance(missed, expected_missed, -offset)
        + (_stirling_remainder(float(m)) - _stirling_remainder(missed))
        + (_stirling_remainder(float(n)) - _stirling_remainder(seen))
    )


def _saturated(m: int, n: int, k: Integers) -> Floats:
    """C(m, k) * (k/m)**n: draws that stay within k points are all but sure to reach each."""
    seen, missed = k.astype(float), (m - k).astype(float)
    return (
        np.where(missed > 0, missed * np.log1p(seen / missed), 0.0)
        - (float(n) - seen) * np.log1p(missed / seen)
        + (_stirling_remainder(float(m)) - _stirling_remainder(missed))
        - _stirling_remainder(seen)
    )


def _centre(m: int, n: int) -> tuple[int, float, float]:
    """m*(1 - exp(-n/m)) as the nearest integer and the rest; and m*exp(-n/m)."""
    with precision(320):
        missed = m * (arb(-n) / m).exp()
        whole = int((missed + 0.5).mid().floor().unique_fmpz()) if missed > 0.25 else 0
        return m - whole, float(whole - missed), float(missed)


def _deviance(x: Floats, mean: float, offset: Floats) -> Floats:
    """x*log(x/mean) - offset, where offset = x - mean is known more accurately than x."""
    v = offset / (x + mean)
    return either(
        abs(v) < 0.2,
        lambda: v * (offset + 2 * x * v * v * polynomial(v * v, 1 / np.arange(3, 27, 2))),
        lambda: np.where(x > 0, x * np.log(x / mean), 0.0) - offset,
    )


def _stirling_remainder(x: Any) -> Floats:
    """log(x!) - x*log(x) + x, for whole numbers x."""
    last = len(_SMALL_REMAINDERS) - 1
    return either(
        np.greater(x, last),
        lambda: np.log(2 * np.pi * x) / 2 + polynomial(1 / (x * x), _STIRLING_SERIES) / x,
        lambda: _SMALL_REMAINDERS[np.minimum(x, last).astype(int)],
    )


def _integers(ks: ArrayLike) -> Integers:
    """Whole numbers as int64. Those too large to fit stay off the support."""
    if isinstance(ks, range):
        if ks[MAX_ROW_LENGTH + 1 :]:
            raise LimitError(
                "a row is limited to m = 1e7; pass the values of k that you need, "
                "such as those within interval(0.999)"
            )
        if ks.step == 1 and max(abs(ks.start), abs(ks.stop)) <= 2 * MAX_SIZE:
            return np.arange(ks.start, ks.stop, dtype=np.int64)
    # NumPy would round the large integers in a list that also holds a float.
    values = np.asarray(ks, dtype=None if hasattr(ks, "dtype") else object)
    if values.dtype.kind == "i":
        return values.astype(np.int64, copy=False)
    if values.dtype.kind == "f" and np.isfinite(values).all() and (values % 1 == 0).all():
        return np.asarray(np.clip(values, np.float64(0), np.float64(2 * MAX_SIZE)), dtype=np.int64)
    return np.fromiter(map(_integer, values.flat), np.int64, values.size).reshape(values.shape)


def _integer(k: Any) -> int:
    is_real = isinstance(k, Real) and not isinstance(k, bool | np.timedelta64)
    if not is_real or abs(k) == math.inf or k % 1 != 0:
        raise InputError(f"k must be a whole number or an array of them, but got {k!s:.40}")
    return min(max(int(k), 0), 2 * MAX_SIZE)
