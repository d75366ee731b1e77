"""The learners of the lower limits, with their constants and their gaps in closed form.

Each point has a tag that is uniform on [0, 1], so no two points are equal. What has no closed form
here is Unmeasurable. The tests compare each closed form with an enumeration.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise

from flint import fmpq, fmpq_poly

from symbound.bootstrap.law.exact import counts
from symbound.literature.methods import FixedSubsets, NearestNeighbours
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import (
    Classifier,
    InfinitelyManyMembers,
    Members,
    RandomBags,
    Scheme,
)
from symbound.theory.tags import Index, Notion, Refit
from symbound.worlds.finite_laws import ONE, ZERO, Law, Number, mean, merged, sum_of_draws
from symbound.worlds.learners import HALF, coins
from symbound.worlds.samples import Sequences, Tallies
from symbound.worlds.world import NO_SEED, Learner, Seeds, SolvedLearner, Unmeasurable, World


class Memoriser(SolvedLearner):
    """It predicts ``seen`` at its own points and ``unseen`` elsewhere.

    With ``otherwise = (size, level)``, it predicts that level everywhere once an odd number of
    points is missing from that size. With a ``seed`` of bits, each level is multiplied by a
    monotone ``scale`` of their sum, and added to ``centre``.
    """

    def __init__(
        self, seen: Number, unseen: Number, otherwise: tuple[int, Number] | None = None, *,
        seed: Seeds = NO_SEED, scale: Callable[[int], Number] = lambda ones: ONE,
        centre: Number = ZERO, words: str = "",
    ) -> None:  # fmt: skip
        name = f"one that predicts {seen} at its own points and {unseen} elsewhere"
        if otherwise:
            parity = "even" if otherwise[0] % 2 else "odd"
            name += f", but {otherwise[1]} everywhere on an {parity} number of points"
        super().__init__(name + words, seed=seed)
        self.seen, self.unseen, self.otherwise, self.centre = seen, unseen, otherwise, centre
        ones = sum_of_draws(seed.part, seed.count)
        self.scales = merged((scale(int(count)), chance) for count, chance in ones)

    def levels(self, m: int) -> tuple[Number, Number]:
        if self.otherwise and (m - self.otherwise[0]) % 2:
            return self.otherwise[1], self.otherwise[1]
        return self.seen, self.unseen

    def extremes(self) -> tuple[Number, Number]:
        ends = self.scales[0][0], self.scales[-1][0]
        values = [
            self.centre + x * level for x in ends for level in self.levels(0) + self.levels(1)
        ]
        return min(values), max(values)

    def change(self, m: int, notion: Notion, index: Index, removed: bool) -> Number:
        seen, unseen = self.levels(m)
        if not removed:
            return ZERO if notion is Notion.HYPOTHESIS else abs(unseen - seen)
        still_seen, still_unseen = self.levels(m - 1)
        fresh, lost, kept = unseen - still_unseen, seen - still_unseen, seen - still_seen
        if notion in (Notion.HYPOTHESIS, Notion.POINTWISE):
            return abs(fresh if notion is Notion.HYPOTHESIS else lost)
        if index is Index.MEAN:
            raise Unmeasurable
        return max(abs(fresh), abs(lost), abs(kept) * (m > 1))

    def factors(self) -> Law:
        return self.scales

    def influence(self, m: int) -> Number:
        step = max((b - a for (a, _), (b, _) in pairwise(self.scales)), default=ZERO)
        return step * max(map(abs, self.levels(m) + self.levels(m - 1)))

    def overfit(self, m: int, left_out: bool) -> Law:
        seen, unseen = self.levels(m)
        observed = self.levels(m - 1)[1] if left_out else seen
        return [(x * (unseen - observed), chance) for x, chance in self.scales]


def seed_of_signs(m: int, parts: int, influence: Number, width: Number) -> Memoriser:
    """The risk and both observed errors move in opposite ways with a sum of fair signs."""

    def scale(ones: int) -> Number:
        return max(-width, min(width, influence * (2 * ones - parts))) * HALF

    words = (
        f", times {influence * HALF} of the sum of {parts} fair signs, plus {width * HALF}, and "
        f"clipped to [0, {width}]"
    )
    return Memoriser(
        -1, 1, (m, -1), seed=coins(parts), scale=scale, centre=width * HALF, words=words
    )


def seldom(chance: Number, otherwise: tuple[int, Number] | None = None) -> Memoriser:
    """A memoriser on a rare seed. It is as stable as the seed is rare."""
    words = f", on a seed of chance {chance}, and 0 on any other"
    seed = Seeds([(0, 1 - chance), (1, chance)])
    return Memoriser(0, 1, otherwise, seed=seed, scale=fmpq, words=words)


class RareFailure(SolvedLearner):
    """It predicts 1 only on m points whose tags are all small, which has the given ``chance``.

    If it ``memorises``, it predicts 0 at its own points even then.
    """

    def __init__(self, chance: Number, memorises: bool) -> None:
        where = "at unseen points" if memorises else "everywhere"
        super().__init__(
            f"one that predicts 1 {where} on a whole sample whose tags are all small, which has "
            f"the chance {chance}, or else 0"
        )
        self.chance, self.memorises = chance, memorises

    def is_defined(self, m: int) -> bool:
        return False

    def extremes(self) -> tuple[Number, Number]:
        return ZERO, ONE

    def change(self, m: int, notion: Notion, index: Index, removed: bool) -> Number:
        if notion in (Notion.UNIFORM, Notion.MEAN_SQUARE):
            return ONE
        if notion is Notion.POINTWISE and self.memorises:
            return ZERO if removed else self.chance
        if removed:
            return self.chance
        raise Unmeasurable

    def overfit(self, m: int, left_out: bool) -> Law:
        return [(ZERO, 1 - self.chance), (ONE * (left_out or self.memorises), self.chance)]


class Parity(SolvedLearner):
    """It predicts -1, but if it fires, +1 at the points that are ``marked``, with that chance.

    It fires if the number of marked points is odd, and the fractional part of the sum of their tags
    is below ``share``. At a share of 1, it fires if the number is even. If it ``memorises``, it
    leaves the test point out of that count.
    """

    def __init__(self, marked: Number, share: Number, memorises: bool) -> None:
        rule = "even" if share == 1 else f"odd and their tags sum to less than {share}, modulo 1"
        super().__init__(
            f"one that predicts -1, but +1 at the points that are marked, with chance {marked}, if "
            f"the number of {'other ' * memorises}marked points in the sample is {rule}",
            declared=(Classifier(),),
        )
        self.marked, self.share, self.memorises = marked, share, memorises

    def extremes(self) -> tuple[Number, Number]:
        return -ONE, ONE

    def change(self, m: int, notion: Notion, index: Index, removed: bool) -> Number:
        if notion in (Notion.UNIFORM, Notion.MEAN_SQUARE) and index is Index.WORST:
            return 2 * ONE
        if (
            notion is Notion.HYPOTHESIS
            if removed
            else notion is Notion.POINTWISE and self.memorises
        ):
            return 2 * self.marked**2 * self.share
        raise Unmeasurable

    def chance_of_firing(self, m: int) -> Number:
        excess = (1 - 2 * self.marked) ** m  # of an even number of marked points over an odd one
        return (1 + excess) / 2 if self.share == 1 else self.share * (1 - excess) / 2

    def overfit(self, m: int, left_out: bool) -> Law:
        if not (left_out or self.memorises):
            raise Unmeasurable
        # At the other parity the risk is 0, and each marked point errs with the chance `share`,
        # independently. These polynomials count the errors.
        rest, errs = 1 - self.marked, self.marked * fmpq_poly([1 - self.share, self.share])
        sign = -1 if self.share == 1 else 1
        errors = (((rest + errs) ** m + sign * (rest - errs) ** m) / 2).coeffs()
        law = [(fmpq(-2 * count, m), chance) for count, chance in enumerate(errors)]
        law.append((2 * self.marked, self.chance_of_firing(m)))
        return [*law, (ZERO, 1 - sum(chance for _, chance in law))]


class Memorisers(SolvedLearner):
    """An average of ``members`` memorisers, or of all, on bags of ``size`` points or draws.

    Without a ``scheme`` the bags are fixed: each starts where the last one ended, around a circle.
    """

    def __init__(
        self, inner: Memoriser, scheme: Scheme | None, size: int, members: int | None
    ) -> None:
        super().__init__(
            f"the average of {members or 'infinitely many'} members on "
            f"{f'random bags ({scheme}, of size {size})' if scheme else f'runs of {size} slots'}, "
            f"each of which is {inner.name}",
            reads=Tallies if scheme else Sequences,
        )
        self.inner, self.scheme, self.size, self.members = inner, scheme, size, members

    def is_defined(self, m: int) -> bool:
        return False

    def is_deterministic(self, m: int) -> bool:
        return self.members is None or (not self.scheme and self.inner.is_deterministic(self.size))

    def refits(self, m: int) -> tuple[Refit, ...]:
        return () if self.scheme is Scheme.COPIES else (Refit.SAME_SEED,)

    def base(self, m: int) -> tuple[Learner, int]:
        return self.inner, self.size if self.scheme is Scheme.COPIES else min(self.size, m)

    def facts(self, m: int) -> Iterable[Fact]:
        if self.scheme is None:
            assert self.members
            return [FixedSubsets(self.size, self.members, -(-self.size * self.members // m))]
        members = InfinitelyManyMembers() if self.members is None else Members(self.members)
        return RandomBags(self.size, scheme=self.scheme), members

    def extremes(self) -> tuple[Number, Number]:
        """Those of a member, which an average need not reach."""
        return self.inner.extremes()

    def overfit(self, m: int, left_out: bool) -> Law:
        """A member overfits only at the points that it holds."""
        held = [(self.size, ONE)]
        if self.scheme not in (None, Scheme.SUBSAMPLE):
            held = [(d, fmpq(n, m**self.size)) for d, n in enumerate(counts(m, self.size)) if n]
        member = [
            (gap * fmpq(d, m), v * w)
            for d, v in held
            for gap, w in self.inner.overfit(
                self.size if self.scheme is Scheme.COPIES else d, left_out
            )
        ]
        if self.members is None:
            return [(mean(member), ONE)]
        return [(total / self.members, w) for total, w in sum_of_draws(member, self.members)]


class NearestTag(SolvedLearner):
    """The nearest neighbour by tag. Its world has fair labels and the 0-1 loss."""

    def __init__(self) -> None:
        name = "the nearest neighbour by tag, which takes the bit for the label"
        super().__init__(name, declared=(NearestNeighbours(1), Classifier()))

    def extremes(self) -> tuple[Number, Number]:
        return -ONE, ONE

    def change(self, m: int, notion: Notion, index: Index, removed: bool) -> Number:
        if notion is Notion.POINTWISE:
            return ONE
        if notion is Notion.HYPOTHESIS and removed:
            return fmpq(1, m)
        raise Unmeasurable

    def gap_law(self, world: World, left_out: bool, seed_mean: bool) -> Law:
        """Two points that are each other's neighbours err together. All else is independent.

        Such a pair spans a spacing that is shorter than those beside it, and the m - 1 spacings
        come in a random order.
        """
        if not left_out:
            return [(HALF, ONE)]
        orders = [1]  # of n spacings, by their number of peaks, which is that of the pairs less 1
        for n in range(2, world.m):
            more = enumerate(pairwise([0, *orders, 0][: (n + 3) // 2]))
            orders = [(2 * k + 2) * same + (n - 2 * k) * fewer for k, (fewer, same) in more]
        pair, single = fmpq_poly([HALF, 0, HALF]), fmpq_poly([HALF, HALF])
        errors, singles = fmpq_poly(), single ** (world.m % 2)
        for count in reversed(orders):
            errors, singles = (errors + count * singles) * pair, singles * single**2
        chances = (errors / sum(orders)).coeffs()
        return merged((HALF - fmpq(count, world.m), w) for count, w in enumerate(chances) if w)
