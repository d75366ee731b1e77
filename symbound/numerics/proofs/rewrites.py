"""Ways to reduce "expr > 0" or "expr >= 0" to easier goals, for an expr known to be defined."""

import math
from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import product
from operator import mul
from typing import Any

import sympy as sp

from symbound.expressions import BaggingSum, HeldPower, power, substitute
from symbound.expressions.functions import DIRECTIONS, KEEP_SIGN
from symbound.numerics.program import as_expr, variables_of
from symbound.numerics.proofs.prover import KnownSign, Prover, Unproved

_SMOOTH = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, *DIRECTIONS)
_RISING = (sp.log, sp.exp, *(node for node, way in DIRECTIONS.items() if way > 0))
_MAX_TERMS = 64


def by_rewriting(prover: Prover, expr: sp.Expr, strict: bool) -> bool:
    ways = (_by_signs, _by_bracket, _by_factoring, _by_facts, _by_undoing, _by_slope)
    return any(any(way(prover, expr, strict)) for way in ways)


def _by_signs(prover: Prover, expr: sp.Expr, strict: bool) -> Iterator[bool]:
    if expr.is_Add:
        terms = expr.args
        if all(prover.proves(term) for term in terms):
            yield not strict or any(prover.proves(term, strict) for term in terms)
        return
    signs = [_sign_of_factor(prover, factor, strict) for factor in sp.Mul.make_args(expr)]
    yield math.prod(sign or 0 for sign in signs) > 0


def _sign_of_factor(prover: Prover, factor: sp.Expr, strict: bool) -> int | None:
    if isinstance(factor, sp.Pow | HeldPower):
        base, exponent = factor.args
        sign = prover.sign(base, strict)
        if exponent.is_Integer and exponent.p % 2 == 0:
            return 1 if sign or not strict or exponent.p < 0 else None
        return sign if sign == 1 or exponent.is_Integer else None
    if isinstance(factor, sp.log):
        return prover.sign(factor.args[0] - 1, strict)
    if isinstance(factor, KEEP_SIGN):
        return prover.sign(factor.args[0], strict)
    if isinstance(factor, BaggingSum) and not strict:
        return prover.inside(factor).sign(factor.rate)
    return prover.sign(factor, strict)


def _by_bracket(prover: Prover, expr: sp.Expr, strict: bool) -> Iterator[bool]:
    """Replace one floor, Min or the like by what it lies between."""
    kinds = (sp.floor, sp.ceiling, sp.Min, sp.Max, sp.Abs, sp.Piecewise)
    for term in sp.Add.make_args(expr):
        factors = sp.Mul.make_args(term)
        for node in (factor for factor in factors if isinstance(factor, kinds)):
            weight, rest = sp.Mul(*(x for x in factors if x is not node)), expr - term
            if isinstance(node, sp.floor | sp.ceiling):
                yield from _by_rounding(prover, node, weight, rest, strict)
            elif isinstance(node, sp.Piecewise):
                try:
                    yield all(at.proves(rest + weight * x, strict) for at, x in prover.pieces(node))
                except Unproved:
                    continue
            else:
                choices = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
                one_will_do = prover.proves(-weight if isinstance(node, sp.Min) else weight)
                goals = (prover.proves(rest + weight * x, strict) for x in choices)
                yield any(goals) if one_will_do else all(goals)


def _by_rounding(
    prover: Prover, node: sp.Expr, weight: sp.Expr, rest: sp.Expr, strict: bool
) -> Iterator[bool]:
    inner = node.args[0]
    if isinstance(node, sp.ceiling):
        inner, weight = -inner, -weight
    # The goal is now about rest + weight*floor(inner), and inner - 1 < floor(inner) <= inner.
    if weight in (1, -1) and prover.is_integer(rest):
        slack = int(weight == -1) - int(strict)
        yield prover.proves(rest + weight * inner + slack, strict=weight == -1)
    elif prover.proves(-weight):
        yield prover.proves(rest + weight * inner, strict)
    elif prover.proves(weight):
        strict = strict and not prover.proves(weight, strict=True)
        yield prover.proves(rest + weight * (inner - 1), strict)


