import pickle
import re
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import M, delta, gamma, m, p, symbol

c = symbol("c")
thm2, thm6, thm9 = map(sb.theorem, ["EEP05:thm2", "EEP05:thm6-emp", "EEP05:thm9"])
eq18, prop4_4 = sb.theorem("EEP05:thm15-loo"), sb.theorem("EEP05:prop4.4")


def test_the_rule_of_thumb_prints_as_in_a_paper_and_is_approximate():
    bound = thm9.subs(beta="0.632*gamma(0.632*m)").simplify()
    assert bound.latex() == r"\sqrt{\frac{2 M^{2} + 7.584 M m \gamma_{0.632 m}}{m \delta}}"
    assert bound.status == "approximate"
    assert bound.subs(gamma="c/m").status == "approximate"
    assert "approximate" in str(bound)
    assert "approximate" in bound.explain()


@pytest.mark.parametrize(
    ("size", "status"), [("m - 1", "upper"), ("floor(m/2)", "upper"), ("m/2", "approximate")]
)
def test_only_a_whole_size_keeps_a_bound_a_bound(size, status):
    assert thm9.subs(beta=f"gamma({size})").status == status


def test_a_stability_is_bound_at_every_size_and_its_m_is_its_own():
    both = eq18.subs(beta="c/m", m=100, rho=0, T=1, M=1)
    expected = c / 100 + (1 + 200 * c / 99 + 2 * c) / sp.sqrt(200) * sp.sqrt(sp.log(2 / delta))
    assert sp.simplify(both.expr - expected) == 0
    assert eq18.subs(m=100, rho=0, T=1, M=1).subs(beta="c/m").expr == both.expr
    assert prop4_4.subs(gamma="c/m", B=1).expr == c / m


def test_elsewhere_m_is_the_full_size():
    assert prop4_4.subs(gamma="c/m^2", c="m", B=1).expr == 1 / p


def test_a_formula_for_an_integer_is_floored_visibly():
    half = prop4_4.subs(gamma=1, B=1, p="m/2")
    assert half.expr == sp.floor(m / 2) / m
    assert half.subs(m=101).expr == sp.Rational(50, 101)
    assert "p = floor(m/2)" in half.explain()


def test_a_name_takes_the_domain_of_its_role():
    renamed = prop4_4.subs(gamma=1, B=1, p="size")
    assert renamed.subs(size="m/2").expr == sp.floor(m / 2) / m
    with pytest.raises(sb.AssumptionError, match="integer"):
        renamed.evaluate(size=2.5, m=10)


def test_bindings_may_refer_to_each_other_in_any_order():
    assert sb.Formula("k/m").subs(m="2*k", k=10).expr == sp.Rational(1, 2)
    assert sb.Formula("k/m").subs(m=20).subs(k="m/2").expr == sp.Rational(1, 2)


@pytest.mark.parametrize("bindings", [{"m": "m + 1"}, {"m": "k", "k": "m"}])
def test_circular_bindings_are_refused(bindings):
    with pytest.raises(sb.InputError, match="circular"):
        sb.Formula("k/m").subs(bindings)


@pytest.mark.parametrize("key", ["m", sp.Symbol("m"), sp.Symbol("m", real=True), m])
def test_any_m_is_our_m(key):
    assert sb.Formula(1 / sp.Symbol("m")).subs({key: 4}).expr == sp.Rational(1, 4)


@pytest.mark.parametrize(
    "value", ["1/20", "5%", ".05", 0.05, np.float32(0.05), Fraction(1, 20), sp.Float(0.05)]
)
@pytest.mark.parametrize("name", ["delta", "δ", r"\delta"])
def test_spellings_of_one_binding(name, value):
    assert sb.Formula("1/delta").evaluate({name: value}) == 20


@pytest.mark.parametrize(
    ("bindings", "cause"),
    [
        ({"delta": 2}, "delta < 1"),
        ({"delta": 0}, "delta > 0"),
        ({"m": 2.5}, "m to be an integer"),
        ({"m": 0}, "m >= 1"),
        ({"M": -1}, "M > 0"),
        ({"gamma": "-1/m"}, r"gamma\(p\) >= 0"),
        ({"p": 200}, "p <= m"),
    ],
)
@pytest.mark.parametrize("method", ["subs", "evaluate", "enclose"])
def test_a_failing_assumption_is_named_with_its_theorem(method, bindings, cause):
    point = {"m": 100, "p": 10, "M": 1, "B": 1, "delta": 0.05, "gamma": "1/m"}
    with pytest.raises(sb.AssumptionError, match=f"EEP05:thm16-loo needs {cause}"):
        getattr(sb.theorem("EEP05:thm16-loo"), method)(point | bindings)


