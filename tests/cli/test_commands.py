"""What each command answers, against values that are worked out here."""

import csv
import io
import itertools
import math
import re
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

import symbound as sb

UNIFORM = "stable(c/m, notion=uniform, of=prediction, perturbation=remove)"
SUBBAGGED = f'"subbagging({UNIFORM}, p=m/2)" --sources EEP05 c=1 B=1 M=1 delta=0.05'
THM2 = "EEP05:thm2 beta=1/m M=1"
APPROXIMATE = 'EEP05:thm9 "beta=0.632*gamma(0.632*m)" gamma=1/m M=1'


def by_label(answer):
    return {bound["label"].split(" = ")[0]: bound for bound in answer["bounds"]}


def distinct_counts(m, draws):
    return [len(set(bag)) for bag in itertools.product(range(m), repeat=draws)]


def test_list_names_everything_and_filters(shell):
    everything = shell.text("list")
    assert all(f"  {theorem.id} " in everything for theorem in sb.catalogue)
    assert "  knn([k=])\n" in everything
    assert "  tikhonov([lam=], objective=, " in everything
    losses = shell.text("list losses")
    assert "zero_one()" in losses
    assert "EEP05" not in losses
    assert "PRMR02:thm3.1" in shell.text("list prmr02")
    assert "EEP05:thm9" not in shell.text("list prmr02")
    assert "zebra" in shell.refusal("list zebra")


def test_show(shell):
    assert shell.text("show eep05:THM9").startswith(sb.theorem("EEP05:thm9").explain())
    for form in ("", " --latex"):
        assert "Print was seen" in shell.text(f"show EEP05:thm9{form}")
        assert "Print was not seen" in shell.text(f"show BE02:thm12{form}")
    *comments, statement = shell.text("show EEP05:thm17-emp --latex").splitlines()
    assert all(line.startswith("% ") for line in comments)
    assert "% Needs: p <= m" in comments
    assert statement.startswith(r"R_{\mathrm{gen}} - R_{\mathrm{emp}} \leq")


def test_every_theorem_shows_in_latex_and_evaluates(shell):
    for theorem in sb.catalogue:
        assert shell.text(["show", theorem.id, "--latex"]).startswith(f"% {theorem.id}")
        assert theorem.id in shell.text(["eval", theorem.id])


def test_derive_gives_formulas_then_values(shell):
    symbolic = shell.prose('derive "knn(k=1)" --all')
    assert "zero_one(), taken as the natural one" in symbolic
    assert "EEP05:thm2 sqrt(7/(2*m*delta)) [if m > 1]" in symbolic
    numeric = shell.prose('derive "knn(k=1)" m=100 delta=0.05 --loss zero_one --all')
    assert "natural" not in numeric
    assert "leave-one-out error" in numeric
    assert "EEP05:thm2 0.836661 sqrt(7/(2*m*delta))" in numeric  # sqrt(0.7) = 0.8366600...
    assert "EEP05:thm9 1.67333 [vacuous]" in numeric


def test_derive_says_what_keeps_a_bound_from_a_value(shell):
    assert "EEP05:thm17-emp T and W are not bound" in shell.prose(f"derive {SUBBAGGED} m=100 --all")


def test_derive_answers_first(shell):
    answer = shell.prose('derive "knn(k=1)" m=100 delta=0.05 --gap 0.05')
    # sqrt(7/(2*m*delta)) is sqrt(0.7) at m = 100, and 0.05 at m = 28000.
    assert "Theorem 2, eq. 1 [EEP05], id EEP05:thm2 sqrt(7/(2*m*delta))" in answer
    assert "value 0.837; order 1/sqrt(m); at most 0.05 from m = 28000" in answer
    assert "thm9" not in answer
    assert "For values, bind delta, k and m." in shell.prose("derive knn")
    assert "positive number" in shell.refusal("derive knn --gap 0")
    assert "short answer" in shell.refusal("derive knn --gap 0.1 --json")


