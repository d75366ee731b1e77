import math
import pickle
import statistics
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_digits
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC, LinearSVR

import symbound as sb
from symbound.estimators import certify
from symbound.render.explanation import UNREVIEWED
from tests.estimators.logistic import logistic

NEAREST, RIDGE = KNeighborsClassifier(1), Ridge(30, fit_intercept=False)
SOLVED = {"tol": 1e-10, "max_iter": 100_000, "random_state": 0}
SVM = LinearSVC(C=0.05, loss="hinge", **SOLVED)
UNIT, BOUNDED = {"kappa": 1}, {"kappa": 1, "label_bound": 1}


def sample(m, seed=0, features=3):
    random = np.random.default_rng(seed)
    X = normalize(random.normal(size=(m, features)))
    return X, np.where(X[:, 0] + 0.4 * random.normal(size=m) > 0, 1, -1)


X, Y = sample(40)


def ramp(scores, y, margin=1):
    return np.clip(1 - y * scores / margin, 0, 1).mean()


def test_one_neighbour_on_all_digits():
    images, digits = load_digits(return_X_y=True)
    found = certify(NEAREST, images, digits, delta=0.05)
    squares = (images**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * images @ images.T + np.diag(np.full(1797, np.inf))
    nearest, wrong = distances == distances.min(axis=1)[:, None], digits[:, None] != digits
    surely, possibly = (wrong | ~nearest).all(axis=1).mean(), (wrong & nearest).any(axis=1).mean()
    assert surely <= found.observed <= possibly
    assert found.gap == pytest.approx(1 / 1797 + math.sqrt(19 * 1.25 / 1797))
    assert found.risk == pytest.approx(0.127, abs=0.001)
    assert Fraction(found.risk) >= Fraction(round(found.observed * 1797), 1797) + Fraction(
        found.gap
    )
    assert found.constant_error == pytest.approx(1 - 183 / 1797)
    assert (found.bound.id, found.slack, found.vacuous) == ("symbound:neighbours", 0, False)
    assert "of certificate.model is at most 0.128" in str(found)
    assert "Steps" in found.explain()


def test_a_certificate_says_once_that_a_theorem_of_ours_is_unreviewed():
    ours = certify(SVM, X, Y, **UNIT)
    assert ours.bound.id.startswith("symbound:")
    assert str(ours).count(UNREVIEWED) == ours.explain().count(UNREVIEWED) == 1
    assert UNREVIEWED not in str(certify(NEAREST, X, Y, sources="EEP05"))


@pytest.mark.parametrize(
    ("estimator", "options", "m", "features"),
    [
        (NEAREST, {}, 200, 2),
        (BaggingClassifier(NEAREST, 3, max_samples=60, bootstrap=False), {}, 300, 2),
        (logistic(100, fit_intercept=False), UNIT, 60, 200),
        (logistic(0.001, fit_intercept=False), UNIT | {"margin": 0.02}, 200, 5),
    ],
)
def test_random_labels_are_certified_below_chance_at_most_delta_of_the_time(
    estimator, options, m, features
):
    runs, delta, random = 25, 0.2, np.random.default_rng(1)
    found = [
        certify(
            estimator, sample(m, run, features)[0], random.integers(2, size=m),
            delta=delta, seed=run, **options,
        )
        for run in range(runs)
    ]  # fmt: skip
    assert sum(each.risk < 0.5 for each in found) <= delta * runs
    # The test has teeth: either the observed error or the gap alone would have been too small.
    assert all(min(each.observed, each.gap) < 0.5 for each in found)


def test_c_is_not_a_weight_on_the_mean():
    """Read that way, this fit of random labels would be certified far below chance."""
    rows, y = sample(300, features=900)[0], np.random.default_rng(1).integers(2, size=300)
    found = certify(LinearSVC(C=2, loss="hinge", fit_intercept=False), rows, y, delta=0.2, **UNIT)
    misread = sb.derive(sb.svm(lam=1 / 4, objective="mean", kappa=1), m=300, delta=0.2)
    assert found.observed + misread.best(error="emp").evaluate() < 0.3
    assert found.vacuous


@pytest.mark.parametrize(("k", "classes"), [(3, 2), (3, None), (4, 2)])
def test_the_chance_of_a_tied_vote_is_used_only_for_two_classes_and_odd_k(k, classes):
    found = certify(KNeighborsClassifier(k), *sample(400), n_classes=classes)
    used = {each.id for each in found.bound.theorems}
    assert ("symbound:odd-neighbours" in used) == ((k, classes) == (3, 2))
    assert (found.bound.error, found.bound.refit) == ("loo", "retrained")


def test_neighbours_have_no_bound_from_the_training_error():
    with pytest.raises(sb.DerivationError, match="error='loo'"):
        certify(NEAREST, X, Y, error="emp")


@pytest.mark.parametrize(("estimator", "options"), [(KNeighborsClassifier(3), {}), (SVM, UNIT)])
def test_the_theorem_does_not_depend_on_the_labels(estimator, options):
    first, second = (certify(estimator, X, y, **options) for y in (Y, np.resize([1, -1], 40)))
    assert first.observed != second.observed
    assert (first.bound, first.gap) == (second.bound, second.gap)
    assert (first.bound.guarantee, first.bound.predictor) == ("probability", "trained")


def test_choosing_among_candidates_costs_a_union_bound():
    found = certify(NEAREST, X, Y, delta=0.05, candidates=4)
    assert found.gap == pytest.approx(1 / 40 + math.sqrt((4 / 0.05 - 1) * 1.25 / 40))
    assert "at least 0.95" in str(found)


def test_sources_limit_the_theorems():
    assert certify(SVM, X, Y, sources=["EEP05"], **UNIT).bound.id.startswith("EEP05")


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (SVM, UNIT),
        (LinearSVC(loss="hinge", intercept_scaling=2, **SOLVED), UNIT),
        (LogisticRegression(fit_intercept=False, **SOLVED), UNIT),
        (LinearSVR(epsilon=0.1, **SOLVED), BOUNDED),
        (RIDGE, BOUNDED),
        (KernelRidge(kernel="rbf"), {"label_bound": 1}),
        (KernelRidge(2, kernel="laplacian", gamma=3), {"label_bound": 1}),
        (BaggingRegressor(RIDGE, 4, random_state=3), BOUNDED),
        (BaggingRegressor(KernelRidge(), 3, max_samples=20, random_state=3), BOUNDED),
        (BaggingClassifier(SVM, 4, max_samples=20, bootstrap=False, random_state=3), UNIT),
    ],
)
def test_the_model_and_its_training_error_are_those_of_scikit_learn(estimator, options):
    found, theirs, fresh = certify(estimator, X, Y, **options), clone(estimator), sample(20, 1)[0]
    method = "predict" if "label_bound" in options else "decision_function"
    score = getattr(theirs.fit(X, Y), method)
    assert getattr(found.model, method)(fresh) == pytest.approx(score(fresh), abs=1e-6)
    power = 1 if isinstance(estimator, LinearSVR) else 2
    expected = (abs(score(X) - Y) ** power).mean() if method == "predict" else ramp(score(X), Y)
    assert found.observed == pytest.approx(expected, abs=1e-6)
    assert found.slack < 1e-3
    assert found.risk == pytest.approx(found.observed + found.gap + found.slack)
    assert not hasattr(estimator, "n_features_in_")


