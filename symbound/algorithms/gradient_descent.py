"""Stochastic gradient descent, and the sums of its step sizes."""

from typing import Any

import sympy as sp

from symbound import symbols as s
from symbound.errors import InputError
from symbound.expressions import substitute
from symbound.literature.methods import (
    GradientDescent,
    Landscape,
    Smooth,
    StepSizes,
    StronglyConvex,
)
from symbound.literature.patterns import hypothesis
from symbound.parsing.conversion import to_expression
from symbound.printing.text import to_text
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, parameters
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import Absent, PredictionRange, SeedInfluence
from symbound.theory.prose import inline
from symbound.theory.tags import ANY

__all__ = ["sgd"]

_t = s.symbol("t")
_ONE_DRAW = "One draw of gradient descent can move its loss far"
_ONLY_REPLACEMENT = "Gradient descent is known to be stable only when a point is replaced"


@constructor
def sgd(
    *, objective: str, step: Any = None, T: Any = None, L: Any = None,
    smoothness: Any = None, mu: Any = None,
) -> Algorithm:  # fmt: skip
    """T steps of stochastic gradient descent on a loss that is L-Lipschitz in the parameters.

    Each step uses one point, drawn uniformly with replacement, and the start is fixed. The loss
    that is descended is the one that is bounded. The bounds from pointwise stability are on one
    run, and those from uniform stability on the loss averaged over the draws.

    Parameters
    ----------
    objective : {"convex", "strongly_convex", "nonconvex", "nonsmooth"}
        The shape of the loss in the parameters. The first three have a gradient that is
        ``smoothness``-Lipschitz; "nonsmooth" is for any convex loss. With "strongly_convex", each
        step is projected on a convex set.
    step : number, str or expression, optional
        A constant step size, or a schedule ``a/(t + b)**q`` in the step number t = 1, 2, ..., with
        b >= 0 and a number q >= 0. No step may exceed ``2/smoothness`` for "convex", or
        ``1/smoothness`` for "strongly_convex". By default it is a symbolic constant.
    T : int, str or expression, optional
        The number of steps, not of epochs. Symbolic by default.
    L : number, str or expression, optional
        The Lipschitz constant of one point's loss in the parameters, any regulariser included.
        Symbolic by default.
    smoothness : number, str or expression, optional
        The Lipschitz constant of the gradient. "nonsmooth" takes none. Symbolic by default.
    mu : number, str or expression, optional
        The constant of strong convexity, for "strongly_convex" only. Symbolic by default.

    Returns
    -------
    Algorithm
        A learner with uniform replace-one stability of its loss, on average over the draws.

    References
    ----------
    HRS16:convex, HRS16:strongly-convex, HRS16:nonconvex and BFGT20:nonsmooth; symbound:sgd-convex
    and the like for one run.

    Examples
    --------
    >>> sb.derive(sb.sgd(objective="convex"))["HRS16:thm2.2"]  # the gap in expectation
    2*L^2*T*step/m  [if step <= 2/smoothness]
    """
    landscape = Landscape.read(objective, "objective")
    facts: list[Fact] = [
        GradientDescent(s.symbol("L"), s.T, objective=landscape),
        PredictionRange(s.W),
    ]
    given = {"T": T, "L": L}
    for keyword, value, fact, needed in [
        ("smoothness", smoothness, Smooth, landscape is not Landscape.NONSMOOTH),
        ("mu", mu, StronglyConvex, landscape is Landscape.STRONGLY_CONVEX),
    ]:
        if needed:
            given[keyword] = value
            facts.append(fact(s.symbol(keyword)))
        elif value is not None:
            raise InputError(f"sgd: a {landscape} objective takes no {keyword}")
    schedule = s.symbol("step") if step is None else to_expression(step)
    options = [f"objective={landscape}"]
    if schedule.has(_t):
        options.append(f"step={inline(schedule)}")
    else:
        given["step"], schedule = step, s.symbol("step")
    return Algorithm(
        "sgd",
        [*facts, _step_sizes(schedule)],
        parameters=parameters(**given),
        options=tuple(options),
        absent=(
            Absent(SeedInfluence(s.T, s.rho), _ONE_DRAW),
            Absent(hypothesis(s.beta(s.m), notion=ANY), _ONLY_REPLACEMENT),
        ),
        vouched=(GradientDescent, Smooth, StronglyConvex, PredictionRange),
    )


def _step_sizes(schedule: sp.Expr) -> StepSizes:
    """Upper bounds on the steps of the schedule ``a/(t + b)**q``, and on their sums."""
    scale, shape = schedule.as_independent(_t, as_Add=False)
    base, exponent = (_t, sp.S.Zero) if shape == 1 else shape.as_base_exp()
    shift, decay = base - _t, -exponent
    if shift.has(_t) or not shift.is_nonnegative or not (decay.is_Rational and decay >= 0):
        raise InputError(
            f"sgd: the step {to_text(schedule)} is not a/(`t` + b)^q with b >= 0 and a number "
            "q >= 0"
        )
    last = substitute(schedule, {_t: s.T})
    return StepSizes(
        largest=substitute(schedule, {_t: sp.S.One}),
        total=scale * _power_sum(shift, decay),
        squares=scale**2 * _power_sum(shift, 2 * decay),
        harmonic=scale if decay >= 1 else s.T * last,
        provided=(sp.Gt(scale, 0, evaluate=False),),
    )


def _power_sum(shift: sp.Expr, decay: sp.Rational) -> sp.Expr:
    """An upper bound on the sum of ``(t + shift)**-decay`` for t from 1 to T.

    The terms never grow, so the sum is at most its first term plus the integral from 1 to T.
    """
    first, last = 1 + shift, s.T + shift
    if decay == 1:
        return 1 / first + sp.log(last / first)
    return first**-decay + (last ** (1 - decay) - first ** (1 - decay)) / (1 - decay)
