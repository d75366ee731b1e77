import dataclasses
import json
import pickle

import pytest
import sympy as sp
from sympy.core.function import AppliedUndef

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.literature import proved_sharp
from symbound.literature.methods import Family, StronglyConvex
from symbound.literature.patterns import hypothesis, uniform_replace
from symbound.symbols import STABILITIES, M, Q, T, W, beta, delta, epsilon, m, rho, symbol
from symbound.theory.assumption import yours
from symbound.theory.facts.claims import Claim, Inequality
from symbound.theory.facts.properties import ConvexLoss, SeedInfluence
from symbound.theory.prose import Phrase
from symbound.theory.tags import ANY
from symbound.worlds.counterexamples import concluding, retagged, variant


@pytest.fixture(scope="module")
def report():
    return sb.check()


def mine(conclusion, *premises, **rest):
    premises = premises or [uniform_replace(beta(m)), sb.BoundedLoss(M)]
    return sb.Theorem("me:mine", premises=premises, conclusion=conclusion, **rest)


class TwoSided(sb.Gap):
    """No world knows what a subclass means."""


def outcome(theorem, **options):
    (result,) = sb.check(theorem, **options)
    return result.outcome


def test_every_statement_of_the_catalogue_is_exercised_and_stands(report):
    assert [each.id for each in report] == [each.id for each in sb.catalogue if each.premises]
    assert [each for each in report if each.outcome != "no counterexample"] == []
    assert all(each.cases > 0 and 0 <= each.closest_ratio <= 1 for each in report)
    assert report.ok
    assert report.refuted == []
    assert len(report.errata) > 30


def test_the_sharp_constants_are_attained(report):
    for id in ("EEP05:prop4.1", "EEP05:prop4.4", "PRMR02:thm2.3", "HRS16:convex", "SBW24:thm18"):
        assert report[id].closest_ratio == pytest.approx(1, abs=1e-12)


def test_a_report_is_a_frozen_table_and_plain_data(report):
    lines = str(report).splitlines()
    assert lines[0].split() == ["statement", "outcome", "cases", "truth/bound"]
    assert lines[-1].endswith("This is evidence, not proof.")
    assert max(map(len, lines)) <= 100
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert data["ok"] is True
    assert data["results"][0]["id"] == report[0].id == "EEP05:thm2"
    assert pickle.loads(pickle.dumps(report)) == report
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.results = ()


def test_one_theorem_gets_the_same_result_alone_and_its_own_errata(report):
    alone = sb.check("prmr02:THM2.3")
    assert list(alone) == [report["PRMR02:thm2.3"]]
    assert {each.key for each in alone.errata} == {"half-of-replacement", "convexity-omitted"}


def test_the_seed_drives_the_search(report):
    assert sb.check("symbound:to-pointwise", seed=1)[0] != report["symbound:to-pointwise"]


@pytest.mark.parametrize(
    ("id", "factor"),
    [
        ("EEP05:thm6-emp", "9/10"), ("EEP05:thm2", "1/3"), ("EEP05:lemma8", 0.1),
        ("EEP05:prop4.1", 0.999), ("EEP05:thm14", 0.5), ("PRMR02:thm2.1", 0.5),
        ("L05:binomial", 0.99), ("SBW24:thm10", 0.5), ("SBW24:thm8", 0.5),
        ("symbound:privacy", 0.999), ("symbound:member-influence", 0.99), ("HRS16:thm2.2", 0.9),
        ("symbound:oob", 0.69),
    ],
)  # fmt: skip
def test_a_shrunken_bound_is_caught(id, factor):
    shrunk = sb.check(id, shrink=factor)
    assert shrunk.refuted == list(shrunk)
    assert not shrunk.ok
    assert shrunk[id].closest_ratio > 1
    assert "the bound is" in shrunk[id].counterexample
    assert "shrunk" in str(shrunk)


