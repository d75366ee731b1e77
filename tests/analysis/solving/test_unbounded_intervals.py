"""A bagging sum must be enclosed even when most of it comes from bags that are seldom drawn."""

import math

import pytest
import sympy as sp
from flint import arb, fmpq

from symbound.analysis.solving.unbounded_intervals import enclose_widely
from symbound.expressions import BaggingSum
from symbound.numerics.arithmetic.balls import precision
from symbound.numerics.arithmetic.intervals import INFINITY
from symbound.symbols import m

j = sp.Symbol("j", positive=True, integer=True)

# j**-STEEPNESS falls so fast that bags with very few distinct points outweigh all the usual ones.
STEEPNESS = 200


def exact_sum(size, draws):
    """Count the sequences of draws by their number of distinct points, one draw at a time."""
    ways = [1] + [0] * size
    for _ in range(draws):
        ways = [0] + [ways[d] * d + ways[d - 1] * (size - d + 1) for d in range(1, size + 1)]
    assert sum(ways) == size**draws
    total = sum(fmpq(d * ways[d], d**STEEPNESS) for d in range(1, size + 1))
    return total / size ** (draws + 1)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("multiple", [1, 2])
@pytest.mark.parametrize(("first", "last"), [(40, 40), (60, 62), (60, math.inf)])
def test_bags_with_few_distinct_points_are_allowed_for(sign, multiple, first, last):
    total = BaggingSum(sign * j**-STEEPNESS, j, m, multiple * m)
    with precision(128):
        span = arb(first), INFINITY if last == math.inf else arb(last)
        (low, high), _ = enclose_widely(total, m, span)
        for size in range(first, min(last, first + 2) + 1):
            assert low <= arb(sign * exact_sum(size, multiple * size)) <= high
    assert -1 < low <= high < 1
