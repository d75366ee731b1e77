import math
import random
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings, strategies as st

import symbound as sb
from symbound import Formula

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=20)
BASE = sb.stable("m^-0.75", notion="uniform", of="prediction", perturbation="remove")
RIDGE = sb.tikhonov(lam=0.1, objective="mean")
USUAL = {"M": 1, "delta": 0.05}


def at_unit_constants(bound):
    constants = {"B", "W", "M", "sigma", "kappa"} & bound.names - bound.history.bindings.keys()
    return bound.subs(dict.fromkeys(constants, 1)).subs(
        {"delta": 0.05} if "delta" in bound.names else {}
    )


@pytest.fixture(scope="module")
def subbagged():
    return at_unit_constants(sb.derive(sb.subbagging(RIDGE, p="m/2", T="m"))["EEP05:thm17-emp"])


def test_sample_sizes_of_theorems_2_and_6():
    assert sb.theorem("EEP05:thm2").sample_size(0.1, USUAL, beta="1/m") == 7000  # an exact tie
    assert sb.theorem("EEP05:thm6-emp").sample_size(0.1, USUAL, beta="5/m") == 66256


@pytest.mark.parametrize(
    ("text", "gap", "size"),
    [
        ("log(m)/m", 0.01, 648),
        ("1/sqrt(m)", 0.03, 1112),
        ("1/sqrt(m)", 1e-30, 10**60),
        ("1/m", 5, 1),
        ("1/(m - 2)", 1, 3),
        ("sqrt(m - 1000)/m", 1, 1000),
        ("sqrt(1/100 - 1/m)", 0.1, 100),
        ("1/m + max(0, 1 - abs(m - 10^12))", 0.1, 10**12 + 1),
        ("log(m)/log(2)/m", "10/1024", 1024),
        ("1/log(m + 1)", 0.05, 485165195),  # exp(20) = 485165195.4
        ("(1 + 1/m)^(m + 1)", 2.72, 791),
    ],
)
def test_sample_size_of_awkward_formulas(text, gap, size):
    assert Formula(text).sample_size(gap) == size


@settings(seeded, max_examples=10)
@given(st.integers(2, 40), st.integers(1, 60), st.integers(1, 300), st.integers(2, 25))
def test_sample_size_of_a_sawtooth_against_enumeration(period, height, spike, share):
    def value(n):
        tooth = Fraction(height * (n % period), period * n)
        return tooth + Fraction(1, 1 + (n - spike) ** 2) + Fraction(1, n)

    text = f"{height}*(m/{period} - floor(m/{period}))/m + 1/(1 + (m - {spike})^2) + 1/m"
    failing = [n for n in range(1, 2000) if value(n) > Fraction(1, share)]  # it falls like 61/n
    assert Formula(text).sample_size(f"1/{share}") == failing[-1] + 1


@pytest.mark.parametrize(
    "algorithm",
    [RIDGE, sb.knn(3), sb.bagging(BASE, T="m"), sb.disjoint_bagging(BASE, p=50)],
    ids=str,
)
def test_the_sample_size_of_every_derived_bound_agrees_with_its_values(algorithm):
    for bound in map(at_unit_constants, sb.derive(algorithm)):
        if bound.rate().converges:
            size = bound.sample_size(0.1)
            assert bound.enclose(m=size - 1)[1] > 0.1
            assert all(bound.enclose(m=n)[0] <= 0.1 for n in (size, size + 1, size + 49, 2 * size))
        else:
            with pytest.raises(sb.InfeasibleError):
                bound.sample_size(0.1)


def test_sample_size_of_a_bagging_sum_against_the_exact_law():
    def total(n):
        return mpmath.fsum(
            c * mpmath.sqrt(k) for k, c in enumerate(sb.occupancy(n).counts())
        ) / n ** (n + 1)

    failing = [n for n in range(1, 100) if total(n) > 0.1]
    assert sb.bagging_sum("1/sqrt(m)").sample_size(0.1) == failing[-1] + 1


