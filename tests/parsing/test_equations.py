import pytest

from symbound.errors import ParseError
from symbound.parsing.reading import split_equation


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        *[(f"beta {sign} c/m", ("beta", "c/m")) for sign in ("=", "==", ":=")],
        ("β_m = 0.632·γ_<0.632m>", ("β_m", "0.632·γ_<0.632m>")),
        ("x = P[d(r)=k]", ("x", "P[d(r)=k]")),
        ("$M = Bp$", ("$M$", "$Bp$")),
        (r"\[ M = Bp \]", ("$M$", "$Bp$")),
        (r"\beta_m &= Bp", (r"$\beta_m$", "$Bp$")),
        (r"M \coloneqq \sum_{t=1}^T t", ("$M$", r"$\sum_{t=1}^T t$")),
    ],
)
def test_an_equation_is_split_at_its_equals_sign(text, sides):
    assert split_equation(text) == sides


@pytest.mark.parametrize(
    "text",
    ["c/m", "a <= b", "a >= b", "a != b", "a ≈ b", r"a \approx b", r"a \le b", "P[d=k]", "f(a=1)"],
)
def test_what_is_no_equation(text):
    assert split_equation(text) is None


def test_a_chain_of_equations_is_refused():
    with pytest.raises(ParseError, match="several equals signs"):
        split_equation("a = b = c")
