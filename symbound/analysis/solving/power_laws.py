"""Sums of power laws in one variable, and the exact trade-off between two of them.

A sum of positive multiples of powers of x is convex in log(x), and so are sums, products and
positive powers of such sums. So wherever its slope vanishes, it has its global minimum.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy as sp

from symbound.analysis.solving.spot_checks import proved
from symbound.expressions import HeldPower
from symbound.expressions.building import build
from symbound.expressions.sizes import length

_MAX_TERMS = 64


class Shape(NamedTuple):
    """``x**exponent``, times powers of sums that cannot be multiplied out, such as sqrt(a + x)."""

    exponent: sp.Expr = sp.S.Zero
    radicals: tuple[tuple["Laws", sp.Expr], ...] = ()


Laws = tuple[tuple[Shape, sp.Expr], ...]  # each shape in a sum, with its weight
CONSTANT = Shape()


class Law(NamedTuple):
    weight: sp.Expr
    exponent: sp.Expr


class TradeOff(NamedTuple):
    """Where a sum is least over the positive reals, if the ``needs`` are met."""

    argument: sp.Expr
    value: sp.Expr
    needs: list[sp.Basic]


class NotPowerLaws(Exception):
    """The expression is not made of power laws with positive weights."""


class Reader:
    """Reads expressions as power laws in ``x``, for constants that meet the ``given`` conditions.

    With a ``base``, they are read as power laws in ``base**x`` instead.
    """

    def __init__(self, x: sp.Symbol, given: Sequence[sp.Basic], base: sp.Expr | None = None):
        self.x, self.given, self.base = x, given, base

    def is_positive(self, expr: sp.Expr) -> bool:
        return proved(sp.Gt(expr, 0, evaluate=False), self.given)

    def is_convex(self, laws: Laws) -> bool:
        """Whether all weights are positive, and all powers of sums."""
        return all(
            self.is_positive(weight)
            and all(self.is_positive(power) and self.is_convex(s) for s, power in shape.radicals)
            for shape, weight in laws
        )

    def read(self, expr: sp.Expr) -> Laws:
        if not expr.has(self.x):
            return ((CONSTANT, expr),)
        if expr == self.x and self.base is None:
            return ((Shape(sp.S.One), sp.S.One),)
        if expr.is_Add:
            return _added(term for part in expr.args for term in self.read(part))
        if expr.is_Mul:
            total: Laws = ((CONSTANT, sp.S.One),)
            for factor in map(self.read, expr.args):
                total = _multiplied(total, factor)
            return total
        if isinstance(expr, sp.Pow | HeldPower | sp.exp):
            return self._power(*(sp.E, *expr.args)[-2:])
        raise NotPowerLaws

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Laws:
        if exponent.has(self.x):
            rest, part = sp.expand_mul(exponent).as_independent(self.x, as_Add=True)
            slope = sp.expand_mul(part / self.x)
            if base != self.base or slope.has(self.x):
                raise NotPowerLaws
            return ((Shape(slope), raised(base, rest)),)
        inner = self.read(base)
        shape, weight = inner[0]
        if len(inner) > 1 or shape.radicals:
            return ((Shape(sp.S.Zero, ((inner, exponent),)), sp.S.One),)
        if not self.is_positive(weight):
            raise NotPowerLaws
        return ((Shape(sp.expand_mul(shape.exponent * exponent)), raised(weight, exponent)),)


def _added(terms: Iterable[tuple[Shape, sp.Expr]]) -> Laws:
    totals: dict[Shape, sp.Expr] = {}
    for shape, weight in terms:
        totals[shape] = totals.get(shape, sp.S.Zero) + weight
    if len(totals) > _MAX_TERMS:
        raise NotPowerLaws
    return tuple(totals.items())


def _multiplied(left: Laws, right: Laws) -> Laws:
    return _added(
        (Shape(one.exponent + other.exponent, one.radicals + other.radicals), weight * factor)
        for one, weight in left
        for other, factor in right
    )


def raised(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    return build(sp.Pow, base, exponent)


def trade_off(expr: sp.Expr, x: sp.Symbol, given: Sequence[sp.Basic]) -> TradeOff | None:
    """The exact minimum, if only one rising and one falling power of x, or of c**x, vary."""
    powers = ((sp.E, *part.args)[-2:] for part in expr.atoms(sp.Pow, HeldPower, sp.exp))
    base = next((base for base, exponent in powers if exponent.has(x)), None)
    if base is not None and base.has(x):
        return None
    reader = Reader(x, given, base)
    try:
        rising, falling, value, needs = _two_powers(reader, reader.read(expr))
    except NotPowerLaws:
        return None
    if base is None:
        return TradeOff(balance_point(rising, falling), value, needs)
    if not reader.is_positive(base):
        return None
    if not (reader.is_positive(base - 1) or reader.is_positive(1 - base)):
        needs.append((sp.Gt if base.is_integer else sp.Ne)(base, 1, evaluate=False))
    argument = _logarithm(*_balance(rising, falling), base)
    return TradeOff(argument, value, [*needs, sp.Gt(argument, 0, evaluate=False)])


def _two_powers(reader: Reader, laws: Laws) -> tuple[Law, Law, sp.Expr, list[sp.Basic]]:
    """The rising law and the falling one, the least value, and what must hold for that."""
    varying = tuple((shape, weight) for shape, weight in laws if shape != CONSTANT)
    rest = dict(laws).get(CONSTANT, sp.S.Zero)
    if not reader.is_convex(varying):
        raise NotPowerLaws
    match varying:
        case [(Shape(0, [(inner, power)]), weight)]:  # A rising function keeps the place.
            rising, falling, value, needs = _two_powers(reader, inner)
            return rising, falling, rest + weight * raised(value, power), needs
        case [(Shape(first, ()), weight), (Shape(second, ()), other_weight)]:
            weights = (factored(each, reader.base) for each in (weight, other_weight))
            pair = tuple(map(Law, weights, (first, second)))
        case _:
            raise NotPowerLaws
    options = []
    for rising, falling in (pair, pair[::-1]):
        signs = rising.exponent, -falling.exponent
        if not any(proved(sp.Le(each, 0, evaluate=False), reader.given) for each in signs):
            needs = [_above_zero(each) for each in signs if not reader.is_positive(each)]
            options.append((rising, falling, needs))
    if not options:
        raise NotPowerLaws
    # If both signs are open, an exponent such as 1 - a is taken as it is for small constants.
    rising, falling, needs = max(options, key=lambda each: _offset(each[0]) - _offset(each[1]))
    return rising, falling, rest + least_sum(rising, falling), needs


def _offset(law: Law) -> sp.Expr:
    return law.exponent.as_coeff_Add()[0]


def _above_zero(expr: sp.Expr) -> sp.Basic:
    """``1 - a > 0`` as ``a < 1``."""
    taken = sp.Add(*(-term for term in sp.Add.make_args(expr) if term.could_extract_minus_sign()))
    if (expr + taken).is_number:
        return sp.Lt(taken, expr + taken, evaluate=False)
    return sp.Gt(expr + taken, taken, evaluate=False)


def balance_point(rising: Law, falling: Law) -> sp.Expr:
    """Where the slopes of the two cancel."""
    return _root(*_balance(rising, falling))


def least_sum(rising: Law, falling: Law) -> sp.Expr:
    """The sum of the two at their balance point, as one product."""
    up, down = _in_lowest_terms(rising, falling)
    total, parts = up + down, ((rising.weight, down), (falling.weight, up))
    return sp.Mul(total, *(_root(factored(w / share), total / share) for w, share in parts))


def _balance(rising: Law, falling: Law) -> tuple[sp.Expr, sp.Expr]:
    """A level and a degree, such that ``x**degree`` equals the level at the balance point."""
    (mine, up), (theirs, down) = (e.primitive() for e in (rising.exponent, -falling.exponent))
    level = sp.Mul(theirs / mine, down, 1 / up, falling.weight, 1 / rising.weight)
    return level, rising.exponent - falling.exponent


def _in_lowest_terms(rising: Law, falling: Law) -> tuple[sp.Expr, sp.Expr]:
    """Two positive numbers in the ratio of the exponents' sizes."""
    (mine, up), (theirs, down) = (e.primitive() for e in (rising.exponent, -falling.exponent))
    if up == down:
        up = down = sp.S.One
    return (mine / theirs).p * up, (mine / theirs).q * down


