"""The bagging sum in floating point, for whole arrays of sizes and parameters.

A rate built from powers and logarithms is averaged by a rule on 17 integers that is exact for
polynomials of degree 16. Any other rate, and any entry for which the rule's own checks fail, is
settled on its own: by a rigorous enclosure, or else by summing the law.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import isfinite, prod
from numbers import Real
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq_mat
from numpy.typing import NDArray

from symbound import numerics
from symbound.bootstrap.law.exact import counts
from symbound.bootstrap.law.floats import MAX_SIZE, check_limits, probabilities
from symbound.bootstrap.law.moments import central_moment_balls
from symbound.bootstrap.sums import sum_balls
from symbound.bootstrap.sums.concentration import Range, Spread
from symbound.bootstrap.sums.summand import Term, count_ranges, nats_needed
from symbound.errors import EvaluationError, LimitError
from symbound.expressions import BaggingSum
from symbound.expressions.nodes import PowerSum
from symbound.numerics.arrays import tracked
from symbound.numerics.arrays.blocks import EXACT, ULP, exact
from symbound.numerics.arrays.float_program import ArrayProgram
from symbound.numerics.program import Machine
from symbound.progress import track

Floats = NDArray[np.floating[Any]]

MAX_TERMS = 3 * 10**7
MAX_CALLS = 3 * 10**6
_TOLERANCE = 2e-11
_WEIGHT_ERROR = 1e-12
_TINY = 1e-300
_BITS = 96
_SMALL = 100  # up to this many distinct points, the whole law is summed
_ARM = 8  # the rule's nodes on each side of the mean
_BLOCK = 2048
_TERMS_AT_ONCE = 2**16
_UNDERFLOW_NATS = 720


def compile_sum(
    node: BaggingSum, variables: Sequence[sp.Symbol]
) -> Callable[[Sequence[Any]], Floats]:
    """A function of one array for each variable, which broadcasts.

    It gives NaN where the sum is undefined, or needs more precision or too many terms.
    """
    total = _Sum(node, tuple(variables))

    def function(arrays: Sequence[Any]) -> Floats:
        spread = np.broadcast_arrays(*(np.asarray(x, float) for x in arrays))
        shape = spread[0].shape if spread else ()
        table = np.array([x.ravel() for x in spread]).reshape(len(spread), prod(shape))
        result = np.full(prod(shape), np.nan)
        if total.is_tame:
            for start in range(0, result.size, _BLOCK):
                with np.errstate(all="ignore"):
                    result[start : start + _BLOCK] = total.by_rule(table[:, start : start + _BLOCK])
        left = np.flatnonzero(~np.isfinite(result) & np.isfinite(table).all(axis=0))
        settle = cache(total.at)
        for place in track(left.tolist(), "Summing over the bootstrap's law"):
            result[place] = settle(*table[:, place].tolist())
        return result.reshape(shape)

    return function


class _Sum:
    def __init__(self, node: BaggingSum, variables: tuple[sp.Symbol, ...]) -> None:
        self.node, self.variables = node, variables
        self.is_tame = _is_tame(node.rate, node.index)
        self.term = _compiled(node.index * node.rate, (*variables, node.index))
        self.counters = [_compiled(x, variables) for x in (node.size, node.draws)]

    def by_rule(self, table: Floats) -> Floats:
        """The sum for each column of values; NaN where the rule cannot vouch for it."""
        result = np.full(table.shape[1], np.nan)
        m, n = (
            np.broadcast_to(np.where((error == 0) | (error < 1e-14 * x), x, np.nan), result.shape)
            for x, error in (counter(table) for counter in self.counters)
        )
        top = np.minimum(m, n)
        valid = (top >= 1) & (m % 1 == 0) & (n % 1 == 0) & (np.maximum(m, n) <= 1e100)
        small = top <= _SMALL
        for method, chosen in (
            (_by_law, valid & small & (m <= MAX_SIZE)),
            (_by_nodes, valid & ~small),
        ):
            if chosen.any():
                columns = table[:, chosen, None]
                result[chosen] = method(
                    lambda j, x=columns: self.term([*x, j]), m[chosen], n[chosen]
                )
        return result / m

    def at(self, *values: float) -> float:
        with numerics.precision(_BITS):
            balls = [numerics.to_ball(exact(value)) for value in values]
            ball = _enclosure(self.node, self.variables)(balls)
            if not ball.is_finite():
                return np.nan
            if ball.rad() < abs(ball) * _TOLERANCE or abs(ball) < _TINY:
                return float(ball)
            return self._by_terms(balls, values)

    def _by_terms(self, balls: list[arb], values: Sequence[float]) -> float:
        sizes, draws = count_ranges(self.node, self.variables, balls)
        spread, term = Spread(sizes, draws), Term.of_sum(self.node, self.variables)
        ends = term.range(balls, (1, spread.top))
        if not (ends and spread.is_single and sizes[0] <= MAX_SIZE):
            return np.nan
        largest = max(map(abs, ends))
        for nats in nats_needed(largest, term.at(balls, spread.centre), 30), _UNDERFLOW_NATS:
            window, outside = spread.window(min(nats, _UNDERFLOW_NATS))
            if window[1] - window[0] > MAX_TERMS or window[1] > 2**53:
                break
            total, doubt = _summed(lambda ks: self.term([*values, ks]), *spread.least, window)
            lost = (outside + 1e-312) * largest + doubt
            if lost < _TOLERANCE * abs(total) or lost + abs(total) < _TINY * sizes[0]:
                return total / sizes[0]
        return np.nan


@lru_cache(maxsize=256)
def _enclosure(node: BaggingSum, variables: tuple[sp.Symbol, ...]) -> Callable[[Any], arb]:
    # Beyond a few hundred terms, the floating-point law is the quicker.
    return sum_balls.compile_sum(node, variables, max_terms=300)


def _compiled(expr: sp.Expr, variables: tuple[sp.Symbol, ...]) -> Callable[[Any], Any]:
    """A function that gives floats and bounds on their errors, and never raises."""
    machine = Machine(ArrayProgram(expr, variables), tracked.ARITHMETIC)

    def function(arrays: Any) -> Any:
        floats = [np.asarray(x, float) for x in arrays]
        errors = [np.where((np.floor(x) == x) & (abs(x) < EXACT), 0, ULP * abs(x)) for x in floats]
        return machine.run(list(zip(floats, errors, strict=True)))

    return function


def _is_tame(expr: sp.Expr, j: sp.Symbol) -> bool:
    """Whether a rate's form rules out poles, kinks and narrow peaks."""
    if expr == j or j not in expr.free_symbols:
        return True
    if isinstance(expr, BaggingSum | PowerSum):
        *inner, size, draws = expr.args
        are_smooth = size == j and (draws - j).is_Integer
        return are_smooth and (not inner or (_is_tame(*inner) and j not in inner[0].free_symbols))
    if expr == (1 - 1 / j) ** j:
        return True
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0):
        return all(_is_tame(part, j) for part in expr.args)
    if isinstance(expr, sp.Pow | sp.log) and not any(x.has(j) for x in expr.args[1:]):
        base = expr.args[0]
        never_cancels = all(x.is_nonnegative for add in base.atoms(sp.Add) for x in add.args)
        return bool(never_cancels and base.is_positive) and _is_tame(base, j)
    return False


