"""SymPy's constructors, less the simplifications that are slow or can be wrong.

SymPy orders numbers by a two-digit estimate, and makes ``Min(1/2, 1e9*log(1 + 1e-9))`` 1. Here
numbers are ordered by proof.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.errors import EvaluationError, LimitError
from symbound.expressions.functions import WAVES
from symbound.expressions.held import PRODUCTS, plain_class, product
from symbound.expressions.nodes import HeldPower, exceeds, limit_exponent, power
from symbound.expressions.sympy_workarounds import is_long_formula, with_signs_known
from symbound.symbols import domain_of

_NEAR_ONE = 1e-5
_MAX_TOWER = 2**100_000  # mpmath cannot even estimate the exponential of much more


def build(function: Any, *args: sp.Basic) -> sp.Basic:
    """``function(*args)``, for any of SymPy's classes."""
    args = tuple(map(with_signs_known, args))
    if issubclass(function, sp.Pow | HeldPower):
        return _power(*args)
    if function is sp.exp:
        return _exponential(*args)
    if function is sp.log and len(args) == 1:
        return _logarithm(*args)
    if function in (sp.floor, sp.ceiling):
        return _rounded(function, *args)
    if function in (sp.Min, sp.Max):
        return _extreme(function, args)
    if function is sp.Abs and _need_proof(args):
        signed = (x for x in (args[0], -args[0]) if _is_proved(sp.Ge, x, sp.S.Zero))
        return next(signed, sp.Abs(*args, evaluate=False))
    if issubclass(function, sp.Rel) and _need_proof(args):
        return _relation(function, *args)
    if function in (sp.Derivative, sp.Subs) and not args[0].atoms(AppliedUndef):
        return function(*args).doit()
    return _call(function, args)


def _call(function: Any, args: Sequence[sp.Basic]) -> sp.Basic:
    plain = plain_class(function)
    # To estimate one of these, mpmath works to as many digits as the argument has.
    needs_digits = plain in PRODUCTS or plain in WAVES
    if needs_digits and any(arg.is_number and exceeds(arg, _MAX_TOWER) for arg in args):
        raise LimitError(f"an argument of {function.__name__} has more than 30,000 digits")
    return product(plain, *args) if plain in PRODUCTS else function(*args)


def sqrt(radicand: sp.Expr | int) -> sp.Expr:
    """SymPy's ``sqrt``, which leaves a long fraction unfactorised."""
    return build(sp.Pow, sp.S.One * radicand, sp.S.Half)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    # SymPy merges (2**a)**b, and then multiplies it out.
    if isinstance(base, sp.exp) and base.has(sp.log) and base.exp.is_real:
        return _exponential(base.exp * exponent)
    if base.is_Pow and base.base.is_Rational and base.base.p > 0 and base.exp.is_real:
        return power(base.base, base.exp * exponent)
    return power(base, exponent)


def _exponential(exponent: sp.Expr) -> sp.Expr:
    if exponent.has(sp.exp):
        limit_exponent(exponent, _MAX_TOWER)
    # SymPy multiplies out exp(n*log(2)), however large n is.
    factors = []
    for term in sp.Add.make_args(exponent):
        times, rest = term.as_coeff_Mul()
        factors.append(power(rest.args[0], times) if isinstance(rest, sp.log) else None)
    if not any(factor is not None and factor.has(HeldPower) for factor in factors):
        return sp.exp(exponent)
    terms = zip(sp.Add.make_args(exponent), factors, strict=True)
    return sp.Mul(*(sp.exp(term) if factor is None else factor for term, factor in terms))


def _logarithm(value: sp.Expr) -> sp.Expr:
    # SymPy estimates log(1 + 1e-9) as exactly zero, but sees that a difference cancels.
    if value.is_number and value != 1:
        distance = (value - 1).evalf(3)
        if distance.is_Float and abs(distance) < _NEAR_ONE:
            scale = value.q if value.is_Rational else 2
            return sp.log(scale * value) - sp.log(scale)
    return sp.log(value)


