"""The facts that a world has, other than stabilities, each with its exact constants.

A fact in ``_MEASURES``, such as a bound on the loss, is computed from the world's fits. Any other,
such as being nearest neighbours, holds by construction: a learner or a loss declares it. To let the
check exercise a new premise, measure it here, or declare it on a learner of the search space.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from symbound import losses
from symbound.literature.methods import Family, HoldOut, Mistakes, Private
from symbound.literature.patterns import uniform_remove
from symbound.theory.description import Loss
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import (
    BoundedLoss,
    Classifier,
    ConvexLoss,
    Lipschitz,
    PredictionRange,
    SecondRemoval,
    SeedInfluence,
    Symmetric,
    Vote,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.tags import Index, Notion, Of, Perturbation, Refit, Seed
from symbound.worlds.finite_laws import Law, Number, mean, merged, to_sympy
from symbound.worlds.gaps import has_a_family, ignores_the_sample
from symbound.worlds.stabilities import seed_influence, stability, with_an_empty_slot
from symbound.worlds.world import Unmeasurable, World, cached_on_instance, hull

_ZERO_ONE = losses.zero_one()


class SampleDependent(NamedTuple):
    """A quantity that varies with the sample, as a function of that sample's gap."""

    at: Callable[[Number], Number]


@cached_on_instance
def facts_of(world: World, kind: type[Fact]) -> list[Any]:
    """The world's facts of this class."""
    if kind not in _MEASURES:
        declared = (*world.learner.facts(world.m), *world.loss.facts)
        return [fact for fact in declared if type(fact) is kind]
    try:
        return list(_MEASURES[kind](world))
    except Unmeasurable:
        return []


def mistakes(world: World) -> SampleDependent:
    """The number of mistakes of a fixed classifier on the sample."""
    ((errs, _),) = world.runs(world.samples[0][0], Of.LOSS, None)
    risk = mean(zip(errs, world.chances, strict=True))
    return SampleDependent(lambda gap: world.m * (risk - gap))


@cache
def stability_kinds(deterministic: bool, refits: tuple[Refit, ...], loss: Loss) -> list[Stability]:
    """Every choice of tags under which such a world has a stability."""
    seeds = [Seed.DETERMINISTIC] if deterministic else [Seed.MEAN_ABSOLUTE, Seed.MEAN]
    ways = [(Perturbation.REPLACE, None), *((Perturbation.REMOVE, refit) for refit in refits)]
    return [
        Stability(
            0,
            notion=notion,
            of=of,
            perturbation=how,
            refit=refit,
            seed=seed,
            index=index,
            loss=loss,
        )
        for notion, of, (how, refit), seed, index in product(Notion, Of, ways, seeds, Index)
    ]


def _bounded(world: World) -> Iterator[Fact]:
    if hull(world.extremes(Of.LOSS))[0] >= 0:
        yield BoundedLoss(to_sympy(world.largest_loss))


def _convex(world: World) -> Iterator[Fact]:
    loss = world.loss
    if loss.kinks is None:
        return
    low, high = hull(world.extremes(Of.PREDICTION))
    corners = sorted({low, high, *(kink for kink, _ in loss.pieces() if low < kink < high)})
    for point in range(len(world.chances)):
        slopes = [loss.slope(piece, point) for piece in pairwise(corners)]
        if slopes != sorted(slopes) or any(loss.value(each, point) < 0 for each in corners):
            return
    yield ConvexLoss()


def _lipschitz(world: World) -> Iterator[Fact]:
    if world.loss.kinks is not None:
        yield Lipschitz(to_sympy(world.loss.steepest(len(world.chances))))
    yield Lipschitz(1, of=Of.PREDICTION)


def _symmetric(world: World) -> Iterator[Fact]:
    def law(sample: Any, refit: Refit | None) -> Law:
        return merged(world.runs(sample, Of.PREDICTION, refit))

    if world.learner.reads.symmetric or all(
        law(sample, refit) == law(tuple(sorted(sample, key=str)), refit)
        for sample, refit in world.training_sets(world.refits)
    ):
        yield Symmetric()


