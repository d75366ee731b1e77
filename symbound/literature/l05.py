"""Langford 2005: hold-out bounds, for comparison. In these, m counts the test points."""

from sympy import log

from symbound.expressions import BinomialLimit
from symbound.expressions.building import sqrt
from symbound.literature.citing import JMLR, PRINT_SEEN
from symbound.literature.methods import HoldOut, Mistakes
from symbound.symbols import M, delta, m, symbol
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source

L05 = Source(
    "L05",
    ("Langford, John",),
    "Tutorial on Practical Prediction Theory for Classification",
    2005, JMLR, volume="6", number="10", pages="273--306", kind="article",
)  # fmt: skip

errors = symbol("errors")

binomial = Theorem(
    "L05:binomial",
    title="Exact binomial hold-out bound",
    source=L05,
    consulted=PRINT_SEEN,
    location="Theorem 3.3",
    premises=[HoldOut(), Mistakes(errors), BoundedLoss(1)],
    conditions=[errors <= m],
    conclusion=Gap(BinomialLimit(errors, m, delta) - errors / m, error="holdout"),
    notes=(
        "The first term is the largest risk under which so few mistakes have probability at "
        "least `delta`."
    ),
)

hoeffding = Theorem(
    "L05:hoeffding",
    title="Hoeffding's hold-out bound",
    source=L05,
    consulted=PRINT_SEEN,
    location="Corollary 3.8",
    premises=[HoldOut(), BoundedLoss(M)],
    conclusion=Gap(M * sqrt(log(1 / delta) / (2 * m)), error="holdout"),
    notes="The paper states it for the 0-1 loss, but it holds for any bounded one.",
    adapted="it is extended from the 0-1 loss to any bounded loss",
)

THEOREMS = (binomial, hoeffding)
