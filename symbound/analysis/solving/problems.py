"""A formula as a function of one unknown, on the values that its assumptions allow."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from numbers import Number
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.analysis.asymptotics.orders import limit
from symbound.analysis.solving.bisection import LARGEST, SMALLEST, Judge, NumberLine, Place, Run
from symbound.analysis.solving.enclosures import condition_judge
from symbound.analysis.solving.spot_checks import INEQUALITY, direction
from symbound.errors import AssumptionError, InputError, UndecidedError
from symbound.expressions import BaggingSum, HeldPower, names_in, substitute
from symbound.numerics.proofs.prover import Prover, facts_in
from symbound.parsing.conversion import to_expression
from symbound.parsing.reading import Span, parse_values, refuse_suffixes
from symbound.symbols import STABILITIES, domain_of, is_integer, symbol
from symbound.theory.assumption import EACH_SIZE, Assumption, open_conditions, settle
from symbound.theory.formulas.formula import Formula, as_formula, read_values
from symbound.theory.formulas.given_bindings import with_ell_among
from symbound.theory.formulas.resolution import (
    reachable,
    require_known,
)
from symbound.theory.prose import letter_is_taken, named
from symbound.theory.tags import Status


def unknown_name(name: str, bindings: Mapping[str, Any]) -> str:
    if name in STABILITIES:
        raise InputError(
            f'`{name}` is a function; bind it, as in `{name}`="c/`m`", and ask about c. '
            + letter_is_taken(name)
        )
    if name in bindings:
        raise InputError(f"`{name}` is the unknown here, so it cannot also be given a value")
    return name


def reopen(
    formula: Formula, name: str, bindings: Mapping[str, Any], companions: Iterable[Any]
) -> list[Formula]:
    """The formula and its companions (a target, an added term), with the unknown free again.

    Each takes the new bindings, and the companions take the formula's earlier ones too.
    """
    given = read_values(bindings)
    formulas = [formula, *map(as_formula, companions)]
    names = frozenset().union(*(each.all_names for each in formulas))
    given = with_ell_among(given, names)
    require_known([name, *given], reachable(names, {**formula.bindings, **given}))
    bound = []
    for each in formulas:
        each = each.without(name) if name in each.all_names else each
        bound.append(each.under(each.relevant(given), [name]))
        given = {**bound[0].bindings, **given}
    return bound


def range_ends(name: str, within: Any) -> tuple[Any, Any]:
    """The ends of a range, given as a pair or as text. None stands for no end."""
    refuse_suffixes(name, within)
    ends = parse_values(within) if isinstance(within, str) else within
    if ends is None:
        return None, None
    is_pair = isinstance(ends, Span if isinstance(within, str) else tuple | list)
    if not is_pair or len(ends) != 2:
        raise InputError(f'within is a pair (low, high) or text such as "1..100", not {within!r}')
    low, high = (
        None if end is None or _is_at(end, infinity) else to_expression(end)
        for end, infinity in zip(ends, (-sp.oo, sp.oo), strict=True)
    )
    if low is not None and high is not None and (high - low).is_negative:
        raise InputError(f"the range from {ends[0]} to {ends[1]} runs backwards")
    return low, high


def _is_at(end: Any, infinity: sp.Expr) -> bool:
    return isinstance(end, Number) and end in (infinity, float(infinity))


class Problem:
    """Formulas in the unknown ``name``, which is held between ``ends`` where those are given."""

    def __init__(
        self, formulas: Iterable[Formula], name: str, ends: tuple[Any, Any] = (None, None)
    ) -> None:
        self.formulas, self.name, self.variable = tuple(formulas), name, symbol(name)
        self.domain, self.ends = domain_of(name), ends
        integer = self.domain.integer or any(name in each.integers() for each in self.formulas)
        self._range = [
            Assumption(relation(self.variable, end, evaluate=False), "the range")
            for relation, end in zip((sp.Ge, sp.Le), ends, strict=True)
            if end is not None
        ]
        every = (
            *(_at_worst_size(a) for each in self.formulas for a in each.unsettled),
            *self._range,
        )
        self.assumptions = [a for a in every if a.condition != is_integer(self.variable)]
        self.assumptions += self._needs_for_a_value()
        self.axis = self._integer_axis() if integer else NumberLine(self.variable, integer=False)
        names = [
            *(each.unbound for each in self.formulas),
            *(each.names for each in self._range),
        ]
        self.unbound = sorted(frozenset().union(*names) - {name})

    def _needs_for_a_value(self) -> list[Assumption]:
        prover = Prover(facts_in(open_conditions(self.assumptions)), where_defined=True)
        real = (c for each in self.formulas for c in _conditions_for_a_value(each.expr, self.name))
        return [Assumption(c) for c in real if not prover.proves(c.lhs, isinstance(c, sp.Gt))]

    def _integer_axis(self) -> NumberLine:
        """The integers, less those that a condition such as "(k + 1)/2 is an integer" excludes."""
        for each in self.assumptions:
            if line := self._as_line(each.condition):
                slope, intercept = line
                # slope*x + intercept is an integer on one residue class modulo slope.q, or none.
                if (shift := -intercept * slope.q).is_Integer:
                    offset = int(shift) * pow(slope.p, -1, slope.q) % slope.q
                    return NumberLine(self.variable, True, slope.q, offset)
        return NumberLine(self.variable, True)

    def _as_line(self, condition: Any) -> tuple[sp.Rational, sp.Rational] | None:
        if not isinstance(condition, sp.Contains):
            return None
        intercept, rest = condition.args[0].as_coeff_Add()
        slope, rest = rest.as_coeff_Mul()
        return (slope, intercept) if rest == self.variable else None

    def holds_on_axis(self, condition: Any) -> bool:
        if not (self.axis.integer and self._as_line(condition)):
            return False
        points = ({self.variable: self.axis.exact(place)} for place in (0, 1))
        return all(numerics.decide(condition, point) for point in points)

    @property
    def doubt(self) -> Status | None:
        """The status that any answer inherits from a formula that is neither exact nor a bound."""
        return Status.doubt_among({each.status for each in self.formulas})

    @property
    def apart(self) -> tuple[Assumption, ...]:
        """The assumptions that do not concern the unknown."""
        return tuple(each for each in self.assumptions if self.name not in each.names)

    @cached_property
    def whole(self) -> Run:
        """The declared domain, as far as floats reach."""
        domain, axis = self.domain, self.axis
        if axis.integer:
            last = math.inf if domain.high is None else domain.high - (not domain.includes_high)
            return Run(axis.place(domain.low - domain.includes_low) + 1, axis.place(last))
        first = axis.place(domain.low if domain.includes_low else SMALLEST)
        if domain.high is None:
            return Run(first, axis.place(LARGEST))
        return Run(first, axis.place(domain.high) - (not domain.includes_high))

    @cached_property
    def needs(self) -> list[tuple[Assumption, Judge]]:
        """What the unknown alone must satisfy. Assumptions on other unbound names stay open."""
        own = (each for each in dict.fromkeys(self.assumptions) if each.names == {self.name})
        return [(a, self._judge(a)) for a in own if not self.holds_on_axis(a.condition)]

    def _judge(self, assumption: Assumption) -> Judge:
        if assumption.up_to is None:
            return condition_judge(assumption.condition, self.axis)
        return partial(_at_every_size, assumption, self.axis)

    def allowed(self, over: Run | None = None) -> list[Run]:
        """Where every assumption holds."""
        runs = [over or self.whole]
        # The range goes first, as the others need only be settled inside it.
        for assumption, judge in sorted(self.needs, key=lambda need: need[0] not in self._range):
            try:
                runs = [part for run in runs for part in self.axis.runs(judge, run) if part.verdict]
            except UndecidedError as error:
                raise assumption.unmet(f"and {error}", UndecidedError) from None
            if not runs:
                raise assumption.unmet(f"which leaves no value for `{self.name}`")
        return runs

    def left_open(self, place: Place) -> tuple[sp.Basic, ...]:
        """What the unknown's value there asks of names that only the assumptions have."""
        shared = [each for each in self.assumptions if each.names > {self.name}]
        try:
            return open_conditions(settle(shared, {self.variable: self.axis.exact(place)}))
        except AssumptionError as error:
            others = {name for each in shared for name in each.names} - {self.name}
            rest = f" in the answer found; bind {named(others)}"
            raise UndecidedError(f"{error}{rest}", gist=error.gist + rest) from None

    def approached(self, place: Place) -> sp.Expr | None:
        """The open end of the domain, such as 0 or infinity, if this place is the nearest to it."""
        domain = self.domain
        if place == self.whole.last and domain.high is None:
            return sp.oo
        if self.axis.integer:
            return None
        if place == self.whole.last and not domain.includes_high:
            return sp.Integer(domain.high)
        is_open = place == self.whole.first and not domain.includes_low
        return sp.Integer(domain.low) if is_open else None

    def limit(self, expr: sp.Expr, end: sp.Expr, from_below: bool) -> sp.Expr:
        if end is sp.oo:
            return limit(expr, self.variable)
        x = sp.Dummy(f"1/{self.name}", positive=True)
        return limit(substitute(expr, {self.variable: end + (-1 if from_below else 1) / x}), x)

    def describe(self, run: Run) -> str:
        """A run as an inequality."""
        first, last = (self.axis.text(place) for place in run[:2])
        if run.first == run.last:
            return f"`{self.name}` = {first}"
        if self.approached(run.last) is not None:
            return f"`{self.name}` >= {first}"
        if self.approached(run.first) is not None:
            return f"`{self.name}` <= {last}"
        return f"{first} <= `{self.name}` <= {last}"


