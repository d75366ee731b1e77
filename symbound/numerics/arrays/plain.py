"""The fastest route for arrays: bare NumPy calls, used where they are proved accurate.

Interval arithmetic gives each step's range, the ranges bound its condition numbers, and those
bound its relative error. An error of zero marks an exact integer.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from symbound.expressions.functions import SMOOTH
from symbound.numerics.arithmetic import intervals
from symbound.numerics.arithmetic.balls import float_above, float_below, precision, rational
from symbound.numerics.arrays.blocks import BLOCK, EXACT, ULP
from symbound.numerics.arrays.float_program import ArrayProgram, Constant
from symbound.numerics.arrays.tracked import EXPONENT_ERROR, LIBRARY_ERROR
from symbound.numerics.program import Instruction, Machine

Box = Sequence[tuple[Any, Any, bool]]  # for each variable: least, greatest, whether all integers
_BITS = 64
_MAX_ERROR = 1e-11
_MAX_MARGIN = 1e-5
_ROUNDINGS = ("floor", "ceiling")
_UFUNCS: dict[str, Callable[..., Any]] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "sqrt": np.sqrt,
    "pow": np.power, "power": np.power, "exp": np.exp, "log": np.log, "log1p": np.log1p,
    "abs": np.abs, "min": np.minimum, "max": np.maximum, "floor": np.floor, "ceiling": np.ceil,
    **{name: smooth.on_arrays for name, smooth in SMOOTH.items() if smooth.condition < math.inf},
}  # fmt: skip


class _Known(NamedTuple):
    low: float
    high: float
    error: float = 0.0

    @property
    def big(self) -> float:
        return max(-self.low, self.high)

    @property
    def small(self) -> float:
        return max(self.low, -self.high, 0.0)


class Analysis:
    """Decides whether bare NumPy is accurate enough over given ranges of the arguments."""

    def __init__(self, source: ArrayProgram) -> None:
        self._steps = source.steps
        is_supported = source.operations <= {"variable", "constant", *_UFUNCS}
        self._ranges = Machine(source, _ON_INTERVALS) if is_supported else None

    @property
    def is_supported(self) -> bool:
        return self._ranges is not None

    def margins(self, box: Box) -> dict[int, float] | None:
        """How far from an integer the argument of each doubtful floor must stay, by step.

        None if accuracy over the box is not proved at all.
        """
        if self._ranges is None:
            return None
        with precision(_BITS):
            ends = [(rational(low).lower(), rational(high).upper()) for low, high, _ in box]
            ranges = self._ranges.trace(ends)
            if None in ranges:
                return None
            known = [_Known(float_below(low), float_above(high)) for low, high in ranges]
        margins: dict[int, float] = {}
        for place, step in enumerate(self._steps):
            own, operands = known[place], [known[each] for each in step.operands]
            if step.operation == "variable":
                error = 0.0 if box[place][2] and own.big < EXACT else ULP
            elif step.operation in _ROUNDINGS:
                error, margins[place] = _rounding_error(own, *operands)
            else:
                error = _error(step, own, *operands)
            if not (error <= _MAX_ERROR and own.big < math.inf):
                return None
            known[place] = own._replace(error=error)
        return {place: margin for place, margin in margins.items() if margin}


class Runner:
    """A program laid out over a few reused buffers.

    ``first`` holds a block of each argument, or a scalar; steps on scalars are done once, here.
    """

    def __init__(self, source: ArrayProgram, margins: dict[int, float], first: list[Any]) -> None:
        steps = source.steps
        slots: list[Any] = [*first, *[None] * (len(steps) - len(first))]
        last_use = {each: at for at, step in enumerate(steps) for each in step.operands}
        self._slots, self._result = slots, source.result
        self._code: list[Any] = []
        self._buffers: dict[int, Any] = {}
        self._doubtful: list[int] = []
        free = []
        for place, (operation, operands, detail) in list(enumerate(steps))[len(first) :]:
            if operation == "constant":
                slots[place] = np.array(detail.value)
                continue
            function = _function(operation, detail, [slots[each] for each in operands])
            if place in margins:
                function = _guarded(function, margins[place], self._doubtful)
            free += [
                self._buffers[x] for x in {*operands} & {*self._buffers} if last_use[x] == place
            ]
            operands = operands[:1] if operation in _ROUNDINGS else operands
            if any(np.ndim(slots[each]) for each in operands):
                slots[place] = self._buffers[place] = free.pop() if free else _aligned_block()
                self._code.append((place, function, operands))
            else:
                slots[place] = np.array(function(*(slots[each] for each in operands)))

    def fill(self, arguments: Sequence[Any], out: Any) -> list[int]:
        """Compute one block into ``out``, and return the points that are too near a jump."""
        self._doubtful.clear()
        values = [*arguments, *self._slots[len(arguments) :]]
        if len(out) < BLOCK:
            for place, buffer in self._buffers.items():
                values[place] = buffer[: len(out)]
        if self._result in self._buffers:
            values[self._result] = out
        for place, function, operands in self._code:
            function(*[values[each] for each in operands], out=values[place])
        if self._result not in self._buffers:
            out[:] = values[self._result]
        return self._doubtful


def _aligned_block() -> Any:
    # Vector loads are slower when they straddle two cache lines.
    spare = np.empty(BLOCK + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][:BLOCK]


def _function(operation: str, detail: Any, operands: list[Any]) -> Callable[..., Any]:
    if operation == "power":
        exponent = float(detail)
        return lambda x, out=None: np.power(x, exponent, out=out)
    if operation == "div" and np.ndim(operands[1]) == 0 and math.frexp(operands[1])[0] == 0.5:
        return lambda x, y, out=None: np.multiply(x, 1 / y, out=out)  # as exact, and faster
    return _UFUNCS[operation]


def _guarded(rounding: Any, margin: float, doubtful: list[int]) -> Callable[..., Any]:
    scratch = np.empty(BLOCK)

    def guarded(x: Any, out: Any = None) -> Any:
        if out is None:
            if abs(x - np.rint(x)) <= margin:
                raise FloatingPointError
            return rounding(x)
        gap = np.rint(x, out=scratch[: len(x)])
        if np.abs(np.subtract(gap, x, out=gap), out=gap).min() <= margin:
            doubtful.extend(np.flatnonzero(gap <= margin).tolist())
        return rounding(x, out=out)

    return guarded


def _rounding_error(own: _Known, x: _Known, *sources: _Known) -> tuple[float, float]:
    if not x.error or (sources and all(not y.error and y.big < EXACT / 2 for y in sources)):
        return 0.0, 0.0
    if own.small * _MAX_ERROR > 10:
        return x.error + 1 / own.small, 0.0
    margin = 2 * x.error * x.big
    return 0.0 if margin < _MAX_MARGIN else math.inf, margin


def _error(step: Instruction, own: _Known, *xs: _Known) -> float:
    operation = step.operation
    if operation == "constant":
        number = step.detail
        return 0.0 if number.is_whole else _ratio(number.high - number.low, own.small) + ULP
    if operation in ("abs", "min", "max"):
        return max(x.error for x in xs)
    if operation in ("add", "sub", "mul") and own.big < EXACT and not any(x.error for x in xs):
        return 0.0
    if operation in ("add", "sub"):
        return _sum_error(own, xs[0], xs[1], 1 if operation == "add" else -1) + ULP
    if operation in ("mul", "div", "sqrt"):
        return sum(x.error for x in xs) + ULP
    if operation == "power":
        is_float = max(step.detail.as_integer_ratio()) < EXACT
        return step.detail * xs[0].error + EXPONENT_ERROR if is_float else math.inf
    if operation == "pow" and xs[0].low < 0 and xs[1].error:
        return math.inf  # a rounded exponent may have the wrong parity
    if operation in SMOOTH:
        return SMOOTH[operation].condition * xs[0].error + LIBRARY_ERROR
    return _AMPLIFIED[operation](own, *xs) + LIBRARY_ERROR


def _sum_error(own: _Known, x: _Known, y: _Known, sign: int) -> float:
    low, high = sorted((sign * y.low, sign * y.high))
    if min(x.low, low) >= 0 or max(x.high, high) <= 0:
        return max(x.error, y.error)
    # A term is no larger than the result and the other term together.
    pairs = [(a, b) for a, b in ((x, y), (y, x)) if a.error]
    return sum(a.error * _ratio(min(a.big, own.small + b.big), own.small) for a, b in pairs)


def _ratio(top: float, bottom: float) -> float:
    return 0.0 if not top else top / bottom if bottom > 0 else math.inf


# The error that a function passes on from its arguments. No float's logarithm exceeds 750.
_AMPLIFIED: dict[str, Callable[..., float]] = {
    "exp": lambda _, x: min(x.big, 750) * x.error,
    "log": lambda own, x: _ratio(x.error, own.small),
    "log1p": lambda _, x: _ratio(x.error, min(1, 1 + x.low)),
    "pow": lambda _, x, y: y.big * x.error + 750 * y.error,
}


def _constant_range(number: Constant) -> intervals.Interval | None:
    return None if math.isnan(number.low) else (arb(number.low), arb(number.high))


_ON_INTERVALS = intervals.ARITHMETIC | {
    "constant": _constant_range,
    "log1p": lambda x: intervals.ARITHMETIC["log"](intervals.ARITHMETIC["add"](x, intervals.TRUE)),
    "floor": lambda x, *_: intervals.ARITHMETIC["floor"](x),
    "ceiling": lambda x, *_: intervals.ARITHMETIC["ceiling"](x),
}
