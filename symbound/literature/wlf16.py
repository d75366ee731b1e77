"""Wang, Lei and Fienberg 2016: differential privacy implies stability."""

from sympy import exp

from symbound.literature.methods import Private
from symbound.literature.patterns import uniform_replace
from symbound.literature.sources import PRINT_SEEN, WLF16
from symbound.symbols import M, epsilon, symbol
from symbound.theory.facts.properties import BoundedLoss
from symbound.theory.search.theorem import Theorem

failure = symbol("failure")

privacy = Theorem(
    "WLF16:privacy",
    title="Stability of a differentially private algorithm",
    source=WLF16,
    consulted=PRINT_SEEN,
    location="Lemmas 8 and 23",
    premises=[Private(epsilon, failure), BoundedLoss(M)],
    conclusion=uniform_replace(M * (exp(epsilon) - 1 + failure), seed="mean"),
    notes="The paper has `M = 1`, and its delta is `failure` here.",
    auxiliary=True,
)

THEOREMS = (privacy,)