def _at_worst_size(assumption: Assumption) -> Assumption:
    """A condition on every size, as a plain one if it is monotone in the size."""
    slope = None if assumption.up_to is None else slope_of(assumption.condition, EACH_SIZE)
    if slope is None:
        return assumption
    worst = assumption.up_to if slope < 0 else sp.S.One
    return replace(assumption.substituted({EACH_SIZE: worst}), up_to=None)


def linear_edge(
    assumption: Assumption, x: sp.Symbol, integer: bool
) -> tuple[sp.Expr, sp.Expr] | None:
    """1 and the least value that a condition such as ``x < m`` allows, or -1 and the largest."""
    condition = assumption.condition
    if assumption.up_to is not None or not isinstance(condition, INEQUALITY):
        return None
    is_strict = isinstance(condition, sp.Lt | sp.Gt)
    rest, part = (condition.gts - condition.lts).as_independent(x, as_Add=True)
    if part not in (x, -x) or (is_strict and not integer):
        return None
    side, edge = part / x, -rest * part / x
    if integer:
        inwards, outwards = (sp.ceiling, sp.floor)[:: int(side)]
        edge = outwards(edge) + side if is_strict else inwards(edge)
    return side, edge


def slope_of(condition: Any, variable: sp.Symbol) -> int | None:
    """1, -1 or 0 if a condition gets no harder, no easier, or neither, as the variable grows."""
    if isinstance(condition, INEQUALITY):
        return direction(condition.gts - condition.lts, variable)
    return None if condition.has(variable) else 0