def test_compare(shell):
    line = 'compare "knn(k=1)" "knn(k=4)" --via EEP05:thm2 delta=0.05 m=70..7000'
    assert re.search(r"knn\(k=1\) .* 0\.100 knn\(k=4\) .* 0\.189 ", shell.prose(line))
    labels = "--label '$k=1$' --label '$k=4$' --tex --caption 'At $\\delta$' --ref tab:k"
    shell.text(f"{line} {labels} --style icml -o a.tex -o a.pdf -o out")
    assert all(x in Path("a.tex").read_text() for x in ("$k=4$", r"At $\delta$", "{tab:k}"))
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert Path("out/report.tex").exists()
    assert "cannot tell the format" in shell.refusal(f"{line} -o b.tex -o b.doc")
    assert not Path("b.tex").exists()
    assert "same label" in shell.refusal("compare knn knn")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("m=1e3 -o keep.pdf", "needs a range"),
        ("m=10..1e3 -o keep.pdf --colours zzz", "zzz"),
        ("m=10..1e3 -o out --gap -1", "positive number"),
        ("m=1e3 -o out -o out/values.csv", "the report's own files"),
        ("m=1e3 -o out -o keep.tex/more", "not a directory"),
        ("m=1e3 --legend below", "--legend goes with a figure"),
        ("m=1e3 --gap 0.1", "--gap goes with a report"),
        ("m=1e3 --via EEP05:thm2 --via EEP05:thm9", "--via is given twice"),
    ],
)
def test_compare_writes_all_or_nothing(shell, rest, cause):
    Path("keep.tex").write_text("mine")
    assert cause in shell.refusal(f'compare "knn(k=1)" "knn(k=9)" delta=0.05 -o keep.tex {rest}')
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_derive_says_why_not(shell):
    brief, whole = shell.prose("derive knn --all"), shell.prose("derive knn --rejected")
    assert re.search(r"- EEP05:thm6-emp(, \S+)*: needs uniform remove-one stability", brief)
    assert brief.count("its own nearest neighbour") == 1
    for id in sb.derive("knn").rejected:
        assert (id in whole) != id.startswith(("symbound:limit-", "symbound:bounded-base"))
    assert len(brief) < len(whole) / 2


def test_with_no_bound_the_reasons_are_the_answer(shell):
    vote = '"bagging(knn(k=1))" --loss zero_one'
    answer = shell.prose(f"derive {vote}")
    assert all(words in answer for words in ("No bound applies", "ramp", "gibbs", "EEP05:thm9"))
    assert shell.json(f"derive {vote}")["bounds"] == []
    for command in ("eval", "table", "report -o out"):
        assert "gibbs" in shell.refusal(f"{command} {vote}")


def test_a_bound_whose_assumption_fails_is_named(shell):
    assert "m >= 2" in shell.json(f'derive "bagging({UNIFORM})" m=1')["rejected"]["EEP05:thm15-loo"]
    assert "an odd k" in shell.refusal('derive knn k=2 --via "EEP05:thm2 via DW79:knn"')
    even = shell.json("eval knn k=2 m=100 delta=0.5")
    assert "an odd k" in even["refused"]["EEP05:thm2 via DW79:knn"]
    assert by_label(even)["EEP05:thm2"]["value"] == pytest.approx(math.sqrt(13 / 100))


def test_via_picks_and_explains(shell):
    one = shell.text('derive "knn(k=1)" --via eep05:thm2 m=10 delta=0.05')
    assert one.count("Steps") == 1
    assert one.endswith("Value: 2.64576  [vacuous]\n")
    assert shell.text("derive knn --explain").count("Steps") == len(sb.derive("knn"))
    other = shell.json('eval "knn(k=1)" --via "EEP05:thm2 via DW79:knn"')
    assert other["theorems"] == ["DW79:knn", "EEP05:thm2"]
    two = shell.json("eval knn --via EEP05:thm9 --via EEP05:thm2")
    assert list(by_label(two)) == ["EEP05:thm9", "EEP05:thm2"]
    assert "nearest neighbour" in shell.refusal("eval knn --via EEP05:thm4")


