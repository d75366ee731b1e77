"""One theorem against one world: what it claims there, what is true, and the two in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, islice, product
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from symbound.literature.methods import Family
from symbound.printing.text import to_text
from symbound.symbols import delta, domain_of, epsilon, m
from symbound.theory.facts.claims import Claim, Gap, Inequality, SecondMoment, Tail
from symbound.theory.facts.fact import Fact, Premise, pattern_of
from symbound.theory.facts.stability import Stability
from symbound.theory.prose import plain
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import ANY, Error, Guarantee, Notion, Of, Predictor, Refit, Status
from symbound.worlds import quantities
from symbound.worlds.finite_laws import ONE, Law, Number, exact, exceeded, mean, merged, rational
from symbound.worlds.gaps import family_gap_law, gap_law
from symbound.worlds.premises import Binding, Tags, bindings
from symbound.worlds.quantities import Measured, chance_above
from symbound.worlds.scope import Scope
from symbound.worlds.stabilities import stability
from symbound.worlds.true_facts import Observed, facts_of
from symbound.worlds.world import Unmeasurable, World, remembered

_CHANCES = [sp.Rational(n, 100) for n in (90, 49, 24, 10, 1)]
_SHARES = [fmpq(n, 100) for n in (5, 12, 24, 33, 49, 74, 99)]
_COUNTS = [sp.Integer(n) for n in (1, 2, 3, 4, 6, 8, 10, 12)]
_REALS = [sp.Rational(n, 10) for n in (1, 5, 10, 30)]
_STEPS_TRIED = 6
_MOST_CHOICES = 200  # of the free symbols together, in one world


class Comparison(NamedTuple):
    """A case is vacuous if the claim would hold for any learner with the same range of values."""

    world: World
    claim: Fact
    formula: sp.Expr
    scope: Scope
    truth: Number
    bound: float
    fails: bool
    vacuous: bool

    @property
    def ratio(self) -> float:
        """How much of the room that the bound allows is used: more than 1 is a counterexample."""
        used, room = float(self.truth), self.bound
        if _is_lower(self.claim):
            used, room = room, used
        return used / room if room > 0 and used > 0 else float("inf") if self.fails else 0.0


def cases(
    theorem: Theorem, world: World, shrink: sp.Expr = sp.S.One, loose: Premise | None = None
) -> Iterator[Comparison]:
    """A case for each way to meet the premises, and for a few values of each symbol left free."""
    formula, symbols = _formula(theorem, shrink)
    conditions = [each.condition for each in theorem.conditions]
    seen = set()
    for binding in bindings(theorem.premises, world, loose):
        claim = _claim(theorem.conclusion, binding.tags, world.loss.description)
        if not _is_definite(claim):
            continue
        free = [symbol for symbol in symbols if symbol not in binding.scope.values]
        try:
            gaps = _gaps_of(claim, world, binding)
            law = _law(world, gaps) if gaps else []
            grids = [_grid(symbol, claim, world, gaps) for symbol in free]
        except Unmeasurable:
            continue
        for values in islice(product(*grids), _MOST_CHOICES):
            scope = binding.scope.including(dict(zip(free, values, strict=True)))
            try:
                scope, given = _at_the_worst_sample(claim, formula, scope, law)
                if not all(map(scope.holds, (*binding.needs, *conditions))):
                    continue
                key = *claim.tags.values(), values, *_constants(claim, formula, scope)
                if key not in seen:
                    seen.add(key)
                    measured = _measured(claim, world, scope, given)
                    yield _judged(world, claim, formula, scope, *measured)
            except Unmeasurable:
                continue


def _is_definite(claim: Fact) -> bool:
    """Whether the conclusion says one thing, which is the thing that a world would measure."""
    if any(tag is ANY or isinstance(tag, tuple) for tag in claim.tags.values()):
        return False
    if isinstance(claim, Claim):
        guarantee = claim.tags.get("guarantee", Guarantee.EXPECTATION)
        return guarantee is not None and type(claim) in (Gap, Tail, SecondMoment)
    if isinstance(claim, Inequality):
        return type(claim) is Inequality and claim.status in (Status.UPPER, Status.LOWER)
    return type(claim) is Stability or not isinstance(claim, Stability)


def _constants(claim: Fact, formula: sp.Expr, scope: Scope) -> Iterator[sp.Expr | None]:
    """All that the premises put into the claim: into its bound, and into the event it bounds."""
    yield scope.values.get(delta)
    for part in (formula, *(getattr(claim, name, sp.S.Zero) for name in ("threshold", "failure"))):
        yield from scope.resolved(part)[1].values()


def _is_lower(claim: Fact) -> bool:
    return isinstance(claim, Inequality) and claim.status is Status.LOWER


@lru_cache(maxsize=256)
def _formula(theorem: Theorem, shrink: sp.Expr) -> tuple[sp.Expr, list[sp.Symbol]]:
    """The bound to test, and all the symbols of the statement."""
    claim = theorem.conclusion
    parts: list[Any] = [
        *claim.quantities.values(),
        *(each.condition for each in theorem.conditions),
    ]
    parts += [q for p in theorem.premises for q in pattern_of(p).quantities.values()]
    parts += [delta] if claim.tags.get("guarantee") is Guarantee.PROBABILITY else []
    symbols = sorted(set().union(*(part.free_symbols for part in parts)), key=str)
    return theorem.term / shrink if _is_lower(claim) else theorem.term * shrink, symbols


@lru_cache(maxsize=4096)
def _claim(conclusion: Fact, tags: Tags, loss: Any) -> Fact:
    claim = conclusion.substituted({}, dict(tags) | {"loss": loss})
    if isinstance(claim, Stability) and claim.notion in (Notion.HYPOTHESIS, Notion.POINTWISE):
        return replace(claim, failure=0)  # a mean over all samples excepts none
    return claim


class _Gaps(NamedTuple):
    """Which gap a claim is about."""

    error: Error
    refit: Refit | None
    seed_mean: bool
    of_a_family: bool


def _gaps_of(claim: Fact, world: World, binding: Binding) -> _Gaps | None:
    if not isinstance(claim, Claim):
        return None
    seed_mean = claim.tags.get("predictor") is Predictor.SEED_MEAN and not world.is_deterministic
    return _Gaps(claim.error, claim.refit, seed_mean, Family in map(type, binding.facts))


def _law(world: World, gaps: _Gaps) -> Law:
    law = family_gap_law if gaps.of_a_family else gap_law
    return law(world, gaps.error, gaps.refit, gaps.seed_mean)


def _grid(symbol: sp.Symbol, claim: Fact, world: World, gaps: _Gaps | None) -> Sequence[sp.Expr]:
    if symbol == delta and isinstance(claim, Gap) and gaps:
        return _telling_deltas(world, gaps)
    if symbol == epsilon:
        scale = world.span(Of.LOSS) if gaps else world.reach(Of.LOSS) or world.reach(Of.PREDICTION)
        return [exact(share * scale) for share in _SHARES if scale]
    domain = domain_of(symbol.name)
    return _COUNTS if domain.integer else _CHANCES if domain.high == 1 else _REALS


@remembered
def _telling_deltas(world: World, gaps: _Gaps) -> list[sp.Expr]:
    """Chances just below those at which the quantile steps down: there a bound has least room."""
    tails = accumulate(chance for gap, chance in reversed(_law(world, gaps)) if gap > 0)
    steps = [float(tail) for tail in tails if float(tail) > 1e-30]
    stride = -(-len(steps) // _STEPS_TRIED) or 1
    chosen = [*steps[:1], *steps[::-stride], *[s for s in steps if s < 0.2][-1:]]
    below = {sp.Rational(f"{step * 0.9994:.4g}") for step in chosen}
    return sorted(below | {_CHANCES[0]}, reverse=True)


def _at_the_worst_sample(
    claim: Fact, formula: sp.Expr, scope: Scope, law: Law
) -> tuple[Scope, Law]:
    """For a bound that varies with the sample: the one at the excess's quantile, and its gap."""
    observed = {s: value for s, value in scope.values.items() if isinstance(value, Observed)}
    if not observed:
        return scope, law
    if not (isinstance(claim, Gap) and claim.guarantee is Guarantee.PROBABILITY):
        raise Unmeasurable

    def at(gap: Number) -> Scope:
        return scope.including({s: exact(value.at(gap)) for s, value in observed.items()})

    excesses = merged(((float(gap) - at(gap).enclosure(formula)[1], gap), w) for gap, w in law)
    _, gap = exceeded(excesses, rational(scope.values[delta]))
    return at(gap), [(gap, ONE)]


