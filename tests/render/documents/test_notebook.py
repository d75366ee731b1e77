import copy
import pickle
import re

import pytest
from IPython.core.formatters import DisplayFormatter
from markdown_it import MarkdownIt

import symbound as sb
from symbound.render.documents import notebook
from symbound.render.explanation import UNREVIEWED


def test_a_theorem_shows_its_statement_and_conditions():
    shown = sb.theorem("EEP05:thm17-emp")._repr_latex_()
    assert r"R_{\mathrm{gen}} - R_{\mathrm{emp}} \leq" in shown
    assert r"p \leq m" in shown


def test_caveats_are_never_dropped(bagged):
    shown = bagged["EEP05:thm15-loo"].approximate()._repr_latex_()
    assert "approximate" in shown
    assert r"m \geq 2" in shown
    assert sb.Formula("1/m")._repr_latex_() == r"$\displaystyle \frac{1}{m}$"


def test_a_derivation_shows_its_answer_or_says_that_there_is_none(bagged):
    shown = bagged._repr_markdown_()
    best = bagged.best(error="emp", m=10**4, delta=0.05, c=1, B=1, M=1, W=1)
    assert f"**Best: {best.readers_name.partition(' [')[0]}" in shown
    assert r"if $m > 3$" in sb.derive("knn(k=3)")._repr_markdown_()
    assert "No bound applies" in sb.derive("arbitrary()")._repr_markdown_()


def test_displays_are_also_latex(bagged, typeset):
    shown = [formula._repr_latex_() for formula in (*sb.catalogue, *bagged)]
    typeset(*shown, preamble=r"\setlength{\textwidth}{640pt}")


def test_a_column_of_formulas_is_held_open_in_a_notebook_only():
    short, long = (sb.table({"x": text}) for text in ("1/m", "M + B*c*m + T*W*rho"))
    assert 0 < short._repr_markdown_().count("&nbsp;") < long._repr_markdown_().count("&nbsp;")
    assert long._repr_markdown_().replace("&nbsp;", "").replace("<br>", "") == long.markdown()


def displayed(value):
    return DisplayFormatter().format(value)[0]


def as_html(markdown):
    """As Jupyter does it, with the mathematics taken out first."""
    return MarkdownIt().render(re.sub(r"(?<!\\)\$.+?\$", "MATH", markdown))


def test_an_explanation_is_still_text(bagged):
    text = bagged["EEP05:thm15-loo"].explain()
    plain = "".join(text)
    assert isinstance(text, str)
    assert (text, hash(text), repr(text), text + "!") == (
        plain, hash(plain), repr(plain), f"{plain}!",
    )  # fmt: skip
    assert copy.deepcopy(text) == plain
    assert type(pickle.loads(pickle.dumps(text))) is str
    assert b"EEP05" in pickle.dumps(text)
    assert len(pickle.dumps(text)) < len(plain) + 100
    assert displayed(text)["text/plain"] == plain


def test_an_explanation_in_latex_shows_its_source():
    source = sb.theorem("EEP05:thm2").explain("latex")
    assert displayed(source) == {"text/plain": source}


def test_an_explanation_is_typeset_late_but_in_the_letters_of_its_text(monkeypatch):
    with sb.Notation(m="n", delta="eta"), monkeypatch.context() as patch:
        patch.setattr(notebook, "explanation_display", None)
        text = sb.theorem("EEP05:thm2").explain()
    with sb.Notation(m="N"):
        assert r"\frac{M^{2} + 6 M n \beta_{n}}{2 n \eta}" in displayed(text)["text/markdown"]


def test_a_typeset_explanation_has_every_step_assumption_and_erratum(bagged):
    approximate = bagged["EEP05:thm15-emp"].approximate()
    for formula in (approximate, 2 * approximate, bagged["EEP05:thm15-loo"], *sb.catalogue):
        text = formula.explain()
        html = as_html(text._repr_markdown_())
        assert html.count("<li>") == len(re.findall(r"^(?:  - |[ \d]{3}\. )", text, re.MULTILINE))
        assert html.count("<ol") == text.count("\nSteps\n")
        assert html.count(UNREVIEWED) == text.count(UNREVIEWED)
        assert ("approximate" in html) == ("approximate" in text)
        assert "<code>" not in html
    shown = approximate.explain()._repr_markdown_()
    assert "<em>Proposition 4.3, eq. 22 [after EEP05]</em>" in as_html(shown)
    assert "EEP05:prop" not in shown
    assert "$d(r)$ is the number of distinct points" in shown


