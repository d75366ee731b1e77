"""Each record in the table of functions, from text to numbers, against mpmath.

A new record with a ``SmoothFunction`` is tested here without a change to this file.
"""

import itertools
import math
import shutil
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb, arb_series

import symbound as sb
from symbound import numerics
from symbound.analysis.solving.unbounded_intervals import enclose_widely
from symbound.expressions.functions import FUNCTIONS
from symbound.numerics.arithmetic.balls import float_above, float_below
from symbound.numerics.proofs.ranges import Range
from symbound.parsing.reading import parse
from symbound.printing.text import to_text
from symbound.symbols import m, symbol

c = symbol("c")
SMOOTH = [each for each in FUNCTIONS if each.smooth]
POINTS = [sign * x for x in (1e-9, 0.001, 0.3, 0.99, 1, 2.5, 4, 17) for sign in (1, -1)]

# For each function with rules of its own: arguments in m, and its value by mpmath.
SPECIAL = {
    "exp": ("1/m", lambda n: mpmath.exp(1 / n)),
    "log": ("m", mpmath.log),
    "abs": ("log(m) - 9", lambda n: abs(mpmath.log(n) - 9)),
    "floor": ("m/3", lambda n: mpmath.floor(n / 3)),
    "ceil": ("m/3", lambda n: mpmath.ceil(n / 3)),
    "min": ("9, m", lambda n: min(9, n)),
    "max": ("9, m", lambda n: max(9, n)),
    "LambertW": ("-1/(3*m), -1", lambda n: mpmath.lambertw(-1 / (3 * n), -1).real),
    "factorial": ("m", mpmath.factorial),
    "binomial": ("2*m, m", lambda n: mpmath.binomial(2 * n, n)),
    "FallingFactorial": ("2*m, m", lambda n: mpmath.ff(2 * n, n)),
    "Stirling2": ("m, 3", lambda n: mpmath.stirling2(n, 3)),
    "PowerSum": ("m, 3", lambda n: sum((i / n) ** 3 for i in range(1, int(n) + 1))),
    "BinomialLimit": ("0, m, 0.05", lambda n: 1 - mpmath.root(mpmath.mpf(1) / 20, n)),
}


def for_each(functions):
    return pytest.mark.parametrize("function", functions, ids=lambda each: each.name)


def reference(function):
    return getattr(mpmath, function.node.__name__)


def example(function):
    smooth = ("3/m", lambda n: reference(function)(3 / n))
    arguments, value = smooth if function.smooth else SPECIAL[function.name]
    return f"{function.name}({arguments})", value


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(200):
        yield


@for_each(FUNCTIONS)
def test_it_parses_and_prints_as_it_was_typed(function):
    text, _ = example(function)
    expr = parse(text)
    assert isinstance(expr, function.node)
    assert to_text(expr) == text
    for name in (function.name.upper(), *function.aliases):
        assert parse(text.replace(function.name, name, 1)) == expr
    for whole in (1 / expr**2, 2**expr, -expr):
        assert parse(to_text(whole)) == whole


@for_each(FUNCTIONS)
def test_the_wrong_number_of_arguments_is_refused(function):
    with pytest.raises(sb.ParseError, match=f"{function.name} takes"):
        parse(f"{function.name}({', '.join('m' * (function.arity[1] + 1))})")


@for_each(FUNCTIONS)
def test_it_evaluates_at_points_and_on_arrays(function):
    text, value = example(function)
    formula, sizes = sb.Formula(text), [4, 7, 50]
    expected = [value(mpmath.mpf(size)) for size in sizes]
    for size, true in zip(sizes, expected, strict=True):
        low, high = numerics.enclose(formula.expr, {m: size})
        assert low <= true <= high
        assert formula.evaluate(m=size) == pytest.approx(float(true), rel=1e-14)
    for repeats in (1, 2000):  # long arrays take a faster route
        found = formula.lambdify("m")(np.tile(sizes, repeats))
        assert found[-3:] == pytest.approx(list(map(float, expected)), rel=1e-10)


@for_each(FUNCTIONS)
def test_it_has_a_rate_or_says_that_it_has_none(function):
    text, value = example(function)
    has_none = ("LambertW", "factorial", "binomial", "FallingFactorial", "Stirling2")
    if function.name in has_none or (function.smooth and not function.smooth.order):
        with pytest.raises(sb.UndecidedError, match=f"no rule for the order of {function.name}"):
            sb.Formula(text).rate()
        return
    order = sb.Formula(text).rate().order
    near, far = (value(mpmath.mpf(n)) / float(order.subs(m, n)) for n in (2000, 20_000))
    assert 0.05 < abs(far) < 20
    assert abs(far / near) == pytest.approx(1, abs=0.75)


