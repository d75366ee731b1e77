"""A bound on the risk of any model, from rows that it has not seen."""

from fractions import Fraction

import numpy as np
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from symbound import symbols as s
from symbound.errors import InputError
from symbound.estimators import stock_fit
from symbound.estimators.certified_model import column_names
from symbound.estimators.evidence import Account, Evidence, Fit, Request
from symbound.estimators.independence import in_numbers, refuse_centred, refuse_overlap
from symbound.estimators.inputs import read_labels, read_numbers, reporting, stacked
from symbound.estimators.safe_rounding import sum_up
from symbound.estimators.supported import require_instance
from symbound.literature import l05
from symbound.printing.text import to_text


def require(request: Request) -> None:
    estimator = request.estimator
    require_instance(estimator)
    with reporting(estimator):
        predicts = isinstance(estimator, BaseEstimator) and (
            is_classifier(estimator) or is_regressor(estimator)
        )
    if not predicts:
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
        # A pipeline can pick columns by name, whatever their order.
        ours, theirs = column_names(request.X), column_names(X)
        rows = in_numbers(X[ours] if ours and theirs and ours != theirs else X)
        both = stacked(fit.rows, rows)
    labels = read_labels(y, rows.shape[0])
    fit.ranges.check(rows, np.concatenate([fit.labels.astype(object), labels.astype(object)]))
    refuse_overlap(both, len(fit.labels))
    refuse_centred(both)
    refuse_centred(rows)
    scorer, known = fit.scorer, {s.m: len(labels), s.delta: request.level}
    if scorer.counts_mistakes:
        trained, held = ({isinstance(x, str) for x in each} for each in (fit.labels, labels))
        if trained.isdisjoint(held):
            raise InputError("only one of y and the hold-out labels is text. Write them one way")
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
        against="error on the hold-out set",
        name=theorem.id,
        statement=f"R_gen - R_holdout <= {to_text(theorem.expr)}",
        quantities=(f"m = {len(labels)} hold-out rows", counted),
        assumptions=(
            "nothing was fitted, tuned or chosen on the hold-out rows",
            "they are drawn i.i.d., and apart from the training rows",
            *["every label in the population is in range"] * (not scorer.counts_mistakes),
        ),
        source=f"{theorem.source}; {theorem.location}",
        ours=False,
    )
    return Evidence(fit, error, gap, sum_up(error, gap), account)
