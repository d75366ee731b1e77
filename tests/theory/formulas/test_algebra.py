import operator
import pickle
from fractions import Fraction
from itertools import product
from random import Random

import mpmath
import numpy as np
import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import delta, lam, m

FOUND = sb.derive(sb.tikhonov(objective="mean"), B=1, M=1, kappa=1, sigma=1)
u, v = FOUND["EEP05:thm6-emp"], FOUND["BE02:thm12"]
POINT = {"m": 1000, "lam": 0.5, "delta": 0.05}
OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow]


def theorem_6(m, lam, delta):
    return 2 / (m * lam) + (1 + 4 / lam) * mpmath.sqrt(mpmath.log(1 / delta) / (2 * m))


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize(
    "other",
    [v, 2, 0.5, Fraction(1, 3), np.float64(1.5), np.int64(3), sp.Integer(2), sp.pi, lam, "3*lam"],
)
def test_either_operand_may_be_the_formula(operation, other):
    number = float(v.subs(POINT) if other is v else sp.S(other).subs({"lam": 0.5}).subs(lam, 0.5))
    own = float(theorem_6(**POINT))
    assert operation(u, other).evaluate(POINT) == pytest.approx(operation(own, number), rel=1e-12)
    assert operation(other, u).evaluate(POINT) == pytest.approx(operation(number, own), rel=1e-12)


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        (u + 2 * v, "upper"), (u * v, "upper"), (u**2, "upper"), (u**0.5, "upper"),
        (lam * u + 1, "upper"), (2**u, "upper"), (1 - (1 - u), "upper"), (u / (1 / v), "upper"),
        (-u, "lower"), (1 / u, "lower"), (1 - u, "lower"), (0.5**u, "lower"),
        (u / v, "unknown"), (u - v, "unknown"), ((u - 1) ** 2, "unknown"), (lam**u, "unknown"),
        (u * "1 - x", "unknown"), (u / v + u, "unknown"), (abs(u - 1), "unknown"),
        (sb.Formula("x - 1", "upper") ** 2, "unknown"),
        (sb.Formula("1/m") / sb.Formula("m"), "exact"), (0 * u, "exact"),
        (u / v + sb.bagging_sum("1/sqrt(m)").approximate(), "approximate"),
    ],
)  # fmt: skip
def test_the_status(formula, status):
    assert formula.status == status
    assert ("not a bound" in str(formula)) == (status == "unknown")


def test_a_side_that_is_claimed_holds_for_any_quantities_within_the_bounds():
    random, claims = Random(0), 0
    truths = {"upper": (0.01, 0.5, 1), "lower": (1, 2, 50), "exact": (1,)}  # times the value

    def tree(leaves):
        if len(leaves) == 1:
            return lambda values: values[leaves[0]]
        cut, operation = random.randrange(1, len(leaves)), random.choice(OPERATIONS[:4])
        left, right, power = tree(leaves[:cut]), tree(leaves[cut:]), random.choice([1, 1, 2, -1])
        return lambda values: operation(left(values), right(values)) ** power

    for _ in range(150):
        values = [Fraction(random.randrange(1, 300), 97) for _ in range(3)]
        sides = random.choices(list(truths), k=3)
        function = tree([0, 1, 2])
        result = function(list(map(sb.Formula, values, sides)))
        if result.status not in ("upper", "lower"):
            continue
        claims += 1
        for shares in product(*map(truths.get, sides)):
            truth = function([x * Fraction(s) for x, s in zip(values, shares, strict=True)])
            assert truth <= result.expr if result.status == "upper" else truth >= result.expr
    assert claims > 30


def test_the_result_is_no_bound_at_a_level_of_confidence():
    assert type(u + v) is sb.Formula
    assert {each.id for each in (u + v).theorems} >= {"EEP05:thm6-emp", "BE02:thm12"}


def test_the_assumptions_of_both_are_kept():
    total = sb.Formula("1/m", assumptions="m >= 5") + sb.Formula("a", assumptions="a < 1")
    assert total.evaluate(m=5, a=0.5) == 0.7
    for point in ({"m": 4, "a": 0.5}, {"m": 5, "a": 1}):
        with pytest.raises(sb.AssumptionError):
            total.evaluate(point)


def test_a_condition_that_one_operand_has_met_stays_open_in_the_other():
    free = sb.theorem("EEP05:prop4.4").subs(gamma="1", B=1)
    ratio = free.subs(p=5, m=10) / free
    assert ratio.evaluate(p=1, m=4) == 2
    with pytest.raises(sb.AssumptionError, match="p <= m"):
        ratio.evaluate(p=5, m=4)


def test_binding_commutes_with_algebra():
    for bindings in ({"M": 3}, {"lam": "1/sqrt(m)"}, {"lam": "1/m", "m": 50, "B": 2}):
        assert (u / v).subs(bindings) == u.subs(bindings) / v.subs(bindings)
    assert (u + v).unbind("M") == u.unbind("M") + v.unbind("M")
    assert (u + v).subs(m=10).subs(m=20).unbind("m") == u + v
    assert pickle.loads(pickle.dumps(u + v)).subs(M=3) == (u + v).subs(M=3)


