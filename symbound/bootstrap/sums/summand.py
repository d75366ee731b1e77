"""The term g(j) = j*rate(j) of a bagging sum: its range, and polynomials that enclose it.

A floor, a power sum or an inner bagging sum has no Taylor series in j. On a window of integers each
is a smooth function plus a small error that changes with j. A ball holds that error, so at each j
the Taylor coefficients, though not the same for all j, lie in the balls that are computed.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from math import isqrt
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, arb_poly, arb_series, ctx

from symbound.bootstrap.sums.closed_forms import replace_sums
from symbound.bootstrap.sums.concentration import Range, Spread
from symbound.expressions import BaggingSum, substitute
from symbound.expressions.nodes import PowerSum
from symbound.numerics import NotSmooth, compile_ball, precision, ties, to_ball
from symbound.numerics.arithmetic import intervals
from symbound.numerics.arithmetic.balls import integers_in
from symbound.numerics.arithmetic.intervals import Interval

Symbols = tuple[sp.Symbol, ...]
SeriesFunction = Callable[[arb_series], Any]

_MAX_PIECES = 1000
_INNER_PIECES = 8


class Polynomial(NamedTuple):
    """On a window, g(j) lies in the sum of ``coefficients[i]*(j - centre)**i``."""

    coefficients: list[arb]  # the last is Lagrange's remainder

    def largest(self, distance: int) -> arb:
        return sum(abs(c) * arb(distance) ** i for i, c in enumerate(self.coefficients))

    def between(self, low: int, high: int) -> Interval:
        """Its range for ``j - centre`` from low to high."""
        middle, reach = arb(low + high) / 2, arb(high - low) / 2
        value, *rest = arb_poly(self.coefficients)(arb_poly([middle, 1])).coeffs() or [arb(0)]
        for i, coefficient in enumerate(rest, 1):
            value += coefficient * (reach**i).union(-(reach**i) if i % 2 else 0)
        return value.lower(), value.upper()


class Term:
    """An expression in some variables and, last of them, an integer index."""

    def __init__(self, expr: sp.Expr, variables: Symbols) -> None:
        self.expr, self.variables = expr, variables
        self._ball = compile_ball(dividing_last(expr), variables)
        self._has_jumps = expr.has(sp.floor, sp.ceiling, sp.Piecewise)

    @classmethod
    def of_sum(cls, node: BaggingSum, variables: Symbols) -> "Term":
        return cls(node.index * node.rate, (*variables, node.index))

    def at(self, values: Sequence[arb], j: int) -> arb:
        balls = [*values, arb(j)]
        ball = self._ball(balls)
        if self._has_jumps and intervals.is_wide(ball) and all(map(arb.is_exact, balls)):
            # No precision settles a point that is exactly on a jump, such as floor(log2(8)).
            point = {x: _fraction(value) for x, value in zip(self.variables, balls, strict=True)}
            with suppress(ties.Undefined, ties.Unsettled):
                return to_ball(ties.exact_value(self.expr, point))
        return ball

    def typical(self, values: Sequence[arb], j: int) -> arb:
        """A value of about the right size, found without summing. Nothing is proved by it."""
        if not self.expr.has(BaggingSum):
            return self.at(values, j)
        return compile_ball(_unsummed(self.expr), self.variables)([*values, arb(j)])

    def range(self, values: Sequence[arb], window: Range) -> Interval | None:
        """Bounds over the integers in a window; None if one of them may be a pole."""
        machine = intervals.machine(dividing_last(self.expr), self.variables)
        fixed = [intervals.from_ball(x) for x in values]
        pending = [window]
        found: list[arb] = []
        for _ in range(_MAX_PIECES):
            low, high = pending.pop()
            if low == high:
                piece = intervals.from_ball(self.at(values, low))
            else:
                piece = machine.run([*fixed, (arb(low), arb(high))], ctx.prec)
            if piece and all(end.is_finite() for end in piece):
                found += piece
            elif low == high:
                break
            else:
                middle = isqrt(low * high)
                pending += [(middle + 1, high), (low, middle)]
            if not pending:
                return min(found), max(found)
        return None

    def polynomial(
        self, values: Sequence[arb], centre: arb, window: Range, order: int, pieces: int = 1
    ) -> Polynomial | None:
        """Taylor's polynomial about a centre in the window; None if it is not smooth there.

        Series on a wide ball overestimate, so the remainder may be bounded in several pieces.
        """
        low, high = window
        edges = [arb(low + (high - low) * i // pieces) for i in range(pieces + 1)]
        balls = [centre, *(a.union(b) for a, b in pairwise(edges))]
        with precision(ctx.prec + 2 * order, terms=order + 1):
            try:
                curve = self.curve(values, window, order)
                near, *far = (curve(arb_series([x, 1])) for x in balls)
            except NotSmooth:
                return None
        coefficients = [
            *(near[i] for i in range(order)),
            reduce(arb.union, (x[order] for x in far)),
        ]
        return Polynomial(coefficients) if all(map(arb.is_finite, coefficients)) else None

    def curve(self, values: Sequence[arb], window: Range, order: int) -> SeriesFunction:
        """The expression on series, with a smooth stand-in for each rough part."""
        function, parts = self._smoothed
        stand_ins = [part(values, window, order) for part in parts]
        return lambda j: function([*values, j, *(each(j) for each in stand_ins)])

    @cached_property
    def _smoothed(self) -> tuple[Callable[..., Any], list[Callable[..., SeriesFunction]]]:
        parts = {x: sp.Dummy(real=True) for x in _rough_parts(self.expr, self.variables[-1])}
        function = compile_ball(self.expr.xreplace(parts), (*self.variables, *parts.values()))
        return function, [_STAND_INS[type(part)](part, self.variables) for part in parts]


def count_ranges(node: BaggingSum, names: Symbols, values: Sequence[arb]) -> list[Any]:
    """The ranges of the size and of the draws; None for one that holds no positive integer."""
    ends = [(x, x) if x.is_exact() else intervals.from_ball(x) for x in values]
    counters = (intervals.machine(dividing_last(x), names) for x in (node.size, node.draws))
    found = (counter.run(ends, ctx.prec) for counter in counters)
    return [each and integers_in(each[0], each[1], 1) for each in found]


@lru_cache(maxsize=256)
def dividing_last(expr: sp.Expr) -> sp.Expr:
    """Write floor(j/3) with a division, which unlike a product with 1/3 is exact at j = 3."""
    quotients = {}
    for part in expr.atoms(sp.floor, sp.ceiling):
        top, bottom = part.args[0].as_numer_denom()
        if bottom.is_Integer and bottom > 1:
            quotient = sp.Mul(top, sp.Pow(bottom, -1, evaluate=False), evaluate=False)
            quotients[part] = part.func(quotient, evaluate=False)
    return expr.xreplace(quotients)


@lru_cache(maxsize=256)
def _unsummed(expr: sp.Expr) -> sp.Expr:
    """Each bagging sum as its rate at the most points that a bag can hold."""

    def at_most(node: BaggingSum) -> sp.Expr:
        most = sp.Min(node.size, node.draws, evaluate=False)
        return substitute(_unsummed(node.rate), {node.index: most})

    return replace_sums(expr, at_most)


def _fraction(exact: arb) -> Fraction:
    mantissa, exponent = map(int, exact.man_exp())
    return mantissa * Fraction(2) ** exponent


def _rough_parts(expr: sp.Basic, index: sp.Symbol) -> Iterator[sp.Expr]:
    if type(expr) not in _STAND_INS:
        for part in expr.args:
            yield from _rough_parts(part, index)
    elif index in expr.free_symbols:
        yield expr


def _rounded(node: sp.Expr, variables: Symbols) -> Callable[..., SeriesFunction]:
    whole, inside = Term(node, variables), Term(node.args[0], variables)
    error = arb(0.5 if isinstance(node, sp.ceiling) else -0.5, 0.5)

    def stand_in(values: Sequence[arb], window: Range, order: int) -> SeriesFunction:
        if (ends := whole.range(values, window)) and ends[0] == ends[1]:
            return lambda _: ends[0]
        curve = inside.curve(values, window, order)
        return lambda j: curve(j) + error

    return stand_in


def _power_sum(node: PowerSum, variables: Symbols) -> Callable[..., SeriesFunction]:
    """A smooth stand-in for a power sum: its largest terms, and a geometric bound on the rest."""
    size, exponent = (Term(part, variables) for part in node.args)

    def stand_in(values: Sequence[arb], window: Range, order: int) -> SeriesFunction:
        sizes, exponents = (_counts(each, values, window) for each in (size, exponent))
        terms, decay = min(sizes[0], ctx.prec), arb(exponents[0]) / sizes[1]
        error = arb(0, ((-decay * terms).exp() / -(-decay).expm1()).upper())
        m, n = (each.curve(values, window, order) for each in (size, exponent))
        return lambda j: sum(_chances_to_miss(m(j), n(j), terms)) + error

    return stand_in


def _inner_sum(node: BaggingSum, variables: Symbols) -> Callable[..., SeriesFunction]:
    """A smooth stand-in for an inner sum: the exact mean of a polynomial close to its term."""
    size, draws = Term(node.size, variables), Term(node.draws, variables)
    term = Term.of_sum(node, variables)

    def stand_in(values: Sequence[arb], window: Range, order: int) -> SeriesFunction:
        spread = Spread(_counts(size, values, window), _counts(draws, values, window))
        fixed = [*values, arb(window[0]).union(arb(window[1]))]
        if (ends := term.range(fixed, (1, spread.top))) is None:
            raise NotSmooth("the inner rate may have a pole")
        largest, centre = max(map(abs, ends)), spread.centre
        nats = (
            nats_needed(largest, term.typical(fixed, centre), min(ctx.prec // 2, 5 * order)) + order
        )
        (low, high), outside = spread.window(nats)
        fit = term.polynomial(fixed, arb(centre), (low, high), order, _INNER_PIECES)
        if fit is None:
            raise NotSmooth("the inner rate may have a kink or a jump")
        *kept, last = fit.coefficients
        doubt = Polynomial([*(c.rad() for c in kept), last])
        error = doubt.largest(max(high - centre, centre - low))
        error += outside * (largest + fit.largest(spread.top))
        m, n = (each.curve(values, window, order) for each in (size, draws))

        def curve(j: arb_series) -> arb_series:
            moments = _moments_about(centre, m(j), n(j), order)
            mean = sum(c.mid() * moment for c, moment in zip(kept, moments, strict=True))
            return (mean + arb(0, error.upper())) * _inverse(m(j))

        return curve

    return stand_in


def nats_needed(largest: arb, typical: arb, nats: int) -> int:
    """How unlikely the tails must be, to stay exp(-nats) below a typical term."""
    excess = (largest / typical.abs_upper()).log()
    return nats + (int(min(max(float(excess), 0), 1e300)) if excess.is_finite() else nats)


def _counts(term: Term, values: Sequence[arb], window: Range) -> Range:
    ends = term.range(values, window)
    if not (ends and ends[0] >= 1 and (found := integers_in(*ends, 1))):
        raise NotSmooth("an inner size may not be a count")
    return found


def _inverse(x: arb_series) -> arb_series:
    if not x[0] > 0:
        raise NotSmooth("an inner size may be too small")
    return x.inv()


def _chances_to_miss(m: arb_series, n: arb_series, count: int) -> list[arb_series]:
    """(1 - r/m)**n for r below ``count``."""
    if not m[0] > count - 1:
        raise NotSmooth("an inner size may be too small")
    # Without these bits, 1 - r/m would round to 1.
    with precision(ctx.prec + int(float(m[0].upper().log_base(2)))):
        share = _inverse(m)
        return [(n * (1 - r * share).log()).exp() for r in range(count)]


def _moments_about(centre: int, m: arb_series, n: arb_series, count: int) -> list[arb_series]:
    """E[(d - centre)**i] for i below ``count``, from the factorial moments of z = m - d."""
    row, falling, moments = [], arb(1), []
    for r, chance in enumerate(_chances_to_miss(m, n, count)):
        row.append(falling * chance)
        falling = falling * (m - r)
    offsets = [m - (centre + r) for r in range(count)]
    while row:
        moments.append(row[0])
        row = [offsets[r] * row[r] - row[r + 1] for r in range(len(row) - 1)]
    return moments


_STAND_INS: dict[type, Callable[[Any, Symbols], Callable[..., SeriesFunction]]] = {
    sp.floor: _rounded,
    sp.ceiling: _rounded,
    PowerSum: _power_sum,
    BaggingSum: _inner_sum,
}