def _root(level: sp.Expr, degree: sp.Expr) -> sp.Expr:
    """``level**(1/degree)``, with no fraction within the exponent's own fraction."""
    above, below = sp.fraction(sp.together(degree))
    whole, rest = below.as_content_primitive()
    if degree.is_Rational:  # SymPy would leave (u**2)**(1/3) where it does not see that u > 0.
        factors = [each.as_base_exp() for each in sp.Mul.make_args(level)]
        if all(proved(sp.Gt(base, 0, evaluate=False)) for base, _ in factors):
            return sp.Mul(*(raised(base, exponent / degree) for base, exponent in factors))
    forms = [raised(level, below / above)]
    if not degree.is_Rational and whole != 1:  # Squaring may clear the level of its roots.
        forms.append(raised(raised(level, whole), rest / above))
    return min(forms, key=length)


def _logarithm(level: sp.Expr, degree: sp.Expr, base: sp.Expr) -> sp.Expr:
    """The x at which ``base**(degree*x)`` equals ``level``."""
    factors = [each.as_base_exp() for each in sp.Mul.make_args(level)]
    plain = sp.Add(*(exponent for each, exponent in factors if each == base))
    others = sp.Mul(*(raised(each, exponent) for each, exponent in factors if each != base))
    above, below = sp.fraction(others)
    rest = -build(sp.log, 1 / others) if length(above) < length(below) else build(sp.log, others)
    return sp.together(plain / degree) + rest / (degree * build(sp.log, base))


def factored(weight: sp.Expr, leading: sp.Expr | None = None) -> sp.Expr:
    """A sum of products, with the factors that all of its terms share taken out.

    Of each base that is the lowest power, but of ``leading`` the highest.
    """
    terms = sp.Add.make_args(weight)
    if len(terms) == 1:
        return weight
    powers = [term.as_coeff_Mul()[1].as_powers_dict() for term in terms]
    shared = sp.S.One
    for base in powers[0]:
        exponents = [sp.S(each.get(base, 0)) for each in powers]
        if all((e - exponents[0]).is_Rational and e != 0 for e in exponents):
            offsets = [each - exponents[0] for each in exponents]
            shared *= raised(base, exponents[0] + (max if base == leading else min)(offsets))
    number, total = sp.Add(*(term / shared for term in terms)).primitive()
    return sp.Mul(number, shared, total)
