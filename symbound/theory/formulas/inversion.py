"""Solving an equation for a symbol by undoing one operation at a time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from symbound import numerics
from symbound.expressions.sizes import can_expand

# Whether a condition is proved, given some others.
Proof = Callable[[sp.Basic, Sequence[sp.Basic]], bool]


def _proved(condition: sp.Basic, given: Sequence[sp.Basic] = ()) -> bool:
    # SymPy's own is_positive can take minutes over a sum with logarithms.
    return bool(numerics.decide(condition, given=given))


class Solution(NamedTuple):
    """Where every one of ``positive`` is so, ``value`` solves the equation."""

    value: sp.Expr
    positive: tuple[sp.Expr, ...]

    def conditions(self, proved: Proof = _proved) -> tuple[sp.Basic, ...]:
        """What is not already sure, for this to be a solution and a positive one."""
        found: list[sp.Basic] = []

        def is_positive(expr: sp.Expr) -> bool:
            return proved(sp.Gt(expr, 0, evaluate=False), found)

        for expr in (*self.positive, self.value):
            if not is_positive(part := _deciding_part(expr, is_positive)):
                terms = sp.Add.make_args(part)
                taken = sp.Add(*(-term for term in terms if term.could_extract_minus_sign()))
                found.append(sp.Gt(part + taken, taken, evaluate=False))
        return tuple(found)


class _Undone(NamedTuple):
    """The next expression inwards, what it must equal, and what must be positive for that."""

    inner: sp.Expr
    target: sp.Expr
    positive: sp.Expr = sp.S.One


def isolate(expr: sp.Expr, unknown: sp.Symbol, target: sp.Expr) -> Solution | None:
    """Solve ``expr == target`` for an unknown in one place, a linear fraction or a quadratic."""
    if expr == unknown:
        return Solution(target, ())
    undone = _undo(expr, unknown, target) if expr.has(unknown) else None
    if undone is None or undone.target.has(sp.zoo, sp.nan, sp.I):
        return None
    if (solution := isolate(undone.inner, unknown, undone.target)) is None:
        return None
    return Solution(solution.value, (undone.positive, *solution.positive))


def _deciding_part(expr: sp.Expr, is_positive: Callable[[sp.Expr], bool]) -> sp.Expr:
    """What is left of ``expr > 0`` without the factors and roots that cannot change it."""
    factors = [each for each in sp.Mul.make_args(expr) if not is_positive(each)]
    if len(factors) == 1 and factors[0].is_Pow and factors[0].exp in (-1, sp.S.Half, -sp.S.Half):
        return _deciding_part(factors[0].base, is_positive)
    return sp.Mul(*factors)


def grouped(expr: sp.Expr, unknown: sp.Symbol) -> sp.Expr:
    """``expr`` as a sum with one term for each way in which it depends on the unknown."""
    return sp.Add(*(weight * part for part, weight in _weights(expr, unknown).items()))


def _weights(expr: sp.Expr, unknown: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
    weight, part = expr.as_independent(unknown, as_Add=False)
    if not (part.is_Add and part.has(unknown)):
        return {part: weight}
    totals: dict[sp.Expr, sp.Expr] = {}
    for term in part.args:
        for inner, inner_weight in _weights(term, unknown).items():
            totals[inner] = totals.get(inner, 0) + inner_weight
    return {inner: weight * total for inner, total in totals.items()}


def _undo(expr: sp.Expr, unknown: sp.Symbol, target: sp.Expr) -> _Undone | None:
    scale, part = expr.as_independent(unknown, as_Add=False)
    if isinstance(part, sp.exp) and _proved(sp.Gt(scale, 0, evaluate=False)):
        if part.exp.could_extract_minus_sign():  # log(2/delta) reads better than -log(delta/2)
            return _Undone(-part.exp, sp.log(scale / target), target)
        return _Undone(part.exp, sp.log(target / scale), target)
    if scale != 1:
        return _Undone(part, target / scale)
    if expr.is_Add:
        rest, part = expr.as_independent(unknown, as_Add=True)
        return _Undone(part, target - rest) if rest != 0 else _undo_sum(expr, unknown, target)
    if expr.is_Mul:
        if all(abs(factor.as_base_exp()[1]) == sp.S.Half for factor in expr.args):
            return _Undone(sp.Mul(*(factor**2 for factor in expr.args)), target**2, target)
        return _undo_fraction(expr, unknown, target)
    if isinstance(expr, sp.log):
        return _Undone(expr.args[0], sp.exp(target))
    if isinstance(expr, sp.Pow) and not expr.exp.has(unknown):
        return _Undone(expr.base, target ** (1 / expr.exp), target)
    if isinstance(expr, sp.Pow) and not expr.base.has(unknown):
        return _Undone(expr.exp, sp.log(target) / sp.log(expr.base), target)
    return None


def _undo_sum(expr: sp.Expr, unknown: sp.Symbol, target: sp.Expr) -> _Undone | None:
    """For a sum with the unknown in every term."""
    weights = _weights(expr, unknown)
    if sp.S.One in weights:
        return _Undone(grouped(expr, unknown) - weights[sp.S.One], target - weights[sp.S.One])
    if len(weights) == 1:
        [(part, weight)] = weights.items()
        return _Undone(part, target / weight)
    for part, b in weights.items():
        if len(weights) == 2 and (a := weights.get(part**2)) is not None:
            # The root of a*u**2 + b*u = target that stays finite as a tends to zero.
            root = 2 * target / (b + sp.sqrt(b**2 + 4 * a * target))
            if all(_proved(sp.Ge(weight, 0, evaluate=False)) for weight in (a, b)):
                return _Undone(part, root, target)
    return _undo_fraction(expr, unknown, target)


def _undo_fraction(expr: sp.Expr, unknown: sp.Symbol, target: sp.Expr) -> _Undone | None:
    if not (expr.is_rational_function(unknown) and can_expand(expr)):
        return None
    top, bottom = (part.as_poly(unknown) for part in sp.together(expr).as_numer_denom())
    if top is None or bottom is None or max(top.degree(), bottom.degree()) != 1:
        return None
    (a, b), (c, d) = ([part.nth(1), part.nth(0)] for part in (top, bottom))
    if sp.expand(a * d - b * c) == 0:
        return None  # the unknown cancels
    above, below = b - d * target, c * target - a
    if below.could_extract_minus_sign() and above.could_extract_minus_sign():
        above, below = -above, -below
    return _Undone(unknown, above / below)
