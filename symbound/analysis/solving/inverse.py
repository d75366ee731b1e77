"""Inverse problems: the sample size, or any other parameter, that brings a formula to a target."""

import math
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import sympy as sp

from symbound import numerics
from symbound.analysis.asymptotics.cases import Case, UndefinedError, explore
from symbound.analysis.asymptotics.orders import deepen
from symbound.analysis.solving import in_symbols, infeasibility
from symbound.analysis.solving.bisection import Place, Run
from symbound.analysis.solving.enclosures import Enclosures, condition_judge
from symbound.analysis.solving.problems import Problem, reopen, unknown_name
from symbound.errors import InfeasibleError, UndecidedError
from symbound.theory.assumption import State
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import inline, listed
from symbound.theory.tags import Status

_RUNS_NAMED = 4


def sample_size(formula: Formula, gap: Any, bindings: Mapping[str, Any]) -> int | Formula:
    """The least m from which the formula has a value of at most ``gap``, for every larger m."""
    target = _Target(formula, "m", gap, bindings)
    if target.unbound:
        return target.in_symbols(for_good=True)
    return target.answer(target.start_of_tail())


def solve_for(
    formula: Formula, name: Any, gap: Any, bindings: Mapping[str, Any]
) -> int | float | Formula:
    """The value of ``name`` from which on, or up to which, every allowed value meets ``gap``."""
    target = _Target(formula, name, gap, bindings)
    if target.unbound:
        return target.in_symbols(for_good=False)
    return target.answer(target.edge())


class _Target(Problem):
    """The demand that a formula be at most ``gap``."""

    def __init__(self, formula: Formula, name: Any, gap: Any, bindings: Mapping[str, Any]) -> None:
        name = unknown_name(name, bindings)
        super().__init__(reopen(formula, name, bindings, [gap]), name)
        self.formula, self.gap = self.formulas[0], self.formulas[1].expr
        self.excess = self.formula.expr - self.gap
        self.meets = condition_judge(sp.Le(self.excess, 0, evaluate=False), self.axis)

    def answer(self, place: Place) -> Any:
        self.left_open(place)  # a number cannot carry conditions, but they must be able to hold
        self._require_necessary(place - 1)
        return self.axis.number(place)

    def start_of_tail(self) -> Place:
        """The least integer from which the assumptions and the target hold without exception."""
        tail: Run | None = self.whole
        for assumption, holds in self.needs:
            if not (tail := tail and self.axis.run_from_end(holds, tail, top=True)):
                raise assumption.unmet(f"which fails for all large `{self.name}`", InfeasibleError)
        if not (tail := tail and self._top_run(tail)):
            raise infeasibility.in_the_end(self, self.gap)
        return tail.first

    def edge(self) -> Place:
        """The inner end of the run that meets the target at one end of the allowed values."""
        allowed = self.allowed()
        top = self._met_from_end(allowed, top=True)
        if top and self.name == "m" and top.last == math.inf:
            return max(top.first, allowed[-1].first)
        if top and top.first == allowed[0].first:
            return self._harder_end(top)
        bottom = self._met_from_end(allowed, top=False)
        if top and not bottom:
            return top.first
        if bottom and not top:
            return bottom.last
        runs = (run for part in allowed for run in self.axis.runs(self.meets, part) if run.verdict)
        named = list(map(self.describe, islice(runs, _RUNS_NAMED + 1)))
        if not named:
            raise infeasibility.anywhere(self, self.gap)
        where = listed([*named[:_RUNS_NAMED], *["more"] * (len(named) > _RUNS_NAMED)])
        raise UndecidedError(f"the target is met for {where}, so there is no one boundary to give")

    def _require_necessary(self, smaller: Place) -> None:
        """Where an assumption fails, a lower limit says nothing, so the target may be in reach."""
        if self.formula.rests_on_a_limit and self.name == self.formula.size_name and smaller >= 1:
            for each in (x for x in self.formula.unsettled if self.name in x.names):
                if each.decide({self.variable: sp.Integer(smaller)}) is not True:
                    raise each.unmet("so no smaller size is shown to be too few", UndecidedError)

    def in_symbols(self, for_good: bool) -> Formula:
        self._require_necessary(1)
        answer = in_symbols.boundary(self, self.formula.expr, self.gap, for_good)
        # A real boundary is rounded to the side on which the target is met.
        safe = Status.UPPER if answer.slope < 0 else Status.LOWER
        status = Status.EXACT if self.axis.integer else safe
        vouched = [each for each in self.formula.assumptions if each.state is State.YOURS]
        remark = f"set the formula equal to {inline(self.gap)}, and solve for `{self.name}`"
        return self.formula.consequence(
            answer.value, self.doubt or status, (*vouched, *answer.assumptions), remark
        )

    def _met_from_end(self, allowed: list[Run], top: bool) -> Run | None:
        """How far from one end every allowed value meets the target, across those not allowed."""
        ends: list[Place] = []
        for part in reversed(allowed) if top else allowed:
            run = self._top_run(part) if top else self.axis.run_from_end(self.meets, part, top)
            ends += run[:2] if run else ()
            if run != part:
                break
        return Run(min(ends), max(ends)) if ends else None

    def _top_run(self, over: Run) -> Run | None:
        if over.last == math.inf and self._exceeds_in_the_end():
            return None
        return self.axis.run_from_end(self.meets, over, top=True)

    def _exceeds_in_the_end(self) -> bool:
        """Leading terms see this even where the limit is the target itself."""

        def sign(case: Case) -> int:
            return deepen(lambda expansion: expansion.of(self.excess).sign, self.variable, case)

        with suppress(UndecidedError, UndefinedError):
            return all(found > 0 for _, found in explore(sign, [Case()]))
        return False

    def _harder_end(self, run: Run) -> Place:
        """Every value meets the target. The answer is the end at which the formula is larger."""
        curve = Enclosures(self.excess, self.axis)
        low, high = curve.at(run.first), curve.at(min(run.last, run.first + 2**64))
        end = run.last if low is not None and high is not None and high > low else run.first
        approached = self.approached(end)
        if approached is None:
            return end
        if approached == 0:  # The boundary may lie below the smallest float that is searched.
            with suppress(UndecidedError):
                beyond = self.limit(self.excess, approached, from_below=False)
                if beyond is sp.oo or numerics.decide(sp.Gt(beyond, 0, evaluate=False)):
                    return end
        raise UndecidedError(
            f"every `{self.name}` meets the target, so there is no boundary to give"
        )
