import random
from contextlib import suppress

import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st

import symbound as sb
from symbound.errors import SymboundError
from symbound.expressions import BaggingSum, substitute
from symbound.parsing.calls import parse_call
from symbound.parsing.conversion import to_condition
from symbound.parsing.reading import canonical_name, parse, parse_values
from symbound.printing.latex import to_latex
from symbound.printing.text import to_text
from symbound.symbols import B, M, T, beta, delta, gamma, lam, m, p, rho, symbol
from symbound.theory.assumption import EACH_SIZE

NUMBERS = [sp.Rational(x) for x in ("1", "2", "6", "20", "1/3", "0.632", "0.05", "1e6", "2.5e-8")]
LEAVES = [m, m, m, M, B, T, delta, rho, lam, symbol("p1"), symbol("j"), beta(m), gamma(p), sp.pi]
EXPONENTS = [2, -1, -2, m, -symbol("a"), *(sp.Rational(n, 4) for n in (-2, 3, 6))]
INDEX = sp.Dummy("j", integer=True, positive=True)


def formula(rng, depth, nodes):
    """A random formula built by SymPy's own operators, with no help from the parser."""
    if depth == 0:
        return rng.choice(LEAVES + NUMBERS)
    a, b = (formula(rng, rng.randrange(depth // 2, depth), nodes) for _ in range(2))
    builders = [
        *[lambda: a + b, lambda: a - b, lambda: a * b, lambda: a / b] * 2,
        *[lambda: sp.sqrt(a), lambda: a * sp.sqrt(b), lambda: sp.log(a), lambda: sp.exp(-a / m)],
        *[lambda: a ** rng.choice(EXPONENTS), lambda: beta(a), lambda: sp.ceiling(a / m)],
    ]
    if nodes:
        builders += [
            lambda: BaggingSum(a * gamma(INDEX), INDEX, m, rng.choice([m, p])),
            lambda: sp.Piecewise((a, (m <= 2) | ((p > 3) & (m > T))), (b, True)),
        ]
    value = rng.choice(builders)()
    is_real = not value.has(sp.I, sp.zoo, sp.nan) and value.is_extended_real is not False
    # SymPy has no single form for a product such as sqrt(5)*10**(3/4).
    roots = [x for x in value.atoms(sp.Pow) if x.base.is_Rational and x.exp.is_Rational]
    return value if is_real and all(x.exp.q == 2 for x in roots) else a


@pytest.mark.parametrize("start", [0, 100])
def test_text_reads_back_the_same(start):
    for seed in range(start, start + 100):
        expr = formula(random.Random(seed), 4, nodes=True)
        assert to_text(expr).isascii()
        assert parse(to_text(expr)) == expr, seed


def test_latex_reads_back_the_same():
    for seed in range(150):
        expr = formula(random.Random(seed), 3, nodes=False)
        assert parse(f"${to_latex(expr)}$") == expr, seed


@pytest.mark.parametrize("theorem", list(sb.catalogue), ids=lambda theorem: theorem.id)
def test_the_catalogue_reads_back(theorem):
    assert parse(to_text(theorem.expr)) == theorem.expr
    for condition in (each.condition for each in theorem.assumptions):
        if condition is not None:
            named = substitute(condition, {EACH_SIZE: symbol("j")})
            assert to_condition(to_text(condition)) == named


@pytest.mark.parametrize("sizes", [("m",), ("m", "n"), ("j", 9), (20, "n"), (10**9, "2*n")])
def test_the_law_reads_back(sizes):
    law = sb.occupancy(*sizes)
    formulas = [law.pmf("k"), law.pmf(3), law.pmf(7), law.pmf(5000), law.logpmf("k")]
    formulas += [law.cdf("k"), law.sf("k/2"), law.std(), law.moment(3), law.concentration("t")]
    for expr in formulas:
        assert parse(to_text(expr)) == expr


@pytest.mark.parametrize("rate", ["gamma(m)", "beta(m/2)", "alpha(m^2)*beta(m)", "log(m)/m"])
def test_expansions_read_back(rate):
    expr = sb.bagging_sum(rate).expansion(2).expr
    assert parse(to_text(expr)) == expr


def test_a_derivative_that_was_read_is_taken_when_the_stability_is_bound():
    assert sb.Formula("gamma''(m/2) + γ'").subs(gamma="m^3").expr == 3 * m + 3 * m**2
    assert parse(r"\gamma''_{m/2}") == parse("gamma''(m/2)")
    assert parse_call("knn(beta'(m), k=2)", ["knn"]).args == ("beta'(m)",)


@pytest.mark.parametrize("id", ["EEP05:thm9", "EEP05:thm6-emp", "BE02:thm12"])
def test_inverses_read_back(id):
    expr = sb.theorem(id).solve_for("m", "t", beta="c/m").expr
    assert parse(to_text(expr)) == expr


def test_an_optimum_reads_back():
    best = sb.Formula("c*p/m + b/sqrt(p)").optimize("p")
    # SymPy turns the comparison in a piece round, unless it is told not to.
    assert parse(to_text(best.argument)) == sp.Piecewise(*best.argument.args)
    assert parse(to_text(best.value)) == best.value


@pytest.mark.parametrize(
    "text",
    ["T > 3 and m >= 2", "m < 2 or (T > 3 and p > 2)", "m/2 is an integer and p > 2"],
)
def test_joined_conditions_read_back(text):
    condition = to_condition(text)
    assert sorted(to_text(condition).split()) == sorted(text.split())
    assert to_condition(to_text(condition)) == condition


def test_the_index_of_a_sum_is_printed_apart_from_other_names():
    total = sb.Formula("Sum(c*j, (j, 1, 3))").subs(c="j").expr
    assert parse(to_text(total)).doit() == 6 * symbol("j")


def test_a_free_index_is_printed_apart_from_other_names():
    outer, inner = (sp.Dummy("t", integer=True, positive=True) for _ in range(2))
    total = sp.Sum(1 / (inner**2 * outer), (inner, 1, outer))
    for printed in (to_text(total), to_latex(total)):
        assert parse(printed).subs(symbol("t"), 2).doit() == sp.Rational(1, 2) + sp.Rational(1, 8)
    assert len(parse(to_text(outer + symbol("t"))).free_symbols) == 2


@pytest.mark.parametrize("size", [m, p, m - 1, sp.Integer(5)], ids=str)
def test_the_law_shows_any_size_but_m(size):
    total = BaggingSum(gamma(INDEX), INDEX, size)
    assert (r"\mathbb{P}_" in to_latex(total)) == (size != m)
    assert parse(to_latex(total)) == total


def test_a_bagging_sum_in_an_exponent_reads_back():
    expr = M ** BaggingSum(sp.log(INDEX) / INDEX, INDEX, m)
    assert parse(to_latex(expr)) == expr


def test_an_accented_letter_takes_a_second_subscript():
    total = BaggingSum(gamma(INDEX), INDEX, m, p)
    with sb.Notation(d=r"\hat{d}_n"):
        assert r"{\hat{d}_n{}}_{p}" in to_latex(total).replace("_{n}", "_n")
        assert parse(to_latex(total)) == total


@pytest.mark.parametrize(
    "text",
    [
        *["betahat*(m - 1)", "betahat^2*(m - 1)", "h*(1 - delta)", "f^2*(1 + c)"],
        *["beta^2*(m - 1)", "alpha'(T)", "gamma'(c)", "beta_(1 - c)", "alpha_(T - 1)"],
    ],
)
def test_what_might_be_a_call_reads_back(text):
    expr = parse(text)
    assert parse(to_text(expr)) == parse(f"${to_latex(expr)}$") == expr


def test_binomials_read_back_from_latex():
    expr = sb.theorem("SBW24:thm10").expr
    assert parse(to_latex(expr)) == expr


FRAGMENTS = [
    *"0129.,eEmδβ_+-*/^%()[]{}|√⌊⌋$<=&'\" ²",
    *["..", "1e9", "beta", "log", "min(", "exp(", "floor(", "knn(", "True", "or", "Piecewise(("],
    *["BaggingSum(", r"\frac", r"\sqrt", r"\left", r"\mathrm{", "\\"],
    *["Sum(", ",(j,1,", "factorial(", "binomial(", "erf", r"\binom"],
    *[r"\sum_{t=1}^", r"\hat", "P[d=", "P_", r"\|", r"\quad", r"\over", r"\beta_{", "^*", "!"],
]


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.text(max_size=20) | st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_text_gives_a_result_or_our_error(text):
    with suppress(SymboundError):
        assert isinstance(parse(text), sp.Expr)
    with suppress(SymboundError):
        assert isinstance(parse_values(text), sp.Expr | list | tuple)
    with suppress(SymboundError):
        assert canonical_name(text).isidentifier()
    with suppress(SymboundError):
        assert parse_call(f"knn({text})", ["knn"]).name == "knn"


def test_the_latex_of_erf_is_not_read_as_a_product():
    formula = sb.Formula("m*erf(1/m)^2/2")
    assert r"\operatorname{erf}" in formula.latex()
    assert sb.Formula(formula.latex()).expr == formula.expr


@pytest.mark.parametrize(
    "formula",
    [
        sb.bagging_sum("1/sqrt(m)").expansion(),
        sb.theorem("EEP05:prop4.4").subs(gamma="1"),
        sb.Formula("sqrt(m)", "approximate", "m >= 2"),
    ],
    ids=str,
)
def test_a_printed_caveat_is_never_read_as_a_factor(formula):
    with pytest.raises(sb.ParseError, match="is a note on the formula"):
        sb.Formula(str(formula))
    assert sb.Formula(str(formula).partition("  [")[0]).expr == formula.expr
