import decimal
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st

from symbound.errors import InputError
from symbound.printing.numbers import format_number, round_significant

MODES = {"up": decimal.ROUND_CEILING, "down": decimal.ROUND_FLOOR, "nearest": "ROUND_HALF_EVEN"}


@pytest.mark.parametrize(
    ("value", "rounding", "expected"),
    [
        (3.2e-8, "nearest", "3.20e-8"),
        (0.12341, "up", "0.124"),
        (-0.12341, "up", "-0.123"),
        (0.1, "up", "0.101"),
        (Fraction(1, 10), "up", "0.100"),
        (sp.Rational(2, 3), "down", "0.666"),
        (0.9999, "up", "1.00"),
        (999.1, "up", "1.00e3"),
        (999.9, "down", "999"),
        (np.int64(123456), "nearest", "1.23e5"),
        (np.float32(0.5), "up", "0.500"),
        (Decimal("0.00012345"), "up", "0.000124"),
        (0.0, "up", "0"),
        (float("inf"), "up", "inf"),
        (mpmath.mpf("1.2341e-5000"), "up", "1.24e-5000"),
        (mpmath.mpf("1.2349e-1000000000000"), "down", "1.23e-1000000000000"),
        (mpmath.mpf("-1.2349e1000000000000"), "up", "-1.23e1000000000000"),
    ],
)
def test_three_digits(value, rounding, expected):
    assert format_number(value, rounding=rounding) == expected


def test_latex():
    assert format_number(3.2e-8, style="latex") == r"3.20\times10^{-8}"


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.floats(allow_nan=False, allow_infinity=False) | st.fractions(), st.integers(1, 20))
def test_rounding_agrees_with_the_decimal_module(value, digits):
    for rounding, mode in MODES.items():
        expected = decimal.Context(digits, mode).divide(*value.as_integer_ratio())
        assert round_significant(value, digits, rounding) == expected
        assert Decimal(format_number(value, digits, rounding)) == expected


@pytest.mark.parametrize(
    "arguments",
    [(float("nan"),), (mpmath.nan,), ("1",), (True,), (1, 0), (1, 2.5), (1, 3, "ceil"), (sp.pi,)],
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        format_number(*arguments)
