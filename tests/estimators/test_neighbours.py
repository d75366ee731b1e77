"""Nearest neighbours, against a rule that sorts every point by its distance and its key."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from symbound.estimators import distances, neighbours
from symbound.estimators.neighbours import Neighbours

ROWS = 400
NORMS = [("euclidean", 2), ("cityblock", 2), ("chebyshev", 2)]
NORMS += [("minkowski", p) for p in (1, 1.5, 2, 3, math.inf)]

DATA = {
    "normal": lambda r: r.normal(size=(ROWS, 10)),
    "integers": lambda r: r.integers(5, size=(ROWS, 4)) * 1.0,
    "tenths": lambda r: r.integers(9, size=(ROWS, 3)) / 10,
    "copies": lambda r: r.normal(size=(40, 3))[r.geometric(0.1, ROWS) % 40],
    "signed zeros": lambda r: r.integers(4, size=(ROWS, 2)) * r.choice([-1.0, 1.0], (ROWS, 2)),
    "constant features": lambda r: r.normal(size=(ROWS, 4)) * [0, 1, 0, 1] + 7,
    "far from zero": lambda r: r.normal(size=(ROWS, 3)) + 1e15,
}


def check(X, k=3, metric="euclidean", p=2, *, bag=None, folds=None, new=None, form=np.asarray):
    """Compare the votes on ``new`` rows, or else the held-out votes."""
    random, m = np.random.default_rng(1), len(X)
    # With a class for each row, the vote shows the lowest label among the neighbours.
    y, keys = random.permutation(m) % (m if k <= 3 else 3), random.permutation(m)
    bag = np.arange(m) if bag is None else bag
    model = Neighbours(KNeighborsClassifier(k, metric=metric, p=p), form(X), y, bag, keys)
    votes = model.held_out(folds)[0] if new is None else model.scores(form(new))
    folds = np.arange(m) if folds is None else folds
    options, expected = {"p": p} if metric == "minkowski" else {}, []
    for row, apart in enumerate(cdist(X if new is None else new, X, metric, **options)):
        others = bag[folds[bag] != folds[row]] if new is None else bag
        nearest = others[np.lexsort((keys[others], apart[others]))[:k]]
        expected.append(np.bincount(y[nearest], minlength=1).argmax())
    assert votes.tolist() == expected


@pytest.fixture
def compared(monkeypatch):
    """The sizes of the batches of rows that the tree did not settle."""
    sizes = []

    def spy(X, *arguments):
        sizes.append(X.shape[0])
        return distances.distances(X, *arguments)

    monkeypatch.setattr(neighbours, "distances", spy)
    return sizes


@pytest.fixture
def eager(monkeypatch):
    """Let the tree work on small samples, and in several batches."""
    monkeypatch.setattr(neighbours, "_TREE_SHARE", 1)
    monkeypatch.setattr(neighbours, "_DISTANCES_AT_ONCE", 2**15)


@pytest.mark.parametrize("count", [1, 2, 12, None])
def test_a_row_is_voted_on_by_the_other_folds(count):
    random = np.random.default_rng(0)
    X, y = random.integers(3, size=(60, 3)).astype(float), random.integers(3, size=60)
    bag, keys = random.integers(60, size=60), random.permutation(60)
    folds = np.arange(60) if count is None else random.integers(count, size=60)
    model = Neighbours(KNeighborsClassifier(3), X, y, bag, keys)
    votes, drifts = model.held_out(count and folds)
    for row, apart in enumerate(cdist(X, X)):
        others = sorted((apart[i], keys[i], y[i]) for i in bag if folds[i] != folds[row])
        assert votes[row] == np.bincount([each[2] for each in others[:3]], minlength=3).argmax()
    assert not drifts.any()


@pytest.mark.parametrize("name", ["normal", "integers"])
def test_the_tree_settles_ordinary_rows(name, compared):
    random = np.random.default_rng(0)
    X = np.vstack([DATA[name](random) for _ in range(4)])
    check(X, 5, folds=random.integers(3, size=len(X)))
    assert sum(compared) < len(X) / 20


@pytest.mark.parametrize(("metric", "p"), NORMS)
@pytest.mark.parametrize("name", DATA)
def test_the_tree_changes_no_vote(name, metric, p, eager, compared):
    random = np.random.default_rng(0)
    X, bag = DATA[name](random), random.integers(ROWS, size=ROWS)
    check(X, 1, metric, p)
    check(X, 2, metric, p, bag=bag)
    check(X, 4, metric, p, bag=bag, folds=random.integers(3, size=ROWS))
    check(X, 3, metric, p, new=DATA[name](random))
    assert sum(compared) < ROWS / 4


def test_rows_at_distances_that_only_rounding_tells_apart(eager, compared):
    # Seen from the diagonal, the points of a shell give the same squares in different orders.
    random = np.random.default_rng(0)
    shells = np.repeat(random.normal(size=(10, 12)), 40, axis=0)
    diagonal = random.normal(size=(ROWS, 1)) * np.ones(12)
    check(random.permuted(shells, axis=1), 1, new=diagonal)
    assert not compared


def test_the_tree_may_round_squares_that_underflow_in_another_way(eager, monkeypatch):
    # As it can on a machine that fuses a product with a sum.
    class RoundingUp(distances.KDTree):
        def query(self, *arguments, **options):
            rough, near = super().query(*arguments, **options)
            return np.sqrt(rough**2 + 5e-324), near

    monkeypatch.setattr(distances, "KDTree", RoundingUp)
    X = np.random.default_rng(0).normal(size=(ROWS, 3)) * 3e-162
    X[0] = 1  # or else the tree would reach no row
    check(X, 1)


def test_a_point_at_the_radius_may_have_a_lower_key(eager, compared, monkeypatch):
    # These sums are exact and need no margin, which would hide a comparison that is not strict.
    monkeypatch.setattr(distances, "_MARGIN", 0)
    monkeypatch.setattr(distances, "_UNDERFLOW", 0)
    check(DATA["integers"](np.random.default_rng(0)), 2, "cityblock")
    assert not compared


@pytest.mark.parametrize(("metric", "p"), [*NORMS[:3], ("minkowski", 3), ("minkowski", 400)])
@pytest.mark.parametrize("scale", [5e-324, 1e-162, 1e-150, 1e-107, 1, 1e102, 1e149, 1e154, 4e307])
def test_huge_and_tiny_magnitudes(scale, metric, p, eager):
    random = np.random.default_rng(0)
    X = random.uniform(-4, 4, size=(150, 3))
    check(X * scale, 2, metric, p)
    check(X, 2, metric, p, new=X * random.choice([1, scale], (150, 1)))
    check(X * random.choice([1, scale], (150, 1)), 2, metric, p)


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("count", [1, 2, 3, ROWS])
def test_only_copies_that_cannot_vote_are_dropped(count, k):
    random = np.random.default_rng(0)
    X, bag = DATA["copies"](random), random.integers(ROWS, size=2 * ROWS)
    for rows in X, 0 * X:
        check(rows, k, bag=bag, folds=random.integers(count, size=ROWS))


def test_the_tree_is_given_up_if_a_fold_holds_every_near_point(eager, compared):
    X = np.random.default_rng(0).normal(size=(ROWS, 2))
    check(X, folds=(X[:, 0] > 1.5).astype(int))
    assert 0.9 * ROWS < sum(compared) < ROWS


@pytest.mark.parametrize(
    "case",
    [{"metric": "hamming"}, {"metric": "minkowski", "p": 0.5}, {"form": csr_array}, {"k": 500}],
    ids=["hamming", "p below 1", "sparse", "k above the rows"],
)
def test_all_pairs_are_compared_where_no_tree_serves(case, eager, compared):
    check(DATA["integers"](np.random.default_rng(0)), **case)
    assert sum(compared) == ROWS
