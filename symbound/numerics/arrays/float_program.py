"""The program for floating point: constants folded, and forms that are faster or lose less."""

import math
import sys
from functools import partial, reduce
from typing import NamedTuple

import sympy as sp

from symbound.errors import EvaluationError
from symbound.numerics.program import Program, program
from symbound.numerics.values import enclose

_ROUNDINGS = {sp.floor: "floor", sp.ceiling: "ceiling"}
_MAX_MULTIPLIED = 4
_LARGE_EXPONENT = 64


class Constant(NamedTuple):
    """Floats on either side of a number; NaN if floats do not hold it to full precision."""

    low: float
    high: float

    @property
    def value(self) -> float:
        return self.low + (self.high - self.low) / 2

    @property
    def is_whole(self) -> bool:
        return self.low == self.high and self.low.is_integer() and abs(self.low) < 2**53


class ArrayProgram(Program):
    """Adds the operations ``constant`` and ``log1p``.

    A ``floor``, ``ceiling`` or ``integer`` step may have further operands: those of the one
    division or square root that made its argument. If they are integers below 2**52, rounding
    cannot have carried that argument onto an integer, so the step is exact.
    """

    def translate(self, expr: sp.Basic) -> int:
        if isinstance(expr, sp.Expr) and not expr.free_symbols:
            return self.emit("constant", detail=_constant(expr))
        if expr.func in _ROUNDINGS:
            return self._rounding(_ROUNDINGS[expr.func], expr.args[0])
        if isinstance(expr, sp.Contains):
            return self._rounding("integer", expr.args[0])
        if isinstance(expr, sp.log) and _is_one_plus(expr.args[0]):
            return self.emit("log1p", self.place(expr.args[0] - 1))
        return super().translate(expr)

    def _rounding(self, operation: str, argument: sp.Expr) -> int:
        top, bottom = argument.as_numer_denom() if _is_ratio(argument) else (argument, 1)
        if bottom == 1:
            place = self.place(argument)
        else:
            place = self.emit("div", self.place(top), self.place(bottom))
        step = self.steps[place]
        sources = step.operands if step.operation in ("div", "sqrt") else ()
        return self.emit(operation, place, *sources)

    def _product(self, expr: sp.Mul) -> int:
        varying = [factor for factor in expr.args if factor.free_symbols]
        if len(varying) == 1 and varying[0].is_Add and all(map(_takes_factor, varying[0].args)):
            scale = sp.Mul(*(factor for factor in expr.args if factor is not varying[0]))
            return self.chain("add", [scale * term for term in varying[0].args])
        return super()._product(expr)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> int:
        if _is_one_plus(base) and not (exponent.is_Rational and abs(exponent) < _LARGE_EXPONENT):
            logarithm = self.emit("log1p", self.place(base - 1))
            return self.emit("exp", self.emit("mul", self.place(exponent), logarithm))
        if not (
            exponent.is_Rational and exponent.q in (1, 2, 4) and 0 < exponent <= _MAX_MULTIPLIED
        ):
            return super()._power(base, exponent)
        root = self.place(base)
        factors, rest = [root] * (exponent.p // exponent.q), exponent % 1
        while rest:
            root = self.emit("sqrt", root)
            factors += [root] * int(2 * rest)
            rest = 2 * rest % 1
        return reduce(partial(self.emit, "mul"), factors)


def _constant(number: sp.Expr) -> Constant:
    program(number, ())  # an unbound function is an error even in a piece that is not reached
    try:
        low, high = enclose(number)
    except EvaluationError:
        return Constant(math.nan, math.nan)
    is_normal = sys.float_info.min < min(abs(low), abs(high)) and math.isfinite(high - low)
    return Constant(low, high) if is_normal or low == high else Constant(math.nan, math.nan)


def _takes_factor(term: sp.Expr) -> bool:
    """Whether multiplying by a constant adds no step."""
    factors = sp.Mul.make_args(term)
    is_reciprocal = term.is_Pow and term.exp.is_Rational and term.exp.p < 0
    return is_reciprocal or not all(factor.free_symbols for factor in factors)


def _is_one_plus(expr: sp.Expr) -> bool:
    return bool(expr.is_Add and expr.as_coeff_Add()[0] == 1)


def _is_ratio(expr: sp.Expr) -> bool:
    """Whether clearing denominators leaves the points where ``expr`` is defined as they are."""
    if expr.is_Pow and expr.exp.is_Integer:
        return all(x.exp.is_positive for x in expr.base.atoms(sp.Pow)) and _is_ratio(expr.base)
    if expr.is_Add or expr.is_Mul:
        return all(map(_is_ratio, expr.args))
    return not (expr.is_Pow or isinstance(expr, sp.exp))
