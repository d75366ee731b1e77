"""Tidying towards the form that a paper would print, with a bound's meaningful terms apart.

Powers of one base are always gathered. Any other rewriting is taken only if it leaves less to read.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from math import gcd, lcm

import sympy as sp

from symbound.expressions import BaggingSum, HeldPower, substitute
from symbound.expressions.building import build
from symbound.expressions.sizes import can_expand, can_factor, has_high_power, length
from symbound.printing.layout import is_nonnegative
from symbound.printing.reading_length import reading_length
from symbound.theory.formulas.powers import (
    Powers,
    gathered,
    lowest_terms,
    powers_of,
    product_of,
    under_one_exponent,
)

Factors = tuple[sp.Expr, ...]  # kept apart, since SymPy multiplies a number into a sum

_MAX_ROUNDS = 8
_MAX_TERMS = 8  # in a sum whose pairs of terms are compared
_MAX_FACTORISED_LENGTH = 80
_MAX_SEARCHED_LENGTH = 250  # of a part for which other forms are tried
_WORTH_A_BRACKET = 2  # what collecting some terms of a sum must save, since it mixes their meanings


def tidy(expr: sp.Expr) -> sp.Expr:
    """An equal expression, simplified from the leaves up.

    The outermost sum is merged only if it is 0. Its terms are the bias, the sample's part and the
    seed's.
    """
    tidier = _Tidier()
    for _ in range(_MAX_ROUNDS):
        before, expr = expr, sp.Add(*map(tidier.part, sp.Add.make_args(expr)))
        if expr == before:
            break
    return sp.S.Zero if expr.is_Add and _factorised(expr) == (0,) else expr


class _Tidier:
    """One call's work. A part is often repeated, and is tidied and measured once."""

    def __init__(self) -> None:
        self.part = cache(self._part)
        self.length = cache(reading_length)
        self.rewritings = [cache(self._common_factor), cache(_factorised)]

    def _part(self, expr: sp.Basic) -> sp.Basic:
        if isinstance(expr, sp.Piecewise):
            return sp.Piecewise(*((tidy(x), when) for x, when in expr.args), evaluate=False)
        is_open = isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Min | sp.Max)
        if isinstance(expr, HeldPower) or not (is_open or isinstance(expr, BaggingSum)):
            return expr
        args = list(map(self.part, expr.args))
        if expr.is_Pow:
            args[1] = lowest_terms(args[1])
        if tuple(args) != expr.args:
            expr = build(expr.func, *args)
        if expr.is_number:
            return expr
        if isinstance(expr, sp.log):
            return _without_exponent(expr)
        if length(expr) > _MAX_SEARCHED_LENGTH:
            return gathered(expr) if expr.is_Mul else expr
        if expr.is_Add:
            return self._sum(expr)
        return self._product(expr) if expr.is_Mul or expr.is_Pow else expr

    def _sum(self, total: sp.Expr) -> sp.Expr:
        forms = [
            total,
            *(_multiplied(rewrite(total)) for rewrite in self.rewritings),
            _with_fewer_logs(total),
        ]
        best = min(forms, key=self.length)
        if best != total or not 2 < len(total.args) <= _MAX_TERMS:
            return best
        best = min(self._collections(total), key=self.length, default=total)
        return best if self.length(best) + _WORTH_A_BRACKET <= self.length(total) else total

    def _collections(self, total: sp.Expr) -> Iterator[sp.Expr]:
        """The sum, with the factor that two terms share taken out of all that have it."""
        bases = {term: powers_of(term)[1].keys() for term in total.args}
        shared = (bases[a] & bases[b] for a, b in combinations(total.args, 2))
        groups = (tuple(x for x in total.args if each <= bases[x]) for each in shared if each)
        for group in dict.fromkeys(groups):
            rest = (term for term in total.args if term not in group)
            yield sp.Add(_multiplied(self._common_factor(sp.Add(*group))), *rest)

    def _common_factor(self, total: sp.Expr) -> Factors:
        numbers, powers = zip(*map(powers_of, total.args), strict=True)
        common = _common_powers(powers)
        content = _content(numbers)
        if not common and content == 1:
            return (total,)
        rests = [{x: lowest_terms(each[x] - common.get(x, 0)) for x in each} for each in powers]
        inside = sp.Add(*map(product_of, (x / content for x in numbers), rests))
        return product_of(content, common), inside

    def _product(self, product: sp.Expr) -> sp.Expr:
        product = gathered(product)
        if not (product.is_Mul or product.is_Pow):
            return product
        return min([product, *map(gathered, self._forms(product))], key=self.length)

    def _forms(self, product: sp.Expr) -> Iterator[sp.Expr]:
        number, powers = powers_of(product)
        sums = [base for base in powers if base.is_Add and not base.is_number]
        # A sum may be worth factorising only for what then cancels.
        for rewrite in self.rewritings:
            changed = [total for total in sums if rewrite(total) != (total,)]
            for chosen in dict.fromkeys([*((x,) for x in changed), tuple(changed)]):
                if chosen:
                    yield _with_bases(number, powers, chosen, rewrite)
        for total in sums:
            if powers[total] == 1:
                yield from self._multiplied_in(number, powers, total)
        yield under_one_exponent(number, powers)
        yield _without_squares(product)
        yield _with_fewer_logs(product)

    def _multiplied_in(self, number: sp.Expr, powers: Powers, total: sp.Expr) -> Iterator[sp.Expr]:
        """The product, with factors moved into one of its sums to meet their own bases."""
        outside = {x: exponent for x, exponent in powers.items() if x != total}
        met = [outside.keys() & powers_of(term)[1].keys() for term in total.args]

        def moved(factor: sp.Expr) -> sp.Expr:
            return sp.Add(*(gathered(factor * term) for term in total.args))

        # A root outside a sum is the rate of a deviation, which a paper leaves there.
        roots = {x for x, exponent in outside.items() if exponent.is_Rational and exponent.q > 1}
        if everywhere := set.intersection(*met) - roots:
            inside = moved(
                product_of(sp.S.One, {x: outside[x] for x in outside if x in everywhere})
            )
            yield (
                product_of(number, {x: outside[x] for x in outside if x not in everywhere}) * inside
            )
        if any(met) and number.is_Rational and not roots:
            expanded = moved(product_of(number, outside))
            if self.length(expanded) + 1 < self.length(product_of(number, powers)):
                yield expanded


