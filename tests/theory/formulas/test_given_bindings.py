"""The forms in which bindings are given."""

import pytest
import sympy as sp

import symbound as sb
from symbound.symbols import M, beta, delta, gamma, m

THEOREM = sb.theorem("EEP05:thm9")
THEIR_M, c = sp.symbols("m c")


def test_the_rule_of_thumb_as_the_paper_prints_it():
    rule = sp.Rational(632, 1000)
    bound = THEOREM.subs("β_m = 0.632·γ_<0.632m>")
    assert sp.expand(bound.expr**2 * m * delta) == 2 * M**2 + 12 * M * m * rule * gamma(rule * m)
    assert bound.status == "approximate"


@pytest.mark.parametrize(
    "arguments",
    [
        ("beta = 1/m",),
        ("β_m=1/m",),
        (r"$\beta_m = \frac{1}{m}$",),
        (r"\beta_m := \frac{1}{m} \sum_{t=1}^{2} \frac{1}{2}",),
        ("beta(m) == min(2/m, 1/m)",),
        ("beta", "1/m"),
        (("beta", "1/m"),),
        (beta, 1 / m),
        (beta(m), 1 / THEIR_M),
        (sp.Function("beta")(THEIR_M), 1 / THEIR_M),
        (sp.Eq(beta(m), 1 / m),),
        (sp.Eq(sp.Symbol("beta_m"), 1 / THEIR_M),),
        ([(beta(m), c / m), (c, 1)],),
        (zip(["beta"], ["1/m"], strict=True),),
        (["beta = c/m", sp.Eq(c, 1)],),
        ("beta = c/m, c = 1",),
    ],
)
def test_each_form_gives_the_same_bound(arguments):
    assert THEOREM.subs(*arguments, M=1).evaluate(m=28_000, delta=0.05) == 0.1


def test_a_derivation_takes_them_too():
    found = sb.derive(sb.knn(k=1)).subs(m, 7000).subs("δ = 5%")
    assert found["EEP05:thm2"].evaluate() == 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("beta",), "bindings go by name"),
        ((100,), "bindings go by name"),
        (([("m", 1, 2)],), "bindings go by name"),
        (("beta <= 1/m",), "upper bound as the value, write ="),
        (("m = M = 1",), "several equals signs"),
        (("2*m = 10",), "not a name"),
        ((beta(m - 1), 0), "must be text or a symbol"),
        ((m * M, 1), "must be text or a symbol"),
        ((m, 1, 2), "one name and its value"),
        (([(m, 1), ("m", 2)],), "bound twice"),
        ((sp.Eq(m, 2.5),), "already decided"),
    ],
)
def test_what_is_no_binding_is_refused(arguments, message):
    with pytest.raises(sb.InputError, match=message):
        THEOREM.subs(*arguments)


@pytest.mark.parametrize(
    ("ask", "name"),
    [
        (lambda: THEOREM.rate(beta=r"m^{-\alpha}"), "alpha"),
        (lambda: THEOREM.evaluate(beta=r"m^{-\alpha}", m=9, M=1, delta=0.1), "alpha"),
        (lambda: sb.table(THEOREM, beta=r"m^{-\alpha}", m=[9], M=1, delta=0.1), "alpha"),
        (lambda: THEOREM.solve_for("alpha", 0.1, beta=r"m^{-\alpha}"), "alpha"),
        (lambda: THEOREM.subs(beta=r"\frac{\beta L^2}{m}"), "beta"),
        (lambda: THEOREM.subs(beta="p/m", p=0.3), "p"),
        (lambda: THEOREM.evaluate(beta="p/m", p=0.3, m=9, M=1, delta=0.1), "p"),
        (lambda: sb.subbagging(sb.knn(), p=0.3), "p"),
    ],
)
def test_a_letter_that_is_taken_is_named_with_the_way_to_free_it(ask, name):
    with pytest.raises(sb.SymboundError, match=rf"letter {name} is taken.*Notation\({name}="):
        ask()


def test_the_advice_works():
    with sb.Notation(beta="beta_old", p="p_old", alpha="alpha_old"):
        bound = THEOREM.subs(beta_old=r"\beta p m^{-\alpha}", M=1)
        assert bound.evaluate(beta=4, p=0.25, alpha=1, m=28_000, delta=0.05) == 0.1


def test_the_keyword_ell_which_python_turns_into_l():
    formula, at = sb.Formula("c/ℓ"), {"l": 4}
    assert formula.evaluate(at, c=1) == formula.lambdify("ℓ", c=1)(**at) == 0.25
    assert formula.solve_for("c", 1, **at) == 4
    assert "4,0.25" in sb.table(formula, c=1, l=[4]).csv()
    assert sb.plot(formula, c=1, l=(1, 10)).get_xlabel() == r"$\ell$"
    assert sb.Formula("l/ℓ").evaluate(l=1, ell=4) == 0.25
    with sb.Notation(m="ℓ"):
        assert THEOREM.evaluate(beta="1/ℓ", l=28_000, M=1, delta=0.05) == 0.1
