"""Exact evaluation for points such as ``floor(log(8)/log(2))``, where no precision is enough.

SymPy settles ``floor``, ``Min`` and comparisons by floating-point estimates. Here each is settled
by a proved sign, and only identities of algebra are left to SymPy.
"""

from typing import Any

import sympy as sp

from symbound.errors import LimitError
from symbound.expressions import BaggingSum, HeldPower, power, substitute
from symbound.expressions.building import build
from symbound.numerics.arithmetic.balls import precision
from symbound.numerics.arithmetic.compiled import to_ball
from symbound.numerics.program import Point, as_expr

MAX_BITS = 16_384
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
_MAX_EXPANDED_POWER = 16


class Undefined(Exception):
    """The formula is proved to have no real value at this point."""


class Unsettled(Exception):
    """Two numbers can be proved neither equal nor different."""


def exact_value(expr: sp.Basic, point: Point) -> sp.Expr:
    """The value at a point, free of jumps and pieces, and rational if it is seen to be."""
    value = _settle(expr, point)
    plain = _normal_form(value)
    return plain if plain.is_Rational else value


def _settle(expr: sp.Basic, point: Point) -> sp.Expr:
    if not expr.args:
        return _settle_atom(expr, point)
    if isinstance(expr, sp.logic.boolalg.Boolean):
        return sp.Integer(int(_holds(expr, point)))
    if isinstance(expr, BaggingSum | sp.Sum):
        return substitute(expr, {x: as_expr(point[x]) for x in expr.free_symbols if x in point})
    if isinstance(expr, sp.Piecewise):
        reached = (piece for piece, condition in expr.args if _settle(condition, point))
        return _settle(next(reached, sp.nan), point)
    return _apply(expr.func, [_settle(arg, point) for arg in expr.args])


def _settle_atom(expr: sp.Basic, point: Point) -> sp.Expr:
    if expr in point:
        return _settle(as_expr(point[expr]), {})
    if expr in (sp.true, sp.false):
        return sp.Integer(int(bool(expr)))
    if not expr.is_real:
        raise Undefined
    return as_expr(expr)


def _holds(condition: sp.Basic, point: Point) -> bool:
    if isinstance(condition, sp.Contains):
        value = _settle(condition.args[0], point)
        return _sign(value - _floor(value)) == 0
    if condition.is_Relational:
        difference = _settle(condition.lhs, point) - _settle(condition.rhs, point)
        return _sign(difference) in _SIGNS[condition.rel_op]
    parts = (bool(_settle(part, point)) for part in condition.args)
    if isinstance(condition, sp.And | sp.Or):
        return all(parts) if isinstance(condition, sp.And) else any(parts)
    return bool(condition.func(*parts))


def _apply(function: Any, args: list[sp.Expr]) -> sp.Expr:
    first = args[0]
    if function in (sp.Add, sp.Mul):
        return function(*args)
    if issubclass(function, sp.Pow | HeldPower):
        return _power(*args)
    if function in (sp.floor, sp.ceiling):
        return _floor(first) if function is sp.floor else -_floor(-first)
    if function in (sp.Min, sp.Max):
        for other in args[1:]:
            first = other if (_sign(other - first) > 0) == (function is sp.Max) else first
        return first
    if function is sp.Abs:
        return _sign(first) * first
    if function is sp.log and _sign(first) <= 0:
        raise Undefined
    try:
        value = build(function, *args)
    except LimitError:  # as for a tower of exponentials, which balls may still enclose
        raise Unsettled from None
    return value if value.args else _settle_atom(value, {})


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    sign = _sign(base)
    if sign == 0:
        if (exponent_sign := _sign(exponent)) < 0:
            raise Undefined
        return sp.Integer(1 - exponent_sign)
    if sign < 0:
        whole = _floor(exponent)
        if _sign(exponent - whole):
            raise Undefined
        exponent = whole
    return power(base, exponent)


def _floor(value: sp.Expr) -> sp.Expr:
    if value.is_Rational:
        return sp.Integer(value.p // value.q)
    for bits in (128, 2048, MAX_BITS):
        with precision(bits):
            ball = to_ball(value)
            if ball.is_finite() and ball.rad() < 0.25 and abs(ball) < 2**bits:
                nearest = int((ball.mid() + 0.5).mid().floor().unique_fmpz())
                return sp.Integer(nearest - (_sign(value - nearest) < 0))
    raise Unsettled


def _sign(value: sp.Expr) -> int:
    for bits in (128, 2048, MAX_BITS):
        if value.is_Rational:
            return (value.p > 0) - (value.p < 0)
        with precision(bits):
            ball = to_ball(value)
        if ball != 0 and ball.is_finite():
            return 1 if ball > 0 else -1
        if bits == 128 and (plain := _normal_form(value)).is_Rational:
            value = plain
        elif value.has(BaggingSum, sp.Sum):
            break
    raise Unsettled


def _normal_form(value: sp.Expr) -> sp.Expr:
    """Logarithms split over prime factors and products multiplied out, so that equals cancel."""
    if value.is_Rational or value.has(BaggingSum, sp.Sum):
        return value
    value = sp.expand_log(value).replace(
        lambda x: isinstance(x, sp.log) and x.args[0].is_Rational, _split_logarithm
    )
    exponents = (x.exp for x in value.atoms(sp.Pow) if x.base.is_Add)
    if not all(x.is_Rational and abs(x) <= _MAX_EXPANDED_POWER for x in exponents):
        return value
    top, bottom = (sp.expand(x, log=False) for x in value.as_numer_denom())
    return sp.factor_terms(top) / sp.factor_terms(bottom)


def _split_logarithm(logarithm: sp.Expr) -> sp.Expr:
    factors = sp.factorrat(logarithm.args[0], limit=1000, use_rho=False, use_pm1=False)
    return sp.Add(*(count * sp.log(factor) for factor, count in factors.items()))
