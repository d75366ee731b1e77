"""Telling the size of a bag from the size of the whole sample, in a carried stability.

In ``1/(lam*m)`` with ``lam="1/m"``, the first m is the size at which the learner is trained, which
bagging changes. The second is the size of the whole sample, which it does not.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import sympy as sp

from symbound.errors import InputError
from symbound.expressions import names_in
from symbound.symbols import STABILITIES, m
from symbound.theory.formulas.resolution import reachable

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula


FULL_SIZE = "m_full"


def require_any_size(stability: Formula) -> None:
    if any("m" in each.bindings for each in (stability, *stability.operands)):
        raise InputError("a stability must hold at every size, but this formula's `m` is bound")


def at_any_size(stability: Formula, full: sp.Symbol) -> Formula:
    """The stability with ``full`` for the m in its parameters.

    Then ``lam="1/m"`` stays as it is when the stability is taken at the size of a bag.
    """
    require_any_size(stability)
    history = stability.history
    if history.combination:
        moved_operands = history.combination.rewritten(stability, partial(at_any_size, full=full))
        return stability if moved_operands == stability else moved_operands
    plain, parameters = _plain_bindings(stability), _parameters(stability)
    before, moved = {**history.bindings, **history.carried}, {}
    for name, value in before.items():
        if not isinstance(value, sp.Basic) and name not in parameters:
            moved[name] = at_any_size(value, full)
        elif name in plain and plain[name].has(m) and name in parameters:
            moved[name] = value.subs({m: full})
        elif name in plain and plain[name].has(m) and _stands_beside_m(name, stability):
            raise _ambiguous(name, "Write it out in the stability, or bind it after carrying")
    moved = {name: value for name, value in moved.items() if value != before[name]}
    if rewritten := sorted(history.locked & moved.keys()):
        raise _ambiguous(rewritten[0], "Rewrite the formula only after carrying it")
    return stability.under(moved)


def _plain_bindings(stability: Formula) -> dict[str, sp.Expr]:
    return {n: x for n, x in stability.history.expressions.items() if n not in STABILITIES}


def _parameters(stability: Formula) -> set[str]:
    """The names that stand for a theorem's parameters, here or in a formula that this carries."""
    history = stability.history
    # lam is a parameter in any formula.
    own = {*stability.general.all_names} if history.entry or stability.stability else {"lam"}
    for inner in history.carried.values():
        own |= _parameters(inner) - inner.bindings.keys()
    return reachable(own - STABILITIES.keys(), _plain_bindings(stability))


def _stands_beside_m(name: str, stability: Formula) -> bool:
    """If not, as in ``1/n`` with ``n="m"``, the name is the stability's only way to its size."""
    history = stability.history
    given = history.expressions
    holders = [value for each, value in given.items() if each in STABILITIES]
    holders += [] if history.entry else [stability.general.expr]
    return any("m" in names and name in reachable(names, given) for names in map(names_in, holders))


def _ambiguous(name: str, remedy: str) -> InputError:
    return InputError(
        f"`{name}` depends on `m`, which could be the size of a bag or of the whole sample. "
        + remedy
    )
