"""What ``subs`` does.

A formula keeps its general form and every binding made since. Each ``subs`` starts again from the
general form, so the order of bindings does not matter, and any of them can be changed later:

1. ``resolution`` turns the bindings into one simultaneous substitution.
2. The assumptions are decided again, with those of any formula that is bound to a name.
3. ``carrying`` checks that a theorem which is bound to a name meets the premise on that name.
4. The status is worked out: an upper bound on a part gives one on the whole only by monotonicity.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import TYPE_CHECKING, Any, TypeVar, cast

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound import numerics
from symbound.bootstrap.sums.closed_forms import close_sums
from symbound.errors import AssumptionError, EvaluationError, InputError, SymboundError
from symbound.expressions import BaggingSum, names_in, substitute
from symbound.printing.text import to_text
from symbound.renaming import users_name
from symbound.symbols import STABILITIES, B, M, declaration, m, symbol
from symbound.theory.assumption import Assumption, State, open_conditions, settle
from symbound.theory.facts.chains import Step
from symbound.theory.formulas.carried_size import FULL_SIZE, at_any_size, require_any_size
from symbound.theory.formulas.carrying import admitted
from symbound.theory.formulas.given_bindings import with_ell_among
from symbound.theory.formulas.infinite_ensembles import in_the_limit
from symbound.theory.formulas.resolution import (
    domain_assumptions,
    expressions_of,
    fresh_name,
    integer_names,
    key_of,
    own_letters,
    reachable,
    require_known,
    resolve,
    takes_fractional_size,
    term_of,
)
from symbound.theory.formulas.simplification import tidy
from symbound.theory.formulas.size_letters import (
    mistaken_stability,
    require_no_schedule,
    size_letter_of,
)
from symbound.theory.prose import inline
from symbound.theory.tags import Status

if TYPE_CHECKING:
    from symbound.theory.formulas.algebra import Combination
    from symbound.theory.formulas.formula import Formula
    from symbound.theory.search.theorem import Theorem

F = TypeVar("F", bound="Formula")


@dataclass(frozen=True, eq=False)
class History:
    """How a formula came to be: its steps, its general form, and the bindings made since."""

    steps: tuple[Step, ...] = ()
    origin: str = ""  # whom to name when a value is outside its domain
    names: frozenset[str] = frozenset()
    general: Formula | None = None
    bindings: Mapping[str, Any] = field(default_factory=dict)  # expressions or formulas, as given
    values: Mapping[Any, Any] = field(default_factory=dict)  # the substitution that they resolve to
    locked: frozenset[str] = frozenset()  # bindings that cannot be changed, such as M = 1 for 0-1
    constants: frozenset[str] = frozenset()  # those of them that the user never wrote
    tidy: bool = False  # whether to simplify again after each substitution
    entry: Theorem | None = None  # the theorem that this is the formula of, used alone
    carried: dict[str, Formula] = field(default_factory=dict)  # formulas bound to names
    combination: Combination | None = None  # the algebra that gave it

    @property
    def expressions(self) -> dict[str, sp.Expr]:
        return expressions_of(self.bindings)

    @property
    def given(self) -> list[Step]:
        """The facts of an algorithm and a loss, from which a derived bound starts."""
        return [step for step in self.steps if step.fact and not step.theorem]

    def sealed(self, steps: tuple[Step, ...], names: frozenset[str]) -> History:
        """The history of a rewritten formula, which is its own general form."""
        locked = frozenset(self.bindings)
        return replace(
            self, steps=steps, names=names, general=None, bindings=self.expressions, locked=locked
        )


def bind(
    formula: F, bindings: Mapping[str, Any], lock: Collection[str] = (), later: Collection[str] = ()
) -> F:
    """The formula under its earlier bindings and these, which ``read_values`` has read.

    The names in ``lock`` can never change again, and those in ``later`` are about to get values.
    """
    given = with_ell_among(bindings, formula.all_names)
    require_known(given, reachable(formula.all_names, given))
    history = formula.history
    if combination := formula.general.history.combination:
        combination.require_one_value(given)
        return cast(F, combination.rebound(formula, {**history.bindings, **given}, later))
    require_no_capture(formula, given)
    _require_other_letters(formula, given)
    sealed, repeated = formula.general.history.locked, {}
    for name in history.locked & given.keys():
        current = history.values[key_of(name)]
        is_alias = name not in sealed and isinstance(current, sp.Symbol) and current != m
        if is_alias and current.name not in given:
            given[current.name] = given.pop(name)  # as W is for the width of arbitrary()
        else:
            repeated[name] = given.pop(name)
    every = {**history.bindings, **given}
    _require_plain_sizes(formula.general, every, given.keys(), later)
    result = _apply(formula, every, history.locked.union(lock))
    for name, value in expressions_of(repeated).items():
        if name in STABILITIES or result.value_of(value) != result.value_of(key_of(name)):
            raise _locked(name, result)
    return result


def unbind(formula: F, names: Collection[str]) -> F:
    require_known(names, formula.all_names)
    history = formula.history
    for name in history.locked.intersection(names):
        raise _locked(name, formula)
    kept = {name: value for name, value in history.bindings.items() if name not in names}
    is_same = len(kept) == len(history.bindings)
    if combination := formula.general.history.combination:
        combination.require_one_value(names)
        return formula if is_same else cast(F, combination.rebound(formula, kept))
    return formula if is_same else _apply(formula, kept, history.locked)


def rebased(formula: Formula, general: F) -> F:
    """The general form ``general``, under the bindings that ``formula`` has."""
    general = replace(general, history=replace(general.history, tidy=formula.history.tidy))
    return _apply(general, dict(formula.bindings), formula.locked)


def _apply(formula: F, bindings: dict[str, Any], locked: frozenset[str]) -> F:
    general = formula.general
    bindings = {n: x for n, x in bindings.items() if not isinstance(x, sp.Basic) or x != term_of(n)}
    given = expressions_of(bindings)
    names = frozenset(reachable(general.all_names, given))
    grows = given.get("T") is sp.oo and given.pop("T")  # it stays a name until all else is bound
    formulas = {name: value for name, value in bindings.items() if not isinstance(value, sp.Basic)}
    integers = integer_names(general.assumptions, given)
    carried, full = dict(formulas), fresh_name(FULL_SIZE, names)
    for name in formulas.keys() & STABILITIES.keys():
        if _calls(name, general, given, integers) != [term_of(name)]:
            carried[name] = at_any_size(formulas[name], symbol(full))
            given |= {name: carried[name].expr, full: m}
    values = resolve(given, integers)

    stated = {each.condition for each in general.assumptions}  # these name their own origin
    needs = domain_assumptions(bindings, names, general.expr, general.history.origin)
    needs = [need for need in needs if need.condition not in stated]
    needs = [need for need in needs if settle([need], values)[0].state is State.OPEN]
    own = (*general.assumptions, *_carried_assumptions(general, carried, given, integers))
    assumptions = settle([*own, *needs], values)

    steps = (*general.history.steps, *(s for value in formulas.values() for s in value.steps))
    history = replace(
        general.history, steps=steps, names=names, general=general,
        bindings=bindings, values=values, locked=locked, carried=general.history.carried | formulas,
    )  # fmt: skip
    expr = _finite(general.expr, values)
    if formula.history.tidy:
        expr, history = tidy(expr), replace(history, tidy=True)
    bound = admitted(replace(formula, expr=expr, assumptions=assumptions, history=history))
    if general.takes_bounds_as_premises:  # and its learner is not the carried theorem's
        kept = tuple(each for each in bound.assumptions if each.condition is not None)
        bound = replace(bound, assumptions=kept)

    status = general.status
    if any(takes_fractional_size(value, integers) for value in given.values()):
        status = Status.APPROXIMATE
    if general.expr.has(sp.Derivative) and STABILITIES.keys() & given.keys():
        status = Status.APPROXIMATE  # a stability is known at integers only, so has no true slope
    for name, value in carried.items():
        if general.takes_bounds_as_premises and value.status is Status.UPPER:
            continue
        before = _without(general.expr, name, given, integers)
        status = _combined(status, name, value.status, before, open_conditions(assumptions))
    bound = bound if status is bound.status else replace(bound, status=status)
    return in_the_limit(bound) if grows else bound


def _require_plain_sizes(
    general: Formula, bindings: Mapping[str, Any], new: Collection[str], later: Collection[str]
) -> None:
    """Refuse ``beta="1/n"``, unless it is taken only at m and the user has said what n is."""
    given = expressions_of(bindings)
    for name in sorted(given.keys() & STABILITIES.keys()):
        require_no_schedule(name, given[name], [general.expr, *given.values()])
        letter = size_letter_of(given[name])
        if letter is None or (declaration(letter) and letter in general.all_names):
            continue
        is_said = name not in new or letter in {*given, *later, *names_in(given.get("m", m))}
        if not is_said or _calls(name, general, given, set()) != [term_of(name)]:
            raise mistaken_stability(letter, given[name])


def _finite(general: sp.Expr, values: Mapping[Any, Any]) -> sp.Expr:
    try:
        expr = substitute(general, values)
    except (TypeError, ValueError) as error:  # SymPy's Min and Max reject what is not real
        if isinstance(error, SymboundError):
            raise
        expr = sp.nan
    if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        raise EvaluationError(f"{to_text(general)} has no finite real value under these bindings")
    return close_sums(expr) if expr.has(BaggingSum) else expr


def _without(expr: sp.Expr, name: str, given: Mapping[str, sp.Expr], integers: set[str]) -> sp.Expr:
    """The expression under every binding but one."""
    others = {other: value for other, value in given.items() if other != name}
    return substitute(expr, resolve(others, integers))


def _occurrences(name: str, expr: sp.Expr) -> list[sp.Expr]:
    if name in STABILITIES:
        return sorted(
            (c for c in expr.atoms(AppliedUndef) if c.name == name), key=sp.default_sort_key
        )
    return [key_of(name)] if name in names_in(expr) else []


def _calls(
    name: str, general: Formula, given: Mapping[str, sp.Expr], integers: set[str]
) -> list[sp.Expr]:
    """The stability of this name, at each size where the formula takes it."""
    rules = {other: given[other] for other in STABILITIES.keys() & given.keys() if other != name}
    return _occurrences(name, substitute(general.expr, resolve(rules, integers)))


def _carried_assumptions(
    general: Formula,
    carried: Mapping[str, Formula],
    given: Mapping[str, sp.Expr],
    integers: set[str],
) -> Iterable[Assumption]:
    """The assumptions of substituted formulas; a stability's, at every size where it is taken."""
    for name, value in carried.items():
        if name not in STABILITIES:
            yield from value.assumptions
            continue
        require_any_size(value)
        for call in _calls(name, general, given, integers):
            in_sum = any(each.is_Dummy for each in call.free_symbols)
            size = m if in_sum else call.args[0]
            yield from (each.at_sizes(size, every=in_sum) for each in value.assumptions)


