"""Proved values, ranges and signs of an expression in one variable, for searches over it.

A *place* numbers one value of the variable (see bisection.py), and a *box* is all the places from
one to another. Several methods can enclose the values in a box. They are tried cheapest first.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy as sp
from flint import arb, ctx

from symbound import numerics
from symbound.analysis.asymptotics.orders import limit
from symbound.analysis.solving.bisection import Judge, NumberLine, Place
from symbound.analysis.solving.taylor_models import Models
from symbound.analysis.solving.unbounded_intervals import enclose_widely
from symbound.bootstrap.sums.closed_forms import outermost_sums
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import BaggingSum, power, substitute
from symbound.expressions.building import build
from symbound.expressions.sizes import length
from symbound.numerics import ties
from symbound.numerics.arithmetic import intervals
from symbound.numerics.arithmetic.intervals import INFINITY, Interval
from symbound.numerics.mean_value import differentiable, mean_value
from symbound.numerics.values import refinements
from symbound.symbols import OPEN_UNIT

BITS, _SUM_BITS, _ROUGH_BITS = 128, 64, 48
_REAL_TRIES = [_ROUGH_BITS, _SUM_BITS + 32]
MAX_WORK, _DRAGS, _SUM_COST = 2_500_000, 200_000, 1000  # in parts of an expression
UNDEFINED = "undefined"
_FAR = 2**64
_SIGNS = {-1: sp.Lt, 1: sp.Gt, 0: sp.Eq}


class Enclosures:
    """Encloses ``expr`` as the variable of ``axis`` moves.

    ``forms`` are other ways to write ``expr``. The shortest of all is used at single places.
    """

    def __init__(self, expr: sp.Expr, axis: NumberLine, *forms: sp.Expr) -> None:
        expr, *others = map(_without_ties, (expr, *forms))
        self._shortest = min(expr, *others, key=sp.count_ops) if others else expr
        self.expr, self.axis, self.variable = _with_tanh(expr), axis, axis.variable
        self.work = 0
        self._values: dict[Place, Any] = {}
        self._signs: dict[Place, Any] = {}
        self._branches: dict[Any, Enclosures] = {}

    def at(self, place: Place) -> arb | None:
        """A ball round the value; None where there is none."""
        if place not in self._values:
            self._values[place] = self._value(place)
        return self._values[place]

    def _value(self, place: Place) -> arb | None:
        value, bits = None, self._bits(place)
        if self.moves_a_size and self.axis.integer:
            # A sum's digits are costly. These tell neighbours apart, even at a smooth minimum.
            wanted = min(2 * place.bit_length() + 12, _SUM_BITS)
            if (value := self.modelled(place)) is not None and value.rel_accuracy_bits() > wanted:
                return value
            value, bits = None, max(wanted + 24, place.bit_length() + 32, 64)
        self._charge(place)
        point = {self.variable: self.axis.exact(place)}
        with suppress(ties.Undefined):
            for value in refinements(self._settled(point), point, bits):
                if isinstance(value, Fraction) or value.rel_accuracy_bits() > 16 + bits // 4:
                    break
        with numerics.precision(bits):
            return None if value is None else numerics.to_ball(value)

    def _charge(self, place: Place, passes: int = 1) -> None:
        """Count passes over the expression, so that a search ends alike on every machine."""
        self.work += passes * self._cost
        if self.work > MAX_WORK:
            raise UndecidedError(
                f"the search gives up near `{self.variable}` = {self.axis.text(place)}, at its "
                "limit of work; a narrower range or a simpler formula may help"
            )

    @cached_property
    def _cost(self) -> int:
        depths = (len(total.atoms(BaggingSum)) for total in self._sums)
        if self.moves_a_size:
            return length(self.expr) + sum(_SUM_COST * depth**2 for depth in depths)
        # Each new rate starts every level afresh.
        return length(self.expr) + sum(_SUM_COST * depth**6 for depth in depths)

    @cached_property
    def _sums(self) -> list[BaggingSum]:
        """The outermost bagging sums that vary."""
        return [total for total in outermost_sums(self.expr) if total.has(self.variable)]

    def _settled(self, point: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
        """Settle ceil(log2(256)) on its own, which is far quicker than within a long formula."""
        levels: dict[sp.Expr, sp.Expr] = {}
        for step in self._steps:
            ball = next(refinements(step, point), None)
            if isinstance(ball, arb) and not ball.is_exact():
                low, high = numerics.enclose(step, point)
                levels |= {step: sp.Integer(int(low))} if low == high else {}
        return substitute(self._shortest, levels) if levels else self._shortest

    @cached_property
    def _steps(self) -> list[sp.Expr]:
        steps = self._outermost(sp.floor, sp.ceiling, sp.Piecewise)
        return [s for s in steps if s.has(sp.log) and not s.has(BaggingSum, sp.Piecewise)]

    def sign_at(self, place: Place) -> Any:
        """-1, 0, 1 or UNDEFINED, with exact ties recognised."""
        if place not in self._signs:
            signs = (signs_in((ball, ball)) for ball in self._estimates(place) if ball is not None)
            clear = next((each for each in signs if len(each) == 1), None)
            self._signs[place] = clear.pop() if clear else self._exact_sign(place)
        return self._signs[place]

    def modelled(self, place: Place) -> arb | None:
        """A ball round the value, if a model that is at hand gives one."""
        with numerics.precision(self._bits(place)):
            found = self._models and self._models.range(*[self.axis.number(place)] * 2)
            return intervals.as_ball(found) if found else None

    def _estimates(self, place: Place) -> Iterator[arb | None]:
        """Ever better balls. A few digits mostly settle a sign, and of a sum they cost far less."""
        yield self.modelled(place)
        tries = [max(_ROUGH_BITS, place.bit_length() + 24)] if self.axis.integer else _REAL_TRIES
        for bits in tries if self._sums else ():
            self._charge(place)
            function = numerics.compile_ball(self._shortest, (self.variable,))
            with numerics.precision(bits):
                ball = function([self.axis.exact(place)])
            yield ball if ball.is_finite() else None
        yield self.at(place)

    def _exact_sign(self, place: Place) -> Any:
        point = {self.variable: self.axis.exact(place)}
        for sign, relation in _SIGNS.items():
            holds = numerics.decide(relation(self._shortest, 0, evaluate=False), point)
            if holds is None:
                where = f"`{self.variable}` = {self.axis.text(place)}"
                raise UndecidedError(f"two values are too close to tell apart at {where}")
            if holds:
                return sign
        return UNDEFINED

    def judge(self, verdict_of: Callable[[Any], Any]) -> Judge:
        """A judge of boxes, given a function from the sign of ``expr`` to a verdict.

        It returns a verdict if all the signs that may occur in the box lead to the same one.
        """

        def verdict(first: Place, last: Place) -> Any:
            if first == last:
                return verdict_of(self.sign_at(first))
            possible = {-1, 0, 1}

            def ends_agree() -> bool:
                ends = [first] if last == math.inf else [first, last]
                return len({verdict_of(self.sign_at(end)) for end in ends}) == 1

            for _, signed in self._evidence(first, last, ends_agree):
                possible &= signs_in(signed)
                if len(verdicts := set(map(verdict_of, possible))) == 1:
                    return verdicts.pop()
            is_tied = self._signs.get(first) == 0 == self._signs.get(last)
            return verdict_of(0) if is_tied and self._vanishes(first, last) else None

        return verdict

    def ranges(self, first: Place, last: Place) -> Iterator[Interval]:
        """Enclosures of all values in a box, the cheapest first."""
        return (found for found, _ in self._evidence(first, last, lambda: True))

    def _evidence(
        self, first: Place, last: Place, is_worth_more: Callable[[], bool]
    ) -> Iterator[tuple[Interval, Interval]]:
        """From each method in turn: the range over a box, and an interval with its signs."""
        bits = self._bits(first if last == math.inf else last)
        with numerics.precision(bits):
            high = INFINITY if last == math.inf else numerics.to_ball(self.axis.exact(last))
            span = numerics.to_ball(self.axis.exact(first)).lower(), high.upper()

        passes: dict[Any, int] = {self._plainly: 1, self._by_slope: 1}
        passes[self._widely] = 1 if self._sums else 6

        def by(*methods: Callable[[Interval], Any]) -> Iterator[Any]:
            for method in methods:
                self._charge(first, passes.get(method, 0))
                with numerics.precision(bits, terms=2):
                    found = method(span)
                if found:
                    yield found

        if self._models and last != math.inf:
            yield from by(self._by_model)
            yield from by(self._by_new_model)
        yield from by(self._plainly, self._by_square)
        # A bagging sum has no slope in its size, and on a narrow box its own enclosure is best.
        if self.moves_a_size and (span[1] / span[0] - 1) ** 4 * span[0] < 256:
            return
        if is_worth_more():
            if (branch := self._branch(first, last)) is not self:
                yield from branch._evidence(first, last, lambda: True)
            else:
                yield from by(self._by_slope, self._widely, self._by_limit)

    def _vanishes(self, first: Place, last: Place) -> bool:
        """Whether ``expr`` is exactly zero on a box. That takes algebra: no interval shows it."""
        if (branch := self._branch(first, last)) is not self:
            return branch._vanishes(first, last)
        levels = {}
        for step in self._outermost(sp.floor, sp.ceiling):
            for low, high in Enclosures(step, self.axis).ranges(first, last):
                if low == high and low.is_integer():
                    levels[step] = sp.Integer(int(low.unique_fmpz()))
                    break
        return sp.expand_mul(substitute(self.expr, levels)) == 0

    def _bits(self, place: Place) -> int:
        return BITS + (place.bit_length() // 32 * 64 if self.axis.integer else 0)

    def _plainly(self, span: Interval) -> Any:
        return self._over(self.expr, span)

    def _over(self, expr: sp.Expr, span: Interval) -> Any:
        found = intervals.machine(expr, (self.variable,)).run([span], ctx.prec)
        return found and (found, found)

    def _by_square(self, span: Interval) -> Any:
        return None if self._squared == self.expr else self._over(self._squared, span)

    @cached_property
    def _squared(self) -> sp.Expr:
        """With 1/4 - (x - 1/2)**2 for x*(1 - x), whose top intervals would always overshoot."""
        x, squares = self.variable, {}
        for product in self.expr.atoms(sp.Mul) if self.expr.has(1 - x) else ():
            for times in (1, -1):
                if {x**times, (1 - x) ** times} <= {*product.args}:
                    hump = (sp.S.Half**2 - (x - sp.S.Half) ** 2) / (x * (1 - x))
                    squares[product] = product * hump**times
        return self.expr.xreplace(squares)

    def _by_model(self, span: Interval) -> Any:
        found = self._models and self._models.range(*_integers(span))
        return found and (found, found)

    def _by_new_model(self, span: Interval) -> Any:
        return self._models and self._models.improve(*_integers(span)) and self._by_model(span)

    @property
    def _models(self) -> Models | None:
        """Taylor models, if the variable is a sum's size, or floors have made the search slow."""
        is_needed = self.moves_a_size or (self.work > _DRAGS and self._unrounded[1])
        return self._all_models if self.axis.integer and is_needed else None

    @cached_property
    def _all_models(self) -> Models:
        return Models(self.expr, self.variable)

    def _widely(self, span: Interval) -> Any:
        return enclose_widely(self.expr, self.variable, span)

    def _by_slope(self, span: Interval) -> Any:
        """The mean value theorem. If a floor jumps, floor(x) becomes x - s for s in [0, 1]."""
        if not span[1] <= 2 * span[0] or self.moves_a_size:
            return None
        box = [intervals.as_ball(span)]
        for expr, shares in ((self.expr, ()), self._unrounded):
            function = differentiable(expr, (self.variable, *shares))
            with suppress(numerics.NotSmooth):
                found = mean_value(function, box + [arb(0.5, 0.5)] * len(shares), span)
                return found and (found, found)
        return None

    def _by_limit(self, span: Interval) -> Any:
        """A monotone tail lies between its first value and its limit, however slow it is."""
        if span[1].is_finite() or span[0] < _FAR:
            return None
        given = [sp.Ge(self.variable, _FAR, evaluate=False)]
        start = self.at(self.axis.place(int(span[0].unique_fmpz())))
        defined = numerics.decide(sp.Eq(self.expr, self.expr, evaluate=False), given=given)
        if (
            start is None
            or not defined
            or not numerics.monotonicity(self.expr, self.variable, given)
        ):
            return None
        with suppress(UndecidedError):
            end = limit(self.expr, self.variable)
            ends = [start, arb(float(end)) if end.is_infinite else numerics.to_ball(end)]
            found = min(map(arb.lower, ends)), max(map(arb.upper, ends))
            return found, found
        return None

    @cached_property
    def moves_a_size(self) -> bool:
        counts = (n for total in self.expr.atoms(BaggingSum) for n in (total.size, total.draws))
        return any(count.has(self.variable) for count in counts)

    @cached_property
    def _unrounded(self) -> tuple[sp.Expr, tuple[sp.Symbol, ...]]:
        steps = self._outermost(sp.floor, sp.ceiling)
        shares = tuple(sp.Dummy("share") for _ in steps)
        smooth = {
            step: step.args[0] + (share if isinstance(step, sp.ceiling) else -share)
            for step, share in zip(steps, shares, strict=True)
        }
        return substitute(self.expr, smooth), shares

    def _outermost(self, *kinds: type) -> list[sp.Expr]:
        found: dict[sp.Expr, None] = {}
        walk = sp.preorder_traversal(self.expr)
        for part in walk:
            if part.has(self.variable) and isinstance(part, kinds):
                found[part] = None
            if isinstance(part, (*kinds, BaggingSum)):
                walk.skip()
        return list(found)

    @cached_property
    def _forks(self) -> list[tuple[sp.Expr, Judge, sp.Expr, sp.Expr]]:
        """Each min, max, abs or Piecewise, a judge of which branch applies, and both branches."""
        forks = []
        for part in self._outermost(sp.Min, sp.Max, sp.Abs, sp.Piecewise):
            head, *others = part.args
            if isinstance(part, sp.Piecewise):
                rest = sp.Piecewise(*others) if others else sp.nan
                forks.append((part, condition_judge(head.cond, self.axis), head.expr, rest))
                continue
            rest = part.func(*others) if others else -head
            larger = Enclosures(rest - head if isinstance(part, sp.Min) else head - rest, self.axis)
            verdicts = {1: True, 0: True, -1: False, UNDEFINED: UNDEFINED}
            forks.append((part, larger.judge(verdicts.get), head, rest))
        return forks

    def _branch(self, first: Place, last: Place) -> "Enclosures":
        """``expr`` with each min, max, abs or Piecewise settled, if one branch covers the box."""
        taken = {
            part: chosen if verdict else otherwise
            for part, judge, chosen, otherwise in self._forks
            if (verdict := judge(first, last)) in (True, False)
        }
        if not taken or sp.nan in taken.values():
            return self
        if (key := tuple(taken.items())) not in self._branches:
            self._branches[key] = Enclosures(substitute(self.expr, taken), self.axis)
        return self._branches[key]


