"""From a formula to numbers, once its domains and open assumptions are checked."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound import numerics
from symbound.arguments import read_integer
from symbound.errors import EvaluationError, InputError
from symbound.expressions import names_in
from symbound.parsing.conversion import to_expression
from symbound.renaming import users_name
from symbound.symbols import STABILITIES, domain_of, symbol
from symbound.theory.formulas.binding import bind, unbind
from symbound.theory.formulas.given_bindings import with_ell
from symbound.theory.formulas.resolution import domain_assumptions
from symbound.theory.prose import letter_is_taken, not_bound

if TYPE_CHECKING:
    from symbound.theory.formulas.formula import Formula


Point = dict[sp.Symbol, sp.Expr]


def evaluate(formula: Formula, bindings: Mapping[str, Any], digits: int | None) -> Any:
    formula, point = at_point(formula, bindings)
    if digits is None:
        return numerics.evaluate(formula.expr, point, formula.status.rounding)
    digits = read_integer(digits, "digits")
    return numerics.evaluate_digits(formula.expr, digits, point, formula.status.rounding)


def enclose(formula: Formula, bindings: Mapping[str, Any]) -> tuple[float, float]:
    formula, point = at_point(formula, bindings)
    return numerics.enclose(formula.expr, point)


def at_point(formula: Formula, values: Mapping[str, Any]) -> tuple[Formula, Point]:
    """Split bindings into a substituted formula and a checked point for all of its symbols.

    Plain numbers stay out of the expression, so that its compiled form serves the next point too.
    """
    numbers = {
        name: value for name, value in values.items() if _is_free_number(formula, name, value)
    }
    if others := {name: value for name, value in values.items() if name not in numbers}:
        formula = bind(formula, others)
    require_bound(formula, numbers)
    point = {symbol(name): value for name, value in numbers.items()}
    if not all(domain_of(name).contains(value) for name, value in numbers.items()):
        bind(formula, numbers)  # raises, naming the condition
    for assumption in formula.unsettled:
        assumption.check(point)
    return formula, point


def lambdify(
    formula: Formula, arguments: Sequence[str], bindings: Mapping[str, Any]
) -> Callable[..., Any]:
    for name in arguments:
        if name in bindings or arguments.count(name) > 1 or name in STABILITIES:
            raise InputError(f"`{name}` cannot be an argument: it is repeated, bound or a function")
    formula = unbind(formula.under(bindings, arguments), arguments)
    require_bound(formula, arguments)
    return _ArrayFunction(formula, arguments, list(map(users_name, arguments)))


class _ArrayFunction:
    """What ``lambdify`` returns. It pickles as its formula, and is compiled again."""

    def __init__(self, formula: Formula, arguments: Sequence[str], keywords: Sequence[str]) -> None:
        self._formula, self._arguments, self._keywords = formula, arguments, keywords
        self.__name__ = "curve"  # which NumPy, pandas and SciPy ask of a function
        domains = domain_assumptions(arguments, (), sp.S.One, formula.origin)
        checks = [each for each in (*domains, *formula.unsettled) if each.names <= set(arguments)]
        plain = [(each.condition, each.need) for each in checks if each.up_to is None]
        self._integers = formula.integers() | {x for x in arguments if domain_of(x).integer}
        self._function = numerics.compile_array(
            formula.expr, tuple(map(symbol, arguments)), plain, self._integers
        )
        self._ranged = [each for each in checks if each.up_to is not None]

    def __call__(self, /, *arrays: Any, **named: Any) -> Any:
        named = with_ell(named, self._keywords)
        rest = self._keywords[len(arrays) :]
        if named and named.keys() != set(rest):
            raise InputError(f"the function takes the arguments ({', '.join(self._keywords)})")
        arrays += tuple(named[name] for name in rest if named)
        result = self._function(*arrays)
        if self._ranged:
            self._check_pointwise(arrays)
        return result

    def _check_pointwise(self, arrays: Sequence[Any]) -> None:
        """A condition on every bag size has no vectorised form."""
        import numpy as np

        from symbound.numerics.arrays.blocks import Argument

        given = zip(self._arguments, arrays, strict=True)
        values = (Argument(name, array, name in self._integers).values for name, array in given)
        for row in set(np.broadcast(*values, 0)):
            pairs = zip(self._arguments, row, strict=False)
            point = {symbol(name): to_expression(value) for name, value in pairs}
            for assumption in self._ranged:
                assumption.check(point)

    def __reduce__(self) -> tuple[Any, ...]:
        return _ArrayFunction, (self._formula, self._arguments, self._keywords)


def require_bound(formula: Formula, bound: Iterable[str]) -> None:
    require_none_missing(formula.unbound.difference(bound), [formula.expr])


def require_none_missing(missing: Collection[str], exprs: Iterable[sp.Expr]) -> None:
    if missing:
        # Nobody raises to the power of a stability, so m^-alpha has a constant of the user's.
        exponents = sp.Tuple(*(x.exp for expr in exprs for x in expr.atoms(sp.Pow)))
        taken = sorted(names_in(exponents) & STABILITIES.keys() & set(missing))
        advice = "".join(f". {letter_is_taken(name)}" for name in taken)
        raise EvaluationError(f"{not_bound(missing)}, so there is no number yet{advice}")


def _is_free_number(formula: Formula, name: str, value: Any) -> bool:
    free = name in formula.unbound and name not in STABILITIES
    return free and isinstance(value, sp.Rational)
