"""Each node under each of SymPy's operations: the right value, or the way that it declines."""

import math
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import mpmath
import numpy as np
import pytest
import sympy as sp
from mpmath import mpf

import symbound as sb
from symbound.errors import EvaluationError, InputError, UndecidedError
from symbound.expressions.held import HeldBinomial, HeldFactorial, HeldFallingFactorial
from symbound.expressions.nodes import (
    BaggingSum,
    BinomialLimit,
    HeldPower,
    HeldRoot,
    PowerSum,
    Stirling2,
)
from symbound.expressions.plain_sympy import Node
from symbound.parsing.reading import parse
from symbound.symbols import delta, gamma, k, m, symbol

x, oo, half = symbol("x"), sp.oo, sp.S.Half
n, j, i = (sp.Symbol(name, integer=True, positive=True) for name in "nji")
MODULES = [None, "numpy", "scipy", "math", "mpmath", "sympy"]
ROOT_SUM = BaggingSum(1 / sp.sqrt(j), j, m)
LONG = 3**1000 + 2


@pytest.fixture(autouse=True)
def _forty_digits():
    with mpmath.workdps(40):
        yield


@cache
def law(size, draws):
    """The number of sequences of draws with each number of distinct points, a draw at a time."""
    row = [1] + [0] * size
    for _ in range(draws):
        row = [d * row[d] + (size - d + 1) * row[d - 1] * (d > 0) for d in range(size + 1)]
    return row


def bagged(rate, size, draws=None):
    draws = draws or size
    terms = (d * rate(d) * mpf(ways) for d, ways in enumerate(law(size, draws)) if ways)
    return mpmath.fsum(terms) / size ** (draws + 1)


def clopper_pearson(errors, trials, level):
    def excess(r):
        terms = (math.comb(trials, e) * r**e * (1 - r) ** (trials - e) for e in range(errors + 1))
        return mpmath.fsum(terms) - level

    start = mpmath.findroot(excess, (0.01, 0.99), solver="bisect", tol=1e-6, verify=False)
    return mpmath.findroot(excess, (start, start + 1e-5))


class Case(NamedTuple):
    """An expression in the count m and the real x, with its value by another route."""

    expr: sp.Expr
    value: Callable


