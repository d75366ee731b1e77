import math
import pickle

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound.parsing.reading import parse
from symbound.printing.text import to_text
from symbound.symbols import m

# Each with its logarithm, by mpmath.
VAST = {
    "factorial(10^9)": lambda: mpmath.loggamma(10**9 + 1),
    "binomial(10^18, 10^9)": lambda: mpmath.log(mpmath.binomial(10**18, 10**9)),
    "binomial(10^9, 1/2)": lambda: mpmath.log(mpmath.binomial(10**9, 0.5)),
    "binomial(10^100, 2000)": lambda: 2000 * mpmath.log(10**100) - mpmath.loggamma(2001),
    "FallingFactorial(10^18, 10^9)": lambda: mpmath.log(mpmath.ff(10**18, 10**9)),
}


@pytest.mark.parametrize("text", VAST)
def test_a_vast_product_is_never_multiplied_out(text):
    expr = parse(text)
    assert to_text(expr) == text
    assert pickle.loads(pickle.dumps(expr)) == expr.func(*expr.args) == expr
    assert sp.factor_terms(m * expr + m) == m * (expr + 1)
    with mpmath.workdps(50):
        expected = float(VAST[text]())
    assert sb.Formula(f"log({text})").evaluate() == pytest.approx(expected, rel=1e-14)


def test_a_held_product_stands_for_sympys_own():
    held, own = parse("binomial(m, 3000)"), sp.binomial(m, 3000)
    assert held == own
    assert own == held
    assert hash(held) == hash(own)
    assert held != sp.FallingFactorial(m, 3000, evaluate=False)
    assert parse("factorial(3000)").doit() == math.factorial(3000)


def test_a_small_product_is_exact():
    assert parse("factorial(20) + binomial(50, 25)") == math.factorial(20) + math.comb(50, 25)
    assert parse("FallingFactorial(m, 2)") == m * (m - 1)
    assert parse("Stirling2(10, 2)") == 2**9 - 1


def test_a_sum_is_not_added_up_to_learn_its_sign():
    assert parse("log(Sum(factorial(j), (j, 1e9, 1e9 + 5)))").has(sp.Sum)
    assert parse("Sum(i*j, (i, 1, j), (j, 1, 3))").doit() == 1 + 3 * 2 + 6 * 3


def test_a_sum_does_not_capture_the_index_of_another():
    total = sb.Formula("Sum(gamma(j), (j, 1, 2))").subs(gamma="Sum(j*m^2, (j, 1, 3))")
    assert total.expr.doit() == 6 * (1 + 4)
    assert parse(to_text(total.expr)).doit() == 6 * (1 + 4)
