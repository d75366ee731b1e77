"""Fitting copies of a user's estimator, so that the seed alone decides what comes out."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.base import BaseEstimator, clone
from threadpoolctl import ThreadpoolController

from symbound.estimators.inputs import reporting

# NumPy, liblinear and libsvm each have one generator for all the threads of a process.
GLOBAL_GENERATORS = threading.RLock()


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


@contextmanager
def undisturbed() -> Iterator[None]:
    """Make the fits inside this block repeatable, and restore NumPy's global generator after it.

    They run under a lock, on one thread, and without parallel workers. Workers would draw from
    other generators, and the number of threads can change a sum's last digit, and with it a tie.
    """
    with GLOBAL_GENERATORS, _thread_pools().limit(limits=1), parallel_config("sequential"):
        state = np.random.get_state(legacy=False)
        try:
            yield
        finally:
            np.random.set_state(state)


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
    """The names of the parts that hold learnt attributes, with "" for the estimator itself.

    scikit-learn's ``check_is_fitted`` would also count the steps that have nothing to learn.
    """
    return {
        name
        for name, part in ({"": estimator} | estimator.get_params()).items()
        if isinstance(part, BaseEstimator)
        and any(key.endswith("_") and not key.startswith("_") for key in vars(part))
    }
