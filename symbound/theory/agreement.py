"""A quantity that is bound inside a carried theorem has no other value outside it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import sympy as sp

from symbound.expressions import names_in
from symbound.symbols import m, symbol
from symbound.theory.assumption import Assumption
from symbound.theory.bindings import reachable
from symbound.theory.citations import Scope, cited_in, value_in
from symbound.theory.fact import Base, Fact, pattern_of
from symbound.theory.formula import Formula
from symbound.theory.properties import Lipschitz
from symbound.theory.tags import Of

Use = tuple[int, str, Scope]  # a name at some depth of an ensemble, and where it stands

_UPPER_BOUNDS = {"B", "M", "W"}
# In text such as rho="B*W/T" these keep their usual meanings. W is the base learner's.
_DEPTH_IN_TEXT = {"B": 0, "M": 0, "T": 0, "W": 1}


def agreement(formula: Formula) -> Iterator[Assumption]:
    """What makes the formula and the theorems that it carries speak of one algorithm and loss."""
    binders: dict[tuple[int, str], dict[int, Scope]] = defaultdict(dict)
    for depth, name, scope in _uses((formula,), 0, None):
        while scope[1:] and name not in scope[0].history.bindings:
            scope = scope[1:]
        binders[depth, name][id(scope[0])] = scope
    for (_, name), scopes in binders.items():
        for outer, inner in combinations(sorted(scopes.values(), key=len), 2):
            # The outermost bindings are left to ``settle``, which names them if they fail.
            outside, inside = (value_in(symbol(name), each[:-1]) for each in (outer, inner))
            encloses = any(each is outer[0] for each in inner)
            if outside != inside:
                relation = sp.Le if encloses and name in _UPPER_BOUNDS else sp.Eq
                need = Assumption(
                    relation(outside, inside, evaluate=False), inner[0].history.origin
                )
                yield (
                    need if need.names else replace(need, text=f"one value of `{name}` throughout")
                )


def _uses(scope: Scope, depth: int, of: Any) -> Iterator[Use]:
    """``of`` is what the formula's stability is taken to measure, if that is known."""
    history = scope[0].history
    for level, fact in _premises(scope[0]):
        measured = fact.tags["of"] if isinstance(fact.tags.get("of"), Of) else of
        if isinstance(fact, Lipschitz) and measured is not Of.LOSS:
            continue  # B may be 1 here, for the prediction itself
        for field, quantity in fact.quantities.items():
            for each in cited_in(quantity, scope):
                if each.scope[0].history.entry:
                    yield from _uses(each.scope, depth + level, measured if each.direct else None)
            if field != "value":
                if quantity.is_Symbol and quantity != m and field != "failure":
                    yield depth + level, quantity.name, scope
            elif not level and measured is not Of.PREDICTION:
                text = {n: x for n, x in history.bindings.items() if isinstance(x, sp.Basic)}
                for name in sorted(reachable(names_in(quantity), text) & _DEPTH_IN_TEXT.keys()):
                    yield depth + _DEPTH_IN_TEXT[name], name, scope


def _premises(formula: Formula) -> list[tuple[int, Fact]]:
    """The facts that a formula starts from, each with its depth."""
    if entry := formula.history.entry:
        premises = entry.premises or (entry.conclusion,)
        return [(isinstance(each, Base), pattern_of(each)) for each in premises]
    return [(step.depth, step.fact) for step in formula.history.given if step.fact]
