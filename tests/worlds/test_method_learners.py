"""Each tiny instance is the method that it declares."""

from itertools import product

import mpmath
import pytest
from flint import fmpq

from symbound.theory.tags import Of, Refit
from symbound.worlds import method_learners
from symbound.worlds.finite_laws import ONE
from symbound.worlds.finite_losses import absolute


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
