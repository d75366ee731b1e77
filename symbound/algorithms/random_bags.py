"""Averages over independent random bags. ``T="inf"`` is the exact average over all bags."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import sympy as sp

from symbound import symbols as s
from symbound.algorithms.ensemble import ensemble
from symbound.arguments import read_flag
from symbound.errors import InputError
from symbound.expressions.building import sqrt
from symbound.literature.methods import Inclusion, Leverage, ReducedLeverage
from symbound.literature.proved_oob import inclusion_by_draws, inclusion_in_subsample
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, BagSizes, Parameter, parameters
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import (
    Absent,
    InfinitelyManyMembers,
    Members,
    PredictionRange,
    RandomBags,
    SeedInfluence,
    Symmetric,
)
from symbound.theory.formulas.infinite_ensembles import NO_OUT_OF_BAG, is_infinity

__all__ = ["bagging", "bernoulli_bagging", "poisson_bagging", "subbagging"]

m = s.m

_IF_INFINITE = Absent(Inclusion(s.symbol("P")), NO_OUT_OF_BAG)


@constructor
def bagging(
    base: Algorithm, T: Any = None, *, draws: Any = None, keep_duplicates: bool = False
) -> Algorithm:
    """The average of T fits, each on m points, or ``draws`` points, drawn with replacement.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each bag.
    T : int, str or expression, optional
        The number of members, or "inf" for the exact average over all bags. Symbolic by default.
    draws : int, str or expression, optional
        The number of draws for each bag, by default m.
    keep_duplicates : bool, default False
        Whether the base is given every copy of a point. By default a point that is drawn twice
        counts once, as in EEP05.

    Returns
    -------
    Algorithm
        The ensemble. It has a stability from that of its base, and another from the range of the
        base's predictions alone. Classifiers are averaged as votes of -1 and +1.

    References
    ----------
    EEP05:prop4.1, EEP05:prop4.2 and EEP05:prop4.3; symbound:draws and symbound:duplicates for the
    two options; SBW24:cor15, SBW24:thm18 and symbound:oob for any bounded base.

    Examples
    --------
    >>> base = sb.stable("c/m", notion="uniform", of="prediction", perturbation="remove")
    >>> sb.derive(sb.bagging(base), B=1, M=1, W=1)["EEP05:thm15-emp"]
    2*c/m + ((1 + 4*c)/sqrt(2*m) + sqrt(2/T))*sqrt(log(2/delta))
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
        Inclusion(inclusion_by_draws(size), provided=m > 2),
        given=() if draws is None else parameters(draws=draws),
        conditions=[size <= m] if keeps and draws is not None and _needs_at_most_m(base) else [],
        options=["keep_duplicates=True"] * keeps,
    )  # fmt: skip


@constructor
def subbagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits, each on p points drawn without replacement.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each bag.
    p : int, str or expression, optional
        The number of points in each bag, at most m. It is no fraction: for half, write "m/2".
        Symbolic by default.
    T : int, str or expression, optional
        The number of members, or "inf" for the exact average over all bags. Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. It has a stability from that of its base, and another from the range of the
        base's predictions alone. Classifiers are averaged as votes of -1 and +1.

    References
    ----------
    EEP05:prop4.4, EEP05:prop4.5 and PRMR02:random-subsets; SBW24:cor15, SBW24:thm18 and
    symbound:oob for any bounded base.

    Examples
    --------
    >>> sb.derive(sb.subbagging(sb.knn(k=1), p="m/2"))["EEP05:thm9"]
    sqrt(26/(m*delta))  [if floor(m/2) > 1]
    """
    leverage = _Leverage(
        lambda points: s.p / ((points - 1) * (points - s.p)) / 4, lambda points: s.p < points
    )
    bags = RandomBags(s.p, scheme="subsample")
    inclusion = Inclusion(inclusion_in_subsample(s.p), provided=s.p < m - 1)
    return _resampled(
        "subbagging", base, T, bags, BagSizes(s.p), leverage, inclusion, parameters(p=p), [s.p <= m]
    )


@constructor
def bernoulli_bagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits, on bags that hold each point with independent probability p/m.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each bag.
    p : int, str or expression, optional
        The expected size of a bag, not a probability. The bounds need p < m. Symbolic by default.
    T : int, str or expression, optional
        The number of members, or "inf" for the exact average over all bags. Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. Its bounds use only the range of the base's predictions, and are against the
        leave-one-out error with fresh bags, or the out-of-bag error.

    References
    ----------
    SBW24:cor15, SBW24:thm18 and symbound:oob.

    Examples
    --------
    >>> bagged = sb.bernoulli_bagging(sb.arbitrary(width=1), T="inf")
    >>> sb.derive(bagged, B=1, M=1)["EEP05:thm2"]
    sqrt((1 + 3*sqrt(m*p/(m - p)))/(2*m*delta))  [if p < m]
    """
    leverage = _Leverage(lambda points: s.p / (points * (m - s.p)) / 4, lambda _: s.p < m)
    bags, sizes = RandomBags(s.p, scheme="bernoulli"), BagSizes(m, every=True)
    inclusion = Inclusion(s.p / m, provided=s.p < m)
    return _resampled(
        "bernoulli_bagging", base, T, bags, sizes, leverage, inclusion, parameters(p=p), [s.p <= m]
    )


