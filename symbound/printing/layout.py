"""How a paper would arrange an expression: which fractions, which roots, and in what order."""

from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import chain, count
from math import gcd
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.expressions import BaggingSum, HeldPower
from symbound.expressions.nodes import PowerSum
from symbound.parsing.spellings import greek_name, split_name
from symbound.renaming import in_force, users_name
from symbound.symbols import STABILITIES, delta, m

_LARGEST_MOVED_UNDER_A_ROOT = 10**9  # SymPy finds every square factor of a number below this


class Product(NamedTuple):
    """A signed fraction. Each factor is an expression or a ``Root``."""

    negative: bool
    above: list[Any]
    below: list[Any]


class Root(NamedTuple):
    radicand: Product


class log2(sp.Function):
    """A node for printing only. In a formula, log2(x) is log(x)/log(2)."""


class log10(sp.Function):
    """A node for printing only, like ``log2``."""


_BASES = {sp.log(2): log2, sp.log(10): log10}


def arrange(expr: sp.Expr) -> Product:
    """One term as a fraction, with its square roots gathered into one."""
    coefficient, factors = _split(expr)
    radicand, under, outside = 1, [], []
    sign_unknown = has_numerator = False
    for factor in sorted(factors, key=_factor_order):
        base, exponent = factor.args if factor.is_Pow else (factor, 1)
        if exponent == sp.S.Half and base.is_Integer and base > 0:
            radicand *= base.p
        elif exponent == -sp.S.Half and base.is_positive:
            under.append(sp.Pow(base, -1, evaluate=False))
        elif exponent == sp.S.Half and (is_nonnegative(base) or not sign_unknown):
            # sqrt(a*b) is sqrt(a)*sqrt(b) unless both are negative.
            sign_unknown |= not is_nonnegative(base)
            under += _factors(base)
            has_numerator = True
        else:
            outside.append(factor)
    if radicand == 1 and not under:
        return _fraction(coefficient, outside)
    moved = _movable(coefficient, radicand, under)
    coefficient /= moved
    number = radicand * moved**2 * sp.Mul(*(x for x in under if x.is_Rational))
    inner = _fraction(number, [x for x in under if not x.is_Rational])
    if inner.above or has_numerator:
        return _fraction(coefficient, outside, above=[Root(inner)])
    return _fraction(coefficient, outside, below=[Root(Product(False, inner.below, []))])


def standing_alone(number: sp.Rational) -> list[Product]:
    """A number outside any formula, as it was likely typed: 0.2, or 1 and 1e-9 to subtract."""
    if not _terminates(number):
        return [arrange(number)]
    if 0 < 1 - number < sp.Rational(1, 10**6):
        return [arrange(sp.S.One), *standing_alone(1 - number)]
    is_short = number.q < 10 or len(_decimal_digits(number)[0]) <= 4
    return [Product(number.p < 0, [abs(number)], []) if is_short else arrange(number)]


def _factors(expr: sp.Expr) -> list[sp.Expr]:
    return [x for arg in expr.args for x in _factors(arg)] if expr.is_Mul else [expr]


def _split(expr: sp.Expr) -> tuple[sp.Rational, list[sp.Expr]]:
    coefficient = sp.S.One
    rest: list[sp.Expr] = []
    for factor in _factors(expr):
        if factor.is_Rational:
            coefficient *= factor
        elif factor.is_Number and factor.is_extended_negative:
            coefficient, rest = -coefficient, [*rest, -factor]
        else:
            rest.append(factor)
    return coefficient, rest


def _movable(coefficient: sp.Rational, radicand: int, under: list[sp.Expr]) -> sp.Rational:
    """The part of a coefficient that SymPy took out of the root: sqrt(2)/2 was sqrt(1/2)."""
    matching = gcd(radicand, coefficient.q)
    if not under:
        return sp.Rational(1, matching if matching == coefficient.q else 1)
    whole = abs(coefficient)
    was_denominator = matching > 1 and whole.p == 1
    was_numerator = radicand > 1 and whole.q == 1 and any(x.is_Add for x in under)
    is_small = whole.p * whole.q * radicand < _LARGEST_MOVED_UNDER_A_ROOT
    if (was_denominator or was_numerator) and is_small:
        return whole
    return sp.Rational(1, matching)


def _with_bases(factors: list[sp.Expr]) -> list[sp.Expr]:
    """The factors, with ``log(x)/log(2)`` as ``log2(x)``."""
    factors = list(factors)
    logs = {x: x.as_base_exp() for x in factors if isinstance(x.as_base_exp()[0], sp.log)}
    for factor, (inner, exponent) in logs.items():
        for divisor, (base, opposite) in logs.items():
            is_pair = base in _BASES and exponent == -opposite and exponent.is_Integer
            if is_pair and not inner.is_number and {factor, divisor} <= {*factors}:
                factors[factors.index(factor)] = _BASES[base](*inner.args) ** exponent
                factors.remove(divisor)
    return factors


