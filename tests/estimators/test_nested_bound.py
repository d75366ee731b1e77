"""The nested out-of-bag bound, against enumeration of the orders in which bags can be revealed."""

import math
import statistics
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest

from symbound.estimators import nested_bound, vote_counts
from symbound.estimators.nested_bound import Bets
from symbound.estimators.vote_counts import fresh_rows, vote_patterns


def bags(rows, members, seed=0, shares=0.5):
    return np.random.default_rng(seed).random((rows, members)) < shares


def pattern(votes):
    """Class 0 is the label."""
    counts = Counter(votes)
    return counts.pop(0, 0), max(counts.values(), default=0)


def revealed(omitted, depth):
    """For each order of revealing and each step in it: the first members, and their fresh rows."""
    for order in permutations(range(omitted.shape[1]), depth):
        for j in range(1, depth + 1):
            fresh = omitted[:, order[:j]].all(axis=1)
            yield order[:j], fresh if j == depth else fresh & ~omitted[:, order[j]]


def counted(votes, omitted):
    tallies = np.array([((votes == c) & omitted).sum(axis=1) for c in range(votes.max() + 1)]).T
    return tallies[:, 0], tallies[:, 1:]


@pytest.mark.parametrize(("classes", "depth"), [(2, 1), (2, 3), (4, 3), (4, 5)])
def test_patterns_of_votes_are_counted_exactly(classes, depth):
    omitted, expected = bags(25, 5, shares=0.7), Counter()
    votes = np.random.default_rng(1).integers(classes, size=omitted.shape)
    for first, fresh in revealed(omitted, depth):
        for row in votes[fresh]:
            expected[len(first), *pattern(row[list(first)])] += Fraction(1, math.perm(5, depth))
    found = vote_patterns(*counted(votes, omitted), 5, depth)
    assert {key: value for key, value in found.items() if value} == expected


@pytest.mark.parametrize("block", [40, 9])
def test_the_spread_of_the_fresh_rows_is_exact_in_one_block_and_no_less_in_several(
    block, monkeypatch
):
    monkeypatch.setattr(vote_counts, "BLOCK_ROWS", block)
    monkeypatch.setattr(vote_counts, "_PAIRS_AT_ONCE", 100)
    omitted, sizes = bags(40, 6, shares=np.linspace(0.3, 0.9, 6)), Counter()
    for first, fresh in revealed(omitted, 3):
        sizes[frozenset(first)] += int(fresh.sum())
    for j, (mean, spread) in enumerate(fresh_rows(omitted, 3), start=1):
        share = Fraction(math.comb(6, j), math.perm(6, 3))
        each = [sizes[frozenset(subset)] * share for subset in combinations(range(6), j)]
        assert mean == statistics.mean(each)
        assert spread**2 >= statistics.pvariance(each)
        assert (spread == pytest.approx(statistics.pstdev(each))) == (block == 40)


def earnings(bets, omitted, classes):
    """Every way to vote on one point, and what each bet earns from it."""
    sizes = Counter()
    for first, fresh in revealed(omitted, bets.depth):
        sizes[frozenset(first)] += fresh.sum() / math.perm(bets.members, bets.depth)
    ballots = list(product(range(classes), repeat=bets.members))
    earned = [
        sum(
            n * bets.stakes[:, len(who), *pattern(votes[t] for t in who)]
            for who, n in sizes.items()
        )
        for votes in ballots
    ]
    return np.array(ballots), np.array(earned)


