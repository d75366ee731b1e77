"""The best value of a parameter to leading order in the sample size, by a dominant balance.

The formula is made of power laws, so it is convex in log(x). Guess which term leads in each inner
sum, and which rising and falling powers lead in the slope, and let x0 be where those two cancel.
If all else is negligible at x0 as m grows, it is so at any multiple of x0. Then the slope comes to
change sign between (1 - e)*x0 and (1 + e)*x0 for every e > 0, and by convexity the least is there.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, permutations, product
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound import numerics
from symbound.analysis.asymptotics.cases import (
    Case,
    TooCoarseError,
    UndefinedError,
    Unknown,
    as_condition,
    cover,
    explore,
)
from symbound.analysis.asymptotics.expansions import ONE, Scale
from symbound.analysis.asymptotics.orders import Expansion, deepen
from symbound.analysis.solving.power_laws import (
    Law,
    Laws,
    NotPowerLaws,
    Reader,
    Shape,
    TradeOff,
    balance_point,
    factored,
    least_sum,
    raised,
)
from symbound.analysis.solving.problems import Problem
from symbound.analysis.solving.spot_checks import INEQUALITY, trials_met
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import substitute
from symbound.theory.assumption import open_conditions

_MAX_GUESSES, _MAX_TRIES, _MAX_SIGNS = 60, 250, 6  # a try is one guess in one case
_LARGE = 16  # from here on, log(m) and log(log(m)) are positive weights
_FACTOR = sp.Dummy("factor", positive=True)  # the constant in x0


class _Guess(NamedTuple):
    leads: Mapping[Laws, int]  # the place of the leading term in each inner sum
    up: sp.Expr  # the exponents of the two powers that balance
    down: sp.Expr


def leading_trade_off(problem: Problem, expr: sp.Expr, size: sp.Symbol) -> TradeOff | None:
    """An argument and a value whose ratios to the true ones tend to 1 as ``size`` grows.

    Where that depends on the constants, this is the answer that holds for most of them.
    """
    is_large = sp.Ge(size, _LARGE, evaluate=False)
    reader = Reader(problem.variable, [*open_conditions(problem.apart), is_large])
    answers = []
    with suppress(NotPowerLaws, UndecidedError, EvaluationError):
        laws = reader.read(expr)
        if reader.is_convex(laws) and not any(each.has(size) for each in _exponents(laws)):
            for answer in _Balances(problem, laws, size).answers():
                answers.append(answer)
                if not answer.needs:
                    break
    found = max(answers, key=lambda each: (trials_met(each.needs), -len(each.needs)), default=None)
    if found:  # Orders are worked out for positive constants, which rho need not be.
        constants = sorted(expr.atoms(sp.Symbol, AppliedUndef), key=sp.default_sort_key)
        found.needs.extend(sp.Gt(c, 0, evaluate=False) for c in constants if not c.is_positive)
    return found


class _Balances:
    def __init__(self, problem: Problem, laws: Laws, size: sp.Symbol) -> None:
        self.problem, self.laws, self.size = problem, laws, size
        self.slope, self.tries = list(_slope(laws)), 0

    def answers(self) -> Iterator[TradeOff]:
        """Each guess that is right for some constants, with conditions that make it so."""
        allowed = self._allowed_cases()
        for guess in islice(self._guesses(), _MAX_GUESSES):
            with suppress(UndecidedError):
                outcomes = explore(partial(self._in_case, guess), allowed)
                for pair in dict.fromkeys(pair for _, pair in outcomes if pair):
                    inside = [case for case, each in outcomes if each == pair]
                    for case in cover(inside, [case for case, each in outcomes if each != pair]):
                        yield from self._answer(guess, pair, case)

    def _answer(self, guess: _Guess, pair: tuple[Law, Law], case: Case) -> Iterator[TradeOff]:
        constants = (Law(w.as_independent(self.size, as_Add=False)[0], e) for w, e in pair)
        factor = {_FACTOR: balance_point(*constants)}
        needs = [substitute(each, factor) for each in sp.And.make_args(as_condition([case]))]
        needs = sorted((c for c in needs if not numerics.decide(c)), key=sp.default_sort_key)
        # The cases are sure not to be empty only where their conditions are linear.
        if all(map(_is_linear, needs)) or trials_met(needs):
            terms = (_monomial(*term, guess.leads) for term in self.laws)
            value = sp.Add(least_sum(*pair), *(law.weight for law in terms if law.exponent == 0))
            yield TradeOff(balance_point(*pair), value, needs)

    def _allowed_cases(self) -> list[Case]:
        """The cases in which the formula's conditions on other names come to hold."""
        given = [c for c in open_conditions(self.problem.apart) if isinstance(c, INEQUALITY)]
        holds = partial(deepen, lambda expansion: all(map(expansion.holds, given)), self.size)
        return [case for case, verdict in explore(holds, [Case()]) if verdict]

    def _guesses(self) -> Iterator[_Guess]:
        sums = list(dict.fromkeys(_inner_sums(self.laws)))
        for places in islice(product(*(range(len(each)) for each in sums)), _MAX_GUESSES):
            leads = dict(zip(sums, places, strict=True))
            exponents = dict.fromkeys(_monomial(s, w, leads).exponent for _, s, w in self.slope)
            for up, down in permutations(exponents, 2):
                if Case().known(up) in (1, None) and Case().known(down) in (-1, None):
                    yield _Guess(leads, up, down)

    def _in_case(self, guess: _Guess, case: Case) -> tuple[Law, Law] | None:
        self.tries += 1
        if self.tries > _MAX_TRIES:
            raise UndecidedError("there are too many cases")
        if len(case.facts) > _MAX_SIGNS or case.sign(guess.up) <= 0 or case.sign(guess.down) >= 0:
            return None
        try:
            return deepen(partial(self._confirmed, guess), self.size, case)
        except (TooCoarseError, UndefinedError):
            return None

    def _confirmed(self, guess: _Guess, expansion: Expansion) -> tuple[Law, Law] | None:
        """The two laws that balance, with their weights to leading order, if the guess is right."""
        arithmetic = expansion.arithmetic
        slope = [(factor, _monomial(s, w, guess.leads)) for factor, s, w in self.slope]
        pair, scales = [], []
        for exponent in (guess.up, guess.down):
            parts = [(sp.cancel(f / exponent), w) for f, (w, e) in slope if e == exponent]
            if any(arithmetic.case.sign(share) <= 0 for share, _ in parts):
                return None  # They might cancel, and leave what was neglected.
            coefficient, scale, _ = expansion.of(sp.Add(*(share * w for share, w in parts))).lead
            weight = factored(coefficient) * scale.at(self.size)
            if weight.has(Unknown) or scale.exponent:
                return None
            pair.append(Law(weight, exponent))
            scales.append(scale)
        level, degree = scales[1] / scales[0], guess.up - guess.down

        def order(law: Law) -> Scale:
            """The order at x0, to the power ``degree``, which keeps the conditions linear."""
            return expansion.of(law.weight).lead.scale ** degree * level**law.exponent

        # Each list starts with the term that must outgrow the rest.
        contests = [[pair[0], *(law for _, law in slope if law.exponent not in guess[1:])]]
        for inner, lead in guess.leads.items():
            terms = [_monomial(*term, guess.leads) for term in inner]
            contests.append([terms.pop(lead), *terms])
        for first, *rest in contests:
            if any(arithmetic.growth(order(law) / order(first)) >= 0 for law in rest):
                return None
        return (pair[0], pair[1]) if self._is_allowed(expansion, level, degree) else None

    def _is_allowed(self, expansion: Expansion, level: Scale, degree: sp.Expr) -> bool:
        """Whether the assumptions come to hold at the balance, or at the integers next to it."""
        problem, arithmetic = self.problem, expansion.arithmetic
        x, point = problem.variable, arithmetic.series([(level ** (1 / degree), _FACTOR)])
        if problem.axis.integer:
            if arithmetic.growth(level) <= 0:
                return False
            point = point.blurred(ONE)
        own = [each for each in problem.assumptions if problem.name in each.names]
        if any(each.up_to is not None for each in own):
            return False
        there = Expansion(arithmetic, expansion.moving | {x: point})
        conditions = [*problem.domain.conditions(x), *(each.condition for each in own)]
        return all(there.holds(each) for each in conditions if not problem.holds_on_axis(each))


