"""Lower bounds: for each class of learners, one that overfits. The manual proves them.

An entry's premises are facts that its learner has, whatever their constants. ``also`` lists the
further kinds of fact that it has. No theorem that asks for no more than these can give a smaller
gap. The search never uses them; ``analysis/lower_limits.py`` does.
"""

from sympy import Expr, Min, Rational, log, pi

from symbound.expressions.building import sqrt
from symbound.literature import methods
from symbound.literature.eep05_bagging import subbagging
from symbound.literature.patterns import hypothesis, pointwise, uniform_remove, uniform_replace
from symbound.literature.proved_general import bounded
from symbound.literature.proved_sharp import entry
from symbound.symbols import B, M, T, alpha, beta, delta, m, p, rho
from symbound.theory.facts.claims import GapLimit
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import (
    Classifier,
    InfinitelyManyMembers,
    Lipschitz,
    Members,
    PredictionRange,
    Ramp,
    RandomBags,
    SecondRemoval,
    SeedInfluence,
    Symmetric,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.tags import ANY

_LIKELY = [delta < Rational(1, 2)]
_SEEDLESS = (Symmetric, SeedInfluence)  # it ignores any seed that it is given
_z_squared = pi / 2 * log(1 / (4 * delta * (1 - delta)))  # at most that of the normal quantile


def _beta_quantile(n: Expr) -> Expr:
    """What 2*Beta(n/2, n/2) - 1 exceeds with probability at least delta."""
    return 1 / sqrt(1 + n / _z_squared)


def _least(*values: Expr) -> Expr:
    return Min(*values, evaluate=False)


def _overfitting(gap: Expr) -> Expr:
    """A sure gap, and a coin's luck on the rest of the loss's range."""
    return _least(M, gap + (M - gap) * _luck)


_luck = _beta_quantile(m + 1) / 2  # by which the mean of m nearly fair bits falls short

fixed = entry(
    "symbound:limit-fixed",
    known_as="Fixed-predictor limit",
    title="No bound is below the luck of a fixed predictor",
    premises=[bounded],
    conditions=_LIKELY,
    conclusion=GapLimit(
        M * _luck,
        error=("emp", "loo", "holdout"),
        learner="a fixed predictor whose loss is `M` times a nearly fair bit",
        also=(
            *_SEEDLESS, Base, Stability, SecondRemoval, Lipschitz, PredictionRange, Classifier,
            Ramp, RandomBags, Members, InfinitelyManyMembers, methods.FixedSubsets,
            methods.Leverage, methods.ReducedLeverage, methods.Family, methods.HoldOut,
        ),
    ),
    notes="That predictor has every stability, and is an ensemble of its own copies.",
)  # fmt: skip

# --- Memorisers ---

_replace = uniform_replace(beta(m), notion=ANY)
_remove = uniform_remove(beta(m), notion=ANY)
_EVERY_NOTION = "Its stability is uniform, and so holds in every notion."
_LUCK = "plus a nearly fair bit times the rest of the range"

mean = entry(
    "symbound:limit-mean",
    known_as="Mean-gap limit",
    title="The mean training gap can equal the stability",
    premises=[_replace],
    conclusion=GapLimit(
        beta(m),
        error="emp",
        guarantee="expectation",
        learner="a memoriser whose loss is 0 at its own points, and the stability elsewhere",
        also=_SEEDLESS,
    ),
    notes=_EVERY_NOTION,
)

memoriser = entry(
    "symbound:limit-memoriser",
    known_as="Memoriser limit",
    title="The training gap that replace-one stability allows",
    premises=[_replace, bounded],
    conditions=_LIKELY,
    conclusion=GapLimit(
        _overfitting(beta(m)),
        error="emp",
        learner=f"a memoriser whose loss is the stability at unseen points alone, {_LUCK}",
        also=_SEEDLESS,
        improves=fixed.id,
    ),
    notes=_EVERY_NOTION,
)

memoriser_remove = entry(
    "symbound:limit-memoriser-remove",
    known_as="Remove-one memoriser limit",
    title="The training gap that remove-one stability allows",
    premises=[_remove, bounded],
    conditions=_LIKELY,
    conclusion=GapLimit(
        _overfitting(2 * beta(m)),
        error="emp",
        learner=(
            "a memoriser whose loss is twice the stability at unseen points alone, and half of "
            f"that everywhere once a point is removed, {_LUCK}"
        ),
        also=(*_SEEDLESS, SecondRemoval),
        improves=fixed.id,
    ),
    notes=_EVERY_NOTION,
)

counter = entry(
    "symbound:limit-counter",
    known_as="Counter limit",
    title="The leave-one-out gap that remove-one stability allows",
    premises=[_remove, bounded],
    conditions=_LIKELY,
    conclusion=GapLimit(
        _overfitting(beta(m)),
        error="loo",
        learner=f"a counter whose loss is the stability unless a point is removed, {_LUCK}",
        also=(*_SEEDLESS, SecondRemoval),
        improves=fixed.id,
    ),
    notes=_EVERY_NOTION,
)

# --- Hypothesis and pointwise stability, which let a learner fail rarely ---

_rare = _least(M, beta(m) / delta)
_parity = M * _least(Rational(1, 2), sqrt(beta(m) / (2 * M * delta)) - 1 / (4 * m))
_NO_OPTIMISM = "Its observed error is then 0, so these premises give no optimistic bound."

rare_loo = entry(
    "symbound:limit-rare-loo",
    known_as="Leave-one-out rare-failure limit",
    title="Hypothesis stability allows a large gap on rare samples",
    premises=[hypothesis(beta(m)), bounded],
    conclusion=GapLimit(
        _rare,
        error="loo",
        learner="a learner that has a loss only on rare samples, and none once a point is removed",
        also=_SEEDLESS,
    ),
)

rare_emp = entry(
    "symbound:limit-rare-emp",
    known_as="Rare-failure limit",
    title="Pointwise stability allows a large gap on rare samples",
    premises=[pointwise(beta(m)), bounded],
    conclusion=GapLimit(
        _rare,
        error="emp",
        learner="a learner that has a loss only on rare samples, and none at its own points",
        also=_SEEDLESS,
    ),
)

parity_loo = entry(
    "symbound:limit-parity-loo",
    known_as="Leave-one-out parity limit",
    title="Under hypothesis stability, the root of `beta/delta` is necessary",
    premises=rare_loo.premises,
    conditions=_LIKELY,
    conclusion=GapLimit(
        _parity,
        error="loo",
        learner=(
            "a learner that errs at all marked points or at none, by the parity of their number in "
            "the sample"
        ),
        also=(*_SEEDLESS, Classifier),
    ),
    notes=_NO_OPTIMISM,
)

parity_emp = entry(
    "symbound:limit-parity-emp",
    known_as="Parity limit",
    title="Under pointwise stability, the root of `beta/delta` is necessary",
    premises=rare_emp.premises,
    conditions=_LIKELY,
    conclusion=GapLimit(
        _parity,
        error="emp",
        learner=(
            "a learner that errs at a marked point by the parity of the number of other marked "
            "points in the sample"
        ),
        also=(*_SEEDLESS, Classifier),
    ),
    notes=_NO_OPTIMISM,
)

# --- Seeds and ensembles ---

seed = entry(
    "symbound:limit-seed",
    known_as="Seed limit",
    title="The seed's term in Theorem 15 of EEP05 is necessary",
    premises=[
        uniform_replace(beta(m), perturbation=ANY, seed="mean"),
        SeedInfluence(T, rho),
        bounded,
    ],
    conditions=_LIKELY,
    conclusion=GapLimit(
        _least(M, rho * ((T + 1) * _beta_quantile(T + 3) - 2)),
        error=("emp", "loo"),
        predictor="trained",
        learner=(
            "a learner whose seed is `T` fair signs, and whose risk and observed error move in "
            "opposite ways with their sum"
        ),
        also=(Symmetric, SecondRemoval),
    ),
    notes="Its loss averaged over the seed is constant, so `beta` may be 0.",
)

subbagged = entry(
    "symbound:limit-subbagging",
    known_as="Subbagging limit",
    title="The training gap that subbagging a stable base allows",
    premises=[
        subbagging,
        Base(uniform_replace(alpha(m), notion=ANY, of="prediction", perturbation=ANY)),
        Lipschitz(B),
        bounded,
    ],
    conditions=[p <= m, *_LIKELY],
    conclusion=GapLimit(
        M * _luck + _least(M, B * alpha(p)) * (p / m - _luck),
        error="emp",
        learner=f"subbagged memorisers, in a loss that is linear in the prediction, {_LUCK}",
        also=(Symmetric, Members, InfinitelyManyMembers),
    ),
    notes=(
        "It holds for any number of members. If `p*alpha(p)` is constant, its leading term is that "
        "of the base alone, so under these premises subbagging does not lower that term."
    ),
)

THEOREMS = (
    fixed, mean, memoriser, memoriser_remove, counter,
    rare_loo, rare_emp, parity_loo, parity_emp, seed, subbagged,
)  # fmt: skip
