"""Optima in closed form: over the reals, between two powers, and to leading order."""

import math
import pickle
from dataclasses import replace
from random import Random

import mpmath
import pytest
import sympy as sp

import symbound as sb
from symbound import Formula
from symbound.printing.text import to_text
from symbound.symbols import m, symbol

a, b, r = map(symbol, "abr")
RIDGE = sb.derive(sb.tikhonov(objective="mean"))
SVM = sb.derive(sb.svm(objective="mean"))
KNN, ODD_KNN = (sb.derive(sb.knn())[f"EEP05:thm2{via}"] for via in ("", " via DW79:knn"))
BAGS = sb.theorem("EEP05:thm17-emp").subs(gamma="c/sqrt(m)")
ROOTED = sb.theorem("EEP05:thm16-loo")
CANTELLI = RIDGE["symbound:cantelli"]
UNIT = {"B": 1, "M": 1, "W": 1, "c": 1, "delta": 0.05}


def value(expr, point):
    names = sorted(expr.free_symbols, key=str)
    return sp.lambdify(names, expr, "mpmath")(*(mpmath.mpf(point[x.name]) for x in names))


def holds(best, point):
    return all(
        each.func(sp.Float(value(each.lhs, point)), sp.Float(value(each.rhs, point)))
        for each in best.conditions
    )


def search(expr, name, point, low=-2000, high=2000):
    """The minimum of a unimodal expression, by golden sections in the logarithm."""
    names = sorted(expr.free_symbols, key=str)
    function = sp.lambdify(names, expr, "mpmath")

    def cost(t):
        return function(
            *(mpmath.exp(t) if x.name == name else mpmath.mpf(point[x.name]) for x in names)
        )

    low, high, share = mpmath.mpf(low), mpmath.mpf(high), (mpmath.sqrt(5) - 1) / 2
    while high - low > 1e-11:
        left, right = high - share * (high - low), low + share * (high - low)
        low, high = (low, right) if cost(left) < cost(right) else (left, high)
    return mpmath.exp(low), cost(low)


def points(best, expr, name, size, count=2, seed=0):
    """Seeded values of the other names, at which the answer claims to hold."""
    random, found = Random(seed), []
    names = sorted({x.name for x in expr.free_symbols} - {name} | {"m"})
    for _ in range(200):
        point = {each: random.randint(10, 40) / 20 for each in names}
        special = {
            "m": size,
            "a": random.choice([0.2, 0.4, 0.7, 1.3]),
            "r": random.choice([0.3, 0.6, 1.5, 2]),
            "delta": random.randint(1, 30) / 100,
            "T": random.randint(5, 500),
        }
        point |= {each: special[each] for each in names if each in special}
        if holds(best, point):
            found.append(point)
        if len(found) == count:
            return found
    raise AssertionError(f"the conditions of {best} are hardly ever met")


def check_exact(formula, name, plus):
    best, total = formula.optimize(name, plus=plus, relax=True), formula.expr + Formula(plus).expr
    assert best.closed_form == best.argument
    assert not best.at_boundary
    assert len(str(best).split(f"at {name} = ")[1].split(", over")[0].split("  [")[0]) <= 110
    with mpmath.workdps(50):
        for point in points(best, total, name, 10**6):
            argument, least = search(total, name, point, -60, 60)
            assert value(best.argument, point) / argument == pytest.approx(1, abs=1e-9)
            assert value(best.value, point) / least == pytest.approx(1, abs=1e-12)
            proved = formula.optimize(name, plus, at=known(point, total), relax=True)
            assert (proved.argument, proved.value) == pytest.approx((argument, least), rel=1e-9)
            assert float(proved.closed_form) == pytest.approx(argument, rel=1e-9)


def known(point, expr):
    return {name: x for name, x in point.items() if symbol(name) in expr.free_symbols}


def check_leading_order(best, total, name, count=2):
    with mpmath.workdps(700):
        for point in points(best, total, name, mpmath.mpf(10) ** 300, count):
            argument, least = search(total, name, point)
            assert value(best.argument, point) / argument == pytest.approx(1, abs=1e-3), point
            assert value(best.value, point) / least == pytest.approx(1, abs=1e-3), point


