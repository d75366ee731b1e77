"""Checking a theorem that is bound to a name, as in ``thm9.subs(beta=prop4_4)``.

We say that the inner theorem is *carried*. It keeps its tags, and must meet the outer theorem's
premise on that name, just as in the search. An entry such as Proposition 4.4 of EEP05 concludes
whichever kind of stability it is given. So it has several *readings*, and the substitution is
allowed if one of them fits.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

import sympy as sp

from symbound.errors import AssumptionError
from symbound.symbols import STABILITIES
from symbound.theory.assumption import Assumption, settle, yours
from symbound.theory.facts.chains import Chain, Step, about_level, inherited, matches
from symbound.theory.facts.fact import Base, Fact, pattern_of
from symbound.theory.facts.properties import BoundedLoss, Lipschitz, Ramp, SecondRemoval
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.carried_size import require_any_size
from symbound.theory.formulas.cited_theorems import (
    Citation,
    Scope,
    agreement,
    cited_by,
    cited_in,
    value_in,
)
from symbound.theory.prose import listed
from symbound.theory.tags import ANY, SAME, Of

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula
    from symbound.theory.search.theorem import Theorem

F = TypeVar("F", bound="Formula")
Readings = dict[Any, list[Chain]]  # by the loss under study; SAME is any loss

_OF_THE_LOSS = (BoundedLoss, Lipschitz, Ramp)
_UPPER_BOUNDS = {"largest", "constant", "failure"}  # quantities that stay true when overstated


def admitted(formula: F) -> F:
    """The formula with the conclusion that its carried results allow. A mismatch raises."""
    history, scope = formula.history, (formula,)
    entry = history.entry
    if not any(map(is_proved, history.carried.values())):
        return formula if entry is None else formula.concluding(entry.typical_conclusion)
    formula = _resting_on(formula, list(agreement(formula)))
    if entry is None:
        return _resting_on(formula, [x for step in history.given for x in _as_stated(step, scope)])
    chain = _all(_readings(scope, _losses([formula]), 0))[0]
    if isinstance(chain.fact, Stability):  # the theorem that takes it will choose the reading
        return _resting_on(formula, [x for x in chain.assumptions if x.condition is not None])
    return _resting_on(formula.concluding(chain.fact), chain.assumptions, chain.steps)


def is_proved(formula: Formula) -> bool:
    """Whether it comes from a theorem or a derivation, and so has tags to be checked."""
    return bool(formula.theorems or formula.history.given)


def readings_like(wanted: Stability, formula: Formula, taker: str) -> list[Chain]:
    """The ways in which a formula is a stability like ``wanted``. A mismatch raises."""
    taken_by = replace(formula, history=type(formula.history)())  # which binds nothing
    return _meeting(wanted, taker, cited_by(formula, "beta", (taken_by,), direct=True), 0)


def loss_needs(chain: Chain) -> Iterator[Fact]:
    """What a chain that is for any loss takes for granted about the loss under study."""
    any_loss = all(x.fact.tags.get("loss") in (None, SAME) for x in (chain, *chain.premises))
    for premise in (each for each in chain.premises if each.depth == chain.depth):
        yield from loss_needs(premise)
        if any_loss and (_is_about_the_loss(premise.fact) or premise.fact.loss_shape):
            yield premise.fact


def covering(needs: Iterable[Fact], facts: Iterable[Fact]) -> Iterator[Assumption]:
    """A stability that was worked out for M = 1 says nothing of a loss with a larger M."""
    for need, fact in product(needs, filter(_is_about_the_loss, facts)):
        if type(need) is type(fact) and _is_about_the_loss(need):
            ((name, value),) = need.quantities.items()
            yield from _covers(name, value, fact.quantities[name], "the carried result")


def _as_stated(step: Step, scope: Scope) -> Iterator[Assumption]:
    """What makes a fact that the user states of an algorithm follow from the results it cites."""
    stated: Any = step.fact
    cited = cited_in(stated.quantities.get("value", sp.S.One), scope)
    if isinstance(stated, Stability):
        chain, loss = _meeting(stated, "the algorithm", cited, step.depth)[0], stated.loss
    elif chains := _all(_offered(stated, "the algorithm", cited, [SAME], step.depth)):
        chain, loss = chains[0], None if step.depth else getattr(scope[0], "loss", None)
    else:
        return
    yield from chain.assumptions
    if needs := list(loss_needs(chain)) if loss else []:
        if needed := loss.misfit(needs):
            raise AssumptionError(
                f"the carried result needs a loss that is {needed}; {loss} is not"
            )
        yield from covering(needs, loss.settled_facts if step.depth else loss.facts)


def _resting_on(formula: F, needs: Sequence[Assumption], steps: Sequence[Step] = ()) -> F:
    """The formula with these further assumptions, and the conversions among these steps."""
    history, known = formula.history, formula.theorems
    new = [each for each in settle(needs, history.values) if each not in formula.assumptions]
    converted = [step.theorem for step in steps if step.theorem and step.theorem not in known]
    shown = (Step(each.typical_conclusion, each) for each in dict.fromkeys(converted))
    return replace(
        formula,
        assumptions=(*formula.assumptions, *new),
        history=replace(history, steps=(*history.steps, *shown)),
    )


def _is_about_the_loss(fact: Fact) -> bool:
    return isinstance(fact, _OF_THE_LOSS) and fact.tags.get("of") is not Of.PREDICTION


def _losses(formulas: Iterable[Formula]) -> list[Any]:
    """Any loss at all, then each that is named."""
    facts: list[Fact] = []
    for formula in formulas:
        facts += [
            pattern_of(x) for one in formula.theorems for x in (one.conclusion, *one.premises)
        ]
        facts += _derived_within(formula)
    named = (fact.tags.get("loss") for fact in facts)
    return list(dict.fromkeys([SAME, *(loss for loss in named if loss not in (None, ANY))]))


def _derived_within(formula: Formula) -> Iterator[Stability]:
    yield from filter(None, [formula.stability])
    for inner in (*formula.operands, *formula.history.carried.values()):
        yield from _derived_within(inner)


# --- What an entry can conclude ---


def _readings(scope: Scope, losses: Sequence[Any], depth: int) -> Readings:
    """What the entry concludes from the results that it carries, and from the user's word."""
    if derived := scope[0].stability:  # it has one reading, in the loss that it was derived for
        chain = Chain(derived, depth, theorem=next(reversed(scope[0].general.theorems), None))
        return {loss: [chain] * (derived.loss in (None, loss)) for loss in losses}
    entry = scope[0].history.entry
    assert entry is not None
    premises = entry.premises or (entry.conclusion,)  # a definition takes what it defines
    depths = {premise: depth + isinstance(premise, Base) for premise in premises}
    carried: dict[Any, Readings] = {}
    for premise in premises:
        pattern = pattern_of(premise)
        cited = cited_in(pattern.quantities.get("value", sp.S.One), scope)
        if found := _offered(pattern, entry.id, cited, losses, depths[premise]):
            carried[premise] = found

    readings: Readings = {}
    for loss in losses:
        offers = {
            premise: list(_on_trust(pattern_of(premise), scope, loss, depths[premise]))
            for premise in premises
            if premise not in carried
        }
        # A base learner has a loss of its own.
        offers |= {p: _all(x) if isinstance(p, Base) else x[loss] for p, x in carried.items()}
        every = matches(premises, offers.__getitem__, loss)
        readings[loss] = _distinct(_concluded(entry, scope, met, loss, depth) for met in every)
    if not _all(readings):
        raise _refusal(entry.id, {pattern_of(p): _all(found) for p, found in carried.items()})
    return readings


