"""Plain text, Unicode and LaTeX, cut into one kind of token; and a cursor over the tokens."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symbound.errors import ParseError
from symbound.parsing.checked_arithmetic import CALLS, RESERVED
from symbound.parsing.limits import check_text
from symbound.parsing.spellings import GREEK, GREEK_SPELLINGS, split_name
from symbound.symbols import STABILITIES, declaration


class Token(NamedTuple):
    kind: str  # "number", "word", "end", or the sign itself
    text: str
    start: int
    end: int


BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
# What a formula or an answer prints after its expression. Read on, it would be one more factor.
_CAVEAT = re.compile(r"\s\[(approximate|vacuous|(upper|lower) bound|(if|exactly) [^\]]+)(; .*)?\]$")
_SPELLINGS = {
    "*": r"* × · ⋅ ∗ ∙ \cdot \times \ast",
    "/": r"/ ÷ ∕ \div",
    "-": "- − – ‐ ‑",
    "^": "^ **",
    "%": r"% \%",
    "(": r"( \lparen",
    ")": r") \rparen",
    "{": r"{ \{ \lbrace",
    "}": r"} \} \rbrace",
    "|": r"| \vert \lvert \rvert",
    "⌊": r"⌊ \lfloor",
    "⌋": r"⌋ \rfloor",
    "⌈": r"⌈ \lceil",
    "⌉": r"⌉ \rceil",
    "<=": r"<= ≤ \le \leq",
    ">=": r">= ≥ \ge \geq",
    "!=": r"!= ≠ \ne \neq",
    "=": "= ==",
    r"\frac": r"\frac \dfrac \tfrac",
    r"\binom": r"\binom \dbinom \tbinom",
} | {sign: sign for sign in (*"+_,[]<>&√", "..", r"\sqrt")}
_SIGNS = {spelling: sign for sign, each in _SPELLINGS.items() for spelling in each.split()}

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉ₘₚₖⱼ"
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_FONT = r"\\(?:mathit|mathrm|text|operatorname)\s*\{\s*(?P<styled>[A-Za-z](?:\w|\\_)*)\s*\}"
_TOKEN = re.compile(
    rf"""(?P<space> \s+ | ~ | \\[,;:!\ ]
                  | \\(?:left|right|[bB]igg?[lr]?|q?quad|displaystyle)(?![A-Za-z]) )
       | (?P<number> (?:{_DIGITS}(?:\.(?!\.)(?:{_DIGITS})?)? | \.{_DIGITS}) (?:[eE][-+−]?[0-9]+)? )
       | {_FONT}
       | (?P<command> \\[A-Za-z]+ )
       | (?P<greek> [{"".join(GREEK)}][0-9]* )
       | (?P<word> [A-Za-z][A-Za-z0-9]* )
       | (?P<sign> \*\* | [<>=!]= | \.\.+ | \\?. )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_COMMA_IN_NUMBER = re.compile(r"(?<![\w.])[0-9]+(?:,[0-9]+)*,0[0-9]+(?:,[0-9]+)*(?:\.[0-9]+)?")


def normalise(text: str) -> tuple[str, bool]:
    """The text without typographic variants or enclosing dollars, and whether it is LaTeX."""
    check_text(text)
    text = re.sub(f"[{_RAISED}]+", lambda run: f"^{{{_plain(run[0])}}}", text)
    text = re.sub(f"[{_LOWERED}]+", lambda run: f"_{{{_plain(run[0])}}}", text)
    text = "".join(map(_plain_character, text)).strip()
    is_latex = "\\" in text or "$" in text
    for opening, closing in (("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]")):
        if text.startswith(opening) and text[len(opening) :].endswith(closing):
            text = text[len(opening) : -len(closing)]
    return text.replace("{,}", ","), is_latex


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace() or category == "Cf":
        return " "
    return _plain(character) if category in ("Ll", "Lu") else character


def comma_error(written: str, lists: bool = True) -> ParseError:
    """The refusal of a number such as ``0,05`` or ``10,000``, with its readings."""
    readings = []
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?", written):
        readings.append(f"the number {written.replace(',', '')}")
    if written.count(",") == 1 and "." not in written:
        readings.append(f"the decimal {written.replace(',', '.')}")
    items = (re.sub(r"^0+(?=[0-9])", "", item) for item in written.split(","))
    several = "the list" if lists else "the separate arguments"
    readings.append(f"{several} {', '.join(items)}")
    return ParseError(f"{written} is ambiguous: it could be {' or '.join(readings)}")


def refuse_commas_in_numbers(text: str) -> None:
    if match := _COMMA_IN_NUMBER.search(text):
        raise comma_error(match[0])


