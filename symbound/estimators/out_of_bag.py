"""A bound on the risk of a bagged ensemble, from its members' outputs on the rows they omit."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from sklearn.utils import _safe_indexing, indexable

from symbound import symbols as s
from symbound.errors import AssumptionError, InputError
from symbound.estimators import stock_fit
from symbound.estimators.adapters import TWO_CLASSES
from symbound.estimators.evidence import FIXED_AND_INDEPENDENT, Account, Evidence, Fit, Request
from symbound.estimators.inputs import Array, reporting
from symbound.estimators.nested_bound import Bets
from symbound.estimators.own_bags import has_trees, refuse_shared_gaps, require_own_bags
from symbound.estimators.renumbering import renumber_within_bags
from symbound.estimators.safe_rounding import price_of, sum_up
from symbound.literature.proved_oob import inclusion_by_draws, inclusion_in_subsample, oob_variance
from symbound.numerics.values import evaluate
from symbound.printing.numbers import format_number
from symbound.progress import track

_ROUGH = 1e-6  # how far from 1 a member's probabilities may sum, as they do in single precision
_OWN_BAG = (
    "each member learns only from its bag, and predicts each row without regard to the others"
)


def require(request: Request) -> None:
    require_own_bags(request.estimator)
    request.require_unweighted()


def find(request: Request) -> Evidence:
    request.require_our_theorems("the out-of-bag bound")
    fit = stock_fit.fitted(request, out_of_bag=True)
    ensemble = fit.model.estimator_ if isinstance(fit.model, stock_fit.Clipped) else fit.model
    refuse_shared_gaps(ensemble, request.X)
    omitted, draws = _bags(ensemble, len(fit.labels))
    if not omitted.any():
        raise InputError(
            "every bag holds every row, so none is out of bag. Set bootstrap=True or lower "
            "max_samples"
        )
    if fit.scorer.counts_mistakes:
        return _of_classifier(request, fit, omitted)
    return _of_regressor(request, fit, ensemble, omitted, draws)


def _bags(ensemble: Any, m: int) -> tuple[Array, int]:
    """Whether member t's bag omits row i, by [i, t]; and the number of draws in a bag."""
    bags = ensemble.estimators_samples_
    omitted = np.ones((m, len(bags)), bool)
    for member, bag in enumerate(bags):
        omitted[bag, member] = False
    return omitted, len(bags[0])


def _outputs(ensemble: Any, method: str, X: Any, omitted: Array) -> Iterator[tuple[Array, Array]]:
    """For each member, the rows that it omits and its output on them."""
    (X,) = indexable(X)
    pairs = zip(stock_fit.members_of(ensemble), map(np.flatnonzero, omitted.T), strict=True)
    for member, rows in track(pairs, "Predicting out of bag", omitted.shape[1]):
        if len(rows):
            with reporting(ensemble):
                output = getattr(member, method)(_safe_indexing(X, rows))
            yield rows, output


def _of_classifier(request: Request, fit: Fit, omitted: Array) -> Evidence:
    (m, members), random = omitted.shape, request.generator(1)
    codes = np.searchsorted(fit.model.classes_, fit.targets)
    if not has_trees(fit.model):  # a tree uses only the order of the classes
        with reporting(fit.model):
            renumber_within_bags(fit.model, request.X, codes)
    totals = np.zeros((m, len(fit.model.classes_)))
    votes = np.zeros(totals.shape, np.int32)
    for rows, chances in _outputs(fit.model, "predict_proba", request.X, omitted):
        totals[rows] += chances
        votes[rows, _drawn(chances, random)] += 1
    tested = omitted.any(axis=1)
    observed = Fraction(int((totals.argmax(axis=1) != codes)[tested].sum()), int(tested.sum()))
    right = votes[np.arange(m), codes]
    votes[np.arange(m), codes] = 0
    two_classes = fit.ranges.classes == 2
    bets = Bets(omitted, two_classes, near_tie=2 * _ROUGH)
    costs = bets.costs(right, votes)
    account = Account(
        against="out-of-bag error",
        name="the nested out-of-bag bound",
        statement="mean(exp(alpha*R_gen - cost)) < 1/delta",
        quantities=(
            f"{m} rows and {members} members, tested up to {bets.depth} at a time on the rows "
            "that they all omit",
            "the mean is over bets, whose alpha comes from the bags and whose cost from the votes",
            *(
                f"alpha = {format_number(rate, rounding='down')}, "
                f"cost = {format_number(cost, rounding='up')}"
                for rate, cost in zip(bets.rates.tolist(), costs, strict=True)
            ),
        ),
        assumptions=(
            _OWN_BAG,
            "at every point, a member's predict_proba gives probabilities that sum to 1",
            *[TWO_CLASSES] * two_classes,
            *FIXED_AND_INDEPENDENT,
        ),
    )
    return Evidence.of_risk(fit, observed, bets.risk(costs, price_of(request.level)), account)


