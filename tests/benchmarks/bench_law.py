"""Rows of the occupancy law, beside the usual ways to compute them."""

from itertools import accumulate
from operator import eq, mul

import numpy as np
from scipy.special import stirling2
from sympy.functions.combinatorial.numbers import stirling

from symbound.bootstrap.law.distribution import occupancy
from tests.benchmarks.harness import Benchmark, Side


def recurrence(m):
    """P[d = k] for k from 0 to m, adding one draw at a time: O(m^2) work, in place."""
    repeat = np.arange(m + 1) / m
    fresh = repeat[::-1].copy()
    row, moved = np.zeros(m + 1), np.empty(m)
    row[0] = 1
    for drawn in range(1, m + 1):
        np.multiply(row[:drawn], fresh[:drawn], out=moved[:drawn])
        row[:drawn] *= repeat[:drawn]
        row[1 : drawn + 1] += moved[:drawn]
    return row


def _times_falling_factorials(m, partitions):
    falling = accumulate(range(m, 0, -1), mul, initial=1)
    return [int(ways) * factor for ways, factor in zip(partitions, falling, strict=True)]


def _sympy_row(m):
    return _times_falling_factorials(m, [stirling(m, k) for k in range(m + 1)])


def _scipy_row(m):
    return _times_falling_factorials(m, stirling2(m, np.arange(m + 1), exact=True))


BENCHMARKS = [
    Benchmark(
        Side("exact row, m = 400", lambda: occupancy(400).counts()),
        Side("SymPy `stirling`", lambda: _sympy_row(400)),
        target=150,
        agree=eq,
        repeats=3,
    ),
    Benchmark(
        Side("exact row, m = 3,000", lambda: occupancy(3000).counts()),
        Side(
            "SciPy `stirling2(exact=True)` times the falling factorials", lambda: _scipy_row(3000)
        ),
        target=2,
        agree=eq,
        repeats=3,
    ),
    Benchmark(
        Side("float row, m = 30,000", lambda: occupancy(30_000).probabilities()),
        Side("the O(m^2) NumPy recurrence", lambda: recurrence(30_000)),
        target=100,
        agree=lambda ours, theirs: np.allclose(ours, theirs, rtol=1e-10, atol=1e-310),
        repeats=9,
    ),
]
