import csv
import os
import re
import shutil

import pytest

import symbound as sb
from symbound.render.documents.report import names_to_bind
from symbound.render.steps import derivation_latex

BASE = "stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove)"


@pytest.fixture
def without_pdflatex(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        yield patch


def test_the_main_report(bagged, constants, tmp_path, run_tex):
    written = sb.report(bagged, tmp_path, constants)
    names = {"report.tex", "formulas.tex", "values.tex", "values.csv", "figure.pdf"}
    names |= {"references.bib", *(["report.pdf"] if shutil.which("pdflatex") else [])}
    assert {path.name for path in written} == set(os.listdir(tmp_path)) == names
    text = (tmp_path / "report.tex").read_text()
    for bound in bagged:
        assert rf"\textbf{{{bound.label}.}}" in text
        assert all(step.heading in text for step in bound.steps if step.fact and step.depth)
    assert text.count("The data are drawn i.i.d.") == text.count("they are false") == 1
    assert "`" not in text
    cited = set(re.findall(r"\\cite\[.*?\]\{(\w+)\}", text))
    assert cited <= set(re.findall(r"\\bibitem\[.*?\]\{(\w+)\}", text))
    values = sb.table(bagged, constants, m="10..1e9").csv()
    assert (tmp_path / "values.csv").read_text() == values
    run_tex("pdflatex", "report.tex")


@pytest.mark.parametrize(
    ("algorithm", "words"),
    [
        ("knn(k=3)", "bind delta."),
        ("subbagging(tikhonov(objective=mean))", "bind B, delta, kappa, lam, M, p, sigma, T and W"),
        ("least_squares(objective=mean)", "Derivations"),
        ("sgd(objective=convex)", "averaged over the seed"),
        (f"bagging(bagging({BASE}, T=T1))", "base of the base"),
        ("arbitrary()", "Why no bound applies"),
    ],
)
def test_reports_of_formulas_alone(algorithm, words, tmp_path, without_pdflatex, run_tex):
    written = sb.report(sb.derive(algorithm), tmp_path)
    assert {path.name for path in written} <= {"report.tex", "formulas.tex", "references.bib"}
    assert words in written[0].read_text()
    without_pdflatex.undo()
    run_tex("pdflatex", "report.tex")


@pytest.mark.parametrize(
    ("bindings", "points"),
    [
        ({"m": 100, "delta": 0.1}, 1),
        ({"m": 100, "delta": "1e-4..0.1"}, 4),
        ({"m": "3,30", "delta": "0.1,0.2"}, 4),
    ],
)
def test_other_grids(bindings, points, tmp_path, without_pdflatex):
    found = sb.derive("knn(k=3)")
    assert (list(names_to_bind(found)), names_to_bind(found, bindings)) == ([("delta",)], {})
    assert tmp_path / "figure.pdf" in sb.report(found, tmp_path, bindings)
    assert len((tmp_path / "values.csv").read_text().splitlines()) == 1 + points * len(found)


def test_bad_bindings_write_nothing(bagged, tmp_path):
    for bindings in ({"delta": 2}, {"detla": 0.1}):
        with pytest.raises(sb.SymboundError, match="delta"):
            sb.report(bagged, tmp_path / "out", bindings)
    assert not os.listdir(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for pdflatex is a shell script")
def test_a_failure_of_pdflatex_keeps_the_source(tmp_path, monkeypatch):
    program = tmp_path / "pdflatex"
    program.write_text('#!/bin/sh\necho "! No luck with $1"\nexit 1\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(sb.SymboundError, match="No luck with -no-shell-escape"):
        sb.report(sb.derive("knn(k=3)"), tmp_path / "out")
    assert {"report.tex", "report.log"} <= set(os.listdir(tmp_path / "out"))


def test_every_theorem_and_derivation_can_be_pasted(bagged, typeset):
    formulas = [*sb.catalogue, *bagged, bagged["EEP05:thm9"].approximate(), sb.bagging_sum("1/m")]
    fragments = list(map(derivation_latex, formulas))
    assert "not a guarantee" in fragments[-2]
    typeset(*fragments)


def test_the_bounds_that_have_values_are_shown(bagged, constants, tmp_path, without_pdflatex):
    del constants["W"]
    waiting = {bound.label for bound in bagged if "W" in bound.free_names}
    assert tmp_path / "figure.pdf" in sb.report(bagged, tmp_path, constants)
    with (tmp_path / "values.csv").open() as file:
        shown = {record["bound"] for record in csv.DictReader(file)}
    assert shown == {bound.label for bound in bagged} - waiting
    (named,) = re.findall(r"For values of (.*), bind W\.", (tmp_path / "report.tex").read_text())
    assert set(re.split(", | and ", named)) == waiting
