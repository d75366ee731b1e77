import math
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, BaggingRegressor, RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

import symbound as sb
from symbound.estimators import from_sklearn
from tests.estimators.logistic import logistic

NEAREST, RIDGE = KNeighborsClassifier(1), Ridge(fit_intercept=False)


def given(algorithm):
    return {each.keyword: each.value for each in algorithm.parameters}


def claimed_change(algorithm, m):
    """The most that a removal moves a prediction, as the description has it."""
    values = {name: given(algorithm)[name] for name in ("lam", "kappa", "sigma")}
    extra = {"Y": given(algorithm).get("Y", 1), "m": m}
    sigma = sb.Formula(values.pop("sigma"))
    sigma = sigma.evaluate({name: (values | extra)[name] for name in sigma.free_names})
    return sb.theorem("EEP05:ex2").evaluate(sigma=sigma, **values)


def scores(estimator, X, y, at, **weights):
    fitted = clone(estimator).fit(X, y, **weights)
    return getattr(fitted, "decision_function", fitted.predict)(at)


def largest_change(estimator, X, y, at):
    full = scores(estimator, X, y, at)
    return abs(full - scores(estimator, X[1:], y[1:], at)).max()


class Tweaked(KNeighborsClassifier):
    pass


@pytest.mark.parametrize(
    ("estimator", "advice"),
    [
        (SVC(), "intercept is not penalised.*LinearSVC"),
        (SVR(), "intercept is not penalised.*KernelRidge"),
        (
            LogisticRegression(),
            "fit_intercept=False, and add a constant column to X if you need one$",
        ),
        (Ridge(), "fit_intercept=False"),
        (LinearSVC(), "loss='hinge'"),
        (LinearSVR(loss="squared_epsilon_insensitive"), "loss='epsilon_insensitive'"),
        (LinearSVC(loss="hinge", class_weight="balanced"), "depend on every row"),
        (LinearSVC(loss="hinge", multi_class="crammer_singer"), "another objective"),
        (LinearSVC(loss="hinge", penalty="l1"), "L2 penalty"),
        (LogisticRegression(fit_intercept=False, l1_ratio=0.5), "L2 penalty"),
        (LogisticRegression(fit_intercept=False, C=math.inf), "finite positive"),
        (Ridge(0, fit_intercept=False), "finite positive"),
        (Ridge(np.ones(2), fit_intercept=False), "one finite"),
        (Ridge(fit_intercept=False, positive=True), "positive=False"),
        (KernelRidge(kernel="sigmoid"), "'rbf'"),
        (KernelRidge(kernel="rbf", gamma="scale"), "fixed in advance"),
        (KNeighborsClassifier(weights="distance"), "'uniform'"),
        (KNeighborsClassifier(metric="seuclidean"), "Choose from"),
        (KNeighborsClassifier(0), "positive integer"),
        (KNeighborsClassifier(p=np.ones(2)), "positive number"),
        (LinearSVR(fit_intercept=np.ones(2)), "True or False"),
        (make_pipeline(StandardScaler(), NEAREST), "part of the algorithm"),
        (GridSearchCV(NEAREST, {}), "candidates=Q"),
        (RidgeCV(), "candidates=Q"),
        (Lasso(), "measure_stability"),
        (RandomForestClassifier(), "measure_stability"),
        (Tweaked(), "subclass.*KNeighborsClassifier itself"),
        (BaggingClassifier(), "trees by default"),
        (BaggingClassifier(SVC(gamma="scale")), "SVC"),
        (BaggingRegressor(Ridge()), "fit_intercept=False"),
        (BaggingRegressor(NEAREST), "Use BaggingClassifier"),
        (BaggingRegressor(BaggingRegressor(RIDGE)), "another ensemble"),
        (BaggingRegressor(RIDGE, max_features=1), "max_features=1.0"),
        (BaggingRegressor(RIDGE, bootstrap_features=True), "every feature"),
        (BaggingRegressor(RIDGE, max_samples=0.29), "Give m"),
        (LinearSVC(loss="hinge"), "give kappa"),
        (Ridge, "instance"),
        ("knn", "covers str"),
    ],
)
def test_what_is_not_covered_is_refused_with_what_to_change(estimator, advice):
    with pytest.raises(sb.InputError, match=advice):
        from_sklearn(estimator)


