"""Plain text, Unicode and LaTeX, cut into one kind of token."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbound.errors import ParseError
from symbound.parsing.checked_arithmetic import CALLS, RESERVED
from symbound.parsing.spellings import COMMAND_LETTERS, GREEK, as_letter, split_name
from symbound.parsing.surroundings import WIDE_SPACE
from symbound.renaming import in_force, users_name
from symbound.symbols import declaration


class Token(NamedTuple):
    kind: str  # "number", "word", "end", or the sign itself
    text: str
    start: int
    end: int


BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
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
    "<=": r"<= ≤ \le \leq \leqslant",
    ">=": r">= ≥ \ge \geq \geqslant",
    "!=": r"!= ≠ \ne \neq",
    "=": "= ==",
    r"\frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\binom \dbinom \tbinom",
    r"\sum": r"\sum ∑",
    r"\in": r"\in ∈",
} | {sign: sign for sign in (*"+_,[]<>&√'⋆!", "..", r"\sqrt", r"\over", r"\choose", r"\Pr")}
_SIGNS = {spelling: sign for sign, each in _SPELLINGS.items() for spelling in each.split()}

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_FONT = (
    r"\\(?:math(?:it|rm|sf|tt)|text(?:rm|it|sf|tt|sc|up|normal)?|mbox|operatorname)"
    r"\s*\{\s*(?P<styled>[A-Za-z](?:\w|\\_)*)\s*\}"
)
_TOKEN = re.compile(
    rf"""(?P<space> \s+ | ~ | \\[,;:!\ \\] | {WIDE_SPACE} | \\(?:left|right)\s*\.
                  | \\(?: m?left | m?right | middle | [bB]igg?[lrm]? | (?:no)?limits
                        | (?:display|text|script)style | (?:thin|en)space )(?![A-Za-z]) )
       | (?P<number> (?:{_DIGITS}(?:\.(?!\.)(?:{_DIGITS})?)? | \.{_DIGITS}) (?:[eE][-+−]?[0-9]+)? )
       | {_FONT}
       | (?P<command> \\[A-Za-z]+ )
       | (?P<greek> [{"".join(GREEK)}ℓ][0-9]* )
       | (?P<word> [A-Za-z][A-Za-z0-9]* )
       | (?P<sign> \*\* | [<>=!]= | \.\.+ | \\?. )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_COMMA_IN_NUMBER = re.compile(r"(?<![\w.])[0-9]+(?:,[0-9]+)*,0[0-9]+(?:,[0-9]+)*(?:\.[0-9]+)?")
_THOUSANDS = re.compile(r"[0-9]{1,3}(_[0-9]{3})+(?![0-9_])")
_MAY_BE_EULER = re.compile(r"([2-9]|[1-9][0-9])e([-+−])([1-9])")
_PROSE = {"if", "for", "all", "where", "when", "with", "otherwise", "else", "as", "since", "then"}
_OPERATORS = re.compile(r"(?:Pr|Var|Cov|KL|kl|tr|Tr|poly)\s*(?:\\left\s*)?[(\[]")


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
    refuse_commas_in_numbers(text)
    tokens: list[Token] = []
    position = 0
    while match := _TOKEN.match(text, position):
        if match.lastgroup == "number":
            match = _numeral(match, tokens, is_latex)
        if match.lastgroup == "word" and is_latex and _is_product(match, tokens):
            tokens.extend(_letters(match))
        elif match.lastgroup != "space":
            tokens.append(Token(*_classify(match), *match.span()))
        position = match.end()
    if is_latex:
        _refuse_double_scripts(tokens)
    return _subscripts_first([*tokens, Token("end", "", len(text), len(text))], is_latex)


def _classify(match: re.Match[str]) -> tuple[str, str]:
    kind, written = match.lastgroup, match[0]
    if written in _SIGNS:
        return _SIGNS[written], written
    if kind == "number":
        return kind, written.replace("_", "").replace("−", "-")
    if kind == "word":
        return kind, written
    if kind == "styled":
        if match["styled"] in _PROSE and written.startswith((r"\text", r"\mbox")):
            raise ParseError(f"{written} is prose: leave it out, with what it introduces")
        return "word", match["styled"].replace("\\", "")
    if kind == "greek":
        return "word", GREEK.get(written[0], "ell") + written[1:]
    if kind == "command" and (written[1:] in COMMAND_LETTERS or written[1:] in CALLS):
        return "word", written[1:]
    what = "LaTeX command" if kind == "command" else "character"
    shown = written if written.isprintable() else ascii(written)
    raise ParseError(f"the {what} {shown} has no meaning in a formula")


