"""Conversions between kinds of fact, such as from removing a point to replacing one.

They are theorems like any other, so a derivation shows each as a step, with the constant it costs.
"""

from functools import partial

from symbound.literature.citing import OWN_RESULT, SYMBOUND
from symbound.literature.methods import Regularised
from symbound.literature.patterns import (
    hypothesis,
    pointwise,
    uniform_remove,
    uniform_remove_any_refit,
    uniform_replace,
)
from symbound.symbols import B, T, W, beta, gamma, kappa, lam, m, sigma, symbol
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import (
    Lipschitz,
    Members,
    PredictionRange,
    SecondRemoval,
    SeedInfluence,
    Symmetric,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import ANY, SAME

conversion = partial(Theorem, source=SYMBOUND, consulted=OWN_RESULT, auxiliary=True)
failure = symbol("failure")

_free = {"notion": ANY, "perturbation": ANY, "index": ANY, "refit": ANY}
_kept = dict.fromkeys([*_free, "seed"], SAME)

lipschitz = conversion(
    "symbound:lipschitz",
    known_as="Lipschitz lemma",
    title="From the predictions to a Lipschitz loss",
    premises=[
        Stability(gamma(m), of="prediction", seed="mean_absolute", failure=failure, **_free),
        Lipschitz(B),
    ],
    conclusion=Stability(B * gamma(m), of="loss", failure=failure, **_kept),
    notes="A small change of the mean prediction over the seed would not do.",
)

to_hypothesis = conversion(
    "symbound:to-hypothesis",
    known_as="Averaging lemma",
    title="A bound everywhere is a bound on average",
    premises=[
        uniform_remove_any_refit(
            beta(m), notion=("uniform", "mean_square"), of=ANY, seed="mean_absolute", index=ANY
        )
    ],
    conclusion=hypothesis(beta(m), of=SAME, seed=SAME, index=SAME, refit=SAME),
)

to_replace = conversion(
    "symbound:to-replace",
    known_as="Replacement lemma",
    title="To replace a point, remove it and add another",
    premises=[uniform_remove_any_refit(beta(m), of=ANY, seed=ANY)],
    conclusion=uniform_replace(2 * beta(m), of=SAME, seed=SAME),
    notes="There is no way back: a loss that is the parity of `m` is unmoved by any replacement.",
)

to_pointwise = conversion(
    "symbound:to-pointwise",
    known_as="Pointwise lemma",
    title="A bound everywhere is a bound at the replaced point",
    premises=[uniform_replace(beta(m), of=ANY, seed="mean_absolute")],
    conclusion=pointwise(beta(m), of=SAME, seed=SAME),
)

two_removals = conversion(
    "symbound:two-removals",
    known_as="Two-removals lemma",
    title="Pointwise stability from two kinds of removal",
    premises=[
        pointwise(beta(m), perturbation="remove", of=ANY, seed="mean_absolute"),
        hypothesis(gamma(m), of=SAME, seed="mean_absolute"),
    ],
    conclusion=pointwise(beta(m) + gamma(m), of=SAME, seed=SAME),
)

second_removal = conversion(
    "symbound:second-removal",
    known_as="Second-removal lemma",
    title="Symmetry carries stability over to a sample with an empty slot",
    premises=[uniform_remove(beta(m), seed="mean"), Symmetric()],
    conditions=[m >= 2],
    conclusion=SecondRemoval(beta(m) * m / (m - 1)),
    notes=(
        "The proof gives `beta(m)`. The factor `m/(m - 1)` is kept to agree with eq. 25 of EEP05."
    ),
)

member_influence = conversion(
    "symbound:member-influence",
    known_as="Member-influence lemma",
    title="How far one member moves an ensemble's loss",
    premises=[Members(T), Base(PredictionRange(W)), Lipschitz(B)],
    conclusion=SeedInfluence(T, B * W / T),
    notes=(
        "This is the first step of the proof of Theorem 17 of EEP05, with `W` for the paper's `M`."
    ),
)

refit = conversion(
    "symbound:refit",
    known_as="Refitting lemma",
    title="Uniform stability of Tikhonov regularisation, refitted on the other points",
    premises=[Regularised(lam, sigma, kappa, objective="mean")],
    conclusion=uniform_remove(sigma * kappa**2 / (lam * m), of="prediction"),
)

THEOREMS = (
    lipschitz, to_hypothesis, to_replace, to_pointwise, two_removals,
    second_removal, member_influence, refit,
)  # fmt: skip
