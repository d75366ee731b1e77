import pytest
import sympy as sp

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.parsing.reading import parse
from symbound.printing.abbreviation import abbreviate, abbreviate_all, needed
from symbound.printing.text import to_text

BASE = "stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove)"
BAGGED = sb.derive(f"bagging({BASE}, T=m)")


def expanded(short, definitions):
    for letter, meaning in reversed(definitions):
        short = short.xreplace({letter: meaning})
    return short


@pytest.mark.parametrize(
    "algorithm",
    [f"bagging({BASE})", f"bagging(bagging({BASE}, T=T1))", "subbagging(tikhonov(objective=mean))"],
)
@pytest.mark.parametrize("length", [None, 40, 1])
def test_substituting_back_gives_the_original(algorithm, length):
    exprs = [bound.expr for bound in sb.derive(algorithm)][-6:]
    fits = length and (lambda term: len(to_text(term)) <= length)
    shorts, definitions = abbreviate_all(exprs, fits=fits)
    assert definitions
    assert [expanded(short, definitions) for short in shorts] == exprs
    for position, (_, meaning) in enumerate(definitions):
        assert not meaning.has(*(letter for letter, _ in definitions[position:]))


@pytest.mark.parametrize(
    "text", ["1/m", "sqrt(m)/(1 + sqrt(m))", "2*B*BaggingSum(1/sqrt(j), j, m)"]
)
def test_short_formulas_are_left_alone(text):
    assert abbreviate(parse(text)) == (parse(text), [])


def test_a_repeated_sum_is_named_with_its_constants():
    short, [(letter, meaning)] = abbreviate(BAGGED["BE02:thm12"].expr)
    assert letter.name == "S"
    assert meaning == parse("B*c*BaggingSum(1/j^(3/4), j, m)")
    assert short == parse("2*S + (M + 4*S*m)*sqrt(log(1/delta)/(2*m))")


def test_a_constant_that_is_not_everywhere_stays_outside():
    total = "BaggingSum(1/sqrt(j), j, m)"
    _, [(_, meaning)] = abbreviate(parse(f"B*c*{total} + sqrt(M + c*m*{total})"))
    assert meaning == parse(f"c*{total}")


@pytest.mark.parametrize(("id", "kind"), [("BKZ20:cor8", sp.Max), ("symbound:blocks", sp.ceiling)])
def test_repeated_choices_are_named(id, kind):
    short, definitions = abbreviate(BAGGED[id].expr)
    assert [type(meaning) for _, meaning in definitions][1:] == [kind]
    assert len(to_text(short)) < len(to_text(BAGGED[id].expr)) / 3


def test_rows_share_their_letters():
    shorts, definitions = abbreviate_all([bound.expr for bound in BAGGED])
    assert sum(meaning.has(BaggingSum) for _, meaning in definitions) == 1
    assert not any(short.has(BaggingSum) for short in shorts)
    assert needed(definitions, shorts[:1]) == definitions[:1]


@pytest.mark.parametrize("name", ["S", "S1", "step_sum"])
def test_letters_clash_with_nothing_even_in_print(name):
    expr = BAGGED["BE02:thm12"].expr + parse(name)
    _, [(letter, _)] = abbreviate(expr, avoid=["U"])
    assert letter.name not in ("S", "U")


def test_a_short_bracket_is_named_if_many_formulas_repeat_it():
    exprs = [bound.expr for bound in sb.derive("least_squares(objective=mean)")]
    bracket = parse("1 + kappa/(2*sqrt(lam))")
    assert bracket in dict(abbreviate_all(exprs)[1]).values()
    assert not abbreviate(exprs[0])[1]
