"""Every formula of the catalogue, through the public calls, against mpmath."""

import math
import random
from functools import cache
from itertools import pairwise

import mpmath
import numpy as np
import pytest
import sympy as sp

import symbound as sb
from symbound.expressions import BaggingSum, BinomialLimit, HeldPower
from symbound.expressions.nodes import PowerSum
from symbound.symbols import STABILITIES, domain_of

RATES = ["3/m^0.75", "log(m + 1)/m", "1/sqrt(m)", "log(m)^2/m^0.3 + 2/m^2", "1/(m + 1)"]
DIGITS = 260  # the twelfth central moment at m = 1e18 cancels 110 of them
FUNCTIONS = {
    sp.Add: lambda *terms: mpmath.fsum(terms),
    sp.Mul: lambda *factors: mpmath.fprod(factors),
    sp.Pow: mpmath.power,
    HeldPower: mpmath.power,
    sp.Min: min,
    sp.Max: max,
    sp.floor: lambda x: mpmath.floor(x + mpmath.mpf("1e-200")),  # so that a tie stays put
    sp.ceiling: lambda x: mpmath.ceil(x - mpmath.mpf("1e-200")),
    PowerSum: lambda m, n: mpmath.fsum((1 - i / m) ** n for i in range(min(int(m), 200))),
}


def value(expr, point):
    if expr.is_Symbol:
        return mpmath.mpf(point[expr.name])
    if not expr.args:
        return expr._to_mpmath(mpmath.mp.prec, allow_ints=False)
    if isinstance(expr, BaggingSum):
        m, n = (int(value(each, point)) for each in (expr.size, expr.draws))
        return mean(lambda j: j * value(expr.rate, {**point, expr.index.name: j}), m, n) / m
    arguments = [value(each, point) for each in expr.args]
    if isinstance(expr, BinomialLimit):
        return binomial_limit(*arguments)
    return (FUNCTIONS.get(expr.func) or getattr(mpmath, expr.func.__name__))(*arguments)


def mean(function, m, n):
    """E[function(d)]: by the law, or for a million points and more by Taylor's polynomial."""
    if n <= 200:
        return mpmath.fsum(ways * function(k) for k, ways in counts(m, n).items()) / m**n
    unseen = [mpmath.ff(m, r) * (1 - mpmath.mpf(r) / m) ** n for r in range(13)]
    stirling = sp.functions.combinatorial.numbers.stirling
    raw = [sum(int(stirling(r, i)) * unseen[i] for i in range(r + 1)) for r in range(13)]
    # Differences on a grid of whole points stand in for the derivatives.
    centre, step = int(m - raw[1]), math.isqrt(n) // 4
    row, basis, total = [function(centre + i * step) for i in range(-6, 7)], [1], 0
    for order in range(13):
        total += row[0] * mpmath.fdot(basis, raw[: order + 1])
        row = [(b - a) / (step * (order + 1)) for a, b in pairwise(row)]
        offset = m - centre - (order - 6) * step
        basis = [offset * a - b for a, b in zip([*basis, 0], [0, *basis], strict=True)]
    return total


@cache
def counts(m, n):
    row = {0: 1}
    for _ in range(n):
        ks = range(1, min(max(row) + 1, m) + 1)
        row = {k: row.get(k, 0) * k + row.get(k - 1, 0) * (m - k + 1) for k in ks}
    return row


def binomial_limit(errors, n, delta):
    def tail(r):
        terms = (mpmath.binomial(n, i) * r**i * (1 - r) ** (n - i) for i in range(int(errors) + 1))
        return mpmath.fsum(terms)

    low, high = mpmath.mpf(0), mpmath.mpf(1)
    for _ in range(200):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(middle) >= delta else (low, middle)
    return low


