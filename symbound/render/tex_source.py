"""LaTeX that a user wrote: whether it is safe inside ours, and how it reads as plain text."""

import re
from collections.abc import Iterator
from typing import Any

from symbound.errors import InputError
from symbound.theory.prose import as_words

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_MATH = re.compile(r"\\\(.*?\\\)|\\.|\$(?:\\.|[^\\$])*\$", re.DOTALL)
_SPELLINGS = {
    "$": "", "~": " ", r"\(": "", r"\)": "", r"\!": "", r"\-": "", r"\/": "", r"\|": "||",
    r"\le": "<=", r"\leq": "<=", r"\ge": ">=", r"\geq": ">=", r"\ne": "!=", r"\neq": "!=",
    r"\cdot": "*", r"\times": "*", r"\infty": "inf", r"\to": "->", r"\approx": "~",
    r"\dots": "...", r"\ldots": "...", r"\lvert": "|", r"\rvert": "|", r"\pm": "+/-",
    r"\lfloor": "floor(", r"\rfloor": ")", r"\lceil": "ceil(", r"\rceil": ")",
    **dict.fromkeys([r"\,", r"\;", r"\:", r"\\", r"\quad", r"\qquad"], " "),
    **dict.fromkeys([r"\'", r"\`", r"\"", r"\^", r"\~"], ""),
}  # fmt: skip
_SILENT = re.compile(
    r"\\(text(bf|it|rm|sf|sc|tt|normal)?|math(rm|it|bf|sf|tt|bb|cal)|emph|operatorname|boldsymbol"
    r"|mbox|ensuremath|left|right|[bB]igg?[lr]?|\w+(style|shape|series|size)|small)"
)


def check(latex: str) -> None:
    """Refuse what would spill out of the caption or the cell that it is put in."""

    def refuse(cause: str) -> InputError:
        return InputError(f"Tex: {cause} in {as_words(latex)}")

    opened: list[str] = []
    for token in _TOKEN.findall(latex):
        if token == "\\":
            raise refuse("a backslash has nothing after it")
        if token in ("%", "#") or (token == "&" and r"\begin" not in latex):
            raise refuse(f"{token} must be written \\{token}")
        if token in ("_", "^") and not (opened or r"\(" in latex or r"\begin" in latex):
            raise refuse(f"{token} stands outside dollars")
        if token in ("}", "$") and opened[-1:] == [token.replace("}", "{")]:
            opened.pop()
        elif token in ("{", "$"):
            opened.append(token)
        elif token == "}":
            raise refuse(f"the {'dollars' if '{' in opened else 'braces'} are unbalanced")
    if opened:
        raise refuse(f"the {'braces' if '{' in opened else 'dollars'} are unbalanced")


def read_label(label: Any) -> str | None:
    if label is None or (isinstance(label, str) and re.fullmatch(r"[A-Za-z0-9:._/+-]+", label)):
        return label
    raise InputError(
        f"label cannot be {label!r}. Use letters, digits and : . _ / + -, as in eq:main or tab:gaps"
    )


def stretches(latex: str) -> Iterator[tuple[str, bool]]:
    """Its text and its formulas in turn, each with whether it is a formula."""
    start = 0
    for found in _MATH.finditer(latex):
        if found[0][0] == "$" or len(found[0]) > 2:
            yield latex[start : found.start()], False
            yield found[0], True
            start = found.end()
    yield latex[start:], False


def readable(latex: str) -> str:
    r"""Plain text that says the same, as "1-delta" does for ``$1-\delta$``."""
    # An optional argument, as in \sqrt[3]{m}, changes the meaning, so such text stays as it is.
    return latex if re.search(r"\\[A-Za-z]+\[", latex) else _group(iter(_TOKEN.findall(latex)))


def _group(tokens: Iterator[str]) -> str:
    text = ""
    for token in tokens:
        if token == "}":
            break
        new = _spelt(token, tokens)
        text += " " * (token[0] == "\\" and text[-1:].isalpha() and _is_name(token, new)) + new
    return text


def _is_name(token: str, spelt: str) -> bool:
    return spelt[:1].isalpha() and not _SILENT.fullmatch(token)


def _spelt(token: str, tokens: Iterator[str]) -> str:
    def argument() -> str:
        return _spelt(next((x for x in tokens if not x.isspace()), ""), tokens)

    def tight() -> str:
        return text if re.fullmatch(r"[\w.]*", text := argument()) else f"({text})"

    if token == "{":
        return _group(tokens)
    if token in ("^", "_"):
        return token + tight()
    if token in (r"\frac", r"\tfrac", r"\dfrac"):
        return f"({tight()}/{tight()})"
    if token in (r"\sqrt", r"\hat", r"\bar", r"\tilde", r"\ref", r"\eqref"):
        return f"{token[1:]}({argument()})"
    if token.startswith(r"\cite"):
        return f"[{argument()}]"
    return "" if _SILENT.fullmatch(token) else _SPELLINGS.get(token, token.removeprefix("\\"))
