"""Mathematics that symbound writes out by hand, put into the user's letters.

It describes a quantity, as ``sup |f[D](x) - f[D^i](x)|`` does, and so is no formula.
"""

import re

from symbound.parsing.spellings import join_name
from symbound.printing.letters import before_a_script, letter_of, names_on_the_page
from symbound.renaming import in_force, users_name
from symbound.symbols import CATALOGUE_NAMES

_IN_TEXT = re.compile(r"R_[a-z]+|[A-Za-z]+")
_IN_LATEX = re.compile(
    r"R_\{\\mathrm\{(?P<risk>[a-z]+)\}\}|\\(?:text|mathrm|mathbb)\{[^}]*\}|\\[A-Za-z]+|[A-Za-z]"
)


def phrase_text(text: str) -> str:
    return _IN_TEXT.sub(lambda x: users_name(x[0]) if x[0] in CATALOGUE_NAMES else x[0], text)


def phrase_latex(latex: str) -> str:
    return _IN_LATEX.sub(_letter, latex)


def _letter(match: re.Match[str]) -> str:
    written, notation = match[0], in_force()
    name = f"R_{match['risk']}" if match["risk"] else join_name(written.removeprefix("\\"))
    if written == r"\ell":  # the loss, which gives way to a user's letter
        name, is_changed = "loss", "ell" in (*notation.names, *map(users_name, names_on_the_page()))
    else:
        is_changed = name in CATALOGUE_NAMES and users_name(name) != name
    if not (is_changed or name in notation.latex):
        return written
    letter = letter_of(name)
    if "_" in letter and match.string.startswith(("_", "^"), match.end()):
        return before_a_script(letter)
    is_script = match.string.endswith(("_", "^"), 0, match.start()) and len(letter) > 1
    return f"{{{letter}}}" if is_script else letter
