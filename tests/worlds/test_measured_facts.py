"""The constants of a world's facts, and of those that algorithms declare."""

from itertools import combinations, product

import mpmath
import pytest
import sympy as sp
from flint import fmpq

import symbound as sb
from symbound.algorithms.constructors import to_algorithm
from symbound.literature.methods import Leverage, Private, ReducedLeverage
from symbound.theory.facts.properties import ConvexLoss, Lipschitz, SeedInfluence, Symmetric
from symbound.worlds import learners
from symbound.worlds.ensembles import designed
from symbound.worlds.finite_laws import ONE, equal_chances
from symbound.worlds.finite_losses import absolute, linear, ramp, zero_one
from symbound.worlds.measured_facts import facts_of
from symbound.worlds.samples import Sequences
from symbound.worlds.world import Learner, World

FAIR = equal_chances(2)


def test_symmetry_is_measured_where_a_learner_reads_the_order():
    first_slot = designed(learners.average((0, 1)), [(0,)], 3)
    vote = Learner("a vote", 2, learners.majority().on_sequence, Sequences)
    assert not facts_of(World(first_slot, FAIR, 3), Symmetric)
    assert facts_of(World(vote, FAIR, 3), Symmetric)


def test_privacy_seed_influence_and_lipschitz_constants():
    response = World(learners.randomised_response(fmpq(3, 4)), FAIR, 3)
    assert Private(sp.log(3), 0) in facts_of(response, Private)
    assert Private(sp.log(sp.Rational(3, 2)), "3/8") in facts_of(response, Private)
    voters = World(learners.noisy_vote(5, ONE), FAIR, 2, ramp((-1, 1), fmpq(1, 2)))
    assert facts_of(voters, SeedInfluence) == [SeedInfluence(5, "2/5")]
    assert facts_of(voters, Lipschitz)[0] == Lipschitz(2)


def poisson_bags(m, p):
    """Each point's count is cut off at 40, which leaves out less than 1e-40."""
    masses = [mpmath.exp(-p / m) * (p / m) ** n / mpmath.factorial(n) for n in range(40)]
    return independent_bags(m, sum(masses[1:]))


def independent_bags(m, chance):
    bags = [set(bag) for size in range(m + 1) for bag in combinations(range(m), size)]
    return [(bag, chance ** len(bag) * (1 - chance) ** (m - len(bag))) for bag in bags]


SCHEMES = {
    "bagging(arbitrary())": lambda m: [(set(b), 1) for b in product(range(m), repeat=m)],
    "bagging(arbitrary(), draws=3)": lambda m: [(set(b), 1) for b in product(range(m), repeat=3)],
    "bagging(arbitrary(), draws=2, keep_duplicates=True)": lambda m: [
        (set(b), 1) for b in product(range(m), repeat=2)
    ],
    "subbagging(arbitrary(), p=2)": lambda m: [(set(b), 1) for b in combinations(range(m), 2)],
    "bernoulli_bagging(arbitrary(), p=2)": lambda m: independent_bags(m, 2 / m),
    "poisson_bagging(arbitrary(), p=2)": lambda m: poisson_bags(m, 2),
}


@pytest.mark.parametrize("m", [4, 5])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_leverage_formulas_meet_their_definition(scheme, m):
    algorithm = to_algorithm(scheme.removesuffix(")") + ", T=inf)")
    values = {each.symbol: each.value for each in algorithm.parameters if each.value is not None}
    everywhere = SCHEMES[scheme](m)
    leaving_one_out = [(bag, weight) for bag, weight in everywhere if m - 1 not in bag]
    for kind, points, bags in [
        (Leverage, m, everywhere),
        (ReducedLeverage, m - 1, leaving_one_out),
    ]:
        total = sum(weight for _, weight in bags)
        one, both = (sum(w for bag, w in bags if held <= bag) / total for held in ({0}, {0, 1}))
        squared = (one / (1 - one) + (one**2 - both) / (1 - one) ** 2) / (4 * points)
        (fact,) = (each for each in algorithm.facts if isinstance(each, kind))
        formula = fact.value.subs(values).subs(sb.symbols.m, m)
        assert float(formula) ** 2 == pytest.approx(float(squared), rel=1e-12)


@pytest.mark.parametrize(
    ("predictions", "loss", "is_convex"),
    [
        ((-1, 1), ramp((1, 1)), False),
        ((0, 2), ramp((1, 1)), True),  # it is clipped at 1 only below 0
        ((-1, 1), absolute((0, 1)), True),
        ((-1, 1), linear(ONE), False),  # which is negative
        ((-1, 1), zero_one((-1, 1)), False),
    ],
)
def test_convexity_is_measured_between_the_predictions(predictions, loss, is_convex):
    world = World(learners.constant(predictions), FAIR, 1, loss)
    assert bool(facts_of(world, ConvexLoss)) == is_convex
