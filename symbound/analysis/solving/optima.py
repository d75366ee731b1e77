"""The best value of one parameter: the global minimum of a formula plus an added term."""

import heapq
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import sympy as sp
from flint import arb

from symbound import numerics
from symbound.analysis.solving import in_symbols
from symbound.analysis.solving.bisection import MAX_BOXES, Place, Run
from symbound.analysis.solving.enclosures import BITS, MAX_WORK, Enclosures
from symbound.analysis.solving.problems import Problem, range_ends, reopen, unknown_name
from symbound.analysis.solving.relaxation import over_the_reals
from symbound.errors import EvaluationError, InputError, UndecidedError
from symbound.expressions import substitute
from symbound.numerics.arithmetic.balls import float_below
from symbound.numerics.arithmetic.intervals import INFINITY
from symbound.printing.numbers import format_number
from symbound.printing.statements import (
    AT_MOST,
    EQUALS,
    TENDS_TO,
    Part,
    Spelt,
    Statement,
    as_text,
    numeral_in,
)
from symbound.renaming import users_name
from symbound.symbols import symbol
from symbound.theory.facts.claims import LIMITS_THEOREMS
from symbound.theory.formulas.binding import require_no_capture
from symbound.theory.formulas.formula import Formula, as_formula, read_values
from symbound.theory.tags import Status

# The search stops when nothing can be lower by this share: at first the one that fixes a smooth
# minimum to the last digits of a float, and after many boxes the one that is promised.
_FINE, TOLERANCE = 2.0**-100, 1e-9
_PATIENCE = 300
_LINE = 100  # characters; a relaxed optimum prints its value only if that fits


@dataclass(frozen=True, repr=False)
class Optimum(Statement):
    """Where a formula is least, and its value there: numbers, or SymPy expressions.

    ``at_boundary`` marks an end of the allowed values. If that end is not attained, as infinity is
    not, ``value`` is the limit. ``closed_form`` is the argument as an exact expression, if there is
    one, and an answer in symbols holds under ``conditions``. ``relaxed`` marks an optimum of an
    integer parameter over the reals.
    """

    _name: str
    argument: Any
    value: Any
    at_boundary: bool
    status: Status
    closed_form: sp.Expr | None = None
    conditions: tuple[sp.Basic, ...] = ()
    attained: bool = True
    relaxed: bool = False
    _grows: sp.Symbol | None = None  # the size, if the answer is only to leading order in it
    _near: sp.Expr | None = field(default=None, compare=False)  # the real optimum, for an integer
    _brief: tuple[sp.Basic, ...] = field(default=(), compare=False)  # the conditions, to print
    _of_a_limit: bool = field(default=False, kw_only=True)

    @property
    def name(self) -> str:
        """The parameter that was varied."""
        return users_name(self._name)

    @property
    def brief_conditions(self) -> tuple[sp.Basic, ...]:
        """``conditions``, with the parameter's name in place of its long value."""
        return self._brief or self.conditions

    def describe(self) -> str:
        """The answer in words, without its status and conditions."""
        return as_text(self._answer())

    def _answer(self, with_value: bool = True) -> Iterator[Part]:
        name = symbol(self._name)
        if self._near is not None:
            yield from ("least at an allowed integer next to ", name, EQUALS, as_part(self._near))
            yield Spelt("; with relax=True, its value is short too", "")
            return
        argument, value = as_part(self.argument), as_part(self.value, self.status.rounding)
        if self.attained:
            yield from ("least value ", value, ", at ") if with_value else ["least at "]
            yield from (name, EQUALS, argument)
        else:
            yield from ("tends to ", value, " as ", name, TENDS_TO, argument)
        yield from [", on the boundary"] * self.at_boundary + [", over the reals"] * self.relaxed
        if self._grows is not None:
            yield from (", to leading order as ", self._grows, " grows")

    def _parts(self) -> list[Part]:
        caveats: list[Part] = [f" ({self.status.caveat})"] * bool(self.status.caveat)
        caveats += [f" ({LIMITS_THEOREMS})"] * self._of_a_limit
        conditions = _chained(self.brief_conditions, symbol(self._name))
        for number, condition in enumerate(conditions, start=1):
            joint = "  [if " if number == 1 else " and " if number == len(conditions) else ", "
            caveats += [joint, *condition]
        caveats += ["]"] * bool(conditions)
        whole = [*self._answer(), *caveats]
        if self.relaxed and self.attained and len(as_text(whole)) > _LINE:
            return [*self._answer(with_value=False), *caveats]
        return whole