def _by_factoring(prover: Prover, expr: sp.Expr, strict: bool) -> Iterator[bool]:
    """Take out common factors and denominators; where there are none, multiply out."""
    if not expr.is_Add:
        return
    terms = [_powers(term) for term in expr.args]
    bases = dict.fromkeys(base for term in terms for base in term if not base.is_Rational)
    common = {base: min(term.get(base, 0) for term in terms) for base in bases}
    if any(common.values()):
        rests = (
            sp.Mul(*(power(x, sp.S(term.get(x, 0) - common.get(x, 0))) for x in bases | term))
            for term in terms
        )
        rest = _multiplied_out(prover, sp.Add(*rests))
        signs = [
            _sign_of_factor(prover, sp.Pow(base, count, evaluate=False), strict)
            for base, count in common.items()
            if count
        ]
        if sign := math.prod(each or 0 for each in signs):
            yield prover.proves(sign * rest, strict)
            return
        yield rest == 0 and not strict
    if (expanded := _multiplied_out(prover, expr)) != expr:
        yield prover.proves(expanded, strict)


def _powers(term: sp.Expr) -> dict[sp.Expr, Any]:
    found: dict[sp.Expr, Any] = {}
    for factor in sp.Mul.make_args(term):
        plain = factor.is_Pow and factor.exp.is_Rational
        base, count = factor.args if plain else (factor, 1)
        found[base] = found.get(base, 0) + count
    return found


def _multiplied_out(prover: Prover, expr: sp.Expr) -> sp.Expr:
    terms = [_as_sums(term) for term in sp.Add.make_args(expr)]
    counts = [math.prod(map(len, sums)) for sums in terms]
    if max(counts) > _MAX_TERMS:
        return expr
    prover.spend(sum(count * len(sums) for count, sums in zip(counts, terms, strict=True)))
    return sp.Add(*(reduce(mul, choice) for sums in terms for choice in product(*sums)))


def _as_sums(term: sp.Expr) -> list[tuple[sp.Expr, ...]]:
    """The terms of each factor, with a low power of a sum repeated."""
    sums = []
    for base, count in _powers(term).items():
        is_low_power = base.is_Add and count in (1, 2, 3, 4)
        sums += [base.args] * int(count) if is_low_power else [(power(base, sp.S(count)),)]
    return sums


def _by_facts(prover: Prover, expr: sp.Expr, strict: bool) -> Iterator[bool]:
    """Cancel a term that may be negative against a multiple of a fact."""
    for term in sp.Add.make_args(expr):
        if not prover.facts or prover.range(term).above_zero(strictly=False):
            continue
        for fact in prover.facts:
            parts = sp.Add.make_args(fact.expr)
            for part in parts:
                if part.is_number or not part.free_symbols <= term.free_symbols:
                    continue
                if prover.where_defined and not prover.sign(part, strict=True):
                    continue  # the weight would leave out the points where this part is zero
                prover.spend(len(parts))
                weight = term / part
                if prover.is_defined(weight) and prover.range(weight).above_zero(strictly=False):
                    gains = fact.strict and prover.range(weight).above_zero(strictly=True)
                    rest = expr - sp.Add(*(weight * each for each in parts))
                    yield prover.proves(rest, strict and not gains)


def _by_undoing(prover: Prover, expr: sp.Expr, strict: bool) -> Iterator[bool]:
    """Compare two roots, logarithms or exponentials by comparing what is inside."""
    if not expr.is_Add or len(expr.args) != 2:
        return
    for first, second in (expr.args, expr.args[::-1]):
        scale, larger = first.as_coeff_Mul()
        smaller = -second / scale if scale > 0 else None
        if smaller is None or not second.as_coeff_Mul()[0] < 0:
            continue
        keeps_order = larger.func in _RISING or (larger.func is sp.floor and not strict)
        if keeps_order and larger.func is smaller.func:
            yield prover.proves(larger.args[0] - smaller.args[0], strict)
        counts = [*_powers(larger).values(), *_powers(smaller).values()]
        if any(sp.S(count).q == 2 for count in counts) and prover.proves(larger):
            yield prover.proves(larger**2 - smaller**2, strict)