@for_each(SMOOTH)
def test_what_the_record_claims_is_true(function):
    smooth, f = function.smooth, reference(function)
    for x in map(mpmath.mpf, POINTS):
        value, slope = f(x), mpmath.diff(f, x)
        assert smooth.bounds[0] < value < smooth.bounds[1]
        assert not smooth.direction or smooth.direction * slope > 0
        assert abs(slope) <= smooth.slope
        assert abs(x * slope / value) <= smooth.condition
        assert not (smooth.bend and abs(x) < 1) or 1 - x**2 / smooth.bend <= value / x <= 1
        for found in (smooth.scalar(float(x)), smooth.on_arrays(np.array([float(x)]))[0]):
            assert abs(found - value) <= 4 * math.ulp(found)
    if smooth.direction:
        assert all(smooth.bounds[0] <= f(x) <= smooth.bounds[1] for x in (-1e100, 1e100))


@for_each(SMOOTH)
@pytest.mark.parametrize(("low", "high"), [(-3, -1), (-1, 2), (0, 1), (2, 9)])
def test_intervals_and_the_prover_hold_every_value(function, low, high):
    ranges = [
        numerics.enclose_between(function.node(c), c, low, high),
        numerics.enclose_between(function.node(c), c, low, math.inf),
        numerics.enclose_between(function.node(c), c, -math.inf, high),
        Range(low, high).image(function)[:2],
        Range(low, math.inf).image(function)[:2],
        Range(-math.inf, high).image(function)[:2],
    ]
    for x in np.linspace(low, high, 9):
        true = Fraction(*map(int, mpmath.libmp.to_rational(reference(function)(x)._mpf_)))
        assert all(least <= true <= most for least, most in ranges)


@for_each(SMOOTH)
def test_an_unbounded_interval_holds_every_value(function):
    with numerics.precision(128):
        (low, high), _ = enclose_widely(m * function.node(1 / m), m, (arb(2), arb.pos_inf()))
    for size in map(mpmath.mpf, (2, 3, 1000, 10**9)):
        assert float_below(low) <= size * reference(function)(1 / size) <= float_above(high)


@for_each(SMOOTH)
@pytest.mark.parametrize("x", [-1.5, 0.25])
def test_its_taylor_series_is_right(function, x):
    with numerics.precision(100, terms=4):
        series = numerics.compile_ball(function.node(c), (c,))([arb_series([x, 1], prec=4)])
    expected = map(float, mpmath.taylor(reference(function), x, 3))
    assert [float(series[i]) for i in range(4)] == pytest.approx(list(expected), rel=1e-13)


@for_each(SMOOTH)
def test_it_is_proved_monotone_only_if_it_is(function):
    assert numerics.monotonicity(function.node(c - 1), c) == (function.smooth.direction or None)


@for_each([each for each in SMOOTH if each.smooth.direction])
def test_it_can_be_solved_for_and_optimised(function):
    f, way = reference(function), function.smooth.direction
    falling = sb.Formula(way * function.node(30 / m))
    target = float(way * f(30 / mpmath.mpf(99.5)))
    assert falling.solve_for("m", target) == 100

    found = sb.Formula(falling.expr + m / 500).optimize("m")
    assert found.argument == min(range(1, 3000), key=lambda n: way * f(30 / n) + n / 500)


