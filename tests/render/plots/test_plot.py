import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pytest
import sympy as sp
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import symbound as sb
from symbound.symbols import T, k, m

THM2, THM6, THM17 = map(sb.theorem, ["EEP05:thm2", "EEP05:thm6-loo", "EEP05:thm17-emp"])
STABLE = {"beta": "1/m", "M": 1, "delta": 0.05}
SUBBAGGED = {"gamma": "1/m", "B": 1, "M": 1, "W": 1, "delta": 0.05}


def lines(ax):
    return {line.get_label(): line for line in ax.lines}


def legend(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts()]


def assert_unclipped(ax):
    FigureCanvasAgg(ax.figure).draw()
    box, page = ax.get_legend().get_window_extent(), ax.figure.bbox.padded(1)
    assert page.contains(box.x0, box.y0)
    assert page.contains(box.x1, box.y1)


def test_a_curve_is_the_formula_on_an_integer_grid():
    ax = sb.plot(THM2, STABLE, m=(1, 10**9))
    xs, ys = lines(ax)["Theorem 2, eq. 1 [EEP05]"].get_data()
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert (xs[0], xs[-1]) == (1, 10**9)
    assert np.array_equal(xs, np.unique(xs.round()))
    np.testing.assert_allclose(ys, np.sqrt(70 / xs), rtol=1e-10)
    (shade,) = ax.patches
    assert shade.get_y() == 1
    assert shade.get_y() + shade.get_height() >= ax.get_ylim()[1]


def test_a_parameter_that_fills_an_integer_role_has_an_integer_grid():
    ax = sb.plot(THM17, SUBBAGGED, m=1000, p=10, T="n", n="1..20")
    assert list(ax.lines[0].get_xdata()) == list(range(1, 21))


def test_points_where_an_assumption_fails_are_left_out():
    xs, ys = sb.plot(THM17, SUBBAGGED, T=100, p=100, m="10..1e4").lines[0].get_data()
    assert np.array_equal(np.isnan(ys), xs < 100)
    with pytest.raises(sb.AssumptionError, match="m >= 100"):
        sb.plot(THM17, SUBBAGGED, T=100, p=100, m="10..50")


def test_a_list_gives_a_family_and_a_constant_gives_a_line():
    ax = sb.plot({"root": "c/sqrt(m)", "flat": "0.5"}, m="1..100", c=[1, 2])
    ends = {label: line.get_ydata()[-1] for label, line in lines(ax).items()}
    assert ends == pytest.approx({"root, c = 1": 0.1, "root, c = 2": 0.2, "flat": 0.5})
    assert legend(sb.plot("lam/m", m=[1, 2], lam=[1, 2])) == [r"$\lambda = 1$", r"$\lambda = 2$"]


def test_only_approximate_curves_are_dashed_and_no_envelope_uses_them(bagged, constants):
    rule = bagged["EEP05:thm9"].approximate()
    rows = {"a": bagged["EEP05:thm9"], "b": bagged["EEP05:thm15-loo"], "rule": rule}
    drawn = lines(sb.plot(rows, constants, m="10..1e9", envelope=True, points=20))
    assert [x for x, line in drawn.items() if line.is_dashed()] == ["rule (approximate)"]
    least = np.minimum(drawn["a"].get_ydata(), drawn["b"].get_ydata())
    assert np.array_equal(drawn["lower envelope"].get_ydata(), least)


def test_a_derivation_keeps_its_kinds_apart(bagged, constants):
    ax = sb.plot(bagged, constants, m="10..1e9", envelope=True, points=20)
    usual = [x for x in bagged if (x.guarantee, x.predictor) == ("probability", "trained")]
    papers = {bound.readers_name for bound in usual if bound.id.startswith("EEP05:")}
    curves = [line for line in ax.lines if line.get_label() != "lower envelope"]
    assert papers < {line.get_label() for line in curves} < {bound.readers_name for bound in usual}
    assert len({(line.get_marker(), line.get_fillstyle()) for line in curves}) == len(curves)
    assert len(ax.lines) - len(curves) == len({bound.kind for bound in usual})
    assert_unclipped(ax)


def test_a_legend_fits_the_users_own_axes(bagged, constants):
    ax = Figure(figsize=(5, 3)).subplots()
    ax.plot([10, 100], [1, 1], label="$x^2$")
    assert sb.plot(bagged, constants, m="10..1e9", error="emp", ax=ax, points=20) is ax
    assert legend(ax)[:2] == ["$x^2$", "Against the training error"]
    assert not any("leave-one-out" in label.lower() for label in legend(ax))
    assert_unclipped(ax)


def test_a_second_plot_adds_to_the_first():
    ax = sb.plot({"_first": THM2}, STABLE, m="10..1e3")
    sb.plot({"second": "1/m^2"}, m="10..1e3", ax=ax)
    assert legend(ax)[1:] == ["_first", "second"]
    assert len({line.get_marker() for line in ax.lines}) == 2
    assert ax.get_ylim()[0] < 1e-6 < 2 < ax.get_ylim()[1] < 100


def test_crossings_are_marked():
    ax = sb.plot([THM2, THM6], M=1, m=10**4, beta="5/m", delta=(1e-3, 0.99), crossings=True)
    xs, ys = map(np.array, lines(ax)["crossing"].get_data())
    np.testing.assert_allclose(xs, [0.0173, 0.929], rtol=3e-3)
    np.testing.assert_allclose(ys, np.sqrt(31 / (2e4 * xs)), rtol=1e-9)


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")
def test_labels_are_drawn_as_text(awkward_labels, tmp_path):
    subject = {label: f"{n}/m" for n, label in enumerate(awkward_labels, start=1)}
    ax = sb.plot(subject, m="1..100", title=r"$\nosuch$", path=tmp_path / "a.png")
    assert legend(ax)[:4] == awkward_labels[:4]
    assert len(legend(ax)) == len(awkward_labels)
    assert_unclipped(ax)


