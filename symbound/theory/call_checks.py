"""Checks on a call of an algorithm's or a loss's constructor, with helpful errors."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from inspect import Parameter, signature
from typing import Any, ParamSpec, TypeVar

from symbound.errors import InputError, suggestion
from symbound.parsing.own_symbols import as_the_users
from symbound.parsing.reading import canonical_name
from symbound.renaming import catalogue_name
from symbound.theory.prose import listed

P = ParamSpec("P")
R = TypeVar("R")

_CHOICES = {
    "notion": "For example: notion=uniform, of=prediction, perturbation=remove",
    "of": "Write of=prediction or of=loss",
    "perturbation": "Write perturbation=remove or perturbation=replace",
    "objective": "For a regulariser it is mean or sum; for sgd it is convex, for example",
}


class _CallError(InputError, TypeError):
    """A call does not fit the signature, for which Python's own error is a TypeError."""


def constructor(function: Callable[P, R]) -> Callable[P, R]:
    """Let an algorithm or a loss take any spelling of a keyword, and explain a faulty call."""

    @wraps(function)
    def checked(*args: Any, **keywords: Any) -> R:
        named = {canonical_name(key): value for key, value in keywords.items()}
        if len(named) < len(keywords):
            raise _CallError(f"{function.__name__} is given one keyword in two spellings")
        _check_call(function.__name__, signature(function).parameters, len(args), named)
        named = {key: as_the_users(value) for key, value in named.items()}
        return function(*map(as_the_users, args), **named)

    return checked


def _check_call(
    name: str, accepted: Mapping[str, Parameter], count: int, keywords: Iterable[str]
) -> None:
    positional = [key for key, each in accepted.items() if each.kind is not Parameter.KEYWORD_ONLY]
    if count > len(positional):
        raise _CallError(f"{name} takes {len(positional)} arguments without a keyword, not {count}")
    for keyword in keywords:
        if keyword not in accepted:
            meant = catalogue_name(keyword)
            hint = f"No notation changes a keyword: write {meant}=."
            hint = hint if meant in accepted else suggestion(keyword, accepted)
            raise _CallError(f"{name} has no argument {keyword}. {hint}")
        if keyword in positional[:count]:
            raise _CallError(f"{name} is given {keyword} twice")
    required = [key for key, each in accepted.items() if each.default is Parameter.empty]
    if missing := [key for key in required if key not in {*positional[:count], *keywords}]:
        raise _CallError(f"{name} needs {listed(missing)}. {_CHOICES.get(missing[0], '')}".strip())
