"""Exact counts over the subsets of an ensemble's members, for the nested out-of-bag bound.

``omitted[i, t]`` says that member t's bag lacks row i. Order j is about the subsets of j members.
Below the last order, a row that they all omit is weighted by the chance that one more member holds
it. docs/certificate-proofs.md has the notation.
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise

import numpy as np
from flint import fmpz_poly

from symbound.estimators.inputs import Array
from symbound.progress import track

BLOCK_ROWS = 20_000  # pairs of rows are counted within blocks, which keeps the work linear
_PAIRS_AT_ONCE = 2**19

Patterns = dict[tuple[int, int, int], Fraction]


def _weight(omitters: int, members: int, order: int, depth: int) -> Fraction:
    return Fraction(1) if order == depth else Fraction(members - omitters, members - order)


def fresh_rows(omitted: Array, depth: int) -> list[tuple[Fraction, Fraction]]:
    """For each order, the mean weight of the rows that a subset omits, and a bound on its spread.

    The standard deviation of a sum is at most the sum of those of its blocks.
    """
    blocks = np.array_split(omitted, math.ceil(len(omitted) / BLOCK_ROWS))
    moments = [_moments(block, depth) for block in track(blocks, "Comparing bags")]
    return [(mean, spread) for mean, spread in np.array(moments).sum(axis=0)]


def _root_above(square: Fraction) -> Fraction:
    return Fraction(math.isqrt(math.ceil(square * 4**64)) + 1, 2**64)


def _moments(omitted: Array, depth: int) -> list[tuple[Fraction, Fraction]]:
    members = omitted.shape[1]
    plain, weighted = _pairs_by_overlap(omitted)
    rows = Counter(omitted.sum(axis=1).tolist())
    moments = []
    for j in range(1, depth + 1):
        pairs, scale = (plain, 1) if j == depth else (weighted, (members - j) ** 2)
        subsets = math.comb(members, j)
        total = sum(n * _weight(t, members, j, depth) * math.comb(t, j) for t, n in rows.items())
        mean = Fraction(total, subsets)
        square = Fraction(sum(n * math.comb(both, j) for both, n in enumerate(pairs)), scale)
        moments.append((mean, _root_above(square / subsets - mean**2)))
    return moments


def _pairs_by_overlap(omitted: Array) -> tuple[Array, Array]:
    """Ordered pairs of rows, by how many members omit both.

    In the second count, a pair weighs the product of the numbers of members that hold each row.
    """
    count, members = omitted.shape
    holders = members - omitted.sum(axis=1)
    rows = omitted[np.argsort(holders)].astype(np.float32)  # exact, for under 2**24 members
    levels, sizes = np.unique(holders, return_counts=True)
    offsets = np.repeat(np.arange(len(levels)), sizes) * (members + 1)
    plain, weighted = np.zeros((2, members + 1), object)  # Python's integers cannot overflow
    step = max(1, _PAIRS_AT_ONCE // count)
    for place, (first, last) in enumerate(pairwise([0, *sizes.cumsum()])):
        pairs = np.zeros(len(levels) * (members + 1), np.int64)
        for start in range(first, last, step):
            cells = (rows[start : min(start + step, last)] @ rows[first:].T).astype(np.intp)
            cells += offsets[first:]
            pairs += np.bincount(cells.ravel(), minlength=len(pairs))
        by_level = pairs.reshape(len(levels), -1)
        by_level[place + 1 :] *= 2  # these pairs were met in one order only
        plain += by_level.sum(axis=0).astype(object)
        weighted += (levels @ by_level).astype(object) * int(levels[place])
    return plain, weighted


def vote_patterns(right: Array, wrong: Array, members: int, depth: int) -> Patterns:
    """For (j, a, b), the mean weight of the rows on which j members that omit them vote so.

    That is a votes for the label, and b for the most popular other class. Row i has ``right[i]``
    out-of-bag votes for its label, and ``wrong[i, c]`` for each other class c.
    """

    @cache
    def capped(votes: int, most: int) -> fmpz_poly:
        """The ways to pick no more than ``most`` of one class's votes, by how many are picked."""
        return fmpz_poly([math.comb(votes, picked) for picked in range(most + 1)])

    def times(left: fmpz_poly, other: fmpz_poly) -> fmpz_poly:
        return left.mul_low(other, depth + 1)

    kinds = Counter(zip(right.tolist(), map(_without_zeros, np.sort(wrong)), strict=True))
    # By (right votes, omitters, b): ways to pick wrong votes with exactly b in the largest class.
    ways: dict[tuple[int, int, int], fmpz_poly] = defaultdict(fmpz_poly)
    for (good, bad), rows in track(kinds.items(), "Counting patterns of votes"):
        omitters, below = good + sum(bad), fmpz_poly()
        for b in range(min(max(bad, default=0), depth) + 1):
            up_to = reduce(times, [capped(votes, b) for votes in bad], fmpz_poly(rows))
            ways[good, omitters, b] += up_to - below
            below = up_to
    return _spread_over_orders(ways, members, depth)


def _without_zeros(votes: Array) -> tuple[int, ...]:
    return tuple(filter(None, votes.tolist()))


def _spread_over_orders(
    ways: dict[tuple[int, int, int], fmpz_poly], members: int, depth: int
) -> Patterns:
    """Add the right votes to each choice of wrong ones, and weigh the rows."""
    plain: dict[tuple[int, int], fmpz_poly] = defaultdict(fmpz_poly)
    weighted: dict[tuple[int, int], fmpz_poly] = defaultdict(fmpz_poly)
    for (good, omitters, b), wrong in ways.items():
        for a in range(min(good, depth - b) + 1):
            subsets = wrong * math.comb(good, a)
            plain[a, b] += subsets
            weighted[a, b] += subsets * (members - omitters)
    patterns = {}
    for a, b in plain:
        for j in range(max(1, a + b), depth + 1):
            sums, scale = (plain, 1) if j == depth else (weighted, members - j)
            patterns[j, a, b] = Fraction(int(sums[a, b][j - a]), scale * math.comb(members, j))
    return patterns
