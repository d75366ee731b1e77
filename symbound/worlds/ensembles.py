"""Averages of a base learner over random bags, or over subsets that are fixed in advance."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, groupby, product
from math import comb, prod
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from symbound.literature.methods import (
    BalancedSubsets,
    DisjointBlocks,
    FixedSubsets,
    Inclusion,
    Leverage,
    ReducedLeverage,
    WeightedBlocks,
)
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import InfinitelyManyMembers, Members, RandomBags, Scheme
from symbound.theory.tags import Refit
from symbound.worlds.finite_laws import (
    ONE,
    ZERO,
    Law,
    Number,
    equal_chances,
    mean_vector,
    merged,
    sequences,
    to_sympy,
)
from symbound.worlds.learners import guesser
from symbound.worlds.samples import Sample, Sequences, Sorted, Tallies
from symbound.worlds.world import NO_SEED, Fit, Learner, OutOfBagTest, Seeds, cached_on_instance


class Bags(NamedTuple):
    """A way to draw a bag. ``law(m)`` is the law of its slots; ``size(m)`` is as in RandomBags.

    The law treats all slots alike. It has no ``scheme`` if the catalogue has no name for it.
    """

    scheme: Scheme | None
    size: Callable[[int], int]
    law: Callable[[int], Law]


def subsamples(p: int) -> Bags:
    @cache
    def law(m: int) -> Law:
        return [(bag, fmpq(1, comb(m, p))) for bag in combinations(range(m), p)]

    return Bags(Scheme.SUBSAMPLE, lambda m: p, law)


def draws(count: int | None = None, keep_duplicates: bool = False) -> Bags:
    @cache
    def law(m: int) -> Law:
        drawn = sequences(equal_chances(m), count or m)
        return drawn if keep_duplicates else merged((tuple(sorted(set(d))), w) for d, w in drawn)

    scheme = Scheme.COPIES if keep_duplicates else Scheme.DRAWS if count else Scheme.BOOTSTRAP
    return Bags(scheme, lambda m: count or m, law)


def coin_flips(p: int) -> Bags:
    @cache
    def law(m: int) -> Law:
        flips = sequences([1 - fmpq(p, m), fmpq(p, m)], m)
        return [(tuple(i for i in range(m) if kept[i]), w) for kept, w in flips if w]

    return Bags(Scheme.BERNOULLI, lambda m: p, law)


def all_but_one(slip: Number) -> Bags:
    """A bag omits one point, or with the chance ``slip`` two."""

    def law(m: int) -> Law:
        sizes = (m - 1, 1 - slip), (m - 2, slip)
        return [(bag, v * w) for size, v in sizes for bag, w in subsamples(size).law(m)]

    return Bags(None, lambda m: m - 1, law)


def leverage(points: int, one: Number, both: Number) -> sp.Expr | None:
    """SBW24's constant, from the chances that a bag holds one given point, and two."""
    if points < 2 or not 0 < one < 1 or both > one**2:
        return None
    return sp.sqrt(to_sympy((one / (1 - one) + (one**2 - both) / (1 - one) ** 2) / (4 * points)))


def _leverages(m: int, holding: Callable[[int, int], Number]) -> Iterator[Fact]:
    """The leverage of the bags, and that of the bags which leave one point out.

    ``holding(count, spared)`` is the chance that a bag holds ``count`` given points, given that it
    leaves ``spared`` others out.
    """
    for spared, kind in enumerate((Leverage, ReducedLeverage)):
        if m - spared < 2:
            return
        if (value := leverage(m - spared, holding(1, spared), holding(2, spared))) is None:
            return
        yield kind(value)


def _inclusion(m: int, holding: Callable[[int, int], Number]) -> Iterator[Fact]:
    if (
        m > 1
        and holding(1, 0) <= (chance := holding(1, 1))
        and all(holding(count, 1) <= chance**count for count in range(2, m))
    ):
        yield Inclusion(to_sympy(chance))


def _without(law: Law, slots: Iterable[int], bag: Callable[[Any], Any] = lambda bag: bag) -> Law:
    """The law, given that the bag leaves these slots out."""
    left_out = set(slots)
    kept = [(each, chance) for each, chance in law if left_out.isdisjoint(bag(each))]
    total = sum(chance for _, chance in kept)
    return [(each, chance / total) for each, chance in kept]


