"""The bounds that come closest to ``proved_limits``. The manual proves them, and claims no novelty.

Three of them suit three ranges of delta: the variance bound the largest, then the mixed bound, and
then the sub-gamma bound. Each is written once here, and takes the stability of its case.
"""

from functools import partial

from sympy import Expr, Le, Min, S, log, pi

from symbound.expressions.building import sqrt
from symbound.literature import bfgt20, dw79, hrs16, proved_general
from symbound.literature.be02 import SEED_MEAN
from symbound.literature.eep05_bagging import bagging, subbagging
from symbound.literature.methods import FixedSubsets, NearestNeighbours
from symbound.literature.patterns import hypothesis, uniform_remove, uniform_replace
from symbound.literature.proved_bagging import draws, overlap, stable_base
from symbound.literature.proved_general import bounded, cantelli_deviation
from symbound.losses import zero_one
from symbound.symbols import B, M, T, W, alpha, beta, delta, k, m, p, rho
from symbound.theory.assumption import EACH_SIZE, Assumption
from symbound.theory.facts.claims import Gap, SecondMoment
from symbound.theory.facts.properties import (
    Lipschitz,
    Members,
    PredictionRange,
    RandomBags,
    SeedInfluence,
)
from symbound.theory.tags import SAME

entry = partial(proved_general.entry, edition=2)

# --- Uniform stability ---
# The replace-one stability is ``times`` the given one, and the seed adds the variance ``noise``.


def _variance(mean_square_change: Expr) -> Expr:
    return (m + 1) * (M**2 + m * mean_square_change) / (4 * m**2)


def _by_variance(stability: Expr, times: int = 1, noise: Expr = S.Zero) -> Expr:
    return stability + cantelli_deviation(_variance((times * stability) ** 2) + noise)


def _mixed(stability: Expr, times: int = 1, noise: Expr = S.Zero) -> Expr:
    spread = M**2 / (2 * m) + 2 * noise
    return stability * (1 + times * cantelli_deviation(S.Half)) + sqrt(spread * log(1 / delta))


def _sub_gamma(stability: Expr, times: int = 1, noise: Expr = S.Zero) -> Expr:
    spread = M**2 / (2 * m) + 2 * noise + 8 * (times * stability) ** 2
    offset = 2 * times - 1  # 3 against the leave-one-out error, which costs one removal more
    return stability * (offset + 2 * times * log(1 / delta)) + sqrt(spread * log(1 / delta))


_replace, _noise = proved_general.cantelli.premises, T * rho**2
_replace_one_run = proved_general.cantelli_random.premises
_remove = [uniform_remove(beta(m)), bounded]
_remove_one_run = [uniform_remove(beta(m), seed="mean"), SeedInfluence(T, rho), bounded]

variance = entry(
    "symbound:variance",
    known_as="Variance bound",
    title="Training-error bound from the sharp variance under uniform stability",
    premises=_replace,
    conclusion=Gap(_by_variance(beta(m)), error="emp", predictor=SAME),
    notes=SEED_MEAN,
)

mixed = entry(
    "symbound:mixed",
    known_as="Mixed bound",
    title="Hoeffding's bound for a fixed predictor, plus a variance term for the stability",
    premises=_replace,
    conclusion=Gap(_mixed(beta(m)), error="emp", predictor=SAME),
    notes=SEED_MEAN,
)

sub_gamma = entry(
    "symbound:sub-gamma",
    known_as="Sub-gamma bound",
    title="Exponential training-error bound in which the stability has no factor in `m`",
    premises=_replace,
    conclusion=Gap(_sub_gamma(beta(m)), error="emp", predictor=SAME),
    notes=SEED_MEAN,
)

moment_uniform = entry(
    "symbound:moment-uniform",
    known_as="Uniform moment lemma",
    title="Second moment of the training gap under uniform stability",
    premises=[uniform_replace(beta(m)), bounded],
    conclusion=SecondMoment((beta(m) + sqrt(_variance(beta(m) ** 2))) ** 2, error="emp"),
)

variance_random = entry(
    "symbound:variance-random",
    known_as="One-run variance bound",
    title="The sharp variance bound for one run of a randomised algorithm",
    premises=_replace_one_run,
    conclusion=Gap(_by_variance(beta(m), 1, _noise), error="emp"),
)

mixed_random = entry(
    "symbound:mixed-random",
    known_as="One-run mixed bound",
    title="The mixed bound for one run of a randomised algorithm",
    premises=_replace_one_run,
    conclusion=Gap(_mixed(beta(m), 1, _noise), error="emp"),
)

sub_gamma_random = entry(
    "symbound:sub-gamma-random",
    known_as="One-run sub-gamma bound",
    title="The sub-gamma bound for one run of a randomised algorithm",
    premises=_replace_one_run,
    conclusion=Gap(_sub_gamma(beta(m), 1, _noise), error="emp"),
)

variance_loo = entry(
    "symbound:variance-loo",
    known_as="Leave-one-out variance bound",
    title="The sharp variance bound against the leave-one-out error",
    premises=_remove,
    conclusion=Gap(_by_variance(beta(m), 2), error="loo"),
)

