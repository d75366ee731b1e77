"""The true value in a world of each quantity that an Inequality bounds.

Such a quantity has no formula. It is declared beside its theorem, and measured here.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import product
from math import comb

import sympy as sp
from flint import fmpq

from symbound.literature.eep05_randomised import DEVIATION_TAIL
from symbound.literature.prmr02 import CONDITION_NUMBER
from symbound.literature.proved_bagging import OVERLAP_TAIL
from symbound.literature.sbw24 import WORST_EPSILON, ShareMoved
from symbound.symbols import delta, epsilon, k
from symbound.theory.facts.properties import RandomBags, Scheme
from symbound.theory.prose import Phrase
from symbound.theory.tags import Of, Perturbation, Refit
from symbound.worlds.ensembles import Bagged
from symbound.worlds.finite_laws import ONE, ZERO, Law, Number, mean, merged, to_fmpq
from symbound.worlds.measured_facts import facts_of
from symbound.worlds.method_learners import Tikhonov
from symbound.worlds.stabilities import distances, with_an_empty_slot
from symbound.worlds.valuation import Valuation
from symbound.worlds.world import Unmeasurable, World, cached_on_instance

# A true value, and the trivial bound on it, such as 1 for a probability.
Measured = tuple[Number, Number]

# No theorem bounds this one. A false statement in the counterexamples does.
SECOND_REMOVAL = Phrase("the change of the mean loss when a second point is removed", "")


def measure(quantity: sp.Expr, world: World, valuation: Valuation) -> Measured:
    if isinstance(quantity, ShareMoved):
        return _share_moved(world, valuation, quantity.threshold)
    if quantity not in _MEASURES:
        raise Unmeasurable
    return _MEASURES[quantity](world, valuation)


def chance_above(law: Law, threshold: sp.Expr, valuation: Valuation) -> Number:
    """The chance that a merged law exceeds the threshold."""
    first = bisect_left(law, True, key=lambda atom: valuation.is_below(threshold, atom[0]))
    return sum((chance for _, chance in law[first:]), ZERO)


def _deviation_tail(world: World, valuation: Valuation) -> Measured:
    if not valuation.number(epsilon).is_Rational:
        raise Unmeasurable
    level = to_fmpq(valuation.number(epsilon))
    chance = max(sum((w for x, w in law if x >= level), ZERO) for law in _centred_losses(world))
    return chance, int(level <= world.largest_change(Of.LOSS))


@cached_on_instance
def _centred_losses(world: World) -> list[Law]:
    laws = [
        merged((losses[z], chance) for losses, chance in world.runs(sample, Of.LOSS, None))
        for (sample, _), z in product(world.samples, range(len(world.chances)))
    ]
    return [
        [(loss - centre, w) for loss, w in law]
        for law, centre in zip(laws, map(mean, laws), strict=True)
    ]


def _share_moved(world: World, valuation: Valuation, threshold: sp.Expr) -> Measured:
    if not valuation.is_below(threshold, world.largest_change(Of.PREDICTION)):
        return ZERO, ZERO
    return max(chance_above(law, threshold, valuation) for law in _moves_on_fresh_bags(world)), ONE


@cached_on_instance
def _moves_on_fresh_bags(world: World) -> list[Law]:
    """For each sample and test point, the law of the change when a random point is left out."""
    refit, reads, laws = world.refit_for(Refit.FRESH_BAGS), world.learner.reads, []
    for (sample, _), z in product(world.samples, range(len(world.chances))):
        before, law = world.runs(sample, Of.PREDICTION, None), []
        for slot in reads.slots(sample):
            after = world.runs(reads.put(sample, slot, None), Of.PREDICTION, refit)
            law += [(size, slot.share * w) for size, w in distances(before, after, z, refit)]
        laws.append(merged(law))
    return laws


def _overlap_tail(world: World, valuation: Valuation) -> Measured:
    if not isinstance(world.learner, Bagged) or world.learner.members is None:
        raise Unmeasurable
    count = int(valuation.number(k))
    return sum((w for most, w in _overlaps(world) if most >= count), ZERO), int(
        count <= world.seeds.count
    )


@cached_on_instance
def _overlaps(world: World) -> Law:
    return merged(
        (max(Counter(i for bag, _ in seed for i in set(bag)).values(), default=0), chance)
        for seed, chance in world.seeds.law
    )


def _condition_number(world: World, valuation: Valuation) -> Measured:
    if not isinstance(learner := world.learner, Tikhonov):
        raise Unmeasurable
    return max(learner.condition_number(sample) for sample, _ in world.samples), sp.oo


def _second_removal(world: World, valuation: Valuation) -> Measured:
    return with_an_empty_slot(world, Perturbation.REMOVE), world.largest_change(Of.LOSS)


def _worst_epsilon(world: World, valuation: Valuation) -> Measured:
    sizes = [bags.size for bags in facts_of(world, RandomBags) if bags.scheme is Scheme.SUBSAMPLE]
    moved = int(world.m * valuation.number(delta)) + 1
    if not sizes or sizes[0] >= world.m or world.m > 40:
        raise Unmeasurable
    splits = range(moved // 2 + 1)
    return max(_largest_move(world.m, int(sizes[0]), moved - down, down) for down in splits), ZERO


@cache
def _largest_move(m: int, p: int, up: int, down: int) -> Number:
    """The most that any base in [0, 1] makes ``up`` points raise, and ``down`` lower, the ensemble.

    Point i raises it by ``E[f(bag)*([i in bag] - P)]/(1 - P)``, which is linear in the base f. So
    the best f treats the points of each group alike, and the minimax theorem gives the value.
    """
    held, classes = fmpq(p, m), []
    for a, b in product(range(up + 1), range(down + 1)):
        if a + b <= p:
            chance = fmpq(comb(up, a) * comb(down, b) * comb(m - up - down, p - a - b), comb(m, p))
            raised = fmpq(a, up) - held
            classes.append((raised, held - fmpq(b, down) if down else raised, chance))
    mixes = [ZERO, ONE, *(y / (y - x) for x, y, _ in classes if x * y < 0)]
    gains = (mean((max(t * x + (1 - t) * y, 0), w) for x, y, w in classes) for t in mixes)
    return min(gains) / (1 - held)


_MEASURES: dict[Phrase, Callable[[World, Valuation], Measured]] = {
    DEVIATION_TAIL: _deviation_tail,
    OVERLAP_TAIL: _overlap_tail,
    CONDITION_NUMBER: _condition_number,
    SECOND_REMOVAL: _second_removal,
    WORST_EPSILON: _worst_epsilon,
}
