"""Where a formula's LaTeX may break, and the choice among those places."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from symbound.render.widths import math_width

# What a break costs, besides the line that it adds.
AT_A_RELATION, AT_A_TERM, AT_A_FACTOR, IN_A_BRACKET = 0, 1, 4, 7
_LINE = 3
_TOKEN = re.compile(r"\\(?:left|right)(?:\\[A-Za-z]+|\\.|.)|\\[A-Za-z]+|\\.|.")
_OPENING, _CLOSING = ("(", "[", r"\left"), (")", "]", r"\right")
_SEALING = {"{": 1, r"\begin": 1, r"\lvert": 1, r"\lfloor": 1, r"\lceil": 1}
_SEALING |= {"}": -1, r"\end": -1, r"\rvert": -1, r"\rfloor": -1, r"\rceil": -1}
_FACTOR = re.compile(r"(?<=[})]) (?=\\left\()|(?<=\)) (?=\\(?:sqrt|frac|log|sum))")


class Piece(NamedTuple):
    """Unbroken mathematics, with the cost of a break before it and what then starts the line."""

    latex: str
    cost: float = AT_A_RELATION
    start: str = r"\quad "


class Lines(NamedTuple):
    lines: list[str]
    cost: float  # infinite if some line is too wide


def pieces(latex: str, cost: float = 0) -> list[Piece]:
    """An expression, cut between its terms, its tall factors, and the terms in its brackets."""
    cuts = [(0, Piece("", cost))]
    sealed = depth = 0
    runs_on = False  # after a sum's sign, where a cross would seem to end the sum
    for token in _TOKEN.finditer(latex):
        sign, place = token[0], token.start()
        sealed += _SEALING.get(sign, 0)
        if sealed:
            continue
        depth += sign.startswith(_OPENING) - sign.startswith(_CLOSING)
        runs_on |= sign in (r"\sum", r"\prod", r"\text")
        if depth <= 1 and latex.startswith((" + ", " - "), place):
            inner = Piece("", cost + IN_A_BRACKET, r"\qquad ")
            cuts.append((place, inner if depth else Piece("", cost + AT_A_TERM)))
            runs_on &= bool(depth)
        elif not (depth or runs_on) and _FACTOR.match(latex, place):
            cuts.append((place, Piece("", cost + AT_A_FACTOR, r"\qquad \times ")))
    ends = [place for place, _ in cuts[1:]] + [len(latex)]
    return [x._replace(latex=latex[a:b].strip()) for (a, x), b in zip(cuts, ends, strict=True)]


def broken(parts: Sequence[Piece], width: float) -> Lines:
    """The cheapest lines of at most ``width`` ems, and of those the most even."""
    widths = [math_width(each.latex) for each in parts]
    best: list[tuple[float, list[int]]] = [(0, [])]
    for end in range(1, len(parts) + 1):
        ways: list[tuple[float, list[int]]] = []
        length = 0.0
        for first in reversed(range(end)):
            length += widths[first]
            share = (length + bool(first) * math_width(parts[first].start)) / width
            if share > 1 and ways:
                break
            cost = _LINE + parts[first].cost + share**2 if share <= 1 else math.inf
            ways.append((best[first][0] + cost, [*best[first][1], first]))
        best.append(min(ways))
    cost, starts = best[-1]
    rows = [parts[a:b] for a, b in zip(starts, [*starts[1:], len(parts)], strict=True)]
    lines = [
        row[0].start * bool(n) + " ".join(each.latex for each in row) for n, row in enumerate(rows)
    ]
    return Lines(_with_fixed_brackets(lines), cost)


def _with_fixed_brackets(lines: list[str]) -> list[str]:
    r"""A pair of ``\left`` and ``\right`` cannot span lines, so one that would gets a set size."""
    tokens = [_TOKEN.findall(line) for line in lines]
    opened: list[tuple[int, int]] = []
    for row, line in enumerate(tokens):
        for place, token in enumerate(line):
            if token.startswith(r"\left"):
                opened.append((row, place))
            elif token.startswith(r"\right") and (pair := opened.pop())[0] != row:
                tokens[pair[0]][pair[1]] = tokens[pair[0]][pair[1]].replace("left", "Biggl")
                line[place] = token.replace("right", "Biggr")
    return list(map("".join, tokens))
