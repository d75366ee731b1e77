import re

import pytest
from tueplots import figsizes

import symbound as sb
from symbound.render.styles import POINTS_PER_INCH, STYLES, read_style


def test_each_style_has_the_line_and_the_type_of_its_layout(style, typeset_in):
    log = typeset_in(style, r"x\typeout{line \the\linewidth, type \csname f@size\endcsname;}")
    width, size = map(float, re.search(r"line ([\d.]+)pt, type ([\d.]+);", log).groups())
    assert 0 <= width - STYLES[style].width < 0.02
    assert size == STYLES[style].font_size


@pytest.mark.parametrize("algorithm", ["bagging(arbitrary())", "bagging(svm(objective=mean))"])
def test_a_narrow_report_spells_no_formula_as_text(algorithm, tmp_path):
    sb.report(sb.derive(algorithm), tmp_path, style="icml")
    assert not [x.name for x in tmp_path.glob("*.tex") if "sqrt(" in x.read_text()]


def test_the_layouts_can_tell_an_overfull_box(style, typeset_in):
    with pytest.raises(AssertionError, match="Overfull"):
        typeset_in(style, rf"\noindent\rule{{{STYLES[style].width + 2.1}pt}}{{1pt}}")


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("icml", figsizes.icml2024_half),
        ("neurips", figsizes.neurips2024),
        ("jmlr", figsizes.jmlr2001),
    ],
)
def test_the_widths_are_those_of_tueplots(name, sizes):
    inches, _ = sizes()["figure.figsize"]
    assert STYLES[name].width == pytest.approx(inches * POINTS_PER_INCH, abs=0.02)


@pytest.mark.parametrize(
    "typed", [sb.Style("10cm", "9pt"), sb.Style("100 MM", 9), "width=10cm, font-size=9"]
)
def test_lengths_may_have_units(typed):
    assert read_style(typed) == sb.Style(284.53, 9)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("icm", "icml"), ("width=3.25", "points, from 200"), ("width=9cm,width=8cm", "cannot be"),
        ("width=8cm,font_size=14", "too narrow"), ("height=3", "cannot be"), (3, "cannot be"),
    ],
)  # fmt: skip
def test_a_bad_style_is_refused(typed, cause):
    with pytest.raises(sb.InputError, match=cause):
        read_style(typed)
