"""Figures as a paper has them: their size and type, legends, panels, comparisons and PGF."""

import re
import shutil
import subprocess
import zlib

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import symbound as sb
from symbound.render import grids
from symbound.render.comparison import NO_RANKING, Comparison, Contender
from symbound.render.documents.report_figure import figure_of
from symbound.render.explanation import UNREVIEWED
from symbound.render.styles import STYLES

SIZES = {"m": (10, 10**9), "points": 25}
KNOWN = {"M": 1, "B": 1, "sigma": 1, "kappa": 1, "delta": 0.05}
THM2 = sb.theorem("EEP05:thm2")


@pytest.fixture(scope="module")
def derived():
    base = sb.tikhonov(lam=0.1, objective="mean")
    every = {"Tikhonov": base, "Bagged": sb.bagging(base, T="m"), "Free": sb.bagging(base)}
    return {label: sb.derive(each) for label, each in every.items()}


@pytest.fixture(scope="module")
def rivals(derived):
    return sb.compare(derived, error="emp", W=1, **KNOWN)


def measured(pdf):
    """The width and height in TeX's points, and the least size of type."""
    box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", pdf)
    streams = re.findall(rb"stream\n(.*?)\nendstream", pdf, re.DOTALL)
    drawn = b"".join(zlib.decompress(x) for x in streams if x.startswith(b"x"))
    sizes = list(map(float, re.findall(rb"/F\S+\s+([\d.]+)\s+Tf", drawn)))
    return float(box[1]) * 72.27 / 72, float(box[2]) * 72.27 / 72, min(sizes)


def words(text):
    return " ".join(text.get_text().split())


def legend(ax):
    return list(map(words, ax.get_legend().get_texts()))


def footnote(ax):
    return words(ax.figure.texts[0])


def curves(ax):
    return {line.get_label(): line for line in ax.lines}


def assert_clear(ax):
    """Everything is on the figure, and the legend is over no curve, label or footnote."""
    figure = ax.figure
    figure.draw_without_rendering()
    box = ax.get_legend().get_window_extent()
    texts = [x for each in figure.axes for x in (each.xaxis.label, each.yaxis.label, each.title)]
    others = [
        x.get_window_extent() for x in (*texts, *figure.texts) if words(x) and x.get_visible()
    ]
    for each in (box, *others):
        assert all(figure.bbox.padded(1).contains(*corner) for corner in each.corners())
    assert not any(box.padded(-1).overlaps(each) for each in others)
    for line in (line for each in figure.axes for line in each.lines):
        xs, ys = line.get_transform().transform(line.get_xydata()).T
        dense = np.linspace(xs[0], xs[-1], 500)
        points = zip(dense, np.interp(dense, xs, ys), strict=True)
        assert not any(box.contains(*x) and line.axes.bbox.contains(*x) for x in points)


def test_a_figure_has_its_printed_size_and_fits(style, rivals, tmp_path, typeset_in, caplog):
    with mpl.rc_context({"savefig.bbox": "tight"}):
        ax = sb.plot(
            rivals, **SIZES, T=[10, 1000], panels="T", style=style, path=tmp_path / "f.pdf"
        )
    pdf = (tmp_path / "f.pdf").read_bytes()
    width, _, smallest = measured(pdf)
    assert width == pytest.approx(STYLES[style].width, abs=0.01)
    assert smallest >= 6
    assert b"/Type3" not in pdf
    assert not caplog.records
    assert_clear(ax)
    typeset_in(style, r"\noindent\includegraphics{f.pdf}", frame="")


def test_scripts_in_labels_can_be_read(tmp_path):
    labelled = {sb.Tex(r"$\beta_m \le m^{-1}$, 5\%"): "1/m"}
    style = sb.Style(width="3in", font_size=7)
    ax = sb.plot(labelled, **SIZES, title=sb.Tex("$L_2$"), style=style, path=tmp_path / "f.pdf")
    assert legend(ax) == [r"$\beta_m \leq m^{-1}$, 5%"]
    assert ax.get_title() == "$L_2$"
    assert measured((tmp_path / "f.pdf").read_bytes())[2] >= 6


