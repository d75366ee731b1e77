"""The losses of finite worlds, as functions of a prediction and the number of a point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from symbound import losses
from symbound.theory.description import Loss
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import Ramp
from symbound.worlds.finite_laws import ONE, ZERO, Number, to_sympy

_ANY_LOSS = losses.lipschitz()


@dataclass(frozen=True, eq=False)
class FiniteLoss:
    """A loss. If it has ``kinks``, it is continuous in the prediction and linear between them."""

    name: str
    value: Callable[[Number, int], Number]
    kinks: tuple[Number, ...] | None = None
    description: Loss = _ANY_LOSS
    facts: tuple[Fact, ...] = ()
    reaches: Number = 0  # a value that a bound on the loss must cover, though no fit has it

    def pieces(self) -> list[tuple[Number, Number]]:
        """Two predictions on each linear piece. The first and last pieces go on for ever."""
        kinks = sorted({*(self.kinks or ()), ZERO})
        return list(pairwise([kinks[0] - 1, *kinks, kinks[-1] + 1]))

    def slope(self, piece: tuple[Number, Number], point: int) -> Number:
        low, high = piece
        return (self.value(high, point) - self.value(low, point)) / (high - low)

    def steepest(self, points: int) -> Number:
        return max(abs(self.slope(piece, z)) for piece in self.pieces() for z in range(points))


def listing(numbers: Sequence[Number]) -> str:
    if len(numbers) > 3 and len(set(numbers)) == 1:
        return f"all {numbers[0]}"
    return f"({', '.join(map(str, numbers))})"


ITSELF = FiniteLoss("the prediction itself", lambda f, z: f, kinks=())


def linear(slope: Number, bit: Number = ZERO, lowest: Number = ZERO) -> FiniteLoss:
    """For a world whose two kinds of point are a bit. It is 0 at the ``lowest`` prediction."""
    name = f"{slope} times the prediction" + f"'s excess over {lowest}" * bool(lowest)
    name += f", plus {bit} times the bit" * bool(bit)
    return FiniteLoss(name, lambda f, z: slope * (f - lowest) + bit * z, kinks=())


def absolute(labels: Sequence[Number], cap: Number = None) -> FiniteLoss:
    name = f"the distance to the labels {listing(labels)}"
    if cap is None:
        return FiniteLoss(name, lambda f, z: abs(f - labels[z]), tuple(ONE * y for y in labels))
    kinks = tuple(ONE * y + side * cap for y in labels for side in (-1, 0, 1))
    return FiniteLoss(f"{name}, capped at {cap}", lambda f, z: min(cap, abs(f - labels[z])), kinks)


def ramp(labels: Sequence[int], margin: Number = ONE) -> FiniteLoss:
    return FiniteLoss(
        f"the ramp of margin {margin} for the labels {listing(labels)}",
        lambda f, z: min(ONE, max(ZERO, 1 - labels[z] * f / margin)),
        (-margin, margin),
        losses.ramp(to_sympy(margin)),
        (Ramp(to_sympy(margin)),),
    )


def zero_one(labels: Sequence[int]) -> FiniteLoss:
    """A prediction of 0 counts as the label +1."""
    return FiniteLoss(
        f"the 0-1 loss for the labels {listing(labels)}",
        lambda f, z: int((f >= 0) != (labels[z] > 0)),
        description=losses.zero_one(),
    )