def _by_slope(prover: Prover, expr: sp.Expr, strict: bool) -> Iterator[bool]:
    """Prove the goal at one end of a variable's range, and that ``expr`` rises from there."""
    if not (expr.is_Add and prover.may_differentiate):
        return
    for variable in variables_of(expr):
        if sum(term.has(variable) for term in expr.args) < 2 or not _is_smooth(expr, variable):
            continue
        for direction, (end, _) in zip((1, -1), prover.range(variable).ends(), strict=True):
            if not isinstance(end, float):
                start = substitute(expr, {variable: as_expr(end)})
                if prover.proves(start, strict):
                    yield slope_sign(prover, expr, variable, to_the_ends=True) == direction


def slope_sign(
    prover: Prover, expr: sp.Expr, atom: sp.Expr, to_the_ends: bool = False
) -> int | None:
    """The sign of the derivative in ``atom``, taken as real, if it has one sign throughout.

    "Throughout" means between any two values that satisfy the prover's facts. With
    ``to_the_ends`` it means over the atom's whole range, ends included.
    """
    if not _is_smooth(expr, atom):
        return None
    span = prover.range(atom)
    x = _as_real(atom)
    # A fact that is linear in the atom also holds between any two points where it does.
    facts = [
        KnownSign(fact.expr.xreplace({atom: x}), fact.strict)
        for fact in prover.facts
        if not fact.expr.has(atom) or (not to_the_ends and _is_linear(fact.expr, atom))
    ]
    ends = [
        KnownSign(side * (x - as_expr(end)), is_open and not to_the_ends)
        for side, (end, is_open) in zip((1, -1), span.ends(), strict=True)
        if not isinstance(end, float)
    ]
    real = expr.xreplace({atom: x})
    if not prover.assuming([*facts, *ends], instead=True).is_defined(real):
        return None
    interior = prover.assuming([*facts, *(KnownSign(end.expr, True) for end in ends)], instead=True)
    interior.may_differentiate = False  # a second derivative is large and seldom helps
    return interior.sign(_derivative(real, x))


@lru_cache(maxsize=256)
def _as_real(atom: sp.Expr) -> sp.Symbol:
    """A real symbol in place of ``atom``. It is the same each time, so SymPy's cache helps."""
    return sp.Dummy(f"real {atom}", real=True)


def _derivative(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Several times faster than SymPy's ``diff``, which asks of each part whether it is zero."""
    if not expr.args or not expr.has(x):
        return sp.Integer(int(expr == x))
    terms = []
    for place, part in enumerate(expr.args):
        if not part.has(x):
            continue
        if expr.is_Add or expr.is_Mul:
            outer = 1 if expr.is_Add else sp.Mul(*expr.args[:place], *expr.args[place + 1 :])
        elif expr.is_Pow:
            outer = expr * sp.log(expr.base) if place else expr.exp * part ** (expr.exp - 1)
        else:
            outer = expr.fdiff()
        terms.append(outer * _derivative(part, x))
    return sp.Add(*terms)


def _is_smooth(expr: sp.Expr, atom: sp.Expr) -> bool:
    if expr == atom or not expr.has(atom):
        return True
    return isinstance(expr, _SMOOTH) and all(_is_smooth(arg, atom) for arg in expr.args)


def _is_linear(expr: sp.Expr, atom: sp.Expr) -> bool:
    terms = sp.Add.make_args(expr)
    return all(x == atom or not x.has(atom) for term in terms for x in sp.Mul.make_args(term))
