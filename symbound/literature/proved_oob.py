"""The out-of-bag error of a finite ensemble. The manual proves the bound, and claims no novelty."""

from sympy import Expr, Min, floor

from symbound.expressions.building import sqrt
from symbound.literature.methods import Inclusion
from symbound.literature.proved_general import bounded, entry
from symbound.symbols import B, M, T, W, delta, m, symbol
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import ConvexLoss, Lipschitz, Members, PredictionRange

P = symbol("P")


def inclusion_by_draws(draws: Expr) -> Expr:
    """The inclusion probability for so many draws with replacement. It needs m > 2."""
    return 1 - (1 - 1 / (m - 1)) ** draws


def inclusion_in_subsample(size: Expr) -> Expr:
    """The inclusion probability for a subsample of this size. It needs size < m - 1."""
    return size / (m - 1)


def _dependence(inclusion: Expr) -> Expr:
    """What the covariances of the points' errors add to their variances."""
    order = floor(1 / (1 - inclusion))  # the d at which d*P^d is largest
    return order * inclusion ** (order - 1) * (inclusion + 2 / T)


def _imbalance(inclusion: Expr) -> Expr:
    """4*m times a bound on the mean square of the imbalance of the bags."""
    excess = 1 + 3 / ((T + 1) * (1 - inclusion))
    return inclusion / (1 - inclusion) * Min(2, excess, evaluate=False)


def oob_variance(inclusion: Expr) -> Expr:
    """The variance in the manual's corollary "Given the imbalance of the bags", for 0 < P < 1."""
    return (M**2 + (B * W) ** 2 * _dependence(inclusion)) / (4 * m)


oob = entry(
    "symbound:oob",
    known_as="Finite-ensemble bound",
    title="Bound against the out-of-bag error of a finite ensemble of any bounded learner",
    # In this order, convexity is the missing premise only for an ensemble that lacks nothing else.
    premises=[
        Inclusion(P), Members(T), Base(PredictionRange(W)), ConvexLoss(), Lipschitz(B), bounded,
    ],
    conditions=[P < 1],
    conclusion=Gap(
        sqrt((M**2 + (B * W) ** 2 * (_dependence(P) + _imbalance(P))) / (4 * m * delta)),
        error="oob",
    ),
    notes=(
        "The out-of-bag error tests each point on the average of the members whose bags omit it. "
        "For bags that hold a fixed share of the points, the bound is of order `1/sqrt(m)` at any "
        "fixed `T`. With few members, many points are in every bag, and that error is itself large."
    ),
    edition=3,
)  # fmt: skip

THEOREMS = (oob,)
