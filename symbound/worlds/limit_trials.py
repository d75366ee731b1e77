"""The check of a lower limit, which says that some learner has the premises and so large a gap.

That is a claim for all constants. So the constants are chosen first, and the learner that the entry
names is built for them, without a look at the entry's formula. Its premises and its gap are then
measured like those of any world.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product
from random import Random
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from symbound.expressions import BinomialLimit
from symbound.literature import proved_limits
from symbound.literature.methods import Family, Leverage, ReducedLeverage
from symbound.symbols import STABILITIES, symbol
from symbound.theory.facts.claims import GapLimit
from symbound.theory.facts.fact import Base, Premise, as_stated, pattern_of
from symbound.theory.facts.properties import Classifier, Scheme
from symbound.theory.facts.stability import Stability
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import Error, Guarantee, Predictor, Refit
from symbound.worlds import learners
from symbound.worlds.comparisons import Comparison
from symbound.worlds.ensembles import bagged, designed, subsamples
from symbound.worlds.finite_laws import ONE, ZERO, Number, mean, to_sympy, upper_quantile
from symbound.worlds.finite_losses import linear, ramp, zero_one
from symbound.worlds.gaps import gap_law
from symbound.worlds.measured_facts import facts_of, stability_kinds
from symbound.worlds.premises import UPPER_BOUNDS, matches
from symbound.worlds.solved_learners import (
    Memoriser,
    Memorisers,
    Parity,
    RareFailure,
    seed_of_signs,
)
from symbound.worlds.stabilities import stability
from symbound.worlds.valuation import Valuation
from symbound.worlds.world import Learner, Unmeasurable, World

# A limit is a supremum, which a learner may only approach: it gets within this share of it.
_SHORTFALL = fmpq(1, 10**9)


class Constants(NamedTuple):
    """What the premises allow. ``stability`` stands for each one that they name, at every size."""

    m: int
    delta: Number
    stability: Number
    M: Number = ONE
    B: Number = ONE
    p: int = 1
    T: int = 1
    rho: Number = ZERO

    def valuation(self) -> Valuation:
        values = {symbol(name): to_sympy(value) for name, value in self._asdict().items()}
        constant = values.pop(symbol("stability"))
        return Valuation(values, dict.fromkeys(STABILITIES.values(), lambda size: constant))


@cache
def constants(seed: int, thorough: bool) -> list[Constants]:
    """A few where the limits are closest, and then random ones, extremes included."""
    random = Random(seed)

    def drawn() -> Constants:
        m, largest = random.choice((1, 2, 3, 4, 7, 20, 51, 200)), random.choice((1, 1, 3)) * ONE
        shares = ZERO, fmpq(1, 100 * m), fmpq(1, m), fmpq(1, 20), fmpq(1, 3), ONE, 2 * ONE
        return Constants(
            m, fmpq(random.choice((900_000, 499_000, 300_000, 50_000, 1000, 1)), 10**6),
            largest * random.choice(shares), largest, random.choice((ONE, fmpq(5, 2))),
            random.choice((1, m // 2 or 1, m)), random.choice((1, 2, 3, 10, 101)),
            largest * random.choice(shares),
        )  # fmt: skip

    return [
        Constants(3, fmpq(1, 20), fmpq(1, 10), rho=fmpq(1, 10)),
        Constants(2000, fmpq(3, 10), fmpq(1, 200), p=200, T=2000, rho=fmpq(1, 500)),
        *(drawn() for _ in range(320 if thorough else 40)),
    ]


# --- The learners that the entries name ---


@cache
def _unlucky_bit(m: int, delta: Number) -> Number:
    """Nearly the largest mean for which at most half of m bits are 1, with a chance above delta."""
    low, _ = Valuation({}).enclosure(BinomialLimit(m // 2, m, to_sympy(delta)))
    return fmpq(int(low * _steps(m) - 1e-6), _steps(m))


def _steps(m: int) -> int:
    """A power of 2, which keeps the exact laws cheap. It is fine enough beside 1/m."""
    return 2 ** (m.bit_length() + 5)


def _with_luck(learner: Learner, at: Constants, used: Number, slope: Number = ONE) -> World:
    """A bit takes the rest of the loss's range, of which the learner has ``used`` a part."""
    bit = _unlucky_bit(at.m, at.delta)
    return World(learner, (1 - bit, bit), at.m, linear(slope, at.M - used))


