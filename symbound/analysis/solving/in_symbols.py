"""Inverses and optima in closed form, for when other names are still unbound."""

from dataclasses import replace
from typing import NamedTuple

import sympy as sp

from symbound.analysis.solving.leading_order import leading_trade_off
from symbound.analysis.solving.power_laws import TradeOff, trade_off
from symbound.analysis.solving.problems import Problem, linear_edge, slope_of
from symbound.analysis.solving.spot_checks import direction, goes_both_ways, proved
from symbound.errors import AssumptionError, InfeasibleError, UndecidedError
from symbound.expressions import BaggingSum, substitute
from symbound.printing.text import to_text
from symbound.theory.assumption import Assumption, State, open_conditions, settle
from symbound.theory.formulas.inversion import Solution, grouped, isolate
from symbound.theory.prose import named

ROUGH = (sp.floor, sp.ceiling, sp.Min, sp.Max, sp.Abs, sp.Piecewise)


class ClosedForm(NamedTuple):
    value: sp.Expr
    assumptions: tuple[Assumption, ...]
    slope: int  # of the formula in the unknown


class Minimum(NamedTuple):
    argument: sp.Expr
    value: sp.Expr
    conditions: dict[sp.Basic, sp.Basic]  # each, and how to print it
    at_boundary: bool = False
    attained: bool = True
    near: sp.Expr | None = None  # the real optimum, if the argument is an integer next to it
    grows: sp.Symbol | None = None  # the size, if the answer is only to leading order in it


class _Limits(NamedTuple):
    """The assumptions, as ends for the unknown where they are linear in it."""

    lows: list[sp.Expr]
    highs: list[sp.Expr]
    others: list[Assumption]


def boundary(problem: Problem, expr: sp.Expr, target: sp.Expr, for_good: bool) -> ClosedForm:
    """The last value of the unknown at which a monotone ``expr`` is within the target.

    With ``for_good``, every larger value must be allowed and within the target too.
    """
    x, real = problem.variable, _real(problem)
    smooth, level = substitute(expr, {x: real}), substitute(target, {x: real})
    if target.has(x):
        smooth, level = smooth - level, sp.S.Zero
    solution = _solved(problem, smooth, real, level)
    root, region = solution.value, [] if problem.axis.integer else problem.domain.conditions(real)
    if not (slope := direction(smooth, real)):
        region += [substitute(each, {x: real}) for each in open_conditions(problem.assumptions)]
        if not (slope := direction(smooth, real, region)):
            raise no_closed_form(problem)
    lows, highs, others = _limits(problem)
    if for_good and (slope > 0 or highs):
        raise UndecidedError(f"the formula grows with `{x}`, or holds only up to some `{x}`")
    if not all(_eases(each, x, -slope) for each in others):
        raise no_closed_form(problem)
    if slope < 0:
        value = sp.Max(sp.ceiling(root) if problem.axis.integer else root, *lows)
    else:
        value = sp.Min(sp.floor(root) if problem.axis.integer else root, *highs)
    needs = [*solution.conditions(proved), *(substitute(each, {real: root}) for each in region)]
    if not problem.axis.integer or slope > 0:
        needs += _inside(problem, value)
    try:
        return ClosedForm(value, _assumed(problem, needs, value), slope)
    except AssumptionError as error:
        raise UndecidedError(f"the closed form {to_text(value)} does not apply: {error}") from None


def _solved(problem: Problem, expr: sp.Expr, real: sp.Symbol, level: sp.Expr) -> Solution:
    solution = isolate(expr, real, level)
    if solution and not any(_is_positive(-each) for each in (*solution.positive, solution.value)):
        return solution
    if _is_positive(expr - level):
        raise InfeasibleError(f"the formula is above the target for every `{problem.name}`")
    raise no_closed_form(problem)


