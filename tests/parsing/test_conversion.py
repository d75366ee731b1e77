import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

from symbound.errors import InputError, LimitError
from symbound.expressions import BaggingSum, HeldPower
from symbound.parsing.conversion import to_expression
from symbound.symbols import beta, gamma, lam, m


@pytest.mark.parametrize(
    "value",
    [
        *["0.05", 0.05, Fraction(1, 20), Decimal("0.050"), mpmath.mpf("0.05"), np.str_("5%")],
        *[np.float64(0.05), np.float32(0.05), np.float16(0.05), np.array(0.05, dtype="float32")],
        *[sp.Float(0.05), sp.Float("0.05", 50), sp.Float("0.05", 3), sp.Rational(1, 20)],
    ],
    ids=repr,
)
def test_decimals_are_exact(value):
    exact = to_expression(value)
    assert (exact.p, exact.q) == (1, 20)


def test_no_digit_is_lost():
    assert to_expression(np.int64(2**62 + 1)) ** 2 == (2**62 + 1) ** 2
    assert to_expression(1e23) == 10**23
    assert to_expression(sp.Float(0.1 + 0.2)) == sp.Rational(30000000000000004, 10**17)
    with mpmath.workdps(60):
        precise = mpmath.mpf("1." + "0" * 40 + "1")
    assert to_expression(precise) == 1 + sp.Rational(1, 10**41)


def test_symbols_and_functions_become_ours():
    theirs = sp.Symbol("m")
    assert to_expression(0.5 * theirs / sp.Symbol("lambda", real=True)) == m / (2 * lam)
    assert to_expression(sp.Function("beta")(theirs - 1) + sp.Symbol("γ")) == beta(m - 1) + gamma(m)
    assert to_expression(sp.Symbol("beta_m")) == to_expression(beta) == beta(m)
    assert to_expression(sp.Piecewise((0.5, theirs < 2.5), (1, True))).subs(m, 2) == sp.S.Half


def test_unevaluated_forms_are_rebuilt():
    assert to_expression(sp.Add(m, m, evaluate=False) * sp.UnevaluatedExpr(m)) == 2 * m**2
    assert to_expression(sp.Pow(3, 10**9, evaluate=False)) == HeldPower(3, 10**9)


def test_indices_are_left_alone():
    j, k = sp.Dummy("j"), sp.Symbol("k")
    assert to_expression(BaggingSum(sp.Symbol("m") / j, j, m)) == BaggingSum(m / j, j, m)
    assert to_expression(sp.Sum(sp.Abs(k), (k, -2, 2))).doit() == 6


@pytest.mark.parametrize(
    "value",
    [
        *[True, np.True_, None, 1j, [1], (1,), {}, b"1", len, np.array([1.0]), mpmath.mpc(1, 1)],
        *[float("nan"), float("inf"), np.float32("nan"), Decimal("sNaN"), mpmath.inf, sp.nan],
        *[sp.oo, sp.I * m, sp.asin(2), m > 2, sp.true, sp.Function("f")(m), beta(m, m)],
        *[sp.Symbol("a b"), sp.Pow(0, -1, evaluate=False), sp.ImmutableMatrix([1])],
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_values_are_refused(value):
    with pytest.raises(InputError):
        to_expression(value)


@pytest.mark.parametrize("value", [Decimal("1e999999999"), mpmath.mpf("1e999999999")])
def test_huge_exponents_are_refused(value):
    with pytest.raises(LimitError):
        to_expression(value)


def test_numpy_is_not_imported():
    code = "import sys, symbound.parsing.conversion as n; n.to_expression(0.5); "
    code += "print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
