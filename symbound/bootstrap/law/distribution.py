"""The law of the number of distinct points in a bootstrap sample, under SciPy's method names."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound.bootstrap.law import exact as integers, moments
from symbound.bootstrap.law.long_numbers import Cancelling, printable
from symbound.errors import EvaluationError, InputError, LimitError
from symbound.expressions import power, substitute
from symbound.expressions.held import HeldSum, sum_index
from symbound.expressions.nodes import Stirling2
from symbound.parsing.conversion import to_expression
from symbound.parsing.own_symbols import as_the_users
from symbound.parsing.reading import refuse_suffixes
from symbound.printing.latex import to_latex
from symbound.printing.respelling import phrase_latex
from symbound.printing.text import to_text

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from symbound.numerics.arrays.in_place import Floats

MAX_MOMENT_ORDER = 32


def occupancy(m: Any, draws: Any = None) -> "Occupancy":
    """The law of d, the number of distinct points in ``draws`` draws with replacement from ``m``.

    Parameters
    ----------
    m : int, str or expression
        The number of points to draw from, at least 1. A formula is floored.
    draws : int, str or expression, optional
        The number of draws, by default ``m``. It may refer to m, as in "m/2".

    Returns
    -------
    Occupancy
        The law, with SciPy's method names: ``pmf``, ``cdf``, ``mean`` and so on.

    Examples
    --------
    >>> d = sb.occupancy(5)
    >>> d.pmf(3), d.mean()
    (12/25, 2101/625)
    >>> sb.occupancy(1000).interval(0.95)
    (613, 652)
    """
    size = _positive_count("m", _read(m, "m"))
    if draws is None:
        return Occupancy(size, size)
    return Occupancy(size, _positive_count("draws", _read(draws, "draws", size), size))


@dataclass(frozen=True, repr=False)
class Occupancy:
    """The law that ``occupancy`` returns.

    A method that takes ``exact`` returns a SymPy number or expression. With ``exact=False`` it
    returns a float within 1e-10 relative, for any m up to 1e18.
    """

    m: sp.Expr
    draws: sp.Expr

    def pmf(self, k: Any, *, exact: bool = True) -> sp.Expr | float:
        """P[d = k]."""
        k = self._point(k)
        if not _flag("exact", exact):
            return float(self.probabilities(_number("k", k)))
        if not self._is_numeric(k):
            return self._symbolic_pmf(k)
        return self._probability(integers.count(*self._sizes(), int(k)))

    def logpmf(self, k: Any) -> sp.Expr | float:
        """log P[d = k]: a float, unless symbols remain. It is minus infinity off the support."""
        k = self._point(k)
        if self._is_numeric(k):
            return float(self.log_probabilities(int(k)))
        probability = self._symbolic_pmf(k)
        return -sp.oo if probability == 0 else sp.log(probability)

    def cdf(self, k: Any, *, exact: bool = True) -> sp.Expr | float:
        """P[d <= k], for any real k."""
        return self._tails(k, exact)[0]

    def sf(self, k: Any, *, exact: bool = True) -> sp.Expr | float:
        """P[d > k], for any real k."""
        return self._tails(k, exact)[1]

    def ppf(self, q: Any) -> int:
        """The least k of the support with P[d <= k] >= q."""
        from symbound.bootstrap.law.tails import quantile

        return quantile(*self._sizes(), _level("q", q))

    def isf(self, q: Any) -> int:
        """The least k of the support with P[d > k] <= q."""
        return self.ppf(1 - _level("q", q))

    def median(self) -> int:
        """The least k with P[d <= k] >= 1/2."""
        return self.ppf(sp.S.Half)

    def interval(self, confidence: Any) -> tuple[int, int]:
        """The ends, both included, of an equal-tailed interval with at least this probability."""
        tail = (1 - _level("confidence", confidence)) / 2
        return self.ppf(tail), self.isf(tail)

    def mode(self) -> int:
        """The most likely k; the lower one, if there are two."""
        from symbound.bootstrap.law.tails import mode

        return mode(*self._sizes())

    def support(self) -> tuple[int, int | sp.Expr]:
        """The least and the greatest value of d."""
        return 1, min(self._sizes()) if self._is_numeric() else sp.Min(self.m, self.draws)

    def mean(self, *, exact: bool = True) -> sp.Expr | float:
        """E[d]."""
        return self.moment(1, exact=exact)

    def var(self, *, exact: bool = True) -> sp.Expr | float:
        """The variance of d."""
        return self.moment(2, central=True, exact=exact)

    def std(self, *, exact: bool = True) -> sp.Expr | float:
        """The standard deviation of d."""
        if _flag("exact", exact):
            return power(self.var(), sp.S.Half)
        return moments.float_moment(2, *self._sizes(), central=True, root=True)

    def moment(self, order: Any, central: bool = False, *, exact: bool = True) -> sp.Expr | float:
        """E[d**order], or E[(d - E[d])**order] if ``central``."""
        order, central = _read(order, "order"), _flag("central", central)
        if not (order.is_Integer and order >= 0):
            raise InputError(f"order must be a whole number, at least 0, but is {to_text(order)}")
        if order > MAX_MOMENT_ORDER:
            raise LimitError(f"the order of a moment must be at most {MAX_MOMENT_ORDER}")
        if not _flag("exact", exact):
            return moments.float_moment(int(order), *self._sizes(), central=central)
        moment = moments.central_moment if central else moments.raw_moment
        value = printable(moment(int(order), self.m, self.draws))
        cancels = central and self._is_numeric() and self.m ** (order + 1) > 10**80
        return Cancelling(value) if cancels and value.is_Add else value

    def concentration(self, epsilon: Any) -> sp.Expr:
        """McDiarmid's upper bound on P[|d - E[d]| >= epsilon], with epsilon counted in points."""
        epsilon = _at_size(_read(epsilon, "epsilon", self.m, self.draws), self.m)
        if epsilon.is_negative:
            raise InputError(f"epsilon must be at least 0, but is {to_text(epsilon)}")
        return 2 * sp.exp(-2 * epsilon**2 / self.draws)

    def counts(self) -> list[int]:
        """The numerators of P[d = k] over ``m**draws``, for k from 0 to m."""
        return integers.counts(*self._sizes())

    def probabilities(self, ks: "ArrayLike | None" = None) -> "Floats":
        """P[d = k] in floating point, in the shape of ``ks``; by default for k from 0 to m."""
        from symbound.bootstrap.law.floats import probabilities

        m, n = self._sizes()
        return probabilities(m, n, range(m + 1) if ks is None else ks)

    def log_probabilities(self, ks: "ArrayLike | None" = None) -> "Floats":
        """The logarithms of ``probabilities(ks)``, accurate also where those underflow."""
        from symbound.bootstrap.law.floats import log_probabilities

        m, n = self._sizes()
        return log_probabilities(m, n, range(m + 1) if ks is None else ks)

    def __repr__(self) -> str:
        m, draws = (str(x) if x.is_Integer else repr(to_text(x)) for x in (self.m, self.draws))
        return f"occupancy(m={m}, draws={draws})"

    def _repr_latex_(self) -> str:
        k = sp.Symbol(self._unused_name("k"), integer=True, positive=True)
        m, n = to_latex(self.m), to_latex(self.draws)
        base = m if self.m.is_Symbol or m.isdigit() else rf"\left({m}\right)"
        return (
            rf"$\displaystyle P[{phrase_latex('d')} = {to_latex(k)}] = "
            rf"\frac{{{to_latex(k)}!}}{{{{{base}}}^{{{n}}}}}"
            rf" \binom{{{m}}}{{{to_latex(k)}}} {to_latex(Stirling2(self.draws, k))}$"
        )

    def _tails(self, k: Any, exact: bool) -> tuple[Any, Any]:
        k = _at_size(_floored(_read(k, "k", self.m, self.draws)), self.m)
        if not _flag("exact", exact):
            from symbound.bootstrap.law.tails import tails

            return tails(*self._sizes(), _number("k", k))
        if k.is_nonpositive:
            below = sp.S.Zero
        elif any(gap.is_Integer and gap >= 0 for gap in (k - self.m, k - self.draws)):
            below = sp.S.One
        elif self._is_numeric(k):
            below = self._probability(integers.count_at_most(*self._sizes(), int(k)))
        else:
            index = sum_index(self._unused_name("j", k))
            below = HeldSum(self._symbolic_pmf(index), (index, 1, k))
        return below, printable(1 - below)

    def _symbolic_pmf(self, k: sp.Expr) -> sp.Expr:
        partitions = Stirling2(self.draws, k)
        if partitions == 0:
            return partitions
        # SymPy would write out all k factors.
        arrangements = sp.ff(self.m, k, evaluate=not k.is_Integer or bool(k <= 4))
        return arrangements * partitions / power(self.m, self.draws)

    def _probability(self, count: int) -> sp.Rational:
        from flint import fmpq, fmpz

        if count == 0:
            return sp.S.Zero
        # FLINT reduces a large fraction far faster than SymPy does.
        m, n = self._sizes()
        reduced = fmpq(count, fmpz(m) ** n if m > 1 else 1)
        return printable(sp.Rational.from_coprime_ints(int(reduced.p), int(reduced.q)))

    def _point(self, k: Any) -> sp.Expr:
        return _count("k", _read(k, "k", self.m, self.draws), self.m)

    def _is_numeric(self, *others: sp.Expr) -> bool:
        return all(each.is_Integer for each in (self.m, self.draws, *others))

    def _sizes(self) -> tuple[int, int]:
        return _number("m", self.m), _number("draws", self.draws)

    def _unused_name(self, name: str, *others: sp.Expr) -> str:
        used = {each.name for each in sp.Tuple(self.m, self.draws, *others).free_symbols}
        return next(new for i in range(len(used) + 1) if (new := f"{name}{i or ''}") not in used)


