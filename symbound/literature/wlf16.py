"""Wang, Lei and Fienberg 2016: differential privacy implies stability."""

from sympy import exp

from symbound.literature.citing import JMLR, PRINT_SEEN
from symbound.literature.methods import Private
from symbound.literature.patterns import uniform_replace
from symbound.symbols import M, epsilon, symbol
from symbound.theory.facts.properties import BoundedLoss
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source

WLF16 = Source(
    "WLF16",
    ("Wang, Yu-Xiang", "Lei, Jing", "Fienberg, Stephen E."),
    "Learning with Differential Privacy: Stability, Learnability and the Sufficiency and "
    "Necessity of ERM Principle",
    2016, JMLR, volume="17", number="183", pages="1--40", kind="article",
)  # fmt: skip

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
    adapted="the loss is rescaled from the unit interval",
)

THEOREMS = (privacy,)
