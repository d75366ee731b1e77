"""What a user gets from the sharp bounds and their limits."""

import pickle
from dataclasses import replace

import pytest
import sympy as sp

import symbound as sb
from symbound.theory.facts.properties import Classifier, Ramp
from symbound.theory.tags import SAME

UNIT = {"M": 1, "delta": 0.05}


OPTIMISTIC = sb.Theorem(
    "my:tail",
    premises=[sb.BoundedLoss("M")],
    conclusion=sb.Tail("exp(-m*epsilon/(2*M))", error="emp", threshold="epsilon + R_emp"),
)


def stable(rate, notion="uniform", perturbation="replace", of="loss", **rest):
    return sb.stable(rate, notion=notion, of=of, perturbation=perturbation, **rest)


def learners(bound):
    return {id.removeprefix("symbound:limit-") for id in bound.lower_limit().ids}


def mine(*premises, conditions=(), value="1/delta", error="loo", **tags):
    gap = sb.Gap(value, error=error, **tags)
    return sb.Theorem("my:bound", premises=premises, conditions=conditions, conclusion=gap)


@pytest.mark.parametrize(
    ("learner", "error", "delta", "necessary", "sufficient"),
    [
        (stable("10/m"), "emp", 0.05, 211, 728),
        (stable("10/m"), "emp", 1e-6, 643, 4998),
        (stable("1/m", "hypothesis", "remove"), "loo", 0.05, 995, 2762),
    ],
)
def test_the_sample_sizes_for_a_gap_of_a_tenth(learner, error, delta, necessary, sufficient):
    best = sb.derive(learner, M=1, delta=delta).best(error=error, m=sufficient)
    assert (best.lower_limit().sample_size(0.1), best.sample_size(0.1)) == (necessary, sufficient)


@pytest.mark.parametrize("delta", [0.05, 1e-3, 1e-6])
def test_the_band_is_narrow_at_a_stability_of_one_over_m(delta):
    found = sb.derive(stable("1/m"), M=1, delta=delta)
    for m in (10**4, 10**5, 10**7, 10**12):
        best = found.best(m=m)
        assert 1 < best.evaluate(m=m) / best.lower_limit().evaluate(m=m) < 1.6


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("EEP05:thm2", "counter rare-loo parity-loo"),
        ("EEP05:thm12", "memoriser rare-emp parity-emp"),
        ("EEP05:thm6-emp", "memoriser-remove"),
        ("EEP05:thm6-loo", "counter"),
        ("EEP05:thm15-emp", "memoriser-remove seed"),
        ("EEP05:thm15-loo", "counter seed"),
        ("EEP05:thm17-emp", "fixed"),  # whose base has a range, which no memoriser is given
        ("symbound:variance", "memoriser"),
        ("symbound:variance-random", "memoriser seed"),
        ("symbound:variance-subbagging", "fixed subbagging"),
        ("symbound:sub-gamma-bagging", "fixed"),
        ("HRS16:thm2.2", "mean"),
        ("BE02:thm17-emp", "fixed"),
        ("L05:hoeffding", "fixed"),
    ],
)
def test_a_limit_rests_on_the_learners_that_meet_every_premise(id, expected):
    assert learners(sb.theorem(id)) == set(expected.split())


def test_the_limit_of_a_corollary_is_that_of_its_last_step():
    base = stable("1/m", perturbation="remove", of="prediction")
    found = sb.derive(sb.subbagging(base, p=10, T=100), B=1, W=1, m=10**6, **UNIT)
    limit = found["EEP05:thm17-emp"].lower_limit()
    assert "Theorem 15" in limit.readers_name
    assert limit.evaluate() > 50 * found.best(error="emp").evaluate()


def test_a_zero_one_loss_is_limited_by_classifiers_alone():
    assert learners(sb.derive(sb.knn(k=1))["EEP05:thm2"]) == {"fixed", "parity-loo"}
    tags = {"notion": "hypothesis", "of": "loss", "perturbation": "remove"}
    theorem = mine(sb.Stability("beta", loss=sb.zero_one(), **tags), sb.BoundedLoss("M"))
    assert theorem.lower_limit().evaluate(beta=1, M=7, m=10**6, delta=0.05) == 0.5
    with pytest.raises(sb.DerivationError, match="no known lower limit"):
        mine(sb.Stability("beta", loss=sb.gibbs(), **tags), sb.BoundedLoss("M")).lower_limit()