def test_a_tie_is_settled_exactly():
    hair = 1 - sp.Rational(1, 10**40)
    assert outcome("SBW24:thm18", shrink=hair) == "refuted"
    assert outcome("symbound:privacy", shrink=hair) == "refuted"


def without(id, kind):
    return variant(sb.theorem(id), lambda fact: None if isinstance(fact, kind) else fact)


def ours(name):
    return sb.theorem(f"symbound:{name}")


WEAKENED = {
    "symmetry": lambda: without("symbound:second-removal", sb.Symmetric),
    "determinism": lambda: retagged(sb.theorem("EEP05:thm6-emp"), seed="mean"),
    "replace for remove": lambda: retagged(sb.theorem("EEP05:thm6-loo"), perturbation="replace"),
    "remove for replace": lambda: retagged(sb.theorem("EEP05:thm4"), perturbation="remove"),
    "hypothesis for pointwise": lambda: retagged(sb.theorem("EEP05:thm4"), notion="hypothesis"),
    "mean index": lambda: retagged(sb.theorem("symbound:to-pointwise"), index="mean"),
    "bounded loss": lambda: without("L05:hoeffding", sb.BoundedLoss),
    "one model for the mean": lambda: concluding(sb.theorem("BE02:thm12"), predictor="trained"),
    "refit": lambda: concluding(sb.theorem("BE02:thm22"), refit="retrained"),
    "same seed for fresh bags": lambda: concluding(sb.theorem("SBW24:thm18"), refit="same_seed"),
    "uniform for the variance": lambda: retagged(ours("variance"), notion="pointwise"),
    "uniform for the mixed bound": lambda: retagged(ours("mixed"), notion="pointwise"),
    "uniform for sub-gamma": lambda: retagged(ours("sub-gamma"), notion="pointwise"),
    "uniform for the moment": lambda: retagged(ours("moment-uniform"), notion="pointwise"),
    "one model for sub-gamma": lambda: concluding(ours("sub-gamma"), predictor="trained"),
    "removal for the variance": lambda: retagged(ours("variance-loo"), perturbation="replace"),
    "removal for one run": lambda: retagged(ours("mixed-loo-random"), perturbation="replace"),
    "determinism for sub-gamma": lambda: retagged(ours("sub-gamma-loo"), seed="mean", refit=None),
    "the absolute change": lambda: retagged(ours("tail-mean-loo"), seed="mean"),
    "replacement for the tail mean": lambda: retagged(ours("tail-mean-emp"), perturbation="remove"),
    "a deterministic base": lambda: retagged(ours("sub-gamma-subbagging"), seed="mean_absolute"),
    "one base for all seeds": lambda: retagged(ours("variance-subbagging"), seed="mean_absolute"),
    "a uniform base": lambda: retagged(ours("sub-gamma-subsets"), notion="hypothesis"),
    "the worst bag": lambda: variant(ours("sub-gamma-bagging"), conditions=[]),
    "the worst draws": lambda: variant(ours("sub-gamma-draws"), conditions=[]),
    "a Lipschitz loss": lambda: without("symbound:sub-gamma-duplicates", sb.Lipschitz),
    "the mean over SGD's seed": lambda: concluding(ours("sgd-convex"), seed="deterministic"),
    "a strongly convex mean": lambda: concluding(ours("sgd-strongly-convex"), seed="deterministic"),
    "a nonconvex mean": lambda: concluding(ours("sgd-nonconvex"), seed="deterministic"),
    "a nonsmooth mean": lambda: concluding(ours("sgd-nonsmooth"), seed="deterministic"),
    "the mean over neighbours": lambda: concluding(ours("odd-neighbours"), notion="uniform"),
    "a convex loss": lambda: without("symbound:oob", ConvexLoss),
    "one side": lambda: concluding(ours("mixed"), two_sided=True),
    "union bound": lambda: variant(
        sb.theorem("L05:hoeffding"), premises=[*sb.theorem("L05:hoeffding").premises, Family(Q)]
    ),
}


