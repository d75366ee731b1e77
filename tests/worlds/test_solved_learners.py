"""Each closed form, against an enumeration of a rule that is written out again here."""

from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import accumulate, combinations, permutations, product
from math import prod
from typing import NamedTuple

import pytest
import sympy as sp
from flint import fmpq

import symbound as sb
from symbound.literature.methods import FixedSubsets
from symbound.literature.patterns import hypothesis, pointwise
from symbound.theory.facts.properties import PredictionRange, Scheme, SecondRemoval, SeedInfluence
from symbound.theory.tags import Error, Refit
from symbound.worlds import learners
from symbound.worlds.ensembles import designed
from symbound.worlds.finite_laws import ONE, equal_chances, to_sympy
from symbound.worlds.finite_losses import linear, zero_one
from symbound.worlds.gaps import gap_law
from symbound.worlds.measured_facts import facts_of, stability_kinds
from symbound.worlds.solved_learners import (
    Memoriser,
    Memorisers,
    NearestTag,
    Parity,
    RareFailure,
    seed_of_signs,
    seldom,
)
from symbound.worlds.stabilities import stability
from symbound.worlds.world import NO_SEED, Seeds, Unmeasurable, World

HALF, THIRD = fmpq(1, 2), fmpq(1, 3)
BIT, SURE = (fmpq(1, 4), fmpq(3, 4)), [(0, ONE)]
BITS, LOSS = list(enumerate(BIT)), linear(fmpq(3, 2), fmpq(1, 5))


def tuples(law, count):
    for drawn in product(law, repeat=count):
        yield tuple(value for value, _ in drawn), prod((w for _, w in drawn), start=ONE)


def totalled(law):
    totals = Counter()
    for value, chance in law:
        totals[value] += chance
    return {value: chance for value, chance in totals.items() if chance}


class Listed(NamedTuple):
    """A point is (name, kind). No name is drawn twice, as no uniform tag is, so all is exact."""

    m: int
    kinds: list
    seeds: list
    loss: object  # of the sample with None in an empty slot, the seed, and a point

    def samples(self):
        return [(tuple(enumerate(kinds)), w) for kinds, w in tuples(self.kinds, self.m)]

    def named(self, name):
        return [((name, kind), w) for kind, w in self.kinds]

    def gaps(self, left_out, seed_mean):
        for sample, chance in self.samples():
            seen = [put(sample, i, None) if left_out else sample for i in range(self.m)]
            gaps = [
                (
                    sum(v * self.loss(sample, seed, z) for z, v in self.named("fresh"))
                    - ONE * sum(map(self.loss, seen, [seed] * self.m, sample)) / self.m,
                    w,
                )
                for seed, w in self.seeds
            ]
            for gap, w in [(sum(x * w for x, w in gaps), 1)] if seed_mean else gaps:
                yield gap, chance * w

    def stability(self, kind):
        """The rules that come here are symmetric, so it is enough to perturb the first slot."""
        power, changes = 2 if kind.notion == "mean_square" else 1, []
        news = [(None, ONE)] if kind.perturbation == "remove" else self.named("new")
        for (sample, u), (new, v) in product(self.samples(), news):
            points = [(sample[0], ONE)] if kind.notion == "pointwise" else self.named("fresh")
            if kind.notion in ("uniform", "mean_square"):
                points += [(z, 0) for z in (*sample, new) if z]
            for z, w in points:
                other = put(sample, 0, new)
                moves = [
                    (self.loss(sample, r, z) - self.loss(other, r, z), x) for r, x in self.seeds
                ]
                moves = [(sum(a * x for a, x in moves), ONE)] if kind.seed == "mean" else moves
                changes.append((sum(abs(a) ** power * x for a, x in moves), u * v * w))
        if kind.notion in ("hypothesis", "pointwise"):
            return to_sympy(sum(size * chance for size, chance in changes))
        return to_sympy(max(size for size, _ in changes)) ** sp.Rational(1, power)


def put(sample, slot, point):
    return (*sample[:slot], point, *sample[slot + 1 :])


def kept(sample):
    return [z for z in sample if z]


def with_bits(m, predict, seeds=SURE):
    return Listed(m, BITS, seeds, lambda d, r, z: LOSS.value(predict(kept(d), r, z), z[1]))


def memorisers(m):
    def signs(d, r, z):
        lean = max(-HALF, min(HALF, fmpq(2, 5) * sum(r) / 2))
        return HALF + (lean if len(d) == m and z not in d else -lean)

    def fickle(d, r, z):
        return r * (len(d) == m and z not in d)

    rare = [(0, 1 - THIRD), (1, THIRD)]
    for learner, *rule in [
        (Memoriser(0, 0), lambda d, r, z: 0),
        (Memoriser(0, THIRD), lambda d, r, z: THIRD * (z not in d)),
        (Memoriser(0, 1, (m, HALF)), lambda d, r, z: int(z not in d) if len(d) == m else HALF),
        (Memoriser(2, 2, (m, 0)), lambda d, r, z: 2 * (len(d) == m)),
        (Memoriser(3, 1, (m, 0)), lambda d, r, z: (3 if z in d else 1) * (len(d) == m)),
        (seed_of_signs(m, 3, fmpq(2, 5), ONE), signs, list(tuples([(-1, HALF), (1, HALF)], 3))),
        (seldom(THIRD, (m, 0)), fickle, rare),
    ]:
        yield World(learner, BIT, m, LOSS), with_bits(m, *rule)


