"""What the functions that ``sympy.lambdify`` writes call, for an expression with a node of ours."""

import pickle
import warnings
from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp

from symbound.errors import AssumptionError, EvaluationError, InputError, LimitError
from symbound.expressions import substitute
from symbound.expressions.plain_sympy import Node
from symbound.numerics.program import NOWHERE, Point, as_expr, program, variables_of
from symbound.numerics.values import enclose, evaluate, evaluate_digits, truth
from symbound.symbols import is_integer

_REMEDY = "to plot, pass only_integers=True; to solve, use the formula's solve_for()"


def arguments_of(expr: sp.Expr) -> tuple[sp.Symbol, ...]:
    """The variables. Raises if values for them would not be enough to compute it."""
    return program(expr, variables_of(expr)).variables


def _conditions(expr: sp.Expr) -> list[tuple[sp.Basic, str]]:
    """That each count is whole, with the words for it. A count in an index is left to its sum."""
    return [
        (is_integer(count), f"{type(part).__name__} needs whole numbers ({_REMEDY})")
        for part in sp.preorder_traversal(expr)
        if isinstance(part, Node)
        for count in part.counts
        if count.free_symbols <= expr.free_symbols and not count.is_Integer
    ]


def require_counts(expr: sp.Expr, point: Point = NOWHERE) -> None:
    for condition, need in _conditions(expr):
        if truth(condition, point) is False:
            raise EvaluationError(f"{need}, but has {evaluate(condition.args[0], point)}")


@lru_cache(maxsize=256)
def _unpacked(packed: bytes) -> tuple[sp.Expr, tuple[sp.Symbol, ...], list[tuple[sp.Basic, str]]]:
    expr, variables = pickle.loads(packed)
    return expr, variables, _conditions(expr)


def as_mpf(packed: bytes, *values: Any) -> mpmath.mpf:
    """The value at mpmath's working precision."""
    expr, variables, _ = _unpacked(packed)
    point = dict(zip(variables, map(_exact, values), strict=True))
    require_counts(expr, point)
    try:
        return +evaluate_digits(expr, mpmath.mp.dps + 2, point)
    except EvaluationError:
        # At an exact root there are no digits to prove, and nsolve may land on one.
        if max(map(abs, enclose(expr, point))) < mpmath.eps**2:
            return mpmath.mpf(0)
        raise


def _exact(value: Any) -> sp.Expr:
    if isinstance(value, sp.Rational):
        return value
    number = mpmath.mpmathify(value)
    if number.imag or not mpmath.isfinite(number):
        raise EvaluationError(f"an argument must be a finite real number, not {value}")
    return sp.Rational(*mpmath.libmp.to_rational(number.real._mpf_))


def as_floats(packed: bytes, *values: Any) -> Any:
    """The values, broadcast. Where there is none it warns and gives NaN, as NumPy does."""
    import numpy as np

    from symbound.numerics.arrays.array_function import compile_array

    expr, variables, conditions = _unpacked(packed)
    if any(isinstance(value, sp.Basic) for value in values):  # as with modules="sympy"
        exact = (value if isinstance(value, sp.Basic) else as_expr(value) for value in values)
        return substitute(expr, dict(zip(variables, exact, strict=True)))
    function = compile_array(expr, variables, conditions)
    # sympy.plot passes real numbers as complex ones.
    arrays = [np.where(x.imag, np.nan, x.real) if np.iscomplexobj(x) else x for x in values]
    arrays = list(np.broadcast_arrays(*arrays)) if any(map(np.ndim, arrays)) else arrays
    shape = np.shape(arrays[0]) if arrays else ()
    errors: list[Exception] = []

    def by_halves(columns: list[Any]) -> Any:
        try:
            return function(*columns)
        except LimitError:
            raise
        except (AssumptionError, EvaluationError, InputError) as error:
            if isinstance(error, AssumptionError) and not shape:
                raise EvaluationError(error.sentence) from None  # or a plot would just be blank
            errors[:] = errors or [error]
        if not shape or (half := len(columns[0]) // 2) == 0:
            return np.full(1 if shape else (), np.nan)[()]
        parts = [x[:half] for x in columns], [x[half:] for x in columns]
        return np.concatenate(list(map(by_halves, parts)))

    result = by_halves([x.ravel() for x in arrays]).reshape(shape) if shape else by_halves(arrays)
    if errors:
        warnings.warn(
            f"NaN stands where there is no value: {errors[0]}", RuntimeWarning, stacklevel=3
        )
    return result