def test_sources(shell):
    for spelling in ("EEP05,DW79", "eep05 --sources dw79", '"EEP05, DW79"'):
        labels = by_label(shell.json(f"derive knn --sources {spelling}"))
        assert "EEP05:thm2 via DW79:knn" in labels
        assert not any(label.startswith("symbound") for label in labels)


def test_upper_bounds_round_up_and_are_exact_on_ties(shell):
    assert shell.prose(f"eval {THM2} m=7000 delta=0.05").endswith("EEP05:thm2 0.1")
    assert shell.prose(f"eval {THM2} m=6999 delta=0.05 --digits 2").endswith("EEP05:thm2 0.11")
    assert Fraction(shell.json(f"eval {THM2} m=100 delta=0.05")["value"]) ** 2 >= Fraction(7, 10)
    with mpmath.workdps(60):
        printed = mpmath.mpf(shell.text(f"eval {THM2} m=100 delta=0.05 --digits 40").split()[-1])
        assert 0 <= printed - mpmath.sqrt(mpmath.mpf(7) / 10) < 1e-40


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        ("1/3", "0.333333  [exactly 1/3]"),
        ("1234567", "1234567"),
        ("1/2+1e-9", "0.500000  [exactly 0.500000001]"),
        ("0", "0"),
        ("1e30", "1e30"),
        ("-pi", "-3.14159"),
        ("9^9^9", "4.28125e369693099"),
    ],
)
def test_plain_numbers(shell, formula, printed):
    assert shell.text(["eval", f"0+{formula}"]) == printed + "\n"


def test_a_tail_bound_says_what_it_bounds(shell):
    line = "eval PRMR02:thm2.1 beta=1/m M=1 m=10 epsilon=0.1"
    assert "P[|R_gen - R_emp| > " in shell.text(line)
    assert [shell.json(line)[key] for key in ("guarantee", "vacuous")] == ["tail", True]


@pytest.mark.parametrize(
    "line",
    ["eval", "eval m=1e4 delta=0.05", "rate", "solve --gap 0.1", "solve --gap 0.1 delta=0.05",
     "optimize --over m --plus m/1e6 delta=0.05"],
)  # fmt: skip
def test_no_output_drops_the_status_or_the_error(shell, line):
    command, _, rest = line.partition(" ")
    line = f"{command} {APPROXIMATE} {rest}"
    assert "not a guarantee" in shell.prose(line)
    assert "leave-one-out" in shell.prose(line)
    assert [shell.json(line)[key] for key in ("status", "error")] == ["approximate", "loo"]


@pytest.mark.parametrize(
    "line",
    ["eval", "rate", "solve --gap 0.1", "solve --gap 0.1 --for delta", "optimize --over delta"],
)
def test_no_output_drops_an_open_assumption(shell, line):
    line += ' knn --via "EEP05:thm2 via DW79:knn"'
    assert "an odd k" in shell.prose(line)
    assert any("an odd k" in each for each in shell.json(line)["open"])


@pytest.mark.parametrize("line", ["eval m=10", "solve --gap 2", "optimize --over m --within 1..10"])
def test_no_output_drops_vacuity(shell, line):
    command, _, rest = line.partition(" ")
    line = f"{command} {THM2} delta=0.05 {rest}"
    assert "[vacuous]" in shell.text(line)
    assert shell.json(line)["vacuous"] is True


def test_solve(shell):
    assert shell.prose(f"solve {THM2} delta=0.05 --gap 0.1").endswith("EEP05:thm2 m = 7000")
    assert shell.json("solve EEP05:thm6-emp beta=5/m M=1 delta=5% --gap 0.1")["value"] == 66_256
    assert shell.json(f"solve {THM2} delta=0.05 --gap g g=0.1")["value"] == 7000
    closed = shell.json(f"solve {THM2} --gap 0.1")
    assert (closed["value"], closed["expr"]) == (None, "ceil(350/delta)")


