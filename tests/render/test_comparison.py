import csv
import io
import re
from math import floor, log, sqrt

import pytest

import symbound as sb
from symbound.render.comparison import NO_RANKING

BASE = sb.tikhonov(lam=0.1, objective="mean")
LEARNERS = {
    "Tikhonov": BASE,
    "Bagged": sb.bagging(BASE, T="m"),
    "Subbagged": sb.subbagging(BASE, p="sqrt(m)", T="m"),
    "Disjoint": sb.disjoint_bagging(BASE, p="sqrt(m)"),
}
ONES = dict.fromkeys(("M", "B", "W", "sigma", "kappa"), 1)


def values(table):
    records = csv.DictReader(io.StringIO(table.csv()))
    return [float(record["value"]) for record in records]


def prose(shown):
    return " ".join(str(shown).split())


@pytest.mark.parametrize("delta", [0.05, 1e-6])
def test_each_row_is_what_best_gives_at_each_point(delta):
    sizes = [10, 1000, 10**6]
    rivals = sb.compare(LEARNERS, delta=delta, **ONES)
    expected = []
    for learner in LEARNERS.values():
        found = sb.derive(learner, delta=delta)
        found = found.subs({name: 1 for name in ONES if any(name in x.names for x in found)})
        expected += [found.best(error="emp", m=size).evaluate(m=size) for size in sizes]
    assert values(sb.table(rivals, m=sizes, digits=9)) == pytest.approx(expected, rel=2e-8)


def test_the_best_theorem_changes_along_a_row():
    rivals = sb.compare({"Tikhonov": BASE}, sources="EEP05", M=1, B=1, sigma=1, kappa=1, m=10**6)
    # With beta = 10/m: Theorem 4 has pointwise stability 10/m, and Theorem 6 the usual constants.
    exponential = 20e-6 + 41 * sqrt(log(1e6) / 2e6)
    assert rivals.best(delta=1e-6)["Tikhonov"].evaluate(delta=1e-6) == pytest.approx(exponential)
    assert rivals.best(delta=1e-6)["Tikhonov"].id == "EEP05:thm6-emp"
    assert rivals.best(delta=0.5)["Tikhonov"].id == "EEP05:thm4"


def test_one_theorem_for_all():
    rivals = sb.compare(LEARNERS, via="EEP05:thm12", delta=0.05, **ONES)
    used = floor(sqrt(1000)) * floor(1000 / floor(sqrt(1000)))
    expected = [sqrt((2 + 12 * 1000 * 10 / size) / 50) for size in (1000, 1000, 1000, used)]
    assert values(sb.table(rivals, m=1000, digits=9)) == pytest.approx(expected, rel=2e-8)


def test_stabilities():
    rivals = sb.compare(LEARNERS, stability="uniform", **ONES)
    best = rivals.best(m=1000)
    assert {(x.notion, x.of, x.perturbation) for x in best.values()} == {
        ("uniform", "loss", "replace")
    }
    expected = [0.01, 0.01, 0.01, 10 / (31 * 32)]
    assert [x.evaluate(m=1000) for x in best.values()] == pytest.approx(expected)


def test_a_stability_in_a_weaker_notion_and_by_its_theorem():
    pair = {name: LEARNERS[name] for name in ("Tikhonov", "Bagged")}
    best = sb.compare(pair, stability="hypothesis", **ONES).best(m=100)
    assert [x.notion for x in best.values()] == ["hypothesis"] * 2
    rivals = sb.compare(["knn(k=1)", "knn(k=4)"], via="EEP05:ex1")
    assert values(sb.table(rivals, m=100)) == [0.01, 0.04]


def test_a_bound_for_the_mean_over_the_seed_never_stands_in_for_one_run():
    bagged = sb.compare({"Bagged": LEARNERS["Bagged"]}, delta=0.05, **ONES).best(m=1000)["Bagged"]
    assert bagged.predictor == "trained"
    rivals = sb.compare([BASE, sb.sgd(objective="convex")], sources=["BE02", "HRS16", "PRMR02"])
    assert "seed mean" in prose(rivals)


def test_the_error_is_one_that_all_have():
    rivals = sb.compare(["knn(k=1)", BASE], delta=0.05, M=1, B=1, sigma=1, kappa=1)
    assert [x.error for x in rivals.best(m=1000).values()] == ["loo", "loo"]
    assert "0-1 loss" in prose(rivals)


def test_what_it_says():
    assert prose(sb.compare(LEARNERS)).count(NO_RANKING) == 1
    assert NO_RANKING not in prose(sb.compare([BASE]))
    assert "least at m = 10000, delta = 0.05" in prose(sb.compare(LEARNERS))
    without_w = sb.compare(LEARNERS, M=1, B=1, sigma=1, kappa=1, delta=0.05, m=1000)
    assert "Bounds that need W were left out" in prose(without_w)
    assert "left out" not in prose(sb.table(without_w, W=1))


def test_a_binding_goes_to_those_that_lack_it():
    rivals = sb.compare(["knn(k=1)", "knn"], via="EEP05:thm2", k=4, delta=0.05, m=7000)
    assert values(sb.table(rivals, digits=9)) == pytest.approx([0.1, sqrt(25 / 700)], rel=2e-8)


