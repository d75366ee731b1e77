"""Factorials, binomials and sums that SymPy must leave as they are written.

``evaluate=False`` lasts only until SymPy next rebuilds an expression, as it does to factor or to
unpickle one. It would then multiply out ``factorial(10**9)``. These subclasses never do. They print
as the classes that they come from, and compare equal to them.
"""

from contextlib import suppress
from typing import Any

import sympy as sp

from symbound.errors import SymboundError
from symbound.expressions.nodes import exceeds
from symbound.expressions.plain_sympy import Node, is_unbounded
from symbound.expressions.sympy_workarounds import is_our_call

# The dummy_index of our sums' indices: below SymPy's own, and positive, as code spells it out.
SUM_INDEX = 999_999
MAX_FACTORS = 2000
_MAX_BITS = 500_000
_MAX_IRRATIONAL_FACTORS = 20
_MAX_SYMBOLIC_FACTORS = 100
_MAX_FACTORS_ON_REQUEST = 100_000


class _Held(Node):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__name__ = cls.__bases__[-1].__name__  # SymPy prints, sorts and hashes by this name

    def __eq__(self, other: object) -> bool:
        plain: type[sp.Basic] = plain_class(type(self))
        return isinstance(other, plain) and self.args == other.args

    __hash__ = sp.Expr.__hash__


class _HeldProduct(_Held):
    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        return sp.nan if is_unbounded(*args) else None

    def doit(self, **hints: Any) -> sp.Expr:
        count = self.args[-1]
        is_feasible = count.is_Integer and abs(count) <= _MAX_FACTORS_ON_REQUEST
        return plain_class(type(self))(*self.args) if is_feasible else self

    def written_out(self) -> sp.Expr | None:
        if any(arg.is_number and exceeds(arg, _MAX_FACTORS_ON_REQUEST) for arg in self.args):
            return None
        return plain_class(type(self))._eval_rewrite_as_gamma(self, *self.args, piecewise=False)

    def _rewrite(self, pattern: Any, rule: Any, method: str, **hints: Any) -> sp.Expr:
        """``simplify`` rewrites to gamma and back to factorials, and SymPy multiplies those out."""
        if rule != "tractable" and self.written_out() is None:
            return self
        return super()._rewrite(pattern, rule, method, **hints)

    def _eval_expand_func(self, **hints: Any) -> sp.Expr:
        if self.written_out() is None:
            return self
        plain = plain_class(type(self))(*self.args)
        return plain.expand(func=True, deep=False, basic=False, mul=False, multinomial=False)


class HeldFactorial(_HeldProduct, sp.factorial):
    pass


class HeldBinomial(_HeldProduct, sp.binomial):
    pass


class HeldFallingFactorial(_HeldProduct, sp.FallingFactorial):
    pass


class HeldSum(_Held, sp.Sum):
    """SymPy would add up the terms of an ordinary sum just to learn its sign."""

    @property
    def counts(self) -> tuple[sp.Expr, ...]:
        return tuple(end for _, *ends in self.limits for end in ends)

    def written_out(self) -> sp.Expr | None:
        return None if (closed := self.doit()).has(sp.Sum) else closed

    def _eval_expand_func(self, **hints: Any) -> sp.Expr:
        return self

    def _rewrite(self, pattern: Any, rule: Any, method: str, **hints: Any) -> sp.Expr:
        """A limit takes the sum whole, since its terms may be simple only at each index."""
        whole = self._eval_rewrite_as_tractable(**hints) if rule == "tractable" else None
        return super()._rewrite(pattern, rule, method, **hints) if whole is None else whole

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        """Only on a user's request, since our own calls want no more than an estimate."""
        if not is_our_call(besides=__name__):
            with suppress(SymboundError):
                return super()._eval_evalf(prec)
        return None

    def _eval_is_extended_positive(self) -> bool | None:
        return None

    _eval_is_extended_negative = _eval_is_extended_positive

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
    return sp.Dummy(name, dummy_index=SUM_INDEX, integer=True, positive=first.is_positive or None)
