"""A world is a distribution on a few points, a sample size, a learner and a loss.

The points are numbered from 0, and a fit is the tuple of its predictions at all of them. A learner
maps a sample and a seed to a fit, and the seed takes finitely many values. So the runs of a learner
on one sample are a finite law of fits, from which everything else is measured.

A SolvedLearner has too many samples to list, and gives the same measurements in closed form.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from symbound.theory.facts.fact import Fact
from symbound.theory.tags import Index, Notion, Of, Refit
from symbound.worlds.finite_laws import (
    ONE,
    Law,
    Number,
    mean,
    merged,
    sequences,
    spelled_out,
    sum_of_draws,
    tallies,
)
from symbound.worlds.finite_losses import ITSELF, FiniteLoss, listing
from symbound.worlds.samples import Sample, Sequences, Tallies

Fit = tuple[Number, ...]  # the prediction at each point
# A point, its share of the sample, and the mean fit of the members that omit it, if any do.
OutOfBagTest = tuple[int, Number, Fit | None]
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Unmeasurable(Exception):
    """The world has no such quantity, so it says nothing of the claim."""


def cached_on_instance(function: _Function) -> _Function:
    """Keep a function's results on its first argument, for as long as that lives."""

    @wraps(function)
    def looked_up(owner: Any, *arguments: Any) -> Any:
        memory, key = vars(owner).setdefault("_memory", {}), (function, *arguments)
        if key not in memory:
            memory[key] = function(owner, *arguments)
        return memory[key]

    return cast(_Function, looked_up)


@dataclass(frozen=True, eq=False)
class Seeds:
    """``count`` independent draws from ``part``. Their order matters only if ``ordered``."""

    part: Law
    count: int = 1
    ordered: bool = False

    @cached_property
    def law(self) -> Law:
        values, chances = zip(*self.part, strict=True)
        if self.ordered:
            draws = sequences(chances, self.count)
        else:
            draws = [(spelled_out(tally), chance) for tally, chance in tallies(chances, self.count)]
        return [(tuple(values[each] for each in draw), chance) for draw, chance in draws]


NO_SEED = Seeds([(0, ONE)])


@dataclass(frozen=True, eq=False)
class Learner:
    """``rule(sample, seed)`` is a fit. ``reads`` is the form in which it takes the sample.

    ``declared`` are the facts that it has by construction, such as being nearest neighbours.
    """

    name: Any
    points: int
    rule: Callable[[Sample, Any], Fit]
    reads: type[Sequences] = Tallies
    seed: Seeds = NO_SEED
    declared: tuple[Fact, ...] = ()

    def seeds(self, m: int) -> Seeds:
        return self.seed

    def is_defined(self, m: int) -> bool:
        """Whether it is the same method on a smaller sample."""
        return True

    def is_deterministic(self, m: int) -> bool:
        return len(self.seeds(m).part) == 1

    def refits(self, m: int) -> tuple[Refit, ...]:
        return (Refit.RETRAINED if self.seed is NO_SEED else Refit.SAME_SEED,)

    def facts(self, m: int) -> Iterable[Fact]:
        return self.declared

    def base(self, m: int) -> "tuple[Learner, int] | None":
        """An ensemble's base learner, and its largest sample."""
        return None

    def runs(self, sample: Sample, m: int, refit: Refit | None) -> Law:
        """The law of the fit, seed by seed. With a ``refit``, one of the m points is gone."""
        return [(self.rule(sample, seed), chance) for seed, chance in self.seeds(m).law]

    def out_of_bag(self, sample: Sample, m: int) -> Law:
        """The law of a finite ensemble's fit, paired with a list of OutOfBagTest."""
        raise Unmeasurable

    @cached_on_instance
    def on_sequence(self, sequence: Sample, seed: Any) -> Fit:
        """The fit on a sequence of points, such as a bag, whatever form the learner reads."""
        return self.rule(self.reads.of_sequence(sequence, self.points), seed)


def _unlisted(sample: Sample, seed: Any) -> Fit:
    raise Unmeasurable


class SolvedLearner(Learner):
    """A learner on points that each have a uniform tag, so that none is drawn twice.

    The world's ``chances`` are those of a bit that a point may also have, and its loss is linear in
    the prediction. So a subclass speaks of its predictions alone.
    """

    def __init__(self, name: str, **rest: Any) -> None:
        super().__init__(name, 0, _unlisted, **rest)

    def extremes(self) -> tuple[Number, Number]:
        """The least and the largest prediction, at any sample size."""
        raise Unmeasurable

    def change(self, m: int, notion: Notion, index: Index, removed: bool) -> Number:
        """The stability of its predictions, before the seed multiplies them by a factor."""
        raise Unmeasurable

    def factors(self) -> Law:
        return [(ONE, ONE)]

    def influence(self, m: int) -> Number:
        """The most that one part of the seed moves a prediction."""
        raise Unmeasurable

    def overfit(self, m: int, left_out: bool) -> Law:
        """The law of the mean prediction at a fresh point, less that over the sample."""
        raise Unmeasurable

    def gap_law(self, world: "World", left_out: bool, seed_mean: bool) -> Law:
        """The bits add their luck, independently. With a seed, only that moves ``overfit``."""
        own = [(world.slope * gap, w) for gap, w in self.overfit(world.m, left_out) if w]
        losses = [(world.loss.value(ONE, z), w) for z, w in enumerate(world.chances)]
        risk = mean(losses)
        luck = [(risk - total / world.m, w) for total, w in sum_of_draws(losses, world.m)]
        own = [(mean(own), ONE)] if seed_mean else merged(own)
        return merged((a + b, v * w) for a, v in own for b, w in luck)


