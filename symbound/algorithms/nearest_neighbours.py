"""The k-nearest-neighbour classifier."""

from typing import Any

from symbound.literature.eep05 import enough_neighbours
from symbound.literature.methods import NearestNeighbours
from symbound.literature.patterns import pointwise, uniform_remove, uniform_replace
from symbound.losses import zero_one
from symbound.symbols import W, beta, k as neighbours, m
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, locked, parameters
from symbound.theory.facts.properties import Absent, Classifier, PredictionRange, Symmetric

__all__ = ["knn"]


@constructor
def knn(k: Any = None) -> Algorithm:
    """The majority label among the k nearest neighbours, for two classes.

    Equal distances are ordered by one random key for each point, which every refit keeps. A tied
    vote is settled by the k neighbours alone, say by the nearest of them.

    Parameters
    ----------
    k : int, str or expression, optional
        The number of neighbours, less than m. Symbolic by default.

    Returns
    -------
    Algorithm
        A classifier with hypothesis stability k/m in the 0-1 loss, which is its own. Its bounds are
        against the leave-one-out error only.

    References
    ----------
    EEP05:ex1; DW79:knn for a stability in the root of k, if k is odd.

    Examples
    --------
    >>> sb.derive(sb.knn())["EEP05:thm2"]
    sqrt((1 + 6*k)/(2*m*delta))  [if k < m]
    """
    reason = "A training point is its own nearest neighbour, so k-NN has hypothesis stability only"
    return Algorithm(
        "knn",
        [NearestNeighbours(neighbours), Symmetric(), Classifier(), PredictionRange(W)],
        assumptions=(enough_neighbours,),
        parameters=parameters(k=k) + locked(W=2),
        absent=tuple(
            Absent(kind(beta(m)), reason) for kind in (pointwise, uniform_remove, uniform_replace)
        ),
        vouched=(NearestNeighbours,),
        loss=zero_one(),
    )
