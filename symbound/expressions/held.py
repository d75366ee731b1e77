"""Factorials, binomials and sums that SymPy must leave as they are written.

``evaluate=False`` lasts only until SymPy next rebuilds an expression, as it does to factor or to
unpickle one. It would then multiply out ``factorial(10**9)``. These subclasses never do. They print
as the classes that they come from, and compare equal to them.
"""

from typing import Any

import sympy as sp

from symbound.expressions.nodes import evalf_by_enclosure

MAX_FACTORS = 2000
_MAX_BITS = 500_000
_MAX_IRRATIONAL_FACTORS = 20
_MAX_SYMBOLIC_FACTORS = 100
_MAX_FACTORS_ON_REQUEST = 100_000


class _Held(sp.Expr):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__name__ = cls.__bases__[-1].__name__  # SymPy prints, sorts and hashes by this name

    def __eq__(self, other: object) -> bool:
        plain: type[sp.Basic] = plain_class(type(self))
        return isinstance(other, plain) and self.args == other.args

    __hash__ = sp.Expr.__hash__


class _HeldProduct(_Held):
    @classmethod
    def eval(cls, *args: sp.Expr) -> None:
        return None

    def doit(self, **hints: Any) -> sp.Expr:
        count = self.args[-1]
        is_feasible = count.is_Integer and abs(count) <= _MAX_FACTORS_ON_REQUEST
        return plain_class(type(self))(*self.args) if is_feasible else self

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_by_enclosure(self, prec)


class HeldFactorial(_HeldProduct, sp.factorial):
    pass


class HeldBinomial(_HeldProduct, sp.binomial):
    pass


class HeldFallingFactorial(_HeldProduct, sp.FallingFactorial):
    pass


class HeldSum(_Held, sp.Sum):
    """SymPy would add up the terms of an ordinary sum just to learn its sign."""

    def _eval_is_nonnegative(self) -> bool | None:
        return (self.function.is_nonnegative and self.has_reversed_limits is False) or None


PRODUCTS = {
    sp.factorial: HeldFactorial,
    sp.binomial: HeldBinomial,
    sp.FallingFactorial: HeldFallingFactorial,
}


def plain_class(node: Any) -> Any:
    """SymPy's own class for a held one, and any other class as it is."""
    return node.__bases__[-1] if issubclass(node, _Held) else node


def product(node: Any, *args: sp.Expr) -> sp.Expr:
    """One of ``PRODUCTS``, which is multiplied out only if that is quick."""
    first, count = args[0], args[-1]
    if node is sp.binomial and count.is_number and not count.is_Integer:
        return HeldBinomial(*args)  # SymPy would turn it into three factorials
    if not count.is_Integer or (count < 0 and node is not sp.FallingFactorial):
        return node(*args)
    most = _MAX_IRRATIONAL_FACTORS if first.is_number else _MAX_SYMBOLIC_FACTORS
    if first.is_Rational:
        most = min(MAX_FACTORS, _MAX_BITS // max(abs(first.p), first.q).bit_length())
    return node(*args) if abs(count) <= most else PRODUCTS[node](*args)


def sum_index(name: str, first: sp.Expr = sp.S.One) -> sp.Dummy:
    """The index of a ``Sum`` that starts at ``first``. Equal sums get the same one."""
    return sp.Dummy(name, dummy_index=-3, integer=True, positive=first.is_positive or None)