def _fixed(at: Constants) -> Iterator[World]:
    yield (solved := _with_luck(Memoriser(0, 0), at, ZERO, slope=ZERO))
    if at.m == 3 and at.M == 1:  # small enough to list it as a classifier, and as an ensemble
        one = learners.constant((1, 1))
        yield replace(solved, learner=one, loss=zero_one((1, -1)))
        yield replace(solved, learner=one, loss=ramp((1, -1)))
        yield replace(solved, learner=designed(one, [(0, 1)], at.m))
        for members in (2, None):
            yield replace(solved, learner=bagged(one, subsamples(1), members))


def _mean_gap(at: Constants) -> Iterator[World]:
    yield World(Memoriser(0, at.stability), (ONE,), at.m)


def _memoriser(at: Constants) -> Iterator[World]:
    gap = min(at.M, at.stability)
    yield _with_luck(Memoriser(0, gap), at, gap)


def _halfway_memoriser(at: Constants) -> Iterator[World]:
    gap = min(at.M, 2 * at.stability)
    yield _with_luck(Memoriser(0, gap, (at.m, gap / 2)), at, gap)


def _counter(at: Constants) -> Iterator[World]:
    gap = min(at.M, at.stability)
    yield _with_luck(Memoriser(gap, gap, (at.m, 0)), at, gap)


def _rare(memorises: bool, at: Constants) -> Iterator[World]:
    chance = at.delta * (1 + _SHORTFALL / 2)
    loss = linear(min(at.M, at.stability / chance))
    yield World(RareFailure(chance, memorises), (ONE,), at.m, loss)


