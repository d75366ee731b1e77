"""What Python's operators and SymPy's functions need of a formula."""

import operator
from collections.abc import Callable
from numbers import Number
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound.expressions.building import build

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula

Binary = Callable[[Any, Any], "Formula"]


def _combine(operation: Callable[..., sp.Expr], *operands: Any) -> "Formula":
    from symbound.theory.formulas.algebra import combine

    return combine(operation, *operands)


def _from_either_side(operation: Callable[..., sp.Expr]) -> tuple[Binary, Binary]:
    def apply(*operands: Any) -> Any:
        kinds = Operators | Number | sp.Expr | str
        if all(isinstance(each, kinds) or getattr(each, "ndim", None) == 0 for each in operands):
            return _combine(operation, *operands)
        return NotImplemented

    return lambda self, other: apply(self, other), lambda self, other: apply(other, self)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    return build(sp.Pow, base, exponent)


class Operators:
    """Arithmetic gives formulas. SymPy's own functions take the bare expression."""

    # With these, SymPy and NumPy leave ``x + formula`` to us, and the assumptions are kept.
    _op_priority = 100.0
    __array_ufunc__ = None
    is_Relational = False

    __add__, __radd__ = _from_either_side(operator.add)
    __sub__, __rsub__ = _from_either_side(operator.sub)
    __mul__, __rmul__ = _from_either_side(operator.mul)
    __truediv__, __rtruediv__ = _from_either_side(operator.truediv)
    __pow__, __rpow__ = _from_either_side(_power)

    def __neg__(self) -> "Formula":
        return _combine(operator.neg, self)

    def __pos__(self) -> "Formula":
        return _combine(operator.pos, self)

    def __abs__(self) -> "Formula":
        return _combine(sp.Abs, self)

    def __float__(self: Any) -> float:
        return self.evaluate()

    @property
    def free_symbols(self: Any) -> set[sp.Symbol]:
        return self.expr.free_symbols

    def _sympy_(self: Any) -> sp.Expr:
        return self.expr

    def _latex(self: Any, printer: Any) -> str:
        return self.latex()

    def _pretty(self: Any, printer: Any) -> Any:
        return printer._print(self.expr)