def test_a_plain_formula_keeps_p_within_m():
    with pytest.raises(sb.AssumptionError, match="p <= m"):
        sb.Formula("p/m").evaluate(p=3, m=2)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), None, [1, 2], 1j, True])
def test_what_is_no_real_number_is_refused_by_name(value):
    with pytest.raises(sb.InputError, match="delta"):
        thm9.subs(delta=value)


def test_an_open_assumption_travels_until_it_is_decided():
    def states(formula):
        return [each.state for each in formula.assumptions if each.condition is not None]

    some = prop4_4.subs(gamma=1, B=1, p=10)
    assert states(some) == ["open"]
    assert "m >= 10" in str(some)
    assert states(some.subs(m=10)) == ["holds"]
    for use in (lambda: some.evaluate(m=9), lambda: some.lambdify("m")([20, 9])):
        with pytest.raises(sb.AssumptionError, match="m >= 10"):
            use()


def test_eq_19_needs_a_stability_that_does_not_grow():
    with pytest.raises(sb.AssumptionError, match=r"beta\(m - 1\) >= beta\(m\)"):
        sb.theorem("EEP05:thm15-loo-simple").subs(beta="m")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(sb.InputError, match="Did you mean delta"):
        thm9.subs(detla=0.01)


def test_an_unbound_stability_is_no_gamma_function():
    for use in (lambda f: f.evaluate(m=10), lambda f: f.lambdify("m")):
        with pytest.raises(sb.EvaluationError, match="gamma is not bound"):
            use(sb.Formula(gamma(m)))


def test_binding_again_gives_the_formula_for_the_new_value():
    first = thm2.subs(beta="1/m", M=1, delta=0.05)
    assert first.evaluate(m=7000) == pytest.approx(0.1)
    assert first.evaluate(m=7000, delta=0.2) == pytest.approx(0.05)
    assert first.simplify().evaluate(m=7000, delta=0.2) == pytest.approx(0.05)
    assert first.unbind("M").free_names == {"M", "m"}


def test_after_a_rewriting_a_binding_can_be_repeated_but_not_changed():
    rewritten = sb.bagging_sum("c/sqrt(m)").subs(c=2).jensen()
    assert rewritten.evaluate(m=10, c=2) == rewritten.evaluate(m=10)
    with pytest.raises(sb.InputError, match="c is fixed at 2"):
        rewritten.evaluate(m=10, c=3)


@pytest.mark.parametrize("status", ["upper", "lower"])
def test_numbers_are_rounded_to_the_safe_side(status):
    third = sb.Formula("1/m", status)
    sign = 1 if status == "upper" else -1
    assert sign * (Fraction(third.evaluate(m=3)) - Fraction(1, 3)) > 0
    with mpmath.workdps(80):
        assert 0 < sign * (third.evaluate(m=3, digits=50) - mpmath.mpf(1) / 3) < 1e-49


@pytest.mark.parametrize(
    ("outer", "status", "inner", "expected"),
    [
        ("sqrt(x)", "exact", "upper", "upper"),
        ("1/x", "exact", "upper", "lower"),
        ("1/x", "upper", "lower", "upper"),
        ("sqrt(x)", "upper", "approximate", "approximate"),
        ("sqrt(x)", "upper", "lower", None),
        ("(x - 1)^2", "exact", "upper", None),
    ],
)
def test_a_bound_goes_only_where_the_formula_is_monotone(outer, status, inner, expected):
    formula, value = sb.Formula(outer, status), sb.Formula("1/m", inner)
    if expected is None:
        with pytest.raises(sb.AssumptionError, match="cannot be replaced"):
            formula.subs(x=value)
    else:
        assert formula.subs(x=value).status == expected


def test_one_theorem_goes_into_another_with_its_assumptions():
    chained = thm9.subs(beta=prop4_4)
    assert chained.expr == sb.theorem("EEP05:thm16-loo").expr
    assert chained.status == "upper"
    assert {theorem.id for theorem in chained.theorems} == {thm9.id, prop4_4.id}
    with pytest.raises(sb.AssumptionError, match="p <= m"):
        chained.subs(p=5, m=4)


