"""n is never silently taken for a constant where it may be the sample size."""

import pytest

import symbound as sb

TAGS = {"notion": "uniform", "of": "prediction", "perturbation": "remove"}
THM2, PROP = sb.theorem("EEP05:thm2"), sb.theorem("EEP05:prop4.4")
BOTH_READINGS = r"could be the sample size or a constant.*Notation\(m="


@pytest.mark.parametrize(
    "rate",
    [
        "1/n",
        r"1/\ell",
        "c/sqrt(N)",
        "log(l)/l",
        "p/n",
        "gamma(n-1)",
        "1/|S|",
        "1/n_train",
        r"\frac{4L^2}{\gamma n}",
    ],
)
@pytest.mark.parametrize(
    "use",
    [
        lambda rate: sb.stable(rate, **TAGS),
        lambda rate: sb.Algorithm("mine", [sb.Stability(rate, **TAGS)]),
        lambda rate: THM2.subs(beta=rate),
        lambda rate: sb.Theorem("My:one", premises=[], conclusion=sb.Stability(rate, **TAGS)),
        lambda rate: sb.table(THM2, beta=rate),
    ],
)
def test_a_stability_in_another_size_is_refused(use, rate):
    with pytest.raises(sb.InputError, match=BOTH_READINGS):
        use(rate)


@pytest.mark.parametrize("tie", [{}, {"n": "m"}, {"m": "n"}, {"n": 100, "m": 100}])
def test_no_binding_settles_it_for_a_bag(tie):
    for formula in (PROP, sb.bagging_sum("gamma")):
        with pytest.raises(sb.InputError, match=BOTH_READINGS):
            formula.subs(tie, gamma="1/n")


def test_the_remedy_gives_the_guarantee_of_the_bag():
    with sb.Notation(m="n"):
        # p*gamma(p)/m is 1/m; a constant 1/n would have given p/m^2.
        assert PROP.evaluate(gamma="1/n", p=50, n=1000, B=1) == pytest.approx(1 / 1000)
        with pytest.raises(sb.InputError, match="has m but no n"):
            sb.stable("1/m", **TAGS)


@pytest.mark.parametrize(
    ("letters", "rate"),
    [
        ({"m": "n"}, "1/m"),
        ({"m": "n"}, "1/N"),
        ({"m": r"\ell"}, "1/n"),
        ({"m": "n", "p": "m"}, "1/m"),
    ],
)
def test_under_a_notation_a_stray_size_is_refused_too(letters, rate):
    with sb.Notation(letters):
        for use in (lambda: sb.stable(rate, **TAGS), lambda: THM2.subs(beta=rate)):
            with pytest.raises(sb.InputError, match="could be the sample size or a constant"):
                use()


def test_a_stray_size_is_refused_in_a_bag_even_with_a_value():
    with sb.Notation(m="n"), pytest.raises(sb.InputError, match="has m but no n"):
        PROP.evaluate(gamma="1/m", m=1000, n=1000, p=50, B=1)
    with sb.Notation(m="n", p="m"):  # here m is the bag, so both readings agree
        assert PROP.evaluate(gamma="1/m", m=50, n=1000, B=1) == pytest.approx(1 / 1000)


def test_it_is_read_where_the_reading_does_not_matter():
    at = {"M": 1, "delta": 0.05}
    assert THM2.subs(beta="1/n", m="n").evaluate(at, n=7000) == 0.1
    assert THM2.subs(beta="1/n", n="m").evaluate(at, m=7000) == 0.1
    assert THM2.evaluate(at, beta="1/n", n=7000, m=7000) == 0.1
    assert THM2.solve_for("n", 0.1, at, beta="1/n", m=7000) == pytest.approx(7000)
    assert THM2.lambdify("n", at=at, beta="1/n", m=7000)(7000) == pytest.approx(0.1)
    assert THM2.subs(beta="1/n", n=5).unbind("n").evaluate(at, n=7000, m=7000) == 0.1
    assert "7000,0.100" in sb.table(THM2, at, beta="1/n", n=[7000], m=7000).csv()
    assert THM2.subs(beta="n/m").evaluate(at, n=1, m=7000) == 0.1
    assert THM2.subs(beta=r"c\ell").evaluate(at, c="1/14000", ell=2, m=7000) == 0.1


def test_rates():
    with pytest.raises(sb.InputError, match=BOTH_READINGS):
        sb.Formula("1/n").rate()
    assert str(sb.Formula("1/n").rate("n")) == "order 1/n; tends to 0"
    assert str(sb.Formula("n/m").rate()) == "order 1/m; tends to 0; with n held constant"
    assert str(sb.Formula("c/m").rate()) == "order 1/m; tends to 0"
    renamed = THM2.subs(beta="1/n", m="n")
    assert str(renamed.rate()) == "order 1/sqrt(n); tends to 0"
    assert "1/sqrt(n)" in sb.table(renamed, rates=True).csv().split(",")
    assert "the order in n," in " ".join(sb.table(renamed, rates=True).text().split())
    assert "n is constant" in sb.table("1/n + 1/m", rates=True).csv()


def test_a_step_size_in_a_sum_is_never_taken_for_a_stability_at_that_step():
    bound = sb.theorem("HRS16:thm2.2").subs(beta=r"\frac{2L^2}{m}\sum_{t=1}^T \alpha_t")
    assert bound.evaluate(L=1, m=10_000, T=100, alpha=0.01) == pytest.approx(
        2 * 100 * 0.01 / 10_000
    )
    for schedule in ("1/sqrt(m)", "c/t"):
        with pytest.raises(sb.InputError, match="could be a step size, or a stability on t points"):
            bound.subs(alpha=schedule)
    with pytest.raises(sb.InputError, match="could be a step size"):
        sb.Formula(r"\sum_{j=0}^{2}\gamma_j").subs(gamma="1/max(m, 1)")
    assert sb.Formula(r"\sum_{j=1}^{m}\gamma_j").evaluate(gamma="1/m", m=2) == 1.5
