"""From the words that a shell hands over to subjects and bindings, all still text."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from symbound.errors import InputError
from symbound.parsing.equations import is_binding, split_bindings

_OPTION = re.compile(r"--.*|-o.*|-[A-Za-z]*", re.DOTALL)
_PATH_OPTION = re.compile(r"-o|--output|--theorems")
_UNFINISHED = re.compile(r"([=,+\-*/^]|\.\.)$")
_CONTINUING = re.compile(r"[=,*/^]|\.\.|[+-]$")


class Words(NamedTuple):
    subjects: list[str]
    at: dict[str, str]

    def only(self, what: str) -> str:
        """The one subject."""
        first, *others = self.some(what)
        if others:
            raise _stray(others[0])
        return first

    def some(self, what: str) -> list[str]:
        if not self.subjects:
            raise InputError(f"{what} is needed, before the bindings")
        return self.subjects


def prepared(arguments: Sequence[str]) -> list[str]:
    """The arguments as typer should see them. A path stays as the system gave it."""
    return [
        word if _PATH_OPTION.fullmatch(before) or _PATH_OPTION.match(word) else _as_text(word)
        for before, word in pairwise(["", *arguments])
    ]


def _as_text(word: str) -> str:
    if re.search("[\udc80-\udcff]", word):  # bytes that the locale cannot read are likely UTF-8
        with suppress(UnicodeError):
            word = os.fsencode(word).decode(errors="replace")
    # A space keeps a formula such as -log(delta) from being read as options.
    return f" {word}" if word.startswith("-") and not _OPTION.fullmatch(word) else word


def read(words: Iterable[str] | None) -> Words:
    """Tell subjects from ``name=value`` bindings, wherever the shell split them."""
    from symbound.parsing.reading import split_equation

    found = Words([], {})
    for phrase in _rejoined(words or ()):
        if not is_binding(phrase):
            if found.at and found.subjects:
                raise _stray(phrase)
            found.subjects.append(phrase)
            continue
        for binding in split_bindings(phrase):
            name, value = split_equation(binding) or ("", "")
            if not name.strip("$") or not value.strip("$"):
                raise InputError(f"a binding is name=value, as in `m`=100, but got {binding!r}")
            if name in found.at:
                raise InputError(f"{name} is bound twice")
            found.at[name] = value
    return found


def _rejoined(words: Iterable[str]) -> list[str]:
    phrases: list[str] = []
    for word in map(str.strip, words):
        last = phrases[-1] if phrases else ""
        unfinished = _UNFINISHED.search(last) and not is_binding(word)
        if last and (unfinished or _CONTINUING.match(word)):
            phrases[-1] += f" {word}"
        else:
            phrases.append(word)
    return phrases


def _stray(word: str) -> InputError:
    return InputError(
        f"{word!r} is not a binding such as `m`=100. Put quotes round a formula that has spaces"
    )
