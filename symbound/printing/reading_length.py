"""How much there is to read in a printed expression. It is the same in every notation."""

from typing import Any

import sympy as sp

from symbound.printing.decimals import written_digits
from symbound.printing.layout import Product, Root, arrange


def reading_length(expr: sp.Basic) -> float:
    """One for each name, number and pair of brackets, as LaTeX would set them.

    An exponent is small print, and counts for one at most. A long number counts for more.
    """
    if expr.is_Add:
        return sum(map(reading_length, expr.args))
    if expr.is_Mul or expr.is_Pow or expr.is_Rational:
        return _product(arrange(expr)) or 1
    return 1 + sum(map(reading_length, expr.args))


def _product(product: Product) -> float:
    total = sum(map(_factor, product.above + product.below))
    for side in (product.above, product.below):
        if len(side) > 1:
            total += sum(isinstance(factor, sp.Add) for factor in side)
    return total


def _factor(factor: Any) -> float:
    if isinstance(factor, Root):
        return 0.5 + _product(factor.radicand)
    if factor.is_Rational:
        return (1 + max(written_digits(factor), 1)) / 2
    if factor.is_Pow:
        base, exponent = factor.args
        return reading_length(base) + base.is_Add + (0.5 if exponent.is_number else 1)
    return reading_length(factor)
