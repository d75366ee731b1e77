"""Checks on the plain Python values that users pass as arguments."""

import math
import sys
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from symbound.errors import InputError


def several(value: Any, kind: Any, what: str) -> tuple[Any, ...]:
    """One value of this kind, a collection of them, or None, as a tuple."""
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    values = () if value is None else tuple(value) if is_collection else (value,)
    for each in values:
        require(each, kind, what)
    return values


def require(value: Any, kind: Any, what: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{what} is needed, not {value!r}")


def read_flag(value: Any, keyword: str) -> bool:
    """A truth value, which is still text when it comes from the command line."""
    word = str(value).strip().casefold()
    if word not in ("true", "false"):
        raise InputError(f"{keyword} must be True or False, not {value!r}")
    return word == "true"


def read_switch(value: Any, keyword: str) -> bool:
    """An option that is off unless it is asked for: None, 0, 1, "yes" and "no" will also do."""
    if isinstance(value, str) and value.casefold() in ("yes", "no", ""):
        return value.casefold() == "yes"
    return bool(value) if isinstance(value, Real | None) else read_flag(value, keyword)


def flag_or_binding(value: Any, keyword: str, bindings: dict[str, Any]) -> bool:
    """An option that is True or False. Any other value is a binding of a constant of that name."""
    if str(value) in ("True", "False", "None"):
        return str(value) == "True"
    bindings[keyword] = value
    return False


def read_number(value: Any, keyword: str, unit: str, least: float, most: float = math.inf) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most):
        limits = f"from {least} to {most}" if most < math.inf else f"from {least} up"
        raise InputError(f"{keyword} must be a number of {unit}, {limits}, not {value!r}")
    return float(min(value, sys.maxsize))


def read_integer(value: Any, keyword: str, least: int | None = 1) -> int:
    """An integer of any library's type, as Python's. True and 2.0 are refused."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_integer or (least is not None and int(value) < least):
        wanted = {None: "an integer", 1: "a positive integer"}.get(least)
        wanted = wanted or f"an integer of at least {least}"
        raise InputError(f"{keyword} must be {wanted}, not {value!r}")
    return int(value)
