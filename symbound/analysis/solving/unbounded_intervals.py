"""Interval arithmetic that keeps powers of the variable exact, and so reaches to infinity.

Plain intervals make ``(1 + 4*m)/m`` anything at all on [10, oo). Here each value is
``x**a * log(x)**b`` times an interval, so the powers cancel and leave [4, 4.1].
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from operator import itemgetter
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq

from symbound.expressions import BaggingSum, BinomialLimit, HeldPower
from symbound.expressions.functions import FUNCTIONS
from symbound.expressions.nodes import PowerSum
from symbound.numerics.arithmetic import intervals
from symbound.numerics.arithmetic.intervals import INFINITY, Interval
from symbound.numerics.program import variables_of

Powers = tuple[fmpq, fmpq]
_CONSTANT, _LOG = (fmpq(0), fmpq(0)), (fmpq(0), fmpq(1))
_ZERO, _ONE, _UNIT, _SIGNED = ((arb(a), arb(b)) for a, b in [(0, 0), (1, 1), (0, 1), (-1, 1)])
# Unknown numbers in [0, 1] and [-1, 1]. Intervals take each occurrence to be a different one.
_SHARE, _WOBBLE = sp.Dummy("share"), sp.Dummy("wobble")
_FASTEST_DECAY = -64


class Magnitude(NamedTuple):
    """``x**powers[0] * log(x)**powers[1]`` times a number in ``factor``."""

    powers: Powers
    factor: Interval


class _NoEnclosureError(Exception):
    """The value may be undefined somewhere."""


def enclose_widely(
    expr: sp.Expr, variable: sp.Symbol, span: Interval
) -> tuple[Interval, Interval] | None:
    """The range over a span, and a second interval that holds every sign that occurs.

    The second can exclude zero even where the values tend to it. None if the span includes 1, or
    the expression may be undefined.
    """
    if span[0] > 1:
        box = _Box(span, {variable: Magnitude((fmpq(1), fmpq(0)), _ONE)})
    elif span[0] > 0 and span[1] < 1:
        box = _Box(_do("div", _ONE, span), {variable: Magnitude((fmpq(-1), fmpq(0)), _ONE)})
    else:
        return None
    try:
        value = box.of(expr)
        return box.range(value), value.factor
    except _NoEnclosureError:
        return None


def _do(operation: str, *operands: Any) -> Interval:
    if (result := intervals.ARITHMETIC[operation](*operands)) is None:
        raise _NoEnclosureError
    return result


def _times(one: Magnitude, other: Magnitude) -> Magnitude:
    (a, b), (c, d) = one.powers, other.powers
    return Magnitude((a + c, b + d), _do("mul", one.factor, other.factor))


def _constant(factor: Interval) -> Magnitude:
    return Magnitude(_CONSTANT, factor)


def _exactly(number: fmpq) -> Interval:
    return arb(number).lower(), arb(number).upper()


def _with_zero(x: Interval) -> Interval:
    return min(x[0], _ZERO[0]), max(x[1], _ZERO[1])


class _Box:
    """Values for all x in ``span``, which lies above 1 and may have no upper end."""

    def __init__(self, span: Interval, symbols: Mapping[sp.Symbol, Magnitude]) -> None:
        self.span, self.is_unbounded = span, not span[1].is_finite()
        self.symbols = {**symbols, _SHARE: _constant(_UNIT), _WOBBLE: _constant(_SIGNED)}
        self._terms = {symbol: [value] for symbol, value in self.symbols.items()}
        self._scales: dict[str, Interval] = {}

    def scale(self, powers: Powers) -> Interval:
        """The range of x**a * log(x)**b, which turns only where log(x) = -b/a."""
        if (key := repr(powers)) not in self._scales:  # FLINT's rationals are slow to hash
            a, b = powers
            logs = [end.log() for end in self.span if end.is_finite()]
            if a * b < 0 and not (logs[0] > -b / a or (len(logs) == 2 and logs[1] < -b / a)):
                logs.append(arb(-b / a))
            values = [(a * log + b * log.log() if b else a * log).exp() for log in logs]
            if self.is_unbounded:
                values.append(INFINITY if powers > _CONSTANT else arb(0))
            self._scales[key] = min(map(arb.lower, values)), max(map(arb.upper, values))
        return self._scales[key]

    def range(self, value: Magnitude, unit: Powers = _CONSTANT) -> Interval:
        """The range of the value, measured in units of the given powers."""
        if value.powers == unit:
            return value.factor
        a, b = value.powers
        return _do("mul", value.factor, self.scale((a - unit[0], b - unit[1])))

    def size(self, value: Magnitude) -> Any:
        """A key that orders values by their weight. A poor order loosens, but cannot mislead."""
        return value.powers if self.is_unbounded else max(map(abs, self.range(value)))

    def total(self, terms: list[Magnitude]) -> Magnitude:
        terms = terms if len(terms) == 1 else _collected(terms) or [_constant(_ZERO)]
        return terms[0] if len(terms) == 1 else self.combine("add", terms, max)

    def combine(self, operation: str, values: list[Magnitude], pick: Any) -> Magnitude:
        unit = pick(values, key=self.size).powers
        factors = (self.range(value, unit) for value in values)
        return Magnitude(unit, reduce(lambda x, y: _do(operation, x, y), factors))

    def of(self, expr: sp.Expr) -> Magnitude:
        return self.total(self.terms(expr))

    def terms(self, expr: sp.Expr) -> list[Magnitude]:
        """The value as a sum, so that the 1 in ``exp(1/x) - 1`` can still cancel."""
        if expr not in self._terms:
            rule = _RULES.get(type(expr)) if variables_of(expr) else None
            try:
                found = rule(self, *expr.args) if rule else None
            except _NoEnclosureError:
                found = None
            self._terms[expr] = [self.plainly(expr)] if found is None else found
        return self._terms[expr]

    def plainly(self, expr: sp.Expr) -> Magnitude:
        names = variables_of(expr)
        ranges = [self.range(self.symbols[name]) for name in names]
        if (found := intervals.machine(expr, names).run(ranges, ctx.prec)) is None:
            raise _NoEnclosureError
        return _constant(found)


def _collected(terms: Iterable[Magnitude]) -> list[Magnitude]:
    sums: list[Magnitude] = []
    for term in sorted(terms, key=itemgetter(0)):
        if sums and sums[-1].powers == term.powers:
            term = Magnitude(term.powers, _do("add", sums.pop().factor, term.factor))
        sums.append(term)
    return [term for term in sums if term.factor != _ZERO]


def _product(box: _Box, *factors: sp.Expr) -> list[Magnitude]:
    *others, longest = sorted(map(box.terms, factors), key=len)
    rest = reduce(_times, map(box.total, others))
    return [_times(rest, term) for term in longest]


def _power(box: _Box, base: sp.Expr, exponent: sp.Expr) -> list[Magnitude]:
    if not exponent.is_Rational:
        return _exp(box, _times(box.of(exponent), box.total(_log(box, base))))
    (a, b), factor = box.of(base)
    r = fmpq(exponent.p, exponent.q)
    raised = _do("power", Fraction(abs(exponent.p), exponent.q), factor)
    return [Magnitude((a * r, b * r), raised if r > 0 else _do("div", _ONE, raised))]


def _exp(box: _Box, value: Magnitude) -> list[Magnitude]:
    span = box.range(value)
    if span[0] > -1 and span[1] < 1 and value.powers != _CONSTANT:
        return [_constant(_ONE), _times(value, _constant(_do("exp", _with_zero(span))))]
    if box.is_unbounded and value.powers > _CONSTANT:
        # If the value is at most a*log(x), its exponential is at most x**a.
        most = max(box.range(value, _LOG)[1], arb(_FASTEST_DECAY))
        if most.is_finite():
            a = fmpq((most * 1024).upper().ceil().unique_fmpz(), 1024)
            return [Magnitude((a, fmpq(0)), _UNIT)]
    return [_constant(_do("exp", span))]


def _log(box: _Box, argument: sp.Expr) -> list[Magnitude]:
    terms = _collected(box.terms(argument))
    if _constant(_ONE) in terms:
        rest = box.total([term for term in terms if term.powers != _CONSTANT])
        if (span := box.range(rest))[0] > -1 and span[1] < 1:
            return [_times(rest, _constant(_do("div", _ONE, _do("add", _ONE, _with_zero(span)))))]
    (a, b), factor = box.total(terms)
    found = [_constant(_do("log", factor)), Magnitude(_LOG, _exactly(a))]
    if b:
        twice = _constant(_do("log", box.scale(_LOG)))
        if box.is_unbounded and twice.factor[0] >= 0:  # log(y) lies between 0 and sqrt(y)
            twice = Magnitude((fmpq(0), fmpq(1, 2)), _UNIT)
        found.append(_times(twice, _constant(_exactly(b))))
    return _collected(found)


def _nearly_linear(name: str, bend: int) -> Callable[[_Box, sp.Expr], list[Magnitude]]:
    """The rule for a function such as tanh, which keeps the powers of a small argument."""

    def rule(box: _Box, argument: sp.Expr) -> list[Magnitude]:
        value = box.of(argument)
        span = box.range(value)
        if not (span[0] > -1 and span[1] < 1):
            return [_constant(_do(name, span))]
        least = 1 - max(map(abs, span)) ** 2 / bend
        return [_times(value, _constant((least.lower(), arb(1))))]

    return rule


def _rounded(operation: str, error: Interval) -> Callable[[_Box, sp.Expr], list[Magnitude]]:
    def rule(box: _Box, argument: sp.Expr) -> list[Magnitude]:
        span = _do(operation, box.range(box.of(argument)))
        is_level = box.of(argument).powers == _CONSTANT or span[1] - span[0] <= 1
        return [_constant(span)] if is_level else [*box.terms(argument), _constant(error)]

    return rule


def _bagging_sum(
    box: _Box, rate: sp.Expr, index: sp.Symbol, size: sp.Expr, draws: sp.Expr
) -> list[Magnitude] | None:
    """The terms where the count of distinct points concentrates, and a bound on the others."""
    if not variables_of(size):
        return None
    weight, term, damped, window, escape, reach = _concentration(rate, index, size, draws)
    typical = _Box(box.span, box.symbols | {index: box.of(window)}).of(term)
    staying = _do("sub", _ONE, _with_zero(box.range(box.of(escape))))
    growth = _largest(damped, index, {k: box.range(v) for k, v in box.symbols.items()})
    rare = _times(_times(box.of(escape), box.of(reach)), _constant(growth))
    mean = box.total([_times(typical, _constant(staying)), rare])
    return [_times(mean, box.of(weight))]


@lru_cache(maxsize=256)
def _concentration(
    rate: sp.Expr, index: sp.Symbol, size: sp.Expr, draws: sp.Expr
) -> tuple[sp.Expr, ...]:
    # The count is a function of `draws` draws, and a sum of `size` negatively associated bits.
    # So it strays t from its mean with probability at most 2*exp(-2*t**2/n), for n either one.
    most = size if size == draws else sp.Min(size, draws, evaluate=False)
    mean = size * (1 - HeldPower(1 - 1 / size, draws))
    window, escape = mean + _WOBBLE * most ** sp.Rational(3, 4), 2 * sp.exp(-2 * sp.sqrt(most))
    outside, inside = rate.as_independent(index, as_Add=False)
    # Wherever it strays, the term j*inside is at most n**3 times the largest inside/j**2.
    return outside / size, index * inside, inside / index**2, window, escape, _WOBBLE * most**3


def _largest(expr: sp.Expr, index: sp.Symbol, others: Mapping[sp.Symbol, Interval]) -> Interval:
    """An interval that holds ``expr`` for every index from 1 on."""
    fixed = {symbol: _constant(span) for symbol, span in others.items()}
    split = arb(1024 * 32 ** len(expr.atoms(BaggingSum)))  # each inner sum needs its own window
    early = _Box((arb(2), arb(2)), fixed | {index: _constant((arb(1), split))})
    late = _Box((split, INFINITY), fixed | {index: Magnitude((fmpq(1), fmpq(0)), _ONE)})
    ends = (*early.plainly(expr).factor, *late.range(late.of(expr)))
    return min(ends), max(ends)


def _binomial_limit(
    box: _Box, errors: sp.Expr, trials: sp.Expr, delta: sp.Expr
) -> list[Magnitude] | None:
    if not (box.is_unbounded and variables_of(errors) and box.range(box.of(delta))[1] < 0.5):
        return None
    # It lies between the share of errors and Hoeffding's bound.
    return box.terms(errors / trials + _SHARE * sp.sqrt(-sp.log(delta) / (2 * trials)))


def _power_sum(box: _Box, size: sp.Expr, exponent: sp.Expr) -> list[Magnitude] | None:
    # The sum is within its last term, 1, of its integral.
    return box.terms(size / (exponent + 1) + _SHARE) if box.is_unbounded else None


_RULES: dict[type, Callable[..., list[Magnitude] | None]] = {
    sp.Add: lambda box, *parts: _collected(term for part in parts for term in box.terms(part)),
    sp.Mul: _product,
    sp.Pow: _power,
    HeldPower: _power,
    sp.exp: lambda box, argument: _exp(box, box.of(argument)),
    sp.log: _log,
    sp.Abs: lambda box, x: [box.of(x)._replace(factor=_do("abs", box.of(x).factor))],
    sp.floor: _rounded("floor", (arb(-1), arb(0))),
    sp.ceiling: _rounded("ceiling", _UNIT),
    sp.Min: lambda box, *values: [box.combine("min", list(map(box.of, values)), min)],
    sp.Max: lambda box, *values: [box.combine("max", list(map(box.of, values)), max)],
    BaggingSum: _bagging_sum,
    BinomialLimit: _binomial_limit,
    PowerSum: _power_sum,
}
_RULES |= {
    x.node: _nearly_linear(x.name, x.smooth.bend) for x in FUNCTIONS if x.smooth and x.smooth.bend
}
