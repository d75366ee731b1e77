import csv
import math
import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from decimal import ROUND_CEILING, Context

import pytest

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS
from symbound.render.comparison import NO_RANKING
from symbound.render.documents.report import answer_text, names_to_bind
from symbound.render.headlines import headlines
from symbound.render.steps import derivation_latex
from symbound.render.styles import STYLES

BASE = "stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove)"
RIDGE = "tikhonov(lam=0.1, objective=mean)"
RIVALS = {
    "Tikhonov": RIDGE,
    "Bagged": f"bagging({RIDGE}, T=m)",
    "Subbagged": f"subbagging({RIDGE}, p=sqrt(m), T=m)",
    "Disjoint": f"disjoint_bagging({RIDGE}, p=sqrt(m))",
}
ONES = {"M": 1, "B": 1, "W": 1, "sigma": 1, "kappa": 1, "delta": 0.05}

FIGURE_OF = "symbound.render.documents.report.figure_of"
PDFLATEX, PDFTOTEXT, ENVIRON = shutil.which("pdflatex"), shutil.which("pdftotext"), {**os.environ}

needs_a_pdf = pytest.mark.skipif(not (PDFLATEX and PDFTOTEXT), reason="needs TeX and Poppler")


@pytest.fixture
def without_pdflatex(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        yield patch


@pytest.fixture
def without_figure(monkeypatch):
    monkeypatch.setattr(FIGURE_OF, lambda *_: None)


def words_of(folder):
    return re.sub(r"\{([][])\}|\\allowbreak\{\}", r"\1", (folder / "report.tex").read_text())


def source(subject, folder, at=None, **options):
    """The body of report.tex and its appendix."""
    sb.report(subject, folder, at, **options)
    body, _, appendix = words_of(folder).partition(r"\appendix")
    return body, appendix


def squeezed(text):
    return re.sub(r"[\s-]", "", text)


def first_page(folder):
    """Its text; one pass of TeX is enough, and quicker than a report's two."""
    command = [PDFLATEX, "-no-shell-escape", "-interaction=nonstopmode", "report.tex"]
    log = subprocess.check_output(command, cwd=folder, text=True, errors="replace", env=ENVIRON)
    assert not re.findall("Overfull.*|Float too large.*", log)
    command = [PDFTOTEXT, "-raw", "-l", "1", folder / "report.pdf", "-"]
    return squeezed(subprocess.check_output(command, text=True))


def rounded_up(value):
    """Three digits of a float that may be one step above the truth."""
    return Context(3, ROUND_CEILING).create_decimal(repr(value * (1 - 1e-13)))


def figures_after(name, page):
    """The value and the sample size that stand under a bound's name, and the rest of the page."""
    said = re.search(
        re.escape(squeezed(name))
        + r"(?:,if.*?)?Value([\d.]+)(?:×10(−?\d+?))?(\(vacuous\))?;order.*?"
        r"(?:atmost[\d./]+fromm=(\d+)[.;]|doesnotstay)",
        page,
    )
    assert said, (name, page)
    value = float(f"{said[1]}e{(said[2] or '0').replace('−', '-')}")
    return value, bool(said[3]), said[4] and int(said[4]), page[said.end() :]


def check_figures(name, bound, page, at, gap=0.1):
    value, is_vacuous, size, rest = figures_after(name, page)
    at = {x: y for x, y in at.items() if x in bound.names}
    assert value == float(rounded_up(bound.evaluate(at, m=10**4)))
    assert is_vacuous == (value >= 1)
    if size is None:
        assert bound.evaluate(at, m=10**12) > gap
    else:
        assert bound.evaluate(at, m=size) <= gap * (1 + 1e-15)
        with suppress(sb.AssumptionError):
            assert bound.evaluate(at, m=size - 1) > gap
    return rest


def leading(found, at):
    """For each error, the least of the source papers' bounds and the least of all."""
    for error in ("emp", "loo"):
        if not (seen := {x.predictor for x in found if x.error == error}):
            continue
        predictor = "trained" if "trained" in seen else "seed_mean"
        best = found.best(at, error=error, predictor=predictor, m=10**4)
        papers = [
            x
            for x in found
            if x.kind == best.kind and x.id.startswith(("EEP05", "PRMR02")) and not x.via
        ]
        values = {
            x: x.subs({n: at[n] for n in at if n in x.names}).evaluate(m=10**4) for x in papers
        }
        yield from dict.fromkeys([min(papers, key=values.get, default=best), best])


@needs_a_pdf
@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_first_page_has_the_answer(name, tmp_path, without_pdflatex, without_figure):
    arguments = {
        "stable": "c/m, notion=uniform, of=loss, perturbation=replace",
        "sgd": "objective=convex",
        **dict.fromkeys(["least_squares", "svm", "svr", "tikhonov"], "objective=mean"),
    }.get(name, "tikhonov(objective=mean)" if name.endswith("bagging") else "")
    found = sb.derive(f"{name}({arguments})")
    sb.report(found, tmp_path / "letters")
    letters = first_page(tmp_path / "letters")
    if not len(found):
        assert "Whynoboundapplies" in letters
        return
    names = [x.bound.readers_name for x in headlines(found).every]
    assert names
    assert all(squeezed(each) in letters for each in names)
    assert letters.count("Rgen−") >= letters.count("Order") == len(names)

    special = {"delta": 0.05, "T": 100, "p": 100, "draws": 100, "epsilon": 0.001, "step": 0.01}
    special |= {"Y": 0.25, "max_weight": 0.01, "lam": 4 if name == "least_squares" else 1}
    at = {x: special.get(x, 1) for bound in found for x in bound.free_names - {"m"}}
    sb.report(found, tmp_path / "values", at, gap=0.1)
    page = first_page(tmp_path / "values")
    assert "evaluatedatm=10000,δ=0.05" in page
    for bound in leading(found, at):
        page = check_figures(bound.readers_name, bound, page, at)


def test_the_answer_against_arithmetic(tmp_path, without_pdflatex):
    found = sb.derive("knn(k=1)", sources="EEP05")
    body, _ = source(found, tmp_path, delta=0.05, gap=0.05)
    # Theorem 2 is sqrt(7/(2*m*delta)) here, which is sqrt(70/m).
    assert math.sqrt(70 / 10**4) == pytest.approx(0.0837, abs=5e-5)
    assert r"Value $0.0837$; order $1/\sqrt{m}$; at most 0.05 from $m = 28000$." in body
    assert "value 0.0837; order 1/sqrt(m)" in answer_text(found, {"delta": 0.05})
    assert "from m = 28000" in answer_text(found, {"delta": 0.05}, 0.05)


@pytest.mark.parametrize(
    ("at", "size", "value"),
    [
        ({"m": "10..1e40"}, 10000, "0.0837"),
        ({"m": "70..700"}, 700, "0.317"),
        ({"m": "28000..1e9"}, 28000, "0.0500"),
        ({"m": [70, 7000, 700000]}, 7000, "0.100"),
        ({"m": 280}, 280, "0.500"),
        ({"m": 280, "delta": "0.2,0.05"}, 280, "0.250"),
    ],
)
def test_the_point_is_stated(at, size, value, tmp_path, without_pdflatex, without_figure):
    body, _ = source(sb.derive("knn(k=1)", sources="EEP05"), tmp_path, {"delta": 0.05} | at)
    assert f"evaluated at $m = {size}$, $\\delta = " in body
    assert f"Value ${value}$" in body


def test_the_point_moves_to_where_the_bounds_hold(tmp_path, without_pdflatex, without_figure):
    found = sb.derive(f"subbagging({BASE}, p=15000, T=m)", sources="EEP05")
    body, _ = source(found, tmp_path, c=1, B=1, M=1, W=1, delta=0.05, m="1e3..5e4")
    assert "evaluated at $m = 20000$" in body


def test_the_best_is_the_least_at_the_stated_point(tmp_path, without_pdflatex, without_figure):
    found, at = sb.derive(RIDGE), {x: ONES[x] for x in ONES.keys() - "W"}
    best = {m: found.best(at, error="emp", m=m).readers_name for m in (10, 10**4)}
    assert len(set(best.values())) == 2
    for size, sizes in ((10, "4..10"), (10**4, "4..1e5")):
        assert f"Best: {best[size]}" in source(found, tmp_path, at, m=sizes)[0]


def test_another_letter_for_the_size_grows_with_it(tmp_path, without_pdflatex, without_figure):
    found, at = sb.derive(f"bagging({RIDGE})", sources=["EEP05", "PRMR02"]), ONES
    figures = [
        re.findall("Value .*", source(found, tmp_path, at | more)[0])
        for more in ({"m": 900, "T": "m"}, {"m": "n", "T": "n", "n": 900})
    ]
    assert figures[0]
    assert [x.replace("{m}", "{n}") for x in figures[0]] == figures[1]


def test_the_body_keeps_to_the_answer(
    bagged, constants, tmp_path, without_pdflatex, without_figure
):
    body, appendix = source(bagged, tmp_path, constants)
    first = list(leading(bagged, constants))
    assert len(first) == 4
    assert not re.search(r"\b(EEP05|symbound|BE02):", body)
    for bound in bagged:
        derived = rf"\textbf{{{bound.readers_name}.}}"
        is_other = bound not in first and not bound.id.startswith("symbound:")
        assert (derived in body, derived in appendix) == (bound in first, is_other)
        named = rf"{bound.readers_name}: \texttt{{{bound.label}}}"
        assert (named in appendix) == (bound in first or is_other)
        assert bound.label in (tmp_path / "values.csv").read_text()
    errata = {x.key: x for bound in bagged for each in bound.theorems for x in each.errata}
    assert (body + appendix).count("Printed:") >= len(errata)
    assert (body.count("they are false"), appendix.count("they are false")) == (1, 0)
    assert (body.count("in eq. 25 (page"), appendix.count("in eq. 25 (page")) == (0, 1)


@pytest.mark.parametrize("is_comparison", [False, True])
def test_each_derivation_names_its_own_steps(is_comparison, bagged, tmp_path, without_pdflatex):
    subject = sb.compare(RIVALS) if is_comparison else bagged
    text = "".join(source(subject, tmp_path))
    steps = re.findall(r"\\item \[(\d+)\.\] \\emph\{(.*?)\}:", text)
    assert [int(number) for number, _ in steps] == list(range(1, len(steps) + 1))
    told = []
    for name, numbers in re.findall(r"\\textbf\{(.*)\.\}\nApply .* to steps? ([-\d, and]+)", text):
        runs = [[*map(int, x.split("--"))] for x in re.findall(r"[\d-]+", numbers)]
        told.append((name, sorted(steps[n - 1][1] for x in runs for n in range(x[0], x[-1] + 1))))
    expected = []
    for bound in subject.results if is_comparison else subject:
        ids = [step.theorem and step.theorem.id for step in bound.steps]
        before = dict.fromkeys(bound.steps[: ids.index(bound.id)])
        names = (step.theorem.readers_name if step.theorem else "Given" for step in before)
        expected.append((bound.readers_name, sorted(names)))
    published = [each for each in expected if "[symbound]" not in each[0]]
    assert Counter(map(str, published)) < Counter(map(str, told)) <= Counter(map(str, expected))


@needs_a_pdf
def test_a_comparison(tmp_path, without_pdflatex, without_figure):
    rivals = sb.compare(RIVALS, error="emp", **ONES)
    body, appendix = source(rivals, tmp_path)
    page = first_page(tmp_path)
    for label, algorithm in RIVALS.items():
        found = sb.derive(algorithm)
        at = {x: y for x, y in ONES.items() if any(x in bound.names for bound in found)}
        page = page[page.index(f"{label}:{algorithm.partition('(')[0]}(") :]
        best = found.best(at, error="emp", m=10**4)
        page = check_figures(best.readers_name, best, page, at)
        section = body.split(rf"\subsection{{{label}}}")[1].split("section{")[0]
        for size in (10, 30, 100, 10**9):
            assert rf"\textbf{{{found.best(at, error='emp', m=size).readers_name}.}}" in section
    assert (body + appendix).count(NO_RANKING) == 1
    assert squeezed(NO_RANKING) in page
    assert (tmp_path / "values.csv").read_text() == sb.table(rivals, m="10..1e9").csv()
    assert NO_RANKING in (tmp_path / "values.tex").read_text()
    keys = re.findall(r"@\w+\{(\w+),", (tmp_path / "references.bib").read_text())
    assert sorted(keys) == sorted(set(re.findall(r"\\cite\[.*?\]\{(\w+)\}", body + appendix)))


def test_a_size_bound_earlier_stays_a_letter(bagged, constants, tmp_path, without_pdflatex):
    text = "".join(source(bagged.subs(constants, m=500), tmp_path))
    assert "evaluated at $m = 500$" in text
    assert not re.search(r"\d{30}", text.partition("% symbound wrote")[0])


def test_a_comparison_of_stabilities(tmp_path, without_pdflatex, without_figure):
    given = "stable(3/m, notion=uniform, of=loss, perturbation=replace)"
    rivals = sb.compare([RIDGE, given], stability="uniform", B=1, sigma=1, kappa=1)
    body, _ = source(rivals, tmp_path)
    assert re.findall("Value .*", body) == [
        rf"Value ${value}$; order $1/m$." for value in ("0.00100", "0.000300")
    ]
    assert "Take step" in body
    assert "on the gap" not in body
    with pytest.raises(sb.InputError, match="no sample size"):
        sb.report(rivals, tmp_path, gap=0.1)


def test_algorithms_that_have_no_value(tmp_path, without_pdflatex, without_figure):
    algorithms = {"a": RIDGE, "b": "tikhonov(objective=mean)", "c": f"subbagging({RIDGE})"}
    rivals = sb.compare(algorithms, via="EEP05:thm12", M=1, B=1, sigma=1, kappa=1, delta=0.05)
    at = {"m": 100, "p": 200}
    body, _ = source(rivals, tmp_path, at)
    assert names_to_bind(rivals, at) == {("lam",): ["b"]}
    assert all(x in body for x in ("Value $", "for a value, bind lam.", "No bound holds here"))
    assert body.count(NO_RANKING) == 1


def test_a_comparison_has_a_figure(tmp_path, without_pdflatex):
    rivals = sb.compare({"1-NN": "knn(k=1)", "9-NN": "knn(k=9)"}, delta=0.05)
    assert tmp_path / "figure.pdf" in sb.report(rivals, tmp_path, style="icml")
    box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (tmp_path / "figure.pdf").read_bytes())
    assert float(box[1]) == pytest.approx(3.25 * 72, abs=0.1)