def test_the_law_has_the_styles_size(tmp_path):
    ax = sb.plot(sb.occupancy(10**9), style="icml", colours=["red"], path=tmp_path / "f.pdf")
    width, _, smallest = measured((tmp_path / "f.pdf").read_bytes())
    assert (round(width, 2), smallest >= 6, ax.lines[0].get_color()) == (234.87, True, "red")
    assert ax.xaxis.label.get_window_extent().x1 <= ax.figure.bbox.x1


@pytest.mark.parametrize(
    ("style", "where"), [("icml", "auto"), ("beamer", "auto"), (None, "right")]
)
def test_many_curves_make_a_figure_higher_only(style, where, bagged, constants):
    ax = sb.plot(bagged, constants, **SIZES, style=style, legend=where)
    width, height = ax.figure.get_size_inches() * 72.27
    assert width == pytest.approx(STYLES[style or "article"].width)
    assert height < STYLES[style or "article"].height
    assert min(text.get_fontsize() for text in ax.get_legend().get_texts()) >= 6
    assert footnote(ax) == UNREVIEWED
    assert_clear(ax)


def test_a_figure_too_high_for_a_frame_says_so():
    with pytest.warns(UserWarning, match="too high"):
        sb.plot(
            {"a very long name, " * 4 + str(n): f"{n + 1}/m" for n in range(20)},
            **SIZES,
            style="beamer",
        )


@pytest.mark.parametrize("where", ["auto", "upper left", "below", "right"])
def test_the_places_of_a_legend(where):
    ax = sb.plot({"one": "1/m", "two": "1/m^2"}, **SIZES, legend=where)
    assert_clear(ax)
    box = ax.get_legend().get_window_extent().transformed(ax.transAxes.inverted())
    assert {
        "auto": 0 < box.x0 < box.x1 < 1 and 0 < box.y0 < box.y1 < 1,
        "upper left": 0 < box.x0 < 0.1 and 0.9 < box.y1 < 1,
        "below": box.y1 < 0,
        "right": box.x0 > 1,
    }[where]


@pytest.mark.parametrize("layout", ["constrained", "none"])
def test_the_users_figure_keeps_its_size(layout, bagged, constants):
    ax = Figure(figsize=(5, 3.5), layout=layout).subplots()
    sb.plot(bagged, constants, **SIZES, error="emp", ax=ax, style="icml", legend="below")
    assert tuple(ax.figure.get_size_inches()) == (5, 3.5)
    assert ax.get_legend().get_title().get_fontsize() >= 6
    assert_clear(ax)


def test_panels_share_a_legend_and_the_users_letters():
    with sb.Notation(m="n", T="B", B="L"):
        subject = {"free": "B/n", "own": sb.Formula("B/n^2").subs(B=3)}
        ax = sb.plot(subject, n=(1, 100), B=[10, 1000], panels="B", style="icml")
    first, second = ax.figure.axes
    assert (first, second.get_legend()) == (ax, None)
    assert [x.get_title() for x in (first, second)] == ["$B = 10$", "$B = 1000$"]
    assert legend(ax) == ["free", "own (if $B = 3$)"]
    assert [x.lines[0].get_ydata()[-1] for x in (first, second)] == pytest.approx([0.1, 10])
    assert first.get_ylim() == second.get_ylim()


def test_a_curve_keeps_its_look_where_another_is_missing():
    thm17 = sb.theorem("EEP05:thm17-emp").subs(gamma="1/m", B=1, M=1, W=1, delta=0.05, T=9)
    ax = sb.plot({"sub": thm17, "flat": "1/m"}, m=(10, 100), p=[5, 1000], panels="p")
    first, second = map(curves, ax.figure.axes)
    assert (list(first), list(second)) == (["sub", "flat"], ["flat"])
    for look in ("get_color", "get_marker"):
        sub, flat, again = (getattr(x, look)() for x in (*first.values(), second["flat"]))
        assert sub != flat == again


def test_a_panel_for_each_kind():
    subject = [THM2, sb.theorem("EEP05:thm6-emp"), sb.theorem("EEP05:thm6-loo")]
    panels = sb.plot(subject, beta="1/m", M=1, delta=0.05, **SIZES, panels="kind").figure.axes
    found = {words(ax.title): len(ax.lines) for ax in panels}
    assert found == {"Leave-one-out error, retrained": 2, "Training error": 1}