def test_a_printed_solution_is_on_the_safe_side(shell):
    assert shell.text("solve 3*x --gap 2 --for x") == "x = 0.666666\n"
    assert shell.text("solve 1/x --gap 3 --for x") == "x = 0.333334\n"
    assert shell.prose(f"solve {THM2} m=1e4 --gap 0.1 --for δ").endswith("delta = 0.035")


def test_solve_for_what_the_algorithm_had_fixed(shell):
    line = 'solve "knn(k=1)" --via EEP05:thm2 --gap 0.1 --for k m=1e5 delta=0.05'
    assert shell.json(line)["value"] == 16  # the largest k with 1 + 6k <= 100


def test_one_refusal_hides_no_answer(shell):
    line = f"solve {SUBBAGGED} W=1 T=100 --gap 0.1"
    answer = shell.json(line)
    assert by_label(answer)["EEP05:thm9"]["value"] == 28_000  # 14/(m*delta) = 1/100
    assert "T >= 738" in answer["refused"]["EEP05:thm15-emp = EEP05:thm17-emp"]
    assert all(words in shell.prose(line) for words in ("m = 28000", "T >= 738"))
    assert "0.2716" in shell.refusal(f"{line} --via EEP05:thm17-emp")


def test_optimize(shell):
    line = "optimize 4/x --over x --plus b*x b=1"
    found = shell.json(line)
    assert (found["argument"], found["value"]) == pytest.approx((2, 4))
    assert found["at_boundary"] is False
    held = shell.json(f"{line} --within 3..top top=5")
    assert (held["argument"], held["at_boundary"]) == (3, True)
    assert held["value"] == pytest.approx(4 / 3 + 3)
    closed = shell.json("optimize a/x --over x --plus x")
    assert (closed["argument_expr"], closed["expr"]) == ("sqrt(a)", "2*sqrt(a)")
    endless = shell.json('optimize "1+1/x" --over x')
    assert (endless["argument"], endless["value"], endless["at_boundary"]) == (None, 1, True)
    assert "on the boundary" in shell.text('optimize "1+1/x" --over x')


def test_rate(shell):
    assert "order 1/sqrt(m); tends to 0" in shell.text(f"rate {THM2}")
    assert shell.json(f"rate {THM2}")["converges"] is True
    assert shell.json("rate EEP05:thm2 beta=1")["converges"] is False


def test_sum(shell):
    assert shell.text("sum c/m") == shell.text("sum gamma=c/m") == "c/m\n"
    assert "--jensen" in shell.prose('sum "1/sqrt(m)"')
    assert shell.json("sum 1 m=4 --draws m/2")["value"] == sum(distinct_counts(4, 2)) / 16 / 4
    true = sum(map(math.sqrt, distinct_counts(5, 5))) / 5**5 / 5
    line = 'sum "1/sqrt(m)" m=5'
    assert shell.json(line)["value"] == pytest.approx(true, rel=1e-12)
    rule, jensen = shell.json(f"{line} --approximate"), shell.json(f"{line} --jensen")
    assert (rule["value"], rule["status"]) == (pytest.approx(math.sqrt(0.632 / 5)), "approximate")
    assert (jensen["value"], jensen["status"]) == (pytest.approx((0.67232 / 5) ** 0.5), "upper")
    errors = [abs(shell.json(f"{line} --expansion {n}")["value"] - true) for n in (1, 2)]
    assert errors[1] < errors[0] / 2
    assert "[upper bound]" in shell.text(f"{line} --jensen")
    assert "[approximate]" in shell.text(f"{line} --expansion 1")


