"""Try a claim at fixed random points first, to avoid a long search for a proof that must fail.

A counterexample only stops the search. No claim is accepted because it passes these trials.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random

import sympy as sp
from flint import arb
from sympy.core.function import AppliedUndef

from symbound import numerics
from symbound.expressions import BaggingSum, BinomialLimit, substitute
from symbound.expressions.nodes import PowerSum
from symbound.expressions.sizes import length
from symbound.symbols import domain_of

INEQUALITY = sp.Lt | sp.Le | sp.Gt | sp.Ge
_TRIALS, _BITS = 200, 64
_SHORT = 20  # On a condition with so few parts, the prover is quicker than the trials.
_COSTLY = (AppliedUndef, BaggingSum, BinomialLimit, PowerSum, sp.binomial, sp.factorial)


def proved(condition: sp.Basic, given: Sequence[sp.Basic] = ()) -> bool:
    """Whether a condition is proved for all values that meet the given ones."""
    return False not in _verdicts(condition, given) and bool(
        numerics.decide(condition, given=given)
    )


def goes_both_ways(condition: sp.Basic, given: Sequence[sp.Basic] = ()) -> bool:
    """Whether a condition is seen to hold at some values, and to fail at others."""
    verdicts = _verdicts(condition, given)
    first = next(verdicts, None)
    return any(verdict != first for verdict in verdicts)


def trials_met(conditions: Sequence[sp.Basic]) -> int:
    """How many of the trial points are seen to meet all of these inequalities."""
    if not conditions:
        return _TRIALS
    return sum(_verdicts(conditions[-1], conditions[:-1], short=0))


def direction(expr: sp.Expr, x: sp.Symbol, given: Sequence[sp.Basic] = ()) -> int | None:
    """``numerics.monotonicity``, unless the expression is seen both to rise and to fall."""
    doubled = [substitute(each, {x: 2 * x}) for each in (expr, *given)]
    region = [*given, *doubled[1:], *domain_of(x.name).conditions(2 * x)]
    if goes_both_ways(sp.Gt(doubled[0], expr, evaluate=False), region):
        return None
    return numerics.monotonicity(expr, x, given)


def _verdicts(
    condition: sp.Basic, given: Sequence[sp.Basic], short: int = _SHORT
) -> Iterator[bool]:
    """Whether an inequality holds, at the trial points that clearly meet the given ones."""
    parts = (*given, condition)
    is_cheap = all(isinstance(each, INEQUALITY) and not each.has(*_COSTLY) for each in parts)
    if not is_cheap or length(condition) <= short:
        return
    names = tuple(sorted(set().union(*(each.free_symbols for each in parts)), key=str))
    *needs, margin = (numerics.compile_ball(each.gts - each.lts, names) for each in parts)
    for point in zip(*map(_trial_values, names), strict=True):
        with numerics.precision(_BITS):
            value = margin(point) if all(need(point) > 0 for need in needs) else 0
        if value > 0 or value < 0:
            yield value > 0


@lru_cache(maxsize=256)
def _trial_values(name: sp.Symbol) -> list[arb]:
    domain, random = domain_of(name.name), Random(name.name)
    sizes = [10 ** random.gauss(0, 2) for _ in range(_TRIALS)]
    if domain.integer:
        return [arb(round(max(size, 1 / size))) for size in sizes]
    return [arb(size if domain.high is None else domain.high * size / (1 + size)) for size in sizes]
