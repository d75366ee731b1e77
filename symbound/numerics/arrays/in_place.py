"""Two NumPy idioms, without their needless passes over the data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def either(condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """``np.where``, but a side that no entry takes is not computed."""
    if condition.all():
        return then()
    return np.where(condition, then(), otherwise()) if condition.any() else otherwise()


def polynomial(x: Any, coefficients: Floats) -> Any:
    """Horner's rule in place, for two or more coefficients, the constant first."""
    total = x * coefficients[-1] + coefficients[-2]
    for coefficient in coefficients[-3::-1]:
        total *= x
        total += coefficient
    return total
