"""Two names never print as one letter, and a suffix is never taken for a name."""

import re

import pytest

import symbound as sb
from symbound.notation.letters import one_page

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


def test_a_plain_product_stays_one():
    bound = sb.theorem("EEP05:thm17-emp")
    assert bound.subs(W="2M", T="2m").expr == bound.subs(W="2*M", T="2*m").expr
    with pytest.raises(sb.ParseError, match="1000 for the number"):
        bound.subs(W="1k")
