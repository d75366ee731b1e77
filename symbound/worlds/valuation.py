"""A theorem's formulas, evaluated at the constants that a world measured.

A stability such as ``gamma(p)`` is a function of the sample size, and is measured only at the sizes
that a formula needs. So the sizes are put in first, bagging sums are written out, and each call of
a stability becomes a symbol. What is left is enclosed in floats, and a near tie is settled exactly.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound import numerics
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import BaggingSum, substitute
from symbound.symbols import m
from symbound.theory.assumption import EACH_SIZE, Assumption
from symbound.worlds.finite_laws import Number, to_sympy
from symbound.worlds.world import Unmeasurable, cached_on_instance

_NEAR = 1e-12  # floats that are relatively this close do not settle a comparison
_MOST_SIZES = 500  # that are visited one by one

BySize = Callable[[int], sp.Expr]


@dataclass(frozen=True)
class Valuation:
    """Exact ``values`` of symbols, and of stabilities.

    ``functions`` gives a stability at any size. ``calls`` gives one at a single size, for a premise
    such as ``SecondRemoval(beta(m - 1))``.
    """

    values: Mapping[sp.Symbol, Any]
    functions: Mapping[Any, BySize] = field(default_factory=dict)
    calls: Mapping[sp.Expr, sp.Expr] = field(default_factory=dict)

    def including(self, values: Mapping[sp.Symbol, Any]) -> "Valuation":
        return replace(self, values={**self.values, **values})

    @cached_on_instance
    def resolved(self, expr: sp.Basic) -> tuple[sp.Basic, dict[sp.Symbol, sp.Expr]]:
        """The expression with a symbol for each stability in it, and all its symbols' values."""
        try:
            flat, calls, symbols = _flattened(expr, tuple(self.values[s] for s in _sizes_in(expr)))
            point = {symbol: self.values[symbol] for symbol in symbols}
            return flat, point | {symbol: self._call(call) for call, symbol in calls.items()}
        except KeyError:
            raise Unmeasurable from None

    def _call(self, call: sp.Expr) -> sp.Expr:
        if call in self.calls:
            return self.calls[call]
        function, size = self.functions[call.func], call.args[0]
        if size.is_Integer and size.p >= 1:
            return function(size.p)
        # Between two sizes, a stability has a value only if it is the same at both.
        if size > 1 and function(int(size)) == function(int(size) + 1):
            return function(int(size))
        raise Unmeasurable

    def number(self, expr: sp.Expr) -> sp.Expr:
        return self.values[expr] if expr in self.values else substitute(*self.resolved(expr))

    def holds(self, condition: sp.Basic) -> bool:
        flat, point = self.resolved(condition)
        return _decided(flat, tuple(point.items())) is True

    def meets(self, assumption: Assumption) -> bool:
        if assumption.up_to is None:
            return self.holds(assumption.condition)
        sizes = sizes_up_to(int(self.number(assumption.up_to)))
        return all(
            self.including({EACH_SIZE: sp.Integer(j)}).holds(assumption.condition) for j in sizes
        )

    @cached_on_instance
    def enclosure(self, expr: sp.Expr) -> tuple[float, float]:
        flat, point = self.resolved(expr)
        if (ends := _enclosed(flat, tuple(point.items()))) is None:
            raise Unmeasurable
        return ends

    def is_below(self, expr: sp.Expr, number: Number) -> bool:
        """Whether the expression is provably less than the number."""
        return self._differs(expr, number, 1)

    def is_above(self, expr: sp.Expr, number: Number) -> bool:
        return self._differs(expr, number, -1)

    def _differs(self, expr: sp.Expr, number: Number, sign: int) -> bool:
        (low, high), near = self.enclosure(expr), float(number)
        margin = _NEAR * abs(near) + 1e-300
        if not low - margin <= near <= high + margin:
            return sign * (near - low) > 0
        relation = sp.Lt if sign > 0 else sp.Gt
        return _decided(relation(self.number(expr), to_sympy(number), evaluate=False), ()) is True


def sizes_up_to(largest: int) -> range:
    if largest > _MOST_SIZES:
        raise Unmeasurable
    return range(1, largest + 1)


@lru_cache(maxsize=4096)
def _enclosed(expr: sp.Expr, point: tuple[Any, ...]) -> tuple[float, float] | None:
    try:
        return numerics.enclose(expr, dict(point))
    except (EvaluationError, UndecidedError):
        return None


@lru_cache(maxsize=4096)
def _decided(condition: sp.Basic, point: tuple[Any, ...]) -> bool | None:
    return numerics.decide(condition, dict(point))


@lru_cache(maxsize=1024)
def _sizes_in(expr: sp.Basic) -> tuple[sp.Symbol, ...]:
    """m, and the symbols that say at which sizes the expression needs a stability."""
    sizes = [size for total in expr.atoms(BaggingSum) for size in (total.size, total.draws)]
    sizes += [call.args[0] for call in expr.atoms(AppliedUndef)]
    symbols = {m}.union(*(size.free_symbols for size in sizes)) & expr.free_symbols
    return tuple(sorted(symbols, key=str))


@lru_cache(maxsize=4096)
def _flattened(
    expr: sp.Basic, sizes: tuple[sp.Expr, ...]
) -> tuple[sp.Basic, dict[sp.Expr, sp.Symbol], list[sp.Symbol]]:
    """The expression at these sizes, a symbol for each stability in it, and its other symbols."""
    at = dict(zip(_sizes_in(expr), sizes, strict=True))
    while totals := [each for each in expr.atoms(BaggingSum) if not _is_inner(each)]:
        expr = substitute(expr, {total: _written_out(total, at) for total in totals})
    sized = {call: substitute(call, at) for call in expr.atoms(AppliedUndef)}
    stand_ins = {call: sp.Symbol(str(call), nonnegative=True) for call in sized.values()}
    flat = substitute(expr, {call: stand_ins[each] for call, each in sized.items()} | at)
    # A tie such as ceiling(log(4, 2)) is slow to settle, so that is done once.
    wholes = [each for each in flat.atoms(sp.ceiling, sp.floor) if each.is_number]
    flat = substitute(flat, {each: sp.Integer(numerics.evaluate(each)) for each in wholes})
    return flat, stand_ins, sorted(flat.free_symbols - set(stand_ins.values()), key=str)


def _is_inner(total: BaggingSum) -> bool:
    return any(symbol.is_Dummy for symbol in total.free_symbols)


def _written_out(total: BaggingSum, at: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    from symbound.bootstrap.law.distribution import occupancy

    size, draws = (int(substitute(each, at)) for each in (total.size, total.draws))
    counts, law = map(sp.Integer, sizes_up_to(min(size, draws))), occupancy(size, draws)
    return sp.Add(
        *(j * law.pmf(j) / size * substitute(total.rate, {total.index: j}) for j in counts)
    )
