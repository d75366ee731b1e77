"""The notation in force: which of the user's letters stands for which of the catalogue's names.

Inside symbound every name is the catalogue's. The parser calls ``catalogue_name`` on each name that
it reads, and the printers call ``users_name`` on each that they write. The two are inverses, so two
quantities never share a letter. That needs a spare name in two cases. With n for m:

- the user's own constant m is ``m_other`` inside;
- a constant n, of a formula made under another notation, is ``n_other`` to the user.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

SPARE = "_other"
_NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*+(?!=)")
_QUOTED = re.compile("`([^`]*)`")


class Renaming(NamedTuple):
    letters: Mapping[str, str]  # the user's letter, by the catalogue's name
    names: Mapping[str, str]  # the reverse
    latex: Mapping[str, str]  # of each letter, by the catalogue's name


NO_RENAMING = Renaming({}, {}, {})
# The last is in force. The others are those of the enclosing ``with`` blocks.
NESTED: ContextVar[tuple[Renaming, ...]] = ContextVar("notations", default=(NO_RENAMING,))


def in_force() -> Renaming:
    return NESTED.get()[-1]


@contextmanager
def renamed_by(renaming: Renaming) -> Iterator[None]:
    token = NESTED.set((*NESTED.get(), renaming))
    try:
        yield
    finally:
        NESTED.reset(token)


def catalogue_letters() -> AbstractContextManager[None]:
    """Read and print with no notation, as symbound's own declarations and sentences need."""
    return renamed_by(NO_RENAMING)


def catalogue_name(letter: str) -> str:
    """The name inside symbound of what the user writes in this way."""
    now = in_force()
    return _translated(letter, now.names, now.letters) if now.names else letter


def users_name(name: str) -> str:
    """How the user writes one of the catalogue's names."""
    now = in_force()
    return _translated(name, now.letters, now.names) if now.letters else name


def _translated(name: str, table: Mapping[str, str], targets: Collection[str]) -> str:
    if name in table:
        return table[name]
    stem = re.sub(f"({SPARE})+$", "", name)
    if stem in targets and stem not in table:
        return name + SPARE
    return name.removesuffix(SPARE) if stem in table and stem not in targets else name


def respelt(formula: str) -> str:
    """A formula's text, in the user's letters. A keyword, as in ``knn(k=1)``, stays as it is."""
    if not in_force().letters:
        return formula
    return _NAME.sub(lambda word: users_name(word[0]), formula)


def worded(sentence: str) -> str:
    """A sentence whose formulas stand between backticks, as plain text in the user's letters."""
    return _QUOTED.sub(lambda formula: respelt(formula[1]), sentence)


def as_stored(sentence: str) -> str:
    """A user's sentence, with the formulas between its backticks in the catalogue's letters."""
    if not in_force().names:
        return sentence
    return _QUOTED.sub(lambda x: _NAME.sub(lambda word: catalogue_name(word[0]), x[0]), sentence)
