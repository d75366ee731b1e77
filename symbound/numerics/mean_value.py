"""The range of a formula over an interval or a box, by the mean value theorem.

Plain interval arithmetic overstates the range when a variable occurs twice. The slope does not.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, arb_series

from symbound.errors import InputError
from symbound.expressions import BaggingSum
from symbound.expressions.functions import DIRECTIONS
from symbound.numerics.arithmetic import intervals
from symbound.numerics.arithmetic.balls import float_above, float_below, precision
from symbound.numerics.arithmetic.compiled import compile_ball, to_ball
from symbound.numerics.arithmetic.intervals import Interval
from symbound.numerics.arithmetic.series import NotSmooth
from symbound.numerics.program import NOWHERE, Point, values_at, variables_of

Function = Callable[[Sequence[Any]], Any]

_BITS = 192
_SMOOTH = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, *DIRECTIONS)


def mean_value(function: Function, box: list[arb], span: Interval) -> Interval | None:
    """The range over a box, whose first side is ``span`` and whose others are [0, 1].

    ``box`` has a ball round each side. Raises ``NotSmooth`` if there may be a kink or a jump.
    """
    slopes = [
        function([arb_series([x, 1]) if i == place else x for i, x in enumerate(box)])[1]
        for place in range(len(box))
    ]
    if not all(slope.is_finite() for slope in slopes):
        return None
    ends = []
    sides = [span, *[(arb(0), arb(1))] * (len(box) - 1)]
    for top in (False, True):
        # Along a slope of one sign, the extreme is at an end. Any other starts from the middle.
        start, error = [], arb(0)
        for x, side, slope in zip(box, sides, slopes, strict=True):
            is_monotone = slope >= 0 or slope <= 0
            start.append(side[(slope >= 0) == top] if is_monotone else x.mid())
            error += 0 if is_monotone else slope * (x - x.mid())
        ends.append(function(start) + error)
    return (ends[0].lower(), ends[1].upper()) if all(map(arb.is_finite, ends)) else None


def enclose_between(
    expr: sp.Expr, variable: sp.Symbol, low: Any, high: Any, point: Point = NOWHERE
) -> tuple[float, float]:
    """Floats below and above every value of ``expr`` for ``variable`` in [low, high].

    Either end may be infinite. Both are, if ``expr`` may be undefined somewhere in the interval.
    """
    others = tuple(each for each in variables_of(expr) if each != variable)
    variables = (variable, *others)
    with precision(_BITS, terms=2):
        span = _end(low).lower(), _end(high).upper()
        if not span[0] <= span[1]:
            raise InputError(f"the interval from {low} to {high} is empty")
        fixed = [to_ball(value) for value in values_at(others, point)]
        ends = [span, *map(intervals.from_ball, fixed)]
        found = intervals.machine(expr, variables).run(ends, _BITS)
        function, ball, sloped = compile_ball(expr, variables), intervals.as_ball(span), None
        if ball.is_finite() and span[0] != span[1]:
            with suppress(NotSmooth):
                sloped = mean_value(lambda x: function([*x, *fixed]), [ball], span)
        if sloped:
            found = intervals.ARITHMETIC["max"](found or sloped, (sloped[0], sloped[0]))
            found = intervals.ARITHMETIC["min"](found, (sloped[1], sloped[1]))
        if found is None:
            return -math.inf, math.inf
        return float_below(found[0]) + 0.0, float_above(found[1]) + 0.0


def _end(number: Any) -> arb:
    if number is sp.oo or number is sp.S.NegativeInfinity:
        return arb(float(number))
    return to_ball(number)


def decide_between(condition: sp.Basic, variable: sp.Symbol, low: int, high: int) -> bool | None:
    """Whether a condition in one variable holds all through [low, high], or nowhere in it."""
    with precision(_BITS):
        found = intervals.machine(condition, (variable,)).run([(arb(low), arb(high))], _BITS)
    if found != intervals.EITHER:
        return None if found is None else found == intervals.TRUE
    if not isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        return None
    least, most = enclose_between(condition.gts - condition.lts, variable, low, high)
    if isinstance(condition, sp.Lt | sp.Gt):
        return True if least > 0 else False if most <= 0 else None
    return True if least >= 0 else False if most < 0 else None


@lru_cache(maxsize=256)
def differentiable(expr: sp.Expr, variables: tuple[sp.Symbol, ...]) -> Function:
    """``compile_ball``, with a slope also where the first variable is in a bagging sum's rate."""
    x = variables[0]
    sums = [total for total in expr.atoms(BaggingSum) if total.has(x)]
    parts = (part for total in sums for part in sp.preorder_traversal(total.rate))
    if not sums or not all(isinstance(p, _SMOOTH) or p == x or not p.has(x) for p in parts):
        return compile_ball(expr, variables)
    names = tuple(sp.Dummy("sum") for _ in sums)
    outer = compile_ball(expr.xreplace(dict(zip(sums, names, strict=True))), variables + names)
    values = [compile_ball(total, (x,)) for total in sums]
    slopes = [compile_ball(BaggingSum(t.rate.diff(x), *t.args[1:]), (x,)) for t in sums]

    def function(arguments: Sequence[Any]) -> Any:
        first = arguments[0]
        if not isinstance(first, arb_series):
            return outer([*arguments, *(value([first]) for value in values)])
        pairs = zip(values, slopes, strict=True)
        return outer([*arguments, *(arb_series([f([first[0]]), g([first[0]])]) for f, g in pairs)])

    return function
