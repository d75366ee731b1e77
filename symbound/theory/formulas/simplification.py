"""Tidying that keeps a bound's meaningful terms apart."""

import sympy as sp

from symbound.expressions import BaggingSum
from symbound.expressions.sizes import can_factor, length


def tidy(expr: sp.Expr) -> sp.Expr:
    """Simplify from the leaves up, taking a rewriting only where it is shorter.

    The outermost sum is never merged: its terms are the bias, the sample's part and the seed's.
    """
    return sp.Add(*map(_shortest, sp.Add.make_args(expr)))


def _shortest(expr: sp.Expr) -> sp.Expr:
    if not expr.args or not isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.log | sp.exp):
        return expr
    expr = expr.func(*map(_shortest, expr.args))
    if expr.is_number or _has_vast_power(expr):
        return expr
    candidates = [expr, sp.powsimp(expr), sp.expand_log(expr)]
    if not _has_deviation_term(expr) and not _has_high_power(expr):
        candidates += [sp.expand_mul(expr, deep=False), sp.factor_terms(sp.together(expr))]
        if expr.is_rational_function() and can_factor(expr):
            candidates.append(sp.factor(expr))
    return min(candidates, key=length)


def _has_deviation_term(expr: sp.Expr) -> bool:
    roots = (power for power in expr.atoms(sp.Pow) if power.exp.is_Rational and power.exp.q == 2)
    return expr.has(BaggingSum) or any(not root.base.is_Atom for root in roots)


def _has_vast_power(expr: sp.Expr) -> bool:
    """SymPy would write ``10**(1e10*x)`` as ``(10**1e10)**x``, and multiply that out."""
    numeric = (x for x in expr.atoms(sp.Pow) if x.base.atoms(sp.Number) and not x.exp.is_Number)
    return any(abs(n) > 1000 for power in numeric for n in power.exp.atoms(sp.Rational))


def _has_high_power(expr: sp.Expr) -> bool:
    return any(power.exp.is_Rational and abs(power.exp) > 20 for power in expr.atoms(sp.Pow))
