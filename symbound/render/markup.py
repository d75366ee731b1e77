"""Text, mathematics and sentences that mix the two, as plain text, Markdown or LaTeX."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

import sympy as sp

from symbound.arguments import require
from symbound.errors import SymboundError
from symbound.expressions import substitute
from symbound.parsing.conversion import to_condition, to_expression
from symbound.parsing.own_symbols import as_the_users, for_printing
from symbound.parsing.reading import parse
from symbound.printing.escaping import escape_latex, escape_markdown
from symbound.printing.latex import to_latex
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.renaming import catalogue_letters, respelt
from symbound.render import tex_source
from symbound.render.widths import text_width, unbroken_width
from symbound.theory.description import Description
from symbound.theory.prose import Phrase, plain


@dataclass(frozen=True)
class AsText:
    """A formula or a description in a label. It is set as text, in the letters then in force."""

    value: object

    def __str__(self) -> str:
        return to_text(self.value) if isinstance(self.value, sp.Basic) else str(self.value)


@dataclass(frozen=True)
class Tex:
    r"""LaTeX of your own, for a caption, a title or a label. A plain string is always text.

    Parameters
    ----------
    latex : str
        Text with its mathematics between dollars. It goes into LaTeX and Markdown as it is, so
        its braces and dollars must balance.

    Examples
    --------
    >>> sb.Tex(r"At level $1-\delta$")
    Tex(latex='At level $1-\\delta$')
    """

    latex: str

    def __post_init__(self) -> None:
        require(self.latex, str, "Tex: some text")
        tex_source.check(self.latex)

    def __str__(self) -> str:
        return self.latex


@dataclass(frozen=True)
class Cited:
    """A theorem or a chain: by the name that a reader knows, and by its label for programs."""

    name: str
    label: str

    def __str__(self) -> str:
        return self.name


Label: TypeAlias = tuple[str | AsText | Tex | Cited | sp.Basic, ...]  # words and mathematics
Content: TypeAlias = str | Tex | Decimal | sp.Basic | Label  # a string is never mathematics
_MINUS = re.compile(r"(?<=[\s(\[{])-(?=\d)")
_RELATION = re.compile(r"[<=>≤≥≠]| is an integer")
_QUOTED = {"d(r)": Phrase("d(r)", "d(r)")}  # notation that is not a formula


class Plain:
    def text(self, text: str) -> str:
        return " ".join("".join(x if x.isprintable() else " " for x in text).split())

    def math(self, expr: sp.Basic) -> str:
        return with_inf(to_text(expr))

    def tex(self, latex: str) -> str:
        return self.text(tex_source.readable(latex))

    def number(self, value: Decimal) -> str:
        return format_number(value, len(value.as_tuple().digits))

    def label(self, label: Label) -> str:
        parts = map(_as_content, label)
        return self.text("".join(x if isinstance(x, str) else self.content(x) for x in parts))

    def content(self, content: Content) -> str:
        if isinstance(content, tuple):
            return self.label(content)
        if isinstance(content, str):
            return self.text(content)
        if isinstance(content, Tex):
            return self.tex(content.latex)
        return self.number(content) if isinstance(content, Decimal) else self.math(content)

    def sentence(self, sentence: str) -> str:
        """A sentence whose formulas stand between backticks."""
        return self.text(plain(sentence))


class _Typeset(Plain):
    def tex(self, latex: str) -> str:
        return re.sub(r"\s+", " ", latex)  # a new line would end a cell or a caption

    def label(self, label: Label) -> str:
        return "".join(self.content(_as_content(x)) for x in label)

    def sentence(self, sentence: str) -> str:
        pieces = pieces_of(sentence)
        return self.label(tuple(_MINUS.sub("−", x) if isinstance(x, str) else x for x in pieces))


class Markdown(_Typeset):
    def text(self, text: str) -> str:
        # MathJax reads the page after Markdown has, so a dollar needs an element of its own.
        return escape_markdown(text).replace(r"\$", r"<span>\$</span>")

    def math(self, expr: sp.Basic, display: bool = False) -> str:
        latex = rf"\displaystyle {to_latex(expr)}" if display else to_latex(expr, inline=True)
        return "$" + latex.replace("|", r"\vert{}") + "$"  # a bar would end a table's cell

    def tex(self, latex: str) -> str:
        return "".join(
            x.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}" if is_math else r"\|")
            for x, is_math in tex_source.stretches(super().tex(latex))
        )


class Latex(_Typeset):
    """LaTeX for ragged-right lines that are ``width`` ems long."""

    def __init__(self, width: float) -> None:
        self.width = width

    def text(self, text: str) -> str:
        return " ".join(map(self._word, re.split(r"\s+", text)))

    def _word(self, word: str) -> str:
        if text_width(word) <= self.width:
            return escape_latex(word)
        pieces = re.findall(r"[^-:(/*]*[-:(/*]+|.+", word)
        units = (
            x for piece in pieces for x in (piece if text_width(piece) > self.width else [piece])
        )
        return r"\allowbreak{}".join(map(escape_latex, units))

    def math(self, expr: sp.Basic) -> str:
        latex = to_latex(expr, inline=True)
        return f"${latex}$" if unbroken_width(latex) <= self.width else self.text(to_text(expr))

    def tex(self, latex: str) -> str:
        # At the start of a row, the \\ before would take a bracket or a star as its option.
        return "{}" * latex.lstrip().startswith(("[", "*")) + super().tex(latex)


PLAIN, MARKDOWN = Plain(), Markdown()


def label_of(key: object) -> Label:
    """A user's label. Only a SymPy object or a ``Tex`` is mathematics."""
    if isinstance(key, sp.Basic):
        return (for_printing(without_floats(as_the_users(key))),)
    if isinstance(key, Description):
        return (AsText(key),)
    if isinstance(key, Tex | Cited):
        return (key,)
    return (str(key),) if str(key) else ()