def minimum(problem: Problem, expr: sp.Expr, size: sp.Symbol) -> Minimum:
    """Where ``expr`` is least: exactly if that can be had, or else as ``size`` grows."""
    if slope := direction(expr, problem.variable, open_conditions(problem.assumptions)):
        return _at_an_end(problem, expr, slope)
    try:
        return _in_between(problem, expr)
    except (UndecidedError, AssumptionError):
        found = leading_trade_off(problem, expr, size) if size.name in problem.unbound else None
        if found is None:
            raise no_closed_form(problem) from None
    conditions = (*found.needs, *open_conditions(problem.apart))
    return Minimum(found.argument, found.value, {each: each for each in conditions}, grows=size)


def _at_an_end(problem: Problem, expr: sp.Expr, slope: int) -> Minimum:
    x, domain = problem.variable, problem.domain
    lows, highs, others = _limits(problem)
    if slope > 0:
        first = problem.axis.exact(problem.whole.first) if problem.axis.integer else domain.low
        end = sp.Max(first, *lows)
        others = [a for a in others if end != first or not problem.holds_on_axis(a.condition)]
    else:
        end = sp.Min(sp.oo if domain.high is None else sp.S(domain.high), *highs)
    if not all(_eases(each, x, -slope) for each in others):
        raise no_closed_form(problem)
    if attained := end not in map(problem.approached, problem.whole[:2]):
        assumptions = _assumed(problem, _inside(problem, end), end)
        value = substitute(grouped(expr, x), {x: end})
    else:
        assumptions, value = problem.apart, problem.limit(expr, end, from_below=slope < 0)
    conditions = {each: each for each in open_conditions(assumptions)}
    return Minimum(end, value, conditions, at_boundary=True, attained=attained)


def _in_between(problem: Problem, expr: sp.Expr) -> Minimum:
    x, axis = problem.variable, problem.axis
    if found := exact_trade_off(problem, expr):
        root, value, needs = found
    else:
        root, needs = turning_point(problem, expr)
        value = None
    if not axis.integer:
        value = substitute(grouped(expr, x), {x: root}) if value is None else value
        assumptions = _assumed(problem, needs + _inside(problem, root), root)
        return Minimum(root, value, _briefly(problem, assumptions, root))
    steps = (root - axis.offset) / axis.step
    below, above = (axis.offset + axis.step * way(steps) for way in (sp.floor, sp.ceiling))
    below = sp.Max(axis.exact(problem.whole.first), below)
    costs = [substitute(expr, {x: each}) for each in (below, above)]
    best = sp.Piecewise((below, sp.Le(*costs, evaluate=False)), (above, True), evaluate=False)
    conditions = _briefly(problem, _assumed(problem, needs, below, above), below, above)
    return Minimum(best, sp.Min(*costs, evaluate=False), conditions, near=root)


def _briefly(
    problem: Problem, assumptions: tuple[Assumption, ...], *values: sp.Expr
) -> dict[sp.Basic, sp.Basic]:
    """Each condition, and the same with the unknown's name in place of these long values."""
    x = problem.variable
    own = [*problem.assumptions, *map(Assumption, _inside(problem, x))]
    short = {a.substituted({x: value}).condition: a.condition for a in own for value in values}
    shown = {each: short.get(each, each) for each in open_conditions(assumptions)}
    return {each: brief for each, brief in shown.items() if not problem.holds_on_axis(brief)}


def exact_trade_off(problem: Problem, expr: sp.Expr) -> TradeOff | None:
    """The minimum over the positive reals, if it is a balance of two powers."""
    x, given = problem.variable, open_conditions(problem.apart)
    if found := trade_off(expr, x, given):
        return found
    # A weight such as rho or log(m) is positive except at the very start of its domain.
    names = sorted(expr.free_symbols - {x}, key=str)
    starts = [sp.Gt(each, 0, evaluate=False) for each in names if not each.is_positive]
    starts += [sp.Gt(n, 1, evaluate=False) for n in names if n.is_integer and expr.has(sp.log(n))]
    found = trade_off(expr, x, [*given, *starts]) if starts else None
    return found and found._replace(needs=[*found.needs, *starts])


