"""The leading term of a formula, with its constant, as one expression for all cases."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from symbound.analysis.asymptotics.cases import (
    Case,
    TooCoarseError,
    Unknown,
    explore,
    grouped,
    in_pieces,
    readable,
)
from symbound.analysis.asymptotics.expansions import Arithmetic, Scale
from symbound.analysis.asymptotics.orders import Expansion
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import HeldPower, substitute
from symbound.theory.formulas.simplification import tidy


class Term(NamedTuple):
    coefficient: sp.Expr
    scale: Scale


def leading_term(expr: sp.Expr, expansion: Expansion) -> Term:
    """The leading term in one case."""
    coefficient, scale, _ = expansion.of(expr).lead
    if sp.Tuple(coefficient, scale.at(sp.Dummy())).has(Unknown):
        raise TooCoarseError(
            "its constant is known only to lie between two bounds. It may oscillate, or have no "
            "closed form"
        )
    return Term(coefficient, scale)


def in_all_cases(found: Sequence[tuple[Case, Term]], variable: sp.Symbol) -> sp.Expr:
    """The sum of the terms that can lead, or else a piece for each term.

    The sum is right wherever its own leading term is the formula's, as it is where two terms of a
    sum tie. At a tie under a root it is not, so that case keeps its piece.
    """
    groups = grouped(found, _are_same)
    terms = [term for term, cases in groups.items() if not cases[0].is_boundary]
    if len(terms) > 1:
        served = [case for case, term in found if _is_led_by(terms, term, case)]
        others = grouped([each for each in found if each[0] not in served], _are_same)
        if not others or len(others) + 2 < len(groups):
            return in_pieces([*_printable(others, variable), (_sum(terms, variable), served)])
    return in_pieces(_printable(groups, variable))


def _are_same(one: Term, other: Term, case: Case) -> bool:
    if one == other:
        return True
    if Arithmetic(case, 1).known_growth(one.scale / other.scale) != 0:
        return False
    if not _is_defined(one.coefficient, case):
        return False
    return case.known(substitute(one.coefficient - other.coefficient, case.values)) == 0


def _is_defined(constant: sp.Expr, case: Case) -> bool:
    """A constant from another case, such as ``1/(a - 1)``, may have no value in this one."""
    return all(case.known(part) is not None for part in constant.atoms(sp.Pow, HeldPower, sp.log))


def _is_led_by(terms: Sequence[Term], lead: Term, case: Case) -> bool:
    """Whether ``lead`` is the leading term of the sum of the terms, throughout the case."""

    def agrees(narrower: Case) -> bool:
        series = Arithmetic(narrower, 1).series((scale, c) for c, scale in terms)
        return _are_same(Term(*series.lead[:2]), lead, narrower)

    try:
        return all(_is_defined(term.coefficient, case) for term in terms) and all(
            verdict for _, verdict in explore(agrees, [case])
        )
    except (UndecidedError, EvaluationError):
        return False


def _printable(
    groups: Mapping[Term, list[Case]], variable: sp.Symbol
) -> list[tuple[sp.Expr, list[Case]]]:
    """Each term as an expression, with the values that all of its cases share put in."""
    pieces = []
    for term, cases in groups.items():
        shared = set.intersection(*(set(case.values.items()) for case in cases))
        pieces.append((_sum([term], variable, dict(shared)), cases))
    return pieces


def _sum(
    terms: Sequence[Term], variable: sp.Symbol, values: Mapping[sp.Symbol, sp.Expr] = {}
) -> sp.Expr:
    """The sum of the terms, with the factors that their constants share in front."""
    factors = [set(sp.Mul.make_args(_constant(substitute(c, values)))) for c, _ in terms]
    common = {each for each in set.intersection(*factors) if not each.is_number}
    scales = (substitute(term.scale.mapped(readable).at(variable), values) for term in terms)
    rests = (sp.Mul(*own - common, scale) for own, scale in zip(factors, scales, strict=True))
    total = sp.Mul(*common, sp.Add(*rests))
    # An optimum's constants have the scale's own exponent, and go under it.
    exponents = (x.exp for x in total.atoms(sp.Pow) if not x.base.has(variable))
    return total if all(x.is_number for x in exponents) else tidy(total)


def _constant(coefficient: sp.Expr) -> sp.Expr:
    """Tidied, with a number such as ``1 - 1/e`` kept whole and its powers gathered."""
    factored = sp.factor_terms(coefficient)
    numbers = (each for each in factored.atoms(sp.Add) if each.is_number)
    masks = {each: sp.Dummy(positive=True) for each in numbers if Case().known(each) == 1}
    tidied = tidy(sp.powsimp(substitute(factored, masks), combine="exp", deep=True))
    return substitute(tidied, {mask: number for number, mask in masks.items()})
