import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    BaggingClassifier,
    BaggingRegressor,
    ExtraTreesClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import symbound as sb
from symbound.estimators import certify
from symbound.estimators.nested_bound import Bets
from symbound.estimators.out_of_bag import _drawn, imbalance
from symbound.estimators.own_bags import TREES_SEE_ALL_GAPS
from symbound.render.explanation import UNREVIEWED
from tests.estimators import cheats
from tests.estimators.cheats import CheatingClassifier, CheatingRegressor

FOREST, REGRESSOR = RandomForestClassifier(12, random_state=0), RandomForestRegressor(12)
UNIT = {"label_bound": (0, 1)}


def sample(m, seed=0):
    X = np.random.default_rng(seed).random((m, 3))
    return X, (3 * X[:, 0]).astype(int)


X, Y = sample(300)


def omissions(ensemble, m):
    return np.array([~np.isin(np.arange(m), bag) for bag in ensemble.estimators_samples_]).T


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(30, min_samples_leaf=10),
        ExtraTreesClassifier(30, bootstrap=True, max_samples=0.5),
        BaggingClassifier(None, 30, max_features=2),
        BaggingClassifier(make_pipeline(StandardScaler(), SVC()), 30),
        BaggingClassifier(KNeighborsClassifier(3), 30, max_samples=100),
    ],
)
def test_the_model_and_its_out_of_bag_error_are_those_of_scikit_learn(estimator):
    estimator = clone(estimator).set_params(random_state=1, oob_score=True)
    found, theirs, fresh = certify(estimator, X, Y), clone(estimator).fit(X, Y), sample(200, 1)[0]
    assert type(found.model) is type(estimator)
    assert (found.model.predict_proba(fresh) == theirs.predict_proba(fresh)).all()
    assert found.observed == pytest.approx(1 - theirs.oob_score_)
    assert found.observed < found.risk == pytest.approx(found.observed + found.gap)
    assert found.constant_error == pytest.approx(1 - np.bincount(Y).max() / 300)
    assert (found.bound, found.slack) == (None, 0)


def test_a_forests_certificate_is_the_bound_on_its_trees_votes():
    found = certify(FOREST, X, Y, delta=0.1)
    omitted = omissions(found.model, 300)
    votes = np.array([tree.predict(X) for tree in found.model.estimators_]).T
    tallies = [(((votes - Y[:, None]) % 3 == shift) & omitted).sum(axis=1) for shift in range(3)]
    bets = Bets(omitted, two_classes=False)
    expected = bets.risk(bets.costs(tallies[0], np.column_stack(tallies[1:])), math.log(10))
    assert expected < found.risk < expected * 1.0001  # the allowance for near ties


def test_the_out_of_bag_error_leaves_out_the_rows_that_every_bag_holds():
    found = certify(RandomForestClassifier(1), X, Y, error="Out-of-bag", candidates=5)
    out = omissions(found.model, 300)[:, 0]
    assert found.observed == (found.model.predict(X) != Y)[out].mean() > 0
    assert "delta = 0.01, for each of 5 candidates" in found.explain()


def test_a_forest_on_digits_beats_the_best_constant_and_says_how():
    found = certify(RandomForestClassifier(40), *load_digits(return_X_y=True))
    assert 0.03 < found.risk < 0.5
    assert "out-of-bag error" in str(found)
    assert "1797 rows and 40 members" in found.explain()
    assert str(found).count(UNREVIEWED) == found.explain().count(UNREVIEWED) == 1


def test_only_a_declaration_brings_in_the_bets_for_two_classes():
    plain, declared = (certify(FOREST, X, Y > 0, n_classes=count) for count in (None, 2))
    assert plain.risk == certify(FOREST, X, Y > 0, n_classes=3).risk != declared.risk
    assert "two classes" in declared.explain()
    assert "two classes" not in plain.explain()


