"""scikit-learn's own fit of an estimator, for the bounds that need only its predictions."""

from collections.abc import Iterator
from copy import copy
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from symbound.errors import AssumptionError
from symbound.estimators.declared_ranges import Ranges
from symbound.estimators.evidence import Fit, RegressionLoss, Request
from symbound.estimators.independence import in_numbers, refuse_centred
from symbound.estimators.inputs import Array, encode, read_labels, read_numbers, reporting
from symbound.estimators.observed_loss import MISTAKES, Scorer
from symbound.estimators.own_bags import ENSEMBLES, has_trees
from symbound.estimators.refitting import seeded
from symbound.progress import working


class Clipped:
    """The mean prediction of a regressor's members, each clipped to the range of the labels.

    ``estimator_`` is scikit-learn's fit. A regressor that is no bagged ensemble is one member.
    """

    classes_ = None

    def __init__(self, fitted: Any, low: float, high: float) -> None:
        self.estimator_, self._range = fitted, (low, high)

    def predict(self, X: Any) -> Array:
        """A number for each row."""
        members = list(members_of(self.estimator_))
        each = (clipped(member.predict(X), *self._range) for member in members)
        return np.asarray(sum(each)) / len(members)

    def __repr__(self) -> str:
        return f"<certified model of {self.estimator_!r}, clipped to {self._range}>"


def clipped(predictions: Any, low: float, high: float) -> Array:
    """The predictions within the range, with its middle where there is none."""
    return np.nan_to_num(np.ravel(predictions).astype(float), nan=(low + high) / 2).clip(low, high)


def fitted(request: Request, out_of_bag: bool) -> Fit:
    """Check the data against the declared ranges, and fit a copy of the estimator to them."""
    estimator, classifier = request.estimator, is_classifier(request.estimator)
    request.refuse(
        "kappa", "margin", for_="an out-of-bag bound" if out_of_bag else "a hold-out bound"
    )
    rows = in_numbers(request.X)
    labels = read_labels(request.y, rows.shape[0])
    if classifier:
        request.refuse("label_bound", "loss", for_="a classifier")
        ranges, scorer = Ranges.of_classes(request.n_classes), MISTAKES
        if len(classes := encode(labels)[0].tolist()) < 2:
            raise AssumptionError("y has only one class, so there is no classifier to certify")
        # scikit-learn takes numbers in an array of objects for an unknown kind of label.
        numbers = all(isinstance(each, Real) for each in classes)
        targets = np.array(labels.tolist()) if numbers else labels
    else:
        request.refuse("n_classes", for_="a regressor")
        ranges, targets = Ranges.of_labels(request.label_bound), read_numbers(labels, "y")
        scorer = Scorer.within(ranges.width, request.loss or RegressionLoss.SQUARE)
    ranges.check(rows, labels)
    if out_of_bag:  # a hold-out bound allows anything to be done with the training rows
        refuse_centred(rows)
    weights = {} if request.sample_weight is None else {"sample_weight": request.sample_weight}
    with reporting(estimator), working("Fitting"):
        model = seeded(estimator, request.generator(0))
        model.fit(request.X, targets, **weights)
    drift = 0.0
    if ranges.labels:
        # More than rounding can move a mean of labels in a leaf, and then a mean of members.
        terms = len(labels) + sum(1 for _ in members_of(model)) + 8
        drift = terms * 2.0**-50 * max(map(abs, ranges.labels))
        if not (out_of_bag and has_trees(estimator)):  # which predict between their labels
            model = Clipped(model, *ranges.labels)
    return Fit(
        model=model, rows=rows, labels=labels, targets=targets, ranges=ranges, scorer=scorer,
        drift=drift,
    )  # fmt: skip


def members_of(fitted: Any) -> Iterator[Any]:
    """Each member as an ensemble of one, so that scikit-learn's own code gives its share."""
    if type(fitted) not in ENSEMBLES:
        yield fitted
        return
    for place, member in enumerate(fitted.estimators_):
        alone = copy(fitted)
        alone.estimators_, alone.n_estimators, alone.n_jobs, alone.verbose = [member], 1, 1, 0
        if hasattr(fitted, "estimators_features_"):
            alone.estimators_features_ = [fitted.estimators_features_[place]]
        yield alone