def random_point(names, m, draw):
    """Values that meet the usual side conditions. Real ones are text, so that both sides agree."""
    part = draw.randint(1, max(math.isqrt(m) - 1, 1))
    point = {name: f"{10 ** draw.uniform(-2, 2):.3g}" for name in sorted(names)}
    point |= {name: draw.randint(1, 1000) for name in sorted(names) if domain_of(name).integer}
    point |= {
        "m": m,
        "p": part,
        "k": part | 1 if part | 1 < m else 1,
        "T": m * draw.randint(1, 3),
        "overlap": 1,
        "errors": min(m, draw.randint(0, 3)),
        "draws": draw.choice([m, 2 * m, max(m // 2, 1)]) if m > 200 else draw.randint(1, 200),
        "delta": draw.choice(["0.05", "1e-300", f"1e-{draw.randint(1, 299)}"]),
        "failure": draw.choice(["0", "1e-30", "0.5"]),
        "epsilon": f"{draw.uniform(0.1, 9) / math.sqrt(m):.3g}",
        "step": "0.001",
        "mu": "0.01",
        "P": "0.632",
    }
    return {name: point[name] for name in names}


@pytest.mark.parametrize("theorem", list(sb.catalogue), ids=lambda theorem: theorem.id)
def test_enclose_evaluate_and_lambdify_agree_with_mpmath(theorem):
    draw = random.Random(theorem.id)
    rates = {name: draw.choice(RATES[1:]) for name in sorted(theorem.names & set(STABILITIES))}
    if theorem.expr.has(BaggingSum) or theorem.id.endswith("simple"):
        rates = dict.fromkeys(rates, draw.choice(RATES))
    if any(each.up_to is not None for each in theorem.assumptions):
        rates = dict.fromkeys(rates, draw.choice(RATES[:3]))  # m times these never falls
    formula = theorem.subs(rates)
    names = sorted(formula.names - set(rates) - {"m"} | formula.free_names)
    function = formula.lambdify(names)
    sizes = [1, 2, draw.randint(3, 200), int(10 ** draw.uniform(6, 18)), 10**18 - 1, 10**18]
    for m in sizes:
        point = random_point(names, m, draw)
        try:
            low, high = formula.enclose(point)
        except sb.AssumptionError:
            assert m <= 2
            continue
        with mpmath.workdps(DIGITS):
            truth = value(formula.expr, point)
            slack = abs(truth) * mpmath.mpf("1e-30")
            assert low - slack <= truth <= high + slack, point
        if not 1e-300 <= abs(truth) <= 1e300:
            continue
        assert high - low <= 1e-12 * abs(truth), point
        assert formula.evaluate(point) == (low if formula.status == "lower" else high), point
        arguments = [x if isinstance(x, int) else float(x) for x in map(point.get, names)]
        assert function(*arguments) == pytest.approx(float(truth), rel=1e-10, abs=0), point
    # Enough points for the route that runs without an error bound.
    if not formula.expr.has(BaggingSum) and 1e-300 <= abs(truth) <= 1e300:
        found = function(*(np.full(5000, each) for each in arguments))
        assert np.abs(found / float(truth) - 1).max() <= 1e-10, point


@pytest.mark.parametrize(("rate", "m"), [("m^-60.5", 2900), ("1/sqrt(m) + (700/m)^60", 2900)])
def test_a_steep_power_has_a_narrow_enclosure(rate, m):
    term = sb.Formula(rate).expr
    low, high = sb.bagging_sum(rate).enclose(m=m)
    # The law by its recurrence. Its terms are positive, so floats keep twelve digits.
    law, ks = np.eye(1, m + 1)[0], np.arange(m + 1)
    for _ in range(m):
        law = (law * ks + np.roll(law * (m - ks), 1)) / m
    truth = mpmath.fsum(law[k] * k * value(term, {"m": k}) for k in range(1, m + 1)) / m
    assert low == pytest.approx(float(truth), rel=1e-11, abs=0)
    assert high - low <= 1e-12 * low


def test_the_exact_law_can_be_a_formula():
    law = sb.occupancy("m")
    expected = [counts(40, 40)[k] / 40**40 for k in (1, 25, 40)]
    chance = sb.Formula(law.pmf("k"))
    assert chance.lambdify("m", "k")(40, [1, 25, 40, 41]) == pytest.approx(
        [*expected, 0], rel=1e-10, abs=0
    )
    assert chance.evaluate(m=40, k=25) == pytest.approx(expected[1], rel=1e-15)

    moment = sb.Formula(sb.occupancy(10**18).moment(8, central=True))
    variance = 10**18 * (math.e - 2) / math.e**2
    assert moment.evaluate() == pytest.approx(105 * variance**4, rel=1e-12)
