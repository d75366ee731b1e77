"""Lower limits in tables, plots, proofs and reports. The expected values are worked out here."""

import csv
import io
from decimal import Decimal
from math import log, pi, sqrt

import numpy as np
import pytest

import symbound as sb
from symbound.literature import proved_limits, proved_sharp

CAVEAT = "limits theorems, not your own learner"
SVM = "svm(lam=1, kappa=1, objective=mean)"
AT = {"beta": "1/m", "M": 1}
THEOREM_2, THEOREM_6 = sb.theorem("EEP05:thm2"), sb.theorem("EEP05:thm6-loo")


def memoriser(gap, m, delta=0.05):
    s = pi / 2 * log(1 / (4 * delta * (1 - delta)))
    return gap + (1 - gap) * sqrt(s / (m + 1 + s)) / 2


def parity(beta, m, delta=0.05):
    return sqrt(beta / (2 * delta)) - 1 / (4 * m)


def prose(shown):
    return " ".join(str(shown).split())


def records(table):
    return list(csv.DictReader(io.StringIO(table.csv())))


def words_on(ax):
    return prose(" ".join(text.get_text() for text in ax.figure.texts))


def edges(ax):
    return [line for line in ax.lines if line.get_label().startswith("_limit")]


def curves(ax):
    return [line.get_label() for line in ax.lines if not line.get_label().startswith("_")]


@pytest.fixture(scope="module")
def bagged_svm():
    return sb.derive(f"bagging({SVM}, T=100)", delta=0.05)


@pytest.fixture(scope="module")
def nearest():
    return sb.derive("knn(k=1)")


def test_csv_gains_fields_whose_limits_round_down():
    at = {**AT, "delta": 0.05, "m": [10**3, 10**4]}
    plain, banded = (records(sb.table([THEOREM_2, THEOREM_6], at, band=x)) for x in (False, True))
    assert [{key: each[key] for key in plain[0]} for each in banded] == plain
    exact = [f(1 / m, m) for f in (parity, memoriser) for m in at["m"]]
    for record, value in zip(banded, exact, strict=True):
        shown = Decimal(record["limit"])
        assert shown <= value < shown + Decimal(1).scaleb(shown.adjusted() - 2)
        assert record["limit_premises"] == record["bound"]
        assert CAVEAT in record["limit_notes"]


def test_a_shared_limit_is_shown_once_and_a_corollary_names_its_premises(bagged_svm):
    ids = ["EEP05:thm17-emp-bagging", "symbound:sub-gamma-bagging", "symbound:mixed-random"]
    table = sb.table([bagged_svm[id] for id in ids], m=[10**4], band=True, notes=False)
    rows = [line.split()[0] for line in str(table).splitlines()[3:8]]
    assert rows == ["Theorem", "One-run", "limit", "Bagging", "theorem's"]
    assert "limit for the 2 above" in str(table)
    assert "(a) its limit is under the premises of Theorem 15, eq. 17" in prose(table)
    printed = "\n".join(x for x in table.latex().splitlines() if not x.startswith("%"))
    for shown in (table, table.markdown(), printed):
        assert CAVEAT in prose(shown)
    assert printed.count(r"\mathbf") == 1


def test_a_limit_as_large_as_the_loss_is_not_vacuous():
    table = sb.table({"mine": THEOREM_2}, beta=1, M=1, delta=0.05, m=[10], band=True)
    assert "theorem's limit, under the premises of Theorem 2, eq. 1 [EEP05] 1 The" in prose(table)


def test_a_comparison_has_the_limit_of_the_bound_that_wins():
    rivals = sb.compare({"1-NN": "knn(k=1)", "SVM": SVM}, delta=0.05)
    small, large, _, svm = records(sb.table(rivals, m=[100, 10**4], band=True, digits=8))
    assert (small["theorem"], small["limit"]) == ("symbound:neighbours", "")
    assert float(large["limit"]) == pytest.approx(parity(1e-4 / sqrt(pi), 10**4))
    assert float(svm["limit"]) == pytest.approx(memoriser(1e-4, 10**4))
    ax = sb.plot(rivals, m=[100, 10**4], band=True, notes=False)
    drawn = {line.get_label(): line.get_ydata() for line in edges(ax)}
    np.testing.assert_allclose(drawn["_limit of 1-NN"], [np.nan, float(large["limit"])], 1e-6)
    assert "No limit is known for 1-NN where unshaded" in words_on(ax)


def test_a_bound_without_a_limit_keeps_its_row(nearest):
    bounds = [nearest["EEP05:thm2"], nearest["symbound:neighbours"]]
    shown = prose(sb.table(bounds, m=1000, delta=[0.05, 0.5], band=True))
    assert "theorem's limit (a) 0.0997 n/a Nearest-neighbours bound [symbound] (b) 0.156" in shown
    assert "(b) no lower limit is known." in shown


