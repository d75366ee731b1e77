"""Users' text, kept as text in LaTeX and in Markdown."""

import re
import unicodedata

from symbound.parsing.spellings import GREEK

_TEXT_COMMANDS = {
    "\\": "textbackslash", "^": "textasciicircum", "~": "textasciitilde", "<": "textless",
    ">": "textgreater", "|": "textbar", '"': "textquotedbl", "'": "textquotesingle",
    "`": "textasciigrave", "–": "textendash", "—": "textemdash", "‘": "textquoteleft",
    "’": "textquoteright", "“": "textquotedblleft", "”": "textquotedblright", "…": "dots",
    "«": "guillemotleft", "»": "guillemotright", "¡": "textexclamdown", "¿": "textquestiondown",
    "§": "S", "£": "pounds", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o",
    "Ø": "O", "ł": "l", "Ł": "L", "đ": "dj", "Đ": "DJ", "ð": "dh", "Ð": "DH", "þ": "th",
    "Þ": "TH", "ı": "i",
}  # fmt: skip
_MATH = {
    "×": r"\times", "·": r"\cdot", "−": "-", "±": r"\pm", "≤": r"\leq", "≥": r"\geq",
    "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "√": r"\surd", "→": r"\to", "∈": r"\in",
    "ℓ": r"\ell", "°": r"^\circ", "†": r"\dagger", "µ": r"\mu", "ϵ": r"\epsilon",
    "ε": r"\varepsilon", "ς": r"\varsigma", "ο": "o",
}  # fmt: skip
_LATEX = (
    {letter: rf"\ensuremath{{\{name}}}" for letter, name in GREEK.items()}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True))
    | {sign: rf"\ensuremath{{{{}}^{n}}}" for n, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {sign: rf"\ensuremath{{{{}}_{n}}}" for n, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {sign: rf"\ensuremath{{{command}}}" for sign, command in _MATH.items()}
    | {sign: rf"\{command}{{}}" for sign, command in _TEXT_COMMANDS.items()}
    | {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # a row's \\ would take these as its options
)
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d",
    "\u0327": "c", "\u0328": "k",
}  # fmt: skip


def escape_latex(text: str) -> str:
    """LaTeX that sets this text on one line, under pdflatex with T1 font encoding.

    A character that pdflatex cannot set appears as its code point, such as [U+4E2D].
    """
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", _one_line(text))))
    # An apostrophe is no straight quote, whose font is a bitmap in a plain TeX installation.
    escaped = re.sub(r"(?<=\w)\\textquotesingle\{\}(?!\\textquote)", "'", escaped)
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # -- and ,, are ligatures


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if " " <= character <= "~":
        return character
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def escape_markdown(text: str) -> str:
    """Markdown that shows this text on one line, also inside a table's cell."""
    entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    special = r"[\\`*_\[\]|$~&<>]|^[#+]|^-(?=[ -])"
    return re.sub(special, lambda sign: entities.get(sign[0], "\\" + sign[0]), _one_line(text))


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)
