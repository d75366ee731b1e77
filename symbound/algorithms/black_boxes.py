"""Learners of which only one thing is known: the range of their predictions, or their privacy."""

from typing import Any

from symbound.literature.methods import Private
from symbound.literature.patterns import hypothesis
from symbound.symbols import W, beta, m, symbol
from symbound.theory.assumption import yours
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, locked, parameters
from symbound.theory.facts.properties import Absent, PredictionRange, Symmetric
from symbound.theory.tags import ANY

__all__ = ["arbitrary", "private"]


@constructor
def arbitrary(width: Any = None) -> Algorithm:
    """Any learner at all whose predictions lie in an interval of this width.

    It must be symmetric, or be given its points in random order.

    Parameters
    ----------
    width : number, str or expression, optional
        The length of one interval that holds every prediction, whatever the sample. Symbolic by
        default.

    Returns
    -------
    Algorithm
        A learner with no known stability, so it has no bounds until it is put in random bags.

    References
    ----------
    SBW24:cor15 and SBW24:thm18, for its ensembles.

    Examples
    --------
    >>> len(sb.derive(sb.arbitrary(width=1)))
    0
    >>> bagged = sb.subbagging(sb.arbitrary(width=1), T="inf")
    >>> sb.derive(bagged, B=1, M=1)["EEP05:thm2"]
    sqrt((1 + 3*m*sqrt(p/((m - 1)*(m - p))))/(2*m*delta))  [if p < m]
    """
    reason = "Nothing is known of an arbitrary learner's stability; bagging gives it some"
    return Algorithm(
        "arbitrary",
        [PredictionRange(W), Symmetric()],
        assumptions=(yours("the learner is symmetric, or is given its points in random order"),),
        parameters=parameters(width=width) + locked(W=symbol("width")),
        absent=(Absent(hypothesis(beta(m), notion=ANY, of=ANY, perturbation=ANY), reason),),
        vouched=(PredictionRange,),
    )


@constructor
def private(epsilon: Any = None, failure: Any = 0) -> Algorithm:
    """Any algorithm with (epsilon, failure)-differential privacy when one point is replaced.

    Its bounds are on the loss averaged over the algorithm's randomness, not on one output.

    Parameters
    ----------
    epsilon : number, str or expression, optional
        The privacy level: replacing a point multiplies the probability of any event by at most
        ``exp(epsilon)``, and adds at most ``failure``. Symbolic by default.
    failure : number, str or expression, default 0
        The delta of differential privacy, from 0 to 1. The name ``delta`` is kept for the
        probability that a bound fails.

    Returns
    -------
    Algorithm
        A learner with uniform replace-one stability of that averaged loss.

    References
    ----------
    WLF16:privacy; symbound:privacy for a smaller constant.

    Examples
    --------
    >>> sb.derive(sb.private(), M=1)["HRS16:thm2.2"]  # the gap in expectation
    exp(epsilon) - 1
    """
    facts = [Private(symbol("epsilon"), symbol("failure")), PredictionRange(W)]
    return Algorithm("private", facts, parameters=parameters(epsilon=epsilon, failure=failure))