@pytest.mark.parametrize(
    ("subject", "at", "cause"),
    [
        ("1/m", {}, "only a bound on the gap"),
        (THEOREM_2, {**AT, "delta": 0.5}, "delta < 1/2"),
        (sb.theorem("symbound:neighbours"), {"k": 1, "M": 1, "delta": 0.1}, "no learner"),
    ],
)
def test_nothing_with_a_limit_is_refused(subject, at, cause, tmp_path):
    with pytest.raises(sb.DerivationError, match=f"no band.*{cause}"):
        sb.table(subject, at, m=[10, 100], band=True)
    with pytest.raises(sb.DerivationError, match=f"no band.*{cause}"):
        sb.plot(subject, at, m=(10, 100), band=True, path=tmp_path / "figure.pdf")
    assert not list(tmp_path.iterdir())


def test_a_band_lies_between_the_bound_and_its_limit_in_its_colour():
    with sb.Notation(m="n"):
        at = {"beta": "1/n", "M": 1, "delta": [0.05, 0.01], "n": (100, 10**5)}
        first = sb.plot(THEOREM_6, at, panels="delta", band=True, notes=False, colours=["red"])
    for ax, delta in zip(first.figure.axes, at["delta"], strict=True):
        (edge,), (band,) = edges(ax), ax.collections
        sizes = edge.get_xdata()
        np.testing.assert_allclose(edge.get_ydata(), memoriser_at(sizes, delta))
        heights = band.get_paths()[0].vertices[:, 1]
        assert (heights.min(), heights.max()) == (edge.get_ydata()[-1], ax.lines[0].get_ydata()[0])
        assert (edge.get_color(), tuple(band.get_facecolor()[0][:3])) == ("red", (1, 0, 0))
    assert sum("limit" in text.get_text() for text in first.get_legend().get_texts()) == 1
    assert CAVEAT in words_on(first)


def memoriser_at(sizes, delta):
    return [memoriser(1 / m, m, delta) for m in sizes]


def test_a_figure_says_whose_premises_a_corollarys_limit_has(bagged_svm):
    ax = sb.plot(bagged_svm["EEP05:thm17-emp-bagging"], m=(10, 100), band=True, notes=False)
    assert "premises are those of Thm. 15, eq. 17 [EEP05] for Thm. 17" in words_on(ax)


def test_a_limit_as_a_subject_is_never_an_upper_bound():
    subject = {"floor": THEOREM_2.lower_limit()}
    table = sb.table(subject, AT, delta=0.05, m=[1000], error="loo", notes=False)
    assert "Lower limits on bounds against the leave-one-out error floor 0.0997" in prose(table)
    assert records(table)[0]["status"] == "lower"
    ax = sb.plot(subject, AT, delta=0.05, m=(10, 100), error="loo", notes=False)
    assert prose(ax.get_ylabel()) == "lower limit on any bound"
    for shown in (prose(table), table.csv(), words_on(ax)):
        assert CAVEAT in shown
        assert " 2, eq. 1 [EEP05]" in shown


def test_every_display_of_a_limit_says_what_it_limits(bagged_svm):
    limit = bagged_svm["EEP05:thm17-emp-bagging"].lower_limit()
    explained = limit.explain()
    for shown in (
        limit, limit.equation(style="width=1000"), limit.proof(), explained, limit.explain("latex"),
        explained._repr_markdown_(), limit._repr_latex_(), sb.latex(limit),
    ):  # fmt: skip
        assert CAVEAT in prose(shown)
        assert "Theorem 15" in prose(shown)


def test_the_proof_of_a_limit_finds_a_learner(typeset_in):
    proofs = [each.proof(style="icml") for each in proved_limits.THEOREMS]
    for entry, proof in zip(proved_limits.THEOREMS, proofs, strict=True):
        assert "t <" in proof.replace("&", "")
        assert r"R_{\mathrm{gen}}" not in proof
        assert f"{entry.known_as}]{{symbound}}, take " in proof
        assert ("probability above" in proof) == (entry.id != "symbound:limit-mean")
        assert CAVEAT in prose(entry.explain())
    with pytest.raises(sb.InputError, match="no proof"):
        THEOREM_2.lower_limit().subs(beta="1/m").rewritten(sb.Formula(1).expr, "lower", "x").proof()
    typeset_in("icml", *proofs, THEOREM_2.lower_limit().proof(style="icml"))


def test_tables_with_limits_fit_each_style(style, typeset_in, bagged_svm):
    values = sb.table(bagged_svm, m=[100, 10**6], error="emp", band=True, style=style)
    typeset_in(
        style, values.latex(), sb.table([THEOREM_2, THEOREM_6], band=True, style=style).latex()
    )