def _member(base: Learner, sample: Sample, bag: Sequence[int], seed: Any) -> Fit:
    return base.on_sequence(tuple(sample[slot] for slot in bag), seed)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bagged(Learner):
    """An average over random bags. With ``members=None`` it is the exact average over all.

    Each part of its seed is one member's bag, with that member's own seed.
    """

    inner: Learner
    bags: Bags
    members: int | None

    @cached_on_instance
    def member_law(self, m: int) -> Law:
        law = self.bags.law(m)
        return [((bag, r), v * w) for bag, v in law for r, w in self.inner.seeds(len(bag)).law]

    @cached_on_instance
    def seeds(self, m: int) -> Seeds:
        return NO_SEED if self.members is None else Seeds(self.member_law(m), self.members)

    def is_defined(self, m: int) -> bool:
        scheme = self.bags.scheme
        return bool(scheme) and (self.bags.size(m) <= m or scheme in (Scheme.DRAWS, Scheme.COPIES))

    def refits(self, m: int) -> tuple[Refit, ...]:
        can_spare = _without(self.bags.law(m), [0])
        return (Refit.SAME_SEED, Refit.FRESH_BAGS) if can_spare else (Refit.SAME_SEED,)

    def base(self, m: int) -> tuple[Learner, int]:
        return self.inner, max(len(bag) for bag, _ in self.bags.law(m))

    @cached_on_instance
    def facts(self, m: int) -> list[Fact]:
        def holding(count: int, spared: int) -> Number:
            law = _without(self.bags.law(m), range(m - spared, m))
            return sum((w for bag, w in law if set(range(count)) <= set(bag)), ZERO)

        members: list[Fact] = [InfinitelyManyMembers()]
        if self.members is not None:
            members = [Members(self.members), *_inclusion(m, holding)]
        if self.bags.scheme is None:
            return members
        bags = RandomBags(self.bags.size(m), scheme=self.bags.scheme)
        return [bags, *members, *_leverages(m, holding)]

    def out_of_bag(self, sample: Sample, m: int) -> Law:
        if self.members is None:
            return super().out_of_bag(sample, m)

        def tests(seed: Any) -> Iterator[OutOfBagTest]:
            fits = [(bag, _member(self.inner, sample, bag, own)) for bag, own in seed]
            for slot, point in enumerate(sample):
                rest = [fit for bag, fit in fits if slot not in bag]
                yield point, fmpq(1, m), _average(rest) if rest else None

        return [((self.rule(sample, r), list(tests(r))), w) for r, w in self.seeds(m).law]

    def runs(self, sample: Sample, m: int, refit: Refit | None) -> Law:
        if refit is not Refit.FRESH_BAGS:
            return super().runs(sample, m, refit)
        law = _without(self.member_law(m), [sample.index(None)], bag=lambda member: member[0])
        fits = merged((_member(self.inner, sample, *member), w) for member, w in law)
        if self.members is None:
            return [(mean_vector(fits), ONE)]
        return [(_average(drawn), w) for drawn, w in Seeds(fits, self.members).law]


def _average(fits: Sequence[Fit]) -> Fit:
    return mean_vector([(fit, fmpq(len(list(same)), len(fits))) for fit, same in groupby(fits)])


def bagged(base: Learner, bags: Bags, members: int | None) -> Bagged:
    def rule(sample: Sample, seed: Any) -> Fit:
        if members is None:
            law = ensemble.member_law(len(sample))
        else:
            law = [(member, fmpq(len(list(same)), members)) for member, same in groupby(seed)]
        return mean_vector([(_member(base, sample, *member), share) for member, share in law])

    size = "m" if bags.scheme is Scheme.BOOTSTRAP else bags.size(0)
    kind = f"{bags.scheme}, of size {size}" if bags.scheme else "of all points but one or two"
    ensemble = Bagged(
        f"the average of {members or 'infinitely many'} members on random bags ({kind}), each of "
        f"which is {base.name}",
        base.points, rule, Sorted if base.reads.symmetric else Sequences,
        inner=base, bags=bags, members=members,
    )  # fmt: skip
    return ensemble


