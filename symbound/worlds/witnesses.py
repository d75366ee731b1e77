"""The worlds in which the false statements of ``counterexamples`` fail.

Where an erratum has a continuous distribution, its world has many equally likely points.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from flint import fmpq

from symbound.theory.facts.fact import Fact
from symbound.worlds import learners
from symbound.worlds.ensembles import Bags, bagged, designed, draws, subbagged, subsamples
from symbound.worlds.finite_laws import ONE, equal_chances
from symbound.worlds.finite_losses import FiniteLoss, absolute, zero_one
from symbound.worlds.learners import HALF, by_point, coins
from symbound.worlds.method_learners import tikhonov
from symbound.worlds.samples import Sample
from symbound.worlds.world import Fit, Learner, Seeds, World

_FAIR, _SIGNS = equal_chances(2), (-1, 1)
SIZE_OF_PREDICTION = FiniteLoss("the absolute value of the prediction", lambda f, z: abs(f), ())


def _among_many(learner: Learner, m: int, *loss: FiniteLoss) -> World:
    return World(learner, equal_chances(learner.points), m, *loss, renamable=True)


def fair_bit() -> World:
    return World(learners.constant((0, 1)), _FAIR, 1)


def size_parity() -> World:
    return World(learners.size_parity(), _FAIR, 3)


def random_size_parity() -> World:
    return World(learners.size_parity(step=100, seed=coins()), _FAIR, 100)


def flipped_memoriser() -> World:
    return _among_many(learners.flipped_memoriser(40, height=100), 6)


def fickle_memoriser(points: int = 20, m: int = 3) -> World:
    name = f"0 on its own points and 1 elsewhere, but 0 everywhere on fewer than {m} points"
    return _among_many(by_point(name, points, lambda n, z, _: int(sum(n) == m and not n[z])), m)


def seesaw() -> World:
    name = "1/2, less 1/4 for each copy of the test point, plus 1/4 for each other point"
    return _among_many(by_point(name, 10, lambda n, z, _: HALF + fmpq(sum(n) - 2 * n[z], 4)), 2)


def random_sign() -> World:
    name = "0 on its own points, and a random sign elsewhere"
    learner = by_point(name, 4, lambda n, z, seed: 0 if n[z] else 2 * seed[0] - 1, coins())
    return _among_many(learner, 2, SIZE_OF_PREDICTION)


def one_neighbour() -> World:
    labels = _SIGNS * 3
    return World(learners.nearest_neighbours(1, labels), equal_chances(6), 3, zero_one(labels))


def sign_flipper() -> World:
    return World(learners.memoriser(2, -1, 1), _FAIR, 2, SIZE_OF_PREDICTION)


def _sign_flippers(
    bags: Bags, m: int, members: int | None, points: int, flips: tuple[int, ...] = ()
) -> World:
    """At the sizes ``flips``, which a bag has after losing a point, the base predicts -1."""
    name = "-1 at its own points and +1 elsewhere" + f", but -1 at the sizes {flips}" * bool(flips)
    base = by_point(name, points, lambda n, z, _: -1 if n[z] or sum(n) in flips else 1)
    return _among_many(bagged(base, bags, members), m, SIZE_OF_PREDICTION)


SIGN_FLIPPERS: dict[str, Callable[[], World]] = {
    "EEP05:prop4.1": partial(_sign_flippers, draws(), 2, 2, 4),
    "EEP05:prop4.3": partial(_sign_flippers, draws(), 2, 2, 4),
    "EEP05:prop4.4": partial(_sign_flippers, subsamples(2), 4, 2, 4),
    "EEP05:thm16-emp": partial(_sign_flippers, subsamples(2), 4, None, 40),
    "EEP05:thm16-loo": partial(_sign_flippers, subsamples(2), 4, None, 40, flips=(1,)),
    "EEP05:thm17-emp": partial(_sign_flippers, subsamples(1), 2, 100, 20),
    "EEP05:thm17-loo": partial(_sign_flippers, subsamples(1), 2, 100, 20, flips=(0,)),
}


def bagged_size() -> World:
    return World(bagged(learners.size(), draws(), 1), _FAIR, 2)


def bagged_regularisation() -> World:
    loss = absolute(_SIGNS)
    return World(bagged(tikhonov((ONE, ONE), loss, ONE, "sum"), draws(), 1), _FAIR, 2, loss)


@cache
def ten_voters() -> World:
    ensemble = bagged(learners.average(_SIGNS), subsamples(1), 10)
    return World(ensemble, _FAIR, 2, SIZE_OF_PREDICTION)


def _rare_members(where: str, points: int, fires: Callable[[Sample, int], Any]) -> World:
    """One member on all of 8 points. The label is large, so that B*M is small beside B*W."""
    rare, label = fmpq(1, 200), 100
    name = f"one that predicts 0, but with chance {rare} predicts {label} {where}"
    seed = Seeds([(0, 1 - rare), (label, rare)])
    base = by_point(name, points, lambda n, z, r: r[0] if fires(n, z) else 0, seed)
    loss = FiniteLoss(
        f"the distance to the label {label}, over {label} and capped at 1",
        lambda f, z: min(ONE, abs(f - label) / label),
        (0 * ONE, label * ONE, 2 * label * ONE),
    )
    return _among_many(bagged(base, subsamples(8), 1), 8, loss)


RARE_MEMBERS: dict[str, Callable[[], World]] = {
    "EEP05:thm17-emp": partial(_rare_members, "at its own points", 40, lambda n, z: n[z]),
    "EEP05:thm17-loo": partial(_rare_members, "on a smaller sample", 2, lambda n, z: sum(n) < 8),
}


def contrarians() -> World:
    def predict(tally: Sample, point: int, seed: Any) -> int:
        return tally[0] - tally[1] if any(tally) else _SIGNS[seed[0]]

    base = by_point("the opposite of its one label, or a coin if it has none", 2, predict, coins())
    return World(subbagged(base, 1), _FAIR, 10_000, zero_one(_SIGNS))


def waverers(bags: Bags) -> World:
    """Their average is exactly 0, which is a mistake, unless a rare member tips it."""

    def predict(tally: Sample, point: int, seed: Any) -> int:
        return seed[0] or (-1 if tally[point] or not any(tally) else 1)

    rare = fmpq(1, 1000)
    name = (
        f"a fair sign, except that with chance {rare} a +1 turns to -1 at its own points, "
        "or everywhere if it has none"
    )
    base = by_point(name, 20, predict, Seeds([(-1, HALF), (0, rare), (1, HALF - rare)]))
    return _among_many(bagged(base, bags, None), 4, zero_one([-1] * 20))


def quorum() -> World:
    base = by_point("1 on any sample but the empty one", 2, lambda tally, z, _: int(any(tally)))
    return World(bagged(base, subsamples(2), 1), _FAIR, 4)


def constant_kernel() -> World:
    loss = absolute(_SIGNS)
    return World(tikhonov((ONE, ONE), loss, ONE, "mean"), _FAIR, 4, loss)


def capped_loss(kind: Any) -> World:
    loss = absolute(_SIGNS, cap=ONE)
    return World(tikhonov((ONE, ONE), loss, ONE, "mean", kind), _FAIR, 5, loss)


def one_block() -> World:
    return World(designed(learners.average((0, 1)), [(0, 1)], 3), _FAIR, 3)


def fitted_weight(kind: Callable[..., Fact]) -> World:
    def rule(sample: Sample, seed: Any) -> Fit:
        labels = [label for label in sample if label is not None]
        weight = min((0, 1), key=lambda w: sum(abs(w - label) for label in labels))
        return tuple(weight * prediction for prediction in blocks.rule(sample, seed))

    blocks = designed(learners.constant((1, 1)), [(0,), (1,), (2,)], 3)
    name = f"{blocks.name}, times the weight in [0, 1] with the least training loss"
    return World(
        replace(blocks, name=name, rule=rule, declared=(kind(1, 1),)), _FAIR, 3, absolute((0, 1))
    )
