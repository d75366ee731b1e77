"""Which theorems a formula cites through its bindings, and what they must agree on.

In ``thm9.subs(beta="2*b", b=prop4_4)``, Theorem 9 cites Proposition 4.4 by way of b. All the
theorems of one formula are about one algorithm and one loss. So if B, M, W, T or p is bound inside
a cited theorem, it may not have a conflicting value outside it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from symbound.expressions import names_in
from symbound.symbols import m, symbol
from symbound.theory.assumption import Assumption
from symbound.theory.facts.fact import Base, Fact, is_placeholder, pattern_of
from symbound.theory.facts.properties import Lipschitz
from symbound.theory.formulas.resolution import term_of
from symbound.theory.tags import Of

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula


Scope = tuple["Formula", ...]  # a formula, then the one that it is carried into, and so on
Quantity = tuple[int, str]  # a name, at some depth of an ensemble
_UPPER_BOUNDS = {"B", "M", "W"}
_OF_AN_ENSEMBLE = {"T", "p"}


class Citation(NamedTuple):
    """An entry or a derived result, first in ``scope``, that stands in place of ``name``."""

    scope: Scope
    name: str
    direct: bool = True  # the user has done no algebra on it


def cited_in(expr: sp.Expr, scope: Scope, direct: bool = True) -> Iterator[Citation]:
    """The results that the bindings of the scope bring into an expression."""
    direct = direct and is_placeholder(expr) and expr.args in ((), (m,))
    for name in sorted(names_in(expr) - {"m"}):
        where = scope
        while where and name not in where[0].bindings:
            where = where[1:] if name in where[0].unbound else ()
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
    if formula.operands:
        yield from (x for each in formula.operands for x in cited_by(each, name, outside, False))
        return
    if history.entry or formula.general.history.given:
        yield Citation(scope, name, direct)
        return
    found = [*cited_in(formula.general.expr, scope, direct)]
    for rewritten in history.locked:  # these names have left the expression
        found += cited_in(term_of(rewritten), scope, direct=False)
    for each in found:
        is_inside = any(formula is holder for holder in each.scope)
        yield each._replace(name=name) if is_inside else each


def value_in(expr: sp.Expr, scope: Scope) -> sp.Expr:
    for formula in scope:
        expr = formula.value_of(expr)
    return expr


def agreement(formula: Formula) -> Iterator[Assumption]:
    """What makes the formula and the theorems that it carries speak of one algorithm and loss."""
    scope, history = (formula,), formula.history
    if not (history.entry or history.given):
        return  # a plain formula may compare two algorithms
    uses = [*_uses(scope, 0, None)]
    if history.given:  # a derived bound takes these even if its own premises have none
        uses += [((0, name), scope) for name in ("T", "W") if name in history.bindings]
    for (_, name), scopes in _binders(uses).items():
        for outer, inner in combinations(sorted(scopes, key=len), 2):
            # The outermost bindings are left to ``settle``, which names them if they fail.
            outside, inside = (value_in(symbol(name), each[:-1]) for each in (outer, inner))
            encloses = any(each is outer[0] for each in inner)
            if outside != inside:
                relation = sp.Le if encloses and name in _UPPER_BOUNDS else sp.Eq
                condition = relation(outside, inside, evaluate=False)
                text = "" if names_in(condition) else f"one value of `{name}` throughout"
                yield Assumption(condition, inner[0].origin, text)


def bound_within(formula: Formula) -> dict[str, sp.Expr]:
    """The values that a stability's theorems were given, for the algorithm that it is of."""
    cited = (each.scope for each in cited_by(formula, "beta", (), direct=True))
    uses = (use for scope in cited for use in _uses(scope, 0, None))
    return {
        name: value_in(symbol(name), scope)
        for (depth, name), scopes in _binders(uses).items()
        for scope in scopes
        if not depth and name in scope[0].bindings
    }


def _binders(uses: Iterable[tuple[Quantity, Scope]]) -> dict[Quantity, list[Scope]]:
    """For each quantity, the formulas that bind it; and the outermost, if it is left to that."""
    found: dict[Quantity, dict[int, Scope]] = defaultdict(dict)
    for (depth, name), scope in uses:
        while scope[1:] and name not in scope[0].bindings:
            scope = scope[1:]
        # An average has the range of its members.
        found[0 if name == "W" else depth, name][id(scope[0])] = scope
    return {quantity: list(scopes.values()) for quantity, scopes in found.items()}


def _uses(scope: Scope, depth: int, of: Any) -> Iterator[tuple[Quantity, Scope]]:
    """``of`` is what the formula's stability is taken to measure, if that is known."""
    for level, fact in _premises(scope[0]):
        measured = fact.tags["of"] if isinstance(fact.tags.get("of"), Of) else of
        if isinstance(fact, Lipschitz) and measured is not Of.LOSS:
            continue  # B may be 1 here, for the prediction itself
        for field, quantity in fact.quantities.items():
            for each in cited_in(quantity, scope):
                if each.scope[0].history.entry or each.scope[0].stability:
                    yield from _uses(each.scope, depth + level, measured if each.direct else None)
            if quantity.is_Symbol and quantity != m and field not in ("value", "failure"):
                yield (depth + level, quantity.name), scope
    # In the user's text, such as rho="B*W/T" or sigma="B", these keep their usual meanings.
    usual = _UPPER_BOUNDS if depth else _UPPER_BOUNDS | _OF_AN_ENSEMBLE
    for value in scope[0].bindings.values():
        if isinstance(value, sp.Basic):
            yield from (((0, name), scope) for name in sorted(names_in(value) & usual))


def _premises(formula: Formula) -> list[tuple[int, Fact]]:
    """The facts that a formula starts from, each with its depth."""
    if entry := formula.history.entry:
        premises = entry.premises or (entry.conclusion,)
        return [(isinstance(each, Base), pattern_of(each)) for each in premises]
    return [(step.depth, step.fact) for step in formula.general.history.given if step.fact]
