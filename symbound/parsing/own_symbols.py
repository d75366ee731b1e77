"""A user's own SymPy symbols, under a notation."""

from typing import Any

import sympy as sp

from symbound.parsing.renaming import catalogue_name, in_force
from symbound.symbols import CATALOGUE_NAMES, symbol


def in_catalogue_symbols(value: Any) -> Any:
    """The value, with the catalogue's symbol for a SymPy symbol that has a notation's letter.

    The parser sees to most. It cannot tell ``Symbol("n", positive=True)`` from a constant of ours.
    """
    names = in_force().names
    if not names or not isinstance(value, sp.Expr):
        return value
    letters = names.keys() - CATALOGUE_NAMES
    return value.xreplace({symbol(x): sp.Symbol(x) for x in letters})


def for_printing(expr: sp.Basic) -> sp.Basic:
    """The expression, such that the user's own symbols print under the names that they have."""
    own = (x for x in expr.atoms(sp.Symbol) if not x.is_Dummy and x != symbol(x.name))
    moved = {x: sp.Symbol(catalogue_name(x.name), **x.assumptions0) for x in own}
    with sp.evaluate(False):
        return expr.xreplace({old: new for old, new in moved.items() if old != new})
