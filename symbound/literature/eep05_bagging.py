"""Elisseeff, Evgeniou and Pontil 2005, section 4: bagging and subbagging."""

from collections.abc import Iterator
from typing import Any

from sympy import Dummy, Expr, log

from symbound.expressions import BaggingSum
from symbound.expressions.building import sqrt
from symbound.literature import eep05_errata as errata
from symbound.literature.eep05 import bounded, enough_neighbours, entry, ex2
from symbound.literature.methods import NearestNeighbours
from symbound.literature.patterns import hypothesis, pointwise, uniform_remove
from symbound.losses import zero_one
from symbound.symbols import B, M, T, W, delta, gamma, k, m, p
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.fact import Base, pattern_of
from symbound.theory.facts.properties import (
    Classifier,
    Lipschitz,
    Members,
    PredictionRange,
    RandomBags,
    Symmetric,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import SAME

j = Dummy("j", integer=True, positive=True)

bagging = RandomBags(m, scheme="bootstrap")
subbagging = RandomBags(p, scheme="subsample")

# The mean change of one member: the chance that its bag holds the point, times its stability.
bagged = BaggingSum(gamma(j), j, m)
subbagged = p * gamma(p) / m

_IN_MEAN = ("hypothesis", "pointwise")
_BOTH_PERTURBATIONS = (
    "The proof serves removal and replacement alike, and the ensemble has the kind of stability "
    "that its base has."
)
_L1 = (
    "The paper measures the base's stability in the l1 loss, by which its proofs evidently mean "
    "the distance between predictions."
)
_ROUGHLY = (
    "The paper's `0.632*gamma(0.632*m)` for the sum is, as it says, approximate. It can lie below "
    "the sum: for `gamma = 1` that is `1 - (1 - 1/m)^m`, which is above 0.632 for every `m`."
)
_OF_THE_VOTE = (
    "EEP05 concludes for the l1 loss. That follows from this stability of the average vote, as "
    "does the stability of any other Lipschitz loss."
)
_SYMMETRY = "The paper asks for a symmetric base, which the proof does not need."


def averaging(
    bags: RandomBags, change: Expr, notion: tuple[str, ...], *notes: str
) -> dict[str, Any]:
    """Averaging passes the stability of the base's predictions on to a Lipschitz loss."""
    return {
        "premises": [bags, Lipschitz(B, of=("loss", "prediction")), _base(notion, of="prediction")],
        "conclusion": _ensemble(B * change, of=SAME),
        "notes": " ".join([_BOTH_PERTURBATIONS, *notes]),
    }


def voting(bags: RandomBags, change: Expr, *notes: str) -> dict[str, Any]:
    """A vote moves by 2 exactly when its 0-1 loss moves by 1."""
    return {
        "premises": [bags, Base(Classifier()), _base(_IN_MEAN, of="loss", loss=zero_one())],
        "conclusion": _ensemble(2 * change, of="prediction"),
        "notes": " ".join([_OF_THE_VOTE, *notes]),
    }


def _base(notion: tuple[str, ...], **tags: Any) -> Base:
    weakest = {
        "perturbation": ("remove", "replace"),
        "seed": "mean_absolute",
        "index": ("worst", "mean"),
    }
    return Base(Stability(gamma(m), notion=notion, **weakest, **tags))


def _ensemble(value: Expr, of: Any) -> Stability:
    return Stability(value, notion=SAME, of=of, perturbation=SAME, seed="mean_absolute", index=SAME)


prop4_1 = entry(
    "EEP05:prop4.1",
    title="Hypothesis and pointwise stability of bagging",
    location="Proposition 4.1",
    **averaging(bagging, bagged, _IN_MEAN, _L1, _ROUGHLY),
)

prop4_2 = entry(
    "EEP05:prop4.2",
    title="Hypothesis and pointwise stability of bagged classifiers",
    location="Proposition 4.2",
    **voting(bagging, bagged),
)

ex5 = entry(
    "EEP05:ex5",
    title="Hypothesis stability of bagged nearest neighbours",
    location="Example 5",
    premises=[bagging, Base(NearestNeighbours(k))],
    conditions=[enough_neighbours],
    conclusion=hypothesis(2 * k / m, of="prediction", seed="mean_absolute"),
    notes=(
        "The factor 2 is the scale of the vote: in the Gibbs loss this is `k/m`, as without "
        "bagging."
    ),
    errata=[errata.BAGGED_NEIGHBOURS],
    corollary_of=(("EEP05:ex1",), "EEP05:prop4.2"),
)

prop4_3 = entry(
    "EEP05:prop4.3",
    title="Uniform stability of bagging",
    location="Proposition 4.3, eq. 22",
    **averaging(bagging, bagged, ("uniform",), _L1, _ROUGHLY),
)

ex6 = entry(
    "EEP05:ex6",
    title="Uniform stability of bagged regularisation",
    location="Example 6",
    premises=[bagging, Lipschitz(B), Base(pattern_of(ex2.premises[0]))],
    conclusion=uniform_remove(B * (1 - (1 - 1 / m) ** m) * ex2.term, seed="mean_absolute"),
    notes=(
        "The paper says roughly `0.632/lam`; the exact factor is a little above 0.632. The gain "
        "comes only from the same `lam` regularising a smaller bag more strongly."
    ),
    corollary_of=(("EEP05:ex2",), "EEP05:prop4.3"),
)

prop4_4 = entry(
    "EEP05:prop4.4",
    title="Stability of subbagging",
    location="Proposition 4.4",
    conditions=[p <= m],
    **averaging(subbagging, subbagged, ("uniform", *_IN_MEAN), _L1, _SYMMETRY),
)

prop4_5 = entry(
    "EEP05:prop4.5",
    title="Hypothesis and pointwise stability of subbagged classifiers",
    location="Proposition 4.5",
    conditions=[p <= m],
    **voting(subbagging, subbagged, _SYMMETRY),
)


def _corollaries(
    suffix: str, bags: RandomBags, change: Expr, *proofs: Theorem
) -> Iterator[Theorem]:
    """Theorems 16 and 17, which the paper states for subbagging and extends to bagging."""
    method = "bagging" if suffix else "subbagging"
    through = tuple(proof.id for proof in proofs)
    of_base = {"of": "prediction", "seed": "mean_absolute"}

    def corollary(
        item: str, equation: int, parent: str, gap: Expr, premises: list[Any], **rest: Any
    ) -> Theorem:
        number, error = item.split("-")
        against = "Leave-one-out" if error == "loo" else "Training-error"
        stability = "uniform" if number == "17" else "hypothesis" if error == "loo" else "pointwise"
        return entry(
            f"EEP05:thm{item}{suffix}",
            title=f"{against} bound for {method}, from {stability} stability",
            location=f"Theorem {number}, eq. {equation}" + (", for bagging" if suffix else ""),
            premises=[bags, Lipschitz(B), *premises, bounded],
            conditions=[
                *(each.condition for each in proofs[0].conditions),
                *rest.pop("conditions", []),
            ],
            conclusion=Gap(gap, error=error, refit="same_seed"),
            corollary_of=(through, parent),
            **rest,
        )

    polynomial = sqrt((2 * M**2 + 12 * M * B * m * change) / (m * delta))
    faults = [errata.BASE_STABLE_IN_LOSS, errata.MAJORITY_VOTE]
    yield corollary(
        "16-loo",
        23,
        "EEP05:thm9",
        polynomial,
        [Base(hypothesis(gamma(m), **of_base))],
        errata=faults,
    )
    yield corollary(
        "16-emp",
        24,
        "EEP05:thm12",
        polynomial,
        [Base(pointwise(gamma(m), **of_base))],
        errata=faults,
    )

    def exponential(bias: int, growth: Expr) -> Expr:
        sample = (M + 4 * B * growth * m * change) / sqrt(2 * m)
        return bias * B * change + (sample + sqrt(2) * B * W / sqrt(T)) * sqrt(log(2 / delta))

    def faults_of(gap: Expr) -> list[Any]:
        return [errata.BASE_STABLE_IN_LOSS, errata.loss_bound_for_range(gap.xreplace({W: M}))]

    members = [Base(uniform_remove(gamma(m), **of_base)), Members(T), Base(PredictionRange(W))]
    loo, emp = exponential(1, m / (m - 1)), exponential(2, 1)
    yield corollary(
        "17-loo", 25, "EEP05:thm15-loo-simple", loo, [*members, Symmetric()],
        conditions=[m >= 2], errata=[*faults_of(loo), errata.MISSING_BRACKETS],
    )  # fmt: skip
    yield corollary("17-emp", 26, "EEP05:thm15-emp", emp, members, errata=faults_of(emp))


THEOREMS = (
    prop4_1, prop4_2, ex5, prop4_3, ex6, prop4_4, prop4_5,
    *_corollaries("", subbagging, subbagged, prop4_4, prop4_5),
    *_corollaries("-bagging", bagging, bagged, prop4_1, prop4_2, prop4_3),
)  # fmt: skip
