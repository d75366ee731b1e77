import itertools
import pickle
import random

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound.analysis.asymptotics.rates import rate, rate_of
from symbound.errors import AssumptionError, EvaluationError, InputError, UndecidedError
from symbound.expressions import BaggingSum, BinomialLimit, substitute
from symbound.numerics import evaluate_digits
from symbound.symbols import B, M, T, W, delta, epsilon, m, symbol

a, b, c, q, s = map(symbol, "abcqs")
j, k = sp.symbols("j k", cls=sp.Dummy, integer=True, positive=True)
half = sp.S.Half
log, sqrt, exp, floor = sp.log, sp.sqrt, sp.exp, sp.floor
QUARTERS = [sp.Rational(n, 4) for n in range(1, 7)]


def theorem_6(beta, delta=delta):
    return 2 * beta + (4 * m * beta + M) * sqrt(log(1 / delta) / (2 * m))


def theorem_9(beta):
    return sqrt((2 * M**2 + 12 * M * m * beta) / (m * delta))


def theorem_17(p, members):
    share = c * p ** (1 - s) / m
    spread = (M + 4 * B * m * share) / sqrt(2 * m) + sqrt(2) * B * W / sqrt(members)
    return 2 * B * share + spread * sqrt(log(2 / delta))


def same_condition(one, other):
    names = sorted(one.free_symbols | other.free_symbols, key=str)
    points = (
        dict(zip(names, x, strict=True)) for x in itertools.product(QUARTERS, repeat=len(names))
    )
    return all(bool(one.xreplace(point)) == bool(other.xreplace(point)) for point in points)


def test_theorem_6_converges_past_one_half():
    found = rate_of(theorem_6(m**-a), m)
    assert found.order == m ** -sp.Min(half, a - half)
    assert found.converges == (a > half)
    assert found.conditions == sp.true


def test_theorem_17_has_three_competing_terms():
    p = floor(m**a)
    found = rate_of(theorem_17(p, floor(m**b)), m, [p <= m])
    assert found.order == m ** -sp.Min(half, half - a * (1 - s), b / 2)
    assert found.converges == (a * (1 - s) < half)
    assert found.conditions == (a <= 1)


def test_root_m_members_give_a_fourth_root_at_best():
    found = rate_of(theorem_17(floor(m**a), floor(sqrt(m))), m)
    assert found.order == m ** -sp.Min(half / 2, half - a * (1 - s))


@pytest.mark.parametrize(
    ("expr", "order", "converges"),
    [
        (theorem_9(B * BaggingSum(log(j) / j, j, m)), sqrt(log(m) / m), True),
        (theorem_17(10, T), 1, False),
        (theorem_6(c / m, 1 / m), sqrt(log(m) / m), True),
        (theorem_6(c / m, exp(-(m**a))), m ** (a / 2 - half), a < 1),
        (m ** (half - a) * log(m), m ** (half - a) * log(m), a > half),
        (m ** (half - a) / log(m), m ** (half - a) / log(m), a >= half),
        (m ** (a - 1) / log(log(m)), m ** (a - 1) / log(log(m)), a <= 1),
        (
            m ** (1 - a) * log(m) ** (b - 1),
            m ** (1 - a) * log(m) ** (b - 1),
            (a > 1) | (a >= 1) & (b < 1),
        ),
        (m**-a + m ** (-a - b) + m ** (-2 * a), m**-a, True),
        (m**a + m**b, m ** sp.Max(a, b), False),
        (m**-a + log(m) / m, sp.Max(m**-a, log(m) / m), True),
        (sp.Min(m**-a, c / m), m ** -sp.Max(a, 1), True),
        (1 / (m**a + m**b), m ** -sp.Max(a, b), True),
        (sp.Min(c / m, 1 / m), 1 / m, True),
        (sp.tanh(m ** (a - 1)), m ** -sp.Max(0, 1 - a), a < 1),
        (1 - (1 - 1 / m) ** floor(m**a), m ** -sp.Max(0, 1 - a), a < 1),
        ((1 - 1 / m) ** (2 * m) - (1 - 2 / m) ** m, 1 / m, True),
        (sqrt(m + 1) - sqrt(m), 1 / sqrt(m), True),
        (m ** (1 / q) * sqrt(q / m), m ** (1 / q - half), q > 2),
        (m ** (s * c / (s * c + 1)) / (m - 1), None, True),
        (m**2 * exp(-m), m**2 * exp(-m), True),
        (m**2 * exp(-m) + m**-a, m**-a, True),
        (exp(-(m**a)) * exp(m), exp(m - m**a), a > 1),
        (2 * exp(-m * epsilon**2 / (M + 1 / m) ** 2), exp(-m * epsilon**2 / M**2), True),
        (exp(-c * log(m + 1)) * m, m ** (1 - c), c > 1),
        (2 ** sp.ceiling(log(m, 2)), m, False),
        (BaggingSum(j**-s, j, m), m**-s, True),
        (BaggingSum(j**-s, j, m, floor(sqrt(m))), m ** (-s / 2 - half), True),
        (BaggingSum(j**-s, j, floor(m**a)), m ** (-a * s), True),
        (BaggingSum(m**-a * j**-s, j, T), m**-a, True),
        (BaggingSum(BaggingSum(log(k) / k, k, j), j, m), log(m) / m, True),
        (BinomialLimit(3, m, delta), 1 / m, True),
        (BinomialLimit(0, m, 1 / m), log(m) / m, True),
        (BinomialLimit(floor(m / 5), m, half / 10) - floor(m / 5) / m, 1 / sqrt(m), True),
        (sp.Max(0, 5 - m), 0, True),
        (sp.Abs(exp(c) - 1) * sqrt(1 - delta) + 2 * (exp(c) - 1) * m / (m + 1), 1, False),
        ((1 - (1 - 1 / m) ** m) / (c * m) + 1 / m, 1 / m, True),
    ],
)
def test_orders_worked_by_hand(expr, order, converges):
    found = rate_of(expr, m)
    assert order is None or found.order == order
    assert same_condition(found.converges, sp.S(converges))


