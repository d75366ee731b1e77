import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from sympy import floor, log, sqrt

import symbound as sb
from symbound.errors import AssumptionError, EvaluationError, InputError
from symbound.numerics import compile_array
from symbound.numerics.arrays.blocks import BLOCK
from symbound.symbols import COUNT, OPEN_UNIT, delta, gamma, m, p, symbol

c = symbol("c")
LONG = 3 * BLOCK + 7  # enough points for the plain route, with a short last block
SIZES = [3, 4, 100, 10**6, 10**9, 2**53 + 1, 10**17, 10**18]


@pytest.mark.parametrize(
    "expr",
    [
        1 - (1 - 1 / m) ** m,
        m * (m - 1) * (1 - 2 / m) ** m + m * (1 - 1 / m) ** m - m**2 * (1 - 1 / m) ** (2 * m),
        sqrt(m + 1) - sqrt(m),
        log(1 + 1 / m),
        1 - sp.exp(-1 / m),
        log(20 * m**40) / sqrt(m),
        m**40 / (m**40 + m**39),
        1 / m + sp.exp(-m),
        sp.sin(m) + sp.erf(1 / m) + sp.LambertW(m),
        m - 2**53,
    ],
)
@pytest.mark.parametrize("copies", [1, 600])
def test_cancellation_and_overflow(expr, copies):
    with mpmath.workdps(100):
        expected = [float(sp.lambdify(m, expr, "mpmath")(mpmath.mpf(size))) for size in SIZES]
    found = compile_array(expr, (m,))(np.tile(SIZES, copies))
    np.testing.assert_allclose(found, np.tile(expected, copies), rtol=1e-10, atol=0)


@pytest.mark.parametrize("copies", [1, 2000])
def test_extreme_deltas_are_read_as_decimals(copies):
    found = compile_array(log(1 / delta), (delta,))([1e-300, 0.05, 0.999999999999] * copies)
    np.testing.assert_allclose(found[:3], [300 * math.log(10), math.log(20), 1e-12], rtol=1e-10)
    found = compile_array(sqrt(1 / (m * delta**2)), (m, delta))([10**18] * 3 * copies, 1e-300)
    np.testing.assert_allclose(found, 1e291, rtol=1e-10)


