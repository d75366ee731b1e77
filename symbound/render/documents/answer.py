"""What a report opens with: the point that it speaks of, and the bounds that lead there."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import sympy as sp

from symbound.errors import AssumptionError, EvaluationError
from symbound.parsing.reading import Span
from symbound.render import grids
from symbound.render.bands import band_of
from symbound.render.choosing import USUAL_SIZE, Pending, best_of_each
from symbound.render.comparison import Comparison
from symbound.render.entries import (
    Entry,
    axes_for,
    bound_entries,
    cited,
    common_settings,
    entries_of,
    integers_among,
    still_open,
)
from symbound.render.headlines import Headline, headlines, is_published, is_users
from symbound.theory.bounds import Bound
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.resolution import expressions_of, relevant
from symbound.theory.prose import alphabetical, inline, listed
from symbound.theory.search.derivation import Derivation, of_the_first_edition

Subject = Derivation | Comparison
Axes = Mapping[str, grids.Axis]

_FINE_STEPS = 40


@dataclass(frozen=True)
class Finding:
    """A leading bound as the report writes it, and its figures at the report's point."""

    entry: Entry
    headline: Headline | None  # None for an algorithm whose bounds all fail there
    remark: str = ""  # that failure; or a smaller sample size, and the bindings that are its own


@dataclass(frozen=True)
class Answer:
    shown: Subject  # for formulas.tex: the derivation, or each algorithm with its finding
    findings: list[Finding]
    settings: str  # the point and the other bindings, as a list in a sentence
    notes: list[str]  # sentences on how the findings were chosen
    leading: list[Entry]  # the findings, and in a comparison the bounds that win elsewhere
    others: list[Entry]
    omitted: int  # the number of bounds that are in neither


def results_of(subject: Subject | Iterable[Any]) -> list[Any]:
    return subject.results if isinstance(subject, Comparison) else list(subject)


def key_of(entry: Entry) -> str:
    """What a row of values goes by: its algorithm in a comparison, and otherwise its ids."""
    return entry.name if entry.contender else entry.formula.row_label


def limit_of(finding: Finding) -> Formula | None:
    """The lower limit of its bound, at the report's point."""
    limit = band_of(Entry((), finding.headline.bound)).limit if finding.headline else None
    return limit.formula if limit else None


def answer_of(
    subject: Subject, fixed: Mapping[str, Any], axes: Axes, in_formulas: Mapping[str, Any],
    gap: sp.Expr | None,
) -> Answer:  # fmt: skip
    """Of the fixed bindings, only ``in_formulas`` are made in the formulas that are shown."""
    here = chosen_point(subject, fixed, axes)
    if isinstance(subject, Comparison):
        return _compared(subject, here, in_formulas, _winners(subject, fixed, axes), gap)
    shown, there = subject.under(_reaching(subject, in_formulas)), subject.under(here)
    answer, settings = headlines(there, gap), common_settings(list(there))
    by_label = {key_of(entry): _in_letters(entry) for entry in entries_of(shown)}
    findings = [
        # The point may revive a bound that an earlier binding had ruled out.
        _finding(by_label.pop(x.bound.label, Entry(cited(x.bound), x.bound)), x, settings)
        for x in answer.every
    ]
    leading = [each.entry for each in findings]
    others = _for_the_appendix(by_label.values(), entries_of(shown))
    omitted = len(by_label) - len(others)
    return Answer(shown, findings, _listed(settings), answer.notes, leading, others, omitted)


def _for_the_appendix(entries: Iterable[Entry], every: Iterable[Entry]) -> list[Entry]:
    """The published bounds and the user's. Of symbound's own, a document has those that lead."""
    pools: dict[Any, list[Any]] = {}
    for entry in every:
        pools.setdefault(entry.contender, []).append(entry.formula)

    @cache
    def first_labels(contender: Any) -> set[str]:
        return {each.label for each in of_the_first_edition(pools[contender])}

    def belongs(entry: Entry) -> bool:
        if not isinstance(bound := entry.formula, Bound) or is_users(bound):
            return True
        return is_published(bound) and bound.label in first_labels(entry.contender)

    return list(filter(belongs, entries))


def chosen_point(subject: Subject, fixed: Mapping[str, Any], axes: Axes) -> dict[str, Any]:
    """The fixed bindings, and one value from each list or range.

    That is the usual m or the nearest to it, and the first of any other name's values; unless
    another point leaves more errors, or more algorithms, with a bound.
    """
    entries = entries_of(subject)
    points = _points(entries, fixed, axes)
    if isinstance(span := axes.get("m"), Span) and span[0] <= USUAL_SIZE <= span[1]:
        points += _points(entries, fixed, {**axes, "m": [USUAL_SIZE]})
    best, most = _reaching(subject, fixed), 0
    for point in sorted(points, key=_distance):
        bindings = _reaching(subject, {**fixed, **point})
        with suppress(AssumptionError, EvaluationError):
            if (answered := _questions(_under(entries, bindings))) > most:
                best, most = bindings, answered
        if most == _questions(entries):
            break
    return best


def _listed(settings: Mapping[str, sp.Basic]) -> str:
    """Bindings as a list in a sentence, with m and delta first."""
    names = sorted(alphabetical(settings), key=lambda name: (name != "m", name != "delta"))
    return listed(inline(settings[name]) for name in names) if names else ""


