"""NumPy arithmetic with a running error bound. Each value is a pair: floats, absolute errors.

An error of zero marks an exact integer, and one that is not finite marks an unknown value.
"""

import operator
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from symbound.errors import SymboundError
from symbound.expressions import BaggingSum
from symbound.expressions.functions import SMOOTH, SmoothFunction
from symbound.numerics.arithmetic.power_sum import power_sum_array
from symbound.numerics.arrays.blocks import EXACT, TINY, ULP
from symbound.numerics.arrays.float_program import Constant
from symbound.numerics.program import variables_of

Tracked = tuple[Any, Any]
LIBRARY_ERROR = 8 * ULP  # relative, of NumPy's exp, log, power and the like
EXPONENT_ERROR = 800 * ULP  # from rounding a constant exponent, while the power is a float
_SUM_ERROR = 1e-11
_UNKNOWN = np.float64("nan"), np.float64("nan")


def _constant(number: Constant) -> Tracked:
    error = 0.0 if number.is_whole else number.high - number.low + ULP * abs(number.value)
    return np.float64(number.value), np.float64(error)


def _rounded(value: Any, error: Any) -> Tracked:
    """Add the rounding of a sum or product, of which small integers have none."""
    size = abs(value)
    return value, error + ULP * size * ((error > 0) | (size >= EXACT))


def _underflow(value: Any, is_exact: Callable[[], Any]) -> Any:
    small = abs(value) < 1e-290
    return np.where(small & ~is_exact(), TINY, 0.0) if small.any() else 0.0


def _is(x: Tracked, integer: int) -> Any:
    return (x[0] == integer) & (x[1] == 0)


def _mul(x: Tracked, y: Tracked) -> Tracked:
    value = x[0] * y[0]
    error = abs(x[0]) * y[1] + (abs(y[0]) + y[1]) * x[1]
    return _rounded(value, error + _underflow(value, lambda: _is(x, 0) | _is(y, 0)))


def _div(x: Tracked, y: Tracked) -> Tracked:
    value = x[0] / y[0]
    least = np.maximum(abs(y[0]) - y[1], 0)
    error = x[1] / least + abs(value) * (y[1] / least + ULP)
    return value, error + _underflow(value, lambda: _is(x, 0))


def _ends(x: Tracked) -> tuple[Any, Any]:
    reach = x[1] + ULP * abs(x[0]) * (x[1] > 0)
    return x[0] - reach, x[0] + reach


def _monotone(function: Callable[..., Any], own_error: float = LIBRARY_ERROR) -> Any:
    """A function that strays furthest from its value at the ends of its arguments' intervals."""

    def apply(*xs: Tracked) -> Tracked:
        value = function(*(x[0] for x in xs))
        error = sum(0 * x[1] for x in xs)  # an unknown argument gives an unknown value
        if any(x[1].any() for x in xs):
            for corner in product(*map(_ends, xs)):
                error = np.maximum(error, abs(function(*corner) - value))
        lost = _underflow(value, lambda: _is(xs[0], 0) | _is(xs[0], 1))
        return value, error + own_error * abs(value) + lost

    return apply


def _pow(x: Tracked, y: Tracked) -> Tracked:
    value, error = _monotone(np.power)(x, y)
    low, high = _ends(x)
    return value, np.where((low > 0) | _is(x, 0) | ((high < 0) & (y[1] == 0)), error, np.nan)


def _power(exponent: Fraction, x: Tracked) -> Tracked:
    if max(exponent.as_integer_ratio()) >= EXACT:
        return _UNKNOWN
    return _monotone(lambda base: np.power(base, float(exponent)), EXPONENT_ERROR)(x)


def _smooth(smooth: SmoothFunction) -> Any:
    if smooth.direction:
        return _monotone(smooth.on_arrays)

    def apply(x: Tracked) -> Tracked:
        value = smooth.on_arrays(x[0])
        return value, smooth.slope * x[1] + LIBRARY_ERROR * abs(value)

    return apply


def _are_small_integers(sources: tuple[Tracked, ...]) -> Any:
    found = np.bool_(bool(sources))
    for value, error in sources:
        found = found & (error == 0) & (abs(value) < EXACT / 2)
    return found