@pytest.mark.parametrize("item", ["EEP05:thm17-emp", "EEP05:thm17-loo"])
@pytest.mark.parametrize(
    ("gamma", "bias", "members"),
    [
        ("c/sqrt(m)", "b/sqrt(p)", "T"),
        ("c/sqrt(m)", "b/p", "m"),
        ("c/sqrt(m)", "b/p^r", "m"),
        ("c/m^a", "b/sqrt(p)", "m"),
        ("c/m^a", "b/p^r", "T"),
    ],
)
def test_the_best_bag_size_is_exact_over_the_reals(item, gamma, bias, members):
    check_exact(sb.theorem(item).subs(gamma=gamma, T=members), "p", bias)


@pytest.mark.parametrize(
    ("formula", "name", "plus"),
    [
        (RIDGE["EEP05:thm6-emp"], "lam", "b*lam^r"),
        (SVM["EEP05:thm6-loo"], "lam", "b*lam^2"),
        (RIDGE["PRMR02:thm2.1"], "lam", "b*lam^(1/3)"),
        (sb.theorem("EEP05:thm17-emp").subs(gamma="c/m", p="m"), "T", "b*T^r/m"),
        (Formula("sqrt(1 + a/x^r + b*x^2)/m"), "x", 0),
        (Formula("(a/x)^r - 1/m"), "x", "(b*x)^r"),
        (Formula("log(m)*x/m"), "x", "rho/x^r"),
    ],
    ids=range(7),
)
def test_two_powers_balance_exactly(formula, name, plus):
    check_exact(formula, name, plus)


def test_the_forms_are_those_of_a_paper():
    assert str(BAGS.optimize("p", plus="b/p", relax=True)).endswith(
        "at p = (b*m/(B*c*(1 + sqrt(2*m*log(2/delta)))))^(2/3), over the reals (approximate)  "
        "[if 1 <= p <= m]"
    )
    best = Formula("a/lam").optimize("lam", plus="b*lam^r")
    assert best.argument == (a / (b * r)) ** (1 / (r + 1))
    assert best.value == (r + 1) * b ** (1 / (r + 1)) * (a / r) ** (r / (r + 1))
    assert (best.status, best.conditions) == ("exact", ())


def test_an_exponent_of_open_sign_becomes_a_condition():
    best = sb.theorem("EEP05:thm17-emp").optimize("p", "b/p^r", gamma="c/m^a", relax=True)
    assert str(best).endswith("[if a < 1 and 1 <= p <= m]")
    assert not any(each.has(symbol("p")) for each in best.conditions)
    point = {**UNIT, "a": 0.5, "r": 1, "m": 100}
    assert [holds(best, {**point, "b": weight}) for weight in (1e-3, 10, 1e4)] == [0, 1, 0]


def test_a_stability_that_cancels_the_bag_size_wants_whole_bags():
    best = sb.theorem("EEP05:thm17-loo").optimize("p", "b/p^r", gamma="c/m", relax=True)
    assert (best.argument, best.at_boundary, best.relaxed) == (m, True, True)


@pytest.mark.parametrize(
    ("formula", "name", "plus", "relax", "conditions"),
    [
        (RIDGE["EEP05:thm2"], "lam", "b*lam^r", False, []),
        (SVM["EEP05:thm9"], "lam", "lam", False, []),
        (CANTELLI, "lam", "b*lam^r", False, ["r < 1"]),
        (Formula(CANTELLI.expr, assumptions="r > 1"), "lam", "b*lam^r", False, ["r > 1"]),
        (KNN, "k", "b/k^r", False, []),
        (ODD_KNN, "k", "b/k^r", False, ["r > 1/4"]),
        (ROOTED.subs(gamma="c/m^a"), "p", "b/p^r", True, ["a < 1", "a < 2*r"]),
        (BAGS, "p", "b/p^2 + p/m", True, []),
        (Formula("sqrt(1/T + 1/m)"), "T", "b*T/m", True, []),
        (Formula("sqrt(a + b*x/m)"), "x", "1/x^r", False, []),
        (Formula("sqrt((1 + x)*log(m)/m)"), "x", "b/x", False, []),
    ],
    ids=range(11),
)  # fmt: skip
def test_a_leading_order_answer_tends_to_the_truth(formula, name, plus, relax, conditions):
    best = formula.optimize(name, plus=plus, relax=relax)
    assert (best.status, best.closed_form) == ("approximate", None)
    assert "to leading order as m grows (approximate)" in str(best)
    assert sorted(map(to_text, best.conditions)) == conditions
    check_leading_order(best, formula.expr + Formula(plus).expr, name)


