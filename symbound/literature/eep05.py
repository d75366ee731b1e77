"""Elisseeff, Evgeniou and Pontil 2005, sections 2 and 3: deterministic and randomised learners."""

from functools import partial
from typing import Any

from sympy import Expr, exp, expand, log

from symbound.expressions.building import sqrt
from symbound.literature import eep05_errata as errata
from symbound.literature.methods import Family, NearestNeighbours, Regularised
from symbound.literature.patterns import (
    DETERMINISTIC_REFITS,
    RANDOMISED_REFITS,
    hypothesis,
    pointwise,
    uniform_remove,
    uniform_remove_as_device,
)
from symbound.literature.sources import EEP05, PRINT_SEEN
from symbound.losses import zero_one
from symbound.symbols import M, Q, T, beta, delta, epsilon, k, kappa, lam, m, rho, sigma
from symbound.theory.assumption import Assumption
from symbound.theory.facts.claims import Gap, Inequality, SecondMoment
from symbound.theory.facts.properties import BoundedLoss, SecondRemoval, SeedInfluence, Symmetric
from symbound.theory.prose import Phrase
from symbound.theory.search.theorem import Theorem

entry = partial(Theorem, source=EEP05, consulted=PRINT_SEEN)
bounded = BoundedLoss(M)

# With k points or fewer the stability k/m is at least 1, which holds for any classifier.
enough_neighbours = Assumption(k < m, waived_in_small_bags=True)

# --- Section 2: deterministic algorithms ---

def1 = entry(
    "EEP05:def1",
    title="Hypothesis stability",
    location="Definition 1",
    premises=[],
    conclusion=hypothesis(beta(m)),
)

thm2 = entry(
    "EEP05:thm2",
    title="Leave-one-out bound from hypothesis stability",
    location="Theorem 2, eq. 1",
    premises=[hypothesis(beta(m), index="mean", refit=DETERMINISTIC_REFITS), Symmetric(), bounded],
    conclusion=Gap(sqrt((M**2 + 6 * M * m * beta(m)) / (2 * m * delta)), error="loo"),
)

ex1 = entry(
    "EEP05:ex1",
    title="Hypothesis stability of nearest neighbours",
    location="Example 1",
    premises=[NearestNeighbours(k)],
    conditions=[enough_neighbours],
    conclusion=hypothesis(k / m, loss=zero_one()),
    auxiliary=True,
)

def3 = entry(
    "EEP05:def3",
    title="Pointwise hypothesis stability",
    location="Definition 3",
    premises=[],
    conclusion=pointwise(beta(m)),
)

thm4 = entry(
    "EEP05:thm4",
    title="Training-error bound from pointwise stability",
    location="Theorem 4, eq. 2",
    premises=[pointwise(beta(m), index="mean"), Symmetric(), bounded],
    conclusion=Gap(sqrt((M**2 + 12 * M * m * beta(m)) / (2 * m * delta)), error="emp"),
)

eq3 = entry(
    "EEP05:eq3",
    title="Theorem 2 for several algorithms at once",
    location="eq. 3",
    premises=[*thm2.premises, Family(Q)],
    conclusion=Gap(thm2.term.xreplace({delta: delta / Q}), error="loo"),
    notes=(
        "The paper gives each algorithm its own stability; `beta` is the largest. The method "
        "union_bound does the same for any bound."
    ),
)

def5 = entry(
    "EEP05:def5",
    title="Uniform stability",
    location="Definition 5, eq. 4",
    premises=[],
    conclusion=uniform_remove(beta(m)),
    errata=[errata.UNIFORM_IS_NOT_POINTWISE],
)

_deviation = (4 * m * beta(m) + M) * sqrt(log(1 / delta) / (2 * m))

thm6_emp = entry(
    "EEP05:thm6-emp",
    title="Training-error bound from uniform stability",
    location="Theorem 6, eq. 5",
    premises=[uniform_remove_as_device(beta(m)), bounded],
    conclusion=Gap(2 * beta(m) + _deviation, error="emp"),
    notes="The paper assumes symmetry throughout section 2. This bound does not need it.",
)

