"""The arguments of an array function: checked once, then read a block at a time."""

import math
import numbers
import sys
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from symbound.errors import InputError
from symbound.symbols import least_integer

BLOCK = 16_384  # points; a few arrays of this length stay in the processor's cache
EXACT = 2.0**53  # every integer below this is a float
ULP = 2.0**-52
TINY = 1e-320  # covers the rounding of results that underflow


_round_exactly = np.frompyfunc(lambda number: Fraction(round(number)), 1, 1)


def exact(number: Any) -> Fraction:
    """A float stands for the decimal that it prints as, as it does everywhere in symbound."""
    if isinstance(number, float):
        return Fraction(repr(float(number)))
    if isinstance(number, np.floating):
        return Fraction(np.format_float_scientific(number, unique=True))
    if isinstance(number, numbers.Integral):
        return Fraction(int(number))
    return Fraction(number.p, number.q) if isinstance(number, sp.Rational) else Fraction(number)


class Argument:
    """The values of one variable, with their extremes and whether all are integers.

    For a count, an array's values become their nearest integers, unless they are below its domain.
    """

    def __init__(self, name: str, given: Any, is_count: bool) -> None:
        quoted = f"`{name}`"
        self.values = _real_array(quoted, given)
        self.low, self.high, self.is_whole = self._survey(quoted)
        if is_count and self.values.ndim and not self.is_whole:
            values = self.values
            nearest = _round_exactly(values) if values.dtype == object else np.rint(values)
            self.values = np.where(values >= least_integer(name), nearest, values)
            self.low, self.high, self.is_whole = self._survey(quoted)
        self._floats = self.values
        if self.values.dtype == object:
            self._floats = np.vectorize(_nearest_float, otypes=[float])(self.values)

    def _survey(self, name: str) -> tuple[Any, Any, bool]:
        values = self.values
        if not values.size:
            return 0, 0, True
        if values.dtype == object:
            return min(values.flat), max(values.flat), all(x.denominator == 1 for x in values.flat)
        flat = values.reshape(-1) if values.ndim < 2 or values.flags.c_contiguous else values.flat
        low, high, whole, scratch = [], [], True, np.empty(min(values.size, 2 * BLOCK))
        for start in range(0, values.size, 2 * BLOCK):
            block = flat[start : start + 2 * BLOCK]
            if whole and values.dtype.kind == "f":
                whole = not np.count_nonzero(np.rint(block, out=scratch[: len(block)]) != block)
            low.append(np.minimum.reduce(block))
            high.append(np.maximum.reduce(block))
        for end in (ends := (np.min(low), np.max(high))):
            if not np.isfinite(end):
                raise InputError(f"{name} must be a finite number, not {end}")
        return exact(ends[0]), exact(ends[1]), whole

    @cached_property
    def has_subnormals(self) -> bool:
        """Whether some value is too small for its float to have the usual relative error."""
        least = sys.float_info.min
        if self.is_whole or self.low >= least or self.high <= -least:
            return False
        floats = self._floats
        return bool(((-least < floats) & (floats < least) & (self.values != 0)).any())

    def spread_over(self, shape: tuple[int, ...]) -> None:
        """Number the points as the flattened result does, without copying a broadcast array."""
        self._exact, self._flat = (_flattened(x, shape) for x in (self.values, self._floats))

    def floats(self, block: slice) -> Any:
        if self.values.size == 1:
            return np.float64(self._flat[0])
        return self._flat[block].astype(float, copy=False)

    def with_errors(self, block: slice) -> tuple[Any, Any]:
        """The floats, and bounds on their distance from the values that they stand for."""
        floats = self.floats(block)
        if self.is_whole and max(-self.low, self.high) < EXACT:
            return floats, np.float64(0)
        size = abs(floats)
        is_exact = (np.floor(floats) == floats) & (size < EXACT) & (self.values.dtype != object)
        return floats, np.where(is_exact, 0.0, np.maximum(ULP * size, TINY))

    def extremes(self, block: slice) -> tuple[Any, Any]:
        if self.values.size == 1 or self.values.dtype == object:
            return self.low, self.high
        values = self._exact[block]
        return exact(values.min()), exact(values.max())

    def at(self, places: Any) -> list[Any]:
        if self.values.size == 1:
            return self._exact.tolist() * len(places)
        return self._exact[places].tolist()


def _flattened(values: Any, shape: tuple[int, ...]) -> Any:
    if values.size == 1:
        return values.reshape(1)
    full = np.broadcast_to(values, shape)
    return full.reshape(-1) if full.ndim == 1 or full.flags.c_contiguous else full.flat


def as_printed(given: Any) -> Any:
    """Floats of other widths as the decimals that they print as: ``float32(0.29)`` is 0.29."""
    if isinstance(given, list | tuple):  # NumPy would widen the narrow ones bit for bit
        return given if set(map(type, given)) <= {int, float} else list(map(as_printed, given))
    values = np.asarray(given)
    if values.dtype.kind != "f" or values.itemsize == 8 or np.ma.is_masked(given):
        return given
    if values.itemsize > 8:
        return values.astype(object)
    wide = values.astype(float)
    differs = (np.rint(wide) != wide) | (abs(wide) > 2 ** np.finfo(values.dtype).nmant)
    with np.printoptions(legacy=False):
        wide[differs] = values[differs].astype(bytes).astype(float)
    return wide if wide.ndim else float(wide)


def _real_array(name: str, given: Any) -> Any:
    try:
        given = as_printed(given)
        values = np.asarray(given)
    except ValueError:
        raise InputError(f"{name} must be a number or a rectangular array of numbers") from None
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        raise InputError(f"{name} has masked entries")
    kind = values.dtype.kind
    if kind == "f" and isinstance(given, list | tuple) and (abs(values) >= EXACT).any():
        values, kind = np.asarray(given, dtype=object), "O"  # NumPy has rounded any large integers
    if kind in "iuf":
        return values
    found = np.empty(values.shape, dtype=object)
    for place, value in np.ndenumerate(values.astype(object)):
        is_real = isinstance(value, numbers.Rational | float | np.floating | Decimal)
        if not is_real or isinstance(value, bool) or kind != "O":
            raise InputError(f"{name} must be a real number, not {value!r:.60}")
        if not isinstance(value, numbers.Rational) and not math.isfinite(value):
            raise InputError(f"{name} must be a finite number, not {value}")
        found[place] = exact(value)
    return found


def _nearest_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.nan
