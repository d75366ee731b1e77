"""Certificates beside published out-of-bag bounds and a hold-out bound. Writes certificates.md.

Its argument is a folder with the UCI data sets Pendigits and Letter, as pendigits.csv.gz and
letter.csv.gz: a header, then the features and last the label. No setting below is tuned.
"""

import argparse
import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Decimal
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import rel_entr
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from symbound.estimators import certify

DELTA, SPLITS = 0.05, 5
COLUMNS = [
    "data, m",
    "model",
    "test error",
    "first-order",
    "tandem",
    "ours",
    "hold-out",
    "constant",
]


def cases(folder: Path) -> Iterator[tuple]:
    forest, nearest = RandomForestClassifier(), KNeighborsClassifier(1)
    for name in "Pendigits", "Letter":
        frame = pd.read_csv(folder / f"{name.lower()}.csv.gz")
        data = name, frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy()
        yield *data, "forest", forest, {}
        yield *data, '1-NN, `"cv"`', nearest, {"error": "cv"}

    digits = "digits", *datasets.load_digits(return_X_y=True)
    yield *digits, "forest", forest, {}
    yield *digits, "forest, `max_samples=0.25`", RandomForestClassifier(max_samples=0.25), {}
    yield *digits, '1-NN, `"cv"`', nearest, {"error": "cv"}
    yield *digits, '1-NN, `"loo"`', nearest, {}

    cells, diagnoses = datasets.load_breast_cancer(return_X_y=True)
    yield "breast cancer", cells, diagnoses, "forest, `n_classes=2`", forest, {"n_classes": 2}
    # Scaling each row by its own norm looks at no other row, and makes kappa = 1 everywhere.
    svm = LinearSVC(C=0.01, loss="hinge", fit_intercept=False, tol=1e-8, max_iter=100_000)
    yield "digit parity", normalize(digits[1]), digits[2] % 2, "SVM, `C=0.01`", svm, {"kappa": 1}

    # Without noise, Friedman's first function lies between 0 and 30.
    X, y = datasets.make_friedman1(10_000, random_state=1)
    for loss in "square", "absolute":
        options = {"label_bound": (0, 1), "loss": loss}
        yield "Friedman-1", X, y / 30, f"forest, {loss} loss", RandomForestRegressor(), options


def pac_bayes_kl(error: float, rows: int) -> float:
    """The PAC-Bayes-kl bound for equal weights, where the divergence from the prior is zero."""
    limit = math.log(2 * math.sqrt(rows) / DELTA) / rows

    def excess(risk: float) -> float:
        return rel_entr(error, risk) + rel_entr(1 - error, 1 - risk) - limit

    return brentq(excess, max(error, 1e-12), 1 - 1e-12)


def first_order_and_tandem(wrong: np.ndarray, omitted: np.ndarray) -> tuple[float, float]:
    """The two bounds on a majority vote. Both tables have a row for each member."""
    omitted = omitted.astype(float)
    shared = omitted @ omitted.T
    both_wrong = (wrong * omitted) @ (wrong * omitted).T / shared
    first = 2 * pac_bayes_kl(both_wrong.diagonal().mean(), shared.diagonal().min())
    return min(first, 1), min(4 * pac_bayes_kl(both_wrong.mean(), shared.min()), 1)


def published(model, X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    if not isinstance(model, RandomForestClassifier):
        return math.nan, math.nan
    wrong = [model.classes_[tree.predict(X).astype(int)] != y for tree in model.estimators_]
    omitted = [np.bincount(bag, minlength=len(y)) == 0 for bag in model.estimators_samples_]
    return first_order_and_tandem(np.array(wrong), np.array(omitted))


def figures(X: np.ndarray, y: np.ndarray, estimator, options: dict, seed: int) -> list[float]:
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    options = options | {"delta": DELTA, "seed": seed}
    ours = certify(estimator, X, y, holdout=(X_test, y_test), **options)
    # The hold-out bound gets the same rows as the others, and gives up a fifth of them.
    X_fit, X_held, y_fit, y_held = train_test_split(X, y, test_size=0.2, random_state=seed)
    options |= {"error": "holdout", "holdout": (X_held, y_held), "kappa": None}
    bounds = (
        *published(ours.model, X, y),
        ours.risk,
        certify(estimator, X_fit, y_fit, **options).risk,
    )
    return [len(X), ours.holdout_error, *bounds, ours.constant_error]


def decimals(value: float, rounding: str = ROUND_HALF_EVEN) -> str:
    return "" if math.isnan(value) else str(Decimal(value).quantize(Decimal("0.001"), rounding))


def row(data: str, X: np.ndarray, y: np.ndarray, name: str, estimator, options: dict) -> list[str]:
    each = [figures(X, y, estimator, options, seed) for seed in range(SPLITS)]
    m, error, *bounds, constant = np.mean(each, axis=0)
    rounded = [decimals(bound, ROUND_CEILING) for bound in bounds]
    return [f"{data}, {m:,.0f}", name, decimals(error), *rounded, decimals(constant)]


def table(folder: Path) -> str:
    rows = [COLUMNS, ["---"] * len(COLUMNS), *(row(*case) for case in cases(folder))]
    lines = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    return f"{lines}\nThe theorems behind our column are model-written and unreviewed.\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    text = table(parser.parse_args().folder)
    Path(__file__).with_suffix(".md").write_text(text, encoding="utf-8")
    print(text, end="")
