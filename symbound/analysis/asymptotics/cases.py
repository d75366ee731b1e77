"""Case analysis on the constants of a formula.

Whether ``m**-a`` or ``1/m`` leads depends on the sign of ``a - 1``. A computation that needs such a
sign raises ``OpenSign``, and ``explore`` runs it again for each sign. ``cover`` then merges the
cases with the same answer into a short condition.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.analysis.asymptotics.fourier_motzkin import Constraint, contradictory, monomials, row
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import HeldPower
from symbound.expressions.functions import KEEP_SIGN
from symbound.expressions.sizes import can_expand
from symbound.symbols import domain_of

MAX_CASES = 400

Signs = frozenset[int]  # never {-1, 1}: the region of a case is convex in its monomials
Result = TypeVar("Result")

ANY_SIGN = frozenset({-1, 0, 1})
RELATIONS = {
    sp.Lt: frozenset({-1}),
    sp.Le: frozenset({-1, 0}),
    sp.Eq: frozenset({0}),
    sp.Ge: frozenset({0, 1}),
    sp.Gt: frozenset({1}),
}


class Unknown(sp.Dummy):
    """A factor that stays between two positive constants, but need not settle."""


class Opaque(sp.Dummy):
    """A constant of which only its SymPy assumptions are known, so that it may be zero."""


class TooCoarseError(UndecidedError):
    """What is known of the terms does not settle the question; more of them might."""


class UndefinedError(EvaluationError):
    """In this case the formula has no real value."""


class OpenSign(Exception):
    """The case leaves the sign of ``polynomial`` open."""

    def __init__(self, polynomial: sp.Expr) -> None:
        self.polynomial = polynomial


class Case:
    """The values of the constants at which some polynomials in them have given signs."""

    def __init__(self, facts: Mapping[sp.Expr, Signs] | None = None) -> None:
        self.facts = dict(facts or {})

    def __and__(self, other: "Case") -> "Case":
        narrowed = {p: signs & self.facts.get(p, ANY_SIGN) for p, signs in other.facts.items()}
        return Case(self.facts | narrowed)

    @property
    def is_empty(self) -> bool:
        """True only if no values fall under this case."""
        return _is_empty(frozenset(self.facts.items()))

    @property
    def is_boundary(self) -> bool:
        """Whether it needs an equation to hold."""
        return frozenset({0}) in self.facts.values()

    @property
    def values(self) -> dict[sp.Symbol, sp.Expr]:
        """The symbols that this case pins to a number."""
        zeros = (p.as_coeff_Add() for p, signs in self.facts.items() if signs == {0})
        terms = ((constant, *rest.as_coeff_Mul()) for constant, rest in zeros)
        return {name: -constant / n for constant, n, name in terms if name.is_Symbol}

    def possible(self, polynomial: sp.Expr) -> Signs:
        """The signs that cannot be ruled out."""
        return _possible(frozenset(self.facts.items()), polynomial)

    def known(self, expr: sp.Expr) -> int | None:
        """The sign of a constant, if it takes no further case to tell."""
        try:
            return self.sign(expr)
        except (OpenSign, UndecidedError, UndefinedError):
            return None

    def sign(self, expr: sp.Expr) -> int:
        """The sign of a constant, as -1, 0 or 1."""
        if expr.is_Rational:
            return (expr.p > 0) - (expr.p < 0)
        if expr.is_Mul:
            return prod(map(self.sign, expr.args))
        if isinstance(expr, sp.Pow | HeldPower):
            return self._sign_of_power(*expr.args)
        if expr.is_Add:
            return self._sign_of_sum(expr)
        return self._sign_of_call(expr)

    def _sign_of_call(self, expr: sp.Expr) -> int:
        if isinstance(expr, sp.log):
            if self.sign(expr.args[0]) <= 0:
                raise UndefinedError(f"`{expr}` is not a real number")
            return self.sign(expr.args[0] - 1)
        if isinstance(expr, KEEP_SIGN):
            return self.sign(expr.args[0])
        if isinstance(expr, sp.Abs):
            return abs(self.sign(expr.args[0]))
        if isinstance(expr, sp.floor | sp.ceiling):
            rounding = 1 if isinstance(expr, sp.ceiling) else -1
            if self.known(expr.args[0]) == rounding:
                return rounding
        if isinstance(expr, sp.Min | sp.Max):
            return (min if isinstance(expr, sp.Min) else max)(map(self.sign, expr.args))
        return 1 if _is_positive_atom(expr) else self._sign_of_polynomial(expr)

    def _sign_of_sum(self, expr: sp.Expr) -> int:
        if (signs := set(map(self.known, expr.args))) in ({1}, {-1}):
            return 1 if signs == {1} else -1
        outside, polynomial = _primitive(expr)
        if square := _as_square(polynomial):
            return self.sign(outside * square[0]) * abs(self.sign(square[1]))
        return self.sign(outside) * self._sign_of_polynomial(polynomial)

    def _sign_of_power(self, base: sp.Expr, exponent: sp.Expr) -> int:
        sign = self.sign(base)
        if sign > 0 or (sign == 0 and self.sign(exponent) > 0):
            return sign
        if sign < 0 and exponent.is_Integer:
            return -1 if exponent % 2 else 1
        if exponent.is_Rational:
            raise UndefinedError(f"(`{base}`)**(`{exponent}`) is not a real number")
        raise UndecidedError(f"the sign of (`{base}`)**(`{exponent}`) is unknown")

    def _sign_of_polynomial(self, polynomial: sp.Expr) -> int:
        if polynomial.is_Rational:
            return self.sign(polynomial)
        signs = self.possible(polynomial)
        if len(signs) == 1:
            return min(signs)
        if polynomial.has(Unknown):
            raise TooCoarseError("its terms may cancel")
        if polynomial.is_number:
            raise UndecidedError(f"the sign of `{polynomial}` is unknown")
        raise OpenSign(polynomial)


def explore(
    compute: Callable[[Case], Result], within: Iterable[Case], steps: int = MAX_CASES
) -> list[tuple[Case, Result]]:
    """What ``compute`` gives, in cases that together make up those of ``within``."""
    pending = list(within)
    results: list[tuple[Case, Result]] = []
    for _ in range(steps):
        if not pending:
            return results
        case = pending.pop()
        try:
            results.append((case, compute(case)))
        except OpenSign as asked:
            signs = sorted(case.possible(asked.polynomial))
            pending += [case & Case({asked.polynomial: frozenset({sign})}) for sign in signs]
    raise UndecidedError("it depends on too many relations between constants; give some a value")


def _is_positive_atom(expr: sp.Expr) -> bool:
    if (expr.is_Symbol and not isinstance(expr, Opaque)) or isinstance(expr, AppliedUndef):
        return expr.is_positive is not False
    return isinstance(expr, sp.exp) or bool(expr.is_positive)


@lru_cache(maxsize=4096)
def _primitive(total: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A sum as a product times an expanded sum, the same for all of its multiples."""
    numerator, denominator = total.as_numer_denom()
    if not can_expand(numerator):
        sign = -1 if total.could_extract_minus_sign() else 1
        return sp.Integer(sign), sign * total
    factors = sp.Mul.make_args(sp.factor_terms(sp.expand(numerator), clear=True))
    polynomial = sp.expand(sp.Mul(*(factor for factor in factors if factor.is_Add)))
    outside = sp.Mul(*(factor for factor in factors if not factor.is_Add), 1 / denominator)
    if polynomial.could_extract_minus_sign():
        return -outside, -polynomial
    return outside, polynomial