@pytest.mark.parametrize("dropped", WEAKENED)
def test_a_theorem_without_one_of_its_premises_is_refuted(dropped):
    assert outcome(WEAKENED[dropped]()) == "refuted"


CLAIMS = [each for each in sb.catalogue if each.premises and isinstance(each.conclusion, Claim)]
# No world is at once large enough and of the right kind to refute these at a small delta.
AT_ANY_DELTA = {
    "EEP05:eq3", "EEP05:thm16-loo-bagging", "EEP05:thm16-emp-bagging", "EEP05:thm17-loo-bagging",
    "EEP05:thm17-emp-bagging", "symbound:out-of-bag", "symbound:neighbours",
    "symbound:oob",
}  # fmt: skip


def zeroed(theorem, *names, conditions=()):
    def change(amount):
        calls = (call for call in amount.atoms(AppliedUndef) if call.name in names)
        zeros = dict.fromkeys([*calls, *map(symbol, {*names} - STABILITIES.keys())], sp.S.Zero)
        return amount.xreplace(zeros).replace(BaggingSum, lambda *at: at[0] and BaggingSum(*at))

    conclusion = theorem.conclusion.mapped(change)
    assert conclusion != theorem.conclusion
    return variant(theorem, conclusion=conclusion, conditions=[*theorem.conditions, *conditions])


@pytest.mark.parametrize("id", [each.id for each in CLAIMS if each.conclusion.error != "holdout"])
def test_a_bound_on_the_gap_without_its_stability_is_refuted(id):
    """Where there is none, the leverage, `k`, `W` or the share of points in use stands for it."""
    theorem = sb.theorem(id)
    names = [*STABILITIES, "failure", "C", "C1", "k", *["p"] * (id == "symbound:unused-points")]
    names += ["W"] * (id == "symbound:oob")
    has_delta = theorem.conclusion.tags.get("guarantee") == "probability"
    small = [20 * delta <= 1] if has_delta and id not in AT_ANY_DELTA else []
    assert outcome(zeroed(theorem, *names, conditions=small)) == "refuted"


@pytest.mark.parametrize(
    "id", [each.id for each in CLAIMS if each.term.has(rho, W) and each.term.has(T)]
)
def test_a_bound_on_one_run_without_its_seeds_term_is_refuted(id):
    assert outcome(zeroed(sb.theorem(id), "rho", "W")) == "refuted"


SHARP = [each.id for each in proved_sharp.THEOREMS]
SURVIVE_HALVING = {"symbound:sgd-strongly-convex", "symbound:sgd-nonconvex", "symbound:neighbours"}


@pytest.mark.parametrize("id", SHARP)
def test_half_of_a_sharp_bound_is_refuted(id):
    assert outcome(id, shrink="1/4" if id in SURVIVE_HALVING else "1/2") == "refuted"


def test_a_users_theorem_meets_the_large_worlds():
    """It claims that 1/sqrt(delta) is needless, and only for large samples."""
    bound = sb.Gap(10 * sp.sqrt((beta(m) + 1 / m) * sp.log(2 / delta)) * M, error="loo")
    claim = mine(bound, hypothesis(beta(m)), sb.BoundedLoss(M), conditions=[m >= 1000, M >= 1])
    assert "uniform tag" in sb.check(claim)[0].counterexample


def test_a_users_theorem_is_checked_from_its_own_formula():
    true = mine(sb.Gap(beta(m) + (2 * m * beta(m) + M) / sp.sqrt(2 * m * delta), error="emp"))
    false = mine(sb.Gap(beta(m) + M / (m * delta), error="emp"))
    assert outcome(true) == outcome("ME:mine", theorems=[true]) == "no counterexample"
    assert outcome(false) == "refuted"
    assert pickle.loads(pickle.dumps(true)) == true


