"""One theorem in one chosen world."""

import dataclasses

import pytest
import sympy as sp
from flint import fmpq

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.literature.patterns import hypothesis, uniform_remove
from symbound.symbols import beta, m
from symbound.worlds import learners
from symbound.worlds.comparisons import comparisons
from symbound.worlds.counterexamples import variant
from symbound.worlds.finite_laws import equal_chances
from symbound.worlds.method_learners import gibbs_posterior
from symbound.worlds.search_space import overfitting
from symbound.worlds.world import World


def mine(conclusion, premise):
    return sb.Theorem("me:mine", premises=[premise], conclusion=conclusion)


def test_a_gibbs_posterior_needs_the_bound_on_the_loss_of_every_hypothesis():
    world = gibbs_posterior([(0, 1), (1, 0)], fmpq(21, 20), 4)
    on_the_average = dataclasses.replace(world, loss=dataclasses.replace(world.loss, reaches=0))
    for id in ("BE02:thm24", "symbound:gibbs-posterior"):
        assert [case.fails for case in comparisons(sb.theorem(id), world)] == [False]
        assert [case.fails for case in comparisons(sb.theorem(id), on_the_average)] == [True]


def test_a_failure_probability_in_the_conclusion_is_kept():
    world = World(learners.alarm(1), equal_chances(2), 8)  # only 9 samples in 256 can move
    claim = mine(uniform_remove(0, failure="9/256"), hypothesis(beta(m)))
    assert {case.fails for case in comparisons(claim, world)} == {False}


def test_cases_that_differ_only_in_their_event_are_all_tried():
    world = World(learners.alarm(1), equal_chances(2), 8)
    tail = sb.Tail(0, threshold=beta(m), error="loo", two_sided=True)
    claim = mine(tail, uniform_remove(beta(m), failure="failure"))
    assert {case.fails for case in comparisons(claim, world)} == {False, True}


@pytest.mark.parametrize(
    ("id", "costly"),
    [
        ("EEP05:thm16-emp-bagging", False), ("EEP05:thm17-loo-bagging", False),
        ("EEP05:thm17-emp-bagging", True), ("PRMR02:thm2.2", True),
    ],
)  # fmt: skip
def test_a_loose_bound_still_needs_its_stability(id, costly):
    def stable(amount):
        return amount.replace(BaggingSum, lambda *_: sp.S.Zero).subs(beta(m), 0)

    false = variant(sb.theorem(id), conclusion=sb.theorem(id).conclusion.mapped(stable))
    assert any(case.fails for world in overfitting(costly) for case in comparisons(false, world))
