"""A shorter listing of the samples gives the same measures as the full one."""

import pytest
from flint import fmpq

from symbound.literature.methods import ReducedLeverage
from symbound.theory.tags import Error
from symbound.worlds import learners
from symbound.worlds.ensembles import bagged, draws, subbagged, subsamples
from symbound.worlds.finite_laws import equal_chances
from symbound.worlds.finite_losses import absolute
from symbound.worlds.gaps import gap_law
from symbound.worlds.measured_facts import facts_of, stability_kinds
from symbound.worlds.samples import Sequences
from symbound.worlds.stabilities import stability
from symbound.worlds.world import Learner, World

SKEWED = fmpq(3, 4), fmpq(1, 4)


def everything(world):
    kinds = stability_kinds(world.is_deterministic, world.refits, world.loss.description)
    gaps = [gap_law(world, Error.LOO, refit, False) for refit in world.refits]
    return [stability(world, kind) for kind in kinds], gaps, gap_law(world, Error.EMP, None, False)


def in_every_order(learner):
    rule = learner.on_sequence
    return Learner(learner.name, learner.points, rule, Sequences, learner.seed)


@pytest.mark.parametrize(
    "learner", [learners.memoriser(4), learners.flipped_memoriser(4), learners.size(4)]
)
def test_every_listing_of_the_samples_gives_the_same_measures(learner):
    plain = everything(World(in_every_order(learner), equal_chances(4), 3))
    assert everything(World(learner, equal_chances(4), 3)) == plain
    assert everything(World(learner, equal_chances(4), 3, renamable=True)) == plain


@pytest.mark.parametrize(("bags", "members"), [(draws(), 2), (subsamples(2), 1)])
def test_one_order_of_each_sample_serves_a_symmetric_ensemble(bags, members):
    base, loss = learners.average((0, 1)), absolute((0, 1))
    sorted_once = World(bagged(base, bags, members), SKEWED, 3, loss)
    all_orders = World(bagged(in_every_order(base), bags, members), SKEWED, 3, loss)
    assert len(sorted_once.samples) == 4
    assert everything(sorted_once) == everything(all_orders)


def test_the_hypergeometric_ensemble_is_the_enumerated_one():
    base, loss = learners.randomised_response(fmpq(3, 4)), absolute((0, 1))
    enumerated = World(bagged(base, subsamples(2), None), SKEWED, 5, loss)
    quick = World(subbagged(base, 2), SKEWED, 5, loss)
    assert everything(quick) == everything(enumerated)
    assert facts_of(quick, ReducedLeverage) == facts_of(enumerated, ReducedLeverage) != []
