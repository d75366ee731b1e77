import math
import pickle
from math import log, sqrt

import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import B, M, W, delta, k, m, symbol

c = symbol("c")
ONES = {"sigma": 1, "kappa": 1, "B": 1, "M": 1, "delta": 0.05}


def stable(rate="c/m", notion="uniform", of="prediction", perturbation="remove", **rest):
    return sb.stable(rate, notion=notion, of=of, perturbation=perturbation, **rest)


def chain(bound):
    return [theorem.id for theorem in bound.theorems]


@pytest.mark.parametrize(("ensemble", "suffix"), [(sb.subbagging, ""), (sb.bagging, "-bagging")])
@pytest.mark.parametrize(
    ("corollary", "parent", "notion", "perturbation"),
    [
        ("thm16-loo", "thm9", "hypothesis", "remove"),
        ("thm16-emp", "thm12", "pointwise", "replace"),
        ("thm17-loo", "thm15-loo-simple", "uniform", "remove"),
        ("thm17-emp", "thm15-emp", "uniform", "remove"),
    ],
)
def test_theorems_16_and_17_are_their_chains(
    ensemble, suffix, corollary, parent, notion, perturbation
):
    found = sb.derive(ensemble(stable("gamma", notion, perturbation=perturbation)))
    stated, bound = sb.theorem(f"EEP05:{corollary}{suffix}"), found[f"EEP05:{parent}"]
    assert bound.expr == stated.expr
    assert found[stated.id.lower()] is bound
    assert bound.ids == (f"EEP05:{parent}", stated.id)
    # A bounded base is stable anyway, which makes a chain of its own.
    assert sum("bounded-base" not in chain(each)[0] for each in found.chains(stated.id)) == 1
    assert stated.id not in found.rejected


def test_examples_5_and_6_are_their_chains():
    def stability(algorithm, by):
        (step,) = (
            s for s in sb.derive(algorithm)["EEP05:thm9"].steps if s.theorem is sb.theorem(by)
        )
        return step.fact.value

    assert stability(sb.bagging(sb.knn()), "EEP05:prop4.2") == sb.theorem("EEP05:ex5").expr
    summed = sb.bagging(sb.tikhonov(objective="sum"))
    assert stability(summed, "EEP05:prop4.1") == sb.theorem("EEP05:ex6").expr


class TestRefusals:
    def test_no_training_error_bound_for_nearest_neighbours(self):
        found = sb.derive(sb.knn(k=3))
        assert {bound.error for bound in found} == {"loo"}
        for id in ("EEP05:thm4", "EEP05:thm12"):
            assert "pointwise" in found.rejected[id]
            assert "its own nearest neighbour" in found.rejected[id]
        with pytest.raises(sb.DerivationError, match="needs uniform"):
            found["EEP05:thm6-emp"]
        with pytest.raises(sb.DerivationError, match="error='loo'"):
            found.best(error="emp", m=100, delta=0.1)

    @pytest.mark.parametrize(
        ("ensemble", "id"),
        [
            (sb.bagging, "EEP05:prop4.1"),
            (sb.bagging, "EEP05:prop4.3"),
            (sb.subbagging, "EEP05:prop4.4"),
        ],
    )
    def test_a_base_must_be_stable_in_its_predictions(self, ensemble, id):
        found = sb.derive(ensemble(stable(of="loss")), sources="EEP05")
        assert not list(found)
        assert "of the prediction" in found.rejected[id]
        assert "A prediction can move" in found.rejected["EEP05:thm15-emp"]

    @pytest.mark.parametrize("base", [sb.knn(k=1), stable()], ids=str)
    def test_no_lipschitz_bound_for_the_majority_vote(self, base):
        found = sb.derive(sb.bagging(base), loss=sb.zero_one())
        assert not list(found)
        for id in ("EEP05:thm9", "EEP05:prop4.1", "EEP05:thm16-loo-bagging"):
            assert "ramp" in found.rejected[id]
            assert "gibbs" in found.rejected[id]

    @pytest.mark.parametrize("notion", ["uniform", "hypothesis", "pointwise"])
    def test_no_leave_one_out_bound_from_replacement(self, notion):
        base = stable(notion=notion, perturbation="replace")
        for found in (sb.derive(base), sb.derive(sb.subbagging(base), sources="EEP05")):
            assert all(bound.error == "emp" for bound in found)
            assert "remove-one" in found.rejected["EEP05:thm9"]

    def test_definition_13_gives_neither_theorem_9_nor_12(self):
        found = sb.derive(stable(of="loss", seed="mean"))
        assert "EEP05:thm15-emp" in found
        for id in ("EEP05:thm9", "EEP05:thm12"):
            assert id not in found
            assert "Definition 13" in found.rejected[id]
        assert "EEP05:thm9" in sb.derive(stable(of="loss", seed="mean_absolute"))

    def test_a_stable_mean_prediction_gives_nothing(self):
        assert not list(sb.derive(stable(seed="mean")))
        assert not list(sb.derive(sb.bagging(stable(seed="mean")), sources="EEP05"))

    def test_pointwise_removal_alone_gives_nothing(self):
        assert not list(sb.derive(stable(notion="pointwise")))

    def test_a_second_removal_is_never_taken_from_a_smaller_run(self):
        found = sb.derive(sb.subbagging(stable(symmetric=False)))
        assert "EEP05:thm17-emp" in found
        assert "empty slot" in found.rejected["EEP05:thm15-loo"]
        assert "EEP05:thm17-loo" in found.rejected

    def test_theorems_2_4_and_6_need_what_they_say(self):
        lopsided = sb.derive(stable(symmetric=False))
        assert all(
            "symmetry" in lopsided.rejected[f"EEP05:{i}"] for i in ("thm2", "thm4", "thm6-loo")
        )
        assert "deterministic" in sb.derive(sb.bagging(stable())).rejected["EEP05:thm6-emp"]

    def test_a_stability_in_one_loss_is_none_in_another(self):
        # That theorem needs no stability.
        assert [x.id for x in sb.derive(sb.knn(), loss=sb.ramp())] == ["symbound:neighbours"]
        in_ramp = stable(of="loss", loss=sb.ramp(margin=1))
        assert not list(sb.derive(in_ramp, loss=sb.ramp(margin=0.5)))
        with pytest.raises(sb.InputError, match="margin is fixed"):
            sb.derive(in_ramp)["EEP05:thm2"].subs(margin=0.5)

    def test_a_stability_that_may_fail_reaches_only_theorem_2_2(self):
        (bound,) = sb.derive(stable("1/m", perturbation="replace", failure="exp(-m)"))
        assert bound.id == "PRMR02:thm2.2"
        with pytest.raises(sb.AssumptionError):
            bound.evaluate(m=5, B=1, M=1, delta=0.05)


