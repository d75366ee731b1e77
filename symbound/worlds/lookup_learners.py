"""Learners that look their fit up in a table, so that they can be listed or searched."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import Any

from flint import fmpq

from symbound.worlds.finite_laws import ONE, ZERO, Number, equal_chances, sequences, tallies
from symbound.worlds.finite_losses import listing
from symbound.worlds.samples import Sample, Sequences, Tallies
from symbound.worlds.world import NO_SEED, Fit, Learner, Seeds, World

LEVELS = (ZERO, fmpq(1, 8), fmpq(1, 2), fmpq(7, 8), ONE)
BITS = (ZERO, ONE)


@dataclass(frozen=True, eq=False)
class LookupLearner:
    """A fit for each (sample, seed) in ``rows``, or else 0. ``setting`` makes the world."""

    points: int
    reads: type[Sequences]
    seed: Seeds
    levels: Sequence[Number]
    rows: Mapping[tuple[Sample, Any], Fit]
    setting: Callable[[Learner], World]

    def __str__(self) -> str:
        keys = "the count of each point" if self.reads is Tallies else "the sample"
        rows = (
            f"{listing(sample)}{'' if self.seed is NO_SEED else f' with seed {listing(seed)}'}"
            f" -> {listing(fit)}"
            for (sample, seed), fit in self.rows.items()
        )
        return f"a table from {keys} to the predictions [{'; '.join(rows)}]"

    def world(self) -> World:
        return self.setting(Learner(self, self.points, self._look_up, self.reads, self.seed))

    def _look_up(self, sample: Sample, seed: Any) -> Fit:
        if self.seed is NO_SEED:  # it is retrained, so it cannot tell which slot is empty
            sample = tuple(each for each in sample if each is not None)
        return self.rows.get((sample, seed), (ZERO,) * self.points)

    def shuffled(self, random: Random) -> "LookupLearner":
        """One fit throughout, disturbed in a random share of the entries."""
        usual, share = random.choices(self.levels, k=self.points), random.random()
        rows = {
            key: tuple(random.choice(self.levels) if random.random() < share else x for x in usual)
            for key in self.rows
        }
        return replace(self, rows=rows)

    def mutated(self, random: Random) -> "LookupLearner":
        key, point = random.choice(list(self.rows)), random.randrange(self.points)
        fit = list(self.rows[key])
        fit[point] = random.choice([level for level in self.levels if level != fit[point]])
        return replace(self, rows={**self.rows, key: tuple(fit)})

    def all_fillings(self) -> Iterator["LookupLearner"]:
        fits = list(product(self.levels, repeat=self.points))
        for filling in product(fits, repeat=len(self.rows)):
            yield replace(self, rows=dict(zip(self.rows, filling, strict=True)))


def blank(
    points: int, sizes: range, setting: Callable[[Learner], World], *,
    reads: type[Sequences] = Tallies, seed: Seeds = NO_SEED, levels: Sequence[Number] = LEVELS,
) -> LookupLearner:  # fmt: skip
    """A table with a row for every sample of these sizes."""
    samples: list[Sample]
    if reads is Tallies or seed is NO_SEED:
        listed: Any = tallies if reads is Tallies else sequences
        samples = [sample for size in sizes for sample, _ in listed(equal_chances(points), size)]
    else:
        slots = product([*range(points), None], repeat=sizes[-1])
        samples = [sample for sample in slots if len(sample) - sample.count(None) in sizes]
    rows = {(sample, each): (levels[0],) * points for sample in samples for each, _ in seed.law}
    return LookupLearner(points, reads, seed, levels, rows, setting)
