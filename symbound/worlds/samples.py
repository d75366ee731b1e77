"""Three ways to list the samples of a world. The more symmetric its learner, the shorter the list.

The points of a world are numbered from 0. In a sequence of them, None is an empty slot.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq

from symbound.worlds.finite_laws import (
    Law,
    Number,
    sequences,
    spelled_out,
    tallies,
    tallies_up_to_renaming,
)

Sample = tuple[Any, ...]


class Slot(NamedTuple):
    """A place in a sample and the point there. ``share`` is its weight in a mean over places."""

    place: int
    point: int
    share: Number


class Sequences:
    """Every ordered sample."""

    symmetric = False

    @staticmethod
    def law(chances: Sequence[Number], m: int, renamable: bool) -> Law:
        return sequences(chances, m)

    @staticmethod
    def every_slot(sample: Sample) -> list[Slot]:
        share = fmpq(1, len(sample))
        return [Slot(i, point, share) for i, point in enumerate(sample) if point is not None]

    @classmethod
    def slots(cls, sample: Sample) -> list[Slot]:
        """One slot of each kind that the learner can tell apart."""
        return cls.every_slot(sample)

    @staticmethod
    def put(sample: Sample, slot: Slot, point: int | None) -> Sample:
        return (*sample[: slot.place], point, *sample[slot.place + 1 :])

    @staticmethod
    def of_sequence(sequence: Sample, points: int) -> Sample:
        return sequence


class Sorted(Sequences):
    """One order of each sample, for a learner that is symmetric in law but not at each seed."""

    symmetric = True

    @staticmethod
    def law(chances: Sequence[Number], m: int, renamable: bool) -> Law:
        return [(spelled_out(tally), w) for tally, w in Tallies.law(chances, m, renamable)]

    @classmethod
    def slots(cls, sample: Sample) -> list[Slot]:
        counts = Counter(point for point in sample if point is not None)
        return [Slot(sample.index(z), z, fmpq(n, len(sample))) for z, n in counts.items()]


class Tallies(Sequences):
    """A sample is a count of each point, for a learner that is symmetric at each seed."""

    symmetric = True

    @staticmethod
    def law(chances: Sequence[Number], m: int, renamable: bool) -> Law:
        return list(tallies_up_to_renaming(len(chances), m) if renamable else tallies(chances, m))

    @staticmethod
    def every_slot(sample: Sample) -> list[Slot]:
        size = sum(sample)
        return [Slot(z, z, fmpq(count, size)) for z, count in enumerate(sample) if count]

    @staticmethod
    def put(sample: Sample, slot: Slot, point: int | None) -> Sample:
        counts = list(sample)
        counts[slot.point] -= 1
        if point is not None:
            counts[point] += 1
        return tuple(counts)

    @staticmethod
    def of_sequence(sequence: Sample, points: int) -> Sample:
        return tuple(sequence.count(point) for point in range(points))
