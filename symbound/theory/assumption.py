"""An assumption holds, fails or stays open. What cannot be checked is the user's to vouch for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import sympy as sp

from symbound import numerics
from symbound.arguments import several
from symbound.errors import AssumptionError, SymboundError, UndecidedError
from symbound.expressions import Rule, names_in, substitute
from symbound.parsing.conversion import to_condition
from symbound.parsing.own_symbols import as_the_users
from symbound.symbols import domain_of, m
from symbound.theory.prose import inline, letter_is_taken, plain
from symbound.theory.tags import Tag

EACH_SIZE = sp.Dummy("j", dummy_index=0, integer=True, positive=True)


class State(Tag):
    HOLDS = "holds"
    OPEN = "open"
    YOURS = "yours"


@dataclass(frozen=True)
class Assumption:
    """A SymPy ``condition`` that ``origin`` needs, or only a ``text`` for the user to check.

    With ``up_to``, the condition must hold for each size from 1 to that number.
    """

    condition: sp.Basic | None = None
    origin: str = ""
    text: str = ""
    state: State = State.OPEN
    up_to: sp.Expr | None = None
    # For a condition that keeps a method meaningful, but whose result is true without it.
    waived_in_small_bags: bool = False

    def describe(self) -> str:
        if self.text:
            return self.text
        if self.up_to is None:
            return inline(self.condition)
        return f"{inline(self.condition)} at every size `j` from 1 to {inline(self.up_to)}"

    def __str__(self) -> str:
        return (
            f"{plain(self.describe())} ({self.origin})" if self.origin else plain(self.describe())
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled as it stands, a relation would be decided by SymPy, and not rigorously.
        parts = None if self.condition is None else (self.condition.func, self.condition.args)
        return _restored, (parts, {**vars(self), "condition": None})

    @property
    def names(self) -> frozenset[str]:
        parts = [part for part in (self.condition, self.up_to) if part is not None]
        return frozenset().union(*map(names_in, parts))

    def substituted(self, values: Mapping[Any, Any]) -> Self:
        if self.condition is None:
            return self
        up_to = None if self.up_to is None else substitute(self.up_to, values)
        try:
            return replace(
                self, condition=_plainer(substitute(self.condition, values)), up_to=up_to
            )
        except (TypeError, ValueError) as undefined:  # SymPy will not compare NaN or a non-real
            raise self._failure(values) from undefined

    def at_sizes(self, largest: sp.Expr, every: bool) -> Self:
        """A base learner's assumption, at one bag size or at every size up to it."""
        varies = self.condition is not None and m in self.condition.free_symbols
        if not (every and varies) or self.waived_in_small_bags:
            return self.substituted({m: largest})
        return replace(self, condition=substitute(self.condition, {m: EACH_SIZE}), up_to=largest)

    def decide(self, point: Mapping[Any, Any] = {}, given: Sequence[sp.Basic] = ()) -> bool | None:
        if self.up_to is None:
            return numerics.decide(self.condition, point, tuple(given))
        return numerics.decide_throughout(self.condition, EACH_SIZE, self.up_to, point)

    def check(self, point: Mapping[Any, Any], bound: Mapping[Any, Any] = {}) -> None:
        """Raise unless this holds at the point, as far as the point settles it."""
        verdict = self.decide(point)
        if verdict is False:
            raise self._failure({**bound, **point})
        if verdict is None and self.names <= {symbol.name for symbol in point}:
            raise UndecidedError(f"cannot decide whether {self} holds here")

    @property
    def need(self) -> str:
        """The start of the message for a failure."""
        return f"{self.origin or 'the formula'} needs {self._needed}"

    @property
    def _needed(self) -> str:
        return self.describe().replace(" is an integer`", "` to be an integer")

    def unmet(
        self, outcome: str, kind: type[SymboundError] = AssumptionError, advice: str = ""
    ) -> SymboundError:
        """The error that says what is needed, and then ``outcome``."""
        return kind(f"{self.need}, {outcome}{advice}", gist=f"{self._needed}, {outcome}")

    def _failure(self, values: Mapping[Any, Any]) -> SymboundError:
        culprits = {
            key.name: value
            for key, value in values.items()
            if key.name in self.names and not isinstance(value, Rule)
        }
        shown = " and ".join(f"`{name}` = {inline(culprits[name])}" for name in sorted(culprits))
        advice = "".join(_if_no_count(*culprit) for culprit in culprits.items())
        return self.unmet(f"but {shown}" if culprits else "which fails", advice=advice)


