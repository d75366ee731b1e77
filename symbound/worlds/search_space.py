"""The worlds that a check visits, simplest first.

Most are listed here, chosen to meet some premise or to make some bound tight. Then come all the
small lookup tables, the large solved worlds, and random tables, from which the search goes on.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import product
from random import Random
from typing import Any

from flint import fmpq

from symbound.theory.facts.properties import Scheme
from symbound.worlds import learners, method_learners, witnesses
from symbound.worlds.ensembles import (
    Bags,
    all_but_one,
    bagged,
    coin_flips,
    designed,
    draws,
    subbagged,
    subsamples,
    two_guessers,
)
from symbound.worlds.finite_laws import ONE, Number, equal_chances
from symbound.worlds.finite_losses import ITSELF, FiniteLoss, absolute, linear, ramp, zero_one
from symbound.worlds.learners import HALF, coins
from symbound.worlds.lookup_learners import BITS, LookupLearner, blank
from symbound.worlds.samples import Sequences
from symbound.worlds.solved_learners import (
    Memoriser,
    Memorisers,
    NearestTag,
    Parity,
    RareFailure,
    seed_of_signs,
    seldom,
)
from symbound.worlds.world import Learner, World

FAIR, SKEWED, RARE = equal_chances(2), (fmpq(3, 4), fmpq(1, 4)), (fmpq(1, 10), fmpq(9, 10))
SIGNS, _NO_BIT = (-1, 1), (ONE,)
_DISTANCE, _FAR, _MISTAKE, _RAMP = absolute((0, 1)), absolute((0, 16)), zero_one(SIGNS), ramp(SIGNS)


@lru_cache(maxsize=2)
def worlds(seed: int, thorough: bool) -> list[tuple[World, LookupLearner | None]]:
    """Each world, with its table if a search may start from it.

    The list is cached, because a world keeps what it has measured.
    """
    random = Random(seed)
    tables = [each.shuffled(random) for each in _blanks() for _ in range(8 if thorough else 1)]
    fixed = [*_listed(), *([*overfitting(costly=True), *_exhaustive(2)] if thorough else [])]
    return [*((world, None) for world in fixed), *((table.world(), table) for table in tables)]


@cache
def _listed() -> list[World]:
    return [
        *_structured(), *_randomised(), *_neighbours(), *_regularised(), *_descents(),
        *_ensembles(), *_out_of_bag(), *_designs(), *overfitting(costly=False), *_exhaustive(1),
        *_solved(), *_solved_ensembles(),
    ]  # fmt: skip


def _structured() -> Iterator[World]:
    for m, chances in product((1, 2, 5, 20), (FAIR, SKEWED, RARE)):
        yield World(learners.constant((1, 1)), chances, m, _MISTAKE)
    for m in (1, 3, 12, 60):
        yield World(learners.size_parity(), FAIR, m)
        yield World(learners.size_parity(step=fmpq(1, 4)), FAIR, m, _DISTANCE)
        yield World(learners.label_parity(fmpq(1, m)), FAIR, m, _DISTANCE)
        yield World(learners.average((0, 1)), SKEWED, m, _DISTANCE)
        yield World(learners.average(SIGNS, HALF), SKEWED, m, _RAMP)
        yield World(learners.average((-1, 1), fmpq(1, 8)), FAIR, m, ramp(SIGNS, HALF))
        yield World(learners.majority(), FAIR, m, _MISTAKE)
        yield World(learners.majority(-1), FAIR, m, _MISTAKE)
        yield World(learners.counter(2, fmpq(1, 4 * m), (fmpq(1, 4), 1)), FAIR, m)
    for m in (2, 8):
        yield World(learners.constant((1, 1, 1, 0)), equal_chances(4), m)
        yield World(learners.constant((1, fmpq(-1, 8))), FAIR, m, ramp((1, 1)))
    for m in (1, 2, 5):
        yield World(learners.memoriser(20), equal_chances(20), m, renamable=True)
        yield World(learners.counter(20, 1, [m] * 20), equal_chances(20), m, renamable=True)
    yield witnesses.fickle_memoriser()
    yield witnesses.seesaw()
    yield World(learners.constant((0, 1)), FAIR, 200)
    yield World(learners.alarm(HALF), FAIR, 200, _DISTANCE)
    yield World(learners.average((0, 1), fmpq(1, 50)), FAIR, 200, _DISTANCE)


def _randomised() -> Iterator[World]:
    for m in (1, 4, 30):
        yield World(learners.size_parity(seed=coins()), FAIR, m)
        yield World(learners.noisy_vote(1, ONE), RARE, m)
        yield World(learners.noisy_vote(12, ONE), FAIR, m)
        yield World(learners.noisy_vote(4, fmpq(1, 8)), FAIR, m, _DISTANCE)
        for truthful in (fmpq(21, 41), fmpq(3, 5), fmpq(9, 10)):
            yield World(learners.randomised_response(truthful), FAIR, m, _DISTANCE)
    yield World(learners.flipped_memoriser(12), equal_chances(12), 4, renamable=True)
    yield witnesses.random_sign()
    yield World(learners.first_point(), FAIR, 3)


def _neighbours() -> Iterator[World]:
    for k, m, points in [
        (1, 2, 2),
        (1, 2, 6),
        (1, 5, 4),
        (2, 5, 3),
        (3, 4, 4),
        (3, 9, 3),
        (5, 12, 3),
    ]:
        labels = [(-1) ** j for j in range(points)]
        yield World(
            learners.nearest_neighbours(k, labels), equal_chances(points), m, zero_one(labels)
        )
    yield witnesses.one_neighbour()
    # These two beat the luck of a fixed predictor, the second in a loss that rewards a mistake.
    labels, chances = [1, -1, 1], (fmpq(1, 5), HALF, fmpq(3, 10))
    yield World(learners.nearest_neighbours(3, labels), chances, 5, zero_one(labels))
    yield World(learners.nearest_neighbours(1, SIGNS), FAIR, 3, absolute((1, -1)))
    for k, m, members in [(1, 3, 1), (1, 3, 2), (1, 4, None), (3, 4, 1)]:
        labels = [1, -1, 1]
        ensemble = bagged(learners.nearest_neighbours(k, labels), draws(), members)
        yield World(ensemble, equal_chances(3), m, ramp(labels), base_loss=zero_one(labels))


def _regularised() -> Iterator[World]:
    loss = absolute(SIGNS)
    for features, weight in [
        ((ONE, ONE), ONE),
        ((HALF, -2 * ONE), 8 * ONE),
        ((ONE, ONE), HALF / 4),
    ]:
        for m in (1, 4, 12):
            yield World(method_learners.tikhonov(features, loss, weight, "mean"), FAIR, m, loss)
            yield World(method_learners.tikhonov(features, loss, weight * m, "sum"), FAIR, m, _RAMP)
        for m, members in [(2, 2), (3, 1)]:
            base = method_learners.tikhonov(features, loss, 4 * weight, "sum")
            yield World(bagged(base, draws(), members), FAIR, m, loss)
    for table in ([(0, 1), (1, 0)], [(0, 2), (2, 0), (1, 1)]):
        for odds, m in [(fmpq(3, 2), 3), (fmpq(21, 20), 4), (fmpq(51, 50), 9)]:
            yield method_learners.gibbs_posterior(table, odds, m)


def _descents() -> Iterator[World]:
    eighth = fmpq(1, 8)
    schedules = [([ONE], 9), ([2 * ONE], 5), ([ONE, HALF], 12), ([eighth] * 4, 4), ([eighth], 4)]
    schedules += [
        ([ONE], 30),
        ([HALF], 30),
        ([eighth] * 2, 8),
        ([eighth] * 3, 5),
        ([eighth] * 7, 2),
    ]
    for landscape, (steps, m) in product(method_learners.LANDSCAPES, schedules):
        yield method_learners.gradient_descent(landscape, steps, m)


_SCHEMES: list[tuple[Bags, int, int | None]] = [
    (subsamples(1), 2, 2), (subsamples(2), 4, 2), (subsamples(2), 5, 1), (subsamples(2), 4, None),
    (draws(), 2, 3), (draws(), 3, 2), (draws(), 4, 1), (draws(), 4, None),
    (draws(2), 3, 1), (draws(2), 5, None), (draws(3), 2, 2),
    (draws(1, True), 3, 2), (draws(2, True), 3, 1), (draws(3, True), 3, None),
    (coin_flips(1), 3, 1), (coin_flips(1), 4, None),
]  # fmt: skip


def _ensembles() -> Iterator[World]:
    bases: list[tuple[Learner, FiniteLoss]] = [
        (learners.counter(2, ONE, (4, 4)), ITSELF),
        (learners.average((0, 1)), _FAR),
        (learners.majority(), _RAMP),
    ]
    for (bags, m, members), (base, loss) in product(_SCHEMES, bases):
        own = _MISTAKE if loss is _RAMP else None
        yield World(bagged(base, bags, members), FAIR, m, loss, base_loss=own)
    for m, members in [(2, 40), (3, 24), (4, 12)]:
        yield World(bagged(learners.average((0, 1)), subsamples(1), members), FAIR, m, _DISTANCE)
    yield World(bagged(learners.memoriser(2), subsamples(1), 1), FAIR, 24)
    yield World(
        bagged(learners.memoriser(8), subsamples(1), 1), equal_chances(8), 3, renamable=True
    )
    yield World(bagged(learners.constant((0, 1)), subsamples(1), 2), SKEWED, 10)
    yield World(bagged(learners.constant((0, 1)), draws(), 1), SKEWED, 5)
    # A loss that is 0 for every reduced fit makes the gap large.
    for bags, share in [(subsamples(2), HALF), (draws(), fmpq(175, 256))]:
        yield World(bagged(learners.size(), bags, None), FAIR, 4, absolute([3 * share] * 2))
    yield from (world() for world in witnesses.SIGN_FLIPPERS.values())
    inner = bagged(learners.average((0, 1)), draws(), 1)
    yield World(bagged(inner, subsamples(2), 1), FAIR, 3, _DISTANCE)
    yield World(bagged(inner, draws(), 1), SKEWED, 2, _DISTANCE)
    for m, p in [(6, 3), (12, 1), (12, 6), (30, 5), (80, 3)]:
        yield World(subbagged(learners.average((0, 1)), p), FAIR, m, _DISTANCE)
        yield World(subbagged(learners.label_parity(), p), FAIR, m, _DISTANCE)
        yield World(subbagged(learners.majority(), p), FAIR, m, _RAMP, base_loss=_MISTAKE)


def _out_of_bag() -> Iterator[World]:
    """Each has members enough, or points enough, to outweigh the points that no member omits."""
    steady = learners.constant((0, fmpq(1, 100)))
    yield World(bagged(steady, coin_flips(1), 6), FAIR, 2, _DISTANCE)
    # The tests of all the points pass together or fail together.
    parity = bagged(learners.label_parity(), all_but_one(fmpq(1, 1000)), 6)
    yield World(parity, FAIR, 3, _DISTANCE)
    # Either member alone has no loss, and their average has, which no convex loss allows.
    peak = FiniteLoss("the distance to 0 or 1", lambda f, z: min(abs(f), abs(1 - f)), (HALF, ONE))
    yield World(two_guessers(30), _NO_BIT, 120, peak)


def overfitting(costly: bool) -> Iterator[World]:
    """Worlds with gaps so large that even the loosest bounds need their stability terms."""
    if costly:
        yield World(
            bagged(learners.memoriser(20), draws(), 50), equal_chances(20), 2, renamable=True
        )
        yield World(learners.memoriser(44), equal_chances(44), 11, renamable=True)
        return
    unseen = fmpq(3, 4) ** 4
    excess = FiniteLoss(f"the excess over {unseen}", lambda f, z: max(f - unseen, 0), (unseen,))
    yield World(
        bagged(learners.memoriser(16), draws(), None), equal_chances(16), 4, excess, renamable=True
    )
    whole = learners.by_point("1 on two points, or else 0", 1, lambda n, z, _: int(n[z] == 2))
    yield World(bagged(whole, draws(), 60), equal_chances(1), 2, absolute([0], cap=HALF))


def _solved() -> Iterator[World]:
    """The learners of the lower limits. Without a bit, a large sample costs nothing."""
    yield World(Memoriser(0, 0), FAIR, 2000, linear(ONE, ONE))
    for m, gap in [(1000, fmpq(1, 64)), (2000, fmpq(1, 4)), (10**6, ONE)]:
        for seen, otherwise in [(0, None), (0, (m, gap / 2)), (gap, (m, 0))]:
            chances = FAIR if gap < 1 else _NO_BIT
            yield World(Memoriser(seen, gap, otherwise), chances, m, linear(ONE, 1 - gap))
    yield World(Memoriser(-1, 0, (1000, -1)), _NO_BIT, 1000, ramp((-1,)))
    for memorises in (False, True):
        for chance in (fmpq(1, 20), fmpq(1, 10**6)):
            yield World(RareFailure(chance, memorises), _NO_BIT, 10**6)
        yield World(RareFailure(fmpq(1, 16), memorises), FAIR, 1000, linear(fmpq(1, 4), ONE))
        for marked, share in [(fmpq(1, 16), ONE), (fmpq(1, 4), fmpq(1, 8))]:
            yield World(Parity(marked, share, memorises), _NO_BIT, 1000, zero_one((-1,)))
    for parts, influence in [(1, HALF), (16, fmpq(1, 16)), (1000, fmpq(1, 1000))]:
        yield World(seed_of_signs(10**6, parts, influence, ONE), _NO_BIT, 10**6)
    for m in (8, 400):
        yield World(NearestTag(), FAIR, m, _MISTAKE)


def _solved_ensembles() -> Iterator[World]:
    """A bootstrap is small, because a theorem about it has a term for each size of bag."""
    low, rare = fmpq(1, 8), fmpq(1, 10**4)
    for scheme, size, m, members in [
        (Scheme.SUBSAMPLE, 500, 1000, 1), (Scheme.SUBSAMPLE, 100, 1000, 10**4),
        (Scheme.SUBSAMPLE, 1000, 2000, None), (None, 500, 1000, 3),
        (Scheme.BOOTSTRAP, 40, 40, 1), (Scheme.BOOTSTRAP, 40, 40, None),
        (Scheme.DRAWS, 40, 200, None), (Scheme.COPIES, 500, 1000, None),
    ]:  # fmt: skip
        yield World(Memorisers(Memoriser(0, low), scheme, size, members), FAIR, m, linear(ONE, ONE))
    for scheme, size, m, members in [
        (Scheme.SUBSAMPLE, 5000, 10**4, 10**4), (None, 5000, 10**4, 2),
        (Scheme.BOOTSTRAP, 40, 40, 32), (Scheme.DRAWS, 40, 40, 2), (Scheme.COPIES, 80, 40, 2),
    ]:  # fmt: skip
        for otherwise in (None, (size, 0)):
            yield World(Memorisers(Memoriser(0, 1, otherwise), scheme, size, members), _NO_BIT, m)
    # Its base is perfectly stable on the largest bag, and not on half of the others.
    for scheme in (Scheme.BOOTSTRAP, Scheme.DRAWS):
        yield World(Memorisers(Memoriser(0, 1, (39, 0)), scheme, 40, None), _NO_BIT, 40)
    # One member that rarely memorises is stable, and needs the term in the number of members.
    for scheme, m in [(Scheme.SUBSAMPLE, 10**4), (Scheme.BOOTSTRAP, 40)]:
        yield World(Memorisers(seldom(rare, (m, 0)), scheme, m, 1), _NO_BIT, m)


_DESIGNS: list[tuple[Sequence[Sequence[int]], int, Sequence[Number]]] = [
    ([(0,)], 3, ()),
    ([(0,), (1,), (2,)], 3, ()),
    ([(0, 1), (2, 3)], 5, ()),
    ([(0, 1), (1, 2), (2, 3), (0, 3)], 4, ()),
    ([(0, 1), (0, 2), (3, 4)], 5, ()),
    ([(0, 1), (2, 3)], 4, (2, -HALF)),
]


def _designs() -> Iterator[World]:
    bases = [
        (learners.average((0, 1)), ITSELF),
        (learners.average((0, 1)), _FAR),
        (learners.randomised_response(fmpq(3, 4)), _DISTANCE),
    ]
    for (subsets, m, weights), (base, loss) in product(_DESIGNS, bases):
        yield World(designed(base, subsets, m, weights), FAIR, m, loss)
    yield World(designed(learners.memoriser(6), [(0, 1)], 2), equal_chances(6), 2)


def _exhaustive(m: int) -> Iterator[World]:
    """Every symmetric learner on two points whose loss is 0 or 1."""
    table = blank(2, range(m - 1, m + 1), partial(World, chances=SKEWED, m=m), levels=BITS)
    return (each.world() for each in table.all_fillings())


def _blanks() -> Iterator[LookupLearner]:
    kinds: list[dict[str, Any]] = [{}, {"reads": Sequences}, {"seed": coins()}]
    for m, chances in [(2, SKEWED), (2, equal_chances(3)), (3, FAIR), (4, RARE)]:
        setting = partial(World, chances=chances, m=m)
        for kind in kinds:
            yield blank(len(chances), range(m - 1, m + 1), setting, **kind)
    for m in (2, 3):
        setting = partial(World, chances=SKEWED, m=m, loss=absolute((HALF, 1)))
        yield blank(2, range(m - 1, m + 1), setting, reads=Sequences, seed=coins())
    for bags, m, members in [*_SCHEMES[:2], *_SCHEMES[3:6], _SCHEMES[8], _SCHEMES[12]]:
        sizes = range(max(len(bag) for bag, _ in bags.law(m)) + 1)
        yield blank(2, sizes, _over(bags, m, members))
        voters = _over(bags, m, members, loss=_RAMP, base_loss=_MISTAKE)
        yield blank(2, sizes, voters, levels=(-ONE, ONE), reads=Sequences)
    yield blank(2, range(3), _over(subsamples(2), 3, 1), seed=coins())


def _over(bags: Bags, m: int, members: int | None, **losses: Any) -> Callable[[Learner], World]:
    return lambda base: World(bagged(base, bags, members), SKEWED, m, **losses)
