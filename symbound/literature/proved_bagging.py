"""Further results on ensembles. The manual proves them, and claims no novelty."""

from sympy import E, Expr, log

from symbound.expressions import BaggingSum
from symbound.expressions.building import sqrt
from symbound.literature.eep05_bagging import (
    BOTH_PERTURBATIONS,
    OF_THE_VOTE,
    j,
    lipschitz,
    subbagging,
)
from symbound.literature.methods import FixedSubsets, ReducedLeverage
from symbound.literature.patterns import base_stability, ensemble_stability, uniform_replace
from symbound.literature.proved_general import bounded, cantelli_deviation, entry
from symbound.literature.sbw24 import C, any_bounded_base
from symbound.losses import zero_one
from symbound.symbols import B, M, T, W, alpha, delta, gamma, k, m, p, symbol
from symbound.theory.facts.claims import Gap, Inequality
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import (
    Classifier,
    InfinitelyManyMembers,
    Lipschitz,
    Members,
    RandomBags,
)
from symbound.theory.prose import Phrase
from symbound.theory.tags import SAME

overlap, draws, C1 = map(symbol, ("overlap", "draws", "C1"))

# --- Subbagging, given the subsets ---

stable_base = Base(uniform_replace(alpha(m), of="prediction"))


def _given_subsets(usage: Expr, chance: Expr) -> Expr:
    """McDiarmid's bound on the gap for given subsets, which fails with probability ``chance``.

    ``usage`` bounds the sum, over the points, of the squared share of subsets that hold each.
    """
    mean = B * alpha(p) * p / m
    squares = M**2 / m + 4 * M * mean + 4 * (B * alpha(p)) ** 2 * usage
    return mean + sqrt(squares * log(1 / chance) / 2)


fixed_subsets = entry(
    "symbound:fixed-subsets",
    known_as="Fixed-subsets bound",
    title="Training-error bound for an average over fixed subsets",
    premises=[FixedSubsets(p, T, overlap), stable_base, Lipschitz(B), bounded],
    conditions=[p <= m],
    conclusion=Gap(_given_subsets(overlap * p / T, delta), error="emp"),
)

_likely_usage = (sqrt(p / T + (T - 1) * p**2 / (T * m)) + sqrt(p * log(2 / delta) / T)) ** 2

random_subsets = entry(
    "symbound:random-subsets",
    known_as="Random-subsets bound",
    title="Training-error bound for an average over random subsets",
    premises=[subbagging, Members(T), stable_base, Lipschitz(B), bounded],
    conditions=[p <= m],
    conclusion=Gap(_given_subsets(_likely_usage, delta / 2), error="emp"),
    notes=(
        "This settles variant 2 of PRMR02: with `T = m/p` random subsets and `p*alpha(p)` bounded, "
        "the gap is of order `1/sqrt(m)`. It needs no range of the predictions."
    ),
)

OVERLAP_TAIL = Phrase("P[some point is in k subsets or more]", r"\mathbb{P}[\max_i n_i \ge k]")

most_shared = entry(
    "symbound:overlap",
    known_as="Overlap lemma",
    title="How many random subsets share one point",
    premises=[subbagging, Members(T)],
    conditions=[p <= m],
    conclusion=Inequality(
        m * (E * T * p / (k * m)) ** k,
        OVERLAP_TAIL,
        legend="`n_i` is the number of bags that hold point `i`",
    ),
    notes=(
        "At a fixed `p` and `T = m/p`, the largest count grows like `log(m)/log(log(m))`. So "
        "counting the affected members cannot give the stability of order `1/m` that PRMR02 sought."
    ),
)

unused_points = entry(
    "symbound:unused-points",
    known_as="Unused-points bound",
    title="Training-error bound for a small ensemble of any learner",
    premises=[subbagging, Members(T), bounded],
    conditions=[p <= m],
    conclusion=Gap(M * p * T / m + M * sqrt(log(1 / delta) / (2 * m)), error="emp"),
    notes="The points that no member sees are a hold-out set. So a fixed `T` can converge.",
)

# --- Other bootstraps ---

duplicates = entry(
    "symbound:duplicates",
    known_as="Duplicates lemma",
    title="Uniform stability of bagging that keeps duplicates",
    premises=[
        RandomBags(draws, scheme="copies"),
        lipschitz,
        Base(uniform_replace(alpha(m), of="prediction", seed="mean_absolute")),
    ],
    conclusion=uniform_replace(B * alpha(draws) * draws / m, of=SAME, seed="mean_absolute"),
    notes=(
        "The base's stability must hold on samples with repeats. There is no factor 0.632, and no "
        "leave-one-out form."
    ),
    auxiliary=True,
)

any_draws = entry(
    "symbound:draws",
    known_as="Any-draws lemma",
    title="Propositions 4.1 and 4.3 of EEP05 for any number of draws",
    premises=[
        RandomBags(draws, scheme="draws"),
        lipschitz,
        base_stability(gamma(m), notion=("uniform", "hypothesis", "pointwise"), of="prediction"),
    ],
    conclusion=ensemble_stability(B * BaggingSum(gamma(j), j, m, draws), of=SAME),
    notes=BOTH_PERTURBATIONS,
    auxiliary=True,
)

any_draws_vote = entry(
    "symbound:draws-vote",
    known_as="Any-draws lemma for votes",
    title="Proposition 4.2 of EEP05 for any number of draws",
    premises=[
        RandomBags(draws, scheme="draws"),
        Base(Classifier()),
        base_stability(gamma(m), notion=("hypothesis", "pointwise"), of="loss", loss=zero_one()),
    ],
    conclusion=ensemble_stability(2 * BaggingSum(gamma(j), j, m, draws), of="prediction"),
    notes=OF_THE_VOTE,
    auxiliary=True,
)

# --- The out-of-bag error ---

out_of_bag = entry(
    "symbound:out-of-bag",
    known_as="Out-of-bag bound",
    title="Out-of-bag bound for an infinite ensemble of any bounded learner",
    premises=[
        InfinitelyManyMembers(),
        *any_bounded_base,
        ReducedLeverage(C1),
        Lipschitz(B),
        bounded,
    ],
    conclusion=Gap(
        B * W * C + cantelli_deviation(M**2 / (4 * m) + (m - 1) * (B * W * C1) ** 2 / m),
        error="loo",
        refit="fresh_bags",
    ),
    notes=(
        "For bags that hold a fixed share of the points it is of order `1/sqrt(m)`, where Theorem "
        "2 of EEP05 gives `m^(-1/4)` from the same facts."
    ),
)

THEOREMS = (
    fixed_subsets, random_subsets, most_shared, unused_points,
    duplicates, any_draws, any_draws_vote, out_of_bag,
)  # fmt: skip
