"""Elisseeff, Evgeniou and Pontil 2005, section 2: deterministic algorithms.

The later sections are in eep05_randomised, eep05_bagging and eep05_bagging_bounds.
"""

from functools import partial

from sympy import log

from symbound.expressions.building import sqrt
from symbound.literature import eep05_errata as errata
from symbound.literature.citing import JMLR, PRINT_SEEN
from symbound.literature.methods import Family, NearestNeighbours, Regularised
from symbound.literature.patterns import (
    DETERMINISTIC_REFITS,
    hypothesis,
    pointwise,
    uniform_remove,
    uniform_remove_any_refit,
)
from symbound.losses import zero_one
from symbound.symbols import M, Q, beta, delta, k, kappa, lam, m, sigma
from symbound.theory.assumption import Assumption
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss, Symmetric
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source

EEP05 = Source(
    "EEP05",
    ("Elisseeff, Andre", "Evgeniou, Theodoros", "Pontil, Massimiliano"),
    "Stability of Randomized Learning Algorithms",
    2005, JMLR, volume="6", number="3", pages="55--79", kind="article",
)  # fmt: skip

entry = partial(Theorem, source=EEP05, consulted=PRINT_SEEN)
bounded = BoundedLoss(M)

# With k points or fewer the stability k/m is at least 1, which holds for any classifier.
enough_neighbours = Assumption(k < m, waived_in_small_bags=True)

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
    both_sides=True,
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
    both_sides=True,
)

eq3 = entry(
    "EEP05:eq3",
    known_as="Eq. 3",
    title="Theorem 2 for several algorithms at once",
    location="eq. 3",
    premises=[*thm2.premises, Family(Q)],
    conclusion=Gap(thm2.term.xreplace({delta: delta / Q}), error="loo"),
    notes=(
        "The paper gives each algorithm its own stability; `beta` is the largest. The method "
        "union_bound does the same for any bound."
    ),
    both_sides=True,
)

def5 = entry(
    "EEP05:def5",
    title="Uniform stability",
    location="Definition 5, eq. 4",
    premises=[],
    conclusion=uniform_remove(beta(m)),
    errata=[errata.UNIFORM_IS_NOT_POINTWISE],
)

thm6_emp = entry(
    "EEP05:thm6-emp",
    title="Training-error bound from uniform stability",
    location="Theorem 6, eq. 5",
    premises=[uniform_remove_any_refit(beta(m)), bounded],
    conclusion=Gap(
        2 * beta(m) + (4 * m * beta(m) + M) * sqrt(log(1 / delta) / (2 * m)), error="emp"
    ),
    notes="The paper assumes symmetry throughout section 2. This bound does not need it.",
    adapted="symmetry is not assumed",
)

thm6_loo = entry(
    "EEP05:thm6-loo",
    title="Leave-one-out bound from uniform stability",
    location="Theorem 6, eq. 6",
    premises=[uniform_remove(beta(m)), Symmetric(), bounded],
    conclusion=Gap(beta(m) + (4 * m * beta(m) + M) * sqrt(log(1 / delta) / (2 * m)), error="loo"),
)

ex2 = entry(
    "EEP05:ex2",
    title="Uniform stability of regularisation, with the losses summed",
    location="Example 2",
    premises=[Regularised(lam, sigma, kappa, objective="sum")],
    conclusion=uniform_remove(sigma * kappa**2 / (2 * lam), of="prediction"),
    notes="The paper gives only the order `1/lam`. At a fixed `lam` it does not fall with `m`.",
    auxiliary=True,
    adapted="the example gives only the order, and the constant is derived",
)

THEOREMS = (def1, thm2, ex1, def3, thm4, eq3, def5, thm6_emp, thm6_loo, ex2)