@dataclass(frozen=True, eq=False, kw_only=True)
class _OnSubsamples(Learner):
    inner: Learner
    p: int

    def is_defined(self, m: int) -> bool:
        return self.p <= m

    def base(self, m: int) -> tuple[Learner, int]:
        return self.inner, self.p

    def holding(self, m: int, count: int, spared: int) -> Number:
        return fmpq(comb(self.p, count), comb(m - spared, count))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Subbagged(_OnSubsamples):
    def refits(self, m: int) -> tuple[Refit, ...]:
        return Refit.SAME_SEED, Refit.FRESH_BAGS

    @cached_on_instance
    def facts(self, m: int) -> list[Fact]:
        bags = RandomBags(self.p, scheme=Scheme.SUBSAMPLE)
        return [bags, InfinitelyManyMembers(), *_leverages(m, partial(self.holding, m))]

    def runs(self, sample: Sample, m: int, refit: Refit | None) -> Law:
        counts = (*sample, m - sum(sample) if refit is Refit.SAME_SEED else 0)  # and empty slots
        total, law = comb(sum(counts), self.p), []
        for drawn in product(*(range(min(count, self.p) + 1) for count in counts)):
            if sum(drawn) == self.p:
                law.append(
                    (self._mean_fit(drawn[:-1]), fmpq(prod(map(comb, counts, drawn)), total))
                )
        return [(mean_vector(law), ONE)]

    @cached_on_instance
    def _mean_fit(self, tally: Sample) -> Fit:
        return mean_vector(self.inner.runs(tally, self.p, None))


def subbagged(base: Learner, p: int) -> Learner:
    """``bagged(base, subsamples(p), None)`` by the hypergeometric law, for a large sample.

    It reads tallies, and cannot itself be a base learner.
    """
    name = f"the average over all subsets of {p} points of {base.name}"
    return _Subbagged(name, base.points, base.rule, Tallies, inner=base, p=p)


@dataclass(frozen=True, eq=False, kw_only=True)
class _TwoGuessers(_OnSubsamples):
    def facts(self, m: int) -> list[Fact]:
        return [Members(2), *_inclusion(m, partial(self.holding, m))]

    def out_of_bag(self, sample: Sample, m: int) -> Law:
        """Only the number of points that the two bags share matters, and it is hypergeometric."""
        p, law = self.p, []
        for (seed, chance), shared in product(self.seed.law, range(max(2 * p - m, 0), p + 1)):
            fits = [self.inner.on_sequence((), own) for own in seed]
            both = _average(fits)
            counts = (None, shared), (both, m - 2 * p + shared), *((f, p - shared) for f in fits)
            tests = [(0, fmpq(count, m), fit) for fit, count in counts]
            ways = comb(p, shared) * comb(m - p, p - shared)
            law.append(((both, tests), chance * fmpq(ways, comb(m, p))))
        return law


def two_guessers(p: int) -> Learner:
    """``bagged(guesser(), subsamples(p), 2)``, for a large sample. Its seed leaves the bags out."""
    base = guesser()
    return _TwoGuessers(
        f"the average of 2 members on random subsets of {p} points, each of which is {base.name}",
        1, lambda sample, seed: _average([base.on_sequence((), own) for own in seed]),
        seed=Seeds(base.seed.law, 2), inner=base, p=p,
    )  # fmt: skip


@dataclass(frozen=True, eq=False, kw_only=True)
class _Designed(Learner):
    inner: Learner
    p: int

    def is_defined(self, m: int) -> bool:
        return False

    def refits(self, m: int) -> tuple[Refit, ...]:
        return (Refit.SAME_SEED,)

    def base(self, m: int) -> tuple[Learner, int]:
        return self.inner, self.p


def designed(
    base: Learner, subsets: Sequence[Sequence[int]], m: int, weights: Sequence[Number] = ()
) -> Learner:
    """The average over fixed subsets of equal size. Its facts are read off the subsets."""
    count, p = len(subsets), len(subsets[0])
    shares = [ONE * weight / count for weight in weights or [1] * count]

    def rule(sample: Sample, seed: Any) -> Fit:
        fits = [_member(base, sample, *member) for member in zip(subsets, seed, strict=True)]
        return mean_vector(list(zip(fits, shares, strict=True)))

    uses = Counter(slot for subset in subsets for slot in subset)
    most = max(uses.values())
    facts: list[Fact] = [] if weights else [FixedSubsets(p, count, most)]
    if most == 1 and count == m // p:
        facts.append(WeightedBlocks(p, to_sympy(max(map(abs, weights or [1])))))
        facts += [] if weights else [DisjointBlocks(p)]
    if not weights and most * m == count * p:
        facts.append(BalancedSubsets(p, count))
    weighted = f", with the weights {', '.join(map(str, weights))}," if weights else ""
    return _Designed(
        f"the average over the slots {subsets}{weighted} of {base.name}",
        base.points, rule, Sequences,
        Seeds(base.seeds(p).law, count, ordered=True), tuple(facts), inner=base, p=p,
    )  # fmt: skip