def _numeral(match: re.Match[str], before: list[Token], is_latex: bool) -> re.Match[str]:
    """The numeral that starts here, less an underscore or an ``e`` that is no part of it."""
    text, written, start = match.string, match[0], match.start()
    script = before[-1].text if before and before[-1].text in ("^", "_") else ""
    if "_" in written and (script or is_latex) and not _THOUSANDS.match(written):
        written = written.partition("_")[0]
    if parts := _MAY_BE_EULER.fullmatch(written):
        written = _without_euler(parts, is_latex, is_alone=written == text.strip())
    return _TOKEN.match(text, start, start + len(written)) or match


def _without_euler(numeral: re.Match[str], is_latex: bool, is_alone: bool) -> str:
    """A paper's ``2e+1`` has Euler's number in it, and a program's ``5e-4`` has not."""
    written, mantissa, sign, digit = numeral[0], *numeral.groups()
    if is_latex and sign == "+" and digit in "12" and not is_alone:
        return mantissa
    if is_latex:  # the larger the exponent, the more it looks like a program's
        is_doubtful = int(digit) <= (1 if is_alone else 2)
        is_doubtful |= sign == "+" and (digit == "2" or not is_alone)
    else:
        is_doubtful = sign == "+" and digit in "12" and not is_alone
    if is_doubtful:
        raise ParseError(
            f"{written} is ambiguous: write {mantissa}*10^({sign.strip('+')}{digit}) for the "
            f"number, or {mantissa}*e {sign} {digit} with Euler's e"
        )
    return written


def is_known(word: str) -> bool:
    """Whether a run of letters is one name even in LaTeX."""
    stem = split_name(word)[0]
    is_users = any(stem == split_name(letter)[0] for letter in in_force().names)
    return bool(as_letter(stem) or stem in RESERVED or declaration(stem) or is_users)


def _is_product(word: re.Match[str], before: list[Token]) -> bool:
    """In LaTeX, as in a paper, letters side by side multiply. A run that may be a word is kept."""
    run = word[0]
    if is_known(run) or "*" in word.string or _OPERATORS.match(word.string, word.start()):
        return False
    if before and before[-1].kind == "_":  # c_aB is a product, and R_gen may be a name
        is_size = len(run) == 2 and run[0] in (users_name("m"), users_name("p"))
        if not is_size and run[0].isupper() == run[1].isupper():
            return False
    return len(run) <= 4 or not re.search("[a-z]{3}|[A-Z]{5}", run)


def _letters(word: re.Match[str]) -> Iterator[Token]:
    for letter in re.finditer("[A-Za-z][0-9]*", word[0]):
        yield Token("word", letter[0], word.start() + letter.start(), word.start() + letter.end())


def _refuse_double_scripts(tokens: list[Token]) -> None:
    """``m^12`` is the twelfth power, but TeX sets ``k^22^k`` as two factors."""
    for sign, run, again in zip(tokens, tokens[1:], tokens[2:], strict=False):
        script, digits = sign.text, run.text
        if script in ("^", "_") and again.text == script and digits.isdigit() and len(digits) > 1:
            raise ParseError(
                f"{script}{digits}{script} is ambiguous in LaTeX: write {script}{{{digits}}} for "
                rf"one script, or {script}{digits[0]} \cdot {digits[1:]} for a product"
            )


def _subscripts_first(tokens: list[Token], is_latex: bool) -> list[Token]:
    r"""``\sigma^2_1`` is ``\sigma_1^2``. In plain text, though, ``x^a_1`` has the exponent a1."""
    for start in range(len(tokens) - 1):
        if tokens[start].text == "^" and (is_latex or tokens[start + 1].kind in ("number", "{")):
            middle = _end_of_script(tokens, start)
            if tokens[middle].kind == "_":
                end = _end_of_script(tokens, middle)
                tokens[start:end] = tokens[middle:end] + tokens[start:middle]
    return tokens


def _end_of_script(tokens: list[Token], sign: int) -> int:
    depth = 0
    for position in range(sign + 1, len(tokens) - 1):
        depth += (tokens[position].kind == "{") - (tokens[position].kind == "}")
        if depth <= 0:
            return position + 1
    return len(tokens) - 1