def _conditions_for_a_value(expr: sp.Expr, name: str) -> Iterator[sp.Basic]:
    """What roots and logarithms ask of their arguments, the innermost first."""
    if isinstance(expr, sp.Piecewise | BaggingSum) or name not in names_in(expr):
        return
    for part in expr.args:
        yield from _conditions_for_a_value(part, name)
    is_root = isinstance(expr, sp.Pow | HeldPower) and expr.args[1].is_integer is False
    if is_root or isinstance(expr, sp.log):
        yield (sp.Ge if is_root else sp.Gt)(expr.args[0], 0, evaluate=False)


def _at_every_size(
    assumption: Assumption, axis: NumberLine, first: Place, last: Place
) -> bool | None:
    """A judge for a condition on every size up to some number."""

    def at(place: Place) -> bool | None:
        return assumption.decide({axis.variable: axis.exact(place)})

    if first == last:
        return at(first)
    # The verdict is the same all through if it is monotone in the unknown and the ends agree.
    variable = axis.variable
    reach = numerics.monotonicity(assumption.up_to, variable)
    slopes = {reach and -reach, slope_of(assumption.condition, variable)}
    if None in slopes or slopes >= {-1, 1}:
        raise UndecidedError(f"symbound cannot tell for which `{variable}` that holds")
    easiest, hardest = (last, first) if 1 in slopes else (first, last)
    if hardest != math.inf and at(hardest):
        return True
    return False if easiest != math.inf and at(easiest) is False else None