def tokenize(text: str, is_latex: bool) -> list[Token]:
    if caveat := _CAVEAT.search(text):
        raise ParseError(
            f"{caveat[0].strip()} is a note on the formula, and no part of it. Leave it out, or "
            "pass the Formula itself, which keeps it"
        )
    refuse_commas_in_numbers(text)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        kind, written = match.lastgroup, match[0]
        if kind == "word" and is_latex and not _is_known(written):
            tokens.extend(_letters(match, text))
        elif written == "'" and tokens and tokens[-1].text in (*STABILITIES, "'"):
            tokens.append(Token(written, written, *match.span()))
        elif kind != "space":
            tokens.append(Token(*_classify(match), *match.span()))
    return [*tokens, Token("end", "", len(text), len(text))]


def _classify(match: re.Match[str]) -> tuple[str, str]:
    kind, written = match.lastgroup, match[0]
    if written in _SIGNS:
        return _SIGNS[written], written
    if kind == "number":
        return kind, written.replace("_", "").replace("−", "-")
    if kind == "word":
        return kind, written
    if kind == "styled":
        return "word", match["styled"].replace("\\", "")
    if kind == "greek":
        return "word", GREEK[written[0]] + written[1:]
    if kind == "command" and (written[1:] in GREEK_SPELLINGS or written[1:] in CALLS):
        return "word", written[1:]
    what = "LaTeX command" if kind == "command" else "character"
    shown = written if written.isprintable() else ascii(written)
    raise ParseError(f"the {what} {shown} has no meaning in a formula")


def _is_known(word: str) -> bool:
    stem = split_name(word)[0]
    return len(stem) == 1 or stem in GREEK_SPELLINGS or stem in RESERVED or bool(declaration(stem))


def _letters(word: re.Match[str], text: str) -> Iterator[Token]:
    """In LaTeX, as in a paper, letters side by side multiply."""
    if "*" in text or len(word[0]) > 4 or text.endswith("_", 0, word.start()):
        raise ParseError(
            rf"{word[0]} is ambiguous in LaTeX: write \mathit{{{word[0]}}} for one name, "
            f"or {' '.join(word[0])} for a product"
        )
    for letter in re.finditer("[A-Za-z][0-9]*", word[0]):
        yield Token("word", letter[0], word.start() + letter.start(), word.start() + letter.end())


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.is_latex = normalise(text)
        self.tokens = tokenize(self.text, self.is_latex)
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    @property
    def last(self) -> Token:
        return self.tokens[self.position - 1]

    @property
    def touching(self) -> bool:
        """Whether no space comes before the next token."""
        return self.last.end == self.next.start

    def take(self) -> Token:
        self.position += 1
        return self.last

    def accept(self, *kinds: str) -> Token | None:
        return self.take() if self.next.kind in kinds else None

    def accept_word(self, word: str) -> Token | None:
        return self.take() if self.next.text.lower() == word else None

    def expect(self, kind: str, wanted: str = "") -> Token:
        if self.next.kind != kind:
            raise self.unexpected(wanted or f"'{kind}'")
        return self.take()

    def split_first_character(self) -> None:
        r"""Part a digit or letter from the digits after it, as TeX does in ``\frac12``."""
        kind, text, start, end = self.next
        if text[1:].isdigit() and text[0] != "." and len(text) == end - start:
            self.tokens[self.position] = Token("number", text[1:], start + 1, end)
            self.tokens.insert(self.position, Token(kind, text[0], start, start + 1))

    def ahead(self) -> Iterator[tuple[int, int]]:
        """The position and depth of each token inside the bracket that comes next."""
        depth = 0
        for position in range(self.position, len(self.tokens)):
            kind = self.tokens[position].kind
            depth += (kind in BRACKETS) - (kind in BRACKETS.values())
            if depth <= 0:
                return
            yield position, depth

    def commas_ahead(self) -> list[int]:
        """The positions of the commas between the arguments that come next."""
        return [i for i, depth in self.ahead() if depth == 1 and self.tokens[i].kind == ","]

    def since(self, start: int) -> str:
        """The text from an offset to the end of the last token taken."""
        return self.text[start : self.last.end].strip()

    def unexpected(self, wanted: str) -> ParseError:
        found = "the end" if self.next.kind == "end" else f"'{self.next.text[:20]}'"
        before = " ".join(self.text[: self.next.start].split())
        place = f" after '{'...' * (len(before) > 30)}{before[-30:]}'" if before else ""
        return ParseError(f"expected {wanted}{place}, but found {found}")
