r"""The spellings of a name: ``δ``, ``\delta`` and ``delta`` are one, as are ``\hat L`` and Lhat."""

import re
import unicodedata
from typing import NamedTuple

from symbound.errors import ParseError

_SMALL = "αβγδεζηθικλμνξπρστυφχψω"
_CAPITAL = "ΓΔΘΛΞΠΣΥΦΨΩ"


def _english(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.capitalize() if letter.isupper() else name.lower()


GREEK = {letter: _english(letter) for letter in _SMALL + _CAPITAL}
GREEK_NAMES = frozenset(GREEK.values())
_ALIASES = {"lambda": "lam"} | {"var" + name: name for name in ("epsilon", "theta", "rho", "phi")}
# The letters that LaTeX writes as commands.
COMMAND_LETTERS = GREEK_NAMES | _ALIASES.keys() | {"ell"}

# Each suffix of a name, with its LaTeX commands. The first is the one that is printed.
FONTS = {
    "cal": ("mathcal",),
    "bb": ("mathbb",),
    "frak": ("mathfrak",),
    "bold": ("mathbf", "boldsymbol", "bm"),
}
ACCENTS = {
    "hat": ("hat", "widehat"),
    "bar": ("bar", "overline"),
    "tilde": ("tilde", "widetilde"),
    "check": ("check",),
    "vec": ("vec",),
}

_NAME = re.compile(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z0-9_]+))?")
_ANY_LETTER = re.compile("|".join([*sorted(COMMAND_LETTERS), "[A-Za-z]"]))
_LETTER = re.compile(
    rf"({'|'.join(sorted(COMMAND_LETTERS))}|lam|[A-Za-z])"
    rf"({'|'.join(FONTS)}|)({'|'.join(ACCENTS)}|)(star|(?:prime)*)(norm|)"
)


class Letter(NamedTuple):
    """One letter, with the suffixes that spell its decoration."""

    base: str
    font: str
    accent: str
    mark: str  # a star, or primes
    norm: str


def as_letter(stem: str) -> Letter | None:
    """The parts of a stem such as ``Rcalhat``, or None if it is a word."""
    if not (match := _LETTER.fullmatch(stem)):
        return None
    base, font, accent, mark, norm = match.groups()
    is_latin = len(base) == 1
    # TeX has no other calligraphic or blackboard letters than the capitals.
    exists = font in ("", "bold") or (is_latin and (font == "frak" or base.isupper()))
    return Letter(_ALIASES.get(base, base), font, accent, mark, norm) if exists else None


def decorated(stem: str, suffix: str) -> str:
    """A stem with one more decoration. The order in which they were written does not matter."""
    if (letter := as_letter(stem)) and not letter.norm:
        base, font, accent, mark, _ = letter
        font, accent = font + suffix * (suffix in FONTS), accent + suffix * (suffix in ACCENTS)
        mark += suffix * (suffix in ("star", "prime"))
        if as_letter(stem_after := base + font + accent + mark + suffix * (suffix == "norm")):
            return stem_after
    raise ParseError(f"{stem} cannot be decorated as '{suffix}': give that quantity a plain name")


def split_name(name: str) -> tuple[str, str]:
    """The stem and the subscript: ``p1`` gives p and 1, ``R_gen`` gives R and gen."""
    match = _NAME.fullmatch(name)
    return (match[1], match[2] or match[3] or "") if match else (name, "")


def join_name(stem: str, subscript: str = "") -> str:
    """The canonical name. ``p_1`` is ``p1``, because the two print alike."""
    joint = "_" if subscript and not subscript.isdigit() else ""
    return "".join(as_letter(stem) or stem) + joint + subscript


def greek_name(stem: str) -> str | None:
    """The Greek letter that a canonical stem stands for, if any."""
    return "lambda" if stem == "lam" else stem if stem in GREEK_NAMES else None


def is_order(name: str) -> bool:
    r"""Whether this name before a bracket is asymptotic notation, as ``\tilde O`` is."""
    letter = as_letter(split_name(name)[0])
    return letter is not None and letter.base in ("O", "o", "Theta", "Omega")


def indices_in(name: str) -> set[str]:
    """The indices on which a name would seem to depend: t for ``eta_t``, i and j for ``a_ij``."""
    found: set[str] = set()
    for part in split_name(name)[1].split("_"):
        letters = [_ALIASES.get(x, x) for x in _ANY_LETTER.findall(part)]
        is_word = len(letters) > 2 and not set(letters) <= set("ijklt")
        found.update([part], (x for x in letters if len(x) > 1 or not is_word))
    return found
