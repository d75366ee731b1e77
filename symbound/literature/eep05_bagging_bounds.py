"""Elisseeff, Evgeniou and Pontil 2005, section 4.3: bounds on the gap of an ensemble.

Theorems 16 and 17 put the propositions of eep05_bagging into Theorems 9, 12 and 15, which is what
``corollary_of`` records. They differ from print in two ways, each with its erratum: the base is
stable in its predictions, not in the loss, and the last term of Theorem 17 has ``W`` for ``M``.
"""

from sympy import log

from symbound.expressions.building import sqrt
from symbound.literature import eep05_errata as errata
from symbound.literature.eep05 import bounded, entry
from symbound.literature.eep05_bagging import bagged_gamma, bagging, subbagging
from symbound.literature.patterns import hypothesis, pointwise, uniform_remove
from symbound.symbols import B, M, T, W, delta, gamma, m, p
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import Lipschitz, Members, PredictionRange, Symmetric

_hypothesis_stable_base = Base(hypothesis(gamma(m), of="prediction", seed="mean_absolute"))
_pointwise_stable_base = Base(pointwise(gamma(m), of="prediction", seed="mean_absolute"))
_uniformly_stable_base = Base(uniform_remove(gamma(m), of="prediction", seed="mean_absolute"))

_SUBBAGGING_PROPOSITIONS = ("EEP05:prop4.4", "EEP05:prop4.5")
_BAGGING_PROPOSITIONS = ("EEP05:prop4.1", "EEP05:prop4.2", "EEP05:prop4.3")

# --- Subbagging ---

thm16_loo = entry(
    "EEP05:thm16-loo",
    title="Leave-one-out bound for subbagging, from hypothesis stability",
    location="Theorem 16, eq. 23",
    premises=[subbagging, Lipschitz(B), _hypothesis_stable_base, bounded],
    conditions=[p <= m],
    conclusion=Gap(
        sqrt((2 * M**2 + 12 * M * B * p * gamma(p)) / (m * delta)), error="loo", refit="same_seed"
    ),
    errata=[errata.BASE_STABLE_IN_LOSS, errata.MAJORITY_VOTE],
    corollary_of=(_SUBBAGGING_PROPOSITIONS, "EEP05:thm9"),
    both_sides=True,
)

thm16_emp = entry(
    "EEP05:thm16-emp",
    title="Training-error bound for subbagging, from pointwise stability",
    location="Theorem 16, eq. 24",
    premises=[subbagging, Lipschitz(B), _pointwise_stable_base, bounded],
    conditions=[p <= m],
    conclusion=Gap(sqrt((2 * M**2 + 12 * M * B * p * gamma(p)) / (m * delta)), error="emp"),
    errata=[errata.BASE_STABLE_IN_LOSS, errata.MAJORITY_VOTE],
    corollary_of=(_SUBBAGGING_PROPOSITIONS, "EEP05:thm12"),
    both_sides=True,
)

_eq25 = B * p * gamma(p) / m + (
    (M + 4 * B * (m / (m - 1)) * p * gamma(p)) / sqrt(2 * m) + sqrt(2) * B * W / sqrt(T)
) * sqrt(log(2 / delta))

thm17_loo = entry(
    "EEP05:thm17-loo",
    title="Leave-one-out bound for subbagging, from uniform stability",
    location="Theorem 17, eq. 25",
    premises=[
        subbagging,
        Lipschitz(B),
        _uniformly_stable_base,
        Members(T),
        Base(PredictionRange(W)),
        Symmetric(),
        bounded,
    ],
    conditions=[p <= m, m >= 2],
    conclusion=Gap(_eq25, error="loo", refit="same_seed"),
    errata=[
        errata.BASE_STABLE_IN_LOSS,
        errata.loss_bound_for_range(printed=_eq25.xreplace({W: M})),
        errata.MISSING_BRACKETS,
    ],
    corollary_of=(_SUBBAGGING_PROPOSITIONS, "EEP05:thm15-loo-simple"),
)

_eq26 = 2 * B * p * gamma(p) / m + (
    (M + 4 * B * p * gamma(p)) / sqrt(2 * m) + sqrt(2) * B * W / sqrt(T)
) * sqrt(log(2 / delta))