@pytest.mark.parametrize(("estimator", "options"), [(FOREST, {}), (REGRESSOR, UNIT)])
def test_candidates_share_delta(estimator, options):
    def risk(**level):
        return certify(estimator, X, Y // 2, **options, **level).risk

    assert risk(delta=0.2) < risk(delta=0.2, candidates=4) == risk(delta=0.05)


def test_a_drawn_vote_follows_the_probabilities():
    votes = _drawn(np.tile([0, 0.2, 0, 0.8, 0], (5000, 1)), np.random.default_rng(0))
    assert set(votes) == {1, 3}
    assert stats.binomtest(int((votes == 1).sum()), 5000, 0.2).pvalue > 0.01


@pytest.mark.parametrize("chances", [[0.5, 0.6], [1.5, -0.5], [np.nan, 1]])
def test_a_member_whose_probabilities_are_none_is_refused(chances, monkeypatch):
    monkeypatch.setattr(
        CheatingClassifier, "predict_proba", lambda _, rows: np.tile(chances, (len(rows), 1))
    )
    with pytest.raises(sb.AssumptionError, match="not probabilities"):
        certify(BaggingClassifier(CheatingClassifier(), 3), *cheats.draw(50, 0))


@pytest.mark.parametrize(
    ("estimator", "inclusion"),
    [
        (RandomForestRegressor(4), 1 - mpmath.mpf(298) ** 300 / 299**300),
        (RandomForestRegressor(9, max_samples=50), 1 - mpmath.mpf(298) ** 50 / 299**50),
        (BaggingRegressor(None, 9, max_samples=240, bootstrap=False), mpmath.mpf(240) / 299),
    ],
)
@pytest.mark.parametrize(("loss", "power", "slope"), [(None, 2, 8), ("MAE", 1, 1)])
def test_a_regressors_certificate_by_its_definition(estimator, inclusion, loss, power, slope):
    found = certify(estimator, X, Y, label_bound=(-1, 3), loss=loss, delta=0.1)
    omitted, members, largest = omissions(found.model, 300), estimator.n_estimators, 4**power
    each = np.array([tree.predict(X) for tree in found.model.estimators_]).T
    losses = [
        abs(row[out].mean() - label) ** power if out.any() else largest
        for row, out, label in zip(each, omitted, Y, strict=True)
    ]
    weights = [out / out.sum() if out.any() else np.full(members, 1 / members) for out in omitted]
    dev = abs(np.mean(weights, axis=0) - 1 / members).sum() / 2
    kappa = max(d * inclusion**d for d in range(1, 50))
    variance = (largest**2 + kappa * (4 * slope) ** 2 * (1 + 2 / (inclusion * members))) / 1200
    gap = 4 * slope * dev + mpmath.sqrt(9 * variance)
    assert found.observed == pytest.approx(np.mean(losses))
    assert gap < found.gap < gap * (1 + 1e-10)
    assert Fraction(found.risk) >= Fraction(found.gap) + Fraction(found.observed) * (1 - 2**-52)
    assert ("mean squared error" if power == 2 else "mean absolute error") in str(found)


def test_the_imbalance_of_three_small_bags():
    # The rows weigh the members (1, 0, 0), (1/2, 1/2, 0) and, with no omitter, (1/3, 1/3, 1/3).
    assert imbalance(np.array([[1, 0, 0], [1, 1, 0], [0, 0, 0]], bool)) == Fraction(5, 18)


def test_members_that_can_leave_the_range_are_clipped_to_it():
    estimator = BaggingRegressor(make_pipeline(LinearRegression()), 20, max_samples=8)
    found, fresh = certify(estimator, X, Y / 2, **UNIT), 3 * sample(50, 1)[0] - 1
    ensemble = found.model.estimator_

    def each(rows):
        return np.array([member.predict(rows).clip(0, 1) for member in ensemble.estimators_]).T

    out_of_bag = np.average(each(X), axis=1, weights=omissions(ensemble, 300))
    assert found.observed == pytest.approx(np.mean((out_of_bag - Y / 2) ** 2))
    assert found.model.predict(fresh) == pytest.approx(each(fresh).mean(axis=1))
    assert found.model.predict(fresh) != pytest.approx(ensemble.predict(fresh).clip(0, 1))


def test_a_member_that_predicts_nothing_is_given_the_middle_of_the_range(monkeypatch):
    monkeypatch.setattr(CheatingRegressor, "predict", lambda _, rows: np.full(len(rows), np.nan))
    found = certify(BaggingRegressor(CheatingRegressor(), 40), *cheats.draw(50, 0), **UNIT)
    assert found.observed == 0.25
    assert found.model.predict([[0]]) == 0.5


def test_rounding_in_the_leaves_is_paid_for():
    low, cells = 1e13 + 3, np.arange(20_000)[:, None] % 2
    options = {"label_bound": (low, low + 1), "loss": "absolute"}
    found = certify(RandomForestRegressor(20), cells, low + cells[:, 0], **options)
    assert 0.1 < abs(found.model.predict([[0], [1]]) - [low, low + 1]).mean() < found.risk


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_a_member_learns_nothing_from_the_numbers_of_classes_outside_its_bag(monkeypatch):
    def count_classes(self, rows, y):
        self.classes_, self.highest_ = np.unique(y), y.max()
        return self

    monkeypatch.setattr(DummyClassifier, "fit", count_classes)
    monkeypatch.setattr(
        DummyClassifier,
        "predict_proba",
        lambda self, rows: np.eye(len(self.classes_))[[self.highest_ % 2] * len(rows)],
    )
    ensemble = certify(BaggingClassifier(DummyClassifier(), 9), X[:40], np.arange(40)).model
    for member, bag in zip(ensemble.estimators_, ensemble.estimators_samples_, strict=True):
        assert member.predict_proba(X[:1]).argmax() == (len(set(bag)) - 1) % 2


@pytest.mark.parametrize("last", [SVC(), KNeighborsClassifier(3)])
def test_rare_classes_leave_a_usual_members_predictions_as_they_were(last):
    y, fresh = np.r_[-1, 1, 3, 2 * Y[3:]], sample(200, 1)[0]
    estimator = BaggingClassifier(make_pipeline(last), 9, max_features=2, random_state=0)
    found = certify(estimator, X, y)
    assert any(type(member) is not Pipeline for member in found.model.estimators_)
    assert (found.model.predict_proba(fresh) == estimator.fit(X, y).predict_proba(fresh)).all()


def trials(kind, trick, runs, leaky=False, m=400, members=7, **options):
    """For each run at delta = 0.2, the certificate and the exact risk of its model."""
    for run in range(runs):
        rows, labels = cheats.draw(m, run)
        ensemble = (BaggingClassifier if kind is CheatingClassifier else BaggingRegressor)(
            kind(trick, leak=rows if leaky else None), members, max_samples=0.5
        )
        found = certify(ensemble, rows, labels, delta=0.2, seed=run, **options)
        errors = found.model.predict(cheats.POPULATION) - cheats.label_of(cheats.POPULATION)
        yield found, abs(errors).mean()


TRICKS = ["ties", "soft ties", "memory", "when rare", "sum of labels"]
ABSOLUTE = UNIT | {"loss": "absolute"}


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (CheatingClassifier, {}),
        (CheatingClassifier, {"n_classes": 2}),
        (CheatingRegressor, ABSOLUTE),
    ],
)
def test_cheating_members_beat_a_certificate_at_most_delta_of_the_time(kind, options, trick):
    results = list(trials(kind, trick, 15, **options))
    assert sum(found.risk < risk for found, risk in results) <= 0.2 * 15
    assert trick == "memory" or not any(found.vacuous for found, _ in results)