def test_simplify_keeps_the_terms_apart():
    bound = thm6.subs(beta="c/m")
    assert len(bound.simplify().expr.args) == 2
    assert sb.Formula("(m^2 - 1)/(m - 1) + M").simplify().expr == m + 1 + M


def test_lambdify_agrees_with_evaluate_and_reopens_a_name():
    bound = thm6.subs(beta="1/m", M=1, delta=0.05)
    sizes, levels = np.array([[10], [10**6]]), np.array([0.5, 1e-300])
    expected = [[bound.evaluate(m=size, delta=level) for level in levels] for size in sizes[:, 0]]
    np.testing.assert_allclose(bound.lambdify("m", "delta")(sizes, levels), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "sizes", "expected"),
    [
        ("log(20*m^4)/sqrt(m)", np.array([10**6]), [0.0582577745]),
        ("sqrt(log(m)/m)", [10**20], [6.786140424e-10]),
        ("1 - (1 - 1/m)^m", [1e7, 1e17], [0.6321205772, 0.6321205588]),
        ("Piecewise((1, m <= 2), (1/(m - 2), True))", [2, 4], [1, 0.5]),
    ],
)
def test_where_floats_go_wrong(text, sizes, expected):
    formula = sb.Formula(text)
    np.testing.assert_allclose(formula.lambdify("m")(sizes), expected, rtol=1e-8)
    np.testing.assert_allclose(
        [formula.subs(m=size).evaluate() for size in sizes], expected, rtol=1e-8
    )


def test_a_constant_curve_is_an_array():
    assert sb.Formula("k/m").subs(k="m/2").lambdify("m")([2, 4]).tolist() == [0.5, 0.5]
    assert sb.Formula("k/m").subs(k="m").lambdify("m")([2, 4]).tolist() == [1, 1]


def test_a_close_floor_is_not_decided_in_floating_point():
    assert sb.Formula("floor(tanh(m))").subs(m=20).evaluate() == 0


def test_a_pole_is_an_error():
    for use in (sb.Formula("1/(m - 1)").subs, sb.Formula("min(1, 1/(m - 1))").evaluate):
        with pytest.raises(sb.EvaluationError):
            use(m=1)


def test_formulas_pickle():
    bound = sb.theorem("EEP05:thm17-emp-bagging").subs(gamma="c/sqrt(m)", c=1, B=1, M=1, W=1, T="m")
    before = bound.evaluate(m=100, delta=0.1)
    copy = pickle.loads(pickle.dumps(bound))
    assert copy == bound
    assert copy.evaluate(m=100, delta=0.1) == before


def test_simplify_leaves_a_vast_power_alone():
    formula = sb.Formula("10^(1e10*x/(1e10*x + 1))*x/m").simplify()
    assert formula.evaluate(x=1e-10, m=1) == pytest.approx(10**0.5 * 1e-10)


def test_simplify_does_not_factorise_with_a_long_coefficient():
    formula = sb.Formula("c*x/7 + c/500 + (499/500)^500").simplify()
    assert formula.evaluate(c=1, x=7) == pytest.approx(1.002 + 0.998**500)


def test_a_formula_knows_which_bindings_reach_it_and_what_it_still_lacks():
    formula = sb.theorem("EEP05:prop4.4").subs(gamma="c/m", p="n")
    offered = {"c": sb.Formula("2*a"), "a": sp.Integer(3), "unrelated": sp.Integer(1)}
    assert formula.relevant(offered).keys() == {"c", "a"}
    assert formula.missing(offered) == {"B", "m"}
    assert "n" in formula.integers()
    assert formula.general.expr == sb.theorem("EEP05:prop4.4").expr


def test_a_theorem_has_a_bounds_members_only_if_it_bounds_the_gap():
    pinned = (Path(__file__).parents[2] / "interface.txt").read_text(encoding="utf-8")
    for kind, id in [("Bound", "EEP05:thm2"), ("TailBound", "PRMR02:thm2.1")]:
        theorem = sb.theorem(id)
        assert type(theorem.subs()).__name__ == kind
        members = set(re.findall(rf"^{kind}\.(\w+)", pinned, re.MULTILINE))
        for name in members:
            assert getattr(theorem, name) == getattr(theorem.subs(), name)
        stability = sb.theorem("EEP05:ex1")
        assert {name for name in members if hasattr(stability, name)} == {"id", "statement"}