def test_assumptions_restrict_the_answer():
    assert Formula("1/m", assumptions=["m > 40"]).sample_size(0.5) == 41
    assert Formula("p/m").solve_for("p", 3, m=50) == 50
    with pytest.raises(sb.InfeasibleError, match="m <= 40, which fails for all large m"):
        Formula("1/m", assumptions=["m <= 40"]).sample_size(0.5)
    with pytest.raises(sb.AssumptionError, match="leaves no value for T"):
        Formula("1/T", assumptions=["T < 1/2"]).solve_for("T", 0.5)


def test_an_assumption_on_every_bag_size_restricts_the_answer():
    total = sb.bagging_sum("1/sqrt(m) - c")  # a stability is never negative
    assert total.optimize("c", m=100).argument == 0.1
    assert total.optimize("m", c=0.1).argument == 100
    dipping = sb.bagging_sum("(m - 20)^2/m^3 - 1/10^5")  # first negative at 20
    with pytest.raises(sb.InfeasibleError, match="fails for all large m"):
        dipping.sample_size(0.1)
    assert dipping.solve_for("m", 1000) == 1
    assert dipping.optimize("m").argument == 19


def test_an_unknown_keeps_to_its_residue_class():
    found = sb.derive(sb.knn(3), delta=0.05)
    [bound] = [each for each in found if each.label == "EEP05:thm2 via DW79:knn"]
    k = bound.solve_for("k", 0.1, m=10**5)
    assert k % 2 == 1
    assert bound.evaluate(k=k, m=10**5) <= 0.1 < bound.evaluate(k=k + 2, m=10**5)


def test_an_infeasible_target_names_the_floor_and_the_mend(subbagged):
    with pytest.raises(sb.InfeasibleError, match=r"never goes below 0\.2716.*T >= 738"):
        subbagged.sample_size(0.1, T=100)
    with pytest.raises(sb.InfeasibleError):
        subbagged.sample_size(0.1, T=737)
    size = subbagged.sample_size(0.1, T=738)
    with mpmath.workdps(40):
        values = [
            20 / mpmath.mpf(n)
            + mpmath.sqrt(mpmath.log(40)) * (41 / mpmath.sqrt(2 * n) + 1 / mpmath.sqrt(369))
            for n in (size, size - 1)
        ]
        assert values[0] <= mpmath.mpf("0.1") < values[1]


def test_the_mend_for_an_infeasible_parameter_is_the_least_that_works(subbagged):
    with pytest.raises(sb.InfeasibleError, match="its limit as T grows") as caught:
        subbagged.solve_for("T", 0.1, m=10**4)
    size = next(n for n in range(1, 10**6) if 20 / n + 41 * math.sqrt(math.log(40) / 2 / n) < 0.1)
    assert f"m >= {size}," in str(caught.value)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("sqrt(1/100 + 1/m)", "never goes below 0.1000"),
        ("m/1000 + 1/m", "grows without bound, and never goes below 0.06324, .* m = 32"),
        ("1 - 1/m", "tends to 1.000"),
    ],
)
def test_reasons_for_infeasibility(text, reason):
    with pytest.raises(sb.InfeasibleError, match=reason):
        Formula(text).sample_size(0.1)


def test_a_formula_that_never_settles_is_refused():
    with pytest.raises(sb.UndecidedError):
        Formula("m - 2*floor(m/2)").sample_size(0.5)


@pytest.mark.parametrize("item", ["thm2", "thm4", "thm9", "thm12", "thm6-emp", "thm6-loo"])
def test_closed_sample_sizes_agree_with_the_search(item):
    theorem = sb.theorem(f"EEP05:{item}")
    closed = theorem.sample_size("epsilon", beta="c/m")
    for c, gap in [(1, 0.1), (5, 0.1), (0.3, 0.017), (0.001, 500)]:
        size = theorem.sample_size(gap, USUAL, beta=f"{c}/m")
        assert closed.evaluate(USUAL, c=c, epsilon=gap) == size


def test_a_closed_form_keeps_its_conditions():
    theorem = sb.theorem("EEP05:thm17-emp").subs(USUAL, gamma="1/m", B=1, W=1)
    closed = theorem.sample_size(0.1)
    assert closed.evaluate(T=2000, p=10) == theorem.sample_size(0.1, T=2000, p=10)
    assert closed.evaluate(T=2000, p=10**9) == 10**9
    with pytest.raises(sb.AssumptionError):
        closed.evaluate(T=100, p=10)


