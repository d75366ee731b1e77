import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import delta, m

THM2 = sb.theorem("EEP05:thm2")


@pytest.mark.parametrize(
    ("value", "displayed", "inline"),
    [
        ("c/m", r"\frac{c}{m}", "c/m"),
        (sb.Formula("1/(2*m)"), r"\frac{1}{2 m}", "1/(2 m)"),
        (0.05, "0.05", "0.05"),
        (sp.Le(delta, 0.05), r"\delta \leq 0.05", r"\delta \leq 0.05"),
        ("1/2 < a", r"a > \frac{1}{2}", "a > 1/2"),
        ("m ≥ 2", r"m \geq 2", r"m \geq 2"),
        ("m >= 1", r"m \geq 1", r"m \geq 1"),
        ("m/p is an integer", r"\frac{m}{p} \text{ is an integer}", r"m/p \text{ is an integer}"),
        ((m > 2) & (m < 9), r"m > 2 \text{ and } m < 9", r"m > 2 \text{ and } m < 9"),
    ],
)
def test_every_kind_of_value(value, displayed, inline):
    assert (sb.latex(value), sb.latex(value, inline=True)) == (displayed, inline)


def test_statements_and_conditions_of_rates():
    assert (
        sb.latex(THM2.statement)
        == rf"R_{{\mathrm{{gen}}}} - R_{{\mathrm{{loo}}}} \leq {THM2.latex()}"
    )
    assert sb.latex(sb.Formula("m^(1 - a)").rate().converges) == "a > 1"


@pytest.mark.parametrize("value", [None, [1, 2], r"\input{x}", "m <", sb.derive("knn(k=1)")])
def test_other_values_are_refused(value):
    with pytest.raises(sb.InputError):
        sb.latex(value)


def test_an_erratum_is_prose():
    erratum = sb.Erratum("key", "`1/m` for 5%.", "It's `3 < m`.", "Labels (1, -1) of k-NN, 0-1.")
    assert sb.latex(erratum).splitlines() == [
        r"\emph{Printed:} $1/m$ for 5\%.",
        "It's $m > 3$.",
        r"\emph{Counterexample:} Labels (1, \ensuremath{-}1) of k-NN, 0-1.",
    ]


def test_the_catalogue_can_be_typeset_without_bitmap_quotes(typeset):
    statements = [f"${sb.latex(each.statement, inline=True)}$" for each in sb.catalogue]
    errata = dict.fromkeys(sb.latex(x) for each in sb.catalogue for x in each.errata)
    assert not any("textquotesingle" in each.explain("latex") for each in sb.catalogue)
    typeset(*statements, *errata, preamble=r"\textwidth=3000pt\raggedright")