def _multiplied(factors: Factors) -> sp.Expr:
    return gathered(sp.Mul(*factors))


def _with_bases(
    number: sp.Expr, powers: Powers, chosen: Factors, rewrite: Callable[[sp.Expr], Factors]
) -> sp.Expr:
    """The product with some of its sums rewritten, and evaluated only once they have cancelled."""
    bases = {x: sp.Mul(*rewrite(x), evaluate=False) if x in chosen else x for x in powers}
    factors = (sp.Pow(bases[x], powers[x], evaluate=False) for x in powers)
    return product_of(*powers_of(sp.Mul(number, *factors, evaluate=False)))


def _common_powers(terms: tuple[Powers, ...]) -> Powers:
    """The least power of each base that every term has."""
    common = {}
    for base, first in terms[0].items():
        exponents = [each.get(base, sp.S.Zero) for each in terms]
        if all(x.is_Rational for x in exponents):
            # Part of a denominator would leave fractions within a fraction.
            if all(x > 0 for x in exponents) or len(set(exponents)) == 1:
                common[base] = min(exponents)
        elif all(x.is_Rational for x in [lowest_terms(x - first) for x in exponents]):
            common[base] = min(exponents, key=lambda x: lowest_terms(x - first))
    return common


def _content(numbers: tuple[sp.Expr, ...]) -> sp.Expr:
    """The number to take out of terms with these coefficients."""
    roots = numbers[0].as_coeff_Mul()[1]
    ratios = [x / roots for x in numbers]
    if not all(x.is_Rational for x in ratios):
        return sp.S.One
    least, shared = lcm(*(x.q for x in ratios)), gcd(*(x.q for x in ratios))
    # Clearing every denominator would turn 0.25 and 0.316 into 125 and 158.
    content = sp.Rational(gcd(*(x.p for x in ratios)), least if least <= 4 * shared else shared)
    return (-content if all(x < 0 for x in ratios) else content) * roots


def _factorised(total: sp.Expr) -> Factors:
    """The sum as a ratio of polynomials in its other parts, factorised if that is quick."""
    letters: dict[sp.Expr, sp.Dummy] = {}

    def masked(expr: sp.Expr) -> sp.Expr:
        if expr.is_Rational:
            return expr
        if (expr.is_Add and not expr.is_number) or expr.is_Mul:
            return expr.func(*map(masked, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return masked(expr.base) ** expr.exp
        # Numbered as they are met, so that the signs of the factors are the same on every call.
        return letters.setdefault(expr, sp.Dummy(f"x{len(letters):03}"))

    ratio = masked(total)
    if length(ratio) > _MAX_FACTORISED_LENGTH or has_high_power(ratio) or not can_factor(ratio):
        return (total,)
    parts = {letter: part for part, letter in letters.items()}
    factors = sp.Mul.make_args(sp.factor(ratio))
    if len(factors) == 1 and factors[0].could_extract_minus_sign():  # SymPy's form of -(m - 1)
        factors = (sp.S.NegativeOne, -factors[0])
    return tuple(x.xreplace(parts) for x in factors)


def _without_squares(product: sp.Expr) -> sp.Expr:
    """``sqrt(u**2*v)`` as ``u*sqrt(v)``, where u is plainly not negative."""

    def opened(root: sp.Expr) -> sp.Expr:
        def comes_out(x: sp.Expr) -> bool:
            is_whole = x.is_Pow and (x.exp * root.exp).is_Integer
            return is_whole and is_nonnegative(x.base, where_real=True)

        if not (root.is_Pow and root.exp.is_Rational):
            return root
        squares, rest = sp.sift(sp.Mul.make_args(root.base), comes_out, binary=True)
        outside = (build(sp.Pow, x.base, x.exp * root.exp) for x in squares)
        return sp.Mul(*outside, build(sp.Pow, sp.Mul(*rest), root.exp)) if squares else root

    return sp.Mul(*map(opened, sp.Mul.make_args(product)))


def _without_exponent(logarithm: sp.Expr) -> sp.Expr:
    """``log(m**b)`` as ``b*log(m)``. ``log(1/delta)`` stays, and so shows that it is positive."""
    base, exponent = logarithm.args[0].as_base_exp()
    if exponent.is_number or not (exponent.is_real and base.is_positive):
        return logarithm
    return logarithm if exponent.could_extract_minus_sign() else exponent * build(sp.log, base)


def _with_fewer_logs(expr: sp.Expr) -> sp.Expr:
    """The logarithms of products split up, if some of them then cancel."""
    logs = {x for x in expr.atoms(sp.log) if not x.is_number}
    if len(logs) < 2 or not can_expand(expr):
        return expr
    parts = {x: sp.expand_log(x, deep=False) for x in logs}
    if len({x for part in parts.values() for x in part.atoms(sp.log) if not x.is_number}) >= len(
        logs
    ):
        return expr
    return substitute(expr, parts)