def test_a_leading_order_answer_nears_the_proved_integer_optimum():
    best, point = KNN.optimize("k", plus="b/k^r"), {"b": 2, "r": 0.75, "delta": 0.05}
    errors = []
    for size in (10**4, 10**8, 10**16):
        proved = KNN.optimize("k", plus="b/k^r", m=size, at=point)
        errors.append(abs(value(best.value, {**point, "m": size}) / proved.value - 1))
    assert errors[0] > errors[1] > errors[2]
    assert value(best.argument, {**point, "m": size}) == pytest.approx(proved.argument, rel=1e-5)


def random_sum(random, exponents, depth=1):
    def term():
        text = f"{random.randint(1, 4)}*{random.choice('1bc')}*m^({random.randint(-2, 1)}/2)"
        text += f"*x^({random.choice(exponents)})"
        if depth and random.random() < 0.4:
            inner = random_sum(random, exponents, depth - 1)
            text += f"*({inner})^({random.choice(['1/2', '1/3', '2'])})"
        return text

    return " + ".join(term() for _ in range(random.randint(2, 2 + depth)))


def test_random_power_laws_against_a_search():
    random, answered = Random(3), 0
    for _ in range(25):
        formula = Formula(random_sum(random, [-2, -1, "-1/2", -3, 0, 0, "1/2", 1, "3/2"]))
        try:
            best = formula.optimize("x")
        except sb.SymboundError:
            continue
        if not best.at_boundary:
            check_leading_order(best, formula.expr, "x", count=1)
            answered += 1
    assert answered >= 8


@pytest.mark.parametrize(
    ("text", "name", "given"),
    [
        ("sqrt(a + b*x) + 1/x^r", "x", {}),  # nothing grows
        ("sqrt((1 + x)/m) + b/x", "x", {"m": 100}),
        ("sqrt(1 + x)/m + b/(m*x^3)", "x", {}),  # three terms stay of one order
        ("sqrt((1 + p)/m) + b*m^2/p", "p", {}),  # the balance is beyond m
        ("sqrt((1 + 1/T)*m) + b*T*m^2 + T^2", "T", {}),  # and here below 1
        ("x/m + b/x + 1/sqrt(1 + x^3)", "x", {}),  # not convex
        ("sqrt((1 + x)/m) + b/x - x^(1/3)/m", "x", {}),
        ("sqrt((1 + x)/m) + b/x^m", "x", {}),
        ("sqrt((1 + x)/m) + b/x", "x", {"within": (1, 50)}),
    ],
)
def test_no_balance_is_offered_where_it_would_mislead(text, name, given):
    with pytest.raises(sb.UndecidedError, match=f"no closed form for {name};"):
        Formula(text).optimize(name, relax=True, **given)


def test_a_leading_order_answer_heeds_the_other_names():
    with pytest.raises(sb.UndecidedError):
        Formula("sqrt((1 + x)/m) + b/x", assumptions="m <= 100").optimize("x")
    best = Formula("sqrt((1 + x)/m) + (rho + 1/m)/x").optimize("x")
    assert list(map(to_text, best.conditions)) == ["rho > 0"]


def test_the_best_exponent_at_a_finite_size():
    best = Formula("m^-s + m^(s - 1/2)").optimize("s")
    assert (best.argument, best.value) == (sp.Rational(1, 4), 2 / sp.root(m, 4))
    bound = RIDGE["EEP05:thm6-emp"].subs(lam="m^-s")
    best = bound.optimize("s", plus="lam")
    point = {"B": 2, "M": 1, "kappa": 0.5, "sigma": 3, "delta": 0.05, "m": 10**5}
    proved = bound.optimize("s", plus="lam", at=point)
    with mpmath.workdps(50):
        found = search(bound.expr + m ** -symbol("s"), "s", point, -9, 2)
    for answer in ((value(best.argument, point), value(best.value, point)), found):
        assert answer == pytest.approx((proved.argument, proved.value), rel=1e-9)
    assert holds(best, point)
    assert not holds(best, {**point, "m": 10})  # where the best lam is above 1


