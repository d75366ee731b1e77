"""A confidence interval for the mean of independent values in [0, 1], valid for any law and size.

To test whether the mean is at most mu, bet on each value x being larger: start with a wealth of 1,
and multiply it by ``1 + stake*(x/mu - 1)``, for a stake in [0, 1]. If the mean is at most mu, the
final wealth has expectation at most 1, and so has its average over several stakes. By Markov's
inequality that average reaches 1/alpha with probability at most alpha, so reaching it rejects mu.

The wealth falls as mu grows, so the largest rejected mu is a lower limit. The same test on ``1 -
x`` gives the upper limit.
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