def label_text(label: Label) -> str:
    return "".join(to_text(x) if isinstance(x, sp.Basic) else str(x) for x in label)


def _as_content(part: str | AsText | Tex | Cited | sp.Basic) -> Content:
    if isinstance(part, AsText):
        return with_inf(str(part))
    return part.name if isinstance(part, Cited) else part


def by_ids(label: Label) -> Label:
    """The label for programs, in which a theorem goes by its id."""
    return tuple(
        x.label if isinstance(x, Cited) else str(x) if isinstance(x, AsText) else x for x in label
    )


def with_inf(formula: str) -> str:
    """A formula's text, with infinity spelt as a user types it."""
    return re.sub(r"\boo\b", "inf", formula)


def without_floats(expr: sp.Basic) -> sp.Basic:
    exact = {each: to_expression(each) for each in expr.atoms(sp.Float)}
    return substitute(expr, exact) if exact else expr


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def pieces_of(sentence: str) -> list[str | sp.Basic]:
    """A sentence's words and formulas. What cannot be read as a formula stays text."""
    pieces = re.split("`([^`]*)`", sentence)
    return [_piece(piece) if n % 2 else piece for n, piece in enumerate(pieces) if piece]


def _piece(text: str) -> str | sp.Basic:
    return with_inf(respelt(text)) if (formula := _read(text)) is None else formula


@lru_cache(maxsize=1024)
def _read(text: str) -> sp.Basic | None:
    with suppress(SymboundError), catalogue_letters():
        if text.endswith(" = oo"):  # which the parser takes only as a binding
            return sp.Eq(parse(text.removesuffix(" = oo")), sp.oo, evaluate=False)
        return _QUOTED[text] if text in _QUOTED else read_math(text)
    return None


def read_math(text: str) -> sp.Basic:
    """A formula or a condition."""
    return to_condition(text) if _RELATION.search(text) else parse(text)
