"""The spellings of a name: ``δ``, ``\\delta`` and ``delta`` are one."""

import re
import unicodedata

_SMALL = "αβγδεζηθικλμνξπρστυφχψω"
_CAPITAL = "ΓΔΘΛΞΠΣΥΦΨΩ"


def _english(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.capitalize() if letter.isupper() else name.lower()


GREEK = {letter: _english(letter) for letter in _SMALL + _CAPITAL}
GREEK_NAMES = frozenset(GREEK.values())
_ALIASES = {"lambda": "lam"} | {"var" + name: name for name in ("epsilon", "theta", "rho", "phi")}
GREEK_SPELLINGS = GREEK_NAMES | _ALIASES.keys()

_NAME = re.compile(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z0-9_]+))?")


def split_name(name: str) -> tuple[str, str]:
    """The stem and the subscript: ``p1`` gives p and 1, ``R_gen`` gives R and gen."""
    match = _NAME.fullmatch(name)
    return (match[1], match[2] or match[3] or "") if match else (name, "")


def join_name(stem: str, subscript: str = "") -> str:
    """The canonical name. ``p_1`` is ``p1``, because the two print alike."""
    joint = "_" if subscript and not subscript.isdigit() else ""
    return _ALIASES.get(stem, stem) + joint + subscript


def greek_name(stem: str) -> str | None:
    """The Greek letter that a canonical stem stands for, if any."""
    return "lambda" if stem == "lam" else stem if stem in GREEK_NAMES else None
