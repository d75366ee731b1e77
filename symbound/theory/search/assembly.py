"""From the search's chains to a ``Derivation``.

The search works in symbols. Here each chain that ends in a bound on the gap becomes a ``Bound``,
and each that ends in a stability a ``StabilityBound``. Only then do the parameters of the
algorithm and the loss get their values.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import sympy as sp

from symbound.errors import InputError
from symbound.theory.assumption import Assumption, yours
from symbound.theory.bounds import Bound
from symbound.theory.derived import StabilityBound
from symbound.theory.description import Algorithm, Loss, Parameter, kept_apart, names_of
from symbound.theory.facts.chains import Chain, Step
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss, Classifier, Ramp, Vote
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.binding import History
from symbound.theory.formulas.carrying import covering
from symbound.theory.formulas.resolution import integer_names, takes_fractional_size
from symbound.theory.search.chaining import Knowledge
from symbound.theory.search.derivation import Attempt, Derivation
from symbound.theory.search.name_clashes import clear_of_letters, constants_of
from symbound.theory.search.theorem import IID, Catalogue, Theorem
from symbound.theory.tags import SAME, Notion, Status


def assemble(
    algorithm: Algorithm, loss: Loss, catalogue: Catalogue, usable: Sequence[Theorem], natural: bool
) -> Derivation:
    """The derivation from the ``usable`` theorems of the catalogue."""
    if needed := loss.misfit(algorithm.about_the_loss):
        which = "of its theorems" if algorithm.loss_needs else "that it trains on"
        raise InputError(
            f"{algorithm} is stable in the loss {which}, which must be {needed}; {loss} is not"
        )
    algorithm, loss = clear_of_letters(algorithm, loss)
    loss, algorithm = kept_apart(loss, algorithm)
    knowledge = Knowledge(algorithm, loss, usable)
    given = [each for each in _parameters(algorithm, loss) if each.value is not None]
    values = {each.symbol.name: each.value for each in given}
    lock = [each.symbol.name for each in given if each.locked]
    bounds = _results(knowledge.bounds, knowledge, usable)
    attempts = tuple(Attempt(bound, lock=lock).under(values) for bound in bounds)
    stabilities = partial(_stabilities, knowledge, tuple(usable), values, lock)
    return Derivation(
        algorithm, loss, natural, attempts, catalogue, tuple(usable), knowledge, stabilities
    )


def _stabilities(
    knowledge: Knowledge, usable: Sequence[Theorem], values: Mapping[str, Any], lock: Sequence[str]
) -> list[Attempt[StabilityBound]]:
    """Of equally short chains, a theorem's usual one is that which its source's bounds take up."""
    taken_up = {
        (step.fact, bound.theorem.source)
        for bound in knowledge.bounds
        for step in bound.steps
        if bound.theorem and bound.edition == 1
    }
    chains = sorted(
        knowledge.stabilities,
        key=lambda x: (len(x.uses), (x.fact, x.theorem and x.theorem.source) not in taken_up),
    )
    given = (_result(chain, chain, knowledge, usable) for chain in chains if not chain.theorem)
    every = (*given, *_results(chains, knowledge, usable))
    return [Attempt(each, values, lock) for each in every]


def _parameters(algorithm: Algorithm, loss: Loss) -> list[Parameter]:
    # A stability that was declared for this very loss says nothing of the loss with other values.
    # The loss under study keeps its identity when only B or M is bound, but not with a new margin.
    meant = (loss, SAME) if loss.has(Ramp) else (loss,)
    declared = any(fact.tags.get("loss") in meant for fact in algorithm.facts)
    of_loss = [each._replace(locked=each.locked or declared) for each in loss.parameters]
    return [each for level in algorithm.levels() for each in level.parameters] + of_loss


def _results(
    proved: Sequence[Chain], knowledge: Knowledge, usable: Sequence[Theorem]
) -> Iterator[Any]:
    """The results in the catalogue's order, each theorem's usual chain first."""
    age = {theorem.source.key: position for position, theorem in reversed(list(enumerate(usable)))}
    for theorem in usable:
        chains = [chain for chain in proved if chain.theorem is theorem]
        # Failing its own source, a theorem leans on the oldest, so new ones change nothing.
        chains.sort(
            key=lambda chain: (
                max((each.edition for each in chain.premises), default=1),
                max((age[key] for key in chain.sources - {theorem.source.key}), default=-1),
            )
        )
        distinct: dict[object, Chain] = {}
        for chain in chains:
            distinct.setdefault(chain.fact, chain)
        for chain in distinct.values():
            yield _result(chain, chains[0], knowledge, usable)


def _result(chain: Chain, usual: Chain, knowledge: Knowledge, usable: Sequence[Theorem]) -> Any:
    """A ``Bound`` or a ``StabilityBound``, as the chain's fact is."""
    algorithm, loss, fact = knowledge.algorithm, knowledge.loss, chain.fact
    assert isinstance(fact, Gap | Stability)
    largest = next((each.largest for each in loss.facts if isinstance(each, BoundedLoss)), None)
    kind: Any = StabilityBound
    if isinstance(fact, Gap):
        applied = chain.premises[0] if chain.remark else chain  # Markov's inequality is no theorem
        met = tuple(each.fact for each in applied.premises)
        kind = partial(Bound, largest_loss=largest, premises_met=met)
    ids = [chain.theorem.id] if chain.theorem else []
    assumptions = (
        *algorithm.all_assumptions,
        *_fit_of_loss(algorithm, loss),
        *chain.assumptions,
        *[IID] * (fact.tags.get("notion") is not Notion.UNIFORM),
    )
    estimated = any(level.approximate for level in algorithm.levels())
    estimated |= takes_fractional_size(fact.value, integer_names(assumptions, {}))
    corollaries = [each for each in usable if _names_chain(each, chain)]
    cited = [Step(theorem=each, remark="this chain, stated as one result") for each in corollaries]
    return kind(
        fact.value,
        Status.APPROXIMATE if estimated else Status.UPPER,
        assumptions,
        history=History(
            steps=(*chain.steps, *cited),
            origin=ids[0] if ids else algorithm.name,
            names=names_of(algorithm, loss),
            constants=constants_of(algorithm, loss),
        ),
        claim=fact,
        ids=(*ids, *(each.id for each in corollaries)),
        via=_difference(chain, usual),
        derived_for=(algorithm, loss),
    )


