"""Orders of growth, and arithmetic on asymptotic expansions that carry their own error terms."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

import sympy as sp

from symbound.analysis.asymptotics.cases import (
    Case,
    OpenSign,
    TooCoarseError,
    UndefinedError,
    Unknown,
)
from symbound.errors import UndecidedError
from symbound.expressions import power
from symbound.expressions.sizes import length

_MAX_COEFFICIENT_LENGTH = 200


@dataclass(frozen=True)
class Scale:
    """``x**powers[0] * log(x)**powers[1] * ... * exp(sum of coefficient*scale over exponent)``.

    Every scale in ``exponent`` tends to infinity.
    """

    powers: tuple[sp.Expr, ...] = ()
    exponent: tuple[tuple["Scale", sp.Expr], ...] = ()

    def __mul__(self, other: "Scale") -> "Scale":
        return _combine(self, other, sp.S.One)

    def __truediv__(self, other: "Scale") -> "Scale":
        return _combine(self, other, sp.S.NegativeOne)

    def __pow__(self, power: sp.Expr | int) -> "Scale":
        return _combine(ONE, self, sp.Integer(power) if isinstance(power, int) else power)

    def log(self) -> list[tuple["Scale", sp.Expr]]:
        """The terms of the logarithm."""
        return [*self.exponent, *((_iterated_log(n + 1), p) for n, p in enumerate(self.powers))]

    def at(self, variable: sp.Symbol) -> sp.Expr:
        value = sp.exp(sp.Add(*(c * scale.at(variable) for scale, c in self.exponent)))
        for exponent in self.powers:
            value *= variable**exponent
            variable = sp.log(variable)
        return value

    def mapped(self, change: Callable[[sp.Expr], sp.Expr]) -> "Scale":
        """The scale with each coefficient of its logarithm changed."""
        powers = list(map(change, self.powers))
        while powers and powers[-1] == 0:
            powers.pop()
        exponent = ((scale, change(c)) for scale, c in self.exponent)
        return Scale(tuple(powers), tuple(term for term in exponent if term[1] != 0))


def exponential(terms: Iterable[tuple[Scale, sp.Expr]]) -> Scale:
    """The exponential of a sum of terms that tend to infinity."""
    result = ONE
    for scale, coefficient in terms:
        depth = len(scale.powers) - 1
        if depth > 0 and scale == _iterated_log(depth):
            result *= _iterated_log(depth - 1) ** coefficient
        else:
            result *= Scale(exponent=((scale, coefficient),))
    return result


def _iterated_log(depth: int) -> Scale:
    return Scale((sp.S.Zero,) * depth + (sp.S.One,))


@lru_cache(maxsize=16384)
def _combine(left: Scale, right: Scale, power: sp.Expr) -> Scale:
    """``left * right**power``."""
    pairs = zip_longest(left.powers, right.powers, fillvalue=sp.S.Zero)
    powers = [sp.expand_mul(mine + power * theirs) for mine, theirs in pairs]
    while powers and powers[-1] == 0:
        powers.pop()
    exponent = dict(left.exponent)
    for scale, coefficient in right.exponent:
        exponent[scale] = sp.expand_mul(exponent.get(scale, 0) + power * coefficient)
    return Scale(tuple(powers), tuple(term for term in exponent.items() if term[1] != 0))


ONE = Scale()
VARIABLE = _iterated_log(0)


MAX_TERMS = 60

Term = tuple[Scale, sp.Expr]


class Arithmetic:
    """Makes series in one case, each to ``depth`` terms where their order is known."""

    def __init__(self, case: Case, depth: int) -> None:
        self.case, self.depth = case, depth
        self._known: dict[Scale, int | None] = {}

    def growth(self, scale: Scale) -> int:
        """1 if the scale tends to infinity, -1 if it tends to zero, and 0 if it is one."""
        if scale.exponent:
            return Series(self, self._collect(scale.log())).sign
        return next(filter(None, map(self.case.sign, scale.powers)), 0)

    def known_growth(self, scale: Scale) -> int | None:
        if scale not in self._known:
            try:
                self._known[scale] = self.growth(scale)
            except (OpenSign, UndecidedError, UndefinedError):  # one of another case may have none
                self._known[scale] = None
        return self._known[scale]

    def series(self, terms: Iterable[Term] = (), errors: Iterable[Scale] = ()) -> "Series":
        """The sum of the terms plus O(errors), with late terms moved into the error."""
        totals, bounds = self._collect(terms), list(errors)
        kept = {s: c for s, c in totals.items() if not self._is_within(s, bounds)}
        if len(kept) > MAX_TERMS:
            raise UndecidedError("it has too many terms of unknown order")
        late = [s for s in kept if sum(self.known_growth(t / s) == 1 for t in kept) >= self.depth]
        largest: list[Scale] = []
        for scale in bounds + late:
            if not self._is_within(scale, largest):
                largest = [*(s for s in largest if not self._is_within(s, [scale])), scale]
        return Series(self, {s: c for s, c in kept.items() if s not in late}, tuple(largest))

    def constant(self, value: sp.Expr | int) -> "Series":
        return self.series([(ONE, sp.Integer(value) if isinstance(value, int) else value)])

    def unknown(self, scale: Scale) -> "Series":
        """Something positive, of exactly this order."""
        return self.series([(scale, Unknown(positive=True))])

    def _collect(self, terms: Iterable[Term]) -> dict[Scale, sp.Expr]:
        """Add up the terms whose scales are the same in this case."""
        totals: dict[Scale, sp.Expr] = {}
        for scale, coefficient in terms:
            same = next(
                (s for s in totals if s == scale or self.known_growth(s / scale) == 0), None
            )
            if same is None:
                totals[scale] = coefficient
            elif self.case.known(totals[same]) == self.case.known(coefficient) is not None:
                totals[same] += coefficient  # Multiplying out would hide the sign.
            else:
                total = sp.expand_mul(totals[same] + coefficient)
                if self.depth > 2 and length(total) > _MAX_COEFFICIENT_LENGTH:
                    raise UndecidedError("its leading terms cancel, and the next grow too long")
                totals[same] = sp.S.Zero if self.case.known(total) == 0 else total
        return {scale: c for scale, c in totals.items() if c != 0}

    def _is_within(self, scale: Scale, bounds: Sequence[Scale]) -> bool:
        return any(self.known_growth(scale / bound) in (-1, 0) for bound in bounds)


class Lead(NamedTuple):
    """A series as ``coefficient*scale + rest``, with ``rest`` of smaller order."""

    coefficient: sp.Expr
    scale: Scale
    rest: "Series"


@dataclass(frozen=True, eq=False)
class Series:
    """The sum of ``coefficient*scale`` over ``terms``, plus O(the sum of ``errors``).

    The terms are in no order, so that a case is split only for a comparison that matters.
    """

    arithmetic: Arithmetic
    terms: dict[Scale, sp.Expr]
    errors: tuple[Scale, ...] = ()

    @property
    def scales(self) -> list[Scale]:
        """The series is O(the sum of these)."""
        return [*self.terms, *self.errors]

    @cached_property
    def lead(self) -> Lead:
        """The largest term. Its coefficient is zero only if the series is, from some point on."""
        growth, known = self.arithmetic.growth, self.arithmetic.known_growth
        terms = dict(self.terms)
        while terms:
            front = [s for s in terms if all(known(t / s) != 1 for t in terms)] or list(terms)
            top = front[0]
            for scale in front:
                top = scale if growth(scale / top) > 0 else top
            if any(growth(error / top) >= 0 for error in self.errors):
                break
            coefficient = sp.Add(*(terms.pop(s) for s in front if growth(s / top) == 0))
            if self.arithmetic.case.sign(coefficient):
                return Lead(coefficient, top, Series(self.arithmetic, terms, self.errors))
        if self.errors:
            raise TooCoarseError("its terms cancel as far as they are known")
        return Lead(sp.S.Zero, ONE, Series(self.arithmetic, {}))

    @property
    def sign(self) -> int:
        """The sign from some point on."""
        return self.arithmetic.case.sign(self.lead.coefficient)

    @property
    def limit(self) -> sp.Expr:
        if all(self.arithmetic.known_growth(scale) == -1 for scale in self.scales):
            return sp.S.Zero
        coefficient, scale, _ = self.lead
        growth = self.arithmetic.growth(scale)
        if growth == 0 and coefficient.has(Unknown):
            raise TooCoarseError("it is bounded, but its limit is unknown")
        return self.sign * sp.oo if growth > 0 else coefficient if growth == 0 else sp.S.Zero

    def blurred(self, *errors: Scale) -> "Series":
        return self.arithmetic.series(self.terms.items(), [*self.errors, *errors])

    def __add__(self, other: "Series | sp.Expr | int") -> "Series":
        other = self._lift(other)
        terms = [*self.terms.items(), *other.terms.items()]
        return self.arithmetic.series(terms, self.errors + other.errors)

    def __neg__(self) -> "Series":
        return Series(self.arithmetic, {s: -c for s, c in self.terms.items()}, self.errors)

    def __sub__(self, other: "Series | sp.Expr | int") -> "Series":
        return self + -self._lift(other)

    def __mul__(self, other: "Series | sp.Expr | int") -> "Series":
        other = self._lift(other)
        terms = [(s * t, c * d) for s, c in self.terms.items() for t, d in other.terms.items()]
        errors = [
            e * s for x, y in ((self, other), (other, self)) for e in x.errors for s in y.scales
        ]
        return self.arithmetic.series(terms, errors)

    def __truediv__(self, other: "Series") -> "Series":
        return self * other**sp.S.NegativeOne

    def __pow__(self, exponent: sp.Expr) -> "Series":
        if exponent in (2, 3, 4):
            return self * (self if exponent == 2 else self ** (exponent - 1))
        coefficient, scale, _ = self.lead
        # Refuses a root of a negative number, and division by zero.
        if not self.arithmetic.case.sign(sp.Pow(coefficient, exponent, evaluate=False)):
            return self.arithmetic.series()
        leading = self.arithmetic.series([(scale**exponent, power(coefficient, exponent))])
        return leading * self._relative_rest()._taylor(lambda n: (exponent - n + 1) / n)

    def log(self) -> "Series":
        if self.sign <= 0:
            raise UndefinedError("it takes the logarithm of something that is not positive")
        coefficient, scale, _ = self.lead
        small = self._relative_rest()
        leading = self.arithmetic.series([*scale.log(), (ONE, sp.log(coefficient))])
        return leading + small * small._taylor(lambda n: sp.Rational(-n, n + 1))

    def exp(self) -> "Series":
        arithmetic, growth = self.arithmetic, self.arithmetic.growth
        doubt = max(map(growth, self.errors), default=-1)
        if doubt > 0:
            rough = (self.lead.scale, self.sign * Unknown(positive=True))
            return arithmetic.series([(exponential([rough]), sp.S.One)])
        small, level, large = (
            {s: c for s, c in self.terms.items() if growth(s) == kind} for kind in (-1, 0, 1)
        )
        scale = exponential(large.items())
        if doubt == 0:
            return arithmetic.unknown(scale)
        leading = arithmetic.series([(scale, sp.exp(sp.Add(*level.values())))])
        return leading * Series(arithmetic, small, self.errors)._taylor(lambda n: sp.Rational(1, n))

    def _relative_rest(self) -> "Series":
        coefficient, scale, rest = self.lead
        return rest * self.arithmetic.series([(ONE / scale, 1 / coefficient)])

    def _taylor(self, ratio: Callable[[int], sp.Expr]) -> "Series":
        """The power series from 1 with these ratios of coefficients, at a series that vanishes."""
        total = term = self.arithmetic.constant(1)
        for n in range(1, self.arithmetic.depth):
            term = term * self * ratio(n)
            total += term
        return total.blurred(*(scale**self.arithmetic.depth for scale in self.scales))

    def _lift(self, value: "Series | sp.Expr | int") -> "Series":
        return value if isinstance(value, Series) else self.arithmetic.constant(value)
