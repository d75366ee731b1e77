"""Every algorithm and loss by name, and building one from text such as ``"knn(k=1)"``.

The text is written as in Python, but it is parsed and never run.
"""

import re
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


def to_algorithm(value: Any, own: Mapping[str, Any] = {}) -> Algorithm:
    """``own`` has the user's further constructors, algorithms and losses, by name."""
    return _described(value, Algorithm, "an algorithm, such as knn(k=1),", own)


def to_loss(value: Any, own: Mapping[str, Any] = {}) -> Loss:
    return _described(value, Loss, "a loss, such as lipschitz(B=1, M=1),", own)


def _described(value: Any, kind: type, example: str, own: Mapping[str, Any]) -> Any:
    known = _CONSTRUCTORS | {name.lower(): x for name, x in own.items() if callable(x)}
    ready = {name: x for name, x in own.items() if not callable(x)}

    def build(call: Call | str, may_be_ready: bool = True) -> Any:
        if isinstance(call, str):
            # Elsewhere such a name is a constant or a word, as in objective=mean.
            return None if call == "None" else ready.get(call, call) if may_be_ready else call
        keywords = {key: build(x, key in ("base", "loss")) for key, x in call.keywords.items()}
        return known[call.name](*map(build, call.args), **keywords)

    built = value
    if isinstance(value, str):
        # The user's own are printed with empty brackets, so they may come back with them.
        text = re.sub(r"(\w+)\(\)", lambda x: x[1] if x[1] in ready else x[0], value).strip()
        built = ready.get(text) or build(parse_call(text, known))
    if not isinstance(built, kind):
        raise InputError(f"{example} is needed here, not {getattr(built, '__name__', built)}")
    return built