def least_earnings(bets, omitted, classes):
    """The least mean earnings over many tables of probabilities on which the ensemble errs."""
    ballots, earned = earnings(bets, omitted, classes)
    random, members = np.random.default_rng(0), bets.members
    tables = [*np.eye(classes)[ballots], np.full((members, classes), 1 / classes)]
    for table in random.dirichlet(np.full(classes, 0.5), (300, members // 2)):
        mirrored = table[:, [1, 0, *range(2, classes)]]  # which makes an exact tie
        tables.append(np.vstack([table, mirrored]))
    totals = [np.round(table.sum(axis=0), 12) for table in tables]
    erring = [
        table for table, sums in zip(tables, totals, strict=True) if sums[1:].max() >= sums[0]
    ]
    return np.min([t[np.arange(members), ballots].prod(axis=1) @ earned for t in erring], axis=0)


@pytest.mark.parametrize(("classes", "members"), [(2, 6), (3, 6), (4, 4)])
@pytest.mark.parametrize("uneven", [False, True])
def test_each_bet_earns_its_rate_wherever_the_ensemble_errs(classes, members, uneven):
    omitted = bags(150, members, shares=np.linspace(0.1, 0.8, members) if uneven else 0.5)
    bets = Bets(omitted, classes == 2)
    least = least_earnings(bets, omitted, classes)
    assert (bets.rates <= least).all()
    assert uneven or (1.15 * bets.rates > least).any()  # so a rate that is too high would show


@pytest.mark.parametrize(
    "answer",
    [
        None,
        [1e9, 0, 0],
        [1, -5, -5],
        [1, 3, 0.1],
        [1, 0.5, -0.1],
        [1, -0.3, 0.6],
        [0, np.nan, np.inf],
    ],
)
def test_a_wrong_answer_from_the_solver_cannot_raise_a_rate(answer, monkeypatch):
    found = SimpleNamespace(x=None if answer is None else np.array(answer, float))
    monkeypatch.setattr(nested_bound, "linprog", lambda *_: found)
    omitted = bags(150, 4)
    bets = Bets(omitted, False)
    assert (bets.rates >= 0).all()
    assert (bets.rates <= least_earnings(bets, omitted, 3)).all()


def test_a_near_tie_earns_the_rate_that_allows_for_it():
    omitted = bags(150, 6)
    exact, allowing = Bets(omitted, True), Bets(omitted, True, near_tie=0.2)
    ballots, earned = earnings(exact, omitted, 2)
    mean = np.array([0.6, 0.4])[ballots].prod(axis=1) @ earned
    assert (allowing.rates <= mean).all()
    assert (exact.rates > mean).any()


def test_a_coarse_grid_for_the_solver_costs_only_tightness(monkeypatch):
    omitted = bags(200, 20)
    fine = Bets(omitted, False).rates
    monkeypatch.setattr(nested_bound, "_GRID", 3)
    coarse = Bets(omitted, False).rates
    assert (coarse <= fine * (1 + 1e-6)).all()
    assert (coarse < 0.99 * fine).any()


@pytest.mark.parametrize("two_classes", [True, False])
def test_no_stake_falls_as_a_rival_gains_votes(two_classes):
    stakes = Bets(bags(3000, 12), two_classes).stakes
    assert (np.diff(stakes, axis=-1) >= 0).all()
    assert stakes.min() == 0
    assert stakes.max() < 1


@pytest.mark.parametrize(("classes", "expected"), [(2, 0.27005310), (3, 0.30058575)])
def test_the_values_of_an_independent_prototype(classes, expected):
    i, t = np.indices((120, 4))
    omitted = (i * (t + 1) + i // 7 + t) % 5 < 3
    votes = np.where((i + 3 * t) % 17 == 0, 1 + t % (classes - 1), 0)
    bets = Bets(omitted, classes == 2)
    risk = bets.risk(bets.costs(*counted(votes, omitted)), math.log(20))
    assert bets.depth == 4
    assert risk == pytest.approx(expected, abs=1e-7)


def test_the_costs_and_the_root_are_rounded_up():
    omitted = bags(200, 6)
    votes = np.random.default_rng(0).choice(3, omitted.shape, p=[0.94, 0.03, 0.03])
    bets, tallies = Bets(omitted, False), counted(votes, omitted)
    costs, patterns = bets.costs(*tallies), vote_patterns(*tallies, 6, bets.depth)
    risk = bets.risk(costs, 3.0)

    def wealth(at):
        each = zip(bets.rates.tolist(), costs, strict=True)
        return sum(mpmath.exp(mpmath.mpf(rate) * at - cost) for rate, cost in each) / 6

    with mpmath.workdps(60):
        for stakes, cost in zip(bets.stakes, costs, strict=True):
            exact = -sum(
                mpmath.log1p(-stakes[key]) * n.numerator / n.denominator
                for key, n in patterns.items()
            )
            assert exact <= cost <= exact * (1 + 1e-15)
        assert wealth(risk - 1e-15) < mpmath.exp(3) < wealth(risk)
