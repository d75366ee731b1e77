"""What an Inequality bounds is found by its declaration, and measured exactly."""

from itertools import combinations
from math import comb

import pytest
import sympy as sp
from scipy.optimize import linprog

from symbound.literature.sbw24 import ShareMoved
from symbound.symbols import epsilon
from symbound.theory.prose import Phrase
from symbound.worlds import learners
from symbound.worlds.ensembles import subbagged
from symbound.worlds.finite_laws import equal_chances
from symbound.worlds.named_quantities import _largest_move, measure
from symbound.worlds.valuation import Valuation
from symbound.worlds.world import Unmeasurable, World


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


def subbagged_mean():
    """Leaving out a lone bit moves it by 1/3, and leaving out either other bit by 1/6."""
    return World(subbagged(learners.average((0, 1)), 1), equal_chances(2), 3)


@pytest.mark.parametrize(("times", "share"), [(1, "1"), (2, "1/3"), (4, "0")])
def test_the_share_that_moves_is_measured_at_its_own_threshold(times, share):
    valuation = Valuation({epsilon: sp.Rational(1, 10)})
    measured, _ = measure(ShareMoved(times * epsilon), subbagged_mean(), valuation)
    assert str(measured) == share


def test_a_phrase_that_only_reads_like_a_quantity_is_not_measured():
    lookalike = Phrase(str(ShareMoved(epsilon)), sp.latex(ShareMoved(epsilon)))
    with pytest.raises(Unmeasurable):
        measure(lookalike, subbagged_mean(), Valuation({epsilon: sp.Rational(1, 10)}))