def test_an_integer_exponent_is_never_below_one():
    best = Formula("a/2^T + b*2^T").optimize("T")
    assert best.argument.subs({a: 1000, b: 1}) == 5
    assert not holds(best, {"a": 1, "b": 1000})


def test_an_optimum_goes_back_into_the_bound_and_has_a_rate():
    for bound, exponent in ((RIDGE["EEP05:thm6-emp"], 2 * r + 2), (RIDGE["EEP05:thm2"], 2 * r + 1)):
        best = bound.optimize("lam", plus="b*lam^r")
        for formula in (Formula(best.value), bound.subs(lam=best.argument)):
            assert sp.cancel(formula.rate().order.exp + r / exponent) == 0
    bound = sb.theorem("EEP05:thm17-emp").subs(gamma="c/m^a", T="m")
    best = bound.optimize("p", plus="b/p^r", relax=True)
    order = Formula(best.value, assumptions=best.conditions).rate().order
    assert order.subs({a: sp.S.Half, r: 1}) == m ** sp.Rational(-1, 3)
    point = {**UNIT, "a": 0.5, "b": 1, "r": 1, "m": 10**6}
    rounded = bound.subs(p=best.argument)
    assert rounded.status == "upper"
    whole = math.floor(value(best.argument, point))
    assert rounded.evaluate(point) == bound.evaluate(known(point, bound.expr), p=whole)


def test_a_relaxed_optimum_is_no_guarantee():
    question = {"plus": "1/sqrt(p)", "m": 1000, "T": 100, "at": UNIT}
    whole, real = BAGS.optimize("p", **question), BAGS.optimize("p", **question, relax=True)
    assert real.argument == pytest.approx(500 / (1 + math.sqrt(2000 * math.log(40))), rel=1e-13)
    assert real.value < whole.value
    assert (whole.status, whole.relaxed) == ("upper", False)
    assert (real.status, real.relaxed, real.name) == ("approximate", True, "p")
    assert str(real).endswith("at p = 5.75415, over the reals (approximate)")
    assert pickle.loads(pickle.dumps(real)) == real


@pytest.mark.parametrize(
    ("formula", "name", "given", "argument"),
    [
        (Formula("T"), "T", {}, 1),
        (Formula("1/p + 1/m"), "p", {"m": 50}, 50),
        (Formula("1/T"), "T", {"within": (2.5, 8.5)}, 8.0),
        (Formula("1/k", assumptions="k < m"), "k", {"m": 50}, 49),
        (Formula("1/k + 1/m", assumptions="k < m"), "k", {}, m - 1),
        (Formula("(k - 4.5)^2 + 1", assumptions=ODD_KNN.assumptions), "k", {"m": 50}, 4.5),
        (Formula("(T - 3.5)^2 + floor(T/2)/10"), "T", {}, 3.5),
        (Formula("2/m + m/10"), "m", {}, math.sqrt(20)),
        (Formula("2/p + p/10").subs(p="n"), "n", {}, math.sqrt(20)),
        (Formula("relaxed/T + T"), "T", {}, sp.sqrt(symbol("relaxed"))),
    ],
    ids=range(10),
)
def test_a_relaxed_parameter_keeps_to_its_range(formula, name, given, argument):
    best = formula.optimize(name, relax=True, **given)
    assert best.relaxed
    assert best.argument == (pytest.approx(argument) if isinstance(argument, float) else argument)


@pytest.mark.parametrize("given", [{}, {"a": 3}])
def test_relaxing_a_real_parameter_changes_nothing(given):
    formula = Formula("a/lam + lam", status="upper")
    assert formula.optimize("lam", relax=True, **given) == formula.optimize("lam", **given)


@pytest.mark.parametrize("relax", ["yes", "False", 1, None])
def test_relax_is_a_truth_value(relax):
    with pytest.raises(sb.InputError, match="relax must be True or False"):
        Formula("1/lam + lam").optimize("lam", relax=relax)


@pytest.mark.parametrize(
    ("formula", "name", "words"),
    [
        (sb.bagging_sum("1/sqrt(m)"), "m", "a bagging sum has no value between integers"),
        (sb.theorem("EEP05:thm17-emp"), "p", "Bind gamma first"),
        (Formula("binomial(20, k)"), "k", "has no value between integers"),
    ],
    ids=range(3),
)
def test_what_exists_only_at_integers_is_not_relaxed(formula, name, words):
    with pytest.raises(sb.InputError, match=f"{name} cannot be relaxed: .*{words}"):
        formula.optimize(name, plus=name, relax=True)


