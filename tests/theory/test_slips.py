"""Natural mistakes, each of which could end in a false bound."""

import pytest

import symbound as sb

UNIT = sb.lipschitz(B=1, M=1)
HYPOTHESIS = {"notion": "hypothesis", "of": "loss", "perturbation": "remove"}
PREMISES = [sb.Stability("beta", **HYPOTHESIS), sb.BoundedLoss("M")]


def stable(rate, **tags):
    usual = {"notion": "uniform", "of": "prediction", "perturbation": "remove"}
    return sb.stable(rate, **usual | tags)


def test_a_rewriting_never_turns_one_binding_into_another():
    found = sb.derive(sb.bagging(stable("m^-s"), T="m"), UNIT, W=1, delta=0.05, s=0.75)
    sealed = found["EEP05:thm15-emp"].jensen()  # concave only for this value of s
    with pytest.raises(sb.InputError, match="T is fixed"):
        sealed.subs(T=100)


def test_a_rewriting_that_holds_in_general_leaves_the_bindings_free():
    found = sb.derive(sb.bagging(stable("m^-0.75"), T="m"), UNIT, W=1, delta=0.05)
    bound = found["EEP05:thm15-emp"]
    point = {"T": 100, "m": 10**9}
    assert bound.jensen().evaluate(point) == pytest.approx(bound.evaluate(point))
    assert bound.jensen().union_bound(10).evaluate(point) > bound.evaluate(point)


def test_a_width_may_be_bound_by_either_name():
    found = sb.derive("subbagging(arbitrary(), T=inf)")
    assert found.subs(W=2)["EEP05:thm9"].expr == found.subs(width=2)["EEP05:thm9"].expr


def test_a_tail_keeps_its_conditions_on_the_deviation():
    tail = sb.Tail("exp(-m*epsilon^2)", error="loo")
    mine = sb.Theorem("Me:t", premises=PREMISES, conclusion=tail, conditions="epsilon >= 1/2")
    bound = sb.derive(sb.knn(1), theorems=mine)["Me:t"]
    assert bound.evaluate(m=4, delta="exp(-4)") == 1
    with pytest.raises(sb.AssumptionError):
        bound.evaluate(m=10**6, delta=0.05)


@pytest.mark.parametrize(
    ("conclusion", "reason"),
    [
        (sb.Tail("exp(-m*epsilon^2) + beta/epsilon", error="loo"), "no closed-form inverse"),
        (sb.Tail("exp(-m*epsilon^2)/delta", error="loo"), "delta already names"),
        (sb.Gap("k*beta", error="loo"), "it uses k"),
    ],
)
def test_a_theorem_that_cannot_be_applied_is_rejected_alone(conclusion, reason):
    found = sb.derive(
        sb.knn(3), theorems=sb.Theorem("Me:t", premises=PREMISES, conclusion=conclusion)
    )
    assert reason in found.rejected["Me:t"]
    assert "EEP05:thm2" in found


@pytest.mark.parametrize(("ensemble", "rate"), [(sb.subbagging, "p/m"), (sb.bagging, "T/m")])
def test_an_ensemble_does_not_capture_a_name_in_its_base_s_rate(ensemble, rate):
    with pytest.raises(sb.InputError, match="a new name"):
        ensemble(stable(rate))


def test_a_name_in_a_parameter_means_the_nearest_level():
    def bound(lam):
        inner = sb.subbagging(sb.tikhonov(lam, objective="sum"), p=10, T=5)
        return sb.derive(sb.subbagging(inner, p=1000, T=7))["EEP05:thm9"].expr

    assert bound("p") == bound(10)


def test_a_stable_mean_cannot_be_declared_to_bound_one_model():
    mean = sb.Stability("beta", notion="uniform", of="loss", perturbation="replace", seed="mean")
    with pytest.raises(sb.InputError, match="seed_mean"):
        sb.Theorem("Me:t", premises=mean, conclusion=sb.Gap("beta/delta", error="emp"))


def test_no_tag_is_a_wildcard():
    assert sb.Stability(1, **HYPOTHESIS, seed=None, loss=None) == sb.Stability(1, **HYPOTHESIS)
    with pytest.raises(sb.InputError, match="notion must be given"):
        sb.Stability(1, **HYPOTHESIS | {"notion": None})
    with pytest.raises(sb.InputError, match="choice of tags"):
        sb.Algorithm("mine", sb.Stability(1, **HYPOTHESIS | {"of": ("loss", "prediction")}))