def test_a_loss_is_chosen_and_named_when_none_is_given():
    naturals = [
        (sb.knn(), sb.zero_one()),
        (sb.bagging(sb.knn()), sb.ramp(1)),
        (stable(), sb.lipschitz()),
    ]
    for algorithm, loss in naturals:
        assert sb.derive(algorithm).loss == loss
        assert "natural" in str(sb.derive(algorithm))
        assert "natural" not in str(sb.derive(algorithm, loss))


@pytest.mark.parametrize(
    ("loss", "lipschitz", "largest"),
    [
        ("ramp(margin=0.5)", 2, 1),
        ("gibbs()", 0.5, 1),
        ("absolute(width=2)", 1, 2),
        ("square(width=3)", 6, 9),
    ],
)
def test_each_loss_of_a_vote(loss, lipschitz, largest):
    bound = sb.derive("bagging(knn(k=3))", loss)["EEP05:thm9"]
    expected = sqrt((2 * largest**2 + 12 * largest * lipschitz * 2 * 3) / (1000 * 0.1))
    assert bound.evaluate(m=1000, delta=0.1) == pytest.approx(expected)
    assert bound.vacuous_from == largest


def test_a_vote_does_not_fit_a_narrow_loss():
    with pytest.raises(sb.AssumptionError, match="2 away"):
        sb.derive(sb.bagging(sb.knn()), sb.absolute(width=1))


def test_a_constant_of_the_loss_can_be_repeated_but_not_changed():
    bound = sb.derive(sb.knn())["EEP05:thm2"]
    assert bound.subs(M=1).expr == sp.sqrt((1 + 6 * k) / (2 * m * delta))
    with pytest.raises(sb.InputError, match="M is fixed at 1"):
        bound.subs(M=0.5)


def test_a_leave_one_out_bound_says_which_it_means():
    assert "retrained" in sb.derive(stable())["EEP05:thm9"].explain()
    same_seed, fresh_bags = sb.derive(sb.bagging(stable())).chains("EEP05:thm9")
    assert (same_seed.refit, fresh_bags.refit) == ("same_seed", "fresh_bags")
    assert same_seed.kind != fresh_bags.kind
    assert "fresh bags" in fresh_bags.explain()


