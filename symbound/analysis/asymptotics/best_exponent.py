"""The exponent that gives a formula its least order.

The cases of a rate cut the exponent's range into intervals, on each of which the logarithm of the
order is linear in it. So the least order is at an end of one of them. The ends may depend on the
other constants, and are compared by the same case analysis.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cmp_to_key, lru_cache, partial
from typing import NamedTuple

import sympy as sp

from symbound.analysis.asymptotics.cases import (
    Case,
    as_condition,
    cover,
    explore,
    grouped,
    in_pieces,
)
from symbound.analysis.asymptotics.expansions import Arithmetic, Scale, Series
from symbound.analysis.asymptotics.orders import Expansion, is_settled
from symbound.analysis.asymptotics.scale_formulas import by_scale
from symbound.analysis.solving.optima import Optimum, as_part
from symbound.errors import InputError, UndecidedError
from symbound.expressions import HeldPower, substitute
from symbound.expressions.sizes import can_factor
from symbound.printing.statements import EQUALS, TENDS_TO, Part, numeral_in
from symbound.symbols import domain_of, symbol
from symbound.theory.assumption import State
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import inline

# Beyond this the answer is slow to find, and has too many cases to read.
MAX_STEPS = 80


@dataclass(frozen=True, repr=False)
class _BestExponent(Optimum):
    """An optimum whose value is an order, and which other arguments may share."""

    # Words about other best values, and the condition that completes them.
    _ties: tuple[str, sp.Basic] | None = field(default=None, kw_only=True)

    def _answer(self, with_value: bool = True) -> Iterator[Part]:
        name, best = symbol(self._name), self.argument
        # An exponent is written as a fraction, where the printers would write a decimal.
        argument = numeral_in(str(best)) if best.is_Rational else as_part(best)
        if self.attained:
            yield from ("best order ", self.value, ", at ", name, EQUALS, argument)
        else:
            yield from ("no best order: it tends to ", self.value, " as ", name, TENDS_TO, argument)
        yield from [", on the boundary"] * self.at_boundary
        if self._ties:
            remark, condition = self._ties
            yield from [f"; {remark}"] if condition is sp.true else [f"; {remark} ", condition]


class _End(NamedTuple):
    place: sp.Expr
    included: bool


class _Span(NamedTuple):
    low: _End
    high: _End


class _Candidate(NamedTuple):
    """The least order on one interval, and the values that give it or approach it."""

    scale: Scale | None
    span: _Span
    # If it is only approached, the leading scale of the slope of the order's logarithm.
    slope: Scale | None = None

    @property
    def is_unbounded(self) -> bool:
        return self.slope is not None and self.span.low.place is sp.oo


class _Term(NamedTuple):
    """A term in the logarithm of a ratio of orders."""

    scale: Scale
    size: int  # of its coefficient: 0 for tiny, 1 for fixed and 2 for huge
    sign: int


class _Best(NamedTuple):
    argument: sp.Expr
    scale: Scale | None
    attained: bool
    at_boundary: bool
    ties: tuple[_Span, ...]  # all the best values, if there are several


def best_exponent(
    formula: Formula,
    variable: sp.Symbol,
    name: sp.Symbol,
    found: Sequence[tuple[Case, Scale | None]],
    excluded: Sequence[Case],
) -> Optimum:
    """The best value of ``name``, given the formula's order in each case in which it has one."""
    _require_an_exponent(formula, variable, name, [scale for _, scale in found])
    groups = by_scale(found)
    regions = [
        (region, scale)
        for scale, cases in groups.items()
        for region in cover(cases, [*excluded, *(c for c, _ in found if c not in cases)])
    ]
    outcomes = explore(partial(_minimise, regions, name), [Case()], MAX_STEPS)
    answers = [(case, best) for case, best in outcomes if best]
    if not answers:
        raise UndecidedError("no value of it is allowed")
    # One answer cannot be both attained and not, so it is given for the constants of one kind.
    usual = [best for case, best in answers if not case.is_boundary] or [b for _, b in answers]
    attained = any(best.attained for best in usual)
    answers = [(case, best) for case, best in answers if best.attained == attained]
    kept = [case for case, _ in answers]
    holds = as_condition(cover(kept, [case for case, _ in outcomes if case not in kept]))

    arguments = grouped([(case, best.argument) for case, best in answers], _are_equal)
    if name.is_integer and not all(x is sp.oo or (attained and x.is_integer) for x in arguments):
        raise UndecidedError("it is an integer, and the best real value need not be one")
    argument = in_pieces(list(arguments.items()))
    orders = grouped([(case, best.scale) for case, best in answers], _are_one_order)
    value = in_pieces([(x.at(variable) if x else sp.S.Zero, cases) for x, cases in orders.items()])
    positive = (x > 0 for x in formula.expr.free_symbols - {variable} if not x.is_positive)
    conditions = (
        *(each for each in sp.And.make_args(sp.And(holds, *positive)) if each is not sp.true),
        *_left_open(formula, variable, name, argument, attained, [case for case, _ in found]),
    )
    return _BestExponent(
        name.name,
        argument,
        value,
        all(best.at_boundary for _, best in answers),
        formula.status,
        argument,
        conditions,
        attained,
        _ties=_ties(answers, name),
    )


