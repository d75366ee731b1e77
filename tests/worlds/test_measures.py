"""What a world measures, against closed forms and against plain enumeration."""

from fractions import Fraction
from itertools import combinations, product
from math import comb

import mpmath
import pytest
import sympy as sp
from flint import fmpq
from scipy.optimize import linprog

import symbound as sb
from symbound.algorithms.constructors import to_algorithm
from symbound.literature.methods import Leverage, Private, ReducedLeverage
from symbound.literature.patterns import hypothesis, pointwise, uniform_remove, uniform_replace
from symbound.theory.facts.properties import Lipschitz, SeedInfluence, Symmetric
from symbound.theory.tags import Error, Of, Refit
from symbound.worlds import learners, method_learners
from symbound.worlds.ensembles import bagged, designed, draws, subbagged, subsamples
from symbound.worlds.finite_laws import ONE, equally, exceeded, mean
from symbound.worlds.finite_losses import absolute, ramp, zero_one
from symbound.worlds.gaps import family_gap_law, gap_law
from symbound.worlds.quantities import _largest_move
from symbound.worlds.samples import Sequences
from symbound.worlds.stabilities import stability
from symbound.worlds.true_facts import facts_of, stability_kinds
from symbound.worlds.world import Learner, World

FAIR, SKEWED = equally(2), (fmpq(3, 4), fmpq(1, 4))


def measured(world, pattern, **tags):
    return stability(world, pattern(0, loss=world.loss.description, **tags))


def everything(world):
    kinds = stability_kinds(world.is_deterministic, world.refits, world.loss.description)
    gaps = [gap_law(world, Error.LOO, refit, False) for refit in world.refits]
    return [stability(world, kind) for kind in kinds], gaps, gap_law(world, Error.EMP, None, False)


def in_every_order(learner):
    rule = learner.on_sequence
    return Learner(learner.name, learner.points, rule, Sequences, learner.seed)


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
    assert not facts_of(world, Symmetric)
    assert facts_of(World(in_every_order(learners.majority()), FAIR, 3), Symmetric)


def test_the_mean_over_the_seed_can_be_inside_or_outside():
    world = World(learners.size_parity(seed=learners.coins()), FAIR, 3)
    assert measured(world, uniform_remove, seed="mean") == 0
    assert measured(world, uniform_remove, seed="mean_absolute") == 1


@pytest.mark.parametrize(
    "learner", [learners.memoriser(4), learners.flipped_memoriser(4), learners.size(4)]
)
def test_every_listing_of_the_samples_gives_the_same_measures(learner):
    plain = everything(World(in_every_order(learner), equally(4), 3))
    assert everything(World(learner, equally(4), 3)) == plain
    assert everything(World(learner, equally(4), 3, renamable=True)) == plain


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


def test_a_fixed_classifier_has_a_binomial_gap_and_its_family_the_larger_side():
    world = World(learners.constant((1, 1)), FAIR, 4, zero_one((-1, 1)))
    law = gap_law(world, Error.HOLDOUT, None, False)
    assert law == [(fmpq(k - 2, 4), fmpq(comb(4, k), 16)) for k in range(5)]
    assert (exceeded(law, fmpq(1, 16)), exceeded(law, fmpq(1, 17))) == (fmpq(1, 4), fmpq(1, 2))
    largest = [(0, fmpq(6, 16)), (fmpq(1, 4), fmpq(8, 16)), (fmpq(1, 2), fmpq(2, 16))]
    assert family_gap_law(world, Error.EMP, None, False) == largest


def test_other_constants():
    response = World(learners.randomised_response(fmpq(3, 4)), FAIR, 3)
    assert Private(sp.log(3), 0) in facts_of(response, Private)
    assert Private(sp.log(sp.Rational(3, 2)), "3/8") in facts_of(response, Private)
    voters = World(learners.noisy_vote(5, ONE), FAIR, 2, ramp((-1, 1), fmpq(1, 2)))
    assert facts_of(voters, SeedInfluence) == [SeedInfluence(5, "2/5")]
    assert facts_of(voters, Lipschitz)[0] == Lipschitz(2)


def test_the_tikhonov_fit_beats_a_fine_grid():
    features, loss, weight = (fmpq(1, 2), -2 * ONE), absolute((-1, 1)), fmpq(1, 3)
    learner = method_learners.tikhonov(features, loss, weight, "mean")
    for tally in [(3, 0), (2, 1), (1, 2), (0, 3)]:

        def objective(w, tally=tally):
            total = sum(n * loss.value(w * features[z], z) for z, n in enumerate(tally))
            return total / 3 + weight * w**2

        best = learner.rule(tally, None)[0] / features[0]
        assert all(objective(best) <= objective(fmpq(n, 100)) for n in range(-300, 301))


def test_the_gibbs_posterior_is_the_exponential_one():
    world = method_learners.gibbs_posterior([(0, 2), (2, 0), (1, 1)], fmpq(3, 2), 3)
    weight = mpmath.mpf(world.learner.declared[0].weight.evalf())
    for tally, refit in [((2, 1), None), ((2, 0), Refit.RETRAINED)]:
        totals = [2 * tally[1], 2 * tally[0], sum(tally)]
        masses = [mpmath.exp(-total / weight / sum(tally)) for total in totals]
        expected = (2 * masses[1] + masses[2]) / sum(masses)
        assert float(world.runs(tally, Of.LOSS, refit)[0][0][0]) == pytest.approx(float(expected))


@pytest.mark.parametrize("landscape", method_learners.LANDSCAPES, ids=lambda each: each.name)
def test_each_landscape_has_the_constants_that_it_declares(landscape):
    reach = 8 if landscape.radius else 24
    grid = [fmpq(n, 8) for n in range(-reach, reach + 1)]
    facts = {type(fact).__name__: int(fact.constant) for fact in landscape.facts}
    for u, v in product(grid, repeat=2):
        above_tangent = landscape.value(v) - landscape.value(u) - landscape.slope(u) * (v - u)
        assert abs(landscape.slope(u)) <= landscape.lipschitz
        if "Smooth" in facts:
            assert abs(above_tangent) <= facts["Smooth"] * (v - u) ** 2 / 2
        if landscape.objective != "nonconvex":
            assert above_tangent >= facts.get("StronglyConvex", 0) * (v - u) ** 2 / 2


@pytest.mark.parametrize(("m", "p", "up", "down"), [(6, 2, 2, 0), (6, 3, 2, 1), (7, 3, 2, 2)])
def test_the_worst_base_learner_solves_a_linear_programme(m, p, up, down):
    bags = list(combinations(range(m), p))
    moves = [
        [sign * (1 / len(bags) - (i not in bag) / comb(m - 1, p)) for bag in bags]
        for i, sign in enumerate([1] * up + [-1] * down)
    ]
    best = linprog(
        [0] * len(bags) + [-1], [[-x for x in row] + [1] for row in moves], [0] * len(moves),
        bounds=(0, 1),
    )  # fmt: skip
    assert float(_largest_move(m, p, up, down)) == pytest.approx(-best.fun)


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
