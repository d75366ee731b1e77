import random

import mpmath
import pytest
import sympy as sp

from symbound.analysis.asymptotics.cases import Case, as_condition, cover, explore
from symbound.analysis.asymptotics.orders import limit
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import BaggingSum, BinomialLimit
from symbound.expressions.nodes import PowerSum
from symbound.symbols import M, T, beta, delta, m, p, symbol

a, b, c, s = map(symbol, "abcs")
j, k = sp.symbols("j k", cls=sp.Dummy, integer=True, positive=True)
half = sp.S.Half
VALUES = {a: sp.Rational(2, 3), c: sp.Rational(7, 4), M: 1, T: 100, p: 5, delta: sp.Rational(1, 20)}


@pytest.mark.parametrize(
    "expr",
    [
        m / (m - 1),
        1 - (1 - 1 / m) ** m,
        m * (1 - (1 - 1 / m) ** p),
        sp.sqrt(m) * (sp.sqrt(m + 1) - sp.sqrt(m)),
        m * (sp.exp(c / m) - 1),
        m**3 * (sp.exp(1 / m) - 1 - 1 / m - 1 / (2 * m**2)),
        m * ((1 - 1 / m) ** (2 * m) - (1 - 2 / m) ** m),
        m * (1 - (1 - 1 / m) ** m) - m * (1 - sp.exp(-1)),
        sp.floor(m / 3) / (m - sp.floor(m / 3)),
        sp.floor(m**a) / m**a,
        sp.floor(2 - 1 / m),
        sp.floor(c + 1 / m),
        sp.ceiling(c + 1 / m),
        sp.ceiling(2 + 1 / m),
        m * sp.tanh(c / m),
        sp.tanh(1 - m),
        sp.Min(M, c + 1 / m),
        sp.Max(1 / m, c - sp.log(m) / m),
        sp.Abs(1 / m - c),
        sp.Piecewise((7, m <= 2), (m / (m - 2), True)),
        sp.Piecewise((7, sp.log(m) < sp.sqrt(m)), (1, True)),
        m**2 * sp.exp(-m),
        m ** (1 / sp.log(m)),
        m * (sp.log(m + c) - sp.log(m)),
        m * sp.log(m) * (sp.log(sp.log(m + 1)) - sp.log(sp.log(m))),
        (M / sp.sqrt(m) + sp.sqrt(2 / T)) * sp.sqrt(sp.log(2 / delta)),
        sp.sqrt(m**2 + c * m) - m,
    ],
    ids=str,
)
def test_a_finite_limit_is_the_value_far_out(expr):
    with mpmath.workdps(400):
        far = sp.lambdify(m, expr.xreplace(VALUES), "mpmath")(mpmath.mpf(10) ** 60)
    assert float(limit(expr, m).subs(VALUES)) == pytest.approx(float(far), abs=1e-15)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (m - sp.log(m) ** c, sp.oo),
        (m**a - sp.exp(sp.log(m) ** 2), -sp.oo),
        (sp.log(sp.log(m)) * sp.log(delta), -sp.oo),
        (m**c * sp.exp(-sp.floor(m**a)), 0),
        (m**c * sp.exp(-m + sp.floor(sp.sqrt(m)) ** 2 / 2), 0),
        (sp.ceiling(sp.log(m, 2)) / sp.log(m), 1 / sp.log(2)),
        (BinomialLimit(sp.floor(m / 10), m, delta), sp.Rational(1, 10)),
        (BinomialLimit(3, m, delta), 0),
        (c, c),
    ],
    ids=str,
)
def test_limits_that_come_slowly_or_never(expr, expected):
    assert limit(expr, m) == expected


def test_any_symbol_can_grow():
    x = sp.Symbol("x")
    assert limit(1 / m + T / (2 * T + 1), T) == 1 / m + half
    assert limit((1 + c / x) ** x, x) == sp.exp(c)


def distinct_law(size, draws):
    """P[d = j] for each j, one draw at a time."""
    law = [1.0]
    for _ in range(draws):
        stay = [chance * d / size for d, chance in enumerate(law)]
        move = [chance * (1 - d / size) for d, chance in enumerate(law)]
        law = [x + y for x, y in zip([*stay, 0], [0, *move], strict=True)][: size + 1]
    return law