def _of_the_gap(claim: Claim, world: World, scope: Scope, law: Law) -> Measured:
    span = world.span(Of.LOSS)
    match claim:
        case Gap(guarantee=Guarantee.EXPECTATION):
            return mean(law), span
        case Gap():
            return exceeded(law, rational(scope.values[delta])), span
        case Tail():
            sizes = merged((abs(gap), chance) for gap, chance in law) if claim.two_sided else law
            possible = scope.is_below(claim.threshold, span)
            return chance_above(sizes, claim.threshold, scope), int(possible)
        case SecondMoment():
            return mean((gap**2, chance) for gap, chance in law), span**2
    raise Unmeasurable


def _measured(claim: Fact, world: World, scope: Scope, law: Law) -> Measured:
    if isinstance(claim, Claim):
        return _of_the_gap(claim, world, scope, law)
    if isinstance(claim, Inequality):
        return quantities.measure(claim.quantity, world, scope)
    if isinstance(claim, Stability):
        failure = claim.failure if claim.failure.is_Rational else scope.number(claim.failure)
        if not failure.is_Rational or failure.p >= failure.q:
            raise Unmeasurable
        return stability(world, claim, failure.p and rational(failure)), world.reach(claim.of)
    for fact in facts_of(world, type(claim)):
        mine, wanted = (_others(each.quantities, scope) for each in (fact, claim))
        if fact.tags == claim.tags and mine == wanted:
            return fact.quantities["value"], world.reach(Of.LOSS) if fact.bounded else sp.oo
    raise Unmeasurable


