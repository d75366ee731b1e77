"""Simultaneous substitution of symbols and functions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symbound.expressions.building import build
from symbound.expressions.nodes import BaggingSum


class Rule(NamedTuple):
    """A function of one argument: ``body``, as an expression in ``argument``."""

    argument: sp.Symbol
    body: sp.Expr

    def at(self, value: sp.Expr) -> sp.Expr:
        return substitute(self.body, {self.argument: value})


def substitute(expr: sp.Basic, values: Mapping[Any, Any]) -> sp.Basic:
    """Replace all at once: expressions by expressions, and undefined functions by rules.

    Unlike SymPy's ``subs``, this holds huge powers, never captures a summation index, and leaves
    a condition for the caller to decide rigorously.
    """
    if isinstance(expr, Relational | sp.Contains):
        return expr.func(*(_replace(side, values) for side in expr.args), evaluate=False)
    if isinstance(expr, sp.And | sp.Or):
        return expr.func(*(substitute(part, values) for part in expr.args), evaluate=False)
    return _replace(expr, values)


def _replace(expr: sp.Basic, values: Mapping[Any, Any]) -> sp.Basic:
    if expr in values:
        return values[expr]
    if not expr.args:
        return expr
    if isinstance(expr, BaggingSum):
        return _replace_in_sum(expr, values)
    if isinstance(expr, sp.Piecewise):
        return _replace_in_pieces(expr, values)
    if isinstance(expr, sp.Sum):
        expr = _with_indices_apart(expr, values)
    args = tuple(_replace(arg, values) for arg in expr.args)
    if isinstance(expr, AppliedUndef) and expr.func in values:
        return values[expr.func].at(*args)
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    return build(expr.func, *args)


def _replace_in_sum(total: BaggingSum, values: Mapping[Any, Any]) -> sp.Expr:
    fresh = sp.Dummy("j", integer=True, positive=True)
    rate = _replace(total.rate, {**values, total.index: fresh})
    return BaggingSum(rate, fresh, _replace(total.size, values), _replace(total.draws, values))


def _with_indices_apart(total: sp.Sum, values: Mapping[Any, Any]) -> sp.Sum:
    """The sum, with a new index in place of any that one of the values would bring into it."""
    brought = sp.Tuple(*(x for x in values.values() if isinstance(x, sp.Basic))).free_symbols
    clashes = (x for x in total.variables if x.is_Dummy and x in brought and x not in values)
    return total.xreplace({x: sp.Dummy(x.name, **x.assumptions0) for x in clashes})


def _replace_in_pieces(pieces: sp.Piecewise, values: Mapping[Any, Any]) -> sp.Expr:
    # A piece that is not reached may be undefined at this point, so it must not be built.
    reached = []
    for piece, condition in pieces.args:
        decided = _replace(condition, values)
        if decided is not sp.false:
            reached.append((_replace(piece, values), decided))
        if decided is sp.true:
            break
    return sp.Piecewise(*reached) if reached else sp.nan


def names_in(expr: sp.Basic) -> frozenset[str]:
    """The names that a binding could settle: free symbols and undefined functions."""
    symbols = {each.name for each in expr.free_symbols if not each.is_Dummy}
    return frozenset(symbols | {call.func.__name__ for call in expr.atoms(AppliedUndef)})
