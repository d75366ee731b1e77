"""Descriptions of losses. An omitted parameter stays symbolic, named after its keyword."""

from dataclasses import replace
from typing import Any

from symbound.arguments import read_flag
from symbound.symbols import B, M, symbol
from symbound.theory.call_checks import constructor
from symbound.theory.description import Loss, locked, parameters
from symbound.theory.facts.properties import Absent, BoundedLoss, ConvexLoss, Lipschitz, Ramp
from symbound.theory.tags import ANY, Shape

__all__ = ["absolute", "gibbs", "lipschitz", "ramp", "square", "zero_one"]

_BOUNDED_AND_LIPSCHITZ = (BoundedLoss(M), Lipschitz(B))
_CONVEX = (*_BOUNDED_AND_LIPSCHITZ, ConvexLoss())
_CONVEX_FOR_A_VOTE = "For a vote, gibbs() is convex, and is at least half the 0-1 loss"
_MARGIN, _WIDTH = symbol("margin"), symbol("width")


@constructor
def lipschitz(B: Any = None, M: Any = None, *, convex: bool = False) -> Loss:
    """Any loss between 0 and M that is B-Lipschitz in the prediction.

    Both constants are yours to vouch for, and so is convexity.

    Parameters
    ----------
    B : number, str or expression, optional
        The Lipschitz constant in the prediction, for every label. Symbolic by default.
    M : number, str or expression, optional
        The largest value of the loss, over all predictions and labels. Symbolic by default.
    convex : bool, default False
        Whether the loss is also convex in the prediction, for every label. The bound against the
        out-of-bag error needs that.

    Returns
    -------
    Loss
        The loss that ``derive`` takes if the algorithm has none of its own.

    Examples
    --------
    >>> learner = sb.stable("1/m", notion="uniform", of="prediction", perturbation="remove")
    >>> sb.derive(learner, sb.lipschitz(B=2, M=1))["EEP05:thm6-emp"]
    4/m + 9*sqrt(log(1/delta)/(2*m))
    """
    given = parameters(B=B, M=M)
    if read_flag(convex, "convex"):
        return Loss("lipschitz", _CONVEX, parameters=given, options=("convex=True",))
    unsaid = Absent(
        ConvexLoss(),
        "The loss is not known to be convex in the prediction",
        "If it is, use the loss lipschitz(convex=True), or else absolute() or square()",
    )
    return Loss("lipschitz", _BOUNDED_AND_LIPSCHITZ, parameters=given, absent=(unsaid,))


@constructor
def zero_one() -> Loss:
    """1 for a wrong label and 0 for a right one. For a vote, the label is the majority's.

    It is not Lipschitz, so a stability of real-valued predictions gives no bound in it. For a vote
    or a score, use ``ramp``.

    Returns
    -------
    Loss
        A loss with M = 1 and no B.

    Examples
    --------
    >>> sb.derive(sb.knn(k=1), sb.zero_one())["EEP05:thm2"]
    sqrt(7/(2*m*delta))  [if m > 1]
    """
    jumps = Absent(
        Lipschitz(B, of=ANY),
        "The 0-1 loss jumps where the prediction changes sign, so it is not Lipschitz",
        "For a vote use the loss ramp(), which is at least the 0-1 loss, "
        "or gibbs(), which is at least half of it",
    )
    absent = jumps, Absent(ConvexLoss(), "The 0-1 loss is not convex", _CONVEX_FOR_A_VOTE)
    return Loss("zero_one", [BoundedLoss(M)], parameters=locked(M=1), absent=absent, vouched=())


@constructor
def ramp(margin: Any = None) -> Loss:
    """``1 - y*f(x)/margin``, clipped to [0, 1], for labels of -1 or +1. It bounds the 0-1 loss.

    So the observed error in the ramp loss, plus the gap, bounds the rate of mistakes.

    Parameters
    ----------
    margin : number, str or expression, optional
        The value of ``y*f(x)`` from which the loss is 0. Symbolic by default.

    Returns
    -------
    Loss
        A loss with B = 1/margin and M = 1.

    References
    ----------
    BE02:thm17-emp and BE02:thm17-loo.

    Examples
    --------
    >>> sb.derive(sb.svm(lam=1, objective="mean", kappa=1), sb.ramp())["BE02:thm17-emp"]
    1/(m*margin) + (1 + 2/margin)*sqrt(log(1/delta)/(2*m))
    """
    clipped = "The ramp loss is clipped at 1, so it is not convex"
    return Loss(
        "ramp",
        [*_BOUNDED_AND_LIPSCHITZ, Ramp(_MARGIN)],
        parameters=parameters(margin=margin) + locked(B=1 / _MARGIN, M=1),
        signed=True,
        lacks=tuple(Shape),
        absent=(Absent(ConvexLoss(), clipped, _CONVEX_FOR_A_VOTE),),
        vouched=(),
    )


@constructor
def gibbs() -> Loss:
    """``(1 - y*f(x))/2`` for predictions in [-1, 1]: for a vote, the share of members that err.

    The labels are -1 or +1. It is at least half the 0-1 loss.

    Returns
    -------
    Loss
        A loss with B = 1/2 and M = 1.

    Examples
    --------
    >>> sb.derive(sb.bagging(sb.knn(k=1)), sb.gibbs())["EEP05:thm9"]
    sqrt(14/(m*delta))  [if m > 1]
    """
    return Loss(
        "gibbs",
        _CONVEX,
        parameters=locked(B="1/2", M=1),
        signed=True,
        lacks=(Shape.STRONGLY_CONVEX,),
        vouched=(BoundedLoss,),
    )


@constructor
def absolute(width: Any = None) -> Loss:
    """``|f(x) - y|``, where a prediction is never more than ``width`` from a label.

    Parameters
    ----------
    width : number, str or expression, optional
        The largest value of ``|f(x) - y|``, over all predictions and labels. Symbolic by default.

    Returns
    -------
    Loss
        A loss with B = 1 and M = width.

    Examples
    --------
    >>> learner = sb.stable("1/m", notion="uniform", of="prediction", perturbation="remove")
    >>> sb.derive(learner, sb.absolute())["EEP05:thm6-emp"]
    2/m + (width + 4)*sqrt(log(1/delta)/(2*m))
    """
    loss = _of_residual("absolute", width, B=1, M=_WIDTH)
    return replace(loss, lacks=(Shape.STRONGLY_CONVEX, Shape.SMOOTH))


@constructor
def square(width: Any = None) -> Loss:
    """``(f(x) - y)**2``, where a prediction is never more than ``width`` from a label.

    Parameters
    ----------
    width : number, str or expression, optional
        The largest value of ``|f(x) - y|``, over all predictions and labels. Symbolic by default.

    Returns
    -------
    Loss
        A loss with ``B = 2*width`` and ``M = width**2``.

    Examples
    --------
    >>> learner = sb.stable("1/m", notion="uniform", of="prediction", perturbation="remove")
    >>> sb.derive(learner, sb.square(width=2))["EEP05:thm6-emp"]
    8/m + 10*sqrt(2*log(1/delta)/m)
    """
    return _of_residual("square", width, B=2 * _WIDTH, M=_WIDTH**2)


def _of_residual(name: str, width: Any, **constants: Any) -> Loss:
    given = parameters(width=width) + locked(**constants)
    return Loss(name, _CONVEX, parameters=given, span=_WIDTH, vouched=(BoundedLoss,))
