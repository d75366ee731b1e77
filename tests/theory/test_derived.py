import pickle
from itertools import product

import pytest

import symbound as sb
from tests.benchmarks.bench_requests import ENSEMBLES, LEARNERS

BASE = sb.stable("c/m^a", notion="uniform", of="prediction", perturbation="remove")
BAGGED = sb.derive(sb.bagging(BASE), B=2, M=1, W=1)


def test_proposition_4_3_against_every_bag():
    sizes = [len(set(bag)) for bag in product(range(5), repeat=5) if 0 in bag]
    expected = 2 * sum(3 / size**0.75 for size in sizes) / 5**5
    stability = BAGGED["EEP05:prop4.3"]
    assert stability.evaluate(m=5, c=3, a=0.75) == pytest.approx(expected)
    assert str(stability.rate(a=0.75).order) == "m**(-3/4)"


def test_its_tags():
    stability = BAGGED["eep05:PROP4.3"]
    names = ["id", "status", "notion", "of", "perturbation", "seed", "index", "refit", "failure"]
    assert [getattr(stability, name) for name in names] == [
        "EEP05:prop4.3", "upper", "uniform", "loss", "remove", "mean_absolute", "worst",
        "same_seed", 0,
    ]  # fmt: skip
    assert stability is BAGGED.stabilities[0]
    assert "sup E_r |loss(f[D], z) - loss(f[D\\i], z)| <=" in stability.explain()
    assert pickle.loads(pickle.dumps(BAGGED))["EEP05:prop4.3"] == stability


def test_iterating_and_membership_are_still_about_bounds_on_the_gap():
    assert all(isinstance(each, sb.Bound) for each in BAGGED)
    assert "EEP05:prop4.3" not in BAGGED


def test_an_id_gives_the_stability_that_its_paper_goes_on_with():
    found = sb.derive(sb.subbagging(sb.tikhonov(objective="mean")))
    assert found["EEP05:prop4.4"].perturbation == "remove"
    assert found["PRMR02:random-subsets"].perturbation == "replace"


@pytest.mark.parametrize(
    ("base", "id"), [(sb.knn(), "EEP05:ex5"), (sb.tikhonov(objective="sum"), "EEP05:ex6")]
)
def test_a_corollary_names_the_chain_with_its_formula(base, id):
    found = sb.derive(sb.bagging(base))
    (named,) = [each for each in found.stabilities if id in each.ids]
    assert found[id] is named
    assert (named.expr - sb.theorem(id).expr).expand() == 0


@pytest.mark.parametrize(
    "algorithm", [*LEARNERS, *(each.format("tikhonov(objective=mean)") for each in ENSEMBLES)]
)
def test_each_stability_that_a_bound_rests_on_is_listed_or_follows_from_one(algorithm):
    found = sb.derive(algorithm)
    listed = [each.general.stability for each in found.stabilities]
    assert len({each.label for each in found.stabilities}) == len(listed)
    for step in (step for bound in found for step in bound.general.steps):
        if isinstance(step.fact, sb.Stability) and not step.depth:
            assert any(x.value == step.fact.value and x.of == step.fact.of for x in listed)


def test_bindings_reach_the_stabilities_and_may_change():
    found = sb.derive(sb.subbagging(BASE, p="m/2"), a=0.5, B=1).subs(c=2).subs(c=3, m=200)
    assert found["EEP05:prop4.4"].evaluate() == pytest.approx(3 / 100**0.5 / 2)
    assert found["EEP05:prop4.4"].evaluate(m=800) == pytest.approx(3 / 400**0.5 / 2)


def test_one_whose_assumption_fails_is_refused_until_the_value_changes():
    found = sb.derive(sb.subbagging(BASE), p="m")
    assert "SBW24:cor15" not in [each.id for each in found.stabilities]
    with pytest.raises(sb.DerivationError, match="needs p < m"):
        found["SBW24:cor15"]
    assert found.subs(p=5)["SBW24:cor15"].refit == "fresh_bags"


