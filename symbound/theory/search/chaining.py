"""Forward chaining: from an algorithm's facts to everything that the theorems conclude."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.bootstrap.sums.closed_forms import close_sums
from symbound.errors import DerivationError, LimitError, SymboundError
from symbound.expressions import Rule
from symbound.expressions.building import sqrt
from symbound.symbols import alpha, delta, m
from symbound.theory.assumption import Assumption, attributed, open_conditions, settle, yours
from symbound.theory.description import Algorithm, Loss
from symbound.theory.facts.chains import Chain, about_level, inherited, matches
from symbound.theory.facts.claims import Claim, Gap, SecondMoment, Tail
from symbound.theory.facts.fact import Base, Fact, Premise, is_placeholder, pattern_of
from symbound.theory.facts.properties import Lipschitz
from symbound.theory.facts.stability import Stability
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import ANY

# What an ensemble needs of its base learner is the stability of the predictions themselves.
_PREDICTION = Loss("prediction", [Lipschitz(1, of="prediction")], vouched=())
_UNIFORM = Stability(
    alpha(m), notion="uniform", of="prediction", perturbation=ANY, seed="mean_absolute", refit=ANY
)
MAX_RIVALS = 16
_CROWDED = LimitError(
    f"the search keeps {MAX_RIVALS} refinements of one kind, and others came first"
)


class Knowledge:
    """All that follows for one level of an algorithm. Shorter chains are found first."""

    def __init__(
        self, algorithm: Algorithm, loss: Loss, theorems: Sequence[Theorem], depth: int = 0,
        on_small_bags: bool = False,
    ):  # fmt: skip
        self.algorithm, self.loss, self.depth = algorithm, loss, depth
        base = algorithm.base
        self.base: Knowledge | None = None
        if base is not None:
            # A base learner that knows its own loss is studied in that.
            own = base.loss or (_PREDICTION if loss.misfit(base.about_the_loss) else loss)
            are_small = algorithm.bag_sizes is not None and algorithm.bag_sizes.largest != m
            self.base = Knowledge(base, own, theorems, depth + 1, are_small)
        self.applied: set[str] = set()
        self.failures: dict[str, SymboundError] = {}
        self.dead_ends: dict[
            str, SymboundError
        ] = {}  # why a step from a theorem's conclusion failed
        self._chains: dict[type, list[Chain]] = defaultdict(list)
        self._rivals: dict[tuple[Any, ...], list[Chain]] = defaultdict(list)
        self._displaced: set[Chain] = set()
        self._agenda: list[tuple[tuple[int, ...], Theorem | None, tuple[Chain, ...]]] = []
        self._count = count()
        self._by_markov = [each for each in theorems if _needs_markov(each, theorems) and not depth]
        useful = _useful(theorems, self._by_markov, for_bounds=depth == 0)
        self._theorems = [each for each in useful if not each.last_resort]
        self._take_given()
        self._schedule(None)
        self._saturate()
        if on_small_bags and next(self.matches([_UNIFORM]), None) is None:
            self._resort_to([each for each in useful if each.last_resort])

    def levels(self) -> Iterator["Knowledge"]:
        yield self
        if self.base is not None:
            yield from self.base.levels()

    @property
    def bounds(self) -> list[Chain]:
        return self._chains[Gap]

    @property
    def stabilities(self) -> list[Chain]:
        return self._chains[Stability]

    def candidates(self, premise: Premise) -> list[Chain]:
        """The known facts of the premise's class, at the level that it is about."""
        level = self.base if isinstance(premise, Base) else self
        return [] if level is None else level._chains[type(pattern_of(premise))]

    def matches(self, premises: Sequence[Premise]) -> Iterator[tuple[Chain, ...]]:
        """Every way to meet the premises with known facts."""
        return matches(premises, self.candidates, self.loss)

    def _take_given(self) -> None:
        for source in (self.algorithm, self.loss if self.depth == 0 else _PREDICTION):
            for fact in source.facts:
                given = fact.substituted({}, {"loss": self.loss})
                if isinstance(given, Stability) and given.loss == self.loss:
                    given = replace(given, loss=self.loss)  # whose constants may be renamed
                needs = given.provided
                if isinstance(fact, source.vouched):
                    needs = (*given.needs, yours(about_level(self.depth) + given.describe()))
                start = Chain(given, self.depth, attributed(needs, source.name))
                self._chains[type(fact)].append(start)
                self._rivals[_contest(given, None)].append(start)

    def _resort_to(self, theorems: Sequence[Theorem]) -> None:
        for position, theorem in enumerate(theorems):
            for premises in self.matches(theorem.premises):
                # A range that moves with the size does not hold the fit on one point fewer.
                if not any(x.has(m) for each in premises for x in each.fact.quantities.values()):
                    self._push((False, 0, 0, position), theorem, premises)
        self._saturate()

    def _saturate(self) -> None:
        while self._agenda:
            _, theorem, premises = heapq.heappop(self._agenda)
            if not self._displaced.isdisjoint(premises):
                continue
            if theorem is None:
                self._schedule(*premises)
            elif self._is_crowded(theorem, premises):
                self.failures.setdefault(theorem.id, _CROWDED)
            elif chain := self._apply(theorem, premises):
                self._learn(chain)
                if isinstance(chain.fact, SecondMoment) and theorem in self._by_markov:
                    self._learn(_by_markov(chain))

    def _learn(self, chain: Chain) -> None:
        assert chain.theorem is not None
        rivals = self._rivals[_contest(chain.fact, chain.theorem)]
        if any(_makes_redundant(earlier, chain) for earlier in rivals):
            self.applied.add(chain.theorem.id)
            return
        if chain.refined and not self._make_room(chain, rivals):
            self.failures.setdefault(chain.theorem.id, _CROWDED)
            return
        self.applied.add(chain.theorem.id)
        rivals.append(chain)
        self._chains[type(chain.fact)].append(chain)
        if chain.refined:  # a better one of the same length may yet displace it
            self._push((False, len(chain.uses), -1, 0), None, (chain,))
        else:
            self._schedule(chain)

    def _make_room(self, new: Chain, rivals: list[Chain]) -> bool:
        """Drop the refinements that the new one beats, and say whether there is room for it.

        Refinements combine in factorially many ways, so only a few unbeaten ones are kept.
        """
        first = {each.sources: each for each in reversed(rivals)}.values()  # ids rest on these
        for each in [x for x in rivals if x.refined and x not in first]:
            if _makes_redundant(new, each):
                self._displaced.add(each)
                rivals.remove(each)
                self._chains[type(each.fact)].remove(each)
        return sum(each.refined for each in rivals) < MAX_RIVALS

    def _is_crowded(self, theorem: Theorem, premises: tuple[Chain, ...]) -> bool:
        """Whether it would be a refinement, of a kind that has no room for more."""
        if not theorem.refines:
            return False
        fact = theorem.conclusion.substituted({}, inherited(premises, self.loss))
        return sum(each.refined for each in self._rivals[_contest(fact, theorem)]) >= MAX_RIVALS

    def _schedule(self, new: Chain | None) -> None:
        for position, theorem in enumerate(self._theorems):
            for premises in self._matches_with(new, theorem):
                uses = frozenset().union(*(premise.uses for premise in premises))
                if (theorem, self.depth) not in uses:
                    # Converting in the base, not in the ensemble, gives the papers' own chains.
                    here = sum(depth == self.depth for _, depth in uses)
                    waits = isinstance(theorem.conclusion, Claim) and any(
                        premise.refined for premise in premises
                    )
                    self._push((waits, len(uses), here, position), theorem, premises)

    def _push(
        self, priority: tuple[int, ...], theorem: Theorem | None, premises: tuple[Chain, ...]
    ) -> None:
        heapq.heappush(self._agenda, ((*priority, next(self._count)), theorem, premises))

    def _matches_with(self, new: Chain | None, theorem: Theorem) -> Iterable[tuple[Chain, ...]]:
        """The ways to meet the premises that a new chain opens, or at the start all of them."""
        if new is None:
            return self.matches(theorem.premises)

        def with_new_as(place: Premise) -> Iterator[tuple[Chain, ...]]:
            return matches(
                theorem.premises, lambda p: [new] if p is place else self.candidates(p), self.loss
            )

        places = (each for each in reversed(theorem.premises) if type(each) is type(new.fact))
        fitting = (each for each in places if not pattern_of(each).mismatches(new.fact, {}))
        return dict.fromkeys(met for place in fitting for met in with_new_as(place))

    def _apply(self, theorem: Theorem, premises: tuple[Chain, ...]) -> Chain | None:
        earlier = [
            assumption
            for chain in premises
            for assumption in (
                chain.assumptions
                if chain.depth == self.depth
                else self.algorithm.for_base(chain.assumptions)
            )
        ]
        try:
            self._require_no_capture(theorem)
            if theorem in self._by_markov and "delta" in theorem.own_names:
                raise DerivationError("`delta` is the confidence level; use another name")
            values = self._placeholders(theorem, premises)
            conclusion, conditions = _as_applied(theorem)
            own = [condition.substituted(values) for condition in conditions]
            assumptions = settle((*earlier, *own), {})
        except SymboundError as failure:
            failure.__traceback__ = None  # it is kept as a record, and need not keep the stack
            self.failures.setdefault(theorem.id, failure)
            for used, _ in (use for premise in premises for use in premise.uses):
                self.dead_ends.setdefault(used.id, failure)
            return None
        fact = conclusion.substituted(values, inherited(premises, self.loss)).mapped(close_sums)
        return Chain(fact, self.depth, assumptions, theorem, premises)

    def _require_no_capture(self, theorem: Theorem) -> None:
        given = {
            p.symbol.name
            for level in self.algorithm.levels()
            for p in level.parameters
            if not (p.locked and p.keyword == "W")  # which means the same in any theorem
        }
        if captured := sorted(given & theorem.own_names):
            raise DerivationError(
                f"it uses `{captured[0]}`, which no premise names but the algorithm does"
            )

    def _placeholders(self, theorem: Theorem, premises: Sequence[Chain]) -> Mapping[Any, Any]:
        """What each placeholder stands for."""
        values: dict[Any, Any] = {}
        for premise, chain in zip(theorem.premises, premises, strict=True):
            for name, placeholder in pattern_of(premise).quantities.items():
                if not is_placeholder(placeholder):
                    continue
                actual = chain.fact.quantities[name]
                if isinstance(placeholder, AppliedUndef) and placeholder.args == (m,):
                    placeholder, actual = placeholder.func, Rule(m, actual)
                elif chain.depth > self.depth and m in actual.free_symbols:
                    raise DerivationError(
                        f"the base's `{placeholder}` depends on the size of a bag"
                    )
                if values.setdefault(placeholder, actual) != actual:
                    raise DerivationError(f"two premises give `{placeholder}` different values")
        return values


