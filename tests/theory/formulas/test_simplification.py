import random
import re
from collections import Counter
from contextlib import suppress
from functools import cache

import pytest
import sympy as sp

import symbound as sb
from symbound.numerics import evaluate_digits
from symbound.parsing.reading import parse
from symbound.printing.reading_length import reading_length
from symbound.printing.text import to_text
from symbound.theory.formulas.simplification import tidy

RATES = ["c/m", "c/sqrt(m)", "c/m^a", "c*log(m)/m"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p/p^a", "p^(1 - a)"),
        ("c/(m*m^a)", "c/m^(a + 1)"),
        ("0.632*c/(0.632*m)^a", "0.632^(1 - a)*c/m^a"),
        ("12*0.632*c*m/(0.632*m)^a", "12*c*(0.632*m)^(1 - a)"),
        ("24*sqrt(2)*0.37^2/(0.37*m)^(2*a)", "24*sqrt(2)*0.37^(2 - 2*a)/m^(2*a)"),
        ("4*0.632*m/(0.632*(m - 1))^a", "4*0.632^(1 - a)*m/(m - 1)^a"),
        ("sqrt(0.632*m)/(0.632*m)^a", "(0.632*m)^(1/2 - a)"),
        ("m*(1 - exp(-p/m))/(m*(1 - exp(-p/m)))^a", "(m*(1 - exp(-p/m)))^(1 - a)"),
        ("ceil(max(M, p/p^a))", "ceil(max(M, p^(1 - a)))"),
        ("Piecewise((p/p^a, m > 2), (1, True))", "Piecewise((p^(1 - a), m > 2), (1, True))"),
        ("BaggingSum(j/j^a, j, m)", "BaggingSum(j^(1 - a), j, m)"),
        ("m^(1 - 1/(r + 1))", "m^(r/(r + 1))"),
        ("m^(r/(r + 1))*m^(1/(r + 1))", "m"),
        ("b*(a/(b*r))^(r/(r + 1))", "b^(1/(r + 1))*(a/r)^(r/(r + 1))"),
        ("a/(a/(b*r))^(1/(r + 1))", "a^(r/(r + 1))*(b*r)^(1/(r + 1))"),
        ("(m^2 - 1)/(m^2 + m - 2)", "(m + 1)/(m + 2)"),
        ("(2*x + 2*y)/(x + y)", "2"),
        ("(1 - m)/(m - 1)", "-1"),
        ("sqrt((2*M^2 + 12*M*c)/m)/sqrt((M^2 + 6*M*c)/(2*m))", "2"),
        ("log(m^2)/log(m)", "2"),
        ("log(m^b)", "b*log(m)"),
        ("B*m*(log(m)/m + c/m^2)", "B*(log(m) + c/m)"),
        ("sqrt((M + c*m/(m - 1))^2*log(1/delta))", "(M + c*m/(m - 1))*sqrt(log(1/delta))"),
        ("(M + 2*B*c*p + 2*B*c*p*m/(m - 1))/T", "(M + 2*B*c*p*(1 + m/(m - 1)))/T"),
    ],
)
def test_what_a_paper_would_print(text, expected):
    assert str(sb.Formula(text).simplify()) == expected


@pytest.mark.parametrize(
    "text",
    [
        "sqrt((2*M^2 + 12*M*c)/(m*delta))",
        "max(2, log(1/delta))",
        "log(1 + m*(1 - exp(-1)))",
        "sqrt(M^2/4 + 0.316*c^2)",
        "(a/(b*r))^(1/(r + 1))",
        "4*c/(2*m)^a",
        "B*c/m + B*c*log(m)/m",
        # These have no known sign.
        "sqrt((M - c)^2*(x - 1))",
        "(M - c)*((M - c)*(x - 1))^a",
        "(M - c)*((M - c)^2)^a",
    ],
)
def test_what_stays(text):
    assert tidy(parse(text)) == parse(text)


def test_the_result_is_the_same_in_any_letters():
    with sb.Notation(m="n", p="A"):
        assert str(sb.Formula("0.632*A*n/(0.632*n*A)^a").simplify()) == "(0.632*A*n)^(1 - a)"


@pytest.mark.parametrize(
    "text",
    ["(x^(10^9) + y)/(x + 1)", "2^(x + 1e12)*m/2^x", "m^(1/(r^(10^6) + y))", "(3*m)^1e9/m^a"],
)
def test_vast_powers_are_not_multiplied_out(text):
    assert len(to_text(tidy(parse(text)))) < 50


