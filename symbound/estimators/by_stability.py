"""A bound on the risk from the catalogue's theorems on stability.

It is the observed error, plus the gap that a theorem allows, plus a slack. The slack is there
because the theorems are about exact minimisers, and a solver only comes close to one.
"""

from functools import lru_cache
from typing import Any

import sympy as sp
from sklearn.base import is_classifier
from sklearn.neighbors import KNeighborsClassifier

from symbound import symbols as s
from symbound.api import derive
from symbound.errors import DerivationError, InputError
from symbound.estimators.adapters import base_of, from_sklearn
from symbound.estimators.certified_model import Model, column_names
from symbound.estimators.declared_ranges import Ranges
from symbound.estimators.evidence import Evidence, Fit, Request
from symbound.estimators.independence import refuse_centred
from symbound.estimators.inputs import (
    Array,
    Rows,
    read_features,
    read_labels,
    read_positive,
    reporting,
)
from symbound.estimators.observed_loss import Scorer
from symbound.estimators.safe_rounding import sum_up
from symbound.estimators.supported import require_covered
from symbound.losses import ramp
from symbound.theory.bounds import Bound
from symbound.theory.description import Algorithm, Loss
from symbound.theory.tags import Error, Refit


def require(request: Request) -> None:
    require_covered(request.estimator)
    request.require_unweighted()


def find(request: Request) -> Evidence:
    estimator = request.estimator
    algorithm, rows, labels, ranges = read(request)
    # The theorem is chosen before any error is seen, so the choice costs no union bound.
    usual = "loo" if isinstance(base_of(estimator), KNeighborsClassifier) else "emp"
    error, loss = Error(request.error or usual), _loss(algorithm, request.margin)
    bound = _best(
        algorithm, loss, error, len(labels), request.delta, request.candidates, request.sources
    )
    scorer = Scorer.of(bound)
    if request.loss not in (None, scorer.loss):
        raise InputError(
            f"{type(estimator).__name__} is certified in the {scorer.loss} loss. Leave loss out"
        )
    fit = fitted(request, rows, labels, ranges, scorer)
    model = fit.model
    with reporting(estimator):
        scores, drifts = model._held_out() if error is Error.LOO else (model._scores(rows), None)
    observed, gap = scorer.mean_loss(scores, fit.targets), bound.evaluate()
    # The theorem is about exact minimisers: pay once for their error, and once for our risk.
    slack = scorer.cost(fit.drift if drifts is None else drifts) + scorer.cost(fit.drift)
    return Evidence(fit, observed, gap, sum_up(observed, gap, slack), bound, slack)


def read(request: Request) -> tuple[Algorithm, Rows, Array, Ranges]:
    """The estimator's description, and the data, checked against the declared ranges."""
    estimator, rows = request.estimator, read_features(request.X)
    labels = read_labels(request.y, rows.shape[0])
    declared = {key: getattr(request, key) for key in ("kappa", "label_bound", "n_classes")}
    algorithm = from_sklearn(estimator, **declared, m=len(labels))
    if is_classifier(estimator):
        request.refuse("loss", for_="a classifier")
    ranges = Ranges.of(estimator, **declared)
    ranges.check(rows, labels)
    refuse_centred(rows)
    return algorithm, rows, labels, ranges


def fitted(request: Request, rows: Rows, labels: Array, ranges: Ranges, scorer: Scorer) -> Fit:
    columns, random = column_names(request.X), request.generator(0)
    model = Model(request.estimator, rows, labels, columns, request.kappa, random)
    return Fit(
        model=model, rows=rows, labels=labels, targets=model._targets, ranges=ranges,
        scorer=scorer, drift=model._drift,
    )  # fmt: skip


def _loss(algorithm: Algorithm, margin: Any) -> Loss:
    assert algorithm.loss is not None
    if margin is None:
        return algorithm.loss
    if algorithm.loss.name != "ramp":
        raise InputError("margin is for classifiers with a real-valued score. Leave it out")
    return ramp(margin=read_positive(margin, "margin"))


@lru_cache(maxsize=64)
def _best(
    algorithm: Algorithm, loss: Loss, error: Error, m: int, delta: sp.Expr, candidates: int,
    sources: tuple[str, ...] | None,
) -> Bound:  # fmt: skip
    """The smallest bound in probability on the trained model's gap, against this error.

    A leave-one-out bound must be for the refit that ``Model`` computes.
    """
    found = derive(algorithm, loss, sources=sources)
    refit = None if error is Error.EMP else Refit.SAME_SEED if algorithm.base else Refit.RETRAINED
    try:
        bound = found.best({s.m: m, s.delta: delta / candidates}, error=error, refit=refit)
    except DerivationError:
        usable = {b.error for b in found if b.refit is not Refit.FRESH_BAGS} - {error, Error.OOB}
        advice = [f"error={each!r}" for each in sorted(usable)]
        advice += ["bootstrap=False"] * (algorithm.name == "bagging")
        advice += ["more sources"] * (sources is not None)
        how = f", {refit.meaning}" if refit else ""
        raise DerivationError(
            f"no theorem bounds the risk of {algorithm} by its {error.meaning}{how}. "
            f"Try {' or '.join(advice)}"
        ) from None
    bound = bound if candidates == 1 else bound.union_bound(candidates)
    return bound.subs({s.m: m, s.delta: delta})
