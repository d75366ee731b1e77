"""Leading terms and series of the nodes as a positive x falls to 0. None means "not proved"."""

from typing import Any

import sympy as sp

from symbound.expressions.nodes import BaggingSum, BinomialLimit, HeldPower, PowerSum, power
from symbound.expressions.plain_sympy import Node

_MAX_PRODUCTS = 20_000
_SMOOTH = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, BaggingSum)


def _monomial(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """The c and the real number k for which ``expr/(c*x**k)`` tends to 1."""
    if expr.has(sp.Piecewise):  # SymPy would test the conditions at 0 itself
        return None
    try:
        factor, degree = expr.leadterm(x)
    except (ValueError, NotImplementedError, sp.PoleError):
        return None
    is_plain = degree.is_number and degree.is_real and not factor.has(x, sp.AccumBounds)
    return (factor, degree) if is_plain and factor.is_finite and not factor.is_zero else None


def _positive_monomial(expr: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    found = _monomial(expr, x)
    return found[0] * x ** found[1] if found and found[0].is_positive else None


def _degree(monomial: sp.Expr, x: sp.Symbol) -> sp.Expr:
    return monomial.as_coeff_exponent(x)[1]


def of_large_bags(total: BaggingSum, x: sp.Symbol) -> sp.Expr | None:
    """The term at the mean of d, when the size and the draws grow in proportion.

    d/E[d] strays from 1 with exponentially small probability, so this holds for any rate that is
    finite at every j and like a power at large j.
    """
    size, draws = (_positive_monomial(count, x) for count in total.counts)
    if size is None or draws is None or (draws / size).has(x) or not _degree(size, x) < 0:
        return None
    if total.rate.has(x) or not total.rate.is_real:
        return None
    if (rate := _monomial(total.rate.subs(total.index, 1 / x), x)) is None:
        return None
    share, (factor, decay) = 1 - sp.exp(-draws / size), rate
    return factor * share ** (1 - decay) * size**-decay


def _is_uniform(expr: sp.Expr, x: sp.Symbol, indices: tuple[sp.Symbol, ...]) -> bool:
    """Whether a series in x for a generic index holds for each one.

    That of ``sqrt(x + log(j))`` does not, at j = 1.
    """
    if isinstance(expr, BaggingSum) and expr.has(x):
        return not expr.counts_vary(x) and _is_uniform(expr.rate, x, (*indices, expr.index))
    if not (expr.has(x) and expr.has(*indices)):
        return True
    if not (isinstance(expr, _SMOOTH) and all(_is_uniform(a, x, indices) for a in expr.args)):
        return False
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0):
        return True
    if expr.is_Pow and expr.exp.has(x):
        return _is_uniform(sp.exp(expr.exp * sp.log(expr.base), evaluate=False), x, indices) and (
            _positive_monomial(expr.base, x) is not None
        )
    if (inside := _monomial(expr.args[0], x)) is None:
        return False
    return bool(inside[1] >= 0 if isinstance(expr, sp.exp) else inside[0].is_positive)


def _summed(total: BaggingSum, term: sp.Expr, x: sp.Symbol) -> sp.Expr | None:
    """The sum with one term of a series for its rate, and x outside."""
    weight, scale = term.as_independent(x, as_Add=False)
    if total.index in scale.free_symbols or not weight.is_real:
        return None
    constant, rate = weight.as_independent(total.index, as_Add=False)
    return constant * scale * BaggingSum(rate, *total.args[1:])


def of_rate(total: BaggingSum, x: sp.Symbol) -> sp.Expr | None:
    """The sum of the rate's leading term, which must have one sign so that it cannot cancel."""
    if not _is_uniform(total, x, ()) or (rate := _monomial(total.rate, x)) is None:
        return None
    factor, degree = rate
    # Any bag may hold one point, and any of two draws from two points may hold two.
    likely = [1] if sp.S.One in total.counts else [1, 2]
    for signed in (factor, -factor):
        if signed.is_nonnegative and any(signed.subs(total.index, j).is_positive for j in likely):
            return _summed(total, factor * x**degree, x)
    return None


def series_of_rate(total: BaggingSum, x: sp.Symbol, order: int, logx: Any) -> sp.Expr | None:
    """The sum is finite, so it may be expanded term by term."""
    if not _is_uniform(total, x, ()):
        return None
    series = total.rate.nseries(x, n=order, logx=logx).expand(deep=False)
    rest = series.getO() or sp.S.Zero
    terms = [_summed(total, term, x) for term in sp.Add.make_args(series.removeO()) if term != 0]
    return None if None in terms or rest.has(total.index) else sp.Add(*terms, rest)


def of_power_sum(total: PowerSum, x: sp.Symbol) -> sp.Expr | None:
    """The sum is at most 1 above ``m/(n + 1)``, and its terms are at most ``exp(-i*n/m)``."""
    size, exponent = total.args
    size, steps = _positive_monomial(size, x), _positive_monomial(exponent + 1, x)
    if size is None or steps is None or _degree(size, x) > 0 or _degree(steps, x) > 0:
        return None
    if (steepness := _degree(steps / size, x)) != 0:
        return sp.S.One if steepness < 0 else size / steps
    return 1 / (1 - sp.exp(-steps / size)) if size.has(x) else None


def _level(limit: BinomialLimit, x: sp.Symbol) -> sp.Expr | None:
    """What delta tends to, if it moves no slower than x and nothing else moves."""
    delta = limit.args[2]
    if limit.counts_vary(x) or not (start := _monomial(delta, x)) or start[1] < 0:
        return None
    level = sp.S.Zero if start[1] > 0 else start[0]
    return level if (move := _monomial(delta - level, x)) and move[1] >= 1 else None


def _is_inside(level: sp.Expr | None) -> bool:
    return bool(level is not None and level.is_positive and (1 - level).is_positive)


def of_binomial_limit(limit: BinomialLimit, x: sp.Symbol) -> sp.Expr | None:
    if _is_inside(level := _level(limit, x)):
        return BinomialLimit(*limit.counts, level)
    if level == 0:
        return sp.S.One
    # With errors in proportion to n, the law of large numbers gives their share.
    errors, trials = (_positive_monomial(count, x) for count in limit.counts)
    if errors is None or trials is None or limit.args[2].has(x) or not _degree(errors, x) < 0:
        return None
    share = errors / trials
    return share if _degree(share, x) > 0 or (not share.has(x) and _is_inside(share)) else None


def series_of_binomial_limit(limit: BinomialLimit, x: sp.Symbol, order: int) -> sp.Expr | None:
    if not _is_inside(level := _level(limit, x)):
        return None
    delta = sp.Dummy(positive=True)
    derivative, series = BinomialLimit(*limit.counts, delta), sp.Order(x**order, x)
    for k in range(int(sp.ceiling(order))):
        step = ((limit.args[2] - level) ** k).nseries(x, n=order)
        series += sp.expand_mul(derivative.subs(delta, level) / sp.factorial(k) * step, deep=False)
        derivative = derivative.diff(delta)
    return series


def parts_of_power(held: HeldPower, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """The leading term, with its number still held, and the plain power that is left."""
    base, exponent = held.args
    if exponent.has(x) or not (lead := _monomial(base, x)) or not lead[0].is_positive:
        return None
    factor, degree = lead
    rest = sp.expand_mul(base / (factor * x**degree))
    return power(factor, exponent) * x ** (degree * exponent), rest**exponent


def series_of_power(held: HeldPower, x: sp.Symbol, order: int, logx: Any) -> sp.Expr | None:
    if (parts := parts_of_power(held, x)) is None:
        return None
    lead, rest = parts
    if (terms := sp.ceiling(order - _degree(lead, x))) <= 0:
        return sp.Order(x**order, x)
    return sp.expand_mul(lead * rest.nseries(x, n=terms, logx=logx), deep=False)


def limit_of_exponentials(expr: sp.Expr, n: sp.Symbol) -> sp.Expr | None:
    """The limit as n grows, if the nodes written out leave a sum of terms ``c*b**n``.

    Each b must be rational, and each c rational in n. Gruntz's algorithm may not end on these.
    """
    while written := {
        node: plain
        for node in expr.atoms(Node)
        if node.has(n) and (plain := node.written_out()) is not None
    }:
        expr = expr.xreplace(written)
    if (weights := _by_base(expr, n)) is None or set(weights) <= {1}:
        return None
    for base in sorted(weights, reverse=True):
        weight = sp.factor_terms(sp.together(weights[base].doit()))
        if weight.is_zero:
            continue
        if base <= 1:
            return sp.limit(weight, n, sp.oo) if base == 1 else sp.S.Zero
        x = sp.Dummy(positive=True)
        lead = _monomial(weight.subs(n, 1 / x), x)
        return sp.oo * sp.sign(lead[0]) if lead and lead[0].is_nonzero else None
    return sp.S.Zero


def _by_base(expr: sp.Expr, n: sp.Symbol) -> dict[sp.Expr, sp.Expr] | None:
    """The c for each b in a sum of terms ``c*b**n``."""
    if not expr.has(n) or (expr.is_rational_function(n) and not expr.has(Node)):
        return {sp.S.One: expr}
    if expr.is_Pow and expr.base.is_Rational and expr.base > 0:
        start, growth = expr.exp.as_independent(n, as_Add=True)
        base = power(expr.base, growth / n)
        return {base: power(expr.base, start)} if base.is_Rational else None
    if not (expr.is_Add or expr.is_Mul):
        return None
    total = {} if expr.is_Add else {sp.S.One: sp.S.One}
    for arg in expr.args:
        if (part := _by_base(arg, n)) is None or len(part) * len(total) > _MAX_PRODUCTS:
            return None
        pairs = [*total.items(), *part.items()]
        if expr.is_Mul:
            pairs = [(a * b, c * d) for a, c in total.items() for b, d in part.items()]
        total = {}
        for base, weight in pairs:
            total[base] = total.get(base, sp.S.Zero) + weight
    return total
