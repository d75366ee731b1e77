import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC, LinearSVR

import symbound as sb
from symbound.estimators import certify, measure_stability
from symbound.estimators.distances import distances

RANDOM = np.random.default_rng(0)
# Few levels, so that many distances tie, or nearly; and a column that is empty in the first rows.
X = normalize(RANDOM.integers(-1, 3, size=(60, 12)) * (RANDOM.random((60, 12)) < 0.3))
X[:40, 5] = 0
Y = np.resize([1, -1], 120)
TEXTS = [" ".join(f"w{n}" for n in RANDOM.integers(500, size=9)) for _ in Y]
HASHED = HashingVectorizer().transform(TEXTS)  # 960 MiB if dense
NEAREST, RIDGE = KNeighborsClassifier(1), Ridge(3, fit_intercept=False)
SOLVED = {"tol": 1e-10, "max_iter": 100_000}
UNIT, BOUNDED = {"kappa": 1}, {"kappa": 1, "label_bound": 1}
MODELS = [
    (NEAREST, {}),
    (KNeighborsClassifier(2, p=math.inf), {}),
    (BaggingClassifier(NEAREST, 2), {}),
    (LinearSVC(C=0.1, loss="hinge", **SOLVED), UNIT),
    (LinearSVR(C=0.1, epsilon=0.1, **SOLVED), BOUNDED),
    (LogisticRegression(fit_intercept=False, **SOLVED), UNIT),
    (RIDGE, BOUNDED | {"error": "loo"}),
    (Ridge(3, fit_intercept=False, solver="svd"), BOUNDED),
    (KernelRidge(), BOUNDED),
    (KernelRidge(kernel="rbf"), {"label_bound": 1}),
    (KernelRidge(kernel="laplacian", gamma=1), {"label_bound": 1}),
    (
        BaggingClassifier(LinearSVC(loss="hinge", **SOLVED), 3, max_samples=1, bootstrap=False),
        UNIT | {"error": "loo"},
    ),
]


def as_frame(rows):
    return pd.DataFrame(rows.toarray()).astype(pd.SparseDtype(float, 0))


def peak_mib(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("estimator", "options"), MODELS)
def test_sparse_rows_get_the_certificate_of_dense_ones(estimator, options):
    def figures(train, test):
        found = certify(estimator, train(X[:40]), Y[:40], holdout=(test(X[40:]), Y[:20]), **options)
        return found.observed, found.risk, found.holdout_risk, *found.model.predict(test(X))

    expected = pytest.approx(figures(np.array, np.array), abs=1e-4)
    assert figures(sparse.csr_array, sparse.csr_array) == expected
    assert figures(sparse.csr_array, np.array) == expected
    assert figures(np.array, sparse.csr_array) == expected


@pytest.mark.parametrize(("estimator", "options"), MODELS)
def test_hashed_text_is_certified_in_little_memory(estimator, options):
    def work(rows=HASHED):
        found = certify(estimator, rows[:60], Y[:60], holdout=(rows[60:], Y[60:]), **options)
        assert len(found.model.predict(rows)) == 120
        assert "gap" in str(found)

    work()  # the derivation is slow to trace, and is kept
    assert peak_mib(work) < 40


@pytest.mark.parametrize("family", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_no_layout_is_made_dense(layout, family, monkeypatch):
    def figures(rows):
        found = certify(RIDGE, rows, Y[:60], **BOUNDED)
        bagged = BaggingRegressor(KernelRidge(), 2)
        return found.risk, measure_stability(bagged, rows, Y[:60], replicates=2, points=3).value

    expected, rows = figures(X), getattr(sparse, f"{layout}_{family}")(X)
    for kind in {type(rows), sparse.csr_array, sparse.csr_matrix}:

        def toarray(self, *args, original=kind.toarray, **options):
            assert self.shape[1] != X.shape[1]
            return original(self, *args, **options)

        monkeypatch.setattr(kind, "toarray", toarray)
    assert figures(rows) == pytest.approx(expected)


def test_a_sparse_data_frame_stays_sparse(monkeypatch):
    frame, expected = as_frame(sparse.csr_array(X)), certify(NEAREST, X, Y[:60]).risk
    monkeypatch.delattr(pd.core.generic.NDFrame, "__array__")
    assert certify(NEAREST, frame, Y[:60]).risk == expected


def test_hashed_text_is_measured_in_little_memory():
    bagged = BaggingClassifier(NEAREST, 2)
    assert peak_mib(lambda: measure_stability(bagged, HASHED, Y, replicates=2, points=2)) < 200


@pytest.mark.parametrize(
    ("metric", "options"),
    [(name, {}) for name in ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "hamming")]
    + [("minkowski", {"p": p}) for p in (0.5, 3, math.inf)],
)
@pytest.mark.parametrize("shift", [0, 2**30])
def test_sparse_distances_are_scipys_even_far_from_the_origin(metric, options, shift):
    rows = X + shift * (np.arange(12) == 0)
    found = distances(sparse.csr_array(rows), sparse.csr_array(rows), metric, **options)
    assert found == pytest.approx(cdist(rows, rows, metric, **options), rel=1e-13)


def test_entries_that_are_stored_twice_or_as_zeros_count_by_their_sum_and_are_left_alone():
    parts = [0.6, 0.6, 0.0, 1.2, 1.0], [1, 1, 0, 1, 0], [0, 3, 4, 5]
    rows = sparse.csr_array(parts)
    assert "2 rows equal another" in str(certify(NEAREST, rows, [0, 1, 0]))
    with pytest.raises(sb.AssumptionError, match=r"has norm 1\.2"):
        certify(RIDGE, rows[[0, 2]], [0, 1], **BOUNDED)
    assert (rows.data.tolist(), rows.indices.tolist()) == parts[:2]


def test_rows_may_be_empty_and_indices_wide():
    svm, rows = LinearSVC(loss="hinge", fit_intercept=False), sparse.csr_array(X)
    assert certify(svm, sparse.csr_array((8, 5)), Y[:8], **UNIT).observed == 1
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    expected = certify(svm, X, Y[:60], **UNIT).observed
    assert certify(svm, rows, Y[:60], **UNIT).observed == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (np.where(X > 0.9, np.nan, X), {}, "NaN"),
        (X * 1j, {}, "real numbers"),
        (X[:, 0], {}, "a row for each point"),
        (X - (X != 0) * X.sum(0) / (X != 0).sum(0), {}, "centred"),
        (X, {"holdout": (X, Y[:60])}, "also in X"),
    ],
)
def test_sparse_rows_are_checked_as_dense_ones_are(rows, options, message):
    with pytest.raises(sb.SymboundError, match=message):
        certify(NEAREST, sparse.coo_array(rows), Y[:60], **options)
