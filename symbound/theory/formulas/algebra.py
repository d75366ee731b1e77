"""Sums, products and powers of formulas.

The result remembers its operands. Binding a name binds it in each of them and combines them again,
so every check that an operand would make alone is still made.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.errors import EvaluationError, InputError
from symbound.expressions import substitute
from symbound.parsing.own_symbols import as_the_users
from symbound.theory.assumption import State, open_conditions, settle
from symbound.theory.facts.chains import Step
from symbound.theory.formulas.binding import History, bind, require_no_capture, unbind
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.simplification import tidy
from symbound.theory.tags import Status

_COMBINED = Step(remark="combine these by algebra")
_OPPOSITE = {Status.UPPER: Status.LOWER, Status.LOWER: Status.UPPER}


@dataclass(frozen=True, eq=False)
class Combination:
    """An expression in numbers and stand-ins, and the operand that each stand-in is for."""

    template: sp.Expr
    operands: tuple[Formula, ...]

    def formula(self) -> Formula:
        operands = self.operands
        exprs = {_stand_in(place): each.expr for place, each in enumerate(operands)}
        expr = substitute(self.template, exprs)
        if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            raise EvaluationError("the result has no finite real value")
        every = dict.fromkeys(x for each in operands for x in each.assumptions)
        assumptions = (
            *settle((x for x in every if x.state is State.OPEN), {}),
            *(x for x in every if x.state is not State.OPEN),
        )
        steps = dict.fromkeys(tuple(each.steps) for each in operands)
        history = History(
            steps=(*(step for each in steps for step in each), _COMBINED),
            names=frozenset().union(*(each.all_names for each in operands)),
            constants=frozenset().union(*(each.history.constants for each in operands)),
            combination=self,
        )
        status = self._status(open_conditions(assumptions))
        return Formula(expr, status, assumptions, history=self._with(history, self._agreed()))

    def rewritten(self, formula: Formula, rewrite: Callable[[Formula], Formula]) -> Formula:
        """``formula``, which this is the combination of, with each operand rewritten."""
        now = replace(self, operands=tuple(map(rewrite, self.operands)))
        return _tidied_as(formula, now.formula())

    def require_one_value(self, formula: Formula, names: Collection[str]) -> None:
        for name in sorted(set(names) - formula.general.unbound):
            if len({x.bindings[name] for x in self.operands if name in x.bindings}) > 1:
                raise InputError(
                    f"the operands have different values of `{name}`, so it cannot change now. "
                    "Bind it in each before combining them"
                )

    def rebound(
        self, formula: Formula, bindings: Mapping[str, Any], later: Collection[str] = ()
    ) -> Formula:
        """``formula`` under these bindings, where this is the combination of its general form."""
        first = formula.general

        def rebind(operand: Formula) -> Formula:
            # A name that one operand left unbound is not for another, which has its own value.
            own = operand.bindings.keys() - first.bindings.keys()
            released = (first.bindings.keys() - bindings.keys()) & operand.bindings.keys()
            operand = unbind(operand, released)
            given = operand.relevant({n: x for n, x in bindings.items() if n not in own})
            new = {n: x for n, x in given.items() if operand.bindings.get(n) != x}
            return bind(operand, new, later=later) if new else operand

        now = replace(self, operands=tuple(map(rebind, self.operands)))
        result = now.formula()
        history = replace(now._with(result.history, bindings), general=first)
        return _tidied_as(formula, replace(result, history=history))

    def _agreed(self) -> dict[str, Any]:
        """The bindings that no operand contradicts, or leaves open in its expression."""
        given = {name: x for each in self.operands for name, x in each.bindings.items()}
        return {
            name: value
            for name, value in given.items()
            if not any(
                name in each.unbound or each.bindings.get(name, value) != value
                for each in self.operands
            )
        }

    def _with(self, history: History, bindings: Mapping[str, Any]) -> History:
        values: dict[Any, Any] = {}
        locked: set[str] = set()
        for each in self.operands:
            shared = {name for name, x in each.bindings.items() if bindings.get(name) == x}
            values |= {key: x for key, x in each.history.values.items() if key.name in shared}
            locked |= each.locked & shared
        return replace(history, bindings=bindings, values=values, locked=frozenset(locked))

    def _status(self, given: tuple[sp.Basic, ...]) -> Status:
        statuses = {each.status for each in self.operands}
        for weakest in (Status.APPROXIMATE, Status.UNKNOWN):
            if weakest in statuses:
                return weakest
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
        for place, operand in enumerate(self.operands):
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


def combine(operation: Callable[..., sp.Expr], *operands: Any) -> Formula:
    """The operation on formulas, or on a formula and a number, a text or an expression."""
    formula = next(each.formula for each in operands if isinstance(each, Formula))
    terms: list[sp.Expr] = []
    gathered: list[Formula] = []
    for given in operands:
        operand = given.formula if isinstance(given, Formula) else _beside(formula, given)
        if not isinstance(given, Formula) and not operand.all_names:
            terms.append(operand.expr)
            continue
        inner = operand.history.combination or Combination(_stand_in(0), (operand,))
        moved = {_stand_in(n): _stand_in(n + len(gathered)) for n in range(len(inner.operands))}
        terms.append(substitute(inner.template, moved))
        gathered += inner.operands
    return Combination(operation(*terms), tuple(gathered)).formula()


def _tidied_as(formula: Formula, result: Formula) -> Formula:
    """The result, simplified if the formula was."""
    if not formula.history.tidy:
        return result
    return replace(result, expr=tidy(result.expr), history=replace(result.history, tidy=True))


def _beside(formula: Formula, value: Any) -> Formula:
    """A name in a text or an expression has the value that it has in the formula."""
    plain = Formula(as_the_users(value))
    require_no_capture(formula, {"the other operand": plain})
    return plain.under(plain.relevant(formula.bindings))


def _is_nonnegative(bound: Formula) -> bool:
    sign = sp.Ge(bound.expr, 0, evaluate=False)
    return bool(numerics.decide(sign, {}, open_conditions(bound.unsettled)))


def _stand_in(place: int) -> sp.Dummy:
    # A fixed index makes the same dummy in every process.
    return sp.Dummy("operand", dummy_index=-100 - place, real=True)
