"""Descriptions of losses. An omitted parameter stays symbolic, named after its keyword."""

from dataclasses import replace
from typing import Any

from symbound.symbols import B, M, symbol
from symbound.theory.constructor import constructor
from symbound.theory.description import Loss, locked, parameters
from symbound.theory.facts.properties import Absent, BoundedLoss, Lipschitz, Ramp
from symbound.theory.tags import ANY, Shape

__all__ = ["absolute", "gibbs", "lipschitz", "ramp", "square", "zero_one"]

_BOUNDED_AND_LIPSCHITZ = (BoundedLoss(M), Lipschitz(B))
_MARGIN, _WIDTH = symbol("margin"), symbol("width")


@constructor
def lipschitz(B: Any = None, M: Any = None) -> Loss:
    """Any loss between 0 and M that is B-Lipschitz in the prediction."""
    return Loss("lipschitz", _BOUNDED_AND_LIPSCHITZ, parameters=parameters(B=B, M=M))


@constructor
def zero_one() -> Loss:
    """1 for a wrong label and 0 for a right one. For a vote, the label is the majority's."""
    jumps = Absent(
        Lipschitz(B, of=ANY),
        "The 0-1 loss jumps where the prediction changes sign, so it is not Lipschitz",
        "For a vote use the loss ramp(), which is at least the 0-1 loss, "
        "or gibbs(), which is at least half of it",
    )
    return Loss("zero_one", [BoundedLoss(M)], parameters=locked(M=1), absent=(jumps,), vouched=())


@constructor
def ramp(margin: Any = None) -> Loss:
    """``1 - y*f(x)/margin``, clipped to [0, 1], for labels of -1 or +1. It bounds the 0-1 loss."""
    return Loss(
        "ramp",
        [*_BOUNDED_AND_LIPSCHITZ, Ramp(_MARGIN)],
        parameters=parameters(margin=margin) + locked(B=1 / _MARGIN, M=1),
        signed=True,
        lacks=tuple(Shape),
        vouched=(),
    )


@constructor
def gibbs() -> Loss:
    """``(1 - y*f(x))/2`` for predictions in [-1, 1]: for a vote, the share of members that err."""
    return Loss(
        "gibbs",
        _BOUNDED_AND_LIPSCHITZ,
        parameters=locked(B="1/2", M=1),
        signed=True,
        lacks=(Shape.STRONGLY_CONVEX,),
        vouched=(BoundedLoss,),
    )


@constructor
def absolute(width: Any = None) -> Loss:
    """``|f(x) - y|``, where a prediction is never more than ``width`` from a label."""
    loss = _of_residual("absolute", width, B=1, M=_WIDTH)
    return replace(loss, lacks=(Shape.STRONGLY_CONVEX, Shape.SMOOTH))


@constructor
def square(width: Any = None) -> Loss:
    """``(f(x) - y)**2``, where a prediction is never more than ``width`` from a label."""
    return _of_residual("square", width, B=2 * _WIDTH, M=_WIDTH**2)


def _of_residual(name: str, width: Any, **constants: Any) -> Loss:
    given = parameters(width=width) + locked(**constants)
    return Loss(name, _BOUNDED_AND_LIPSCHITZ, parameters=given, span=_WIDTH, vouched=(BoundedLoss,))
