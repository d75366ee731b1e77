"""Styles, labels, the user's LaTeX, brief notes, comparisons and the exact law."""

import csv
import re
from collections import Counter
from itertools import product

import pytest

import symbound as sb
from symbound.render.comparison import NO_RANKING

THM2, THM6 = map(sb.theorem, ["EEP05:thm2", "EEP05:thm6-loo"])
BASE = sb.tikhonov(lam=0.1, objective="mean")
ALGORITHMS = {
    "Bagged": sb.bagging(BASE, T="m"),
    "Tikhonov": BASE,
    "Subbagged": sb.subbagging(BASE, p="sqrt(m)", T="m"),
}
AT = {"M": 1, "B": 1, "W": 1, "sigma": 1, "kappa": 1, "delta": 0.005}


def column(table, name):
    return [record[name] for record in csv.DictReader(table.csv().splitlines())]


def printed(table):
    """What a reader sees of each format, on one line."""
    shown = [re.sub(r"(?m)^%.*", "", table.latex()), table.markdown(), table.text()]
    return [" ".join(re.sub(r"\\(?=[][])|{(?=[][])|(?<=[][])}", "", x).split()) for x in shown]


@pytest.fixture(scope="module")
def found():
    return {name: sb.derive(algorithm) for name, algorithm in ALGORITHMS.items()}


def test_a_style_sets_the_width_and_a_width_overrides_it(tmp_path):
    at = {"beta": "1/m", "M": 1, "delta": 0.05, "m": "10..1e9"}
    wide, narrow = (sb.table(THM2, at, style=x) for x in (None, "icml"))
    assert narrow.latex().count("toprule") > wide.latex().count("toprule")
    assert narrow.save(tmp_path / "a.tex").read_text() == narrow.latex()
    assert narrow.latex(width=345) == wide.latex()
    assert narrow.text() == wide.text()


def test_a_label_can_be_referred_to_with_or_without_a_caption(typeset, tmp_path):
    long = sb.table(sb.occupancy(200), k=range(1, 150), caption="Long", label="tab:law")
    assert "(continued)" in long.latex()
    typeset(long.latex(), sb.table("1/m", label="tab:a_1").latex())
    labels = re.findall(r"newlabel{(.*?)}{{(\d)}", (tmp_path / "paper.aux").read_text())
    assert sorted(labels) == [("tab:a_1", "2"), ("tab:law", "1")]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("label", x) for x in ("", "a b", r"a}\input{b", "a%", "a\n", "é", 3)),
        ("style", "icmll"),
        ("notes", "maybe"),
        ("exact", True),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(sb.InputError, match=name):
        sb.table("1/m", **{name: value})


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        ("{a", "braces"), ("}{", "braces"), (r"{a\}", "braces"), ("$a", "dollars"),
        (r"$a\$", "dollars"), ("{$}$", "dollars"), ("95%", "%"), ("a & b", "&"),
        ("a\\", "backslash"),
    ],
)  # fmt: skip
def test_latex_that_would_spill_is_refused(latex, cause):
    with pytest.raises(sb.InputError, match=cause):
        sb.Tex(latex)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"At level $1-\delta$", "At level 1-delta"),
        (r"\emph{Bagged}, $p = \sqrt{m}$", "Bagged, p = sqrt(m)"),
        (r"$\frac{a+b}{2} \le m^{1/2}$", "((a+b)/2) <= m^(1/2)"),
        (r"95\% for \$1~\& $\lambda\kappa$", "95% for $1 & lambda kappa"),
        (r"[x] $\text{if $m$}$", "[x] if m"),
    ],
)
def test_the_users_latex_is_kept_and_is_readable_as_text(latex, text):
    table = sb.table({sb.Tex(latex): "1/m"}, caption=sb.Tex(latex))
    assert table.latex().count(latex) == table.markdown().count(latex) == 2
    assert table.text().count(text) == 2
    assert column(table, "name") == [text]


