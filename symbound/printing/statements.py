"""An answer in words and formulas, written once and printed as text or as LaTeX."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import sympy as sp

from symbound.expressions import names_in
from symbound.printing.latex import to_latex
from symbound.printing.letters import one_page
from symbound.printing.text import to_text

_LINE = 80  # characters, as plain text, after which typeset clauses go on a new line
_CLAUSE = re.compile(r"[,;] | +(?=[(\[])")


class Spelt(NamedTuple):
    """A sign or a number, as text and as mathematics."""

    text: str
    latex: str


Part: TypeAlias = str | Spelt | sp.Basic  # a string is symbound's own words, never a user's
EQUALS, TENDS_TO, AT_MOST = Spelt(" = ", "="), Spelt(" -> ", r"\to"), Spelt(" <= ", r"\leq")


class Statement(ABC):
    """An answer that prints, and that a notebook typesets, with the same caveats."""

    @abstractmethod
    def _parts(self) -> Iterable[Part]: ...

    def __str__(self) -> str:
        return as_text(self._parts())

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {statement_latex(self)}$"


def numeral_in(text: str) -> Spelt:
    """A number that is already written, as ``3.2e-8`` is."""
    latex = re.sub(r"e(-?\d+)$", r"\\times10^{\1}", text).replace("inf", r"\infty")
    return Spelt(text, re.sub(r"^(-?)1(?:\.0*)?\\times", r"\1", latex))


def as_text(parts: Iterable[Part]) -> str:
    return "".join(
        x if isinstance(x, str) else x.text if isinstance(x, Spelt) else to_text(x) for x in parts
    )


def statement_latex(statement: Statement, inline: bool = False) -> str:
    """Mathematics without dollars. Unless it is ``inline``, it breaks between its clauses."""
    parts = list(statement._parts())
    lines = [parts] if inline else _in_lines(parts)
    with one_page(name for x in parts if isinstance(x, sp.Basic) for name in names_in(x)):
        shown = [" ".join(_latex(x, inline) for x in line if x != "") for line in lines]
    if len(shown) == 1:
        return shown[0]
    return r"\begin{aligned} &" + r" \\ &".join(shown) + r" \end{aligned}"


def _latex(part: Part, inline: bool) -> str:
    if isinstance(part, str):
        return rf"\text{{{part.replace('  ', ' ')}}}"
    return part.latex if isinstance(part, Spelt) else to_latex(part, inline=inline)


def _in_lines(parts: list[Part]) -> list[list[Part]]:
    """A clause starts at words that open with a comma, a semicolon or a bracket."""
    starts = {n: x for n, p in enumerate(parts) if isinstance(p, str) and (x := _CLAUSE.match(p))}
    edges = [*starts, len(parts)]
    lines = [parts[: edges[0]]]
    for (start, joint), end in zip(starts.items(), edges[1:], strict=True):
        if len(as_text([*lines[-1], *parts[start:end]])) <= _LINE:
            lines[-1] += parts[start:end]
        else:
            lines[-1].append(joint[0].strip())
            lines.append([joint.string[joint.end() :], *parts[start + 1 : end]])
    return lines
