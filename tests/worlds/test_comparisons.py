"""One theorem in one chosen world."""

import dataclasses
from itertools import product

import sympy as sp
from flint import fmpq

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.literature.patterns import hypothesis, uniform_remove
from symbound.symbols import beta, m
from symbound.theory.assumption import EACH_SIZE, Assumption
from symbound.worlds import learners
from symbound.worlds.comparisons import comparisons
from symbound.worlds.counterexamples import variant
from symbound.worlds.finite_laws import equal_chances
from symbound.worlds.method_learners import gibbs_posterior
from symbound.worlds.solved_learners import Memoriser, seldom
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


def test_a_condition_up_to_a_size_must_hold_at_every_size():
    def verdicts(last):
        small = Assumption(EACH_SIZE <= 3, up_to=last)
        claim = sb.Theorem("me:mine", premises=[], conclusion=bound, conditions=[small])
        return [case.fails for case in comparisons(claim, world)]

    world = World(learners.memoriser(2), equal_chances(2), 4)
    bound = sb.Gap(0, error="emp", guarantee="expectation")
    assert (verdicts(m - 1), verdicts(m)) == ([True], [])


def test_a_world_with_too_many_sizes_to_visit_is_passed_over():
    def cases(size, bound, *conditions):
        gap = sb.Gap(bound, error="emp", guarantee="expectation")
        claim = variant(mine(gap, uniform_remove(beta(m))), conditions=conditions)
        return len(list(comparisons(claim, World(Memoriser(0, 1), (fmpq(1),), size))))

    j = sp.Symbol("j", integer=True, positive=True)
    each_size = Assumption(beta(EACH_SIZE) <= 1, up_to=m)
    for parts in [(BaggingSum(beta(j), j, m),), (sp.Sum(1 / j, (j, 1, m)),), (1, each_size)]:
        assert (cases(10, *parts), cases(10**6, *parts)) == (1, 0)


def test_a_two_sided_bound_must_cover_a_gap_below_zero():
    def fails(two_sided=False, **marks):
        gap = sb.Gap(0, error="emp", two_sided=two_sided)
        claim = sb.Theorem("me:mine", premises=[], conclusion=gap, **marks)
        return {case.fails for case in comparisons(claim, world)}

    world = World(learners.memoriser(4, seen=1, unseen=0), equal_chances(4), 2)
    assert fails() == {False}
    assert fails(two_sided=True) == fails(both_sides=True) == {True}


def test_the_bounded_base_lemmas_are_tried_at_every_seed():
    world = World(learners.flipped_memoriser(3), equal_chances(3), 2)
    rare = World(seldom(fmpq(1, 100)), (fmpq(1),), 2)
    for id, each in product(("bounded-base", "bounded-base-remove"), (world, rare)):
        assert [case.truth for case in comparisons(sb.theorem(f"symbound:{id}"), each)] == [1]