def test_an_order_that_jumps_comes_in_pieces():
    found = rate_of((c - 1) / m + 1 / m**2, m)
    assert [found.order.subs(c, value) for value in (half, 1, 2)] == [1 / m, m**-2, 1 / m]
    assert found.converges == sp.true


def test_assumptions_narrow_the_exponents():
    p = floor(m**a)
    found = rate_of(p / (m - p), m, [p <= m - 1])
    assert (found.order, found.converges, found.conditions) == (m ** (a - 1), sp.true, a < 1)
    assert rate_of(sqrt(m - m**a), m).conditions == (a <= 1)


def test_a_hold_out_bound_is_rated_for_the_usual_confidence():
    found = sb.theorem("L05:binomial").rate()
    assert (found.order, found.conditions) == (1 / m, (delta < half) & (symbol("errors") > 0))


def test_a_constant_that_may_be_zero_is_said_to_be_positive():
    bound = sb.theorem("EEP05:thm15-emp").subs(beta="c/m")
    assert (bound.rate().converges, bound.rate().conditions) == (sp.false, symbol("rho") > 0)
    assert (bound.rate(rho=0).converges, bound.rate(rho=0).conditions) == (sp.true, sp.true)


def test_an_assumption_that_fails_for_large_m_is_an_error():
    with pytest.raises(AssumptionError, match="fails for all large m"):
        rate_of(1 / m, m, [sp.Le(floor(m ** (1 + a)), m)])


def test_an_assumption_that_cannot_be_decided_is_left_open():
    assert rate_of(1 / m, m, [sp.Eq(floor(m / 2), m / 2)]).order == 1 / m


@pytest.mark.parametrize(
    "expr", [m - 2 * floor(m / 2), BaggingSum(exp(-j), j, m), exp(-(floor(sqrt(m)) ** 2))]
)
def test_no_order_is_guessed(expr):
    with pytest.raises(UndecidedError, match="cannot find the order as m grows"):
        rate_of(expr, m)


def test_a_formula_with_no_value_has_no_rate():
    with pytest.raises(EvaluationError, match="no value for large m"):
        rate_of(log(10 - m), m)


def random_formula(rng, depth):
    """A formula that is positive for large m."""
    if depth == 0:
        power = rng.choice([a, -a, b - 1, a * (1 - s) - half, -half, 1 - s, -b / 2, 0, -1])
        return rng.choice([1, 2, c]) * m**power * rng.choice([1, 1, 1, log(m), 1 / log(m)])
    x, y = (random_formula(rng, rng.randrange(depth)) for _ in range(2))
    forms = [
        lambda: x + y,
        lambda: x * y,
        lambda: x / y,
        lambda: sp.Min(x, y, evaluate=False),
        lambda: sp.Max(x, y, evaluate=False),
        lambda: x / (x + y),
        lambda: (sqrt(m + m**b) - sqrt(m)) * x,
        lambda: sqrt(x + y),
        lambda: sp.tanh(x) * y,
        lambda: (1 - exp(-x)) * y,
        lambda: (1 - (1 - 1 / m) ** sp.ceiling(m**a)) * y,
        lambda: log(1 + x),
        lambda: floor(m**b) * x,
    ]
    return rng.choice(forms)()


