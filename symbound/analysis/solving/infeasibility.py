"""Why a target cannot be met, and what each other parameter would have to be to meet it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symbound import numerics
from symbound.analysis.solving.enclosures import condition_judge
from symbound.analysis.solving.optima import Least, minimise
from symbound.analysis.solving.problems import Problem
from symbound.errors import InfeasibleError, SymboundError, UndecidedError
from symbound.parsing.conversion import to_expression
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.symbols import STABILITIES, domain_of
from symbound.theory.formulas.resolution import expressions_of
from symbound.theory.prose import listed

_DIGITS = 4
_ADVICE_BOXES = 600  # advice is not worth a long search


def in_the_end(problem: Problem, gap: sp.Expr) -> InfeasibleError:
    """The error for a formula that exceeds ``gap`` for all large values of the unknown."""
    expr, name = problem.formulas[0].expr, problem.name
    reason = f"it is above that for all large `{name}`"
    with suppress(UndecidedError):
        level = problem.limit(expr, sp.oo, from_below=True)
        if level is sp.oo:
            reason = "it grows without bound"
            reason += f", and {_floor(problem, minimise(problem, expr))}"
        elif level.is_finite and gap.is_number:
            floor = numerics.round_decimal(level, _DIGITS, rounding="down")
            shown = format_number(floor, _DIGITS)
            reason = f"it tends to {shown} as `{name}` grows"
            if _is_never_below(problem, to_expression(floor)):
                reason = f"it never goes below {shown}, which is its limit as `{name}` grows"
    message = f"no `{name}` keeps the formula within {_shown(gap)} for good: {reason}"
    return InfeasibleError(message + _advice(problem, gap, sp.oo, is_limit=True))


def anywhere(problem: Problem, gap: sp.Expr) -> InfeasibleError:
    """The error for a formula that exceeds ``gap`` at every allowed value."""
    message = f"no `{problem.name}` brings the formula to {_shown(gap)}"
    with suppress(SymboundError):
        least = minimise(problem, problem.formulas[0].expr)
        end = problem.approached(least.place)
        best = problem.axis.exact(least.place) if end is None else end
        message += f": it {_floor(problem, least)}{_advice(problem, gap, best, end is not None)}"
    return InfeasibleError(message)


def _floor(problem: Problem, least: Least) -> str:
    name, end = problem.name, problem.approached(least.place)
    if end is None:
        where = f"its value at `{name}` = {problem.axis.text(least.place)}"
    else:
        where = f"its limit as `{name}` " + ("grows" if end is sp.oo else f"tends to {end}")
    return f"never goes below {format_number(least.floor, _DIGITS, 'down')}, which is {where}"


def _is_never_below(problem: Problem, level: sp.Expr) -> bool:
    above = condition_judge(sp.Ge(problem.formulas[0].expr, level, evaluate=False), problem.axis)
    with suppress(SymboundError):
        return all(next(problem.axis.runs(above, run)) == run for run in problem.allowed())
    return False


def _advice(problem: Problem, gap: sp.Expr, best: sp.Expr, is_limit: bool) -> str:
    formula, target = problem.formulas[:2]
    fixed = formula.locked | STABILITIES.keys() | target.all_names
    given = expressions_of(formula.bindings)
    names = [n for n, value in given.items() if value.is_number and n not in fixed]
    mends: list[str] = []
    for name in sorted(names, key=lambda name: not domain_of(name).integer) * gap.is_number:
        with suppress(SymboundError):
            mends += _mend(problem, gap, name, best, is_limit)
    return f". The target needs {listed(mends, 'or')}" if mends else ""


def _mend(
    problem: Problem, gap: sp.Expr, name: str, best: sp.Expr, is_limit: bool
) -> Iterator[str]:
    """What another parameter would have to be, with the unknown at its best."""
    formula = problem.formulas[0].without(name)
    if name not in formula.unbound:
        return
    if is_limit:
        formula = replace(formula, expr=problem.limit(formula.expr, best, from_below=best != 0))
    else:
        formula = formula.under({problem.name: best})
    if name not in formula.unbound or formula.expr.has(sp.oo, -sp.oo):
        return
    other = Problem([formula], name)
    other.axis = replace(other.axis, max_boxes=_ADVICE_BOXES)
    relation = sp.Lt if is_limit else sp.Le  # a limit may never be reached
    meets = condition_judge(relation(formula.expr, gap, evaluate=False), other.axis)
    for top, sign, rounding in ((True, ">=", "up"), (False, "<=", "down")):
        if run := other.axis.run_from_end(meets, other.allowed()[-top], top):
            edge = other.axis.exact(run.first if top else run.last)
            yield f"`{name}` {sign} {edge if other.axis.integer else _rounded(edge, rounding)}"
            return


def _rounded(number: sp.Expr, rounding: str) -> str:
    return format_number(numerics.round_decimal(number, _DIGITS, rounding=rounding), _DIGITS)


def _shown(gap: sp.Expr) -> str:
    return f"{float(gap):.15g}" if gap.is_Rational else to_text(gap)