def _if_no_count(name: str, value: Any) -> str:
    """Advice on ``p=0.3``, which is likely a probability or a share."""
    is_share = getattr(value, "is_Rational", False) and 0 < value < 1
    if not (is_share and domain_of(name).integer and name != "m"):
        return ""
    share = f"For that share of the sample, write {inline(value)}*`m`. " * (name in ("p", "draws"))
    return f". {share}{letter_is_taken(name)}"


def yours(text: str, origin: str = "") -> Assumption:
    """An assumption that only the user can vouch for."""
    return Assumption(text=text, origin=origin, state=State.YOURS)


def to_assumption(value: Any) -> Assumption:
    return value if isinstance(value, Assumption) else Assumption(to_condition(as_the_users(value)))


def to_assumptions(values: Any) -> tuple[Assumption, ...]:
    """One condition or several, as text, SymPy relations or assumptions."""
    kinds = Assumption | sp.Basic | str
    return tuple(map(to_assumption, several(values, kinds, "a condition such as 'm >= 2'")))


def attributed(assumptions: Iterable[Assumption], origin: str) -> tuple[Assumption, ...]:
    """The assumptions, with an origin for those that lack one."""
    return tuple(each if each.origin else replace(each, origin=origin) for each in assumptions)


def settle(assumptions: Iterable[Assumption], values: Mapping[Any, Any]) -> tuple[Assumption, ...]:
    """Substitute into the open assumptions and decide them. One that fails raises."""
    distinct: dict[Any, tuple[Assumption, Assumption]] = {}
    for original in assumptions:
        now = original.substituted(values) if original.state is State.OPEN else original
        distinct.setdefault((now.condition, now.up_to, now.text), (original, now))
    pairs = list(distinct.values())
    settled = [_decided(now, original, values, ()) for original, now in pairs]
    # One open condition often follows from the others, as m - 1 > 0 does from m >= 2.
    for position in reversed(range(len(settled))):
        others = open_conditions(settled[:position] + settled[position + 1 :])
        if others:
            settled[position] = _decided(settled[position], pairs[position][0], values, others)
    return tuple(settled)


def open_conditions(assumptions: Iterable[Assumption]) -> tuple[sp.Basic, ...]:
    """The open conditions that are plain SymPy relations."""
    return tuple(a.condition for a in assumptions if a.state is State.OPEN and a.up_to is None)


def _restored(parts: tuple[Any, tuple[sp.Basic, ...]] | None, state: dict[str, Any]) -> Assumption:
    condition = None if parts is None else parts[0](*parts[1], evaluate=False)
    return replace(Assumption(**state), condition=condition)


def _plainer(condition: sp.Basic) -> sp.Basic:
    """``floor(m/2) >= 1`` as ``m >= 2``."""
    if (
        isinstance(condition, sp.Ge)
        and isinstance(condition.lhs, sp.floor)
        and condition.rhs.is_Integer
    ):
        scale, rest = condition.lhs.args[0].as_coeff_Mul()
        if scale > 0:
            return sp.Ge(rest, condition.rhs / scale, evaluate=False)
    return condition


def _decided(
    now: Assumption, original: Assumption, values: Mapping[Any, Any], given: Sequence[sp.Basic]
) -> Assumption:
    if now.state is not State.OPEN:
        return now
    verdict = now.decide(given=given)
    if verdict is False:
        raise original._failure(values)
    return replace(original, state=State.HOLDS) if verdict else now
