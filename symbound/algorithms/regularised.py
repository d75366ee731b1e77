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
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, Loss, Parameter, locked, parameters
from symbound.theory.facts.properties import PredictionRange, Symmetric
from symbound.theory.prose import inline

__all__ = ["least_squares", "relative_entropy", "svm", "svr", "tikhonov"]

_Y = s.symbol("Y")


@constructor
def tikhonov(lam: Any = None, *, objective: str, sigma: Any = None, kappa: Any = None) -> Algorithm:
    """Regularisation in a kernel space with ``K(x, x) <= kappa**2``, and no free offset.

    The fit is the exact minimiser, and the training loss is convex. That loss need not be the one
    that ``derive`` bounds.

    Parameters
    ----------
    lam : number, str or expression, optional
        The weight of the squared norm, with no factor 1/2. Symbolic by default.
    objective : {"mean", "sum"}
        "mean" minimises ``mean(loss) + lam*norm**2``, and "sum" minimises
        ``sum(loss) + lam*norm**2``. There is no default, since the two differ by a factor m in
        ``lam``.
    sigma : number, str or expression, optional
        The Lipschitz constant of the training loss in the prediction. Symbolic by default.
    kappa : number, str or expression, optional
        A bound on ``sqrt(K(x, x))`` for every input: for a linear kernel, on the norm of x.
        Symbolic by default.

    Returns
    -------
    Algorithm
        A learner with uniform stability of its predictions.

    References
    ----------
    For "mean", BE02:thm22, PRMR02:thm2.3 and symbound:refit; for "sum", EEP05:ex2.

    Examples
    --------
    >>> sb.derive(sb.tikhonov(objective="mean"))["HRS16:thm2.2"]  # the gap in expectation
    B*kappa^2*sigma/(m*lam)
    >>> sb.derive(sb.tikhonov(objective="sum"))["HRS16:thm2.2"]
    B*kappa^2*sigma/lam
    """
    given = parameters(lam=lam, sigma=sigma, kappa=kappa)
    return _in_kernel_space(
        "tikhonov", objective, given, None, vouched=(Regularised, PredictionRange)
    )


@constructor
def svm(lam: Any = None, *, objective: str, kappa: Any = None) -> Algorithm:
    """The soft-margin support vector machine with no offset: the hinge loss, labels -1 or +1.

    It is trained in the hinge loss, but by default its bounds are in ``ramp(margin=1)``. To
    minimise ``C*sum(hinge) + norm**2/2``, take ``objective="sum"`` and ``lam = 1/(2*C)``.

    Parameters
    ----------
    lam : number, str or expression, optional
        The weight of the squared norm, with no factor 1/2. Symbolic by default.
    objective : {"mean", "sum"}
        "mean" minimises ``mean(loss) + lam*norm**2``, and "sum" minimises
        ``sum(loss) + lam*norm**2``. There is no default, since the two differ by a factor m in
        ``lam``.
    kappa : number, str or expression, optional
        A bound on ``sqrt(K(x, x))`` for every input: for a linear kernel, on the norm of x.
        Symbolic by default.

    Returns
    -------
    Algorithm
        ``tikhonov`` with sigma = 1, and with a known range of scores.

    References
    ----------
    For "mean", BE02:thm22, PRMR02:thm2.3 and symbound:refit; for "sum", EEP05:ex2.

    Examples
    --------
    >>> sb.derive(sb.svm(objective="mean", kappa=1))["BE02:thm12"]
    1/(m*lam) + (1 + 2/lam)*sqrt(log(1/delta)/(2*m))
    """
    # The zero function has hinge loss 1, which limits the norm of the minimiser.
    reach = s.kappa / sp.sqrt(_weight_on_the_mean(objective))
    given = parameters(lam=lam, kappa=kappa) + locked(sigma=1, W=2 * reach)
    return _in_kernel_space("svm", objective, given, ramp(margin=1))