def is_nonnegative(expr: sp.Expr) -> bool:
    """Whether this is plain from its form, given that delta < 1 and no stability is negative."""
    if isinstance(expr, AppliedUndef):
        return expr.name in STABILITIES
    if expr.is_nonnegative or expr == 1 - delta:
        return True
    if isinstance(expr, sp.log):
        return bool((expr.args[0] * delta - 1).is_nonnegative)
    if isinstance(expr, BaggingSum):
        return is_nonnegative(expr.rate)
    if expr.is_Pow:
        return is_nonnegative(expr.base) and bool(expr.exp.is_real)
    keeps_sign = isinstance(expr, sp.Add | sp.Mul | sp.Min | sp.Max | sp.floor | sp.ceiling)
    return keeps_sign and all(map(is_nonnegative, expr.args))


def _fraction(
    coefficient: sp.Rational,
    factors: list[sp.Expr],
    above: Iterable[Root] = (),
    below: Iterable[Root] = (),
) -> Product:
    top: list[Any] = [*above]
    bottom: list[Any] = [*below]
    for factor in _with_bases(factors):
        side = top
        if _is_reciprocal(factor):
            side, exponent = bottom, -factor.exp
            factor = factor.base if exponent == 1 else sp.Pow(factor.base, exponent, evaluate=False)
        if factor.is_Pow and factor.exp == sp.S.Half:
            factor = Root(arrange(factor.base))
        side.append(factor)
    size = abs(coefficient)
    alone = not top and not bottom
    if _is_decimal(size) and (alone or size.p > 1):
        top.append(size)
    elif _is_over_a_decimal(size):
        bottom.append(1 / size)
    else:
        top += [sp.Integer(size.p)] * (size.p != 1)
        bottom += [sp.Integer(size.q)] * (size.q != 1)
    top.sort(key=_factor_order)
    bottom.sort(key=_factor_order)
    return Product(coefficient.p < 0, top, bottom)


def _is_reciprocal(factor: sp.Expr) -> bool:
    if not factor.is_Pow or (factor.base.is_Rational and not factor.base.is_Integer):
        return False
    return bool(factor.exp.as_coeff_Mul()[0].is_negative)


def _terminates(number: sp.Rational) -> bool:
    return not pow(10, number.q.bit_length(), number.q)


def _is_decimal(number: sp.Rational) -> bool:
    """Whether a fraction reads better with a point: 0.632 and 0.05, but 3/4 and 2/5."""
    if number.q < 10 or number.q % 5 or not _terminates(number):
        return False
    return len(_decimal_digits(number)[0]) * 3 <= abs(number.p).bit_length() + number.q.bit_length()


def _is_over_a_decimal(number: sp.Rational) -> bool:
    """Whether a fraction is a long decimal's reciprocal in disguise: 125/79, but not 1000/999."""
    is_disguised = number.p % 125 == 0 and number.p % 1000 != 0 and number.q > 50
    return bool(is_disguised and 1 < number < 10 and _is_decimal(1 / number))


