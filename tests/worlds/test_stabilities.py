"""A world's stabilities, against closed forms."""

import sympy as sp
from flint import fmpq

from symbound.literature.patterns import hypothesis, pointwise, uniform_remove, uniform_replace
from symbound.worlds import learners
from symbound.worlds.ensembles import designed
from symbound.worlds.finite_laws import equal_chances
from symbound.worlds.stabilities import stability
from symbound.worlds.world import World

FAIR, SKEWED = equal_chances(2), (fmpq(3, 4), fmpq(1, 4))


def measured(world, pattern, **tags):
    return stability(world, pattern(0, loss=world.loss.description, **tags))


def test_the_mean_of_bits_has_the_stabilities_that_algebra_gives():
    world = World(learners.average((0, 1)), SKEWED, 4)
    assert measured(world, uniform_replace) == measured(world, uniform_remove) == sp.Rational(1, 4)
    # A replacement moves the mean by 1/4 when the two bits differ.
    assert measured(world, pointwise) == sp.Rational(2 * 3, 16) / 4
    # A removal moves it by a quarter of the bit's distance to the others' mean.
    assert measured(world, hypothesis) == sp.Rational(2 * 3, 16) / 4
    assert measured(world, uniform_remove, index="mean") == sp.Rational(1, 6)
    assert measured(world, uniform_remove, notion="mean_square", index="mean") == sp.Rational(1, 6)


def test_a_failure_probability_leaves_out_the_least_stable_samples():
    world = World(learners.alarm(1), FAIR, 5)
    kind = uniform_replace(0, loss=world.loss.description)
    assert stability(world, kind, fmpq(6, 32)) == 0
    assert stability(world, kind, fmpq(6, 32) - fmpq(1, 1000)) == 1


def test_the_worst_index_and_the_mean_index_differ_without_symmetry():
    world = World(designed(learners.average((0, 1)), [(0,)], 3), FAIR, 3)
    assert measured(world, pointwise) == sp.Rational(1, 2)
    assert measured(world, pointwise, index="mean") == sp.Rational(1, 6)


def test_the_mean_over_the_seed_can_be_inside_or_outside():
    world = World(learners.size_parity(seed=learners.coins()), FAIR, 3)
    assert measured(world, uniform_remove, seed="mean") == 0
    assert measured(world, uniform_remove, seed="mean_absolute") == 1
