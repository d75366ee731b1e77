"""Regularised empirical risk minimisers.

``objective`` has no default, because the two conventions differ by a factor m: "mean" minimises
``mean(loss) + lam*norm**2``, and "sum" minimises ``sum(loss) + lam*norm**2``.
"""

from dataclasses import replace
from typing import Any

import sympy as sp

from symbound import symbols as s
from symbound.literature.methods import GibbsPosterior, Objective, Regularised
from symbound.losses import lipschitz, ramp, square
from symbound.theory.assumption import yours
from symbound.theory.constructor import constructor
from symbound.theory.description import Algorithm, Loss, Parameter, locked, parameters
from symbound.theory.facts.properties import PredictionRange, Symmetric

__all__ = ["least_squares", "relative_entropy", "svm", "svr", "tikhonov"]

_Y = s.symbol("Y")


@constructor
def tikhonov(lam: Any = None, *, objective: str, sigma: Any = None, kappa: Any = None) -> Algorithm:
    """Regularisation in a kernel space with ``K(x, x) <= kappa**2``, and no free offset.

    The training loss is convex and ``sigma``-Lipschitz. ``objective`` is "mean" or "sum".
    """
    given = parameters(lam=lam, sigma=sigma, kappa=kappa)
    return _in_kernel_space(
        "tikhonov", objective, given, None, vouched=(Regularised, PredictionRange)
    )


@constructor
def svm(lam: Any = None, *, objective: str, kappa: Any = None) -> Algorithm:
    """The soft-margin support vector machine with no offset: the hinge loss, labels -1 or +1."""
    # The zero function has hinge loss 1, which limits the norm of the minimiser.
    reach = s.kappa / sp.sqrt(_weight_on_the_mean(objective))
    given = parameters(lam=lam, kappa=kappa) + locked(sigma=1, W=2 * reach)
    return _in_kernel_space("svm", objective, given, ramp(margin=1))


@constructor
def svr(lam: Any = None, *, objective: str, kappa: Any = None, Y: Any = None) -> Algorithm:
    """Support vector regression with no offset, for labels in [-Y, Y], in its own loss."""
    reach = s.kappa * sp.sqrt(_Y / _weight_on_the_mean(objective))
    given = parameters(lam=lam, kappa=kappa, Y=Y) + locked(sigma=1, W=2 * reach)
    return _in_kernel_space("svr", objective, given, _own(lipschitz(B=1, M=_Y + reach)))


@constructor
def least_squares(
    lam: Any = None, *, objective: str, kappa: Any = None, Y: Any = None
) -> Algorithm:
    """Kernel ridge regression with no offset, for labels in [-Y, Y], in the square loss."""
    reach = s.kappa * _Y / (2 * sp.sqrt(_weight_on_the_mean(objective)))
    residual = sp.factor_terms(_Y + reach, clear=False)
    given = parameters(lam=lam, kappa=kappa, Y=Y) + locked(sigma=2 * residual, W=2 * reach)
    return _in_kernel_space("least_squares", objective, given, _own(square(width=residual)))


@constructor
def relative_entropy(lam: Any = None) -> Algorithm:
    """The distribution g that minimises ``mean(loss under g) + lam*KL(g, prior)``.

    Its bounds are on the loss averaged over g, not on one hypothesis drawn from it.
    M must bound the loss of every hypothesis, not only that average.
    """
    facts = [GibbsPosterior(s.lam), Symmetric()]
    return Algorithm(
        "relative_entropy", facts, parameters=parameters(lam=lam), vouched=(GibbsPosterior,)
    )


def _weight_on_the_mean(objective: str) -> sp.Expr:
    """The least weight that the regulariser has against the mean loss, on m points or fewer."""
    return s.lam if Objective.read(objective, "objective") is Objective.MEAN else s.lam / s.m


def _own(loss: Loss) -> Loss:
    """The training loss, whose constants follow from the algorithm's and cannot be rebound."""
    shown = tuple(str(each) for each in loss.parameters if not each.locked)
    return replace(
        loss, parameters=tuple(p._replace(locked=True) for p in loss.parameters), options=shown
    )


def _in_kernel_space(
    name: str, objective: str, given: tuple[Parameter, ...], loss: Loss | None,
    vouched: tuple[type, ...] = (Regularised,),
) -> Algorithm:  # fmt: skip
    form = Objective.read(objective, "objective")
    facts = [
        Regularised(s.lam, s.sigma, s.kappa, objective=form),
        Symmetric(),
        PredictionRange(s.W),
    ]
    regresses = any(each.keyword == "Y" for each in given)
    labels = [yours("the labels lie between `-Y` and `Y`")] * regresses
    return Algorithm(
        name, facts, assumptions=tuple(labels), parameters=given, options=(f"objective={form}",),
        vouched=vouched, loss=loss, largest_label=_Y if regresses else None,
        needs_at_most_m=form is Objective.SUM and any(each.locked for each in given),
    )  # fmt: skip
