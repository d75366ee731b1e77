"""Every algorithm and loss by name, and building one from text such as ``"knn(k=1)"``.

The text is written as in Python, but it is parsed and never run.
"""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from symbound import algorithms, losses
from symbound.errors import InputError
from symbound.parsing.calls import Call, parse_call
from symbound.theory.description import Algorithm, Loss


def _algorithms() -> Iterator[tuple[str, Callable[..., Algorithm]]]:
    """The constructors that the modules of this folder name in their ``__all__``."""
    for found in iter_modules(algorithms.__path__, f"{algorithms.__name__}."):
        module = import_module(found.name)
        yield from ((name, getattr(module, name)) for name in getattr(module, "__all__", ()))


ALGORITHMS: Mapping[str, Callable[..., Algorithm]] = dict(sorted(_algorithms()))
LOSSES: Mapping[str, Callable[..., Loss]] = {name: getattr(losses, name) for name in losses.__all__}
_CONSTRUCTORS = {**ALGORITHMS, **LOSSES}


def to_algorithm(value: Any) -> Algorithm:
    return _described(value, Algorithm, "an algorithm, such as knn(k=1),")


def to_loss(value: Any) -> Loss:
    return _described(value, Loss, "a loss, such as lipschitz(B=1, M=1),")


def _described(value: Any, kind: type, example: str) -> Any:
    built = _build(parse_call(value, _CONSTRUCTORS)) if isinstance(value, str) else value
    if not isinstance(built, kind):
        raise InputError(f"{example} is needed here, not {getattr(built, '__name__', built)}")
    return built


def _build(call: Call | str) -> Any:
    if isinstance(call, str):
        return None if call == "None" else call
    keywords = {key: _build(value) for key, value in call.keywords.items()}
    return _CONSTRUCTORS[call.name](*map(_build, call.args), **keywords)
