"""Sharper bounds for any stable algorithm. The manual proves them, and claims no novelty."""

from functools import partial

from sympy import Expr, Max, ceiling, exp, expand, log, tanh

from symbound.expressions.building import sqrt
from symbound.literature import eep05, eep05_randomised, wlf16
from symbound.literature.be02 import SEED_MEAN, thm24
from symbound.literature.citing import OWN_RESULT, SYMBOUND
from symbound.literature.patterns import uniform_replace
from symbound.symbols import M, T, beta, delta, epsilon, lam, m, rho
from symbound.theory.facts.claims import Gap, SecondMoment
from symbound.theory.facts.properties import BoundedLoss, SeedInfluence
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import SAME

entry = partial(Theorem, source=SYMBOUND, consulted=OWN_RESULT)
bounded = BoundedLoss(M)
_uniform = uniform_replace(beta(m), seed="mean")

# --- Second moments, under the premises of Lemmas 8 and 11 of EEP05 ---

_second_moment = (M**2 + 8 * M * m * beta(m)) / (2 * m)

moment_loo = entry(
    "symbound:moment-loo",
    known_as="Leave-one-out moment lemma",
    title="Second moment of the leave-one-out gap, a third of Lemma 8 or less",
    premises=eep05_randomised.lemma8.premises,
    conclusion=SecondMoment(expand(_second_moment, deep=False), error="loo"),
)

moment_emp = entry(
    "symbound:moment-emp",
    known_as="Training moment lemma",
    title="Second moment of the training gap, a third of Lemma 11 or less",
    premises=eep05_randomised.lemma11.premises,
    conclusion=SecondMoment(moment_loo.term, error="emp"),
)

chebyshev_loo = entry(
    "symbound:chebyshev-loo",
    known_as="Leave-one-out Chebyshev bound",
    title="Theorem 9 of EEP05 with smaller constants",
    premises=moment_loo.premises,
    conclusion=Gap(sqrt(_second_moment / delta), error="loo"),
    both_sides=True,
)

chebyshev_emp = entry(
    "symbound:chebyshev-emp",
    known_as="Chebyshev bound",
    title="Theorem 12 of EEP05 with smaller constants",
    premises=moment_emp.premises,
    conclusion=Gap(chebyshev_loo.term, error="emp"),
    both_sides=True,
)

chebyshev_symmetric = entry(
    "symbound:chebyshev-symmetric",
    known_as="Symmetric Chebyshev bound",
    title="Theorem 4 of EEP05 with the constant of Theorem 2",
    premises=eep05.thm4.premises,
    conclusion=Gap(eep05.thm2.term, error="emp"),
    both_sides=True,
)

# --- One Chernoff bound for the sample and the seed together ---

joint_emp = entry(
    "symbound:joint-emp",
    known_as="Joint bound",
    title="Eq. 17 of EEP05 without splitting `delta`, from replace-one stability",
    premises=[_uniform, SeedInfluence(T, rho), bounded],
    conclusion=Gap(
        beta(m) + sqrt(((M + 2 * m * beta(m)) ** 2 / (2 * m) + 2 * T * rho**2) * log(1 / delta)),
        error="emp",
    ),
)

joint_loo = entry(
    "symbound:joint-loo",
    known_as="Leave-one-out joint bound",
    title="Eq. 18 of EEP05 without splitting `delta`",
    premises=eep05_randomised.thm15_loo.premises,
    conditions=[m >= 2],
    conclusion=Gap(
        beta(m)
        + sqrt(
            ((M + 2 * m * beta(m - 1) + 2 * m * beta(m)) ** 2 / (2 * m) + 2 * T * rho**2)
            * log(1 / delta)
        ),
        error="loo",
    ),
)

# --- Uniform stability that falls more slowly than 1/m ---

# Any block size from 1 to m is valid. This is the best, M/(2*beta), held to m and rounded up.
_block = ceiling(M * m / Max(M, 2 * m * beta(m), evaluate=False))

blocks = entry(
    "symbound:blocks",
    known_as="Block bound",
    title="The exponential bound on blocks of the sample",
    premises=[_uniform, bounded],
    conclusion=Gap(
        beta(m) + (2 * _block * beta(m) + M) * sqrt(log(1 / delta) / (2 * _block)),
        error="emp",
        predictor=SAME,
    ),
    notes=f"It tends to zero whenever `beta` does. {SEED_MEAN}",
)


def cantelli_deviation(variance: Expr) -> Expr:
    """What a centred variable of this variance exceeds with probability at most delta."""
    return sqrt((1 - delta) / delta * variance)


_variance = M**2 / (4 * m) + beta(m) ** 2 / 2

cantelli = entry(
    "symbound:cantelli",
    known_as="Cantelli bound",
    title="Training-error bound from the variance under uniform stability",
    premises=[_uniform, bounded],
    conclusion=Gap(2 * beta(m) + cantelli_deviation(_variance), error="emp", predictor=SAME),
    notes=f"At ordinary confidence levels it usually beats the exponential bounds. {SEED_MEAN}",
)

cantelli_random = entry(
    "symbound:cantelli-random",
    known_as="One-run Cantelli bound",
    title="The variance bound for one run of a randomised algorithm",
    premises=joint_emp.premises,
    conclusion=Gap(2 * beta(m) + cantelli_deviation(_variance + T * rho**2), error="emp"),
)

# --- Sharper stabilities, from total variation ---

gibbs_posterior = entry(
    "symbound:gibbs-posterior",
    known_as="Gibbs-posterior lemma",
    title="Replace-one stability of relative-entropy regularisation",
    premises=thm24.premises,
    conclusion=uniform_replace(M * tanh(M / (2 * lam * m))),
)

privacy = entry(
    "symbound:privacy",
    known_as="Privacy lemma",
    title="The exact stability that differential privacy implies",
    premises=wlf16.privacy.premises,
    conclusion=uniform_replace(
        M * (exp(epsilon) - 1 + 2 * wlf16.failure) / (exp(epsilon) + 1), seed="mean"
    ),
)

THEOREMS = (
    moment_loo, moment_emp, chebyshev_loo, chebyshev_emp, chebyshev_symmetric,
    joint_emp, joint_loo, blocks, cantelli, cantelli_random, gibbs_posterior, privacy,
)  # fmt: skip
