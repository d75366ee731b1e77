"""The rows of a table or the curves of a plot: labelled formulas, with their bindings.

Whatever the user passes (a derivation, a formula, a list or a mapping) becomes a list of ``Entry``.
Bindings with one value are *fixed*, and are made at once. Those with a list or a range of values
are made *later*, at each point of the grid.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy as sp

from symbound.errors import AssumptionError, DerivationError, InputError
from symbound.expressions import names_in, substitute
from symbound.printing.text import to_text
from symbound.render.comparison import Comparison, Contender
from symbound.render.grids import Axis, in_integers
from symbound.render.markup import AsText, Cited, Label, capitalised, label_of, label_text
from symbound.symbols import delta, domain_of, m, symbol
from symbound.theory.assumption import State
from symbound.theory.bounds import Bound, GapBound
from symbound.theory.derived import LowerLimit, Result
from symbound.theory.description import Loss
from symbound.theory.formulas.evaluation import require_none_missing
from symbound.theory.formulas.formula import Formula, as_formula, share
from symbound.theory.formulas.given_bindings import with_ell
from symbound.theory.formulas.resolution import (
    expressions_of,
    reachable,
    resolve,
)
from symbound.theory.prose import inline
from symbound.theory.search.derivation import Derivation, of_the_first_edition
from symbound.theory.search.theorem import Theorem
from symbound.theory.tags import Error, Guarantee

_LOSS_WORDS = {"zero_one": "0-1", "lipschitz": "Lipschitz", "gibbs": "Gibbs"}
_AS_A_LIMIT = ", lower limit"  # ends its kind, so that it is never taken for a bound's


@dataclass(frozen=True)
class Entry:
    """A formula and its label, which is empty if it has no name but itself."""

    label: Label
    formula: Formula
    against: str = ""
    failure: AssumptionError | None = None  # why the bindings rule it out
    contender: Contender | None = None  # in a comparison, whose best bound this may be
    chosen_from: Derivation | None = None  # if it is not asked for by name, and may be left out

    @cached_property
    def name(self) -> str:
        return label_text(self.label) or to_text(self.general)

    @property
    def title(self) -> Label:
        """The name, with whatever in the label is mathematics still so."""
        return self.label or (AsText(self.general),)

    @property
    def theorem(self) -> Label:
        """In a comparison, the theorem that the row's label does not name."""
        return cited(self.formula) if self.contender else ()

    @property
    def heading(self) -> str:
        """What a table says above the rows of its kind."""
        if isinstance(self.formula, LowerLimit):
            return f"Lower limits on bounds against the {self.against.removesuffix(_AS_A_LIMIT)}"
        is_gap = isinstance(self.formula, GapBound)
        return f"Against the {self.against}" if is_gap else capitalised(self.against)

    @property
    def general(self) -> sp.Expr:
        """The formula before any binding."""
        return self.formula.general.expr


def cited(formula: Formula) -> Label:
    """The name of a theorem or of a chain of them. Any other formula has none."""
    if not isinstance(formula, Result | Theorem):
        return ()
    label = formula.id if isinstance(formula, Theorem) else formula.label
    return (Cited(formula.readers_name, label),)


def entries_of(subject: Any, choose: Callable[[Derivation], Iterable[Bound]] = list) -> list[Entry]:
    """The formulas of a subject. ``choose`` picks among a derivation's bounds."""
    try:
        entries = _gathered(subject, choose)
    except RecursionError:
        raise InputError("the subject contains itself, or is nested too deeply") from None
    if not entries:
        raise InputError("there is no formula to show")
    losses = {x.formula.loss for x in entries if isinstance(x.formula, Result) and x.formula.loss}
    return [
        replace(each, label=label, against=_against(each, losses))
        for each, label in zip(entries, _distinct_labels(entries), strict=True)
    ]


def kept_to(error: Error | None, entries: list[Entry]) -> list[Entry]:
    """The entries, but for the bounds against another error."""
    if error is None:
        return entries
    kept = [x for x in entries if not isinstance(x.formula, GapBound) or x.formula.error is error]
    if kept:
        return kept
    why = next((x.chosen_from.why_none(error) for x in entries if x.chosen_from is not None), "")
    raise DerivationError(f"no bound here is against the {error.meaning}{why}")


