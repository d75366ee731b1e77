"""Which cited results a name's value holds, however many bindings they are passed through."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp

from symbound.expressions import names_in
from symbound.symbols import m
from symbound.theory.bindings import term_of
from symbound.theory.fact import is_placeholder
from symbound.theory.formula import Formula

Scope = tuple[Formula, ...]  # a formula, then the one that it is carried into, and so on


class Citation(NamedTuple):
    """An entry or a derived bound, first in ``scope``, that stands in place of ``name``."""

    scope: Scope
    name: str
    direct: bool = True  # the user has done no algebra on it


def cited_in(expr: sp.Expr, scope: Scope, direct: bool = True) -> Iterator[Citation]:
    """The results that the bindings of the scope bring into an expression."""
    direct = direct and is_placeholder(expr) and expr.args in ((), (m,))
    for name in sorted(names_in(expr) - {"m"}):
        where = scope
        while where and name not in where[0].history.bindings:
            where = where[1:] if name in where[0].free_names else ()
        if not where:
            continue
        history = where[0].history
        if name in history.carried:
            yield from cited_by(history.carried[name], name, where, direct)
        else:
            yield from cited_in(history.bindings[name], where, direct)


def cited_by(formula: Formula, name: str, outside: Scope, direct: bool) -> Iterator[Citation]:
    """The result that a formula is, or else those that it is made of."""
    history, scope = formula.history, (formula, *outside)
    if history.entry or history.given:
        yield Citation(scope, name, direct)
        return
    found = [*cited_in((history.general or formula).expr, scope, direct)]
    for rewritten in history.locked:  # these names have left the expression
        found += cited_in(term_of(rewritten), scope, direct=False)
    for each in found:
        is_inside = any(formula is holder for holder in each.scope)
        yield each._replace(name=name) if is_inside else each


def value_in(expr: sp.Expr, scope: Scope) -> sp.Expr:
    for formula in scope:
        expr = formula.value_of(expr)
    return expr