def test_a_binding_may_settle_the_status():
    formula = u * "1 - x"
    assert [formula.subs(x=x).status for x in (0.5, 2)] == ["upper", "lower"]


def test_each_operand_keeps_its_own_value():
    expected = float(theorem_6(100, 0.5, 0.05) / theorem_6(1000, 0.5, 0.05))
    ratio = u.subs(m=100) / u
    assert ratio.subs(m=7).evaluate(POINT) == pytest.approx(expected)
    assert ratio.lambdify("m", lam=0.5, delta=0.05)(1000) == pytest.approx(expected)
    both = u.subs(m=100) / u.subs(m=1000)
    assert both.evaluate(lam=0.5, delta=0.05) == pytest.approx(expected)
    for ask in (lambda: both.subs(m=5), lambda: both.lambdify("m", lam=1, delta=0.1)):
        with pytest.raises(sb.InputError, match="different values of m"):
            ask()


def test_a_name_in_an_expression_has_the_formulas_value():
    assert (u.subs(lam="m^-s") + lam).free_names == {"m", "s", "delta"}
    assert float(u.subs(POINT) + "lam") == pytest.approx(float(theorem_6(**POINT)) + 0.5)


def test_a_constant_of_the_loss_stays_fixed():
    knn = sb.derive(sb.knn())["EEP05:thm2"]
    with pytest.raises(sb.InputError, match="M is fixed at 1"):
        (2 * knn).subs(M=2)
    with pytest.raises(sb.InputError, match="M is already a constant"):
        knn * "M"


def test_algebra_hides_no_mismatch_of_stabilities():
    uniform, hypothesis = sb.theorem("EEP05:thm6-emp"), sb.theorem("EEP05:ex1")
    for outer, inner in ((2 * uniform, hypothesis), (uniform, 2 * hypothesis)):
        with pytest.raises(sb.AssumptionError, match="needs uniform"):
            outer.subs(beta=inner)


def test_a_formula_that_is_no_bound_cannot_stand_in_one():
    ratio = sb.Formula("1/m", "upper") / sb.Formula("2", "upper")
    assert sb.Formula("2*x").subs(x=ratio).status == "unknown"
    with pytest.raises(sb.AssumptionError, match="not a bound"):
        sb.theorem("EEP05:thm2").subs(beta=ratio)
    with pytest.raises(sb.InputError, match="not a bound"):
        sb.stable(ratio, notion="uniform", of="loss", perturbation="remove")


def test_a_parameter_in_m_stays_at_the_full_size_through_algebra():
    base = sb.theorem("symbound:refit").subs(lam="1/m", sigma=1, kappa=1)  # m/p on a bag of p
    bagged = sb.theorem("EEP05:prop4.4").subs(gamma=2 * base, B=1)
    assert bagged.evaluate(m=100, p=10) == 2


def test_rewriting_reaches_each_operand():
    total = sb.bagging_sum("1/sqrt(m)")
    assert (2 * total).approximate() == 2 * total.approximate()
    assert (-total).jensen().status == "lower"
    assert (-total).jensen().evaluate(m=20) < -total.evaluate(m=20)


def test_float_rounds_to_the_safe_side():
    third = sb.Formula("1/3", "upper")
    assert Fraction(float(third)) > Fraction(1, 3) > Fraction(-float(-third)) - Fraction(1, 10**15)
    assert Fraction(float(-third)) < Fraction(-1, 3)
    with pytest.raises(sb.EvaluationError, match="not bound"):
        float(u)


def test_bad_operands():
    with pytest.raises(sb.EvaluationError, match="no finite real value"):
        u / 0
    with pytest.raises(sb.ParseError):
        u + "__import__('os')"
    for other in (None, [1], np.ones(2)):
        with pytest.raises(TypeError):
            u * other


def test_sympys_functions_take_formulas():
    curve = u.subs(m=1000, delta=0.05)
    assert u.symbols == {"delta": delta, "lam": lam, "m": m}
    assert sp.latex(u) == u.latex()
    assert sp.sqrt(u) == sp.sqrt(u.expr)
    assert sp.limit(u, m, sp.oo) == 0
    assert sp.lambdify(lam, curve)(0.5) == pytest.approx(float(theorem_6(**POINT)))
    assert sp.N(curve.subs(lam=0.5)) == pytest.approx(float(theorem_6(**POINT)))
    for root in (sp.nsolve(curve - 1, lam, 0.1), *sp.solve(curve - 1, lam)):
        assert theorem_6(1000, float(root), 0.05) == pytest.approx(1)


