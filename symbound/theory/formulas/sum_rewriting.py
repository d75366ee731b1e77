"""``approximate``, ``jensen`` and ``expansion``: shorter forms in place of bagging sums."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.arguments import read_integer
from symbound.bootstrap.sums import approximations
from symbound.bootstrap.sums.closed_forms import outermost_sums
from symbound.errors import AssumptionError, UndecidedError
from symbound.expressions import substitute
from symbound.theory.formulas.binding import bind, rebased, replaced_status, unbind
from symbound.theory.tags import Status

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula


F = TypeVar("F", bound="Formula")
Rewriting = Callable[[sp.Expr, "Formula"], tuple[sp.Expr, Status]]


def by_rule_of_thumb(formula: F) -> F:
    def rule(expr: sp.Expr, _: Formula) -> tuple[sp.Expr, Status]:
        return approximations.rule_of_thumb(expr), Status.APPROXIMATE

    return _rewrite(formula, rule, "replace the bagging sum by the 0.632 rule, which is no bound")


def by_jensen(formula: F) -> F:
    return _rewrite(formula, _jensen, "replace the bagging sum by Jensen's bound")


def by_expansion(formula: F, order: int) -> F:
    order = read_integer(order, "order")
    if "m" in formula.bindings.keys() - formula.locked:
        expanded = by_expansion(unbind(formula, ["m"]), order)
        return bind(expanded, {"m": formula.bindings["m"]})

    def expand(expr: sp.Expr, source: Formula) -> tuple[sp.Expr, Status]:
        if source is not formula and expr.atoms(AppliedUndef):
            raise UndecidedError("only the bound rate can be checked for smoothness")
        terms = {total: approximations.expansion(total, order) for total in outermost_sums(expr)}
        return substitute(expr, terms), Status.APPROXIMATE

    return _rewrite(formula, expand, f"expand the bagging sum for large `m`, to order {order}")


def _rewrite(formula: F, rewriting: Rewriting, remark: str) -> F:
    """Rewrite the general form if that can be done, so that the bindings can still change."""
    general, expr = formula.general, formula.expr
    if general is not formula:
        with suppress(UndecidedError, AssumptionError):
            new, status = rewriting(general.expr, general)
            if new != general.expr:
                return rebased(formula, general.rewritten(new, status, remark))
        expr = substitute(general.expr, formula.history.values)  # with no sum closed
    new, status = rewriting(expr, formula)
    return formula if new == expr else formula.rewritten(new, status, remark)


def _jensen(expr: sp.Expr, source: Formula) -> tuple[sp.Expr, Status]:
    status, given = source.status, source.open_conditions
    for total in outermost_sums(expr):
        bound, side = approximations.jensen(total, given=given)
        stand_in = sp.Dummy("sum", nonnegative=True)
        outer = substitute(expr, {total: stand_in})
        status = replaced_status(status, outer, stand_in, Status(side), given)
        expr = substitute(outer, {stand_in: bound})
    return expr, status