def test_one_record_is_all_that_a_new_function_needs(tmp_path):
    """The tests above, on a copy of the package with two more records: one rises, one falls."""
    records = """FUNCTIONS = [
    Function("asinh", sp.asinh, smooth=SmoothFunction(
        direction=1, arb="asinh", scalar=math.asinh, ufunc="numpy:arcsinh", condition=1, bend=6,
        taylor=lambda x: (x + (x * x + 1).sqrt()).log(),
        order=lambda x: (x + (x * x + 1) ** sp.S.Half).log())),
    Function("erfc", sp.erfc, smooth=SmoothFunction(
        direction=-1, bounds=(0, 2), arb="erfc", scalar=math.erfc, ufunc="scipy.special:erfc")),
"""
    package = shutil.copytree(Path(sb.__file__).parent, tmp_path / "symbound")
    table = package / "expressions" / "functions.py"
    table.write_text(table.read_text("utf-8").replace("FUNCTIONS = [\n", records), "utf-8")
    tests = shutil.copy(__file__, tmp_path)
    command = [sys.executable, "-m", "pytest", "-q", tests, "-k", "asinh or erfc"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout


def test_the_table_loads_no_numerical_library():
    """SymPy imports FLINT by itself, so our own use of it is what is checked."""
    code = "import sys, symbound as sb; sb.Formula('erf(1/m) + tanh(c)*binomial(m, k)').latex(); "
    code += "heavy = {'numpy', 'scipy', 'symbound.numerics.arithmetic.balls'}; "
    code += "print(sorted(heavy & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda each: each.name)
def test_what_sympy_claims_of_a_call_is_true_at_every_point(function):
    """SymPy rewrites abs, min and comparisons on the strength of these claims."""
    n, c = symbol("k"), symbol("c")
    values = [sp.Rational(1, 10), sp.S.Half, sp.Integer(1), sp.Integer(3)]
    points = [{n: sp.Integer(i), c: x} for i in (1, 2, 7) for x in values]
    firsts = [n - 2, n, -n, c, -c, c - 1, sp.S.Half]
    others = [n - 1, c, sp.S.Half, *map(sp.Integer, (-1, 2, 3))]
    checked = 0
    for count in range(function.arity[0], min(function.arity[1], 3) + 1):
        for args in itertools.product(firsts, *[others] * min(count - 1, 1)):
            if count == 3 or function.is_outside(*args):
                continue
            try:
                call = sb.Formula(function.node(*args, evaluate=False)).expr
            except sb.InputError:
                continue
            claims = {x: getattr(call, f"is_{x}") for x in ("real", "negative", "zero", "integer")}
            for point in points:
                value = exact_value(function, [arg.subs(point) for arg in args])
                if value is not None:
                    checked += 1
                    truth = {
                        "real": True, "negative": value < -1e-25, "zero": abs(value) < 1e-25,
                        "integer": abs(value - mpmath.nint(value)) < 1e-25,
                    }  # fmt: skip
                    assert all(claims[x] in (None, truth[x]) for x in truth), (call, point, claims)
    assert checked or function.name not in BY_MPMATH


BY_MPMATH = {
    "tanh": mpmath.tanh, "erf": mpmath.erf, "sin": mpmath.sin, "cos": mpmath.cos,
    "exp": mpmath.exp, "log": mpmath.log, "abs": abs, "floor": mpmath.floor, "ceil": mpmath.ceil,
    "min": min, "max": max, "factorial": mpmath.factorial, "binomial": mpmath.binomial,
    "FallingFactorial": mpmath.ff, "LambertW": lambda x, k=0: mpmath.lambertw(x, int(k)),
}  # fmt: skip


def exact_value(function, args):
    """The value by mpmath, where it is real and defined."""
    if function.name not in BY_MPMATH or function.is_outside(*args):
        return None
    if function.name in ("log", "binomial") and args[1:] and args[1] <= 0:
        return None  # mpmath takes a limit here
    with mpmath.workdps(40), suppress(ValueError, ZeroDivisionError):
        value = BY_MPMATH[function.name](*(mpmath.mpf(x.p) / x.q for x in args))
        return mpmath.re(value) if mpmath.isfinite(value) and not mpmath.im(value) else None
    return None


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("abs(binomial(m-2,3))", {"m": 10}, math.comb(8, 3)),
        ("min(1,binomial(m-2,3))", {"m": 10}, 1),
        ("log(binomial(m-2,3))", {"m": 10}, math.log(56)),
        ("Piecewise((1,binomial(m-2,3)>0),(0,True))", {"m": 10}, 1),
        ("max(1,-LambertW(-c,-1))", {"c": 0.1}, float(-mpmath.lambertw(-0.1, -1))),
    ],
)
def test_a_sign_that_sympy_gets_wrong_changes_no_value(text, at, expected):
    assert sb.Formula(text).evaluate(at) == pytest.approx(expected, rel=1e-12)


def test_a_sign_is_not_guessed_after_a_binding_either():
    assert sb.Formula("abs(binomial(m-p,k))").subs(k=3).evaluate(m=10, p=2) == math.comb(8, 3)


def test_the_slope_of_a_stability_is_only_approximate():
    slope = sb.Formula("gamma'(m)").subs(gamma="1/m")
    assert (slope.evaluate(m=2), slope.status) == (-0.25, "approximate")