def _by_law(term: Callable[..., Any], m: Floats, n: Floats) -> Floats:
    top = np.minimum(m, n)[:, None]
    laws = np.array([_small_law(*pair) for pair in zip(m.tolist(), n.tolist(), strict=True)])
    ks = np.arange(1.0, top.max() + 1)
    total, doubt = _weighted(laws[:, : ks.size], *term(np.minimum(ks, top)))
    return np.where(doubt < _TOLERANCE * abs(total), total, np.nan)


def _weighted(weights: Floats, values: Floats, errors: Floats) -> tuple[Any, Any]:
    """Sums along the last axis, and how far off they may be."""
    doubts = abs(weights) * errors + (_WEIGHT_ERROR * abs(weights) + 1e-320) * abs(values)
    return (weights * values).sum(axis=-1), doubts.sum(axis=-1)


@lru_cache(maxsize=1024)
def _small_law(size: float, draws: float) -> Floats:
    m, n = int(size), int(draws)
    if max(m, n) > _SMALL:
        return probabilities(m, n, np.arange(1, _SMALL + 1))
    sequences = m**n
    return np.array([count / sequences for count in counts(m, n)[1:]] + [0.0] * (_SMALL - m))


def _by_nodes(term: Callable[..., Any], m: Floats, n: Floats) -> Floats:
    mean = -m * np.expm1(n * np.log1p(-1 / m))
    centre, row = np.rint(mean), _scaled_moments(m, n)
    top = np.minimum(m, n)
    step = np.maximum(np.rint(0.8 * np.sqrt(row[2] * top)), 1)
    # From central moments in units of sqrt(top) to moments about the centre in units of the step.
    row = row * (np.sqrt(top) / step) ** np.arange(len(row))[:, None]
    moments = []
    while len(row):
        moments.append(row[0])
        row = (mean - centre) / step * row[:-1] + row[1:]
    weights, coarse = (np.transpose(moments) @ _lagrange(arm) for arm in (_ARM, _ARM - 1))

    nodes = centre[:, None] + step[:, None] * np.arange(-_ARM, _ARM + 1)
    probes = np.column_stack([nodes, np.ones_like(top), top])
    sampled, errors = (np.broadcast_to(x, probes.shape) for x in term(probes))
    values, first, last = sampled[:, :-2], sampled[:, -2], sampled[:, -1]
    total, doubt = _weighted(weights, values, errors[:, :-2])
    slope = (values[:, _ARM + 1] - values[:, _ARM - 1]) / step
    doubt += (
        abs(((weights - coarse) * values).sum(axis=1))
        + 1e-15 * abs(slope * centre)
        # A power steep enough to matter beyond the nodes shows at one end of the support.
        + _TOLERANCE * (1e-100 * abs(first) + 1e-8 * abs(last))
    )
    return np.where(doubt < _TOLERANCE * abs(total), total, np.nan)


