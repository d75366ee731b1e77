"""The limit of a formula as one name grows, with the rest of it left as it was written."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.analysis.asymptotics.cases import Case, Opaque
from symbound.analysis.asymptotics.orders import allowed_cases, limit
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import BaggingSum, HeldPower, substitute
from symbound.expressions.functions import BY_NODE


def limit_of(expr: sp.Expr, variable: sp.Symbol, conditions: Iterable[sp.Basic] = ()) -> sp.Expr:
    """The limit as ``variable`` grows, which may be ``oo`` or ``-oo``.

    All else is constant, and may be zero if its domain allows. Raises ``UndecidedError`` unless one
    expression is the limit wherever the conditions hold, and ``AssumptionError`` if one of them
    fails for all large values.
    """
    conditions = tuple(conditions)
    masks = {
        part: Opaque(real=True, nonnegative=part.is_nonnegative, integer=part.is_integer)
        for each in (expr, *conditions)
        for part in _doubtful_constants(each, variable)
    }
    cases, _ = allowed_cases([substitute(each, masks) for each in conditions], variable)
    try:
        found = _limit(substitute(expr, masks), variable, cases)
    except EvaluationError as error:
        raise UndecidedError(f"cannot find the limit as `{variable}` grows: {error}") from None
    return substitute(found, {mask: part for part, mask in masks.items()})


def _doubtful_constants(expr: sp.Basic, variable: sp.Symbol) -> Iterable[sp.Expr]:
    """The constants that the case analysis would take to be positive, though they need not be."""
    is_named = isinstance(expr, sp.Symbol | AppliedUndef | BaggingSum)
    if is_named and not any(each == variable or each.is_Dummy for each in expr.free_symbols):
        return [] if expr.is_positive else [expr]
    return [part for each in expr.args for part in _doubtful_constants(each, variable)]


def _limit(expr: sp.Expr, variable: sp.Symbol, cases: Sequence[Case]) -> sp.Expr:
    """By continuity where that applies, which keeps the form; otherwise from an expansion."""
    if variable not in expr.free_symbols:
        return expr
    with suppress(UndecidedError):
        limits = {part: _limit(part, variable, cases) for part in _parts(expr, variable)}
        if limits and not any(each.is_infinite for each in limits.values()):
            if expr.is_Add or expr.is_Mul:
                constant, _ = expr.as_independent(variable, as_Add=expr.is_Add)
                return expr.func(constant, *limits.values())
            if _is_continuous(expr, limits.get(expr.args[0], expr.args[0]), cases):
                return substitute(expr, limits)
    if expr.is_Add or expr.is_Mul:
        constant, moving = expr.as_independent(variable, as_Add=expr.is_Add)
        with suppress(UndecidedError):
            if moving != expr and not (value := limit(moving, variable, cases)).is_infinite:
                return expr.func(constant, value)
    return limit(expr, variable, cases)


def _parts(expr: sp.Expr, variable: sp.Symbol) -> list[sp.Expr]:
    """The arguments that move, if the function is one that is continuous in them."""
    kinds = sp.Add, sp.Mul, sp.Pow, HeldPower, sp.exp, sp.log, sp.Abs, sp.Min, sp.Max
    function = BY_NODE.get(type(expr))
    if isinstance(expr, kinds) or (function and function.smooth):
        return [each for each in expr.args if variable in each.free_symbols]
    return []


def _is_continuous(expr: sp.Expr, base: sp.Expr, cases: Sequence[Case]) -> bool:
    """Whether it is so where its first argument is ``base``."""
    if not isinstance(expr, sp.Pow | HeldPower | sp.log):
        return True
    signs = {case.known(base) for case in cases}
    is_root = not isinstance(expr, sp.log) and expr.args[1].is_Rational and expr.args[1] > 0
    return signs == {1} or (is_root and not signs & {-1, 0})
