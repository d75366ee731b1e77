"""Finite probability laws, as lists of (value, chance) in exact rationals.

The numbers are FLINT's, which are much faster than SymPy's. ``to_sympy`` and ``to_fmpq`` convert.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import groupby, product, starmap
from math import factorial, perm, prod
from operator import itemgetter, mul
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_poly, fmpz
from sympy.utilities.iterables import partitions

Number = Any  # an int or an fmpq
Law = list[tuple[Any, Number]]
ZERO, ONE = fmpq(0), fmpq(1)


def to_sympy(number: Any) -> sp.Expr:
    if isinstance(number, fmpq):
        return sp.Rational(int(number.p), int(number.q))
    return number if isinstance(number, sp.Basic) else sp.Integer(int(number))


def to_fmpq(number: sp.Rational) -> Number:
    return fmpq(number.p, number.q)


def equal_chances(count: int) -> tuple[Number, ...]:
    return (fmpq(1, count),) * count


def merged(law: Iterable[tuple[Any, Number]]) -> Law:
    """The law with each value once, in increasing order."""
    groups = groupby(sorted(law, key=itemgetter(0)), key=itemgetter(0))
    return [(value, sum(chance for _, chance in group)) for value, group in groups]


def mean(law: Iterable[tuple[Number, Number]]) -> Number:
    return sum(starmap(mul, law), ZERO)


def mean_vector(law: Sequence[tuple[Sequence[Number], Number]]) -> tuple[Number, ...]:
    vectors, chances = zip(*law, strict=True)
    return tuple(sum(map(mul, column, chances), ZERO) for column in zip(*vectors, strict=True))


def upper_quantile(law: Law, chance: Number) -> Number:
    """The least value that a merged law exceeds with at most this chance."""
    above = ZERO
    for value, weight in reversed(law):
        above += weight
        if above > chance:
            return value
    return law[0][0]


def sum_of_draws(law: Law, count: int) -> Law:
    """The law of the sum of independent draws, as a power of their generating polynomial."""
    atoms = merged((ONE * value, chance) for value, chance in law)
    least = atoms[0][0]
    unit = reduce(fmpq.gcd, (value - least for value, _ in atoms)) or ONE
    generating = fmpq_poly()
    for value, chance in atoms:
        generating[int((value - least) / unit)] = chance
    chances = (generating**count).coeffs()
    return [(count * least + units * unit, w) for units, w in enumerate(chances) if w]


def sequences(chances: Sequence[Number], length: int) -> Law:
    """Independent draws, in order."""
    draws = product(range(len(chances)), repeat=length)
    return [(draw, prod((chances[each] for each in draw), start=ONE)) for draw in draws]


def tallies(chances: Sequence[Number], total: int) -> Iterator[tuple[tuple[int, ...], Number]]:
    """How often each value comes up in independent draws."""
    first, *others = chances
    if not (others and total):
        yield (total, *[0] * len(others)), first**total
        return
    for count in range(total + 1):
        weight = fmpz.bin_uiui(total, count) * first**count
        for rest, chance in tallies(others, total - count):
            yield (count, *rest), weight * chance


def tallies_up_to_renaming(values: int, total: int) -> Iterator[tuple[tuple[int, ...], Number]]:
    """The law of the tally of equally likely values, up to a renaming of the values."""
    for parts in partitions(total, m=values):
        counts = list(Counter(parts).elements())
        namings = perm(values, len(counts)) // prod(map(factorial, parts.values()))
        orders = factorial(total) // prod(map(factorial, counts))
        yield (*counts, *[0] * (values - len(counts))), fmpq(namings * orders, values**total)


def spelled_out(tally: Iterable[int]) -> tuple[int, ...]:
    """The sorted sequence with these counts: (2, 1) gives (0, 0, 1)."""
    return tuple(value for value, count in enumerate(tally) for _ in range(count))
