"""Whatever a user passes for a formula or a condition, made exact and in symbound's symbols."""

import sys
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from numbers import Rational
from typing import Any

import sympy as sp
from mpmath import libmp
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.core.relational import Relational

from symbound.errors import InputError, LimitError, suggestion
from symbound.expressions import BaggingSum, HeldPower
from symbound.expressions.building import build
from symbound.expressions.nodes import PowerSum
from symbound.expressions.sympy_workarounds import precision_of
from symbound.parsing import checked_arithmetic, conditions
from symbound.parsing.grammar import Parser
from symbound.parsing.limits import MAX_DIGITS
from symbound.parsing.reading import building, canonical_name, name_meant, named, parse
from symbound.renaming import users_name
from symbound.symbols import STABILITIES, m, symbol

_BUILDERS: dict[type, Any] = {
    sp.Add: checked_arithmetic.add,
    sp.Mul: checked_arithmetic.multiply,
    sp.Pow: checked_arithmetic.power,
    HeldPower: checked_arithmetic.power,
    sp.log: checked_arithmetic.logarithm,
    sp.UnevaluatedExpr: lambda inner: inner,
    sp.exp: checked_arithmetic.CALLS["exp"].build,
    sp.floor: checked_arithmetic.CALLS["floor"].build,
    sp.ceiling: checked_arithmetic.CALLS["ceiling"].build,
}
_PLAIN = (
    *_BUILDERS.keys() - {sp.UnevaluatedExpr},
    sp.Rational,
    sp.NumberSymbol,
    sp.Min,
    sp.Max,
    BaggingSum,
    PowerSum,
)


def to_expression(value: object) -> sp.Expr:
    """Text, a number or a SymPy expression, made exact: the float 0.05 is 1/20."""
    if isinstance(value, sp.Expr) and _is_already_ours(value):
        return value
    value = _unwrapped(value)
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, UndefinedFunction):
        return _stability(value)(m)
    if isinstance(value, sp.Expr) and not isinstance(value, sp.Lambda | sp.MatrixExpr):
        with building():
            return checked_arithmetic.finite(_rebuilt(value, frozenset()))
    if isinstance(value, Rational) and not isinstance(value, bool):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, float | Decimal):
        return _decimal(Decimal(repr(float(value))) if isinstance(value, float) else value)
    if hasattr(value, "_mpf_"):
        return _binary(value._mpf_, max(53, value._mpf_[3]))
    what = value if value is None or isinstance(value, bool) else type(value).__name__
    raise InputError(f"expected a real number, a formula or text, not {what}")


@lru_cache(maxsize=4096, typed=True)
def _is_already_ours(expr: sp.Basic) -> bool:
    """Whether there is nothing to convert. That is the usual case, and rebuilding is slow."""
    if isinstance(expr, sp.Symbol):
        with suppress(InputError):  # gamma_p is a name only where a notation has freed gamma
            return expr.is_Dummy or (
                expr == symbol(expr.name) and canonical_name(expr) == expr.name
            )
        return False
    if isinstance(expr, AppliedUndef):
        known = expr.func == STABILITIES.get(expr.name) and len(expr.args) == 1
        return known and _is_already_ours(expr.args[0])
    has_a_base = isinstance(expr, sp.log) and len(expr.args) == 2  # which SymPy's signs ignore
    if has_a_base or not issubclass(type(expr), _PLAIN):
        return False
    unevaluated = bool(expr.args) and all(arg.is_Rational for arg in expr.args)
    is_held = isinstance(expr, PowerSum | HeldPower)
    if unevaluated and not is_held:  # unless it is a constant such as sqrt(2) or log(20)
        return expr.args[0].p > 1 and (
            isinstance(expr, sp.log) or (expr.is_Pow and expr.exp is sp.S.Half)
        )
    return all(map(_is_already_ours, expr.args))