mixed_loo = entry(
    "symbound:mixed-loo",
    known_as="Leave-one-out mixed bound",
    title="The mixed bound against the leave-one-out error",
    premises=_remove,
    conclusion=Gap(_mixed(beta(m), 2), error="loo"),
)

sub_gamma_loo = entry(
    "symbound:sub-gamma-loo",
    known_as="Leave-one-out sub-gamma bound",
    title="The sub-gamma bound against the leave-one-out error",
    premises=_remove,
    conclusion=Gap(_sub_gamma(beta(m), 2), error="loo"),
)

variance_loo_random = entry(
    "symbound:variance-loo-random",
    known_as="One-run leave-one-out variance bound",
    title="The sharp variance bound for one run, against the leave-one-out error",
    premises=_remove_one_run,
    conclusion=Gap(_by_variance(beta(m), 2, _noise), error="loo"),
)

mixed_loo_random = entry(
    "symbound:mixed-loo-random",
    known_as="One-run leave-one-out mixed bound",
    title="The mixed bound for one run, against the leave-one-out error",
    premises=_remove_one_run,
    conclusion=Gap(_mixed(beta(m), 2, _noise), error="loo"),
)

sub_gamma_loo_random = entry(
    "symbound:sub-gamma-loo-random",
    known_as="One-run leave-one-out sub-gamma bound",
    title="The sub-gamma bound for one run, against the leave-one-out error",
    premises=_remove_one_run,
    conclusion=Gap(_sub_gamma(beta(m), 2, _noise), error="loo"),
)

# --- Hypothesis and pointwise stability ---

tail_mean_loo = entry(
    "symbound:tail-mean-loo",
    known_as="Leave-one-out tail-mean bound",
    title="Leave-one-out bound from the sharp variance under hypothesis stability",
    premises=proved_general.moment_loo.premises,
    conclusion=Gap(beta(m) / delta + cantelli_deviation(_variance(4 * M * beta(m))), error="loo"),
)

tail_mean_emp = entry(
    "symbound:tail-mean-emp",
    known_as="Tail-mean bound",
    title="Training-error bound from the sharp variance under pointwise stability",
    premises=proved_general.moment_emp.premises,
    conclusion=Gap(tail_mean_loo.term, error="emp"),
)

# --- Ensembles with any number of members ---

_of_the_base = (stable_base, Lipschitz(B), bounded)
_ANY_MEMBERS = "It holds for any number of members, and needs no range of the predictions."


def _given_bags(size: Expr) -> Gap:
    """The sub-gamma bound, if no bag adds more to the slots' stabilities than one of this size."""
    return Gap(_sub_gamma(B * alpha(size) * size / m), error="emp")


def _never_falls_up_to(size: Expr) -> list[Assumption]:
    """More than the proof needs, so that the bound does not come and go as m grows."""
    j = EACH_SIZE
    rises = Assumption(Le(j * alpha(j), (j + 1) * alpha(j + 1), evaluate=False), up_to=size - 1)
    return [Assumption(Le(alpha(1), 2 * alpha(2), evaluate=False)), rises]  # decided with m unbound


variance_subbagging = entry(
    "symbound:variance-subbagging",
    known_as="Subbagging variance bound",
    title="The sharp variance bound for subbagging, with a fixed number of members",
    premises=[subbagging, Members(T), *_of_the_base],
    conditions=[p <= m],
    conclusion=Gap(
        B * alpha(p) * p / m
        + cantelli_deviation(_variance((B * alpha(p)) ** 2 * p / m * (p / m + (1 - p / m) / T))),
        error="emp",
    ),
    notes=_ANY_MEMBERS,
)

sub_gamma_subbagging = entry(
    "symbound:sub-gamma-subbagging",
    known_as="Subbagging sub-gamma bound",
    title="Exponential bound for subbagging, with no term in the number of members",
    premises=[subbagging, *_of_the_base],
    conditions=[p <= m],
    conclusion=_given_bags(p),
    notes=f"{_ANY_MEMBERS} So the last term of Theorem 17 of EEP05 is not needed for such a base.",
)

sub_gamma_subsets = entry(
    "symbound:sub-gamma-subsets",
    known_as="Fixed-subsets sub-gamma bound",
    title="Exponential bound for fixed subsets, however they overlap",
    premises=[FixedSubsets(p, T, overlap), *_of_the_base],
    conditions=[p <= m],
    conclusion=_given_bags(p),
)

sub_gamma_bagging = entry(
    "symbound:sub-gamma-bagging",
    known_as="Bagging sub-gamma bound",
    title="Exponential bound for bagging, with no term in the number of members",
    premises=[bagging, *_of_the_base],
    conditions=_never_falls_up_to(m),
    conclusion=_given_bags(m),
    notes=f"{_ANY_MEMBERS} The conditions say that `m*alpha(m)` never falls as `m` grows.",
)

_most_distinct = Min(m, draws, evaluate=False)