def rare_failure(m, memorises):
    def loss(d, r, z):
        fails = all(each and each[1] == "small" for each in d)
        return 5 * (fails and not (memorises and z in d))

    world = World(RareFailure(THIRD**m, memorises), (ONE,), m, linear(5 * ONE))
    return world, Listed(m, [("small", THIRD), ("large", 1 - THIRD)], SURE, loss)


def parity(m, tags, memorises):
    """Finitely many tags are exact, if they are coprime to each odd number below m."""

    def loss(d, r, z):
        marks = [x[1] for x in kept(d) if x[1] is not None and not (memorises and x == z)]
        fires = len(marks) % 2 == 0 if tags == 1 else len(marks) % 2 and sum(marks) % tags == 0
        return int(z[1] is not None and fires)

    marked = fmpq(2, 7)
    kinds = [(None, 1 - marked), *((tag, marked / tags) for tag in range(tags))]
    world = World(Parity(marked, fmpq(1, tags), memorises), (ONE,), m, zero_one((-1,)))
    return world, Listed(m, kinds, SURE, loss)


PAIRS = [
    *memorisers(1), *memorisers(2), *memorisers(3),
    *(rare_failure(m, memorises) for m in (1, 3) for memorises in (False, True)),
    *(parity(*at, how) for at in [(1, 2), (3, 3), (4, 2), (3, 1), (4, 1)] for how in (False, True)),
]  # fmt: skip


def laws_that_agree(world, listed):
    count = 0
    for (error, refit), seed_mean in product(
        [(Error.EMP, None), (Error.LOO, Refit.SAME_SEED)], {False, not world.is_deterministic}
    ):
        with suppress(Unmeasurable):
            law = gap_law(world, error, refit, seed_mean)
            assert law == sorted(totalled(listed.gaps(refit, seed_mean)).items())
            count += 1
    return count


def kinds_of(world):
    return stability_kinds(world.is_deterministic, world.refits, world.loss.description)


@pytest.mark.parametrize(("world", "listed"), PAIRS)
def test_the_gap_and_the_stabilities_are_those_of_the_rule(world, listed):
    assert laws_that_agree(world, listed) >= 1
    measured = 0
    for kind in (each for each in kinds_of(world) if each.of == "loss" and each.index == "worst"):
        with suppress(Unmeasurable):
            assert stability(world, kind) == listed.stability(kind), kind
            measured += 1
    assert measured >= 5


@cache
def bags(scheme, size, m):
    drawn = list(tuples([(slot, fmpq(1, m)) for slot in range(m)], size))
    if scheme is Scheme.SUBSAMPLE:
        subsets = list(combinations(range(m), size))
        return [(each, fmpq(1, len(subsets))) for each in subsets]
    merge = tuple if scheme is Scheme.COPIES else frozenset
    return list(totalled((merge(sorted(each)), w) for each, w in drawn).items())


@pytest.mark.parametrize("base", ["plain", "fickle", "rare"])
@pytest.mark.parametrize(
    ("scheme", "size", "members"),
    [
        (Scheme.SUBSAMPLE, 2, 2), (Scheme.SUBSAMPLE, 2, None), (None, 2, 2),
        (Scheme.BOOTSTRAP, 3, 2), (Scheme.BOOTSTRAP, 3, None), (Scheme.DRAWS, 2, 1),
        (Scheme.DRAWS, 4, 1), (Scheme.COPIES, 2, 2), (Scheme.COPIES, 4, None),
    ],
)  # fmt: skip
def test_the_gap_of_an_ensemble_is_that_of_its_members(scheme, size, members, base):
    m, own = 3, [(0, 1 - THIRD), (1, THIRD)] if base == "rare" else [(1, ONE)]
    inner = {"plain": Memoriser(0, 1), "fickle": Memoriser(0, 1, (size, 0))}.get(base)
    inner = inner or seldom(THIRD, (size, 0))

    def member(d, bag, r, z):
        held = kept(d[slot] for slot in bag)
        return r * (z not in held and (base == "plain" or (size - len(held)) % 2 == 0))

    def loss(d, seed, z):
        shares = [(each, fmpq(1, members)) for each in seed] if members else one
        return LOSS.value(sum(w * member(d, *each, z) for each, w in shares), z[1])

    if scheme:
        one = [((bag, r), v * w) for bag, v in bags(scheme, size, m) for r, w in own]
        seeds = list(tuples(one, members or 0))
    else:
        seeds = [(tuple(zip([(0, 1), (2, 0)], r, strict=True)), w) for r, w in tuples(own, 2)]
    world = World(Memorisers(inner, scheme, size, members), BIT, m, LOSS)
    assert laws_that_agree(world, Listed(m, BITS, seeds, loss)) >= 1 + (scheme is not Scheme.COPIES)
    assert world.is_deterministic == (len(seeds) == 1)
    assert world.base.m == max(len(bag) for bag, _ in bags(scheme or Scheme.SUBSAMPLE, size, m))


