"""Proofs of inequalities for all values in the symbols' domains: ranges first, then rewrites."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.expressions import BaggingSum, BinomialLimit, HeldPower
from symbound.expressions.functions import FUNCTIONS
from symbound.expressions.nodes import PowerSum
from symbound.expressions.sizes import length
from symbound.numerics.program import as_fraction
from symbound.numerics.proofs.ranges import NONNEGATIVE, POSITIVE, REALS, UNIT, Range, around, hull
from symbound.symbols import STABILITIES, domain_of

_CONSTANTS = {sp.E: around(math.e), sp.pi: around(math.pi)}
_FIXED = {BinomialLimit: UNIT._replace(open_low=True), PowerSum: NONNEGATIVE._replace(low=1)}
_MAX_GOALS = 40
_MAX_WORK = 5000  # parts of expressions, over all the rewriting that one question leads to


class Unproved(Exception):
    """An expression may be undefined somewhere, or is of a kind that the prover does not know."""


class KnownSign(NamedTuple):
    """``expr > 0`` if strict, else ``expr >= 0``."""

    expr: sp.Expr
    strict: bool = False


def facts_in(conditions: Iterable[sp.Basic]) -> Iterator[KnownSign]:
    """Inequalities that follow from the conditions."""
    for condition in conditions:
        if isinstance(condition, sp.And):
            yield from facts_in(condition.args)
        elif isinstance(condition, sp.Eq):
            yield from (KnownSign(a - b) for a, b in (condition.args, condition.args[::-1]))
        elif isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge):
            yield KnownSign(condition.gts - condition.lts, isinstance(condition, sp.Lt | sp.Gt))


@dataclass
class _Effort:
    """The work done so far. Provers made from one another share it, and so share its limit."""

    goals: int = 0  # since the outermost open one began
    unfinished: int = 0
    work: int = 0


class Prover:
    """Proves inequalities for all values of the symbols that satisfy some given facts.

    Normally a claim includes that its expression is defined. With ``where_defined`` it is made
    only of the points where that is so.
    """

    def __init__(self, facts: Iterable[KnownSign] = (), where_defined: bool = False) -> None:
        self.facts, self.where_defined = list(facts), where_defined
        self.may_differentiate = True
        self.integers: set[sp.Expr] = set()
        self._bounds: dict[sp.Expr, Range] = {}
        self._ranges: dict[sp.Expr, Range] = {}
        self._goals: dict[KnownSign, bool] = {}
        self._effort = _Effort()
        for fact in self.facts:
            self._learn(fact)

    def _learn(self, fact: KnownSign) -> None:
        offset, rest = fact.expr.as_coeff_Add(rational=True)
        scale, rest = rest.as_coeff_Mul(rational=True)
        if not scale:
            return
        bound = (POSITIVE if fact.strict else NONNEGATIVE).plus(_exactly(-offset))
        bound = bound.times(_exactly(1 / scale))
        for expr, known in ((rest, bound), (-rest, bound.negated())):
            self._bounds[expr] = self._bounds.get(expr, REALS).within(known)
        if isinstance(rest, sp.floor) and scale > 0:
            self.facts.append(KnownSign(offset + scale * rest.args[0], fact.strict))

    def assuming(self, facts: Iterable[KnownSign], *, instead: bool = False) -> "Prover":
        """A prover that shares this one's effort: with more facts, or with only these."""
        if instead:
            other = Prover(facts)
        else:
            other = Prover(dict.fromkeys([*self.facts, *facts]), self.where_defined)
        other._effort, other.may_differentiate = self._effort, self.may_differentiate
        return other

    def inside(self, total: BaggingSum) -> "Prover":
        """The prover for the rate in a sum."""
        outside = [fact for fact in self.facts if total.index not in fact.expr.free_symbols]
        own = (
            [] if total.index in total.size.free_symbols else [KnownSign(total.size - total.index)]
        )
        other = self.assuming([*outside, *own], instead=True)
        other.where_defined = self.where_defined
        return other

    def proves(self, expr: sp.Expr, strict: bool = False) -> bool:
        """Whether ``expr > 0`` if strict, or else ``expr >= 0``, could be proved."""
        try:
            known = self.range(expr)
        except Unproved:
            return False
        if known.above_zero(strict) or known.negated().above_zero(not strict):
            return known.above_zero(strict)
        goal = KnownSign(expr, strict)
        if goal not in self._goals:
            from symbound.numerics.proofs.rewrites import by_rewriting

            self._goals[goal] = False  # so that a circular argument fails
            effort = self._effort
            effort.goals = effort.goals + 1 if effort.unfinished else 0
            effort.unfinished += 1
            try:
                if effort.goals < _MAX_GOALS:
                    self.spend(length(expr))
                    self._goals[goal] = by_rewriting(self, *goal)
            except Unproved:
                pass
            finally:
                effort.unfinished -= 1
        return self._goals[goal]

    def spend(self, work: int) -> None:
        """Count work done in rewriting, and give the goal up when there has been too much."""
        if self._effort.unfinished:
            self._effort.work += work
            if self._effort.work > _MAX_WORK:
                raise Unproved

    def sign(self, expr: sp.Expr, strict: bool = False) -> int | None:
        """1 if ``expr`` is proved never negative, -1 if never positive; if strict, nor zero."""
        return 1 if self.proves(expr, strict) else -1 if self.proves(-expr, strict) else None

    def is_defined(self, expr: sp.Expr) -> bool:
        try:
            self.range(expr)
        except Unproved:
            return False
        return True

    def is_integer(self, expr: sp.Expr) -> bool:
        if expr in self.integers or isinstance(expr, sp.Integer | sp.floor | sp.ceiling):
            return True
        if expr.is_Symbol:
            return bool(expr.is_integer) if expr.is_Dummy else domain_of(expr.name).integer
        if isinstance(expr, sp.Pow | HeldPower):
            return all(map(self.is_integer, expr.args)) and self.proves(expr.args[1])
        closed = isinstance(expr, sp.Add | sp.Mul | sp.Min | sp.Max | sp.Abs)
        return closed and all(map(self.is_integer, expr.args))

    def range(self, expr: sp.Expr) -> Range:
        """A range that holds every value. Raises Unproved unless the value is surely real."""
        if expr not in self._ranges:
            self.spend(1 + len(expr.args))
            found = self._range_of_call(expr) if expr.args else _range_of_atom(expr)
            if expr in self._bounds:
                found = found.within(self._bounds[expr])
            whole = not expr.is_Number and self.is_integer(expr)
            self._ranges[expr] = found.integers() if whole else found
        return self._ranges[expr]

    def _range_of_call(self, expr: sp.Expr) -> Range:
        if isinstance(expr, sp.Pow | HeldPower):
            return self._power(*expr.args)
        if isinstance(expr, sp.Piecewise):
            return hull(end for known, x in self.pieces(expr) for end in known.range(x).ends())
        if isinstance(expr, BaggingSum):
            # The weights are nonnegative and add up to at most 1.
            rate = self.inside(expr).range(expr.rate)
            return rate.times(UNIT._replace(open_low=self.proves(expr.draws, strict=True)))
        if isinstance(expr, AppliedUndef):
            return NONNEGATIVE if expr.func.__name__ in STABILITIES else _assumed_range(expr)
        if expr.func in _FIXED:
            return _FIXED[expr.func]
        if isinstance(expr, sp.log) and len(expr.args) == 1:
            return self._signed(expr.args[0], strict=True).log()
        if isinstance(expr, sp.LambertW) and len(expr.args) == 1 and self.proves(expr.args[0]):
            return POSITIVE if self.proves(expr.args[0], strict=True) else NONNEGATIVE
        if isinstance(expr, sp.factorial) and self.proves(expr.args[0]):
            return POSITIVE
        if expr.func not in _RULES:
            raise Unproved
        return _RULES[expr.func](*map(self.range, expr.args))

    def pieces(self, expr: sp.Piecewise) -> Iterator[tuple["Prover", sp.Expr]]:
        """Each piece, with a prover for the points where it is reached."""
        rest = self
        for piece, condition in expr.args:
            for relation in condition.atoms(sp.Rel):
                rest.range(relation.lhs), rest.range(relation.rhs)
            yield rest.assuming(facts_in([condition])), piece
            if condition is sp.true:
                return
            rest = rest.assuming(facts_in([condition.negated] if condition.is_Relational else []))
        if not self.where_defined:
            raise Unproved

    def _signed(self, expr: sp.Expr, strict: bool) -> Range:
        """The range of an argument that has to be positive, or nonnegative."""
        found = self.range(expr)
        if not (self.where_defined or self.proves(expr, strict)):
            raise Unproved
        return found.within(POSITIVE if strict else NONNEGATIVE)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Range:
        found, power = self.range(base), self.range(exponent)
        if exponent.is_Integer and exponent.p < 0:
            sign = self.sign(base, strict=not self.where_defined)
            if sign is None and not self.where_defined:
                raise Unproved
            if sign is not None:
                found = found.within(POSITIVE if sign > 0 else POSITIVE.negated())
            found, power = found.inverted(), power.negated()
        if not exponent.is_Integer:
            if self.where_defined and not exponent.is_Rational and not self.proves(base):
                return REALS  # a negative base still has its whole powers
            may_be_zero = self.where_defined or self.proves(exponent)
            return self._signed(base, strict=not may_be_zero).raised(power)
        if exponent.p in (1, -1):
            return found
        size = found.magnitude().raised(power)
        if exponent.p % 2 == 0 or found.low >= 0:
            return size
        return size.negated() if found.high <= 0 else hull([*size.ends(), *size.negated().ends()])