@dataclass(frozen=True, eq=False)
class World:
    """Samples are ``m`` independent draws of a point, with the probabilities ``chances``.

    ``base_loss`` is the loss of an ensemble's base learner, if that differs. If ``renamable``, the
    points are equally likely and interchangeable, so samples that differ only by a renaming of the
    points are listed once.
    """

    learner: Learner
    chances: Sequence[Number]
    m: int
    loss: FiniteLoss = ITSELF
    base_loss: FiniteLoss | None = field(default=None, kw_only=True)
    renamable: bool = field(default=False, kw_only=True)

    def __str__(self) -> str:
        points = f"{len(self.chances)} points have the chances {listing(self.chances)}"
        if self.solved:
            bit = f", and a bit of mean {self.chances[-1]}" * (len(self.chances) > 1)
            points = f"Each point has a uniform tag{bit}"
        return f"{points}; the learner is {self.learner.name}; the loss is {self.loss.name}"

    @property
    def solved(self) -> SolvedLearner | None:
        return self.learner if isinstance(self.learner, SolvedLearner) else None

    @cached_property
    def slope(self) -> Number:
        """That of the loss, between the extreme predictions of a solved learner."""
        low, high = hull(self.extremes(Of.PREDICTION))
        return self.loss.slope((low, high), 0) if low < high else ONE

    @cached_property
    def samples(self) -> Law:
        if self.solved:
            raise Unmeasurable
        return self.learner.reads.law(self.chances, self.m, self.renamable)

    @cached_property
    def refits(self) -> tuple[Refit, ...]:
        return self.learner.refits(self.m)

    @cached_property
    def seeds(self) -> Seeds:
        return self.learner.seeds(self.m)

    @property
    def is_deterministic(self) -> bool:
        return self.learner.is_deterministic(self.m)

    @cached_property
    def base(self) -> "World | None":
        if (inner := self.learner.base(self.m)) is None:
            return None
        return replace(self, learner=inner[0], m=inner[1], loss=self.base_loss or self.loss)

    @cached_on_instance
    def resized(self, m: int) -> "World":
        if m == self.m:
            return self
        if m > self.m or not self.learner.is_defined(m):
            raise Unmeasurable
        return replace(self, m=m)

    def refit_for(self, wanted: Refit | None) -> Refit | None:
        """This world's way to refit without a point, if it is of the wanted kind."""
        if wanted is None:
            return None
        for refit in self.refits:
            if refit.implies(wanted):
                return refit
        raise Unmeasurable

    @cached_on_instance
    def runs(self, sample: Sample, of: Of, refit: Refit | None) -> Law:
        """The law of the predictions, or of the losses, at all the points."""
        if of is Of.PREDICTION:
            return self.learner.runs(sample, self.m, refit)
        fits = self.runs(sample, Of.PREDICTION, refit)
        if self.loss is ITSELF:
            return fits
        return [(tuple(map(self.loss.value, fit, range(len(fit)))), w) for fit, w in fits]

    def training_sets(self, refits: Iterable[Refit]) -> Iterator[tuple[Sample, Refit | None]]:
        """Every sample, whole and without each point, with the refit that it is run under."""
        reads = self.learner.reads
        for sample, _ in self.samples:
            yield sample, None
            for refit in refits:
                for slot in reads.slots(sample):
                    yield reads.put(sample, slot, None), refit

    @cached_on_instance
    def extremes(self, of: Of) -> list[tuple[Number, Number]]:
        """The least and the largest value at each point."""
        if self.solved:
            value = (ITSELF if of is Of.PREDICTION else self.loss).value
            losses = (
                [value(f, z) for f in self.solved.extremes()] for z in range(len(self.chances))
            )
            return [(min(each), max(each)) for each in losses]
        training_sets = dict.fromkeys(self.training_sets(self.refits))
        fits = [fit for sample, refit in training_sets for fit, _ in self.runs(sample, of, refit)]
        ends = [(min(column), max(column)) for column in zip(*fits, strict=True)]
        return [hull(ends)] * len(ends) if self.renamable else ends

    @cached_property
    def largest_loss(self) -> Number:
        return max(hull(self.extremes(Of.LOSS))[1], self.loss.reaches)

    @cached_on_instance
    def largest_gap(self, of: Of) -> Number:
        """The width of the range of the values, over all the points."""
        low, high = hull(self.extremes(of))
        return high - low

    @cached_on_instance
    def largest_change(self, of: Of) -> Number:
        """The widest range of the values at any one point."""
        return max(high - low for low, high in self.extremes(of))


def hull(intervals: Iterable[tuple[Number, Number]]) -> tuple[Number, Number]:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)
