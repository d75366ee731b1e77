"""Bousquet and Elisseeff 2002: the exponential bound, margins, and regularisation."""

from functools import partial

from sympy import log

from symbound.expressions.building import sqrt
from symbound.literature.citing import JMLR, PRINT_NOT_SEEN, REDERIVED
from symbound.literature.methods import GibbsPosterior, Regularised
from symbound.literature.patterns import uniform_remove, uniform_remove_any_refit, uniform_replace
from symbound.symbols import M, beta, delta, gamma, kappa, lam, m, sigma, symbol
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss, Ramp, Symmetric
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source
from symbound.theory.tags import SAME

BE02 = Source(
    "BE02",
    ("Bousquet, Olivier", "Elisseeff, Andre"),
    "Stability and Generalization",
    2002, JMLR, volume="2", pages="499--526", kind="article",
)  # fmt: skip

entry = partial(Theorem, source=BE02, consulted=PRINT_NOT_SEEN)
margin = symbol("margin")

SEED_MEAN = "For a randomised algorithm it bounds the loss averaged over the seed, not one model."
_REDERIVED = "The theorem's number is unchecked, and the manual derives this form."

thm12 = entry(
    "BE02:thm12",
    known_as="Theorem 12",
    title="Training-error bound from uniform replace-one stability",
    location="Theorem 12, replace-one form",
    premises=[uniform_replace(beta(m), seed="mean"), BoundedLoss(M)],
    conclusion=Gap(
        beta(m) + (2 * m * beta(m) + M) * sqrt(log(1 / delta) / (2 * m)),
        error="emp",
        predictor=SAME,
    ),
    notes=f"The remove-one form is EEP05:thm6-emp. {_REDERIVED} {SEED_MEAN}",
    adapted="it is derived for replacing a point, and for the loss averaged over any seed",
)

_ABOVE_ZERO_ONE = (
    "The ramp loss is at least the 0-1 loss, so this also bounds the rate of mistakes."
)

thm17_emp = entry(
    "BE02:thm17-emp",
    known_as="Theorem 17, training error",
    title="Training-error bound for margin classification",
    location="Theorem 17",
    premises=[Ramp(margin), uniform_remove_any_refit(gamma(m), of="prediction")],
    conclusion=Gap(
        2 * gamma(m) / margin + (4 * m * gamma(m) / margin + 1) * sqrt(log(1 / delta) / (2 * m)),
        error="emp",
    ),
    notes=f"{_ABOVE_ZERO_ONE} {_REDERIVED}",
    adapted=REDERIVED,
)

thm17_loo = entry(
    "BE02:thm17-loo",
    known_as="Theorem 17, leave-one-out",
    title="Leave-one-out bound for margin classification",
    location="Theorem 17",
    premises=[Ramp(margin), uniform_remove(gamma(m), of="prediction"), Symmetric()],
    conclusion=Gap(
        gamma(m) / margin + (4 * m * gamma(m) / margin + 1) * sqrt(log(1 / delta) / (2 * m)),
        error="loo",
    ),
    notes=thm17_emp.notes,
    adapted=REDERIVED,
)

thm22 = entry(
    "BE02:thm22",
    title="Uniform stability of regularisation in a kernel space",
    location="Theorem 22",
    premises=[Regularised(lam, sigma, kappa, objective="mean")],
    conclusion=uniform_remove(
        sigma * kappa**2 / (2 * lam * m), of="prediction", refit="same_weights"
    ),
    notes=(
        "The other losses keep the weight `1/m`. An ordinary refit can move twice as far "
        f"(symbound:refit), so this constant serves training-error bounds only. {_REDERIVED}"
    ),
    adapted="it is derived afresh, for the predictions",
)

thm24 = entry(
    "BE02:thm24",
    title="Uniform stability of relative-entropy regularisation",
    location="Theorem 24",
    premises=[GibbsPosterior(lam), BoundedLoss(M)],
    conclusion=uniform_remove(M**2 / (lam * m)),
    notes=_REDERIVED,
    auxiliary=True,
    adapted=REDERIVED,
)

THEOREMS = (thm12, thm17_emp, thm17_loo, thm22, thm24)