def test_algebra_under_a_notation():
    with sb.Notation(m="n", lam="mu2"):
        total = u + "mu2/n" + u.symbols["n"]
        assert total.free_names == {"n", "mu2", "delta"}
        assert total.diff("mu2").expr == sp.diff(u.expr + lam / m, lam)


@pytest.mark.parametrize("orders", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 2, 0), (1, 1, 0)])
def test_derivatives_against_mpmath(orders):
    names = [name for name, order in zip(POINT, orders, strict=True) for _ in range(order)]
    expected = mpmath.diff(theorem_6, list(POINT.values()), orders)
    assert u.diff(*names).evaluate(POINT) == pytest.approx(float(expected), rel=1e-9)
    assert float(u.subs(POINT).diff(*names)) == pytest.approx(float(expected), rel=1e-9)


def test_a_derivative_as_sympy_asks_for_it():
    assert sp.diff(u, sp.Symbol("lam"), 2) == u.diff(("lam", 2)) == u.diff("lam", "lam")
    assert [x.diff("lam").status for x in (u, sb.Formula("lam"))] == ["unknown", "exact"]


def test_a_derivative_follows_a_binding():
    expected = mpmath.diff(lambda size: theorem_6(size, 1 / mpmath.sqrt(size), 0.05), 100)
    slope = u.subs(lam="1/sqrt(m)").diff("m")
    assert slope.evaluate(m=100, delta=0.05) == pytest.approx(float(expected))


def test_a_derivative_inside_a_bagging_sum():
    # Of 2 draws from 2 points, half give one distinct point and half give two.
    slope = sb.bagging_sum("m^-a", m=2).diff("a")
    assert slope.evaluate(a=1) == pytest.approx(-np.log(2) / 4)


def test_a_kink_has_no_slope():
    slope = sb.Formula("max(2, x) + abs(x - 3)").diff("x")
    assert [slope.evaluate(x=x) for x in (1, 2.5, 4)] == [-1, 0, 2]
    for x in (2, 3):
        with pytest.raises(sb.EvaluationError):
            slope.evaluate(x=x)


@pytest.mark.parametrize(
    ("formula", "names", "error", "words"),
    [
        (sb.bagging_sum("1/sqrt(m)"), ["m"], sb.UndecidedError, "no derivative in m"),
        (sb.Formula("p/m").subs(p="sqrt(m)"), ["m"], sb.UndecidedError, "floor"),
        (u, ["x"], sb.InputError, "no x here"),
        (u, [], sb.InputError, "needs the name"),
        (u, ["lam", 0], sb.InputError, "positive integer"),
        (u, ["lam", 10**9], sb.LimitError, "at most 8"),
        (sb.theorem("EEP05:thm2"), ["beta"], sb.InputError, "is a function"),
    ],
)
def test_derivatives_that_are_refused(formula, names, error, words):
    with pytest.raises(error, match=words):
        formula.diff(*names)


def test_an_operands_own_value_survives_further_algebra():
    bound = sb.Formula("1/sqrt(m)", "upper")
    ratio = (bound.subs(m=100) / bound).subs(m=100)
    assert float(ratio.subs(m=900)) == 3
    assert float((2 * ratio).subs(m=900)) == (2 * ratio).lambdify("m")(900) == 6


def test_a_name_that_is_open_only_in_an_assumption_is_its_own():
    total = sb.Formula("1", assumptions="p <= 15") + sb.Formula("p").subs(p=10)
    assert total.evaluate(p=12) == 11
    with pytest.raises(sb.AssumptionError, match="p <= 15"):
        total.subs(p=20)


def test_a_count_is_rounded_alike_in_every_operand():
    size = sb.Formula("p")
    assert (size + "1/n").evaluate(p="n", n="m/3", m=5) == 2
    assert (size.subs(p="n", n="m/3") + "1/n").evaluate(m=5) == 2


def test_rounding_lasts_only_as_long_as_its_cause():
    total = sb.Formula("p").subs(p="n") + "n"
    assert total.evaluate(p=3, n=2.5) == 5.5
    rounded = total.subs(n="m/2")
    assert [each.evaluate(m=5, p=3) for each in (rounded, 1 * rounded)] == [5.5, 5.5]


def test_an_operand_that_was_not_rounded_stays_so():
    total = sb.Formula("c*p").subs(p="n", n="m/2") + sb.Formula("n").subs(n="m/2")
    assert total.evaluate(c=1, m=5) == total.subs(c=1).evaluate(m=5) == 4.5


def test_the_derivative_at_an_optimum_simplifies_to_zero():
    total = u + "b*lam"
    assert total.diff("lam").subs(lam=total.optimize("lam").argument).simplify().expr == 0
    assert str(sb.Formula("lam^r").diff("lam")) == "r*lam^(r - 1)"


def test_a_difference_that_cancels_deeply_is_refused():
    total = sb.bagging_sum("c/m^a")
    with pytest.raises(sb.UndecidedError, match="cancel"):
        (total.jensen() - total).rate()