def _contest(fact: Fact, theorem: Theorem | None) -> tuple[Any, ...]:
    """The key under which chains are rivals. Bounds from different theorems never are."""
    return type(fact), *fact.tags.values(), theorem if isinstance(fact, Claim) else None


def _makes_redundant(chain: Chain, other: Chain) -> bool:
    """Whether a chain proves as much as its rival, from no more."""
    if chain.edition > other.edition or not chain.sources <= other.sources:
        return False
    if not set(open_conditions(chain.assumptions)) <= set(open_conditions(other.assumptions)):
        return False
    mine, theirs = dict(chain.fact.quantities), dict(other.fact.quantities)
    smaller, larger = mine.pop("value", sp.S.One), theirs.pop("value", sp.S.One)
    if mine != theirs:
        return False
    (a, shape), (b, other_shape) = smaller.as_coeff_Mul(), larger.as_coeff_Mul()
    if shape == other_shape:
        return a <= b
    return other.refined and _is_below_in_each_term(smaller, larger)


def _is_below_in_each_term(smaller: sp.Expr, larger: sp.Expr) -> bool:
    low, high = smaller.as_coefficients_dict(), larger.as_coefficients_dict()
    unequal = [term for term in {*low, *high} if low[term] != high[term]]
    return all(low[x] < high[x] for x in unequal) and all(x.is_nonnegative for x in unequal)


