"""Moments of d, as exact expressions and as Arb balls.

All come from the number of points never drawn, z = m - d, whose factorial moments are
``m*(m - 1)*...*(m - j + 1) * (1 - j/m)**n``. The terms cancel to about ``order*log2(m)`` bits.
"""

from functools import cache
from math import comb, isinf
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound import numerics
from symbound.errors import EvaluationError
from symbound.expressions import HeldPower, power

if TYPE_CHECKING:
    from flint import arb

_MAX_WRITTEN_BITS = 40_000


def raw_moment(order: int, m: sp.Expr | int, n: sp.Expr | int) -> sp.Expr:
    """E[d**order]."""
    if order == 0:
        return sp.S.One
    m, n = _expressions(m, n)
    terms = []
    for j in range(order + 1):
        # The weight of z's factorial moment j in (m - z)**order.
        weight = sum(
            (-1) ** i * comb(order, i) * _stirling_row(i)[j] * m ** (order - i)
            for i in range(j, order + 1)
        )
        terms.append(_factorial_moment(j, m, n) * sp.factor_terms(weight) / m)
    return m * sp.Add(*terms)


def central_moment(order: int, m: sp.Expr | int, n: sp.Expr | int) -> sp.Expr:
    """E[(d - E[d])**order]."""
    m, n = _expressions(m, n)
    raised: Any = power
    if m.is_Integer and n.is_Integer:
        # The powers are multiplied together, so write out all of them or none.
        raised = HeldPower if order * n * (m.p - 1).bit_length() > _MAX_WRITTEN_BITS else sp.Pow

    def times_mean(j: int, times: int) -> sp.Expr:
        """Factorial moment j times a power of the first. Held powers do not merge themselves."""
        if j == 1:
            return times_mean(0, times + 1)
        means = m**times * raised(1 - 1 / m, n * times) if times else 1
        return _factorial_moment(j, m, n, raised) * means

    return sp.Add(
        *(
            (-1) ** i * comb(order, i) * weight * times_mean(j, order - i)
            for i in range(order + 1)
            for j, weight in enumerate(_stirling_row(i))
        )
    )


def mean_ball(m: int, n: int) -> "arb":
    """E[d], accurate to Arb's current precision."""
    from flint import arb, ctx

    if min(m, n) == 1:
        return arb(1)
    with numerics.precision(ctx.prec + 16):
        return -m * (n * (arb(-1) / m).log1p()).expm1()


def central_moment_balls(order: int, m: int, n: int) -> list["arb"]:
    """The central moments 0 to ``order``, each accurate to Arb's current precision."""
    from flint import arb, ctx

    if min(m, n) == 1 or order < 2:
        return [arb(1)] + [arb(0)] * order
    tolerance = arb(2) ** -ctx.prec
    bits = ctx.prec + (order + 1) * (m.bit_length() + 2) + n.bit_length() + 16
    while True:
        with numerics.precision(bits):
            moments = _central_moments(order, m, n)
        # An odd moment might vanish, and then has no relative accuracy to reach.
        negligible = moments[2].abs_lower() * tolerance
        if all(x.rad() <= tolerance * x.abs_lower().max(negligible).lower() for x in moments):
            return moments
        bits *= 2


def float_moment(order: int, m: int, n: int, *, central: bool, root: bool = False) -> float:
    """A moment, or its square root, free of cancellation."""
    with numerics.precision(96):
        moments, mean = central_moment_balls(order, m, n), mean_ball(m, n)
        raw = sum(comb(order, i) * each * mean ** (order - i) for i, each in enumerate(moments))
        moment: Any = moments[order] if central else raw
        value = float(moment.sqrt() if root else moment)
    if isinf(value):
        raise EvaluationError("this moment is too large for a float; ask for the exact one")
    return value


def _central_moments(order: int, m: int, n: int) -> list["arb"]:
    from flint import arb

    factorial, falling = [arb(1)], 1
    for j in range(1, order + 1):
        falling *= m - j + 1
        factorial.append(falling * (arb(m - j) / m) ** n if j < m else arb(0))
    # row[j] is E[(d - E[d])**i * z*(z - 1)*...*(z - j + 1)], and d - E[d] = (E[z] - j) - (z - j).
    offsets = [factorial[1] - j for j in range(order)]
    row, moments = factorial, [arb(1)]
    for i in range(order):
        row = [offsets[j] * row[j] - row[j + 1] for j in range(order - i)]
        moments.append(row[0])
    moments[1] = arb(0)
    return moments


def _factorial_moment(j: int, m: sp.Expr, n: sp.Expr, raised: Any = power) -> sp.Expr:
    if j == 0:
        return sp.S.One
    if m.is_Integer and j >= m:
        return sp.S.Zero
    return sp.Mul(*(m - i for i in range(j))) * raised(1 - j / m, n)


@cache
def _stirling_row(i: int) -> tuple[int, ...]:
    """The weights of the falling factorials of z in z**i."""
    if i == 0:
        return (1,)
    above = (0, *_stirling_row(i - 1), 0)
    return tuple(above[j] + j * above[j + 1] for j in range(i + 1))


def _expressions(*values: Any) -> list[sp.Expr]:
    return [value if isinstance(value, sp.Expr) else sp.Integer(value) for value in values]
