"""Sums, products and powers of formulas.

The result remembers its operands. Binding a name binds it in each of them and combines them again,
so every check that an operand would make alone is still made.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, NamedTuple

import sympy as sp

from symbound import numerics
from symbound.errors import EvaluationError, InputError
from symbound.expressions import substitute
from symbound.symbols import domain_of, is_integer, symbol
from symbound.theory.assumption import Assumption, State, open_conditions, settle
from symbound.theory.facts.chains import Step
from symbound.theory.formulas.binding import History, bind, rebased, require_no_capture, unbind
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.resolution import expressions_of, integer_names, reachable, term_of
from symbound.theory.tags import Status

_COMBINED = Step(remark="combine these by algebra")
_ANOTHER = "another operand"
_OPPOSITE = {Status.UPPER: Status.LOWER, Status.LOWER: Status.UPPER}


class Operand(NamedTuple):
    formula: Formula
    fixed: frozenset[str] = frozenset()  # the names for which it keeps a value of its own

    @property
    def shared(self) -> dict[str, Any]:
        """Its bindings that are the result's too."""
        return {n: x for n, x in self.formula.bindings.items() if n not in self.fixed}


@dataclass(frozen=True, eq=False)
class Combination:
    """An expression in numbers and stand-ins, and the operand that each stand-in is for."""

    template: sp.Expr
    operands: tuple[Operand, ...]

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return tuple(each.formula for each in self.operands)

    def result(self) -> Formula:
        formulas = self.formulas
        every = dict.fromkeys(x for each in formulas for x in each.assumptions)
        assumptions = (
            *settle((x for x in every if x.state is State.OPEN), {}),
            *(x for x in every if x.state is not State.OPEN),
        )
        steps = dict.fromkeys(each.steps for each in formulas)
        history = History(
            steps=(*(step for each in steps for step in each), _COMBINED),
            names=frozenset().union(*(each.all_names for each in formulas)),
            bindings={name: x for each in self.operands for name, x in each.shared.items()},
            values={
                key: value
                for formula, fixed in self.operands
                for key, value in formula.history.values.items()
                if key.name not in fixed
            },
            locked=frozenset().union(*(each.locked - fixed for each, fixed in self.operands)),
            constants=frozenset().union(*(each.history.constants for each in formulas)),
            combination=self,
        )
        status = self._status(open_conditions(assumptions))
        return Formula(self._expr(), status, assumptions, history=history)

    def rewritten(self, formula: Formula, rewrite: Callable[[Formula], Formula]) -> Formula:
        """``formula``, which this is the combination of, with each operand rewritten."""
        operands = tuple(x._replace(formula=rewrite(x.formula)) for x in self.operands)
        return _tidied_as(formula, replace(self, operands=operands).result())

    def require_one_value(self, names: Collection[str]) -> None:
        for name in sorted(names):
            takers = (x for x in self.operands if name in x.shared or _awaits(x.formula, name))
            if any(name in each.fixed for each in self.operands) and not any(takers):
                raise InputError(
                    f"the operands have different values of `{name}`, so it cannot change now. "
                    "Bind it in each before combining them"
                )

    def rebound(
        self, formula: Formula, bindings: Mapping[str, Any], later: Collection[str] = ()
    ) -> Formula:
        """``formula`` under these bindings, where this is the combination of its general form."""
        released, wanted = [], []
        whole: set[str] = set()
        for operand in self.operands:
            own = {name: x for name, x in bindings.items() if name not in operand.fixed}
            now = _counting(unbind(operand.formula, operand.shared.keys() - own.keys()), set(), {})
            released.append(operand._replace(formula=now))
            wanted.append(now.relevant(own))
            given = expressions_of({**now.bindings, **wanted[-1]})
            whole |= integer_names(now.general.assumptions, given) - operand.fixed

        def rebind(operand: Operand, own: Mapping[str, Any]) -> Operand:
            now = _counting(operand.formula, whole - operand.fixed, own)
            new = {name: x for name, x in own.items() if now.bindings.get(name) != x}
            return operand._replace(formula=bind(now, new, later=later) if new else now)

        result = replace(self, operands=tuple(map(rebind, released, wanted))).result()
        history = replace(result.history, bindings=bindings, general=formula.general)
        return _tidied_as(formula, replace(result, history=history))

    def _expr(self) -> sp.Expr:
        exprs = {_stand_in(place): each.expr for place, each in enumerate(self.formulas)}
        expr = substitute(self.template, exprs)
        # Each operand takes its own limit in T, which says nothing of a power that is then 0^0.
        powers = (substitute(sp.Tuple(*x.args), exprs) for x in self.template.atoms(sp.Pow))
        is_indeterminate = any(base == 0 and not exponent.is_positive for base, exponent in powers)
        if is_indeterminate or expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            is_limit = any(each.bindings.get("T") is sp.oo for each in self.formulas)
            cause = " from the operands' own limits in `T`" * is_limit
            raise EvaluationError(f"the result has no finite real value{cause}")
        return expr

    def _status(self, given: tuple[sp.Basic, ...]) -> Status:
        statuses = {each.status for each in self.formulas}
        if doubt := Status.doubt_among(statuses):
            return doubt
        if statuses == {Status.EXACT}:
            return Status.EXACT
        # Signs are costly to prove, and a sum needs none.
        status = self._by_monotonicity(given, lambda _: False)
        if status is Status.UNKNOWN:
            status = self._by_monotonicity(given, _is_nonnegative)
        return status

    def _by_monotonicity(
        self, given: tuple[sp.Basic, ...], is_nonnegative: Callable[[Formula], bool]
    ) -> Status:
        """A bound that is never negative is taken to bound the positive part of its quantity."""
        quantities, bounds = {}, {}
        for place, operand in enumerate(self.formulas):
            quantity = operand.expr
            if operand.status is not Status.EXACT:
                quantity = sp.Dummy(real=True, nonnegative=is_nonnegative(operand) or None)
                bounds[quantity] = operand.status
            quantities[_stand_in(place)] = quantity
        expr = substitute(self.template, quantities)
        sides = set()
        for quantity, side in bounds.items():
            slope = numerics.monotonicity(expr, quantity, given)
            if slope is None:
                return Status.UNKNOWN
            sides |= {side if slope > 0 else _OPPOSITE[side]} if slope else set()
        return Status.UNKNOWN if len(sides) > 1 else next(iter(sides), Status.EXACT)


