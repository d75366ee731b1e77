import itertools
import pickle
import random

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import M, delta, m, symbol

a, b, c = map(symbol, "abc")
half = sp.S.Half
SHARE = 1 - sp.exp(-1)


def ratio(formula, leading, point, size):
    """The formula over its leading term, each by its own route."""
    known = {x: value for x, value in point.items() if x.name in formula.names}
    term = sp.lambdify(m, leading.subs(point), "mpmath")
    with mpmath.workdps(60):
        return float(formula.evaluate(known, m=size, digits=15) / term(mpmath.mpf(size)))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (sb.bagging_sum("c/m^a"), c * SHARE ** (1 - a) * m**-a),
        (sb.bagging_sum("c*log(m)/m"), c * sp.log(m) / m),
        (sb.bagging_sum("c/m^2"), c / (SHARE * m**2)),
        (sb.bagging_sum("c/m^a", draws="b*m"), c * (1 - sp.exp(-b)) ** (1 - a) * m**-a),
        (sb.Formula("(1 + 1/m)^(m^2)"), sp.exp(m) * sp.exp(-half)),
        (sb.Formula("sqrt(m) - sqrt(m + c)"), -c / (2 * sp.sqrt(m))),
        (sb.Formula("m^-a + c/m + 1/m^2 + m^(-2*a)"), m**-a + c / m),
        (sb.Formula("max(0, 5 - m)"), 0),
        (sb.theorem("L05:binomial").subs(errors=0), -sp.log(delta) / m),
    ],
    ids=str,
)
def test_terms_worked_by_hand(formula, expected):
    assert formula.rate().leading == expected


def test_a_tie_under_a_root_is_not_the_sum_of_its_neighbours():
    leading = sb.theorem("EEP05:thm9").rate(beta="c/m^a").leading
    squares = [sp.expand(leading.subs(a, x) ** 2 * delta * m) for x in (half, 1, 2)]
    assert squares == [12 * M * c * sp.sqrt(m), 2 * M**2 + 12 * M * c, 2 * M**2]


@pytest.mark.parametrize(
    "formula",
    [
        sb.theorem("EEP05:thm6-emp").subs(beta="c/m^a"),
        sb.theorem("EEP05:thm17-loo").subs(gamma="c/m^a", p="m^(b/2)", T="m"),
        sb.theorem("EEP05:thm16-loo-bagging").subs(gamma="c/m^a"),
        sb.bagging_sum("c/m^a", draws="m^b"),
        sb.Formula("1/(m^a + c*m^b) + min(c/m, 1/m^a)"),
        sb.Formula("(a - 1)/m^b + 1/m^2 + floor(c*m^a)/m^(a + 3)"),
        sb.Formula("tanh(c*m^(a - 1))*(1 - (1 - 1/m)^ceil(m^b))"),
        sb.Formula("sqrt(abs(a - 1) + 1/m^b)/m + 1/m^a"),
    ],
    ids=range(8),
)
def test_the_ratio_tends_to_one_in_every_case_and_on_the_boundaries(formula):
    found, rng = formula.rate(), random.Random(0)
    leading, checked = found.leading, 0
    for exponents in itertools.product([half, sp.S.One, 3 * half], repeat=2):
        point = {
            x: sp.Rational(rng.randint(1, 9), 10)
            for x in sorted(formula.expr.free_symbols - {m}, key=str)
        }
        point |= dict(zip((a, b), exponents, strict=True))
        if found.conditions.subs(point):
            assert ratio(formula, leading, point, 10**60) == pytest.approx(1, abs=1e-6), point
            checked += 1
    assert checked >= 6


def test_every_bound_on_bagging_has_its_constant():
    base = sb.stable("c/m^a", notion="uniform", of="prediction", perturbation="remove")
    for bound in sb.derive(sb.bagging(base, T="m")):
        leading = bound.rate().leading
        for exponent in half / 2, half, sp.S.One, 3 * half:
            if exponent > 1 and bound.id == "symbound:sub-gamma-bagging":
                continue  # it needs m*alpha(m) not to fall
            point = dict.fromkeys(bound.expr.free_symbols - {m}, sp.Rational(2, 7)) | {a: exponent}
            # At a power of two, a rounded log2(m) is no distance from its limit.
            close = pytest.approx(1, abs=0.01 if leading.has(sp.log(m)) else 1e-6)
            assert ratio(bound, leading, point, 2**200) == close, (bound.origin, exponent)


@pytest.mark.parametrize(
    ("formula", "order"),
    [(sb.Formula("2^ceil(log(m)/log(2))"), m), (sb.theorem("L05:binomial").subs(errors=3), 1 / m)],
    ids=["oscillates", "a Poisson quantile"],
)
def test_a_constant_that_is_not_known_is_refused(formula, order):
    found = formula.rate()
    assert found.order == order
    with pytest.raises(sb.UndecidedError, match="cannot find the leading term as m grows"):
        _ = found.leading


def test_any_name_can_grow():
    assert sb.Formula("c/sqrt(T) + m/T").rate("T").leading == c / sp.sqrt(symbol("T"))


def test_a_rate_keeps_its_constructor_its_equality_and_its_pickle():
    found = sb.Formula("c/m").rate()
    by_hand = sb.Rate(1 / m, sp.true, sp.true, m)
    assert found == by_hand == sb.Formula("2/m").rate()
    assert hash(found) == hash(by_hand)
    assert pickle.loads(pickle.dumps(found)).leading == c / m
    with pytest.raises(sb.UndecidedError, match="not made by a formula"):
        _ = by_hand.leading


def test_a_rate_that_claims_nothing_says_so():
    found = sb.Formula("1/m", "unknown").rate()
    assert "(not a bound)" in str(found)
    assert "(not a bound)" in found._repr_latex_()
