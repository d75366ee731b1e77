"""Nested bagging sums at moderate sizes, one level at a time.

Summed term by term, each level would multiply the work. Here an inner sum is tabulated at all the
sizes that the next level needs, and each law of d comes from the one before it, in floating point.
Those steps only add, multiply and divide positive numbers, so their rounding has a proved bound.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import arb

from symbound.bootstrap.sums.closed_forms import outermost_sums
from symbound.bootstrap.sums.concentration import Range, Spread, law_on
from symbound.bootstrap.sums.summand import Symbols, Term, count_ranges, nats_needed
from symbound.expressions import BaggingSum, substitute
from symbound.numerics import compile_ball, precision
from symbound.numerics.arithmetic.balls import float_below
from symbound.numerics.arithmetic.intervals import Interval, from_ball
from symbound.numerics.arrays.in_place import Floats

Law = tuple[int, int]  # the size and the draws

_BITS, _NATS = 96, 32
_BLOCK = 256  # sizes are tabulated in fixed blocks, so that no value depends on earlier calls
_ROUNDING = 2.0**-52  # twice the relative error of one operation
_NEGLIGIBLE = 1e-200  # a chance below this is dropped, so that none underflows
_MAX_STEPS = 16
_MAX_STARTS = 4000  # laws found afresh in one block, each counted by its spread


class _NoTableError(Exception):
    """A term may be undefined, or the sizes jump about."""


class _Fixed(NamedTuple):
    """A term with values for all but its index, as a key for the tables."""

    expr: sp.Expr
    variables: Symbols
    parts: tuple[Any, ...]

    @classmethod
    def of(cls, expr: sp.Expr, variables: Symbols, values: Sequence[arb]) -> "_Fixed":
        used = {x: y for x, y in zip(variables, values, strict=False) if x in expr.free_symbols}
        parts = tuple((x.mid().man_exp(), x.rad().man_exp()) for x in used.values())
        return cls(expr, (*used, variables[-1]), parts)

    @property
    def values(self) -> list[arb]:
        return [arb(*each) for each in self.parts]


def mean_by_tables(term: Term, values: Sequence[arb], law: Law) -> Interval | None:
    """E[g(d)], to about 1e-12."""
    with precision(_BITS), suppress(_NoTableError):
        return from_ball(_means(_Fixed.of(term.expr, term.variables, values), (law,))[law])
    return None


def sums_by_tables(term: Term, values: Sequence[arb], sizes: Range) -> Interval | None:
    """The range of E[g(d)]/m over these sizes, with as many draws as points."""
    fixed = _Fixed.of(term.expr, term.variables, values)

    def table(ks: range) -> list[arb]:
        return [mean / k for (k, _), mean in _means(fixed, tuple((k, k) for k in ks)).items()]

    with precision(_BITS), suppress(_NoTableError):
        sums = _gathered(table, sizes)
        return min(map(arb.lower, sums)), max(map(arb.upper, sums))
    return None


def _gathered(table: Callable[[range], list[arb]], window: Range) -> list[arb]:
    low, high = window
    found: list[arb] = []
    while (k := low + len(found)) <= high:
        length = _BLOCK if k <= 16 * _BLOCK else 4 * _BLOCK
        start = k - (k - 1) % length
        found += table(range(start, start + length))[k - start : high + 1 - start]
    return found


def _means(fixed: _Fixed, laws: tuple[Law, ...]) -> dict[Law, arb]:
    if (means := _attempt(fixed, laws)) is None:
        raise _NoTableError
    return means


@lru_cache(maxsize=256)
def _attempt(fixed: _Fixed, laws: tuple[Law, ...]) -> dict[Law, arb] | None:
    """The table, or None. A failure is cached too, since it can take as long as a success."""
    with suppress(_NoTableError):
        return _tabulated(fixed, laws)
    return None


def _tabulated(fixed: _Fixed, laws: tuple[Law, ...]) -> dict[Law, arb]:
    term, values = Term(fixed.expr, fixed.variables), fixed.values
    corners = ([(end(x), end(x)) for x in zip(*laws, strict=True)] for end in (min, max))
    least, most = (Spread(*corner) for corner in corners)
    if not (ends := term.range(values, (1, most.top))):
        raise _NoTableError
    largest = max(map(abs, ends))
    nats = min(nats_needed(largest, term.typical(values, least.centre), _NATS), 3 * _NATS)
    # d rises with the size and the draws, so the two extreme laws bound the tails of all.
    (low, _), below = least.window(nats)
    (_, high), above = most.window(nats)
    balls = _gathered(partial(_terms, fixed), (low, high))
    middle = balls[len(balls) // 2].mid()
    balls = [each - middle for each in balls]
    excess = np.array(list(map(float, balls)))
    doubt = np.array([float(each.rad()) for each in balls]) + abs(excess) * _ROUNDING + 1e-300
    if not doubt.max() < 1e250:
        raise _NoTableError
    widest = arb(float(abs(excess).max())) + float(doubt.max())
    outside = (below + above) * (largest + abs(middle))
    means = {}
    for law, (chances, error) in zip(laws, _rows(laws, (low, high)), strict=True):
        # Each chance is at most 1 + error times the true one, which leaves this much unplaced.
        unplaced = abs(1 - float(chances.sum())) + 4 * error
        radius = unplaced * widest + outside + float(chances @ doubt) * (1 + 2 * error)
        means[law] = middle + arb(float(chances @ excess), radius.upper())
    return means


@lru_cache(maxsize=1024)
def _terms(fixed: _Fixed, ks: range) -> list[arb]:
    """The term at each of these counts."""
    term, values = Term(fixed.expr, fixed.variables), fixed.values
    sums = [x for x in outermost_sums(term.expr) if term.variables[-1] in x.free_symbols]
    if not sums:
        return [term.at(values, k) for k in ks]
    names = {node: sp.Dummy(real=True) for node in sums}
    function = compile_ball(substitute(term.expr, names), (*term.variables, *names.values()))
    columns = (_sums(node, fixed, ks) for node in sums)
    return [function([*values, arb(k), *row]) for k, *row in zip(ks, *columns, strict=True)]


def _sums(node: BaggingSum, outer: _Fixed, ks: range) -> list[arb]:
    (*others, index), values = outer.variables, outer.values
    if index in node.rate.free_symbols:
        raise _NoTableError

    def law_at(k: int) -> Law | None:
        if node.size == node.draws == index:
            return k, k
        sizes, draws = count_ranges(node, outer.variables, [*values, arb(k)])
        is_single = sizes and draws and sizes[0] == sizes[1] and draws[0] == draws[1]
        return (sizes[0], draws[0]) if is_single else None

    laws = list(map(law_at, ks))
    inner = _Fixed.of(node.index * node.rate, (*others, node.index), values)
    means = _means(inner, tuple(sorted(set(filter(None, laws))))) if any(laws) else {}
    return [means[law] / law[0] if law else arb.nan() for law in laws]


def _rows(laws: Sequence[Law], window: Range) -> Iterator[tuple[Floats, float]]:
    """Each law on the window, from below, and the relative error of a sum against it."""
    ks = np.arange(window[0], window[1] + 1, dtype=float)
    row: Floats = np.zeros(len(ks))
    (m, n), steps, starts = laws[0], 0, 0
    for size, draws in laws:
        if size >= m and draws >= n and size - m + draws - n <= _MAX_STEPS:
            steps += size - m + draws - n
            for points in range(m + 1, size + 1):
                factor = float_below((arb(points - 1) / points) ** n * points)
                row = _kept(row * factor / np.maximum(points - ks, 1))
            for _ in range(n, draws):
                moved = row[:-1] * np.maximum(size - ks[:-1], 0)
                row = row * ks
                row[1:] += moved
                row = _kept(row / size)
        else:
            row = np.zeros(len(ks))
        m, n = size, draws
        if row.sum() < 1 - 1e-12:
            if (starts := starts + isqrt(min(m, n))) > _MAX_STARTS:
                raise _NoTableError
            row, steps = _first_row(m, n, window), 0
        yield row, (3 * steps + len(ks) + 2) * _ROUNDING


def _kept(row: Floats) -> Floats:
    row[row < _NEGLIGIBLE] = 0
    return row


def _first_row(m: int, n: int, window: Range) -> Floats:
    (low, high), _ = Spread((m, m), (n, n)).window(2 * _NATS)
    low, high = max(low, window[0]), min(high, window[1])
    if (law := law_on(m, n, (low, high), 2 * _NATS, _BITS)) is None:
        raise _NoTableError
    row = np.zeros(window[1] - window[0] + 1)
    row[low - window[0] : high - window[0] + 1] = [float_below(x - law[1]) for x in law[0]]
    return _kept(row)
