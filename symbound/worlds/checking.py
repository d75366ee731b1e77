"""The search for a counterexample to each theorem.

A theorem is first compared with every world of the search space. A world is hard if the truth
comes close to the bound there. In the hardest, each premise in turn is given larger constants.
The hardest lookup tables are then changed one entry at a time, to make them harder still.
A lower limit is compared with the one learner that it names.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, product
from random import Random
from typing import Any

import sympy as sp

from symbound.arguments import read_flag, read_integer, several
from symbound.errors import InputError
from symbound.literature import THEOREMS
from symbound.parsing.conversion import to_expression
from symbound.progress import track
from symbound.theory.search.theorem import Catalogue, Theorem
from symbound.worlds.comparisons import Comparison, comparisons, in_words
from symbound.worlds.counterexamples import check_errata
from symbound.worlds.limit_trials import LEARNERS, constants, limit_comparisons
from symbound.worlds.lookup_learners import LookupLearner
from symbound.worlds.results import (
    NO_COUNTEREXAMPLE,
    NOT_EXERCISED,
    REFUTED,
    CheckReport,
    CheckResult,
)
from symbound.worlds.search_space import worlds

# By ``thorough``: how many of the hardest worlds a search starts from, and its number of steps.
_SEARCH = {False: (2, 8), True: (6, 100)}


def check(
    theorem: Theorem | str | None = None,
    *,
    theorems: Theorem | Iterable[Theorem] = (),
    seed: int = 0,
    thorough: bool = False,
    shrink: Any = 1,
) -> CheckReport:
    """Look for a counterexample to a theorem, or to any statement in the catalogue.

    ``theorems`` adds your own to the catalogue. ``seed`` drives the search for bad cases, and
    ``thorough`` makes it longer. ``shrink`` multiplies each bound, to show what would be caught.
    Finding no counterexample is evidence, not proof.
    """
    seed = read_integer(seed, "seed", least=None)
    factor, thorough = to_expression(shrink), read_flag(thorough, "thorough")
    if not (factor.is_Rational and 0 < factor <= 1):
        raise InputError(f"shrink must be a fraction above 0 and at most 1, not {shrink}")
    extra = several(theorems, Theorem, "a Theorem")
    catalogue = Catalogue([*THEOREMS, *extra])
    if theorem is None:
        chosen = [each for each in catalogue if each.premises or each in extra]
    else:
        chosen = [theorem if isinstance(theorem, Theorem) else catalogue[theorem]]
    results = [_result(each, seed, thorough, factor) for each in track(chosen, "Checking")]
    errata = check_errata(None if theorem is None else chosen)
    return CheckReport(tuple(results), tuple(errata), seed, thorough, str(factor))


def _result(theorem: Theorem, seed: int, thorough: bool, shrink: sp.Expr) -> CheckResult:
    if not theorem.premises and not theorem.bounds_the_gap:
        return CheckResult(theorem.id, NOT_EXERCISED, reason="a definition claims nothing.")
    if worded := [each for each in theorem.conditions if each.condition is None]:
        return CheckResult(theorem.id, NOT_EXERCISED, reason=f"no world can test that {worded[0]}.")
    if theorem.limits_theorems and theorem.id not in LEARNERS:
        return CheckResult(theorem.id, NOT_EXERCISED, reason="no world has the limit's learner.")
    count, closest, applies = 0, 0.0, False
    for each in _all_comparisons(theorem, seed, thorough, shrink):
        applies = True
        if not each.vacuous or theorem.last_resort:  # which claims only what the range gives
            count, closest = count + 1, max(closest, each.ratio)
        if each.fails:
            return CheckResult(theorem.id, REFUTED, count, closest, in_words(each))
    if count:
        return CheckResult(theorem.id, NO_COUNTEREXAMPLE, count, min(closest, 1.0))
    reason = (
        "the bound is vacuous in every world that meets the premises."
        if applies
        else "no world meets the premises and conditions, and can measure the conclusion."
    )
    return CheckResult(theorem.id, NOT_EXERCISED, reason=reason)


def _all_comparisons(
    theorem: Theorem, seed: int, thorough: bool, shrink: sp.Expr
) -> Iterator[Comparison]:
    if theorem.limits_theorems:
        yield from limit_comparisons(theorem, constants(seed, thorough), shrink)
        return
    met = []
    for world, table in worlds(seed, thorough):
        if found := list(comparisons(theorem, world, shrink)):
            yield from found
            met.append((_hardness(found), world, table))
    met.sort(key=lambda each: -each[0])
    count, steps = _SEARCH[thorough]
    # A premise stays true with a larger constant, and so must the conclusion.
    listed = [world for _, world, _ in met if not world.solved][:count]
    solved = [world for _, world, _ in met if world.solved][:count]
    for world, premise in product([*listed, *solved], theorem.premises):
        yield from (each for each in comparisons(theorem, world, shrink, premise) if each.fails)
    random = Random(f"{seed} {theorem.id}")
    for hardness, table in [(hardness, table) for hardness, _, table in met if table][:count]:
        yield from chain.from_iterable(_climb(theorem, table, hardness, steps, random, shrink))


def _climb(
    theorem: Theorem,
    table: LookupLearner,
    hardness: float,
    steps: int,
    random: Random,
    shrink: sp.Expr,
) -> Iterator[list[Comparison]]:
    """Change one entry at a time, and keep each change that makes the world no easier."""
    for _ in range(steps):
        trial = table.mutated(random)
        found = list(comparisons(theorem, trial.world(), shrink))
        yield found
        if _hardness(found) >= hardness:
            table, hardness = trial, _hardness(found)


def _hardness(found: Iterable[Comparison]) -> float:
    return max((each.ratio for each in found), default=0.0)
