"""Keep the classes outside a bag from its member.

BaggingClassifier numbers the classes of the whole sample. A gap in the numbers that a member gets
tells it of a class in the rows that it omits.
"""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_array

from symbound.estimators.inputs import Array
from symbound.progress import track


class Renumbered:
    """A member that was fitted to its bag's classes, numbered from 0 with no gap."""

    def __init__(self, member: Any, X: Any, codes: Array) -> None:
        self.classes_, within = np.unique(codes, return_inverse=True)
        self.estimator_ = clone(member)
        self.estimator_.fit(X, within)

    def predict(self, X: Any) -> Array:
        return self.classes_[self.estimator_.predict(X)]

    def predict_proba(self, X: Any) -> Array:
        if hasattr(self.estimator_, "predict_proba"):
            return np.asarray(self.estimator_.predict_proba(X))
        return np.asarray(self.predict(X)[:, None] == self.classes_, float)


def renumber_within_bags(ensemble: Any, X: Any, codes: Array) -> None:
    """Fit again, in place, each member of a fitted BaggingClassifier whose numbers had a gap."""
    rows = check_array(X, accept_sparse=["csr", "csc"], dtype=None, ensure_all_finite=False)
    for place, bag in enumerate(track(ensemble.estimators_samples_, "Fitting")):
        if len(np.unique(codes[bag])) <= codes[bag].max():
            seen = rows[bag][:, ensemble.estimators_features_[place]]
            ensemble.estimators_[place] = Renumbered(ensemble.estimators_[place], seen, codes[bag])
