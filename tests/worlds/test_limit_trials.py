"""A lower limit is held to its learner, and every upper bound to the lower limits."""

from random import Random

import pytest
from flint import fmpq

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.literature import proved_limits
from symbound.literature.methods import HoldOut
from symbound.literature.patterns import hypothesis, uniform_remove, uniform_replace
from symbound.symbols import M, beta, m, symbol
from symbound.theory.facts.fact import Base
from symbound.theory.facts.properties import Classifier, Members, PredictionRange, SeedInfluence
from symbound.theory.facts.stability import Stability
from symbound.worlds.counterexamples import concluding, retagged, variant
from symbound.worlds.finite_laws import ONE, ZERO, to_sympy
from symbound.worlds.limit_trials import LEARNERS, Constants, constants, true_gap

LIMITS = {each.id.removeprefix("symbound:limit-"): each for each in proved_limits.THEOREMS}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_that_is_a_ninth_higher_is_refuted(name):
    (result,) = sb.check(LIMITS[name], shrink="9/10")
    assert result.outcome == "refuted"
    assert result.closest_ratio > 1
    assert "the bound is" in result.counterexample


def also(name, kind):
    return concluding(LIMITS[name], also=(*LIMITS[name].conclusion.also, kind))


def premised(name, first):
    return variant(LIMITS[name], premises=[first, *LIMITS[name].premises[1:]])


OVERSTATED = {
    "a 0-1 loss": (lambda: also("memoriser", Classifier), "lacks Classifier"),
    "any stability": (lambda: also("counter", Stability), "lacks Stability"),
    "a seed of no influence": (lambda: also("seed", SeedInfluence), "lacks SeedInfluence"),
    "any range": (lambda: also("rare-emp", PredictionRange), "lacks PredictionRange"),
    "any base": (lambda: also("subbagging", Base), "lacks Base"),
    "members": (lambda: also("parity-loo", Members), "lacks Members"),
    "a hold-out set": (lambda: also("mean", HoldOut), "lacks HoldOut"),
    "a uniform stability": (lambda: premised("rare-loo", uniform_remove(beta(m))), "lacks uniform"),
    "replacing": (lambda: premised("memoriser-remove", uniform_replace(beta(m))), "lacks uniform"),
    "the mean outside": (lambda: retagged(LIMITS["seed"], seed="mean_absolute"), "lacks uniform"),
    "a smaller stability": (lambda: premised("parity-loo", hypothesis(beta(m) / 2)), "lacks hyp"),
    "the other error": (lambda: concluding(LIMITS["counter"], error=("loo", "emp")), "training"),
    "an unknown error": (lambda: concluding(LIMITS["counter"], error="holdout"), "a known gap"),
    "the seed's mean": (lambda: concluding(LIMITS["seed"], predictor="seed_mean"), "is 0 or less"),
    "any delta": (lambda: variant(LIMITS["fixed"], conditions=[]), "training error is -"),
}  # fmt: skip


@pytest.mark.parametrize("claimed", OVERSTATED)
def test_a_limit_that_claims_too_much_for_its_learner_is_refuted(claimed):
    false, words = OVERSTATED[claimed]
    (result,) = sb.check(false())
    assert result.outcome == "refuted"
    assert words in result.counterexample


def test_a_limit_with_no_known_learner_does_not_pass():
    true = LIMITS["fixed"]
    (result,) = sb.check(sb.Theorem("me:mine", premises=true.premises, conclusion=true.conclusion))
    assert (result.outcome, result.reason) == ("not exercised", "no world has the limit's learner.")


@pytest.mark.parametrize(
    ("name", "at", "value"),
    [
        ("fixed", Constants(1000, fmpq(1, 20), ZERO), 0.026482),
        ("parity-emp", Constants(1000, fmpq(1, 20), fmpq(1, 1000)), 0.1),
        ("seed", Constants(1000, fmpq(1, 20), ZERO, T=100, rho=fmpq(1, 100)), 0.16),
    ],
)
def test_the_learners_have_the_quantiles_that_tables_give(name, at, value):
    world, claim = next(LEARNERS[LIMITS[name].id](at)), LIMITS[name].conclusion.instances[0]
    assert float(true_gap(world, claim, at.delta)) == pytest.approx(value, abs=4e-5)


# --- Every upper bound, against the limits that share its premises ---


def extremes():
    random, tiny = Random(0), fmpq(1, 10**9)
    for _ in range(40):
        size, largest = (
            random.choice((1, 2, 5, 1000, 10**6, 10**12)),
            random.choice((ONE, 100 * ONE)),
        )
        shares = ZERO, tiny, fmpq(1, size), fmpq(1, 1000), fmpq(1, 30), ONE, 5 * ONE
        yield Constants(
            size, random.choice((fmpq(4999, 10**4), fmpq(1, 20), fmpq(1, 10**4), tiny**3)),
            largest * random.choice(shares), largest, random.choice((ONE / 10, ONE, 7 * ONE)),
            random.choice((1, size // 10 or 1, size)), random.choice((1, 2, 50, 10**9)),
            largest * random.choice(shares),
        )  # fmt: skip


def valued(at):
    """The grid's constants, and the least of the others that the learners allow."""
    overlap = -(-at.p * at.T // at.m)
    others = {"W": at.stability, "margin": 1, "Q": 1, "draws": at.p, "overlap": overlap, "k": 1}
    others |= {"C": fmpq(1, at.m), "C1": fmpq(1, at.m), "failure": 0}
    return at.valuation().including({symbol(name): to_sympy(x) for name, x in others.items()})


@pytest.fixture(scope="module")
def bands():
    """Each bound on the gap that has a lower limit, with that limit."""
    found = {}
    for theorem in (each for each in sb.catalogue if each.bounds_the_gap and each.premises):
        bound = theorem.confidence() if isinstance(theorem.conclusion, sb.Tail) else theorem.formula
        try:
            found[theorem.id] = bound, bound.lower_limit()
        except sb.DerivationError:
            found[theorem.id] = None
    return found


def applies(formula, valuation):
    return all(valuation.meets(x) for x in formula.assumptions if x.condition is not None)


def is_cheap(bound, at):
    """A bootstrap's bound, or its condition, has a term for each size."""
    sums = bound.expr.has(BaggingSum) or any(each.up_to for each in bound.assumptions)
    return at.m <= 20 or not sums


def test_every_upper_bound_lies_above_its_lower_limit_and_above_that_limits_learners(bands):
    listed = [at for at in constants(1, False)[2:] if at.m <= 51][:20]
    for id, (bound, limit) in ((id, band) for id, band in bands.items() if band):
        compared = witnessed = 0
        for at in (*listed, *extremes()):
            valuation = valued(at)
            if not (
                is_cheap(bound, at) and applies(bound, valuation) and applies(limit, valuation)
            ):
                continue
            upper = valuation.enclosure(bound.expr)[1]
            assert upper >= valuation.enclosure(limit.expr)[0], (id, at)
            compared += 1
            for entry in limit.ids if at in listed else ():
                scaled = at if M in limit.expr.free_symbols else at._replace(M=ONE)
                truth = true_gap(next(LEARNERS[entry](scaled)), limit.claim, at.delta)
                assert not valuation.is_below(bound.expr, truth), (id, entry, at)
                witnessed += 1
        assert compared >= 10, id
        assert witnessed >= 5, id


def test_only_these_bounds_have_no_lower_limit(bands):
    assert [id for id, band in bands.items() if not band] == [
        "L05:binomial",
        "symbound:neighbours",
        "symbound:oob",
    ]
