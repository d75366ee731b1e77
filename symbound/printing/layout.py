"""How a paper would arrange an expression: which fractions, which roots, and in what order."""

from collections.abc import Callable, Collection, Iterable
from itertools import chain, count
from math import gcd
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.expressions import BaggingSum, HeldPower
from symbound.expressions.nodes import PowerSum
from symbound.parsing.spellings import greek_name, split_name
from symbound.printing.decimals import (
    DecimalPower,
    decimal_digits,
    decimal_power,
    figures,
    is_decimal,
    is_over_a_decimal,
    terminates,
    written_digits,
)
from symbound.renaming import in_force, users_name
from symbound.symbols import STABILITIES, delta, m

_LARGEST_MOVED_UNDER_A_ROOT = 10**9  # SymPy finds every square factor of a number below this
_LARGEST_POWER_UNDER_A_ROOT = 4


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
    factors = _with_higher_roots_gathered(factors)
    roots, others = sp.sift(factors, _is_root_of_integer, binary=True)
    plain = _with_one_root(coefficient, factors)
    if not roots:
        return plain
    way = _under_a_shared_root(abs(coefficient), roots, others, plain)
    way = way or _as_a_decimal_power(abs(coefficient), roots, others, plain)
    return _with_decimal(way, others)._replace(negative=plain.negative) if way else plain


def _under_a_shared_root(
    coefficient: sp.Rational, roots: list[sp.Expr], others: list[sp.Expr], plain: Product
) -> DecimalPower | None:
    """The numbers under a higher root that several names share, if they stay short there."""
    exponents = (x.exp for x in others if x.is_Pow and x.base.is_Mul and x.exp.is_Rational)
    for shared in (each for each in exponents if each.q > 2):
        way = decimal_power(coefficient, tuple(roots), (shared, -shared), only_likely=True)
        if way and way.digits <= _digits_in(plain, written_digits) + 1:
            base = way.base ** (way.exponent / shared)
            if shared < 0 and not (base.is_Integer or is_decimal(base)):
                base, shared = 1 / base, -shared  # or a fraction would stand in the denominator
            return DecimalPower(way.coefficient, base, shared)
    return None


def _as_a_decimal_power(
    coefficient: sp.Rational, roots: list[sp.Expr], others: list[sp.Expr], plain: Product
) -> DecimalPower | None:
    """The numbers as a power of one decimal, if that has fewer digits than ``plain``."""
    likely = {x.exp for x in others if x.is_Pow and x.exp.is_Rational and not x.exp.is_Integer}
    likely |= {-x for x in likely if x < 0}
    way = decimal_power(coefficient, tuple(roots), tuple(sorted(likely)))
    if way is None:
        return None
    # With a 5 both under the root and below the line, a decimal coefficient is SymPy's doing.
    is_scattered = coefficient.q % 5 == 0 and any(root.base.p % 5 == 0 for root in roots)
    saved = _digits_in(plain, figures if is_scattered else written_digits) - way.digits
    if way.exponent in likely or (is_scattered and way.base.p > 1):
        saved += (way.is_share and way.exponent.p > 0) or way.exponent.q > 2
    else:
        saved -= 1  # sqrt(2)/5 is not taken for sqrt(0.08)
    return way if saved > 0 else None


def _with_higher_roots_gathered(factors: list[sp.Expr]) -> list[sp.Expr]:
    """``a**(2/3)/b**(2/3)``, as SymPy has it, as ``(a/b)**(2/3)``."""

    def index(x: sp.Expr) -> int:
        is_root = x.is_Pow and x.exp.is_Rational and x.exp.q > 2 and not x.is_number
        return x.exp.q if is_root and is_nonnegative(x.base) else 0

    groups = sp.sift(factors, index)
    gathered = groups.pop(0, [])
    for roots in groups.values():
        unit = sp.gcd([abs(x.exp) for x in roots] * 2)
        # Whole powers under the root are worth their exponents only if they are small and many.
        is_one = len(roots) > 2 and all(
            abs(x.exp) <= _LARGEST_POWER_UNDER_A_ROOT * unit for x in roots
        )
        for exponent, alike in (
            {unit: roots} if is_one else sp.sift(roots, lambda x: abs(x.exp))
        ).items():
            exponent *= -1 if all(x.exp < 0 for x in alike) else 1
            inside = (
                x.base if x.exp == exponent else sp.Pow(x.base, x.exp / exponent, evaluate=False)
                for x in alike
            )
            gathered.append(sp.Pow(sp.Mul(*inside, evaluate=False), exponent, evaluate=False))
    return gathered


