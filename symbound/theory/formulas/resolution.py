"""From bindings by name to one simultaneous substitution.

Bindings may refer to each other: ``p="m/2", m=100`` resolves to p = 50 and m = 100. A formula for
an integer parameter is floored, and a stability such as ``beta="c/m"`` becomes a function of its
own size, which a binding of m leaves alone.
"""

from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from itertools import chain, count
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.errors import InputError, suggestion
from symbound.expressions import BaggingSum, Rule, names_in, substitute
from symbound.renaming import users_name
from symbound.symbols import STABILITIES, declaration, domain_of, m, symbol
from symbound.theory.assumption import EACH_SIZE, Assumption
from symbound.theory.prose import letter_is_taken

# In a stability's binding, m is the function's own argument, which no other binding touches.
_OWN_SIZE = sp.Dummy("n", dummy_index=-1, integer=True, positive=True)

# These are on the scale of the loss or of the predictions, so one may be written in another.
_ON_ONE_SCALE = {
    "B": {"M", "W"}, "M": {"B", "W"}, "W": {"M"}, "width": {"W"}, "sigma": {"B"},
    "rho": {"B", "M", "W"}, "beta": {"B", "M"},
}  # fmt: skip


def key_of(name: str) -> Any:
    """The symbol or function that a name stands for."""
    return STABILITIES[name] if name in STABILITIES else symbol(name)


def term_of(name: str) -> sp.Expr:
    """A name as it stands in a formula: a stability is taken at m."""
    return key_of(name)(m) if name in STABILITIES else key_of(name)


def fresh_name(stem: str, taken: Container[str]) -> str:
    """The stem, or if that is taken the stem with a number."""
    names = chain([stem], (f"{stem}{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def own_letters(name: str, value: sp.Expr) -> frozenset[str]:
    """The names in the value of ``name`` that the user may mean as new constants.

    In ``M="B*W"``, B and W have their usual meanings. In ``T="B"``, B is probably the user's own.
    """
    return names_in(value).difference(_ON_ONE_SCALE.get(name, ()))


def expressions_of(bindings: Mapping[str, Any]) -> dict[str, sp.Expr]:
    """The bindings, with its bare expression in place of each formula."""
    return {
        name: value if isinstance(value, sp.Basic) else value.expr
        for name, value in bindings.items()
    }


def reachable(names: Iterable[str], bindings: Mapping[str, Any]) -> set[str]:
    """These names, and all that their bindings bring in."""
    given, waiting = expressions_of(bindings), list(names)
    reached = set()
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting.extend(_mentioned(name, given[name]) if name in given else ())
    return reached


def relevant(names: Iterable[str], bindings: Mapping[str, Any]) -> dict[str, Any]:
    """The bindings of these names, and of the names that those bindings bring in."""
    reached = reachable(names, bindings)
    return {name: value for name, value in bindings.items() if name in reached}


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"there is no `{name}` here. {nearest_name(name, known)}")


def nearest_name(name: str, known: Collection[str]) -> str:
    """What the user may have meant by a name that is not known."""
    written = users_name(name)
    if written in known and users_name(written) != written:
        return f"In your notation, the catalogue's {written} is `{written}`."
    return suggestion(written, map(users_name, known))


def integer_names(assumptions: Iterable[Assumption], bindings: Mapping[str, sp.Expr]) -> set[str]:
    """The names that are integers by declaration, or by the role that they fill."""
    conditions = [each.condition for each in assumptions if isinstance(each.condition, sp.Contains)]
    names = {condition.args[0].name for condition in conditions if condition.args[0].is_Symbol}
    names |= {name for name in bindings if domain_of(name).integer}
    return reachable(names, {name: value for name, value in bindings.items() if value.is_Symbol})


def resolve(bindings: Mapping[str, sp.Expr], integers: Collection[str]) -> dict[Any, Any]:
    """The substitution, with every reference to another binding followed."""
    resolved: dict[Any, Any] = {}

    def follow(name: str, path: tuple[str, ...]) -> Any:
        if name in path:
            circle = " -> ".join((*path[path.index(name) :], name))
            is_taken = path[-1] == name and name in STABILITIES  # as a smoothness beta would be
            advice = letter_is_taken(name) if is_taken else "Use a new name for a new value"
            raise InputError(f"the bindings are circular: `{circle}`. {advice}")
        key, value = key_of(name), bindings[name]
        if key not in resolved:
            needed = _mentioned(name, value) & bindings.keys()
            inner = {key_of(other): follow(other, (*path, name)) for other in sorted(needed)}
            if name in STABILITIES:
                resolved[key] = Rule(_OWN_SIZE, substitute(value, inner | {m: _OWN_SIZE}))
            else:
                resolved[key] = substitute(floored(value) if name in integers else value, inner)
        return resolved[key]

    for name in bindings:
        follow(name, ())
    return resolved


def floored(value: sp.Expr) -> sp.Expr:
    """A formula for an integer parameter. A number or a name must be an integer as it stands."""
    return value if value.is_number or value.is_Symbol else sp.floor(value)


def setting(name: str, value: sp.Expr, integer: bool = False) -> sp.Basic:
    """A binding as an equation."""
    return sp.Eq(term_of(name), floored(value) if integer else value, evaluate=False)


def domain_assumptions(
    bound: Iterable[str], names: Collection[str], expr: sp.Expr, origin: str
) -> list[Assumption]:
    """What the declared domains ask of the bound names, and of names that limit each other."""
    conditions = [
        condition
        for name in bound
        if name not in STABILITIES
        for condition in domain_of(name).conditions(symbol(name))
    ]
    for name in sorted(names):
        declared = declaration(name)
        if declared and declared.at_most and declared.at_most in names:
            conditions.append(sp.Le(symbol(name), symbol(declared.at_most), evaluate=False))
    calls = sorted(expr.atoms(AppliedUndef), key=sp.default_sort_key)
    signs = [_nonnegative(call, expr) for call in calls if call.name in bound]
    return [replace(each, origin=origin) for each in (*map(Assumption, conditions), *signs)]


def takes_fractional_size(expr: sp.Expr, integers: Iterable[str]) -> bool:
    """Whether a stability is taken at a size that need not be an integer."""
    whole = {symbol(name): sp.Dummy(integer=True) for name in integers if name not in STABILITIES}
    return any(not call.args[0].xreplace(whole).is_integer for call in expr.atoms(AppliedUndef))


def _mentioned(name: str, value: sp.Expr) -> frozenset[str]:
    return names_in(value) - {"m"} if name in STABILITIES else names_in(value)


def _nonnegative(call: sp.Expr, expr: sp.Expr) -> Assumption:
    for total in sp.preorder_traversal(expr):
        if isinstance(total, BaggingSum) and total.rate.has(call):
            indices = {each: EACH_SIZE for each in call.free_symbols if each.is_Dummy}
            if indices:
                condition = sp.Ge(call.xreplace(indices), 0, evaluate=False)
                return Assumption(condition, up_to=total.size)
    return Assumption(sp.Ge(call, 0, evaluate=False))