def _as_applied(theorem: Theorem) -> tuple[Fact, Sequence[Assumption]]:
    """The conclusion and conditions, with a tail solved for the gap that has probability delta."""
    tail = theorem.conclusion
    if not isinstance(tail, Tail):
        return tail, theorem.conditions
    bound = theorem.confidence()
    gap = Gap(bound.expr, error=tail.error, refit=tail.refit, predictor=tail.predictor)
    return gap, [each for each in bound.assumptions if each.condition is not None]


def stated_as_a_bound(moment: Theorem, theorems: Sequence[Theorem]) -> Theorem | None:
    """The theorem of the same source that applies Markov's inequality to a second moment."""
    alike = (t for t in theorems if t.source == moment.source and t.premises == moment.premises)
    bounds = (t for t in alike if isinstance(t.conclusion, Gap))
    return next((t for t in bounds if sp.expand(t.term**2 * delta - moment.term) == 0), None)


def _needs_markov(theorem: Theorem, theorems: Sequence[Theorem]) -> bool:
    return isinstance(theorem.conclusion, SecondMoment) and not stated_as_a_bound(theorem, theorems)


def _by_markov(moment: Chain) -> Chain:
    assert moment.theorem is not None
    value, tags = moment.fact.quantities["value"], moment.fact.tags
    predictor = "trained"
    if moment.theorem.knows_only_the_mean:
        predictor = inherited(moment.premises, None)["predictor"]
    gap = Gap(sqrt(value / delta), **tags, predictor=predictor)
    return replace(moment, fact=gap, premises=(moment,), remark="by Markov's inequality")


def _useful(
    theorems: Sequence[Theorem], by_markov: Sequence[Theorem], for_bounds: bool
) -> list[Theorem]:
    """The theorems worth applying: a definition proves nothing, and a corollary nothing new."""
    wanted = {type(pattern_of(premise)) for theorem in theorems for premise in theorem.premises}
    wanted |= {Gap, Tail} if for_bounds else set()
    useful = (t for t in theorems if type(t.conclusion) in wanted or t in by_markov)
    return [t for t in useful if t.premises and not t.corollary_of]