def test_the_stability_of_a_base_is_not_passed_off_as_the_ensembles():
    with pytest.raises(sb.DerivationError, match="of the base learner"):
        sb.derive(sb.bagging(sb.knn()))["EEP05:ex1"]


def test_a_given_stability_is_listed_and_an_estimate_stays_one():
    assert sb.derive(BASE).stabilities[0].label == "given"
    rough = sb.Formula("1/m", "approximate")
    learner = sb.stable(rough, notion="uniform", of="prediction", perturbation="remove")
    assert sb.derive(sb.bagging(learner))["EEP05:prop4.3"].status == "approximate"


def test_carried_into_a_theorem_it_gives_the_derived_bound():
    carried = sb.theorem("EEP05:thm9").subs(beta=BAGGED["EEP05:prop4.1"], M=1)
    assert carried.expr == BAGGED["EEP05:thm9"].expr
    assert sb.theorem("EEP05:thm9").subs(beta=BAGGED["symbound:lipschitz"]).refit == "fresh_bags"


@pytest.mark.parametrize(
    ("theorem", "stability", "bindings", "words"),
    [
        ("EEP05:thm6-emp", "EEP05:prop4.3", {}, r"needs .* \(deterministic\)"),
        ("EEP05:thm15-emp", "EEP05:prop4.1", {}, "needs uniform"),
        ("EEP05:thm9", "SBW24:cor15", {}, "only .* of the prediction"),
        ("EEP05:thm15-emp", "EEP05:prop4.3", {"M": 0.5}, "M >= 1"),
    ],
)
def test_carried_into_a_theorem_it_must_meet_the_premise(theorem, stability, bindings, words):
    with pytest.raises(sb.AssumptionError, match=words):
        sb.theorem(theorem).subs(beta=BAGGED[stability], **bindings)


def test_carried_as_a_base_its_parameters_stay_at_the_full_size():
    base = sb.tikhonov(objective="mean", lam="1/m", sigma=1, kappa=1)  # m/p on a bag of p
    stability = sb.derive(base)["symbound:refit"]
    assert sb.theorem("EEP05:prop4.4").evaluate(gamma=stability, B=1, m=100, p=10) == 1
    stated = sb.stable(stability, notion="uniform", of="prediction", perturbation="remove")
    assert sb.derive(sb.subbagging(stated))["EEP05:prop4.4"].evaluate(B=1, m=100, p=10) == 1


def test_a_table_and_a_plot():
    point = {"a": 1, "c": 1, "T": 100}
    text = str(sb.table(BAGGED.stabilities, m=[100], at=point))
    assert "Uniform remove-one stability of the loss, random\n  Proposition 4.3, eq. 22" in text
    assert "0.0200" in text
    assert "Against" not in text
    ax = sb.plot(BAGGED.stabilities, m=(10, 1000), at=point)
    assert ax.get_ylabel() == "bound on the stability"
    assert ax.lines[0].get_ydata() == pytest.approx(2 / ax.lines[0].get_xdata())


def test_its_loss_is_the_one_that_changes():
    assert sb.derive(sb.knn(), sb.lipschitz(B=5))["EEP05:ex1"].loss == sb.zero_one()
    assert str(BAGGED["EEP05:prop4.3"].loss) == "lipschitz(B=2, M=1)"
    assert BAGGED["SBW24:cor15"].loss is None


def test_a_printed_label_finds_its_result():
    found = sb.derive(sb.bagging(sb.tikhonov(objective="mean")))
    assert found.stabilities[0].id == "EEP05:prop4.3"
    for each in (*found, *found.stabilities):
        assert found[f" {each.label.upper()}"] == each
    assert "random:\n  EEP05:prop4.3\n    B*kappa^2*sigma/(m*lam)\n" in repr(found.stabilities)
