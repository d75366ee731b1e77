"""The many ways to typeset one thing, in Unicode and in LaTeX, rewritten as one."""

import re
import unicodedata

from symbound.errors import ParseError
from symbound.parsing.spellings import ACCENTS, FONTS, GREEK, decorated

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉ₘₚₖⱼₙₜᵢ"
_COMBINING = {
    "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u030c": "check",
    "\u20d7": "vec",
}  # fmt: skip
_ALPHABETS = {"SCRIPT CAPITAL": "mathcal", "DOUBLE-STRUCK CAPITAL": "mathbb"}
_SUFFIXES = {command: suffix for suffix, each in (FONTS | ACCENTS).items() for command in each}
_ONE_LETTER = r"\\mathit\{[A-Za-z]+\}|\\[A-Za-z]++|[^\W\d_]"
_DECORATION = re.compile(
    rf"""\\({"|".join(_SUFFIXES)})(?![A-Za-z]) \s* (?!\{{?\s*\\(?:{"|".join(_SUFFIXES)})\b)
         (?: ({_ONE_LETTER})
           | \{{ \s* (?: ({_ONE_LETTER}) | \{{({_ONE_LETTER})\}} ) \s*
                 ( (?: _\w | _\{{[^{{}}]*\}} )? ) \s* \}} )""",
    re.VERBOSE,
)
_STAR = r"(?:[*∗⋆]|\\ast|\\star)(?![A-Za-z])"
_REWRITES = [
    (r"\{,\}", ","),
    (r"\\boxed(?![A-Za-z])", " "),
    (r"\{\s*\\(rm|it|cal|bf)(?![A-Za-z])\s*([^{}]*)\}", r"{\\math\1{\2}}"),
    (r"\\overline\{\\mathrm\{Bin\}\}", r"\\operatorname{BinomialLimit}"),
    (r"\\(?:mathbb|mathbf)\s*(?:\{\s*P\s*\}|P)", r"\\Pr "),
    (r"_\s*(?:<([^<>]*)>|⟨([^⟨⟩]*)⟩)", r"_{\1\2}"),
    (r"_\s*\{\s*(?:<([^<>]*)>|⟨([^⟨⟩]*)⟩)\s*\}", r"_{\1\2}"),
    (r"\^\s*\{\s*\\prime\s*\\prime\s*\}|″", "''"),
    (r"\^\s*\{\s*\\prime\s*\}|\^\s*\\prime|′", "'"),
    (r"\^\s*\{\s*\\prime\s*([0-9]+)\s*\}", r"'^{\1}"),
    (rf"\^\s*\{{\s*{_STAR}\s*\}}|\^\s*(?:[*∗⋆]|{_STAR})", "⋆"),
    (rf"\^\s*\{{\s*{_STAR}\s*([0-9]+)\s*\}}", r"⋆^{\1}"),
]
_REFUSALS = {
    r"\\(?:mathbb|mathbf)\s*(?:\{\s*E\s*\}|E)": "an expectation",
    r"\\\||\\[lr]?Vert|‖|∥": "a norm",
}


def normalised(text: str, is_latex: bool) -> str:
    r"""The text without variants. A decorated letter becomes a name: ``\mathit{Lhat}``."""
    text = re.sub(f"[{_RAISED}]+", lambda run: f"^{{{_plain(run[0])}}}", text)
    text = re.sub(f"[{_LOWERED}]+", lambda run: f"_{{{_plain(run[0])}}}", text)
    text = "".join(map(_plain_character, text)).strip()
    text = re.sub(rf"(?<![A-Za-z])(\w)([{''.join(_COMBINING)}])", _accented, text)
    text = re.sub(r"(?:\\left\s*)?\\langle", "⟨", re.sub(r"(?:\\right\s*)?\\rangle", "⟩", text))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    for pattern, what in (
        _REFUSALS | {r"\|\|[^|]+\|\|": "a norm"} if is_latex else _REFUSALS
    ).items():
        if found := re.search(pattern, text):
            raise ParseError(f"{found[0]} marks {what}, which is not read: give it a name, as in C")
    count = 1
    while count:  # from the innermost decoration out
        text, count = _DECORATION.subn(_named, text)
    return text


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace() or category == "Cf":
        return " "
    if character.isascii() or character == "ℓ" or category not in ("Ll", "Lu"):
        return character
    for alphabet, command in _ALPHABETS.items():
        if alphabet in unicodedata.name(character, ""):
            return rf"\{command}{{{_plain(character)}}}"
    parts = unicodedata.normalize("NFKD", character)
    return parts if parts[-1] in _COMBINING else _plain(character)


def _accented(match: re.Match[str]) -> str:
    return rf"\{_COMBINING[match[2]]}{{{match[1]}}}"


def _named(match: re.Match[str]) -> str:
    letter = (match[2] or match[3] or match[4]).removeprefix(r"\mathit").strip("\\{}")
    stem = decorated("ell" if letter == "ℓ" else GREEK.get(letter, letter), _SUFFIXES[match[1]])
    return rf"\mathit{{{stem}}}{match[5] or ''}"
