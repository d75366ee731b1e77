"""Sentences and statements for people to read.

The sentences of facts, assumptions and theorems put their formulas between backticks,
so that a renderer can set those as mathematics.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbound.printing.text import to_text


class Phrase(sp.Expr):
    """A quantity that is only ever printed, such as a supremum over training sets."""

    is_commutative = True

    def __new__(cls, text: str | Str, latex: str | Str) -> "Phrase":
        return super().__new__(cls, Str(str(text)), Str(str(latex)))

    def _sympystr(self, printer: Any) -> str:
        return self.args[0].name

    def _latex(self, printer: Any) -> str:
        return self.args[1].name


def inline(expr: sp.Basic) -> str:
    """A formula as it stands in a sentence."""
    return f"`{to_text(expr)}`"


def plain(sentence: str) -> str:
    """A sentence as plain text."""
    return sentence.replace("`", "")


def listed(words: Iterable[str], last: str = "and") -> str:
    """The words joined as "a, b and c"."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def not_bound(names: Sequence[str]) -> str:
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'} not bound"


def alphabetical(names: Iterable[str]) -> list[str]:
    """The names in order, whatever their case, with m before M."""
    return sorted(names, key=lambda name: (name.casefold(), name.swapcase()))
