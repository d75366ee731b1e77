"""The law of a world's gap, against closed forms and plain enumeration."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod

import pytest
from flint import fmpq

from symbound.literature.methods import Inclusion
from symbound.theory.tags import Error, Refit
from symbound.worlds import learners
from symbound.worlds.ensembles import bagged, subsamples, two_guessers
from symbound.worlds.finite_laws import equal_chances, mean, upper_quantile
from symbound.worlds.finite_losses import absolute, zero_one
from symbound.worlds.gaps import family_gap_law, gap_law
from symbound.worlds.measured_facts import facts_of
from symbound.worlds.world import Unmeasurable, World

FAIR, SKEWED = equal_chances(2), (fmpq(3, 4), fmpq(1, 4))


def test_the_gap_of_a_subbagged_mean_by_plain_enumeration():
    def error(sample, bags, label, hole=None):
        members = [[sample[i] for i in bag if i != hole] for bag in bags]
        return abs(sum(Fraction(sum(bits), len(bits)) for bits in members) / 2 - label)

    chances, second_moment = (Fraction(3, 4), Fraction(1, 4)), 0
    for sample in product((0, 1), repeat=3):
        for bags in product(combinations(range(3), 2), repeat=2):
            risk = sum(chances[y] * error(sample, bags, y) for y in (0, 1))
            loo = sum(error(sample, bags, sample[i], hole=i) for i in range(3)) / 3
            weight = chances[1] ** sum(sample) * chances[0] ** (3 - sum(sample)) / 9
            second_moment += weight * (risk - loo) ** 2
    world = World(bagged(learners.average((0, 1)), subsamples(2), 2), SKEWED, 3, absolute((0, 1)))
    found = mean((gap**2, w) for gap, w in gap_law(world, Error.LOO, Refit.SAME_SEED, False))
    assert found == fmpq(second_moment.numerator, second_moment.denominator)


def test_the_out_of_bag_gap_by_plain_enumeration():
    """A member predicts its one point. The loss is at most 3, which an untested point costs."""

    def loss(sample, slots, z):
        return abs(Fraction(sum(sample[i] for i in slots), len(slots)) - (0, 3)[z])

    chances, law = (Fraction(3, 4), Fraction(1, 4)), Counter()
    for sample, slots in product(product((0, 1), repeat=3), product(range(3), repeat=3)):
        risk = sum(chances[z] * loss(sample, slots, z) for z in (0, 1))
        rests = ([slot for slot in slots if slot != i] for i in range(3))
        tests = [loss(sample, x, z) if x else 3 for x, z in zip(rests, sample, strict=True)]
        law[risk - Fraction(sum(tests), 3)] += prod(chances[z] for z in sample) / 27
    world = World(bagged(learners.average((0, 1)), subsamples(1), 3), SKEWED, 3, absolute((0, 3)))
    found = gap_law(world, Error.OOB, None, False)
    assert {Fraction(str(gap)): Fraction(str(w)) for gap, w in found} == law


@pytest.mark.parametrize(("m", "p"), [(5, 2), (5, 3)])
def test_two_guessers_are_the_ensemble_that_they_stand_for(m, p):
    loss = absolute([fmpq(1, 3)], cap=fmpq(1, 2))
    short, listed = (
        World(each, equal_chances(1), m, loss)
        for each in (two_guessers(p), bagged(learners.guesser(), subsamples(p), 2))
    )
    laws = [[x for x in gap_law(each, Error.OOB, None, False) if x[1]] for each in (short, listed)]
    assert laws[0] == laws[1]
    assert facts_of(short, Inclusion) == facts_of(listed, Inclusion) != []


@pytest.mark.parametrize(
    "learner", [learners.average((0, 1)), bagged(learners.average((0, 1)), subsamples(1), None)]
)
def test_only_a_finite_ensemble_has_an_out_of_bag_error(learner):
    with pytest.raises(Unmeasurable):
        gap_law(World(learner, FAIR, 3), Error.OOB, None, False)


def test_a_fixed_classifier_has_a_binomial_gap_and_its_family_the_larger_side():
    world = World(learners.constant((1, 1)), FAIR, 4, zero_one((-1, 1)))
    law = gap_law(world, Error.HOLDOUT, None, False)
    assert law == [(fmpq(k - 2, 4), fmpq(comb(4, k), 16)) for k in range(5)]
    assert (upper_quantile(law, fmpq(1, 16)), upper_quantile(law, fmpq(1, 17))) == (
        fmpq(1, 4),
        fmpq(1, 2),
    )
    largest = [(0, fmpq(6, 16)), (fmpq(1, 4), fmpq(8, 16)), (fmpq(1, 2), fmpq(2, 16))]
    assert family_gap_law(world, Error.EMP, None, False) == largest
