"""``--theorems FILE.py``: the theorems, algorithms, losses and notation that a user declares."""

import os
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from inspect import isfunction, signature
from traceback import walk_tb
from typing import Any

from symbound.algorithms.constructors import ALGORITHMS, LOSSES
from symbound.api import catalogue
from symbound.errors import InputError, SymboundError
from symbound.notation import Notation
from symbound.parsing.reading import parse
from symbound.renaming import Renaming, in_force, renamed_by
from symbound.theory.description import Description
from symbound.theory.prose import as_words
from symbound.theory.search.theorem import Catalogue, Theorem

_MODULE = "symbound_theorem_file"


@dataclass(frozen=True)
class Declared:
    theorems: tuple[Theorem, ...] = ()
    descriptions: Mapping[str, Description | Callable[..., Any]] = field(default_factory=dict)

    @cached_property
    def catalogue(self) -> Catalogue:
        """The package's theorems, and then the user's."""
        return Catalogue([*catalogue, *self.theorems]) if self.theorems else catalogue


_declared: ContextVar[Declared | None] = ContextVar("declared", default=None)


def declared() -> Declared:
    """What the command's file declares, which is nothing if it has no file."""
    return _declared.get() or Declared()


@contextmanager
def loaded(path: str) -> Iterator[None]:
    """Run the file, and hold its declarations and its notation."""
    with Notation():
        try:
            open(path, "rb").close()
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise InputError(f"cannot read {path}: {cause.lower()}") from None
        sys.path.insert(0, folder := os.path.dirname(os.path.abspath(path)))  # as for a script
        try:
            with _running(path):
                names = runpy.run_path(path, run_name=_MODULE)
        finally:
            sys.path.remove(folder)
        letters = in_force()
    public = {name: value for name, value in names.items() if not name.startswith("_")}
    values = [x for each in public.values() for x in _members(each)]
    theorems = tuple(dict.fromkeys(x for x in values if isinstance(x, Theorem)))
    found = Declared(theorems, dict(_descriptions(public, path, letters)))
    notations = {each for each in values if isinstance(each, Notation)}
    if not (found.theorems or found.descriptions or notations or letters.letters):
        raise InputError(f"{path} gives no name to a Theorem, an Algorithm, a Loss or a Notation")
    if len(notations) > 1 and not letters.letters:
        raise InputError(f"{path} has several notations; call use() on the one that is meant")
    _ = found.catalogue  # which refuses an id that is taken
    token = _declared.set(found)
    try:
        with notations.pop() if notations and not letters.letters else renamed_by(letters):
            yield
    finally:
        _declared.reset(token)


def _members(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


@contextmanager
def _running(path: str) -> Iterator[None]:
    """The user's code prints beside our output, not in it, and its errors name their line."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [n for x, n in walk_tb(error.__traceback__) if x.f_code.co_filename == path]
        place = f"{path}, line {lines[-1]}" if lines else path
        kind = "" if isinstance(error, SymboundError) else f"{type(error).__name__}: "
        raise InputError(as_words(f"{place}: {kind}{error}")) from None


def _descriptions(
    public: Mapping[str, Any], path: str, letters: Renaming
) -> Iterator[tuple[str, Any]]:
    taken = {*ALGORITHMS, *LOSSES}
    for name, value in public.items():
        is_own_function = isfunction(value) and value.__module__ == _MODULE
        if not (is_own_function or isinstance(value, Description)):
            continue
        if name.lower() in taken:
            raise InputError(f"{path}: {name} is one of symbound's names; choose another")
        if not is_own_function and value.name not in {*taken, *public}:
            yield value.name, value  # which is what the output calls it
        yield name, _constructor(value, path, letters) if is_own_function else value


def _constructor(function: Callable[..., Any], path: str, letters: Renaming) -> Callable[..., Any]:
    """The function, run in the letters that it was written in."""

    def build(*args: Any, **keywords: Any) -> Any:
        for text in (x for x in (*args, *keywords.values()) if isinstance(x, str)):
            if _read(text, in_force()) != _read(text, letters):
                raise InputError(
                    f"{path} is written in other letters than {text}, so {function.__name__} "
                    "would misread that. Call use() on your notation at the top of the file"
                )
        with _running(path), renamed_by(letters):
            return function(*args, **keywords)

    vars(build).update(__signature__=signature(function))
    build.__doc__ = function.__doc__
    return build


def _read(text: str, letters: Renaming) -> object:
    try:
        with renamed_by(letters):
            return parse(text)
    except SymboundError:
        return text