def _others(amounts: Mapping[str, sp.Expr], scope: Scope) -> list[sp.Expr]:
    return [scope.number(amount) for name, amount in amounts.items() if name != "value"]


def _judged(
    world: World, claim: Fact, formula: sp.Expr, scope: Scope, truth: Number, trivial: Number
) -> Comparison:
    beats = scope.is_above if _is_lower(claim) else scope.is_below
    fails = beats(formula, truth)
    vacuous = not (fails or trivial is sp.oo or beats(formula, trivial))
    return Comparison(
        world, claim, formula, scope, truth, scope.enclosure(formula)[1], fails, vacuous
    )


def in_words(case: Comparison) -> str:
    values = case.scope.resolved(case.formula)[1] | dict(case.scope.values)
    others = [f"{s} = {_number(values[s])}" for s in sorted(values, key=str) if s != m]
    where = ", ".join([f"m = {case.world.m}", *others])
    bound = f"{case.bound:.4g}"
    if bound == f"{float(case.truth):.4g}":
        bound = repr(case.bound)
    return f"{case.world}. With {where}, the bound is {bound}, but {plain(_truth(case))}."


def _truth(case: Comparison) -> str:
    claim, value = case.claim, _number(exact(case.truth))
    match claim:
        case Gap(guarantee=Guarantee.EXPECTATION):
            return f"the mean gap to the {claim.against} is {value}"
        case Gap():
            return f"with probability above delta the gap to the {claim.against} is {value} or more"
        case Tail():
            return f"the probability is {value}"
        case SecondMoment():
            return f"the mean square of the gap to the {claim.against} is {value}"
        case Inequality():
            return f"{claim.quantity} is {value}"
    return f"the least true constant is {value}, for {claim.describe_kind()}"


def _number(value: sp.Expr) -> str:
    is_long = value.is_Rational and max(abs(value.p), value.q) >= 10**7
    return f"about {float(value):.6g}" if is_long else to_text(value)
