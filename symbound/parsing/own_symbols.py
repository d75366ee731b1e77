"""A user's own SymPy symbols, under a notation.

The catalogue's symbols mean what they always do. Any other is read by its name, as text is.
"""

from typing import Any

import sympy as sp

from symbound.renaming import catalogue_name, in_force
from symbound.symbols import CATALOGUE_NAMES, symbol


def as_the_users(value: Any) -> Any:
    """A user's argument, in which ``Symbol("n", positive=True)`` no longer passes for ours.

    That is also how a constant n stands in ``expr``. Beside the catalogue's m, it must be that.
    """
    names = in_force().names
    if not names or not isinstance(value, sp.Basic):
        return value
    present = {each.name for each in value.atoms(sp.Symbol) if each == symbol(each.name)}
    letters = (x for x in present & names.keys() - CATALOGUE_NAMES if names[x] not in present)
    return value.xreplace({symbol(x): sp.Symbol(x, nonnegative=True) for x in letters})


def for_printing(expr: sp.Basic) -> sp.Basic:
    """The expression, such that the user's own symbols print under the names that they have."""
    expr = as_the_users(expr)
    own = (x for x in expr.atoms(sp.Symbol) if not x.is_Dummy and x != symbol(x.name))
    moved = {x: sp.Symbol(catalogue_name(x.name), **x.assumptions0) for x in own}
    with sp.evaluate(False):
        return expr.xreplace({old: new for old, new in moved.items() if old != new})
