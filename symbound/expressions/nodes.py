"""Expressions that SymPy lacks, or would try to multiply out."""

from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps

from symbound.errors import InputError, LimitError
from symbound.expressions.plain_sympy import Node, is_few, is_unbounded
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
    is_root = number.is_Rational and number.p > 0 and exponent.is_Rational and exponent.q > 1
    if not (is_root and is_long(number)):
        try:
            return (HeldPower if _is_costly(base, exponent) else sp.Pow)(base, exponent)
        except ValueError:  # SymPy 1.14 fails to factorise some products of two close numbers
            if not is_root or number == 1:
                raise
    return HeldRoot(number, exponent) * power(rest, exponent)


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


def _proofs() -> Any:
    """Only SymPy's limits and series need this module."""
    from symbound.expressions import node_limits

    return node_limits


class HeldPower(Node, sp.Function):
    """An exact power too large to write out, such as ``(1 - 1e-9)**1e9``."""

    nargs = 2

    @classmethod
    def eval(cls, base: sp.Expr, exponent: sp.Expr) -> sp.Expr | None:
        return base**exponent if base in (0, 1) or is_unbounded(base, exponent) else None

    def leading_term(self, x: sp.Symbol) -> sp.Expr | None:
        parts = _proofs().parts_of_power(self, x)
        return parts and parts[0]

    def expansion(self, x: sp.Symbol, order: int, logx: Any) -> sp.Expr | None:
        return _proofs().series_of_power(self, x, order, logx)

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> sp.Expr | None:
        """A float goes in exactly, since the power would magnify the rounding of its base."""
        return self._subs(old, sp.Rational(new)) if isinstance(new, sp.Float) else None

    def _eval_rewrite_as_tractable(self, *args: Any, **hints: Any) -> None:
        return None  # it grows as a power of its base, which is what Gruntz's algorithm assumes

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

    def _pretty(self, printer: Any) -> Any:
        return printer._print(sp.Pow(*self.args, evaluate=False))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        held = r"\left({}\right)^{{{}}}".format(*map(printer._print, self.args))
        return held if exp is None else rf"\left({held}\right)^{{{exp}}}"


class HeldRoot(HeldPower):
    """A root of a fraction that SymPy would take minutes to factorise, or would fail to."""


class BaggingSum(Node):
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
        if not index.is_Symbol:
            raise InputError("the index of a BaggingSum cannot be given a value")
        if is_unbounded(rate, size, draws):
            return sp.nan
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
    def counts(self) -> tuple[sp.Expr, ...]:
        return self.size, self.draws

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

    def written_out(self) -> sp.Expr | None:
        levels = 1 + _depth(self.rate)
        if not (few := [count for count in self.counts if is_few(count) and is_few(count**levels)]):
            return None
        return sp.Add(*(self._term(sp.Integer(j)) for j in range(1, min(few) + 1)))

    def _eval_rewrite_as_Sum(self, *args: sp.Expr, **hints: Any) -> sp.Expr:
        j = sp.Dummy("j", integer=True, positive=True)
        return sp.Sum(self._term(j), (j, 1, sp.Min(*self.counts))).rewrite(sp.Sum)

    def _term(self, j: sp.Expr) -> sp.Expr:
        ways = sp.ff(self.size, j) * Stirling2(self.draws, j)
        return j * self.rate.subs(self.index, j) * ways / power(self.size, self.draws + 1)

    def leading_term(self, x: sp.Symbol) -> sp.Expr | None:
        return (_proofs().of_large_bags if self.counts_vary(x) else _proofs().of_rate)(self, x)

    def expansion(self, x: sp.Symbol, order: int, logx: Any) -> sp.Expr | None:
        return _proofs().series_of_rate(self, x, order, logx)

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> sp.Expr:
        """The index is bound: it is not replaced, and it captures nothing."""
        is_bound = isinstance(old, sp.Basic) and self.index in old.free_symbols
        rate = self.rate if is_bound else self.rate._subs(old, new)
        if rate != self.rate and isinstance(new, sp.Basic) and self.index in new.free_symbols:
            raise InputError("the index of a BaggingSum cannot be substituted into it")
        return BaggingSum(rate, self.index, *(count._subs(old, new) for count in self.counts))

    def _eval_is_real(self) -> bool | None:
        return self.rate.is_real or None

    def _eval_is_positive(self) -> bool | None:
        return self.rate.is_positive or None

    def _eval_is_nonnegative(self) -> bool | None:
        return self.rate.is_nonnegative or None

    def _eval_is_extended_positive(self) -> bool | None:
        # SymPy's default would evaluate the sum just to learn its sign.
        return None

    _eval_is_extended_negative = _eval_is_extended_positive

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr | None:
        if self.counts_vary(variable):
            return None
        return BaggingSum(self.rate.diff(variable), *self.args[1:])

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