def test_a_derivation_explains_each_bound_and_discloses_once(bagged):
    html = as_html(displayed(bagged.explain())["text/markdown"])
    assert html.count("<strong>Steps</strong>") == len(bagged)
    assert html.count(UNREVIEWED) == 1


def test_a_users_words_stay_text_in_an_explanation():
    words = "<b>1_a_ *b* $x$ [c](d)"
    known = sb.theorem("EEP05:thm2")
    mine = sb.Theorem(
        "me:one", premises=known.premises, conclusion=known.conclusion, title=words, location=words
    )
    for formula in (mine, mine.subs(M=1)):
        html = as_html(formula.explain()._repr_markdown_())
        assert "&lt;b&gt;1_a_ *b* <span>$</span>x<span>$</span> [c](d) [me]" in html
        assert "<b>" not in html


def test_stabilities_show_their_kinds_formulas_and_conditions(bagged):
    shown = notebook.stabilities_display(bagged.stabilities)
    assert as_html(shown).count("<li>") == len(bagged.stabilities)
    assert "**Uniform remove-one stability of the loss, random**" in shown
    assert r"(if $m \geq 2$)" in shown
    assert shown.count(UNREVIEWED) == 1
    assert notebook.stabilities_display(()) == "No stability was derived.\n"


ANSWERS = [
    (lambda: sb.Formula("n^(a - 1)").rate(), r"order n^{a - 1} ; tends to 0 exactly when a < 1"),
    (lambda: sb.Formula("1/n").optimize("n"), r"tends to 0 as n \to \infty , on the boundary"),
    (
        lambda: sb.Formula("a/p + p/n").optimize("p", relax=True),
        r"at p = \sqrt{a n} , over the reals (approximate) [if 1 \leq p \leq n ]",
    ),
    (
        lambda: sb.Formula("lam + 4e-14/lam").optimize("lam"),
        r"least value 4.00000\times10^{-7} , at \lambda = 2.00000\times10^{-7}",
    ),
    (
        lambda: sb.Formula("n^-s + n^(3*s - 1)").rate().optimize("s"),
        r"best order \frac{1}{n^{1/4}} , at s = 1/4",
    ),
    (
        lambda: (sb.theorem("EEP05:thm2") / sb.theorem("EEP05:thm6-loo")).rate(beta="1/n"),
        "(not a bound)",
    ),
]


@pytest.mark.parametrize(("ask", "expected"), ANSWERS)
def test_rates_and_optima_are_typeset_with_their_caveats(ask, expected):
    with sb.Notation(m="n"):
        shown = displayed(ask())["text/latex"]
    words = re.sub(r"\\text\{(.*?)\}|\\\\|&", r"\1", shown)
    assert expected in " ".join(words.split())


def test_a_long_answer_breaks_between_its_clauses(typeset):
    with sb.Notation(m="n"):
        bound = sb.theorem("EEP05:thm6-emp").subs(beta="1/(lam*n)")
        long = bound.optimize("lam", plus="lam")._repr_latex_()
        typeset(long, *(ask()._repr_latex_() for ask, _ in ANSWERS))
    assert r"\text{,} \\ &\text{at } \lambda =" in long


def test_crossovers_are_typeset_with_their_caveats(bagged, constants):
    with sb.Notation(delta="eta"):
        shown = displayed(sb.crossovers("eta", "2.5e-7", "eta"))["text/markdown"]
    assert shown.startswith(
        r"- $\eta$ from $10^{-300}$ to $2.5\times10^{-7}$: the first is smaller"
    )
    rough = bagged["EEP05:thm15-loo"].approximate()
    shown = sb.crossovers(rough, "1", within=(10, 20), **constants)._repr_markdown_()
    assert "This is approximate." in shown


def test_crossovers_call_theorems_by_name_and_disclose_ours():
    ours = next(x for x in sb.catalogue if x.id.startswith("symbound:") and x.bounds_the_gap)
    at = dict.fromkeys(ours.unbound - {"m"}, 1) | {"M": 1, "delta": 0.05, "beta": "1/m"}
    large = sb.theorem("EEP05:thm2").subs(M=1000)
    shown = sb.crossovers(ours, large, within=(10, 20), at=at)._repr_markdown_()
    assert f"{ours.readers_name} is smaller" in as_html(shown)
    assert UNREVIEWED in shown
