"""What works on any formula works on a lower limit, whose delta*(1 - delta) is the hard part."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import delta

UNIT = {"M": 1, "delta": 0.05}


def luck(m, chance=0.05):
    s = math.pi / 2 * math.log(1 / (4 * chance * (1 - chance)))
    return math.sqrt(s / (m + 1 + s)) / 2


def memoriser(m, chance=0.05):
    return 10 / m + (1 - 10 / m) * luck(m, chance)


def subbagged(m):
    return max(luck(m), 10 / m + 0.8 * luck(m))


def limit(id, **bindings):
    return sb.theorem(id).lower_limit().subs(**bindings)


@pytest.mark.parametrize(
    ("id", "given", "expected"),
    [
        ("symbound:variance", {"beta": "10/m"}, memoriser),
        ("EEP05:thm2", {"beta": "1/m"}, lambda m: math.sqrt(10 / m) - 1 / (4 * m)),
        ("symbound:sub-gamma-subbagging", {"alpha": "10/m", "B": 1, "p": 50}, subbagged),
    ],
)
def test_numbers(id, given, expected):
    symbolic = limit(id, **given)
    found, size = symbolic.subs(UNIT), 2000
    value = found.evaluate(m=size)
    assert value == pytest.approx(expected(size))
    assert Fraction(value) <= Fraction(str(sp.N(found.subs(m=size).expr, 40)))
    assert found.lambdify("m")(np.array([size])) == pytest.approx([value])
    needed = found.sample_size(0.1)
    assert expected(needed) <= 0.1 < expected(needed - 1)
    leading = sb.Formula(symbolic.rate().leading)
    far = leading.evaluate({name: (UNIT | {"m": 10**14})[name] for name in leading.names})
    assert far == pytest.approx(expected(10**14), rel=1e-4)
    assert not leading.expr.has(sp.Min) or "p" in given
    copies = [symbolic.simplify(), pickle.loads(pickle.dumps(symbolic))]
    assert [each.status for each in copies] == ["lower"] * 2
    for copy in (*copies, sb.Formula(sb.latex(symbolic.expr))):
        assert copy.evaluate(UNIT, m=size) == pytest.approx(value)


def test_a_rate_assumes_only_what_the_limit_does():
    assert limit("symbound:variance", beta="c/m").rate().conditions == (delta < sp.S.Half)


def test_the_seed_s_limit_vanishes_in_an_infinite_ensemble():
    found = limit("symbound:variance-random", beta="10/m", rho="1/T", T="inf")
    assert found.status == "lower"
    assert found.evaluate(UNIT, m=1000) == pytest.approx(memoriser(1000))


def test_the_least_delta_that_any_theorem_could_promise():
    chance = limit("symbound:variance", beta="10/m").solve_for("delta", 0.05, M=1, m=1000)
    assert memoriser(1000, chance) == pytest.approx(0.05)


def test_a_bound_over_its_limit_is_an_upper_bound_on_its_looseness():
    bound = sb.theorem("EEP05:thm2").subs(UNIT, beta="1/m")
    ratio = bound / bound.lower_limit()
    assert ratio.status == "upper"
    assert float(ratio.rate().leading) == pytest.approx(math.sqrt(7))
