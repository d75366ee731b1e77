"""Exact closed forms of the bagging sum.

The sum is E[g(d)]/m with g(j) = j*rate(j). It closes when g is a polynomial plus multiples of 1/j
and 1/(j + 1), because the moments of d are known, and with m points and n draws

    E[1/d]       = PowerSum(m, n - 1)/m,      the chance that the first draw is the largest;
    E[1/(d + 1)] = PowerSum(m, n)/(m + 1),    from C(m, k)/(k + 1) = C(m + 1, k + 1)/(m + 1).
"""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp

from symbound.bootstrap.law.exact import counts
from symbound.bootstrap.law.moments import raw_moment
from symbound.errors import EvaluationError
from symbound.expressions import BaggingSum, substitute
from symbound.expressions.nodes import PowerSum

MAX_DEGREE = 40
MAX_ENUMERATED_SIZE = 30


def close_sums(expr: sp.Expr) -> sp.Expr:
    """Rewrite each bagging sum in closed form where it has one; else take its constants outside."""
    return replace_sums(expr, _close)


def replace_sums(expr: sp.Expr, rewrite: Callable[[BaggingSum], sp.Expr]) -> sp.Expr:
    """Replace the outermost sums. It is up to ``rewrite`` to look inside them."""
    if not expr.has(BaggingSum):
        return expr
    return substitute(expr, {node: rewrite(node) for node in outermost_sums(expr)})


def outermost_sums(expr: sp.Basic) -> list[BaggingSum]:
    if isinstance(expr, BaggingSum):
        return [expr]
    return list(dict.fromkeys(total for arg in expr.args for total in outermost_sums(arg)))


@lru_cache(maxsize=1024)
def _close(node: BaggingSum) -> sp.Expr:
    j = node.index
    rate, size, draws = map(close_sums, (node.rate, node.size, node.draws))
    if substitute(rate, {j: sp.S.One}).has(sp.zoo, sp.nan):
        raise EvaluationError(
            "the rate in a bagging sum has no finite value at size 1, "
            "and a bag may hold only one distinct point"
        )
    if rate.is_Add:
        rate = _with_common_factors_out(rate, j)
    constant, rate = rate.as_independent(j, as_Add=False)
    for method in (_by_partial_fractions, _by_enumeration):
        if (closed := method(rate, j, size, draws)) is not None:
            return constant * closed
    return constant * BaggingSum(rate, j, size, draws)


def _with_common_factors_out(rate: sp.Add, j: sp.Symbol) -> sp.Expr:
    common = set.intersection(*(set(sp.Mul.make_args(term)) for term in rate.args))
    constant = sp.Mul(*(each for each in common if not each.has(j) and not each.is_Number))
    return constant * sp.Add(*(term / constant for term in rate.args))


def _by_partial_fractions(rate: sp.Expr, j: sp.Symbol, m: sp.Expr, n: sp.Expr) -> sp.Expr | None:
    if _degree(rate, j) > MAX_DEGREE:
        return None
    masks: dict[sp.Expr, sp.Dummy] = {}
    top, bottom = (
        sp.Poly(part, j, field=True) for part in _masked(j * rate, j, masks).as_numer_denom()
    )
    poles = sp.Poly(j * (j + 1), j)
    if bottom.is_zero:
        return None
    numerator, left_over = (top * poles).div(bottom)
    if not left_over.is_zero:
        return None
    terms = [
        (numerator.eval(0), PowerSum(m, n - 1) / m**2),
        (-numerator.eval(-1), PowerSum(m, n) / (m * (m + 1))),
        *((weight, _moment_over_size(r, m, n)) for (r,), weight in numerator.quo(poles).terms()),
    ]
    unmask = {mask: hidden for hidden, mask in masks.items()}
    return sp.Add(*(substitute(sp.factor_terms(weight), unmask) * mean for weight, mean in terms))


def _degree(expr: sp.Expr, j: sp.Symbol) -> float:
    """At least the degree of the numerator and of the denominator; infinite if not rational."""
    if not expr.has(j):
        return 0
    if expr == j:
        return 1
    if expr.is_Add and expr.is_polynomial(j):
        return max(_degree(term, j) for term in expr.args)
    if expr.is_Add or expr.is_Mul:
        return sum(_degree(part, j) for part in expr.args)
    if expr.is_Pow and expr.exp.is_Integer:
        return _degree(expr.base, j) * min(abs(int(expr.exp)), MAX_DEGREE + 1)
    return float("inf")


def _masked(expr: sp.Expr, j: sp.Symbol, masks: dict[sp.Expr, sp.Dummy]) -> sp.Expr:
    """Hide compound constants behind symbols, so that they are not multiplied out."""
    if expr.is_Rational or expr.is_Symbol:
        return expr
    if expr.is_Mul or expr.has(j):
        return expr.func(*(_masked(part, j, masks) for part in expr.args))
    return masks.setdefault(expr, sp.Dummy())


def _moment_over_size(order: int, m: sp.Expr, n: sp.Expr) -> sp.Expr:
    return sp.Add(*(term / m for term in sp.Add.make_args(raw_moment(order, m, n))))


def _by_enumeration(rate: sp.Expr, j: sp.Symbol, m: sp.Expr, n: sp.Expr) -> sp.Expr | None:
    """The value at a small size, if it is rational."""
    if not all(each.is_Integer and 1 <= each <= MAX_ENUMERATED_SIZE for each in (m, n)):
        return None
    total = sp.S.Zero
    for k, count in enumerate(counts(int(m), int(n))):
        if count:
            value = close_sums(substitute(rate, {j: sp.Integer(k)}))
            if not value.is_Rational:
                return None
            total += k * value * int(count)
    return total / m ** (n + 1)