def test_a_report_has_the_limits_and_the_necessary_sample_size(nearest, tmp_path):
    with pytest.raises(sb.DerivationError, match="no band"):
        sb.report(nearest, tmp_path, delta=0.6, m=[100], band=True)
    assert not list(tmp_path.iterdir())
    sb.report(sb.derive("knn(k=1)", sources="EEP05"), tmp_path, delta=0.05, band=True)
    necessary = next(m for m in range(100, 10**4) if parity(1 / m, m) <= 0.1)
    assert rf"$m \geq {necessary}$ is necessary" in (tmp_path / "report.tex").read_text()
    for name in ("report.tex", "formulas.tex", "values.tex", "values.csv"):
        assert CAVEAT in prose((tmp_path / name).read_text())
    assert "{symbound," in (tmp_path / "references.bib").read_text()


def test_a_default_plot_gains_no_curve_and_keeps_the_papers_bound_and_the_best(nearest):
    earlier = [x for x in nearest if not {*x.theorems} & {*proved_sharp.THEOREMS}]
    at = {"m": (10**3, 10**6), "delta": 0.05, "points": 9}
    shown = curves(sb.plot(nearest, **at))
    assert len(shown) == len(earlier) < len(nearest) == len(curves(sb.plot(list(nearest), **at)))
    assert {"Theorem 2, eq. 1 [EEP05]", nearest.best(m=10**6, delta=0.05).readers_name} <= {*shown}
    dropped = next(x for x in earlier if x.readers_name not in shown)
    assert dropped.readers_name in curves(sb.plot(nearest, **at, colours={dropped.label: "red"}))


def test_two_sided_bounds_say_so_and_do_not_compete_with_the_rest():
    bounds = [THEOREM_2.two_sided(), THEOREM_6]
    assert "on the size of the risk minus" in prose(sb.table(bounds[0]))
    assert [x["marks"] for x in records(sb.table(bounds, AT, delta=0.05, m=[1000]))] == ["", ""]
    assert r"\lvert R_{\mathrm{gen}} - R_{\mathrm{loo}} \rvert \leq" in bounds[0].proof()


def test_proofs_hold_a_bounded_bases_seed_and_state_a_condition_at_every_size(bagged_svm):
    bound = sb.derive("disjoint_bagging(arbitrary(width=1), p=10)")["symbound:mixed"]
    for each in (bound, sb.theorem("symbound:bounded-base")):
        proposition, proof = each.proof().split("Proof.")
        assert "deterministic" not in proposition
        assert "Hold the seed" in proof
    assert "with any seed held fixed" in prose(bound.explain())
    assert "at every size $j$ from 1 to $m - 1$" in bagged_svm["symbound:sub-gamma-bagging"].proof()


def test_a_limits_proposition_has_the_constants_of_its_own_chain():
    found = sb.derive("knn(k=5)", delta=0.05)
    usual, *_, odd = (each.lower_limit() for each in found.chains("EEP05:thm2"))
    assert "stability k/m of the loss" in prose(usual.explain())
    assert r"\pi" in odd.proof().partition("be any number")[0]
    assert "knn" not in odd.proof()


def test_a_newer_bound_that_lacks_a_value_costs_a_table_no_numbers():
    found = sb.derive("subbagging(arbitrary(), p=10, T=5)", M=1)
    for m in (1000, [1000]):
        shown = prose(sb.table(found, error="emp", m=m, delta=0.05))
        assert "0.0888" in shown  # 50/1000 + sqrt(log(20)/2000)
        assert "Bounds that need B and width were left out" in shown


def test_a_constant_may_still_be_named_band():
    assert [row["value"] for row in records(sb.table("band/m", band=1, m=[2]))] == ["0.500"]
    assert sb.plot("band/m", band=2, m=[1, 2]).lines[0].get_ydata().tolist() == [2, 1]


def test_a_limit_takes_only_the_value_of_a_carried_stability():
    limit = THEOREM_2.subs(beta=sb.theorem("EEP05:ex1"), M=1, k=99, m=2000).lower_limit()
    assert "nearest" not in limit.proof()
    assert "vouch" not in limit.explain()
    assert "stability 0.0495" in prose(limit.explain())


def test_a_bases_stability_is_given_at_the_size_of_a_bag():
    bound = sb.theorem("symbound:sub-gamma-subbagging").subs(alpha="1/(lam*m)", lam="1/sqrt(m)")
    assert "stability sqrt(m)/p of" in prose(bound.lower_limit().explain())
    assert "alpha" not in bound.lower_limit().proof()
