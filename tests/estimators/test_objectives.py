"""The description's objective is the one that is minimised, however the penalty is given."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import symbound as sb
from symbound.estimators import certify, from_sklearn
from tests.estimators.logistic import HAS_ALPHA, logistic

RANDOM = np.random.default_rng(0)
X = normalize(RANDOM.normal(size=(40, 3)))
Y = np.where(X[:, 0] + RANDOM.normal(size=40) > 0, 1, -1)
SOLVED = {"tol": 1e-11, "max_iter": 10_000, "random_state": 0}
NEWER = pytest.mark.skipif(not HAS_ALPHA, reason="needs scikit-learn 1.10")
RETIRING = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.mark.parametrize(
    ("options", "constant"),
    [
        ({}, 0),
        pytest.param({"C": 0.25}, 0, marks=RETIRING),
        pytest.param({"alpha": 4}, 0, marks=NEWER),
        pytest.param({"alpha": 4, "solver": "newton-cd"}, 0, marks=NEWER),
        pytest.param({"alpha": 4, "solver": "saga"}, 0, marks=NEWER),
        pytest.param({"alpha": 4, "solver": "liblinear"}, 1, marks=[NEWER, RETIRING]),
        pytest.param({"C": 3, "solver": "liblinear", "intercept_scaling": 2}, 2, marks=RETIRING),
    ],
)
def test_logistic_regression_minimises_the_objective_that_is_claimed(options, constant):
    estimator = LogisticRegression(fit_intercept=bool(constant), **options, **SOLVED)
    found = certify(estimator, X, Y, kappa=1)
    lam, rows = float(found.bound.value_of("lam")), np.column_stack([X, np.full(40, constant)])

    def objective(w):
        return np.logaddexp(0, -Y * (rows @ w)).sum() + lam * w @ w

    exact = rows @ minimize(objective, np.zeros(4), jac="3-point", tol=1e-10).x
    assert found.model.decision_function(X) == pytest.approx(exact, abs=1e-5)
    assert estimator.fit(X, Y).decision_function(X) == pytest.approx(exact, abs=1e-5)
    assert found.bound.value_of("kappa") ** 2 == 1 + constant**2
    assert found.slack < 1e-4


@NEWER
def test_two_penalties_are_refused():
    with pytest.raises(sb.InputError, match="both alpha and C"):
        from_sklearn(LogisticRegression(fit_intercept=False, alpha=4, C=1), kappa=1)


@NEWER
def test_the_parameters_that_are_being_retired_may_be_gone(monkeypatch):
    estimator = logistic(0.25, fit_intercept=False)
    expected, kept = from_sklearn(estimator, kappa=1), estimator.get_params()
    for name in ("C", "dual", "intercept_scaling"):
        del kept[name], vars(estimator)[name]
    monkeypatch.setattr(estimator, "get_params", lambda deep: kept)
    assert from_sklearn(estimator, kappa=1) == expected