def _read(value: Any, role: str, *earlier: sp.Expr) -> sp.Expr:
    """``value`` as an expression in the caller's own symbols, so that their ``subs`` finds them."""
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", None):
        hint = "; probabilities() takes arrays" if role == "k" else ""
        raise InputError(f"{role} must be one number or formula{hint}")
    try:
        refuse_suffixes(role, value)
        expr = to_expression(as_the_users(value))
    except InputError as error:
        raise type(error)(f"{role}: {error}") from None
    given = [*([value] if isinstance(value, sp.Expr) else []), *earlier]
    own = {each.name: each for source in given for each in source.free_symbols}
    return substitute(expr, {each: own.get(each.name, each) for each in expr.free_symbols})


def _flag(role: str, value: Any) -> bool:
    try:
        return bool(value)
    except (TypeError, ValueError):
        raise InputError(f"{role} must be True or False, not {value!r:.60}") from None


def _count(role: str, expr: sp.Expr, size: sp.Expr | None = None) -> sp.Expr:
    if expr.is_number and not expr.is_Integer:
        raise InputError(f"{role} must be a whole number, but is {to_text(expr)}")
    return _floored(expr) if size is None else _at_size(_floored(expr), size)


def _positive_count(role: str, expr: sp.Expr, size: sp.Expr | None = None) -> sp.Expr:
    count = _count(role, expr, size)
    if count.is_nonpositive:
        raise InputError(f"{role} must be at least 1, but is {to_text(count)}")
    return count


def _floored(expr: sp.Expr) -> sp.Expr:
    """The floor, left out if ``expr`` is whole whenever its symbols are."""
    if expr.is_Integer:
        return expr
    whole = {each: sp.Dummy(integer=True, positive=True) for each in expr.free_symbols}
    return expr if substitute(expr, whole).is_integer else sp.floor(expr)


def _at_size(expr: sp.Expr, size: sp.Expr) -> sp.Expr:
    """``expr`` with the name m standing for ``size``, if that is a number."""
    if not size.is_Integer:
        return expr
    return substitute(expr, {each: size for each in expr.free_symbols if each.name == "m"})


def _number(role: str, expr: sp.Expr) -> int:
    if not expr.is_Integer:
        raise EvaluationError(f"this needs a number for {role}, but {role} is {to_text(expr)}")
    return int(expr)


def _level(role: str, value: Any) -> sp.Expr:
    level = _read(value, role)
    if not (level.is_number and level.is_nonnegative and (1 - level).is_nonnegative):
        raise InputError(f"{role} must be a number from 0 to 1, but is {to_text(level)}")
    return level
