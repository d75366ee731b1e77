"""A document says once that symbound's own theorems and errata are unreviewed, if it cites any."""

import re
import shutil
import subprocess

import pytest
from matplotlib.figure import Figure

import symbound as sb
from symbound.render.explanation import UNREVIEWED

OURS, THEIRS = sb.theorem("symbound:cantelli"), sb.theorem("BE02:thm12")
AT = {"beta": "1/m", "M": 1, "delta": 0.05, "m": "10..1e3"}


def times(text):
    return " ".join(text.split()).count(UNREVIEWED)


def test_the_sentence():
    assert "model-written and unreviewed" in UNREVIEWED


@pytest.mark.parametrize("format", ["text", "latex"])
def test_explanations(format, bagged):
    assert times(bagged.explain(format)) == 1
    assert sb.derive("arbitrary()").explain(format) == ""
    for each in (*sb.catalogue, *bagged):
        text = each.explain(format)
        cites = re.search(r"symbound:\w", text) or any(x.errata for x in each.theorems)
        assert times(text) == bool(cites), text


def test_tables_and_notebooks(bagged):
    for subject, expected in (([OURS, THEIRS, OURS.subs(M=1)], 1), (THEIRS, 0), ("1/m", 0)):
        table = sb.table(subject)
        shown = [table.text(width=30), table.latex(), table.markdown(), table._repr_markdown_()]
        assert list(map(times, shown)) == [expected] * 4
        assert times(table.csv()) == 0
    shown = [bagged._repr_markdown_(), OURS._repr_latex_(), THEIRS._repr_latex_()]
    assert list(map(times, shown)) == [1, 1, 0]


def test_a_users_own_erratum_is_not_ours():
    erratum = sb.Erratum("slip", "`1/m`.", "It is `2/m`.")
    mine = sb.Theorem(
        "me:thm1", premises=THEIRS.premises, conclusion=THEIRS.conclusion, errata=[erratum]
    )
    shipped = next(x for theorem in sb.catalogue for x in theorem.errata)
    shown = [sb.latex(erratum), mine.explain(), mine.explain("latex"), sb.latex(shipped)]
    assert list(map(times, shown)) == [0, 0, 0, 1]


def test_figures():
    axes = Figure().subplots(3)
    for ax, theorem in zip([*axes, axes[1]], [THEIRS, OURS, OURS, THEIRS], strict=True):
        sb.plot(theorem, AT, ax=ax, points=9)
    assert [times(ax.get_legend().get_title().get_text()) for ax in axes] == [0, 1, 0]


@pytest.mark.parametrize("algorithm", ["knn(k=1)", "arbitrary()"])
def test_reports(algorithm, tmp_path):
    for path in sb.report(sb.derive(algorithm), tmp_path, delta=0.05):
        if path.name == "report.pdf" and shutil.which("pdftotext"):
            assert times(subprocess.check_output(["pdftotext", path, "-"], text=True)) == 1
        elif path.suffix != ".pdf":
            assert times(path.read_text()) == (path.suffix == ".tex")


def test_a_label_of_the_user_s_does_not_hide_whose_result_it_is():
    ours = {"ours": sb.theorem("symbound:cantelli").subs(beta="1/m", M=1, delta=0.05)}
    assert sb.table(ours).latex().count("model-written") == 1
    assert [times(x.get_text()) for x in sb.plot(ours, m=(10, 100)).figure.texts] == [1]
    assert "Model-written" in ours["ours"].bibtex()
