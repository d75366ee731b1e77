"""Proofs that a formula only rises, or only falls, with one of its parts."""

import math
from collections.abc import Iterable
from functools import lru_cache

import sympy as sp

from symbound.expressions import BaggingSum, BinomialLimit, HeldPower
from symbound.expressions.functions import DIRECTIONS
from symbound.numerics.proofs.prover import Prover, Unproved, facts_in
from symbound.numerics.proofs.rewrites import slope_sign

_NONDECREASING = (sp.Add, sp.Min, sp.Max, sp.exp, sp.log, sp.floor, sp.ceiling)


def monotonicity(expr: sp.Expr, atom: sp.Expr, given: Iterable[sp.Basic] = ()) -> int | None:
    """1, -1 or 0 if ``expr`` is proved nondecreasing, nonincreasing or constant in ``atom``.

    The claim is about any two points in the domains that meet the ``given`` conditions, differ
    only in ``atom``, and give ``expr`` a value. A call such as ``beta(m)`` varies on its own;
    the function ``beta`` itself stands for all its calls at once.
    """
    return _monotonicity(expr, atom, tuple(given))


@lru_cache(maxsize=4096)
def _monotonicity(expr: sp.Expr, atom: sp.Expr, given: tuple[sp.Basic, ...]) -> int | None:
    try:
        return _direction(Prover(facts_in(given), where_defined=True), expr, atom)
    except Unproved:
        return None


def _direction(prover: Prover, expr: sp.Expr, atom: sp.Expr) -> int | None:
    if not expr.has(atom):
        return 0
    if not any(part.has(atom) for part in expr.args):
        return 1 if atom in (expr, expr.func) else None
    direction = 0
    for known, part, effect in _parts(prover, expr, atom):
        if not part.has(atom):
            continue
        inner = None if effect is None else _direction(known, part, atom)
        if inner is None or effect is None or inner * effect * direction < 0:
            return slope_sign(prover, expr, atom)
        direction = direction or inner * effect
    return direction


def _parts(
    prover: Prover, expr: sp.Expr, atom: sp.Expr
) -> Iterable[tuple[Prover, sp.Expr, int | None]]:
    """Each part of ``expr``, and whether ``expr`` rises (1) or falls (-1) when it alone rises."""
    if isinstance(expr, BaggingSum):
        sizes = [(prover, size, None) for size in (expr.size, expr.draws)]
        return [(prover.inside(expr), expr.rate, 1), *sizes]
    if isinstance(expr, sp.Piecewise) and not any(piece.cond.has(atom) for piece in expr.args):
        return [(known, piece, 1) for known, piece in prover.pieces(expr)]
    return [
        (prover, part, _effect(prover, expr, place))
        for place, part in enumerate(expr.args)
        if part.has(atom)
    ]


def _effect(prover: Prover, expr: sp.Expr, place: int) -> int | None:
    if isinstance(expr, _NONDECREASING):
        return 1
    if expr.func in DIRECTIONS:
        return DIRECTIONS[expr.func]
    if expr.is_Mul:
        others = (factor for at, factor in enumerate(expr.args) if at != place)
        return math.prod(prover.sign(factor) or 0 for factor in others) or None
    if isinstance(expr, sp.Pow | HeldPower):
        return (
            _effect_of_exponent(prover, expr.args[0])
            if place
            else _effect_of_base(prover, *expr.args)
        )
    if isinstance(expr, sp.Abs):
        return prover.sign(expr.args[0])
    if isinstance(expr, sp.LambertW) and len(expr.args) == 1:
        return 1
    if isinstance(expr, sp.factorial) and prover.proves(expr.args[0] - 1):
        return 1
    return (1, -1, -1)[place] if isinstance(expr, BinomialLimit) else None


def _effect_of_base(prover: Prover, base: sp.Expr, exponent: sp.Expr) -> int | None:
    if exponent.is_Rational and not exponent.is_Integer:
        return prover.sign(exponent)
    if exponent.is_Integer and exponent.p > 0 and exponent.p % 2:
        return 1
    side = prover.sign(base)
    if side == -1 and exponent.is_Integer:
        return -1 if exponent.p % 2 or exponent.p > 0 else 1
    return prover.sign(exponent) if side == 1 else None


def _effect_of_exponent(prover: Prover, base: sp.Expr) -> int | None:
    return prover.sign(base - 1) if prover.proves(base) else None
