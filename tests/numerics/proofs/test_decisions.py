import subprocess
import sys
from itertools import pairwise

import pytest
import sympy as sp
from sympy import floor, log, sqrt

from symbound.expressions import BaggingSum, BinomialLimit
from symbound.numerics import decide, decide_throughout, monotonicity
from symbound.symbols import B, M, Q, T, W, beta, delta, gamma, is_integer, k, m, p, rho, symbol

c = symbol("c")
j = sp.Dummy("j", integer=True, positive=True)
S = BaggingSum(gamma(j), j, m)


def ge(a, b):
    return sp.Ge(a, b, evaluate=False)


def gt(a, b):
    return sp.Gt(a, b, evaluate=False)


@pytest.mark.parametrize(
    ("condition", "size", "verdict"),
    [
        (ge(sp.Rational(1, 10), 1 / m), 10, True),
        (gt(sp.Rational(1, 10), 1 / m), 10, False),
        (ge(sqrt(2 * m), 2 * sqrt(3)), 6, True),
        (gt(sqrt(2 * m), 2 * sqrt(3)), 6, False),
        (gt(log(m), 10 * log(2)), 1024, False),
        (gt(1, 1 - sp.exp(-m)), 10**9, True),
        (gt(1 / sp.E, (1 - 1 / m) ** m), 10**18, True),
        (gt(1 / (m - 1), 0), 1, False),
        (ge(sqrt(1 - log(m)), 0), 3, False),
        (is_integer(m / 3), 10, False),
        (is_integer(log(m, 2)), 8, True),
        (sp.Or(gt(1 / (m - 1), 0), ge(1, m), evaluate=False), 1, True),
        (ge(sp.sin(m) ** 2 + sp.cos(m) ** 2, 1), 1, None),
        (ge(beta(m), 0), 5, True),
        (ge(c / (m - 1), 0), 1, False),
        (ge(m, p), 5, None),
    ],
)
def test_at_a_point(condition, size, verdict):
    assert decide(condition, {m: sp.Integer(size)}) is verdict


@pytest.mark.parametrize(
    ("condition", "given", "verdict"),
    [
        (ge(m, floor(m / 2)), [], True),
        (ge(m, floor(sqrt(m))), [], True),
        (ge(m, sp.ceiling(m / 2)), [], True),
        (ge(m, m + 1), [], False),
        (gt(log(1 / delta), 0), [], True),
        (gt((1 - delta) / delta, 0), [], True),
        (ge(c * log(m) / m, 0), [], True),
        (gt(c * log(m) / m, 0), [], None),
        (ge(1 - (1 - 1 / m) ** m, 0), [], True),
        (gt(1, delta / Q), [], True),
        (gt(m, log(m)), [], True),
        (ge(m, sp.Min(m, p)), [], True),
        (ge(S, 0), [], True),
        (gt(S, 0), [], None),
        (ge(m, p), [], None),
        (ge(floor(m / p), 1), [ge(m, p)], True),
        (ge(floor(m / 2), 1), [], None),
        (ge(floor(m / 2), 1), [ge(m, 2)], True),
        (ge(m, 2), [ge(floor(m / 2), 1)], True),
        (ge(c / (m - 1), c / m), [], None),
        (ge(c / (m - 1), c / m), [gt(m, 1)], True),
        (ge(c / sqrt(m - 1), c / sqrt(m)), [ge(m, 2)], True),
        (ge(1 / (m - 1) + 1, 1 / (m - 1)), [], None),
        (ge(beta(m - 1), beta(m)), [], None),
        (is_integer(floor(m / 2) * k + 1), [], True),
        (is_integer(m / 2), [], None),
        (is_integer(delta), [], False),
        (sp.Ne(m, delta), [], True),
        *[
            (ge(x * m / (m - 1), x), [ge(m, 2)], True)
            for x in (c + 1 / sqrt(m), m**-c, c / m ** sp.Rational(3, 4), S, B * S + beta(m))
        ],
    ],
)
def test_for_all_values(condition, given, verdict):
    assert decide(condition, given=given) is verdict


def test_no_sample_contradicts_a_verdict(formulas):
    decided = 0
    for _ in range(300):
        left, right = formulas.draw(2), formulas.random.choice([sp.S.Zero, formulas.draw(1)])
        relation = formulas.random.choice([ge, gt])
        premise = formulas.random.choice([sp.S.One, m - 2, c - m, formulas.draw(1)])
        verdict = decide(relation(left, right), given=[ge(premise, 0)])
        decided += verdict is not None
        for point in (formulas.point() for _ in range(0 if verdict is None else 12)):
            slack, a, b = (formulas.value(x, point) for x in (premise, left, right))
            if ... in (slack, a, b) or slack is None or slack < 0:
                continue
            if None in (a, b):
                assert verdict is False, (left, right, premise, point)
            elif a == b or abs(a - b) > 1e-80:
                assert verdict == (a >= b if relation is ge else a > b), (
                    left,
                    right,
                    premise,
                    point,
                )
    assert decided > 60


