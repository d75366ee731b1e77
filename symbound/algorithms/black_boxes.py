"""Learners of which only one thing is known: the range of their predictions, or their privacy."""

from typing import Any

from symbound.literature.methods import Private
from symbound.literature.patterns import hypothesis
from symbound.symbols import W, beta, m, symbol
from symbound.theory.assumption import yours
from symbound.theory.constructor import constructor
from symbound.theory.description import Algorithm, locked, parameters
from symbound.theory.facts.properties import (
    Absent,
    PredictionRange,
    Symmetric,
)
from symbound.theory.tags import ANY

__all__ = ["arbitrary", "private"]


@constructor
def arbitrary(width: Any = None) -> Algorithm:
    """Any learner at all whose predictions lie in an interval of this width."""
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
    """Any algorithm with (epsilon, failure)-differential privacy when one point is replaced."""
    facts = [Private(symbol("epsilon"), symbol("failure")), PredictionRange(W)]
    return Algorithm("private", facts, parameters=parameters(epsilon=epsilon, failure=failure))