def _drawn(chances: Array, random: np.random.Generator) -> Array:
    """One class for each row, drawn with these probabilities."""
    below = chances.cumsum(axis=1)
    if not ((chances >= 0).all() and (abs(below[:, -1] - 1) <= _ROUGH).all()):
        raise AssumptionError(
            "a member's predict_proba gave numbers that are not probabilities which sum to 1. "
            "Bag another base, or give holdout=(X, y)"
        )
    return (below[:, :-1] <= random.random((len(below), 1)) * below[:, -1:]).sum(axis=1)


def _of_regressor(
    request: Request, fit: Fit, ensemble: Any, omitted: Array, draws: int
) -> Evidence:
    (m, members), scorer = omitted.shape, fit.scorer
    if m <= (2 if ensemble.bootstrap else draws + 1):
        raise AssumptionError("a bag must be able to omit two rows. Lower max_samples, or add rows")
    assert fit.ranges.labels is not None
    totals, omitters = np.zeros(m), omitted.sum(axis=1)
    for rows, predicted in _outputs(ensemble, "predict", request.X, omitted):
        totals[rows] += stock_fit.clipped(predicted, *fit.ranges.labels)
    tested = omitters > 0
    mean = scorer.mean_loss(totals[tested] / omitters[tested], fit.targets[tested])
    observed = mean + (Fraction(scorer.largest) - mean) * Fraction(int((~tested).sum()), m)

    inclusion = (inclusion_by_draws if ensemble.bootstrap else inclusion_in_subsample)(s.p)
    point = {s.M: scorer.largest, s.B: scorer.slope, s.W: fit.ranges.width, s.T: members}
    known = {key: sp.Rational(value) for key, value in (point | {s.m: m, s.p: draws}).items()}
    dev = imbalance(omitted)
    spread = sp.sqrt((1 - request.level) / request.level * oob_variance(inclusion))
    rounding = 2 * scorer.cost(fit.drift)  # once in the observed error, and once in the risk
    gap = sum_up(evaluate(s.B * s.W * sp.Rational(dev) + spread, known, "up"), rounding)
    account = Account(
        against="out-of-bag error",
        name="symbound:oob, given the imbalance of the bags",
        statement="R_gen - R_oob <= B*W*Dev + sqrt((1 - delta)/delta*"
        "(M**2 + (B*W)**2*K*(1 + 2/(P*T)))/(4*m))",
        quantities=(
            f"m = {m} rows and T = {members} members",
            f"W = {fit.ranges.width:g}: the width of the labels' range, and of the predictions'",
            f"M = {scorer.largest:g} and B = {scorer.slope:g}: the loss's largest value and slope",
            f"P = {format_number(evaluate(inclusion, known))}: the chance that a bag holds one "
            "row, given that it omits another",
            "K: the largest d*P**d, over whole numbers d",
            f"Dev = {format_number(float(dev))}: the imbalance of the bags",
            f"R_oob charges M for a row that every bag holds, of which there are {(~tested).sum()}",
        ),
        assumptions=(_OWN_BAG, "every label in the population is in range", *FIXED_AND_INDEPENDENT),
        source="Proofs, in the manual of the symbound package",
    )
    return Evidence(fit, observed, gap, sum_up(observed, gap), account)


def imbalance(omitted: Array) -> Fraction:
    """How far the members' mean weights in the out-of-bag averages are from equal weights."""
    (m, members), omitters = omitted.shape, omitted.sum(axis=1)
    weights = sum(
        omitted[omitters == count].sum(axis=0).astype(object) * Fraction(1, count)
        for count in set(omitters.tolist()) - {0}
    )
    equal = Fraction(int(np.count_nonzero(omitters)), members)
    return Fraction(abs(np.asarray(weights) - equal).sum()) / (2 * m)