CASES = {
    "bagging": Case(BaggingSum(j**-x, j, m), lambda m, x: bagged(lambda d: d**-x, m)),
    "bagging-draws": Case(
        BaggingSum(sp.sqrt(j) / (sp.sqrt(j) + x), j, m, sp.floor(m / 2)),
        lambda m, x: bagged(lambda d: 1 / (1 + x / mpmath.sqrt(d)), m, m // 2),
    ),
    "nested": Case(
        BaggingSum(BaggingSum(1 / (i + x * j), i, j), j, m),
        lambda m, x: bagged(lambda d: bagged(lambda e: 1 / (e + x * d), d), m),
    ),
    "stirling": Case(Stirling2(m, 4), lambda m, x: mpf(law(4, m)[4]) / 24),
    "power-sum": Case(
        PowerSum(m, 9 * m), lambda m, x: sum((mpf(d) / m) ** (9 * m) for d in range(1, m + 1))
    ),
    "binomial-limit": Case(BinomialLimit(3, m, x), lambda m, x: clopper_pearson(3, m, x)),
    "power": Case(HeldPower(1 + x / 10**15, 10**15), lambda m, x: (1 + x / 10**15) ** 10**15),
    "root": Case(
        HeldRoot(LONG * x, sp.Rational(1, 1000)), lambda m, x: mpmath.root(LONG * x, 1000)
    ),
    "factorial": Case(x * HeldFactorial(10**9) / HeldFactorial(10**9 - 1), lambda m, x: x * 10**9),
    "binomial": Case(HeldBinomial(x, half), lambda m, x: mpmath.binomial(x, 0.5)),
    "falling": Case(
        HeldFallingFactorial(m + 10**6, 10**6) / HeldFactorial(10**6),
        lambda m, x: mpf(math.comb(m + 10**6, m)),
    ),
    "sum": Case(
        parse("Sum(1/(sqrt(j) + x*sqrt(j)*log(j + 1)), (j, 1, m))"),
        lambda m, x: sum(1 / mpmath.sqrt(d) / (1 + x * mpmath.log(d + 1)) for d in range(1, m + 1)),
    ),
}
IN_REALS = [name for name, case in CASES.items() if case.expr.has(x)]
IN_COUNTS = [name for name, case in CASES.items() if case.expr.has(m) and name != "falling"]
SIZE, REAL = 12, sp.Rational(1, 4)
POINT = {m: SIZE, x: REAL}


def close(expected, rel=1e-10):
    return pytest.approx(float(expected), rel=rel, abs=0)


def truth(name, size=SIZE, real=REAL):
    return CASES[name].value(size, mpmath.mpmathify(real))


def agrees(found, expected, digits=30):
    return abs(mpmath.mpmathify(found) / expected - 1) < 10**-digits


@pytest.mark.parametrize("cse", [False, True])
@pytest.mark.parametrize("modules", MODULES)
@pytest.mark.parametrize("name", CASES)
def test_lambdify_at_a_point(name, modules, cse):
    function = sp.lambdify((m, x), CASES[name].expr, modules, cse=cse)
    assert float(function(SIZE, 0.25)) == close(truth(name))
    if modules == "mpmath":
        assert agrees(function(mpf(SIZE), mpf(0.25)), truth(name), 22)


@pytest.mark.parametrize("modules", [None, "numpy", "scipy"])
@pytest.mark.parametrize("name", CASES)
def test_lambdify_broadcasts(name, modules):
    sizes, reals = np.array([[8], [13]]), np.array([0.125, 0.5, 0.75])
    found = sp.lambdify((m, x), CASES[name].expr, modules)(sizes, reals)
    expected = [[float(truth(name, int(size), real)) for real in reals] for (size,) in sizes]
    np.testing.assert_allclose(np.broadcast_to(found, (2, 3)), expected, rtol=1e-10)


@pytest.mark.parametrize("name", CASES)
def test_n(name):
    expr = CASES[name].expr
    assert float(sp.N(expr, subs={m: 12.0, x: 0.25})) == close(truth(name))
    assert float(sp.N(expr.subs({m: 12.0, x: 0.25}))) == close(truth(name))
    assert agrees(sp.N(expr, 30, subs=POINT), truth(name), 22)
    assert agrees(sp.N(2 * expr.subs(POINT), 30), 2 * truth(name), 22)


@pytest.mark.parametrize("name", IN_COUNTS)
def test_a_count_must_be_whole(name):
    expr = CASES[name].expr.subs(x, REAL)
    for modules in (None, "math", "mpmath"):
        with pytest.raises(EvaluationError, match="needs whole numbers"):
            sp.lambdify(m, expr, modules)(12.5)
    with pytest.warns(RuntimeWarning, match="needs whole numbers"):
        found = sp.lambdify(m, expr)([12.5, 12, 13.5])
    np.testing.assert_allclose(found, [np.nan, float(truth(name)), np.nan], rtol=1e-10)
    with pytest.raises(EvaluationError, match="solve_for"):
        sp.nsolve(expr - 1, m, 12)
    if name == "sum":
        assert sp.N(expr, subs={m: 12.5}).has(sp.Sum)
    else:
        with pytest.raises(EvaluationError, match="needs whole numbers"):
            sp.N(expr, subs={m: 12.5})


@pytest.mark.parametrize("name", IN_REALS)
def test_diff_in_a_real(name):
    slope = sp.diff(CASES[name].expr, x)
    expected = mpmath.diff(lambda real: truth(name, real=real), 0.25, h=1e-7)
    assert float(sp.N(slope, subs=POINT)) == close(expected, 1e-9)
    assert float(sp.lambdify((m, x), slope)(SIZE, 0.25)) == close(expected, 1e-9)


@pytest.mark.parametrize("name", IN_COUNTS)
def test_diff_in_a_count_has_no_value(name):
    expr = CASES[name].expr
    slope = sp.diff(expr, m)
    assert slope == slope.doit(deep=False) == sp.Derivative(expr, m)
    assert sp.N(2 * slope, subs=POINT).has(sp.Derivative)
    with pytest.raises((ValueError, NotImplementedError), match="Derivative"):
        sp.lambdify((m, x), slope, "mpmath")


@pytest.mark.parametrize("name", IN_REALS)
def test_nsolve_in_a_real(name):
    relative = CASES[name].expr.subs(m, SIZE) / sp.Float(truth(name), 40) - 1
    assert float(sp.nsolve(relative, x, (0.24, 0.26), prec=15)) == close(0.25)


def points(expr, span, **options):
    return sp.plot(expr, span, show=False, **options)[0].get_points()


@pytest.mark.parametrize("name", IN_REALS)
def test_plot_in_a_real(name):
    reals, found = points(CASES[name].expr.subs(m, SIZE), (x, 0.25, 0.75), n=3)
    np.testing.assert_allclose(found, [float(truth(name, real=r)) for r in reals], rtol=1e-10)


@pytest.mark.filterwarnings("ignore:The evaluation with NumPy")
@pytest.mark.parametrize("name", IN_COUNTS)
def test_plot_in_a_count(name):
    expr = CASES[name].expr.subs(x, REAL)
    sizes, found = points(expr, (m, 8, 11), only_integers=True)
    assert list(sizes) == [8, 9, 10, 11]
    np.testing.assert_allclose(found, [float(truth(name, s)) for s in range(8, 12)], rtol=1e-10)
    if name != "sum":  # where SymPy keeps to the integers by itself
        with pytest.raises(EvaluationError, match="only_integers=True"):
            points(expr, (m, 8, 11), n=3)


@pytest.mark.parametrize("name", IN_REALS)
def test_series_and_limit_in_a_real(name):
    expr = CASES[name].expr.subs(m, SIZE)
    assert float(sp.N(sp.limit(expr, x, REAL))) == close(truth(name))
    step = sp.Rational(1, 10**6)
    near = sp.series(expr, x, REAL, 2).removeO().subs(x, REAL + step)
    assert agrees(sp.N(near, 20), truth(name, real=mpf(0.25) + mpf(10) ** -6), 10)


@pytest.mark.parametrize("name", IN_COUNTS)
def test_no_series_in_a_count_and_no_value_at_infinity(name):
    expr = CASES[name].expr
    with pytest.raises(UndecidedError, match=r"rate\(\)"):
        sp.series(expr, m, oo, 2)
    assert name == "sum" or (expr / m).subs(m, oo) is sp.nan


@pytest.mark.parametrize("rewrite", [sp.simplify, sp.expand, sp.factor, sp.expand_func, "doit"])
@pytest.mark.parametrize("name", CASES)
def test_rewriting_keeps_the_value(name, rewrite):
    expr = m * CASES[name].expr + m
    found = expr.doit() if rewrite == "doit" else rewrite(expr)
    assert float(sp.N(found, subs=POINT)) == close(SIZE * (truth(name) + 1))


@pytest.mark.parametrize("name", CASES)
def test_cse_gives_steps_that_can_be_computed_in_turn(name):
    expr = CASES[name].expr
    steps, results = sp.cse([expr + expr**2, expr.subs(m, m + 1)])
    known = dict(POINT)
    for step, value in steps:
        assert value.free_symbols <= known.keys()
        known[step] = value.subs(known)
    found = [float(sp.N(each.subs(known))) for each in results]
    assert found == [close(truth(name) + truth(name) ** 2), close(truth(name, SIZE + 1))]


@pytest.mark.parametrize("name", CASES)
def test_printing_and_pickling(name):
    expr = CASES[name].expr
    assert pickle.loads(pickle.dumps(expr)) == expr
    classes = {type(node).__name__: type(node) for node in expr.atoms(Node)}
    assert eval(sp.srepr(expr), vars(sp) | classes) == expr
    for text in (str(expr**2), sp.pretty(expr**2), sp.latex(expr**2)):
        assert all(each.name in text for each in expr.free_symbols)
        assert "Held" not in text
    assert sp.latex(expr**2).count("{") == sp.latex(expr**2).count("}")


def at(expr, **values):
    return sb.Formula(expr).evaluate(**values)


@pytest.mark.parametrize(
    "expr",
    [
        sp.sqrt(m) * ROOT_SUM,
        (1 + ROOT_SUM**2) ** m,
        sp.ceiling(m * ROOT_SUM) / sp.sqrt(m),
        m**2 * BaggingSum(1 / (j**2 + 3), j, m, 2 * m),
        sp.sqrt(m) * BaggingSum(1 / sp.sqrt(j), j, m, sp.floor(m / 3)),
        sp.sqrt(m) * BaggingSum(ROOT_SUM.subs(m, i), i, m),
        m * BaggingSum(1 / sp.sqrt(j), j, m, 3),
        PowerSum(m, m - 1),
        PowerSum(m, m**2),
        PowerSum(m**2, m) / m,
        PowerSum(m, 300) / m,
        m * BinomialLimit(0, m, REAL),
        BinomialLimit(sp.floor(m / 10), m, REAL),
        HeldPower(3 * m + 3, 10**5) / HeldPower(3, 10**5) / m**10**5,
    ],
    ids=str,
)
def test_a_limit_in_the_size_is_the_value_far_out(expr):
    assert float(sp.limit(expr, m, oo)) == close(at(expr, m=10**16), 1e-6)


@pytest.mark.parametrize("size", [2, 3, 5, 6, 30])
def test_enough_draws_reach_every_point(size):
    d = sb.occupancy(size, draws=n)
    assert sp.limit(d.pmf(size), n, oo) == sp.limit(d.sf(size - 1), n, oo) == 1
    assert sp.limit(d.pmf(size - 1), n, oo) == 0
    assert sp.limit(d.pmf(size) * 2**n / n, n, oo) == oo
    assert d.pmf(size).subs(n, oo) is sp.nan
    # To first order, the draws all miss one set of points.
    assert sp.limit((1 - d.pmf(size)) * sp.Rational(size, size - 1) ** n, n, oo) == size
    assert sp.limit(d.pmf(2) * sp.Rational(size, 2) ** n, n, oo) == math.comb(size, 2)
    assert sp.limit(BaggingSum(1 / sp.sqrt(j), j, size, n), n, oo) == 1 / sp.sqrt(size)


def test_other_limits_that_are_proved():
    assert sp.limit(sp.log(Stirling2(n, 3)) / n, n, oo) == sp.log(3)
    assert sp.limit(PowerSum(m, n), n, oo) == 1
    assert sp.limit(BinomialLimit(3, 100, delta), delta, 0) == 1
    assert sp.limit(BaggingSum(j**-x, j, 5), x, oo) == sp.Rational(1, 5**5)
    assert sp.limit(parse("Sum(1/j^2, (j, 1, m))"), m, oo) == sp.pi**2 / 6
    assert sp.limit(parse("factorial(10^9)*log(m)/m"), m, oo) == 0
    mean = sp.limit(x * BaggingSum(1 / (j + x), j, m), x, oo)
    assert float(mean.subs(m, 10)) == close(1 - 0.9**10)


@pytest.mark.parametrize(
    ("expr", "variable", "end"),
    [
        (sb.occupancy(m, draws=n).pmf(m), n, oo),
        (sp.exp(-n) * Stirling2(n, k), n, oo),
        (BaggingSum(2**j, j, m) / sp.Rational(3, 2) ** m, m, oo),
        (BaggingSum(j**-x, j, m), m, oo),
        (BaggingSum(1 / (j - 1), j, m), m, oo),
        (BaggingSum(j - 2 * sp.floor(j / 2), j, m), m, oo),
        (BaggingSum(sp.Piecewise((1, j < 5), (2, True)), j, m), m, oo),
        (m * (sp.sqrt(m) * ROOT_SUM - sp.sqrt(1 - 1 / sp.E)), m, oo),
        (m * (PowerSum(m, m) - PowerSum(m, m - 1)), m, oo),
        (sp.exp(-m) * PowerSum(2**m, m), m, oo),
        (m * BinomialLimit(3, m, delta), m, oo),
        (parse("binomial(m, 10^9)/2^m"), m, oo),
        (parse("Sum(j^j, (j, 1, m))/2^m"), m, oo),
        # Each of these has another order at j = 1.
        (x * BaggingSum(1 / (sp.log(j) + x), j, m), x, 0),
        (BaggingSum(sp.sqrt(sp.log(j) + x), j, m), x, 0),
        (BaggingSum(x**j, j, m) / x, x, 0),
        (BaggingSum(j**-x, j, m), x, oo),
    ],
    ids=str,
)
def test_a_limit_that_is_not_proved_is_declined(expr, variable, end):
    with pytest.raises(UndecidedError, match="no limit or series") as caught:
        sp.limit(expr, variable, end)
    assert isinstance(caught.value, NotImplementedError)


def test_a_cancellation_that_sympy_misses_leaves_the_limit_unevaluated():
    expr = m * sp.log(PowerSum(m, m) * (1 - 1 / sp.E))
    assert sp.limit(expr, m, oo) == sp.Limit(expr, m, oo)


def test_series_at_infinity():
    found = sp.series(sb.occupancy(m, draws=5).pmf(4), m, oo, 3)
    assert found == 10 / m - 60 / m**2 + sp.O(m**-3, (m, oo))
    assert sp.series(PowerSum(m, 3), m, oo, 2) == m / 4 + half + 1 / (4 * m)
    far = sp.series(BaggingSum(1 / (j + x), j, m), x, oo, 4).removeO().subs({m: 200, x: 10**6})
    assert float(far) == close(bagged(lambda d: 1 / mpf(d + 10**6), 200), 1e-11)
    with pytest.raises(UndecidedError, match="floor"):
        sp.series(sp.floor(m / 2) / m, m, oo, 2)


def test_the_index_of_a_bagging_sum_is_bound():
    total = BaggingSum(x / sp.sqrt(j), j, m)
    assert total.subs(total.index, 3) == total.subs(sp.sqrt(total.index), 3) == total
    assert total.diff(total.index) == 0
    assert (total / x**2).subs(x, oo) is sp.nan
    inner = float(bagged(lambda d: d**-0.5, SIZE))
    assert float(total.subs(x, ROOT_SUM).subs(m, SIZE)) == close(inner**2)
    with pytest.raises(InputError, match="index"):
        total.subs(x, total.index)
    with pytest.raises(InputError, match="index"):
        total.xreplace({total.index: sp.S(3)})


@pytest.mark.parametrize("name", ["bagging", "bagging-draws", "nested"])
def test_a_bagging_sum_written_out(name):
    expr = CASES[name].expr
    for plain in (expr.rewrite(sp.Sum).subs(m, 6).doit(), sp.expand_func(expr.subs(m, 6))):
        assert not plain.has(Node)
        assert float(plain.subs(x, REAL)) == close(truth(name, 6))


def test_the_occupancy_law_neither_underflows_nor_cancels():
    d, ks = sb.occupancy(m), np.array([5, 95, 150, 151])
    row = [mpf(ways) / 150**150 for ways in [*law(150, 150), 0]]
    np.testing.assert_allclose(sp.lambdify((m, k), d.pmf(k))(150, ks), [float(row[e]) for e in ks])
    assert agrees(sp.lambdify((m, k), d.pmf(k), "mpmath")(150, 95), row[95])
    assert sp.lambdify((m, k), d.cdf(k))(150, 95) == close(sum(row[:96]))
    assert float(sp.N(d.sf(k), subs={m: 150, k: 95})) == close(sum(row[96:]))
    for vast in map(sb.occupancy, (10**15, 10**18)):
        for order in (2, 4):
            expected = vast.moment(order, central=True, exact=False)
            assert sp.lambdify((), vast.moment(order, central=True))() == close(expected)


def test_n_adds_every_term_of_a_sum_that_starts_with_tiny_ones():
    mean = sp.Sum(k / m * sb.occupancy(m).pmf(k), (k, 1, m))
    assert float(sp.N(mean, subs={m: 150})) == close(1 - (1 - 1 / 150) ** 150)
    defined = ROOT_SUM.rewrite(sp.Sum).subs(m, 150)
    assert float(sp.N(defined)) == close(bagged(lambda d: d**-0.5, 150))
    powers = PowerSum(m, 9 * m).rewrite(sp.Sum).subs(m, 150)
    assert float(sp.N(powers)) == close(truth("power-sum", 150))


def test_where_there_is_no_value_lambdify_warns():
    with pytest.warns(RuntimeWarning, match="no value"):
        _, found = points(BinomialLimit(3, SIZE, x), (x, 0, 1), n=3)
    np.testing.assert_allclose(found, [np.nan, float(clopper_pearson(3, SIZE, 0.5)), np.nan])


def test_functions_that_only_sympy_knows_may_stand_beside_a_node():
    expected = math.atan(SIZE) * bagged(lambda d: d**-0.5, SIZE) + 1
    assert sp.lambdify(m, sp.atan(m) * ROOT_SUM + 1)(SIZE) == close(expected)
    with pytest.raises(EvaluationError, match="cannot evaluate atan"):
        sp.lambdify(m, BaggingSum(sp.atan(j), j, m))


@pytest.mark.parametrize("modules", MODULES)
def test_an_unbound_gamma_is_not_eulers(modules):
    for expr in (2 * gamma(m), BaggingSum(gamma(j), j, m)):
        with pytest.raises(EvaluationError, match="gamma is not bound"):
            sp.lambdify(m, expr, modules)
    supplied = [{"gamma": lambda size: 1 / size}, modules or "numpy"]
    assert sp.lambdify(m, 2 * gamma(m), supplied)(4) == 0.5


def test_the_code_runs_in_another_process():
    code = sp.pycode(ROOT_SUM + 1)
    program = f"import symbound.numerics.lambdified; m = {SIZE}; print({code})"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert float(output) == close(1 + bagged(lambda d: d**-0.5, SIZE))


def test_other_expressions_get_sympys_usual_answers():
    total = sp.Sum(sp.sqrt(j) + sp.exp(sp.sqrt(j)), (j, 1, n))
    assert [value for _, value in sp.cse(total)[0]] == [sp.sqrt(j)]
    assert sp.pycode(2 * n + sp.gamma(n)) == "2*n + math.gamma(n)"


BASE = "stable({}, notion=uniform, of=prediction, perturbation=remove)"
ALGORITHMS = [
    f"bagging({BASE.format('1/m^0.75')}, T=m)",
    f"bagging({BASE.format('1/m^2')}, T=100)",
    f"subbagging({BASE.format('1/sqrt(m)')}, p=m/2, T=100)",
]


@pytest.fixture(scope="module", params=[*ALGORITHMS, "hold-out"])
def bounds(request):
    if request.param == "hold-out":
        return [sb.theorem("L05:binomial").subs(errors="m/10")]
    found = sb.derive(request.param, B=1, M=1, W=1)
    holding = {each.label for each in found.subs(m=20)}
    return [each for each in found if each.label in holding]


def test_whole_bounds_compute(bounds):
    sizes = np.array([20, 1000, 10**6])
    for bound in bounds:
        expected = [bound.subs(m=size).evaluate(**level(bound)) for size in sizes]
        for cse in (False, True):
            found = sp.lambdify((m, delta), bound.expr, cse=cse)(sizes * 1.0, 0.05)
            np.testing.assert_allclose(found, expected, rtol=1e-8, err_msg=bound.id)
        assert sp.lambdify((m, delta), bound.expr, "math")(20, 0.05) == close(expected[0])
        assert float(sp.N(bound.expr.subs(m, 20), subs={delta: sp.S.One / 20})) == close(
            expected[0]
        )


def level(bound):
    return {"delta": 0.05} if bound.expr.has(delta) else {}


def test_whole_bounds_have_the_right_limit_or_none(bounds):
    for bound in bounds:
        expr = bound.expr.subs(delta, REAL)
        if expr.has(sp.Max, BinomialLimit):  # whose leading term is the share of errors
            with pytest.raises(NotImplementedError):
                sp.limit(expr, m, oo)
        else:
            assert float(sp.limit(expr, m, oo)) == pytest.approx(at(expr, m=10**18), abs=1e-3)


def test_a_whole_bound_in_the_users_letters():
    with sb.Notation(m="n", delta="eta"):
        bound = sb.derive(f"bagging({BASE.format('1/n^0.75')}, T=n)", B=1, M=1)["BE02:thm12"]
        names = sorted(bound.expr.free_symbols, key=lambda each: bool(each.is_integer))
        value = bound.evaluate(n=100, eta=0.05)
        function = sp.lambdify(names, bound.expr)
        assert function(0.05, 100) == close(value)
        assert float(sp.nsolve(bound.expr.subs(names[1], 100) - value, 0.04, prec=15)) == close(
            0.05
        )
        with pytest.raises(EvaluationError, match=r"n = 2\.5"):
            function(0.05, 2.5)


def test_a_symbol_equal_to_ours_is_guarded_too():
    own = sp.Symbol.__xnew__(sp.Symbol, "m", integer=True, positive=True)
    with pytest.raises(NotImplementedError, match="floor"):
        sp.series(sp.floor(own / 2) / own, own, sp.oo, 2)


def test_nsolve_may_land_on_the_root():
    total = sb.bagging_sum("1/m^a", m=500)
    assert sp.nsolve(total.expr - sp.Rational(1, 500), total.symbols["a"], 0.9) == pytest.approx(1)
