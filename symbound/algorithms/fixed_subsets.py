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
from symbound.theory.constructor import constructor
from symbound.theory.description import Algorithm, BagSizes, parameters

__all__ = ["balanced_bagging", "disjoint_bagging", "fixed_bagging", "weighted_bagging"]

_BLOCK = BagSizes(s.p)
_FITS = s.p <= s.m


@constructor
def disjoint_bagging(base: Algorithm, p: Any = None) -> Algorithm:
    """The average of fits on ``floor(m/p)`` disjoint blocks of p points."""
    return ensemble(
        "disjoint_bagging", base, [DisjointBlocks(s.p)], _BLOCK, parameters(p=p), conditions=[_FITS]
    )


@constructor
def balanced_bagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits on subsets of p points, with each point in equally many."""
    return ensemble(
        "balanced_bagging", base, [BalancedSubsets(s.p, s.T)], _BLOCK, parameters(p=p, T=T),
        conditions=[_FITS, is_integer(s.T * s.p / s.m)],
    )  # fmt: skip


@constructor
def weighted_bagging(base: Algorithm, p: Any = None, max_weight: Any = None) -> Algorithm:
    """Disjoint bagging with each fit times a fixed weight, of size at most ``max_weight``."""
    return ensemble(
        "weighted_bagging", base, [WeightedBlocks(s.p, s.symbol("max_weight"))], _BLOCK,
        parameters(p=p, max_weight=max_weight),
        keeps=(),  # the weights can carry the average outside the base's range
        conditions=[_FITS], vouched=(WeightedBlocks,),
    )  # fmt: skip


@constructor
def fixed_bagging(base: Algorithm, p: Any = None, T: Any = None, overlap: Any = None) -> Algorithm:
    """The average of T fits on any subsets of p points, with no point in more than ``overlap``."""
    most = s.symbol("overlap")
    return ensemble(
        "fixed_bagging", base, [FixedSubsets(s.p, s.T, most)], _BLOCK,
        parameters(p=p, T=T, overlap=overlap),
        conditions=[_FITS, most <= s.T, s.p * s.T <= most * s.m], vouched=(FixedSubsets,),
    )  # fmt: skip
