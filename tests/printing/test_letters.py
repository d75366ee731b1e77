"""Two names never print as one letter, and a suffix is never taken for a name."""

import re

import pytest

import symbound as sb
from symbound.printing.letters import one_page

RIVALS = {
    "margin": "h", "draws": "n", "step": "eta", "smoothness": "H", "failure": "delta0",
    "step_sum": "S1", "step_squares": "S2", "overlap": "n_max", "max_weight": "b_max",
}  # fmt: skip


def as_seen(latex):
    return re.sub(r"\\mathrm|[\\{}]", "", latex)


@pytest.mark.parametrize(("name", "letter"), RIVALS.items())
def test_a_name_gives_up_its_letter_to_the_user(name, letter):
    assert as_seen(sb.latex(name)) == as_seen(sb.latex(letter))
    first, second = sb.latex(f"{name} + {letter}").split(" + ")
    assert as_seen(first) != as_seen(second)
    with one_page([letter]):
        assert {sb.latex(name), sb.latex(letter)} == {first, second}


def test_a_sum_s_index_is_no_other_quantity_s_letter():
    assert r"\sum_{j_{1}=1}" in sb.latex("i*j*l*BaggingSum(gamma(x), x, m, draws)")


@pytest.mark.parametrize(
    ("text", "number"),
    [("10k", 10**4), ("2k", 2000), ("10M", 10**7), ("1.5M", 1500000), ("5 K", 5000), ("1B", 10**9)],
)
def test_a_count_with_a_suffix_is_ambiguous(text, number):
    readings = rf"{number} for the number, or [\d.]+\*{text[-1]} for a product"
    for use in (sb.derive(sb.knn(3)).subs, lambda m: sb.subbagging(sb.knn(3), p=m)):
        with pytest.raises(sb.ParseError, match=readings):
            use(m=text)


@pytest.mark.parametrize("text", [r"10\,k", "$10k$", r"10\text{k}", "(10k)", "1e1k"])
def test_a_suffix_is_seen_through_latex(text):
    with pytest.raises(sb.ParseError, match="10000 for the number"):
        sb.derive(sb.knn(3), m=text)


def test_a_plain_product_stays_one():
    bound = sb.theorem("EEP05:thm17-emp")
    assert bound.subs(W="2M", T="2m").expr == bound.subs(W="2*M", T="2*m").expr
    with pytest.raises(sb.ParseError, match="1000 for the number"):
        bound.subs(W="1k")


@pytest.mark.parametrize("sizes", ["10k,1M", "1k..1M", ["1k", "5k"]])
def test_nor_is_a_suffix_read_in_a_grid(sizes):
    with pytest.raises(sb.ParseError, match="for a product"):
        sb.table(sb.derive(sb.knn(3)), m=sizes, delta=0.05)


def test_a_page_keeps_two_names_apart_even_if_no_formula_has_both(tmp_path):
    learner = sb.stable("h/m", notion="uniform", of="prediction", perturbation="remove")
    found = sb.derive(learner, sb.ramp(margin=2), sources="EEP05")
    bound = found["EEP05:thm6-emp"]
    sb.report(found, tmp_path, h=1, delta=0.05)
    table = sb.table(found)
    pages = [bound.explain("latex"), table.latex(), table.markdown()]
    for page in (*pages, (tmp_path / "report.tex").read_text()):
        assert r"\mathit{margin} = 2" in page
        assert "h = 2" not in page
    axes = sb.plot(bound, m=(10, 100), h=1, delta=0.05, margin=[1, 2])
    assert all("margin" in text.get_text() for text in axes.get_legend().get_texts()[-2:])


@pytest.mark.parametrize(
    "use",
    [
        lambda: sb.occupancy("10k"),
        lambda: sb.Formula("m/k + 1/m").optimize("m", within="1k..1M"),
        lambda: sb.crossovers("k/m", "1/sqrt(m)", within=("1k", "5k")),
    ],
)
def test_nor_in_a_range_or_a_law(use):
    with pytest.raises(sb.ParseError, match="for a product"):
        use()