def test_a_further_premise_rules_out_the_learners_that_lack_it():
    premises = sb.theorem("EEP05:thm2").premises
    uniform = sb.Stability("gamma", notion="uniform", of="loss", perturbation="remove")
    assert learners(mine(*premises, uniform)) == {"fixed"}
    assert learners(mine(*premises, sb.Lipschitz("B"))) == {"fixed"}


def test_a_stability_at_another_size_rules_out_the_memoriser():
    premises = sb.theorem("EEP05:thm6-emp").premises
    assert learners(mine(*premises, value="beta(m)", error="emp")) == {"memoriser-remove"}
    assert learners(mine(*premises, value="beta(m + 1)", error="emp")) == {"fixed"}


def test_the_seed_does_not_limit_a_theorem_about_its_mean():
    theorem = mine(*sb.theorem("symbound:joint-emp").premises, error="emp", predictor=SAME)
    learner = sb.Algorithm("mine", [*stable("1/m").facts, sb.SeedInfluence(100, 0.01)])
    bound = sb.derive(learner, theorems=theorem)[theorem.id]
    assert (bound.predictor, learners(bound)) == ("trained", {"memoriser"})


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        (sb.theorem("symbound:neighbours"), "all of its premises"),
        (sb.theorem("L05:binomial"), "all of its premises"),
        (mine(sb.Symmetric()), "all of its premises"),
        (mine(Classifier(), Ramp("margin")), "all of its premises"),
        (mine(sb.BoundedLoss(1), value="sqrt(R_loo/m)"), "may depend on the data"),
        (OPTIMISTIC.confidence(), "no premise fixes R_emp"),
        (mine(sb.BoundedLoss("M"), conditions=[sb.Assumption(text="it is lucky")]), "it is lucky"),
    ],
)
def test_with_no_such_learner_it_refuses(bound, cause):
    with pytest.raises(sb.DerivationError, match=cause):
        bound.lower_limit()


def test_a_limit_is_a_formula_under_the_bindings_of_its_bound():
    limit = sb.derive(stable("c/m^0.25"), c=2, m=10**4, **UNIT)["symbound:sub-gamma"].lower_limit()
    assert limit.status == "lower"
    assert "limits theorems, not your own learner" in str(limit)
    for answer in (2 * limit, limit.unbind("m").rate(), limit.optimize("m", within=(10, 99))):
        assert "limits theorems" in str(answer)
    assert limit.evaluate() == limit.enclose()[0] == pytest.approx(0.2 + 0.8 * 0.008074, abs=1e-6)
    assert limit.unbind("m").rate().leading == 2 * sb.symbols.m ** -sp.Rational(1, 4)
    assert pickle.loads(pickle.dumps(limit)).subs(c=1).evaluate() < 0.11
    with pytest.raises(sb.AssumptionError, match="delta < 1/2"):
        limit.subs(delta=0.5)


def test_the_conditions_of_the_last_proof_do_not_inflate_the_necessary_size():
    late = mine(*sb.theorem("EEP05:thm2").premises, conditions=["m >= 10^6"])
    assert late.lower_limit().sample_size(0.1, beta="1/m", **UNIT) == 995


def test_nor_does_any_other_condition():
    limit = sb.derive(stable("1/m"), M=1)["symbound:variance"].lower_limit()
    with pytest.raises(sb.UndecidedError, match="no smaller size is shown"):
        limit.sample_size(0.1, delta="m^(-1/10)")  # which the bound reaches at m = 27
    assert 100 < limit.sample_size(0.1, delta="1/m") < 200
    late = sb.Algorithm("late", [replace(stable("1/m").facts[0], provided="m >= 5000")])
    with pytest.raises(sb.UndecidedError, match="m >= 5000"):
        sb.derive(late, **UNIT)["symbound:variance"].lower_limit().sample_size(0.1)