def test_measurements_draw_themselves():
    class Measured:
        def draw(self, ax, label):
            ax.plot([10, 100], [0.2, 0.03], "o--", label=label)

    ax = sb.plot({"theory": "3/m", "_trees": Measured()}, m="10..100")
    assert legend(ax) == ["theory", "_trees"]
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines}) == 2
    assert sb.plot(Measured()).get_yscale() == "log"


def test_the_occupancy_law():
    heights = [bar.get_height() for bar in sb.plot(sb.occupancy(5)).patches]
    np.testing.assert_allclose(heights, np.array([5, 300, 1500, 1200, 120]) / 3125)
    xs, ys = sb.plot(sb.occupancy(10**9)).lines[0].get_data()
    assert np.trapezoid(ys, xs) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".png"])
def test_files_repeat_and_leave_no_state(suffix, tmp_path):
    before = dict(dict.items(mpl.rcParams))
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        sb.plot(THM2, STABLE, m="10..1e3", path=path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert not any(x in paths[0].read_bytes() for x in (b"/Type3", b"CreationDate", b"dc:date"))
    assert dict(dict.items(mpl.rcParams)) == before


def test_pyplot_is_never_loaded_yet_jupyter_gets_an_image():
    code = (
        "import sys, symbound as sb; image = sb.plot('1/m', m='1..9')._repr_png_();"
        "assert image[1:4] == b'PNG' and 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"m": 10, "c": 1}, "needs a range"),
        ({"m": "1..9", "c": "1..9"}, "only one"),
        ({"m": "1..9"}, "c is not bound"),
        ({"m": (9, 1), "c": 1}, "smaller number"),
        ({"m": "0..9", "c": 1}, "m >= 1"),
        ({"m": "1..9", "c": 1, "points": 1}, "points"),
        ({"m": "1..9", "c": 1, "path": "a.gif"}, r"\.pdf"),
        ({"m": "1..9", "c": 1, "ax": 3}, "Axes"),
        ({"m": "1..9", "c": range(1, 99)}, "curves"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(sb.SymboundError, match=words):
        sb.plot("c/m", **arguments)


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")
def test_a_tail_that_underflows_keeps_a_readable_axis(tmp_path):
    ax = sb.plot(THM6.tail(), beta="1/m", M=1, epsilon=0.1, m="10..1e9", path=tmp_path / "a.png")
    assert 1e-30 < ax.get_ylim()[0] < 1e-10 < 1 < ax.get_ylim()[1] < 1e3


def test_sympy_labels_are_mathematics_and_strings_are_not(tmp_path):
    label = sp.Eq(T, sp.sqrt(m))
    rough = sb.Formula("3/m", "approximate")
    curves = {label: "1/m", "$T$": "2/m", sp.Eq(T, m): rough, sp.Eq(T, 2): [THM2]}
    ax = sb.plot(curves, STABLE, m=(10, 100), path=tmp_path / "labels.pdf")
    parsed = {text.get_text(): text.get_parse_math() for text in ax.get_legend().get_texts()}
    assert parsed[r"$T = \sqrt{m}$"]
    assert parsed["$T = m$ (approximate)"]
    assert parsed["$T = 2$: Thm. 2, eq. 1 [EEP05]"]
    assert not parsed["$T$"]


def test_a_curve_that_ignores_the_axis_says_so():
    ax = sb.plot({"fixed": THM2.subs(m=100), "free": THM6}, STABLE, m=(10, 1000), envelope=True)
    assert legend(ax)[1:] == ["fixed (if $m = 100$)", "free"]


def test_only_what_is_vacuous_for_every_bound_is_shaded():
    at = {"beta": "1/m", "delta": 0.05, "m": (2, 1000)}
    (shade,) = sb.plot([THM2.subs(M=1), THM2.subs(M=3)], at).patches
    assert shade.get_window_extent().y0 == pytest.approx(shade.axes.transData.transform((2, 3))[1])
    unknown = sb.derive("stable(9/m, notion=uniform, of=loss, perturbation=replace)")[
        "HRS16:thm2.2"
    ]
    assert not sb.plot([THM2.subs(M=1, beta="1/m", delta=0.05), unknown], m=(2, 1000)).patches


def test_bounds_that_are_all_vacuous_stay_in_view():
    ax = sb.plot([THM2, THM6], STABLE | {"beta": 1}, m=(10, 10**8))
    assert ax.get_ylim()[1] >= max(line.get_ydata().max() for line in ax.lines)
    assert [text.get_text() for text in ax.texts] == ["vacuous"]


def test_a_real_measurement_is_drawn_beside_its_bound(tmp_path):
    neighbours = pytest.importorskip("sklearn.neighbors")
    from symbound.estimators import measure_stability

    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(200, 2)), rng.integers(2, size=200)
    model = neighbours.KNeighborsClassifier(1)
    measured = measure_stability(model, points, labels, m=[5, 10, 20], replicates=40)
    curves = {"bound": "1/m", sp.Eq(k, 1): measured}
    ax = sb.plot(curves, m=(5, 20), path=tmp_path / "measured.png")
    assert legend(ax) == ["bound", "$k = 1$"]
    assert list(lines(ax)["k = 1"].get_ydata()) == list(measured.value)
