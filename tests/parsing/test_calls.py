import pytest

from symbound.errors import InputError, LimitError
from symbound.parsing.calls import Call, parse_call

KNOWN = ["bagging", "subbagging", "stable", "knn", "tikhonov", "zero_one", "ramp", "square"]


def test_nested_calls_keep_other_values_as_text():
    text = 'Bagging(stable(c/m^0.75, notion=uniform, of="prediction", loss=ZERO_ONE), T = m,)'
    keywords = {"notion": "uniform", "of": "prediction", "loss": Call("zero_one", (), {})}
    base = Call("stable", ("c/m^0.75",), keywords)
    assert parse_call(text, KNOWN) == Call("bagging", (base,), {"T": "m"})


@pytest.mark.parametrize(
    "value",
    ["min(1, c/m)", "sqrt(m)", "gamma(m)", r"\frac{c}{2\,m}", "Piecewise((1, m == 2), (0, True))"],
)
def test_formulas_pass_through(value):
    expected = Call("stable", (value,), {"lam": value})
    assert parse_call(f"stable({value}, λ='{value}')", KNOWN) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("baging(knn)", "Did you mean bagging"),
        ("bagging(tikonov(lam=1))", "Did you mean tikhonov"),
        ("bagging(tikonov)", "Did you mean tikhonov"),
        ("bagging(forest(depth=3))", "unknown name 'forest'"),
        ("tikhonov(lam=1, λ=2)", "lam twice"),
        ("tikhonov(lam=0,1)", "the decimal 0.1"),
        ("tikhonov(0,1)", "the decimal 0.1"),
        ("bagging(knn, T=10,000)", "the number 10000"),
        ("bagging(knn, T=1,500)", "the number 1500"),
        ("bagging(T=1, knn)", "follows a keyword"),
        ("knn(k=)", "empty"),
        ("knn(,1)", "empty"),
        ("knn(2=1)", "not a name"),
        ("knn(1", "closing bracket"),
        ("bagging(knn(1)", "brackets"),
        ("knn(1)(2)", "brackets"),
        ("knn('1)", "quotes"),
        ("", "unknown name"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_call(text, KNOWN)


def test_nesting_is_limited():
    with pytest.raises(LimitError):
        parse_call("bagging(" * 99 + "knn" + ")" * 99, KNOWN)
