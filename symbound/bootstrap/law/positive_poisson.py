"""Sums of Poisson variables conditioned to be positive, in floating point.

Such a variable counts the draws of one point that was drawn at all. Less one, it counts that
point's *repeats*, whose generating function is g(rate*z)/g(rate) with g(x) = (exp(x) - 1)/x.
"""

from math import factorial, prod
from typing import Any

import numpy as np
from sympy.utilities.iterables import partitions

from symbound.numerics.arrays.in_place import Floats, either, polynomial

# B(2j)/(2j)! for j = 0 to 9, with B the Bernoulli numbers, leaving out the constant term.
_BERNOULLI = np.array(
    [0, 1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798]
) / [float(factorial(2 * j)) for j in range(10)]
_LOG_G_SERIES = _BERNOULLI / np.maximum(1, 2 * np.arange(10))
_NEAR = 0.25  # The series in the tilt has a radius of at least pi/2.
_NEAR_TERMS = 22
# From these variances on, Edgeworth's series is within about 3e-13.
_THREE_TERM_VARIANCE = 1500
_TWO_TERM_VARIANCE = 8000
_NODES = 64


def log_probability_of_sum(rate: float, k: Floats, repeats: Floats, surplus: Floats) -> Floats:
    """log P[k independent variables have ``repeats`` repeats in all].

    ``surplus`` is ``repeats`` less its expectation, which the caller must find without
    cancellation. Changing to the rate at which there is no surplus costs a deviance, and leaves
    the probability that a sum equals its own mean.
    """
    logs = -k * _log_g(np.float64(rate))
    some = repeats > 0
    k, repeats, surplus = k[some], repeats[some], surplus[some]
    tilted = _rate_with_mean(repeats / k)
    deviance = _deviance(rate, tilted, k, repeats, surplus)
    logs[some] = np.log(_probability_of_mean(tilted, k, repeats)) - deviance
    return logs


def _deviance(rate: float, tilted: Floats, k: Floats, repeats: Floats, surplus: Floats) -> Floats:
    """k times the Kullback-Leibler divergence of the tilted law from the original."""
    tilt = np.log(tilted / rate)
    return either(
        abs(tilt) < _NEAR,
        lambda: k * _divergence_by_series(rate, tilt, surplus / k),
        lambda: repeats * tilt - k * (_log_g(tilted) - _log_g(np.float64(rate))),
    )


def _divergence_by_series(rate: float, tilt: Floats, surplus: Floats) -> Floats:
    """For a small tilt the direct formula cancels, so take its linear terms from the surplus."""
    series = _cumulant_series(np.float64(rate), _NEAR_TERMS)
    series[1] = 0
    # An error in the tilt counts only squared, but a tiny tilt has too few digits even for that.
    tilt = np.where(abs(tilt) < 1e-8, surplus / (2 * series[2]), tilt)
    return surplus * tilt - polynomial(tilt, series)


def _probability_of_mean(rate: Floats, k: Floats, repeats: Floats) -> Floats:
    """By Edgeworth's series, or by Fourier inversion where the law is too narrow for that."""
    # The variance is at least the mean number of repeats.
    terms = 2 if np.all(repeats > _TWO_TERM_VARIANCE) else 3
    cumulants = _cumulant_series(rate, 2 * terms + 2)
    variance, ratios = 2 * k * cumulants[2], cumulants[3:] / (2 * cumulants[2])
    series: Any = 0
    for order in range(terms, 0, -1):
        series = (series + _edgeworth_term(order, ratios)) / variance
    result = (1 + series) / np.sqrt(2 * np.pi * variance)
    if (narrow := variance < _THREE_TERM_VARIANCE).any():
        result[narrow] = _inverted(*(x[narrow, None] for x in (rate, k, repeats, variance)))
    return result


def _edgeworth_term(order: int, ratios: Floats) -> Any:
    """The coefficient of variance**-order, given cumulant(j)/(j!*variance) for j = 3, 4, ..."""
    total: Any = 0
    for parts in partitions(2 * order):
        half = order + sum(parts.values())
        normal_moment = (-1) ** half * prod(range(1, 2 * half, 2))
        ways = prod(map(factorial, parts.values()))
        factors = [ratios[j - 1] for j, times in parts.items() for _ in range(times)]
        total += prod(factors, start=normal_moment / ways)
    return total


def _inverted(rate: Floats, k: Floats, repeats: Floats, variance: Floats) -> Floats:
    """The trapezoid rule on the characteristic function, for columns of parameters.

    It also counts the values a whole number of periods from the mean, so a period is ten standard
    deviations or more. The nodes go round the whole circle, or as far as the integrand matters.
    """
    period = np.maximum(_NODES, 10 * np.sqrt(variance))
    angles = 2j * np.pi / period * np.arange(1, _NODES // 2 + 1)
    values = np.exp(k * (_log_g(rate * np.exp(angles)) - _log_g(rate)) - repeats * angles).real
    return (1 + 2 * values.sum(axis=1) - values[:, -1]) / period[:, 0]


def _rate_with_mean(mean: Floats) -> Floats:
    rate = mean - np.expm1(-mean)  # within 3%, so three Newton steps reach every digit
    for _ in range(3):
        a, reached = _mean(rate)
        rate = rate - rate * (reached - mean) / (rate - a * reached)
    return rate


def _mean(rate: Any) -> tuple[Any, Any]:
    """1/g(rate), and the mean of one point's repeats."""
    a = rate / np.expm1(rate)
    return a, either(
        rate < 0.5, lambda: rate / 2 + polynomial(rate * rate, _BERNOULLI[:8]), lambda: rate - 1 + a
    )


def _cumulant_series(rate: Any, order: int) -> Floats:
    """Row j is cumulant j of one point's repeats, over j!, for j from 0 to ``order``.

    As a function of the tilt t, the mean is rate*exp(t) + a - 1, where a = 1/g(rate*exp(t))
    solves a' = -a*mean. That gives the Taylor coefficients of both in turn.
    """
    a, mean = np.empty((2, order, *rate.shape))
    a[0], mean[0] = _mean(rate)
    series = np.zeros((order + 1, *rate.shape))
    series[1] = mean[0]
    for j in range(1, order):
        a[j] = np.einsum("i...,i...->...", a[:j], mean[j - 1 :: -1]) * (-1 / j)
        mean[j] = rate * (1 / factorial(j)) + a[j]
        series[j + 1] = mean[j] * (1 / (j + 1))
    return series


def _log_g(x: Any) -> Any:
    """log((exp(x) - 1)/x) for real or complex x, with full relative accuracy near 0."""
    return either(
        abs(x) < 1,
        lambda: x / 2 + polynomial(x * x, _LOG_G_SERIES),
        lambda: np.log(np.expm1(x) / x),
    )
