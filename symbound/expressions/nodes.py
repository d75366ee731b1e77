"""Expressions that SymPy lacks, or would try to multiply out."""

from contextlib import suppress
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps

from symbound.errors import EvaluationError, LimitError
from symbound.expressions.stirling import stirling

MAX_EXACT_POWER_BITS = 20_000
MAX_EXPONENT = 10**400
_MAX_FACTORISED_BITS = 1500
_MAX_READABLE_BITS = 200
_MAX_EXACT_WORK = 10**8  # terms times bits


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """``base**exponent``, held unevaluated if its exact value would be huge."""
    limit_exponent(exponent)
    number, rest = base.as_coeff_Mul()
    if is_long(number) and number.p > 0 and exponent.is_Rational and not exponent.is_Integer:
        return HeldRoot(number, exponent) * power(rest, exponent)
    return HeldPower(base, exponent) if _is_costly(base, exponent) else sp.Pow(base, exponent)


def limit_exponent(exponent: sp.Expr, most: int = MAX_EXPONENT) -> None:
    if exponent.is_number and exceeds(exponent, most):
        raise LimitError("an exponent is larger than 1e400")


def is_long(expr: sp.Basic) -> bool:
    """Whether this is a fraction that SymPy must not factorise or test for primality."""
    return expr.is_Rational and max(abs(expr.p), expr.q).bit_length() > _MAX_FACTORISED_BITS


def exceeds(number: sp.Expr, limit: int) -> bool:
    if number.is_Rational:
        return abs(number.p) > limit * number.q
    estimate = number.evalf(3)
    return estimate.is_Float and abs(estimate) > limit


def _is_costly(base: sp.Expr, exponent: sp.Expr) -> bool:
    if not exponent.is_Rational or abs(exponent) == 1:
        return False
    # SymPy raises each numeric factor to the numerator, and its primes almost to the denominator.
    numbers = [factor.as_base_exp()[0] for factor in sp.Mul.make_args(base)]
    bits = sum((abs(n.p) * n.q).bit_length() - 1 for n in numbers if n.is_Rational)
    return bits * max(abs(exponent.p), exponent.q - 1) > MAX_EXACT_POWER_BITS


def rounded(direction: Any, value: sp.Expr) -> sp.Expr:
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


class HeldPower(sp.Function):
    """An exact power too large to write out, such as ``(1 - 1e-9)**1e9``."""

    nargs = 2

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        if not self.is_number:
            return None
        return sp.Pow(*self.args, evaluate=False).evalf(prec_to_dps(prec) + 3)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive or None

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr:
        base, exponent = self.args
        return self * (exponent * sp.log(base)).diff(variable)

    def _sympystr(self, printer: Any) -> str:
        return "(({})**({}))".format(*map(printer._print, self.args))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        held = r"\left({}\right)^{{{}}}".format(*map(printer._print, self.args))
        return held if exp is None else rf"\left({held}\right)^{{{exp}}}"


class HeldRoot(HeldPower):
    """A root of a long fraction, which SymPy would take minutes to factorise."""


class BaggingSum(sp.Expr):
    """The sum over j of ``j*rate(j)*P[d = j]/size``.

    d is the number of distinct points in ``draws`` draws with replacement from ``size``.
    The index is renamed by depth of nesting, so that equal sums compare equal.
    """

    is_commutative = True

    def __new__(
        cls, rate: sp.Expr, index: sp.Symbol, size: sp.Expr, draws: sp.Expr | None = None
    ) -> "BaggingSum":
        draws = size if draws is None else draws
        rate, size, draws = (
            sp.Integer(x) if isinstance(x, int) else x for x in (rate, size, draws)
        )
        canonical = _index_at_depth(_depth(rate))
        return super().__new__(cls, rate.xreplace({index: canonical}), canonical, size, draws)

    @property
    def rate(self) -> sp.Expr:
        """The base learner's stability, as an expression in ``index``."""
        return self.args[0]

    @property
    def index(self) -> sp.Dummy:
        return self.args[1]

    @property
    def size(self) -> sp.Expr:
        return self.args[2]

    @property
    def draws(self) -> sp.Expr:
        return self.args[3]

    @property
    def bound_symbols(self) -> list[sp.Dummy]:
        return [self.index]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        outside = self.size.free_symbols | self.draws.free_symbols
        return (self.rate.free_symbols - {self.index}) | outside

    @property
    def is_number(self) -> bool:
        return not self.free_symbols and not self.atoms(sp.core.function.AppliedUndef)

    def _eval_is_positive(self) -> bool | None:
        return self.rate.is_positive or None

    def _eval_is_nonnegative(self) -> bool | None:
        return self.rate.is_nonnegative or None

    def _eval_is_extended_positive(self) -> bool | None:
        # SymPy's default would evaluate the sum just to learn its sign.
        return None

    _eval_is_extended_negative = _eval_is_extended_positive

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr | None:
        if self.size.has(variable) or self.draws.has(variable):
            return None
        return BaggingSum(self.rate.diff(variable), *self.args[1:])

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_by_enclosure(self, prec)

    def _sympystr(self, printer: Any) -> str:
        from symbound.printing.text import to_text

        return to_text(self)

    def _latex(self, printer: Any) -> str:
        from symbound.printing.latex import to_latex

        return rf"\left({to_latex(self)}\right)"


