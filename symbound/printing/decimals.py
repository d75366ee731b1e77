"""Which exact numbers a paper would write with a point, even once SymPy has taken their roots."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import lcm, log, prod
from typing import NamedTuple

import sympy as sp

ROUGH_SHARE = sp.Rational(632, 1000)  # of the points in a bag: 1 - 1/e, as the papers round it

_MAX_FACTORISED = 10**15
_MAX_TRIED = 1000  # as a factor of a longer number
_MAX_BITS = 1000
_MAX_PRIMES = 6
_MAX_PLACES = 8
_MAX_DEGREE = 1000  # of a root


class DecimalPower(NamedTuple):
    """The number ``coefficient * base**exponent``."""

    coefficient: sp.Rational
    base: sp.Rational
    exponent: sp.Rational

    @property
    def digits(self) -> int:
        """What it costs to read. In this field 0.632 is read as one sign, like a digit."""
        of_base = 1 if self.base == ROUGH_SHARE else written_digits(self.base)
        return written_digits(self.coefficient) + of_base

    @property
    def is_share(self) -> bool:
        """Whether this is a whole multiple of a power of a number such as 0.632."""
        coefficient, base, _ = self
        return coefficient.q == 1 and base.p < base.q < 10 * base.p and is_decimal(base)


def terminates(number: sp.Rational) -> bool:
    return not pow(10, number.q.bit_length(), number.q)


def is_decimal(number: sp.Rational) -> bool:
    """Whether a fraction reads better with a point: 0.632 and 15.8, but 3/4 and 2/5."""
    if max(number.q, abs(number)) < 10 or number.q % 5 or not terminates(number):
        return False
    return len(decimal_digits(number)[0]) * 3 <= abs(number.p).bit_length() + number.q.bit_length()


def is_over_a_decimal(number: sp.Rational) -> bool:
    """Whether a fraction is a long decimal's reciprocal in disguise: 125/79, but not 1000/999."""
    is_disguised = number.p % 125 == 0 and number.p % 1000 != 0 and number.q > 50
    return bool(is_disguised and 1 < number < 10 and is_decimal(1 / number))


def decimal_digits(number: sp.Rational) -> tuple[str, int]:
    """The significant digits of a terminating decimal, and the power of ten of the first."""
    places = number.q.bit_length()
    # Decimal, unlike str, accepts an integer of any length.
    digits = str(Decimal(abs(number.p) * 10**places // number.q))
    return digits.rstrip("0") or "0", len(digits) - 1 - places


def numeral(number: sp.Rational) -> tuple[str, int]:
    """A positive integer or decimal as a mantissa and a power of ten, which is usually 0."""
    digits, exponent = decimal_digits(number)
    if number != 0 and (exponent < -4 or exponent - len(digits) + 1 >= 5):
        return f"{digits[0]}.{digits[1:]}".rstrip("."), exponent
    value = Decimal(f"{digits}e{exponent - len(digits) + 1}")
    return (f"{value:f}" if number else "0"), 0


def figures(number: sp.Rational) -> int:
    """The significant digits in the numerator and denominator, where a 1 is not written."""
    return sum(len(decimal_digits(sp.Integer(x))[0]) for x in (number.p, number.q) if abs(x) != 1)


def written_digits(number: sp.Rational) -> int:
    """The significant digits of a decimal, or else of a fraction."""
    return len(decimal_digits(number)[0]) if is_decimal(number) else figures(number)


@lru_cache(maxsize=1024)
def decimal_power(
    coefficient: sp.Rational,
    roots: tuple[sp.Pow, ...],
    likely: tuple[sp.Rational, ...],
    only_likely: bool = False,
) -> DecimalPower | None:
    """A positive fraction times roots of integers, as a multiple of a power of one decimal.

    SymPy makes ``12*sqrt(395)/25`` of ``12*sqrt(0.632)``, and keeps no trace of what was typed.
    Take the way back that has the fewest digits, then an exponent among the ``likely``, then no
    coefficient, and then a short decimal just below 1.
    """
    wholes = [(coefficient.p, Fraction(1)), (coefficient.q, Fraction(-1))]
    wholes += [(root.base.p, Fraction(root.exp.p, root.exp.q)) for root in roots]
    if any(whole.bit_length() > _MAX_BITS for whole, _ in wholes):
        return None
    primes: dict[int, Fraction] = {2: Fraction(0), 5: Fraction(0)}
    for whole, times in wholes:
        factors = sp.factorint(whole, limit=None if whole < _MAX_FACTORISED else _MAX_TRIED)
        if max(factors, default=1) > _MAX_FACTORISED:
            return None
        for prime, count in factors.items():
            primes[int(prime)] = primes.get(prime, 0) + int(count) * times
    degree = lcm(*(times.denominator for times in primes.values()))
    if len(primes) > _MAX_PRIMES or not 1 < degree <= _MAX_DEGREE:
        return None
    hints = [Fraction(x.p, x.q) for x in likely]
    own = [] if only_likely else [times for prime, times in primes.items() if prime not in (2, 5)]
    exponents = {*hints, *(x % 1 for x in own), *(x % 1 - 1 for x in own)}
    ways = (
        way
        for exponent in sorted(x for x in exponents if x.denominator == degree and abs(x) < 10)
        for way in _ways_back(primes, exponent)
    )

    def effort(way: DecimalPower) -> tuple[float, ...]:
        coefficient, base, exponent = way
        zeros = (coefficient.p % 10 == 0) + 2 * (base.p % 10 == 0)
        digits = way.digits + zeros - (way.is_share and base.q <= 1000)
        # 32*sqrt(0.711) has put a 3 under the root of 48*sqrt(0.316), and gained nothing.
        digits += coefficient != 1 and any(base.p % x**degree == 0 for x in primes.keys() - {2, 5})
        oddities = exponent not in likely, coefficient != 1, not way.is_share, exponent.p < 0
        return digits, *oddities, written_digits(base), abs(log(base.p / base.q))

    return min(ways, key=effort, default=None)


def _ways_back(primes: dict[int, Fraction], exponent: Fraction) -> Iterator[DecimalPower]:
    """Each decimal whose power leaves a fraction with no point, or any number for a higher root."""
    degree, choices = exponent.denominator, []
    if degree == 2 and primes[5] * exponent >= 0:
        return
    if exponent < 0 and all(times >= 0 for x, times in primes.items() if x not in (2, 5)):
        return  # 10*sqrt(2) is not 1/sqrt(0.005)
    for prime, times in primes.items():
        least = int(times * degree) * pow(exponent.numerator, -1, degree) % degree
        whole = times / exponent
        if prime in (2, 5):
            counts = range(-_MAX_PLACES, _MAX_PLACES + 1)
            choices.append([x for x in counts if x % degree == least])
        else:
            choices.append([least, *[int(whole)] * (whole.denominator == 1 and least < whole < 50)])
    for chosen in product(*choices):
        inside = list(zip(primes, chosen, strict=True))
        base = _value(inside)
        rest = _value((prime, primes[prime] - count * exponent) for prime, count in inside)
        if exponent < 0 and 10 * base < 1:
            continue
        if base.p < _MAX_FACTORISED and (degree > 2 or (is_decimal(base) and rest.q % 5)):
            yield DecimalPower(rest, base, sp.Rational(exponent.numerator, degree))


def _value(powers: Iterable[tuple[int, int | Fraction]]) -> sp.Rational:
    value = prod((Fraction(prime) ** int(count) for prime, count in powers), start=Fraction(1))
    return sp.Rational(value.numerator, value.denominator)
