"""Fitting copies of a user's estimator, so that the seed alone decides what comes out."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from threadpoolctl import ThreadpoolController

from symbound.estimators.inputs import reporting

# NumPy, liblinear and libsvm each have one generator for all the threads of a process.
GLOBAL_GENERATORS = threading.RLock()


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def one_thread() -> Any:
    """A block in which compiled libraries use no further threads."""
    return _thread_pools().limit(limits=1)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Make the fits inside this block repeatable, and restore NumPy's global generator after it.

    They run under a lock, on one thread, and without parallel workers. Workers would draw from
    other generators, and the number of threads can change a sum's last digit, and with it a tie.
    """
    with GLOBAL_GENERATORS, one_thread(), parallel_config("sequential"):
        state = np.random.get_state(legacy=False)
        try:
            yield
        finally:
            np.random.set_state(state)


def seeded(estimator: Any, random: np.random.Generator) -> Any:
    """An unfitted copy in which each ``random_state`` of None is set, the outermost first."""
    copy = clone(estimator)
    given = copy.get_params()
    unset = [key for key in given if key.split("__")[-1] == "random_state" and given[key] is None]
    copy.set_params(**{key: int(random.integers(2**31)) for key in sorted(unset, key=len)})
    for part in given.values():  # a splitter has no parameters that set_params reaches
        if hasattr(part, "get_n_splits") and getattr(part, "random_state", 0) is None:
            part.random_state = int(random.integers(2**31))
    return copy


def kept_fits(estimator: Any) -> list[str]:
    """The classes of the fitted parts that outlive cloning, as a frozen step does.

    A deep copy visits whatever a parameter holds, such as the owner of a bound method.
    """
    with reporting(estimator):
        copy = clone(estimator)
        named = copy, *copy.get_params().values()
        visited = {id(part): part for part in named if isinstance(part, FrozenEstimator)}
        deepcopy(copy, visited)  # which does not look inside what it has visited
        parts = [part for part in visited.values() if isinstance(part, BaseEstimator)]
        kept = [part for part in parts if _is_fitted(part) or _differs_from_new(part)]
    inner = (part.estimator if isinstance(part, FrozenEstimator) else part for part in kept)
    return sorted({type(part).__name__ for part in inner})


def _differs_from_new(part: BaseEstimator) -> bool:
    """Whether it may hold a fit in private: it is its own clone, or has more than a clone."""
    new = clone(part)
    return new is part or vars(part).keys() > vars(new).keys()


def warn_if_fitted(estimator: Any, instead: str) -> None:
    """Warn the user if the estimator, or a part of it, has a fit that cloning discards."""
    with reporting(estimator):
        lost = _fitted_parts(estimator) - _fitted_parts(clone(estimator))
    if lost:
        part = f"{min(lost)} in " if min(lost) else ""
        warnings.warn(
            f"The fit of {part}this {type(estimator).__name__} is discarded: {instead}. "
            "Pass sklearn.base.clone(estimator) to avoid this warning",
            stacklevel=3,
        )


def _fitted_parts(estimator: Any) -> set[str]:
    """The names of the parts that are fitted, with "" for the estimator itself."""
    parts = {"": estimator} | estimator.get_params()
    return {name for name, part in parts.items() if _is_fitted(part)}


def _is_fitted(part: Any) -> bool:
    # scikit-learn's ``check_is_fitted`` would also count the steps that have nothing to learn.
    return isinstance(part, BaseEstimator) and any(
        key.endswith("_") and not key.startswith("_") for key in vars(part)
    )