def test_an_integer_optimum_prints_briefly_and_stays_exact():
    bound = BAGS.subs(UNIT, T="m")
    best = bound.optimize("p", plus="b/p^r")
    assert len(str(best)) < 200
    assert "relax=True" in str(best)
    point = {b: 5, r: sp.Rational(3, 4), m: 300}
    costs = {n: bound.evaluate(p=n, m=300) + 5 / n**0.75 for n in range(1, 301)}
    assert best.argument.subs(point) == min(costs, key=costs.get)
    assert float(best.value.subs(point)) == pytest.approx(min(costs.values()))


def test_the_best_odd_integer_is_odd():
    best = Formula("a/k + k", assumptions=ODD_KNN.assumptions).optimize("k")
    for weight in (1, 4, 14, 16, 36, 70):
        costs = {n: sp.Rational(weight, n) + n for n in range(1, 30, 2)}
        assert best.argument.subs(a, weight) == min(costs, key=costs.get)
        assert holds(best, {"a": weight, "m": 100})


def test_a_formula_that_claims_nothing_gives_answers_that_claim_nothing():
    formula = Formula("a/T + T", status="unknown")
    for best in (formula.optimize("T", a=3), formula.optimize("T", relax=True)):
        assert best.status == "unknown"
        assert "(not a bound)" in str(best)
    mixed = replace(formula, status="upper").optimize("T", Formula("T", status="lower"), a=3)
    assert mixed.status == "unknown"
    assert Formula("a/m", status="unknown").sample_size("epsilon").status == "unknown"
    assert "not a bound" in str(sb.crossovers(Formula("5/m", status="unknown"), "1/sqrt(m)"))


def test_answers_and_errors_are_in_the_users_letters():
    with sb.Notation(m="n", p="q"):
        bound = sb.theorem("EEP05:thm16-loo").subs(gamma="c/sqrt(n)")
        assert "as n grows" in str(bound.optimize("q", plus="b/q", relax=True))
        best = Formula("q/n + b/q").optimize("q", relax=True)
        assert str(best).endswith("q = sqrt(b*n), over the reals (approximate)  [if 1 <= q <= n]")
        with pytest.raises(sb.UndecidedError, match="no closed form for q; bind b to"):
            Formula("b/q + log(q)^3").optimize("q", relax=True)


def test_a_relaxed_parameter_stays_between_its_allowed_integers():
    assert Formula("100/p + p").optimize("p", relax=True, within=(2.5, 7.5)).argument == 7
    half = Formula("100/p + p", assumptions="p <= m/2")
    assert half.optimize("p", relax=True, m=7).argument == 3


def test_the_value_of_an_optimum_has_a_rate_and_a_short_leading_term():
    best = Formula("1/(lam*sqrt(m)) + lam^r").optimize("lam")
    assert str(Formula(Formula(best.value).rate().leading)) == "(r + 1)/(m*r^2)^(r/(2*(r + 1)))"
    rate = Formula(Formula("p^(1 - a)/sqrt(m) + 1/p").optimize("p", relax=True).value).rate()
    assert (rate.order.subs(a, sp.S.Half), rate.conditions) == (m ** sp.Rational(-1, 3), a < 1)


@pytest.mark.parametrize(("a", "r"), [("1/4", "1"), ("1/2", "1/2"), ("9/10", "1/5"), ("2", "1")])
def test_the_best_power_for_a_bag_against_a_grid(a, r):
    best = Formula("p^(1 - a)/sqrt(m) + 1/p^r").rate(p="m^s").optimize("s")
    a, r = sp.Rational(a), sp.Rational(r)
    grid = (sp.Rational(n, 140) for n in range(1, 141))
    least = min(max(s * (1 - a) - sp.S.Half, -s * r) for s in grid)
    assert Formula(best.value).subs(a=a, r=r).expr == m**least


def test_decimal_exponents_stay_under_one_power():
    best = Formula("c*p^0.63/m + b/p^0.4").optimize("p", relax=True)
    assert str(Formula(best.argument)) == "(40*b*m/(63*c))^(100/103)"