def _parity(memorises: bool, at: Constants) -> Iterator[World]:
    """As many points are marked as leave the chance of firing above delta."""
    steps = _steps(at.m)

    def marking(count: int) -> Parity:
        marked = fmpq(count, steps)
        share = min(ONE, at.stability / (at.M * marked**2))
        return Parity(marked, fmpq((share * 2**24).floor(), 2**24), memorises)

    count = bisect_left(
        range(1, steps // 2 + 1), True, key=lambda n: marking(n).chance_of_firing(at.m) <= at.delta
    )
    loss = zero_one((-1,)) if at.M == 1 else linear(at.M / 2, lowest=-ONE)
    yield World(marking(count) if count else Parity(ZERO, ZERO, memorises), (ONE,), at.m, loss)


def _signs(at: Constants) -> Iterator[World]:
    yield World(seed_of_signs(at.m, at.T, at.rho, at.M), (ONE,), at.m)


def _subbagged(at: Constants) -> Iterator[World]:
    height = min(at.M / at.B, at.stability)
    for members in (at.T, None):
        ensemble = Memorisers(Memoriser(0, height), Scheme.SUBSAMPLE, at.p, members)
        yield _with_luck(ensemble, at, at.B * height, at.B)


# Each gives the forms of one learner: as a classifier, say, or with any number of members.
LEARNERS: dict[str, Callable[[Constants], Iterator[World]]] = {
    proved_limits.fixed.id: _fixed,
    proved_limits.mean.id: _mean_gap,
    proved_limits.memoriser.id: _memoriser,
    proved_limits.memoriser_remove.id: _halfway_memoriser,
    proved_limits.counter.id: _counter,
    proved_limits.rare_loo.id: partial(_rare, False),
    proved_limits.rare_emp.id: partial(_rare, True),
    proved_limits.parity_loo.id: partial(_parity, False),
    proved_limits.parity_emp.id: partial(_parity, True),
    proved_limits.seed.id: _signs,
    proved_limits.subbagged.id: _subbagged,
}


# --- The comparison ---


def limit_comparisons(
    theorem: Theorem, points: Sequence[Constants], shrink: sp.Expr
) -> Iterator[Comparison]:
    """A comparison at each point, for each kind of bound that it limits, and each form."""
    formula, built = theorem.term / shrink, []
    for at in points:
        with suppress(Unmeasurable):
            if all(map(at.valuation().meets, theorem.conditions)):
                built.append((at, list(LEARNERS[theorem.id](at))))
    most = max((len(forms) for _, forms in built), default=0)
    while built:
        at, forms = built.pop(0)  # and then let go of its law, which is large
        with suppress(Unmeasurable):
            yield from _comparisons(theorem, formula, at, forms, len(forms) == most)


def _comparisons(
    theorem: Theorem, formula: sp.Expr, at: Constants, forms: list[World], has_every_form: bool
) -> Iterator[Comparison]:
    limit: Any = theorem.conclusion
    valuation = at.valuation()
    bound = valuation.enclosure(formula)[1]
    case = Comparison(forms[0], limit, formula, valuation, ZERO, bound, True, False)
    for world, premise in product(forms, theorem.premises):
        if not _meets(world, premise, valuation):
            yield case._replace(world=world, lacks=premise.describe())
    for kind in limit.also if has_every_form else ():
        # Copies of any learner are a family, and the 0-1 loss reaches 1.
        is_exempt = kind is Family or (kind is Classifier and at.M != 1)
        if not (is_exempt or any(_has(world, kind) for world in forms)):
            yield case._replace(lacks=f"{kind.__name__}, for any constants")
    for claim in limit.instances:
        measured = False
        for world in forms:
            with suppress(Unmeasurable):
                truth, measured = true_gap(world, claim, at.delta), True
                fails = valuation.is_above(formula, truth + abs(truth) * _SHORTFALL)
                vacuous = not (fails or valuation.is_above(formula, ZERO))
                yield Comparison(world, claim, formula, valuation, truth, bound, fails, vacuous)
        if not measured:
            yield case._replace(lacks=f"a known gap to the {claim.against}")


def true_gap(world: World, limit: GapLimit, delta: Number) -> Number:
    """The least bound that holds in this world, of the one kind that the limit names."""
    refit = Refit.SAME_SEED if limit.error is Error.LOO else None
    seed_mean = limit.predictor is Predictor.SEED_MEAN and not world.is_deterministic
    law = gap_law(world, limit.error, refit, seed_mean)
    return mean(law) if limit.guarantee is Guarantee.EXPECTATION else upper_quantile(law, delta)


def _meets(world: World, premise: Premise, valuation: Valuation) -> bool:
    """Whether it has the premise at these constants, under every choice that the premise leaves."""
    facts = as_stated(pattern_of(premise).mapped(valuation.number))
    return all(
        any(all(map(met.valuation.holds, met.needs)) for met in matches([each], world))
        for each in (map(Base, facts) if isinstance(premise, Base) else facts)
    )


def _has(world: World, kind: type[Any]) -> bool:
    """Whether it has a fact of this class with constants of 0, and so with any."""
    if kind is Base:
        return world.base is not None and _has(world.base, Stability)
    if kind is Stability:
        kinds = stability_kinds(world.is_deterministic, world.refits, world.loss.description)
        with suppress(Unmeasurable):
            return all(stability(world, each) == 0 for each in kinds)
        return False
    names = () if kind in (Leverage, ReducedLeverage) else UPPER_BOUNDS.get(kind, ())  # of the bags
    return any(all(x.quantities[name] == 0 for name in names) for x in facts_of(world, kind))
