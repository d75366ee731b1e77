"""Whatever is typed gives the right value, or one message."""

import math

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from symbound.cli.words import read


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("sum 1 m=5", 2101 / 3125),
        ("sum 1 m=100", 1 - 0.99**100),
        ('eval "1-(1-1/m)**m" m=1e17', 1 - 1 / math.e),
        ('eval "(1-1/m)**m" m=10**7', math.exp(1e7 * math.log1p(-1e-7))),
        ('eval "log(20*m**4)/sqrt(m)" m=10**6', math.log(20e24) / 1000),
        ('eval "sqrt(log(m)/m)" m=10**20', math.sqrt(math.log(1e20) / 1e20)),
        ('eval "Piecewise((1, m <= 2), (1/(m-2), True))" m=2', 1),
        ('solve "log(m)/m" --gap 0.01', 648),
        ('solve "1/sqrt(m)" --gap 0.03', 1112),
        ("eval k/m m=2*k k=10", 0.5),
        ("eval beta*gamma*lambda*N*S*Q*E*I beta=2 gamma=3 lambda=5 N=7 S=1 Q=1 E=1 I=1", 210),
        ("eval EEP05:thm2 beta=0 M=1 m=1e18 delta=1e-300", math.sqrt(0.5e282)),
    ],
)
def test_where_the_usual_tools_go_wrong(shell, line, value):
    assert shell.json(line)["value"] == pytest.approx(value, rel=1e-12, abs=0)


def test_and_where_they_go_wrong_in_words(shell):
    assert shell.json("rate EEP05:thm6-emp beta=m**-a")["converges"] == "a > 1/2"
    assert shell.json("occupancy 1e9")["variance"] / 1e9 == pytest.approx(0.0972089, abs=1e-7)
    assert shell.prose('eval "gamma(m)" m=10') == "gamma(10) gamma is not bound."
    assert "gamma is not bound" in shell.refusal('table "gamma(m)" m=10,20')
    assert "beta" not in shell.json("eval EEP05:thm15-loo beta=c/m")["expr"]
    assert shell.json('eval "sqrt(log(1/delta)/(2*m))"')["expr"] == "sqrt(log(1/delta)/(2*m))"
    assert shell.text("table k/m k=m/2 m=10,20 --format csv").count("0.500") == 2
    assert "3.20e-8" in shell.text("table 3.2e-8")
    assert "0.124" in shell.text("table EEP05:def1 beta=0.12341")
    assert r"A \& B\_1, 95\%" in shell.text("table 1/m --label 'A & B_1, 95%' --format latex")
    pieces = "Piecewise((1, m <= 2), (1/(m-2), True))"
    assert shell.text(["plot", pieces, "1/m", "m=1..9", "-o", "f.svg"]) == "Wrote f.svg\n"


SPELLINGS = {
    1e6: ["1e6", "1E6", "10^6", "10**6", "1_000_000", "1000000.0"],
    0.05: [".05", "1/20", "5%", "0.05"],
    32: ["2m", "2 m", "2×m", "2·m", "48−m", "2\u00a0m"],
    0.25: ["m^-0.5", "m^(-1/2)", "m^{-1/2}", "-1/4+1/2", "-log2(m)+17/4"],
    0.5: ["c/√m", r"\frac{c}{\sqrt{m}}", r"$\frac{c}{\sqrt{m}}$", "min(1, 4*c/m)"],
    math.log(16): ["ln(m)"],
    4: ["log2(m)"],
}


@pytest.mark.parametrize(
    ("text", "value"), [(text, value) for value, texts in SPELLINGS.items() for text in texts]
)
def test_spellings_as_a_subject_and_as_a_value(shell, text, value):
    at = [each for each in ("m=16", "c=2") if each[0] in text.replace("frac", "")]
    assert shell.json(["eval", text, *at])["value"] == pytest.approx(value, rel=1e-15)
    assert shell.json(["eval", "x", f"x={text}", *at])["value"] == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("delta", "δ"), ("delta", r"\delta"), ("lam", "λ"), ("lam", "lambda"), ("beta", "β"),
     ("gamma", "γ"), ("rho", "ρ"), ("sigma", "σ"), ("kappa", "κ"), ("beta", "beta_m"),
     ("beta", "beta(m)")],
)  # fmt: skip
def test_spellings_of_a_name(shell, name, spelling):
    assert shell.text(["eval", name, f"{spelling}=0.05"]) == "0.05\n"