sub_gamma_draws = entry(
    "symbound:sub-gamma-draws",
    known_as="Any-draws sub-gamma bound",
    title="Exponential bound for bagging with any number of draws",
    premises=[RandomBags(draws, scheme="draws"), *_of_the_base],
    conditions=_never_falls_up_to(_most_distinct),
    conclusion=_given_bags(_most_distinct),
    notes=sub_gamma_bagging.notes,
)

sub_gamma_duplicates = entry(
    "symbound:sub-gamma-duplicates",
    known_as="Duplicates sub-gamma bound",
    title="Exponential bound for bagging that keeps duplicates",
    premises=[RandomBags(draws, scheme="copies"), *_of_the_base],
    conclusion=_given_bags(draws),
    notes=f"{_ANY_MEMBERS} The base's stability must hold on samples with repeats.",
)

# --- A bounded base learner ---

_EVERY_SEED = (
    "It holds at every seed. So a randomised learner counts as deterministic, with its seed fixed, "
    "and the bounds that follow hold for each seed."
)
_ONLY_A_BASE = (
    "`derive` uses it for a base learner that has no other uniform stability of its predictions, "
    "on bags of a chosen size."
)

bounded_base = entry(
    "symbound:bounded-base",
    known_as="Bounded-base lemma",
    title="Bounded predictions are uniformly stable",
    premises=[PredictionRange(W)],
    conclusion=uniform_replace(W, of="prediction"),
    notes=(
        "This is the thesis of PRMR02: an average over small subsets is stable whatever the base. "
        f"{_EVERY_SEED} {_ONLY_A_BASE}"
    ),
    last_resort=True,
)

bounded_base_remove = entry(
    "symbound:bounded-base-remove",
    known_as="Bounded-base removal lemma",
    title="Bounded predictions are uniformly stable under removal",
    premises=[PredictionRange(W)],
    conclusion=uniform_remove(W, of="prediction"),
    notes=f"{_EVERY_SEED} {_ONLY_A_BASE}",
    last_resort=True,
)

# --- Nearest neighbours ---

neighbours = entry(
    "symbound:neighbours",
    known_as="Nearest-neighbours bound",
    title="Leave-one-out bound for nearest neighbours, from the points that decide a vote",
    premises=[NearestNeighbours(k), bounded],
    conditions=[k <= m - 2],
    conclusion=Gap(M * k / m + M * cantelli_deviation((4 * k + 1) / (4 * m)), error="loo"),
    notes="It holds for any bounded loss.",
)

odd_neighbours = entry(
    "symbound:odd-neighbours",
    known_as="Odd-neighbours lemma",
    title="Hypothesis stability of nearest neighbours, from the chance of a tie",
    premises=dw79.knn.premises,
    conditions=[Assumption(each.condition, text=each.text) for each in dw79.knn.conditions],
    conclusion=hypothesis(sqrt((k + 1) / (2 * pi)) / m, loss=zero_one()),
    notes="It is below DW79:knn, and below `k/m` for every odd `k`.",
)

# --- One run of gradient descent ---

sgd_convex = entry(
    "symbound:sgd-convex",
    known_as="One-run convex lemma",
    title="HRS16:convex, for the mean absolute change",
    premises=hrs16.convex.premises,
    conditions=[each.condition for each in hrs16.convex.conditions],
    conclusion=uniform_replace(hrs16.convex.term, seed="mean_absolute"),
)

sgd_strongly_convex = entry(
    "symbound:sgd-strongly-convex",
    known_as="One-run strongly convex lemma",
    title="HRS16:strongly-convex, for the mean absolute change",
    premises=hrs16.strongly_convex.premises,
    conditions=[each.condition for each in hrs16.strongly_convex.conditions],
    conclusion=uniform_replace(hrs16.strongly_convex.term, seed="mean_absolute"),
)

sgd_nonconvex = entry(
    "symbound:sgd-nonconvex",
    known_as="One-run nonconvex lemma",
    title="HRS16:nonconvex, for the mean absolute change",
    premises=hrs16.nonconvex.premises,
    conditions=[each.condition for each in hrs16.nonconvex.conditions],
    conclusion=uniform_replace(hrs16.nonconvex.term, seed="mean_absolute"),
)

sgd_nonsmooth = entry(
    "symbound:sgd-nonsmooth",
    known_as="One-run nonsmooth lemma",
    title="BFGT20:nonsmooth, for the mean absolute change",
    premises=bfgt20.nonsmooth.premises,
    conclusion=uniform_replace(bfgt20.nonsmooth.term, seed="mean_absolute"),
)

THEOREMS = (
    variance, mixed, sub_gamma, moment_uniform, variance_random, mixed_random, sub_gamma_random,
    variance_loo, mixed_loo, sub_gamma_loo,
    variance_loo_random, mixed_loo_random, sub_gamma_loo_random, tail_mean_loo, tail_mean_emp,
    variance_subbagging, sub_gamma_subbagging, sub_gamma_subsets,
    sub_gamma_bagging, sub_gamma_draws, sub_gamma_duplicates,
    bounded_base, bounded_base_remove, neighbours, odd_neighbours,
    sgd_convex, sgd_strongly_convex, sgd_nonconvex, sgd_nonsmooth,
)  # fmt: skip
