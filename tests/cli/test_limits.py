"""``--band``, and questions about a lower limit."""

from math import log, pi, sqrt
from pathlib import Path

import pytest

CAVEAT = "limits theorems, not your own learner"
LIMIT = "symbound:limit-memoriser M=1 delta=0.05"


def memoriser(gap, m):
    s = pi / 2 * log(1 / 0.19)
    return gap + (1 - gap) * sqrt(s / (m + 1 + s)) / 2


@pytest.mark.parametrize(
    "line",
    [
        f"eval {LIMIT} beta=10/m m=1000",
        f"eval {LIMIT} beta=10/m m=1000 --json",
        f"rate {LIMIT} beta=10/m",
        f"rate {LIMIT} beta=10/m --latex",
        f"optimize {LIMIT} beta=1/(lam*m) m=1e4 --over lam --plus lam",
        f"table {LIMIT} --no-notes",
        "show symbound:limit-seed",
        "show symbound:limit-seed --latex",
        "list limits",
        'table "knn(k=1)" m=1e4 delta=0.05 --sources EEP05 --band --format csv',
        'compare "knn(k=1)" "knn(k=3)" m=1e4 delta=0.05 --sources EEP05 --band --no-notes',
    ],
)
def test_each_answer_says_what_is_limited(shell, line):
    said = shell.prose(line)
    assert CAVEAT in said
    assert "bound is at most" not in said
    assert "a bound of" not in said


def test_what_a_limit_solves_for_is_necessary(shell):
    size = next(m for m in range(11, 1000) if memoriser(10 / m, m) <= 0.1)
    assert f"m = {size} [necessary to stay" in shell.prose(f"solve {LIMIT} beta=10/m --gap 0.1")
    said = shell.prose(f"solve {LIMIT} beta=c/m m=1000 --gap 0.1 --for c")
    largest = float(said.split("c = ")[1].split()[0])
    assert memoriser((largest - 1e-4) / 1000, 1000) < 0.1 <= memoriser(largest / 1000, 1000)


def test_figures_and_reports_take_the_flag(shell):
    given = '"knn(k=1)" m=100..1e4 delta=0.05 --sources EEP05 --band'
    shell.text(f"plot {given} -o one.svg")
    shell.text(f"compare {given} -o two.svg -o both")
    for name in ("one.svg", "two.svg", "both/report.tex"):
        assert "lower limit" in Path(name).read_text(encoding="utf-8")
    assert "no band" in shell.refusal(f"report {given.replace('0.05', '0.6')} -o none")
    assert not Path("none").exists()


def test_limits_and_last_resorts_are_no_refusals(shell):
    for said in (shell.text("derive knn --rejected"), str(shell.json("derive knn")["rejected"])):
        assert "symbound:sub-gamma" in said
        assert "symbound:limit-" not in said
        assert "symbound:bounded-base" not in said


def test_the_short_answer_is_no_longer_for_a_second_bound(shell):
    lines = shell.text('derive "knn(k=1)" m=1e4 delta=0.05').splitlines()
    assert len(lines) <= 11
    assert "EEP05:thm2" in lines[2]
