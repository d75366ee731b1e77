"""Corrections to ``cse``, ``lambdify``, ``N``, ``limit`` and ``series`` that no node can make.

Each acts only on an expression that holds a node, a symbol or a stability of ours, and any other
gets SymPy's usual answer. tests/expressions/test_plain_sympy.py sees that each still takes hold.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pkgutil import resolve_name
from typing import Any

import sympy as sp

from symbound.errors import EvaluationError
from symbound.expressions.held import SUM_INDEX, HeldSum
from symbound.expressions.nodes import BaggingSum
from symbound.expressions.plain_sympy import Node, NoExpansion, code_of
from symbound.symbols import STABILITIES, symbol

_PRINTER = "sympy.printing.pycode:AbstractPythonCodePrinter"


def _round(owner: str, name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Put a function in place of one of SymPy's, which it is passed as its first argument."""

    def install(patch: Callable[..., Any]) -> Callable[..., Any]:
        with suppress(ImportError, AttributeError):
            home = resolve_name(owner)
            usual = getattr(home, name)
            setattr(home, name, wraps(usual)(lambda *args, **named: patch(usual, *args, **named)))
        return patch

    return install


@_round("sympy.simplify.cse_main:", "tree_cse")
def _keep_indices_in_their_sums(
    usual: Any,
    exprs: Any,
    names: Any,
    opt_subs: Any = None,
    order: Any = "canonical",
    ignore: Any = (),
) -> Any:
    """``cse`` would lift ``sqrt(j)`` out of a sum over j."""
    whole = sp.Tuple(*(each for each in exprs if isinstance(each, sp.Basic)))
    indices = [total.index for total in whole.atoms(BaggingSum)]
    indices += [each for each in whole.atoms(sp.Dummy) if each.dummy_index == SUM_INDEX]
    return usual(exprs, names, opt_subs, order, (*ignore, *indices))


@_round(_PRINTER, "_print_Add")
@_round(_PRINTER, "_print_Mul")
def _compute_whole(usual: Any, printer: Any, expr: sp.Expr, *args: Any, **named: Any) -> str:
    """In floats ``Stirling2(m, k)/m**m`` underflows, and a sum of held powers cancels to noise."""
    is_python = hasattr(Node, printer.printmethod)
    if is_python and expr.has(Node) and not expr.has(sp.I, sp.oo, sp.S.NegativeInfinity):
        with suppress(EvaluationError):  # it has a function that only SymPy knows
            return code_of(expr, printer)
    return usual(printer, expr, *args, **named)


def _code_of_stability(call: sp.Expr, printer: Any) -> str:
    """``lambdify`` would take an unbound gamma to be Euler's, unless the user supplies one."""
    name = call.func.__name__
    if name not in printer._settings.get("user_functions", ()) and not hasattr(call, "_imp_"):
        raise EvaluationError(f"`{name}` is not bound, so there is no code for it")
    return f"{name}({', '.join(map(printer._print, call.args))})"


for _stability in STABILITIES.values():
    for _hook in ("_pythoncode", "_numpycode", "_mpmathcode"):
        setattr(_stability, _hook, _code_of_stability)


@_round("sympy:Sum", "euler_maclaurin")
def _add_every_term(usual: Any, total: sp.Sum, *args: Any, **named: Any) -> Any:
    """``N`` would stop at the first term below eps, and the occupancy law starts with tiny ones."""
    if named.get("eps") and total.has(Node) and total.is_number and total.has_finite_limits:
        return HeldSum(*total.args), sp.S.Zero
    return usual(total, *args, **named)


def _is_our_count(x: Any, expr: sp.Expr) -> bool:
    """Whether x must become real to go to infinity.

    SymPy puts 1/m for m there. If m is still an integer, ``floor(m/2)`` then becomes 0.
    """
    if not (isinstance(x, sp.Symbol) and x.is_integer):
        return False
    return x == symbol(x.name) or expr.has(Node)


@_round("sympy:Expr", "series")
def _series(usual: Any, expr: sp.Expr, x: Any = None, x0: Any = 0, *args: Any, **named: Any) -> Any:
    if x is None and len(expr.free_symbols) == 1:
        (x,) = expr.free_symbols
    if not (x0 == sp.oo and _is_our_count(x, expr)):
        return usual(expr, x, x0, *args, **named)
    if any(step.has(x) for step in expr.atoms(sp.floor, sp.ceiling)):
        raise NoExpansion("a floor or a ceiling has no series at infinity. Ask for the rate()")
    real = sp.Dummy(x.name, positive=True)
    found = usual(expr.xreplace({x: real}), real, x0, *args, **named)
    if isinstance(found, sp.Basic):
        return found.xreplace({real: x})
    return (term.xreplace({real: x}) for term in found)


@_round("sympy:Limit", "doit")
def _limit(usual: Any, limit: sp.Limit, **hints: Any) -> sp.Expr:
    expr, x, end, _ = limit.args
    if end == sp.oo and _is_our_count(x, expr):
        real = sp.Dummy(x.name, positive=True)
        return sp.Limit(expr.xreplace({x: real}), real, end).doit(**hints).xreplace({real: x})
    if not any(node.has(x) for node in expr.atoms(Node)):
        return usual(limit, **hints)
    from symbound.expressions.node_limits import limit_of_exponentials

    if end == sp.oo and (found := limit_of_exponentials(expr, x)) is not None:
        return found
    found = usual(limit, **hints)
    # A number whose sign SymPy cannot find is a leading term that has cancelled unnoticed.
    return limit if any(each.is_number for each in found.atoms(sp.sign)) else found
