"""Taylor arithmetic over balls. Each value is an ``arb_series``, or an ``arb`` if constant."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, arb_series

from symbound.errors import EvaluationError
from symbound.expressions.functions import SMOOTH
from symbound.numerics.arithmetic import balls
from symbound.numerics.arithmetic.balls import EITHER, NAN


class NotSmooth(EvaluationError):
    """A formula may have a kink or a jump in the ball, so it has no Taylor series there."""


class _Rough:
    """A value with no series. It is an error only if a piece that is reached uses it."""


ROUGH = _Rough()


def value_of(x: Any) -> arb:
    return x[0] if isinstance(x, arb_series) else x


def _pow(base: Any, exponent: Any) -> Any:
    if value_of(base) > 0:
        return (exponent * base.log()).exp()
    if isinstance(exponent, arb) and exponent.is_integer() and abs(exponent) < 2**64:
        count = int(exponent.unique_fmpz())
        return _integer_power(base, count) if count >= 0 else _div(1, _integer_power(base, -count))
    return NAN


def _integer_power(base: arb_series, count: int) -> Any:
    result = base**0
    for bit in f"{count:b}":
        result = result * result * base if bit == "1" else result * result
    return result


def _power(exponent: Fraction, base: arb_series) -> Any:
    if not base[0] > 0:
        return _pow(base, balls.rational(exponent))
    return base ** balls.rational(exponent)


def _div(top: Any, bottom: Any) -> Any:
    if value_of(bottom) != 0:
        return top * (bottom.inv() if isinstance(bottom, arb_series) else 1 / bottom)
    return NAN


def _by_order(a: Any, b: Any, if_less: Any, if_greater: Any) -> Any:
    a, b = value_of(a), value_of(b)
    return if_less if a < b else if_greater if a > b else ROUGH


def _step(operation: str) -> Callable[[arb_series], Any]:
    return lambda x: ROUGH if x[0].contains_integer() else balls.ARITHMETIC[operation](x[0])


def _compare(if_less: int, if_greater: int) -> Callable[[Any, Any], Any]:
    return lambda a, b: _by_order(a, b, arb(if_less), arb(if_greater))


def _select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    if condition is not ROUGH and condition.is_exact():
        return otherwise if condition.is_zero() else chosen
    return ROUGH


def _connective(operation: str) -> Callable[[Any, Any], arb]:
    return lambda *parts: balls.ARITHMETIC[operation](*(EITHER if x is ROUGH else x for x in parts))


_ON_SERIES: dict[str, Callable[..., Any] | None] = {
    **{name: x.taylor or getattr(arb_series, x.arb, None) for name, x in SMOOTH.items()},
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _div,
    "sqrt": lambda x: x.sqrt() if x[0] > 0 else NAN,
    "log": lambda x: x.log() if x[0] > 0 else NAN,
    "power": _power,
    "pow": _pow,
    "exp": arb_series.exp,
    "lambertw": lambda branch, x: x.lambertw(branch),
    "factorial": lambda x: (x + 1).gamma(),
    "binomial": lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    "abs": lambda x: _by_order(x, 0, -x, x),
    "min": lambda a, b: _by_order(a, b, a, b),
    "max": lambda a, b: _by_order(a, b, b, a),
    "floor": _step("floor"),
    "ceiling": _step("ceiling"),
    "integer": _step("integer"),
    "less": _compare(1, 0),
    "at_most": _compare(1, 0),
    "equal": _compare(0, 0),
}


def _dispatch(operation: str) -> Callable[..., Any]:
    on_balls = balls.ARITHMETIC[operation]
    on_series: Any = _ON_SERIES.get(operation) or (lambda *_: ROUGH)

    def apply(*operands: Any) -> Any:
        kinds = set(map(type, operands))
        if _Rough in kinds:
            return ROUGH
        if arb_series not in kinds:
            return on_balls(*operands)
        numbers = (value_of(x) for x in operands if isinstance(x, arb | arb_series))
        return on_series(*operands) if all(map(arb.is_finite, numbers)) else NAN

    return apply


ARITHMETIC: dict[str, Any] = {name: _dispatch(name) for name in balls.ARITHMETIC} | {
    "and": _connective("and"),
    "or": _connective("or"),
    "select": _select,
}
