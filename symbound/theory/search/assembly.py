"""From the search's chains to a ``Derivation``.

The search works in symbols. Here each chain that ends in a bound on the gap becomes a ``Bound``,
and only then do the parameters of the algorithm and the loss get their values.
"""

from collections.abc import Iterator, Sequence

import sympy as sp

from symbound.errors import InputError
from symbound.theory.assumption import Assumption, yours
from symbound.theory.bounds import Bound
from symbound.theory.description import Algorithm, Loss, Parameter, kept_apart, names_of
from symbound.theory.facts.chains import Chain, Step
from symbound.theory.facts.claims import Gap
from symbound.theory.facts.properties import BoundedLoss, Classifier, Ramp, Vote
from symbound.theory.formulas.binding import History
from symbound.theory.formulas.carrying import covering
from symbound.theory.formulas.resolution import integer_names, takes_fractional_size
from symbound.theory.search.chaining import Knowledge
from symbound.theory.search.derivation import Attempt, Derivation
from symbound.theory.search.name_clashes import clear_of_letters, constants_of
from symbound.theory.search.theorem import IID, Catalogue, Theorem
from symbound.theory.tags import SAME, Status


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
    attempts = (Attempt(bound, lock=lock).under(values) for bound in _bounds(knowledge, usable))
    return Derivation(
        algorithm, loss, natural, tuple(attempts), catalogue, tuple(usable), knowledge
    )


def _parameters(algorithm: Algorithm, loss: Loss) -> list[Parameter]:
    # A stability that was declared for this very loss says nothing of the loss with other values.
    # The loss under study keeps its identity when only B or M is bound, but not with a new margin.
    meant = (loss, SAME) if loss.has(Ramp) else (loss,)
    declared = any(fact.tags.get("loss") in meant for fact in algorithm.facts)
    of_loss = [each._replace(locked=each.locked or declared) for each in loss.parameters]
    return [each for level in algorithm.levels() for each in level.parameters] + of_loss


def _bounds(knowledge: Knowledge, usable: Sequence[Theorem]) -> Iterator[Bound]:
    """The bounds in the catalogue's order, each theorem's usual chain first."""
    age = {theorem.source.key: position for position, theorem in reversed(list(enumerate(usable)))}
    for theorem in usable:
        chains = [chain for chain in knowledge.bounds if chain.theorem is theorem]
        # Failing its own source, a theorem leans on the oldest, so new sources change nothing.
        chains.sort(
            key=lambda chain: max(
                (age[key] for key in chain.sources - {theorem.source.key}), default=-1
            )
        )
        distinct: dict[object, Chain] = {}
        for chain in chains:
            distinct.setdefault(chain.fact, chain)
        for chain in distinct.values():
            yield _bound(chain, chains[0], knowledge, usable)


def _bound(chain: Chain, usual: Chain, knowledge: Knowledge, usable: Sequence[Theorem]) -> Bound:
    assert chain.theorem is not None
    assert isinstance(chain.fact, Gap)
    algorithm, loss = knowledge.algorithm, knowledge.loss
    assumptions = (
        *algorithm.all_assumptions,
        *_fit_of_loss(algorithm, loss),
        *chain.assumptions,
        IID,
    )
    estimated = any(level.approximate for level in algorithm.levels())
    estimated |= takes_fractional_size(chain.fact.value, integer_names(assumptions, {}))
    corollaries = [each for each in usable if _names_chain(each, chain)]
    cited = [Step(theorem=each, remark="this chain, stated as one result") for each in corollaries]
    return Bound(
        chain.fact.value,
        Status.APPROXIMATE if estimated else Status.UPPER,
        assumptions,
        history=History(
            steps=(*chain.steps, *cited),
            origin=chain.theorem.id,
            names=names_of(algorithm, loss),
            constants=constants_of(algorithm, loss),
        ),
        claim=chain.fact,
        ids=(chain.theorem.id, *(each.id for each in corollaries)),
        via=_difference(chain, usual),
        largest_loss=next(
            (fact.largest for fact in loss.facts if isinstance(fact, BoundedLoss)), None
        ),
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
    return chain.theorem.id == last and any(
        t.id in through and depth == 0 for t, depth in chain.uses
    )


def _difference(chain: Chain, usual: Chain) -> tuple[str, ...]:
    """The theorems that set a chain apart, leaving out conversions if there are others."""
    extra = [s.theorem for s in chain.steps if s.theorem and (s.theorem, s.depth) not in usual.uses]
    main = [theorem for theorem in extra if not theorem.auxiliary] or extra[:1]
    return tuple(dict.fromkeys(theorem.id for theorem in main))
