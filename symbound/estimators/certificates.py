"""A bound on the risk of one fitted model.

It is the observed error, plus the gap that a theorem allows, plus a slack. The slack is there
because the theorems are about exact minimisers, and a solver only comes close to one.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sklearn.neighbors import KNeighborsClassifier

from symbound import symbols as s
from symbound.arguments import read_integer
from symbound.errors import DerivationError, InputError
from symbound.estimators.adapters import base_of, from_sklearn
from symbound.estimators.certified_model import Model, column_names
from symbound.estimators.declared_ranges import Ranges
from symbound.estimators.independence import refuse_centred, refuse_overlap, repeated
from symbound.estimators.inputs import (
    Array,
    read_chance,
    read_features,
    read_labels,
    read_numbers,
    read_positive,
    reporting,
    stacked,
)
from symbound.estimators.observed_loss import Scorer
from symbound.estimators.refitting import warn_if_fitted
from symbound.estimators.supported import require_covered
from symbound.literature import l05
from symbound.losses import ramp
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.render.explanation import disclosure
from symbound.theory.bounds import Bound
from symbound.theory.description import Algorithm, Loss
from symbound.theory.tags import Error, Refit

_RISKS = {"square": "mean squared error", "lipschitz": "mean absolute error"}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Certificate:
    """A bound on the risk of ``model``, which for a classifier is its rate of mistakes.

    ``risk = observed + gap + slack`` fails for at most a share delta of samples and seeds.
    """

    risk: float
    observed: float  # the training or leave-one-out error, in the loss of ``bound``
    gap: float
    slack: float  # what the solver's distance from the exact minimiser can cost
    vacuous: bool  # the loss cannot exceed ``risk`` anyway
    constant_error: float  # of the best constant prediction, on the training set
    holdout_error: float | None
    holdout_risk: float | None  # a separate bound, at the same delta
    bound: Bound
    model: Model

    def explain(self) -> str:
        """The certificate, then the derivation of its gap with every assumption."""
        return f"{self._summary()}\n\n{self.bound.explain()}"

    def __str__(self) -> str:
        return "\n".join([self._summary(), *disclosure(each.id for each in self.bound.theorems)])

    def _summary(self) -> str:
        bound, refit = self.bound, self.bound.refit
        assert bound.loss is not None
        against = bound.error.meaning + (f", {refit.meaning}" if refit else "")
        against += f", in {bound.loss}" if bound.loss.name == "ramp" else ""
        rows = [
            (self.observed, "nearest", against),
            (self.gap, "up", f"gap, by {bound.label}"),
            (self.slack or None, "up", "slack for the inexact solver"),
            (self.constant_error, "nearest", "error of the best constant, for comparison"),
            (self.holdout_error, "nearest", "error on the hold-out set"),
            (self.holdout_risk, "up", "bound from the hold-out set alone"),
        ]
        headline = (
            f"With probability at least {to_text(1 - bound.value_of(s.delta))}, the "
            f"{_RISKS.get(bound.loss.name, 'rate of mistakes')} of certificate.model is at most "
            f"{format_number(self.risk, rounding='up')}{' (vacuous)' * self.vacuous}."
        )
        lines = [
            f"  {format_number(value, rounding=rounding):<9}{meaning}"
            for value, rounding, meaning in rows
            if value is not None
        ]
        lines.append(
            "Predict with certificate.model: the bound covers no other fit of the estimator."
        )
        if repeats := repeated(self.model._rows).sum():
            lines.append(f"{repeats} rows equal another. If you copied rows, this bound is void.")
        return "\n".join([headline, *lines])

    def __repr__(self) -> str:
        return str(self)


def certify(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    delta: Any = 0.05,
    kappa: Any = None,
    label_bound: Any = None,
    n_classes: int | None = None,
    margin: Any = None,
    error: str | None = None,
    candidates: int = 1,
    holdout: tuple[Any, Any] | None = None,
    sources: str | Iterable[str] | None = None,
    seed: int = 0,
) -> Certificate:
    """Fit a copy of the estimator as the theorems assume it, and bound the risk of that fit.

    That fit is the certificate's ``model``. An earlier fit is discarded, with a warning.
    ``kappa``, ``label_bound`` and ``n_classes`` are as in ``from_sklearn``, and are checked against
    the data. ``margin`` is that of the ramp loss on a classifier's score, 1 by default. ``error``
    is "loo" or "emp": by default "loo" for nearest neighbours and "emp" otherwise. If you chose
    among settings by looking at these data, ``candidates`` counts them all. ``holdout`` is a pair
    ``(X, y)`` of other rows. ``seed`` breaks ties, and stands in for a ``random_state`` of None.
    """
    require_covered(estimator)
    rows = read_features(X)
    labels = read_labels(y, rows.shape[0])
    algorithm = from_sklearn(
        estimator, kappa=kappa, label_bound=label_bound, n_classes=n_classes, m=len(labels)
    )
    declared = Ranges.of(estimator, kappa, label_bound, n_classes)
    declared.check(rows, labels)
    refuse_centred(rows)
    chance, count = read_chance(delta, "delta"), read_integer(candidates, "candidates")

    # The theorem is chosen before any error is seen, so the choice costs no union bound.
    usual = "loo" if isinstance(base_of(estimator), KNeighborsClassifier) else "emp"
    kind = Error.read(usual if error is None else error, "error")
    if kind is Error.HOLDOUT:
        raise InputError("for a hold-out bound, leave error out and give holdout=(X, y)")
    chosen = _read_sources(sources)
    bound = _best(algorithm, _loss(algorithm, margin), kind, len(labels), chance, count, chosen)
    scorer = Scorer.of(bound)

    model = Model(estimator, rows, labels, column_names(X), kappa, read_integer(seed, "seed", 0))
    held = (None, None)
    if holdout is not None:
        held = _on_holdout(model, holdout, labels, declared, scorer, chance / count)
    with reporting(estimator):
        scores, drifts = model._held_out() if kind is Error.LOO else (model._scores(rows), None)
    observed, gap = scorer.mean_loss(scores, model._targets), bound.evaluate()
    # The theorem is about exact minimisers: pay once for their error, and once for our risk.
    slack = scorer.cost(model._drift if drifts is None else drifts) + scorer.cost(model._drift)
    risk = _sum_up(observed, gap, slack)
    warn_if_fitted(estimator, "the bound is for certificate.model, and can be false of your fit")
    return Certificate(
        risk=risk, observed=float(observed), gap=gap, slack=slack, vacuous=risk >= scorer.largest,
        constant_error=scorer.constant_error(model._targets),
        holdout_error=held[0], holdout_risk=held[1], bound=bound, model=model,
    )  # fmt: skip


def _read_sources(sources: Any) -> str | tuple[str, ...] | None:
    if isinstance(sources, str | None):
        return sources
    keys = tuple(sources) if np.iterable(sources) else (sources,)
    if not all(isinstance(key, str) for key in keys):
        raise InputError(f"sources must be a key such as 'EEP05', or several, not {sources!r}")
    return keys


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
    sources: str | tuple[str, ...] | None,
) -> Bound:  # fmt: skip
    """The smallest bound in probability on the trained model's gap, against this error.

    A leave-one-out bound must be for the refit that ``Model`` computes.
    """
    from symbound.api import derive

    found = derive(algorithm, loss, sources=sources)
    refit = None if error is Error.EMP else Refit.SAME_SEED if algorithm.base else Refit.RETRAINED
    try:
        bound = found.best({s.m: m, s.delta: delta / candidates}, error=error, refit=refit)
    except DerivationError:
        usable = {b.error for b in found if b.refit is not Refit.FRESH_BAGS} - {error}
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


def _on_holdout(
    model: Model, holdout: Any, seen: Array, declared: Ranges, scorer: Scorer, delta: sp.Expr
) -> tuple[Any, Any]:
    """The error on the hold-out rows, and the bound on the risk from that error alone."""
    if not isinstance(holdout, tuple | list) or len(holdout) != 2:
        raise InputError("holdout must be a pair (X, y)")
    rows = model._read(holdout[0])
    labels, predicted = read_labels(holdout[1], rows.shape[0]), model.predict(rows)
    declared.check(rows, np.concatenate([seen.astype(object), labels.astype(object)]))
    both = stacked(model._rows, rows)
    refuse_overlap(both, len(seen))
    refuse_centred(both)
    if model.classes_ is None:
        error = scorer.mean_loss(predicted, read_numbers(labels, "y"))
        largest = scorer.largest + scorer.cost(model._drift)
        gap = l05.hoeffding.evaluate({s.M: largest, s.m: len(labels), s.delta: delta})
    else:
        mistakes = sum(a != b for a, b in zip(predicted.tolist(), labels.tolist(), strict=True))
        error = Fraction(int(mistakes), len(labels))
        gap = l05.binomial.evaluate({l05.errors: mistakes, s.m: len(labels), s.delta: delta})
    return float(error), _sum_up(error, gap)


def _sum_up(*terms: Fraction | float) -> float:
    """The sum, rounded up."""
    if not all(map(math.isfinite, terms)):
        return math.inf
    exact = sum(Fraction(term) for term in terms)
    return float(exact) if float(exact) >= exact else math.nextafter(exact, math.inf)
