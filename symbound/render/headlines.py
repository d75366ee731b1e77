"""The answer in a derivation: for each error, the source paper's bound and the best one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.api import catalogue
from symbound.errors import EvaluationError, InfeasibleError, InputError, SymboundError
from symbound.parsing.conversion import to_expression
from symbound.printing.text import to_text
from symbound.render.choosing import Least, least, left_out, typical_values
from symbound.render.comparison import of_one_kind
from symbound.render.entries import Entry
from symbound.theory.bounds import Bound
from symbound.theory.prose import inline
from symbound.theory.search.derivation import Derivation, of_the_first_edition, of_the_usual_errors
from symbound.theory.tags import Error, Status

_SOURCE_PAPERS = ("EEP05", "PRMR02")
_DIGITS = 3


@dataclass(frozen=True)
class Headline:
    """A bound and what people ask of it. An answer that cannot be had is None."""

    bound: Any  # a Bound; or in a comparison a StabilityBound, which has no sample size
    is_best: bool  # of two or more
    asked_gap: sp.Expr | None

    @cached_property
    def formula(self) -> Bound:
        """The bound as a function of m and delta, even if they have values."""
        bound: Bound = self.bound
        return bound.without(*({self._size, "delta"} & bound.bindings.keys()) - bound.locked)

    @cached_property
    def value(self) -> Decimal | None:
        rounding: Any = "down" if self.bound.status is Status.LOWER else "up"
        with suppress(SymboundError):
            if not self.bound.unbound:
                return numerics.round_decimal(self.bound.expr, _DIGITS, {}, rounding)
        return None

    @cached_property
    def rate(self) -> Any:
        with suppress(SymboundError):
            return self._in_m.rate()
        return None

    @property
    def gap(self) -> sp.Expr | None:
        """What ``sample_size`` is for: by default, a tenth of the largest loss."""
        largest = self.bound.vacuous_level
        if self.asked_gap is None and largest is not None and largest.is_number:
            return largest / 10
        return self.asked_gap

    @cached_property
    def sample_size(self) -> int | sp.Expr | None:
        """The least m from which the bound is within ``gap``; infinite if there is none."""
        with suppress(SymboundError):
            if self.gap is not None and self._in_m.unbound == {self._in_m.size_name}:
                try:
                    size: Any = self._in_m.sample_size(self.gap)
                except InfeasibleError:
                    return sp.oo
                return size
        return None

    def prospects(self) -> Iterator[str]:
        """Clauses for its rate and its sample size, as far as it has them."""
        if rate := self.rate:
            condition = "" if rate.conditions == sp.true else f" if {inline(rate.conditions)}"
            yield f"order {inline(rate.order)}{condition}"
        if (size := self.sample_size) is not None and (gap := self.gap) is not None:
            decimal = f"{float(gap):.6g}"  # which reads better than a fraction, where it is exact
            within = decimal if "e" not in decimal and gap == sp.Rational(decimal) else inline(gap)
            if size is sp.oo:
                yield f"does not stay within {within} for large `m`"
            else:
                yield f"at most {within} from `m = {size}`"

    @cached_property
    def _in_m(self) -> Bound:
        bound: Bound = self.bound
        return bound.without(self._size) if self._size in bound.bindings else bound

    @property
    def _size(self) -> str:
        """The name that grows. After m="n" it is n, and with it whatever else was written in n."""
        name = "m"
        while isinstance(alias := self.bound.bindings.get(name), sp.Symbol):
            name = alias.name
        return name


@dataclass(frozen=True)
class Headlines:
    groups: list[list[Headline]]  # one for each error, whose bounds are of one kind
    notes: list[str]  # sentences on how they were chosen

    @property
    def every(self) -> list[Headline]:
        return [each for group in self.groups for each in group]


def headlines(found: Derivation, gap: sp.Expr | None = None) -> Headlines:
    """The bounds to show first. Among them is the least of the user's own theorems, if any."""
    groups, picks = [], []
    usual = of_the_usual_errors(list(found))
    for error in Error:
        bounds = [bound for bound in usual if bound.error is error]
        if error is Error.OOB:  # never the default, but often the only bound that says anything
            bounds = [bound for bound in found if bound.error is error]
        if not bounds:
            continue
        rivals: list[Any] = of_one_kind(bounds)
        pools = [of_the_source_papers(rivals), list(filter(is_users, rivals)), rivals]
        chosen = [(pool, _least(pool)) for pool in pools if pool]
        picks += [pick for _, pick in chosen]
        *others, best = (pool[pick.position] for pool, pick in chosen)
        is_contest = len(rivals) > 1 and best.status is Status.UPPER
        shown = {each.label: each for each in (*others, best)}.values()
        groups.append([Headline(each, is_contest and each is best, gap) for each in shown])
    notes = left_out(name for pick in picks for name in pick.waiting)
    if supposed := {name for pick in picks for name in pick.supposed}:
        notes.insert(0, f"The bounds were ranked at {typical_values(supposed)}.")
    return Headlines(groups, notes)


def of_the_source_papers(bounds: Sequence[Bound]) -> list[Bound]:
    """Failing those, the other published ones."""
    published = [x for x in of_the_first_edition(bounds) if is_published(x) and not x.via]
    return [each for each in published if _source_of(each) in _SOURCE_PAPERS] or published


def is_published(bound: Bound) -> bool:
    return bound.id in catalogue and _source_of(bound) != "symbound"


def is_users(bound: Bound) -> bool:
    return not all(each.id in catalogue for each in bound.theorems)


def _source_of(bound: Bound) -> str:
    return catalogue[bound.id].source.key


def _least(bounds: Sequence[Bound]) -> Least:
    return least([(Entry((), bound), {}) for bound in bounds])


def read_gap(gap: Any) -> sp.Expr | None:
    """The gap that sample sizes are asked for, if one is."""
    if gap is None:
        return None
    try:
        number = to_expression(gap)
    except (InputError, EvaluationError) as error:
        raise type(error)(f"gap: {error.sentence}") from None
    if not (number.is_number and number.is_positive and number.is_finite):
        raise InputError(f"gap must be a positive number, not {to_text(number)}")
    return number
