"""Tiny instances of the methods that theorems name, chosen so that every fit is rational."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from symbound.literature.methods import (
    GibbsPosterior,
    GradientDescent,
    Regularised,
    Smooth,
    StepSizes,
    StronglyConvex,
)
from symbound.theory.facts.fact import Fact
from symbound.theory.tags import Refit
from symbound.worlds.finite_laws import ONE, ZERO, Law, Number, equal_chances, mean_vector, to_sympy
from symbound.worlds.finite_losses import FiniteLoss, listing
from symbound.worlds.samples import Sample, Sorted
from symbound.worlds.world import Fit, Learner, Seeds, World, cached_on_instance


@dataclass(frozen=True, eq=False, kw_only=True)
class Tikhonov(Learner):
    """Regularisation with one feature, which is the kernel ``K(x, y) = x*y``."""

    features: Sequence[Number]
    weight: Number
    solve: Callable[[Sample, Number], Fit]
    averages: bool

    def refits(self, m: int) -> tuple[Refit, ...]:
        return (Refit.RETRAINED, Refit.SAME_WEIGHTS) if self.averages else (Refit.RETRAINED,)

    def runs(self, sample: Sample, m: int, refit: Refit | None) -> Law:
        if refit is Refit.SAME_WEIGHTS:
            return [(self.solve(sample, self.weight * m), ONE)]
        return super().runs(sample, m, refit)

    def condition_number(self, tally: Sample) -> Number:
        """K has rank one, so its eigenvalues are its trace and, from two points on, 0."""
        size, trace = sum(tally), sum(n * x**2 for n, x in zip(tally, self.features, strict=True))
        return 1 + trace / (self.weight * size) if size > 1 else ONE


def tikhonov(
    features: Sequence[Number], loss: FiniteLoss, weight: Number, objective: str,
    kind: type[Regularised] = Regularised,
) -> Tikhonov:  # fmt: skip
    """The loss is piecewise linear, so the minimiser is a kink or is stationary on a piece."""
    kinks = sorted({ZERO, *(kink / x for kink in loss.kinks or () for x in features)})
    pieces = list(zip([kinks[0] - 1, *kinks], [*kinks, kinks[-1] + 1], strict=True))

    def solve(tally: Sample, penalty: Number) -> Fit:
        def total(w: Number) -> Number:
            return sum(n * loss.value(w * features[z], z) for z, n in enumerate(tally))

        stationary = [(total(a) - total(b)) / (b - a) / (2 * penalty) for a, b in pieces]
        best = min([*kinks, *stationary], key=lambda w: total(w) + penalty * w**2)
        return tuple(best * x for x in features)

    def rule(tally: Sample, seed: Any) -> Fit:
        return solve(tally, weight * (max(sum(tally), 1) if objective == "mean" else 1))

    steepest, longest = loss.steepest(len(features)), max(map(abs, features))
    method = kind(to_sympy(weight), to_sympy(steepest), to_sympy(longest), objective=objective)
    return Tikhonov(
        f"Tikhonov regularisation of the {objective} of {loss.name}, with weight {weight} and the "
        f"one feature {listing(features)}",
        len(features), rule, declared=(method,),
        features=features, weight=weight, solve=solve, averages=objective == "mean",
    )  # fmt: skip


def gibbs_posterior(losses: Sequence[Sequence[int]], odds: Number, m: int) -> World:
    """``losses`` has a row for each hypothesis. At this weight, both posteriors are rational."""
    points, weight = len(losses[0]), 1 / (m * (m - 1) * sp.log(to_sympy(odds)))

    def rule(tally: Sample, seed: Any) -> Fit:
        if sum(tally) not in (m - 1, m):
            return mean_vector(list(zip(losses, equal_chances(len(losses)), strict=True)))
        totals = [sum(n * loss for n, loss in zip(tally, row, strict=True)) for row in losses]
        masses = [odds ** -(total * m * (m - 1) // sum(tally)) for total in totals]
        return mean_vector([(row, w / sum(masses)) for row, w in zip(losses, masses, strict=True)])

    name = f"the Gibbs posterior over hypotheses with the losses {losses}, from a uniform prior"
    loss = FiniteLoss("the mean over the posterior", lambda f, z: f, reaches=max(map(max, losses)))
    learner = Learner(name, points, rule, declared=(GibbsPosterior(weight),))
    return World(learner, equal_chances(points), m, loss)


class MarginLoss(NamedTuple):
    """A loss in one parameter w, as a function of ``u = y*w`` for a label y of -1 or +1."""

    objective: str
    name: str
    value: Callable[[Number], Number]
    slope: Callable[[Number], Number]
    lipschitz: int
    facts: tuple[Fact, ...]
    radius: Number = None


def _clipped(u: Number, radius: Number = ONE) -> Number:
    return max(-radius, min(radius, u))


LANDSCAPES = (
    MarginLoss("convex", "4 - u", lambda u: 4 - u, lambda u: -ONE, 1, (Smooth(1),)),
    MarginLoss(
        "convex", "Huber's loss of 1 - u",
        lambda u: _clipped(1 - u) * (1 - u - _clipped(1 - u) / 2), lambda u: -_clipped(1 - u),
        1, (Smooth(1),),
    ),
    MarginLoss(
        "strongly_convex", "(1 - u)^2/2 on [-1, 1]", lambda u: (1 - u) ** 2 / 2, lambda u: u - 1,
        2, (Smooth(1), StronglyConvex(1)), radius=ONE,
    ),
    MarginLoss(
        "nonconvex", "a step from 1 to 0, made of two parabolas on [-1, 1]",
        lambda u: fmpq(1, 2) - _clipped(u) * (1 - abs(_clipped(u)) / 2),
        lambda u: abs(_clipped(u)) - 1, 1, (Smooth(1),),
    ),
    MarginLoss("nonsmooth", "|1 - u|", lambda u: abs(1 - u), lambda u: -1 if u < 1 else 1, 1, ()),
)  # fmt: skip


@dataclass(frozen=True, eq=False, kw_only=True)
class _Descent(Learner):
    steps: int

    @cached_on_instance
    def seeds(self, m: int) -> Seeds:
        return Seeds(list(enumerate(equal_chances(m))), self.steps, ordered=True)

    def refits(self, m: int) -> tuple[Refit, ...]:
        return ()


def gradient_descent(landscape: MarginLoss, steps: Sequence[Number], m: int) -> World:
    labels = (-1, 1)

    def rule(sample: Sample, indices: Any) -> Fit:
        w = ZERO
        for step, index in zip(steps, indices, strict=True):
            label = labels[sample[index]]
            w -= step * label * landscape.slope(label * w)
            w = _clipped(w, landscape.radius) if landscape.radius else w
        return w, w

    harmonic = max(t * step for t, step in enumerate(steps, 1))
    sizes = max(steps), sum(steps), sum(step**2 for step in steps), harmonic
    method = GradientDescent(landscape.lipschitz, len(steps), objective=landscape.objective)
    learner = _Descent(
        f"stochastic gradient descent from w = 0, with the steps {listing(steps)}", 2, rule, Sorted,
        declared=(method, StepSizes(*map(to_sympy, sizes)), *landscape.facts), steps=len(steps),
    )  # fmt: skip
    loss = FiniteLoss(
        f"{landscape.name}, for u = -w or w", lambda w, z: landscape.value(labels[z] * w)
    )
    return World(learner, equal_chances(2), m, loss)