def _without_ties(expr: sp.Expr) -> sp.Expr:
    """Cancel within ``ceil((2 + 2*x)/(1 + x))``, which intervals would always see as a jump."""
    plainer: dict[sp.Expr, sp.Expr] = {}
    for step in expr.atoms(sp.floor, sp.ceiling):
        if step.is_number and not step.has(BaggingSum):
            with suppress(EvaluationError):
                low, high = numerics.enclose(step)
                plainer |= {step: sp.Integer(int(low))} if low == high else {}
        elif step.args[0].is_Mul and not step.has(BaggingSum, sp.Min, sp.Max, sp.Piecewise):
            inside = sp.Mul(*map(_content_out, step.args[0].args))
            if length(inside) < length(step.args[0]):
                plainer[step] = build(step.func, inside)
    return substitute(expr, plainer) if plainer else expr


def _content_out(factor: sp.Expr) -> sp.Expr:
    base, exponent = factor.as_base_exp()
    if not (base.is_Add and exponent.is_Integer):
        return factor
    return sp.Mul(*(power(part, exponent) for part in base.primitive()))


def _with_tanh(expr: sp.Expr) -> sp.Expr:
    """``(exp(x) - 1)/(exp(x) + 1)`` as ``tanh(x/2)``, whose range intervals get exactly."""
    for growth in sorted(expr.atoms(sp.exp), key=sp.default_sort_key):
        if growth.exp.is_positive and expr.has(growth + 1):
            shorter = substitute(expr, {growth + 1: (growth - 1) / sp.tanh(growth.exp / 2)})
            expr = min(expr, shorter, key=length)
    return expr