def _points(entries: Sequence[Entry], fixed: Mapping[str, Any], axes: Axes) -> list[grids.Point]:
    return grids.points_of(axes_for(entries, fixed, axes), integers_among(entries, fixed, axes))


def _distance(point: grids.Point) -> sp.Expr:
    size = point.get("m", USUAL_SIZE)
    return max(size / USUAL_SIZE, USUAL_SIZE / size) if size.is_number else sp.S.One


def _questions(entries: Iterable[Entry]) -> int:
    """How many algorithms have a bound here; or in a derivation, how many errors."""
    return len({x.contender or getattr(x.formula, "error", None) for x in entries if not x.failure})


def _reaching(subject: Subject, bindings: Mapping[str, Any]) -> dict[str, Any]:
    return relevant({name for each in results_of(subject) for name in each.all_names}, bindings)


def _under(entries: Sequence[Entry], bindings: Mapping[str, Any]) -> list[Entry]:
    return [entry for entry, _ in bound_entries(entries, bindings, [{}])[0]]


def _in_letters(entry: Entry) -> Entry:
    """The bound as a function of m and delta, even if they have been given numbers."""
    formula = entry.formula
    numbers = {n for n, x in expressions_of(formula.bindings).items() if x.is_number}
    return replace(entry, formula=formula.without(*({"m", "delta"} & numbers) - formula.locked))


def _finding(entry: Entry, headline: Headline, shared: Mapping[str, sp.Basic]) -> Finding:
    own = {n: x for n, x in common_settings([headline.bound]).items() if n not in shared}
    return Finding(entry, headline, f"here {_listed(own)}" if own else "")


def _compared(
    rivals: Comparison, here: Mapping[str, Any], in_formulas: Mapping[str, Any], winners: set[int],
    gap: sp.Expr | None,
) -> Answer:  # fmt: skip
    entries = entries_of(rivals)
    there = _under(entries, here)
    written = _under(entries, _reaching(rivals, in_formulas))
    written = [y if x.failure else x for x, y in zip(written, there, strict=True)]
    places, notes = _least_of_each([(entry, {}) for entry in there])
    lettered = list(map(_in_letters, written))
    settings = common_settings([entry.formula for entry in there if not entry.failure])
    findings = [
        Finding(lettered[i], None, failure.sentence)
        if (failure := there[i].failure)
        else _finding(lettered[i], Headline(there[i].formula, False, gap), settings)
        for i in places
    ]
    for number, finding in enumerate(findings):
        if sooner := _sooner(finding, there):
            place, said = sooner
            findings[number] = replace(
                finding, remark="; ".join(filter(None, [said, finding.remark]))
            )
            winners = {*winners, place}  # so that its assumptions are in the body
    shown = [
        replace(contender, results=tuple(results_of([written[i].formula])))
        for contender, i in zip(rivals.contenders, places, strict=True)
    ]
    standing = {i: entry for i, entry in enumerate(lettered) if not entry.failure}
    leading = [standing.pop(i) for i in sorted({*places, *winners} & standing.keys())]
    others = _for_the_appendix(standing.values(), entries)
    omitted = len(standing) - len(others)
    return Answer(
        Comparison(tuple(shown)), findings, _listed(settings), notes, leading, others, omitted
    )


def _sooner(finding: Finding, entries: Iterable[Entry]) -> tuple[int, str] | None:
    """The place of another bound of its algorithm that needs fewer points, and words for that."""
    headline = finding.headline
    if headline is None or headline.sample_size is None:
        return None
    rivals = {
        place: replace(headline, bound=entry.formula)
        for place, entry in enumerate(entries)
        if entry.contender is finding.entry.contender and not entry.failure
    }
    size, place = min((x.sample_size, n) for n, x in rivals.items() if x.sample_size is not None)
    if not size < headline.sample_size:
        return None
    conditions = still_open(rivals[place].formula, ["m", "delta"])
    said = f"{rivals[place].bound.readers_name} meets that gap from `m = {size}`"
    return place, said + (f", if {listed(conditions)}" if conditions else "")


def _least_of_each(column: Sequence[Pending]) -> tuple[list[int], list[str]]:
    """The place of each algorithm's least bound, and what to say of the choice."""
    (chosen,), notes = best_of_each([column])
    places = {id(entry): place for place, (entry, _) in enumerate(column)}
    return [places[id(entry)] for entry, _ in chosen], notes


def _winners(rivals: Comparison, fixed: Mapping[str, Any], axes: Axes) -> set[int]:
    """The places of the bounds that are least at a point of the table, or between its sizes."""
    entries = entries_of(rivals)
    points = _points(entries, fixed, axes)
    if isinstance(span := axes.get("m"), Span):
        low, high = map(math.log, span)
        steps = (low + (high - low) * n / _FINE_STEPS for n in range(1, _FINE_STEPS))
        points += [{**points[0], "m": sp.Integer(round(math.exp(each)))} for each in steps]
    return {
        place
        for column in bound_entries(entries, fixed, points)
        for place in _least_of_each(column)[0]
        if not column[place][0].formula.missing(column[place][1])
    }
