"""The orders that a formula has in several cases, written as one expression."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import sympy as sp

from symbound.analysis.asymptotics.cases import Case, explore, grouped, in_pieces, readable
from symbound.analysis.asymptotics.expansions import Arithmetic, Scale


def one_order(found: Iterable[tuple[Case, Scale | None]], variable: sp.Symbol) -> sp.Expr:
    """One expression for the orders, where None is zero."""
    groups = by_scale(found)
    if minima := _as_maximum_of_minima(groups):
        return _formula(minima, variable)
    orders = (sp.S.Zero if x is None else _formula([[x]], variable) for x in groups)
    return in_pieces(list(zip(orders, groups.values(), strict=True)))


def by_scale(found: Iterable[tuple[Case, Scale | None]]) -> dict[Scale | None, list[Case]]:
    return grouped(found, lambda one, other, case: _compare(one, other, case) == {0})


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
