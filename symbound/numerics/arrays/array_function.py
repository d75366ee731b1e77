"""A formula as a fast NumPy function that is still accurate at every point.

Where rounding is proved harmless over the arguments' ranges, the formula runs plain. Elsewhere it
carries an error bound, and the points that fail the bound are computed again with Arb.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symbound.errors import AssumptionError, InputError, UndecidedError
from symbound.numerics.arithmetic.rationals import rational_value
from symbound.numerics.arrays import tracked
from symbound.numerics.arrays.blocks import BLOCK, Argument, exact
from symbound.numerics.arrays.float_program import ArrayProgram
from symbound.numerics.arrays.plain import Analysis, Runner
from symbound.numerics.program import Machine, Point, as_expr, program, variables_of
from symbound.numerics.proofs.decisions import decide
from symbound.numerics.values import TOLERANCE, evaluate
from symbound.symbols import domain_of

_WORTH_PROVING = 4096  # points; on fewer, the error bound costs less than the proof
_SMALLEST_STRETCH = 4 * BLOCK


def compile_array(
    expr: sp.Expr,
    variables: Sequence[sp.Symbol],
    conditions: Sequence[tuple[sp.Basic, str]] = (),
    integers: Collection[str] = (),
) -> Callable[..., Any]:
    """A function of one array for each variable, within 1e-10 relative of ``expr``.

    ``conditions`` pairs each condition with a message; the first that some point breaks raises
    AssumptionError. The arrays broadcast, and the result is a Python float if all are scalars.
    An array for one of the names in ``integers`` is rounded to the nearest integers.
    """
    return _compile(expr, tuple(variables), tuple(map(tuple, conditions)), frozenset(integers))


@lru_cache(maxsize=512)
def _compile(
    expr: sp.Expr,
    variables: tuple[sp.Symbol, ...],
    conditions: tuple[Any, ...],
    integers: frozenset[str],
) -> Callable[..., Any]:
    formula = _Formula(expr, variables)
    checks = [_Check(condition, variables, message) for condition, message in conditions]

    def function(*arrays: Any) -> Any:
        points = _Points(variables, arrays, integers)
        result = np.empty(points.size)
        if points.size:
            for check in checks:
                check.enforce(points)
            formula.fill(result, points, slice(0, points.size))
        return result.reshape(points.shape) if points.shape else float(result[0])

    return function


class _Points:
    """The points of one call, numbered as in the flattened result."""

    def __init__(
        self, variables: tuple[sp.Symbol, ...], arrays: Sequence[Any], integers: Collection[str]
    ) -> None:
        names = ", ".join(f"`{each.name}`" for each in variables)
        if len(arrays) != len(variables):
            raise InputError(f"the function takes the arguments ({names}), but got {len(arrays)}")
        self.arguments = {
            x: Argument(x.name, a, x.name in integers)
            for x, a in zip(variables, arrays, strict=True)
        }
        shapes = [each.values.shape for each in self.arguments.values()]
        try:
            self.shape = np.broadcast_shapes(*shapes)
        except ValueError:
            raise InputError(f"the shapes of {names} do not broadcast: {shapes}") from None
        self.size = math.prod(self.shape)
        for each in self.arguments.values():
            each.spread_over(self.shape)

    def floats(self, variables: Sequence[sp.Symbol], block: slice) -> list[Any]:
        return [self.arguments[each].floats(block) for each in variables]

    def rows(self, variables: Sequence[sp.Symbol], places: Any) -> list[tuple[Any, ...]]:
        columns = [self.arguments[each].at(places) for each in variables]
        return list(zip(*columns, strict=True)) if columns else [()] * len(places)

    def box(self, variables: Sequence[sp.Symbol], stretch: slice) -> list[tuple[Any, Any, bool]]:
        is_all = stretch.stop - stretch.start == self.size
        return [
            (*((x.low, x.high) if is_all else x.extremes(stretch)), x.is_whole)
            for x in map(self.arguments.__getitem__, variables)
        ]


def _blocks(stretch: slice, length: int = BLOCK) -> Iterator[slice]:
    for start in range(stretch.start, stretch.stop, length):
        yield slice(start, min(start + length, stretch.stop))


class _Tracked:
    """An expression or a condition, evaluated with error bounds."""

    def __init__(self, expr: sp.Basic, variables: tuple[sp.Symbol, ...]) -> None:
        program(expr, variables)  # names whatever is unbound
        self.expr, self.used = expr, tuple(x for x in variables if x in variables_of(expr))
        self.program = ArrayProgram(expr, self.used)
        self._machine = Machine(self.program, tracked.ARITHMETIC)

    def estimate(self, points: _Points, block: slice) -> tuple[Any, Any]:
        with np.errstate(all="ignore"):
            found = self._machine.run([points.arguments[x].with_errors(block) for x in self.used])
        value, error = (np.broadcast_to(each, block.stop - block.start) for each in found)
        return value, error

    def point(self, values: Sequence[Any]) -> Point:
        return dict(zip(self.used, map(exact, values), strict=True))


class _Formula(_Tracked):
    def __init__(self, expr: sp.Expr, variables: tuple[sp.Symbol, ...]) -> None:
        super().__init__(expr, variables)
        self._analysis = Analysis(self.program)

    def fill(self, result: Any, points: _Points, stretch: slice) -> None:
        length = stretch.stop - stretch.start
        is_worth_proving = length >= _WORTH_PROVING and self._analysis.is_supported
        if not is_worth_proving or any(points.arguments[x].has_subnormals for x in self.used):
            self._fill_with_care(result, points, stretch)
        elif (margins := self._analysis.margins(points.box(self.used, stretch))) is not None:
            self._fill_plain(result, points, stretch, margins)
        elif length <= _SMALLEST_STRETCH:
            self._fill_with_care(result, points, stretch)
        else:
            # On a sorted grid the trouble is usually at one end.
            for part in _blocks(stretch, BLOCK * math.ceil(length / (4 * BLOCK))):
                self.fill(result, points, part)

    def _fill_plain(
        self, result: Any, points: _Points, stretch: slice, margins: dict[int, float]
    ) -> None:
        runner = None
        with np.errstate(all="raise"):
            for block in _blocks(stretch):
                arguments = points.floats(self.used, block)
                try:
                    runner = runner or Runner(self.program, margins, arguments)
                    doubtful = runner.fill(arguments, result[block])
                except FloatingPointError:
                    self._fill_with_care(result, points, block)
                else:
                    self._fill_by_arb(result, points, [block.start + each for each in doubtful])

    def _fill_with_care(self, result: Any, points: _Points, stretch: slice) -> None:
        for block in _blocks(stretch, BLOCK // 2):
            value, error = self.estimate(points, block)
            result[block] = value
            with np.errstate(all="ignore"):
                is_good = (error <= TOLERANCE / 2 * abs(value) + 1e-312) & np.isfinite(value)
            self._fill_by_arb(result, points, block.start + np.flatnonzero(~is_good))

    def _fill_by_arb(self, result: Any, points: _Points, places: Any) -> None:
        if len(places):
            rows = points.rows(self.used, places)
            known = {row: evaluate(self.expr, self.point(row)) for row in dict.fromkeys(rows)}
            result[places] = [known[row] for row in rows]


class _Check(_Tracked):
    def __init__(self, condition: sp.Basic, variables: tuple[sp.Symbol, ...], message: str) -> None:
        super().__init__(sp.S(condition) if isinstance(condition, bool) else condition, variables)
        self._message = message

    def enforce(self, points: _Points) -> None:
        if self._follows_from_extremes(points):
            return
        varies = any(points.arguments[each].values.size > 1 for each in self.used)
        for block in _blocks(slice(0, points.size if varies else 1)):
            holds, error = self.estimate(points, block)
            places = block.start + np.flatnonzero((holds != 1) | (error != 0))
            for row in dict.fromkeys(points.rows(self.used, places)):
                self._enforce_at(row)

    def _enforce_at(self, values: tuple[Any, ...]) -> None:
        verdict = decide(self.expr, self.point(values))
        if verdict:
            return
        where = ", ".join(
            f"`{x.name}` = {_shown(v)}" for x, v in zip(self.used, values, strict=True)
        )
        if verdict is None:
            raise UndecidedError(f"{self._message}, which cannot be proved at {where}")
        raise AssumptionError(f"{self._message}, but {where}" if where else self._message)

    def _follows_from_extremes(self, points: _Points) -> bool:
        condition = self.expr
        box = dict(zip(self.used, points.box(self.used, slice(0, points.size)), strict=True))
        if isinstance(condition, sp.Contains) and condition.args[0] in box:
            return box[condition.args[0]][2]
        if len(box) == 1 and _is_simple_bound(condition):
            [(variable, ends)] = box.items()
            return all(rational_value(condition, {variable: end}) == 1 for end in ends[:2])
        if points.size < 8 * _WORTH_PROVING or not all(_in_domain(x, *box[x]) for x in box):
            return False
        given = [
            relation(variable, as_expr(end), evaluate=False)
            for variable, ends in box.items()
            for relation, end in zip((sp.Ge, sp.Le), ends[:2], strict=True)
        ]
        return bool(decide(condition, given=given))


def _is_simple_bound(condition: sp.Basic) -> bool:
    is_order = isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge)
    return is_order and all(side.is_Atom for side in condition.args)


def _in_domain(variable: sp.Symbol, low: Any, high: Any, is_whole: bool) -> bool:
    """Whether the values are as the prover takes them to be."""
    domain = domain_of(variable.name)
    if variable.is_Dummy or (domain.integer and not is_whole):
        return False
    return all(
        decide(x, {variable: end}) for x in domain.conditions(variable) for end in (low, high)
    )


def _shown(value: Any) -> str:
    number = exact(value)
    if number.denominator == 1 and abs(number) < 10**30:
        return str(number)
    is_float = 1e-300 < abs(number) < 1e300 and exact(float(number)) == number
    return repr(float(number)) if is_float else str(sp.N(as_expr(number), 20))
