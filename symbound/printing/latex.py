"""Expressions as LaTeX that needs only amsmath and amssymb, or that Matplotlib can draw."""

import re
from typing import Any, NamedTuple

import sympy as sp
from sympy.printing.latex import LatexPrinter

from symbound.expressions import BaggingSum, HeldPower
from symbound.expressions.functions import FUNCTIONS
from symbound.expressions.nodes import PowerSum
from symbound.parsing.names import is_variant_of_stability
from symbound.parsing.sample_sizes import may_be_factor
from symbound.parsing.spellings import is_order
from symbound.printing.decimals import numeral
from symbound.printing.escaping import escape_latex
from symbound.printing.layout import (
    Product,
    Root,
    arrange,
    index_name,
    log2,
    log10,
    ordered_terms,
    primed,
    sides,
    standing_alone,
)
from symbound.printing.letters import (
    as_identifier,
    before_a_script,
    letter_of,
    names_in_use,
    names_on_the_page,
    with_indices,
    with_subscripts,
)
from symbound.renaming import catalogue_name, users_name
from symbound.symbols import STABILITIES, m

_TALL = re.compile(r"\\(?:frac|sum|prod|binom|begin|left)")
_OPEN_CALLS = (HeldPower, PowerSum, sp.exp, sp.log, log2, log10, sp.Piecewise, sp.factorial)
_COMMANDS = {each.node: each.latex for each in FUNCTIONS if each.latex}
_COMMANDS |= {log2: r"\log_{2}", log10: r"\log_{10}"}
_RELATIONS = {"==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "<": "<", ">": ">"}


def to_latex(expr: sp.Basic, *, inline: bool = False, mathtext: bool = False) -> str:
    """A formula or a condition as LaTeX, without dollars. ``mathtext`` suits Matplotlib.

    ``inline`` gives slashes, since a stacked fraction is too small to read in a line of text.
    """
    printer = _LatexPrinter(expr, mathtext)
    if inline and expr.has(BaggingSum):  # where a slash would seem to divide by the probability
        return r"\displaystyle " * (not mathtext) + printer._print(expr)
    printer.slashes = inline
    return printer.alone(expr)


def _enclosed(inner: str, opening: str = "(", closing: str = ")") -> str:
    gap = " " if opening[-1].isalpha() else ""
    if _TALL.search(inner):
        return rf"\left{opening}{gap}{inner}\right{closing}"
    return f"{opening}{gap}{inner}{closing}"


def _is_simple(expr: sp.Expr) -> bool:
    """Whether a formula is short enough for a slash in place of a stacked fraction."""
    return sum(1 for part in sp.preorder_traversal(expr) if part.is_Atom) <= 6


class _Printed(NamedTuple):
    factor: Any
    latex: str


def _looks_like_a_function(factor: Any) -> bool:
    """Whether a bracket after this factor would not be read as another factor."""
    base = factor.base if isinstance(factor, sp.Pow) else factor
    name = users_name(base.name) if isinstance(base, sp.Symbol) else ""
    return is_order(name) or is_variant_of_stability(name)


def _row(parts: list[_Printed], bare: bool = False, followed: bool = False) -> str:
    """Factors side by side. If ``bare``, a factor on its own needs no brackets."""
    if bare and len(parts) == 1:
        return parts[0].latex
    row = ""
    for position, (factor, latex) in enumerate(parts):
        runs_on = isinstance(factor, BaggingSum | PowerSum | sp.Sum | sp.Product | sp.Integral)
        is_last = position == len(parts) - 1 and not followed
        if isinstance(factor, sp.Add | sp.Mul | sp.Piecewise) or (runs_on and not is_last):
            latex = _enclosed(latex)
        if position:
            before = parts[position - 1]
            is_word = any(each.startswith(r"\mathit") for each in (before.latex, latex))
            gap = r"\, " if is_word or isinstance(before.factor, Root) else " "
            is_call = _looks_like_a_function(before.factor)
            needs_dot = latex[0].isdigit() or (is_call and latex.startswith(("(", r"\left(", "{")))
            row += r" \cdot " if needs_dot else gap
        row += latex
    return row or "1"


class _LatexPrinter(LatexPrinter):
    def __init__(self, expr: sp.Basic, mathtext: bool) -> None:
        super().__init__()
        self.mathtext = mathtext
        self.slashes = False
        self.names = names_in_use(expr)

    def _print(self, expr: Any, **options: Any) -> str:
        # SymPy would prefer these nodes' own methods, which are meant for its printers.
        if isinstance(expr, BaggingSum):
            return self.bagging_sum(expr)
        if isinstance(expr, PowerSum):
            return self.power_sum(expr)
        if type(expr) in _COMMANDS:
            return _COMMANDS[type(expr)] + _enclosed(self.inline(expr.args[0]))
        if derivative := primed(expr):
            return self.stability(*derivative)
        return self.power(expr) if isinstance(expr, HeldPower) else super()._print(expr, **options)

    def inline(self, expr: sp.Expr, always: bool = False) -> str:
        outside, self.slashes = self.slashes, self.slashes or always or _is_simple(expr)
        printed = self._print(expr)
        self.slashes = outside
        return printed

    def terms(self, expr: sp.Expr) -> list[str]:
        if not expr.is_Add:
            return [self._print(expr)]
        first, *rest = (self.product(arrange(term)) for term in ordered_terms(expr))
        return [first, *(f"- {x[1:]}" if x[0] == "-" else f"+ {x}" for x in rest)]

    def alone(self, expr: sp.Basic) -> str:
        if isinstance(expr, sp.Rational):
            return " - ".join(map(self.product, standing_alone(expr)))
        return self._print(expr)

    def _print_Add(self, expr: sp.Expr) -> str:
        return " ".join(self.terms(expr))

    def _print_Mul(self, expr: sp.Expr) -> str:
        return self.product(arrange(expr))

    _print_Pow = _print_Rational = _print_Integer = _print_Mul

    def product(self, product: Product) -> str:
        sign = "-" * product.negative
        if not product.below:
            return sign + _row(self.printed(product.above), bare=not product.negative)
        above, below = self.printed(product.above), self.printed(product.below)
        if self.slashes:
            bottom = _row(below, followed=True)
            bottom = _enclosed(bottom) if len(below) > 1 or r"\times" in bottom else bottom
            return f"{sign}{_row(above, followed=True)}/{bottom}"
        # Tall factors stand beside the fraction, not on top of it.
        beside = [part for part in above if _TALL.search(part.latex)]
        on_top = [part for part in above if part not in beside]
        fraction = rf"{sign}\frac{{{_row(on_top, bare=True)}}}{{{_row(below, bare=True)}}}"
        return f"{fraction} {_row(beside)}" if beside else fraction

    def printed(self, factors: list[Any]) -> list[_Printed]:
        return [_Printed(factor, self.factor(factor)) for factor in factors]

    def factor(self, factor: Any) -> str:
        if isinstance(factor, Root):
            return rf"\sqrt{{{self.product(factor.radicand)}}}"
        if factor.is_Rational:
            mantissa, exponent = numeral(factor)
            scaled = rf"{mantissa} \times " * (mantissa != "1") + f"10^{{{exponent}}}"
            return scaled if exponent else mantissa
        return self.power(factor) if factor.is_Pow else self._print(factor)

    def power(self, expr: sp.Expr) -> str:
        base, exponent = expr.args
        printed = self._print(base)
        is_closed = base.is_Function and not isinstance(base, _OPEN_CALLS)
        is_letter = base.is_Symbol or base.is_NumberSymbol
        if not (is_letter or is_closed or re.fullmatch("[0-9.]+", printed)):
            printed = _enclosed(printed)
        return f"{printed}^{{{self.inline(exponent, always=True)}}}"

    def _print_Symbol(self, expr: sp.Symbol) -> str:
        return self.name(as_identifier(self.names.get(expr, expr.name)))

    _print_Dummy = _print_Symbol

    def name(self, name: str) -> str:
        """The LaTeX of one of the user's letters."""
        if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            return letter_of(catalogue_name(name), map(catalogue_name, self.names.values()))
        if not self.mathtext:
            return rf"\text{{{escape_latex(name)}}}"
        return rf"\mathrm{{{re.sub('[^A-Za-z0-9]', '?', name) or '?'}}}"

    def index(self) -> str:
        names = [*self.names.values(), *map(users_name, names_on_the_page())]
        return index_name({*with_subscripts(names), *map(self.name, names)})

    def _print_AppliedUndef(self, expr: sp.Expr) -> str:
        if expr.name in STABILITIES and len(expr.args) == 1:
            return self.stability(expr.name, 0, expr.args[0])
        inside = ", ".join(map(self._print, expr.args))
        if expr.name in ("P", "E"):
            return rf"\mathbb{{{expr.name}}}{_enclosed(inside, '[', ']')}"
        return self.name(users_name(expr.name)) + _enclosed(inside)

    def stability(self, name: str, primes: int, size: sp.Expr) -> str:
        letter, argument = letter_of(name), self.inline(size, always=True)
        # A letter such as epsilon_stab has no room left for a subscript.
        may_be_another = primes and size.is_Symbol and size != m  # as a paper's gamma'_p is
        if "_" not in letter and not may_be_another:
            return letter + "'" * primes + f"_{{{argument}}}"
        needs_braces = may_be_factor(size, users_name(name))
        return letter + "'" * primes + _enclosed(f"{{{argument}}}" if needs_braces else argument)

    def _print_exp(self, expr: sp.Expr) -> str:
        (exponent,) = expr.args
        if _is_simple(exponent):
            return f"e^{{{self.inline(exponent)}}}"
        return rf"\exp{_enclosed(self._print(exponent))}"

    def _print_floor(self, expr: sp.Expr) -> str:
        return _enclosed(self.inline(expr.args[0]), r"\lfloor", r"\rfloor")

    def _print_ceiling(self, expr: sp.Expr) -> str:
        return _enclosed(self.inline(expr.args[0]), r"\lceil", r"\rceil")

    def _print_Abs(self, expr: sp.Expr) -> str:
        return _enclosed(self._print(expr.args[0]), "|", "|")

    def _print_Min(self, expr: sp.Expr) -> str:
        inside = ", ".join(map(self._print, sp.ordered(expr.args)))
        return rf"\{expr.func.__name__.lower()}{_enclosed(inside)}"

    _print_Max = _print_Min

    def _print_BinomialLimit(self, expr: sp.Expr) -> str:
        return r"\overline{\mathrm{Bin}}" + _enclosed(", ".join(map(self.inline, expr.args)))

    def power_sum(self, total: PowerSum) -> str:
        size, exponent = (self.inline(x, always=True) for x in total.args)
        index = self.name(self.index())
        share = _enclosed(rf"\frac{{{index}}}{{{size}}}")
        return rf"\sum_{{{index}=1}}^{{{size}}} {share}^{{{exponent}}}"

    def bagging_sum(self, total: BaggingSum) -> str:
        size, draws = (self.inline(x, always=True) for x in (total.size, total.draws))
        distinct = letter_of("d")
        if total.size != total.draws:
            distinct = f"{before_a_script(distinct)}_{{{draws}}}"
        outside, name = self.names, self.index()
        self.names = {**outside, total.index: name}
        own, others = sp.sift(
            sp.Mul.make_args(total.rate), lambda x: x.as_base_exp()[0] == total.index, binary=True
        )
        power = total.index ** (1 + sum(x.as_base_exp()[1] for x in own))
        weight = sp.Mul(power, *others, sp.Pow(total.size, -1))
        # Even in an exponent, where a slash would seem to divide by the probability.
        slashes, self.slashes = self.slashes, False
        summand = "" if weight == 1 else self._print(weight)
        self.slashes = slashes
        if weight.has(BaggingSum, PowerSum, sp.Sum) or weight.is_Add or weight.is_Piecewise:
            summand = _enclosed(summand)
        self.names = outside
        index = self.name(name)
        # Without a size of its own, the law is that of m points.
        law = r"\mathbb{P}" + ("" if total.size == m else f"_{{{size}}}")
        event = f"{distinct}({letter_of('r')}) = {index}"
        return rf"\sum_{{{index}=1}}^{{{size}}} {summand}\, {law}[{event}]"

    def _print_Sum(self, total: sp.Sum) -> str:
        outside, self.names = self.names, with_indices(total, self.names)
        signs = (
            rf"\sum_{{{self._print(index)}={self.inline(first)}}}^{{{self.inline(last)}}} "
            for index, first, last in reversed(total.limits)
        )
        term = self._print(total.function)
        printed = "".join(signs) + (_enclosed(term) if total.function.is_Add else term)
        self.names = outside
        return printed

    def _print_Piecewise(self, expr: sp.Expr) -> str:
        rows = [
            (self._print(value), r"\text{otherwise}")
            if condition is sp.true
            else (self._print(value), rf"\text{{if }} {self._print(condition)}")
            for value, condition in expr.args
        ]
        if self.mathtext:  # which has no environments
            return _enclosed(r";\ ".join(map(r"\ \ ".join, rows)), r"\{", r"\}")
        return r"\begin{cases} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{cases}"

    def _print_Relational(self, expr: sp.Basic) -> str:
        left, sign, right = sides(expr)
        shown = self.alone(right) if sign == "==" else self._print(right)
        return f"{self._print(left)} {_RELATIONS[sign]} {shown}"

    def _print_Contains(self, expr: sp.Basic) -> str:
        element, collection = map(self._print, expr.args)
        if expr.args[1] is sp.Integers:
            return rf"{element} \text{{ is an integer}}"
        return rf"{element} \in {collection}"

    def _print_And(self, expr: sp.Basic) -> str:
        parts = (
            _enclosed(self._print(x)) if isinstance(x, sp.And | sp.Or) else self._print(x)
            for x in sp.ordered(expr.args)
        )
        return rf" \text{{ {expr.func.__name__.lower()} }} ".join(parts)

    _print_Or = _print_And
