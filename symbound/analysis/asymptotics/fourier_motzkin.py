"""Proof that polynomial inequalities contradict each other, in exact arithmetic.

Each monomial counts as an unknown of its own, which makes the system linear, and Fourier-Motzkin
elimination does the rest. SymPy's simplex has no strict inequalities, and boundaries matter here.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, product
from math import gcd, lcm
from typing import NamedTuple

import sympy as sp

MAX_ROWS = 2000


class Constraint(NamedTuple):
    """The sum of coefficient times monomial is positive or, unless ``strict``, zero."""

    terms: frozenset[tuple[sp.Expr, int]]
    strict: bool


def row(polynomial: sp.Expr, strict: bool) -> Constraint:
    terms = [term.as_coeff_Mul(rational=True) for term in sp.Add.make_args(polynomial)]
    denominator = lcm(*(number.q for number, _ in terms))
    return _collect(((monomial, int(n * denominator)) for n, monomial in terms), strict)


def monomials(rows: Iterable[Constraint]) -> set[sp.Expr]:
    return {monomial for each in rows for monomial, _ in each.terms}


def contradictory(rows: set[Constraint]) -> bool:
    """True only if nothing satisfies all the rows. For linear rows, the converse holds too."""
    rows = rows | _products(rows)
    while unknowns := monomials(rows) - {sp.S.One}:
        signs = Counter((monomial, n > 0) for each in rows for monomial, n in each.terms)
        cheapest = min(unknowns, key=lambda x: signs[x, True] * signs[x, False])
        if signs[cheapest, True] * signs[cheapest, False] > MAX_ROWS:
            return False
        rows = _eliminate(rows, cheapest)
    values = ((sum(n for _, n in each.terms), each.strict) for each in rows)
    return any(value < 0 or (value == 0 and strict) for value, strict in values)


def _products(rows: set[Constraint]) -> set[Constraint]:
    """The products of two rows that bring in no new monomial: what ties ``a*s`` to a and s."""
    present = monomials(rows) | {sp.S.One}
    if all(monomial.is_Atom for monomial in present):
        return set()
    return {
        _collect(
            ((_times(x, y), i * j) for (x, i), (y, j) in product(one.terms, other.terms)),
            one.strict and other.strict,
        )
        for one, other in combinations(rows, 2)
        if all(_times(x, y) in present for (x, _), (y, _) in product(one.terms, other.terms))
    }


@lru_cache(maxsize=4096)
def _times(one: sp.Expr, other: sp.Expr) -> sp.Expr:
    return one * other


def _eliminate(rows: set[Constraint], unknown: sp.Expr) -> set[Constraint]:
    weights = {each: dict(each.terms).get(unknown, 0) for each in rows}
    lower, upper = [r for r in rows if weights[r] > 0], [r for r in rows if weights[r] < 0]
    return {each for each in rows if not weights[each]} | {
        _collect(
            [(x, -weights[high] * n) for x, n in low.terms]
            + [(x, weights[low] * n) for x, n in high.terms],
            low.strict or high.strict,
        )
        for low, high in product(lower, upper)
    }


def _collect(terms: Iterable[tuple[sp.Expr, int]], strict: bool) -> Constraint:
    totals: dict[sp.Expr, int] = {}
    for monomial, n in terms:
        totals[monomial] = totals.get(monomial, 0) + n
    divisor = gcd(*totals.values())
    return Constraint(frozenset((x, n // divisor) for x, n in totals.items() if n), strict)
