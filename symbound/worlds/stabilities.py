"""The exact stabilities of a world: the least constants for which the definitions hold.

For every sample, slot and new point, ``_changes`` lists how far the fit moves at each test point.
Uniform stability is the largest of these. Hypothesis stability is their mean at a fresh point, and
pointwise stability their mean at the perturbed point itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import sympy as sp

from symbound.theory.facts.stability import Stability
from symbound.theory.tags import Index, Notion, Of, Perturbation, Refit, Seed, Tag
from symbound.worlds.finite_laws import (
    ONE,
    ZERO,
    Law,
    Number,
    mean,
    mean_vector,
    merged,
    to_fmpq,
    to_sympy,
    upper_quantile,
)
from symbound.worlds.finite_losses import ITSELF
from symbound.worlds.samples import Sample, Slot
from symbound.worlds.world import Fit, SolvedLearner, Unmeasurable, World, cached_on_instance


class Change(NamedTuple):
    """How two fits are compared. ``refit`` is None for a replacement.

    With ``of_the_mean``, they are first averaged over the seed. The distance is taken to ``power``.
    With ``at_every_seed``, it is the largest over the seed, and not the mean.
    """

    of: Of
    refit: Refit | None
    of_the_mean: bool
    power: int
    at_every_seed: bool = False


def stability(world: World, kind: Stability, failure: Number = 0) -> sp.Expr:
    """The world's stability with the tags of ``kind``."""
    return _stability(world, _change_of(world, kind), kind.notion, kind.index, failure)


def failures(world: World, kind: Stability) -> list[Number]:
    """The chances of the least stable samples, outside which a uniform stability is smaller."""
    if kind.notion is not Notion.UNIFORM or world.solved:
        return []
    law = _worst_by_sample(world, _change_of(world, kind), kind.index)
    return list(accumulate(chance for _, chance in reversed(law[1:])))


def _change_of(world: World, kind: Stability) -> Change:
    tags = kind.notion, kind.of, kind.perturbation, kind.seed, kind.index
    if not all(isinstance(each, Tag) for each in tags):
        raise Unmeasurable
    # To call a randomised learner deterministic is to fix its seed, whichever that is.
    fixed = kind.is_deterministic and not world.is_deterministic
    wanted = Refit.SAME_SEED if fixed and kind.refit is Refit.RETRAINED else kind.refit
    worst_case = (kind.notion, kind.index, kind.failure) == (Notion.UNIFORM, Index.WORST, 0)
    if fixed and not (worst_case and wanted is not Refit.FRESH_BAGS):
        raise Unmeasurable
    if kind.of is Of.LOSS and kind.loss != world.loss.description:
        raise Unmeasurable
    refit = world.refit_for(wanted) if kind.perturbation is Perturbation.REMOVE else None
    power = 2 if kind.notion is Notion.MEAN_SQUARE else 1
    of = Of.PREDICTION if world.loss is ITSELF else kind.of
    return Change(of, refit, kind.seed is Seed.MEAN and not world.is_deterministic, power, fixed)


@cached_on_instance
def _stability(
    world: World, change: Change, notion: Notion, index: Index, failure: Number
) -> sp.Expr:
    if world.solved:
        return _solved_stability(world, world.solved, change, notion, index)
    if notion in (Notion.UNIFORM, Notion.MEAN_SQUARE):
        largest = to_sympy(upper_quantile(_worst_by_sample(world, change, index), failure))
        return sp.sqrt(largest) if notion is Notion.MEAN_SQUARE else largest
    by_place: dict[int, Number] = defaultdict(int)
    for (_, chance), slots in zip(world.samples, _changes(world, change), strict=True):
        for slot, moves in slots:
            if notion is Notion.POINTWISE:
                moved = mean((move[slot.point], weight) for move, weight in moves)
            else:
                moved = mean(zip(mean_vector(moves), world.chances, strict=True))
            by_place[slot.place] += chance * slot.share * moved
    if index is Index.MEAN or world.learner.reads.symmetric:
        return to_sympy(sum(by_place.values()))
    return to_sympy(world.m * max(by_place.values()))


def _solved_stability(
    world: World, learner: SolvedLearner, change: Change, notion: Notion, index: Index
) -> sp.Expr:
    size = learner.change(world.m, notion, index, change.refit is not None)
    size *= abs(world.slope) if change.of is Of.LOSS else ONE
    factors = [(mean(learner.factors()), ONE)] if change.of_the_mean else learner.factors()
    if change.at_every_seed:
        return to_sympy(size * max(abs(x) for x, _ in factors))
    moment = to_sympy(mean((abs(size * x) ** change.power, w) for x, w in factors))
    return sp.sqrt(moment) if notion is Notion.MEAN_SQUARE else moment


