"""Keep SymPy from searching without end for the sign of a long sum.

To sign a sum in one symbol, SymPy finds the roots of its derivative, in radicals if a coefficient
is irrational. Any constructor may ask for a sign, in an order that SymPy shuffles, and there is no
setting against it. So within symbound's own calls, that search says "unknown" of a long sum, which
it is always free to do. Other callers of SymPy get its usual answers.
"""

from inspect import currentframe
from traceback import walk_stack
from typing import Any

import sympy as sp
from sympy.core import exprtools

from symbound.expressions.sizes import length

_SHORT = 12
_search: Any = getattr(exprtools, "_monotonic_sign", None)


def is_long_formula(expr: sp.Expr) -> bool:
    exponents = (each.exp for each in expr.atoms(sp.Pow) if each.exp.is_Rational)
    return length(expr) > _SHORT or any(abs(each.p) > 2 * each.q for each in exponents)


def _is_our_call() -> bool:
    modules = (frame.f_globals.get("__name__") for frame, _ in walk_stack(currentframe()))
    return any(name != __name__ and str(name).startswith("symbound.") for name in modules)


def _bounded_search(expr: sp.Expr) -> sp.Expr | None:
    return None if is_long_formula(expr) and _is_our_call() else _search(expr)


exprtools._monotonic_sign = _bounded_search