@cache
def bagging_bounds(rate):
    """A seeded sample of the bounds for every ensemble and notion, with their approximations."""
    kinds = [(x, "remove") for x in ("hypothesis", "pointwise", "uniform")] + [
        ("uniform", "replace")
    ]
    bounds = []
    for notion, perturbation in kinds:
        base = sb.stable(rate, notion=notion, of="prediction", perturbation=perturbation)
        ensembles = [sb.bagging(base, T=T) for T in (None, "m", "inf")]
        ensembles += [sb.subbagging(base, p=p) for p in (None, "m/2", "sqrt(m)", "m^b")]
        ensembles += [sb.poisson_bagging(base), sb.disjoint_bagging(base), sb.fixed_bagging(base)]
        for ensemble in ensembles:
            with suppress(sb.DerivationError):
                bounds += sb.derive(ensemble)
    bounds = list({bound.expr: bound for bound in bounds}.values())
    with_sums = [bound for bound in bounds if "BaggingSum" in str(bound)]
    rng = random.Random(rate)
    sample = rng.sample(bounds, 12)
    sample += [sb.theorem(f"EEP05:{id}").subs(gamma=rate) for id in ("prop4.4", "thm17-loo")]
    sample += [sb.theorem("EEP05:thm15-loo").subs(beta="0.632*gamma(0.632*m)").subs(gamma=rate)]
    for bound in rng.sample(with_sums, min(5, len(with_sums))):
        sample += [bound.approximate(), bound.expansion()]
        with suppress(sb.UndecidedError, sb.AssumptionError):
            sample.append(bound.jensen())
    return [bound.expr for bound in sample]


def value(expr, point):
    return evaluate_digits(sb.expressions.substitute(expr, point), 30)


def seeded_point(expr, rng):
    counts = {"m": rng.randint(30, 60)}
    return {
        x: sp.Integer(counts.get(x.name, rng.randint(3, 9)))
        if x.is_integer
        else sp.Rational(rng.randint(30, 90), 97)
        for x in sp.ordered(expr.free_symbols)
    }


def repeated_bases(expr):
    for product in expr.atoms(sp.Mul):
        brackets = (factor.as_base_exp()[0] for factor in product.args if not factor.is_number)
        bases = Counter(x.as_base_exp()[0] for each in brackets for x in sp.Mul.make_args(each))
        yield from (base for base, count in bases.items() if count > 1)


@pytest.mark.parametrize("rate", RATES)
def test_bagging_bounds(rate):
    rng = random.Random(0)
    for expr in bagging_bounds(rate):
        tidied, point = tidy(expr), seeded_point(expr, rng)
        text = to_text(tidied)
        for form in (tidied, parse(text)):
            assert abs(value(form, point) / value(expr, point) - 1) < 1e-14, text
        assert tidy(tidied) == tidied, text
        assert reading_length(tidied) <= reading_length(expr), text
        assert len(sp.Add.make_args(tidied)) == len(sp.Add.make_args(expr)), text
        assert not list(repeated_bases(tidied)), text
        assert not re.search(r"(?<![\d.])(79|125|158|395|790)\b|log\(delta\)", text + to_text(expr))


def random_formula(rng, depth):
    """Products and powers of sums that change sign, where a careless rule would be false."""
    if depth == 0:
        return rng.choice(
            ["m", "x", "y", "(x - y)", "(1 - 2*x)", "0.632", "2", "(m - 1)", "log(2*x)"]
        )
    left, right = (random_formula(rng, rng.randrange(depth // 2, depth)) for _ in range(2))
    exponent = rng.choice(["2", "-1", "1/2", "-1/2", "a", "-a", "1/(a + 1)", "2/3", "k", "0.75"])
    shapes = ["({0} + {1})", "({0} - {0}*{1})", "({0}*{1})", "({0}/{1})", "({0}*({0}*{1})^({2}))"]
    return rng.choice([*shapes, "(({0})^({2}))"]).format(left, right, exponent)


@pytest.mark.parametrize("seeds", [range(60)])
def test_values_stay_the_same_wherever_there_is_one(seeds):
    compared = 0
    for seed in seeds:
        rng = random.Random(seed)
        try:
            expr = parse(random_formula(rng, 3))
        except sb.SymboundError:
            continue
        tidied = tidy(expr)
        for _ in range(3):
            point = seeded_point(expr, rng)
            try:
                expected = value(expr, point)
            except sb.SymboundError:
                continue
            compared += 1
            for form in (tidied, parse(to_text(tidied))):
                assert abs(value(form, point) - expected) <= 1e-14 * abs(expected), seed
        assert tidy(tidied) == tidied, seed
    assert compared > len(seeds)
