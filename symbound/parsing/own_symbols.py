"""A user's own SymPy symbols, under a notation.

The catalogue's symbols mean what they always do. Any other is read by its name, as text is.
"""

from typing import Any

import sympy as sp

from symbound.errors import InputError
from symbound.renaming import catalogue_name, in_force
from symbound.symbols import CATALOGUE_NAMES, declaration, symbol


def as_the_users(value: Any) -> Any:
    """A user's argument, with the two kinds of symbol settled that are equal to one of ours.

    With n for m, ``Symbol("n", positive=True)`` is the sample size, unless the catalogue's m stands
    beside it, as in an ``expr``. With m for p, a copy of the catalogue's m could be either.
    """
    names = in_force().names
    if names and type(value) in (list, tuple):
        return type(value)(map(as_the_users, value))
    if not names or not isinstance(value, sp.Basic):
        return value
    present = {x.name: x for x in value.atoms(sp.Symbol) if x == symbol(x.name)}
    for letter in sorted(present.keys() & names.keys()):
        is_copy = declaration(letter) and present[letter] is not symbol(letter)
        if is_copy and names[letter] != letter:
            raise InputError(
                f"the SymPy symbol {letter} could be your {letter}, or the catalogue's, which is "
                f"your `{letter}`. Write it as text, or use sb.symbols.{names[letter]} for yours"
            )
    letters = (
        x for x in present.keys() & names.keys() - CATALOGUE_NAMES if names[x] not in present
    )
    return value.xreplace({symbol(x): sp.Symbol(x, nonnegative=True) for x in letters})


def for_printing(expr: sp.Basic) -> sp.Basic:
    """The expression, such that the user's own symbols print under the names that they have."""
    own = (x for x in expr.atoms(sp.Symbol) if not x.is_Dummy and x != symbol(x.name))
    moved = {x: sp.Symbol(catalogue_name(x.name), **x.assumptions0) for x in own}
    with sp.evaluate(False):
        return expr.xreplace({old: new for old, new in moved.items() if old != new})