def _gathered(subject: Any, choose: Callable[[Derivation], Iterable[Bound]]) -> list[Entry]:
    if isinstance(subject, Derivation):
        if not len(subject):
            raise DerivationError(
                f"no bound applies to {subject.algorithm}; rejected gives the reasons"
            )
        return [Entry(cited(x), x, chosen_from=subject) for x in by_kind(choose(subject))]
    if isinstance(subject, Comparison):
        return [Entry(x.label, each, contender=x) for x in subject.contenders for each in x.results]
    if isinstance(subject, Mapping):
        return [
            replace(each, label=label_of(key) + (": ", *each.title) * _is_many(value))
            for key, value in subject.items()
            for each in _gathered(value, choose)
        ]
    if _is_many(subject):
        members = list(subject)
        if sum(isinstance(member, Derivation) for member in members) > 1:
            return [
                entry
                for x in members
                for entry in _gathered({x.algorithm: x} if isinstance(x, Derivation) else x, choose)
            ]
        return [entry for member in members for entry in _gathered(member, choose)]
    formula = as_formula(subject)
    return [Entry(cited(subject if isinstance(subject, Theorem) else formula), formula)]


def _is_many(value: Any) -> bool:
    is_single = isinstance(value, str | bytes | Formula) or getattr(value, "ndim", 1) == 0
    return not is_single and isinstance(value, Iterable | Comparison)


def by_kind(bounds: Iterable[Bound]) -> list[Bound]:
    """The bounds, with those of one kind together."""
    every = list(bounds)
    kinds = list(dict.fromkeys(bound.kind for bound in every))
    return sorted(every, key=lambda bound: kinds.index(bound.kind))


def _distinct_labels(entries: Sequence[Entry]) -> list[Label]:
    """Entries of one name are told apart by the bindings in which they differ."""
    namesakes: dict[str, list[Formula]] = {}
    for entry in entries:
        namesakes.setdefault(entry.name, []).append(entry.formula)
    shared = {name: common_settings(alike) for name, alike in namesakes.items()}
    labels = []
    for entry in entries:
        settings = _settings(entry.formula).items()
        own = [
            y for name, x in settings if name not in shared[entry.name] for y in (", ", AsText(x))
        ]
        is_told_apart = own and not entry.contender
        labels.append((*entry.title, " (", *own[1:], ")") if is_told_apart else entry.label)
    return labels


def _against(entry: Entry, losses: Collection[Loss]) -> str:
    """Its kind, and its loss if there are several: in words, where those tell them apart."""
    if not isinstance(formula := entry.formula, Result):
        return ""
    end = _AS_A_LIMIT * isinstance(formula, LowerLimit)
    if len(losses) < 2 or not (loss := formula.loss):
        return formula.against + end
    if entry.contender and len({each.name for each in losses}) == len(losses):
        return f"{formula.against}, {_LOSS_WORDS.get(loss.name, loss.name)} loss"
    return f"{formula.against}, loss {loss}{end}"


def contest_of(formula: Formula, point: Mapping[sp.Symbol, sp.Expr] = {}) -> Hashable | None:
    """What bounds must share to be compared: their kind, sample size, loss and confidence."""
    if not isinstance(formula, Bound):
        return None
    shared = [m, *(each.symbol for each in (formula.loss.parameters if formula.loss else ()))]
    shared += [] if formula.largest_loss is None else [formula.largest_loss]
    shared += [delta] * (formula.guarantee is Guarantee.PROBABILITY)
    values = (substitute(formula.value_of(each), point) for each in shared)
    return formula.kind, formula.claim.two_sided, *values