def test_a_premise_may_give_a_number_or_a_formula():
    def mean_gap(bound):
        return mine(sb.Gap(bound, error="emp", guarantee="expectation"), uniform_replace("c/m"))

    assert outcome(mean_gap("c/m")) == "no counterexample"
    assert outcome(mean_gap("c/(2*m)")) == "refuted"


def in_the_mean(bound, **tags):
    return sb.Gap(bound, **{"error": "emp", "guarantee": "expectation"} | tags)


def test_a_bound_must_hold_for_constants_above_the_least():
    """It is the true bound beta whenever beta <= M, as the least beta always is."""
    assert outcome(mine(in_the_mean(sp.Min(beta(m), 2 * M - beta(m))))) == "refuted"


def test_one_name_in_two_premises_bounds_both():
    shared = mine(in_the_mean(beta(m)), uniform_replace(beta(m)), SeedInfluence(T, beta(m)))
    assert outcome(shared) == "no counterexample"


def test_a_number_for_strong_convexity_is_a_floor():
    def given(value):
        true = sb.theorem("HRS16:strongly-convex")
        return variant(
            true,
            lambda fact: StronglyConvex(value) if isinstance(fact, StronglyConvex) else fact,
            conclusion=true.conclusion.substituted({symbol("mu"): sp.S(value)}),
            conditions=[each.substituted({symbol("mu"): sp.S(value)}) for each in true.conditions],
        )

    assert outcome(given(sp.S.Half)) == "no counterexample"
    assert outcome(given(100)) != "refuted"


def test_a_bound_says_nothing_where_it_is_undefined():
    for bound in (M / (m - 1) + 2 * beta(m), beta(m) + M * sp.sqrt(m - 2) / m**2):
        assert outcome(mine(sb.Gap(bound, error="emp", guarantee="expectation"))) == (
            "no counterexample"
        )


def test_a_bound_of_zero_has_no_ratio_in_json():
    found = sb.check(mine(hypothesis(beta(m)), uniform_replace(beta(m))))
    assert found[0].closest_ratio > 1
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("theorem", "reason"),
    [
        (lambda: mine(sb.Gap(M + beta(m), error="emp")), "vacuous"),
        (lambda: mine(sb.Tail(0, threshold=M + epsilon, error="emp")), "vacuous"),
        (lambda: mine(sb.Gap(0, error="emp"), conditions=[m > 10**9]), "no world meets"),
        (lambda: mine(Inequality(0, Phrase("the unknown", ""))), "no world meets"),
        (lambda: mine(sb.Gap(0, error="emp"), conditions=[yours("it rains")]), "it rains"),
        (lambda: mine(uniform_replace(0, notion=ANY)), "no world meets"),
        (lambda: mine(in_the_mean(beta(m), guarantee=ANY)), "no world meets"),
        (lambda: mine(in_the_mean(beta(m), predictor=("trained", "seed_mean"))), "no world meets"),
        (lambda: mine(TwoSided(beta(m), error="emp", guarantee="expectation")), "no world meets"),
        (lambda: "EEP05:def1", "definition"),
    ],
)
def test_what_was_not_tested_does_not_pass(theorem, reason):
    found = sb.check(theorem())
    assert (found[0].outcome, found[0].cases, found[0].closest_ratio) == ("not exercised", 0, None)
    assert reason in found[0].reason
    assert not found.ok
    assert found.refuted == []


@pytest.mark.parametrize(
    "arguments",
    [
        {"theorem": "EEP05:thm99"}, {"theorem": 3}, {"theorems": ["EEP05:thm2"]}, {"theorems": 3},
        {"seed": 1.5}, {"seed": True}, {"thorough": "very"},
        {"shrink": 0}, {"shrink": 2}, {"shrink": "m"}, {"shrink": float("nan")},
    ],
)  # fmt: skip
def test_bad_input_is_refused(arguments):
    with pytest.raises(sb.SymboundError):
        sb.check(**arguments)