def _is_linear(condition: sp.Basic) -> bool:
    terms = [t.as_coeff_Mul()[1] for t in sp.Add.make_args(condition.lhs - condition.rhs)]
    return bool(condition.free_symbols) and all(each.is_Atom for each in terms)


def _slope(laws: Laws) -> Iterator[tuple[sp.Expr, Shape, sp.Expr]]:
    """The terms of the derivative in log(x): a factor made of exponents, a shape and a weight."""
    for (exponent, radicals), weight in laws:
        if exponent != 0:
            yield exponent, Shape(exponent, radicals), weight
        for place, (inner, power) in enumerate(radicals):
            lowered = (*radicals[:place], (inner, power - 1), *radicals[place + 1 :])
            for factor, shape, inner_weight in _slope(inner):
                whole = Shape(exponent + shape.exponent, lowered + shape.radicals)
                yield power * factor, whole, weight * inner_weight


def _monomial(shape: Shape, weight: sp.Expr, leads: Mapping[Laws, int]) -> Law:
    """A term, with each inner sum replaced by its leading term."""
    exponent = shape.exponent
    for inner, power in shape.radicals:
        lead = _monomial(*inner[leads[inner]], leads)
        weight, exponent = weight * raised(lead.weight, power), exponent + lead.exponent * power
    return Law(weight, sp.expand_mul(exponent))


def _inner_sums(laws: Laws) -> Iterator[Laws]:
    for shape, _ in laws:
        for inner, _ in shape.radicals:
            yield inner
            yield from _inner_sums(inner)


def _exponents(laws: Laws) -> Iterator[sp.Expr]:
    for each in (laws, *_inner_sums(laws)):
        for shape, _ in each:
            yield from (shape.exponent, *(power for _, power in shape.radicals))
