"""Exact values of the law that SymPy could not print, or would evaluate wrongly."""

from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps

from symbound.expressions.plain_sympy import Node


class LongRational(sp.Rational):
    """A fraction that prints, though Python refuses to write integers of over 4,300 digits."""

    __slots__ = ()

    def __hash__(self) -> int:
        return hash(sp.Rational.from_coprime_ints(self.p, self.q))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.from_coprime_ints, (self.p, self.q)

    def _sympystr(self, printer: Any) -> str:
        return "{}{}/{}".format(*self._parts())

    def _latex(self, printer: Any) -> str:
        return r"{}\frac{{{}}}{{{}}}".format(*self._parts())

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self)

    def _parts(self) -> tuple[str, str, str]:
        from flint import fmpz

        return "-" * (self.p < 0), str(fmpz(abs(self.p))), str(fmpz(self.q))


def printable(expr: sp.Expr) -> sp.Expr:
    """The same value, as a ``LongRational`` if it is a fraction that needs to be one."""
    if expr.is_Rational:
        is_long = expr.q > 1 and max(expr.p.bit_length(), expr.q.bit_length()) > 14_000
        return LongRational.from_coprime_ints(expr.p, expr.q) if is_long else expr
    return expr


class Cancelling(Node, sp.UnevaluatedExpr):
    """A sum that cancels more than the 100 digits past which ``evalf`` returns noise."""

    is_commutative = True

    def _eval_evalf(self, prec: int) -> sp.Expr:
        digits = prec_to_dps(prec) + 3
        return self.args[0].evalf(digits, maxn=digits + 20_000, strict=True)
