"""When ``j*rate(j)`` is concave or convex, which is what Jensen's inequality needs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.expressions import BaggingSum, substitute
from symbound.expressions.sizes import can_expand, can_factor

Conditions = tuple[sp.Basic, ...]

_X = sp.Dummy("x", positive=True)


def curvature_needs(node: BaggingSum, sign: int, given: Iterable[sp.Basic]) -> Conditions | None:
    """Conditions on the constants, beyond those given, that make ``sign*j*rate(j)`` concave.

    They suffice, but need not be necessary. None means that no such conditions were found.
    """
    given = tuple(given)
    known = (*given, _X >= 1, node.size >= _X, node.draws >= _X)
    needs = _concave_if(sign * _X, substitute(node.rate, {node.index: _X}), known)
    if needs is None:
        return None
    kept = list(dict.fromkeys(needs))
    for need in kept.copy():
        verdict = numerics.decide(need, given=(*given, *(x for x in kept if x != need)))
        if verdict is False:
            return None
        if verdict:
            kept.remove(need)
    return tuple(kept)


def _proved(condition: sp.Basic, known: Conditions) -> bool:
    return condition is sp.true or numerics.decide(condition, given=known) is True


def _concave_if(weight: sp.Expr, rate: sp.Expr, known: Conditions) -> Conditions | None:
    """Conditions under which ``weight*rate`` is concave."""
    if not rough_part(rate, _X):
        if not all(_proved(base > 0, known) for base in bases(weight, _X) + bases(rate, _X)):
            return None
        second = sp.factor_terms(sp.expand_mul((weight * rate).diff(_X, 2)))
        needs = _nonpositive_if(second, known)
        return () if needs != () and _proved(second <= 0, known) else needs
    rough = [each for each in sp.Mul.make_args(rate) if rough_part(each, _X)]
    if len(rough) > 1:
        return None
    [part] = rough
    weight *= rate / part
    # Sums and minima of concave functions are concave.
    sign = {sp.Min: 1, sp.Max: -1}.get(part.func)
    if part.is_Add or (sign and _proved(sign * weight >= 0, known)):
        return _together(_concave_if(weight, each, known) for each in part.args)
    return None


def _together(parts: Iterable[Conditions | None]) -> Conditions | None:
    needs: Conditions = ()
    for part in parts:
        if part is None:
            return None
        needs += part
    return needs


def _nonpositive_if(expr: sp.Expr, known: Conditions) -> Conditions | None:
    """Conditions under which ``expr <= 0`` for all x >= 1.

    Its numerator is a polynomial in x - 1 and in powers and logarithms, none of them negative. So
    it is enough that no coefficient is positive.
    """
    masks: dict[sp.Expr, sp.Dummy] = {}
    masked = _masked(expr, masks)
    if not all(_proved(x.args[0] >= 1, known) for x in masks if isinstance(x, sp.log)):
        return None
    top, bottom = sp.together(masked).as_numer_denom()
    top = top.xreplace({_X: _X + 1})
    if not (can_expand(top) and _proved(bottom > 0, known)):
        return None
    coefficients: dict[sp.Expr, sp.Expr] = defaultdict(int)
    for term in sp.Add.make_args(sp.expand(top, power_exp=False, power_base=False, log=False)):
        coefficient, monomial = term.as_independent(_X, *masks.values(), as_Add=False)
        coefficients[monomial] += coefficient
    return _together(_at_most_zero(each, known) for each in coefficients.values())


def _masked(expr: sp.Expr, masks: dict[sp.Expr, sp.Dummy]) -> sp.Expr:
    """A rational function of x and of symbols that stand for its other functions."""
    if expr == _X or not expr.has(_X):
        return expr
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return expr.func(*(_masked(each, masks) for each in expr.args))
    if expr.is_Pow and (whole := sp.floor(expr.exp.as_coeff_Add()[0])):
        return _masked(expr.base, masks) ** whole * _masked(expr.base ** (expr.exp - whole), masks)
    sign = "nonnegative" if isinstance(expr, sp.log) else "positive"
    return masks.setdefault(expr, sp.Dummy(**{sign: True}))


def _at_most_zero(constant: sp.Expr, known: Conditions) -> Conditions | None:
    """The condition ``constant <= 0``, less the factors whose sign is known."""
    sign, open_factors = 1, []
    for factor in sp.Mul.make_args(sp.factor(constant) if can_factor(constant) else constant):
        if _proved(sp.Ge(factor, 0, evaluate=False), known):
            continue
        if _proved(sp.Le(factor, 0, evaluate=False), known):
            sign = -sign
        else:
            open_factors.append(factor)
    if not open_factors:
        return () if sign < 0 or constant == 0 else None
    number, rest = sp.Mul(*open_factors).as_coeff_Add()
    if rest.could_extract_minus_sign():
        sign, number, rest = -sign, -number, -rest
    scale, rest = rest.primitive()
    return ((sp.Le if sign > 0 else sp.Ge)(rest, -number / scale, evaluate=False),)


def rough_part(expr: sp.Expr, x: sp.Symbol, smooth: Any = ()) -> sp.Expr | None:
    """A part that depends on x other than by arithmetic, powers, exp, log and ``smooth``."""
    if expr == x or x not in expr.free_symbols:
        return None
    kinds: Any = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, *smooth)
    if not isinstance(expr, kinds):
        return expr
    return next((found for each in expr.args if (found := rough_part(each, x, smooth))), None)


def bases(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """What must stay positive for a formula to be smooth in x."""
    powers = [p for p in expr.atoms(sp.Pow) if not (p.exp.is_Integer and p.exp > 0)]
    return [part.args[0] for part in (*powers, *expr.atoms(sp.log)) if part.has(x)]