def test_colours():
    def colours(**options):
        ax = sb.plot({"a": "c/m", "b": THM2}, beta=1, M=1, delta=0.1, c=[1, 2], **SIZES, **options)
        return {label: to_hex(line.get_color()) for label, line in curves(ax).items()}

    red, blue = "#ff0000", "#0000ff"
    assert list(colours(colours=["red", (0, 0, 1)]).values()) == [red, blue, red]
    by_label = colours(colors={"a": "red", "a, c = 2": "blue"})
    assert (by_label["a, c = 1"], by_label["a, c = 2"]) == (red, blue)
    assert by_label["b"] not in (red, blue)
    assert list(colours(colours="Dark2").values()) == ["#1b9e77", "#d95f02", "#7570b3"]
    greys = sorted(colours(colours="Greys").values())
    assert "#000000" == greys[0] < greys[1] < greys[2] < "#c8c8c8"


def test_without_a_legend_no_caveat_is_lost(bagged, constants):
    subject = {"rough": sb.Formula("3/m", "approximate"), "mean": bagged["HRS16:thm2.2"]}
    subject |= {"held": THM2.subs(m=100, beta="1/m"), "ours": bagged["symbound:joint-emp"]}
    ax = sb.plot(subject, constants, **SIZES, legend=False, notes=False)
    assert ax.get_legend() is None
    said = "rough: approximate. mean: in expectation, seed mean. held: if $m = 100$."
    assert footnote(ax) == said
    assert ax.get_ylabel().replace("\n", " ") == "bound on the gap, or value"
    own = sb.plot(subject, constants, **SIZES, legend="none", ax=Figure().subplots())
    assert words(own.get_legend().get_title()) == f"{said} {UNREVIEWED}"


def test_an_algorithms_curve_is_its_least_bound(rivals):
    ax = sb.plot(rivals, **SIZES, T=100, envelope=True)
    xs, ys = curves(ax)["Tikhonov"].get_data()
    bounds = rivals.contenders[0].results
    table = np.array([[bound.evaluate(m=int(x)) for x in xs[::12]] for bound in bounds])
    np.testing.assert_allclose(ys[::12], table.min(axis=0), rtol=1e-9)
    first, *_, last = (bounds[n].readers_name.partition(" [")[0] for n in table.argmin(axis=0))
    assert legend(ax)[:2] == [
        "Against the training error, from [symbound]",
        f"Tikhonov: {first}, then {last}",
    ]
    assert footnote(ax) == f"{NO_RANKING} {UNREVIEWED}"
    *each, envelope = (line.get_ydata() for line in ax.lines)
    assert (len(each), list(envelope)) == (3, list(np.min(each, axis=0)))


def test_what_a_comparison_leaves_out_is_said(derived):
    lacking = sb.compare(derived, error="emp", **KNOWN)
    assert "that need $W$ were left out" in footnote(sb.plot(lacking, **SIZES, T=10))
    assert footnote(sb.plot(lacking, **SIZES, T=10, notes=False)) == ""
    with pytest.raises(sb.EvaluationError, match="not bound"):
        sb.plot(sb.compare(derived), **SIZES)
    every = {"All": derived["Tikhonov"], "Big": sb.subbagging(derived["Tikhonov"].algorithm, p=500)}
    ax = sb.plot(sb.compare(every, error="emp", W=1, T=9, **KNOWN), m=(10, 100), points=5)
    assert "No bound for Big has a value here." in footnote(ax)


def test_the_limit_counts_drawn_curves(rivals):
    assert len(rivals.results) * 4 > 60
    assert len(sb.plot(rivals, m=(10, 100), points=3, T=[1, 2, 3, 4]).lines) == 6


def test_one_theorem_is_named_once_and_twins_stay_visible():
    twins = {"a": sb.knn(k=1), "b": sb.knn(k=1), "c": sb.knn(k=100)}
    ax = sb.plot(sb.compare(twins, via="EEP05:thm2", delta=0.05), m=(100, 10**6))
    assert legend(ax)[0].endswith(", by Thm. 2, eq. 1 [EEP05]")
    assert legend(ax)[1:] == list(twins)
    under, over, apart = ax.lines
    assert under.get_linewidth() >= over.get_linewidth() + 1 == apart.get_linewidth() + 1
    assert np.abs(np.subtract.outer(under.get_markevery(), over.get_markevery())).min() > 10


