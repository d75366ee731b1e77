from math import isqrt

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound.expressions import HeldPower, substitute
from symbound.symbols import m, symbol

a, b, c = map(symbol, "abc")
NEARLY_ONE = [  # each lies between 0.9 and 1
    m * sp.log(1 + 1 / m),
    m * sp.log(1 + 1 / sp.sqrt(m)) ** 2,
    -(m - 1) * sp.log(1 - 1 / m),
    sp.sqrt(2 * m * (sp.sqrt(m**2 + 1) - m)),
    sp.tanh(sp.log(m)),
]


@pytest.mark.parametrize("size", [2 * 10**9, 10**18, 2 * 10**150], ids=["2e9", "1e18", "2e150"])
@pytest.mark.parametrize("x", NEARLY_ONE, ids=str)
def test_numbers_are_ordered_by_proof(x, size):
    half = sp.S.Half
    for expr, low, high in [
        (sp.Min(half, x, evaluate=False), 0.5, 0.5),
        (sp.Max(half, x, evaluate=False), 0.9, 1),
        (sp.Abs(x - half, evaluate=False), 0.4, 0.5),
        (sp.floor(x, evaluate=False), 0, 0),
        (sp.floor(x + half, evaluate=False), 1, 1),
        (sp.ceiling(x + half, evaluate=False), 2, 2),
        (sp.Piecewise((1, x > half), (2, True)), 1, 1),
    ]:
        found = sb.Formula(substitute(expr, {m: sp.Integer(size)})).enclose()
        assert low <= found[0] <= found[1] <= high, expr


def test_a_logarithm_near_one_does_not_vanish_beside_a_symbol():
    formula = sb.Formula("max(1/2, c + m*log(1 + 1/m))").subs(m=10**18)
    assert formula.evaluate(c=0.25) == pytest.approx(1.25, rel=1e-15)


@pytest.mark.parametrize("expr", [(2 ** (c / a)) ** b, sp.exp(c * sp.log(2) / a) ** b])
def test_powers_that_merge_are_held(expr):
    assert substitute(expr, {c: sp.Integer(10**12), b: a}) == HeldPower(2, 10**12)


@pytest.mark.parametrize("size", [200, 997])
def test_a_root_of_a_long_fraction_is_not_factorised(size):
    bound = sb.theorem("EEP05:thm16-emp-bagging").subs(gamma=1, m=size, B=1, M=1, delta=0.5)
    share = 1 - (1 - mpmath.mpf(1) / size) ** size
    assert bound.evaluate() == pytest.approx(float(mpmath.sqrt(24 * share + 4 / size)), rel=1e-12)


def test_a_huge_factorial_is_not_multiplied_out():
    assert substitute(sp.factorial(m), {m: sp.Integer(10**9)}).args == (10**9,)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("min(1/2, 1e18*log(1 + 1e-18))", 0.5),
        ("max(1/2, 1e18*log(1 + 1e-18, 2))", 1.4426950408889634),
    ],
)
def test_typed_numerals_are_ordered_by_proof_too(text, expected):
    assert sb.Formula(text).evaluate() == pytest.approx(expected)


def test_a_huge_factorial_is_held_through_a_formula():
    held = sb.Formula(sp.factorial(sb.symbols.m)).subs(m=10**9).expr
    assert held == sp.factorial(10**9, evaluate=False)


@pytest.mark.parametrize("seed", range(3))
def test_the_sign_of_a_positive_sum_is_not_sought_in_radicals(seed, monkeypatch):
    ensemble = "subbagging(tikhonov(objective=mean), p=m/2, T=m)"
    found = sb.derive(ensemble, sources="symbound", sigma=1, kappa=1, B=1, M=1, delta=0.05)
    sp.core.cache.clear_cache()
    sp.core.random.seed(seed)  # SymPy asks its questions in a random order
    monkeypatch.setattr("sympy.polys.polyroots.roots_quadratic", pytest.fail)
    assert found["symbound:random-subsets"].subs(m=10**6).free_names == {"lam"}


def test_a_floor_of_hundreds_of_digits_is_an_exact_integer():
    nested = sb.Formula("floor(sqrt(3)*floor(sqrt(2)*m))").subs(m=10**240)
    assert nested.expr == isqrt(3 * isqrt(2 * 10**480) ** 2)


@pytest.mark.parametrize("text", ["max(1, 1/m)", "max(1, exp(-m))", "min(1, log(m + 3))"])
def test_a_minimum_keeps_its_name_under_any_sympy(text):
    assert sb.Formula(text).evaluate(m=5) == 1


def test_a_root_of_two_close_factors_that_sympy_fails_to_split():
    size = 100000000000000000127
    root = sb.Formula("sqrt(m^2 + 2*m)").subs(m=size)
    assert root.evaluate() == pytest.approx(size + 1)