def turning_point(problem: Problem, expr: sp.Expr) -> tuple[sp.Expr, list[sp.Basic]]:
    """The real point where the rising terms of the slope overtake the falling ones for good."""
    real = _real(problem)
    expr = substitute(expr, {problem.variable: real})
    if any(part.has(real) for part in expr.atoms(*ROUGH, BaggingSum)):
        raise no_closed_form(problem)
    held: dict[sp.Expr, sp.Expr] = {}
    slope = grouped(_with_constants_held(grouped(expr, real), real, held).diff(real), real)
    terms = sp.Add.make_args(slope)
    rising = [term for term in terms if _is_positive(term)]
    falling = [-term for term in terms if _is_positive(-term)]
    if not (rising and falling and len(rising) + len(falling) == len(terms)):
        raise no_closed_form(problem)
    ratio = sp.Add(*rising) / sp.Add(*falling)
    solution = isolate(ratio, real, sp.S.One)
    if solution is None or direction(ratio, real) != 1:
        raise no_closed_form(problem)
    needs = [substitute(each, held) for each in solution.conditions(proved)]
    return substitute(solution.value, held), needs


def no_closed_form(problem: Problem) -> UndecidedError:
    return UndecidedError(
        f"symbound finds no closed form for `{problem.name}`; "
        f"bind {named(problem.unbound) if problem.unbound else 'every other name'} to get a number"
    )


def _with_constants_held(expr: sp.Expr, x: sp.Symbol, held: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """Name each compound constant, or SymPy may spend minutes on the sign of a logarithm."""
    if expr.is_Atom:
        return expr
    if expr.has(x):
        return expr.func(*(_with_constants_held(part, x, held) for part in expr.args))
    sign = next((sign for sign in (1, -1) if _is_positive(sign * expr)), 0)
    name = sp.Dummy(positive=True) if sign else sp.Dummy(real=True)
    held[name] = (sign or 1) * expr
    return (sign or 1) * name


def _is_positive(expr: sp.Expr) -> bool:
    return proved(sp.Gt(expr, 0, evaluate=False))


def _real(problem: Problem) -> sp.Symbol:
    # A fixed index lets the bounds of one derivation share what SymPy has worked out.
    real = sp.Dummy(problem.name, dummy_index=-2, positive=True)
    return real if problem.axis.integer else problem.variable


def _limits(problem: Problem) -> _Limits:
    limits, x = _Limits([], [], []), problem.variable
    for assumption in problem.assumptions:
        if problem.name not in assumption.names:
            continue
        if found := linear_edge(assumption, x, problem.axis.integer):
            (limits.lows if found[0] > 0 else limits.highs).append(found[1])
        else:
            limits.others.append(assumption)
    return limits


def _eases(assumption: Assumption, x: sp.Symbol, way: int) -> bool:
    """Whether an assumption that holds goes on holding as x moves this way."""
    return assumption.up_to is None and slope_of(assumption.condition, x) in (0, way)


def _inside(problem: Problem, value: sp.Expr) -> list[sp.Basic]:
    """The conditions for a value to lie between the ends of the domain."""
    return replace(problem.domain, integer=False).conditions(value)


def _assumed(problem: Problem, needs: list[sp.Basic], *values: sp.Expr) -> tuple[Assumption, ...]:
    """What is still open of these needs and the assumptions, with the unknown at these values."""
    every = [Assumption(each, "the closed form").substituted({}) for each in needs]
    every += [a.substituted({problem.variable: v}) for a in problem.assumptions for v in values]
    sure = [each for each in every if _is_plainly_open(each, every)]
    rest = settle((each for each in every if each not in sure), {})
    kept = [*sure, *(each for each in rest if each.state is State.OPEN)]
    for each in kept[len(sure) :] if sure else ():
        if each.decide(given=open_conditions(other for other in kept if other is not each)):
            kept.remove(each)
    return tuple(each for each in dict.fromkeys(every) if each in kept)


def _is_plainly_open(assumption: Assumption, among: list[Assumption]) -> bool:
    others = open_conditions(each for each in among if each is not assumption)
    return assumption.up_to is None and goes_both_ways(assumption.condition, others)
