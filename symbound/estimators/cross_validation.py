"""A bound on the risk of nearest neighbours, fitted on all the rows, from cross-validation.

A mistake has a few witnesses among the neighbours, and outlives the removal of any fold that holds
none of them. docs/certificate-proofs.md has the proof.
"""

from fractions import Fraction

import numpy as np
import sympy as sp
from flint import arb
from sklearn.neighbors import KNeighborsClassifier

from symbound.errors import AssumptionError, InputError
from symbound.estimators import by_stability
from symbound.estimators.adapters import TWO_CLASSES
from symbound.estimators.evidence import FIXED_AND_INDEPENDENT, Account, Evidence, Request
from symbound.estimators.observed_loss import MISTAKES
from symbound.estimators.safe_rounding import least_rejected, price_of, sum_up
from symbound.numerics.arithmetic.balls import rational


def require(request: Request) -> None:
    if not isinstance(request.estimator, KNeighborsClassifier):
        raise InputError(
            "error='cv' is for KNeighborsClassifier, without bagging or a pipeline. Scale X by "
            "constants and pass it alone, or use another error"
        )
    by_stability.require(request)


def find(request: Request) -> Evidence:
    request.require_our_theorems("the cross-validation bound")
    request.refuse("margin", for_="nearest neighbours")
    _, rows, labels, ranges = by_stability.read(request)
    m, k = len(labels), int(request.estimator.n_neighbors)
    two_classes = ranges.classes == 2 and k % 2 == 1
    witnesses = (k + 1) // 2 if two_classes else k
    count = fold_count(witnesses, m)
    if count > m:  # otherwise each fold also leaves k rows
        raise AssumptionError(f"error='cv' needs {count} rows or more for k = {k}, but X has {m}")
    fit = by_stability.fitted(request, rows, labels, ranges, MISTAKES)
    folds = request.generator(1).permutation(m) % count
    wrong = fit.model._members[0].held_out(folds)[0] != fit.targets
    mistakes, sizes = np.bincount(folds[wrong], minlength=count), np.bincount(folds)
    observed = sum(map(Fraction, mistakes.tolist(), sizes.tolist()), Fraction()) / count
    account = Account(
        against=f"{count}-fold cross-validation error",
        name="the cross-validation bound",
        statement="R_gen <= klinv(R_cv, (log(1/delta) + 1)/floor(m/F))/(1 - h/F)",
        quantities=(
            f"m = {m} rows, in F = {count} random folds that are not stratified",
            f"h = {witnesses}: the number of neighbours that suffice to keep a mistake",
            "R_cv: the mean of the folds' rates of mistakes",
            "klinv(a, y): the largest b whose binary divergence kl(a, b) is at most y",
        ),
        assumptions=(*[TWO_CLASSES] * two_classes, *FIXED_AND_INDEPENDENT),
    )
    risk = risk_from_folds(observed, m, count, witnesses, request.level)
    return Evidence.of_risk(fit, observed, risk, account)


def fold_count(witnesses: int, m: int) -> int:
    """The number of folds that about minimises the bound at an error of a few per cent."""
    return max(3 * witnesses, round((witnesses**2 * m / 40) ** (1 / 3)))


def risk_from_folds(error: Fraction, m: int, folds: int, witnesses: int, delta: sp.Expr) -> float:
    price = sum_up(price_of(delta), 1)

    def rejects(risk: arb) -> bool:
        seen, of_folds = rational(error), risk * (folds - witnesses) / folds
        return of_folds > seen and _divergence(seen, of_folds) * (m // folds) > price

    return least_rejected(rejects)


def _divergence(seen: arb, chance: arb) -> arb:
    pairs = (seen, chance), (1 - seen, 1 - chance)
    return sum(a * (a / b).log() for a, b in pairs if not a.is_zero())