def _on_trust(pattern: Fact, scope: Scope, loss: Any, depth: int) -> Iterator[Chain]:
    """The facts that could meet a premise for which no theorem is carried, on the user's word."""
    history = scope[0].history
    for fact in pattern.instances:
        if isinstance(fact, Stability):
            # An open failure probability may be none, except in the definition that introduces it.
            failure = value_in(fact.failure, scope)
            is_open = failure == fact.failure and history.entry and history.entry.premises
            for each in dict.fromkeys([failure, sp.S.Zero] if is_open else [failure]):
                chosen = replace(_in_loss(fact, loss), failure=each)
                narrowed = len(scope) > 1 and chosen.describe() != pattern.describe()
                said = yours(about_level(depth) + chosen.describe(), history.origin)
                yield Chain(chosen, depth, (said,) if narrowed else ())
        elif loss is not SAME and loss.misfit([fact]):
            continue
        elif not _is_about_the_loss(fact):
            yield Chain(replace(fact, constant=1) if isinstance(fact, Lipschitz) else fact, depth)
        elif loss is SAME:
            yield Chain(fact.mapped(lambda quantity: value_in(quantity, scope[:-1])), depth)
        else:
            yield from (Chain(x, depth) for x in loss.settled_facts if type(x) is type(fact))


