"""A gap below which no theorem can go, from the premises of a bound's last step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.errors import DerivationError
from symbound.expressions import Rule, names_in, substitute
from symbound.expressions.building import build
from symbound.literature import proved_limits
from symbound.losses import zero_one
from symbound.symbols import M, m
from symbound.theory.assumption import Assumption, settle
from symbound.theory.bounds import Bound
from symbound.theory.derived import LowerLimit
from symbound.theory.facts.chains import Step
from symbound.theory.facts.claims import GapLimit, Tail
from symbound.theory.facts.fact import Base, Fact, Premise, as_stated, is_placeholder, pattern_of
from symbound.theory.facts.properties import Classifier, Ramp, RandomBags
from symbound.theory.formulas.binding import History, rebased
from symbound.theory.prose import named
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import ANY, SAME, Predictor, Status


def lower_limit(bound: Bound) -> LowerLimit:
    general = bound.general
    last = next(each for each in general.theorems if each.id == bound.id)
    if worded := [each for each in last.conditions if each.condition is None]:
        raise _unknown(last, f"is known to meet its condition, that {worded[0].describe()}")
    deviation = [last.conclusion.deviation.name] if isinstance(last.conclusion, Tail) else []
    if free := last.own_names - {"m", "delta", *deviation}:
        raise DerivationError(
            f"{last.id} has no known lower limit: no premise fixes {named(free)}, which may depend "
            "on the data"
        )
    facts = general.premises_met or tuple(map(pattern_of, last.premises))
    found = dict(_applicable(general, last, facts))
    if not found:
        raise _unknown(last, "meets all of its premises")
    improved = {limit.improves for limit in found.values()}
    found = {entry: limit for entry, limit in found.items() if entry.id not in improved}

    # The last theorem's own conditions come from its proof, and another theorem may lack them.
    needs = [x for x in general.assumptions if x.condition is not None and x.origin != last.id]
    needs += [each for limit in found.values() for each in limit.provided]
    value = build(sp.Max, *(limit.value for limit in found.values()))
    tags = {name: bound.claim.tags[name] for name in ("error", "guarantee", "predictor")}
    limit = LowerLimit(
        value,
        Status.APPROXIMATE if general.status is Status.APPROXIMATE else Status.LOWER,
        settle(needs, {}),
        history=History(
            steps=tuple(Step(replace(x, **tags), entry) for entry, x in found.items()),
            origin=next(iter(found)).id,
            names=general.all_names,
            constants=general.fixed_constants,
        ),
        claim=GapLimit(value, **tags),
        ids=tuple(entry.id for entry in found),
        derived_for=bound.derived_for,
        limited=last,
        premises=tuple(_with_constants(last.premises, facts)),
    )
    return rebased(bound, limit)


def _with_constants(premises: Sequence[Premise], facts: Sequence[Fact]) -> Iterator[Premise]:
    """The premises as the theorem words them, at the constants of the facts that met them."""
    bags = [each.quantities["size"] for each in facts if each.tags.get("scheme") == "subsample"]
    for premise, fact in zip(premises, facts, strict=True):
        filled = replace(pattern_of(premise), **fact.quantities)
        if isinstance(premise, Base):  # whose m is the size of a bag
            yield Base(filled.substituted({m: bags[0]}, filled.tags)) if bags else premise
        else:
            yield filled


def _unknown(last: Theorem, why: str) -> DerivationError:
    return DerivationError(f"{last.id} has no known lower limit: no learner in the catalogue {why}")


def _applicable(
    bound: Bound, last: Theorem, facts: Sequence[Fact]
) -> Iterator[tuple[Theorem, GapLimit]]:
    """The entries whose learners meet the premises, each with its claim at their constants."""
    losses = {pattern_of(each).tags.get("loss") for each in last.premises} - {None, SAME, ANY}
    signed = {type(each) for each in facts} & {Classifier, Ramp}
    if losses - {zero_one()} or len(signed) > 1:  # a wide ramp of -1 or +1 spans less than 1
        return
    is_zero_one = losses or signed or bound.loss == zero_one()
    kind = dict(bound.claim.tags)
    if last.conclusion.tags.get("predictor") is SAME:  # of a randomised learner, that is the mean
        kind["predictor"] = Predictor.SEED_MEAN
    for entry in [proved_limits.fixed] if _takes_other_sizes(last) else proved_limits.THEOREMS:
        limit: Any = entry.conclusion
        if not all(limit.admits(name, kind[name]) for name in limit.tags):
            continue
        values = _constants(entry, last.premises, facts)
        if values is None or (is_zero_one and Classifier not in limit.also):
            continue
        needs = [each.substituted(values) for each in entry.conditions]
        if is_zero_one:  # which reaches 1, however large M is
            needs.append(Assumption(sp.Ge(values.get(M, 1), 1, evaluate=False), entry.id))
            values[M] = sp.S.One
        if not _left_free(limit.value, values):
            yield entry, replace(limit, value=substitute(limit.value, values), provided=needs)


def _takes_other_sizes(theorem: Theorem) -> bool:
    """Whether it uses a stability at a size for which no learner but a fixed one is built."""
    bags = [each.size for each in theorem.premises if isinstance(each, RandomBags)]
    built_for = [
        substitute(value, {m: bags[0]}) if isinstance(premise, Base) and bags else value
        for premise in theorem.premises
        for value in pattern_of(premise).quantities.values()
    ]
    used = (*theorem.conclusion.quantities.values(), *(x.condition for x in theorem.conditions))
    return not sp.Tuple(*used).atoms(AppliedUndef) <= {*built_for}


def _constants(
    entry: Theorem, premises: Sequence[Premise], facts: Sequence[Fact]
) -> dict[Any, Any] | None:
    """The constants at which the entry's learner meets the premises, or None if it cannot."""
    also: tuple[type, ...] = entry.conclusion.also  # type: ignore[attr-defined]
    values: dict[Any, Any] = {}
    for premise, fact in zip(premises, facts, strict=True):
        own = next((each for each in entry.premises if _meets(each, premise)), None)
        if own is None:
            if not {type(premise), type(fact)} <= {*also}:
                return None
            continue
        for name, placeholder in pattern_of(own).quantities.items():
            actual = fact.quantities[name]
            if isinstance(placeholder, AppliedUndef):
                placeholder, actual = placeholder.func, Rule(m, actual)
            elif not is_placeholder(placeholder):
                continue
            if values.setdefault(placeholder, actual) != actual:
                return None
    return values


def _meets(own: Premise, premise: Premise) -> bool:
    has, wanted = pattern_of(own), pattern_of(premise)
    if type(own) is not type(premise) or type(has) is not type(wanted):
        return False
    tags = wanted.tags.keys() - {"loss"}
    return any(tags.isdisjoint(wanted.mismatches(each, {})) for each in as_stated(has))


def _left_free(value: sp.Expr, values: dict[Any, Any]) -> bool:
    return bool(names_in(value) - {"m", "delta", *(each.name for each in values)})