def bound_entries(
    entries: Sequence[Entry], fixed: Mapping[str, Any], points: Sequence[Mapping[str, Any]]
) -> list[list[tuple[Entry, dict[str, Any]]]]:
    """For each point, each entry under the fixed bindings, and the bindings that remain for it."""
    done: dict[Hashable, Entry] = {}
    columns: list[list[tuple[Entry, dict[str, Any]]]] = []
    names = frozenset().union(*(entry.formula.all_names for entry in entries))
    # A list of formulas may bring in a name at some of its points only.
    known = [reachable(names, {**fixed, **point}) for point in points]
    elsewhere = set().union(*known)
    for point, here in zip(points, known, strict=True):
        columns.append([])
        given = {n: x for n, x in {**fixed, **point}.items() if n in here or n not in elsewhere}
        shares = share([entry.formula for entry in entries], given)
        for index, (entry, own) in enumerate(zip(entries, shares, strict=True)):
            now = entry.formula.relevant({name: x for name, x in own.items() if name in fixed})
            later = {name: value for name, value in own.items() if name not in now}
            if (key := (index, *now)) not in done:
                done[key] = _bound(entry, now, later.keys())
            columns[-1].append((done[key], later))
    failures = [entry.failure for entry in done.values() if entry.failure]
    if len(failures) == len(done):
        raise failures[0]
    return columns


def _bound(entry: Entry, now: Mapping[str, Any], later: Collection[str]) -> Entry:
    formula = entry.formula
    try:
        if rebound := formula.bindings.keys() & later:
            formula = formula.without(*rebound)
        return replace(entry, formula=formula.under(now, later))
    except AssumptionError as failure:
        return replace(entry, failure=failure)


def of_later_editions(entries: Sequence[Entry]) -> set[int]:
    """The places of the bounds that may be left out, since earlier ones will serve."""
    pools: dict[Any, list[Any]] = {}
    for entry in entries:
        if entry.chosen_from is not None:
            pools.setdefault(entry.chosen_from, []).append(entry.formula)
    first = {id(bound) for pool in pools.values() for bound in of_the_first_edition(pool)}
    return {
        place
        for place, entry in enumerate(entries)
        if entry.chosen_from is not None and id(entry.formula) not in first
    }


def without_the_unready(
    columns: list[list[tuple[Entry, dict[str, Any]]]],
) -> tuple[list[list[tuple[Entry, dict[str, Any]]]], set[str]]:
    """Less the newer bounds that alone lack values, so that they never cost a table its numbers.

    Also the names that those lack.
    """
    if not (newer := of_later_editions([entry for entry, _ in columns[0]])):
        return columns, set()
    lacking = {
        place: names
        for column in columns
        for place, pair in enumerate(column)
        if (names := unbound_names([pair]))
    }
    if not lacking.keys() <= newer:
        return columns, set()
    kept = [[pair for place, pair in enumerate(x) if place not in lacking] for x in columns]
    return kept, set().union(*lacking.values())


def unbound_names(column: Iterable[tuple[Entry, Mapping[str, Any]]]) -> list[str]:
    """The names that still need values at one point."""
    usable = (entry.formula.missing(later) for entry, later in column if not entry.failure)
    return sorted(set().union(*usable))


def require_numbers(column: Sequence[tuple[Entry, Mapping[str, Any]]]) -> None:
    require_none_missing(unbound_names(column), (entry.formula.expr for entry, _ in column))


def axes_for(
    entries: Sequence[Entry], fixed: Mapping[str, Any], axes: Mapping[str, Axis]
) -> dict[str, Axis]:
    """The axes under these entries' names for them, and in integers where their roles ask it."""
    axes = with_ell(axes, {name for entry in entries for name in entry.formula.all_names})
    whole = integers_among(entries, fixed, axes)
    return {name: in_integers(name, x) if name in whole else x for name, x in axes.items()}


def integers_among(
    entries: Iterable[Entry], fixed: Mapping[str, Any], names: Iterable[str]
) -> set[str]:
    """The names that are integers, by declaration or by the role that they fill."""
    whole = {name for name in names if domain_of(name).integer}
    return whole.union(*(entry.formula.integers(fixed) for entry in entries))


