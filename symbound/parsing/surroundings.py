"""What is pasted along with a formula: dollars, comments, an equation number, a full stop."""

import re

from symbound.errors import ParseError
from symbound.parsing.checked_arithmetic import CALLS
from symbound.parsing.limits import check_text

# What is left of a command once Python has read its first letter as an escape.
_ESCAPED = re.compile(
    r"[\a\b][A-Za-z]*|[\f\v\r][A-Za-z]+"
    r"|\t(?:au|heta|imes|ilde|frac|binom|anh|ag|op|ext[a-z]*)(?![A-Za-z])"
    r"|\n(?:u|eq|abla|icefrac|onumber|otag|olimits)(?![A-Za-z])"
)
_ESCAPES = dict(zip("\a\b\f\v\r\t\n", "abfvrtn", strict=True))
# What a formula or an answer prints after its expression. Read on, it would be one more factor.
_CAVEAT = re.compile(r"\s\[(approximate|vacuous|(upper|lower) bound|(if|exactly) [^\]]+)(; .*)?\]$")
_DELIMITERS = (("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]"))
_PERCENT = re.compile(r"(?<!\\)%")
_FINAL_NUMERAL = re.compile(r"(?<![\w.^])[0-9.]*[0-9](?:[eE][-+]?[0-9]+)?([ \t]*)\Z")
_ENVIRONMENT = re.compile(
    r"\\(?:begin|end)\s*\{(?:equation|align|aligned|gather|gathered|multline|split|eqnarray"
    r"|displaymath|math)\*?\}"
)
_NUMBER = r"\(\s*(?:[A-Z]\.?)?[0-9]+(?:\.[0-9]+)*[a-z]?\s*\)"
_TAG = re.compile(
    r"\\(?:tag\*?|label)\s*\{(?:[^{}]|\{[^{}]*\})*\}|\\(?:nonumber|notag)(?![A-Za-z])"
    rf"|\\l?eqno\s*(?:{_NUMBER}|\{{\s*{_NUMBER}\s*\}})"
)
WIDE_SPACE = r"\\q?quad(?![A-Za-z])|\\hfill|\\hspace\*?\{[^{}]*\}|\u2003"
_SPACE = rf"\s|~|\\[,;:! \\]|{WIDE_SPACE}"
_FINAL_NUMBER = re.compile(rf"(?:{_NUMBER}|\\(?:text|mbox|mathrm)\s*\{{\s*{_NUMBER}\s*\}})\Z")
_SET_APART = re.compile(rf"{WIDE_SPACE}|\t|[ \xa0]{{3}}|(?:(?:~|\\[ ;]) *){{2}}")
_FINAL_STOP = re.compile(r"(?<![.\\])(?<![^\\][,;])(?<!\\right)[.,;]\Z")
_OPEN_END = re.compile(r"(?:[-+*/^_(=<>×·−√]|\\cdot|\\times|\\sqrt)\Z")


def refuse_escapes(text: str) -> None:
    if match := _ESCAPED.search(text):
        escape = "\\" + _ESCAPES[match[0][0]]
        command = escape + match[0][1:]
        raise ParseError(
            f"Python read the {escape} of {command} as a control character. "
            f'Write LaTeX in a raw string, as in r"{command}"'
        )


def bare_formula(text: str) -> tuple[str, bool]:
    """The text without its surroundings, and whether it is LaTeX."""
    check_text(text)
    refuse_escapes(text)
    if caveat := _CAVEAT.search(text.rstrip()):
        raise ParseError(
            f"{caveat[0].strip()} is a note on the formula, and no part of it. Leave it out, or "
            "pass the Formula itself, which keeps it"
        )
    is_latex = "\\" in text or "$" in text
    if is_latex or re.search(r"[_^]\{", text):
        text = "".join(map(_without_comment, text.splitlines(keepends=True)))
    if command := re.search(r"\\\\([A-Za-z]{2,})", text):
        raise ParseError(rf"\\{command[1]} has its backslash doubled: write \{command[1]}")
    if is_latex and (_ENVIRONMENT.search(text) or re.search(r"\\\\|^[$ ]*&", text)):
        text = text.replace("&", " ")  # alignment, and not "and"
    text = _without_ending(_TAG.sub(" ", _ENVIRONMENT.sub(" ", text)))
    return _without_ending(without_dollars(text)), is_latex


def without_dollars(text: str) -> str:
    text = text.strip()
    for opening, closing in _DELIMITERS:
        if text.startswith(opening) and text[len(opening) :].endswith(closing):
            text = text[len(opening) : -len(closing)]
    return text.strip()


def _without_comment(line: str) -> str:
    for sign in _PERCENT.finditer(line):
        before, after = line[: sign.start()], line[sign.end() :].lstrip(" \t")
        numeral = _FINAL_NUMERAL.search(before)
        if not numeral or (numeral[1] and after[:1].isalpha()):
            return before + "\n"
        is_closed = after.startswith((*"$)]},", r"\)", r"\]", r"\right"))
        if not is_closed and (numeral[1] or after[:1].isalpha() or after[:1].isspace()):
            number = numeral[0].strip()
            raise ParseError(
                rf"{numeral[0]}% is ambiguous in LaTeX: write {number}\% for a percentage, "
                f"or leave out the comment after {number}"
            )
    return line


def _without_ending(text: str) -> str:
    text = _without_stop(text)
    if not (number := _FINAL_NUMBER.search(text)):
        return text
    before = text[: number.start()]
    head = _without_space(before)
    formula, gap = _without_stop(head), before[len(head) :]
    last_word = re.split(r"\W", formula)[-1].lower()
    if not formula or _OPEN_END.search(formula) or last_word in CALLS:
        return text  # the bracket is an operand
    # In plain text, a comma and a bracket continue a list.
    follows_a_stop = formula != head and gap and ("\\" in text or not head.endswith(","))
    return formula if follows_a_stop or _SET_APART.search(gap) else text


def _without_stop(text: str) -> str:
    return _without_space(_FINAL_STOP.sub("", _without_space(text)))


def _without_space(text: str) -> str:
    end = len(text)
    for space in reversed(list(re.finditer(_SPACE, text))):
        if space.end() == end:
            end = space.start()
    return text[:end]