def test_letter_case_and_quotes(shell):
    assert shell.text("eval m/M m=1 M=2") == "0.5\n"
    assert shell.json("eval γ_{0.632m} gamma=1/m m=1000")["value"] == pytest.approx(1 / 632)
    assert shell.json("eval eep05:THM9") == shell.json("eval EEP05:thm9")
    plain = shell.json(["eval", "tikhonov(lam=0.1, objective=mean)", "--via", "EEP05:thm2"])
    assert plain == shell.json(["eval", 'Tikhonov(λ=0.1, objective="mean")', "--via", "eep05:thm2"])


@pytest.mark.parametrize(
    "line",
    [
        "c/m c=3 m=100 --digits 3",
        "--digits 3 c/m c=3 m=100",
        "c/m c=3 --digits=3 m=100",
        "c=3 m=100 c/m",
        "c/m c = 3 m = 100",
        "c/m c= 3 m =100",
        "c / m c = 4 - 1 m = 10 ^ 2",
        "c/m 'c = 3' 'm = 100'",
        "c/m c=3, m=100",
        "c/m c=3,m=100",
        "c/m 'c=3 m=100'",
        "-1/m+4/m m=100",
        "-- -1/m+4/m m=100",
        "-c/m+6/m c=3 m=100",
    ],
)
def test_however_the_shell_splits_it(shell, line):
    assert shell.text(f"eval {line}") == "0.03\n"


def test_lists_and_ranges_with_spaces():
    assert read(["1/m", "m=1e3,", "1e6", "c=1"]) == (["1/m"], {"m": "1e3, 1e6", "c": "1"})
    assert read(["1/m", "m", "=", "10", "..", "1e9"]) == (["1/m"], {"m": "10 .. 1e9"})


