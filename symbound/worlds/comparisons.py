"""One theorem in one world: the bound that it claims there, beside the true value.

The world's own constants fill the premises, in each way that they can. A symbol that is then still
free, such as ``delta``, means "for every value", so a few values are tried. Each choice that meets
the theorem's conditions gives one Comparison. What a report counts as a case is one of these.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, chain, islice, product
from math import isqrt
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from symbound.errors import LimitError
from symbound.literature.methods import Family
from symbound.printing.text import to_text
from symbound.symbols import delta, domain_of, epsilon, m
from symbound.theory.assumption import EACH_SIZE
from symbound.theory.facts.claims import Claim, Gap, GapLimit, Inequality, SecondMoment, Tail
from symbound.theory.facts.fact import Fact, Premise, pattern_of
from symbound.theory.facts.stability import Stability
from symbound.theory.prose import plain
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import ANY, Error, Guarantee, Notion, Of, Predictor, Refit, Status
from symbound.worlds.finite_laws import (
    ONE,
    Law,
    Number,
    mean,
    merged,
    to_fmpq,
    to_sympy,
    upper_quantile,
)
from symbound.worlds.gaps import family_gap_law, gap_law
from symbound.worlds.measured_facts import SampleDependent, facts_of
from symbound.worlds.named_quantities import Measured, chance_above, measure
from symbound.worlds.premises import Match, Tags, matches
from symbound.worlds.stabilities import stability
from symbound.worlds.valuation import Valuation
from symbound.worlds.world import Unmeasurable, World, cached_on_instance

# The values that are tried for a symbol that no premise names.
_CHANCES = [sp.Rational(n, 100) for n in (90, 49, 24, 10, 1)]
_SHARES_OF_RANGE = [fmpq(n, 100) for n in (5, 12, 24, 33, 49, 74, 99)]  # for epsilon
_COUNTS = [sp.Integer(n) for n in (1, 2, 3, 4, 6, 8, 10, 12)]
_REALS = [sp.Rational(n, 10) for n in (1, 5, 10, 30)]
_STEPS_TRIED = 6  # of the gap's quantile, for delta
_MOST_CHOICES = 200  # of the free symbols together, in one world


class Comparison(NamedTuple):
    """A ``bound``, which is ``formula`` at ``valuation``, and the ``truth`` that it is about.

    It ``fails`` only if the truth is provably on the wrong side. It is ``vacuous`` if the claim
    would hold for any learner with the same range of values. A lower limit also fails if its
    learner ``lacks`` a fact that it is said to have.
    """

    world: World
    claim: Fact
    formula: sp.Expr
    valuation: Valuation
    truth: Number
    bound: float
    fails: bool
    vacuous: bool
    lacks: str = ""

    @property
    def ratio(self) -> float:
        """Truth over bound, or the inverse for a lower bound. Above 1 is a counterexample."""
        if self.lacks:
            return float("inf")
        used, room = float(self.truth), self.bound
        if _is_lower(self.claim):
            used, room = room, used
        return used / room if room > 0 and used > 0 else float("inf") if self.fails else 0.0


def comparisons(
    theorem: Theorem, world: World, shrink: sp.Expr = sp.S.One, loose: Premise | None = None
) -> Iterator[Comparison]:
    """A comparison for each way to meet the premises, and a few values of each free symbol.

    ``shrink`` tightens the bound by that factor. The ``loose`` premise gets constants that are
    larger than they need be.
    """
    formula, symbols = _bound_and_symbols(theorem, shrink)
    seen = set()
    for met in matches(theorem.premises, world, loose):
        claim = _claim(theorem.conclusion, met.tags, world.loss.description, theorem.both_sides)
        if not _is_measurable(claim):
            continue
        free = [symbol for symbol in symbols if symbol not in met.valuation.values]
        try:
            gap_kind = _gap_kind(claim, world, met)
            law = _law_of(world, gap_kind) if gap_kind else []
            grids = [_values_to_try(symbol, claim, world, gap_kind) for symbol in free]
        except Unmeasurable:
            continue
        for values in islice(product(*grids), _MOST_CHOICES):
            valuation = met.valuation.including(dict(zip(free, values, strict=True)))
            try:
                valuation, given = _at_the_worst_sample(claim, formula, valuation, law)
                needed = map(valuation.holds, met.needs), map(valuation.meets, theorem.conditions)
                if not all(chain(*needed)):
                    continue
                key = *claim.tags.values(), values, *_constants(claim, formula, valuation)
                if key not in seen:
                    seen.add(key)
                    measured = _measured(claim, world, valuation, given)
                    yield _comparison(world, claim, formula, valuation, *measured)
            except Unmeasurable:
                continue
            except LimitError:  # a formula may cost too much at so large a sample
                if not world.solved:
                    raise


# --- What the theorem claims ---


@lru_cache(maxsize=256)
def _bound_and_symbols(theorem: Theorem, shrink: sp.Expr) -> tuple[sp.Expr, list[sp.Symbol]]:
    """The bound to test, and all the symbols of the statement."""
    claim = theorem.conclusion
    parts: list[Any] = [
        *claim.quantities.values(),
        *(each.condition for each in theorem.conditions),
        *(each.up_to for each in theorem.conditions if each.up_to is not None),
    ]
    parts += [q for p in theorem.premises for q in pattern_of(p).quantities.values()]
    parts += [delta] if claim.tags.get("guarantee") is Guarantee.PROBABILITY else []
    symbols = sorted(set().union(*(part.free_symbols for part in parts)) - {EACH_SIZE}, key=str)
    return theorem.term / shrink if _is_lower(claim) else theorem.term * shrink, symbols


@lru_cache(maxsize=4096)
def _claim(conclusion: Fact, tags: Tags, loss: Any, both_sides: bool) -> Fact:
    """The conclusion, with the tags that it inherits from the premises."""
    claim = conclusion.substituted({}, dict(tags) | {"loss": loss})
    if isinstance(claim, Stability) and claim.notion in (Notion.HYPOTHESIS, Notion.POINTWISE):
        return replace(claim, failure=0)  # a mean over all samples excepts none
    if both_sides and isinstance(claim, Gap) and claim.guarantee is Guarantee.PROBABILITY:
        return replace(claim, two_sided=True)
    return claim


def _is_measurable(claim: Fact) -> bool:
    """Whether the conclusion has no choice of tags, and is not of a user's own subclass."""
    if any(tag is ANY or isinstance(tag, tuple) for tag in claim.tags.values()):
        return False
    if isinstance(claim, Claim):
        guarantee = claim.tags.get("guarantee", Guarantee.EXPECTATION)
        return guarantee is not None and type(claim) in (Gap, Tail, SecondMoment)
    if isinstance(claim, Inequality):
        return type(claim) is Inequality and claim.status in (Status.UPPER, Status.LOWER)
    return type(claim) is Stability or not isinstance(claim, Stability | GapLimit)