@needs_a_pdf
def test_every_style(style, bagged, constants, tmp_path, without_pdflatex):
    venue = STYLES[style]
    if style != "icml":  # figures are slow, and the narrowest line is the hardest
        without_pdflatex.setattr(FIGURE_OF, lambda *_: None)
    with sb.Notation(m="n", delta="eta", T="B", B="L"):
        algorithms = {x: re.sub(r"\bm\b", "n", y) for x, y in RIVALS.items()}
        ones = {{"B": "L", "delta": "eta"}.get(x, x): y for x, y in ONES.items()}
        rivals = sb.compare(algorithms, sources=["EEP05", "PRMR02"], **ones)
        sb.report(rivals, tmp_path / "rivals", style=style)
        values = sb.table(rivals, n="10..1e9", style=style).latex()
    assert (tmp_path / "rivals/values.tex").read_text() == values
    assert "at most 0.1 from $n = " in words_of(tmp_path / "rivals")
    sb.report(bagged, tmp_path / "one", constants, m=[100, 10**6], style=style)
    formulas = sb.table(bagged, style=style).latex()
    assert (tmp_path / "one/formulas.tex").read_text() == formulas
    for folder in (tmp_path / "rivals", tmp_path / "one"):
        probe = r"\makeatletter\typeout{SIZES \the\linewidth,\f@size}\end{document}"
        text = (folder / "report.tex").read_text().replace(r"\end{document}", probe)
        (folder / "report.tex").write_text(text)
        assert first_page(folder).count("Value") == 4 + 1  # and the note on rounding
        log = (folder / "report.log").read_text(errors="replace")
        sizes = re.search(r"SIZES ([\d.]+)pt,([\d.]+)", log).groups()
        assert [*map(float, sizes)] == pytest.approx([venue.width, venue.font_size], abs=0.01)