@pytest.mark.parametrize("text", ["a*log(m)/m", "a*m", "a/m + m", "a*(m - 3)^2", "a/(m - 3)"])
def test_no_closed_form_is_guessed(text):
    with pytest.raises(sb.UndecidedError):
        Formula(text).sample_size("g")


def test_a_real_closed_form_rounds_to_the_safe_side():
    least, most = (Formula(text).solve_for("x", "g") for text in ("1/x", "3*x"))
    assert Fraction(least.evaluate(g=3)) > Fraction(1, 3) > Fraction(most.evaluate(g=1))


def test_a_bound_parameter_is_reopened(subbagged):
    spare = (0.1 - 20 / 10**6) / math.sqrt(math.log(40)) - 41 / math.sqrt(2 * 10**6)
    assert subbagged.solve_for("T", 0.1, m=10**6) == math.ceil(2 / spare**2)
    assert subbagged.subs(m=10).sample_size(0.1) == subbagged.sample_size(0.1)


@seeded
@given(st.sampled_from(["delta", "lam", "B", "W"]), st.integers(5, 7), st.integers(10, 90))
def test_a_real_boundary_is_the_last_float_that_meets_the_target(subbagged, name, digits, percent):
    bound, gap = subbagged.subs(m=4 * 10**digits), percent / 400 + 0.1
    found = bound.solve_for(name, gap)
    if found > 1e-300:
        beyond = math.nextafter(found, 0 if name in ("delta", "lam") else math.inf)
        with mpmath.workdps(50):
            inside, outside = (bound.evaluate({name: x}, digits=45) for x in (found, beyond))
            assert inside <= mpmath.mpf(repr(gap)) < outside


