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
    (r"(?<![_^])\{\}(?=['^_}])", ""),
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
_EXPECTATION = re.compile(r"\\(?:mathbb|mathbf)\s*(?:\{\s*E\s*\}|E)")
_NORM_SIGN = r"\\\||\\[lr]?Vert(?![A-Za-z])|[‖∥]"
_NORM = re.compile(rf"‖\s*\{{?\s*({_ONE_LETTER})\s*(⋆|'*)\s*\}}?\s*(?:\\(?:right|[bB]igg?r?)\s*)?‖")


def normalised(text: str, is_latex: bool) -> str:
    r"""The text without variants. A decorated letter becomes a name: ``\mathit{Lhat}``."""
    text = re.sub(f"[{_RAISED}]+", lambda run: f"^{{{_plain(run[0])}}}", text)
    text = re.sub(f"[{_LOWERED}]+", lambda run: f"_{{{_plain(run[0])}}}", text)
    text = "".join(map(_plain_character, text)).strip()
    text = re.sub(rf"(?<![A-Za-z])(\w)([{''.join(_COMBINING)}])", _accented, text)
    text = re.sub(r"(?:\\left\s*)?\\langle", "⟨", re.sub(r"(?:\\right\s*)?\\rangle", "⟩", text))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if found := _EXPECTATION.search(text):
        raise ParseError(f"{found[0]} is an expectation, which is not read: give its value a name")
    count = 1
    while count:  # from the innermost decoration out
        text, count = _DECORATION.subn(_named, text)
    return _with_norms_named(text, is_latex)


def _with_norms_named(text: str, is_latex: bool) -> str:
    """The norm of one letter is a constant of its own. No other norm is read."""
    text = re.sub(_NORM_SIGN, "‖", text)
    if is_latex:  # where two bars that follow no open bar are a norm too
        text = re.sub(r"\|\|([^|]+)\|\||\|[^|]+\|", lambda x: f"‖{x[1]}‖" if x[1] else x[0], text)
    text = _NORM.sub(_norm_named, text)
    if "‖" in text:
        raise ParseError("a norm is read only of one letter, with no subscript: give it a name")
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


def _stem(letter: str) -> str:
    letter = letter.removeprefix(r"\mathit").strip("\\{}")
    return "ell" if letter == "ℓ" else GREEK.get(letter, letter)


def _named(match: re.Match[str]) -> str:
    stem = decorated(_stem(match[2] or match[3] or match[4]), _SUFFIXES[match[1]])
    return rf"\mathit{{{stem}}}{match[5] or ''}"


def _norm_named(match: re.Match[str]) -> str:
    marks = match[2].replace("⋆", "star").replace("'", "prime")
    return rf"\mathit{{{decorated(_stem(match[1]) + marks, 'norm')}}}"