def test_a_gamma_may_start_with_a_minus_sign(shell):
    assert shell.text("sum -1/m+3/m m=4") == shell.text("sum --digits 3 -1/m+3/m m=4") == "0.5\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("eval 1/lam lam=-1", "lam > 0"),
        ("eval c/m c=-1", "c > 0"),
        ("eval c/m c = -1", "c > 0"),
        ("eval 1/m m=2.5", "integer"),
        ("eval EEP05:thm9 delta=2", "delta < 1"),
        ("eval EEP05:prop4.4 p=20 m=10", "p <= m"),
        ("eval 1/m m=nan", "nan"),
        ("eval EEP05:thm9 detla=0.01", "Did you mean delta?"),
        ("derive knn detla=0.01", "Did you mean delta?"),
        ("derive arbitrary delta=0.01 --via EEP05:thm2", "does not apply"),
        ("solve knn --gap 0.1 detla=0.01", "Did you mean delta?"),
        ('eval "1/m + (print(1) or 0)"', "print is not a function"),
        ("sum 1/2m", "1/(2*m)"),
        ("eval delta delta=0,05", "0.05"),
        ("eval m m=10,000", "10000"),
        ("eval m m=10..1e9", "not the range"),
        ("derive knn m=1e3,1e6", "not the list"),
        ("eval 9^9^9^9", "exponent"),
        ("eval " + "(" * 50 + "m" + ")" * 50, "nested"),
        ("eval " + "m+" * 3000 + "1", "limit"),
        ("occupancy 1e9 --exact", "Leave out --exact"),
        ("occupancy 1e9 --k 1..1e9", "at most"),
        ("occupancy 5 --k 2.5", "whole number"),
        ("occupancy 5 k=2", "--k"),
        ("occupancy -1", "at least 1"),
        ("table a*b*c*d*f a=1..1e9 b=1..1e9 c=1..1e9 d=1..1e9 f=1..1e9", "points"),
        ("eval", "a theorem id, an algorithm or a formula is needed"),
        ("eval m m=", "name=value"),
        ("eval m m=1 m=2", "twice"),
        ("eval delta delta=0.1 δ=0.2", "twice"),
        ("eval m m=2 k", "'k' is not a binding"),
        ("eval 2 m", "quotes"),
        ("eval thm17-emp", "EEP05:thm17-emp"),
        ("eval EEP05:thm99", "no theorem"),
        ('eval "baging(knn)"', "Did you mean bagging?"),
        ("eval tikhonv", "Did you mean tikhonov?"),
        ("eval knn --via 'EEP05:thm2 via DW79'", "Did you mean EEP05:thm2 via DW79:knn?"),
        ("eval knn delta=2", "delta < 1"),
        ("solve knn --gap 0.1 k=2.5", "integer"),
        ("eval zero_one", "an algorithm"),
        ("derive EEP05:thm9", "use show or eval"),
        ("derive knn --loss knn", "a loss"),
        ("derive knn --sources EEP5", "EEP05"),
        ("eval EEP05:thm9 --loss gibbs", "--loss goes with an algorithm"),
        ("table 1/m --via EEP05:thm9", "--via goes with an algorithm"),
        ("table 1/m 2/m --label one", "one --label for each"),
        ("table 1/m 1/m", "same label"),
        ("table 1/m -o t.tex --format csv", "suffix"),
        ('table "occupancy(5)" 1/m', "alone"),
        ('table "occupancy(n=5)"', "occupancy(100)"),
        ("sum -1/m", ">= 0"),
        ("sum 1/m --jensen --approximate", "choose one"),
        ("solve 1/m --gap 1/2m", "--gap: "),
        ("solve 1/m --gap 0.1 m=3", "unknown"),
        ("optimize x --over x --within 3", "range"),
        ("evl", "No such command"),
        ("show", "Missing argument"),
        ("solve 1/m", "--gap"),
        ("plot 1/m m=1..9", "--output"),
        ("eval m --digit 3", "--digits"),
        ("eval m --digits 0", "--digits"),
        ("eval m -x", "No such option"),
        ("table m --format html", "--format"),
        ("check ''", "no theorem"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals_are_one_line(shell, line, words):
    message = shell.refusal(line)
    assert words in message
    assert message.count("\n") == 1


def test_text_is_not_markup(shell):
    assert "'[/red]x'" in shell.refusal("show [/red]x")
    assert "[bold]x[/bold] :smile:" in shell.text("table 1/m --label '[bold]x[/bold] :smile:'")


@pytest.mark.parametrize(
    "line",
    ["table 1/m m=0,1 -o old.tex", "plot c/m m=1..9 -o old.pdf", "plot 1/m m=1..9 -o old.tex",
     "table 1/m -o old.tex/t.tex", "report knn delta=2 -o new", "report knn -o old.tex"],
)  # fmt: skip
def test_a_refusal_leaves_the_folder_as_it_was(shell, tmp_path, line):
    for name in ("old.tex", "old.pdf"):
        (tmp_path / name).write_text("mine")
    shell.refusal(line)
    after = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert after == {"old.tex": "mine", "old.pdf": "mine"}


WORDS = [
    "m", "1/m", "EEP05:thm2", "beta=1/m", "M=1", "m=10", "m=1,2", "m=1..9", "delta=0.5", "c", "=",
    "-1", ",", "..", "", " ", "(", "occupancy(3)", "0", "x=m", "m=x", "e", "e=1", "--json", "--",
    "-", "--k", "--exact", "--draws", "--jensen", "--digits", "--via", "--gap", "--over", "--for",
]  # fmt: skip
COMMANDS = ["eval", "sum", "rate", "occupancy", "table", "list", "solve --gap", "optimize --over"]


@settings(
    derandomize=True, deadline=None, database=None, max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)  # fmt: skip
@given(st.sampled_from(COMMANDS), st.lists(st.sampled_from(WORDS), max_size=4))
def test_any_words_give_an_answer_or_a_message(shell, command, words):
    code, out, err = shell.run([*command.split(), *words])
    assert (code, bool(out), err[:7]) in [(0, True, ""), (2, False, "error: ")]


def test_the_founding_examples(shell):
    shown = shell.text(["eval", "EEP05:thm9", "β_m = 0.632·γ_<0.632m>"])
    assert "sqrt((2*M^2 + 7.584*M*m*gamma(0.632*m))/(m*delta))  [approximate]" in shown
    # Of the 5^5 samples, 10*150 have three distinct points.
    for law in ("P[d(r)=k]", "P(d=k)", r"\mathbb{P}_{r}[d(r) = k]"):
        assert shell.json(["eval", law, "m=5", "k=3"])["value"] == 1500 / 5**5


def test_an_equals_sign_in_brackets_starts_no_binding(shell):
    total = r"\frac{1}{m} \sum_{t=1}^{T} \frac{1}{t}"
    assert shell.json(["eval", total, "m=3 T=2"])["value"] == 0.5
    assert shell.json(["eval", "x", f"x = {total}, m=3", "T=2"])["value"] == 0.5