@pytest.mark.parametrize(
    ("rate", "size", "draws", "scaling"),
    [
        (1 / sp.sqrt(j), m, m, sp.sqrt(m)),
        (j**-2 + sp.exp(-j), m, 2 * m, m**2),
        (1 / (j + m), m, sp.floor(m / 2), m),
        (1 / sp.sqrt(j), m, 4, m),
        (1 / sp.sqrt(j), 4, m, 1),
        (1 / sp.sqrt(j), sp.floor(m / 20), m, sp.sqrt(m)),
        (sp.Min(1, 3 / j) * sp.log(m), m, m, m / sp.log(m)),
    ],
)
def test_a_bagging_sum_tends_where_its_terms_add_up_to(rate, size, draws, scaling):
    at = 600
    n, picks, factor = (sp.S(each).subs(m, at) for each in (size, draws, scaling))
    term = sp.lambdify(j, j * rate.subs(m, at), "math")
    law = distinct_law(int(n), int(picks))
    total = sum(term(d) * chance for d, chance in enumerate(law) if d) / n * factor
    found = limit(scaling * BaggingSum(rate, j, size, draws), m)
    assert float(found) == pytest.approx(float(total), rel=0.01)


def test_nested_sums_apply_the_share_of_distinct_points_twice():
    inner = BaggingSum(1 / sp.sqrt(k), k, j)
    assert limit(sp.sqrt(m) * BaggingSum(inner, j, m), m) == 1 - sp.exp(-1)


@pytest.mark.parametrize(
    ("exponent", "scaling"), [(m - 1, 1), (sp.floor(m / 3), 1), (sp.S(4), 1 / m), (m**2, 1)]
)
def test_a_power_sum_tends_where_its_terms_add_up_to(exponent, scaling):
    at = 5000
    n = int(exponent.subs(m, at))
    total = sum((i / at) ** n for i in range(1, at + 1)) * sp.S(scaling).subs(m, at)
    found = limit(scaling * PowerSum(m, exponent), m)
    assert float(found) == pytest.approx(float(total), rel=0.002)


@pytest.mark.parametrize(
    "expr",
    [
        m ** (a - 1),
        m / 2 - sp.floor(m / 2),
        sp.exp(sp.floor(m / 2) - m / 2),
        2 ** sp.ceiling(sp.log(m, 2)) / m,
        sp.sin(m),
        (-1) ** m,
        sp.sqrt(1 - m),
        m * BinomialLimit(3, m, delta),
        m * (sp.sin(1) ** 2 + sp.cos(1) ** 2 - 1),
    ],
    ids=str,
)
def test_no_limit_is_guessed(expr):
    with pytest.raises(UndecidedError, match="cannot find the limit as m grows"):
        limit(expr, m)


@pytest.mark.parametrize(
    "rate",
    [
        sp.exp(-j),
        2**-j,
        1 - sp.tanh(j),
        sp.Piecewise((1, j < 5), (0, True)),
        sp.Piecewise((m, j < 5), (0, True)),
        1 / j + sp.exp(m**2) * sp.Piecewise((1, j < 5), (0, True)),
    ],
    ids=str,
)
def test_a_sum_that_rare_bags_dominate_is_refused(rate):
    with pytest.raises(UndecidedError):
        limit(BaggingSum(rate, j, m), m)


def test_an_unbound_stability_is_named():
    with pytest.raises(EvaluationError, match="beta is not bound"):
        limit(1 / m + beta(m - 1), m)


@pytest.mark.parametrize("seed", range(12))
def test_cases_and_their_description_agree_with_every_point(seed):
    rng = random.Random(seed)
    choices = [
        a - 1,
        s - half,
        a * (1 - s) - half,
        a - b,
        2 * a * s - b,
        a + b - 1,
        1 / (1 + s) - a,
    ]
    asked = rng.sample(choices, 3)

    def verdict(sign):
        return sign(asked[0]) < 0 or (sign(asked[1]) >= 0 and sign(asked[2]) != 0)

    cases = explore(lambda case: verdict(case.sign), [Case()])
    condition = as_condition(cover(*([x for x, v in cases if v == side] for side in (True, False))))
    for _ in range(60):
        point = {name: sp.Rational(rng.randint(1, 6), 4) for name in (a, b, s)}
        assert bool(condition.xreplace(point)) == bool(verdict(lambda x, at=point: x.xreplace(at)))