@seeded
@given(st.integers(20, 200), st.integers(1, 400), st.integers(0, 30))
def test_solving_for_a_subsample_size_against_enumeration(size, gap, bias):
    def meets(p):
        return Fraction(bias, p) + Fraction(size, size // p) <= gap

    good, every = [p for p in range(1, size + 1) if meets(p)], range(1, size + 1)
    formula = Formula(f"{bias}/p + m/floor(m/p)")
    if not good:
        with pytest.raises(sb.InfeasibleError):
            formula.solve_for("p", gap, m=size)
    elif meets(1) and not meets(size):
        assert formula.solve_for("p", gap, m=size) == next(p for p in every if not meets(p)) - 1
    elif len(good) == size:
        assert formula.solve_for("p", gap, m=size) == (size if size > bias else 1)
    else:
        with pytest.raises(sb.UndecidedError, match=f"met for (p = )?{good[0]}"):
            formula.solve_for("p", gap, m=size)


def test_a_two_sided_answer_is_refused_by_name():
    with pytest.raises(sb.UndecidedError, match="12 <= m <= 88"):
        Formula("m/1000 + 1/m").solve_for("m", 0.1)
    with pytest.raises(sb.UndecidedError, match="every x meets"):
        Formula("1/(1 + x)").solve_for("x", 2)


def test_an_unknown_in_an_exponential():
    bound = sb.derive(sb.private(0.1), M=1)["HRS16:thm2.2"]
    assert bound.solve_for("epsilon", 0.1) == pytest.approx(math.log(1.1), rel=1e-15)


def test_a_name_that_stands_for_an_integer_is_one():
    assert Formula("1/sqrt(T)").subs(T="n").solve_for("n", 0.03) == 1112


def test_bad_questions():
    theorem = sb.theorem("EEP05:thm2")
    with pytest.raises(sb.InputError, match="Did you mean delta"):
        theorem.solve_for("detla", 0.1)
    with pytest.raises(sb.InputError, match="Did you mean delta"):
        theorem.sample_size(0.1, detla=0.1)
    with pytest.raises(sb.InputError, match="is the unknown"):
        theorem.sample_size(0.1, m=10)
    with pytest.raises(sb.InputError, match="is a function"):
        theorem.solve_for("beta", 0.1)
    with pytest.raises(sb.SymboundError, match="beta"):
        theorem.sample_size(0.1, USUAL)


def test_the_boundary_is_sought_across_values_that_are_not_allowed():
    # There is no value from 11 to 19.
    rising = Formula("k + sqrt((k - 10)*(k - 20))/100")
    falling = Formula("100/k + sqrt((k - 10)*(k - 20))/(100*k)")
    roots = {k: math.sqrt((k - 10) * (k - 20)) for k in range(1, 200) if not 10 < k < 20}
    assert rising.solve_for("k", 50) == max(k for k in roots if k + roots[k] / 100 <= 50)
    assert falling.solve_for("k", 30) == min(k for k in roots if (100 + roots[k] / 100) / k <= 30)
    assert rising.solve_for("k", 15) == 10


@pytest.mark.parametrize("text", ["sqrt(a - m)", "log(a - m)", "1 + (a - m)^(3/2)"])
def test_no_closed_sample_size_for_a_formula_that_ceases_to_have_a_value(text):
    with pytest.raises(sb.UndecidedError, match="only up to some m"):
        Formula(text).sample_size("epsilon")


@pytest.mark.parametrize(
    ("text", "gap"), [("a/m", 0), ("a/m", -1), ("1 + a/m", 1), ("1 + a/m^3", 0.5), ("b + a/m", 0)]
)
def test_a_target_that_no_constants_meet_is_infeasible(text, gap):
    with pytest.raises(sb.InfeasibleError, match="for every m"):
        Formula(text).sample_size(gap)


def test_the_closed_form_for_a_private_algorithm_agrees_with_the_search():
    bound = sb.derive("private", delta=0.05)["symbound:cantelli"]
    closed = bound.sample_size(0.1)
    assert closed.evaluate(M=1, epsilon=0.01) == bound.sample_size(0.1, M=1, epsilon=0.01)
    for too_large in (0.03, 1):  # each breaks one of its two conditions
        with pytest.raises(sb.AssumptionError):
            closed.evaluate(M=1, epsilon=too_large)


@pytest.mark.parametrize(
    ("algorithm", "id", "name", "gap", "given", "left_open"),
    [
        (
            "bagging(svm(lam=0.1, objective=mean), T=100)", "EEP05:thm17-emp-bagging", "m", 0.1,
            {"delta": 0.01}, {"kappa": (0.001, 0.04)},
        ),
        (
            "subbagging(arbitrary(), p=10)", "symbound:unused-points", "T", 0.3,
            {"M": 1, "m": 1000}, {"delta": (0.001, 0.5)},
        ),
        (
            "private(epsilon=0.01)", "symbound:cantelli", "m", 0.1,
            {"delta": 0.05}, {"M": (0.1, 1.5)},
        ),
        (
            "least_squares(lam=0.01, objective=mean, Y=1)", "EEP05:thm6-emp", "m", 0.1,
            {"delta": 0.1}, {"kappa": (0.01, 2)},
        ),
    ],
)  # fmt: skip
def test_a_closed_form_in_one_open_name_agrees_with_the_search(
    algorithm, id, name, gap, given, left_open
):
    bound, rng = sb.derive(algorithm, at=given)[id], random.Random(0)
    closed = bound.solve_for(name, gap)
    for _ in range(4):
        point = {each: rng.uniform(*ends) for each, ends in left_open.items()}
        assert closed.evaluate(point) == bound.solve_for(name, gap, point)


@pytest.mark.parametrize("other", ["sqrt(10)", "sqrt(delta)"])
def test_a_ceiling_that_is_always_on_a_jump(other):
    formula = sb.Formula(f"ceil(2500*(2 + {other})^2/(4 + 2*{other})^2)*delta")
    assert formula.solve_for("delta", 1) == 1 / 625


def test_a_tower_of_exponentials_is_answered_or_refused():
    assert sb.Formula("exp(-exp(m)) + 1/m").sample_size(1e-4) == 10001
    with pytest.raises(sb.UndecidedError):
        sb.Formula("exp(-exp(exp(x)))").solve_for("x", 1e-10)