def test_a_parameter_from_a_later_version_is_refused(monkeypatch):
    known = RIDGE.get_params()
    monkeypatch.setattr(Ridge, "get_params", lambda self, deep=True: known | {"shrink": None})
    with pytest.raises(sb.InputError, match="parameter shrink"):
        from_sklearn(RIDGE)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (NEAREST, {"kappa": 1}, "kappa has no meaning"),
        (RIDGE, {"n_classes": 2}, "n_classes has no meaning"),
        (RIDGE, {"kappa": -1}, "positive"),
        (KernelRidge(kernel="rbf"), {"kappa": 0.5}, "kappa = 1"),
        (LogisticRegression(fit_intercept=False), {"n_classes": 3}, "two classes"),
        (BaggingClassifier(NEAREST), {"n_classes": 3}, "two classes"),
    ],
)
def test_declarations_that_do_not_fit_are_refused(estimator, options, message):
    with pytest.raises(sb.InputError, match=message):
        from_sklearn(estimator, **options)


@pytest.mark.parametrize("intercept", [0, 3])
@pytest.mark.parametrize(
    "kind",
    [
        LinearSVC,
        LinearSVR,
        pytest.param(LogisticRegression, marks=pytest.mark.filterwarnings("ignore::FutureWarning")),
    ],
)
def test_c_weighs_the_sum_and_liblinear_penalises_its_intercept(kind, intercept):
    """With a small C every loss is on its slope, so the bound is met: by half, for the logistic."""
    options = {LinearSVC: {"loss": "hinge"}, LogisticRegression: {"solver": "liblinear"}}
    estimator = kind(
        C=1e-5, fit_intercept=bool(intercept), intercept_scaling=intercept or 1, tol=1e-10,
        random_state=0, **options.get(kind, {}),
    )  # fmt: skip
    X, y = np.full((101, 1), 2.0), np.resize([1, -1], 101)
    claimed = claimed_change(from_sklearn(estimator, kappa=2), 101)
    assert claimed == pytest.approx(1e-5 * (4 + intercept**2))
    share = 0.5 if kind is LogisticRegression else 1
    assert largest_change(estimator, X, y, X[:1]) == pytest.approx(share * claimed, rel=0.01)


@pytest.mark.parametrize("estimator", [Ridge(1e6, fit_intercept=False), KernelRidge(1e6)])
def test_alpha_weighs_the_sum(estimator):
    X, y = np.full((101, 1), 2.0), np.resize([3.0, -3.0], 101)
    claimed = claimed_change(from_sklearn(estimator, kappa=2, label_bound=3), 101)
    assert 0.98 * claimed < largest_change(estimator, X, y, X[:1]) <= claimed


@pytest.mark.parametrize(
    "estimator", [SVC(C=1e-4, kernel="linear"), logistic(1e-4, tol=1e-10), Ridge(1e4)]
)
def test_a_free_intercept_really_is_unstable(estimator):
    X, y = np.linspace(-1, 1, 101)[:, None], np.resize([1, -1], 101)
    assert largest_change(estimator, X, y, X) > 40 * 1e-4


@pytest.mark.parametrize("base", [SVC(gamma="scale"), SVC(gamma=1, class_weight="balanced")])
def test_rows_outside_a_bag_really_move_such_a_member(base):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.resize([0, 1], 40)
    other_X, other_y = X.copy(), y.copy()
    other_X[20:], other_y[20:] = 9 * X[20:], 1
    bag = {"sample_weight": np.arange(40) < 20}
    moved = abs(scores(base, X, y, X, **bag) - scores(base, other_X, other_y, X, **bag)).max()
    assert moved > 0.1
    with pytest.raises(sb.InputError):
        from_sklearn(BaggingClassifier(base))


@pytest.mark.filterwarnings("ignore:Using the fractional value")
@pytest.mark.parametrize(("wanted", "rows"), [(0.29, 28), (1, 1), (0.5, 50), (30, 30)])
def test_max_samples_is_read_as_scikit_learn_reads_it(wanted, rows):
    estimator = BaggingRegressor(RIDGE, 2, max_samples=wanted, bootstrap=False, random_state=0)
    drawn = estimator.fit(np.ones((100, 1)), np.ones(100)).estimators_samples_
    assert given(from_sklearn(estimator, m=100))["p"] == len(drawn[0]) == rows