@cache
def _lagrange(arm: int) -> Floats:
    """Turns moments into weights on the integers from -arm to arm, padded to the full rule's."""
    powers = fmpq_mat([[x**r for r in range(2 * arm + 1)] for x in range(-arm, arm + 1)])
    inverse = [[int(x.p) / int(x.q) for x in row] for row in powers.inv().tolist()]
    spare = _ARM - arm
    return np.pad(inverse, ((0, 2 * spare), (spare, spare)))


def _scaled_moments(m: Floats, n: Floats) -> Floats:
    """Row r holds the r-th central moment of ``d/sqrt(min(m, n))``."""
    moments = np.empty((2 * _ARM + 1, m.size))
    same = m == n
    if same.any():
        series = np.polynomial.chebyshev.chebval(2 * _SMALL / m[same] - 1, _moment_series())
        series[1::2] /= np.sqrt(m[same])
        moments[:, same] = series
    for place in np.flatnonzero(~same):
        moments[:, place] = _exact_scaled_moments(int(m[place]), int(n[place]))
    return moments


@cache
def _moment_series() -> Floats:
    """For m draws, moment r over ``m**(r//2)`` is analytic in 1/m, so nine sizes determine it."""
    sizes = np.rint(2 * _SMALL / (1 + np.polynomial.chebyshev.chebpts1(9)))
    moments = np.array([_exact_scaled_moments(int(m), int(m)) for m in sizes])
    moments[:, 1::2] *= np.sqrt(sizes)[:, None]
    vandermonde = np.polynomial.chebyshev.chebvander(2 * _SMALL / sizes - 1, sizes.size - 1)
    return np.linalg.solve(vandermonde, moments)


@lru_cache(maxsize=1024)
def _exact_scaled_moments(m: int, n: int) -> list[float]:
    with numerics.precision(64):
        unit = arb(min(m, n)).sqrt()
        return [float(x / unit**r) for r, x in enumerate(central_moment_balls(2 * _ARM, m, n))]


def _summed(term: Callable[[Any], Any], m: int, n: int, window: Range) -> tuple[float, float]:
    """The sum of ``term(k)*P[d = k]`` over a window, and how far off it may be."""
    found = np.zeros(2)
    for start in track(range(window[0], window[1] + 1, _TERMS_AT_ONCE), "Summing the law"):
        ks = np.arange(start, min(start + _TERMS_AT_ONCE, window[1] + 1))
        with np.errstate(all="ignore"):
            found += _weighted(probabilities(m, n, ks), *term(ks))
    return float(found[0]), float(found[1])


def sum_of_callable(rate: Callable[[int], Any], m: int, n: int) -> float:
    """The sum for a Python function of one integer. Nothing can bound it, so it is approximate.

    The function is called on a window that widens until the terms at its ends are negligible. If
    that needs too many calls, it is sampled evenly, and refused if two samples disagree.
    """

    def term(ks: Any) -> Floats:
        return np.array([k * _checked(rate, k) for k in ks.tolist()])

    check_limits(m, n)
    term(np.arange(1, min(m, n, _SMALL) + 1))  # where a rate is most likely to have a pole
    with numerics.precision(_BITS):
        spread = Spread((m, m), (n, n))
        windows = [spread.window(nats)[0] for nats in (40, 200, _UNDERFLOW_NATS)]
    for low, high in [(1, spread.top)] if spread.top <= _TERMS_AT_ONCE // 16 else windows:
        if high - low > MAX_CALLS:
            total = _sampled(term, m, n, low, high)
        else:
            total, _ = _summed(lambda ks: (term(ks), 0), m, n, (low, high))
        ends = np.array([k for k in (low, high) if 1 < k < spread.top], dtype=np.int64)
        if (abs(probabilities(m, n, ends) * term(ends)) * (high - low) <= 1e-13 * abs(total)).all():
            break
    return total / m


def _sampled(term: Callable[[Any], Any], m: int, n: int, low: int, high: int) -> float:
    # Neighbouring strides share no factor, so a periodic rate cannot hide from both.
    totals, shortest = [], (high - low) // _TERMS_AT_ONCE
    for stride in shortest, shortest + 1:
        ks = np.arange(low, high + 1, stride)
        chances = probabilities(m, n, ks)
        totals.append(float(chances @ term(ks) / chances.sum()))
    if abs(totals[0] - totals[1]) > _TOLERANCE * abs(totals[0]):
        raise LimitError(
            f"the rate is not smooth, and summing it at `m` = {m} would take more than "
            f"{MAX_CALLS:,} calls; give it as a formula to get an enclosure"
        )
    return totals[0]


def _checked(rate: Callable[[int], Any], k: int) -> float:
    try:
        value = rate(k)
        number = float(value) if isinstance(value, Real) or hasattr(value, "__float__") else np.nan
    except (ArithmeticError, TypeError, ValueError) as error:
        raise EvaluationError(f"the rate fails at size {k}: {error}") from error
    if not isfinite(number):
        raise EvaluationError(f"the rate at size {k} is {value!r:.40}, not a finite real number")
    return number