def _unwrapped(value: Any) -> object:
    if "numpy" not in sys.modules:  # whoever holds a NumPy value has imported NumPy
        return value
    import numpy  # waits, if another thread is still importing it

    if not isinstance(value, numpy.ndarray | numpy.generic) or value.ndim:
        return value
    value = value[()] if isinstance(value, numpy.ndarray) else value
    if isinstance(value, numpy.floating):
        return Decimal(numpy.format_float_scientific(value, unique=True))
    return bool(value) if isinstance(value, numpy.bool_) else value


def _decimal(value: Decimal) -> sp.Rational:
    if not value.is_finite():
        raise InputError(f"{value} is not a finite number")
    return checked_arithmetic.decimal(str(value))


def _binary(raw: tuple[int, int, int, int], precision: int) -> sp.Rational:
    """The short decimal that rounds to an mpmath number at this precision."""
    if raw in (libmp.finf, libmp.fninf, libmp.fnan):
        raise InputError(f"{libmp.to_str(raw, 1)} is not a finite number")
    if max(precision, abs(raw[2] + raw[3])) > 4 * MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS} digits")
    digits = libmp.prec_to_dps(precision)
    while libmp.from_str(text := libmp.to_str(raw, digits), precision, "n") != raw:
        digits += 1
    return checked_arithmetic.decimal(text)


def _stability(function: Any) -> Any:
    name = name_meant(function)
    if name not in STABILITIES:
        written, known = users_name(name), map(users_name, STABILITIES)
        raise InputError(f"{written} is not a known function. {suggestion(written, known)}")
    return STABILITIES[name]


def _rebuilt(expr: sp.Basic, bound: frozenset[sp.Symbol]) -> sp.Basic:
    if expr.is_Dummy or expr in bound:
        return expr
    if isinstance(expr, sp.Symbol):
        return expr if _is_already_ours(expr) else named(expr.name)
    if expr.is_Float:
        return _binary(expr._mpf_, max(precision_of(expr), expr._mpf_[3]))
    if not expr.args and not isinstance(expr, AppliedUndef):
        return expr
    if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
        # An index may be zero or negative, unlike our symbol of the same name.
        bound |= set(expr.bound_symbols) - expr.free_symbols
    return _with_arguments(expr, [_rebuilt(arg, bound) for arg in expr.args])


def _with_arguments(expr: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    if isinstance(expr, AppliedUndef):
        function = _stability(expr.func)
        if len(args) != 1:
            raise InputError(f"{users_name(function.name)} takes one argument, the sample size")
        return function(*args)
    if isinstance(expr, BaggingSum) and tuple(args) == expr.args:
        return expr
    if expr.func in _BUILDERS:
        return _BUILDERS[expr.func](*args)
    rebuilt = build(expr.func, *args)
    if rebuilt.is_Function and rebuilt.is_number and rebuilt.is_extended_real is False:
        raise InputError(f"{rebuilt} is not a real number")
    return rebuilt


def to_condition(value: object) -> sp.Basic:
    """A comparison, a chain of comparisons, or that something is an integer."""
    if isinstance(value, str):
        return _parsed(value)
    if isinstance(value, Relational):
        return value.func(*map(to_expression, value.args), evaluate=False)
    if isinstance(value, sp.Contains) and value.args[1] is sp.S.Integers:
        return sp.Contains(to_expression(value.args[0]), sp.S.Integers, evaluate=False)
    if isinstance(value, sp.And | sp.Or):
        return value.func(*map(to_condition, value.args), evaluate=False)
    if value is sp.true or value is sp.false:  # SymPy decides m >= 1 as soon as it is written
        return sp.Le(0, 1 if value else -1, evaluate=False)
    raise InputError(f"a condition such as 'm >= 2' is needed, not {value!r}")


def _parsed(text: str) -> sp.Basic:
    parser = Parser(text)
    with building():
        condition = conditions.condition(parser, in_piece=False)
        parser.expect("end", "the end of the condition")
    return condition
