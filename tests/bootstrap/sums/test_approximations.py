import mpmath
import pytest
import sympy as sp

from symbound import numerics
from symbound.bootstrap.sums.approximations import expansion, jensen, rule_of_thumb
from symbound.bootstrap.sums.closed_forms import close_sums
from symbound.errors import InputError, UndecidedError
from symbound.expressions import BaggingSum, substitute
from symbound.symbols import T, delta, gamma, m, symbol

i, j, n = sp.symbols("i j n", integer=True, positive=True)
c, s = symbol("c"), symbol("s")
SHARE = sp.Rational(632, 1000)


def test_the_rule_of_thumb():
    assert rule_of_thumb(2 * BaggingSum(gamma(j), j, m)) == 2 * SHARE * gamma(SHARE * m)
    q = 1 - sp.exp(-2)
    assert rule_of_thumb(BaggingSum(gamma(j), j, m, 2 * m)) == q * gamma(q * m)
    nested = BaggingSum(BaggingSum(gamma(i), i, j), j, m)
    assert rule_of_thumb(nested) == SHARE**2 * gamma(SHARE**2 * m)


@pytest.mark.parametrize("rate", [c, c / j, c / j**2, c / (j + 1)])
@pytest.mark.parametrize("size", [m, m - 1, 10**9])
def test_the_rule_is_the_same_after_a_sum_has_closed(rate, size):
    expected = SHARE * rate.subs(j, SHARE * size)
    assert sp.cancel(rule_of_thumb(close_sums(BaggingSum(rate, j, size))) - expected) == 0


def test_the_rule_leaves_other_powers_alone():
    assert rule_of_thumb(1 - (1 - 1 / m) ** n) == 1 - sp.exp(-n / m)
    others = (1 - delta) ** T + (1 + 1 / m) ** m + (1 - 1 / m) ** 2 + sp.S.Half**m
    assert rule_of_thumb(others) == others


@pytest.mark.parametrize(
    ("rate", "side"),
    [
        (3 / sp.sqrt(j), "upper"),
        (3 * sp.log(j) / j, "upper"),
        (sp.log(j) / sp.sqrt(j), "upper"),
        (sp.Min(1, 2 / sp.sqrt(j)), "upper"),
        (1 / (j + 2), "upper"),
        (j ** sp.Rational(-3, 2), "lower"),
        (sp.Max(1, j / 3), "lower"),
    ],
    ids=str,
)
@pytest.mark.parametrize("draws", [m, 2 * m])
def test_jensen_lies_on_its_stated_side(rate, side, draws):
    node = BaggingSum(rate, j, m, draws)
    [(bound, found, needs)] = jensen(node)
    assert (found, needs) == (side, ())
    for size in 4, 5, 1000:
        excess = numerics.evaluate(bound - node, {m: size}, "down" if side == "upper" else "up")
        assert (excess if side == "upper" else -excess) > -1e-40
    assert numerics.evaluate(bound / node, {m: 10**6}) == pytest.approx(1, 1e-5)


def test_jensen_is_exact_for_a_linear_term():
    assert jensen(BaggingSum(c / j, j, m)) == [(c / m, "exact", ())]


def test_jensen_uses_what_is_given():
    node = BaggingSum(c * j**-s, j, m)
    assert [each[1:] for each in jensen(node, given=[s <= 1])] == [("upper", ())]
    assert [each[1:] for each in jensen(node, given=[s >= 1])] == [("lower", ())]
    assert [each[1:] for each in jensen(node)] == [("upper", (s <= 1,)), ("lower", (s >= 1,))]


@pytest.mark.parametrize(
    "rate",
    [
        sp.log(j) ** 2 / j**s,
        sp.log(j + 1) / sp.sqrt(j),
        gamma(j),
        sp.exp(-j),
        sp.log(j) ** 2 / j,
        1 / sp.ceiling(j / 2),
        sp.Min(1, 9 / j**2),
        sp.Max(sp.Rational(1, 10), 1 / sp.sqrt(j)),
        1 / (j * (j - sp.Rational(5, 2)) ** 2),  # convex on each side of its pole
    ],
    ids=str,
)
def test_jensen_refuses_unproved_curvature(rate):
    with pytest.raises(UndecidedError, match="concave or convex"):
        jensen(BaggingSum(rate, j, m))


def test_the_first_term_is_the_rule_with_the_exact_share():
    q = 1 - sp.exp(-1)
    assert expansion(BaggingSum(gamma(j), j, m), 1) == q * gamma(q * m)


@pytest.mark.parametrize("rate", [j**-s, sp.log(j) ** 2 / j, 1 / sp.sqrt(j + 3)], ids=str)
@pytest.mark.parametrize(
    ("draws", "order"), [(m, 1), (m, 2), (m, 4), (3 * m, 3), (sp.floor(m / 2), 2)], ids=str
)
def test_the_error_falls_at_the_promised_rate(rate, draws, order):
    node = BaggingSum(rate, j, m, draws)
    error = expansion(node, order) / node - 1
    first, second = (
        numerics.evaluate(error, {m: size + 1, s: sp.Rational(3, 4)}) for size in (10**9, 10**10)
    )
    assert mpmath.log10(first / second) == pytest.approx(order, abs=0.15)


def test_a_long_expansion_with_a_symbolic_exponent_can_be_bound():
    node = BaggingSum(j**-s, j, m)
    at_size = substitute(sp.sqrt(expansion(node, 4) / node), {m: sp.Integer(1000)})
    assert numerics.evaluate(at_size, {s: 2}) == pytest.approx(1, 1e-10)


def test_an_undefined_rate_expands_in_its_derivatives():
    general = expansion(BaggingSum(gamma(j), j, m), 3)
    special = expansion(BaggingSum(sp.log(j) / sp.sqrt(j), j, m), 3)
    bound = general.replace(gamma, lambda x: sp.log(x) / sp.sqrt(x)).doit()
    assert abs(substitute(bound / special, {m: sp.Integer(7)}).evalf(30) - 1) < 1e-25


@pytest.mark.parametrize(
    ("rate", "draws", "cause"),
    [
        (1 / sp.floor(sp.sqrt(j)), m, "floor"),
        (sp.Min(1, c / j), m, "Min"),
        (sp.exp(-j), m, "exponents"),
        (1 / (j - 3), m, "pole"),
        (1 / sp.sqrt(j), m**2, "proportion"),
        (1 / sp.sqrt(j), n, "proportion"),
    ],
)
def test_expansions_that_would_be_false_are_refused(rate, draws, cause):
    with pytest.raises(UndecidedError, match=cause):
        expansion(BaggingSum(rate, j, m, draws), 2)


@pytest.mark.parametrize("order", [0, 1.5, True, "2", 10**6])
def test_bad_orders_are_refused(order):
    with pytest.raises(InputError, match=r"order must be a positive integer|expansion has at most"):
        expansion(BaggingSum(1 / sp.sqrt(j), j, m), order)