def _depth(expr: sp.Expr) -> int:
    return max((1 + _depth(inner.rate) for inner in expr.atoms(BaggingSum)), default=0)


def _index_at_depth(depth: int) -> sp.Dummy:
    # A fixed dummy_index makes the same dummy in every process, so that pickles compare equal.
    name = "j" if depth == 0 else f"j{depth + 1}"
    return sp.Dummy(name, dummy_index=depth + 1, integer=True, positive=True)


class BinomialLimit(sp.Function):
    """``BinomialLimit(errors, n, delta)``: the largest r with P[Binomial(n, r) <= errors] >= delta.

    This is the one-sided Clopper-Pearson limit.
    """

    nargs = 3
    is_positive = True

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_by_enclosure(self, prec)


class PowerSum(sp.Function):
    """``PowerSum(m, n)``: the sum of ``(i/m)**n`` over i = 1, ..., m, for integers m > 0, n >= 0.

    It is ``harmonic(m, -n)/m**n``, which SymPy would add up term by term at any m.
    """

    nargs = 2
    is_positive = True

    @classmethod
    def eval(cls, size: sp.Expr, exponent: sp.Expr) -> sp.Expr | None:
        if exponent == 0 or size == 1:
            return size
        if exponent == 1:
            return (size + 1) / 2
        if _are_counts(size, exponent) and _bits(size, exponent) <= _MAX_READABLE_BITS:
            return _exact(size, exponent)
        return None

    def doit(self, **hints: Any) -> sp.Expr:
        size, exponent = self.args
        if _are_counts(size, exponent) and min(self.args) * _bits(*self.args) <= _MAX_EXACT_WORK:
            return _exact(size, exponent)
        return self

    def _eval_rewrite_as_Sum(self, size: sp.Expr, exponent: sp.Expr, **hints: Any) -> sp.Expr:
        i = sp.Dummy("i", integer=True, positive=True)
        return sp.Sum(sp.Pow(i / size, exponent, evaluate=False), (i, 1, size))

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_by_enclosure(self, prec)

    @staticmethod
    def _imp_(size: Any, exponent: Any) -> Any:
        """What ``sympy.lambdify`` calls."""
        from symbound.numerics import power_sum_array

        return power_sum_array(size, exponent)[()]

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        from symbound.printing.latex import to_latex

        total = rf"\left({to_latex(self)}\right)"
        return total if exp is None else f"{total}^{{{exp}}}"


def _are_counts(size: sp.Expr, exponent: sp.Expr) -> bool:
    return bool(size.is_Integer and exponent.is_Integer and size > 0 and exponent > 0)


def _bits(size: sp.Integer, exponent: sp.Integer) -> int:
    return int(exponent) * int(size).bit_length()


def _exact(size: sp.Integer, exponent: sp.Integer) -> sp.Rational:
    m, n = int(size), int(exponent)
    if m <= 20 * n:
        return sp.Rational(sum(i**n for i in range(1, m + 1)), m**n)
    faulhaber = (sp.bernoulli(n + 1, m + 1) - sp.bernoulli(n + 1, 1)) / (n + 1)
    return faulhaber / m**n


class Stirling2(sp.Function):
    """``Stirling2(n, k)``: the number of partitions of n things into k nonempty parts."""

    nargs = 2
    is_integer = True
    is_nonnegative = True

    @classmethod
    def eval(cls, n: sp.Expr, k: sp.Expr) -> sp.Expr | None:
        if n.is_Integer and k.is_Integer and n > 0:
            return sp.Integer(stirling(int(n), int(k)))
        if n == k:
            return sp.S.One
        if n.is_positive and (k == 1 or k.is_nonpositive or (k - n).is_positive):
            return sp.S.One if k == 1 else sp.S.Zero
        return None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        n, k = map(printer._print, self.args)
        brace = rf"\left\{{\begin{{matrix}}{n}\\{{{k}}}\end{{matrix}}\right\}}"
        return brace if exp is None else f"{brace}^{{{exp}}}"


def evalf_by_enclosure(node: sp.Expr, prec: int) -> sp.Expr | None:
    """What a node gives SymPy's ``evalf``: digits that Arb has proved."""
    from symbound.numerics import enclose, evaluate_digits

    if not node.is_number:
        return None
    try:
        return sp.Float(evaluate_digits(node, prec_to_dps(prec)), precision=prec)
    except EvaluationError:
        enclose(node)  # raises if there is no value at all
        return None  # SymPy asks for digits as it builds, and can do without them
