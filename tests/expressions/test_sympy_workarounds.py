import pickle
import subprocess
import sys

import pytest

import symbound as sb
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
