"""One replicate of a measurement: draw a sample, fit, perturb a point, refit, and compare."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import _safe_indexing, check_array

from symbound.errors import InputError
from symbound.estimators.inputs import Array, reporting
from symbound.estimators.own_bags import takes_weights
from symbound.estimators.refitting import undisturbed
from symbound.estimators.supported import BAGGING
from symbound.theory.tags import Notion, Of, Perturbation

TEST_ROWS = 256
_FITTED_TWICE = 3  # replicates at each size that look for randomness which no seed reaches


@dataclass(frozen=True)
class Trial:
    """The settings that all the replicates of a measurement share."""

    estimator: Any
    notion: Notion
    of: Of
    perturbation: Perturbation
    points: int
    width: float

    def run(self, X: Any, y: Array, m: int, seed: int, number: int) -> tuple[float, bool]:
        """One replicate's mean change, with each capped at ``width``; and whether any was."""
        # The draws depend on nothing but the size and the number, whoever runs this and when.
        random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(m, number)))
        with undisturbed(), reporting(self.estimator):
            changes = self._changes(X, y, m, random, twice=number < _FITTED_TWICE)
        if np.isnan(changes).any():
            raise InputError(f"{type(self.estimator).__name__} predicted NaN")
        return float(np.minimum(changes, self.width).mean()), changes.max() > self.width * 1.000001

    def _changes(self, X: Any, y: Array, m: int, random: np.random.Generator, twice: bool) -> Array:
        order = random.permutation(len(y))
        sample, spare, fresh = order[:m], order[m], order[m + 1 :][:TEST_ROWS]
        slots = random.choice(m, min(self.points, m), replace=False)
        seeds = [
            key for key in self.estimator.get_params() if key.split("__")[-1] == "random_state"
        ]
        seeded = clone(self.estimator).set_params(**{k: int(random.integers(2**31)) for k in seeds})
        # What no parameter reaches, such as a shuffled splitter, draws from the global generator.
        for_fitting, for_predicting = random.integers(2**31, size=2)

        def respond(model: Any, rows: Array) -> Array:
            np.random.seed(for_predicting)
            return self._response(model, _safe_indexing(X, rows), y[rows], y[order[: m + 1]])

        def fit(rows: Array) -> Any:
            np.random.seed(for_fitting)
            return clone(seeded).fit(_safe_indexing(X, rows), y[rows])

        def refit(slot: int) -> Any:
            if self.perturbation is Perturbation.REPLACE:
                return fit(np.where(np.arange(m) == slot, spare, sample))
            if type(fitted) in BAGGING:
                np.random.seed(for_fitting)
                return with_empty_slot(fitted, _safe_indexing(X, sample), y[sample], slot)
            return fit(np.delete(sample, slot))

        pointwise = self.notion is Notion.POINTWISE
        fitted, tested = fit(sample), sample[slots] if pointwise else fresh
        if twice:
            first, again = (respond(f, fresh) for f in (fitted, fit(sample)))
            if (abs(first - again) > 1e-6 * self.width).any():
                raise InputError(
                    f"two fits of {type(fitted).__name__} with one seed differ. Give it a "
                    "random_state parameter, and make that its only source of randomness"
                )
        before, changes = respond(fitted, tested), []
        for position, slot in enumerate(slots):
            other = refit(slot)
            after = before if other is fitted else respond(other, tested)
            change = abs(after - before).sum(axis=1)
            changes.append(change[position] if pointwise else change)
        return np.array(changes)

    def _response(self, fitted: Any, X: Any, y: Array, known: Array) -> Array:
        """The prediction or the loss whose change is measured, as one row for each test point."""
        if not is_classifier(fitted):
            predicted = np.reshape(fitted.predict(X), (len(y), 1))
            return predicted if self.of is Of.PREDICTION else abs(predicted - y[:, None])
        if self.of is Of.LOSS:
            return (fitted.predict(X) != y)[:, None].astype(float)
        classes = np.unique(known)
        if hasattr(fitted, "predict_proba"):
            return fitted.predict_proba(X) @ (fitted.classes_[:, None] == classes)
        return (fitted.predict(X)[:, None] == classes).astype(float)


def with_empty_slot(ensemble: Any, X: Any, y: Array, slot: int) -> Any:
    """A fitted bagging ensemble, with the members that drew this row refitted without it.

    Refitting the whole on m - 1 rows would draw other bags, and so measure the seed's effect too.
    """
    bags = ensemble.estimators_samples_
    affected = [index for index, bag in enumerate(bags) if slot in bag]
    if not affected:
        return ensemble
    rows = check_array(X, accept_sparse=["csr", "csc"], dtype=None, ensure_all_finite=False)
    targets = np.searchsorted(ensemble.classes_, y) if is_classifier(ensemble) else y
    reduced = copy(ensemble)
    reduced.estimators_ = list(ensemble.estimators_)
    for index in affected:
        member, bag = clone(ensemble.estimators_[index]), bags[index][bags[index] != slot]
        if not len(bag):
            raise InputError(
                "a removal left a bag empty. Use larger bags, or perturbation='replace'"
            )
        seen = rows[:, ensemble.estimators_features_[index]]
        if takes_weights(member):
            member.fit(seen, targets, sample_weight=np.bincount(bag, minlength=len(y)))
        else:
            member.fit(seen[bag], targets[bag])
        reduced.estimators_[index] = member
    return reduced