def without_kinks(expr: sp.Expr, name: sp.Symbol, expansion: Expansion) -> sp.Expr:
    """The expression in one case, where a constant such as ``min(name, 1)`` is one of its parts."""
    case = expansion.arithmetic.case

    def is_kink(part: sp.Basic) -> bool:
        if not isinstance(part, sp.Min | sp.Max | sp.Abs | sp.Piecewise) or not part.has(name):
            return False
        return not expansion.moves(part) and not any(x.is_Dummy for x in part.free_symbols)

    def chosen(part: sp.Expr) -> sp.Expr:
        if isinstance(part, sp.Piecewise):
            return next((x for x, condition in part.args if expansion.holds(condition)), sp.nan)
        choices = (part.args[0], -part.args[0]) if isinstance(part, sp.Abs) else part.args
        extreme = min if isinstance(part, sp.Min) else max
        return extreme(choices, key=cmp_to_key(partial(_side, case=case)))

    return expr.replace(is_kink, chosen)


def _require_an_exponent(
    formula: Formula, variable: sp.Symbol, name: sp.Symbol, scales: Iterable[Scale | None]
) -> None:
    powers = sp.Tuple(formula.expr, *formula.open_conditions).atoms(sp.Pow, HeldPower)
    exponents = (x.args[1] for x in powers if x.args[0].has(variable, sp.Dummy))
    if not sp.Tuple(*exponents, *(scale.at(variable) for scale in scales if scale)).has(name):
        raise InputError(
            f"`{name}` is no exponent of `{variable}`. Bind it to a power of `{variable}` and ask "
            "for the best exponent, or call optimize on the formula for its best value"
        )


def _minimise(
    regions: Sequence[tuple[Case, Scale | None]], name: sp.Symbol, case: Case
) -> _Best | None:
    """The answer in one case of the other constants; None if that allows no value."""
    spans = [(span, scale) for region, scale in regions if (span := _span(region, name, case))]
    if not spans:
        return None
    candidates = [_least_on(span, scale, name, case) for span, scale in spans]
    rank = partial(_rank, Arithmetic(case, 1))
    # Those that are attained go first, since they usually settle the rest with no further case.
    best = min(sorted(candidates, key=lambda each: each.slope is not None), key=cmp_to_key(rank))
    if best.slope is None:
        winners = _merged([each.span for each in candidates if not rank(each, best)], case)
        argument = _representative(winners[0], case)
        is_unique = len(winners) == 1 and _is_point(winners[0], case)
    else:
        winners, argument, is_unique = [], best.span.low.place, True
    is_first = all(_side(argument, span.low.place, case) <= 0 for span, _ in spans)
    is_end = is_first or all(_side(argument, span.high.place, case) >= 0 for span, _ in spans)
    scale = None if best.is_unbounded else best.scale
    return _Best(argument, scale, best.slope is None, is_end, () if is_unique else tuple(winners))