def optimize(
    formula: Formula,
    name: str,
    plus: Any,
    within: Any,
    bindings: Mapping[str, Any],
    relax: bool = False,
) -> Optimum:
    if not isinstance(relax, bool):
        raise InputError(f"relax must be True or False, not {relax!r}")
    name = unknown_name(name, bindings)
    ends = range_ends(name, within)
    require_no_capture(formula, {**read_values(bindings), "plus": as_formula(plus)})
    companions = [plus, *(0 if end is None else end for end in ends)]
    formula, added, *bound = reopen(formula, name, bindings, companions)
    low, high = (None if e is None else b.expr for e, b in zip(ends, bound, strict=True))
    problem, size = Problem([formula, added], name, (low, high)), symbol(formula.size_name)
    statuses = {formula.status, added.status} - {Status.EXACT} or {Status.EXACT}
    status = problem.doubt or (statuses.pop() if len(statuses) == 1 else Status.UNKNOWN)
    if not (relax and problem.axis.integer):
        return replace(_solved(problem, status, size), _of_a_limit=formula.rests_on_a_limit)
    with over_the_reals(problem) as real:
        # No integer need attain this value, so it bounds nothing.
        found = _solved(real, problem.doubt or Status.APPROXIMATE, size)
    brief = tuple(substitute(each, {real.variable: problem.variable}) for each in found._brief)
    return replace(
        found, _name=name, relaxed=True, _brief=brief, _of_a_limit=formula.rests_on_a_limit
    )


def _solved(problem: Problem, status: Status, size: sp.Symbol) -> Optimum:
    expr = sp.Add(*(each.expr for each in problem.formulas))
    if not problem.unbound:
        return _in_numbers(problem, expr, status)
    found = in_symbols.minimum(problem, expr, size)
    is_exact = found.grows is None
    return Optimum(
        problem.name,
        found.argument,
        found.value,
        found.at_boundary,
        status if is_exact else problem.doubt or Status.APPROXIMATE,
        found.argument if is_exact else None,
        tuple(found.conditions),
        found.attained,
        _grows=found.grows,
        _near=found.near,
        _brief=tuple(dict.fromkeys(found.conditions.values())),
    )


def _in_numbers(problem: Problem, expr: sp.Expr, status: Status) -> Optimum:
    least, exact = minimise(problem, expr), None
    if least.limit is None:
        point = {problem.variable: problem.axis.exact(least.place)}
        value = numerics.evaluate(expr, point, status.rounding)
    elif least.limit.is_infinite:
        value = float(least.limit)
    else:
        value = numerics.evaluate(least.limit, rounding=status.rounding)
    if not (least.at_boundary or problem.axis.integer):
        with suppress(UndecidedError, EvaluationError):
            found = in_symbols.exact_trade_off(problem, expr)
            root, needs = found[::2] if found else in_symbols.turning_point(problem, expr)
            exact = root if all(map(numerics.decide, needs)) else None
    attained = least.limit is None
    conditions = problem.left_open(least.place) if attained else ()
    return Optimum(
        problem.name, least.argument, value, least.at_boundary, status, exact, conditions, attained
    )


class Least(NamedTuple):
    place: Place
    argument: Any
    limit: sp.Expr | None  # the value, at an end that is only approached
    at_boundary: bool
    floor: float  # no value is below this


def minimise(problem: Problem, expr: sp.Expr) -> Least:
    """Branch and bound over all allowed values, and the limits at the ends that are open."""
    allowed, axis = problem.allowed(), problem.axis
    search = _Search(Enclosures(expr, axis))
    ends, limits = [place for run in allowed for place in run[:2]], {}
    for place in dict.fromkeys(ends):
        if (end := problem.approached(place)) is None:
            search.visit(place)
            continue
        with suppress(UndecidedError):
            limits[place] = problem.limit(expr, end, from_below=place == problem.whole.last)
            search.offer(place, limits[place])
    floor = search.run(allowed)
    place, end = search.place, problem.approached(search.place)
    if end is not None and place in limits and not search.is_attained:
        if (level := _level_stretch(problem, expr - limits[place], allowed, place)) is None:
            return Least(place, float(end), limits[place], True, floor)
        return Least(level, axis.number(level), None, level in ends, floor)
    if end is not None:
        raise UndecidedError(f"the formula still falls at `{problem.name}` = {axis.text(place)}")
    if not (axis.integer or place in ends or any(search.curve.ranges(place - 1, place + 1))):
        raise UndecidedError(
            f"the formula may have a pole at `{problem.name}` = {axis.text(place)}"
        )
    return Least(place, axis.number(place), None, place in ends, floor)