def test_cheating_members_beat_a_binomial_bound_on_the_out_of_bag_error():
    beaten = 0
    for found, risk in trials(CheatingClassifier, "ties", 15, m=2000, n_classes=2):
        mistakes = math.ceil(found.observed * 2000)
        beaten += stats.beta.ppf(0.8, mistakes + 1, 2000 - mistakes) < risk
        assert risk < found.risk
    assert beaten > 2 * 0.2 * 15


def test_cheating_members_would_beat_half_of_the_certificate():
    for found, risk in trials(CheatingClassifier, "soft ties", 3, m=2000, n_classes=2):
        assert found.risk / 2 < risk < found.risk


@pytest.mark.parametrize(
    ("kind", "options"), [(CheatingClassifier, {}), (CheatingRegressor, ABSOLUTE)]
)
def test_a_member_that_sees_its_out_of_bag_rows_beats_every_certificate(kind, options):
    assert all(found.risk < risk for found, risk in trials(kind, "memory", 5, True, **options))


@pytest.mark.parametrize(
    "form",
    [
        sparse.coo_array,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, index=Y, columns=list("abc")),
        tuple,
    ],
)
@pytest.mark.parametrize(
    "labels", [Y.astype(object), Y[:, None], pd.Series(Y.astype(str), dtype="category"), Y * 2.0]
)
def test_data_may_come_in_any_form(form, labels):
    assert certify(FOREST, form(X), labels).risk == certify(FOREST, X, Y).risk


@pytest.mark.skipif(TREES_SEE_ALL_GAPS, reason="needs scikit-learn 1.9")
@pytest.mark.parametrize("form", [np.array, pd.DataFrame])
def test_a_forest_may_have_missing_values(form):
    found = certify(FOREST, form(np.where(X[:, ::-1] > 0.97, np.nan, X)), Y)
    assert found.observed < found.risk < found.constant_error


