"""The LaTeX letter of each name. Two names on one page never share one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symbound.parsing.renaming import in_force, users_name
from symbound.parsing.spellings import greek_name, split_name
from symbound.symbols import STABILITIES, declaration

_ON_THE_PAGE: ContextVar[frozenset[str]] = ContextVar("names", default=frozenset())


@contextmanager
def one_page(names: Iterable[str]) -> Iterator[None]:
    """Print formulas that will be read together, and that use these names between them."""
    token = _ON_THE_PAGE.set(_ON_THE_PAGE.get().union(names))
    try:
        yield
    finally:
        _ON_THE_PAGE.reset(token)


def names_on_the_page() -> frozenset[str]:
    return _ON_THE_PAGE.get()


def letter_of(name: str, beside: Iterable[str] = ()) -> str:
    """A declared name has its usual letter, such as h for the margin, unless the user has it."""
    notation = in_force()
    if name in notation.latex:
        return notation.latex[name]
    if (declared := declaration(name)) is None or users_name(name) != name:
        return spelt(users_name(name))
    rival = re.sub(r"[\\{}]|_(?=\{\d)", "", declared.latex)  # the name that reads the same
    others = {
        users_name(x) for x in (*beside, *names_on_the_page(), *notation.letters) if x != name
    }
    return spelt(name) if rival in others else declared.latex


def spelt(name: str) -> str:
    stem, subscript = (part.replace("_", r"\_") for part in split_name(name))
    if greek := greek_name(stem):
        letter = r"\varepsilon" if greek == "epsilon" else "\\" + greek
    else:
        letter = stem if len(stem) == 1 else rf"\mathit{{{stem}}}"
    if len(subscript) > 1 and not subscript.isdigit():
        subscript = rf"\mathrm{{{subscript}}}"
    if stem in STABILITIES and subscript.isdigit():  # below, it would be a sample size
        return f"{letter}^{{({subscript})}}"
    return f"{letter}_{{{subscript}}}" if subscript else letter
