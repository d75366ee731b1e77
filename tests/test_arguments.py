"""Every entry point reads an integer argument alike."""

import numpy as np
import pytest
import sympy as sp

import symbound as sb

TAKERS = {
    "order": lambda n: sb.bagging_sum("1/sqrt(m)").expansion(n).expr,
    "digits": lambda n: sb.Formula("1/3").evaluate(digits=n),
    "digits of a table": lambda n: sb.table("1/m", m=[3], digits=n).text(),
    "points": lambda n: len(sb.plot("1/x", x=(1, 9), points=n).lines[0].get_xdata()),
    "seed": lambda n: sb.check("EEP05:ex1", seed=n).to_dict(),
}


@pytest.mark.parametrize("keyword", TAKERS)
def test_any_librarys_integer_will_do(keyword):
    take = TAKERS[keyword]
    assert take(np.int64(2)) == take(sp.Integer(2)) == take(2)


@pytest.mark.parametrize("value", [True, 2.0, "2"])
@pytest.mark.parametrize("keyword", TAKERS)
def test_nothing_else_will(keyword, value):
    with pytest.raises(sb.InputError, match=f"{keyword.split()[0]} must be .*integer"):
        TAKERS[keyword](value)
