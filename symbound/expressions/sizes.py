"""The size of an expression. Unlike a clock, it limits work alike on every machine."""

from math import comb, prod

import sympy as sp

_MAX_TERMS = 200
_MAX_DEGREE = 20


def length(expr: sp.Basic) -> int:
    """The number of parts, with each repeat counted, and a long fraction by its 64-bit words."""
    if expr.is_Rational:
        return 1 + (expr.p.bit_length() + expr.q.bit_length()) // 64
    return 1 + sum(map(length, expr.args))


def can_expand(expr: sp.Basic) -> bool:
    """Whether every part stays short when it is multiplied out."""
    return _terms(expr) <= _MAX_TERMS


def can_factor(expr: sp.Basic) -> bool:
    """Whether SymPy can factorise this quickly.

    It multiplies out, and then seeks a prime longer than the coefficients.
    """
    return can_expand(expr) and all(length(each) <= 4 for each in expr.atoms(sp.Rational))


def has_high_power(expr: sp.Basic) -> bool:
    """Whether a dense polynomial would be long, though the formula may have few terms."""
    return any(x.exp.is_Rational and abs(x.exp) > _MAX_DEGREE for x in expr.atoms(sp.Pow))


def _terms(expr: sp.Basic) -> int:
    counts = list(map(_terms, expr.args))
    if max(counts, default=1) > _MAX_TERMS:
        return _MAX_TERMS + 1
    if expr.is_Add or expr.is_Mul:
        return sum(counts) if expr.is_Add else prod(counts)
    if expr.is_Pow and expr.exp.is_Rational:
        # A high power counts for more, since their coefficients are long too.
        times = min(abs(expr.exp.p) // expr.exp.q, _MAX_TERMS)
        return comb(times + counts[0] - 1, times) * (1 if counts[0] == 1 or times <= 8 else times)
    return 1