@pytest.mark.parametrize(("size", "members", "m"), [(2, 2, 3), (2, 3, 6), (1, 2, 5), (3, 5, 4)])
def test_runs_of_slots_overlap_as_they_are_said_to(size, members, m):
    runs = [[(t * size + i) % m for i in range(size)] for t in range(members)]
    listed = World(designed(learners.memoriser(2), runs, m), equal_chances(2), m)
    solved = World(Memorisers(Memoriser(0, 1), None, size, members), (ONE,), m)
    assert facts_of(solved, FixedSubsets) == facts_of(listed, FixedSubsets) != []


@pytest.mark.parametrize(
    ("solved", "seed", "rule"),
    [
        (Memoriser(0, 1), NO_SEED, lambda odd, seen, r: int(not seen)),
        (Memoriser(0, 1, (3, HALF)), NO_SEED, lambda odd, seen, r: int(not seen) if odd else HALF),
        (Memoriser(0, 1, (2, 3)), NO_SEED, lambda odd, seen, r: 3 if odd else int(not seen)),
        (seldom(THIRD), Seeds([(0, 1 - THIRD), (1, THIRD)]), lambda _, seen, r: r[0] * (not seen)),
        (
            seed_of_signs(3, 2, THIRD, ONE), learners.coins(2),
            lambda odd, seen, r: HALF + THIRD * (sum(r) - 1) * (1 if odd and not seen else -1),
        ),
    ],
)  # fmt: skip
def test_a_memoriser_has_the_constants_of_an_ordinary_world_with_many_tags(solved, seed, rule):
    m, tags, loss = 3, 20, linear(2 * ONE)
    learner = learners.by_point("listed", tags, lambda n, z, r: rule(sum(n) % 2, n[z], r), seed)
    listed = World(learner, equal_chances(tags), m, loss, renamable=True)
    world = World(solved, (ONE,), m, loss)
    for fact in (sb.BoundedLoss, sb.Lipschitz, PredictionRange, SeedInfluence, SecondRemoval):
        assert facts_of(world, fact) == facts_of(listed, fact) != []
    # A mean differs only if the test point is among the other m points.
    collision = sp.Rational(m, tags) * facts_of(world, sb.BoundedLoss)[0].largest
    at_every_seed = stability_kinds(True, (Refit.RETRAINED,), loss.description)
    for kind in (*kinds_of(world), *at_every_seed):
        with suppress(Unmeasurable):
            error = abs(stability(world, kind) - stability(listed, kind))
            assert error <= (collision if kind.notion in ("hypothesis", "pointwise") else 0), kind


def on_a_line(count):
    """Sorted points with labels. Only the order of the spacings matters, and any is as likely."""
    for spacings in permutations(range(1, count)):
        for labels in product((0, 1), repeat=count):
            yield list(zip([0, *accumulate(spacings)], labels, strict=True))


def errs(sample, z):
    return min(sample, key=lambda each: abs(each[0] - z[0]))[1] != z[1]


@pytest.mark.parametrize("m", [2, 3, 4, 5, 6])
def test_the_nearest_neighbour_has_the_errors_of_points_on_a_line(m):
    counts = Counter(sum(errs({*d} - {z}, z) for z in d) for d in on_a_line(m))
    law = sorted((HALF - fmpq(n, m), fmpq(ways, counts.total())) for n, ways in counts.items())
    world = World(NearestTag(), equal_chances(2), m, zero_one((-1, 1)))
    assert gap_law(world, Error.LOO, Refit.RETRAINED, False) == law


def test_the_nearest_neighbour_has_the_stabilities_of_points_on_a_line():
    m, moved, own = 4, [], []
    for d in on_a_line(m + 1):
        for z, other in permutations(d, 2):
            moved.append(errs({*d} - {z}, z) != errs({*d} - {z, other}, z))
            own.append(errs({*d} - {other}, z) != errs({*d} - {z}, z))
    world = World(NearestTag(), equal_chances(2), m, zero_one((-1, 1)))
    for pattern, changes in [(hypothesis, moved), (pointwise, own)]:
        kind = pattern(0, loss=world.loss.description)
        assert stability(world, kind) == sp.Rational(sum(changes), len(changes))
