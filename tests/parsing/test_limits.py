from contextlib import suppress

import mpmath
import sympy as sp

from symbound.errors import LimitError
from symbound.parsing import limits


def test_giving_up_leaves_the_precision_of_mpmath_alone(monkeypatch):
    before = mpmath.mp.prec
    for steps in range(1, 400):
        monkeypatch.setattr(limits, "MAX_STEPS", steps)
        number = sp.tanh(steps + 1)
        with suppress(LimitError), limits.bounded_work():
            number._eval_evalf(2)
        assert mpmath.mp.prec == before
