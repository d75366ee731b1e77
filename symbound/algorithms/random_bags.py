"""Averages over independent random bags. ``T="inf"`` is the exact average over all bags."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import sympy as sp

from symbound import symbols as s
from symbound.algorithms.ensemble import ensemble
from symbound.arguments import read_flag
from symbound.errors import InputError
from symbound.expressions.building import sqrt
from symbound.literature.methods import Leverage, ReducedLeverage
from symbound.theory.constructor import constructor
from symbound.theory.description import Algorithm, BagSizes, Parameter, parameters
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import (
    InfinitelyManyMembers,
    Members,
    PredictionRange,
    RandomBags,
    SeedInfluence,
    Symmetric,
)

__all__ = ["bagging", "bernoulli_bagging", "poisson_bagging", "subbagging"]

m = s.m


@constructor
def bagging(
    base: Algorithm, T: Any = None, *, draws: Any = None, keep_duplicates: bool = False
) -> Algorithm:
    """The average of T fits, each on m points, or ``draws`` points, drawn with replacement.

    A point that is drawn twice counts once, as in EEP05, unless ``keep_duplicates`` is set.
    """
    size = m if draws is None else s.symbol("draws")
    keeps = read_flag(keep_duplicates, "keep_duplicates")
    scheme = "copies" if keeps else "bootstrap" if draws is None else "draws"

    def squared_leverage(points: sp.Expr) -> sp.Expr:
        others = points - 1
        return ((1 + 1 / others) ** size - (1 - 1 / others**2) ** size) / points / 4

    return _resampled(
        "bagging", base, T, RandomBags(size, scheme=scheme),
        BagSizes(size) if keeps else BagSizes(m if draws is None else sp.Min(m, size), every=True),
        _Leverage(squared_leverage, lambda points: points >= 2),
        given=() if draws is None else parameters(draws=draws),
        conditions=[size <= m] if keeps and draws is not None and _needs_at_most_m(base) else [],
        options=["keep_duplicates=True"] * keeps,
    )  # fmt: skip


@constructor
def subbagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits, each on p points drawn without replacement."""
    leverage = _Leverage(
        lambda points: s.p / ((points - 1) * (points - s.p)) / 4, lambda points: s.p < points
    )
    bags = RandomBags(s.p, scheme="subsample")
    return _resampled(
        "subbagging", base, T, bags, BagSizes(s.p), leverage, parameters(p=p), [s.p <= m]
    )


@constructor
def bernoulli_bagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits, on bags that hold each point with independent probability p/m."""
    leverage = _Leverage(lambda points: s.p / (points * (m - s.p)) / 4, lambda _: s.p < m)
    bags, sizes = RandomBags(s.p, scheme="bernoulli"), BagSizes(m, every=True)
    return _resampled(
        "bernoulli_bagging", base, T, bags, sizes, leverage, parameters(p=p), [s.p <= m]
    )


@constructor
def poisson_bagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits, on bags with independent Poisson(p/m) copies of each point."""
    if _needs_at_most_m(base):
        raise InputError(
            f"the constants of {base} hold on at most m points, and a Poisson bag can have more. "
            "Use objective=mean"
        )
    leverage = _Leverage(
        lambda points: (sp.exp(s.p / m) - 1) / points / 4, lambda points: points >= 1
    )
    bags, sizes = RandomBags(s.p, scheme="poisson"), BagSizes(m, every=True)
    return _resampled("poisson_bagging", base, T, bags, sizes, leverage, parameters(p=p))


def _needs_at_most_m(base: Any) -> bool:
    return isinstance(base, Algorithm) and base.needs_at_most_m


class _Leverage(NamedTuple):
    """The square of SBW24's constant (Table 1), and when it is defined, by the number of points."""

    squared: Callable[[sp.Expr], sp.Expr]
    defined: Callable[[sp.Expr], Any]

    def fact(self, kind: type[Leverage | ReducedLeverage], points: sp.Expr) -> Fact:
        return kind(sqrt(self.squared(points)), provided=self.defined(points))


def _resampled(
    name: str,
    base: Algorithm,
    T: Any,
    bags: RandomBags,
    sizes: BagSizes,
    leverage: _Leverage,
    given: tuple[Parameter, ...],
    conditions: Iterable[Any] = (),
    options: Iterable[str] = (),
) -> Algorithm:
    members: list[Fact]
    if str(T).strip().casefold() in ("inf", "infinity", "oo", "∞", r"\infty"):
        out_of_bag = leverage.fact(ReducedLeverage, m - 1)
        members = [InfinitelyManyMembers(), SeedInfluence(1, 0), out_of_bag]
        options = ["T=inf", *options]
    else:
        members, given = [Members(s.T)], given + parameters(T=T)
    return ensemble(
        name, base, [bags, *members, leverage.fact(Leverage, m)], sizes, given,
        keeps=(PredictionRange, Symmetric), conditions=conditions, options=options,
    )  # fmt: skip
