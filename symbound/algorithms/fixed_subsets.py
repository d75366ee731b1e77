"""Averages over subsets that are fixed before the data are seen, as in PRMR02."""

from typing import Any

from symbound import symbols as s
from symbound.algorithms.ensemble import ensemble
from symbound.literature.methods import (
    BalancedSubsets,
    DisjointBlocks,
    FixedSubsets,
    WeightedBlocks,
)
from symbound.symbols import is_integer
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, BagSizes, parameters

__all__ = ["balanced_bagging", "disjoint_bagging", "fixed_bagging", "weighted_bagging"]

_BLOCK = BagSizes(s.p)
_FITS = s.p <= s.m


@constructor
def disjoint_bagging(base: Algorithm, p: Any = None) -> Algorithm:
    """The average of fits on ``floor(m/p)`` disjoint blocks of p points.

    The blocks are fixed before the data are seen.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each block.
    p : int, str or expression, optional
        The number of points in each block, at most m. Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. The uniform replace-one stability of its predictions is ``1/floor(m/p)`` times
        the base's on p points.

    References
    ----------
    PRMR02:thm3.1.

    Examples
    --------
    >>> base = sb.stable("1/sqrt(m)", notion="uniform", of="prediction", perturbation="replace")
    >>> sb.derive(sb.disjoint_bagging(base), B=1)["HRS16:thm2.2"]  # the gap in expectation
    1/(floor(m/p)*sqrt(p))  [if p <= m]
    """
    return ensemble(
        "disjoint_bagging", base, [DisjointBlocks(s.p)], _BLOCK, parameters(p=p), conditions=[_FITS]
    )


@constructor
def balanced_bagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits on subsets of p points, with each point in equally many.

    The subsets are fixed before the data are seen.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each subset.
    p : int, str or expression, optional
        The number of points in each subset, at most m. Symbolic by default.
    T : int, str or expression, optional
        The number of subsets. Each point is in ``T*p/m`` of them, which must be an integer.
        Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. The uniform replace-one stability of its predictions is p/m times the base's
        on p points.

    References
    ----------
    PRMR02:balanced.

    Examples
    --------
    >>> base = sb.stable("1/sqrt(m)", notion="uniform", of="prediction", perturbation="replace")
    >>> sb.derive(sb.balanced_bagging(base), B=1)["HRS16:thm2.2"]  # the gap in expectation
    sqrt(p)/m  [if p <= m and T*p/m is an integer]
    """
    return ensemble(
        "balanced_bagging", base, [BalancedSubsets(s.p, s.T)], _BLOCK, parameters(p=p, T=T),
        conditions=[_FITS, is_integer(s.T * s.p / s.m)],
    )  # fmt: skip


@constructor
def weighted_bagging(base: Algorithm, p: Any = None, max_weight: Any = None) -> Algorithm:
    """Disjoint bagging with each fit times a fixed weight, of size at most ``max_weight``.

    The weights must not be fitted to the sample. They can carry the average outside the base's
    range, so the loss's B and M must hold on the range of the weighted average.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each block.
    p : int, str or expression, optional
        The number of points in each block, at most m. Symbolic by default.
    max_weight : number, str or expression, optional
        The largest absolute weight. The weighted sum is divided by the number of blocks, so weights
        of 1 give the plain average. Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. The uniform replace-one stability of its predictions is
        ``max_weight/floor(m/p)`` times the base's on p points.

    References
    ----------
    PRMR02:weighted.

    Examples
    --------
    >>> base = sb.stable("1/sqrt(m)", notion="uniform", of="prediction", perturbation="replace")
    >>> sb.derive(sb.weighted_bagging(base), B=1)["HRS16:thm2.2"]  # the gap in expectation
    max_weight/(floor(m/p)*sqrt(p))  [if p <= m]
    """
    return ensemble(
        "weighted_bagging", base, [WeightedBlocks(s.p, s.symbol("max_weight"))], _BLOCK,
        parameters(p=p, max_weight=max_weight),
        keeps=(),  # the weights can carry the average outside the base's range
        conditions=[_FITS], vouched=(WeightedBlocks,),
    )  # fmt: skip


@constructor
def fixed_bagging(base: Algorithm, p: Any = None, T: Any = None, overlap: Any = None) -> Algorithm:
    """The average of T fits on any subsets of p points, with no point in more than ``overlap``.

    The subsets are fixed before the data are seen.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each subset.
    p : int, str or expression, optional
        The number of points in each subset, at most m. Symbolic by default.
    T : int, str or expression, optional
        The number of subsets. Symbolic by default.
    overlap : int, str or expression, optional
        The largest number of subsets that hold the same point, from ``T*p/m`` to T. It does not
        count the points that two subsets share. Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. The uniform replace-one stability of its predictions is overlap/T times the
        base's on p points.

    References
    ----------
    PRMR02:any-subsets.

    Examples
    --------
    >>> base = sb.stable("1/sqrt(m)", notion="uniform", of="prediction", perturbation="replace")
    >>> sb.derive(sb.fixed_bagging(base), B=1)["HRS16:thm2.2"]  # the gap in expectation
    overlap/(T*sqrt(p))  [if p <= m, overlap <= T and T*p <= m*overlap]
    """
    most = s.symbol("overlap")
    return ensemble(
        "fixed_bagging", base, [FixedSubsets(s.p, s.T, most)], _BLOCK,
        parameters(p=p, T=T, overlap=overlap),
        conditions=[_FITS, most <= s.T, s.p * s.T <= most * s.m], vouched=(FixedSubsets,),
    )  # fmt: skip