def test_an_ensemble_predicts_by_its_mean_score_and_not_by_a_vote():
    estimator = BaggingClassifier(SVM, 3, max_samples=12, bootstrap=False, random_state=0)
    model, theirs, fresh = (
        certify(estimator, X, Y, **UNIT).model,
        clone(estimator),
        sample(300, 1)[0],
    )
    by_score = np.sign(theirs.fit(X, Y).decision_function(fresh))
    assert (model.predict(fresh) == by_score).all()
    assert (theirs.predict(fresh) != by_score).any()


@pytest.mark.parametrize(("k", "p"), [(1, 1), (4, 2), (3, math.inf)])
def test_leave_one_out_of_neighbours_is_that_of_refitting(k, p):
    estimator = KNeighborsClassifier(k, p=p)
    y = np.random.default_rng(0).integers(3, size=40)
    refits = (clone(estimator).fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(40))
    mistakes = [refit.predict(X[[i]])[0] != y[i] for i, refit in enumerate(refits)]
    assert certify(estimator, X, y).observed == pytest.approx(np.mean(mistakes))


def test_leave_one_out_of_ridge_has_its_closed_form():
    hat = X @ np.linalg.solve(X.T @ X + 30 * np.eye(3), X.T)
    expected = np.mean(((Y - hat @ Y) / (1 - np.diag(hat))) ** 2)
    assert certify(RIDGE, X, Y, error="loo", **BOUNDED).observed == pytest.approx(expected)


