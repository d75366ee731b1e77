"""Bousquet, Klochkov and Zhivotovskiy 2020: moment bounds under uniform stability."""

from sympy import Expr, Max, ceiling, log

from symbound.expressions.building import sqrt
from symbound.literature.be02 import SEED_MEAN
from symbound.literature.citing import PMLR, PRINT_SEEN
from symbound.literature.patterns import uniform_replace
from symbound.symbols import M, beta, delta, m
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source
from symbound.theory.tags import SAME

BKZ20 = Source(
    "BKZ20",
    ("Bousquet, Olivier", "Klochkov, Yegor", "Zhivotovskiy, Nikita"),
    "Sharper Bounds for Uniformly Stable Algorithms",
    2020, "Proceedings of the 33rd Conference on Learning Theory",
    series=PMLR, volume="125", pages="610--626", publisher="PMLR", kind="inproceedings",
)  # fmt: skip

_levels = ceiling(log(m, 2))


def gap_at_order(order: Expr) -> Expr:
    """Markov's inequality on the moment of this order, which may be any real number from 2 on."""
    moment = 24 * sqrt(2) * order * beta(m) * _levels + 4 * M * sqrt(order / m)
    return 2 * beta(m) + delta ** (-1 / order) * moment


# The best order solves a cubic, and lies between log(1/delta) and twice that.
# This is one step of the fixed-point iteration for it, from the middle.
_share = M / (M + 12 * beta(m) * _levels * sqrt(3 * m * log(1 / delta)))
_best_order = Max(2, (1 + _share) * log(1 / delta), evaluate=False)

moments = Theorem(
    "BKZ20:cor8",
    known_as="Corollary 8",
    title="Training-error bound that is nearly optimal in its order",
    source=BKZ20,
    consulted=PRINT_SEEN,
    location="Theorem 4, Lemma 7 and Corollary 8",
    premises=[uniform_replace(beta(m), seed="mean"), BoundedLoss(M)],
    conclusion=Gap(gap_at_order(_best_order), error="emp", predictor=SAME),
    notes=(
        "The corollary has no constants in print. The manual derives these from Theorem 4, which "
        "it does not prove, and Markov's inequality, at a moment whose order is within 0.02% of "
        f"the best in value. {SEED_MEAN}"
    ),
    adapted="the corollary gives no constants, and these are derived from Theorem 4",
)

THEOREMS = (moments,)
