"""Learners with a simple rule. Most are symmetric, so that a large sample can be enumerated."""

from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpq

from symbound.literature.methods import NearestNeighbours
from symbound.worlds.finite_laws import ONE, ZERO, Number
from symbound.worlds.finite_losses import listing
from symbound.worlds.samples import Sample, Sequences
from symbound.worlds.world import NO_SEED, Fit, Learner, Seeds

HALF = fmpq(1, 2)


def coins(count: int = 1) -> Seeds:
    return Seeds([(0, HALF), (1, HALF)], count)


def by_point(
    name: str, points: int, predict: Callable[[Sample, int, Any], Number], seed: Seeds = NO_SEED
) -> Learner:
    """A learner from ``predict(tally, point, seed)``."""

    def rule(tally: Sample, drawn: Any) -> Fit:
        return tuple(ONE * predict(tally, point, drawn) for point in range(points))

    return Learner(name, points, rule, seed=seed)


def constant(predictions: Sequence[Number]) -> Learner:
    name = f"the constant predictor {listing(predictions)}"
    return by_point(name, len(predictions), lambda tally, z, _: predictions[z])


def guesser() -> Learner:
    return by_point("a fair bit, whatever the sample", 1, lambda tally, z, r: r[0], coins())


def memoriser(points: int, seen: Number = 0, unseen: Number = 1) -> Learner:
    name = f"a memoriser, which predicts {seen} at its own points and {unseen} elsewhere"
    return by_point(name, points, lambda tally, z, _: seen if tally[z] else unseen)


def average(labels: Sequence[Number], times: Number = 1) -> Learner:
    def predict(tally: Sample, point: int, seed: Any) -> Number:
        total = sum(count * label for count, label in zip(tally, labels, strict=True))
        return ONE * times * total / max(sum(tally), 1)

    return by_point(f"{times} times the mean of the labels {listing(labels)}", len(labels), predict)


def majority(sign: int = 1, threshold: Number = HALF) -> Learner:
    name = (
        f"a vote: {sign} if point 1 makes up more than {threshold} of the sample, or else {-sign}"
    )
    return by_point(name, 2, lambda n, z, _: sign if n[1] > threshold * sum(n) else -sign)


def counter(points: int, step: Number, start: Sequence[Number]) -> Learner:
    name = f"one that predicts {listing(start)}, less {step} for each copy of the test point"
    return by_point(name, points, lambda tally, z, _: start[z] - step * tally[z])


def size_parity(points: int = 2, step: Number = 1, seed: Seeds = NO_SEED) -> Learner:
    """No replacement moves it, and with a seed no removal moves its mean."""
    name = f"{step} times the parity of the sample size" + " plus a fair bit" * (
        seed is not NO_SEED
    )
    return by_point(name, points, lambda tally, z, r: step * ((sum(tally) + sum(r)) % 2), seed)


def size(points: int = 2) -> Learner:
    return by_point("the size of its sample", points, lambda tally, z, _: sum(tally))


def label_parity(step: Number = 1) -> Learner:
    name = f"{step} times the parity of the number of copies of point 1"
    return by_point(name, 2, lambda tally, z, _: step * (tally[1] % 2))


def alarm(height: Number) -> Learner:
    """It is perfectly stable, except next to one rare sample."""
    name = f"one that predicts {height} if point 1 is missing, or else 0"
    return by_point(name, 2, lambda tally, z, _: ZERO if tally[1] else height)


def flipped_memoriser(points: int, height: Number = 1) -> Learner:
    name = f"{height} on its own points alone, or everywhere else, as a fair bit decides"
    return by_point(name, points, lambda n, z, r: height * (bool(n[z]) != bool(r[0])), coins())


def noisy_vote(parts: int, weight: Number) -> Learner:
    """Each part of the seed favours the commoner point or the rarer one."""

    def predict(tally: Sample, point: int, seed: Any) -> Number:
        lean = fmpq(2 * sum(seed) - parts, parts) * (1 if tally[0] >= tally[1] else -1)
        return weight * (1 + lean * (2 * point - 1)) / 2

    name = f"{weight} times the share of {parts} fair bits that side against the test point"
    return by_point(name, 2, predict, coins(parts))


def randomised_response(truthful: Number) -> Learner:
    name = f"a report of whether point 1 is in the majority, which is true with chance {truthful}"
    seed = Seeds([(0, truthful), (1, 1 - truthful)])
    return by_point(name, 2, lambda n, z, r: int(n[1] > n[0]) ^ r[0], seed)


def first_point() -> Learner:
    """Without symmetry, a sample with an empty slot can be twice as unstable as a whole one."""

    def rule(sample: Sample, seed: Any) -> Fit:
        sign = 0 if sample[0] is None else 2 * sample[0] - 1
        return (ONE * 2 + sign * (1 + (None in sample)),) * 2

    name = "2, plus or minus 1 as the first point says, or plus or minus 2 if another slot is empty"
    return Learner(name, 2, rule, Sequences, coins())


def nearest_neighbours(k: int, labels: Sequence[int]) -> Learner:
    """Point j lies at 2**j, so only copies of one point are ever equally far away."""
    points = range(len(labels))
    nearest_first = [sorted(points, key=lambda j: abs(2**j - 2**z)) for z in points]

    def predict(tally: Sample, point: int) -> Number:
        wanted, vote = k, 0
        for j in nearest_first[point]:
            taken = min(wanted, tally[j])
            wanted, vote = wanted - taken, vote + taken * labels[j]
        return ONE if vote >= 0 else -ONE

    return Learner(
        f"{k}-nearest neighbours, with point j at 2^j and the labels {listing(labels)}",
        len(labels),
        lambda tally, _: tuple(predict(tally, z) for z in points),
        declared=(NearestNeighbours(k),),
    )
