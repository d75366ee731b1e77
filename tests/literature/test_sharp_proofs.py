"""The lemmas behind the sharp bounds and the limits, each checked by another route."""

from fractions import Fraction
from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import eigh

import symbound as sb


def test_the_variance_lemma_is_attained_over_all_loss_tables():
    m, chances = 3, np.array([0.2, 0.3, 0.5])
    shape = (len(chances),) * (m + 1)  # the slots, then the test point
    weights = np.prod(np.meshgrid(*[chances] * (m + 1), indexing="ij"), axis=0)

    def mean_over(table, axis):
        return np.broadcast_to(np.expand_dims(np.tensordot(table, chances, (axis, 0)), axis), shape)

    def deviation(table):
        seen = np.zeros(shape)
        for index, i in product(np.ndindex(shape), range(m)):
            seen[index] += mean_over(table, i)[(*index[:m], index[i])] / m
        return mean_over(table, m) - seen

    def mean_square(linear):
        columns = np.array([linear(x.reshape(shape)).ravel() for x in np.eye(weights.size)])
        return columns * weights.ravel() @ columns.T

    slots = sum(mean_square(lambda x, j=j: x - mean_over(x, j)) for j in range(m)) / m
    spread = mean_square(lambda x: x - mean_over(x, m))  # which the lemma bounds by M^2/4
    room = (1 + 1 / m) * (spread / m + slots) + 1e-12 * np.eye(weights.size)
    assert eigh(mean_square(deviation), room, eigvals_only=True)[-1] == pytest.approx(1, abs=1e-6)


def is_firm(leads, costs, lam):
    sets = (
        list(J) for size in range(len(costs)) for J in combinations(range(len(costs)), size + 1)
    )
    return np.all([leads[..., J] @ costs[J] > lam * costs[J].sum() ** 2 for J in sets], axis=0)


def test_exponential_leads_are_firm_as_often_as_the_lemma_says():
    costs, leads = (
        np.array([0.1, 0.4, 1.0, 2.5]),
        np.random.default_rng(0).exponential(size=(10**5, 4)),
    )
    for theta in (0.05, 0.2, 0.4):
        share = is_firm(leads, costs, theta / costs.sum()).mean()
        assert np.exp(theta) * (1 - 2 * theta) < share + 0.003 < 1


def test_of_several_winning_samples_at_most_one_is_firm():
    random, costs, contested = np.random.default_rng(1), np.array([0.3, 0.6, 1.0]), 0
    samples = np.array(list(product(range(3), repeat=3)))
    # Each slot lowers the loss at its own point by all that its stability allows.
    losses = -np.einsum("i,siz->sz", costs, np.eye(3)[samples])
    for _ in range(2000):
        scores = np.log(random.exponential(size=(3, 3))) + losses[:, None, :]
        wins = (scores.argmin(axis=2) == samples).all(axis=1)
        leads = np.diff(np.sort(scores[wins], axis=2))[..., 0]
        assert is_firm(leads, costs, 1).sum() <= 1
        contested += is_firm(leads, costs, 0.25).sum() > 1
    assert contested > 20  # so a smaller threshold would not do


@pytest.mark.parametrize("delta", [0.499, 0.3, 0.05, 1e-3, 1e-9])
def test_the_closed_forms_lie_below_the_exact_quantiles(delta):
    sizes = np.array([*range(1, 200), 1000, 1001, 10**5])
    luck = sb.theorem("symbound:limit-fixed").lambdify("m", M=1, delta=delta)(sizes)
    exact = stats.beta.isf(delta, sizes // 2 + 1, sizes - sizes // 2) - sizes // 2 / sizes
    assert (luck <= exact).all()
    assert luck[-1] > 0.89 * exact[-1] or delta > 0.4

    signs = sb.theorem("symbound:limit-seed").lambdify("T", M=10**6, rho=1, delta=delta)(sizes)
    exact = 2 * stats.binom.isf(delta, sizes, 0.5) - sizes
    assert (signs <= exact).all()
    assert signs[-1] > 0.88 * exact[-1] or delta > 0.4


@pytest.mark.parametrize("m", [1, 2, 7, 100, 3000])
def test_a_parity_learner_is_bad_often_enough(m):
    limit = sb.theorem("symbound:limit-parity-loo")
    for beta, delta in product(["1e-6", "1e-3", "0.02", "0.3"], ["0.49", "0.2", "0.01"]):
        marked = Fraction(limit.evaluate(m=m, M=1, beta=beta, delta=delta)).limit_denominator(10**6)
        marked -= Fraction(1, 10**6)
        if marked > 0:
            odd, tau = (1 - (1 - 2 * marked) ** m) / 2, Fraction(beta) / marked**2
            assert (1 - odd if tau >= 1 else tau * odd) > Fraction(delta)


@pytest.mark.parametrize("k", [1, 3, 5, 9])
def test_odd_neighbours_bounds_the_removals_that_change_a_fair_vote(k):
    changes = sum(
        (sum(labels[:k]) > 0) != (sum(labels) - removed > 0)
        for labels in product((-1, 1), repeat=k + 1)
        for removed in labels[:k]
    )
    assert changes == comb(k + 1, (k + 1) // 2) * (k + 1) // 2
    stability = sb.theorem("symbound:odd-neighbours").evaluate(k=k, m=100)
    assert 0.88 * stability < changes / 2 ** (k + 1) / 100 <= stability