def test_a_bar_in_the_users_latex_ends_no_markdown_cell():
    row = sb.table({sb.Tex(r"a|b $|x| \|y\|$"): "1/m"}).markdown().splitlines()[2]
    assert row.replace(r"\|", "").count("|") == 3


def test_without_notes_the_caveats_stay():
    rows = {
        "a": THM2.subs(beta=sb.Formula("1/m", "approximate")),
        "b": sb.Formula("1/m", "upper", ("m >= n",)),
        "c": sb.Formula("2/m", "unknown"),
        "d": THM2.subs(beta="1/m"),
        "e": THM6.subs(beta="1/m"),
    }
    full, brief = (sb.table(rows, M=1, delta=0.05, m=[10, 1000], notes=x) for x in (True, False))
    for shown in printed(brief):
        assert all(x in shown for x in ("approximate", "assumes", "not a bound", "vacuous"))
        assert not any(x in shown for x in ("Here", "rounded", "Bold"))
    assert "* the best" in brief.text()
    kept = brief.latex().replace("\n% ", "\n")
    notes = full.latex().partition(r"\raggedright")[2].partition("}\n\\end{center}")[0]
    assert all(line in kept for line in notes.splitlines())
    assert brief.csv() == full.csv()


def test_each_cell_of_a_comparison_names_its_theorem(found):
    sizes = [10**6, 10, 1000]
    rivals = sb.compare(found, at=AT)
    least = [
        min(rival.results, key=lambda x: x.evaluate(m=size))
        for rival, size in product(rivals.contenders, sizes)
    ]
    assert len({bound.label for bound in least[:3]}) > 1
    for notes in (True, False):
        table = sb.table(rivals, m=sizes, notes=notes, rates=True)
        assert column(table, "theorem") == [bound.label for bound in least]
        assert "best" not in " ".join(column(table, "marks"))
        key = dict(re.findall(r"(?m)^\((\w)\) (.*)\.$", table.text()))
        marks = re.findall(r"\d!? \((\w)\)", table.text())
        assert [key[mark] for mark in marks] == [bound.readers_name for bound in least]
        assert re.findall(r"rlap.*?mathrm{(\w)}", table.latex()) == marks
        assert re.findall(r"\d†? \((\w)\)", table.markdown()) == marks
        for shown in printed(table):
            assert all(name in shown for name in key.values())
            assert "at the largest" in shown
            assert shown.count(NO_RANKING) == notes


def test_theorems_have_a_column_or_marks_or_one_sentence(found):
    rivals = sb.compare(found, at=AT | {"delta": 0.05})
    table = sb.table(rivals, m=[10**4, 10**5, 10**6])
    name = rivals.best(m=10**4)["Bagged"].readers_name
    assert re.search(rf"Bagged .* {re.escape(name)}\n", table.text())
    assert f"(a) {name}." in table.text(width=60)
    assert ["& theorem" in table.latex(width=x) for x in (230, 400)] == [False, True]
    alike = sb.table(sb.compare(found, via="EEP05:thm12", at=AT), m=[1000], notes=False)
    for shown in printed(alike):
        assert re.findall(r"Theorem \d+", shown) == ["Theorem 12"]


@pytest.mark.parametrize(
    ("way", "heading", "aside"),
    [
        ({"error": "loo"}, "Against the leave-one-out error", "Tikhonov (retrained)"),
        ({"stability": "uniform"}, "stability of the loss", "Bagged (random)"),
    ],
)
def test_algorithms_keep_their_order_under_one_heading(found, way, heading, aside):
    table = sb.table(sb.compare(found, at=AT, **way), m=[1000])
    assert column(table, "algorithm") == list(ALGORITHMS)
    for shown in printed(table):
        assert re.findall("|".join(ALGORITHMS), shown) == list(ALGORITHMS)
        assert shown.count(heading) == 1
        assert aside in shown


def mine(id, term, error="loo", **more):
    conclusion = type(THM2.conclusion)(term, error=error)
    return sb.Theorem(id, premises=THM2.premises, conclusion=conclusion, **more)