def _combined(
    status: Status, name: str, of_value: Status, expr: sp.Expr, given: tuple[sp.Basic, ...]
) -> Status:
    """The status once ``name`` is replaced by something that is only ``of_value``."""
    for atom in _occurrences(name, expr):
        status = replaced_status(status, expr, atom, of_value, given)
    return status


def replaced_status(
    status: Status, expr: sp.Expr, atom: sp.Expr, of_value: Status, given: tuple[sp.Basic, ...]
) -> Status:
    """The status of ``expr`` with a bound or an approximation in place of ``atom``."""
    if Status.APPROXIMATE in (status, of_value):
        return Status.APPROXIMATE
    if of_value is Status.EXACT or status is Status.UNKNOWN:
        return status
    if of_value is Status.UNKNOWN:
        if status is Status.EXACT:
            return of_value
        raise AssumptionError(
            f"{inline(atom)} cannot be replaced by a formula that is not a bound. To vouch for it "
            "yourself, give its .expr"
        )
    slope = numerics.monotonicity(expr, atom, given)
    if slope == 0:
        return status
    moved = Status.UPPER if (of_value is Status.UPPER) == (slope == 1) else Status.LOWER
    if slope is not None and status in (Status.EXACT, moved):
        return moved
    why = (
        "is not provably monotone in it"
        if slope is None
        else f"would no longer be its {status} bound"
    )
    raise AssumptionError(
        f"{inline(atom)} cannot be replaced by its {of_value} bound: the formula {why}"
    )


