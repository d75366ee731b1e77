import symbound as sb


def test_a_theorem_shows_its_statement_and_conditions():
    shown = sb.theorem("EEP05:thm17-emp")._repr_latex_()
    assert r"R_{\mathrm{gen}} - R_{\mathrm{emp}} \leq" in shown
    assert r"p \leq m" in shown


def test_caveats_are_never_dropped(bagged):
    shown = bagged["EEP05:thm15-loo"].approximate()._repr_latex_()
    assert "approximate" in shown
    assert r"m \geq 2" in shown
    assert sb.Formula("1/m")._repr_latex_() == r"$\displaystyle \frac{1}{m}$"


def test_a_derivation_shows_every_bound_or_says_that_there_is_none(bagged):
    shown = bagged._repr_markdown_()
    assert all(bound.label in shown for bound in bagged)
    assert r"assumes $m \geq 2$" in shown
    assert "No bound applies" in sb.derive("arbitrary()")._repr_markdown_()


def test_displays_are_also_latex(bagged, typeset):
    shown = [formula._repr_latex_() for formula in (*sb.catalogue, *bagged)]
    typeset(*shown, preamble=r"\setlength{\textwidth}{640pt}")


def test_a_column_of_formulas_is_held_open_in_a_notebook_only():
    short, long = (sb.table({"x": text}) for text in ("1/m", "M + B*c*m + T*W*rho"))
    assert 0 < short._repr_markdown_().count("&nbsp;") < long._repr_markdown_().count("&nbsp;")
    assert long._repr_markdown_().replace("&nbsp;", "").replace("<br>", "") == long.markdown()