def numbers_along(
    name: str, axis: Iterable[sp.Expr], entries: Sequence[Entry], fixed: Mapping[str, Any]
) -> list[sp.Expr]:
    """A list's values in order. Each may be a formula in names that are bound, as m/2 is."""
    whole = integers_among(entries, fixed, [name, *fixed])
    numbers = []
    for value in axis:
        givens = (
            expressions_of({**fixed, **entry.formula.bindings, name: value}) for entry in entries
        )
        found = {value} if value.is_number else {resolve(x, whole)[symbol(name)] for x in givens}
        known = [each for each in found if each.is_number]
        if len(known) != 1:
            raise InputError(
                f"the values of `{name}` along the axis must be numbers, but {to_text(value)} "
                + ("differs between the curves" if known else "has a name that is not bound")
            )
        numbers += known
    return sorted(numbers)


def apart_from(
    name: str, axes: Mapping[str, Iterable[sp.Expr]], entries: Sequence[Entry],
    fixed: Mapping[str, Any],
) -> dict[str, Any]:  # fmt: skip
    """The fixed bindings, less those that only served to work out this axis's values."""
    mentioned = {key: set().union(*map(names_in, axis)) for key, axis in axes.items()}
    spent = reachable(mentioned.pop(name, ()), fixed)
    spent -= reachable(
        set().union(*mentioned.values(), *(x.formula.all_names for x in entries)), fixed
    )
    return {key: value for key, value in fixed.items() if key not in spent}


def still_open(formula: Formula, decided: Iterable[str] = ()) -> list[str]:
    """The open assumptions, but for those that values for the ``decided`` names settle."""
    names = set(decided)
    return [x.describe() for x in formula.assumptions if x.state is State.OPEN and x.names - names]


def common_settings(
    formulas: Sequence[Formula], varying: Collection[str] = ()
) -> dict[str, sp.Basic]:
    """The bindings that some formula uses, and that none lacks or contradicts, as equations."""
    seen: dict[str, set[sp.Basic | None]] = {}
    for formula in formulas:
        own = formula.settings(also=formula.bindings)
        for name in own.keys() | formula.unbound:
            seen.setdefault(name, set()).add(own.get(name))
    return {
        name: setting
        for formula in formulas
        for name, setting in _settings(formula).items()
        if name not in varying and len(seen[name]) == 1
    }


def disputed(entries: Iterable[Entry]) -> set[str]:
    """The names that compared algorithms bind differently, even where no formula shows them."""
    seen: dict[str, set[sp.Expr | None]] = {}
    for formula in (entry.formula for entry in entries if entry.contender and not entry.failure):
        values = expressions_of(formula.bindings)
        for name in formula.all_names:
            seen.setdefault(name, set()).add(values.get(name))
    return {name for name, values in seen.items() if len(values) > 1}


def exceptions(entry: Entry, common: Collection[str], given: Collection[str]) -> list[str]:
    """The bindings in which an entry differs from the rest, and that its label does not show.

    Only those count that a reader would take to be shared: the names ``given`` to the whole table
    or plot or to the comparison, and m, delta and M.
    """
    formula = entry.formula
    expected = set(given) | ((entry.contender.given - formula.locked) if entry.contender else set())
    if isinstance(formula, Bound | LowerLimit):
        expected |= {"m", "delta", "M"} - formula.locked
    return [
        inline(each)
        for name, each in _settings(formula).items()
        if name in expected and name not in common and not _is_in_label(entry, each)
    ]


def _is_in_label(entry: Entry, setting: sp.Basic) -> bool:
    """Whether the label, which may be the user's own text, already shows this setting."""
    return bool(re.search(rf"\b{re.escape(to_text(setting))}($|[,):])", entry.name))


def _settings(formula: Formula) -> dict[str, sp.Basic]:
    """A level of confidence is worth stating even where the expression does not depend on it."""
    is_gap = isinstance(formula, Bound | LowerLimit)
    is_mean = is_gap and formula.claim.guarantee is Guarantee.EXPECTATION  # type: ignore[attr-defined]
    return formula.settings(also=() if is_mean or formula.stability else ["delta"])