def require_no_capture(formula: Formula, given: Mapping[str, Any]) -> None:
    """Refuse a letter of the user's that a constant has, unless the same call binds it too."""
    unmentioned = formula.history.constants - given.keys()
    for name, value in given.items() if unmentioned else ():
        for letter in sorted(_letters(name, value) & unmentioned):
            raise InputError(
                f"`{name}`: `{letter}` is already a constant of the algorithm or the loss, equal "
                f"to {to_text(formula.value_of(key_of(letter)))}. Write that value, or use another "
                "letter"
            )


def _require_other_letters(formula: Formula, given: Mapping[str, Any]) -> None:
    """Many papers call the number of bags B, but ``T="B"`` would make it the loss's constant."""
    general = formula.general
    for name, value in expressions_of(given).items():
        is_taken = value in (B, M) and value.name in general.unbound and general.theorems
        if is_taken and declaration(name) and name not in STABILITIES and own_letters(name, value):
            taken: Any = declaration(value.name)
            written = users_name(value.name)
            raise InputError(
                f"`{name}`: `{value}` is already {taken.meaning}. Use another letter, or swap them "
                f'with a notation, such as Notation({name}="{written}", {value}="{written}_old")'
            )


def _letters(name: str, value: Any) -> frozenset[str]:
    if isinstance(value, sp.Basic):
        return own_letters(name, value)
    if not value.theorems:
        return own_letters(name, value.expr)
    bindings = value.bindings  # a theorem's own names are not the user's
    return value.unbound & frozenset().union(*starmap(_letters, bindings.items()))


def _locked(name: str, formula: Formula) -> InputError:
    value = to_text(formula.history.expressions[name])
    return InputError(
        f"`{name}` is fixed at {value} here, by the algorithm, the loss or an earlier rewriting"
    )