def test_occupancy_against_enumeration(shell):
    counts = distinct_counts(4, 5)
    rows = shell.json("occupancy 4 --draws 5 --exact")["rows"]
    assert [row["expr"] for row in rows] == [f"{counts.count(k)}/1024" for k in (1, 2, 3, 4)]
    law = shell.json("occupancy 4 --draws 5 --k 0..5")
    assert law["mean"] == pytest.approx(sum(counts) / 1024)
    assert [row["value"] for row in law["rows"]] == pytest.approx(
        [counts.count(k) / 1024 for k in range(6)]
    )
    assert shell.prose("occupancy m=5 --k 3,m/2 --exact") == "P[d = 3] 12/25 P[d = 2] 12/125"
    assert shell.text("occupancy 5 --k 3") == "P[d = 3]  0.480000\n"
    assert "Stirling2(m, k)" in shell.text("occupancy m")


def test_occupancy_past_the_reach_of_floats_and_of_str(shell):
    logarithm = shell.text("occupancy 1000 --k 1").split("exp(")[1].rstrip(")\n")
    assert float(logarithm) == pytest.approx(-999 * math.log(1000))
    denominator = "1" + "0" * 4500
    assert f"P[d = 1] 1000/{denominator} " in shell.prose("occupancy 1000 --draws 1500 --exact")
    assert shell.prose("occupancy 1000 --draws 1501 --k 1 --exact") == f"P[d = 1] 1/{denominator}"
    assert "632120559" in shell.text("occupancy 1e9")


def test_table(shell, tmp_path):
    line = 'table "knn(k=1)" "knn(k=3)" --via EEP05:thm2 m=1e3,1e4 delta=0.05'
    rows = list(csv.DictReader(io.StringIO(shell.text(f"{line} --format csv"))))
    # sqrt((1 + 6k)/(2*m*delta)), rounded up
    assert [row["value"] for row in rows] == ["0.265", "0.0837", "0.436", "0.138"]
    assert "knn(k=3)" in shell.text(line)
    assert shell.text(f"{line} -o t.tex") == "Wrote t.tex\n"
    assert (tmp_path / "t.tex").read_text().strip() == shell.text(f"{line} --format LaTeX").strip()
    assert "0.480" in shell.text('table "occupancy(m=5)"')


def test_plot(shell, tmp_path):
    line = 'plot "knn(k=1)" "knn(k=3)" --via EEP05:thm2 m=10..1e4 delta=0.05 --envelope'
    assert (
        shell.text(rf"{line} --label 'a \le $b' --label _c --title '$' -o f.png") == "Wrote f.png\n"
    )
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")


def test_a_name_may_be_that_of_an_option(shell):
    assert "digits*rates 6 " in shell.prose("table digits*rates digits=2 rates=3")
    assert shell.text("eval digits*at digits=2 at=3") == "6\n"