def test_the_notes_hold_of_the_winners_of_every_column():
    theorems = [mine("me:early", "1/sqrt(m)"), mine("me:late", "c/m", conditions=["u > 2"])]
    rivals = sb.compare([sb.knn(k=1)], theorems=theorems, c=10, delta=0.05)
    for sizes in ([4, 10**4], [10**4, 4]):
        table = sb.table(rivals, m=sizes, rates=True)
        assert column(table, "rate") == ["1/m"] * 2
        assert all(x in table.text() for x in ("c = 10", "u > 2"))
    assert not any(x in sb.table(rivals, m=[4]).text() for x in ("c = 10", "u > 2"))


def test_the_disclosure_follows_any_winner():
    rivals = sb.compare([BASE], theorems=mine("me:late", "1000/m", "emp"), at=AT)
    assert column(sb.table(rivals, m=[100]), "theorem")[0].startswith("symbound:")
    for sizes, is_owed in (([10**8, 100], True), ([10**8], False)):
        assert ["model-written" in x for x in printed(sb.table(rivals, m=sizes))] == [is_owed] * 3


def test_a_parameter_in_which_algorithms_differ_is_not_said_of_all():
    ensembles = {"few": sb.bagging(BASE, T=2), "many": sb.bagging(BASE, T=10**6)}
    table = sb.table(sb.compare(ensembles, at=AT), m=[10**4])
    assert "lam = 0.1" in table.text()
    assert "T = " not in table.text()


def test_a_key_is_spelt_out_once_and_only_if_it_is_shown():
    table = sb.table([THM2, THM6, sb.theorem("BE02:thm12")])
    for shown in printed(table):
        assert shown.count("[EEP05] is Elisseeff et al. (2005)") == 1
        assert shown.count("[BE02] is Bousquet and Elisseeff (2002)") == 1
    assert "Elisseeff" not in sb.table({"mine": THM2}).text()


@pytest.mark.parametrize(("size", "draws"), [(5, 5), (3, 6), (6, 2), (1, 4)])
def test_the_exact_law_counts_the_sequences(size, draws):
    counts = Counter(len(set(x)) for x in product(range(size), repeat=draws))
    table = sb.table(sb.occupancy(size, draws), exact=True)
    total = size**draws
    assert column(table, "P[d = k]") == [f"{counts[k]}/{total}" for k in sorted(counts)]
    for count in counts.values():
        assert f"{count}/{total}" in table.text()
        assert all(rf"\frac{{{count}}}{{{total}}}" in x for x in printed(table)[:2])


def test_the_exact_law_in_letters_and_beyond_its_limits():
    formulas = column(sb.table(sb.occupancy("m"), exact=True, k=[2, 3]), "P[d = k]")
    assert [sb.Formula(x).evaluate(m=5) * 3125 for x in formulas] == pytest.approx([300, 1500])
    assert column(sb.table(sb.occupancy("m"), exact=True), "k") == ["k"]
    assert column(sb.table(sb.occupancy(3), exact=True, k="0..1"), "P[d = k]") == ["0", "3/27"]
    for size in (101, 10**18):
        with pytest.raises(sb.LimitError, match="Leave out exact"):
            sb.table(sb.occupancy(size), exact=True)


def test_a_heading_comes_once_and_wraps():
    table = sb.table(["1/m", THM2, "2/m"], beta="1/m", M=1, delta=0.5, m=[10])
    assert table.text().count("Other formulas") == table.latex().count("Other formulas") == 1
    assert "Against the leave-one-out\n" in table.text(width=30)


def test_infinity_is_spelt_as_it_is_typed():
    bound = sb.theorem("EEP05:thm17-emp").subs(gamma="1/m", p=10, B=1, M=1, W=1, delta=0.05)
    for ensembles in ("inf", "10,inf"):
        latex, markdown, text = printed(sb.table(bound, T=ensembles, m=100))
        assert "T = inf" in text
        assert r"\infty" in latex
        assert r"\infty" in markdown
        assert not re.search(r"\boo\b", latex + markdown + text)