@constructor
def svr(lam: Any = None, *, objective: str, kappa: Any = None, Y: Any = None) -> Algorithm:
    """Support vector regression with no offset, for labels in [-Y, Y], in its own loss.

    That loss is ``max(0, |f(x) - y| - epsilon)``, for any epsilon >= 0.

    Parameters
    ----------
    lam : number, str or expression, optional
        The weight of the squared norm, with no factor 1/2. Symbolic by default.
    objective : {"mean", "sum"}
        "mean" minimises ``mean(loss) + lam*norm**2``, and "sum" minimises
        ``sum(loss) + lam*norm**2``. There is no default, since the two differ by a factor m in
        ``lam``.
    kappa : number, str or expression, optional
        A bound on ``sqrt(K(x, x))`` for every input: for a linear kernel, on the norm of x.
        Symbolic by default.
    Y : number, str or expression, optional
        A bound on the absolute value of every label. Symbolic by default.

    Returns
    -------
    Algorithm
        ``tikhonov`` with sigma = 1. Its loss has B = 1 and ``M = Y + kappa*sqrt(Y/lam)``, with
        lam/m in place of lam for "sum".

    References
    ----------
    For "mean", BE02:thm22, PRMR02:thm2.3 and symbound:refit; for "sum", EEP05:ex2.

    Examples
    --------
    >>> found = sb.derive(sb.svr(lam=0.25, objective="mean", kappa=1, Y=1))
    >>> found["BE02:thm12"]
    4/m + 11*sqrt(log(1/delta)/(2*m))
    """
    reach = s.kappa * sp.sqrt(_Y / _weight_on_the_mean(objective))
    given = parameters(lam=lam, kappa=kappa, Y=Y) + locked(sigma=1, W=2 * reach)
    return _in_kernel_space("svr", objective, given, _own(lipschitz(B=1, M=_Y + reach)))


@constructor
def least_squares(
    lam: Any = None, *, objective: str, kappa: Any = None, Y: Any = None
) -> Algorithm:
    """Kernel ridge regression with no offset, for labels in [-Y, Y], in the square loss.

    The loss is ``(f(x) - y)**2``, with no factor 1/2.

    Parameters
    ----------
    lam : number, str or expression, optional
        The weight of the squared norm, with no factor 1/2. Symbolic by default.
    objective : {"mean", "sum"}
        "mean" minimises ``mean(loss) + lam*norm**2``, and "sum" minimises
        ``sum(loss) + lam*norm**2``. There is no default, since the two differ by a factor m in
        ``lam``.
    kappa : number, str or expression, optional
        A bound on ``sqrt(K(x, x))`` for every input: for a linear kernel, on the norm of x.
        Symbolic by default.
    Y : number, str or expression, optional
        A bound on the absolute value of every label. Symbolic by default.

    Returns
    -------
    Algorithm
        ``tikhonov`` with ``sigma = 2*width``. Its loss is ``square(width)``, where
        ``width = Y*(1 + kappa/(2*sqrt(lam)))``, with lam/m in place of lam for "sum".

    References
    ----------
    For "mean", BE02:thm22, PRMR02:thm2.3 and symbound:refit; for "sum", EEP05:ex2.

    Examples
    --------
    >>> found = sb.derive(sb.least_squares(lam=0.25, objective="mean", kappa=1, Y=1))
    >>> found["BE02:thm12"]
    64/m + 66*sqrt(2*log(1/delta)/m)
    """
    reach = s.kappa * _Y / (2 * sp.sqrt(_weight_on_the_mean(objective)))
    residual = sp.factor_terms(_Y + reach, clear=False)
    given = parameters(lam=lam, kappa=kappa, Y=Y) + locked(sigma=2 * residual, W=2 * reach)
    return _in_kernel_space("least_squares", objective, given, _own(square(width=residual)))


@constructor
def relative_entropy(lam: Any = None) -> Algorithm:
    """The distribution g that minimises ``mean(loss under g) + lam*KL(g, prior)``.

    Its bounds are on the loss averaged over g, not on one hypothesis drawn from it. M must bound
    the loss of every hypothesis, not only that average.

    Parameters
    ----------
    lam : number, str or expression, optional
        The weight of the relative entropy against the mean loss, not the sum. So g is proportional
        to ``prior*exp(-mean(loss)/lam)``, for a prior that is fixed in advance. Symbolic by
        default.

    Returns
    -------
    Algorithm
        A learner with uniform stability ``M**2/(lam*m)`` of that averaged loss, when a point is
        removed.

    References
    ----------
    BE02:thm24; symbound:gibbs-posterior for replacing a point.

    Examples
    --------
    >>> sb.derive(sb.relative_entropy(), M=1)["EEP05:thm6-emp"]
    2/(m*lam) + (1 + 4/lam)*sqrt(log(1/delta)/(2*m))
    """
    facts = [GibbsPosterior(s.lam), Symmetric()]
    return Algorithm(
        "relative_entropy", facts, parameters=parameters(lam=lam), vouched=(GibbsPosterior,)
    )


def _weight_on_the_mean(objective: str) -> sp.Expr:
    """``lam`` as a weight against the mean loss, at its least over samples of up to m points.

    Against a sum of n losses, ``lam`` acts as ``lam/n`` does against their mean.
    """
    return s.lam if Objective.read(objective, "objective") is Objective.MEAN else s.lam / s.m


def _own(loss: Loss) -> Loss:
    """The training loss with its constants locked, since they follow from the algorithm's."""
    shown = tuple(inline(each) for each in loss.parameters if not each.locked)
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