def _step(function: Callable[..., Any]) -> Any:
    def apply(x: Tracked, *sources: Tracked) -> Tracked:
        low, high = _ends(x)
        error = np.where(_are_small_integers(sources), 0 * x[1], function(high) - function(low))
        return function(x[0]), error

    return apply


def _verdict(holds: Any, is_sure: Any) -> Tracked:
    return holds * 1.0, np.where(is_sure, 0.0, np.nan)


def _integer(x: Tracked, *sources: Tracked) -> Tracked:
    is_sure = (x[1] == 0) | (_step(np.floor)(x, *sources)[1] == 0)
    return _verdict(np.floor(x[0]) == x[0], is_sure)


def _are_apart(x: Tracked, y: Tracked) -> Any:
    return (abs(x[0] - y[0]) > 2 * (x[1] + y[1])) | (x[1] + y[1] == 0)


def _compare(relation: Callable[..., Any]) -> Any:
    return lambda x, y: _verdict(relation(x[0], y[0]), _are_apart(x, y))


def _extreme(prefers: Callable[..., Any]) -> Any:
    def apply(x: Tracked, y: Tracked) -> Tracked:
        first = prefers(x[0], y[0])
        error = np.where(_are_apart(x, y), np.where(first, x[1], y[1]), x[1] + y[1])
        return np.where(first, x[0], y[0]), error

    return apply


def _connective(decisive: int) -> Any:
    def apply(x: Tracked, y: Tracked) -> Tracked:
        settled = _is(x, decisive) | _is(y, decisive)
        return _verdict(settled == bool(decisive), settled | (x[1] + y[1] == 0))

    return apply


def _select(condition: Tracked, chosen: Tracked, otherwise: Tracked) -> Tracked:
    value, error = (np.where(condition[0], a, b) for a, b in zip(chosen, otherwise, strict=True))
    return value, error + condition[1]


@lru_cache(maxsize=256)
def _compiled_sum(node: BaggingSum) -> Callable[..., Any]:
    from symbound.bootstrap.sums.sum_floats import compile_sum

    return compile_sum(node, variables_of(node))


def _summed(function: Callable[..., Any], xs: tuple[Tracked, ...]) -> Tracked:
    try:
        value = np.asarray(function([np.asarray(x[0]) for x in xs]), dtype=float)
    except SymboundError:
        return _UNKNOWN  # perhaps only in a piece that is not reached
    trusted = np.True_
    for x in xs:
        trusted = trusted & (x[1] <= 16 * ULP * abs(x[0]))
    return value, np.where(trusted, _SUM_ERROR * abs(value) + TINY, np.nan)


def _power_sum(*xs: Tracked) -> Tracked:
    return _summed(lambda values: power_sum_array(*values), xs)


# An operation that is not here is rare, and is left to Arb.
ARITHMETIC: dict[str, Callable[..., Tracked]] = defaultdict(
    lambda: lambda *_: _UNKNOWN,
    {
        **{name: _smooth(smooth) for name, smooth in SMOOTH.items()},
        "constant": _constant,
        "add": lambda x, y: _rounded(x[0] + y[0], x[1] + y[1]),
        "sub": lambda x, y: _rounded(x[0] - y[0], x[1] + y[1]),
        "mul": _mul,
        "div": _div,
        "pow": _pow,
        "power": _power,
        "sqrt": _monotone(np.sqrt, 2 * ULP),
        "exp": _monotone(np.exp),
        "log": _monotone(np.log),
        "log1p": _monotone(np.log1p),
        "abs": lambda x: (abs(x[0]), x[1]),
        "min": _extreme(operator.le),
        "max": _extreme(operator.ge),
        "floor": _step(np.floor),
        "ceiling": _step(np.ceil),
        "integer": _integer,
        "less": _compare(operator.lt),
        "at_most": _compare(operator.le),
        "equal": _compare(operator.eq),
        "not": lambda x: (1 - x[0], x[1]),
        "and": _connective(0),
        "or": _connective(1),
        "select": _select,
        "bagging": lambda node, *xs: _summed(_compiled_sum(node), xs),
        "power_sum": _power_sum,
    },
)
