"""A bound on the risk of any model, from rows that it has not seen."""

from fractions import Fraction

import numpy as np
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from symbound import symbols as s
from symbound.errors import InputError
from symbound.estimators import stock_fit
from symbound.estimators.evidence import Account, Evidence, Fit, Request
from symbound.estimators.independence import in_numbers, refuse_centred, refuse_overlap
from symbound.estimators.inputs import read_labels, read_numbers, reporting, stacked
from symbound.estimators.refitting import kept_fits
from symbound.estimators.safe_rounding import sum_up
from symbound.estimators.supported import require_instance
from symbound.literature import l05
from symbound.printing.text import to_text

MEANING = "error on the hold-out set"


def require(request: Request) -> None:
    estimator = request.estimator
    require_instance(estimator)
    if not (
        isinstance(estimator, BaseEstimator)
        and (is_classifier(estimator) or is_regressor(estimator))
    ):
        raise InputError(f"{type(estimator).__name__} is no scikit-learn classifier or regressor")
    if request.holdout is None:
        raise InputError("for a hold-out bound, give holdout=(X, y)")


def find(request: Request) -> Evidence:
    fit = stock_fit.fitted(request, out_of_bag=False)
    return on_holdout(fit, request)


def on_holdout(fit: Fit, request: Request) -> Evidence:
    assert request.holdout is not None
    X, y = request.holdout
    with reporting(request.estimator):
        predicted = np.ravel(fit.model.predict(X))
        rows = in_numbers(X)
        both = stacked(fit.rows, rows)
    labels = read_labels(y, rows.shape[0])
    fit.ranges.check(rows, np.concatenate([fit.labels.astype(object), labels.astype(object)]))
    refuse_overlap(both, len(fit.labels))
    refuse_centred(both)
    scorer, known = fit.scorer, {s.m: len(labels), s.delta: request.level}
    if scorer.counts_mistakes:
        mistakes = sum(a != b for a, b in zip(predicted.tolist(), labels.tolist(), strict=True))
        error = Fraction(int(mistakes), len(labels))
        theorem, known = l05.binomial, known | {l05.errors: mistakes}
        counted = f"errors = {mistakes}: the mistakes on them"
    else:
        error = scorer.mean_loss(predicted, read_numbers(labels, "y"))
        theorem, known = l05.hoeffding, known | {s.M: scorer.largest + scorer.cost(fit.drift)}
        counted = f"M = {known[s.M]:g}: the largest loss"
    gap = theorem.evaluate(known)
    account = Account(
        against=MEANING,
        name=theorem.id,
        statement=f"R_gen - R_holdout <= {to_text(theorem.expr)}",
        quantities=(f"m = {len(labels)} hold-out rows", counted),
        assumptions=tuple(
            f"the earlier fit of {name} saw none of the hold-out rows"
            for name in kept_fits(request.estimator)
        ),
        ours=False,
    )
    return Evidence(fit, error, gap, sum_up(error, gap), account)
