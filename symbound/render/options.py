"""Checks on the options that tables, plots and snippets share."""

import math
import sys
from numbers import Real
from typing import Any

from symbound.errors import InputError
from symbound.theory.arguments import read_flag


def flag(value: Any, keyword: str) -> bool:
    """A truth value, for which None, 0, 1, "yes" and "no" will also do."""
    if isinstance(value, str) and value.casefold() in ("yes", "no", ""):
        return value.casefold() == "yes"
    return bool(value) if isinstance(value, Real | None) else read_flag(value, keyword)


def number(value: Any, keyword: str, unit: str, least: float, most: float = math.inf) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most):
        limits = f"from {least} to {most}" if most < math.inf else f"from {least} up"
        raise InputError(f"{keyword} must be a number of {unit}, {limits}, not {value!r}")
    return float(min(value, sys.maxsize))
