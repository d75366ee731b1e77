import pytest
import sympy as sp

from symbound import numerics
from symbound.parsing.reading import parse
from symbound.symbols import symbol
from symbound.theory.formulas.inversion import isolate

x, y, a = map(symbol, "xya")


@pytest.mark.parametrize(
    "text",
    [
        "a + 3*sqrt(log(2/x))", "a*exp(-x^2) + 1", "-exp(x) + 4*a", "a^x", "sqrt(1 - x)/sqrt(x)",
        "(a*x + 1)/(x + 3)", "a/x + 2/sqrt(x) + 1", "a*(1 + 1/x) + 3*(2 + a/x)", "(a - x)^2",
        "a - 1/x^3", "log(a + x)",
    ],
)  # fmt: skip
def test_a_solution_solves_wherever_its_conditions_hold(text):
    expr = parse(text)
    solution, checked = isolate(expr, x, y), 0
    for level in ("1/10", "3/4", "3/2", "5/2", "7", "30"):
        point = {a: sp.Integer(2), y: sp.Rational(level)}
        if all(numerics.decide(each, point) for each in solution.conditions()):
            root = solution.value.subs(point).evalf(40)
            assert root > 0
            assert abs((expr - y).subs(point).subs(x, root).evalf(40)) < 1e-30
            checked += 1
    assert checked


@pytest.mark.parametrize(
    "text", ["a", "x + exp(x)", "floor(x)", "x^x", "x - 3*x^2", "(2*x + 2)/(x + 1)"]
)
def test_other_equations_are_left_alone(text):
    assert isolate(parse(text), x, y) is None
