"""Every algorithm with every loss, and the user's letters beside their constants."""

from fractions import Fraction
from itertools import product
from math import comb

import pytest

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS, LOSSES

RATE = "stable(1/m, notion=uniform, of={}, perturbation=remove)"
LOSS_OF = {
    "lipschitz": "lipschitz()", "zero_one": "zero_one()", "ramp": "ramp(1)", "gibbs": "gibbs()",
    "absolute": "absolute(300)", "square": "square(300)",
}  # fmt: skip
LIPSCHITZ = {"lipschitz", "ramp", "gibbs", "absolute", "square"}
ANY_LABELS = {"lipschitz", "absolute", "square"}

# The losses in which each learner is stable, from the hypotheses of its theorem.
LEARNERS = {
    "arbitrary()": set(),
    "knn(k=3)": {"zero_one"},
    "private(0.1)": set(LOSS_OF),
    "relative_entropy(1)": set(LOSS_OF),
    RATE.format("loss"): set(LOSS_OF),
    RATE.format("prediction"): LIPSCHITZ,
    "tikhonov(1, objective=mean)": LIPSCHITZ,
    "svm(1, objective=mean)": LIPSCHITZ,
    "svr(1, objective=mean, Y=1)": LIPSCHITZ,
    "svr(1, objective=mean, Y=100)": ANY_LABELS,
    "least_squares(1, objective=mean, Y=1)": LIPSCHITZ,
    "least_squares(1, objective=mean, Y=100)": ANY_LABELS,
    "sgd(objective=convex)": {"lipschitz", "gibbs", "square"},
    "sgd(objective=strongly_convex)": {"lipschitz", "square"},
    "sgd(objective=nonconvex)": {"lipschitz", "gibbs", "square"},
    "sgd(objective=nonsmooth)": {"lipschitz", "gibbs", "absolute", "square"},
}
ENSEMBLES = [name for name in ALGORITHMS if name.endswith("bagging")]


def stable_in(algorithm):
    def has_stability(loss):
        try:
            found = sb.derive(algorithm, loss)
        except sb.SymboundError:
            return False
        return any(isinstance(step.fact, sb.Stability) for bound in found for step in bound.steps)

    return {name for name, loss in LOSS_OF.items() if has_stability(loss)}


def test_the_tables_name_every_algorithm_and_loss():
    assert LOSS_OF.keys() == LOSSES.keys()
    assert {text.partition("(")[0] for text in LEARNERS} | set(ENSEMBLES) == ALGORITHMS.keys()


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learner_is_stable_only_in_the_losses_that_its_theorem_allows(learner):
    assert stable_in(learner) == LEARNERS[learner]


@pytest.mark.parametrize("ensemble", ENSEMBLES)
def test_an_ensemble_keeps_its_base_s_labels_and_needs_a_lipschitz_loss(ensemble):
    assert stable_in(f"{ensemble}(svr(1, objective=mean, Y=100))") == ANY_LABELS
    assert stable_in(f"{ensemble}(svr(1, objective=mean, Y=1))") == LIPSCHITZ


def test_the_ramp_needs_small_labels_whenever_their_size_is_given():
    found = sb.derive(sb.svr(1, objective="mean"), sb.ramp(1))
    assert "Y <= 1" in str(found["EEP05:thm6-emp"])
    with pytest.raises(sb.AssumptionError, match="labels of size at most 1"):
        found.subs(Y=100)
    unknown = sb.derive(sb.tikhonov(objective="mean"), sb.ramp(1))["EEP05:thm6-emp"]
    assert "the labels lie between -1 and 1 (ramp)" in map(str, unknown.assumptions)


def test_a_base_learner_is_not_credited_with_a_loss_that_it_cannot_descend():
    tags = {"notion": "uniform", "of": "loss", "perturbation": "replace", "seed": "mean"}
    gap = sb.Gap("gamma", error="emp", guarantee="expectation", predictor="seed_mean")
    mine = sb.Theorem("Me:t", premises=sb.Base(sb.Stability("gamma", **tags)), conclusion=gap)
    assert "Me:t" in sb.derive("bagging(sgd(objective=convex, T=9))", sb.square(), theorems=mine)
    assert "Me:t" not in sb.derive("bagging(sgd(objective=convex, T=9))", sb.ramp(), theorems=mine)


# --- Letters ---

WITH_A_LETTER = [
    ("svm(lam=1, objective=mean, kappa={})", None),
    ("svr(lam={}, objective=mean, kappa=1, Y=1)", None),
    ("least_squares(lam=1, objective=mean, kappa=1, Y={})", None),
    ("knn(k={})", None),
    ("subbagging(knn(k=1), p={}, T=5)", None),
    ("subbagging(arbitrary(width=1), p=9, T={})", "gibbs()"),
    ("stable({}/m, notion=uniform, of=prediction, perturbation=remove)", "ramp(2)"),
    ("sgd(objective=convex, step={}/t, L=1, T=9, smoothness=0.1)", "gibbs()"),
    ("svm(lam=1, objective=mean, kappa=1)", "ramp({})"),
]