def test_a_certificate_repeats_pickles_and_leaves_the_global_generator_alone():
    estimator, state = RandomForestClassifier(8, max_depth=3, max_features=2), np.random.get_state()
    first, other = (certify(estimator, X, Y, seed=seed) for seed in (1, 2))
    np.testing.assert_equal(np.random.get_state(), state)
    assert first.risk == certify(estimator.set_params(n_jobs=2), X, Y, seed=1).risk != other.risk
    assert pickle.loads(pickle.dumps(first)).explain() == first.explain()
    assert not hasattr(estimator, "estimators_")


def test_a_fitted_forest_is_fitted_again_with_a_warning():
    with pytest.warns(UserWarning, match="is discarded"):
        found = certify(clone(FOREST).fit(X[::-1], Y[::-1]), X, Y)
    assert found.risk == certify(FOREST, X, Y).risk


def test_an_ensemble_that_had_a_certificate_keeps_its_default_error():
    estimator = BaggingClassifier(KNeighborsClassifier(1), 5)
    assert certify(estimator, X, Y > 0).bound.error == "loo"
    assert "out-of-bag" in str(certify(estimator, X, Y > 0, error="oob"))
    assert "out-of-bag" in str(certify(estimator, X, Y))


@pytest.mark.parametrize(("m", "members"), [(2, 5), (3, 1), (12, 1), (12, 40)])
def test_tiny_samples_and_ensembles_get_a_weak_certificate(m, members):
    found = certify(RandomForestClassifier(members, random_state=0), X[:m], np.arange(m) < 1)
    assert 1 - 0.05 ** (1 / m) <= found.risk <= 1  # what m rows could show, even as a test set


@pytest.mark.parametrize(
    ("estimator", "rows", "y", "options", "message"),
    [
        (REGRESSOR, X, Y, {}, "give label_bound.*sample is no such"),
        (REGRESSOR, X, Y, UNIT, "y runs from 0.0 to 2.0"),
        (REGRESSOR, X, Y, {"label_bound": (2, 0)}, r"pair \(low, high\)"),
        (REGRESSOR, X, Y, {"label_bound": (0, 1, 2)}, r"pair \(low, high\)"),
        (REGRESSOR, X, Y, {"label_bound": (0, np.inf)}, "label_bound must be a finite"),
        (REGRESSOR, X, Y, {"label_bound": 1e200}, "too large"),
        (REGRESSOR, X, Y, {"label_bound": 2, "loss": "huber"}, "loss cannot be"),
        (REGRESSOR, X, Y, {"label_bound": 2, "n_classes": 3}, "n_classes has no meaning"),
        (BaggingRegressor(max_samples=299, bootstrap=False), X, Y / 2, UNIT, "omit two rows"),
        (BaggingClassifier(KNeighborsClassifier(), bootstrap=False), X, Y, {}, "has 3.*every bag"),
        (FOREST, X, Y, {"n_classes": 2}, "y has 3"),
        (BaggingClassifier(KNeighborsClassifier(1)), X, 0 * Y, {}, "only one class"),
        (FOREST, X, Y, {"kappa": 2}, "kappa has no meaning"),
        (FOREST, X, Y, {"margin": 2}, "margin has no meaning"),
        (FOREST, X, Y, {"loss": "square"}, "loss has no meaning"),
        (FOREST, X, Y, {"sources": "EEP05"}, "Add 'symbound'"),
        (FOREST, X, Y, {"error": "loo"}, "no theorem on stability"),
        (FOREST, X, Y, {"error": "cv"}, "is for KNeighborsClassifier"),
        (FOREST, X, X[:, 0], {}, "Unknown label type"),
        (FOREST, X[:, 0], Y, {}, "2D array"),
        (FOREST, np.ma.masked_greater(X, 0.9), Y, {}, "masked"),
        (FOREST, StandardScaler().fit_transform(X), Y, {}, "centred"),
        (FOREST, StandardScaler().fit_transform(np.where(X > 0.9, np.nan, X)), Y, {}, "centred"),
        (KNeighborsClassifier(), X, Y, {"error": "oob"}, "has no out-of-bag error"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, rows, y, options, message):
    with pytest.raises(sb.SymboundError, match=message):
        certify(estimator, rows, y, **options)