def test_a_name_that_the_rows_bind_differently_is_stated_for_each():
    steps = sb.sgd(objective="convex", step=0.01, T="m", L=1, smoothness=1)
    pair = {"Bagged": sb.bagging(BASE), "SGD": steps}
    assert "T = m" not in prose(sb.compare(pair, stability="uniform"))
    shown = prose(sb.table(sb.compare(pair, T=100, delta=0.05, **ONES), m=10))
    assert "assumes T = 100" in shown
    assert "assumes T = m" in shown


def test_a_curve_at_its_own_level_of_confidence_says_so():
    ones = {name: 1 for name in ONES if name != "W"}
    rivals = sb.compare({"a": sb.derive(BASE, delta=0.5), "b": BASE}, **ones)
    ax = sb.plot(rivals, m=(10, 10**6), delta=0.001, legend="short")
    texts = [text.get_text() for text in ax.get_legend().get_texts()]
    assert texts[1:] == [r"a (if $\delta = 0.5$)", r"b (if $\delta = 0.001$)"]


def test_a_curve_that_keeps_its_own_value_of_a_name_says_so():
    rivals = sb.compare({"A": "knn(k=1)", "B": "knn"}, via="EEP05:thm2", delta=0.05)
    for k, labels in ((3, ["A (if $k = 1$)", "B (if $k = 3$)"]), ([3], ["A (if $k = 1$)"])):
        texts = sb.plot(rivals, m=(10, 1000), k=k).get_legend().get_texts()
        assert [text.get_text() for text in texts][1 : 1 + len(labels)] == labels


def test_one_comparison_under_two_labels():
    rivals = sb.compare(["knn(k=1)"], via="EEP05:thm2", delta=0.05)
    assert values(sb.table({"x": rivals, "y": rivals}, m=7000)) == [0.1, 0.1]


def test_a_report_names_the_bound_that_needs_the_fewest_points(tmp_path):
    learner = sb.subbagging(BASE, p=100, T=100)
    rivals = sb.compare({sb.Tex(r"\textbf{Ours}"): learner}, delta=0.05, **ONES)
    sb.report(rivals, tmp_path, gap=0.1)
    size = int(re.search(r"that gap from \$m = (\d+)", (tmp_path / "report.tex").read_text())[1])
    before, there = values(sb.table(rivals, m=[size - 1, size], digits=12))
    assert there <= 0.1 < before


def test_that_bound_has_its_assumptions_in_the_body(tmp_path):
    learner = sb.subbagging(BASE, p=100, T=100)
    sb.report(sb.compare([learner], delta=0.05, **ONES), tmp_path, m=10**8)
    body = (tmp_path / "report.tex").read_text().partition(r"\appendix")[0]
    assert "meets that gap" in body
    assert r"\textbf{Subbagging variance bound {[}symbound{]}.}" in body


def test_in_other_letters():
    with sb.Notation(m="n", delta="eta"):
        rivals = sb.compare(["knn(k=1)"], via="EEP05:thm2", eta=0.05)
        assert rivals.best(n=7000)["knn(k=1)"].evaluate(n=7000) == 0.1
        assert "n = 10000 and eta = 0.05" in prose(sb.compare(["knn(k=1)", "knn(k=2)"]))


@pytest.mark.parametrize(
    ("algorithms", "options", "cause"),
    [
        (BASE, {}, "a list of algorithms"),
        ([], {}, "a list of algorithms"),
        ({" ": BASE}, {}, "is empty"),
        ([BASE, BASE], {}, "two algorithms have the label"),
        ([BASE, "arbitrary()"], {}, r"no bound applies to arbitrary\(\)"),
        (LEARNERS, {"error": "loo"}, "Disjoint has no bound against the leave-one-out error"),
        (LEARNERS, {"via": "EEP05:thm6-emp"}, "Bagged: EEP05:thm6-emp does not apply"),
        (LEARNERS, {"via": "EEP05:thm12", "error": "loo"}, "has error='emp', not 'loo'"),
        (LEARNERS, {"stability": "hypothesis"}, "Disjoint has no hypothesis stability"),
        (LEARNERS, {"stability": "uniform", "error": "emp"}, "goes with bounds on the gap"),
        (LEARNERS, {"of": "loss"}, "of= goes with stability="),
        (LEARNERS, {"lamb": 1}, "lam"),
        (LEARNERS, {"m": [10, 100]}, "give lists and ranges to table"),
        (["knn(k=1)", "knn(k=9)"], {"m": 5}, r"knn\(k=9\): "),
        ([sb.derive(BASE)], {"loss": "square"}, "already has its loss"),
    ],
)
def test_refusals(algorithms, options, cause):
    with pytest.raises(sb.SymboundError, match=cause):
        sb.compare(algorithms, **options)


def test_readers_names_tell_all_theorems_apart_and_find_their_bounds():
    names = [theorem.readers_name for theorem in sb.catalogue]
    assert len(set(names)) == len(names)
    assert not [name for name in names if ":" in name]
    found = sb.derive(LEARNERS["Subbagged"])
    assert found["Theorem 17, eq. 26 [after EEP05]"] is found["EEP05:thm17-emp"]
    assert all(found[each.readers_name] is each for each in (*found, *found.stabilities))
