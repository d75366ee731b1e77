"""The order of a formula as the sample grows, and when it tends to zero."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import sympy as sp

from symbound.analysis.asymptotics.cases import (
    Case,
    TooCoarseError,
    UndefinedError,
    Unknown,
    as_condition,
    cover,
    explore,
    readable,
)
from symbound.analysis.asymptotics.expansions import Arithmetic, Scale
from symbound.analysis.asymptotics.orders import Expansion, allowed_cases, deepen
from symbound.errors import EvaluationError, InputError, UndecidedError
from symbound.expressions import BinomialLimit
from symbound.printing.latex import to_latex
from symbound.printing.text import to_text
from symbound.renaming import users_name
from symbound.symbols import STABILITIES, domain_of, symbol
from symbound.theory.formulas.formula import as_formula
from symbound.theory.formulas.given_bindings import SAMPLE_SIZE, At, one_name
from symbound.theory.formulas.resolution import nearest_name
from symbound.theory.formulas.size_letters import mistaken_size, size_letters
from symbound.theory.tags import Status


@dataclass(frozen=True, repr=False)
class Rate:
    """How a formula behaves as ``variable`` grows, with every other name a positive constant.

    Wherever the constants meet ``conditions``, the formula's size is eventually between two
    positive multiples of ``order``, and it tends to zero exactly when ``converges`` holds.
    """

    order: sp.Expr
    converges: sp.Basic
    conditions: sp.Basic
    variable: sp.Symbol
    status: Status = Status.EXACT
    # The constants that a reader might take for the sample size.
    _held: tuple[sp.Symbol, ...] = field(default=(), compare=False)

    def describe(self) -> str:
        """The answer in words, without its status."""
        return "".join(words + ("" if x is None else to_text(x)) for words, x in self._phrases())

    def __str__(self) -> str:
        return self.describe() + " (approximate)" * (self.status == Status.APPROXIMATE)

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        parts = [
            rf"\text{{{words}}}" + ("" if x is None else to_latex(x))
            for words, x in self._phrases()
        ]
        parts += [r"\text{ (approximate)}"] * (self.status == Status.APPROXIMATE)
        return f"$\\displaystyle {''.join(parts)}$"

    def _phrases(self) -> Iterable[tuple[str, sp.Basic | None]]:
        yield "order ", self.order
        if self.converges in (sp.true, sp.false):
            yield "; tends to 0" if self.converges else "; does not tend to 0", None
        else:
            yield "; tends to 0 exactly when ", self.converges
        if self.conditions != sp.true:
            yield "; assuming ", self.conditions
        for each in self._held:
            yield from (("; with ", each), (" held constant", None))


def rate(
    formula: Any,
    variable: str | sp.Symbol = SAMPLE_SIZE,
    at: At = None,
    **bindings: Any,
) -> Rate:
    """The order of ``formula`` as ``variable`` grows, after the bindings are made."""
    bound = as_formula(formula).subs(at, **bindings)
    name = bound.size_name if variable is SAMPLE_SIZE else one_name(variable)
    growing = _growing_symbol(name, bound.all_names)
    if growing.name in bound.bindings:
        raise InputError(f"`{growing}` is what grows, so it cannot be given a value")
    # Most papers' n is the sample size, so the answer must not silently hold it constant.
    doubtful = size_letters(bound.unbound) if growing.name == "m" else []
    if doubtful and "m" not in bound.unbound:
        instead = f'the order is 1, and rate("{users_name(doubtful[0])}") lets it grow'
        raise mistaken_size(doubtful[0], "the formula", instead)
    found = rate_of(bound.expr, growing, bound.open_conditions, bound.status)
    return replace(found, _held=tuple(map(symbol, doubtful)))


def _growing_symbol(name: str, names: frozenset[str]) -> sp.Symbol:
    known = {"m", *names} - STABILITIES.keys()
    if name not in known:
        raise InputError(f"the formula has no variable `{name}`. {nearest_name(name, known)}")
    if domain_of(name).high is not None:
        raise InputError(
            f'`{name}` is bounded, so cannot grow; bind it instead, as in `{name}`="1/`m`"'
        )
    return symbol(name)


class _Behaviour(NamedTuple):
    scale: Scale | None  # None for a formula that is zero from some point on
    vanishes: bool


def rate_of(
    expr: sp.Expr,
    variable: sp.Symbol,
    conditions: Iterable[sp.Basic] = (),
    status: Status = Status.EXACT,
) -> Rate:
    """The rate of an expression, for the constants at which the conditions can come to hold."""
    # At some larger delta, a binomial limit's excess over the share of errors drops in order.
    deltas = {node.args[2] for node in expr.atoms(BinomialLimit)} - {variable}
    usual = [each < sp.S.Half for each in deltas if each.is_Symbol]
    allowed, excluded = allowed_cases([*conditions, *usual], variable)
    try:
        outcomes = explore(partial(deepen, partial(_behaviour, expr), variable), allowed)
        found = [(case, each) for case, each in outcomes if isinstance(each, _Behaviour)]
        if not found:
            raise EvaluationError(
                f"the formula has no value for large `{variable}`: {outcomes[0][1]}"
            )
        order = _order([(case, each.scale) for case, each in found], variable)
    except UndecidedError as error:
        raise UndecidedError(f"cannot find the order as `{variable}` grows: {error}") from None
    excluded += [case for case, each in outcomes if not isinstance(each, _Behaviour)]
    vanishing = [case for case, each in found if each.vanishes]
    lasting = [case for case, each in found if not each.vanishes]
    converges, defined = cover(vanishing, lasting), cover(vanishing + lasting, excluded)
    # The cases take every constant to be positive, which has to be said of one that may be zero.
    constants = (each for each in expr.free_symbols - {variable} if not each.is_positive)
    assumed = sp.And(as_condition(defined), *(each > 0 for each in constants))
    return Rate(order, as_condition(converges), assumed, variable, status)


def _behaviour(expr: sp.Expr, expansion: Expansion) -> _Behaviour | UndefinedError:
    try:
        coefficient, scale, _ = expansion.of(expr).lead
    except UndefinedError as reason:
        return reason
    if coefficient == 0:
        return _Behaviour(None, vanishes=True)
    if scale.at(sp.Dummy()).has(Unknown):
        raise TooCoarseError("an exponent is known only roughly; give the constants in it values")
    return _Behaviour(scale, expansion.arithmetic.growth(scale) < 0)


def _order(found: Sequence[tuple[Case, Scale | None]], variable: sp.Symbol) -> sp.Expr:
    """One expression for the orders in all cases."""
    # A boundary between cases usually shares the order of a neighbour, so boundaries go last.
    groups: dict[Scale | None, list[Case]] = {}
    for case, scale in sorted(found, key=lambda each: list(each[0].facts.values()).count({0})):
        same = next((other for other in groups if _compare(other, scale, case) == {0}), scale)
        groups.setdefault(same, []).append(case)
    if minima := _as_maximum_of_minima(groups):
        return _formula(minima, variable)
    pieces, later = [], [case for cases in groups.values() for case in cases]
    for scale, cases in groups.items():
        later = later[len(cases) :]
        order = sp.S.Zero if scale is None else _formula([[scale]], variable)
        pieces.append((order, as_condition(cover(cases, later))))
    return sp.Piecewise(*pieces)


def _compare(one: Scale | None, other: Scale | None, case: Case) -> set[int]:
    """Whether ``one`` is smaller (-1), the same (0) or larger (1), anywhere in the case."""
    if one is None or other is None:
        return {(other is None) - (one is None)}
    return {sign for _, sign in explore(lambda c: Arithmetic(c, 1).growth(one / other), [case])}


def _as_maximum_of_minima(groups: Mapping[Scale | None, list[Case]]) -> list[list[Scale]] | None:
    """Lists of scales such that, in every case, the order is the largest of their minima.

    In its own case an order is the minimum of those at least as large. It remains to check that no
    such minimum exceeds the order in another case, as it does where the order jumps.
    """
    scales = [scale for scale in groups if scale is not None]
    if len(scales) < len(groups):
        return None
    table = [{s: _compare(s, own, case) for s in scales} for own in scales for case in groups[own]]
    minima = [[s for s in scales if -1 not in signs[s]] for signs in table]
    minima = [each for each in minima if not any(set(other) < set(each) for other in minima)]
    exact = all(any(1 not in signs[s] for s in each) for each in minima for signs in table)
    return minima if exact else None


def _formula(minima: Sequence[Sequence[Scale]], variable: sp.Symbol) -> sp.Expr:
    """The largest of the minima, as one power if the scales differ only in that."""
    powers = {s: s.powers[0] if s.powers else sp.S.Zero for each in minima for s in each}
    others = {scale: (scale / Scale((power,))).at(variable) for scale, power in powers.items()}

    def lattice(outer: type, inner: type, part: Callable[[Scale], sp.Expr]) -> sp.Expr:
        # No argument is redundant, and SymPy is slow to find that out; it only tidies a nest.
        nested = len(minima) > 1 and any(len(each) > 1 for each in minima)
        return outer(*(inner(*map(part, each), evaluate=False) for each in minima), evaluate=nested)

    if len(set(others.values())) > 1:
        return lattice(sp.Max, sp.Min, lambda s: variable ** readable(powers[s]) * others[s])
    if len(powers) > 1 and any(Case().known(power) not in (0, 1) for power in powers.values()):
        power = -lattice(sp.Min, sp.Max, lambda s: readable(-powers[s]))
    else:
        power = lattice(sp.Max, sp.Min, lambda s: readable(powers[s]))
    return variable**power * next(iter(others.values()))
