"""Hardt, Recht and Singer 2016: stochastic gradient descent on smooth losses."""

from symbound.literature.citing import PMLR, PRINT_NOT_SEEN, PRINT_SEEN, REDERIVED
from symbound.literature.methods import GradientDescent, Smooth, StepSizes, StronglyConvex
from symbound.literature.patterns import uniform_replace
from symbound.symbols import M, T, beta, m, symbol
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source
from symbound.theory.tags import SAME

HRS16 = Source(
    "HRS16",
    ("Hardt, Moritz", "Recht, Benjamin", "Singer, Yoram"),
    "Train faster, generalize better: Stability of stochastic gradient descent",
    2016, "Proceedings of the 33rd International Conference on Machine Learning",
    series=PMLR, volume="48", pages="1225--1234", publisher="PMLR", kind="inproceedings",
)  # fmt: skip

L, smoothness, mu, c = map(symbol, ("L", "smoothness", "mu", "c"))
step, step_sum, step_squares = map(symbol, ("step", "step_sum", "step_squares"))

steps = StepSizes(step, step_sum, step_squares, c)

in_expectation = Theorem(
    "HRS16:thm2.2",
    title="The mean training gap under uniform stability",
    source=HRS16,
    consulted=PRINT_SEEN,
    location="Theorem 2.2",
    premises=[uniform_replace(beta(m), seed="mean")],
    conclusion=Gap(beta(m), error="emp", guarantee="expectation", predictor=SAME),
)

convex = Theorem(
    "HRS16:convex",
    title="Stability of stochastic gradient descent on a smooth convex loss",
    source=HRS16,
    consulted=PRINT_SEEN,
    location="Theorem 3.7",
    premises=[GradientDescent(L, T, objective="convex"), Smooth(smoothness), steps],
    conditions=[step <= 2 / smoothness],
    conclusion=uniform_replace(2 * L**2 * step_sum / m, seed="mean"),
    auxiliary=True,
)

strongly_convex = Theorem(
    "HRS16:strongly-convex",
    known_as="Strongly convex case",
    title="Stability of projected stochastic gradient descent on a strongly convex loss",
    source=HRS16,
    consulted=PRINT_NOT_SEEN,
    location="full version",
    premises=[
        GradientDescent(L, T, objective="strongly_convex"),
        Smooth(smoothness),
        StronglyConvex(mu),
        steps,
    ],
    conditions=[step <= 1 / smoothness, mu <= smoothness],
    conclusion=uniform_replace(2 * L**2 / (mu * m), seed="mean"),
    notes=(
        "`L` bounds the whole gradient, a regulariser's included. The proceedings leave this case "
        "to a full version, which was not consulted; the manual derives this constant."
    ),
    auxiliary=True,
    adapted=REDERIVED,
)

_growth = smoothness * c
_burn_in = (2 * c * L**2 / M) ** (1 / (_growth + 1)) * T ** (_growth / (_growth + 1))

nonconvex = Theorem(
    "HRS16:nonconvex",
    title="Stability of stochastic gradient descent on a smooth loss",
    source=HRS16,
    consulted=PRINT_SEEN,
    location="Theorem 3.8",
    premises=[
        GradientDescent(L, T, objective="nonconvex"),
        Smooth(smoothness),
        steps,
        BoundedLoss(M),
    ],
    conditions=[m >= 2],
    conclusion=uniform_replace(M * (1 + (1 + 1 / _growth) * _burn_in) / (m - 1), seed="mean"),
    notes=(
        "The paper has `M = 1` and steps that never grow. It lacks the term `M/(m - 1)`, which the "
        "manual's proof pays for rounding a number of steps up."
    ),
    auxiliary=True,
    adapted="the loss is rescaled, the steps may grow, and a term is added for rounding",
)

THEOREMS = (in_expectation, convex, strongly_convex, nonconvex)