def test_a_fraction_is_at_least_one_row_and_at_most_all():
    tiny = BaggingRegressor(RIDGE, max_samples=0.001, bootstrap=False)
    assert given(from_sklearn(tiny, m=100))["p"] == 1
    estimator = BaggingRegressor(RIDGE, max_samples=1.0, bootstrap=False)
    assert str(given(from_sklearn(estimator))["p"]) == "m"


def test_a_rounded_fraction_holds_at_its_own_m_only():
    described = from_sklearn(BaggingClassifier(NEAREST, max_samples=0.29, bootstrap=False), m=100)
    bound = sb.derive(described)["EEP05:thm9"]
    assert bound.evaluate(m=100, delta=0.5) == pytest.approx(math.sqrt(26 / 50))
    with pytest.raises(sb.AssumptionError, match="100"):
        bound.evaluate(m=200, delta=0.5)


def test_max_samples_is_subbagging_only_without_bootstrap():
    drawn = from_sklearn(BaggingRegressor(RIDGE, 7, max_samples=30))
    assert (drawn.name, given(drawn)) == ("bagging", {"draws": 30, "T": 7})
    assert "keep_duplicates=True" in str(drawn)
    subset = from_sklearn(BaggingRegressor(RIDGE, 7, max_samples=30, bootstrap=False))
    assert (subset.name, given(subset)) == ("subbagging", {"p": 30, "T": 7})


def test_duplicates_are_kept_so_the_factor_0632_is_lost():
    base = Ridge(1e6, fit_intercept=False)
    estimator = BaggingRegressor(base, 40, random_state=0)
    X, y = np.ones((50, 1)), np.ones(50)
    assert scores(estimator, X, y, X[:1]) == pytest.approx(scores(base, X, y, X[:1]), rel=1e-9)
    found = sb.derive(from_sklearn(estimator, kappa=1, label_bound=1), sources="EEP05")
    used = {theorem.id for bound in found for theorem in bound.theorems}
    assert "symbound:duplicates" in used
    assert not used & {"EEP05:prop4.1", "EEP05:prop4.3"}


def test_duplicates_matter_to_every_vote_but_that_of_one_neighbour():
    assert "keep_duplicates" not in str(from_sklearn(BaggingClassifier(NEAREST)))
    assert "keep_duplicates" in str(from_sklearn(BaggingClassifier(KNeighborsClassifier(3))))


@pytest.mark.parametrize("draws", [4, 400])
def test_a_member_reaches_as_far_as_its_bag_lets_it(draws):
    """With x = sqrt(alpha/draws) in the bag and 1 at the test point, ridge meets the bound."""
    described = from_sklearn(BaggingRegressor(RIDGE, max_samples=draws), kappa=1, label_bound=1)
    reached = scores(RIDGE, np.full((draws, 1), draws**-0.5), np.ones(draws), [[1]])[0]
    bound = sb.derive(described, sources="EEP05", m=100)["EEP05:thm12"]
    assert float(sp.sqrt(bound.vacuous_from)) == pytest.approx(1 + reached)
    assert "m/" not in str(bound.loss)


def test_the_root_of_k_needs_two_declared_classes():
    def theorems(**options):
        found = sb.derive(from_sklearn(KNeighborsClassifier(9), **options))
        assert {bound.error for bound in found} == {"loo"}
        return {theorem.id for bound in found for theorem in bound.theorems}

    assert "DW79:knn" in theorems(n_classes=2)
    assert "DW79:knn" not in theorems() | theorems(n_classes=10)


def test_without_scikit_learn_the_import_names_the_extra():
    script = "import sys; sys.modules['sklearn'] = None; import symbound.estimators"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert "symbound[sklearn]" in ran.stderr.splitlines()[-1]
    assert ran.stderr.count("Traceback") == 1


def test_a_description_of_neighbours_says_that_scikit_learn_breaks_ties_otherwise():
    assert "not by position" in sb.derive(from_sklearn(NEAREST))["EEP05:thm2"].explain()
