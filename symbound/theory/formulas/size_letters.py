"""A letter such as n, which most papers use for the sample size, but which here is a constant.

Taken for a constant, ``1/n`` is a stability that no bag makes larger, which gives a false bound.
"""

from collections.abc import Iterable

import sympy as sp

from symbound import numerics
from symbound.errors import InputError
from symbound.expressions import names_in
from symbound.renaming import catalogue_name, users_name
from symbound.symbols import CATALOGUE_NAMES, symbol


def size_letters(names: Iterable[str]) -> list[str]:
    """Those of these constants that the user may mean as the sample size."""
    if (declared := users_name("m")) == "m":
        likely = set(map(catalogue_name, ("n", "N", "ell", "l")))
    else:  # a slip into the catalogue's letter, or a constant from before the declaration
        likely = {catalogue_name("m"), declared}
    return sorted(likely.intersection(names) - CATALOGUE_NAMES)


def size_letter_of(stability: sp.Expr) -> str | None:
    """The letter that a stability falls with, if the sample size is not in it."""
    names = names_in(stability)
    letters = [] if "m" in names else size_letters(names)
    return next((x for x in letters if numerics.monotonicity(stability, symbol(x)) != 1), None)


def mistaken_size(letter: str, what: str, otherwise: str) -> InputError:
    """The refusal, with both readings."""
    written = users_name(letter)
    declare = f', or declare it with Notation(m="{written}") or --notation m={written}'
    return InputError(
        f"{what} has `{letter}` but no `m`, so `{letter}` could be the sample size or a constant. "
        f"For the sample size, write `m`{declare * (users_name('m') == 'm')}. "
        f"For a constant, {otherwise}"
    )