@pytest.mark.parametrize(("k", "bootstrap"), [(1, True), (3, False)])
def test_leave_one_out_of_an_ensemble_empties_a_slot_and_is_not_out_of_bag(k, bootstrap):
    estimator = BaggingClassifier(
        KNeighborsClassifier(k), 5, max_samples=15, bootstrap=bootstrap, random_state=0
    )
    bags = clone(estimator).fit(X, Y).estimators_samples_

    def vote(i, bag):
        rest = sorted(bag[bag != i], key=lambda j: math.dist(X[i], X[j]))
        return np.sign(Y[rest[:k]].sum())

    emptied = np.array([np.mean([vote(i, bag) for bag in bags]) for i in range(40)])
    unseen = np.array([np.mean([vote(i, bag) for bag in bags if i not in bag]) for i in range(40)])
    found = certify(estimator, X, Y)
    assert found.bound.refit == "same_seed"
    assert found.observed == pytest.approx(ramp(emptied, Y))
    assert found.observed != pytest.approx(ramp(unseen, Y))


def test_fresh_bags_never_stand_in_for_the_same_seed():
    with pytest.raises(sb.DerivationError, match="bootstrap=False"):
        certify(BaggingClassifier(KNeighborsClassifier(3)), X, Y, error="loo")


def test_a_bag_may_hold_one_class_or_nothing():
    """On one point, and with a small C, the SVM's weights are C*y*x."""
    base = LinearSVC(C=0.5, loss="hinge", fit_intercept=False, **SOLVED)
    options = {"max_samples": 1, "bootstrap": False, "random_state": 0}
    rows = np.ravel(BaggingRegressor(RIDGE, 6, **options).fit(X, Y).estimators_samples_)
    terms = 0.5 * (X @ X[rows].T) * Y[rows] * (np.arange(40)[:, None] != rows)
    found = certify(BaggingClassifier(base, 6, **options), X, Y, error="loo", **UNIT)
    assert found.observed == pytest.approx(ramp(terms.mean(axis=1), Y))


def test_ties_in_distance_go_to_a_random_key_and_not_to_the_first_row():
    same, y = np.zeros((4, 1)), list("abcd")
    found = [certify(NEAREST, same, y, seed=seed) for seed in range(120)]
    winners = Counter(each.model.predict(same[:1])[0] for each in found)
    assert stats.chisquare([winners[label] for label in y]).pvalue > 0.01
    assert all(each.observed == 1 for each in found)  # a row's copy is its neighbour, not itself


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("k", [1, 2, 4])
def test_one_order_of_the_rows_breaks_every_tie_and_only_neighbours_settle_a_vote(k, form):
    rows, y = np.array([[0], [0], [0], [2], [2], [4]]), np.array([2, 1, 0, 2, 2, 1])
    fresh = np.arange(5)[:, None]

    def vote(x, order):
        near = sorted(order, key=lambda j: abs(rows[j, 0] - x))[:k]
        return min(statistics.multimode(y[near]))

    def outcome(order):
        left_out = [vote(rows[i, 0], [j for j in order if j != i]) for i in range(6)]
        return [vote(x, order) for x in range(5)], left_out

    possible = [outcome(order) for order in permutations(range(6))]
    for seed in range(20):
        found = certify(KNeighborsClassifier(k), form(rows), y, seed=seed)
        left_out = found.model._held_out()[0]
        assert (found.model.predict(fresh).tolist(), left_out.tolist()) in possible
        assert found.observed == pytest.approx((left_out != y).mean())


