"""``T="inf"``: the limit of a formula as the ensemble grows.

The average of T independent members converges, so with a continuous loss a bound that holds for
every large T holds in the limit.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from numbers import Rational
from typing import TYPE_CHECKING, Any, TypeVar

import sympy as sp

from symbound.errors import AssumptionError, UndecidedError
from symbound.parsing.conversion import to_expression
from symbound.symbols import STABILITIES, T, is_integer, symbol
from symbound.theory.assumption import Assumption, State, settle
from symbound.theory.prose import inline
from symbound.theory.tags import Error

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula

F = TypeVar("F", bound="Formula")

NO_OUT_OF_BAG = (
    "The out-of-bag error of an infinite ensemble is its leave-one-out error on fresh bags, which "
    "symbound:out-of-bag covers for an algorithm made with T=inf. Use that, or give `T` a number"
)


def is_infinity(value: Any) -> bool:
    if isinstance(value, Rational):  # Python refuses to write out a very long one
        return False
    return str(value).strip("$+ \t").casefold() in ("inf", "infinity", "oo", "∞", r"\infty")


def read_value(name: str, value: Any) -> sp.Expr:
    """The expression for one name. Only T may be infinite."""
    return sp.oo if name == "T" and is_infinity(value) else to_expression(value)


def in_the_limit(formula: F) -> F:
    """The formula as T grows. Its assumptions must hold for all large T."""
    if any(each.conclusion.tags.get("error") is Error.OOB for each in formula.theorems):
        raise AssumptionError(f"this bound needs a finite `T`. {NO_OUT_OF_BAG}")
    if formula.theorems:
        _require_one_learner(formula)
    assumptions = settle((x for each in formula.assumptions for x in _for_large(each)), {})
    formula = replace(formula, assumptions=assumptions)
    expr = _limit(formula.expr, formula.open_conditions)
    if expr.has(sp.oo, -sp.oo):
        raise AssumptionError(f"{inline(formula.expr)} has no finite limit as `T` grows")
    values = {**formula.history.values, T: sp.oo}
    return replace(formula, expr=expr, history=replace(formula.history, values=values))


def _require_one_learner(formula: Formula) -> None:
    """The members must stay the same as more are added. Only their influence may shrink."""
    for name in sorted(formula.general.all_names - {"T", "rho", *STABILITIES}):
        if T in formula.value_of(symbol(name)).free_symbols:
            raise AssumptionError(
                f"`{name}` depends on `T`, so it would have no value at `T` = inf"
            )


def _for_large(assumption: Assumption) -> Iterator[Assumption]:
    """Conditions without T, under which the assumption holds for all large T."""
    condition = assumption.condition
    if assumption.state is not State.OPEN or "T" not in assumption.names:
        yield assumption
    elif isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge) and assumption.up_to is None:
        margin = _limit(condition.gts - condition.lts, ())
        if margin is -sp.oo or margin.is_negative:
            raise assumption.unmet("which fails as `T` grows")
        if margin == 0:
            raise assumption.unmet("which is not proved for large `T`", UndecidedError)
        if margin is not sp.oo:
            yield replace(assumption, condition=sp.Gt(margin, 0, evaluate=False))
    elif condition != is_integer(T):
        raise assumption.unmet("which is not proved for large `T`", UndecidedError)


def _limit(expr: sp.Expr, conditions: tuple[sp.Basic, ...]) -> sp.Expr:
    from symbound.analysis.asymptotics.limiting_forms import limit_of

    return limit_of(expr, T, conditions)
