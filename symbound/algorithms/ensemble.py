"""The part that all ensembles share: what they inherit from their base learner."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from symbound.errors import InputError
from symbound.losses import ramp, zero_one
from symbound.symbols import m
from symbound.theory.assumption import to_assumptions
from symbound.theory.description import Algorithm, BagSizes, Parameter, kept_apart
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import Absent, Classifier, PredictionRange, Symmetric, Vote


def ensemble(
    name: str,
    base: Any,
    facts: Iterable[Fact],
    sizes: BagSizes,
    given: tuple[Parameter, ...],
    *,
    keeps: tuple[type[Fact], ...] = (PredictionRange,),
    conditions: Iterable[Any] = (),
    options: Iterable[str] = (),
    vouched: tuple[type[Fact], ...] = (),
    absent: tuple[Absent, ...] = (),
) -> Algorithm:
    """Describe an average of fits of ``base``, on bags of the given ``sizes``.

    It has ``facts`` of its own, and inherits those facts of the base whose types are in ``keeps``
    and whose values do not depend on m. ``given`` holds its parameters, and ``options`` its other
    arguments as they are printed. ``vouched`` names the kinds of fact that the user must check.
    """
    if not isinstance(base, Algorithm):
        given_text = "the text " * isinstance(base, str)
        raise InputError(
            f"{name} needs a base algorithm, such as knn(k=1), not {given_text}{base!r}"
        )
    if base.why_no_bags:
        raise InputError(f"{name}: {base.why_no_bags}")
    kept = [
        f
        for f in base.facts
        if isinstance(f, keeps) and not any(q.has(m) for q in f.quantities.values())
    ]
    votes = base.has(Classifier) or base.has(Vote)
    # The constants of the base's own loss hold only within the base's range.
    inherited = base.loss if PredictionRange in keeps else None
    outer = Algorithm(
        name,
        [*facts, *kept, *([Vote()] if votes else [])],
        assumptions=to_assumptions(conditions),
        parameters=given,
        options=tuple(options),
        absent=absent,
        vouched=(
            *vouched,
            *(kind for kind in (Symmetric, PredictionRange) if issubclass(kind, base.vouched)),
        ),
        loss=ramp(margin=1) if votes and inherited in (None, zero_one()) else inherited,
        needs_at_most_m=base.needs_at_most_m,
        bag_sizes=sizes,
    )
    outer, base = kept_apart(outer, base)
    return replace(outer, base=base)
