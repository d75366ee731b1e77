import pickle
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound.errors import LimitError
from symbound.expressions import sympy_workarounds
from symbound.parsing.reading import parse
from symbound.symbols import m

RIDGE = "least_squares(lam=0.01, objective=mean, Y=1)"


def test_a_long_sum_in_one_open_name_is_bound_like_any_other():
    found = sb.derive(RIDGE, m=10_000, delta=0.1)
    direct = sb.derive(RIDGE, m=10_000, delta=0.1, kappa=0.5)
    values = [bound.evaluate() for bound in direct]
    assert [bound.evaluate(kappa=0.5) for bound in found] == pytest.approx(values, rel=1e-14)


def test_such_a_bound_unpickles_in_a_fresh_process():
    bound = sb.derive(RIDGE, m=10_000, delta=0.1)["BKZ20:cor8"]
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(0.5))"
    printed = subprocess.check_output(
        [sys.executable, "-c", program], input=pickle.dumps(bound.lambdify("kappa"))
    )
    assert float(printed) == pytest.approx(bound.evaluate(kappa=0.5), rel=1e-10)


def test_other_callers_keep_sympys_own_search():
    assert (7 * m**5 + 3 * m**4 + 2 * m**3 - 11).is_positive


def test_giving_up_leaves_the_precision_of_mpmath_alone(monkeypatch):
    before = mpmath.mp.prec
    for steps in range(1, 400):
        monkeypatch.setattr(sympy_workarounds, "MAX_STEPS", steps)
        number = sp.tanh(steps + 1)
        with suppress(LimitError), sympy_workarounds.bounded_work():
            number._eval_evalf(2)
        assert mpmath.mp.prec == before


@pytest.mark.parametrize("module", [None, SimpleNamespace()], ids=["no module", "no function"])
def test_a_search_for_signs_that_is_gone_is_left_alone(monkeypatch, module):
    monkeypatch.setitem(sys.modules, "sympy.core.exprtools", module)
    sympy_workarounds._bound_the_search_for_signs()
    assert not hasattr(module, "_monotonic_sign")


def test_a_search_for_signs_with_new_arguments_gets_them(monkeypatch):
    module = SimpleNamespace(_monotonic_sign=lambda depth, expr, strict: (depth, expr, strict))
    monkeypatch.setitem(sys.modules, "sympy.core.exprtools", module)
    sympy_workarounds._bound_the_search_for_signs()
    assert module._monotonic_sign(3, m + 1, strict=True) == (3, m + 1, True)


@pytest.mark.parametrize("replacement", [None, abs], ids=["gone", "compiled"])
def test_work_is_still_bounded_without_sympys_primality_test(monkeypatch, replacement):
    monkeypatch.delattr(sp, "isprime")
    if replacement:
        monkeypatch.setattr(sp, "isprime", replacement, raising=False)
    assert parse("2/m") == 2 / m
    with pytest.raises(LimitError, match="too complicated"):
        parse("log(3+" * 35 + "3" + ")" * 35)


def test_a_primality_test_is_stopped_whatever_its_argument_is_called(monkeypatch):
    monkeypatch.setattr(sp, "isprime", lambda candidate, rounds=None: True)
    with sympy_workarounds.bounded_work():
        assert sp.isprime(83)
    with pytest.raises(LimitError), sympy_workarounds.bounded_work():
        sp.isprime(83**3000)


def test_a_float_that_hides_its_precision_is_taken_for_a_python_float():
    assert sympy_workarounds.precision_of(sp.Float(1, precision=200)) == 200
    assert sympy_workarounds.precision_of(SimpleNamespace()) == 53
