"""Elisseeff, Evgeniou and Pontil 2005, sections 4.1 and 4.2: the stability of an ensemble.

Each proposition takes the stability ``gamma`` of a base learner to that of its ensemble. Removing
a point changes only the members whose bags hold it, so each formula is the chance of that times
``gamma`` at the size of the bag. For regression, ``B`` turns that into a change of the loss. For
classification, a vote moves by 2 exactly when its 0-1 loss moves by 1.
"""

from sympy import Dummy

from symbound.expressions import BaggingSum
from symbound.literature import eep05_errata as errata
from symbound.literature.eep05 import enough_neighbours, entry, ex2
from symbound.literature.methods import NearestNeighbours, Regularised
from symbound.literature.patterns import (
    base_stability,
    ensemble_stability,
    hypothesis,
    uniform_remove,
)
from symbound.losses import zero_one
from symbound.symbols import B, gamma, k, kappa, lam, m, p, sigma
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import Classifier, Lipschitz, RandomBags
from symbound.theory.tags import SAME

j = Dummy("j", integer=True, positive=True)

# The paper's sum over k of k*gamma(k)/m * P[d(r) = k], for the number d(r) of distinct points.
bagged_gamma = BaggingSum(gamma(j), j, m)

bagging = RandomBags(m, scheme="bootstrap")
subbagging = RandomBags(p, scheme="subsample")

# The prediction is a 1-Lipschitz function of itself, so one statement gives both stabilities.
lipschitz = Lipschitz(B, of=("loss", "prediction"))

BOTH_PERTURBATIONS = (
    "The proof serves removal and replacement alike, and the ensemble has the kind of stability "
    "that its base has."
)
_L1 = (
    "The paper measures the base's stability in the l1 loss, by which its proofs evidently mean "
    "the distance between predictions."
)
_ROUGHLY = (
    "The paper's `0.632*gamma(0.632*m)` for the sum is, as it says, approximate. It can lie below "
    "the sum: for `gamma = 1` that is `1 - (1 - 1/m)^m`, which is above 0.632 for every `m`."
)
OF_THE_VOTE = (
    "EEP05 concludes for the l1 loss. That follows from this stability of the average vote, as "
    "does the stability of any other Lipschitz loss."
)
_SYMMETRY = "The paper asks for a symmetric base, which the proof does not need."

_FOR_PREDICTIONS = "it takes the stability of predictions, under removal or replacement"
_FOR_THE_VOTE = "it gives the stability of the average vote, under removal or replacement"
_ANY_BASE = ", and the base learner need not be symmetric"

# --- Section 4.1: bagging ---

prop4_1 = entry(
    "EEP05:prop4.1",
    title="Hypothesis and pointwise stability of bagging",
    location="Proposition 4.1",
    premises=[
        bagging,
        lipschitz,
        base_stability(gamma(m), notion=("hypothesis", "pointwise"), of="prediction"),
    ],
    conclusion=ensemble_stability(B * bagged_gamma, of=SAME),
    notes=f"{BOTH_PERTURBATIONS} {_L1} {_ROUGHLY}",
    adapted=_FOR_PREDICTIONS,
)

prop4_2 = entry(
    "EEP05:prop4.2",
    title="Hypothesis and pointwise stability of bagged classifiers",
    location="Proposition 4.2",
    premises=[
        bagging,
        Base(Classifier()),
        base_stability(gamma(m), notion=("hypothesis", "pointwise"), of="loss", loss=zero_one()),
    ],
    conclusion=ensemble_stability(2 * bagged_gamma, of="prediction"),
    notes=OF_THE_VOTE,
    adapted=_FOR_THE_VOTE,
)

ex5 = entry(
    "EEP05:ex5",
    title="Hypothesis stability of bagged nearest neighbours",
    location="Example 5",
    premises=[bagging, Base(NearestNeighbours(k)), Base(Classifier())],
    conditions=[enough_neighbours],
    conclusion=hypothesis(2 * k / m, of="prediction", seed="mean_absolute"),
    notes=(
        "The factor 2 is the scale of the vote: in the Gibbs loss this is `k/m`, as without "
        "bagging."
    ),
    errata=[errata.BAGGED_NEIGHBOURS],
    corollary_of=(("EEP05:ex1",), "EEP05:prop4.2"),
)

prop4_3 = entry(
    "EEP05:prop4.3",
    title="Uniform stability of bagging",
    location="Proposition 4.3, eq. 22",
    premises=[bagging, lipschitz, base_stability(gamma(m), notion=("uniform",), of="prediction")],
    conclusion=ensemble_stability(B * bagged_gamma, of=SAME),
    notes=f"{BOTH_PERTURBATIONS} {_L1} {_ROUGHLY}",
    adapted=_FOR_PREDICTIONS,
)

ex6 = entry(
    "EEP05:ex6",
    title="Uniform stability of bagged regularisation",
    location="Example 6",
    premises=[bagging, Lipschitz(B), Base(Regularised(lam, sigma, kappa, objective="sum"))],
    conclusion=uniform_remove(B * (1 - (1 - 1 / m) ** m) * ex2.term, seed="mean_absolute"),
    notes=(
        "The paper says roughly `0.632/lam`; the exact factor is a little above 0.632. The gain "
        "comes only from the same `lam` regularising a smaller bag more strongly."
    ),
    corollary_of=(("EEP05:ex2",), "EEP05:prop4.3"),
    adapted="the example gives a rough value, and the exact constant is derived",
)

# --- Section 4.2: subbagging ---

prop4_4 = entry(
    "EEP05:prop4.4",
    title="Stability of subbagging",
    location="Proposition 4.4",
    premises=[
        subbagging,
        lipschitz,
        base_stability(gamma(m), notion=("uniform", "hypothesis", "pointwise"), of="prediction"),
    ],
    conditions=[p <= m],
    conclusion=ensemble_stability(B * gamma(p) * p / m, of=SAME),
    notes=f"{BOTH_PERTURBATIONS} {_L1} {_SYMMETRY}",
    adapted=_FOR_PREDICTIONS + _ANY_BASE,
)

prop4_5 = entry(
    "EEP05:prop4.5",
    title="Hypothesis and pointwise stability of subbagged classifiers",
    location="Proposition 4.5",
    premises=[
        subbagging,
        Base(Classifier()),
        base_stability(gamma(m), notion=("hypothesis", "pointwise"), of="loss", loss=zero_one()),
    ],
    conditions=[p <= m],
    conclusion=ensemble_stability(2 * gamma(p) * p / m, of="prediction"),
    notes=f"{OF_THE_VOTE} {_SYMMETRY}",
    adapted=_FOR_THE_VOTE + _ANY_BASE,
)

THEOREMS = (prop4_1, prop4_2, ex5, prop4_3, ex6, prop4_4, prop4_5)