@lru_cache(maxsize=4096)
def _as_square(polynomial: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """``a*(x - b)**2`` as ``a`` and ``x - b``. Elimination takes x**2 for unrelated to x."""
    if len(polynomial.free_symbols) != 1 or len(polynomial.args) != 3:
        return None
    [x] = polynomial.free_symbols
    weights = dict(term.as_coeff_Mul()[::-1] for term in sp.Add.make_args(polynomial))
    a, b, c = (weights.get(x**power) for power in (2, 1, 0))
    return (a, x + b / (2 * a)) if a and b and c and b**2 == 4 * a * c else None


Facts = frozenset[tuple[sp.Expr, Signs]]


@lru_cache(maxsize=16384)
def _possible(facts: Facts, polynomial: sp.Expr) -> Signs:
    allowed = dict(facts).get(polynomial, ANY_SIGN) & _proved_signs(polynomial)
    if len(allowed) == 1:
        return allowed

    def occurs(sign: int) -> bool:
        return not _is_empty(facts | {(polynomial, frozenset({sign}))})

    strict = frozenset(filter(occurs, allowed - {0}))
    return strict | {0} if 0 in allowed and (len(strict) == 2 or occurs(0)) else strict


@lru_cache(maxsize=4096)
def _proved_signs(polynomial: sp.Expr) -> Signs:
    """Signs that elimination cannot see, such as that of ``1 - exp(-c)``."""
    if polynomial.is_polynomial() and all(x.is_Rational for x in _numbers_in(polynomial)):
        return ANY_SIGN
    from symbound.numerics import decide

    for relation in (sp.Gt, sp.Lt):
        if not polynomial.has(Unknown) and decide(relation(polynomial, 0, evaluate=False)):
            return RELATIONS[relation]
    return ANY_SIGN


def _numbers_in(expr: sp.Expr) -> Iterable[sp.Expr]:
    return (part for part in sp.preorder_traversal(expr) if part.is_number)


@lru_cache(maxsize=16384)
def _is_empty(facts: Facts) -> bool:
    if not all(signs for _, signs in facts):
        return True
    rows = {each for fact in facts for each in _rows(*fact)}
    return contradictory(rows.union(*map(_domain_rows, monomials(rows))))


@lru_cache(maxsize=4096)
def _rows(polynomial: sp.Expr, signs: Signs) -> tuple[Constraint, ...]:
    return tuple(row(side * polynomial, 0 not in signs) for side in (1, -1) if -side not in signs)


@lru_cache(maxsize=4096)
def _domain_rows(monomial: sp.Expr) -> tuple[Constraint, ...]:
    """What holds of a monomial and its symbols in every case."""
    if monomial.is_Rational:
        return ()
    rows = []
    if isinstance(monomial, (sp.Mul, sp.Pow, HeldPower, sp.log, sp.Min, sp.Max, *KEEP_SIGN)):
        sign = Case().known(monomial)
    else:
        sign = 1 if _is_positive_atom(monomial) else None
    if sign or monomial.is_nonnegative:
        rows.append(row((sign or 1) * monomial, strict=bool(sign)))
    if isinstance(monomial, sp.exp) and (side := Case().known(monomial.args[0])):
        rows.append(row(side * (monomial - 1), strict=True))
    for name in filter(_is_positive_atom, monomial.free_symbols):
        rows.append(row(name - 1, strict=False) if name.is_integer else row(name, strict=True))
        domain = domain_of(name.name)
        if domain.high is not None and not name.is_Dummy:
            rows.append(row(domain.high - name, strict=not domain.includes_high))
    return tuple(rows)


_RELATION_FOR = {signs: relation for relation, signs in RELATIONS.items()}


def cover(inside: Sequence[Case], outside: Sequence[Case]) -> list[Case]:
    """A few wide cases that contain all of ``inside`` and none of ``outside``."""
    if not outside:
        return [Case()] if inside else []
    asked = list(dict.fromkeys(p for case in (*inside, *outside) for p in case.facts))
    wide: list[Case] = []
    for case in inside:
        if not any(_contains(each, case) for each in wide):
            widened = _widen(case, asked, outside)
            wide = [*(each for each in wide if not _contains(widened, each)), widened]
    return wide


def as_condition(cases: Sequence[Case]) -> sp.Basic:
    """The condition that one of the cases applies."""
    return sp.Or(*(sp.And(*(_relation(*fact) for fact in case.facts.items())) for case in cases))


def grouped(
    found: Iterable[tuple[Case, Result]], are_same: Callable[[Result, Result, Case], bool]
) -> dict[Result, list[Case]]:
    """The cases of each result, where one result may stand for another that it equals in a case."""
    # A boundary between cases usually shares the result of a neighbour, so boundaries go last.
    groups: dict[Result, list[Case]] = {}
    for case, result in sorted(found, key=lambda each: list(each[0].facts.values()).count({0})):
        same = next((other for other in groups if are_same(other, result, case)), result)
        groups.setdefault(same, []).append(case)
    return groups


def in_pieces(groups: Sequence[tuple[sp.Expr, Sequence[Case]]]) -> sp.Expr:
    """One expression that takes each value in its cases."""
    pieces, later = [], [case for _, cases in groups for case in cases]
    for value, cases in groups:
        later = later[len(cases) :]
        pieces.append((value, as_condition(cover(cases, later))))
    return sp.Piecewise(*pieces)


def readable(expr: sp.Expr) -> sp.Expr:
    """``a*s - a + 1/2`` as ``1/2 - a*(1 - s)``."""
    constant, rest = sp.expand_mul(expr).as_coeff_Add()
    factors = sp.Mul.make_args(sp.factor_terms(rest))
    if len(factors) == 1 or (len(factors) == 2 and factors[0].is_Number):
        return constant + rest
    flipped = [f for f in factors if f.is_Add and f.as_coeff_Add()[0] < 0]
    return constant + sp.Mul((-1) ** len(flipped), *(-f if f in flipped else f for f in factors))


def _contains(wide: Case, narrow: Case) -> bool:
    return all(narrow.possible(polynomial) <= signs for polynomial, signs in wide.facts.items())


def _widen(case: Case, asked: Sequence[sp.Expr], outside: Sequence[Case]) -> Case:
    """Drop or weaken what holds in ``case``, least useful first, while it avoids ``outside``."""
    facts = {p: signs for p in asked if (signs := case.possible(p)) in _RELATION_FOR}
    facts = case.facts | facts

    def excluded(polynomial: sp.Expr) -> int:
        return sum(not other.possible(polynomial) & facts[polynomial] for other in outside)

    for polynomial in sorted(facts, key=excluded):
        weaker = [signs for signs in _RELATION_FOR if signs > facts[polynomial]]
        for signs in (ANY_SIGN, *weaker):
            wider = {p: s for p, s in (facts | {polynomial: signs}).items() if s != ANY_SIGN}
            if all((Case(wider) & other).is_empty for other in outside):
                facts = wider
                break
    return Case(facts)


def _relation(polynomial: sp.Expr, signs: frozenset[int]) -> sp.Basic:
    constant, rest = polynomial.as_coeff_Add()
    if constant > 0:
        return _relation(-polynomial, frozenset(-sign for sign in signs))
    if constant:
        content, rest = rest.primitive()
        sides = readable(rest), -constant / content
    else:
        negative = sp.Add(*(t for t in sp.Add.make_args(rest) if t.could_extract_minus_sign()))
        sides = rest - negative, -negative
    return _RELATION_FOR[signs](*sides, evaluate=False)
