"""Formulas near the bagging sum: the 0.632 rule, Jensen's bounds and the asymptotic expansion."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from math import factorial
from typing import Literal, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound import numerics
from symbound.arguments import read_integer
from symbound.bootstrap.sums.closed_forms import MAX_DEGREE, replace_sums
from symbound.bootstrap.sums.curvature import Conditions, bases, curvature_needs, rough_part
from symbound.errors import LimitError, UndecidedError
from symbound.expressions import BaggingSum, HeldPower, power, substitute
from symbound.expressions.nodes import PowerSum
from symbound.printing.decimals import ROUGH_SHARE

MAX_TERMS = 8

Side = Literal["upper", "lower", "exact"]


def rule_of_thumb(expr: sp.Expr) -> sp.Expr:
    """Take every bag to hold the share 0.632 of the points, or ``1 - exp(-draws/size)``.

    A sum that has already closed gets the same treatment through its powers and power sums.
    """
    expr = replace_sums(expr, _at_typical_share)
    parts = expr.atoms(sp.Pow, HeldPower, PowerSum)
    return substitute(expr, {x: limit for x in parts if (limit := _limit_of(x)) is not None})


def _share(ratio: sp.Expr) -> sp.Expr:
    return ROUGH_SHARE if ratio == 1 else 1 - sp.exp(-ratio)


def _at_typical_share(node: BaggingSum) -> sp.Expr:
    rate, size, draws = map(rule_of_thumb, (node.rate, node.size, node.draws))
    return _at_share(rate, node.index, size, _share(draws / size))


def _at_share(rate: sp.Expr, index: sp.Symbol, size: sp.Expr, share: sp.Expr) -> sp.Expr:
    """``share*rate(share*size)``, with the powers of the share gathered."""
    q = sp.Dummy("q", positive=True)
    value = q * substitute(rate, {index: q * size})
    if not share.is_Rational:
        spread = value.replace(
            lambda x: x.is_Pow and q in sp.Mul.make_args(x.base),
            lambda x: q**x.exp * power(x.base / q, x.exp),
        )
        terms = (q * each for each in sp.Add.make_args(spread / q))
        value = sp.Add(*(sp.powsimp(each, combine="exp") for each in terms))
    return substitute(value, {q: share})


def _limit_of(part: sp.Expr) -> sp.Expr | None:
    if isinstance(part, PowerSum):
        # These make the rule exact for 1/(j + 1) and for 1/j**2.
        size, exponent = part.args
        if exponent == size:
            return (size + 1) / (ROUGH_SHARE * size + 1)
        return 1 / _share((exponent + 1) / size)
    base, draws = part.args
    if not (base.is_Add or isinstance(part, HeldPower)) or not draws.is_integer:
        return None
    missed, size = (1 - base).as_numer_denom()
    if not (missed.is_Integer and missed > 0 and size.is_integer and size != 1):
        return None
    ratio = missed * draws / size
    if ratio.is_Integer and 0 < ratio <= MAX_DEGREE + 1:
        return (1 - ROUGH_SHARE) ** ratio
    return None if draws.is_number or size.is_number else sp.exp(-ratio)


class Jensen(NamedTuple):
    """A bound on a sum, the side on which it lies, and what it needs of the constants."""

    bound: sp.Expr
    side: Side
    needs: Conditions


def jensen(node: BaggingSum, given: Iterable[sp.Basic] = ()) -> list[Jensen]:
    """``q*rate(q*size)``, with q the mean share of distinct points, on each side that it can take.

    The side follows from the curvature of ``j*rate(j)``. If the symbols' domains and what is
    ``given`` prove that, there is one answer, which needs nothing. Otherwise the upper comes first.
    """
    given = tuple(given)
    concave, convex = (curvature_needs(node, sign, given) for sign in (1, -1))
    if concave is None and convex is None:
        raise UndecidedError(
            "Jensen's inequality needs j*rate(j) to be concave or convex from 1 to the size, "
            "and neither could be proved"
        )
    bound = _at_share(node.rate, node.index, node.size, 1 - power(1 - 1 / node.size, node.draws))
    if concave == convex == ():
        return [Jensen(bound, "exact", ())]
    sides: dict[Side, Conditions | None] = {"upper": concave, "lower": convex}
    found = [Jensen(bound, side, needs) for side, needs in sides.items() if needs is not None]
    return [each for each in found if not each.needs] or found


def expansion(node: BaggingSum, order: int) -> sp.Expr:
    """The first ``order`` terms of the sum for a large size, each smaller by a factor 1/size.

    They come from Taylor's series of ``j*rate(j)`` about ``(1 - exp(-draws/size))*size``. An
    undefined rate is taken to have derivatives that fall as a power's do.
    """
    if (order := read_integer(order, "order")) > MAX_TERMS:
        raise LimitError(f"an expansion has at most {MAX_TERMS} terms")
    j, q = sp.Dummy("j", positive=True), sp.Dummy("q", positive=True)
    rate, size = substitute(node.rate, {node.index: j}), node.size
    _require_power_like(rate, j)
    ratio = _ratio(node)
    unseen = sp.exp(-ratio)

    # j**(r - 1) times the r-th derivative of j*rate(j), by Leibniz's rule.
    scaled = [rate]
    derivative = rate
    for r in range(1, 2 * order - 1):
        before, derivative = derivative, sp.expand_mul(derivative.diff(j))
        scaled.append(sp.expand_mul(j**r * derivative + r * j ** (r - 1) * before))

    terms = [_at_share(rate, j, size, 1 - unseen)]
    moments = _moment_coefficients(order)
    for k in range(1, order):
        weights: dict[sp.Expr, sp.Expr] = defaultdict(int)
        for r, row in enumerate(moments):
            weight = row[k](ratio, 1 - q) * q ** (2 * k - r) / factorial(r)
            for part in sp.Add.make_args(scaled[r]):
                constant, shape = sp.powsimp(part).as_independent(j, as_Add=False)
                weights[shape] += constant * weight
        for shape, weight in weights.items():
            moved = sp.expand_power_base(shape.subs(j, q * size), deep=False)
            share, constants = _tidied(weight, q, unseen)
            scale = sp.powsimp(share * q ** (1 - 2 * k) * moved / size**k, combine="exp")
            terms += [constant * scale.subs(q, 1 - unseen) for constant in constants]
    return sp.Add(*terms)


def _tidied(weight: sp.Expr, q: sp.Symbol, unseen: sp.Expr) -> tuple[sp.Expr, list[sp.Expr]]:
    """A polynomial in q, as a power of q times a sum of terms in ``unseen = 1 - q``."""
    factors = sp.Mul.make_args(sp.factor(weight))
    share = sp.Mul(*(x for x in factors if x.as_base_exp()[0] == q))
    plain = sp.Mul(*(x for x in factors if not x.has(q)))
    y = sp.Dummy()
    others = (x for x in factors if x.has(q) and x.as_base_exp()[0] != q)
    rest = sp.Poly(sp.Mul(*others).subs(q, 1 - y), y)
    if all(part.exp <= 2 for c in rest.coeffs() for part in c.atoms(sp.Pow) if part.exp.is_Integer):
        return share, [plain * rest.as_expr().subs(y, unseen)]
    # To learn the sign of a polynomial with exp(-1) in it, SymPy would solve it in radicals.
    return share, [plain * sp.factor(c) * unseen**i for (i,), c in rest.terms()]


def _require_power_like(rate: sp.Expr, j: sp.Symbol) -> None:
    if part := rough_part(rate, j, (AppliedUndef,)):
        raise UndecidedError(f"an expansion needs a smooth rate, and {part.func.__name__} is not")
    if any(part.exp.has(j) for part in rate.atoms(sp.Pow, sp.exp)):
        raise UndecidedError("an expansion needs a rate whose exponents do not depend on the size")
    known = (j >= 1,)
    for base in bases(rate, j):
        if not (base.is_positive or numerics.decide(base > 0, given=known) is True):
            raise UndecidedError("an expansion needs a rate that is proved to have no pole")


def _ratio(node: BaggingSum) -> sp.Expr:
    """draws/size, which must settle. The expansion is uniform in it, so it need not be constant."""
    size, draws = (
        x.replace(sp.floor, sp.Id).replace(sp.ceiling, sp.Id) for x in (node.size, node.draws)
    )
    for name in size.free_symbols:
        slope = sp.cancel(draws.diff(name) / size.diff(name))
        if slope.has(name) or not slope.is_positive:
            raise UndecidedError("an expansion needs draws in proportion to the size")
    return node.draws / node.size


@cache
def _moment_coefficients(order: int) -> list[list[sp.Lambda]]:
    """[r][k]: the coefficient of size**-k in E[(d/size - 1 + y)**r], given x and y = exp(-x).

    x is draws/size. The recurrence is the one for central moments, on series in 1/size.
    """
    from sympy.polys.ring_series import rs_exp, rs_mul

    series, step, x, y = sp.ring("step, x, y", sp.QQ)
    row, falling = [], series.one
    for r in range(2 * order - 1):
        exponent = sum((-x * r**k * step ** (k - 1) / k for k in range(2, order + 1)), series.zero)
        correction = rs_exp(exponent, step, order) if exponent else series.one
        row.append(rs_mul(falling, y**r * correction, step, order))
        falling = rs_mul(falling, 1 - r * step, step, order)
    moments = []
    while row:
        parts = (row[0].coeff_wrt(step, k).as_expr() for k in range(order))
        moments.append([sp.Lambda(series.symbols[1:], part) for part in parts])
        row = [rs_mul(y - r * step, row[r], step, order) - row[r + 1] for r in range(len(row) - 1)]
    return moments
