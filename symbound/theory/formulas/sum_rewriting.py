"""``approximate``, ``jensen`` and ``expansion``: shorter forms in place of bagging sums."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.arguments import read_integer
from symbound.bootstrap.sums import approximations
from symbound.bootstrap.sums.closed_forms import outermost_sums
from symbound.errors import AssumptionError, UndecidedError
from symbound.expressions import substitute
from symbound.theory.assumption import Assumption, open_conditions
from symbound.theory.formulas.binding import bind, rebased, replaced_status, unbind
from symbound.theory.tags import Status

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula


F = TypeVar("F", bound="Formula")


class _Rewritten(NamedTuple):
    expr: sp.Expr
    status: Status
    needs: tuple[Assumption, ...] = ()


Rewriting = Callable[[sp.Expr, "Formula"], _Rewritten]


def by_rule_of_thumb(formula: F) -> F:
    def rule(expr: sp.Expr, _: Formula) -> _Rewritten:
        return _Rewritten(approximations.rule_of_thumb(expr), Status.APPROXIMATE)

    return _rewrite(formula, rule, "replace the bagging sum by the 0.632 rule, which is no bound")


def by_jensen(formula: F) -> F:
    remark = "replace the bagging sum by Jensen's bound"
    # The values already bound may prove more than a condition would, such as equality.
    with suppress(UndecidedError):
        return _rewrite(formula, partial(_jensen, may_assume=False), remark)
    return _rewrite(formula, partial(_jensen, may_assume=True), remark)


def by_expansion(formula: F, order: int) -> F:
    order = read_integer(order, "order")
    if "m" in formula.bindings.keys() - formula.locked:
        expanded = by_expansion(unbind(formula, ["m"]), order)
        return bind(expanded, {"m": formula.bindings["m"]})

    def expand(expr: sp.Expr, source: Formula) -> _Rewritten:
        if source is not formula and expr.atoms(AppliedUndef):
            raise UndecidedError("only the bound rate can be checked for smoothness")
        terms = {total: approximations.expansion(total, order) for total in outermost_sums(expr)}
        return _Rewritten(substitute(expr, terms), Status.APPROXIMATE)

    return _rewrite(formula, expand, f"expand the bagging sum for large `m`, to order {order}")


def _rewrite(formula: F, rewriting: Rewriting, remark: str) -> F:
    """Rewrite the general form if that can be done, so that the bindings can still change."""
    general, expr = formula.general, formula.expr
    if general is not formula:
        with suppress(UndecidedError, AssumptionError):
            new = rewriting(general.expr, general)
            if new.expr != general.expr:
                return rebased(formula, _applied(general, new, remark))
        expr = substitute(general.expr, formula.history.values)  # with no sum closed
    new = rewriting(expr, formula)
    return formula if new.expr == expr else _applied(formula, new, remark)


def _applied(formula: F, new: _Rewritten, remark: str) -> F:
    result = formula.rewritten(new.expr, new.status, remark)
    return replace(result, assumptions=result.assumptions + new.needs) if new.needs else result


def _jensen(expr: sp.Expr, source: Formula, may_assume: bool) -> _Rewritten:
    status = source.status
    needs: tuple[Assumption, ...] = ()
    for total in outermost_sums(expr):
        given = source.open_conditions + open_conditions(needs)
        stand_in = sp.Dummy("sum", nonnegative=True)
        outer = substitute(expr, {total: stand_in})
        choices = approximations.jensen(total, given)
        if choices[0].needs and not may_assume:
            raise UndecidedError("the curvature depends on the constants")
        choice, status = _first_that_fits(choices, status, outer, stand_in, given)
        needs += tuple(Assumption(each, f"Jensen's {choice.side} bound") for each in choice.needs)
        expr = substitute(outer, {stand_in: choice.bound})
    return _Rewritten(expr, status, needs)


def _first_that_fits(
    choices: Sequence[approximations.Jensen],
    status: Status,
    outer: sp.Expr,
    total: sp.Symbol,
    given: tuple[sp.Basic, ...],
) -> tuple[approximations.Jensen, Status]:
    """The first bound on the sum that leaves the formula a bound, and the status that it gives."""
    refusals = []
    for each in choices:
        try:
            return each, replaced_status(
                status, outer, total, Status(each.side), given + each.needs
            )
        except AssumptionError as refusal:
            refusals.append(refusal)
    raise refusals[0]
