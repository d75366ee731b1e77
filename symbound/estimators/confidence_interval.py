"""A confidence interval for the mean of independent values in [0, 1], valid for any law and size.

If the mean is at most mu, then for any stake in [0, 1] the product of ``1 + stake*(x/mu - 1)`` has
expectation at most 1, and so has its average over stakes. By Markov's inequality, that average
reaches 1/alpha with probability at most alpha. It falls as mu grows, which gives a lower limit.
"""

import numpy as np
from scipy.special import logsumexp

from symbound.estimators.inputs import Array

_STAKES = np.array([1, 0.8, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01])[:, None]


def mean_interval(values: Array, confidence: float) -> tuple[float, float]:
    each_side = (1 - confidence) / 2
    return _lower_limit(values, each_side), 1 - _lower_limit(1 - values, each_side)


def _lower_limit(values: Array, alpha: float) -> float:
    rejected, kept = 0.0, float(values.mean())
    for _ in range(50 if kept else 0):
        mean = (rejected + kept) / 2
        with np.errstate(divide="ignore"):  # a full stake on a zero loses everything
            wealth = np.log1p(_STAKES * (values / mean - 1)).sum(axis=1)
        if logsumexp(wealth) >= np.log(len(_STAKES) / alpha):
            rejected = mean
        else:
            kept = mean
    return rejected
