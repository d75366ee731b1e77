"""Conditions decided rigorously: True, False, or None where neither can be proved."""

import math
from collections import deque
from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.errors import EvaluationError
from symbound.expressions import substitute
from symbound.numerics.arithmetic.rationals import UNDEFINED, rational_value
from symbound.numerics.program import NOWHERE, Point, as_expr, program, variables_of
from symbound.numerics.proofs.monotone import monotonicity
from symbound.numerics.proofs.prover import Prover, facts_in

_MAX_BOXES = 1500
_FIRST_SIZES = 4


def decide(
    condition: sp.Basic, point: Point = NOWHERE, given: Iterable[sp.Basic] = ()
) -> bool | None:
    """Whether a condition holds at ``point``. It does not where one of its sides is undefined.

    If symbols are left, the answer is for all their values that lie in their domains and meet the
    ``given`` conditions.
    """
    if isinstance(condition, bool) or condition is sp.true or condition is sp.false:
        return bool(condition)
    if isinstance(condition, sp.And | sp.Or):
        given = tuple(given)
        verdicts = (decide(part, point, given) for part in condition.args)
        return _combine(verdicts, decisive=isinstance(condition, sp.Or))
    if _can_evaluate(condition) and all(each in point for each in variables_of(condition)):
        return _at_point(condition, point)
    if not point:
        return _everywhere(condition, tuple(given))
    values = {name: as_expr(value) for name, value in point.items()}
    known = (substitute(each, values) for each in given if not isinstance(each, bool))
    return decide(substitute(condition, values), NOWHERE, tuple(known))


def _combine(verdicts: Iterable[bool | None], decisive: bool) -> bool | None:
    found: bool | None = not decisive
    for verdict in verdicts:
        if verdict is decisive:
            return decisive
        found = None if verdict is None else found
    return found


@lru_cache(maxsize=4096)
def _can_evaluate(condition: sp.Basic) -> bool:
    if condition.has(AppliedUndef):
        return False
    try:
        program(condition, variables_of(condition))
    except EvaluationError:
        return False
    return True


def _at_point(condition: sp.Basic, point: Point) -> bool | None:
    exact = rational_value(condition, point)
    if exact is not None:
        return exact is not UNDEFINED and bool(exact)
    from symbound.numerics.values import truth

    return truth(condition, point)


@lru_cache(maxsize=8192)
def _everywhere(condition: sp.Basic, given: tuple[sp.Basic, ...]) -> bool | None:
    if not isinstance(condition, sp.Rel | sp.Contains):
        return None
    if condition.has(sp.nan, sp.zoo) and not condition.has(sp.Piecewise):
        return False
    prover = Prover(facts_in(given))
    prover.integers.update(filter(None, map(_said_to_be_integer, given)))
    if condition in given:
        return True
    if isinstance(condition, sp.Contains):
        value = _said_to_be_integer(condition)
        return None if value is None else _is_integer(prover, value)
    excess = condition.lhs - condition.rhs
    if isinstance(condition, sp.Eq | sp.Ne):
        same = prover.proves(excess) and prover.proves(-excess)
        if not same and prover.sign(excess, strict=True) is None:
            return None
        holds = same == isinstance(condition, sp.Eq)
    else:
        [(excess, strict)] = facts_in([condition])
        holds = prover.proves(excess, strict)
        if not holds and not prover.proves(-excess, not strict):
            return None
    # A part that is undefined somewhere may have cancelled from the difference.
    return holds and (all(map(prover.is_defined, condition.args)) or None)


def _said_to_be_integer(condition: sp.Basic) -> sp.Expr | None:
    says_so = isinstance(condition, sp.Contains) and condition.args[1] is sp.S.Integers
    return condition.args[0] if says_so else None


def _is_integer(prover: Prover, value: sp.Expr) -> bool | None:
    if not prover.is_defined(value):
        return None
    if prover.is_integer(value):
        return True
    span = prover.range(value)
    below = span.floored()
    return (
        False
        if below.low == below.high and (span.low, span.open_low) > (below.low, False)
        else None
    )


def decide_throughout(
    condition: sp.Basic, index: sp.Symbol, last: sp.Expr | int, point: Point = NOWHERE
) -> bool | None:
    """Whether a condition holds for every integer ``index`` from 1 to ``last``."""
    if isinstance(condition, bool):
        return condition
    if isinstance(condition, sp.And):
        verdicts = (decide_throughout(part, index, last, point) for part in condition.args)
        return _combine(verdicts, decisive=False)
    values = {name: as_expr(value) for name, value in point.items()}
    return _throughout(
        substitute(condition, {**values, index: _J}), substitute(as_expr(last), values)
    )


_J, _LATER = (sp.Dummy(name, integer=True, positive=True) for name in "jn")


@lru_cache(maxsize=1024)
def _throughout(condition: sp.Basic, last: sp.Expr) -> bool | None:
    if decide(sp.Lt(last, 1, evaluate=False)):
        return True
    is_numeric = last.is_number and _can_evaluate(condition) and variables_of(condition) == (_J,)
    # Trying a few sizes costs far less than a proof that must fail.
    if is_numeric and _fails_at_an_end(condition, last):
        return False
    if _by_monotonicity(condition, last):
        return True
    if decide(condition, given=[sp.Le(_J, last, evaluate=False)]):
        return True
    if not is_numeric:
        return False if _fails_at_an_end(condition, last) else None
    from symbound.numerics.values import whole_part

    return _by_bisection(condition, whole_part(last))


def _fails_at_an_end(condition: sp.Basic, last: sp.Expr) -> bool:
    sizes = [*map(sp.Integer, range(1, _FIRST_SIZES + 1)), *[last] * Prover().is_integer(last)]
    return any(
        decide(sp.Le(1, size, evaluate=False))
        and decide(sp.Le(size, last, evaluate=False))
        and (
            decide(condition, {_J: size})
            if size.is_Integer
            else decide(substitute(condition, {_J: size}))
        )
        is False
        for size in sizes
    )


def _by_monotonicity(condition: sp.Basic, last: sp.Expr) -> bool:
    """Whether it says f(j) <= f(j + 1) or f(j) <= f(last), of an f that never falls."""
    if not isinstance(condition, sp.Le | sp.Ge):
        return False
    f, later = condition.lts, [_J + 1, *[last] * Prover().is_integer(last)]
    if all(substitute(f, {_J: size}) != condition.gts for size in later):
        return False
    return _never_falls(f)


@lru_cache(maxsize=256)
def _never_falls(f: sp.Expr) -> bool:
    if not Prover().is_defined(f):
        return False
    if monotonicity(f, _J) in (0, 1):
        return True
    later = sp.Le(f, substitute(f, {_J: _LATER}), evaluate=False)
    return bool(decide(later, given=[sp.Le(_J, _LATER, evaluate=False)]))


def _by_bisection(condition: sp.Basic, last: int) -> bool | None:
    from symbound.numerics.mean_value import decide_between

    verdict: bool | None = True
    boxes = deque([(1, last)])
    for _ in range(_MAX_BOXES):
        if not boxes:
            return verdict
        low, high = boxes.popleft()
        found = decide_between(condition, _J, low, high) if low < high else None
        if found is None:
            middle = math.isqrt(low * high)
            found = decide(condition, {_J: sp.Integer(middle)})
            boxes.extend(box for box in ((low, middle - 1), (middle + 1, high)) if box[0] <= box[1])
        if found is False:
            return False
        verdict = verdict and found
    return None