def _decimal_digits(number: sp.Rational) -> tuple[str, int]:
    """The significant digits of a terminating decimal, and the power of ten of the first."""
    places = number.q.bit_length()
    # Decimal, unlike str, accepts an integer of any length.
    digits = str(Decimal(abs(number.p) * 10**places // number.q))
    return digits.rstrip("0") or "0", len(digits) - 1 - places


def numeral(number: sp.Rational) -> tuple[str, int]:
    """A positive integer or decimal as a mantissa and a power of ten, which is usually 0."""
    digits, exponent = _decimal_digits(number)
    if number != 0 and (exponent < -4 or exponent - len(digits) + 1 >= 5):
        return f"{digits[0]}.{digits[1:]}".rstrip("."), exponent
    value = Decimal(f"{digits}e{exponent - len(digits) + 1}")
    return (f"{value:f}" if number else "0"), 0


def _factor_order(factor: Any) -> tuple[Any, ...]:
    """Sorts: numbers, capitals, small letters, Greek, floors, stabilities, brackets, roots."""
    if isinstance(factor, Root):
        parts = factor.radicand.above + factor.radicand.below
        is_number = all(isinstance(part, sp.Rational) for part in parts)
        return (1 if is_number else 10), "", [_factor_order(part) for part in parts]
    base = factor.args[0] if isinstance(factor, sp.Pow | HeldPower) else factor
    if base.is_Symbol:
        letter = users_name(base.name)
        is_greek = greek_name(split_name(letter)[0])
        return (5 if is_greek else 3 if letter[:1].isupper() else 4), letter, []
    ranks = (
        (factor.is_Number, 0),
        (base.is_Number or base.is_NumberSymbol, 2),
        (isinstance(base, sp.floor | sp.ceiling), 6),
        (isinstance(base, AppliedUndef), 7),
        (base.is_Add, 8),
        (isinstance(base, BaggingSum | PowerSum | sp.Sum | sp.Piecewise), 11),
    )
    return next((rank for holds, rank in ranks if holds), 9), "", [sp.default_sort_key(factor)]


def ordered_terms(expr: sp.Expr) -> list[sp.Expr]:
    """The terms of a sum in print order.

    Added terms go before subtracted ones, those without roots before those with, and constants
    before terms in m. A series in 1/m runs from its leading term down.
    """
    terms = sorted(sp.Add.make_args(expr), key=_term_order)
    if places := _places_in_series(terms):
        return sorted(terms, key=dict(zip(terms, places, strict=True)).__getitem__)
    if len(terms) == 2 and terms[0].is_Integer and terms[1].is_Symbol:
        terms.reverse()  # m + 1
    return terms


def _term_order(term: sp.Expr) -> tuple[Any, ...]:
    coefficient, factors = _split(term)
    radicands = [x.base for x in factors if x.is_Pow and x.exp in (sp.S.Half, -sp.S.Half)]
    is_rooted = bool(radicands)
    return (
        coefficient.p < 0,
        is_rooted,
        any(x.has(sp.log) for x in radicands),  # the confidence term last
        -sum(1 for _ in sp.preorder_traversal(term)) if is_rooted else 0,  # the main term first
        term.has(AppliedUndef, BaggingSum),
        any(each.name == "m" for each in term.atoms(sp.Symbol)),
        len(factors),
        sorted(map(_factor_order, factors)),
        sp.default_sort_key(term),
    )


def _places_in_series(terms: list[sp.Expr]) -> list[int] | None:
    """The power of 1/m by which each term is below the leading one, if they are such a series."""
    has_derivatives = any(term.has(sp.Subs) for term in terms)
    degrees = [_degree(term, has_derivatives) for term in terms]
    if not all((each - degrees[0]).is_Integer for each in degrees):
        return None
    drops = [int(degrees[0] - each) for each in degrees]
    places = [drop - min(drops) for drop in drops]
    leading = terms[places.index(0)]
    constants = leading.free_symbols - {m}
    falls = degrees[places.index(max(places))].as_coeff_Add()[0] < 0
    is_one_family = all(constants <= term.free_symbols for term in terms)
    return places if falls and is_one_family and leading.as_coeff_Mul()[0] > 0 else None


def _degree(term: sp.Expr, with_stabilities: bool) -> sp.Expr:
    """The power of m, or NaN. Each derivative of a stability counts as a factor 1/m."""
    degree = sp.S.Zero
    for factor in (each for each in sp.Mul.make_args(term) if each.has(m)):
        base, exponent = factor.as_base_exp()
        if base == m and not exponent.has(m):
            degree += exponent
        elif derivative := primed(base):
            degree -= derivative[1] * exponent
        elif not isinstance(base, (sp.log, AppliedUndef) if with_stabilities else sp.log):
            return sp.nan
    return degree


def primed(expr: sp.Basic) -> tuple[str, int, sp.Expr] | None:
    """The name, the order and the argument, if this is a derivative of a stability."""
    derivative = expr.expr if isinstance(expr, sp.Subs) else expr
    if not (isinstance(derivative, sp.Derivative) and isinstance(derivative.expr, AppliedUndef)):
        return None
    call, ((variable, order), *others) = derivative.expr, derivative.variable_count
    if others or call.name not in STABILITIES or call.args != (variable,) or not order.is_Integer:
        return None
    if not isinstance(expr, sp.Subs):
        return call.name, int(order), variable
    return (call.name, int(order), expr.point[0]) if expr.variables == (variable,) else None


def sides(relation: sp.Basic) -> tuple[sp.Expr, str, sp.Expr]:
    """The left side, the sign and the right side, with a number on the right: ``m > 3``."""
    left, right = relation.args
    if left.is_number and not right.is_number:
        mirrored = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
        return right, mirrored.get(relation.rel_op, relation.rel_op), left
    return left, relation.rel_op, right


def names_by_symbol(expr: object) -> dict[sp.Symbol, str]:
    """The user's letters for the names in use, which a sum's index must avoid."""
    symbols = expr.atoms(sp.Symbol) if isinstance(expr, sp.Basic) else ()
    return {each: users_name(each.name) for each in symbols if not each.is_Dummy}


def index_name(taken: Collection[str]) -> str:
    letters = chain("jiln", (f"j{n}" for n in count(1)))
    return next(x for x in letters if x not in taken and x not in in_force().names)