class TestNesting:
    def test_each_level_takes_its_base_at_the_bag_size(self):
        inner = sb.subbagging(stable("1/sqrt(m)"), p=16, T=5)
        bound = sb.derive(sb.subbagging(inner, p=100, T=7))["EEP05:thm17-emp"]
        beta = 100 / 1000 * (16 / 100 / 4)
        expected = 2 * beta + ((1 + 4000 * beta) / sqrt(2000) + sqrt(2 / 7)) * sqrt(log(40))
        assert bound.evaluate(m=1000, B=1, M=1, W=1, delta=0.05) == pytest.approx(expected)

    def test_m_in_a_parameter_is_the_full_size(self):
        base = sb.tikhonov(lam="1/sqrt(m)", objective="mean", sigma=1, kappa=1)
        bound = sb.derive(sb.subbagging(base, p=10))["EEP05:thm9"]
        assert bound.expr == sb.theorem("EEP05:thm9").subs(beta="B/sqrt(m)").expr

    def test_bagging_twice(self):
        bound = sb.derive(sb.bagging(sb.bagging(stable(1), T=3)))["EEP05:thm9"]
        # At m = 2 the outer bag has 1 or 2 points, each half the time; the inner sum is 1 or 3/4.
        beta = (1 * 1 / 2 + 2 * (3 / 4) / 2) / 2
        assert bound.evaluate(m=2, B=1, M=1, delta=0.5) == pytest.approx(sqrt(2 + 24 * beta))

    def test_a_base_must_fit_every_bag(self):
        for misfit in (
            sb.subbagging(sb.knn(k=5), p=3),
            sb.subbagging(sb.subbagging(stable(), p=20, T=2), p=10),
            sb.bagging(sb.subbagging(stable(), p=10, T=2)),
        ):
            with pytest.raises(sb.AssumptionError):
                sb.derive(misfit)

    def test_a_stability_must_hold_at_every_size_of_bag(self):
        found = sb.derive(sb.bagging(stable("log(m/5)/m")))
        assert "at every size" in found.subs(m=100).rejected["EEP05:thm15-emp"]

    def test_two_unnamed_parameters_are_not_made_one(self):
        with pytest.raises(sb.InputError, match='p="p1"'):
            sb.subbagging(sb.subbagging(stable(), T=2))
        named = sb.derive(sb.subbagging(sb.subbagging(stable(1), p="p1", T=2)))["EEP05:thm9"]
        assert named.expr == sb.theorem("EEP05:thm9").subs(beta="B*p1/m").expr
        with pytest.raises(sb.AssumptionError, match="p1 <= p"):
            named.subs(p1=5, p=4)

    def test_a_loss_and_an_algorithm_keep_their_own_widths(self):
        ensemble = sb.subbagging(sb.arbitrary(width=2), T="inf")
        bound = sb.derive(ensemble, sb.absolute(width=3))["symbound:out-of-bag"]
        assert (bound.value_of(W), bound.value_of(M)) == (2, 3)


class TestBest:
    found = sb.derive(sb.tikhonov(lam=0.1, objective="mean"))

    def test_the_two_errors_are_not_compared(self):
        with pytest.raises(sb.InputError, match="error="):
            self.found.best(m=1000, **ONES)

    def test_a_thousand_samples_reach_a_gap_of_a_tenth(self):
        def mixed(m):
            return 10 / m * (1 + math.sqrt(19 / 2)) + math.sqrt(math.log(20) / (2 * m))

        best = self.found.best(error="emp", m=1000, **ONES)
        assert best.id == "symbound:mixed"
        assert best.sample_size(0.1, **ONES) == next(m for m in range(1, 1000) if mixed(m) <= 0.1)

    def test_a_small_delta_favours_an_exponential_bound(self):
        best = self.found.best(error="emp", m=10**6, **ONES | {"delta": 1e-9})
        assert best.id == "symbound:sub-gamma"

    def test_the_usual_chain_keeps_to_its_source(self):
        usual, sharper = self.found.chains("EEP05:thm6-emp")
        assert self.found["EEP05:thm6-emp"] is usual
        assert chain(usual) == ["symbound:refit", "symbound:lipschitz", "EEP05:thm6-emp"]
        assert sharper.label == "EEP05:thm6-emp via BE02:thm22"
        assert sharper.evaluate(m=66256, **ONES) <= 0.1 < sharper.evaluate(m=66255, **ONES)

    def test_it_skips_failing_and_unbound_bounds(self):
        found = sb.derive(sb.knn())
        assert "symbound:odd-neighbours" in chain(found.best(k=9, m=1000, delta=0.1))
        assert "symbound:odd-neighbours" not in chain(found.best(k=8, m=1000, delta=0.1))
        bagged = sb.derive(sb.bagging(stable("1/m^2")), m=99, B=1, M=1, delta=0.1)
        assert "W" in bagged.best(error="emp", W=1, T=10**6).names
        assert bagged.best(error="emp").id == "symbound:tail-mean-emp"

    def test_it_never_offers_an_approximation(self):
        found = sb.derive(stable("0.632*gamma(0.632*m)"))
        assert {bound.status for bound in found} == {"approximate"}
        with pytest.raises(sb.DerivationError, match="no rigorous bound"):
            found.best(error="emp", m=100, gamma=1, B=1, M=1, delta=0.1)


