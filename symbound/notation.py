"""A user's own letters for the catalogue's names."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import sympy as sp

from symbound.errors import InputError, suggestion
from symbound.parsing.calls import unquoted
from symbound.parsing.reading import canonical_name, named, spelling
from symbound.printing.latex import to_latex
from symbound.printing.letters import spelt
from symbound.printing.text import to_text
from symbound.renaming import NESTED, SPARE, Renaming, renamed_by
from symbound.symbols import CATALOGUE_NAMES, MAIN_NAMES, STABILITIES, declaration, m, symbol

# Two shapes of one Greek letter are one name. The user's shape is the one that is printed.
_SHAPES = {
    r"\\epsilon|ϵ": (r"\varepsilon", r"\epsilon"),
    r"\\vartheta|ϑ": (r"\theta", r"\vartheta"),
    r"\\varrho|ϱ": (r"\rho", r"\varrho"),
    r"\\varphi": (r"\phi", r"\varphi"),
    r"\\widehat": (r"\hat", r"\widehat"),
    r"\\widetilde": (r"\tilde", r"\widetilde"),
    r"\\overline": (r"\bar", r"\overline"),
}


class Notation:
    r"""Your own letters, for all the text that symbound reads and prints.

    Use it in a ``with`` block, or call ``use``. The renaming is simultaneous, so letters may be
    swapped, and a letter that it vacates is an ordinary constant. The keywords of constructors and
    options do not change, and SymPy expressions such as ``expr`` keep the catalogue's names.

    Parameters
    ----------
    letters : mapping or str, optional
        The renamings as a mapping, or as text such as "m=n, delta=eta".
    **renamings : str
        The catalogue's name, set to your letter in plain text, Unicode or LaTeX.

    Examples
    --------
    >>> with sb.Notation(m="n", delta="eta"):
    ...     bound = sb.theorem("EEP05:thm2").subs(beta="1/n", M=1)
    ...     print(bound, bound.evaluate(n=7000, eta=0.05))
    sqrt(7/(2*n*eta)) 0.1
    >>> bound
    sqrt(7/(2*m*delta))
    """

    def __init__(self, letters: Mapping[Any, Any] | str | None = None, /, **renamings: Any) -> None:
        given: dict[str, str] = {}
        for key, letter in [*_pairs(letters), *renamings.items()]:
            name = _known(key, letter)
            if name in given:
                raise InputError(f"the notation gives {name} two letters")
            given[name] = letter.name if isinstance(letter, sp.Symbol) else letter
        spellings = {name: _spelling(name, letter) for name, letter in given.items()}
        _require_distinct(spellings)
        renaming = Renaming(spellings, {x: name for name, x in spellings.items()}, {})
        with renamed_by(renaming):  # how a letter is set depends on which are the stabilities'
            latex = {name: _latex(spellings[name], letter) for name, letter in given.items()}
        self._renaming = renaming._replace(latex=latex)
        with renamed_by(self._renaming):
            for name, letter in given.items():
                _require_reads_back(name, letter)

    def use(self) -> Self:
        """Keep to this notation from here on, in this thread or task.

        ``Notation().use()`` goes back to the catalogue's letters.
        """
        NESTED.set((*NESTED.get()[:-1], self._renaming))
        return self

    def __enter__(self) -> Self:
        NESTED.set((*NESTED.get(), self._renaming))
        return self

    def __exit__(self, *_: object) -> None:
        NESTED.set(NESTED.get()[:-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Notation) and self._renaming == other._renaming

    def __hash__(self) -> int:
        return hash(frozenset(self._renaming.letters.items()))

    def __repr__(self) -> str:
        pairs = (f"{name}={letter!r}" for name, letter in self._renaming.letters.items())
        return f"Notation({', '.join(pairs)})"


def _pairs(letters: object) -> list[tuple[Any, Any]]:
    if letters is None or isinstance(letters, Mapping):
        return list((letters or {}).items())
    if not isinstance(letters, str):
        raise InputError(f"a notation is written as in m='n', not as {letters!r}")
    # A letter may have spaces, as \hat L does, so a new pair starts only before an equals sign.
    items = re.split(r"[,;\s]+(?=[^\s=,;]+\s*=)", letters.strip(",; \n"))
    pairs = [item.partition("=") for item in items if item]
    for name, sign, _ in pairs:
        if not sign:
            raise InputError(f"a notation is written as in m=n,delta=eta, but got {name[:40]!r}")
    return [(name.strip(), unquoted(letter)) for name, _, letter in pairs]


def _known(key: object, letter: object) -> str:
    name = canonical_name(key)
    if name in CATALOGUE_NAMES:
        return name
    longer = [each for each in CATALOGUE_NAMES if each.startswith(f"{name}_")]  # as R_gen is
    hint = suggestion("", longer) if longer else suggestion(name, CATALOGUE_NAMES)
    if isinstance(letter, str) and letter in MAIN_NAMES:
        hint = f"The catalogue's name goes first, as in {letter}={name}."
    raise InputError(f"the catalogue has no {name} to rename. {hint}")


def _spelling(name: str, letter: object) -> str:
    if not isinstance(letter, str):
        raise InputError(f"the letter for {name} must be text, not {letter!r}")
    try:
        found = spelling(letter)
    except InputError as error:
        raise type(error)(f"the letter for {name}: {error}") from None
    if found.endswith(SPARE):
        raise InputError(f"the letter for {name} cannot end in {SPARE}, which marks a spare name")
    return found


def _require_distinct(letters: Mapping[str, str]) -> None:
    holders = {name: name for name in MAIN_NAMES if name not in letters}
    for name, letter in letters.items():
        if (other := holders.setdefault(letter, name)) != name:
            declared = declaration(other)
            meaning = f", {declared.meaning}," if declared else ""
            raise InputError(
                f"{letter} would stand for both {other}{meaning} and {name}. "
                f"Give {other} another letter, as in {other}={other}_old"
            )


def _latex(spelling: str, letter: str) -> str:
    """The letter is printed from its name, so none of the user's text reaches a document."""
    latex = spelt(spelling)
    for typed, (usual, shape) in _SHAPES.items():
        latex = latex.replace(usual, shape) if re.search(typed, letter) else latex
    return latex


def _require_reads_back(name: str, letter: str) -> None:
    meant = STABILITIES[name](m) if name in STABILITIES else symbol(name)
    with suppress(InputError):
        if all(named(x) == meant for x in (letter, to_text(meant), f"${to_latex(meant)}$")):
            return
    raise InputError(
        f"{letter} cannot be the letter for {name}: in a formula it already means something else, "
        "such as a stability at some size"
    )