@pytest.mark.parametrize(
    ("expr", "oracle"),
    [
        (floor(sp.Rational(29, 100) * m), lambda n: 29 * n // 100),
        (sp.ceiling(m / 7 + sp.Rational(1, 7)), lambda n: -(-(n + 1) // 7)),
        (floor(sqrt(m)), math.isqrt),
        (floor(m ** sp.Rational(3, 4)), lambda n: math.isqrt(math.isqrt(n**3))),
        (floor(m ** sp.Rational(1, 3)), lambda n: sp.integer_nthroot(n, 3)[0]),
        (sp.ceiling(log(m, 2)), lambda n: (n - 1).bit_length()),
        (m - 3 * floor(m / 3), lambda n: n % 3),
    ],
)
@pytest.mark.parametrize(("start", "count"), [(1, 130), (1, 5000), (10**16 - 20, 40)])
def test_jumps(expr, oracle, start, count):
    sizes = range(start, start + count)
    found = compile_array(expr, (m,))(np.array(sizes))
    np.testing.assert_allclose(found, [float(oracle(n)) for n in sizes], rtol=1e-10, atol=0)


@pytest.mark.parametrize("copies", [1, 2100])
def test_random_formulas(formulas, copies):
    checked = 0
    for _ in range(120):
        expr, points = formulas.draw(3), [formulas.point(), formulas.point()]
        true = [formulas.value(expr, point) for point in points]
        function = compile_array(expr, formulas.variables)
        arrays = [
            np.tile([float(point[x]) for point in points], copies) for x in formulas.variables
        ]
        if None in true:
            with pytest.raises(EvaluationError):
                function(*arrays)
        elif ... not in true:
            checked += 1
            found = function(*arrays)[-2:]
            assert found == pytest.approx(list(map(float, true)), rel=1e-10, abs=0), (expr, points)
    assert checked > 50


def test_a_long_grid_with_trouble_at_one_end():
    sizes = np.arange(1, 10 * BLOCK)
    expected = (
        1 - np.exp(sizes[1:] * np.log1p(-1 / sizes[1:])) + np.sqrt(sizes[1:] // 2) / sizes[1:]
    )
    found = compile_array(1 - (1 - 1 / m) ** m + sqrt(floor(m / 2)) / m, (m,))(sizes)
    np.testing.assert_allclose(found, [1, *expected], rtol=1e-13)


@pytest.mark.parametrize("count", [3, LONG])
def test_shapes(count):
    rows, columns = np.arange(1, count + 1), np.array([[0.5], [0.25]])
    np.testing.assert_array_equal(compile_array(m * c, (m, c))(rows, columns), rows * columns)
    np.testing.assert_array_equal(compile_array(m * c**2, (m, c))(rows[::-1], 3), 9 * rows[::-1])
    for expr, expected in ((sp.S.Half, 0.5), (c, columns), (m, rows)):
        found = compile_array(expr, (m, c))(rows, columns)
        assert (found.shape, found.dtype) == ((2, count), np.float64)
        assert (found == expected).all()


def test_kinds_of_argument():
    function = compile_array(sqrt(log(m) / m), (m,))
    assert type(function(10**20)) is float
    assert function(10**20) == pytest.approx(6.786140424415112e-10, rel=1e-12)
    assert function(10**400) == pytest.approx(math.sqrt(400 * math.log(10)) * 1e-200, rel=1e-12)
    assert function([]).shape == (0,)
    mixed = [Fraction(4), sp.Integer(4), np.int8(4), 4.0]
    assert function(mixed) == pytest.approx([math.sqrt(math.log(4) / 4)] * 4)
    assert compile_array(m - 10**17, (m,))([10**17 + 1, 1.0])[0] == 1


@pytest.mark.parametrize(
    "bad", ["10", ["1", 2], 1j, [1, math.nan], math.inf, None, True, [[1], [1, 2]], [10**30, "x"]]
)
def test_other_arguments_are_refused(bad):
    with pytest.raises(InputError, match="m must be"):
        compile_array(1 / m, (m,))(bad)


def test_only_pieces_that_are_reached_need_values():
    assert list(compile_array(sp.Piecewise((1, m <= 2), (1 / (m - 2), True)), (m,))([2, 4])) == [
        1,
        0.5,
    ]
    with pytest.raises(EvaluationError, match="m = 2"):
        compile_array(1 / (m - 2), (m,))([3, 2])
    with pytest.raises(EvaluationError, match="too large"):
        compile_array(sp.exp(m), (m,))(np.arange(LONG))
    with pytest.raises(EvaluationError, match="gamma"):
        compile_array(gamma(m), (m,))


@pytest.mark.parametrize("count", [3, LONG])
@pytest.mark.parametrize(
    ("last", "message"),
    [
        ((2.5, 1, 0.5), "m counts, but m = 2.5"),
        ((0, 1, 2), "m counts, but m = 0"),
        ((5, 1, 1), "delta is a chance, but delta = 1"),
        ((5, 6, 0.5), "p fits, but m = 5, p = 6"),
        ((10**17, 10**17 + 1, 0.5), "p fits, but m = 100000000000000000, p = 100000000000000001"),
        ((1, 1, 0.5), "half is something, but m = 1"),
    ],
)
def test_the_first_broken_condition_is_reported(count, last, message):
    conditions = [
        *((each, "m counts") for each in COUNT.conditions(m)),
        *((each, "delta is a chance") for each in OPEN_UNIT.conditions(delta)),
        (p <= m, "p fits"),
        (floor(m / 2) >= 1, "half is something"),
    ]
    function = compile_array(p / m, (m, p, delta), conditions)
    good = [np.full(count, value) for value in (10, 10, 0.05)]
    assert (function(*good) == 1).all()
    with pytest.raises(AssumptionError) as caught:
        function(*(np.append(values, value) for values, value in zip(good, last, strict=True)))
    assert str(caught.value) == message


@pytest.mark.parametrize("rest", [0.0, 5e-324])
def test_a_subnormal_float_is_still_the_decimal_that_it_prints_as(rest):
    values = np.append(np.full(5000, rest), 5e-324)
    found = compile_array(sp.sqrt(m), [m])(values)[-1]
    assert found == pytest.approx(5**0.5 * 1e-162, rel=1e-10, abs=0)


def test_an_exponent_too_large_for_a_float_keeps_its_parity():
    x = sp.Dummy("x")
    assert compile_array(x * (-1) ** m, [x, m])(np.ones(5000), 10**17 + 1)[0] == -1


NARROW = np.float32([0.01, 0.29])


@pytest.mark.parametrize(
    "given",
    [
        NARROW,
        NARROW.astype(">f4"),
        np.float16([0.01, 0.29]),
        np.array(["0.01", "0.29"]).astype(np.longdouble),
        list(NARROW),
        [0.01, NARROW[1]],
        (Fraction(1, 100), NARROW[1]),
        np.array(list(NARROW), dtype=object),
        np.ma.array(NARROW),
        pd.Series(NARROW),
        pd.Series(NARROW, dtype="Float32"),
    ],
)
def test_a_float_of_any_width_is_the_decimal_that_it_prints_as(given):
    function = sb.Formula("floor(100*x)").lambdify("x")
    assert function(given).tolist() == [1, 29]
    assert function([given, [0.5, 1]]).tolist() == [[1, 29], [50, 100]]
    assert [function(given[0]), function(given[1])] == [1, 29]


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_lambdify_and_evaluate_read_narrow_floats_alike(kind):
    top = np.log10(float(np.finfo(kind).max))
    values = (10 ** np.random.default_rng(0).uniform(-top, top, 200)).astype(kind)
    formula = sb.Formula("x")
    assert formula.lambdify("x")(values).tolist() == [formula.evaluate(x=x) for x in values]


def test_a_lambdified_formula_pickles_with_its_checks():
    function = pickle.loads(pickle.dumps(sb.Formula("c/m").lambdify("m", c=3)))
    assert function(m=[1, 4]).tolist() == [3, 0.75]
    with pytest.raises(AssumptionError, match="integer"):
        function(2.5)
