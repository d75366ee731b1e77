"""Bindings as users give them, put under the catalogue's names.

This is the border for names: each public call passes its bindings through ``by_name`` exactly once.
Code inside calls ``Formula.under`` and its like, which rename nothing.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import sympy as sp

from symbound.errors import InputError
from symbound.parsing.equations import is_binding, split_bindings
from symbound.parsing.own_symbols import as_the_users
from symbound.parsing.reading import name_meant, split_equation
from symbound.renaming import in_force
from symbound.theory.formulas.resolution import reachable

At: TypeAlias = Mapping[Any, Any] | Iterable[Any] | sp.Eq | str | None
V = TypeVar("V")


class _CatalogueName(str):
    """A default argument, which means the same under any notation."""


SAMPLE_SIZE, UNION_SIZE = _CatalogueName("m"), _CatalogueName("Q")


def one_name(name: Any) -> str:
    """The catalogue's name for a name that a user asks about."""
    return str(name) if isinstance(name, _CatalogueName) else name_meant(as_the_users(name))


def by_name(at: At, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The bindings of one call. ``at`` is a mapping, an equation, or several pairs or equations."""
    bindings: dict[str, Any] = {}
    for key, value in [*_pairs(at), *with_ell(keywords, in_force().names).items()]:
        name = one_name(key)
        if name in bindings:
            raise InputError(f"`{name}` is bound twice")
        bindings[name] = as_the_users(value)
    return bindings


def with_ell(bindings: Mapping[str, V], known: Collection[str]) -> dict[str, V]:
    """Python turns the keyword ℓ into l. Where only ell is known, that is what was meant."""
    is_ell = "ell" in known and "l" not in known and "ell" not in bindings
    return {"ell" if is_ell and name == "l" else name: x for name, x in bindings.items()}


def with_ell_among(bindings: Mapping[str, V], names: Iterable[str]) -> dict[str, V]:
    """``with_ell``, for these names and all that the bindings bring in."""
    return with_ell(bindings, reachable(names, bindings) if "l" in bindings else ())


def as_pair(old: Any, new: tuple[Any, ...]) -> At:
    """The positional arguments of ``subs``, which may be SymPy's ``old, new``."""
    if len(new) > 1:
        raise InputError("subs takes one name and its value, or a list of such pairs")
    return [(old, *new)] if new else old


def _pairs(at: At) -> Iterator[tuple[Any, Any]]:
    if at is None or isinstance(at, Mapping):
        yield from (at or {}).items()
        return
    is_several = isinstance(at, Iterable) and not isinstance(at, str | bytes | sp.Basic)
    is_pair = isinstance(at, tuple) and len(at) == 2 and not _is_binding(at[0])
    for each in at if is_several and not is_pair else [at]:
        if isinstance(each, str):
            yield from map(_sides, split_bindings(each))
        elif isinstance(each, sp.Eq):
            yield each.lhs, each.rhs
        elif is_several and isinstance(each, tuple | list | sp.Tuple) and len(each) == 2:
            yield each[0], each[1]
        elif each is sp.true or each is sp.false:
            raise InputError(f"SymPy has already decided that this equation is {each}. Give a pair")
        else:
            raise _not_a_binding(each)


def _is_binding(given: object) -> bool:
    return is_binding(given) if isinstance(given, str) else isinstance(given, sp.Eq | tuple | list)


def _sides(equation: str) -> tuple[str, str]:
    if (sides := split_equation(equation)) is None:
        is_bound = re.search(r"<=|≤|\\le", equation)
        raise _not_a_binding(
            equation, ". To use an upper bound as the value, write =" * bool(is_bound)
        )
    return sides


def _not_a_binding(given: object, advice: str = "") -> InputError:
    return InputError(
        f"bindings go by name, as `m`=100, \"`m` = 100\" or at={{'`m`': 100}}, "
        f"but got {given!r:.80}{advice}"
    )
