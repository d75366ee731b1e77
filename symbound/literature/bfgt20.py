"""Bassily, Feldman, Guzmán and Talwar 2020: stochastic gradient descent on nonsmooth losses."""

from symbound.expressions.building import sqrt
from symbound.literature.citing import PRINT_NOT_SEEN, REDERIVED
from symbound.literature.hrs16 import L, step_squares, step_sum, steps
from symbound.literature.methods import GradientDescent
from symbound.literature.patterns import uniform_replace
from symbound.symbols import T, m
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source

BFGT20 = Source(
    "BFGT20",
    ("Bassily, Raef", "Feldman, Vitaly", "Guzmán, Cristóbal", "Talwar, Kunal"),
    "Stability of Stochastic Gradient Descent on Nonsmooth Convex Losses",
    2020, "Advances in Neural Information Processing Systems",
    volume="33", pages="4381--4391", publisher="Curran Associates", kind="inproceedings",
)  # fmt: skip

nonsmooth = Theorem(
    "BFGT20:nonsmooth",
    known_as="Nonsmooth case",
    title="Stability of stochastic subgradient descent on a convex loss",
    source=BFGT20,
    consulted=PRINT_NOT_SEEN,
    premises=[GradientDescent(L, T, objective="nonsmooth"), steps],
    conclusion=uniform_replace(2 * L**2 * (sqrt(step_squares) + step_sum / m), seed="mean"),
    notes="Only the paper's abstract was consulted; the manual derives this form and its constant.",
    auxiliary=True,
    adapted=REDERIVED,
)

THEOREMS = (nonsmooth,)