@pytest.mark.parametrize("style", [sb.Style(200, 10), sb.Style(700, 24), sb.Style(2000, 7)])
def test_awkward_labels_and_pages(style, awkward_labels, tmp_path, without_pdflatex, run_tex):
    labels = [x for x in awkward_labels if "\n" not in x]
    sb.report(sb.compare(dict.fromkeys(labels, "knn(k=1)"), sources="EEP05"), tmp_path, style=style)
    without_pdflatex.undo()
    run_tex("pdflatex", "report.tex")


def test_the_main_report(bagged, constants, tmp_path, run_tex):
    written = sb.report(bagged, tmp_path, constants)
    names = {"report.tex", "formulas.tex", "values.tex", "values.csv", "figure.pdf"}
    names |= {"references.bib", *(["report.pdf"] if shutil.which("pdflatex") else [])}
    assert {path.name for path in written} == set(os.listdir(tmp_path)) == names
    text = words_of(tmp_path)
    for bound in (each for each in bagged if not each.id.startswith("symbound:")):
        assert rf"\textbf{{{bound.readers_name}.}}" in text
        assert all(each.readers_name in text for each in bound.theorems)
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
    for found in (bagged, sb.derive("arbitrary()"), sb.compare(["knn(k=1)", "knn(k=3)"])):
        for bindings in ({"delta": 2}, {"detla": 0.1}, {"detla": [0.1, 0.2]}):
            with pytest.raises(sb.SymboundError, match="delta"):
                sb.report(found, tmp_path / "out", bindings)
    for option, value in (("gap", -1), ("style", "icmll")):
        with pytest.raises(sb.InputError, match=option):
            sb.report(bagged, tmp_path / "out", **{option: value})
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
    assert set(re.split(", | and ", named)) == {x for x in waiting if "symbound:" not in x}