@cached_on_instance
def _worst_by_sample(world: World, change: Change, index: Index) -> Law:
    """The law, over the sample, of the largest change for any new point and any test point."""
    law = []
    for (_, chance), slots in zip(world.samples, _changes(world, change), strict=True):
        worst = [
            ([max(column) for column in zip(*(move for move, _ in moves), strict=True)], slot.share)
            for slot, moves in slots
        ]
        rows = [mean_vector(worst)] if index is Index.MEAN else [row for row, _ in worst]
        law.append((max(map(max, rows)), chance))
    return merged(law)


@cached_on_instance
def _changes(world: World, change: Change) -> list[list[tuple[Slot, Law]]]:
    """For each sample and slot, the law over the new point of the change at each test point."""
    reads = world.learner.reads
    newcomers = [(None, ONE)] if change.refit else list(enumerate(world.chances))

    def moves(sample: Sample, slot: Slot) -> Law:
        return [
            (_moved(world, sample, reads.put(sample, slot, z), change), w) for z, w in newcomers
        ]

    return [[(s, moves(sample, s)) for s in reads.slots(sample)] for sample, _ in world.samples]


def _moved(world: World, sample: Sample, other: Sample, change: Change) -> Fit:
    before, after = world.runs(sample, change.of, None), world.runs(other, change.of, change.refit)
    if change.of_the_mean or len(before) == len(after) == 1:
        pairs = zip(_averaged(before), _averaged(after), strict=True)
        return tuple(abs(old - new) ** change.power for old, new in pairs)
    if change.at_every_seed:
        points = range(len(world.chances))
        return tuple(max(size for size, _ in distances(before, after, z, None)) for z in points)
    return tuple(
        mean((size**change.power, w) for size, w in distances(before, after, z, change.refit))
        for z in range(len(world.chances))
    )


def _averaged(runs: Law) -> Fit:
    return runs[0][0] if len(runs) == 1 else mean_vector(runs)


def distances(before: Law, after: Law, point: int, refit: Refit | None) -> Law:
    """The law over the seed of the change at one point. Fresh bags are drawn independently."""
    if refit is not Refit.FRESH_BAGS:
        pairs = zip(before, after, strict=True)
        return [(abs(old[point] - new[point]), chance) for (old, chance), (new, _) in pairs]
    olds, news = (merged((fit[point], w) for fit, w in runs) for runs in (before, after))
    return [(abs(old - new), v * w) for old, v in olds for new, w in news]


@cached_on_instance
def with_an_empty_slot(world: World, perturbation: Perturbation) -> Number:
    """The most that perturbing a second point moves the loss, averaged over the same seed."""
    refit, reads = world.refit_for(Refit.SAME_SEED), world.learner.reads
    assert refit is not None
    if world.m == 1:
        return ZERO
    if world.solved:  # it cannot tell an empty slot from a smaller sample
        change = Change(Of.LOSS, refit if perturbation is Perturbation.REMOVE else None, True, 1)
        return to_fmpq(
            _stability(world.resized(world.m - 1), change, Notion.UNIFORM, Index.WORST, 0)
        )
    newcomers = [None] if perturbation is Perturbation.REMOVE else range(len(world.chances))
    largest = ZERO
    for sample, reduced in dict.fromkeys(world.training_sets([refit])):
        if reduced:
            before = _averaged(world.runs(sample, Of.LOSS, refit))
            for other in (reads.put(sample, s, z) for s in reads.slots(sample) for z in newcomers):
                after = _averaged(world.runs(other, Of.LOSS, refit))
                largest = max(largest, *(abs(a - b) for a, b in zip(before, after, strict=True)))
    return largest


@cached_on_instance
def seed_influence(world: World) -> Number:
    """The most that one part of the seed moves the loss, also with an empty slot."""
    if world.is_deterministic:
        return ZERO
    if world.solved:
        return abs(world.slope) * world.solved.influence(world.m)
    neighbours = defaultdict(list)
    for position, (seed, _) in enumerate(world.seeds.law):
        for others in _all_but_one(seed, world.seeds.ordered):
            neighbours[others].append(position)
    largest = ZERO
    same_seed = [refit for refit in world.refits if refit is Refit.SAME_SEED]
    for sample, refit in dict.fromkeys(world.training_sets(same_seed)):
        for losses in zip(*(fit for fit, _ in world.runs(sample, Of.LOSS, refit)), strict=True):
            for group in neighbours.values():
                values = [losses[position] for position in group]
                largest = max(largest, max(values) - min(values))
    return largest


def _all_but_one(seed: tuple[Any, ...], ordered: bool) -> Iterator[tuple[Any, ...]]:
    for part in range(len(seed)) if ordered else map(seed.index, set(seed)):
        yield part if ordered else None, seed[:part] + seed[part + 1 :]