def _rounded(direction: Any, value: sp.Expr) -> sp.Expr:
    """The floor or ceiling, by enclosure, since SymPy's estimates can be far out.

    Close calls, which are slow to settle, stay as written.
    """
    constant = sp.Add(*(term for term in sp.Add.make_args(value) if term.is_number))
    if constant.is_Rational:
        return direction(value)
    if (value - constant).is_integer:
        from symbound.numerics import evaluate_digits

        with suppress(EvaluationError):
            size = abs(evaluate_digits(constant, 3))
            if 1e-9 < size < 10**1000:
                digits = len(str(int(size))) + 12
                estimate = sp.Rational(sp.Float(evaluate_digits(constant, digits), digits))
                if 1e-9 < estimate % 1 < 1 - 1e-9:
                    return value - constant + direction(estimate)
    return direction(value, evaluate=False)


def _extreme(function: Any, args: Sequence[sp.Expr]) -> sp.Expr:
    numbers = [arg for arg in args if arg.is_number]
    # With several symbols, SymPy's comparisons are slow and seldom succeed.
    may_compare = sum(len(arg.free_symbols) for arg in args) <= 1
    if _need_proof(numbers):
        beats = sp.Le if function is sp.Min else sp.Ge
        best = (x for x in numbers if all(x is y or _is_proved(beats, x, y) for y in numbers))
        if (winner := next(best, None)) is None:
            may_compare = False
        elif len(numbers) == len(args):
            return winner
        else:
            args = [winner, *(arg for arg in args if not arg.is_number)]
    if may_compare and any(map(_is_slow_to_compare, args)):
        args, may_compare = _by_range(function, args), False
    try:
        built = function(*args, evaluate=may_compare)
        return function(*args, evaluate=False) if _loses_a_count(built, function, args) else built
    except ValueError:
        raise EvaluationError(
            f"an argument of {function.__name__.lower()} is not a real number, "
            "or cancels to more than 100 digits"
        ) from None


def _loses_a_count(built: sp.Expr, function: Any, args: Sequence[sp.Expr]) -> bool:
    """Whether SymPy dropped an integer symbol, which could then no longer be bound.

    SymPy 1.15 makes ``max(1, 1/m)`` 1.
    """
    counts = {x for arg in args for x in arg.free_symbols if x.is_integer}
    if not (counts and built.is_number) or all(arg.is_polynomial(*counts) for arg in args):
        return False
    reals = {x: sp.Dummy(positive=True) for x in counts}
    return not function(*(arg.xreplace(reals) for arg in args)).is_number


def _is_slow_to_compare(expr: sp.Expr) -> bool:
    # A sum's index is new at each substitution, so SymPy's cache is no help.
    return any(x.is_Dummy or is_long_formula(expr) for x in expr.free_symbols)


def _by_range(function: Any, args: Sequence[sp.Expr]) -> Sequence[sp.Expr]:
    """The arguments of ``min(number, formula)`` or ``max``, less one proved never to win."""
    from symbound.numerics import Prover, Unproved

    numbers, varying = sp.sift(args, lambda arg: arg.is_number, binary=True)
    # SymPy, and so whoever substitutes later, does not know that delta is below 1.
    if len(numbers) == len(varying) == 1 and not any(
        domain_of(name.name).high for name in varying[0].free_symbols
    ):
        with suppress(Unproved):
            excess = Prover().range(varying[0] - numbers[0])
            excess = excess if function is sp.Min else excess.negated()
            if excess.above_zero(strictly=False):
                return numbers
            if excess.negated().above_zero(strictly=False):
                return varying
    return [x for arg in args for x in function.make_args(arg)]


def _relation(kind: Any, left: sp.Expr, right: sp.Expr) -> sp.Basic:
    relation = kind(left, right, evaluate=False)
    if _is_proved(kind, left, right):
        return sp.true
    return sp.false if _is_proved(relation.negated.func, left, right) else relation


def _need_proof(args: Sequence[sp.Basic]) -> bool:
    return all(arg.is_number for arg in args) and not all(arg.is_Number for arg in args)


def _is_proved(kind: Any, left: sp.Expr, right: sp.Expr) -> bool:
    from symbound.numerics import decide

    return decide(kind(left, right, evaluate=False)) is True
