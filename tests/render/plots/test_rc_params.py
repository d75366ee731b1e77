"""Figures under the user's Matplotlib settings, and on threads."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import pytest
import sympy as sp

import symbound as sb
from symbound.render.plots import rc_params


def drawn(path):
    sb.plot({sp.Eq(sp.Symbol("T"), 2): "1/m"}, m="1..100", points=9, path=path)
    return path.read_bytes()


@pytest.mark.parametrize("suffix", [".pdf", ".svg"])
def test_threads_give_the_same_file_and_leave_no_state(suffix, tmp_path):
    before = dict(dict.items(mpl.rcParams))
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(drawn, (tmp_path / f"{n}{suffix}" for n in range(8))))
    assert dict(dict.items(mpl.rcParams)) == before
    assert files == {drawn(tmp_path / f"alone{suffix}")}


def test_a_setting_changed_meanwhile_stays():
    with mpl.rc_context():
        with rc_params.drawing(rc_params.FOR_NEW_AXES):
            mpl.rcParams["lines.linewidth"] = 7
        assert mpl.rcParams["lines.linewidth"] == 7


def test_settings_that_would_spoil_a_figure_are_set_aside(tmp_path):
    expected = drawn(tmp_path / "a.pdf")
    spoilers = {"text.usetex": True, "text.parse_math": False, "pdf.use14corefonts": True}
    with mpl.rc_context(spoilers):
        assert drawn(tmp_path / "a.pdf") == expected
        assert sb.plot("1/m", m="1..9")._repr_png_()[1:4] == b"PNG"
        assert {key: mpl.rcParams[key] for key in spoilers} == spoilers


def test_a_plot_takes_the_users_style_and_a_report_does_not(tmp_path, monkeypatch):
    def figure():
        sb.report(sb.derive("knn(k=1)", sources="EEP05"), tmp_path, delta=0.05)
        return (tmp_path / "figure.pdf").read_bytes()

    monkeypatch.setenv("PATH", "")
    expected = figure()
    with mpl.rc_context({"axes.facecolor": "black", "font.size": 40, "text.usetex": True}):
        assert figure() == expected
        assert sb.plot("1/m", m="1..9").get_facecolor() == (0, 0, 0, 1)


@pytest.mark.parametrize("broken", [{"figure.subplot.left": 0.95}, {"legend.numpoints": 0}])
def test_an_unusable_setting_is_explained(broken, tmp_path):
    with mpl.rc_context(broken), pytest.raises(sb.SymboundError, match="matplotlibrc"):
        drawn(tmp_path / "a.pdf")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("backend", ["no_such_backend", "svg"])
def test_any_backend_will_do_and_stays_the_users(backend, tmp_path):
    code = (
        "import os, sys, symbound as sb; sb.plot('1/m', m='1..9', path=sys.argv[1]);"
        "import matplotlib; print(os.environ['MPLBACKEND'], matplotlib.rcParams._get('backend'))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "a.pdf"],
        env=os.environ | {"MPLBACKEND": backend}, text=True,
    ).split()  # fmt: skip
    assert (printed[0], printed[1] == backend) == (backend, backend == "svg")


def test_mathematics_that_matplotlib_cannot_set_is_text(tmp_path):
    ax = sb.plot({sp.ImmutableMatrix([1]): "1/m"}, m="1..9", path=tmp_path / "a.png")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Matrix([[1]])"]
