"""A problem in an integer parameter, restated over the reals."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.analysis.solving.problems import Problem, linear_edge
from symbound.errors import InputError, SymboundError
from symbound.expressions import BaggingSum, BinomialLimit, substitute
from symbound.expressions.building import build
from symbound.expressions.nodes import PowerSum, Stirling2
from symbound.symbols import symbol
from symbound.theory.assumption import Assumption
from symbound.theory.formulas.formula import from_origin
from symbound.theory.formulas.resolution import fresh_name
from symbound.theory.prose import inline

_OF_COUNTS = (
    AppliedUndef, BinomialLimit, PowerSum, Stirling2, sp.binomial, sp.factorial, sp.FallingFactorial
)  # fmt: skip


@contextmanager
def over_the_reals(problem: Problem) -> Iterator[Problem]:
    """The problem in a real unknown. Errors that arise within speak of the integer one.

    The unknown needs a new name, as SymPy and the prover both reason from a name's domain.
    """
    x, taken = problem.variable, {name for each in problem.formulas for name in each.all_names}
    real = symbol(fresh_name("relaxed", {*taken, *problem.unbound}))
    for formula in problem.formulas:
        _require_values_between(formula.expr, x)
    start = sp.Ge(x, problem.axis.exact(problem.whole.first), evaluate=False)
    given = (Assumption(start), *(a for each in problem.formulas for a in each.unsettled))
    low, high = problem.ends
    ends = (low and build(sp.ceiling, low), high and build(sp.floor, high))
    kept = [_closed(each, x) for each in given if not _asks_for_an_integer(each, x)]
    assumptions = tuple(each.substituted({x: real}) for each in kept)
    formulas = [
        replace(
            from_origin(substitute(each.expr, {x: real})),
            status=each.status,
            assumptions=assumptions,
        )
        for each in problem.formulas
    ]
    try:
        yield Problem(formulas, real.name, ends)
    except SymboundError as error:
        raise type(error)(re.sub(rf"\b{real.name}\b", problem.name, error.sentence)) from None


def _require_values_between(expr: sp.Expr, x: sp.Symbol) -> None:
    for part in sp.preorder_traversal(expr):
        if isinstance(part, BaggingSum) and part.counts_vary(x):
            what, remedy = "a bagging sum", "Replace the sum first, by jensen() or approximate()"
        elif isinstance(part, _OF_COUNTS) and any(each.has(x) for each in _counts(part)):
            what = inline(part)
            is_stability = isinstance(part, AppliedUndef)
            remedy = f"Bind `{part.name}` first" if is_stability else "Optimise over the integers"
        else:
            continue
        raise InputError(f"`{x}` cannot be relaxed: {what} has no value between integers. {remedy}")


def _counts(call: sp.Expr) -> tuple[sp.Expr, ...]:
    return call.counts if isinstance(call, BinomialLimit) else call.args


def _asks_for_an_integer(assumption: Assumption, x: sp.Symbol) -> bool:
    return isinstance(assumption.condition, sp.Contains) and assumption.condition.has(x)


def _closed(assumption: Assumption, x: sp.Symbol) -> Assumption:
    """An end moved to the nearest allowed integer: ``k < m`` as ``k <= m - 1``."""
    if (found := linear_edge(assumption, x, integer=True)) is None:
        return assumption
    side, edge = found
    return replace(assumption, condition=(sp.Ge if side > 0 else sp.Le)(x, edge, evaluate=False))
