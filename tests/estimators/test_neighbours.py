"""Nearest neighbours, against a rule that sorts every point by its distance and its key."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from symbound.estimators.neighbours import Neighbours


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