thm6_loo = entry(
    "EEP05:thm6-loo",
    title="Leave-one-out bound from uniform stability",
    location="Theorem 6, eq. 6",
    premises=[uniform_remove(beta(m)), Symmetric(), bounded],
    conclusion=Gap(beta(m) + _deviation, error="loo"),
)

ex2 = entry(
    "EEP05:ex2",
    title="Uniform stability of regularisation, with the losses summed",
    location="Example 2",
    premises=[Regularised(lam, sigma, kappa, objective="sum")],
    conclusion=uniform_remove(sigma * kappa**2 / (2 * lam), of="prediction"),
    notes="The paper gives only the order `1/lam`. At a fixed `lam` it does not fall with `m`.",
    auxiliary=True,
)

# --- Section 3: randomised algorithms ---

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
)

thm9 = entry(
    "EEP05:thm9",
    title="Leave-one-out bound from random hypothesis stability",
    location="Theorem 9, eq. 10",
    premises=lemma8.premises,
    conclusion=Gap(sqrt(_second_moment / delta), error="loo"),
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
)

thm12 = entry(
    "EEP05:thm12",
    title="Training-error bound from random pointwise stability",
    location="Theorem 12, eq. 13",
    premises=lemma11.premises,
    conclusion=Gap(thm9.term, error="emp"),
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

thm14 = entry(
    "EEP05:thm14",
    title="McDiarmid's bounded difference inequality",
    location="Theorem 14, eq. 15 and 16",
    premises=[SeedInfluence(T, rho)],
    conditions=[rho > 0],
    conclusion=Inequality(
        exp(-2 * epsilon**2 / (T * rho**2)),
        Phrase("P[G - E G >= epsilon]", r"\mathbb{P}[G - \mathbb{E}\,G \ge \varepsilon]"),
    ),
    notes=(
        "G is the loss at one point, or any function of independent parts. The paper lets each "
        "part have its own bound; take `rho` as the root mean square of those."
    ),
)


def _theorem15(item: str, equation: int, bias: Expr, spread: Expr, **rest: Any) -> Theorem:
    deviation = ((M + spread) / sqrt(2 * m) + sqrt(2 * T) * rho) * sqrt(log(2 / delta))
    error = item.split("-")[0]
    if error == "emp":
        premises: list[Any] = [uniform_remove_as_device(beta(m), seed="mean")]
    else:
        premises = [uniform_remove(beta(m), seed="mean"), SecondRemoval(beta(m - 1))]
    return entry(
        f"EEP05:thm15-{item}",
        location=f"Theorem 15, eq. {equation}",
        premises=[*premises, SeedInfluence(T, rho), bounded],
        conclusion=Gap(bias + deviation, error=error),
        **rest,
    )


thm15_emp = _theorem15(
    "emp", 17, 2 * beta(m), 4 * m * beta(m),
    title="Training-error bound from random uniform stability",
)  # fmt: skip

thm15_loo = _theorem15(
    "loo", 18, beta(m), 2 * m * beta(m - 1) + 2 * m * beta(m),
    title="Leave-one-out bound from random uniform stability",
    conditions=[m >= 2],
    notes=(
        "The paper calls `beta(m - 1)` the stability on `m - 1` points. Here it is a second "
        "removal under the same seed, not a fresh run on fewer points."
    ),
)  # fmt: skip

thm15_loo_simple = _theorem15(
    "loo-simple", 19, beta(m), 4 * m * beta(m - 1),
    title="Eq. 18 with the larger stability in both places",
    conditions=[m >= 2, beta(m - 1) >= beta(m)],
    notes=thm15_loo.notes,
)  # fmt: skip

THEOREMS = (
    def1, thm2, ex1, def3, thm4, eq3, def5, thm6_emp, thm6_loo, ex2,
    def7, lemma8, thm9, def10, lemma11, thm12, def13, thm14, thm15_emp, thm15_loo, thm15_loo_simple,
)  # fmt: skip
