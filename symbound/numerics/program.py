"""An expression compiled to a list of steps, which each kind of arithmetic then runs.

An arithmetic is a dictionary from the name of a step, such as "add", to a function.

Conditions are numbers too: 1 for true and 0 for false. Every step is run, so an arithmetic marks
an undefined value instead of raising, and ``select`` drops it if its piece is not reached.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial, reduce
from types import MappingProxyType
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.errors import EvaluationError
from symbound.expressions import BaggingSum, BinomialLimit, HeldPower
from symbound.expressions.functions import FUNCTIONS
from symbound.expressions.held import HeldSum, plain_class
from symbound.expressions.nodes import PowerSum, Stirling2

Point = Mapping[sp.Symbol, Any]
Arithmetic = Mapping[str, Callable[..., Any]]
NOWHERE: Point = MappingProxyType({})

_CALLS = {each.node: each.name for each in FUNCTIONS if each.smooth} | {
    sp.exp: "exp", sp.log: "log", sp.Abs: "abs", sp.floor: "floor", sp.ceiling: "ceiling",
    sp.factorial: "factorial", sp.binomial: "binomial", Stirling2: "stirling",
    BinomialLimit: "binomial_limit", PowerSum: "power_sum",
    sp.Lt: "less", sp.Le: "at_most", sp.Eq: "equal", sp.Not: "not", sp.ITE: "select",
}  # fmt: skip
_CHAINS = {sp.Min: "min", sp.Max: "max", sp.And: "and", sp.Or: "or"}
_NAMED = {sp.E: "e", sp.pi: "pi"} | dict.fromkeys([sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I], "nan")


class Instruction(NamedTuple):
    operation: str
    operands: tuple[int, ...] = ()  # earlier steps, by position
    detail: Any = None  # if there is one, the operation takes it before the operands


class Program:
    """The steps that compute ``expr``, each once. The first of them stand for the variables."""

    def __init__(self, expr: sp.Basic, variables: Sequence[sp.Symbol]) -> None:
        self.expr, self.variables = expr, tuple(variables)
        self.steps = [Instruction("variable", (), place) for place in range(len(variables))]
        self.varies = [True] * len(variables)
        self._places: dict[Any, int] = {each: place for place, each in enumerate(variables)}
        self.result = self.place(expr)
        self.operations = {step.operation for step in self.steps}

    def place(self, expr: sp.Basic) -> int:
        """The position of the step that computes ``expr``, added if there is none yet."""
        if expr not in self._places:
            self._places[expr] = self.translate(expr)
        return self._places[expr]

    def emit(self, operation: str, *operands: int, detail: Any = None) -> int:
        step = Instruction(operation, operands, detail)
        if step not in self._places:
            self._places[step] = len(self.steps)
            self.steps.append(step)
            self.varies.append(any(self.varies[each] for each in operands))
        return self._places[step]

    def chain(self, operation: str, parts: Sequence[sp.Basic]) -> int:
        # Constants go first, where they combine into one.
        places = sorted(map(self.place, parts), key=self.varies.__getitem__)
        return reduce(partial(self.emit, operation), places)

    def translate(self, expr: sp.Basic) -> int:
        if not expr.args:
            return self._atom(expr)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul:
            return self._product(expr)
        if isinstance(expr, sp.Pow | HeldPower):
            return self._power(*expr.args)
        if expr.func in _CHAINS:
            return self.chain(_CHAINS[expr.func], expr.args)
        if expr.func is sp.log and len(expr.args) == 2:
            return self.place(sp.log(expr.args[0]) / sp.log(expr.args[1]))
        if operation := _CALLS.get(plain_class(expr.func)):
            return self.emit(operation, *map(self.place, expr.args))
        return self._special(expr)

    def _atom(self, expr: sp.Basic) -> int:
        if expr.is_Rational or expr.is_Float:
            return self.emit("number", detail=as_fraction(expr))
        if expr in (sp.true, sp.false):
            return self.emit("number", detail=Fraction(bool(expr)))
        if expr in _NAMED:
            return self.emit(_NAMED[expr])
        if expr.is_Symbol:
            raise EvaluationError(f"`{expr.name}` has no value")
        raise EvaluationError(f"symbound cannot evaluate `{expr}`")

    def _sum(self, expr: sp.Add) -> int:
        taken = [term for term in expr.args if term.as_coeff_Mul()[0].is_negative]
        added = [term for term in expr.args if term not in taken]
        if not (added and taken):
            return self.chain("add", expr.args)
        return self.emit("sub", self.chain("add", added), self.chain("add", [-x for x in taken]))

    def _product(self, expr: sp.Mul) -> int:
        below = [x for x in expr.args if x.is_Pow and x.exp.is_Rational and x.exp.p < 0]
        above = self.chain("mul", [x for x in expr.args if x not in below] or [sp.S.One])
        if not below:
            return above
        divisors = [sp.Pow(x.base, -x.exp, evaluate=False) for x in below]
        return self.emit("div", above, self.chain("mul", divisors))

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> int:
        if not exponent.is_Rational:
            return self.emit("pow", self.place(base), self.place(exponent))
        if exponent.p < 0:
            return self.emit("div", self.place(sp.S.One), self._power(base, -exponent))
        if exponent == 1:
            return self.place(base)
        if exponent == sp.S.Half:
            return self.emit("sqrt", self.place(base))
        return self.emit("power", self.place(base), detail=as_fraction(exponent))

    def _special(self, expr: sp.Basic) -> int:
        if isinstance(expr, sp.Gt | sp.Ge):
            operation = "less" if isinstance(expr, sp.Gt) else "at_most"
            return self.emit(operation, self.place(expr.rhs), self.place(expr.lhs))
        if isinstance(expr, sp.Ne):
            return self.emit("not", self.emit("equal", *map(self.place, expr.args)))
        if isinstance(expr, sp.Contains) and expr.args[1] is sp.S.Integers:
            return self.emit("integer", self.place(expr.args[0]))
        if isinstance(expr, sp.Piecewise):
            return self._pieces(expr.args)
        if isinstance(expr, sp.UnevaluatedExpr):
            return self.place(expr.args[0])
        if isinstance(expr, sp.FallingFactorial):
            n, k = map(self.place, expr.args)
            return self.emit("mul", self.emit("binomial", n, k), self.emit("factorial", k))
        if isinstance(expr, sp.LambertW) and expr.args[1:] in ((), (0,), (-1,)):
            return self.emit("lambertw", self.place(expr.args[0]), detail=int(sum(expr.args[1:])))
        return self._unbound_or_sum(expr)

    def _unbound_or_sum(self, expr: sp.Basic) -> int:
        if isinstance(expr, sp.Sum):
            *inner, (index, first, last) = expr.limits
            term = HeldSum(expr.function, *inner) if inner else expr.function
            names = tuple(each for each in variables_of(term) if each != index)
            operands = map(self.place, (first, last, *names))
            return self.emit("finite_sum", *operands, detail=program(term, (index, *names)))
        if isinstance(expr, BaggingSum):
            names = variables_of(expr)
            # The sum's own compiler may run late, and an unbound name should be reported now.
            program(expr.rate, (*names, expr.index))
            return self.emit("bagging", *map(self.place, names), detail=expr)
        if isinstance(expr, AppliedUndef):
            raise EvaluationError(f"`{expr.func}` is not bound, so {describe(expr)} has no value")
        raise EvaluationError(f"symbound cannot evaluate {expr.func.__name__}")

    def _pieces(self, pieces: Sequence[Any]) -> int:
        if not pieces:
            return self.emit("nan")
        value, condition = pieces[0].args
        if condition is sp.true:
            return self.place(value)
        return self.emit(
            "select", self.place(condition), self.place(value), self._pieces(pieces[1:])
        )


class Machine:
    """A program bound to an arithmetic. Its constants are computed once for each ``setting``."""

    def __init__(self, source: Program, arithmetic: Arithmetic) -> None:
        self.result, self._size = source.result, len(source.steps)
        self._constant: list[Any] = []
        self._varying: list[Any] = []
        self._starts: dict[Any, list[Any]] = {}
        for place, (operation, operands, detail) in enumerate(source.steps):
            if operation != "variable":
                function = arithmetic[operation]
                function = function if detail is None else partial(function, detail)
                code = self._varying if source.varies[place] else self._constant
                code.append((place, function, operands))

    def trace(self, values: Sequence[Any], setting: Any = None) -> list[Any]:
        """The value of every step."""
        start = self._starts.get(setting)
        if start is None:
            start = _execute(self._constant, [None] * self._size)
            self._starts = {**dict(list(self._starts.items())[-7:]), setting: start}
        return _execute(self._varying, [*values, *start[len(values) :]])

    def run(self, values: Sequence[Any], setting: Any = None) -> Any:
        return self.trace(values, setting)[self.result]

    def run_knowing(self, values: Sequence[Any], known: Mapping[int, Any]) -> Any:
        """The result, with the values of some steps supplied instead of computed."""
        slots = [*values, *(known.get(place) for place in range(len(values), self._size))]
        code = [line for line in self._constant + self._varying if line[0] not in known]
        return _execute(code, slots)[self.result]


def _execute(code: list[Any], slots: list[Any]) -> list[Any]:
    for place, function, operands in code:
        if len(operands) == 2:
            slots[place] = function(slots[operands[0]], slots[operands[1]])
        else:
            slots[place] = function(*[slots[each] for each in operands])
    return slots


@lru_cache(maxsize=2048)
def program(expr: sp.Basic, variables: tuple[sp.Symbol, ...]) -> Program:
    return Program(expr, variables)


@lru_cache(maxsize=4096)
def variables_of(expr: sp.Basic) -> tuple[sp.Symbol, ...]:
    """The free symbols, in a fixed order."""
    return tuple(sorted(expr.free_symbols, key=lambda x: (x.name, getattr(x, "dummy_index", 0))))


def values_at(variables: Sequence[sp.Symbol], point: Point) -> list[Any]:
    try:
        return [point[each] for each in variables]
    except KeyError:
        missing = [each.name for each in variables if each not in point]
        verb = "has" if len(missing) == 1 else "have"
        raise EvaluationError(f"`{', '.join(missing)}` {verb} no value") from None


def as_fraction(number: Any) -> Fraction | None:
    """The exact value of a rational or binary floating-point number; None for any other."""
    if isinstance(number, sp.Basic):
        number = sp.Rational(number) if number.is_Float else number
        return Fraction(number.p, number.q) if number.is_Rational else None
    return Fraction(number)


def as_expr(number: Any) -> sp.Expr:
    """A Python or SymPy number as an exact SymPy one."""
    if isinstance(number, sp.Basic):
        return sp.Rational(number) if number.is_Float else number
    return sp.Rational(*number.as_integer_ratio())


def describe(expr: sp.Basic, point: Point = NOWHERE) -> str:
    """A formula and the place where it was evaluated, short enough for a message."""
    from symbound.printing.text import to_text

    def short(value: sp.Basic) -> str:
        text = to_text(value)
        return text if len(text) <= 120 else f"{text[:117]}..."

    where = [f"`{x.name}` = {short(as_expr(point[x]))}" for x in variables_of(expr) if x in point]
    return short(expr) + (f" at {', '.join(where)}" if where else "")