@pytest.mark.parametrize("others", ["aaaa", "bbbb", "AAAA"])
@pytest.mark.parametrize("tied", ["ab", "ba"])
def test_rows_that_are_not_neighbours_have_no_say_in_a_tied_vote(tied, others):
    rows = [[9], [10], [11], [12], [0], [1]]
    assert certify(KNeighborsClassifier(2), rows, [*others, *tied]).model.predict([[0]]) == "a"


def test_a_prediction_does_not_depend_on_its_batch():
    random = np.random.default_rng(0)
    rows, fresh = random.integers(4, size=(2, 150, 9)) / 10 + 1000
    model = certify(KNeighborsClassifier(2), rows, random.integers(5, size=150)).model
    assert model.predict(fresh).tolist() == [model.predict([row])[0] for row in fresh]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (LinearSVC(C=5, loss="hinge", fit_intercept=False), UNIT),
        (LinearSVR(C=5, epsilon=0.2, fit_intercept=False), BOUNDED),
        (logistic(5, fit_intercept=False), UNIT),
        (Ridge(30, solver="lsqr", fit_intercept=False), BOUNDED),
    ],
)
def test_an_unconverged_solver_pays_for_its_distance_from_the_minimiser(estimator, options):
    exact = clone(estimator).set_params(**SOLVED).fit(X, Y).coef_
    rough = estimator.set_params(max_iter=1, random_state=0)
    distance = np.linalg.norm(clone(rough).fit(X, Y).coef_ - exact)
    assert distance > 1e-4
    assert 2 * distance <= certify(rough, X, Y, **options).slack < 100 * distance


def test_the_holdout_bound_is_the_exact_binomial_one():
    fresh, truth = sample(200, 1)
    found = certify(NEAREST, X, Y, delta=0.1, holdout=(fresh, truth))
    mistakes = (clone(NEAREST).fit(X, Y).predict(fresh) != truth).sum()
    assert found.holdout_error == mistakes / 200
    assert found.holdout_risk == pytest.approx(stats.beta.ppf(0.9, mistakes + 1, 200 - mistakes))
    assert "hold-out" in str(found)


def test_the_holdout_bound_of_a_regressor_is_hoeffdings():
    fresh, truth = sample(200, 1)
    found = certify(RIDGE, X, Y, holdout=(fresh, truth), **BOUNDED)
    error = np.mean((clone(RIDGE).fit(X, Y).predict(fresh) - truth) ** 2)
    largest = (1 + math.sqrt(40 / 30) / 2) ** 2
    assert found.holdout_risk == pytest.approx(error + largest * math.sqrt(math.log(20) / 400))
    assert found.constant_error == pytest.approx(Y.var())


@pytest.mark.parametrize(
    "names", [("no", "yes"), (False, True), (0.5, 2.5), (7, "seven"), ((0, 1), (1, 0))]
)
@pytest.mark.parametrize("container", [list, pd.Series, lambda y: pd.Series(y, dtype="category")])
def test_labels_may_be_of_any_type(names, container):
    frame, plain = pd.DataFrame(X, columns=list("abc")), certify(SVM, X, Y, **UNIT)
    y = container([names[int(label > 0)] for label in Y])
    found = certify(SVM, frame, y, holdout=(frame * 0.9, y), **UNIT)
    assert found.risk == plain.risk
    assert found.holdout_error == (plain.model.predict(X * 0.9) != Y).mean()
    assert found.model.predict(frame).tolist() == [
        names[int(p > 0)] for p in plain.model.predict(X)
    ]