def growth(expr, values, digits):
    """How much the logarithm changes from m = 1e60 to m = 1e600."""
    # mpmath would raise to a huge integer by squaring, and work out exp(-1e1000) in full.
    expr = expr.replace(
        lambda x: x.is_Pow and x.exp.has(m), lambda x: sp.Function("exp")(x.exp * log(x.base))
    )
    shortcuts = {
        "exp": lambda x: mpmath.exp(x) if x > -1e5 else 0,
        "tanh": lambda x: mpmath.tanh(x) if x < 1e5 else 1,
    }
    function = sp.lambdify(m, expr.xreplace(values), [shortcuts, "mpmath"])
    with mpmath.workdps(digits):
        near, far = (mpmath.log(abs(function(mpmath.mpf(10) ** n))) for n in (60, 600))
    return float(far - near)


@pytest.mark.parametrize("seed", range(16))
def test_rates_agree_with_slopes_at_huge_sizes(seed):
    rng = random.Random(seed)
    expr = random_formula(rng, 2)
    found = rate_of(expr, m)
    for _ in range(3):
        values = {name: rng.choice(QUARTERS[:5]) for name in (a, b, c, s)}
        assert found.conditions.xreplace(values)
        measured = growth(expr, values, 2400)
        # Over this range, a stray factor sqrt(log(m)) would show as 1.15.
        assert measured == pytest.approx(growth(found.order, values, 30), abs=0.3)
        assert bool(found.converges.xreplace(values)) == (measured < -0.3)


def test_text_and_bindings():
    found = rate("2*beta(m) + (4*m*beta(m) + M)/sqrt(2*m)", beta="m^-a", at={"M": 1})
    assert found.converges == (a > half)
    assert rate("1/sqrt(T) + 1/m", "T", m="T^2").order == 1 / sqrt(T)
    assert rate("0.1").order == 1


def test_integer_parameters_bring_their_domains():
    assert rate("p/m", p="m^a").conditions == (a <= 1)
    with pytest.raises(AssumptionError):
        rate("p/m", p="m^2")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"formula": "beta(m)"}, EvaluationError, "beta is not bound"),
        ({"formula": "1/m", "m": 100}, InputError, "cannot be given a value"),
        ({"formula": "lam/m", "variable": "lamb"}, InputError, "Did you mean lam"),
        ({"formula": "delta/m", "variable": "delta"}, InputError, "cannot grow"),
    ],
)
def test_bad_requests_name_their_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        rate(**arguments)


def test_a_rate_prints_and_pickles():
    found = rate_of(theorem_6(m**-a), m, [floor(m**a) <= m**2], "approximate")
    assert pickle.loads(pickle.dumps(found)) == found
    for words in ("tends to 0 exactly when a > 1/2", "assuming a <= 2", "approximate"):
        assert words in str(found)
    assert r"assuming } a \le" in found._repr_latex_()
    assert str(rate("1 + 1/m")) == "order 1; does not tend to 0"


def uniformly_stable(rate, perturbation="remove"):
    return sb.stable(rate, notion="uniform", of="prediction", perturbation=perturbation)


@pytest.mark.parametrize(
    "describe",
    [
        lambda: sb.subbagging(uniformly_stable("c*m^-s"), p="m^a", T="m^b"),
        lambda: sb.bagging(uniformly_stable("log(m + 1)/m"), T="m"),
        lambda: sb.disjoint_bagging(uniformly_stable("c*m^-s", "replace"), p="m^a"),
        lambda: sb.subbagging(sb.arbitrary(width=1), p="m/2", T="m"),
        lambda: sb.tikhonov(lam="m^-a", objective="mean"),
        lambda: sb.private(),
    ],
)
def test_every_derived_bound_falls_at_its_rate(describe):
    given = {"a": "3/4", "b": "1/2", "s": "1/2", "delta": "1/20"}
    bounds = list(sb.derive(describe()))
    assert bounds
    for bound in bounds:
        found = bound.rate()
        values = {name: given.get(name, "2") for name in bound.free_names - {"m"}}
        exact = {symbol(name): sp.Rational(value) for name, value in values.items()}
        near, far = (
            evaluate_digits(substitute(bound.expr, exact | {m: sp.Integer(10) ** n}), 15)
            for n in (60, 240)
        )
        measured = float(mpmath.log(far / near))
        order = sp.lambdify(m, found.order.xreplace(exact), "mpmath")
        claimed = mpmath.log(order(mpmath.mpf(10) ** 240) / order(mpmath.mpf(10) ** 60))
        assert measured == pytest.approx(float(claimed), abs=0.1), bound.theorems[-1].id
        assert bool(found.converges.xreplace(exact)) == (measured < -0.3)