def _concluded(
    entry: Theorem, scope: Scope, met: tuple[Chain, ...], loss: Any, depth: int
) -> Chain:
    needs = [each for chain in met for each in chain.assumptions]
    failures = {}
    for premise, chain in zip(entry.premises or (entry.conclusion,), met, strict=True):
        for name, wanted in pattern_of(premise).quantities.items():
            actual = chain.fact.quantities[name]
            if name == "failure" and wanted.is_Symbol:
                failures[wanted] = actual
            # The outermost bindings are left to ``settle``, which names them if they fail.
            inner = value_in(wanted, scope[:-1])
            if name != "value" and isinstance(chain.fact, (Stability, *_OF_THE_LOSS)):
                same = actual in (inner, value_in(wanted, scope))
                for need in [] if same else _covers(name, inner, actual, entry.id):
                    said = _covers(name, wanted, actual, entry.id) if inner.is_number else []
                    needs.append(replace(need, text=said[0].describe()) if said else need)
    fact = entry.conclusion.substituted({}, inherited(met, loss))
    if isinstance(fact, Stability) and fact.failure != 0:
        fact = replace(fact, failure=value_in(fact.failure.xreplace(failures), scope))
    return Chain(fact, depth, tuple(needs), entry, met)


def _covers(quantity: str, stated: sp.Expr, actual: sp.Expr, origin: str) -> list[Assumption]:
    """What makes the value that a formula uses for a quantity safe, given the actual one."""
    relation = sp.Ge if quantity in _UPPER_BOUNDS else sp.Eq
    trivial = stated == actual or (actual == 0 and relation is sp.Ge)
    return [] if trivial else [Assumption(relation(stated, actual, evaluate=False), origin)]


def _in_loss(fact: Stability, loss: Any) -> Stability:
    return replace(fact, loss=loss) if fact.loss in (SAME, ANY) else fact


# --- From cited results to candidates for a premise ---


def _meeting(wanted: Stability, taker: str, cited: Iterable[Citation], depth: int) -> list[Chain]:
    """The chains that make true what the user says of an algorithm."""
    cited = list(cited)
    losses = _losses(each.scope[0] for each in cited)
    # A reading for any loss will do, and any failure probability that the stated one covers.
    open_ended = replace(
        wanted,
        value=sp.Dummy(),
        failure=sp.Dummy() if wanted.failure else 0,
        loss=ANY if wanted.loss is SAME else wanted.loss,
    )
    if not (offered := _all(_offered(open_ended, taker, cited, losses, depth))):
        return [Chain(fact, depth) for fact in wanted.instances]
    either = (open_ended, replace(open_ended, loss=ANY if wanted.loss is SAME else SAME))
    found = [met[0] for each in either for met in matches([each], lambda _: offered, SAME)]
    if not found:
        raise _refusal(taker, {open_ended: offered})
    failures = (
        _covers("failure", wanted.failure, x.fact.quantities["failure"], taker) for x in found
    )
    return [
        replace(chain, assumptions=(*chain.assumptions, *needs))
        for chain, needs in zip(found, failures, strict=True)
    ]


def _offered(
    pattern: Fact, taker: str, cited: Iterable[Citation], losses: Sequence[Any], depth: int
) -> Readings:
    """What the cited theorems offer for a premise. It is empty if none is cited for it."""
    sources = []
    for scope, name, direct in cited:
        history = scope[0].history
        stated = history.entry.typical_conclusion if history.entry else scope[0].stability
        # Under symmetry, which is the user's to vouch for, a stability serves for a second removal.
        if direct and type(stated) is not type(pattern) and not isinstance(pattern, SecondRemoval):
            what = stated.describe_kind() if stated else "a bound on the gap"
            raise _mismatch(taker, pattern, f"{history.origin or 'your formula'} states {what}")
        if direct and type(stated) is type(pattern) is not Stability:
            return _readings(scope, losses, depth)
        if not (isinstance(stated, Stability) and isinstance(pattern, Stability | SecondRemoval)):
            continue
        if (depth or isinstance(pattern, SecondRemoval)) and name not in STABILITIES:
            raise AssumptionError(
                f"{taker} needs a stability on fewer than `m` points, but `{name}` is one number, "
                f"at the full size. Put {history.origin} in place of the stability itself"
            )
        if isinstance(pattern, SecondRemoval):
            continue
        require_any_size(scope[0])
        found = _readings(scope, losses, depth)
        if direct:
            return {loss: _converted(chains, at_no_cost=True) for loss, chains in found.items()}
        sources.append(_converted(_all(found), at_no_cost=False))
    if not (sources and isinstance(pattern, Stability)):
        return {}
    allowed = [
        replace(fact, failure=sp.Add(*failures))
        for fact in pattern.instances
        for failures in product(*(_failures_as(fact, each) for each in sources))
    ]
    if not allowed:
        raise _refusal(taker, {pattern: [chain for each in sources for chain in each]})
    return {loss: [Chain(_in_loss(fact, loss), depth) for fact in allowed] for loss in losses}


