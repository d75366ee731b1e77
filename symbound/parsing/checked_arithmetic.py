"""SymPy's constructors, refusing what is not a finite real number or would not fit in memory."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from math import lcm
from typing import Any, NamedTuple

import sympy as sp

from symbound import expressions
from symbound.errors import InputError, LimitError
from symbound.expressions import HeldPower
from symbound.expressions.building import build
from symbound.expressions.functions import FUNCTIONS, Function
from symbound.expressions.held import HeldFallingFactorial
from symbound.expressions.nodes import Stirling2
from symbound.expressions.sympy_workarounds import with_signs_known
from symbound.parsing.limits import (
    MAX_DECIMAL_EXPONENT,
    MAX_DEGREE,
    MAX_DERIVATIVE,
    MAX_DIGITS,
    MAX_EXACT_BITS,
    MAX_ROOT_BITS,
)

_TOO_LARGE = "the formula's exact numbers are too large to work with"


def decimal(text: str) -> sp.Rational:
    """The exact value of a finite decimal numeral."""
    mantissa, _, exponent = text.lower().partition("e")
    if sum(map(str.isdigit, mantissa)) > MAX_DIGITS:
        raise LimitError(f"a number has more than {MAX_DIGITS} digits")
    if Decimal(exponent or 0).copy_abs() > MAX_DECIMAL_EXPONENT:
        raise LimitError(f"a number's power of ten is beyond ±{MAX_DECIMAL_EXPONENT}")
    return sp.Rational(*Decimal(text).as_integer_ratio())


def finite(expr: sp.Expr) -> sp.Expr:
    if expr.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
        raise InputError("the formula is infinite or undefined")
    if expr.has(sp.I):
        raise InputError("the formula is not a real number")
    return expr


def add(*terms: sp.Expr) -> sp.Expr:
    _check_size(terms)
    total = with_signs_known(sp.Add(*terms))
    # To learn the sign of such a sum, SymPy would write out a dense polynomial.
    varying = [term for term in sp.Add.make_args(total) if term.free_symbols]
    if len(varying) > 1 and len(total.free_symbols) == 1:
        exponents = (x.exp for x in total.atoms(sp.Pow) if x.exp.is_Integer)
        if max(map(abs, exponents), default=0) > MAX_DEGREE:
            raise LimitError(f"a sum of powers of one symbol has a degree above {MAX_DEGREE}")
    return total


def multiply(*factors: sp.Expr) -> sp.Expr:
    _check_size(factors)
    # SymPy merges the roots of numbers, and then factorises what is under them.
    parts = (part for factor in factors for part in sp.Mul.make_args(factor))
    roots = [x for x in parts if x.is_Pow and x.base.is_Rational and x.exp.is_Rational]
    if len(roots) > 1:
        bits = sum(_bits(root.base) for root in roots)
        if bits > MAX_ROOT_BITS or bits * lcm(*(root.exp.q for root in roots)) > MAX_EXACT_BITS:
            raise LimitError(_TOO_LARGE)
    product = with_signs_known(sp.Mul(*factors))
    # Merging powers can leave one product inside another.
    return sp.Mul(*product.args) if product.is_Mul else product


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if base.is_number and base.is_zero and exponent.is_negative:
        raise InputError("the formula divides by zero")
    if exponent.is_number and not exponent.is_integer and base.is_negative:
        raise InputError("a root or fractional power of a negative number is not a real number")
    for factor in sp.Mul.make_args(base):
        _check_power(factor, exponent)
    return finite(with_signs_known(expressions.power(base, exponent)))


def _check_power(factor: sp.Expr, exponent: sp.Expr) -> None:
    if factor.is_Rational and not exponent.is_Integer and _bits(factor) > MAX_ROOT_BITS:
        raise LimitError(_TOO_LARGE)
    # SymPy multiplies out (2^a)^b and exp(b*log(2)), unseen by expressions.power.
    base, inner = factor.as_base_exp()
    merged = inner * exponent
    hidden = [] if inner == 1 or (inner.is_Rational and exponent.is_Rational) else [(base, merged)]
    for product in merged.atoms(sp.Mul):
        hidden += [(x.args[0], product.args[0]) for x in product.args if isinstance(x, sp.log)]
    if any(isinstance(expressions.power(*pair), HeldPower) for pair in hidden):
        raise LimitError(_TOO_LARGE)


def _bits(number: sp.Rational) -> int:
    return max(abs(number.p), number.q).bit_length()


def _check_size(parts: Sequence[sp.Expr]) -> None:
    if sum(_bits(number) for part in parts for number in part.atoms(sp.Rational)) > MAX_EXACT_BITS:
        raise LimitError(_TOO_LARGE)


def logarithm(value: sp.Expr, *base: sp.Expr) -> sp.Expr:
    if any(each.is_nonpositive for each in (value, *base)):
        raise InputError("the logarithm of zero or of a negative number is not a real number")
    if base == (1,):
        raise InputError("a logarithm cannot have the base 1")
    if base and not (value.is_Integer and base[0].is_Integer):  # log(8, 2) stays exactly 3
        return build(sp.log, value) / build(sp.log, *base)
    return build(sp.log, value, *base)


def derivative(stability: Any, order: int, size: sp.Expr) -> sp.Expr:
    """The derivative of a stability at a size, as in ``gamma''(m/2)``."""
    if order > MAX_DERIVATIVE:
        raise LimitError(f"a derivative has an order above {MAX_DERIVATIVE}")
    x = sp.Dummy("xi", positive=True)
    return sp.Subs(sp.Derivative(stability(x), (x, order)), x, size)


def _falling_factorial(n: sp.Expr, k: sp.Expr) -> sp.Expr:
    """Written out only up to four factors, as the bootstrap's law writes it."""
    if k.is_Integer and k > 4:
        return HeldFallingFactorial(n, k)
    return build(sp.FallingFactorial, n, k)