def test_stabilities_are_compared(derived):
    ax = sb.plot(sb.compare(derived, stability="uniform", **KNOWN), **SIZES)
    assert ax.get_ylabel() == "bound on the stability"
    assert curves(ax)["Tikhonov"].get_ydata()[0] == pytest.approx(1)  # 1/(lam*m)


@pytest.mark.parametrize(("name", "expected"), [("x", 100 / 3), ("m", 34)])
def test_a_crossing_belongs_to_the_bounds_that_are_least_there(name, expected):
    def contender(label, *texts):
        return Contender((label,), tuple(sb.Formula(x.replace("x", name)) for x in texts))

    # With two points, the bound that crosses is the least at neither.
    rivals = Comparison((contender("A", "500", "10000/x", "10^6/x^2"), contender("B", "300")))
    ax = sb.plot(rivals, {name: (1, 10**4)}, points=2, crossings=True)
    ((x, y),) = curves(ax)["crossing"].get_xydata()
    assert (x, y) == pytest.approx((expected, 10000 / expected), rel=1e-6)


def test_a_pgf_file_needs_only_its_package(rivals, awkward_labels, tmp_path, run_tex):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is missing")
    labels = [*awkward_labels, '"ą"', sb.Tex(r"$x^2$ 5\%")]
    subject = {label: f"{n}/m" for n, label in enumerate(labels, start=1)}
    for name in "ab":
        ax = sb.plot(subject, **SIZES, style="icml", path=tmp_path / f"{name}.pgf")
    assert (tmp_path / "a.pgf").read_bytes() == (tmp_path / "b.pgf").read_bytes()
    assert legend(ax)[:4] == awkward_labels[:4]
    sb.plot(rivals, **SIZES, T=10, path=tmp_path / "b.pgf")
    body = r"\setbox0\hbox{\input{a.pgf}}\typeout{wide \the\wd0}\box0 \noindent\input{b.pgf}"
    preamble = r"\documentclass{article}\usepackage{pgf}"
    (tmp_path / "p.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    log = run_tex("pdflatex", "p.tex")
    assert float(re.search(r"wide ([\d.]+)pt", log)[1]) == pytest.approx(234.87, abs=0.01)
    text = subprocess.check_output(["pdftotext", tmp_path / "p.pdf", "-"], text=True)
    assert all(x in text for x in (r"\input{missing}", "95%", "=1+1", "Tikhonov"))


def test_pgf_without_pdflatex(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(sb.SymboundError, match="needs pdflatex"):
        sb.plot("1/m", **SIZES, path=tmp_path / "a.pgf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "icmll"}, "Did you mean icml"),
        ({"legend": "bellow"}, "Did you mean below"),
        ({"legend": "center"}, "free of curves"),
        ({"panels": "m"}, "list of values"),
        ({"panels": "c", "c": range(1, 14)}, "12 panels"),
        ({"panels": "c", "c": [1, 2], "ax": Figure().subplots()}, "new figure"),
        ({"colours": "viridiss"}, "no colour or colormap"),
        ({"colours": []}, "must be a list"),
        ({"colours": {"cc/m": "red"}}, "no curve has the label"),
        ({"colours": "red", "colors": "red"}, "not both"),
        ({"title": sb.Tex(r"$\nosuch$")}, "cannot set"),
        ({"title": sb.Tex(r"\emph{a}")}, "between dollars"),
    ],
)
def test_bad_options_are_named(options, message, tmp_path):
    with pytest.raises(sb.SymboundError, match=message):
        sb.plot("c/m", **{**SIZES, "c": 1, **options}, path=tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())


def test_a_reports_figure(bagged, constants, derived):
    pdf, caption = figure_of(list(bagged), grids.split(constants)[0], {}, STYLES["article"])
    width, height, smallest = measured(pdf)
    assert (round(width), height <= 0.56 * 550, smallest >= 6) == (345, True, True)
    assert "in one panel" in caption
    lacking = sb.compare(derived, error="emp", T=10, **KNOWN)
    pdf, caption = figure_of(lacking, {}, {}, STYLES["icml"])
    assert round(measured(pdf)[0]) == 235
    assert re.fullmatch("Each algorithm's least .* need `W` were left out.*", caption)
    assert figure_of(sb.compare(derived), {}, {}, STYLES["icml"]) is None
