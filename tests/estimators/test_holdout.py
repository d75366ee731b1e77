import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import symbound as sb
from symbound.estimators import certify
from symbound.render.explanation import UNREVIEWED

RANDOM = np.random.default_rng(0)
X, FRESH = RANDOM.random((2, 150, 3))
Y, TRUTH = (np.array([X, FRESH])[..., 0] + 0.3 * RANDOM.random((2, 150)) > 0.6).astype(int)
HELD = {"holdout": (FRESH, TRUTH)}


def binomial(model, rows, truth, delta=0.05):
    mistakes = (model.predict(rows) != truth).sum()
    return pytest.approx(stats.beta.ppf(1 - delta, mistakes + 1, len(truth) - mistakes))


@pytest.mark.parametrize(
    ("estimator", "obstacle"),
    [
        (GradientBoostingClassifier(n_estimators=5, random_state=0), "no theorem on stability"),
        (make_pipeline(StandardScaler(), SVC()), "covers Pipeline"),
        (KNeighborsClassifier(weights="distance"), "equal votes"),
        (RandomForestClassifier(5, class_weight="balanced", random_state=0), "decide the bags"),
    ],
)
def test_any_estimator_has_a_holdout_bound_and_says_why_it_has_no_other(estimator, obstacle):
    found = certify(estimator, X, Y, delta=0.1, candidates=2, **HELD)
    assert found.risk == found.holdout_risk == binomial(clone(estimator).fit(X, Y), FRESH, TRUTH)
    assert found.observed == found.holdout_error
    assert obstacle in str(found)
    assert str(found).count("error on the hold-out set") == 1
    assert UNREVIEWED not in str(found) + found.explain()
    with pytest.raises(sb.InputError, match=obstacle):
        certify(estimator, X, Y)


@pytest.mark.parametrize(
    ("estimator", "error"), [(RandomForestClassifier(9), None), (KNeighborsClassifier(1), "cv")]
)
def test_a_holdout_bound_stands_beside_a_certificate_and_does_not_change_it(estimator, error):
    found = certify(estimator, X, Y, error=error, **HELD)
    assert found.holdout_risk == binomial(found.model, FRESH, TRUTH)
    assert found.holdout_risk < found.risk == certify(estimator, X, Y, error=error).risk
    alone = certify(estimator, X, Y, error="holdout", **HELD)
    assert alone.risk == found.holdout_risk
    assert "no bound without" not in str(alone)


@pytest.mark.parametrize(("loss", "power"), [(None, 2), ("absolute", 1)])
def test_a_regressor_is_clipped_so_that_hoeffdings_bound_holds(loss, power):
    found = certify(
        LinearRegression(), X, 2 * Y, label_bound=(0, 2), loss=loss, holdout=(FRESH, 2 * TRUTH)
    )
    raw = LinearRegression().fit(X, 2 * Y).predict(FRESH)
    error = np.mean(abs(raw.clip(0, 2) - 2 * TRUTH) ** power)
    assert raw.max() > 2
    assert found.model.predict(FRESH) == pytest.approx(raw.clip(0, 2))
    assert found.risk == pytest.approx(error + 2**power * math.sqrt(math.log(20) / 300))


def test_weights_reach_the_fit():
    weights, forest = 1 + 50 * Y, RandomForestClassifier(5, max_depth=1, random_state=0)
    found = certify(forest, X, Y, sample_weight=weights, **HELD)
    assert found.risk == binomial(clone(forest).fit(X, Y, sample_weight=weights), FRESH, TRUTH)
    assert found.risk != certify(forest, X, Y, **HELD).holdout_risk


def test_a_frozen_fit_is_kept_and_pointed_out():
    mine = SVC().fit(X[:50], Y[:50])
    found = certify(FrozenEstimator(mine), X, Y, **HELD)
    assert found.risk == binomial(mine, FRESH, TRUTH)
    assert "only if the earlier fit of SVC saw no hold-out row" in str(found)
    assert "chosen on the hold-out rows" in found.explain()


def test_the_seed_reaches_a_splitter():
    calibrated = CalibratedClassifierCV(SVC(), cv=KFold(2, shuffle=True))
    first, again = (certify(calibrated, X, Y, **HELD).model.predict_proba(X) for _ in range(2))
    assert (first == again).all()
    assert calibrated.cv.random_state is None


def test_columns_in_another_order_do_not_hide_an_overlap():
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["x"])), SVC())
    with pytest.raises(sb.AssumptionError, match="also in X"):
        certify(pipeline, mixed(X), Y, holdout=(mixed(X)[["x", "size"]].assign(more=1), Y))


def test_rows_may_be_scaled_by_the_training_rows_alone():
    scaler = StandardScaler().fit(X)
    held = scaler.transform(FRESH), TRUTH
    found = certify(KNeighborsClassifier(), scaler.transform(X), Y, holdout=held)
    assert found.risk == binomial(found.model, *held)
    assert "centred on these rows" in str(found)


def documents(rows):
    return [f"{'big' if row[0] > 0.5 else 'small'} item{row[1]:.6f}" for row in rows]


def mixed(rows):
    return pd.DataFrame({"size": np.where(rows[:, 0] > 0.5, "big", "small"), "x": rows[:, 1]})


@pytest.mark.parametrize(
    ("form", "first"),
    [
        (documents, CountVectorizer()),
        (mixed, make_column_transformer((OneHotEncoder(), ["size"]))),
    ],
)
def test_rows_may_hold_text_and_are_still_checked_for_overlap(form, first):
    pipeline = make_pipeline(first, MultinomialNB())
    found = certify(pipeline, form(X), Y, holdout=(form(FRESH), TRUTH))
    assert found.risk == binomial(clone(pipeline).fit(form(X), Y), form(FRESH), TRUTH)
    with pytest.raises(sb.AssumptionError, match="150 hold-out rows are also in X"):
        certify(pipeline, form(X), Y, holdout=(form(X), Y))


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (SVC(), {}, r"with holdout=\(X, y\) any estimator"),
        (SVC(), {"holdout": (X, Y)}, "also in X"),
        (SVC(), {"holdout": (FRESH[:, :2], TRUTH)}, "2 features"),
        (SVC(), {"holdout": (FRESH, TRUTH[1:])}, "one label for each"),
        (SVC(), {"holdout": (FRESH, TRUTH + 1), "n_classes": 2}, "y has 3"),
        (SVC(), HELD | {"error": "loo"}, "no theorem on stability"),
        (SVC(), HELD | {"kappa": 2}, "kappa has no meaning"),
        (SVC(), {"holdout": (FRESH - FRESH.mean(axis=0), TRUTH)}, "centred"),
        (Ridge(fit_intercept=False), HELD, "give kappa.*Nor is there a hold-out.*give label_bound"),
        (FrozenEstimator(object()), HELD, "FrozenEstimator (failed|is no scikit-learn)"),
        (SVC(), {"holdout": (FRESH, TRUTH.astype(str))}, "only one of y and the hold-out"),
        (LinearRegression(), HELD, "give label_bound"),
        (LinearRegression(), {"holdout": (FRESH, 2 * TRUTH), "label_bound": 1}, "label has size"),
        (StandardScaler(), HELD, "no scikit-learn classifier or regressor"),
        ("svm", HELD, "no scikit-learn classifier or regressor"),
        (SVC, HELD, "instance"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, options, message):
    with pytest.raises(sb.SymboundError, match=message):
        certify(estimator, X, Y, **options)
