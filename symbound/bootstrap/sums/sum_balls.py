"""Rigorous enclosures of the bagging sum E[g(d)]/m, in time that does not grow with m.

Each method looks at a window round the mean of d, and charges the rest of the support with its
mass times the largest ``|g|``. Every result is true, so they are intersected until one is narrow.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import count, islice, pairwise
from math import log
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx

from symbound.bootstrap.sums.concentration import SMALL, Range, Spread, law_on
from symbound.bootstrap.sums.summand import Polynomial, Term, count_ranges, nats_needed
from symbound.expressions import BaggingSum
from symbound.expressions.nodes import PowerSum
from symbound.numerics import precision
from symbound.numerics.arithmetic import intervals
from symbound.numerics.arithmetic.intervals import Interval

MAX_TERMS = 20_000
_SPARE_BITS = 24  # of the working precision, left to rounding
_FEW_TERMS = 700  # are quicker to add than a second polynomial is to find
_COARSE_CELLS = 12
_TABULATED = 4096, 2 * 10**5  # deep sums always go by tables up to one size, never past the other
_TABLE_BITS = 40
_STAGES = 48, _TABLE_BITS + _SPARE_BITS, 96
_ROUGH_NATS = 100
_MAX_REMEMBERED = 4096


class _Effort(NamedTuple):
    """The most that each method may use."""

    order: int
    pieces: tuple[int, ...]  # of the window, for each try at Taylor's remainder
    terms: int
    cells: int


# By the depth of the sums inside the rate, which make each of its values costly.
_EFFORTS = (
    _Effort(256, (1, 8, 32, 128, 256), MAX_TERMS, 256),
    _Effort(64, (1, 1, 2), 1200, 256),
    _Effort(16, (1, 1), 200, _COARSE_CELLS),
)


def compile_sum(
    node: BaggingSum, variables: Sequence[sp.Symbol], max_terms: int = MAX_TERMS
) -> Callable[[Sequence[arb]], arb]:
    """A function that encloses the sum over one ball for each variable, at Arb's precision.

    It covers all the whole sizes and draws in the balls, and is not finite if the rate may have a
    pole. A rate that is not smooth is summed term by term if that takes at most ``max_terms``.
    """
    names = tuple(variables)
    term, is_nested = Term.of_sum(node, names), node.rate.has(BaggingSum)

    def enclosure(values: Sequence[arb]) -> arb:
        sizes, draws = count_ranges(node, names, values)
        if not (sizes and draws):
            return arb.nan()
        if is_nested and node.size == node.draws and _is_worth_tabulating(sizes):
            from symbound.bootstrap.sums.nested import sums_by_tables

            if ends := sums_by_tables(term, values, sizes):
                return intervals.as_ball(ends)
        mean = _expectation(term, values, sizes, draws, max_terms)
        return intervals.as_ball(intervals.ARITHMETIC["div"](mean, tuple(map(arb, sizes))))

    # The bounds of one derivation share a sum, and an inner one meets the same sizes again.
    remembered = _remembering(enclosure)
    return partial(_by_stages, remembered) if is_nested else remembered


def _by_stages(enclosure: Callable[[Sequence[arb]], arb], values: Sequence[arb]) -> arb:
    """At one of a few precisions, and past those only if precision is what limits the width."""
    with precision(next((bits for bits in _STAGES if bits >= ctx.prec), _STAGES[-1])):
        ball = enclosure(values)
    needs_more = ctx.prec > _STAGES[-1] and ball.rel_accuracy_bits() > 60
    return enclosure(values) if needs_more else ball


def _is_worth_tabulating(sizes: Range) -> bool:
    """Whether this looks like a search, which asks for few digits at many nearby sizes."""
    low, high = sizes
    is_enough = low < high or ctx.prec <= _TABLE_BITS + _SPARE_BITS
    return is_enough and high <= _TABULATED[0] and high - low <= 512


def _remembering(function: Callable[[Sequence[arb]], arb]) -> Callable[[Sequence[arb]], arb]:
    known: dict[Any, arb] = {}

    def remembered(values: Sequence[arb]) -> arb:
        if not all(map(arb.is_finite, values)):
            return function(values)
        key = ctx.prec, *((x.mid().man_exp(), x.rad().man_exp()) for x in values)
        if (ball := known.get(key)) is None:
            if len(known) >= _MAX_REMEMBERED:
                known.clear()
            ball = known[key] = function(values)
        return ball

    return remembered


@lru_cache(maxsize=256)
def _depth(expr: sp.Basic) -> int:
    return isinstance(expr, BaggingSum | PowerSum) + max(map(_depth, expr.args), default=0)


def _expectation(
    term: Term, values: Sequence[arb], sizes: Range, draws: Range, max_terms: int
) -> Interval | None:
    """Bounds on E[g(d)]."""
    top = min(sizes[1], draws[1])
    best = term.range(values, (1, top))
    if best is None or (top > SMALL and top > 4 * min(sizes[0], draws[0])):
        return best
    problem = _Expectation(term, values, Spread(sizes, draws), max(map(abs, best)))
    for low, high in filter(None, problem.attempts(max_terms)):
        best = max(best[0], (low - problem.far).lower()), min(best[1], (high + problem.far).upper())
        if problem.is_narrow(best):
            break
    return best


class _Expectation:
    def __init__(self, term: Term, values: Sequence[arb], spread: Spread, largest: arb) -> None:
        self.term, self.values, self.spread, self.largest = term, values, spread, largest
        self.effort = _EFFORTS[min(_depth(term.expr), len(_EFFORTS) - 1)]
        self.is_deep = _depth(term.expr) > 1
        self.bits = max(ctx.prec - _SPARE_BITS, ctx.prec // 2)
        if not spread.is_single:
            self.bits = min(self.bits, spread.top.bit_length() + 4)
        self.typical = term.typical(values, spread.centre)
        if any(map(intervals.is_wide, values)):  # no method is narrower than its inputs
            self.bits = min(self.bits, max(self.typical.rel_accuracy_bits(), 0) + 4)
        self.nats, self.far = self._nats_for(largest), arb(0)
        if not self.is_deep:
            self._set_far_tails_aside()

    def _set_far_tails_aside(self) -> None:
        """A steep g is largest where d hardly ever is. Without that part, a short window will do.

        ``largest`` then bounds ``|g|`` on a window that is at least as long, and ``far`` bounds
        the mean of ``|g|`` beyond it.
        """
        while self.nats > 2 * self._nats_for(abs(self.typical)):
            window, outside = self.spread.window(self.nats + 2)
            if not (ends := self.term.range(self.values, window)):
                return
            largest = max(map(abs, ends))
            if 4 * (nats := self._nats_for(largest)) > 3 * self.nats:
                return
            self.far += outside * self.largest
            self.largest, self.nats = largest, nats

    def _nats_for(self, largest: arb) -> int:
        nats = nats_needed(largest, self.typical, int(self.bits * log(2)) + 3)
        # A request for very few digits is not worth following a steep g into the far tail.
        return min(nats, _ROUGH_NATS) if self.bits <= _SPARE_BITS else nats

    def is_narrow(self, ends: Interval) -> bool:
        """Whether the width is within the tolerance, or near what the inputs' own widths cause."""
        allowed = max(map(abs, ends)) * arb(2) ** -self.bits + 4 * self.typical.rad()
        return bool(ends[1] - ends[0] <= allowed)

    def attempts(self, max_terms: int) -> Iterator[Interval | None]:
        (low, high), _ = self.spread.window(self.nats)
        # Taylor's remainder is poor on a window that reaches far towards zero.
        is_far_from_zero = self.spread.top > SMALL and 2 * low > self.spread.centre
        is_glance = self.bits <= 4 or (self.bits <= _SPARE_BITS and self.nats == _ROUGH_NATS)
        if is_glance and self.spread.is_single and self.spread.top > SMALL:
            yield self._by_range()
            return
        if not self.spread.is_single:
            smooth = (self._by_taylor(2) or self._by_taylor(2, 8)) if is_far_from_zero else None
            yield smooth
            if not smooth or 2 * (high - low) > low:
                yield self._by_range() if self.is_deep else self._by_cells(_COARSE_CELLS)
            return
        is_rough = self.bits <= _TABLE_BITS and self.term.expr.has(BaggingSum)
        if self.spread.top > SMALL and (self.is_deep or is_rough):
            yield from self._by_levels()
            # Three levels are few enough to go on for more digits, if the window is short.
            if is_rough or _depth(self.term.expr) > 2 or high - low >= self.effort.terms:
                return
        is_short = high - low < min(max_terms, self.effort.terms)
        is_too_steep = self.nats > max(self.spread.top, 1000)  # for any polynomial
        if is_far_from_zero or not (is_short or is_too_steep):
            tries = 1 if is_short and high - low < _FEW_TERMS else None
            yield from islice(self._by_rising_orders(), tries)
        yield (summed := self._by_terms() if is_short else None)
        if not summed:
            yield self._by_cells(self.effort.cells)

    def _by_levels(self) -> Iterator[Interval | None]:
        """The methods whose work grows in step with the depth, and does not multiply."""
        from symbound.bootstrap.sums.nested import mean_by_tables

        best = None
        if self.spread.top > _TABULATED[0]:
            for best in filter(None, self._by_rising_orders()):
                yield best
        enough = _TABLE_BITS - 4 if self.bits > _SPARE_BITS else 4  # a few digits, or a glance
        is_narrow = intervals.as_ball(best).rel_accuracy_bits() > enough
        if self.spread.top <= _TABULATED[1] and not is_narrow:
            yield (best := mean_by_tables(self.term, self.values, self.spread.least) or best)
        if not best:
            yield self._by_range()

    def _by_range(self) -> Interval | None:
        window, outside = self.spread.window(self.nats)
        ends, error = self.term.range(self.values, window), 2 * outside * self.largest
        return ends and ((ends[0] - error).lower(), (ends[1] + error).upper())

    def _by_rising_orders(self) -> Iterator[Interval | None]:
        most = self.effort.order
        # Start from the order at which a normal law's moment is small enough for a mild power.
        shrink = float(((self.spread.variance + 1) * 2 / self.spread.mean**2).log_base(2))
        order, reached = 2, shrink
        while reached > -self.bits - 4 and order < most:
            order, reached = order + 2, reached + shrink + log(order + 1, 2)
        width = arb.pos_inf()
        for pieces in self.effort.pieces:
            yield (ends := self._by_taylor(order, pieces))
            if ends:
                if not 4 * (ends[1] - ends[0]) < width:
                    return
                order, width = min(2 * order, most), ends[1] - ends[0]

    def _by_taylor(self, order: int, pieces: int = 1) -> Interval | None:
        """The mean of Taylor's polynomial, by central moments. The order must be even."""
        nats = self.nats + order
        for is_last in False, True:
            window, outside = self.spread.window(nats)
            fit = self.term.polynomial(self.values, self.spread.mean, window, order, pieces)
            if fit is None:
                return None
            # Outside the window, the polynomial may be far larger than g.
            largest = self.largest + fit.largest(self.spread.top)
            if is_last or (needed := self._nats_for(largest)) <= nats:
                return self._mean_of(fit, outside * largest)
            nats = needed
        return None

    def _mean_of(self, fit: Polynomial, error: arb) -> Interval | None:
        order = len(fit.coefficients) - 1
        moments = self.spread.moments(order)
        *kept, last = fit.coefficients
        total = last * arb(0).union(moments[order])
        for i, coefficient in enumerate(kept):
            total += coefficient.mid() * moments[i]
            absolute = (moments[i - 1] * moments[i + 1]).abs_upper().sqrt() if i % 2 else moments[i]
            error += coefficient.rad() * absolute
        return intervals.from_ball(total + arb(0, error.upper()))

    def _by_terms(self) -> Interval | None:
        (low, high), outside = self.spread.window(self.nats)
        if (law := law_on(*self.spread.least, (low, high), self.nats, ctx.prec)) is None:
            return None
        chances, missing = law
        total = sum(self.term.at(self.values, k) * p for k, p in enumerate(chances, low))
        return intervals.from_ball(total + arb(0, ((outside + missing) * self.largest).upper()))

    def _by_cells(self, cells: int) -> Interval | None:
        """Bound g on each cell by a constant, and sum the two step functions by parts."""
        window, outside = self.spread.window(self.nats)
        edges = self._edges(window, cells)
        ranges = [self.term.range(self.values, (a, b - 1)) for a, b in pairwise(edges)]
        if None in ranges:
            return None
        below = [self.spread.below(edge) for edge in edges[1:-1]]
        low, high = (
            steps[-1] + sum((a - b) * p for (a, b), p in zip(pairwise(steps), below, strict=True))
            for steps in zip(*ranges, strict=True)
        )
        error = 2 * outside * self.largest
        return (low - error).lower(), (high + error).upper()

    def _edges(self, window: Range, cells: int) -> list[int]:
        """Equal cells for five standard deviations each way, and then cells that double."""
        (low, high), centre = window, self.spread.centre
        if high - low < max(cells, SMALL):
            return list(range(low, high + 2))
        reach = int(float(5 * self.spread.variance.upper().sqrt() + self.spread.mean.rad())) + 1
        distances = [reach * i // (cells // 2) for i in range(cells // 2)]
        for doublings in count():
            if reach << doublings > high - low:
                break
            distances.append(reach << doublings)
        inner = {centre + side * distance for distance in distances for side in (-1, 1)}
        return [low, *sorted(edge for edge in inner if low < edge <= high), high + 1]
