import itertools
import pickle
import random
from fractions import Fraction

import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import m, symbol

a, r, s = map(symbol, "ars")
half, quarter = sp.S.Half, sp.Rational(1, 4)
log = sp.log(m)


def plus(bound, bias):
    return sb.Formula(bound.expr + sb.Formula(bias).expr, bound.status, bound.assumptions)


def best(text, *assumptions, name="s"):
    return sb.Formula(text, assumptions=assumptions).rate().optimize(name)


@pytest.mark.parametrize(
    ("bias", "argument", "value"),
    [
        ("lam", quarter, m**-quarter),
        ("b*lam^r", 1 / (2 * r + 2), m ** (-r / (2 * r + 2))),
        ("lam*log(m)", quarter, log * m**-quarter),
    ],
)
def test_the_regulariser_of_theorem_6(bias, argument, value):
    bound = sb.theorem("EEP05:thm6-emp").subs(beta="1/(lam*m)")
    found = plus(bound, bias).rate(lam="m^-s").optimize("s")
    assert isinstance(found, sb.Optimum)
    assert (found.name, found.argument, found.value) == ("s", argument, value)
    assert (found.attained, found.at_boundary, found.conditions) == (True, False, ())
    assert found.status == "upper"
    assert pickle.loads(pickle.dumps(found)) == found


def test_the_bag_size_of_theorem_17_against_a_grid():
    bound = plus(sb.theorem("EEP05:thm17-emp").subs(gamma="c/m^a", T="m"), "b/p^r")
    found = bound.rate(p="m^s").optimize("s")
    assert found.conditions == ()
    for x, y in itertools.product([Fraction(n, 4) for n in (1, 2, 3, 4, 6)], repeat=2):
        grid = {Fraction(i, n) for n in range(1, 19) for i in range(1, n + 1)}
        orders = {t: max(-Fraction(1, 2), t * (1 - x) - Fraction(1, 2), -t * y) for t in grid}
        point = {a: sp.Rational(x), r: sp.Rational(y)}
        assert found.argument.subs(point) == min(sorted(grid), key=orders.get)
        assert found.value.subs(point) == m ** sp.Rational(min(orders.values()))


def random_order(rng, depth):
    """A formula, and its exponents of m and of log(m) as a function of s and a."""
    if depth == 0:
        slope, by_a, offset, logs = (
            rng.choice(x) for x in ([-2, -1, 0, 1, 2], [0, 0, 1], [-2, -1, 0, 1], [0, 0, 1, -1])
        )
        expr = m ** (slope * s + by_a * a + offset) * log**logs
        return expr, lambda t, x: (slope * t + by_a * x + offset, logs)
    (one, f), (other, g) = random_order(rng, depth - 1), random_order(rng, rng.randrange(depth))
    if rng.random() < 0.7:
        return one + other, lambda *at: max(f(*at), g(*at))
    return 1 / (1 / one + 1 / other), lambda *at: min(f(*at), g(*at))


@pytest.mark.parametrize("seed", range(20))
def test_random_orders_against_a_grid(seed):
    expr, exponents = random_order(random.Random(seed), 2)
    found = sb.Formula(expr, assumptions=["m^s >= m^(1/2)", "s <= 2"]).rate().optimize("s")
    # Lines with these slopes cross on this grid.
    grid = [Fraction(n, 24) for n in range(12, 49)]
    for x in Fraction(1, 2), Fraction(1), Fraction(3):
        point, least = {a: sp.Rational(x)}, min(grid, key=lambda t, x=x: exponents(t, x))
        power, logs = exponents(least, x)
        assert found.attained
        argument = Fraction(found.argument.subs(point))
        assert exponents(argument, x) == (power, logs)
        is_unique = [exponents(t, x) for t in grid].count((power, logs)) == 1
        assert is_unique or "as good" in str(found) or "the same" in str(found)
        assert found.value.subs(point) == m ** sp.Rational(power) * log**logs


@pytest.mark.parametrize(
    ("text", "assumptions", "words"),
    [
        ("m^-s", ["s <= 2"], "best order 1/m^2, at s = 2, on the boundary"),
        ("m^-s", ["s <= a", "a < 3"], "best order 1/m^a, at s = a, on the boundary  [if a < 3]"),
        ("m^abs(s - 1)", [], "best order 1, at s = 1"),
        ("log(m)^s/m + 1/(m*log(m)^(s - 1))", [], "best order sqrt(log(m))/m, at s = 1/2"),
        ("1/m + m^-s", [], "best order 1/m, at s = 1; it is the same wherever s >= 1"),
        ("m^-min(s, 1)", [], "best order 1/m, at s = 1; it is the same wherever s >= 1"),
        ("1/m + m^(-1 - s)", [], "best order 1/m, at s = 1; it is the same for all values"),
        ("max(0, m^s - m)", [], "best order 0, at s = 1; it is the same wherever s <= 1"),
        (
            "(s - 1)/m^s + 1/m^3",
            [],
            "best order 1/m^3, at s = 1; it is the same wherever s = 1 or s >= 3",
        ),
    ],
)
def test_answers_in_words(text, assumptions, words):
    assert str(best(text, *assumptions)) == words