@pytest.mark.parametrize(
    ("condition", "last", "verdict"),
    [
        (gt(j, 2 * log(j)), 10**18, True),
        (gt(j, 3 * log(j)), 10**18, False),
        (gt((j - 10**9) ** 2, 0), 10**18, False),
        (gt((j - 10**9) ** 2, 0), 10**9 - 1, True),
        (gt(1 / (j - 77) ** 2, 0), 10**6, False),
        (ge(j, floor(j / 2)), m, True),
        (ge(m, j), m, True),
        (gt(j, k), m, False),
        (ge(c, j), m, None),
        (gt(j, 5), 0, True),
        (gt(3, j), 2, True),
        (ge(m ** sp.Rational(1, 3), j ** sp.Rational(1, 3)), m, True),
        (ge((j + 1) / (j + 4), j / (j + 3)), m, True),
        (ge(1 / m, 1 / j), m, None),
        (ge(-1 / (m - 1), -1 / (j - 1)), m, False),
        (ge((j + 1) / floor(sqrt(j + 1)), j / floor(sqrt(j))), 10**18, False),
    ],
)
def test_throughout(condition, last, verdict):
    assert decide_throughout(condition, j, last) is verdict


@pytest.mark.parametrize(
    "bound",
    [
        sqrt((M**2 + 6 * M * m * beta(m)) / (2 * m * delta)),
        sqrt((2 * M**2 + 12 * M * B * m * S) / (m * delta)),
        2 * beta(m) + (4 * m * beta(m) + M) * sqrt(log(1 / delta) / (2 * m)),
        beta(m)
        + ((M + 2 * m * beta(m - 1) + 2 * m * beta(m)) / sqrt(2 * m) + sqrt(2 * T) * rho)
        * sqrt(log(2 / delta)),
        B * S
        + ((M + 4 * B * m**2 * S / (m - 1)) / sqrt(2 * m) + sqrt(2 * T) * sp.Min(M, B * W / T))
        * sqrt(log(2 / delta)),
        2 * B * p * gamma(p) / m
        + sqrt(((M + 4 * B * p * gamma(p)) ** 2 / m + W**2) * log(1 / delta)),
        B * gamma(p) / floor(m / p) + M * BinomialLimit(k, m, delta),
    ],
)
def test_bounds_rise_with_their_constants_and_fall_with_delta(bound):
    for atom in (M, B, W, rho, beta(m), beta(m - 1), gamma(p), gamma(S.index), beta, gamma):
        assert monotonicity(bound, atom) == int(bound.has(atom))
    assert monotonicity(bound, delta) == -1


@pytest.mark.parametrize(
    ("expr", "atom", "given", "direction"),
    [
        (m / (m + 1), m, [], 1),
        (log(m) / m, m, [], None),
        (log(m) / m, m, [ge(m, 3)], -1),
        (p / T + (1 - 1 / T) * p**2 / m, T, [], None),
        (1 / (c - 2), c, [], None),
        (c**3 - 6 * c**2 + 9 * c, c, [ge((c - 2) ** 2, 1)], None),
        (sp.Max(1, floor(1 / c)), c, [], -1),
        (sp.Piecewise((c, c < 1), (c - 5, True)), c, [], None),
        (S, m, [], None),
        (beta(m), m, [], None),
        (sp.exp(-2 * m / (M + beta(m)) ** 2), beta(m), [], 1),
    ],
)
def test_directions(expr, atom, given, direction):
    assert monotonicity(expr, atom, given) == direction


def test_no_samples_contradict_a_direction(formulas):
    grids = {m: "1 2 3 4 10 1000", c: "0.01 0.5 1 1.5 2 3 90", rho: "0 0.3 1 2 2.5 40"}
    proved = 0
    for _ in range(200):
        expr, atom = formulas.draw(3), formulas.random.choice(list(grids))
        direction = monotonicity(expr, atom)
        proved += bool(direction)
        for point in (formulas.point() for _ in range(3 if direction else 0)):
            values = [
                formulas.value(expr, {**point, atom: sp.Rational(x)}) for x in grids[atom].split()
            ]
            for a, b in pairwise(x for x in values if x not in (None, ...)):
                assert direction * (b - a) > -1e-80, (expr, atom, point)
    assert proved > 30


def test_exact_decisions_load_neither_numpy_nor_the_ball_arithmetic():
    script = (
        "import sys, sympy as sp\n"
        "from symbound.numerics import decide\n"
        "from symbound.symbols import m\n"
        "assert decide(sp.floor(m / 2) <= m) and decide(m / 3 < 4, {m: sp.Integer(9)})\n"
        "assert not {'numpy', 'symbound.numerics.arithmetic.balls'} & set(sys.modules)\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