def _span(region: Case, name: sp.Symbol, case: Case) -> _Span | None:
    """The values of the name that lie in the region, if any do."""
    domain = domain_of(name.name)
    lows = [_End(sp.S.One, True) if domain.integer else _End(sp.S.Zero, False)]
    highs = [_End(sp.oo if domain.high is None else sp.Integer(domain.high), domain.includes_high)]
    for polynomial, signs in sorted(region.facts.items(), key=lambda fact: fact[0].has(name)):
        slope, offset = _linear(polynomial, name)
        if not (direction := case.sign(slope)):
            if case.sign(offset) not in signs:
                return None
            continue
        end = _End(_reduced(-offset / slope, case), 0 in signs)
        lows += [end] * (-direction not in signs)
        highs += [end] * (direction not in signs)
    low = max(lows, key=cmp_to_key(partial(_order_of_ends, case, 1)))
    high = min(highs, key=cmp_to_key(partial(_order_of_ends, case, -1)))
    width = _side(high.place, low.place, case)
    return _Span(low, high) if width > 0 or (not width and low.included and high.included) else None


def _linear(expr: sp.Expr, name: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """The slope and the offset."""
    slope = expr.diff(name)
    if slope.has(name) or any(name in each.free_symbols for each in expr.atoms(sp.Function)):
        raise UndecidedError(f"the order depends on {inline(expr)}, which is not linear in it")
    return slope, substitute(expr, {name: sp.S.Zero})


def _least_on(span: _Span, scale: Scale | None, name: sp.Symbol, case: Case) -> _Candidate:
    if scale is None:
        return _Candidate(None, span)
    if _is_point(span, case):
        return _Candidate(scale.mapped(partial(_at, case, name, span.low.place)), span)
    for each, _ in scale.exponent:
        if each.at(sp.Dummy()).has(name):
            raise UndecidedError("it is an exponent within an exponential")
    slope = _log(scale.mapped(lambda x: _linear(x, name)[0]), Arithmetic(case, 1))
    if not slope.sign:
        return _Candidate(scale.mapped(partial(_at, case, name, sp.S.Zero)), span)
    end = span.low if slope.sign > 0 else span.high
    there = scale.mapped(partial(_at, case, name, sp.S.Zero if end.place is sp.oo else end.place))
    return _Candidate(there, _Span(end, end), None if end.included else slope.lead.scale)


def _rank(arithmetic: Arithmetic, one: _Candidate, other: _Candidate) -> int:
    """-1 if ``one`` gives the smaller order, 1 if ``other`` does, and 0 for a tie.

    Near an end that is left out, the order's logarithm is its value there plus a tiny multiple of
    the slope; towards infinity, minus a huge multiple. The largest of these terms decides.
    """
    if one.scale is None or other.scale is None:
        return (other.scale is None) - (one.scale is None)
    ratio = _log(one.scale / other.scale, arithmetic)
    terms = [_Term(ratio.lead.scale, 1, ratio.sign)] if ratio.sign else []
    if (one.slope, one.is_unbounded) != (other.slope, other.is_unbounded):
        for each, side in (one, 1), (other, -1):
            if each.slope is not None:
                size, sign = (2, -side) if each.is_unbounded else (0, side)
                terms.append(_Term(each.slope, size, sign))

    def compare(x: _Term, y: _Term) -> int:
        return arithmetic.growth(x.scale / y.scale) or x.size - y.size

    return max(terms, key=cmp_to_key(compare)).sign if terms else 0


def _log(scale: Scale, arithmetic: Arithmetic) -> Series:
    return Series(arithmetic, {each: _factored(c) for each, c in scale.log() if c != 0})


def _at(case: Case, name: sp.Symbol, value: sp.Expr, expr: sp.Expr) -> sp.Expr:
    return _reduced(substitute(expr, {name: value}), case)


def _reduced(expr: sp.Expr, case: Case) -> sp.Expr:
    """A ratio of polynomials in its lowest terms, over a positive denominator."""
    top, bottom = _lowest_terms(expr)
    return -top / -bottom if case.known(bottom) == -1 else top / bottom


@lru_cache(maxsize=1024)
def _lowest_terms(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    is_ratio = expr.is_rational_function() and can_factor(expr)
    return sp.fraction(sp.cancel(expr)) if is_ratio else (expr, sp.S.One)


@lru_cache(maxsize=1024)
def _factored(expr: sp.Expr) -> sp.Expr:
    """The signs of the factors make fewer cases, and elimination knows more about them."""
    return sp.factor(expr) if expr.is_rational_function() and can_factor(expr) else expr


def _side(one: sp.Expr, other: sp.Expr, case: Case) -> int:
    if sp.oo in (one, other):
        return (one is sp.oo) - (other is sp.oo)
    return case.sign(_factored(one - other))


def _is_point(span: _Span, case: Case) -> bool:
    return not _side(span.low.place, span.high.place, case)


def _are_equal(one: sp.Expr, other: sp.Expr, case: Case) -> bool:
    if sp.oo in (one, other):
        return bool(one == other)
    return case.known(one - other) == 0


def _are_one_order(one: Scale | None, other: Scale | None, case: Case) -> bool:
    if one is None or other is None:
        return one is other
    return Arithmetic(case, 1).known_growth(one / other) == 0


def _order_of_ends(case: Case, inward: int, one: _End, other: _End) -> int:
    """An end that is left out lies just ``inward`` of its place."""
    return _side(one.place, other.place, case) or inward * (other.included - one.included)


def _merged(spans: Sequence[_Span], case: Case) -> list[_Span]:
    """The union, in order, as intervals that do not touch."""
    by_low, by_high = (cmp_to_key(partial(_order_of_ends, case, side)) for side in (1, -1))
    first, *rest = sorted(spans, key=lambda each: by_low(each.low))
    merged = [first]
    for span in rest:
        last = merged[-1]
        gap = _side(span.low.place, last.high.place, case)
        if gap < 0 or (not gap and (span.low.included or last.high.included)):
            merged[-1] = _Span(last.low, max(last.high, span.high, key=by_high))
        else:
            merged.append(span)
    return merged


def _representative(span: _Span, case: Case) -> sp.Expr:
    """The least value in it; failing that the largest, or one inside."""
    low, high = span
    if low.included or high.included:
        return low.place if low.included else high.place
    return low.place + 1 if high.place is sp.oo else _reduced((low.place + high.place) / 2, case)


def _ties(answers: Sequence[tuple[Case, _Best]], name: sp.Symbol) -> tuple[str, sp.Basic] | None:
    """What to say of other values that are as good."""
    sets = {best.ties for _, best in answers}
    if sets == {()}:
        return None
    if len(sets) > 1:
        tied, unique = ([c for c, best in answers if bool(best.ties) == x] for x in (True, False))
        return "other values are as good" + " if" * bool(unique), as_condition(cover(tied, unique))
    condition = sp.Or(*(_inside(span, name) for span in sets.pop()))
    return "it is the same " + ("for all values" if condition is sp.true else "wherever"), condition


def _inside(span: _Span, name: sp.Symbol) -> sp.Basic:
    low, high = span
    if low == high:
        return sp.Eq(name, low.place)
    above = (sp.Ge if low.included else sp.Gt)(name, low.place)
    return sp.And(above, (sp.Le if high.included else sp.Lt)(name, high.place))


def _left_open(
    formula: Formula,
    variable: sp.Symbol,
    name: sp.Symbol,
    argument: sp.Expr,
    attained: bool,
    cases: Sequence[Case],
) -> Iterable[sp.Basic]:
    """At the argument, the assumptions on the name that the cases have not taken into account."""
    for each in formula.assumptions:
        if each.state is not State.OPEN or name.name not in each.names:
            continue
        if each.up_to is None and is_settled(each.condition, variable, cases):
            continue
        there = each.substituted({name: argument}) if attained else each
        verdict = there.decide()
        if verdict is False or (verdict is None and (each.up_to is not None or not attained)):
            raise UndecidedError(f"it is not known which values meet {each.describe()}")
        if verdict is None:
            yield there.condition
