"""How an expression behaves as one variable grows, every other symbol being a positive constant."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from operator import add, mul
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symbound.analysis.asymptotics.cases import (
    RELATIONS,
    Case,
    Result,
    TooCoarseError,
    UndefinedError,
    cover,
    explore,
)
from symbound.analysis.asymptotics.expansions import ONE, VARIABLE, Arithmetic, Series
from symbound.errors import AssumptionError, EvaluationError, UndecidedError
from symbound.expressions import BaggingSum, BinomialLimit, HeldPower, substitute
from symbound.expressions.functions import BY_NODE
from symbound.expressions.nodes import PowerSum
from symbound.printing.text import to_text
from symbound.theory.prose import letter_is_taken

DEPTHS = (1, 2, 4, 8)


def limit(expr: sp.Expr, variable: sp.Symbol, within: Iterable[Case] = (Case(),)) -> sp.Expr:
    """The limit as ``variable`` tends to infinity, which may be infinite.

    Raises ``UndecidedError`` unless one expression is the limit for all positive constants.
    """

    def compute(case: Case) -> sp.Expr:
        return deepen(lambda expansion: expansion.of(expr).limit, variable, case)

    try:
        found = explore(compute, within)
        for _, value in found:
            if all(value == other or _are_equal(value, other, case) for case, other in found):
                return value
        raise UndecidedError("it depends on the values of the constants")
    except (UndecidedError, UndefinedError) as error:
        raise UndecidedError(f"cannot find the limit as `{variable}` grows: {error}") from None


def _are_equal(one: sp.Expr, other: sp.Expr, case: Case) -> bool:
    return not sp.Tuple(one, other).has(sp.oo, -sp.oo) and case.known(one - other) == 0


def deepen(question: Callable[["Expansion"], Result], variable: sp.Symbol, case: Case) -> Result:
    """Answer a question from leading terms, and from more terms whenever those cancel."""
    for depth in DEPTHS[:-1]:
        try:
            return question(Expansion.in_variable(variable, Arithmetic(case, depth)))
        except TooCoarseError:
            continue
    return question(Expansion.in_variable(variable, Arithmetic(case, DEPTHS[-1])))


def allowed_cases(
    conditions: Iterable[sp.Basic], variable: sp.Symbol
) -> tuple[list[Case], list[Case]]:
    """The cases that remain, and those in which a condition fails from some point on."""
    allowed: list[Case] = [Case()]
    excluded: list[Case] = []
    for condition in (part for each in conditions for part in sp.And.make_args(each)):
        verdicts = explore(partial(_verdict, condition, variable), allowed)
        excluded += [case for case, holds in verdicts if holds is False]
        allowed = cover([case for case, holds in verdicts if holds is not False], excluded)
        if not allowed:
            raise AssumptionError(
                f"the assumption {to_text(condition)} fails for all large `{variable}`"
            )
    return allowed, excluded


def is_settled(condition: sp.Basic, variable: sp.Symbol, cases: Iterable[Case]) -> bool:
    """Whether the condition is proved to hold from some point on, in all of the cases."""
    return all(holds for _, holds in explore(partial(_verdict, condition, variable), cases))


def _verdict(condition: sp.Basic, variable: sp.Symbol, case: Case) -> bool | None:
    try:
        return deepen(lambda expansion: expansion.holds(condition), variable, case)
    except (UndecidedError, EvaluationError):
        return None  # It stays an open assumption of the formula.


class Expansion:
    """Turns expressions into series, given the series of the symbols that move."""

    def __init__(self, arithmetic: Arithmetic, moving: Mapping[sp.Symbol, Series]) -> None:
        self.arithmetic, self.moving = arithmetic, dict(moving)
        self._done = dict(moving)

    @classmethod
    def in_variable(cls, variable: sp.Symbol, arithmetic: Arithmetic) -> "Expansion":
        return cls(arithmetic, {variable: arithmetic.series([(VARIABLE, sp.S.One)])})

    def moves(self, expr: sp.Basic) -> bool:
        return not expr.free_symbols.isdisjoint(self.moving)

    def of(self, expr: sp.Expr) -> Series:
        if expr not in self._done:
            self._done[expr] = self._expand(expr) if self.moves(expr) else self._constant(expr)
        return self._done[expr]

    def holds(self, condition: sp.Basic) -> bool:
        """Whether a condition holds from some point on (True) or fails from some point on."""
        if condition in (sp.true, sp.false):
            return bool(condition)
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self.holds, condition.args))
        is_floor_below = isinstance(condition, sp.Le | sp.Ge) and isinstance(
            condition.lts, sp.floor
        )
        # A floor is known only to within 1, which would leave floor(m) <= m open.
        if is_floor_below and (self.of(condition.lts.args[0]) - self.of(condition.gts)).sign <= 0:
            return True
        if isinstance(condition, Relational):
            sign = (self.of(condition.lhs) - self.of(condition.rhs)).sign
            return sign in RELATIONS.get(type(condition), (-1, 1))
        raise UndecidedError(f"it depends on whether `{condition}`")

    def _constant(self, expr: sp.Expr) -> Series:
        if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            raise UndefinedError(f"`{expr}` is not a real number")
        return self.arithmetic.constant(expr)

    def _expand(self, expr: sp.Expr) -> Series:
        if isinstance(expr, AppliedUndef):
            name = expr.func.__name__
            raise EvaluationError(
                f'`{name}` is not bound; give it a formula, such as `{name}`="c/`m`". '
                + letter_is_taken(name)
            )
        function = BY_NODE.get(type(expr))
        if function and function.smooth and function.smooth.order:
            return function.smooth.order(self.of(expr.args[0]))
        if type(expr) not in _RULES:
            raise UndecidedError(f"there is no rule for the order of {type(expr).__name__}")
        return _RULES[type(expr)](self, *expr.args)


def _power(x: Expansion, base: sp.Expr, exponent: sp.Expr) -> Series:
    if not x.moves(exponent):
        return x.of(base) ** exponent
    if x.of(base).sign > 0:
        return (x.of(exponent) * x.of(base).log()).exp()
    if x.of(base).sign == 0 and x.of(exponent).sign > 0:
        return x.arithmetic.series()
    raise UndecidedError(f"`{base}` is not positive, and its exponent varies")


def _floor(x: Expansion, argument: sp.Expr) -> Series:
    value = x.of(argument)
    if substitute(argument, x.arithmetic.case.values).is_integer:
        return value
    level = value.limit
    if level in (sp.oo, -sp.oo):
        return value.blurred(ONE)
    try:
        from_above = (level.is_number and level.is_integer is False) or (value - level).sign >= 0
    except TooCoarseError:
        # It may jump for ever between two integers, which is of order 1 if neither is zero.
        sign = x.arithmetic.case.sign
        if x.arithmetic.depth < DEPTHS[-1] or sign(level) != sign(level - 1):
            raise
        return x.arithmetic.unknown(ONE) * sign(level)
    return x.arithmetic.constant(sp.floor(level) if from_above else sp.ceiling(level) - 1)


def _smaller(one: Series, other: Series) -> Series:
    """The minimum of two series."""
    arithmetic, difference = one.arithmetic, one - other
    if len(one.terms) == 1 and one.terms.keys() == other.terms.keys():
        # Which coefficient is the smaller does not matter to the order, so needs no case.
        [(scale, coefficient)] = one.terms.items()
        if arithmetic.case.known(coefficient - other.terms[scale]) is None:
            both = coefficient, other.terms[scale]
            is_negated = all(arithmetic.case.known(each) == -1 for each in both)
            least = -sp.Max(*(-each for each in both)) if is_negated else sp.Min(*both)
            return arithmetic.series([(scale, least)], one.errors + other.errors)
    try:
        return one if difference.sign <= 0 else other
    except TooCoarseError:
        return one.blurred(*difference.scales)


def _pieces(x: Expansion, *pieces: sp.Tuple) -> Series:
    for piece, condition in pieces:
        if x.holds(condition):
            return x.of(piece)
    raise UndefinedError("none of its pieces applies")


def _bagging_sum(
    x: Expansion, rate: sp.Expr, index: sp.Symbol, size: sp.Expr, draws: sp.Expr
) -> Series:
    """E[d*rate(d)]/size, for d the number of distinct points drawn."""
    outside, inside = rate.as_independent(index, as_Add=False)
    points, picks = x.of(size), x.of(draws)
    if not x.moves(size) and not x.moves(draws) and not x.moves(inside):
        return x.of(outside) * BaggingSum(inside, index, size, draws)
    fewer = _smaller(points, picks)
    if fewer.limit == sp.oo:
        # d is a sum of negatively associated indicators, so by Chernoff's bound it lies within
        # n**(2/3) of its mean, which is of order n = min(size, draws), except with probability
        # exp(-c*n**(1/3)). A rate that varies like a power cannot make up for that probability,
        # so only this window counts. For exp(-j), it is the rare small d that count.
        mean = -points * (x.of(-draws / size).exp() - 1)
        distinct = mean.blurred(fewer.lead.scale ** sp.Rational(2, 3))
        typical = Expansion(x.arithmetic, x.moving | {index: distinct}).of(index * inside)
        if x.moves(inside):
            regular = (
                _is_polynomially_bounded(inside, index, *x.moving)
                and _is_power_like(typical)
                and _is_power_like(fewer)
                and x.arithmetic.case.sign(fewer.lead.scale.powers[0]) > 0
            )
        else:
            regular = _is_power_like(Expansion.in_variable(index, x.arithmetic).of(inside))
        if not regular:
            raise UndecidedError("the rate in a bagging sum does not vary like a power of the size")
        typical = typical.blurred(*(s / fewer.lead.scale for s in typical.scales))
    elif (points + picks).limit == sp.oo and not x.moves(inside):
        # One of size and draws settles, and d equals it but with probability O(1/the other).
        typical = x.of(substitute(index * inside, {index: fewer.limit}))
        typical = typical.blurred(ONE / (points + picks).lead.scale)
    else:
        raise UndecidedError("the rate in a bagging sum varies while its bags do not grow")
    return x.of(outside) * typical / points


def _is_power_like(series: Series) -> bool:
    return series.sign != 0 and not series.lead.scale.exponent


def _is_polynomially_bounded(rate: sp.Expr, index: sp.Symbol, *others: sp.Symbol) -> bool:
    """A sufficient test: nothing varies in an exponent, and no divisor can cross zero."""
    parts = rate.atoms(sp.Pow, HeldPower, sp.exp)
    return not any(
        exponent.has(index, *others)
        or (base.has(index) and not base.is_nonnegative and not exponent.is_positive)
        for base, exponent in ((sp.E, *part.args)[-2:] for part in parts)
    )


def _binomial_limit(x: Expansion, errors: sp.Expr, trials: sp.Expr, delta: sp.Expr) -> Series:
    if x.of(trials).limit != sp.oo or x.of(delta).limit == 1:
        raise UndecidedError("a binomial limit needs growing trials, and `delta` away from 1")
    if errors == 0:
        return x.of(1 - sp.exp(sp.log(delta) / trials))
    share, slack = x.of(errors / trials), x.of(-sp.log(delta) / trials)
    # Chernoff's bound puts the limit at most a multiple of this above the share of errors.
    spread = ((share * slack) ** sp.S.Half + slack).lead.scale
    arithmetic, known = x.arithmetic, x.arithmetic.case.known
    if arithmetic.growth(spread) >= 0:
        return arithmetic.unknown(ONE)
    if known(x.of(delta).limit - sp.S.Half) == known(share.limit - 1) == -1:
        # A tail of less than half lies beyond the median, and there that bound has the right order.
        return share + arithmetic.unknown(spread)
    if share.sign and arithmetic.growth(spread / share.lead.scale) < 0:
        return share.blurred(spread)
    return arithmetic.unknown(spread)  # It is at least its value at no errors, 1 - delta**(1/n).


def _power_sum(x: Expansion, size: sp.Expr, exponent: sp.Expr) -> Series:
    if x.of(exponent).limit != sp.oo:
        return x.of(size / (exponent + 1)).blurred(ONE)  # The sum is within 1 of its integral.
    # Counted from the last, the terms (1 - k/size)**exponent are nearly a geometric series.
    geometric = x.of(1 / (1 - sp.exp(-exponent / size)))
    return geometric.blurred(*(s / x.of(exponent).lead.scale for s in geometric.scales))


_RULES: dict[type, Any] = {
    sp.Add: lambda x, *terms: reduce(add, map(x.of, terms)),
    sp.Mul: lambda x, *factors: reduce(mul, map(x.of, factors)),
    sp.Pow: _power,
    HeldPower: _power,
    sp.exp: lambda x, argument: x.of(argument).exp(),
    sp.log: lambda x, argument: x.of(argument).log(),
    sp.Abs: lambda x, argument: -_smaller(x.of(argument), -x.of(argument)),
    sp.floor: _floor,
    sp.ceiling: lambda x, argument: -_floor(x, -argument),
    sp.Min: lambda x, *values: reduce(_smaller, map(x.of, values)),
    sp.Max: lambda x, *values: -reduce(_smaller, (-x.of(value) for value in values)),
    sp.Piecewise: _pieces,
    BaggingSum: _bagging_sum,
    BinomialLimit: _binomial_limit,
    PowerSum: _power_sum,
}
