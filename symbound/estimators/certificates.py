"""A bound on the risk of one fitted model, by the first method that covers its estimator."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sklearn.neighbors import KNeighborsClassifier

from symbound import symbols as s
from symbound.api import catalogue
from symbound.arguments import read_integer
from symbound.errors import InputError, SymboundError
from symbound.estimators import by_stability, cross_validation, holdout, out_of_bag
from symbound.estimators.evidence import Account, Against, Evidence, RegressionLoss, Request
from symbound.estimators.independence import repeated
from symbound.estimators.inputs import read_chance
from symbound.estimators.observed_loss import Scorer
from symbound.estimators.own_bags import ENSEMBLES
from symbound.estimators.refitting import kept_fits, warn_if_fitted
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.render.explanation import UNREVIEWED, disclosure, wrapped
from symbound.theory.bounds import Bound

_RISKS = {"square": "mean squared error", "absolute": "mean absolute error"}
_METHODS = {
    Against.EMP: by_stability, Against.LOO: by_stability, Against.OOB: out_of_bag,
    Against.CV: cross_validation, Against.HOLDOUT: holdout,
}  # fmt: skip


class _Wording(NamedTuple):
    """What a certificate without a ``Bound`` says of itself."""

    account: Account
    loss: str
    delta: sp.Expr
    candidates: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Certificate:
    """A bound on the risk of ``model``, which for a classifier is its rate of mistakes.

    ``risk = observed + gap + slack`` fails for at most a share delta of samples and seeds.
    """

    risk: float
    observed: float  # the error that ``certify`` was asked to start from
    gap: float
    slack: float  # what the solver's distance from the exact minimiser can cost
    vacuous: bool  # the loss cannot exceed ``risk`` anyway
    constant_error: float  # of the best constant prediction, on the training set
    holdout_error: float | None
    holdout_risk: float | None  # a separate bound, at the same delta
    bound: Bound | None  # None unless the error is the training or the leave-one-out one
    model: Any
    _wording: _Wording | None = None
    _remarks: tuple[str, ...] = ()

    def explain(self) -> str:
        """The certificate, then the theorem behind it with every assumption."""
        if self.bound is not None:
            return f"{self._summary()}\n\n{self.bound.explain()}"
        assert self._wording is not None
        account, _, delta, candidates = self._wording
        level = f"delta = {to_text(delta / candidates)}"
        level += f", for each of {candidates} candidates" * (candidates > 1)
        return "\n".join([
            self._summary(), "", f"By {account.name}:", f"    {account.statement}", "", "Here",
            *(wrapped(each, "  - ") for each in (level, *account.quantities)),
            "", "Yours to vouch for",
            *(wrapped(each, "  - ") for each in account.assumptions),
            "", "Source", wrapped(account.source, "  - "),
            *["", UNREVIEWED] * account.ours,
        ])  # fmt: skip

    def __str__(self) -> str:
        if self.bound is not None:
            notice = disclosure(each.id for each in self.bound.theorems)
        else:
            notice = [UNREVIEWED] * bool(self._wording and self._wording.account.ours)
        return "\n".join([self._summary(), *notice])

    def _summary(self) -> str:
        if self.bound is None:
            assert self._wording is not None
            (against, name, *_), loss, delta, _ = self._wording
        else:
            bound, loss = self.bound, Scorer.of(self.bound).loss
            against = bound.error.meaning + (f", {bound.refit.meaning}" if bound.refit else "")
            against += f", in {bound.loss}" * (loss == "ramp")
            name, delta = bound.label, bound.value_of(s.delta)
        rows = [
            (self.observed, "nearest", against),
            (self.gap, "up", f"gap, by {name}"),
            (self.slack or None, "up", "slack for the inexact solver"),
            (self.constant_error, "nearest", "error of the best constant, for comparison"),
        ]
        if (self.holdout_error, self.holdout_risk) != (self.observed, self.risk):
            rows.append((self.holdout_error, "nearest", "error on the hold-out set"))
            rows.append((self.holdout_risk, "up", "bound from the hold-out set alone"))
        headline = (
            f"With probability at least {to_text(1 - delta)}, the "
            f"{_RISKS.get(loss, 'rate of mistakes')} of certificate.model is at most "
            f"{format_number(self.risk, rounding='up')}{' (vacuous)' * self.vacuous}."
        )
        lines = [
            f"  {format_number(value, rounding=rounding):<9}{meaning}"
            for value, rounding, meaning in rows
            if value is not None
        ]
        usage = "Predict with certificate.model: the bound covers no other fit of the estimator."
        return "\n".join([headline, *lines, usage, *self._remarks])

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
    loss: str | None = None,
    sample_weight: Any = None,
) -> Certificate:
    """Fit a copy of the estimator as the theorems assume it, and bound the risk of that fit.

    That fit is the certificate's ``model``. An earlier fit is discarded, with a warning.
    ``kappa``, ``label_bound`` and ``n_classes`` are as in ``from_sklearn``, and are checked against
    the data. ``margin`` is that of the ramp loss on a classifier's score, 1 by default. ``error``
    is "emp", "loo", "oob", "cv" or "holdout". By default it is "loo" for nearest neighbours, "emp"
    for the other estimators of ``from_sklearn``, "oob" for forests and other bagged ensembles, and
    otherwise "holdout". If you chose among settings by looking at these data, ``candidates`` counts
    them all. ``holdout`` is a pair ``(X, y)`` of other rows. ``seed`` breaks ties, draws folds and
    votes, and stands in for a ``random_state`` of None. ``loss`` is "square" or "absolute", for a
    regressor's out-of-bag or hold-out bound. Only the hold-out bound allows ``sample_weight``.
    """
    if not (holdout is None or (isinstance(holdout, tuple | list) and len(holdout) == 2)):
        raise InputError("holdout must be a pair (X, y)")
    request = Request(
        estimator=estimator, X=X, y=y, delta=read_chance(delta, "delta"),
        candidates=read_integer(candidates, "candidates"), kappa=kappa, label_bound=label_bound,
        n_classes=n_classes, margin=margin, loss=RegressionLoss.read_if_given(loss, "loss"),
        error=Against.read_if_given(error, "error"), holdout=holdout, sample_weight=sample_weight,
        sources=_read_sources(sources), seed=read_integer(seed, "seed", 0),
    )  # fmt: skip
    certificate = _certificate(request)
    warn_if_fitted(
        estimator,
        "the bound is for certificate.model, and can be false of your fit. Only a hold-out bound "
        "can keep a fit, as FrozenEstimator(estimator)",
    )
    return certificate


def _read_sources(sources: Any) -> tuple[str, ...] | None:
    if sources is None:
        return None
    keys = tuple(sources) if np.iterable(sources) and not isinstance(sources, str) else (sources,)
    if not all(isinstance(key, str) for key in keys):
        raise InputError(f"sources must be a key such as 'EEP05', or several, not {sources!r}")
    return tuple(sorted(catalogue.source_keys(keys)))


def _certificate(request: Request) -> Certificate:
    method, found, obstacle = _first_to_apply(request)
    fit, basis, remarks = found.fit, found.basis, []
    held: Evidence | None
    if method is holdout:
        held = found
        for name in kept_fits(request.estimator):
            remarks.append(f"It holds only if the earlier fit of {name} saw no hold-out row.")
        if obstacle:
            remarks.append(f"It has no bound without the hold-out set: {obstacle.gist}.")
    else:
        held = None if request.holdout is None else holdout.on_holdout(fit, request)
        if repeats := repeated(fit.rows).sum():
            remarks.append(f"{repeats} rows equal another. If you copied rows, this bound is void.")
        if request.error is None and isinstance(request.estimator, KNeighborsClassifier):
            remarks.append("error='cv' is usually tighter. Trying both makes two candidates.")
    wording = None
    if isinstance(basis, Account):
        wording = _Wording(basis, fit.scorer.loss, request.delta, request.candidates)
    return Certificate(
        risk=found.risk, observed=float(found.observed), gap=found.gap, slack=found.slack,
        vacuous=found.risk >= fit.scorer.largest,
        constant_error=fit.scorer.constant_error(fit.targets),
        holdout_error=None if held is None else float(held.observed),
        holdout_risk=None if held is None else held.risk,
        bound=basis if isinstance(basis, Bound) else None, model=fit.model,
        _wording=wording, _remarks=tuple(remarks),
    )  # fmt: skip


def _first_to_apply(request: Request) -> tuple[ModuleType, Evidence, SymboundError | None]:
    """The method, what it found, and what stopped the methods before it.

    The data stop a method only by breaking its assumptions, so the choice costs no union bound.
    """
    methods = [by_stability, *[out_of_bag] * isinstance(request.estimator, ENSEMBLES)]
    methods += [holdout] * (request.holdout is not None)
    # A method that covers the estimator has more to say than one that does not.
    refusal: SymboundError | None = None
    failure: SymboundError | None = None
    for method in methods if request.error is None else [_METHODS[request.error]]:
        try:
            method.require(request)
        except SymboundError as problem:
            refusal = problem
            continue
        try:
            return method, method.find(request), failure or refusal
        except SymboundError as problem:
            if failure and str(problem) not in str(failure):
                bound = "a hold-out" if method is holdout else "an out-of-bag"
                both = f"{failure}. Nor is there {bound} bound: {problem}"
                failure = type(failure)(both, gist=problem.gist)
            failure = failure or problem
    obstacle = failure or refusal
    assert obstacle is not None
    raise obstacle
