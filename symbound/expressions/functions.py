"""The table of mathematical functions. The parser, the printers and the arithmetics all read it.

To add a function that is smooth on the whole real line, such as atan, add a record with a
``SmoothFunction`` to ``FUNCTIONS``. No other file changes, and tests/expressions/test_functions.py
checks what the record claims against mpmath. A function with a jump, a kink, a pole or several
arguments also needs a step in numerics/program.py and a rule in each arithmetic.

Functions of Arb, NumPy and SciPy are given by name, so that the table imports none of them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import sympy as sp

from symbound.expressions.nodes import BinomialLimit, PowerSum, Stirling2


@dataclass(frozen=True, kw_only=True)
class SmoothFunction:
    """What is true of a smooth function f of one real variable. Proofs rest on every field.

    Leaving out an optional field never gives a wrong result. It costs speed, or turns an answer
    into a refusal.
    """

    # 1 if f rises strictly everywhere, -1 if it falls strictly everywhere, and otherwise 0.
    direction: int
    # Numbers that f stays between. A limit that is no float, such as pi/2, is rounded outwards.
    bounds: tuple[float, float] = (-math.inf, math.inf)
    # The method of Arb's balls.
    arb: str
    # f on a float and on arrays of floats, each to within 4 units in the last place.
    scalar: Callable[[float], float]
    ufunc: str
    # At least |f'(x)|. Arrays need it only if f has no direction.
    slope: float = math.inf
    # At least |x*f'(x)/f(x)|, by which f multiplies a relative error. It allows the fastest arrays.
    condition: float = math.inf
    # For 0 < |x| < 1, f(x)/x lies between 1 - x**2/bend and 1. It lets m*f(1/m) reach infinity.
    bend: int | None = None
    # f on Arb's power series. The tests demand it if arb_series has no method of the same name.
    taylor: Callable[[Any], Any] | None = None
    # f on an asymptotic expansion x, which has + - * /, x**sp.S.Half, x.exp() and x.log().
    # Without it f has no rate.
    order: Callable[[Any], Any] | None = None

    def on_arrays(self, values: Any, out: Any = None) -> Any:
        return self._ufunc(values, out=out)

    @cached_property
    def _ufunc(self) -> Any:
        return resolve_name(self.ufunc)


@dataclass(frozen=True)
class Function:
    """A function that formulas may hold, under the name by which it is printed and typed."""

    name: str
    node: Any  # SymPy's class
    arity: tuple[int, int] = (1, 1)  # the fewest arguments and the most
    aliases: tuple[str, ...] = ()
    # Whether the name always means the function. Otherwise it does so only before a round bracket,
    # and stays free for a constant. Reserving another name would change what old formulas mean.
    reserved: bool = False
    # The LaTeX that goes before the bracketed argument, if not SymPy's own form.
    latex: str | None = None
    # What typed arguments must be, in words; and a test of whether they are plainly not.
    needs: str = ""
    is_outside: Callable[..., Any] = lambda *_: False
    smooth: SmoothFunction | None = None


def _tanh_taylor(x: Any) -> Any:
    """By whichever exponential is the small one."""
    return 2 * (1 + (-2 * x).exp()).inv() - 1 if x[0] > 0 else 1 - 2 * (1 + (2 * x).exp()).inv()


def _tanh_order(x: Any) -> Any:
    decay = (x * -2).exp()
    return -(decay - 1) / (decay + 1)


def _is_fraction(x: sp.Expr) -> bool:
    return bool(x.is_number and x.is_integer is False)


def _is_outside_lambertw(x: sp.Expr, branch: sp.Expr = sp.S.Zero) -> bool:
    is_too_high = branch == -1 and x.is_nonnegative
    return bool(branch not in (0, -1) or is_too_high or (x + 1 / sp.E).is_negative)


FUNCTIONS = [
    Function(
        "tanh",
        sp.tanh,
        reserved=True,
        latex=r"\tanh",
        smooth=SmoothFunction(
            direction=1,
            bounds=(-1, 1),
            arb="tanh",
            scalar=math.tanh,
            ufunc="numpy:tanh",
            condition=1,
            bend=3,
            taylor=_tanh_taylor,
            order=_tanh_order,
        ),
    ),
    Function(
        "erf",
        sp.erf,
        smooth=SmoothFunction(
            direction=1,
            bounds=(-1, 1),
            arb="erf",
            scalar=math.erf,
            ufunc="scipy.special:erf",
            condition=1,
        ),
    ),
    Function(
        "sin",
        sp.sin,
        smooth=SmoothFunction(
            direction=0, bounds=(-1, 1), arb="sin", scalar=math.sin, ufunc="numpy:sin", slope=1
        ),
    ),
    Function(
        "cos",
        sp.cos,
        smooth=SmoothFunction(
            direction=0, bounds=(-1, 1), arb="cos", scalar=math.cos, ufunc="numpy:cos", slope=1
        ),
    ),
    # The rest have rules of their own in each arithmetic.
    Function("exp", sp.exp, reserved=True),
    Function("log", sp.log, (1, 2), reserved=True, latex=r"\log"),
    Function("abs", sp.Abs, reserved=True),
    Function("floor", sp.floor, reserved=True),
    Function("ceil", sp.ceiling, aliases=("ceiling",), reserved=True),
    Function("min", sp.Min, (2, 20), reserved=True),
    Function("max", sp.Max, (2, 20), reserved=True),
    Function(
        "LambertW",
        sp.LambertW,
        (1, 2),
        needs="an argument from -1/e up, and below 0 on the only other real branch, -1",
        is_outside=_is_outside_lambertw,
    ),
    Function(
        "factorial",
        sp.factorial,
        needs="an argument of at least 0",
        is_outside=lambda n: n.is_negative,
    ),
    Function("binomial", sp.binomial, (2, 2)),
    Function(
        "FallingFactorial",
        sp.FallingFactorial,
        (2, 2),
        needs="a whole number of factors, at least 0",
        is_outside=lambda n, k: k.is_negative or _is_fraction(k),
    ),
    Function(
        "Stirling2",
        Stirling2,
        (2, 2),
        needs="whole numbers, of which the first is at least 1",
        is_outside=lambda n, k: n.is_nonpositive or _is_fraction(n) or _is_fraction(k),
    ),
    Function("PowerSum", PowerSum, (2, 2), reserved=True),
    Function("BinomialLimit", BinomialLimit, (3, 3), reserved=True),
]

BY_NODE = {each.node: each for each in FUNCTIONS}
# By name, which is also the name of the function's step in a program.
SMOOTH = {each.name: each.smooth for each in FUNCTIONS if each.smooth}
# SymPy's classes of the smooth functions: with a direction, without one, and with the sign of x.
DIRECTIONS = {x.node: x.smooth.direction for x in FUNCTIONS if x.smooth and x.smooth.direction}
WAVES = tuple(x.node for x in FUNCTIONS if x.smooth and not x.smooth.direction)
KEEP_SIGN = tuple(node for node, way in DIRECTIONS.items() if way > 0 and node(0) == 0)