def test_report_says_what_it_wrote_and_what_it_could_not(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    printed = shell.text('report "knn(k=1)" --sources EEP05 -o out')
    written = {line.removeprefix("Wrote ") for line in printed.splitlines() if "Wrote" in line}
    assert written == {str(path.relative_to(tmp_path)) for path in tmp_path.glob("out/*")}
    assert all(words in printed for words in ("EEP05:thm2", "delta is not bound", "no PDF"))


def test_the_main_report(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # the example in the help is the one that is typeset
    base = "stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove)"
    line = f'report "bagging({base}, T=m)" c=1 B=1 M=1 W=1 delta=0.05 m=10..1e9 -o out'
    assert "EEP05:thm17-emp-bagging" in shell.text(line)
    assert (tmp_path / "out/figure.pdf").read_bytes().startswith(b"%PDF")
    rows = csv.DictReader(io.StringIO((tmp_path / "out/values.csv").read_text()))
    (row,) = (r for r in rows if r["bound"].startswith("EEP05:thm9 = ") and float(r["m"]) == 1e9)
    # At this size the bagging sum is (m*(1 - 1/e))**(1/4)/m to nine digits.
    true = math.sqrt((2 + 12 * (1e9 * (1 - 1 / math.e)) ** 0.25) / (1e9 * 0.05))
    assert true <= float(row["value"]) < true * 1.01


def test_check_exits_with_1_when_it_refutes(shell):
    code, out, err = shell.run("check EEP05:thm2 --shrink 0.01")
    assert (code, err) == (1, "")
    assert "1 refuted" in out


def test_a_whole_number_is_written_in_full(shell):
    assert shell.text('eval "ceil(70/epsilon^2)" epsilon=3e-12') == f"{70 * 10**24 // 9 + 1}\n"
    needed = math.ceil(1e8 * math.log(20))
    assert shell.text('eval "ceil(1e8*log(1/delta))" delta=0.05') == f"{needed}\n"
    assert "m = 8641976" in shell.text(f"solve {THM2} delta=0.00005 --gap 0.09")


def test_typed_numbers_come_back_as_typed(shell):
    assert "at least 1 - 1e-300," in shell.prose(f"eval {THM2} m=100 delta=1e-300")
    assert "lam=0.2" in shell.text('derive "tikhonov(lam=.2, objective=mean)"')


def test_a_table_keeps_to_one_error(shell):
    shown = shell.text("table EEP05:thm2 EEP05:thm17-emp --error loo")
    assert "Theorem 2," in shown
    assert "Theorem 17" not in shown


def test_a_report_names_what_some_bounds_still_need(shell, monkeypatch):
    monkeypatch.setenv("PATH", "")
    shown = shell.prose(f"report {SUBBAGGED} m=100 -o out")
    assert "values.csv" in shown
    assert re.search(r"For values of EEP05.*, bind .*T", shown)


def test_the_header_shows_what_a_binding_has_overruled(shell):
    line = 'eval "tikhonov(lam=1, objective=mean)" --loss "lipschitz(B=1, M=1)" lam=2 M=3'
    assert "(lam=2, objective=mean)\nLoss: lipschitz(B=1, M=3)" in shell.text(line)


def test_solve_says_when_the_unknown_does_not_matter(shell):
    learner = "subbagging(stable(1/m, notion=uniform, of=prediction, perturbation=remove))"
    line = f'solve "{learner}" --via EEP05:thm9 --for p --gap 0.9 B=1 M=1 delta=0.1 m=1000'
    assert "the same for every p" in shell.prose(line)


HALVES = '"subbagging(stable(c/sqrt(m), notion=uniform, of=prediction, perturbation=remove))"'


def test_via_takes_a_stability(shell):
    line = f"{HALVES} --via EEP05:prop4.4 p=m/2 B=1"
    assert shell.json(f"eval {line} c=1 m=200")["value"] == pytest.approx(0.05)
    assert shell.json(f"rate {line}")["leading"] == "c/sqrt(2*m)"
    assert "sup E_r |loss" in shell.text(f"derive {line}")


def test_a_leading_term_that_does_not_exist_is_null(shell):
    answer = shell.json('rate "2^ceil(log(m)/log(2))"')
    assert (answer["order"], answer["leading"]) == ("m", None)


def test_a_relaxed_optimum_for_an_infinite_ensemble(shell):
    line = f'optimize {HALVES} --via EEP05:thm17-emp --over p --plus "1/sqrt(p)" --relax T=inf'
    answer = shell.json(f"{line} B=1 M=1 c=1 m=1000 delta=0.05")
    assert answer["argument"] == pytest.approx(500 / (1 + math.sqrt(2000 * math.log(40))))
    assert (answer["relaxed"], answer["status"]) == (True, "approximate")


def test_the_out_of_bag_bound_through_the_commands(shell):
    forest = '"bagging(arbitrary(1), T=100)"'
    given = f'{forest} --loss "lipschitz(1, 1, convex=True)" m=1e4 delta=0.05'
    answer = shell.json(f"eval {given} --via symbound:oob")
    assert (answer["error"], answer["value"]) == ("oob", pytest.approx(0.042907218))
    for command in ("derive", "table --error oob", 'compare --error oob "bagging(knn(1), T=9)"'):
        text = shell.prose(f"{command} {given}")
        assert "0.0430" in text
        assert "charges the largest loss M for a point that no member omits" in text
    assert "lipschitz(convex=True)" in shell.refusal(f"table {forest} --error oob")
