"""Which of a derivation's bounds a plot draws, when none is asked for by name.

A later edition of the catalogue adds no curve. Its bound takes the place of an earlier one, and
only if it is the least of its kind somewhere along the axis.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from symbound.render.choosing import TIE
from symbound.render.headlines import is_published, is_users, of_the_source_papers
from symbound.render.plots.curves import Curve, Sampled
from symbound.render.plots.naming import keys_of
from symbound.theory.search.derivation import of_the_first_edition


def thinned(found: Sampled, named: Collection[str]) -> Sampled:
    """A curve stays if the user has ``named`` it, as by giving it a colour."""
    pools: dict[Any, list[Curve]] = {}
    for curve in found.curves:
        pools.setdefault(curve.entry.chosen_from, []).append(curve)
    kept = {
        curve
        for derivation, pool in pools.items()
        for curve in (pool if derivation is None else _chosen(pool))
    }
    curves = [x for x in found.curves if x in kept or not {*keys_of(x, found)}.isdisjoint(named)]
    return found._replace(curves=curves)


def _chosen(curves: Sequence[Curve]) -> list[Curve]:
    bounds: dict[str, Any] = {x.formula.row_label: x.formula for x in curves}
    earlier = {each.label for each in of_the_first_edition(list(bounds.values()))}
    wins, excess = _standings(curves)
    needed = {label for label, bound in bounds.items() if is_users(bound)}
    for kind in {bound.kind for bound in bounds.values()}:
        alike = [bound for bound in bounds.values() if bound.kind == kind]
        needed.add(max((each.label for each in alike), key=wins.__getitem__))
        papers = [each.label for each in of_the_source_papers(alike)]
        needed.update(sorted(papers, key=excess.__getitem__)[:1])
    ranked = sorted(
        (label for label in bounds if label in needed or label in earlier or wins[label]),
        key=lambda x: (x not in needed, -wins[x], not is_published(bounds[x]), excess[x]),
    )
    chosen = ranked[: max(len(earlier), len(needed))]
    return [curve for curve in curves if curve.formula.row_label in chosen]


def _standings(curves: Sequence[Curve]) -> tuple[Counter[str], Counter[str]]:
    """For each bound, at how many points it is the least of its kind, and how many beat it."""
    contests: dict[Any, list[Curve]] = {}
    for curve in curves:
        contests.setdefault((curve.entry.against, curve.panel, curve.contest), []).append(curve)
    wins, excess = Counter[str](), Counter[str]()
    for rivals in contests.values():
        table = np.nan_to_num([each.values for each in rivals], nan=np.inf, posinf=np.inf)
        least = table.min(axis=0)
        winners = np.isclose(table, least, rtol=TIE, atol=0).argmax(axis=0)
        level = rivals[0].vacuous_from
        counts = np.isfinite(least) & (least < level if level is not None else True)
        counts = counts if counts.any() else np.isfinite(least)  # a vacuous win is worth little
        for number, curve in enumerate(rivals):
            wins[curve.formula.row_label] += int((winners[counts] == number).sum())
            excess[curve.formula.row_label] += int((table < table[number]).sum())
    return wins, excess
