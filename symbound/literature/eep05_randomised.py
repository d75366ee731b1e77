"""Elisseeff, Evgeniou and Pontil 2005, section 3: randomised algorithms."""

from sympy import exp, expand, log

from symbound.expressions.building import sqrt
from symbound.literature.eep05 import bounded, entry
from symbound.literature.patterns import (
    RANDOMISED_REFITS,
    hypothesis,
    pointwise,
    uniform_remove,
    uniform_remove_any_refit,
)
from symbound.symbols import M, T, beta, delta, epsilon, m, rho
from symbound.theory.facts.claims import Gap, Inequality, SecondMoment
from symbound.theory.facts.properties import SecondRemoval, SeedInfluence
from symbound.theory.prose import Phrase

_random_hypothesis = hypothesis(
    beta(m), seed="mean_absolute", index="mean", refit=RANDOMISED_REFITS
)
_random_pointwise = pointwise(beta(m), seed="mean_absolute", index="mean")
_second_moment = (2 * M**2 + 12 * M * m * beta(m)) / m

def7 = entry(
    "EEP05:def7",
    title="Random hypothesis stability",
    location="Definition 7, eq. 7",
    premises=[],
    conclusion=hypothesis(beta(m), seed="mean_absolute"),
)

lemma8 = entry(
    "EEP05:lemma8",
    title="Second moment of the leave-one-out gap",
    location="Lemma 8, eq. 8",
    premises=[_random_hypothesis, bounded],
    conclusion=SecondMoment(expand(_second_moment, deep=False), error="loo"),
    notes="The paper states it for a fixed seed. This is its mean over the seed.",
    adapted="it is averaged over the seed",
)

thm9 = entry(
    "EEP05:thm9",
    title="Leave-one-out bound from random hypothesis stability",
    location="Theorem 9, eq. 10",
    premises=lemma8.premises,
    conclusion=Gap(sqrt(_second_moment / delta), error="loo"),
    both_sides=True,
)

def10 = entry(
    "EEP05:def10",
    title="Random pointwise hypothesis stability",
    location="Definition 10, eq. 11",
    premises=[],
    conclusion=pointwise(beta(m), seed="mean_absolute"),
)

lemma11 = entry(
    "EEP05:lemma11",
    title="Second moment of the training gap",
    location="Lemma 11, eq. 12",
    premises=[_random_pointwise, bounded],
    conclusion=SecondMoment(lemma8.term, error="emp"),
    notes=lemma8.notes,
    adapted=lemma8.adapted,
)

thm12 = entry(
    "EEP05:thm12",
    title="Training-error bound from random pointwise stability",
    location="Theorem 12, eq. 13",
    premises=lemma11.premises,
    conclusion=Gap(thm9.term, error="emp"),
    both_sides=True,
)

def13 = entry(
    "EEP05:def13",
    title="Uniform stability of a randomised algorithm",
    location="Definition 13, eq. 14",
    premises=[],
    conclusion=uniform_remove(beta(m), seed="mean"),
    notes=(
        "The mean over the seed is inside the absolute value, so this implies neither Definition 7 "
        "nor Definition 10."
    ),
)

DEVIATION_TAIL = Phrase("P[G - E G >= epsilon]", r"\mathbb{P}[G - \mathbb{E}\,G \ge \varepsilon]")

thm14 = entry(
    "EEP05:thm14",
    title="McDiarmid's bounded difference inequality",
    location="Theorem 14, eq. 15 and 16",
    premises=[SeedInfluence(T, rho)],
    conditions=[rho > 0],
    conclusion=Inequality(
        exp(-2 * epsilon**2 / (T * rho**2)),
        DEVIATION_TAIL,
        legend="`G` is the loss at one point for one sample, as a function of the seed",
    ),
    notes=(
        "`G` is the loss at one point, or any function of independent parts. The paper lets each "
        "part have its own bound; take `rho` as the root mean square of those."
    ),
)

thm15_emp = entry(
    "EEP05:thm15-emp",
    title="Training-error bound from random uniform stability",
    location="Theorem 15, eq. 17",
    premises=[uniform_remove_any_refit(beta(m), seed="mean"), SeedInfluence(T, rho), bounded],
    conclusion=Gap(
        2 * beta(m)
        + ((M + 4 * m * beta(m)) / sqrt(2 * m) + sqrt(2 * T) * rho) * sqrt(log(2 / delta)),
        error="emp",
    ),
)

thm15_loo = entry(
    "EEP05:thm15-loo",
    title="Leave-one-out bound from random uniform stability",
    location="Theorem 15, eq. 18",
    premises=[
        uniform_remove(beta(m), seed="mean"),
        SecondRemoval(beta(m - 1)),
        SeedInfluence(T, rho),
        bounded,
    ],
    conditions=[m >= 2],
    conclusion=Gap(
        beta(m)
        + ((M + 2 * m * beta(m - 1) + 2 * m * beta(m)) / sqrt(2 * m) + sqrt(2 * T) * rho)
        * sqrt(log(2 / delta)),
        error="loo",
    ),
    notes=(
        "The paper calls `beta(m - 1)` the stability on `m - 1` points. Here it is a second "
        "removal under the same seed, not a fresh run on fewer points."
    ),
    adapted="the stability on one point fewer is that of a second removal under the same seed",
)

thm15_loo_simple = entry(
    "EEP05:thm15-loo-simple",
    title="Eq. 18 with the larger stability in both places",
    location="Theorem 15, eq. 19",
    premises=thm15_loo.premises,
    conditions=[m >= 2, beta(m - 1) >= beta(m)],
    conclusion=Gap(
        beta(m)
        + ((M + 4 * m * beta(m - 1)) / sqrt(2 * m) + sqrt(2 * T) * rho) * sqrt(log(2 / delta)),
        error="loo",
    ),
    notes=thm15_loo.notes,
    adapted=thm15_loo.adapted,
)

THEOREMS = (
    def7, lemma8, thm9, def10, lemma11, thm12, def13, thm14, thm15_emp, thm15_loo, thm15_loo_simple,
)  # fmt: skip