def test_ties_that_depend_on_the_constants_are_mentioned():
    found = best("1/m + m^(-r*s)", "s <= 1")
    assert str(found).endswith("other values are as good if r > 1")


@pytest.mark.parametrize(
    ("text", "assumptions", "argument", "value"),
    [
        ("m^(s - 1)", [], 0, 1 / m),
        ("m^-s", [], sp.oo, 0),
        ("m^-s", ["s < 2"], 2, m**-2),
        ("1/(m*log(m)^s)", [], sp.oo, 0),
        ("m^-s + max(0, min(1, m^(s - 1)/2 - 1/m^(1 - s)/4 - 1/8))", [], 1, 1 / m),
    ],
)
def test_an_order_that_is_only_approached(text, assumptions, argument, value):
    found = best(text, *assumptions)
    assert (found.attained, found.argument, found.value) == (False, argument, value)
    assert str(found).startswith("no best order")


def test_a_logarithm_at_a_jump_still_beats_every_power_near_it():
    pieces = sp.Piecewise((m**-s, s < 1), (log * m ** (s - 2), True))
    found = sb.Formula(pieces).rate().optimize("s")
    assert (found.attained, found.argument, found.value) == (True, 1, log / m)


def test_no_power_beats_an_exponential():
    found = sb.Formula(sp.Piecewise((sp.exp(-m), s <= 1), (m**-s, True))).rate().optimize("s")
    assert (found.attained, found.value) == (True, sp.exp(-m))


def test_an_answer_is_attained_for_all_the_constants_that_it_covers():
    found = best("m^(s*(a - 1))", "s <= 1")
    assert (found.argument, found.attained, found.conditions) == (1, True, (a <= 1,))


def test_an_exponent_that_cancels_leaves_the_order_as_it_is():
    found = sb.theorem("EEP05:thm16-emp").rate(gamma="c/m", p="m^s").optimize("s")
    assert found.value == m**-half
    assert str(found).endswith("the same wherever s <= 1")


def test_an_assumption_that_orders_cannot_settle_is_put_to_the_answer():
    found = best("m^-s + m^(s - 1)", "sin(m*s) > 0")
    assert (found.argument, found.conditions) == (half, (sp.sin(m / 2) > 0,))
    whole = sp.Contains(s, sp.S.Integers, evaluate=False)
    assert best("m^-s + m^(s - 4)", whole).argument == 2
    with pytest.raises(sb.UndecidedError, match="which values meet"):
        best("m^-s + m^(s - 1)", whole)


def test_an_integer_exponent():
    assert best("m^-k + m^(k - 4)", name="k").argument == 2
    for text, *assumptions in ["m^-k + m^(k - 3)"], ["m^-k", "k < 3"]:
        with pytest.raises(sb.UndecidedError, match="it is an integer"):
            best(text, *assumptions, name="k")


@pytest.mark.parametrize(
    ("text", "name", "error", "message"),
    [
        ("m^(1/s) + m^s", "s", sb.UndecidedError, "not linear"),
        ("m^(s^2 - s)", "s", sb.UndecidedError, "not linear"),
        ("m^floor(s)", "s", sb.UndecidedError, "not linear"),
        ("exp(-m^s)", "s", sb.UndecidedError, "within an exponential"),
        ("c/m^s", "c", sb.InputError, "c is no exponent of m"),
        ("c^s/m", "s", sb.InputError, "s is no exponent of m"),
        ("1/m^s", "m", sb.InputError, "m is what grows"),
        ("1/m^s", "lam", sb.InputError, "no constant lam"),
        ("1/m^s", 3, sb.InputError, "a name must be"),
    ],
)
def test_refusals_name_their_cause(text, name, error, message):
    with pytest.raises(error, match=message):
        best(text, name=name)


def test_a_notation_names_the_exponent():
    with sb.Notation(m="n", t="u"):
        found = best("n^-u + n^(u - 1)", name="u")
        assert (found.name, str(found)) == ("u", "best order 1/sqrt(n), at u = 1/2")
