"""Sentences and statements for people to read.

The sentences of facts, assumptions and theorems put their formulas between backticks,
so that a renderer can set those as mathematics. They are in the catalogue's letters until then.
"""

from collections.abc import Collection, Iterable
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbound.printing.respelling import phrase_latex, phrase_text
from symbound.printing.text import to_text
from symbound.renaming import catalogue_letters, users_name, worded
from symbound.symbols import declaration


class Phrase(sp.Expr):
    """A quantity that is only ever printed, such as a supremum over training sets."""

    is_commutative = True

    def __new__(cls, text: str | Str, latex: str | Str) -> "Phrase":
        return super().__new__(cls, Str(str(text)), Str(str(latex)))

    def _sympystr(self, printer: Any) -> str:
        return phrase_text(self.args[0].name)

    def _latex(self, printer: Any) -> str:
        return phrase_latex(self.args[1].name)


def inline(value: object) -> str:
    """A formula, or a description that holds some, as it stands in a sentence."""
    with catalogue_letters():
        return f"`{to_text(value) if isinstance(value, sp.Basic) else value}`"


def as_words(text: str) -> str:
    """Outside text for a sentence, in which backticks would make a formula."""
    return text.replace("`", "'")


def plain(sentence: str) -> str:
    """A sentence as plain text, in the user's letters."""
    return worded(sentence).replace("`", "")


def listed(words: Iterable[str], last: str = "and") -> str:
    """The words joined as "a, b and c"."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def named(names: Iterable[str]) -> str:
    """The catalogue's names, as a list in a sentence."""
    return listed(f"`{name}`" for name in alphabetical(names))


def not_bound(names: Collection[str]) -> str:
    return f"{named(names)} {'is' if len(names) == 1 else 'are'} not bound"


def letter_is_taken(name: str) -> str:
    """The advice for a user who may mean something of their own by one of the catalogue's names."""
    declared = declaration(name)
    assert declared is not None
    return (
        f"The letter `{name}` is taken: it is {declared.meaning}. To use it for something else, "
        f'free it with a notation, such as Notation({name}="{name}_old") or --notation '
        f"{name}={name}_old"
    )


def alphabetical(names: Iterable[str]) -> list[str]:
    """The names in the order of the user's letters, whatever their case, with m before M."""
    return sorted(names, key=lambda x: (users_name(x).casefold(), users_name(x).swapcase()))