thm17_emp = entry(
    "EEP05:thm17-emp",
    title="Training-error bound for subbagging, from uniform stability",
    location="Theorem 17, eq. 26",
    premises=[
        subbagging,
        Lipschitz(B),
        _uniformly_stable_base,
        Members(T),
        Base(PredictionRange(W)),
        bounded,
    ],
    conditions=[p <= m],
    conclusion=Gap(_eq26, error="emp"),
    errata=[
        errata.BASE_STABLE_IN_LOSS,
        errata.loss_bound_for_range(printed=_eq26.xreplace({W: M})),
    ],
    corollary_of=(_SUBBAGGING_PROPOSITIONS, "EEP05:thm15-emp"),
)

# --- Bagging: the same, with the bagging sum in place of p*gamma(p)/m (page 69) ---

thm16_loo_bagging = entry(
    "EEP05:thm16-loo-bagging",
    title="Leave-one-out bound for bagging, from hypothesis stability",
    location="Theorem 16, eq. 23, for bagging",
    premises=[bagging, Lipschitz(B), _hypothesis_stable_base, bounded],
    conclusion=Gap(
        sqrt((2 * M**2 + 12 * M * B * m * bagged_gamma) / (m * delta)),
        error="loo",
        refit="same_seed",
    ),
    errata=[errata.BASE_STABLE_IN_LOSS, errata.MAJORITY_VOTE],
    corollary_of=(_BAGGING_PROPOSITIONS, "EEP05:thm9"),
    both_sides=True,
)

thm16_emp_bagging = entry(
    "EEP05:thm16-emp-bagging",
    title="Training-error bound for bagging, from pointwise stability",
    location="Theorem 16, eq. 24, for bagging",
    premises=[bagging, Lipschitz(B), _pointwise_stable_base, bounded],
    conclusion=Gap(sqrt((2 * M**2 + 12 * M * B * m * bagged_gamma) / (m * delta)), error="emp"),
    errata=[errata.BASE_STABLE_IN_LOSS, errata.MAJORITY_VOTE],
    corollary_of=(_BAGGING_PROPOSITIONS, "EEP05:thm12"),
    both_sides=True,
)

_eq25_bagging = B * bagged_gamma + (
    (M + 4 * B * (m / (m - 1)) * m * bagged_gamma) / sqrt(2 * m) + sqrt(2) * B * W / sqrt(T)
) * sqrt(log(2 / delta))

thm17_loo_bagging = entry(
    "EEP05:thm17-loo-bagging",
    title="Leave-one-out bound for bagging, from uniform stability",
    location="Theorem 17, eq. 25, for bagging",
    premises=[
        bagging,
        Lipschitz(B),
        _uniformly_stable_base,
        Members(T),
        Base(PredictionRange(W)),
        Symmetric(),
        bounded,
    ],
    conditions=[m >= 2],
    conclusion=Gap(_eq25_bagging, error="loo", refit="same_seed"),
    errata=[
        errata.BASE_STABLE_IN_LOSS,
        errata.loss_bound_for_range(printed=_eq25_bagging.xreplace({W: M})),
        errata.MISSING_BRACKETS,
    ],
    corollary_of=(_BAGGING_PROPOSITIONS, "EEP05:thm15-loo-simple"),
)

_eq26_bagging = 2 * B * bagged_gamma + (
    (M + 4 * B * m * bagged_gamma) / sqrt(2 * m) + sqrt(2) * B * W / sqrt(T)
) * sqrt(log(2 / delta))

thm17_emp_bagging = entry(
    "EEP05:thm17-emp-bagging",
    title="Training-error bound for bagging, from uniform stability",
    location="Theorem 17, eq. 26, for bagging",
    premises=[
        bagging,
        Lipschitz(B),
        _uniformly_stable_base,
        Members(T),
        Base(PredictionRange(W)),
        bounded,
    ],
    conclusion=Gap(_eq26_bagging, error="emp"),
    errata=[
        errata.BASE_STABLE_IN_LOSS,
        errata.loss_bound_for_range(printed=_eq26_bagging.xreplace({W: M})),
    ],
    corollary_of=(_BAGGING_PROPOSITIONS, "EEP05:thm15-emp"),
)

THEOREMS = (
    thm16_loo, thm16_emp, thm17_loo, thm17_emp,
    thm16_loo_bagging, thm16_emp_bagging, thm17_loo_bagging, thm17_emp_bagging,
)  # fmt: skip