def _is_lower(claim: Fact) -> bool:
    return isinstance(claim, GapLimit) or claim.tags.get("status") is Status.LOWER


def _constants(claim: Fact, formula: sp.Expr, valuation: Valuation) -> Iterator[sp.Expr | None]:
    """The numbers in the bound and in the event that it bounds, which tell repeats apart."""
    yield valuation.values.get(delta)
    for part in (formula, *(getattr(claim, name, sp.S.Zero) for name in ("threshold", "failure"))):
        yield from valuation.resolved(part)[1].values()


# --- Which gap, and at which values of the free symbols ---


class _GapKind(NamedTuple):
    """Which gap a claim is about. That of a family is the largest among its learners."""

    error: Error
    refit: Refit | None
    seed_mean: bool
    of_a_family: bool
    two_sided: bool


def _gap_kind(claim: Fact, world: World, met: Match) -> _GapKind | None:
    if not isinstance(claim, Claim):
        return None
    seed_mean = claim.tags.get("predictor") is Predictor.SEED_MEAN and not world.is_deterministic
    of_a_family = Family in map(type, met.facts)
    # A family's largest square is that of its largest size.
    two_sided = claim.tags.get("two_sided", isinstance(claim, SecondMoment) and of_a_family)
    return _GapKind(claim.error, claim.refit, seed_mean, of_a_family, two_sided)