@pytest.mark.parametrize(("described", "letter"), list(product(WITH_A_LETTER, "BM")))
def test_a_constant_never_captures_a_letter(described, letter):
    def values(name, **bindings):
        algorithm, loss = (text and text.format(name) for text in described)
        found = sb.derive(algorithm, loss, m=1000, delta=0.05, **bindings)
        return {bound.label: bound.evaluate() for bound in found if not bound.free_names}

    assert values(letter, **{letter: 3}) == pytest.approx(values(3))
    assert values(3)


@pytest.mark.parametrize("letter", ["B", "M", "W", "sigma"])
def test_the_kernel_of_an_svm_may_have_any_letter(letter):
    found = sb.derive(sb.svm(lam=1, objective="mean", kappa=letter))
    assert found["HRS16:thm2.2"].expr == sb.Formula(f"{letter}^2/m").expr
    assert found.loss == sb.ramp(margin=1)
    with pytest.raises(sb.InputError, match=f"{letter} is already a constant"):
        sb.derive(sb.svm(lam=1, objective="mean"), kappa=letter)


def test_nor_does_a_binding_capture_a_letter_within_a_theorem():
    found = sb.derive(RATE.format("prediction").replace("1/m", "gamma"), sb.ramp(1))
    with pytest.raises(sb.InputError, match="B is already a constant"):
        found.subs(gamma=sb.theorem("symbound:refit").subs(kappa="B"))


def test_nor_does_a_bias_lose_its_constant():
    bound = sb.derive(sb.svm(objective="mean", kappa=1))["HRS16:thm2.2"]
    with pytest.raises(sb.InputError, match="plus: B is already a constant"):
        bound.optimize("lam", plus="B*lam", m=100)
    assert bound.optimize("lam", plus="B*lam", m=100, B=1).argument == pytest.approx(0.1)


@pytest.mark.parametrize(
    "slip",
    [
        lambda: sb.derive("subbagging(tikhonov(objective=mean), T=B)", "lipschitz(B=1, M=1)"),
        lambda: sb.derive("subbagging(tikhonov(objective=mean))", T="M"),
        lambda: sb.derive("tikhonov(objective=mean, kappa=B)"),
        lambda: sb.theorem("EEP05:thm17-emp").subs(T="B", B=100),
    ],
)
def test_a_parameter_cannot_be_called_by_a_letter_that_the_loss_keeps(slip):
    with pytest.raises(sb.InputError, match=r"is already the .* of the loss"):
        slip()


def test_but_it_may_be_chosen_from_the_loss_s_constants():
    found = sb.derive("tikhonov(objective=mean, lam=2*B, sigma=B, kappa=1)", B=3)
    assert found["HRS16:thm2.2"].evaluate(m=3) == 0.5  # B*sigma*kappa^2/(lam*m)


def test_nor_does_a_theorem_s_own_letter_become_a_constant():
    gap = sb.Gap("sigma/sqrt(m*delta)", error="emp")
    mine = sb.Theorem("Me:t", premises=sb.Symmetric(), conclusion=gap)
    assert "it uses sigma" in sb.derive("svm(objective=mean)", theorems=mine).rejected["Me:t"]


@pytest.mark.parametrize(("rate", "expected"), [("M/m", "2/m"), ("B/m", "4/m")])
def test_a_stability_of_the_loss_may_be_in_the_loss_s_constants(rate, expected):
    found = sb.derive(RATE.format("loss").replace("1/m", rate), sb.ramp(0.5))
    assert found["HRS16:thm2.2"].expr == sb.Formula(expected).expr


def test_a_width_may_be_called_by_the_constant_that_it_gives():
    def bound(width, span, **bindings):
        ensemble = sb.subbagging(sb.arbitrary(width), T="inf")
        return sb.derive(ensemble, sb.absolute(span), **bindings)["EEP05:thm9"].expr

    assert bound("W", "M", W=2, M=3) == bound(2, 3)
    assert bound(2, "W") == bound(2, 2)


def test_a_loss_may_be_written_in_the_range_of_the_predictions():
    found = sb.derive(sb.svm(lam=4, objective="mean", kappa=1), sb.lipschitz(B=3, M="B*W"))
    assert found["EEP05:thm6-emp"].vacuous_from == 3


# --- Ties among neighbours ---


def test_the_premise_on_neighbours_says_how_ties_are_broken():
    said = " ".join(sb.derive(sb.knn(2))["EEP05:thm2"].explain().split())
    assert "who alone settle a tied vote" in said
    assert "one i.i.d. key for each point, which is kept in every refit" in said


def test_why_the_neighbours_alone_must_settle_a_tied_vote():
    """With fair labels, 2-NN whose ties go to the rarer class is less stable than 2/m."""
    m = 1000

    def rarer(ones, size):
        return 2 * ones < size

    # The neighbours tie with probability 1/2. Another point, with either label, is removed.
    flips = sum(
        comb(m - 3, rest) * (rarer(1 + rest + label, m) != rarer(1 + rest, m - 1))
        for rest, label in product(range(m - 2), (0, 1))
    )
    at_least = Fraction(flips, 2 ** (m - 2)) / 2 * Fraction(m - 2, m)
    assert at_least > 3 * sb.theorem("EEP05:ex1").evaluate(k=2, m=m)