def test_sparse_rows_nested_lists_and_a_column_of_labels_are_read():
    expected = certify(NEAREST, X, Y).risk
    assert certify(NEAREST, sparse.csr_matrix(X), Y[:, None]).risk == expected
    assert certify(NEAREST, X.tolist(), pd.DataFrame(Y)).risk == expected


def test_a_certificate_repeats_pickles_and_leaves_the_global_generator_alone():
    estimator, state = BaggingClassifier(LinearSVC(loss="hinge", C=0.05), 3), np.random.get_state()
    first, again, other = (certify(estimator, X, Y, seed=seed, **UNIT) for seed in (1, 1, 2))
    assert first.risk == again.risk != other.risk
    np.testing.assert_equal(np.random.get_state(), state)
    assert (pickle.loads(pickle.dumps(first)).model.predict(X) == first.model.predict(X)).all()


@pytest.mark.parametrize(
    ("estimator", "rows", "y", "options", "message"),
    [
        (NEAREST, np.where(X > 0.9, np.nan, X), Y, {}, "NaN"),
        (NEAREST, pd.DataFrame(X).astype("Float64").mask(X > 0.9), Y, {}, "missing|NaN"),
        (NEAREST, X + 1j, Y, {}, "real numbers"),
        (NEAREST, X[:, 0], Y, {}, "a row for each point"),
        (NEAREST, X, Y[1:], {}, "one label for each"),
        (NEAREST, X, [*Y[1:], None], {}, "missing label"),
        (NEAREST, X, [*Y[1:], np.nan], {}, "missing label"),
        (NEAREST, X, pd.array([*Y[1:], pd.NA]), {}, "missing label"),
        (NEAREST, X, ["1", Decimal(1)] * 20, {}, "print alike"),
        (NEAREST, X, [(1, 0), (1.0, 0), (1.0, -1), (2, 0)] * 10, {}, "print differently"),
        (NEAREST, X, [np.ones(2)] * 40, {}, "one label for each"),
        (NEAREST, [[10**400]] * 40, Y, {}, "real numbers"),
        (NEAREST, X, Y, {"sources": 5}, "sources must be"),
        (NEAREST, X, Y, {"sources": [["EEP05"]]}, "sources must be"),
        (LinearSVR(random_state=np.random), X, Y, BOUNDED, "LinearSVR failed"),
        (NEAREST, X, Y, {"delta": 1}, "between 0 and 1"),
        (NEAREST, X, Y, {"margin": 0.5}, "margin is for"),
        (NEAREST, X, Y, {"candidates": 0}, "candidates"),
        (NEAREST, X, Y, {"error": "test"}, "error cannot be"),
        (NEAREST, X, Y, {"loss": "square"}, "loss has no meaning"),
        (RIDGE, X, Y, BOUNDED | {"loss": "absolute"}, "in the square loss"),
        (RIDGE, X, Y, UNIT | {"label_bound": (0, 1)}, "y runs from -1.0 to 1.0"),
        (NEAREST, X, Y, {"sample_weight": np.ones(40)}, "sample_weight is not covered"),
        (NEAREST, X, Y, {"error": "holdout"}, r"give holdout=\(X, y\)"),
        (NEAREST, X, Y, {"holdout": X}, "a pair"),
        (NEAREST, X, Y, {"holdout": (X[:, :2], Y)}, "3 features"),
        (NEAREST, pd.DataFrame(X), Y, {"holdout": (pd.DataFrame(X)[[2, 1, 0]], Y)}, "same order"),
        (NEAREST, X, np.arange(40) % 3, {"n_classes": 2}, "y has 3"),
        (KNeighborsClassifier(40), X, Y, {}, "40 < m|m > 40"),
        (BaggingClassifier(NEAREST, max_samples=41, bootstrap=False), X, Y, {}, "41 <= m|m >= 41"),
        (LogisticRegression(fit_intercept=False), X, Y, {}, "give kappa.*sample is no such"),
        (LogisticRegression(fit_intercept=False, solver="?"), X, Y, UNIT, "solver"),
        (RIDGE, X, Y, UNIT, "give label_bound"),
        (RIDGE, X, Y * 1.01, BOUNDED, "label_bound is 1"),
        (RIDGE, X, Y.astype(str), BOUNDED, "real numbers"),
        (RIDGE, X, Y, BOUNDED | {"holdout": (X, 2 * Y)}, "label_bound is 1"),
        (SVM, X * 1.0001, Y, UNIT, "kappa is 1"),
        (SVM, X, Y, UNIT | {"holdout": (2 * X, Y)}, "kappa is 1"),
        (SVM, X, Y, UNIT | {"holdout": (X, Y + 1)}, "two classes"),
        (SVM, X, np.arange(40) % 3, UNIT, "two classes"),
        (SVM, X, np.ones(40), UNIT, "two classes"),
        (NEAREST, StandardScaler().fit_transform(X), Y, {}, "centred on these rows"),
        (NEAREST, StandardScaler().fit_transform(np.float32(X + 3)), Y, {}, "centred"),
        (NEAREST, np.column_stack([X[:, 0] - X[:, 0].mean(), X[:, 1:]]), Y, {}, "centred"),
        (
            NEAREST,
            (X - X.mean(0))[:30],
            Y[:30],
            {"holdout": ((X - X.mean(0))[30:], Y[30:])},
            "centred",
        ),
        (NEAREST, X, Y, {"holdout": (X, Y)}, "40 hold-out rows are also in X"),
        (NEAREST, np.ma.masked_greater(X, 0.9), Y, {}, "masked"),
        (NEAREST, X, np.ma.masked_less(Y, 0), {}, "missing label"),
        (NEAREST, X, dict(enumerate(Y)), {}, "not as a dict"),
        (SVM, X, Y, {"kappa": "1e-400"}, "has norm"),
        (SVM, X * 1e-170, Y, {"kappa": 1e-200}, "has norm"),
        (SVM, normalize(np.float32(X)), Y, UNIT, "float64"),
        (RIDGE, X, Y, UNIT | {"label_bound": "1e-400"}, "a label has size"),
        (RIDGE, load_diabetes().data, np.ones(442), BOUNDED, "scaled=False"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, rows, y, options, message):
    with pytest.raises(sb.SymboundError, match=message):
        certify(estimator, rows, y, **options)


def test_coarse_features_may_average_to_zero():
    assert certify(NEAREST, [[-0.1], [0.1]] * 20, [0, 1] * 20).observed == 0


@pytest.mark.parametrize("names", [(2**63, 2**63 + 1, -1), ("a", "a\0", "b")])
def test_labels_that_numpy_would_merge_stay_apart(names):
    y = [names[int(label > 0)] for label in Y[:-1]] + [names[2]]
    assert certify(NEAREST, X, y).observed == certify(NEAREST, X, [*Y[:-1], 0]).observed > 0.1


def test_a_holdout_may_repeat_rows_of_a_coarse_population():
    rows, fresh = np.random.default_rng(0).integers(4, size=(2, 300, 4))
    found = certify(NEAREST, rows, rows[:, 0], holdout=(fresh, fresh[:, 0]))
    assert found.holdout_error == (found.model.predict(fresh) != fresh[:, 0]).mean()


def test_repeated_rows_are_pointed_out():
    doubled = certify(NEAREST, np.vstack([X, X[:5]]), [*Y, *Y[:5]])
    assert "10 rows equal another" in str(doubled)
    assert "equal another" not in str(certify(NEAREST, X, Y, sources="EEP05"))


def test_the_rbf_kernel_holds_far_from_the_origin():
    estimator, rows = KernelRidge(kernel="rbf"), np.round(4 * X)
    expected = clone(estimator).fit(rows, Y).predict(rows)
    model = certify(estimator, rows + 2**30, Y, label_bound=1).model
    assert model.predict(rows + 2**30) == pytest.approx(expected)
