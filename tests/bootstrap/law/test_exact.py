from collections import Counter
from itertools import accumulate, product
from math import comb, factorial, perm

import pytest
from scipy.special import stirling2

from symbound.bootstrap.law.exact import count, count_at_most, counts
from symbound.errors import LimitError
from symbound.expressions.stirling import stirling


@pytest.mark.parametrize(("m", "n"), list(product(range(1, 7), repeat=2)))
def test_against_enumeration(m, n):
    seen = Counter(len(set(draws)) for draws in product(range(m), repeat=n))
    row = [seen[k] for k in range(m + 1)]
    assert counts(m, n) == row
    assert [count(m, n, k) for k in range(-1, m + 2)] == [0, *row, 0]
    assert [count_at_most(m, n, k) for k in range(m)] == list(accumulate(row))[:m]


@pytest.mark.parametrize(("m", "n"), [(300, 300), (40, 700), (5000, 90)])
def test_against_scipy(m, n):
    ks = list(range(min(m, n) + 1))
    row = [perm(m, k) * s for k, s in zip(ks, stirling2(n, ks, exact=True), strict=True)]
    found = counts(m, n)
    assert found == row + [0] * (m + 1 - len(row))
    assert {type(each) for each in found} == {int}
    for k in ks[1:-1:13]:
        assert count(m, n, k) == row[k]
        assert count_at_most(m, n, k) == sum(row[: k + 1])


def test_an_entry_may_have_one_huge_size():
    m = 10**18
    assert count(m, 50, 49) == perm(m, 49) * comb(50, 2)
    assert count_at_most(m, 50, 49) == m**50 - perm(m, 50)
    assert count(3, 10**5, 2) == 3 * (2**10**5 - 2)
    assert count(1, 10**400, 1) == 1
    assert counts(1, 10**400) == [0, 1]


def test_stirling_numbers():
    assert [stirling(5, k) for k in range(-1, 7)] == [0, 0, 1, 15, 25, 10, 1, 0]
    assert stirling(200, 3) == (3**200 - 3 * 2**200 + 3) // factorial(3)


@pytest.mark.parametrize(("m", "n"), [(10**5, 10**5), (10**18, 5), (2, 10**9), (2, 10**400)])
def test_a_large_row_is_refused(m, n):
    with pytest.raises(LimitError, match="probabilities"):
        counts(m, n)


@pytest.mark.parametrize("function", [count, count_at_most])
@pytest.mark.parametrize(
    ("m", "n", "k"), [(10**5, 10**5, 63212), (10**9, 10**9, 1), (3, 10**18, 2)]
)
def test_a_large_entry_is_refused(function, m, n, k):
    with pytest.raises(LimitError, match="exact=False"):
        function(m, n, k)
