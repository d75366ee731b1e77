"""The LaTeX letter of each name. Two names on one page never share one."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import sympy as sp

from symbound.errors import InputError
from symbound.parsing.names import is_stability
from symbound.parsing.reading import spelling
from symbound.parsing.spellings import (
    ACCENTS,
    COMMAND_LETTERS,
    FONTS,
    Letter,
    as_letter,
    greek_name,
    indices_in,
    split_name,
)
from symbound.printing.layout import index_name, names_by_symbol
from symbound.renaming import in_force, users_name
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
    stem, subscript = split_name(rival)
    is_taken = rival in others or (subscript.isdigit() and is_stability(stem))
    is_taken |= stem in notation.letters  # delta_0 goes when delta does
    return spelt(name) if is_taken else declared.latex


def spelt(name: str) -> str:
    """The LaTeX that reads back as this name. A power may follow it."""
    stem, subscript = split_name(name)
    letter, below = as_letter(stem), _subscript(stem, subscript)
    if letter is None or _means_more(letter):
        return r"\mathit{" + stem.replace("_", r"\_") + "}" + below
    base, font, accent, mark, norm = letter
    latex = _command(base)
    if font:
        command = "boldsymbol" if len(base) > 1 else FONTS[font][0]
        latex = rf"\{command}{{{latex}}}"
    if accent:
        latex = rf"\{ACCENTS[accent][0]}{{{latex}}}"
    above = "^{*}" if mark == "star" else "'" * mark.count("prime")
    if norm:
        return rf"\|{latex}{above}\|{below}"
    # TeX drops the braces round a lone accent, and would then see two superscripts.
    return "{" + latex + "{}" * bool(accent) + above + below + "}" if above else latex + below


def before_a_script(letter: str) -> str:
    """A letter's LaTeX, such that a script may follow it even if it has a subscript."""
    # TeX drops the braces round a lone accent, and would then see two subscripts.
    has_accent = any("\\" + x in letter for commands in ACCENTS.values() for x in commands)
    return "{" + letter + "{}" * has_accent + "}" if "_" in letter else letter


def _means_more(letter: Letter) -> bool:
    """Whether the decorated letter would be a derivative, a probability or an expectation."""
    is_operator = letter.base in ("E", "P") and letter.font in ("bb", "bold")
    stems = ("".join(letter[:3]) + "prime" * n for n in range(letter.mark.count("prime")))
    return is_operator or any(map(is_stability, stems))


def _command(base: str) -> str:
    if len(base) == 1:
        return base
    return r"\varepsilon" if base == "epsilon" else "\\" + (greek_name(base) or base)


def _subscript(stem: str, subscript: str) -> str:
    if subscript.isdigit():  # bare, under a stability's letter, it would be a sample size
        return f"_{{({subscript})}}" if is_stability(stem) else f"_{{{subscript}}}"
    if subscript in COMMAND_LETTERS:
        return rf"_{{\{subscript}}}"
    if len(subscript) > 1:
        return r"_{\mathrm{" + subscript.replace("_", r"\_") + "}}"
    return f"_{{{subscript}}}" if subscript else ""


def as_identifier(name: str) -> str:
    r"""A SymPy symbol may be named ``\hat{\sigma}``, which is sigmahat."""
    with suppress(InputError):
        return name if re.fullmatch(r"\w+", name, re.ASCII) else spelling(name)
    return name


def with_subscripts(names: Iterable[str]) -> set[str]:
    """What a sum's index must avoid: these names, and the letters in their subscripts."""
    return {each for name in names for each in (name, *indices_in(name))}


def names_in_use(expr: sp.Basic) -> dict[sp.Symbol, str]:
    """The letter of each name. A condition on a summand also has the sum's index free in it."""
    names = names_by_symbol(expr)
    loose = (x for x in expr.free_symbols if x.is_Dummy) if isinstance(expr, sp.Basic) else ()
    for index in sp.ordered(loose):
        is_taken = index.name in names.values()
        names[index] = index_name(with_subscripts(names.values())) if is_taken else index.name
    return names


def bagging_index(names: Mapping[sp.Symbol, str]) -> str:
    """The letter, in plain text, for the index of a bagging sum beside these names."""
    return index_name(with_subscripts(names.values()))


def with_indices(total: sp.Sum, names: Mapping[sp.Symbol, str]) -> dict[sp.Symbol, str]:
    """The letters inside a sum, where each index keeps its own unless that is in use."""
    inside = dict(names)
    for index in (each for each in total.variables if each.is_Dummy):
        taken = with_subscripts(inside.values()) | {
            *in_force().names,
            *map(users_name, STABILITIES),
        }
        inside[index] = index_name(taken) if index.name in taken else index.name
    return inside