def _exactly(number: sp.Expr) -> Range:
    value = number.p if number.is_Integer else as_fraction(number)
    return Range(value, value)


def _range_of_atom(expr: sp.Expr) -> Range:
    if expr.is_Rational or expr.is_Float:
        return _exactly(expr)
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if expr.is_Dummy:
        return _assumed_range(expr)
    if not expr.is_Symbol:
        raise Unproved
    domain = domain_of(expr.name)
    high = math.inf if domain.high is None else domain.high
    return Range(domain.low, high, not domain.includes_low, not domain.includes_high)


def _assumed_range(expr: sp.Expr) -> Range:
    for sign in (1, -1):
        if (sign * expr).is_nonnegative:
            found = POSITIVE if (sign * expr).is_positive else NONNEGATIVE
            return found if sign > 0 else found.negated()
    return REALS


_RULES: dict[Any, Any] = {
    sp.Add: lambda *xs: reduce(Range.plus, xs),
    sp.Mul: lambda *xs: reduce(Range.times, xs),
    sp.Min: lambda *xs: reduce(Range.least, xs),
    sp.Max: lambda *xs: reduce(Range.least, map(Range.negated, xs)).negated(),
    sp.Abs: Range.magnitude,
    sp.floor: Range.floored,
    sp.ceiling: lambda x: x.negated().floored().negated(),
    sp.exp: Range.exp,
    **{each.node: partial(Range.image, function=each) for each in FUNCTIONS if each.smooth},
}
