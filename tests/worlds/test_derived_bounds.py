"""From a description to its bounds, against the enumerated algorithm that it describes."""

from dataclasses import replace

import pytest

import symbound as sb
from symbound.theory.assumption import open_conditions
from symbound.worlds import learners
from symbound.worlds.comparisons import comparisons
from symbound.worlds.ensembles import bagged, coin_flips, designed, draws, subbagged, subsamples
from symbound.worlds.finite_laws import ONE, equal_chances
from symbound.worlds.finite_losses import absolute, ramp
from symbound.worlds.method_learners import tikhonov
from symbound.worlds.world import World

FAIR, LABELS = equal_chances(2), (1, -1, 1)
BITS, FAR = absolute((0, 1)), absolute((0, 16))
MEAN, SIZE = learners.average((0, 1)), learners.size()
RIDGE = tikhonov((ONE, ONE), absolute((-1, 1)), ONE, "mean")
NEIGHBOUR = learners.nearest_neighbours(1, LABELS)


def stable(rate, perturbation="remove"):
    return sb.stable(rate, notion="uniform", of="prediction", perturbation=perturbation)


def far(learner, m):
    """One label is far away, so that the range of the loss dwarfs its stability."""
    return World(learner, FAIR, m, FAR), sb.lipschitz(B=1, M=16)


# The description, its enumeration, the loss, and the width of the base's predictions.
ALGORITHMS = {
    "subbagging": lambda: (
        sb.subbagging(stable("1/m"), p=2, T=2), *far(bagged(MEAN, subsamples(2), 2), 4), 1),
    "bagging": lambda: (sb.bagging(stable(1), T=2), *far(bagged(SIZE, draws(), 2), 3), 3),
    "duplicates": lambda: (
        sb.bagging(stable("1/m", "replace"), T=1, draws=2, keep_duplicates=True),
        *far(bagged(MEAN, draws(2, True), 1), 3), 1),
    "infinite": lambda: (
        sb.subbagging(sb.arbitrary(width=1), p=3, T="inf"),
        World(subbagged(MEAN, 3), FAIR, 30, BITS), sb.absolute(width=1), None),
    "bernoulli": lambda: (
        sb.bernoulli_bagging(sb.arbitrary(width=1), p=1, T="inf"),
        World(bagged(learners.label_parity(), coin_flips(1), None), FAIR, 5, BITS),
        sb.absolute(width=1), None),
    "neighbours": lambda: (
        sb.bagging(sb.knn(k=1), T="inf"),
        World(bagged(NEIGHBOUR, draws(), None), equal_chances(3), 5, ramp(LABELS, 2 * ONE)),
        sb.ramp(margin=2), None),
    "bagged subbagging": lambda: (
        sb.subbagging(sb.bagging(stable(1), T=1), p=2, T=2),
        *far(bagged(bagged(SIZE, draws(), 1), subsamples(2), 2), 3), 2),
    "bagged bagging": lambda: (
        sb.bagging(sb.bagging(stable(1), T=1), T=1),
        *far(bagged(bagged(SIZE, draws(), 1), draws(), 1), 3), 3),
    "blocks of bagged ridge": lambda: (
        sb.disjoint_bagging(
            sb.bagging(sb.tikhonov(lam=1, objective="mean", sigma=1, kappa=1), T=1), p=2),
        World(designed(bagged(RIDGE, draws(), 1), [(0, 1), (2, 3)], 5), FAIR, 5,
              absolute((-1, 16))),
        sb.lipschitz(B=1, M="33/2"), 1),
}  # fmt: skip


def claims(name):
    """Each bound, and each stability of the whole algorithm on the way to one."""
    algorithm, world, loss, width = ALGORITHMS[name]()
    found = sb.derive(algorithm, loss, m=world.m, **({"W": width} if width else {}))
    facts = {}
    for bound in (chain for each in found for chain in found.chains(each.id)):
        conditions = open_conditions(bound.assumptions)
        facts[replace(bound.claim, value=bound.expr, provided=())] = conditions
        for step in bound.history.steps:
            if isinstance(step.fact, sb.Stability) and step.depth == 0:
                fact = step.fact.substituted(bound.history.values)
                facts[replace(fact, loss=world.loss.description, provided=())] = ()
    for fact, conditions in facts.items():
        claim = sb.Theorem("derived:fact", premises=[], conclusion=fact, conditions=conditions)
        yield fact, list(comparisons(claim, world))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_what_is_derived_holds_for_the_enumerated_algorithm(name):
    tried = dict(claims(name))
    assert [fact for fact, found in tried.items() if not found] == []
    assert [fact for fact, found in tried.items() if any(case.fails for case in found)] == []
    telling = [case for found in tried.values() for case in found if not case.vacuous]
    assert any(isinstance(case.claim, sb.Stability) for case in telling)
    # On a sample this small, every bound on the gap of nearest neighbours is vacuous.
    assert name == "neighbours" or any(isinstance(case.claim, sb.Gap) for case in telling)


@pytest.mark.parametrize("name", ["subbagging", "bagging", "bagged subbagging", "bagged bagging"])
def test_the_derived_stability_is_attained(name):
    stabilities = (found for fact, found in claims(name) if isinstance(fact, sb.Stability))
    assert max(case.ratio for found in stabilities for case in found) == pytest.approx(1)