def test_the_descriptions_follow_the_bindings():
    found = sb.derive(sb.subbagging(stable("1/m"), p=10, T=100), UNIT).subs(p=500, M=7)
    assert "p=500" in str(found.algorithm)
    assert found.loss == sb.lipschitz(B=1, M=7)
    bound = sb.derive(sb.bagging(sb.knn(1)), sb.ramp(1))["EEP05:thm9"]
    assert bound.subs(margin=10).kind != bound.kind


def test_delta_in_a_stability_would_be_divided_by_a_union_bound():
    with pytest.raises(sb.InputError, match="confidence level"):
        stable("delta/m")


def test_a_stability_in_the_ramp_loss_is_for_one_margin():
    with pytest.raises(sb.InputError, match="margin is fixed"):
        sb.derive(stable("1/m", of="loss"), sb.ramp(1), margin=0.001)


def test_a_value_at_one_size_is_no_stability():
    at_one_size = sb.bagging_sum("1/sqrt(m)", m=10**6)
    for use in (stable, lambda rate: sb.theorem("EEP05:thm9").subs(beta=rate)):
        with pytest.raises(sb.InputError, match="every size"):
            use(at_one_size)


def test_a_declared_constant_cannot_be_negative():
    loss = sb.Loss("mine", [sb.BoundedLoss("log(c)"), sb.Lipschitz(1)])
    with pytest.raises(sb.AssumptionError, match=r"log\(c\) >= 0"):
        sb.derive(stable("1/m"), loss)["EEP05:thm6-emp"].evaluate(m=100, delta=0.05, c=0.001)


def test_a_bound_that_failed_returns_when_the_value_is_mended():
    found = sb.derive(sb.subbagging(sb.arbitrary(1), p=100, T=1000), UNIT)
    assert len(found.subs(m=100)) < len(found) == len(found.subs(m=100).subs(m=10**6))
    even = sb.derive(sb.knn(2))
    assert "odd" in even.rejected["DW79:knn"]
    assert "EEP05:thm2 via DW79:knn" in [each.label for each in even.subs(k=3)]


def test_an_extra_theorem_does_not_bring_its_whole_source():
    found = sb.derive(stable("1/m"), sources="PRMR02", theorems=sb.theorem("EEP05:thm2"))
    assert {bound.id for bound in found} == {"EEP05:thm2", "PRMR02:thm2.1", "PRMR02:thm2.2"}


def test_a_curve_takes_its_arguments_by_name_too():
    curve = sb.Formula("c/m").lambdify("m", "c")
    assert curve(4, c=2) == curve(c=2, m=4) == 0.5
    with pytest.raises(sb.InputError, match=r"\(m, c\)"):
        curve(4, d=2)


GAP = sb.Gap("M", error="loo")


@pytest.mark.parametrize(
    "slip",
    [
        lambda: sb.derive(sb.knn(), sources=5),
        lambda: sb.derive(sb.knn(), theorems="EEP05:thm2"),
        lambda: sb.Algorithm("mine", "symmetric"),
        lambda: sb.Algorithm("mine", loss="zero_one"),
        lambda: sb.Theorem("Me:t", premises=PREMISES, conclusion=GAP, source="Me"),
        lambda: sb.Theorem("Me:t", premises=PREMISES, conclusion=GAP, errata=["typo"]),
        lambda: sb.Theorem(
            "Me:t", premises=sb.Stability("beta(m - 1)", **HYPOTHESIS), conclusion=GAP
        ),
        lambda: sb.Stability(1, **HYPOTHESIS, loss="zero_one"),
        lambda: sb.Gap(1, error=("loo", "emp")),
        lambda: sb.Formula("m", assumptions=3),
    ],
)
def test_a_value_of_the_wrong_kind_is_an_input_error(slip):
    with pytest.raises(sb.InputError):
        slip()


def test_a_condition_on_the_conclusion_is_a_condition_of_the_theorem():
    gap = sb.Gap("M*beta/delta", error="loo", provided="m >= 10")
    found = sb.derive(sb.knn(1), theorems=sb.Theorem("Me:t", premises=PREMISES, conclusion=gap))
    with pytest.raises(sb.AssumptionError, match="m >= 10"):
        found["Me:t"].subs(m=9)