@constructor
def poisson_bagging(base: Algorithm, p: Any = None, T: Any = None) -> Algorithm:
    """The average of T fits, on bags with independent Poisson(p/m) copies of each point.

    Parameters
    ----------
    base : Algorithm
        The learner that is fitted on each bag. A bag can have more than m points, so ``svm``,
        ``svr`` and ``least_squares`` need ``objective="mean"``.
    p : int, str or expression, optional
        The expected size of a bag, counting copies; at most m. Symbolic by default.
    T : int, str or expression, optional
        The number of members, or "inf" for the exact average over all bags. Symbolic by default.

    Returns
    -------
    Algorithm
        The ensemble. Its bounds use only the range of the base's predictions, and are against the
        leave-one-out error with fresh bags, or the out-of-bag error.

    References
    ----------
    SBW24:cor15, SBW24:thm18 and symbound:oob.

    Examples
    --------
    >>> bagged = sb.poisson_bagging(sb.arbitrary(width=1), p="m", T="inf")
    >>> sb.derive(bagged, B=1, M=1)["EEP05:thm2"]
    sqrt((1 + 3*sqrt(m*(e - 1)))/(2*m*delta))
    """
    if _needs_at_most_m(base):
        raise InputError(
            f"the constants of {base} hold on at most `m` points, and a Poisson bag can have "
            "more. Use objective=mean"
        )
    leverage = _Leverage(
        lambda points: (sp.exp(s.p / m) - 1) / points / 4, lambda points: points >= 1
    )
    bags, sizes = RandomBags(s.p, scheme="poisson"), BagSizes(m, every=True)
    inclusion = Inclusion(1 - sp.exp(-s.p / m))
    return _resampled("poisson_bagging", base, T, bags, sizes, leverage, inclusion, parameters(p=p))


def _needs_at_most_m(base: Any) -> bool:
    return isinstance(base, Algorithm) and base.needs_at_most_m


class _Leverage(NamedTuple):
    """How much one point can move the average over all bags: the constant C of SBW24, Table 1.

    Both fields are functions of the number of training points. ``squared`` gives ``C**2``, and
    ``defined`` gives the condition under which that formula holds.
    """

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
    inclusion: Inclusion,
    given: tuple[Parameter, ...],
    conditions: Iterable[Any] = (),
    options: Iterable[str] = (),
) -> Algorithm:
    members: list[Fact]
    if is_infinity(T):
        out_of_bag = leverage.fact(ReducedLeverage, m - 1)
        members = [InfinitelyManyMembers(), SeedInfluence(1, 0), out_of_bag]
        options = ["T=inf", *options]
    else:
        members, given = [Members(s.T), inclusion], given + parameters(T=T)
    return ensemble(
        name, base, [bags, *members, leverage.fact(Leverage, m)], sizes, given,
        keeps=(PredictionRange, Symmetric), conditions=conditions, options=options,
        absent=(_IF_INFINITE,) * is_infinity(T),
    )  # fmt: skip
