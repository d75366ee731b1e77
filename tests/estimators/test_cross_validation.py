from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import symbound as sb
from symbound.estimators import certify
from symbound.estimators.cross_validation import risk_from_folds
from symbound.estimators.neighbours import Neighbours

NEAREST = KNeighborsClassifier(1)
X = np.random.default_rng(0).random((203, 2))
Y = (X.sum(axis=1) > 1).astype(int)


def by_mpmath(error, m, folds, witnesses, delta):
    with mpmath.workdps(40):
        a, limit = mpmath.mpf(error), (1 - mpmath.log(delta)) / (m // folds)

        def excess(b):
            return (a and a * mpmath.log(a / b)) + (1 - a) * mpmath.log((1 - a) / (1 - b)) - limit

        root = mpmath.findroot(excess, (a + 1e-9, 1 - 1e-9), solver="anderson", maxsteps=999)
        return min(root * folds / (folds - witnesses), 1)


@pytest.fixture
def folds(monkeypatch):
    """The folds that were used, as each call records them."""
    seen, held_out = [], Neighbours.held_out
    monkeypatch.setattr(Neighbours, "held_out", lambda self, f: seen.append(f) or held_out(self, f))
    return seen


@pytest.mark.parametrize(
    ("error", "m", "count", "witnesses"), [(1 / 128, 1000, 4, 1), (0, 101, 3, 1), (0.25, 99, 9, 3)]
)
def test_the_formula_is_rounded_up(error, m, count, witnesses):
    exact = by_mpmath(error, m, count, witnesses, 1 / 16)
    assert (
        exact < risk_from_folds(Fraction(error), m, count, witnesses, sp.S(1) / 16) < exact + 1e-15
    )


@pytest.mark.parametrize(
    ("k", "classes", "witnesses"), [(1, None, 1), (3, None, 3), (3, 2, 2), (4, 2, 4), (5, 3, 5)]
)
def test_the_certificate_is_that_of_refitting_without_each_fold(k, classes, witnesses, folds):
    estimator = KNeighborsClassifier(k)
    found = certify(estimator, X, Y, error="cv", n_classes=classes, candidates=2)
    error = 1 - cross_val_score(estimator, X, Y, cv=PredefinedSplit(folds[0])).mean()
    sizes = np.bincount(folds[0])
    assert (len(sizes), sizes.min()) == (3 * witnesses, 203 // (3 * witnesses))
    assert found.observed == pytest.approx(error)
    assert found.risk == pytest.approx(by_mpmath(error, 203, len(sizes), witnesses, 0.025))
    assert (found.model.predict(X / 2) == clone(estimator).fit(X, Y).predict(X / 2)).all()


def test_the_folds_depend_on_the_seed_and_not_on_the_data(folds):
    for rows, y, seed in [(X, Y, 0), (X[::-1], np.sort(Y), 0), (X, Y, 1)]:
        certify(NEAREST, rows, y, error="cv", seed=seed)
    assert (folds[0] == folds[1]).all()
    assert (folds[0] != folds[2]).any()


def test_the_folds_are_apart_from_the_keys_that_break_ties(folds):
    for seed in range(20):
        first = certify(NEAREST, 0 * X, np.arange(203), error="cv", seed=seed).model.predict(X[:1])
        folds[-1] = folds[-1][first[0]]
    assert set(folds) == {0, 1, 2}


def test_the_default_error_points_to_this_one():
    assert "error='cv'" in str(certify(NEAREST, X, Y))
    assert "error='cv'" not in str(certify(NEAREST, X, Y, error="loo"))


def test_one_neighbour_on_all_digits():
    found = certify(NEAREST, *load_digits(return_X_y=True), error="cv")
    assert 0.012 < found.risk < 0.06
    assert "4-fold cross-validation error" in str(found)


def test_a_constant_feature_beats_a_certificate_at_most_delta_of_the_time():
    """Every distance ties, so one row decides all. The folds that keep it show its mistakes."""
    random, beaten, without_witnesses = np.random.default_rng(0), 0, 0
    for seed in range(40):
        y = random.random(1000) < 0.75
        found = certify(NEAREST, np.zeros((1000, 1)), y, error="cv", seed=seed)
        risk = 0.25 if found.model.predict([[0]])[0] else 0.75
        beaten += found.risk < risk
        without_witnesses += found.risk * 2 / 3 < risk
    assert beaten <= 0.05 * 40 < without_witnesses


@pytest.mark.parametrize(
    ("estimator", "m", "options", "message"),
    [
        (KNeighborsClassifier(5), 14, {}, "needs 15 rows"),
        (KNeighborsClassifier(weights="distance"), 99, {}, "'uniform'"),
        (BaggingClassifier(NEAREST), 99, {}, "without bagging"),
        (NEAREST, 99, {"sources": "EEP05"}, "Add 'symbound'"),
        (NEAREST, 99, {"margin": 1}, "margin has no meaning"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, m, options, message):
    with pytest.raises(sb.SymboundError, match=message):
        certify(estimator, X[:m], Y[:m], error="cv", **options)
