"""Expressions as ASCII text that reads back as the same expression."""

import re
from typing import Any

import sympy as sp
from sympy.printing.str import StrPrinter

from symbound.expressions import BaggingSum, HeldPower
from symbound.expressions.functions import FUNCTIONS
from symbound.parsing.sample_sizes import may_be_factor
from symbound.printing.decimals import numeral
from symbound.printing.layout import (
    Product,
    Root,
    arrange,
    ordered_terms,
    primed,
    sides,
    standing_alone,
)
from symbound.printing.letters import as_identifier, bagging_index, names_in_use, with_indices
from symbound.renaming import users_name
from symbound.symbols import STABILITIES

# Euler's gamma and beta functions must not read back as stabilities.
_NAMES = {each.node: each.name for each in FUNCTIONS} | {sp.gamma: "Gamma", sp.beta: "Beta"}


def to_text(expr: sp.Basic) -> str:
    """A formula or a condition as plain text, arranged as in a paper."""
    return _TextPrinter(expr).alone(expr)


class _TextPrinter(StrPrinter):
    def __init__(self, expr: sp.Basic) -> None:
        super().__init__()
        self.names = names_in_use(expr)

    def _print(self, expr: Any, **options: Any) -> str:
        # SymPy would prefer these nodes' own methods, which are meant for its printers.
        if isinstance(expr, BaggingSum):
            return self.bagging_sum(expr)
        if derivative := primed(expr):
            return self.stability(*derivative)
        return self.power(expr) if isinstance(expr, HeldPower) else super()._print(expr, **options)

    def alone(self, expr: sp.Basic) -> str:
        if isinstance(expr, sp.Rational):
            return " - ".join(map(self.product, standing_alone(expr)))
        return self.doprint(expr)

    def _print_Add(self, expr: sp.Expr) -> str:
        first, *rest = (self.product(arrange(term)) for term in ordered_terms(expr))
        return first + "".join(f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in rest)

    def _print_Mul(self, expr: sp.Expr) -> str:
        return self.product(arrange(expr))

    _print_Pow = _print_Rational = _print_Integer = _print_Zero = _print_Mul

    def product(self, product: Product) -> str:
        negative, above, below = product
        if not negative and not below and len(above) == 1 and isinstance(above[0], sp.Add):
            return self._print(above[0])
        top, bottom = ("*".join(map(self.factor, side)) for side in (above, below))
        bottom = f"({bottom})" if len(below) > 1 else bottom
        return "-" * negative + (top or "1") + (f"/{bottom}" if below else "")

    def factor(self, factor: Any) -> str:
        if isinstance(factor, Root):
            return f"sqrt({self.product(factor.radicand)})"
        if factor.is_Rational:
            mantissa, exponent = numeral(factor)
            if mantissa == "1" and exponent > 0:
                return f"10^{exponent}"
            return f"{mantissa}e{exponent}" if exponent else mantissa
        if factor.is_Pow:
            return self.power(factor)
        return f"({self._print(factor)})" if factor.is_Add or factor.is_Mul else self._print(factor)

    def power(self, expr: sp.Expr) -> str:
        return "^".join(map(self.operand, expr.args))

    def operand(self, expr: sp.Expr) -> str:
        text = self._print(expr)
        is_call = expr.is_Function or isinstance(expr, BaggingSum | sp.Min | sp.Max)
        is_closed = expr.is_Symbol or (is_call and not isinstance(expr, HeldPower))
        return text if is_closed or re.fullmatch(r"[\w.]+", text) else f"({text})"

    def _print_Symbol(self, expr: sp.Symbol) -> str:
        name = as_identifier(self.names.get(expr, expr.name))
        return name if re.fullmatch(r"\w+", name, re.ASCII) else ascii(name)

    _print_Dummy = _print_Symbol

    def _print_Exp1(self, expr: sp.Expr) -> str:
        return "e"

    def _print_Function(self, expr: sp.Expr) -> str:
        return f"{_NAMES.get(expr.func, expr.func.__name__)}({self.listed(expr.args)})"

    def _print_AppliedUndef(self, expr: sp.Expr) -> str:
        if expr.name in STABILITIES and len(expr.args) == 1:
            return self.stability(expr.name, 0, expr.args[0])
        inside = self.listed(expr.args)
        if expr.name in ("P", "E"):
            return f"{expr.name}[{inside}]"
        return f"{users_name(expr.name)}({inside})"

    def stability(self, name: str, primes: int, size: sp.Expr) -> str:
        letter = users_name(name)
        return letter + "'" * primes + "_" * may_be_factor(size, letter) + f"({self._print(size)})"

    def _print_MinMaxBase(self, expr: sp.Expr) -> str:
        return f"{_NAMES[expr.func]}({self.listed(sp.ordered(expr.args))})"

    def _print_Piecewise(self, expr: sp.Expr) -> str:
        pieces = ", ".join(f"({self.listed(piece.args)})" for piece in expr.args)
        return f"Piecewise({pieces})"

    def bagging_sum(self, total: BaggingSum) -> str:
        sizes = self.listed(total.args[2 : 3 if total.size == total.draws else 4])
        outside, name = self.names, bagging_index(self.names)
        self.names = {**outside, total.index: name}
        rate = self._print(total.rate)
        self.names = outside
        return f"BaggingSum({rate}, {name}, {sizes})"

    def _print_Sum(self, total: sp.Sum) -> str:
        outside, self.names = self.names, with_indices(total, self.names)
        inside = self.listed(total.args)
        self.names = outside
        return f"Sum({inside})"

    def listed(self, items: Any) -> str:
        return ", ".join(map(self._print, items))

    def _print_Relational(self, expr: sp.Basic) -> str:
        left, sign, right = sides(expr)
        if sign == "==":
            return f"{self._print(left)} = {self.alone(right)}"
        return f"{self._print(left)} {sign} {self._print(right)}"

    def _print_Contains(self, expr: sp.Basic) -> str:
        element, collection = expr.args
        where = "an integer" if collection is sp.Integers else f"in {self._print(collection)}"
        return f"{self._print(element)} is {where}"

    def _print_And(self, expr: sp.Basic) -> str:
        parts = (
            f"({self._print(x)})" if isinstance(x, sp.And | sp.Or) else self._print(x)
            for x in sp.ordered(expr.args)
        )
        return f" {expr.func.__name__.lower()} ".join(parts)

    _print_Or = _print_And
