"""A product as its bases and their exponents, so that each base is written once."""

from collections.abc import Iterator
from math import prod

import sympy as sp

from symbound.expressions.building import build
from symbound.expressions.sizes import can_factor, has_high_power
from symbound.printing.decimals import is_decimal
from symbound.printing.layout import is_nonnegative

Powers = dict[sp.Expr, sp.Expr]

_MAX_HEIGHT, _MAX_MULTIPLE = 10**16, 4
_SHIFTS = [sp.Rational(n, 2) for n in (2, -2, 4, -4, 1, -1, 3, -3, 6, -6, 8, -8)]


def gathered(product: sp.Expr) -> sp.Expr:
    """The product with each base once. If none recurs, its brackets stay as they are."""
    number, powers = powers_of(product)
    written = sum(not _is_plain_number(*pair) for pair in _pairs(product, sp.S.One))
    recurs = written > len(powers) or any(_shift(number, x) for x in powers if x.is_Rational)
    return product_of(number, powers) if recurs else product


def powers_of(product: sp.Expr) -> tuple[sp.Expr, Powers]:
    """The fraction with any roots of fractions, and the exponent of each other base."""
    number = sp.S.One
    exponents: dict[sp.Expr, list[sp.Expr]] = {}
    for base, exponent in _pairs(product, sp.S.One):
        if _is_plain_number(base, exponent):
            number *= build(sp.Pow, base, exponent)
        else:
            exponents.setdefault(base, []).append(exponent)
    return number, {base: lowest_terms(sp.Add(*each)) for base, each in exponents.items()}


def product_of(number: sp.Expr, powers: Powers) -> sp.Expr:
    """The product, in which bases with one exponent, up to its sign, share a bracket."""
    powers = dict(powers)
    for base in powers:
        if base.is_Rational and (shift := _shift(number, base)):
            number, powers[base] = number / base**shift, lowest_terms(powers[base] + shift)
    factors = [number]
    brackets: dict[sp.Expr, list[sp.Expr]] = {}

    def order(base: sp.Expr) -> tuple[bool, ...]:
        # Only a base that is not negative may join another, so the rest go first.
        return is_nonnegative(base), base.is_Rational, powers[base].could_extract_minus_sign()

    factors += [build(sp.Pow, x, n) for x, n in powers.items() if n.is_Integer or x is sp.E]
    rest = [base for base, exponent in powers.items() if not (exponent.is_Integer or base is sp.E)]
    for base in sorted(sp.ordered(rest), key=order):
        exponent, may_join = powers[base], is_nonnegative(base)
        opposite = lowest_terms(-exponent)
        may_invert = may_join and (base.is_positive or opposite.is_positive)
        # SymPy would multiply a number into a lone sum.
        partners = brackets.get(exponent) or brackets.get(opposite) or []
        is_scattered = base.is_Rational and len(partners) == 1 and partners[0].is_Add
        if is_scattered or (exponent in brackets and not may_join):
            factors.append(build(sp.Pow, base, exponent))
        elif exponent not in brackets and opposite in brackets and may_invert:
            brackets[opposite].append(1 / base)
        else:
            brackets.setdefault(exponent, []).append(base)
    factors += [build(sp.Pow, sp.Mul(*bases), exponent) for exponent, bases in brackets.items()]
    return sp.Mul(*factors)


def under_one_exponent(number: sp.Expr, powers: Powers) -> sp.Expr:
    """The product, with ``x**(2*u)/y**u`` as ``(x**2/y)**u`` for a symbolic u."""
    symbolic = (x for x in powers if not powers[x].is_number and is_nonnegative(x))
    merged = dict(powers)
    for shape, bases in sp.sift(symbolic, lambda x: powers[x].as_coeff_Mul()[1]).items():
        multiples = [powers[x].as_coeff_Mul()[0] for x in bases]
        unit = sp.gcd([abs(x) for x in multiples] * 2)
        # A base that may be zero must keep the sign of its exponent.
        is_safe = all(x.is_positive or n > 0 for x, n in zip(bases, multiples, strict=True))
        if len(bases) > 1 and is_safe and all(abs(x) <= _MAX_MULTIPLE * unit for x in multiples):
            unit *= -1 if max(multiples) < 0 else 1
            inside = sp.Mul(*(x ** (n / unit) for x, n in zip(bases, multiples, strict=True)))
            merged = {x: n for x, n in merged.items() if x not in bases}
            number *= build(sp.Pow, inside, lowest_terms(unit * shape))
    return product_of(sp.S.One, merged) * number


def lowest_terms(exponent: sp.Expr) -> sp.Expr:
    """An exponent that divides by a sum, as one fraction: ``1 - 1/(r + 1)`` is ``r/(r + 1)``."""
    powers = exponent.atoms(sp.Pow)
    if not any(x.base.is_Add and x.exp.is_negative for x in powers):
        return exponent
    if has_high_power(exponent) or not (exponent.is_rational_function() and can_factor(exponent)):
        return exponent
    number, rest = sp.factor(exponent).as_coeff_Mul()
    return number * rest


def _is_plain_number(base: sp.Expr, exponent: sp.Expr) -> bool:
    return bool(base.is_Rational and exponent.is_Rational)


def _pairs(base: sp.Expr, exponent: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """The bases and exponents in a power, opened as far as that is valid."""
    inner, times = base.args if base.is_Pow else (base, sp.S.One)
    if isinstance(base, sp.exp):
        inner, times = sp.E, base.exp
    if base.is_Mul:
        free, bound = sp.sift(base.args, lambda x: exponent.is_Integer or is_nonnegative(x), True)
        for factor in free:
            yield from _pairs(factor, exponent)
        if len(bound) > 1:
            yield sp.Mul(*bound), exponent
        elif bound:
            yield from _pairs(bound[0], exponent)
    elif inner is not base and (exponent.is_Integer or (times.is_real and is_nonnegative(inner))):
        yield from _pairs(inner, times * exponent)
    elif base.is_Rational and base > 0 and not exponent.is_Rational and _is_upside_down(base):
        yield 1 / base, -exponent
    elif (
        base.is_Integer
        and 3 < base < _MAX_HEIGHT
        and not exponent.is_Rational
        and (root := sp.perfect_power(base.p))
    ):
        yield sp.Integer(root[0]), root[1] * exponent
    else:
        yield base, exponent


def _is_upside_down(number: sp.Rational) -> bool:
    """Of a fraction and its reciprocal, the base is the integer, the decimal, or the smaller."""
    ranks = [(not x.is_Integer, not is_decimal(x), x) for x in (1 / number, number)]
    return bool(ranks[0] < ranks[1])


def _shift(number: sp.Expr, base: sp.Rational) -> sp.Expr | None:
    """The power of a base that is in the coefficient: 7.584 is 12 times 0.632."""
    if base <= 0 or _height(base) > _MAX_HEIGHT or _height(number) > _MAX_HEIGHT**4:
        return None
    # The 2 in (2*m)**a is not sought in every even coefficient.
    if base.is_Integer and number.is_Rational:
        return next((x for x in _SHIFTS[:2] if abs(number) == base**x), None)
    shifts = [x for x in _SHIFTS if x.is_Integer or not number.is_Rational]
    best = min(shifts, key=lambda x: _height(number / base**x))
    return best if _height(number / base**best) < _height(number) else None


def _height(number: sp.Expr) -> int:
    """The product of the integers in a number, those under its roots included."""
    parts = (
        factor.as_base_exp()[0] if factor.is_Pow else factor for factor in sp.Mul.make_args(number)
    )
    return prod(abs(x.p) * x.q for x in parts if x.is_Rational)