class BinomialLimit(Node, sp.Function):
    """``BinomialLimit(errors, n, delta)``: the largest r with P[Binomial(n, r) <= errors] >= delta.

    This is the one-sided Clopper-Pearson limit.
    """

    nargs = 3
    is_positive = True

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        return sp.nan if is_unbounded(*args) else None

    @property
    def counts(self) -> tuple[sp.Expr, ...]:
        return self.args[:2]

    def written_out(self) -> sp.Expr | None:
        errors, n, delta = self.args
        if (excess := errors - n).is_Integer and excess >= 0:
            return sp.S.One
        if errors == n - 1:
            return (1 - delta) ** (1 / n)
        return 1 - delta ** (1 / n) if errors == 0 else None

    def leading_term(self, x: sp.Symbol) -> sp.Expr | None:
        return _proofs().of_binomial_limit(self, x)

    def expansion(self, x: sp.Symbol, order: int, logx: Any) -> sp.Expr | None:
        return _proofs().series_of_binomial_limit(self, x, order)

    def fdiff(self, argindex: int = 3) -> sp.Expr:
        """In delta, it is the inverse of the slope of P[Binomial(n, r) <= errors] in r."""
        from symbound.expressions.held import product

        errors, n, _ = self.args
        if argindex != 3:
            return super().fdiff(argindex)
        if (errors - n).is_nonnegative:
            return sp.S.Zero
        ways = n * product(sp.binomial, n - 1, errors)
        slope = -(self**-errors) * (1 - self) ** (errors + 1 - n) / ways
        return sp.Piecewise((slope, errors < n), (0, True))


class PowerSum(Node, sp.Function):
    """``PowerSum(m, n)``: the sum of ``(i/m)**n`` over i = 1, ..., m, for integers m > 0, n >= 0.

    It is ``harmonic(m, -n)/m**n``, which SymPy would add up term by term at any m.
    """

    nargs = 2
    is_positive = True

    @classmethod
    def eval(cls, size: sp.Expr, exponent: sp.Expr) -> sp.Expr | None:
        if is_unbounded(size, exponent):
            return sp.nan
        if exponent == 0 or size == 1:
            return size
        if exponent == 1:
            return (size + 1) / 2
        if _are_counts(size, exponent) and _bits(size, exponent) <= _MAX_READABLE_BITS:
            return _exact(size, exponent)
        return None

    @property
    def counts(self) -> tuple[sp.Expr, ...]:
        return self.args

    def written_out(self) -> sp.Expr | None:
        size, exponent = self.args
        if is_few(size):
            return sp.Add(*(power(i / size, exponent) for i in range(1, size + 1)))
        return sp.expand_mul(_faulhaber(size, int(exponent))) if is_few(exponent) else None

    def leading_term(self, x: sp.Symbol) -> sp.Expr | None:
        return _proofs().of_power_sum(self, x)

    def doit(self, **hints: Any) -> sp.Expr:
        size, exponent = self.args
        if _are_counts(size, exponent) and min(self.args) * _bits(*self.args) <= _MAX_EXACT_WORK:
            return _exact(size, exponent)
        return self

    def _eval_rewrite_as_Sum(self, size: sp.Expr, exponent: sp.Expr, **hints: Any) -> sp.Expr:
        from symbound.expressions.held import HeldSum

        i = sp.Dummy("i", integer=True, positive=True)
        return HeldSum(sp.Pow(i / size, exponent, evaluate=False), (i, 1, size))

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
    return _faulhaber(size, n)


def _faulhaber(size: sp.Expr, n: int) -> sp.Expr:
    return sp.expand((sp.bernoulli(n + 1, size + 1) - sp.bernoulli(n + 1, 1)) / (n + 1)) / size**n


class Stirling2(Node, sp.Function):
    """``Stirling2(n, k)``: the number of partitions of n things into k nonempty parts."""

    nargs = 2
    is_integer = True
    is_nonnegative = True

    @classmethod
    def eval(cls, n: sp.Expr, k: sp.Expr) -> sp.Expr | None:
        if n.is_Integer and k.is_Integer and n > 0:
            return sp.Integer(stirling(int(n), int(k)))
        if is_unbounded(n, k):
            return sp.nan
        if any(each.is_Number and not (each % 1).is_zero for each in (n, k)):
            return None
        if n == k:
            return sp.S.One
        # To expand at infinity SymPy puts 1/n for an integer n, and then holds that to be small.
        is_short = (k - n).is_positive and sp.denom(sp.together(n)).is_number
        if n.is_positive and (k == 1 or k.is_nonpositive or is_short):
            return sp.S.One if k == 1 else sp.S.Zero
        return None

    @property
    def counts(self) -> tuple[sp.Expr, ...]:
        return self.args

    def written_out(self) -> sp.Expr | None:
        """By inclusion and exclusion, for n >= 1."""
        n, k = self.args
        if not is_few(k):
            return None
        terms = ((-1) ** (k - j) * sp.binomial(k, j) * power(sp.S(j), n) for j in range(1, k + 1))
        return sp.Add(*terms) / sp.factorial(k)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        n, k = map(printer._print, self.args)
        brace = rf"\left\{{\begin{{matrix}}{n}\\{{{k}}}\end{{matrix}}\right\}}"
        return brace if exp is None else f"{brace}^{{{exp}}}"
