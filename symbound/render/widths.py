"""The room that LaTeX will need, in ems, estimated on the wide side without running it."""

import re
from collections.abc import Iterator

from symbound.printing.escaping import escape_latex
from symbound.render.tex_source import readable, stretches

_TOKEN = re.compile(r"\\sum_(?=\{)|\\[A-Za-z]+|\\.|\S")
_SCRIPT = 0.8
_BREAKS = {"+", "-", "=", "<", ">", r"\leq", r"\geq", r"\neq", r"\le", r"\ge"}


def _sized(groups: dict[float, str]) -> dict[str, float]:
    return {name: width for width, names in groups.items() for name in names.split()}


# From the metrics of Computer Modern, with the space that TeX puts round an operator.
_MATH = _sized({
    0.0: r"\displaystyle \textstyle \mathrm \mathit \mathbb \mathbf \text \overline &",
    0.17: r"\,", 0.3: r". | \lvert \rvert", 0.4: "( ) [ ] i l t",
    0.45: r", c \lfloor \rfloor \lceil \rceil",
    0.5: r"0 1 2 3 4 5 6 7 8 9 / j e r s \delta \left \right", 0.75: r"w \cdot", 0.9: "m",
    1.05: r"\sqrt \quad", 1.1: "M W", 1.25: r"+ - \times", 1.35: r"= < > \leq \geq \neq \in",
    1.5: r"\log", 1.7: r"\sum \prod \sup \exp", 2.1: r"\min \max \tanh",
})  # fmt: skip
_TEXT = _sized({
    0.29: "i l . , : ; ! | [ ]", 0.35: "f j -", 0.4: "r s t I ( )", 0.46: "c e z",
    0.51: "a g o 0 1 2 3 4 5 6 7 8 9 / *", 0.57: "b d h k n p q u v x y",
    0.85: "m w %", 1.05: "M W",
})  # fmt: skip


def text_width(text: str) -> float:
    return sum(_letter_width(letter) for letter in text)


def _letter_width(letter: str) -> float:
    if letter.isspace():
        return 0.34
    if letter.isascii() and letter.isprintable():
        return _TEXT.get(letter, 0.78)
    return 5.5 if "U+" in escape_latex(letter) else 1.0


def math_width(latex: str) -> float:
    """The width of a formula in display style."""
    return _row(iter(_TOKEN.findall(latex)))


def unbroken_width(latex: str) -> float:
    """The widest stretch of a formula in a sentence, which TeX breaks only after an outer sign."""
    runs: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(latex):
        depth += (token in ("{", r"\left", r"\begin")) - (token in ("}", r"\right", r"\end"))
        # A minus that follows no operand is a sign, and no place to break.
        is_break = token in _BREAKS and not depth and runs[-1][-1:] not in ([], ["("], [","])
        runs[-1].append(token)
        runs += [[]] * is_break
    return max(_row(iter(run)) for run in runs)


def tex_width(latex: str, unbroken: bool = False) -> float:
    """The width of a user's LaTeX, or of its widest stretch that cannot break."""
    widths = []
    for piece, is_math in stretches(latex):
        if is_math:
            widths.append((unbroken_width if unbroken else math_width)(piece.strip("$")))
        else:
            text = "".join(map(readable, piece.split("}")))  # a group may hold a formula
            widths += map(text_width, text.split() if unbroken else [text])
    is_wide_type = re.search(r"\\(text(bf|tt|sc)|bf|tt|sc|mathbf|boldsymbol)", latex)
    return (max(widths, default=0) if unbroken else sum(widths)) * (1.2 if is_wide_type else 1.05)


def math_height(latex: str) -> float:
    tall = re.findall(r"\\frac|\\sqrt|\\sum", latex)
    lines = 1 + latex.count(r"\\")
    is_fenced = re.search(r"\\sqrt|\\sum|\\left", latex)
    stacked = (1.3 if is_fenced else 0.8) * bool({r"\frac", r"\sum"} & {*tall})
    return lines * (1.4 + stacked + min(0.12 * len(tall), 0.8))


def _row(tokens: Iterator[str]) -> float:
    """The width up to the brace or the end of the environment that closes this row."""
    widest = width = 0.0
    for token in tokens:
        if token == "}":
            break
        if token == r"\end":
            _next(tokens)
            break
        if token == r"\\":
            widest, width = max(widest, width), 0.0
        else:
            width += _item(token, tokens)
    return max(widest, width)


def _next(tokens: Iterator[str]) -> float:
    return _item(next(tokens, "&"), tokens)


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _row(tokens)
    if token == r"\sum_":  # whose limits stand below and above it
        below = _next(tokens)
        return 0.2 + max(1.5, _SCRIPT * below, _next(tokens))
    if token in ("^", "_"):
        return _SCRIPT * _next(tokens)
    if token in (r"\frac", r"\tfrac", r"\binom"):
        return max(_next(tokens), _next(tokens)) + (1.5 if token == r"\binom" else 0.3)
    if token == r"\begin":
        _next(tokens)
        return 1.2 * _row(tokens) + 2.5  # the columns of cases line up, so add to each other
    return _MATH.get(token, 0.85 if token.isupper() else 0.6)