@cached_on_instance
def _law_of(world: World, gap_kind: _GapKind) -> Law:
    if gap_kind.of_a_family:
        return family_gap_law(world, gap_kind.error, gap_kind.refit, gap_kind.two_sided)
    law = gap_law(world, gap_kind.error, gap_kind.refit, gap_kind.seed_mean)
    return merged((abs(gap), chance) for gap, chance in law) if gap_kind.two_sided else law


def _values_to_try(
    symbol: sp.Symbol, claim: Fact, world: World, gap_kind: _GapKind | None
) -> Sequence[sp.Expr]:
    if symbol == delta and isinstance(claim, Gap) and gap_kind:
        return _hardest_deltas(world, gap_kind)
    if symbol == epsilon:
        scale = (
            world.largest_gap(Of.LOSS)
            if gap_kind
            else world.largest_change(Of.LOSS) or world.largest_change(Of.PREDICTION)
        )
        luck = [fmpq(n, 2 * isqrt(world.m)) for n in (1, 3) if world.solved]
        return [to_sympy(share * scale) for share in (*luck, *_SHARES_OF_RANGE) if scale]
    domain = domain_of(symbol.name)
    return _COUNTS if domain.integer else _CHANCES if domain.high == 1 else _REALS


@cached_on_instance
def _hardest_deltas(world: World, gap_kind: _GapKind) -> list[sp.Expr]:
    """Values of delta just below the steps of the gap's quantile, where a bound is tightest."""
    tails = accumulate(chance for gap, chance in reversed(_law_of(world, gap_kind)) if gap > 0)
    steps = [float(tail) for tail in tails if float(tail) > 1e-30]
    stride = -(-len(steps) // _STEPS_TRIED) or 1
    chosen = [*steps[:1], *steps[::-stride], *[s for s in steps if s < 0.2][-1:]]
    below = {sp.Rational(f"{step * 0.9994:.4g}") for step in chosen}
    # A sure gap has one step, at 1, which a theorem may well exclude.
    return sorted(below | {_CHANCES[0], _CHANCES[-1 if world.solved else 0]}, reverse=True)


def _at_the_worst_sample(
    claim: Fact, formula: sp.Expr, valuation: Valuation, law: Law
) -> tuple[Valuation, Law]:
    """Reduce a bound that depends on the sample, as on its mistakes, to one sample.

    The claim is that gap minus bound is positive with probability at most delta. So the sample
    that decides it is the one at that quantile of the difference. Other bounds pass unchanged.
    """
    observed = {
        s: value for s, value in valuation.values.items() if isinstance(value, SampleDependent)
    }
    if not observed:
        return valuation, law
    if not (isinstance(claim, Gap) and claim.guarantee is Guarantee.PROBABILITY) or claim.two_sided:
        raise Unmeasurable

    def at(gap: Number) -> Valuation:
        return valuation.including({s: to_sympy(value.at(gap)) for s, value in observed.items()})

    excesses = merged(((float(gap) - at(gap).enclosure(formula)[1], gap), w) for gap, w in law)
    _, gap = upper_quantile(excesses, to_fmpq(valuation.values[delta]))
    return at(gap), [(gap, ONE)]


# --- What is true ---


def _measured(claim: Fact, world: World, valuation: Valuation, law: Law) -> Measured:
    """The true value of what the claim bounds, and the trivial bound on it."""
    if isinstance(claim, Claim):
        return _measured_gap(claim, world, valuation, law)
    if isinstance(claim, Inequality):
        return measure(claim.quantity, world, valuation)
    if isinstance(claim, Stability):
        failure = claim.failure if claim.failure.is_Rational else valuation.number(claim.failure)
        if not failure.is_Rational or failure.p >= failure.q:
            raise Unmeasurable
        truth = stability(world, claim, failure.p and to_fmpq(failure))
        return truth, world.largest_change(claim.of)
    for fact in facts_of(world, type(claim)):
        mine, wanted = (_other_quantities(each.quantities, valuation) for each in (fact, claim))
        if fact.tags == claim.tags and mine == wanted:
            trivial = world.largest_change(Of.LOSS) if fact.bounded else sp.oo
            return fact.quantities["value"], trivial
    raise Unmeasurable


def _measured_gap(claim: Claim, world: World, valuation: Valuation, law: Law) -> Measured:
    largest_gap = world.largest_gap(Of.LOSS)
    match claim:
        case Gap(guarantee=Guarantee.EXPECTATION):
            return mean(law), largest_gap
        case Gap():
            return upper_quantile(law, to_fmpq(valuation.values[delta])), largest_gap
        case Tail():
            possible = valuation.is_below(claim.threshold, largest_gap)
            return chance_above(law, claim.threshold, valuation), int(possible)
        case SecondMoment():
            return mean((gap**2, chance) for gap, chance in law), largest_gap**2
    raise Unmeasurable


def _other_quantities(amounts: Mapping[str, sp.Expr], valuation: Valuation) -> list[sp.Expr]:
    return [valuation.number(amount) for name, amount in amounts.items() if name != "value"]


def _comparison(
    world: World,
    claim: Fact,
    formula: sp.Expr,
    valuation: Valuation,
    truth: Number,
    trivial: Number,
) -> Comparison:
    beats = valuation.is_above if _is_lower(claim) else valuation.is_below
    fails = beats(formula, truth)
    vacuous = not (fails or trivial is sp.oo or beats(formula, trivial))
    return Comparison(
        world, claim, formula, valuation, truth, valuation.enclosure(formula)[1], fails, vacuous
    )


# --- In words ---


def in_words(comparison: Comparison) -> str:
    world, valuation = comparison.world, comparison.valuation
    values = valuation.resolved(comparison.formula)[1] | dict(valuation.values)
    others = [f"`{s}` = {_number_in_words(values[s])}" for s in sorted(values, key=str) if s != m]
    where = plain(", ".join([f"`m` = {world.m}", *others]))
    if comparison.lacks:
        return f"{world}. With {where}, that learner lacks {plain(comparison.lacks)}."
    bound = f"{comparison.bound:.4g}"
    if bound == f"{float(comparison.truth):.4g}":
        bound = repr(comparison.bound)
    return f"{world}. With {where}, the bound is {bound}, but {plain(_truth_in_words(comparison))}."


def _truth_in_words(comparison: Comparison) -> str:
    claim, value = comparison.claim, _number_in_words(to_sympy(comparison.truth))
    match claim:
        case Gap(guarantee=Guarantee.EXPECTATION) | GapLimit(guarantee=Guarantee.EXPECTATION):
            return f"the mean gap to the {claim.against} is {value}"
        case Gap():
            gap = f"{'the size of ' * claim.two_sided}the gap to the {claim.against}"
            return f"with probability above `delta` {gap} is {value} or more"
        case GapLimit():
            gap = f"the gap to the {claim.against}"
            return f"with probability at least `1 - delta` {gap} is {value} or less"
        case Tail():
            return f"the probability is {value}"
        case SecondMoment():
            return f"the mean square of the gap to the {claim.against} is {value}"
        case Inequality():
            return f"{claim.quantity} is {value}"
    return f"the least true constant is {value}, for {claim.describe_kind()}"


def _number_in_words(value: sp.Expr) -> str:
    is_long = value.is_Rational and max(abs(value.p), value.q) >= 10**7
    return f"about {float(value):.6g}" if is_long else to_text(value)