def _fit_of_loss(algorithm: Algorithm, loss: Loss) -> Iterator[Assumption]:
    yield from loss.assumptions
    yield from covering(algorithm.loss_needs, loss.facts)
    if loss.span is not None and (algorithm.has(Classifier) or algorithm.has(Vote)):
        origin = f"{loss.name}, since a vote can be 2 away from its label,"
        yield Assumption(sp.Ge(loss.span, 2, evaluate=False), origin)
    if loss.signed and not any(level.has(Classifier) for level in algorithm.levels()):
        sizes = [level.largest_label for level in algorithm.levels() if level.largest_label]
        origin = f"{loss.name}, which is for labels of size at most 1,"
        yield from (Assumption(sp.Le(size, 1, evaluate=False), origin) for size in sizes)
        if not sizes:
            yield yours("the labels lie between `-1` and `1`", loss.name)


def _names_chain(corollary: Theorem, chain: Chain) -> bool:
    if corollary.corollary_of is None or chain.theorem is None:
        return False
    through, last = corollary.corollary_of
    if chain.theorem.id != last:
        return False
    stated = corollary.conclusion
    is_stability = isinstance(stated, Stability)
    if is_stability and set(stated.mismatches(chain.fact, {})) - {"value"}:
        return False
    level = 1 if is_stability else 0  # an ensemble's stability comes through its base's
    return any(theorem.id in through and depth == level for theorem, depth in chain.uses)


def _difference(chain: Chain, usual: Chain) -> tuple[str, ...]:
    """The theorems that set a chain apart, leaving out conversions if there are others."""
    extra = [s.theorem for s in chain.steps if s.theorem and (s.theorem, s.depth) not in usual.uses]
    main = [theorem for theorem in extra if not theorem.auxiliary] or extra[:1]
    if isinstance(chain.fact, Stability):
        # Stabilities may differ by conversions alone, whose ids say little without their premises'.
        main = [s.theorem for s in chain.steps[:-1] if s.theorem and not s.depth] + extra
    return tuple(dict.fromkeys(theorem.id for theorem in main))
