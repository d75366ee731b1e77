"""The derivative of a formula, where it has one."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.arguments import read_integer
from symbound.errors import InputError, LimitError, UndecidedError
from symbound.expressions import BaggingSum
from symbound.symbols import STABILITIES, symbol
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.given_bindings import one_name
from symbound.theory.formulas.resolution import relevant, require_known
from symbound.theory.prose import inline
from symbound.theory.tags import Status

_MAX_ORDER = 8


def derivative(formula: Formula, given: Sequence[Any]) -> Formula:
    """``given`` is as SymPy takes it: names, each of which a count may follow."""
    names = _names(given)
    require_known(names, formula.all_names)
    # Numbers are put back afterwards, so they can still change. The variable's is the point.
    numbers = {
        name: value
        for name, value in formula.bindings.items()
        if name not in {*formula.locked, *STABILITIES} and isinstance(value, sp.Rational)
    }
    released = formula.without(*numbers, *names)
    expr = released.expr
    for name in names:
        expr = _slope(expr, symbol(name))
    is_bound = formula.status in (Status.UPPER, Status.LOWER)
    remark = f"differentiate in {', then in '.join(f'`{name}`' for name in names)}"
    result = released.consequence(
        expr, Status.UNKNOWN if is_bound else formula.status, released.assumptions, remark,
        released.all_names - released.bindings.keys(),
    )  # fmt: skip
    return result.under(relevant(names, formula.bindings) | numbers)


def _names(given: Sequence[Any]) -> list[str]:
    names: list[str] = []
    flat = [x for each in given for x in (each if isinstance(each, tuple | list) else [each])]
    for before, each in zip([None, *flat], flat, strict=False):
        if not isinstance(each, Integral) or isinstance(before, Integral | None):
            names.append(one_name(each))
        else:
            names += names[-1:] * min(read_integer(each, "the order", least=1) - 1, _MAX_ORDER)
    if not names:
        raise InputError('diff needs the name to differentiate in, as in diff("`lam`")')
    if len(names) > _MAX_ORDER:
        raise LimitError(f"a derivative may have an order of at most {_MAX_ORDER}")
    for name in STABILITIES.keys() & names:
        raise InputError(f'`{name}` is a function; set `{name}`="b", and differentiate in b')
    return names


def _slope(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    for part in sp.preorder_traversal(expr):
        sizes = part.counts if isinstance(part, BaggingSum) else ()
        steps = part.args if isinstance(part, sp.floor | sp.ceiling) else sizes
        cases = [each.cond for each in part.args] if isinstance(part, sp.Piecewise) else []
        if any(x in each.free_symbols for each in (*steps, *cases)):
            raise _no_derivative(part, x)
    real = sp.Dummy(x.name, real=True, positive=x.is_positive, nonnegative=x.is_nonnegative)
    # A kink has no slope, though SymPy would give it the mean of those on either side.
    slope = expr.xreplace({x: real}).diff(real).xreplace({real: x})
    slope = slope.replace(sp.Heaviside, lambda side, *_: _by_sign(side, 0, 1))
    slope = slope.replace(sp.sign, lambda side: _by_sign(side, -1, 1))
    for part in slope.atoms(sp.Derivative):
        if not isinstance(part.expr, AppliedUndef):
            raise _no_derivative(part.expr, x)
    return sp.powsimp(slope, combine="exp")  # SymPy writes the slope of x**r as r*x**r/x


def _by_sign(side: sp.Expr, below: int, above: int) -> sp.Expr:
    return sp.Piecewise((above, side > 0), (below, side < 0))


def _no_derivative(part: sp.Expr, x: sp.Symbol) -> UndecidedError:
    remedy = "; expansion() replaces it by a smooth formula" * isinstance(part, BaggingSum)
    return UndecidedError(f"{inline(part)} has no derivative in `{x}`{remedy}")