def _stirling(n: sp.Expr, k: sp.Expr) -> sp.Expr:
    if n.is_Integer and k.is_Integer and 1 < k < n and n * (k.p - 1).bit_length() > MAX_EXACT_BITS:
        raise LimitError(_TOO_LARGE)
    return Stirling2(n, k)


_BUILDERS: dict[Any, Callable[..., sp.Expr]] = {
    sp.exp: lambda x: power(sp.E, x),
    sp.log: logarithm,
    sp.FallingFactorial: _falling_factorial,
    Stirling2: _stirling,
}


def call(function: Function, *args: sp.Expr) -> sp.Expr:
    """A function from the table, at arguments that were typed."""
    if function.is_outside(*args):
        raise InputError(f"{function.name} needs {function.needs}")
    return _BUILDERS.get(function.node, partial(build, function.node))(*args)


class Spelling(NamedTuple):
    """What the name of a function means in text. The fields are as in ``Function``."""

    build: Callable[..., sp.Expr]
    arity: tuple[int, int] = (1, 1)
    reserved: bool = True


# These are short for powers and logarithms, and have no node of their own.
_SHORTHANDS = {
    "ln": Spelling(logarithm),
    "log10": Spelling(lambda x: logarithm(x, sp.Integer(10))),
    "log2": Spelling(lambda x: logarithm(x, sp.Integer(2))),
    "root": Spelling(lambda x, n: power(x, power(n, sp.S.NegativeOne)), (2, 2)),
    "sqrt": Spelling(lambda x: power(x, sp.S.Half)),
}
SPELLINGS = _SHORTHANDS | {
    name: Spelling(partial(call, each), each.arity, each.reserved)
    for each in FUNCTIONS
    for name in (each.name, *each.aliases)
}
CALLS = {name.lower(): spelling for name, spelling in SPELLINGS.items()}
RESERVED = frozenset(name for name, spelling in CALLS.items() if spelling.reserved)