def test_sources_restrict_the_bounds_but_not_the_conversions():
    found = sb.derive(sb.tikhonov(objective="mean"), sources=["eep05"])
    assert [bound.id.partition(":")[2] for bound in found] == [
        "thm2",
        "thm4",
        "thm6-emp",
        "thm6-loo",
        "thm9",
        "thm12",
    ]
    assert "not chosen" in found.rejected["symbound:cantelli"]
    with pytest.raises(sb.InputError, match="Did you mean EEP05"):
        sb.derive(sb.knn(), sources="EEP5")


def test_a_tail_statement_is_derived_in_its_confidence_form():
    bound = sb.derive(stable(of="loss", perturbation="replace"))["PRMR02:thm2.1"]
    assert bound.expr == c / m + (2 * c + M) * sp.sqrt(sp.log(2 / delta) / (2 * m))


class TestOwnDeclarations:
    markov = sb.Theorem(
        "Mine:markov",
        source=sb.Source("Mine", "Our Group", "Working notes", 2026),
        premises=[
            sb.Stability("beta", notion="hypothesis", of="loss", perturbation="remove"),
            sb.BoundedLoss("M"),
        ],
        conditions=["m >= 10"],
        conclusion=sb.Gap("sqrt(2*M^2/m + 12*M*beta)/delta", error="loo"),
    )

    def test_a_theorem_is_chained_like_any_other(self):
        bound = sb.derive(stable(), theorems=[self.markov], sources="EEP05")["mine:markov"]
        assert bound.expr == sp.sqrt(2 * M**2 / m + 12 * M * B * c / m) / delta
        assert "Working notes" in bound.explain()
        with pytest.raises(sb.AssumptionError, match="Mine:markov needs m >= 10"):
            bound.subs(m=9)

    def test_by_default_it_is_for_deterministic_algorithms(self):
        found = sb.derive(sb.bagging(stable()), theorems=self.markov)
        assert "deterministic" in found.rejected["Mine:markov"]

    def test_an_algorithm_serves_as_a_base(self):
        facts = [sb.Stability("3/m", notion="uniform", of="prediction", perturbation="remove")]
        mine = sb.Algorithm("mine", [*facts, sb.Symmetric(), sb.PredictionRange(2)])
        stated = sb.theorem("EEP05:thm17-loo").subs(gamma="3/m", W=2)
        assert sb.derive(sb.subbagging(mine))["EEP05:thm17-loo"].expr == stated.expr

    @pytest.mark.parametrize(
        ("id", "conclusion", "cause"),
        [
            ("no colon", sb.Gap("M", error="emp"), "SOURCE:item"),
            ("X:y", sb.Gap("gamma", error="emp"), "no premise names that"),
            ("X:y", "M", "not a fact"),
        ],
    )
    def test_a_faulty_declaration_is_refused(self, id, conclusion, cause):
        with pytest.raises(sb.InputError, match=cause):
            sb.Theorem(id, premises=[sb.BoundedLoss("M")], conclusion=conclusion)

    def test_an_id_cannot_be_taken_twice(self):
        copy = sb.Theorem("eep05:thm2", premises=[], conclusion=sb.Gap(0, error="emp"))
        with pytest.raises(sb.InputError, match="two theorems"):
            sb.derive(sb.knn(), theorems=[copy])


def test_a_derivation_pickles():
    found = sb.derive(sb.bagging(stable("c/sqrt(m)"), T="m"), c=1)
    copy = pickle.loads(pickle.dumps(found))
    assert list(copy) == list(found)
    assert copy.rejected == found.rejected


def test_bindings_are_checked_even_when_there_is_no_bound():
    with pytest.raises(sb.InputError, match="Did you mean delta"):
        sb.derive(sb.arbitrary(), detla=0.1)
    with pytest.raises(sb.AssumptionError, match="delta < 1"):
        sb.derive(sb.arbitrary(), delta=2)


def test_a_condition_is_listed_once_even_when_nothing_is_bound():
    bound = sb.derive(sb.subbagging(stable()))["EEP05:thm9"]
    assert [str(condition) for condition in bound.open_conditions] == ["p <= m"]