def _level_stretch(
    problem: Problem, excess: sp.Expr, allowed: list[Run], end: Place
) -> Place | None:
    """Where a formula that comes to equal its limit, as ``max(1, 10/m)`` does, first does so."""
    if excess.has(sp.oo, -sp.oo) or not excess.has(*in_symbols.ROUGH):
        return None
    top = end == problem.whole.last
    curve, over = Enclosures(excess, problem.axis), allowed[-top]
    with suppress(UndecidedError):
        if curve.sign_at(over.first + 2**64 if end == math.inf else end) == 0:
            run = problem.axis.run_from_end(curve.judge(lambda sign: sign == 0), over, top)
            if run and problem.approached(start := run.first if top else run.last) is None:
                return start
    return None


class _Search:
    def __init__(self, curve: Enclosures) -> None:
        self.curve = curve
        self.place: Place = None
        self.best, self.is_attained = INFINITY, False
        self._rival = INFINITY  # no other value that was seen is below this

    def offer(self, place: Place, limit: sp.Expr) -> None:
        with numerics.precision(BITS):
            value = arb(float(limit)) if limit.is_infinite else numerics.to_ball(limit)
        self._compare(place, value, is_attained=False)

    def visit(self, place: Place) -> None:
        if (rough := self.curve.modelled(place)) is not None and rough > self.best:
            return
        is_best = self.is_attained and place == self.place
        if not is_best and (value := self.curve.at(place)) is not None:
            self._compare(place, value, is_attained=True)

    def _compare(self, place: Place, value: arb, is_attained: bool) -> None:
        with numerics.precision(2 * BITS):
            if value < self.bar(0):
                self.place, self.is_attained = place, is_attained
                self.best, value = value, self.best
            self._rival = min(self._rival, value.lower())

    def bar(self, share: float) -> arb:
        """A box with nothing below this is of no more interest."""
        with numerics.precision(2 * BITS):
            if not self.best.is_finite():
                return self.best
            # If the best value is itself uncertain, the promise is kept from its upper end.
            ends = (self.best.lower(), share), (self.best.upper(), TOLERANCE)
            return max((end - abs(end) * slack).lower() for end, slack in ends)

    def run(self, allowed: list[Run]) -> float:
        """Find the least value, and return a number that no value is below."""
        boxes = [(-INFINITY, *run[:2]) for run in allowed]
        for count in range(MAX_BOXES):
            is_early = count < _PATIENCE and 2 * self.curve.work < MAX_WORK
            share = _FINE if is_early else TOLERANCE
            if not boxes or boxes[0][0] >= self.bar(share):
                if self.place is None:
                    raise EvaluationError("the formula has no finite real value in the range")
                if self._rival < self.bar(TOLERANCE):
                    raise UndecidedError(
                        f"near `{self.curve.variable}` = {self.curve.axis.text(self.place)}, the "
                        "values cannot be computed closely enough to tell which is least"
                    )
                with numerics.precision(BITS):
                    lowest = self.bar(share if boxes else 0), self.best.lower(), self._rival
                    return float_below(min(lowest))
            inherited, first, last = heapq.heappop(boxes)
            halves = self.curve.axis.halves(first, last) if first < last else [(first, last)]
            if 4 * last <= 5 * first or not self.curve.moves_a_size:  # where values are costly
                self.visit(halves[0][1])
            for start, stop in halves:
                if start == stop:
                    self.visit(start)
                else:
                    heapq.heappush(boxes, (self._floor(start, stop, inherited), start, stop))
        raise UndecidedError(
            f"cannot prove where the formula is least; the best found is at "
            f"`{self.curve.variable}` = {self.curve.axis.text(self.place or first)}. "
            "A narrower range, given as within=, may help"
        )

    def _floor(self, first: Place, last: Place, floor: arb) -> arb:
        bar = self.bar(_FINE)
        for low, _ in self.curve.ranges(first, last):
            if (floor := max(floor, low)) >= bar:
                break
        return floor


def _chained(conditions: tuple[sp.Basic, ...], x: sp.Symbol) -> list[list[Part]]:
    """The conditions, with "p >= 1" and "p <= m" as "1 <= p <= m"."""
    low, high = (
        next((each for each in conditions if isinstance(each, side) and each.lhs == x), None)
        for side in (sp.Ge, sp.Le)
    )
    shown: dict[sp.Basic, list[Part]] = {
        each: ["(", each, ")"] if isinstance(each, sp.Or) and len(conditions) > 1 else [each]
        for each in conditions
    }
    if low is not None and high is not None:
        shown[high] = [low.rhs, AT_MOST, high]
        del shown[low]
    return list(shown.values())


def as_part(value: Any, rounding: str = "nearest") -> Part:
    if value in (math.inf, sp.oo):
        return Spelt("infinity", r"\infty")
    if value in (-math.inf, -sp.oo):
        return Spelt("-infinity", r"-\infty")
    if isinstance(value, sp.Basic):
        return value
    is_whole = value == int(value) and abs(value) < 1e15
    return numeral_in(str(int(value)) if is_whole else format_number(value, 6, rounding))
