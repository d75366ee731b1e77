"""An expression compiled to a function of Arb's balls or series."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, arb_series, ctx, fmpq

from symbound.numerics.arithmetic import balls, intervals, series
from symbound.numerics.program import Machine, as_expr, program


@lru_cache(maxsize=2048)
def ball_machine(expr: sp.Basic, variables: tuple[sp.Symbol, ...]) -> Machine:
    return Machine(program(expr, variables), balls.ARITHMETIC)


@lru_cache(maxsize=1024)
def compile_ball(expr: sp.Expr, variables: tuple[sp.Symbol, ...]) -> Callable[[Sequence[Any]], Any]:
    """A function that encloses ``expr`` over one ball for each variable, at Arb's precision.

    The result is not finite where ``expr`` may be undefined. If any argument is a series, so is the
    result, and ``NotSmooth`` is raised where there may be a kink or a jump.
    """
    on_balls = ball_machine(expr, variables)
    on_series = Machine(program(expr, variables), series.ARITHMETIC)

    def enclosure(arguments: Sequence[Any]) -> Any:
        if len(arguments) != len(variables):
            raise TypeError(f"expected {len(variables)} arguments, not {len(arguments)}")
        arguments = [x if isinstance(x, arb | arb_series) else to_ball(x) for x in arguments]
        if lengths := [x.prec for x in arguments if isinstance(x, arb_series)]:
            return _as_series(on_series.run(arguments, ctx.prec), min(*lengths, ctx.cap))
        if not any(map(intervals.is_wide, arguments)):
            ball = on_balls.run(arguments, ctx.prec)
            if ball.is_finite():
                return ball
        ends = [intervals.from_ball(x) for x in arguments]
        return intervals.as_ball(intervals.machine(expr, variables).run(ends, ctx.prec))

    return enclosure


def _as_series(value: Any, length: int) -> arb_series:
    if value is series.ROUGH:
        raise series.NotSmooth("the formula may have a kink or a jump here")
    if not series.value_of(value).is_finite():
        return arb_series([balls.NAN] * length, prec=length)
    return value if isinstance(value, arb_series) else arb_series([value], prec=length)


def to_ball(number: Any) -> arb:
    """A ball round a Python, FLINT or SymPy number, at Arb's precision."""
    if isinstance(number, sp.Rational):
        return arb(number.p) if number.q == 1 else arb(fmpq(number.p, number.q))
    if isinstance(number, sp.Basic):
        return ball_machine(as_expr(number), ()).run((), ctx.prec)
    return balls.rational(number) if isinstance(number, Fraction) else arb(number)
