"""Devroye and Wagner 1979: nearest neighbours."""

from sympy import pi

from symbound.expressions.building import sqrt
from symbound.literature.citing import PRINT_NOT_SEEN
from symbound.literature.methods import NearestNeighbours
from symbound.literature.patterns import hypothesis
from symbound.losses import zero_one
from symbound.symbols import is_integer, k, m
from symbound.theory.assumption import Assumption
from symbound.theory.facts.properties import Classifier
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source

DW79 = Source(
    "DW79",
    ("Devroye, Luc", "Wagner, Terry"),
    "Distribution-free inequalities for the deleted and holdout error estimates",
    1979, "IEEE Transactions on Information Theory",
    volume="25", number="2", pages="202--207", kind="article",
)  # fmt: skip

knn = Theorem(
    "DW79:knn",
    known_as="Eq. 14",
    title="Hypothesis stability of nearest neighbours, in the root of their number",
    source=DW79,
    consulted=PRINT_NOT_SEEN,
    location="eq. 14",
    premises=[NearestNeighbours(k), Classifier()],
    conditions=[k < m, Assumption(is_integer((k + 1) / 2), text="an odd `k`")],
    conclusion=hypothesis(4 * sqrt(k / (2 * pi)) / m, loss=zero_one()),
    notes=(
        "Taken, with its equation number, from Lemma D.6 of Celisse and Mary-Huard (Journal of "
        "Machine Learning Research 19(58), 2018). An odd `k` rules out tied votes. It beats `k/m` "
        "from `k = 3` on."
    ),
    adapted=(
        "it is taken from Lemma D.6 of Celisse and Mary-Huard (2018), and excludes tied votes"
    ),
)

THEOREMS = (knn,)