def _failures_as(target: Fact, source: Sequence[Chain]) -> Iterable[sp.Expr]:
    """The failure probabilities at which algebra could make the target out of the source.

    The user's algebra can change what is measured, but not how it is averaged or refitted.
    """
    free = {"value", "of", "loss", "failure"}
    able = (each.fact for each in source if set(target.mismatches(each.fact, {})) <= free)
    return dict.fromkeys(fact.quantities["failure"] for fact in able)


def _converted(chains: Sequence[Chain], at_no_cost: bool) -> list[Chain]:
    """These chains, then what the conversions make of them; perhaps only with the same value."""
    found = {_kind(chain.fact): chain for chain in chains}
    waiting = list(chains)
    for chain in waiting:
        for conversion in _conversions():
            (premise,) = map(pattern_of, conversion.premises)
            costs = conversion.term != premise.quantities["value"]
            if (at_no_cost and costs) or premise.mismatches(chain.fact, {}):
                continue
            tags = inherited([chain], chain.fact.tags["loss"])
            fact = conversion.conclusion.substituted({}, tags)
            if _kind(fact) not in found:
                step = Chain(fact, chain.depth, chain.assumptions, conversion, (chain,))
                waiting.append(found.setdefault(_kind(fact), step))
    return waiting


@cache
def _conversions() -> list[Theorem]:
    """Those that turn one stability into another, and ask for nothing else."""
    from symbound.literature.conversions import THEOREMS

    return [each for each in THEOREMS if [*map(type, each.premises)] == [Stability]]


def _kind(fact: Fact) -> tuple[Any, ...]:
    return (*fact.tags.values(), fact.quantities.get("failure"))


def _distinct(chains: Iterable[Chain]) -> list[Chain]:
    first: dict[tuple[Any, ...], Chain] = {}
    for chain in chains:
        first.setdefault(_kind(chain.fact), chain)
    return list(first.values())


def _all(readings: Readings) -> list[Chain]:
    return _distinct(chain for chains in readings.values() for chain in chains)


# --- Refusals ---


def _refusal(taker: str, offered: Mapping[Fact, Sequence[Chain]]) -> AssumptionError:
    givers = []
    for pattern, chains in offered.items():
        # A conversion that was made here follows the chain that it starts from.
        as_stated = [x for x in chains if not any(premise in chains for premise in x.premises)]
        nearest = min(as_stated, key=lambda chain: len(pattern.mismatches(chain.fact, {})))
        givers.append(nearest.theorem.id if nearest.theorem else "your formula")
        if all(pattern.mismatches(chain.fact, {}) for chain in chains):
            instead = f"{givers[-1]} gives only {nearest.fact.describe_kind()}"
            return _mismatch(taker, pattern, instead + _remedy(pattern, nearest.fact))
    return AssumptionError(
        f"the premises of {taker} cannot all hold with those of {listed(givers)}"
    )


def _mismatch(taker: str, pattern: Fact, instead: str) -> AssumptionError:
    return AssumptionError(f"{taker} needs {pattern.describe_kind()}, but {instead}")


def _remedy(wanted: Fact, known: Fact) -> str:
    conversions = {
        ("of", "prediction"): "symbound:lipschitz",
        ("perturbation", "remove"): "symbound:to-replace",
    }
    steps = [
        conversions.get((name, known.tags.get(name, ""))) for name in wanted.mismatches(known, {})
    ]
    if not all(steps) or ("symbound:to-replace" in steps and known.tags["notion"] != "uniform"):
        return ""
    return f". Carry it through {listed(filter(None, steps))} first, or let derive find the chain"