def _is_root_of_integer(factor: sp.Expr) -> bool:
    return factor.is_Pow and factor.base.is_Integer and factor.base.p > 1 and factor.exp.is_Rational


def _digits_in(product: Product, digits: Callable[[sp.Rational], int]) -> int:
    total = 0
    for factor in product.above + product.below:
        if isinstance(factor, Root):
            total += _digits_in(factor.radicand, digits)
        elif factor.is_Rational or _is_root_of_integer(factor):
            total += digits(factor.base if factor.is_Pow else factor)
    return total


def _with_decimal(way: DecimalPower, factors: list[sp.Expr]) -> Product:
    """A term in which a decimal shares its power with the factors that have the same one."""
    coefficient, base, exponent = way
    if exponent == sp.S.Half:
        return _with_one_root(coefficient, factors, base)
    inside, outside = [base], []
    for factor in factors:
        if not (factor.is_Pow and is_nonnegative(factor.base)):
            outside.append(factor)
        elif factor.exp == exponent:
            inside.append(factor.base)
        elif factor.exp == -exponent < 0:
            inside += (sp.Pow(x, -1, evaluate=False) for x in _factors(factor.base))
        else:
            outside.append(factor)
    # Unevaluated, or SymPy would scatter the decimal again.
    power = sp.Pow(sp.Mul(*inside, evaluate=False), exponent, evaluate=False)
    return _with_one_root(coefficient, [*outside, power])


def _with_one_root(
    coefficient: sp.Rational, factors: list[sp.Expr], decimal: sp.Rational | None = None
) -> Product:
    radicand, under, outside = decimal or 1, [], []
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
    moved = sp.S.One if decimal else _movable(coefficient, radicand, under)
    coefficient /= moved
    number = radicand * moved**2 * sp.Mul(*(x for x in under if x.is_Rational))
    inner = _fraction(number, [x for x in under if not x.is_Rational])
    if inner.above or has_numerator:
        return _fraction(coefficient, outside, above=[Root(inner)])
    return _fraction(coefficient, outside, below=[Root(Product(False, inner.below, []))])


def standing_alone(number: sp.Rational) -> list[Product]:
    """A number outside any formula, as it was likely typed: 0.2, or 1 and 1e-9 to subtract."""
    if not terminates(number):
        return [arrange(number)]
    if 0 < 1 - number < sp.Rational(1, 10**6):
        return [arrange(sp.S.One), *standing_alone(1 - number)]
    is_short = number.q < 10 or len(decimal_digits(number)[0]) <= 4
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
    was_numerator = was_numerator and figures(whole**2 * radicand) <= 2  # 20, but not 1728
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


def is_nonnegative(expr: sp.Expr, where_real: bool = False) -> bool:
    """Whether this is plain from its form, given that delta < 1 and no stability is negative.

    ``where_real`` leaves out the points at which a root or a logarithm has no real value.
    """
    if isinstance(expr, AppliedUndef):
        return expr.name in STABILITIES
    if expr.is_nonnegative or expr == 1 - delta:
        return True
    if isinstance(expr, sp.log):
        (inside,) = expr.args
        return bool((where_real and inside.is_integer) or (inside * delta - 1).is_nonnegative)
    if isinstance(expr, BaggingSum):
        return is_nonnegative(expr.rate, where_real)
    if expr.is_Pow:
        if where_real and expr.exp.is_Rational and expr.exp.q % 2 == 0:
            return True
        return is_nonnegative(expr.base, where_real) and bool(expr.exp.is_real)
    keeps_sign = isinstance(expr, sp.Add | sp.Mul | sp.Min | sp.Max | sp.floor | sp.ceiling)
    return keeps_sign and all(is_nonnegative(x, where_real) for x in expr.args)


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
        side += _factors(factor) if isinstance(factor, sp.Mul) else [factor]
    size = abs(coefficient)
    alone = not top and not bottom
    if is_decimal(size) and (alone or size.p > 1):
        top.append(size)
    elif is_over_a_decimal(size):
        bottom.append(1 / size)
    else:
        top += [sp.Integer(size.p)] * (size.p != 1)
        bottom += [sp.Integer(size.q)] * (size.q != 1)
    top.sort(key=_factor_order)
    bottom.sort(key=_factor_order)
    return Product(coefficient.p < 0, top, bottom)


def _is_reciprocal(factor: sp.Expr) -> bool:
    if not factor.is_Pow:
        return False
    base = factor.base
    is_fraction = base.is_Rational and not base.is_Integer and not factor.exp.is_Rational
    if is_fraction and (base.p == 1 or not is_decimal(base)):
        return False
    return all(term.as_coeff_Mul()[0].is_negative for term in sp.Add.make_args(factor.exp))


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