def test_a_carried_stability_is_the_premise():
    stability = sb.theorem("EEP05:prop4.4").subs(gamma="1/m", B=1)
    bound = sb.theorem("EEP05:thm9").subs(beta=stability, **UNIT)
    assert bound.lower_limit().sample_size(0.1, p=5) == 995


def test_an_approximate_premise_gives_an_approximate_limit():
    rule = sb.theorem("EEP05:thm9").subs(beta="0.632*gamma(0.632*m)")
    assert rule.lower_limit().status == "approximate"
    assert (
        sb.derive(stable("0.632*gamma(0.632*m)"))["BE02:thm12"].lower_limit().status
        == "approximate"
    )


class TestBoundedBase:
    def test_disjoint_bagging_makes_any_bounded_learner_stable(self):
        found = sb.derive("disjoint_bagging(arbitrary(width=1), p=10)", B=1, m=10**5, **UNIT)
        assert found["PRMR02:thm3.1"].expr == sp.Rational(1, 10**4)
        assert found.best().evaluate() < 0.0071

    @pytest.mark.parametrize(
        "algorithm", ["arbitrary()", "bagging(knn())", "subbagging(tikhonov(objective=mean))"]
    )
    def test_it_is_not_used_where_it_would_add_only_noise(self, algorithm):
        assert "serves only a base" in sb.derive(algorithm).rejected["symbound:bounded-base"]

    def test_a_range_that_moves_with_the_size_is_no_stability(self):
        base = sb.Algorithm("mine", [sb.PredictionRange("1/m")])
        assert not sb.derive(sb.subbagging(base, p=10)).stabilities

    def test_it_changes_no_id_and_no_default_error(self):
        found = sb.derive("subbagging(arbitrary(width=1), p=10, T=inf)", B=1, m=10**4, **UNIT)
        assert {(x.error, x.refit) for x in found} > {("emp", None), ("loo", "same_seed")}
        for bound in (found.best(), found.best(error="loo"), found["symbound:chebyshev-loo"]):
            assert (bound.error, bound.refit) == ("loo", "fresh_bags")
        assert found.best(error="emp").evaluate() < 0.02


def test_one_run_of_gradient_descent_has_a_bound():
    found = sb.derive(sb.sgd(objective="convex", step=0.01, T=50, L=1, smoothness=1), **UNIT)
    assert found.best(m=3000).predictor == "trained"
    assert found.best(m=3000).sample_size(0.1) == 2762  # the stability is 1/m
    assert found["BE02:thm12"].predictor == "seed_mean"


def test_bagging_converges_with_one_member_unless_small_bags_are_the_worst():
    found = sb.derive(sb.bagging(stable("1/m^s", of="prediction"), T=1), B=1, **UNIT)
    assert found["symbound:sub-gamma-bagging"].rate(s="3/4").order == sb.symbols.m**-sp.S.Half
    assert "symbound:sub-gamma-bagging" in found.subs(s=2).rejected
    late = sb.derive(sb.bagging(stable("min(1/m, 100/m^2)", of="prediction")), B=1, **UNIT)
    assert "at every size" in late.subs(m=200).rejected["symbound:sub-gamma-bagging"]
    with pytest.raises(sb.SymboundError, match="large"):
        late["symbound:sub-gamma-bagging"].rate()


class TestTwoSided:
    found = sb.derive(stable("1/m", perturbation="remove"), **UNIT)

    def test_only_second_moments_and_two_sided_tails_bound_the_size(self):
        def has_both(bound):
            try:
                return bound.two_sided().expr == bound.expr
            except sb.DerivationError:
                return False

        assert {bound.id.partition(":")[2] for bound in self.found if has_both(bound)} == {
            "thm2", "thm4", "thm9", "thm12", "thm2.1", "thm2.2",
            "chebyshev-loo", "chebyshev-emp", "chebyshev-symmetric", "moment-uniform",
        }  # fmt: skip

    def test_the_statement_keeps_its_absolute_value(self):
        bound = self.found["EEP05:thm2"].two_sided()
        for same in (bound, bound.subs(m=100), bound.union_bound(3), bound.tail()):
            assert "|R_gen - R_loo|" in str(same.statement)
        assert "|" not in str(self.found["EEP05:thm2"].statement)