def _integers(span: Interval) -> tuple[int, int]:
    return int(span[0].unique_fmpz()), int(span[1].unique_fmpz())


def signs_in(span: Interval) -> set[int]:
    low, high = span
    possible = {-1: not low >= 0, 0: not (low > 0 or high < 0), 1: not high <= 0}
    return {sign for sign in possible if possible[sign]}


def condition_judge(condition: sp.Basic, axis: NumberLine) -> Judge:
    """A judge of whether a condition holds. It does not where it is undefined."""
    if isinstance(condition, sp.And | sp.Or):
        judges = [condition_judge(part, axis) for part in condition.args]
        decisive = isinstance(condition, sp.Or)

        def combined(first: Place, last: Place) -> bool | None:
            verdicts = {judge(first, last) for judge in judges}
            return decisive if decisive in verdicts else None if None in verdicts else not decisive

        return combined
    if isinstance(condition, sp.Rel):
        holds = {sign: bool(condition.func(sp.Integer(sign), 0)) for sign in _SIGNS}
        return Enclosures(condition.lhs - condition.rhs, axis).judge(lambda s: holds.get(s, False))
    if not isinstance(condition, sp.Contains):
        return lambda first, last: numerics.decide(
            condition, {axis.variable: axis.exact(first)} if first == last else {}
        )
    value = condition.args[0]
    is_fraction = condition_judge(sp.And(*OPEN_UNIT.conditions(value), evaluate=False), axis)
    curve = Enclosures(value, axis)

    def is_whole(first: Place, last: Place) -> bool | None:
        if first == last:
            return numerics.decide(condition, {axis.variable: axis.exact(first)})
        low, high = next(curve.ranges(first, last), (-INFINITY, INFINITY))
        if low.is_finite() and high.is_finite() and (low == high or low.ceil() > high):
            return low == high and low.is_integer()
        return False if is_fraction(first, last) else None

    return is_whole
