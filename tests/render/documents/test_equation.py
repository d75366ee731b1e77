import re

import pytest

import symbound as sb

BOUND = sb.theorem("EEP05:thm17-loo").subs(gamma="c/sqrt(m)", p="m/2")
LONG = " + ".join(f"a{n}*log(m)^{n}/sqrt(j + {n})" for n in range(2, 8))
WIDE = [
    BOUND.expr, f"({LONG})*sqrt(log(2/delta))/m", f"sqrt({LONG})", f"1/({LONG})",
    f"exp(-({LONG}))*max({LONG}, b)", f"(a/b - (c + d/m)*({LONG}))*(x/m + y/m)*(u/m - v/m)",
]  # fmt: skip


def displays(latex):
    """The mathematics of each display, without its layout."""
    found = re.findall(
        r"\\begin\{(?:equation|align\*)\}(.*?)\\end\{[ea]|\\\[(.*?)\\\]", latex, re.S
    )
    bodies = (re.sub(r"\\begin\{aligned\}|\\\\|&|\\q?quad|\n", " ", a or b) for a, b in found)
    return [x.replace("Biggl", "left").replace("Biggr", "right").strip(" ,") for x in bodies]


@pytest.mark.parametrize("wide", WIDE, ids=range(len(WIDE)))
def test_a_broken_or_abbreviated_formula_reads_back_as_itself(wide):
    formula = sb.Formula(wide)
    point = {name: 3 + n for n, name in enumerate(sorted(formula.free_names))}
    point |= {"delta": 0.1} if "delta" in point else {}
    for style in ("icml", "jmlr", sb.Style(200, 10)):
        latex = formula.equation(style=style)
        assert latex.count(r"\begin{equation}") == 1
        assert r"\text{" not in latex
        main, *definitions = displays(latex)
        meanings = dict(each.split(" = ", 1) for each in map(" ".join, map(str.split, definitions)))
        value = sb.Formula(main).subs(meanings).evaluate(point)
        assert value == pytest.approx(formula.evaluate(point), rel=1e-12)


def test_letters_come_only_where_breaking_will_not_do():
    assert "where" not in sb.Formula(WIDE[1]).equation(style="icml")
    assert "where" in sb.Formula(WIDE[2]).equation(style="icml")
    assert r"\\" not in sb.Formula(WIDE[2]).equation(style=sb.Style(2000, 10))


def test_awkward_formulas_fit(style, typeset_in):
    nested = sb.bagging_sum(sb.bagging_sum(f"sqrt({LONG.replace('j', 'm')})"))
    assumed = sb.Formula("a2", assumptions=[f"{LONG} <= m", f"sqrt({LONG}) > 1", "x > 2"])
    cases = "Piecewise((1/m + a/sqrt(m) + b*log(m)/m, m <= 2), (1/(m - 2), True))"
    formulas = [nested, assumed, *map(sb.Formula, [*WIDE, cases])]
    fragments = [f"So\n{each.equation(style=style)}\nholds." for each in formulas]
    assert not [each for each in fragments if "sqrt(" in each or "\n\n" in each]
    typeset_in(style, *fragments, sb.Formula(3**200).equation(style=style))


def test_what_is_stated():
    knn = sb.derive("knn(k=1)", m=100)
    assert r"R_{\mathrm{gen}} - R_{\mathrm{loo}} \leq" in knn["EEP05:thm2"].equation()
    assert r"\rvert \leq 0.01" in knn.stabilities[0].equation()
    assert r"\leq \frac{B c}{m}" in sb.theorem("EEP05:prop4.3").subs(gamma="c/m").equation()
    assert displays(sb.Formula("c/m").equation()) == [r"\frac{c}{m}"]


def test_no_caveat_is_dropped():
    rule = sb.theorem("EEP05:thm9").subs(beta="0.632*gamma(0.632*m)").equation()
    assert r"\lesssim" in rule
    assert r"\leq" not in rule
    assert "(approximate, not a bound)" in rule
    assert "(not a bound)" in (sb.theorem("EEP05:thm2") / sb.theorem("EEP05:thm4")).equation()
    assert r"\text{(if } p \leq m" in sb.theorem("EEP05:thm16-loo").equation()
    unsure = sb.stable("c/m", notion="uniform", of="loss", perturbation="replace", failure="1/m^2")
    assert "except with probability" in sb.derive(unsure).stabilities[0].equation()


@pytest.mark.parametrize("label", ["", "a b", r"a}\input{x", "a%", "a#", "é", "a\n", "a,b", 3])
def test_a_label_is_a_plain_key(label):
    for method in (BOUND.equation, BOUND.proof):
        with pytest.raises(sb.InputError, match="label cannot be"):
            method(label=label)


def test_the_label_resolves(typeset, run_tex):
    typeset(BOUND.equation(label="eq:main_1"), r"See \eqref{eq:main_1}.")
    assert "undefined" not in run_tex("pdflatex", "paper.tex")
