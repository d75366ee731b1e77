"""Certificates on scikit-learn's bundled data, beside hold-out bounds. Writes certificates.md.

Every setting and range below is fixed, not tuned, and every row is reported.
"""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Decimal
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from symbound.estimators import certify

COLUMNS = ["data, m", "model", "theorem", "observed", "certificate", "constant", "test error"]
COLUMNS += ["hold-out bound"]
SOLVED = {"tol": 1e-8, "max_iter": 100_000}


def two_class_models() -> Iterator[tuple]:
    nearest = KNeighborsClassifier(1)
    yield "1-NN", nearest, {}
    yield "3-NN", KNeighborsClassifier(3), {"n_classes": 2}
    yield "25 bagged 1-NN", BaggingClassifier(nearest, 25), {}
    subbagged = BaggingClassifier(nearest, 25, max_samples=0.25, bootstrap=False)
    yield "25 subbagged 1-NN, p = m/4", subbagged, {}
    for C in (0.01, 1):
        yield (
            f"SVM, C = {C}",
            LinearSVC(C=C, loss="hinge", fit_intercept=False, **SOLVED),
            {"kappa": 1},
        )
    # scikit-learn 1.10 replaces C by its inverse, alpha.
    penalty = {"alpha": 100} if hasattr(LogisticRegression(), "alpha") else {"C": 0.01}
    logistic = LogisticRegression(**penalty, fit_intercept=False, **SOLVED)
    yield "logistic, C = 0.01", logistic, {"kappa": 1}


def cases() -> Iterator[tuple]:
    for name, load in [("iris", datasets.load_iris), ("wine", datasets.load_wine)]:
        yield name, *load(return_X_y=True), "1-NN", KNeighborsClassifier(1), {}
    images, digits = datasets.load_digits(return_X_y=True)
    yield "digits", images, digits, "1-NN", KNeighborsClassifier(1), {}

    # Scaling each row by its own norm looks at no other row, and makes kappa = 1 everywhere.
    cells, diagnoses = datasets.load_breast_cancer(return_X_y=True)
    for name, X, y in [("digit parity", images, digits % 2), ("breast cancer", cells, diagnoses)]:
        for model in two_class_models():
            yield name, normalize(X), y, *model

    # The score of the disease is declared to lie between 0 and 400.
    X, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    diabetes, ridge = ("diabetes", normalize(X), y / 200 - 1), Ridge(100, fit_intercept=False)
    ranges = {"kappa": 1, "label_bound": 1}
    yield *diabetes, "ridge, alpha = 100", ridge, ranges
    yield *diabetes, "RBF ridge, alpha = 1", KernelRidge(1, kernel="rbf"), ranges
    subbagged = BaggingRegressor(ridge, 25, max_samples=0.25, bootstrap=False)
    yield *diabetes, "25 subbagged ridge, p = m/4", subbagged, ranges


def decimals(value: float, rounding: str = ROUND_HALF_EVEN) -> str:
    return str(Decimal(value).quantize(Decimal("0.001"), rounding))


def row(data: str, X: np.ndarray, y: np.ndarray, name: str, estimator, options: dict) -> list[str]:
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.35, random_state=0)
    found = certify(estimator, X_train, y_train, delta=0.05, holdout=(X_test, y_test), **options)
    risk = decimals(found.risk, ROUND_CEILING)
    risk = (
        f"**{risk}**" if found.risk < found.constant_error else risk + " (vacuous)" * found.vacuous
    )
    return [
        f"{data}, {len(X_train)}", name, found.bound.id, decimals(found.observed), risk,
        decimals(found.constant_error), decimals(found.holdout_error),
        decimals(found.holdout_risk, ROUND_CEILING),
    ]  # fmt: skip


def table() -> str:
    rows = [COLUMNS, ["---"] * len(COLUMNS), *(row(*case) for case in cases())]
    lines = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    return f"{lines}\nThe `symbound:` theorems are model-written and unreviewed.\n"


if __name__ == "__main__":
    text = table()
    Path(__file__).with_suffix(".md").write_text(text, encoding="utf-8")
    print(text, end="")