def combine(operation: Callable[..., sp.Expr], *given: Any) -> Formula:
    """The operation on formulas, or on a formula and a number, a text or an expression."""
    first = next(each.formula for each in given if isinstance(each, Formula))
    sides = [each.formula if isinstance(each, Formula) else _beside(first, each) for each in given]
    disputed = {
        name
        for one, other in permutations(sides, 2)
        for name in one.bindings
        if _awaits(other, name) or (name in other.bindings and _differ(one, other, name))
    }
    terms: list[sp.Expr] = []
    operands: list[Operand] = []
    for side, value in zip(sides, given, strict=True):
        if not isinstance(value, Formula) and not side.all_names:
            terms.append(side.expr)
            continue
        # One flat template shows what nesting would hide: that 1 - (1 - u) rises with u.
        inner = side.history.combination or Combination(_stand_in(0), (Operand(side),))
        moved = {_stand_in(n): _stand_in(n + len(operands)) for n in range(len(inner.operands))}
        terms.append(substitute(inner.template, moved))
        operands += (x._replace(fixed=x.fixed | (disputed & {*x.shared})) for x in inner.operands)
    return Combination(operation(*terms), tuple(operands)).result()


def _awaits(formula: Formula, name: str) -> bool:
    """Whether its value or its assumptions depend on a name that it has not bound."""
    is_open = name in formula.unbound or any(name in each.names for each in formula.unsettled)
    return is_open and name not in formula.bindings


def _counting(formula: Formula, whole: set[str], bindings: Mapping[str, Any]) -> Formula:
    """The formula, rounding the names that another operand rounds, as it does n after ``p="n"``."""
    general, own = formula.general, formula.relevant(bindings)
    kept = [each for each in general.assumptions if each.origin != _ANOTHER]
    names = (whole & reachable(formula.all_names, own)) - integer_names(kept, expressions_of(own))
    needs = (is_integer(symbol(x)) for x in sorted(names) if not domain_of(x).integer)
    assumptions = (*kept, *(Assumption(each, _ANOTHER) for each in needs))
    if assumptions == general.assumptions:
        return formula
    return rebased(formula, replace(general, assumptions=assumptions))


def _differ(one: Formula, other: Formula, name: str) -> bool:
    """Whether two that have bound a name have different values for it, if only by rounding."""
    values = (each.value_of(term_of(name)) for each in (one, other))
    return one.bindings[name] != other.bindings[name] or len(set(values)) > 1


def _tidied_as(formula: Formula, result: Formula) -> Formula:
    """The result, simplified if the formula was."""
    return result.simplify() if formula.history.tidy else result


def _beside(formula: Formula, value: Any) -> Formula:
    """A name in a text or an expression has the value that it has in the formula."""
    plain = Formula(value)
    require_no_capture(formula, {"the other operand": plain})
    plain = _counting(plain, formula.integers(), formula.bindings)
    return plain.under(plain.relevant(formula.bindings))


def _is_nonnegative(bound: Formula) -> bool:
    sign = sp.Ge(bound.expr, 0, evaluate=False)
    return bool(numerics.decide(sign, {}, open_conditions(bound.unsettled)))


def _stand_in(place: int) -> sp.Dummy:
    # A fixed index makes the same dummy in every process.
    return sp.Dummy("operand", dummy_index=-100 - place, real=True)
