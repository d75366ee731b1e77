import re
import shutil
import subprocess

import pytest

BAGGED = "'bagging(tikhonov(lam=0.1, objective=mean), T=m)'"


def test_a_value_is_rounded_up_and_keeps_its_caveats(shell):
    line = "eval EEP05:thm2 beta=1/m M=1 delta=0.05 --digits 3 --latex"
    assert r"R_{\mathrm{loo}} \leq 0.0837 \]" in shell.text(f"{line} m=1e4")  # sqrt(0.007)
    assert r"\leq 2.65 \times 10^{-6}" in shell.text(f"{line} m=1e13")
    assert r"\leq 1.19 \quad \text{(vacuous)}" in shell.text(f"{line} m=50")  # 1.183
    rule = shell.text("eval EEP05:thm9 'beta=0.632*gamma(0.632*m)' --latex")
    assert r"\lesssim" in rule
    assert "not a bound" in rule
    assert r"p \leq m" in shell.text("eval EEP05:thm16-loo --latex")
    assert shell.text("eval c/m --latex") == "\\[ \\frac{c}{m} \\]\n"


def test_every_bound_has_the_number_of_the_plain_answer(shell):
    line = "eval knn(k=1) m=1e4 delta=0.05"
    latex = shell.text(f"{line} --latex")
    assert re.findall(r"\\leq ([\d.]+)", latex) == re.findall(r"  (0\.\d+)", shell.text(line))
    assert "Theorem 2" in latex
    assert latex.count("unreviewed") == 1


@pytest.mark.parametrize(
    ("words", "end"),
    [
        ("c/m", r"= \frac{c}{m} \]"),
        ("1/m m=8", r"= 0.125 \]"),
        ("1/m m=3", r"\approx 0.333333 \]"),
        ("1/sqrt(m) --jensen", r"\leq \sqrt"),
        ("m --jensen", r"\geq"),
        ("c --approximate", r"\approx 0.632 c \quad \text{(approximate)}"),
        ("1/sqrt(m)", r"= j] \]"),
    ],
)
def test_a_sum_has_the_sign_that_is_true(shell, words, end):
    latex = shell.text(f"sum {words} --latex")
    assert r"\sum_{j=1}" in latex
    assert end in latex


def test_a_rate(shell):
    assert "exactly when $a > " in shell.text("rate EEP05:thm6-emp beta=m^-a --latex")
    assert "order $1/m$" in shell.text("rate 3/m --latex")
    assert "(if $k < m$)" in shell.text("rate knn() --via EEP05:thm2 --latex")


@pytest.mark.parametrize("line", ["eval 1/m", "rate 1/m", "sum 1/m", "show EEP05:thm2"])
def test_options_that_do_not_go_together(shell, line):
    assert "needs --latex" in shell.refusal(f"{line} --style icml")
    assert "style cannot be" in shell.refusal(f"{line} --latex --style icmll")
    if not line.startswith("show"):
        assert "--latex or --json" in shell.refusal(f"{line} --latex --json")


def test_the_output_goes_into_a_column(shell, tmp_path):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is missing (Debian: texlive-latex-recommended)")
    lines = [
        f"eval {BAGGED}", f"rate {BAGGED}", "eval knn(k=2) m=100 delta=0.05", "sum m^3 --draws n",
        "show EEP05:thm17-loo-bagging", "eval sqrt(2) --digits 200",
    ]  # fmt: skip
    body = "\n".join(shell.text(f"{line} --latex --style icml") for line in lines)
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\textwidth=234.87pt"
    source = f"{start}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