def _at_every_size(world: World) -> Iterator[World]:
    """The world at each size up to m, made anew so that its fits are not kept.

    An ensemble may be undefined below m, so it has only m. Solved extremes cover every size.
    """
    for size in range(1, 1 if world.base or world.solved else world.m):
        if not world.learner.is_defined(size):
            raise Unmeasurable
        yield replace(world, m=size)
    yield world


def _range(world: World) -> Iterator[Fact]:
    levels = [world]
    while levels[-1].base:
        levels.append(levels[-1].base)
    sized = (each for level in levels for each in _at_every_size(level))
    low, high = hull(ends for each in sized for ends in each.extremes(Of.PREDICTION))
    yield PredictionRange(to_sympy(high - low))


def _classifier(world: World) -> Iterator[Fact]:
    if world.loss.description != _ZERO_ONE:
        return
    if Classifier() in world.learner.declared or all(
        abs(prediction) == 1
        for level in _at_every_size(world)
        for sample, refit in level.training_sets(level.refits)
        for fit, _ in level.runs(sample, Of.PREDICTION, refit)
        for prediction in fit
    ):
        yield Classifier()


def _vote(world: World) -> Iterator[Fact]:
    base = world.base
    if base and (facts_of(base, Classifier) or facts_of(base, Vote)):
        low, high = hull(world.extremes(Of.PREDICTION))
        if low >= -1 and high <= 1:
            yield Vote()


def _private(world: World) -> Iterator[Fact]:
    """For a few levels, the least failure probability with which the fit is private."""
    if world.is_deterministic or world.base:
        return
    reads, neighbours = world.learner.reads, []
    for sample, _ in world.samples:
        for slot, point in product(reads.slots(sample), range(len(world.chances))):
            pair = sample, reads.put(sample, slot, point)
            neighbours.append([dict(merged(world.runs(s, Of.PREDICTION, None))) for s in pair])
    odds = [p / other[fit] for one, other in neighbours for fit, p in one.items() if fit in other]
    for factor in sorted({fmpq(21, 20), fmpq(3, 2), max(odds)} - {1}):
        failure = max(
            sum(max(p - factor * other.get(fit, 0), 0) for fit, p in one.items())
            for one, other in neighbours
        )
        yield Private(sp.log(to_sympy(factor)), to_sympy(failure))


def _seed_influence(world: World) -> list[Fact]:
    return [SeedInfluence(world.seeds.count, to_sympy(seed_influence(world)))]


def _second_removal(world: World) -> Iterator[Fact]:
    least = to_sympy(with_an_empty_slot(world, Perturbation.REPLACE) / 2)
    yield SecondRemoval(least)
    # A theorem may want this constant to be no less than that of the first removal.
    first = stability(world, uniform_remove(0, seed=Seed.MEAN, loss=world.loss.description))
    if first > least:
        yield SecondRemoval(first)


def _holdout(world: World) -> list[Fact]:
    return [HoldOut()] if ignores_the_sample(world) else []


def _mistakes(world: World) -> list[Fact]:
    # The count varies with the sample; see ``mistakes``.
    is_listed = world.loss.description == _ZERO_ONE and not world.solved
    return [Mistakes(0)] if is_listed and _holdout(world) else []


_MEASURES: dict[type[Fact], Callable[[World], Iterable[Fact]]] = {
    BoundedLoss: _bounded,
    ConvexLoss: _convex,
    Lipschitz: _lipschitz,
    Symmetric: _symmetric,
    PredictionRange: _range,
    Classifier: _classifier,
    Vote: _vote,
    Private: _private,
    HoldOut: _holdout,
    Mistakes: _mistakes,
    Family: lambda world: [Family(len(world.chances))] if has_a_family(world) else [],
    SeedInfluence: _seed_influence,
    SecondRemoval: _second_removal,
}
