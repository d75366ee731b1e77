"""Users' theorems in the search: none vanishes, and many together stay few chains."""

import random
from math import prod, sqrt

import pytest

import symbound as sb
from symbound.theory.search.chaining import MAX_RIVALS

UNIFORM = {"notion": "uniform", "of": "loss", "perturbation": "remove"}
LEARNER = sb.stable("1/m", **UNIFORM)


def moment(value="16*beta^2 + 2/m", **tags):
    conclusion = sb.SecondMoment(value, error="emp")
    return sb.Theorem(
        "Me:t", premises=sb.Stability("beta", **UNIFORM | tags), conclusion=conclusion
    )


def refinements(values, source="Me"):
    return [
        sb.Theorem(
            f"{source.format(number)}:t{number}",
            premises=sb.Stability("beta", **UNIFORM),
            conclusion=sb.Stability(value, **UNIFORM),
        )
        for number, value in enumerate(values)
    ]


def test_a_second_moment_gives_a_bound_by_markov_s_inequality():
    bound = sb.derive(LEARNER, theorems=moment())["Me:t"]
    assert bound.evaluate(m=100, delta=0.05) == pytest.approx(sqrt((0.0016 + 0.02) / 0.05))
    assert (bound.error, bound.predictor) == ("emp", "trained")
    assert "Markov's inequality" in " ".join(bound.explain().split())


def test_a_second_moment_from_a_stable_mean_is_about_the_mean():
    mine = moment(seed="mean")
    assert sb.derive(LEARNER, theorems=mine)["Me:t"].predictor == "trained"
    randomised = sb.stable("1/m", **UNIFORM, seed="mean")
    assert sb.derive(randomised, theorems=mine)["Me:t"].predictor == "seed_mean"


def test_a_second_moment_cannot_depend_on_the_confidence():
    assert "confidence level" in sb.derive(LEARNER, theorems=moment("beta*delta")).rejected["Me:t"]


def test_a_paper_s_own_use_of_its_lemma_is_not_doubled():
    assert "EEP05:thm9 states the bound" in sb.derive(LEARNER).rejected["EEP05:lemma8"]


@pytest.mark.parametrize(
    "algorithm", [LEARNER, "bagging(knn(k=3))", "subbagging(arbitrary(), T=inf)", "private(1)"]
)
def test_every_theorem_is_used_or_has_a_reason(algorithm):
    unwanted = sb.Theorem("Me:w", premises=sb.Symmetric(), conclusion=sb.SecondRemoval(9))
    mine = [moment(), unwanted, *refinements(["2*beta"], "You")]
    found = sb.derive(algorithm, theorems=mine)
    used = {theorem.id for bound in found for theorem in bound.theorems}
    assert used | found.rejected.keys() == {theorem.id for theorem in (*sb.catalogue, *mine)}
    assert all(found.rejected.values())


def test_a_hundred_weaker_stabilities_add_nothing():
    mine = refinements(f"beta + {number}/m^2" for number in range(1, 101))
    assert len(sb.derive(LEARNER, theorems=mine)) == len(sb.derive(LEARNER))


def test_of_many_stronger_stabilities_the_best_chain_is_kept():
    divisors = random.Random(0).sample(range(2, 32), 30)
    found = sb.derive(LEARNER, theorems=refinements(f"beta/{each}" for each in divisors))
    best = found.best(guarantee="expectation", m=2)
    assert best.evaluate(m=2) == pytest.approx(1 / prod(divisors), rel=1e-12, abs=0)
    assert found["EEP05:thm6-emp"].expr == sb.derive(LEARNER)["EEP05:thm6-emp"].expr
    assert len(found) <= 3 * len(sb.derive(LEARNER))


def test_stabilities_that_cannot_be_compared_are_limited_in_number():
    mine = refinements([f"c{number}*beta" for number in range(100)], source="S{}")
    found = sb.derive(LEARNER, theorems=mine, sources="PRMR02")
    assert len(found.chains("PRMR02:thm2.1")) == 1 + MAX_RIVALS
    assert f"keeps {MAX_RIVALS} refinements" in found.rejected["S99:t99"]


def test_a_theorem_whose_next_step_fails_says_so():
    assert "k < j" in sb.derive(sb.bagging(sb.knn(3))).rejected["DW79:knn"]
