"""Each convention of mathematical writing is read as a paper means it, or refused by name."""

from itertools import product

import pytest
import sympy as sp
from sympy import E, Rational, log, sqrt

import symbound as sb
from symbound.errors import ParseError
from symbound.expressions import BaggingSum
from symbound.expressions.held import sum_index
from symbound.parsing.calls import parse_call
from symbound.parsing.reading import canonical_name, parse, refuse_suffixes
from symbound.symbols import B, T, alpha, beta, delta, gamma, k, lam, m, p, symbol

L, a, b, c, ell, n, u, x = map(symbol, ["L", "a", "b", "c", "ell", "n", "u", "x"])
j, t, s = sp.Dummy("j", integer=True, positive=True), sum_index("t"), sum_index("s")
harmonic = sp.Sum(1 / t, (t, 1, T))

READ = [
    # A bracket after a letter.
    (alpha(m) * (T + 1) / m, [r"\frac{\alpha(T+1)}{m}", "α(T+1)/m", r"\alpha\left(T+1\right)/m"]),
    (alpha(m) * (1 - c) ** 2, [r"\alpha(1-c)^2"]),
    (alpha(T + 1), ["alpha_(T+1)", r"\alpha_{T+1}"]),
    (beta(m - 1), [r"\beta(m-1)", "β(m-1)"]),
    (beta(m + 1), ["beta(m+1)"]),
    (gamma(k) + gamma(p / 2), [r"\gamma(k) + \gamma(p/2)"]),
    (m ** alpha(m) * (m - 1), [r"m^\alpha(m-1)"]),
    (n * (n + 1), ["$n(n+1)$"]),
    (symbol("mu") * (n - 2), [r"\mu(n-2)"]),
    (ell * (ell + 1), [r"\ell(\ell+1)"]),
    (c * (T / n) ** a, [r"c\left(\frac{T}{n}\right)^a"]),
    (n * (n + 1), ["n(n+1)"]),
    (symbol("kappa") ** 2 / (lam * n), [r"\kappa \left( \frac{\kappa}{\lambda n} \right)"]),
    (alpha(m) * (T - 1), [r"\alpha(T-1)"]),
    (gamma(T) + beta(symbol("s")), [r"\gamma(T) + \beta(s)", "γ(T) + β(s)"]),
    (gamma(T - 1) + beta(2 * x - 1), ["gamma(T-1) + beta(2*x-1)"]),
    (gamma(m / p) + beta(m - m / k), [r"\gamma(m/p) + \beta\left(m - \frac{m}{k}\right)"]),
    (gamma(sp.floor(m / 2) - 1), [r"\gamma(\lfloor m/2\rfloor - 1)"]),
    (gamma((1 - 1 / E) * m), [r"\gamma((1-1/e)m)"]),
    (BaggingSum(gamma(j), j, p), ["BaggingSum(gamma, m, p)"]),
    # A bracket after a power.
    (L**2 * (T + 1), ["$L^2(T+1)$", r"L^2\left(T+1\right)", "L²(T+1)"]),
    (m**2 * (m - 1), ["$m^2(m-1)$"]),
    (symbol("sigma") ** 2 * (1 + c), [r"\sigma^2(1+c)"]),
    (symbol("R") ** 2 * symbol("H") ** 2 * (T + 1), ["$R^2H^2(T+1)$", "$H^2R^2(T+1)$"]),
    (L**2 * T / m, [r"L^2\left(\frac{T}{m}\right)"]),
    ((1 + c) / delta + (1 + c) / n, [r"\delta^{-1}(1+c) + n^{-1}(1+c)"]),
    (beta(m) ** 2 * (1 + c), [r"\beta^2(1+c)"]),
    (alpha(m) ** 2 * (T + 1), [r"\alpha^2(T+1)"]),
    (beta(m) ** 2 * (m - 1), [r"\beta_m^2(m-1)", r"\beta^2_m(m-1)"]),
    (symbol("Var") * log(m), [r"\mathrm{Var}\,\log m"]),
    # Scripts.
    (symbol("sigma1") ** 2, [r"\sigma^2_1", r"\sigma_1^2", "σ²₁", "sigma^2_1", r"{\sigma}_1^2"]),
    (beta(m) ** 2, [r"\beta^2_m", r"\beta^{2}_{m}"]),
    (symbol("c_a") * B, ["$c_aB$"]),
    (x**2 * u, ["$x^2u$"]),
    (x ** symbol("a1"), ["x^a_1"]),
    (10**12 * m**10, ["$10^12 m^10$"]),
    (m**12, ["$m^12$"]),
    (symbol("beta_loo"), [r"\beta_{loo}", r"\beta_{\mathrm{loo}}", r"\beta_{\rm loo}", "beta_loo"]),
    (symbol("gamma_max"), [r"\gamma_{\max}", r"\gamma_\max"]),
    (beta(m * p), [r"\beta_{mp}"]),
    (gamma(symbol("m_sub")), [r"\gamma_{m_{sub}}"]),
    (gamma(ell), [r"\gamma_\ell", "gamma_ell", "γ_ℓ"]),
    (gamma(m * Rational(79, 125)), ["γ_<0.632m>", "γ_⟨0.632m⟩", r"\gamma_{\langle 0.632m\rangle}"]),
    # What surrounds a formula.
    (c / m, [rf"\frac{{c}}{{m}}{end}" for end in (r"\qquad(12)", r", \quad (3.4)", r"\tag{A.1}")]),
    (c / m, [rf"\frac{{c}}{{m}}{end}" for end in (r"\eqno(2)", r"\label{a=b}\nonumber", r"\,.")]),
    (c / m, ["c/m    (12)", "c/m,", "$c/m$.", r"\left.c/m\right.", "$c/m$ % for all m"]),
    (c / m + 1, ["\\begin{align*} &\\frac{c}{m} % first\n \\\\ &\\quad + 1. \\end{align*}"]),
    (m / 20, [r"5% \cdot m", "$m*5%$"]),
    (3 * m, ["m *    (3)"]),
    (log(3), ["log    (3)"]),
    (c + u, ["c +\n u", "c\t+\r\n u"]),
    (T + symbol("a"), ["T +\na", "T +\ta"]),
    # Numbers and slashes.
    ((2 * E + 1) / m, [r"\frac{2e+1}{m}"]),
    (1 / (1000 * m), [r"\frac{1e-3}{m}"]),
    (Rational(1, 5), ["2e-1"]),
    (m / (m - 1), ["(m/m-1)", r"\left(m/m - 1\right)", r"{m \over m-1}", r"\nicefrac{m}{m-1}"]),
    (2 * L**2 / (lam * n), [r"2L^2/\lambda n", r"2L^2/n\lambda"]),
    (1 / (beta(m) * c), [r"1/\beta c"]),
    (sqrt(log(1 / delta) / (2 * m)), [r"\sqrt{(\ln 1/\delta)/2m}"]),
    (log(n) / n, [r"\log n/n"]),
    (log(n) / sqrt(n), [r"\log n/\sqrt{n}"]),
    (log(symbol("Hcal")) / symbol("epsilon") ** 2, [r"\log|\mathcal{H}|/\varepsilon^2"]),
    (B * sqrt(log(1 / delta) / (2 * n)), ["B√(log(1/δ)/2n)"]),
    (L**2 / (lam * m), ["L²/λm"]),
    (4000, ["$4e+3$"]),
    (2 * a * c / m, [r"\frac{c}{m}(2a)"]),
    (log(n) ** k, [r"\log(n)^k", r"\log^k(n)"]),
    (sqrt(m) * 2**k * sp.factorial(p), [r"\sqrt{m}2^k p!"]),
    # Decoration.
    (ell, [r"\ell", "ℓ"]),
    (symbol("Lhat"), [r"\hat{L}", r"\hat L", r"\widehat{L}", "L̂"]),
    (symbol("ybar"), [r"\bar y", r"\overline{y}", "ȳ"]),
    (symbol("Lprime") ** 2, ["L'^2", r"L^{\prime 2}", "L′²"]),
    (symbol("wstar1"), ["w^*_1", r"w_1^{\star}", r"w^\ast_{1}"]),
    (symbol("sigmahat1"), [r"\hat{\sigma}_1", r"\hat{\sigma_1}", "σ̂₁"]),
    (symbol("Rcalhat"), [r"\hat{\mathcal{R}}", r"\mathcal{\hat R}", r"\hat{\cal R}"]),
    (log(symbol("Fcal")), [r"\ln|\mathcal{F}|", "ln|ℱ|"]),
    (symbol("wnorm") ** 2, [r"\|w\|^2", r"\left\lVert w \right\rVert^2", "‖w‖²", "$||w||^2$"]),
    (a * b * c, ["$|a||b||c|$"]),
    # Sums.
    (harmonic, [r"\sum_{t \le T} 1/t"]),
    (sp.Sum(t**2, (t, 1, T)), [r"\sum_{t \le T} t^2"]),
    (harmonic, [rf"\sum{ends} 1/t" for ends in ("_{t=1}^T", "^{T}_{t=1}", r"_{1\le t\le T}")]),
    (harmonic + b, [r"\sum_{t=1}^T \frac{1}{t} + b", r"b + \sum\limits_{t\in[T]} t^{-1}"]),
    (sp.Sum(1 / t + b, (t, 1, T)), [r"\sum_{t=1}^T (\frac{1}{t} + b)"]),
    (harmonic + symbol("t"), [r"(\sum_{t=1}^T 1/t) + t"]),
    (sp.Sum(s * t, (s, 1, t), (t, 1, T)), [r"\sum_{t=1}^T\sum_{s=1}^t st"]),
    (BaggingSum(gamma(j), j, n), [r"\sum_{k=1}^n \frac{k\gamma_k}{n} P_n(d = k)"]),
]


@pytest.mark.parametrize(("meant", "texts"), READ, ids=[row[1][0] for row in READ])
def test_it_is_read_as_a_paper_means_it(meant, texts):
    assert {text: parse(text) for text in texts} == dict.fromkeys(texts, meant)


REFUSED = {
    "alpha(T+1)": ["alpha_{T+1}", "alpha*(T+1)"],
    r"\alpha(m+1)": [r"\alpha_{m+1}", r"\alpha*(m+1)"],
    r"\beta\left(n+1\right)": [r"\beta_{n+1}", r"\beta*(n+1)"],
    r"\alpha(m-1)": [r"\alpha_{m-1}", r"\alpha*(m-1)"],
    r"\frac{2L^2}{\gamma(m-1)}": [r"\gamma_{m-1}", r"\gamma*(m-1)"],
    r"\gamma(2T)": [r"\gamma_{2T}", r"\gamma*(2T)"],
    r"\frac{\alpha(T)}{m}": [r"\alpha_{T}", r"\alpha*(T)"],
    **{
        rf"{letter}{left}({inside}{right}){after}": [f"{letter}_{{{inside}}}", f"*({inside})"]
        for left, right in (("", ""), (r"\left", r"\right"))
        for letter, inside, after in [
            *[(r"\gamma", r"\frac{m}{\delta}", "^{1/2}"), (r"\beta", r"\frac{n}{T}", "^c")],
            *[(r"\alpha", r"\frac{k}{m}", ""), (r"\gamma", r"\sqrt{\frac{m}{\delta}}", "")],
            *[(r"\gamma", "m/k", "^2"), (r"\beta", "L", ""), (r"\beta", "1-c", "")],
            *[(r"\gamma", x, "") for x in ("T-1", "2s-1", "s-t", "T/2+1")],
        ]
    },
    "γ(T-1)": ["γ_{T-1}", "γ*(T-1)"],
    "gamma(1-q)": ["gamma_{1-q}", "gamma*(1-q)"],
    r"{\beta}^2(m)": ["at that size", "product"],
    r"\beta^2(m)": [r"\beta_{m}^2", r"\beta^2*(m)"],
    r"\gamma^{2}\left(T-1\right)": [r"\gamma_{T-1}^{2}", r"\gamma^{2}*(T-1)"],
    r"\beta^2_m(p)": [r"\beta^2_m if it depends on p", r"\beta^2_m*(p)"],
    **{
        call: ["function", "one name", "product"]
        for call in [
            *[r"\Phi^{-1}(1-\delta)", r"\Phi ^ { - 1 } ( 1 - \delta )", r"Q^{-1}(1-\delta)"],
            *[r"\mathrm{kl}^{-1}(c)", r"\mathrm{erf}^{-1}(x)", r"\mathrm{erf}^2(x/2)"],
            *[r"\hat\sigma^2(\lambda)", r"\hat R^{2}(h)", r"\mathfrak{R}_m^2(H)", "σ²(w_t)"],
            *[r"\tilde\gamma(m-1)", r"\hat\beta (m-1)", r"\beta^*(m-1)", r"\hat\beta^2(m-1)"],
            *[r"h(1-\delta)", r"H\left(1-\delta\right)", "$E(X+Y)$", r"\sigma^2(0) + 1"],
            *[r"{\hat\sigma}^2(\lambda)", r"{\Phi}^{-1}(1-\delta)", r"{\cal R}(H)"],
            *[r"\mathrm{Tr}\left(K+\lambda I\right)", r"\mathrm{Var}\,X", r"\text{Tr}\{K\}"],
        ]
    },
    r"\log p/(1-p)": [r"\log(p/(1-p))", r"\log(p)/(1-p)"],
    r"\log|H|/\delta": [r"\log(|H|/\delta)", r"\log(|H|)/\delta"],
    **{rf"\frac{{c}}{{m}}{x}": ["equation number"] for x in ("~(3b)", r"\,(3a)", r"\;[12]")},
    r"2\beta\,(12)": ["equation number"],
    "$5e+2$": ["5*10^(2)", "5*e + 2"],
    "1/2m + δ": ["1/(2*m)", "(1/2)*m"],
    "$x_12_3$": ["_{12}", r"_1 \cdot 2"],
    r"\sum_{\tau=1}^T\eta_{k\tau}": ["changes with the index tau"],
    r"\sum_{i=1}^m x_{ijk}": ["changes with the index i"],
    r"\sum_{i \le d}\binom{m}{i}": [r"\sum_{i=0}", r"\sum_{i=1}"],
    r"\sum_{t \le T} 1/\max(t, 1)": [r"\sum_{t=0}", r"\sum_{t=1}"],
    r"\sum_{k=1}^{5}\frac{k}{10}P[d(r)=k]": ["P_m", "P_s"],
    "Sum(P[d=k+1], (k, 1, p))": ["P_m", "P_s"],
    r"\beta_m(\delta)": ["depends on", "product"],
    r"\beta_{cn}": ["size", "constant"],
    r"\beta_{loo-1}": ["constant", "product"],
    r"\beta_m^{\mathrm{loo}}": ["label", "power"],
    r"\beta^{(1)}": ["label", "power"],
    r"\gamma_0.632m": ["(0.632*m)", "(0.632)*m"],
    r"12MBp\gamma'_p": [r"\gamma'(p) for the derivative", "gamma_p if the prime"],
    "$k^22^k$": ["^{22}", r"^2 \cdot 2"],
    "$n2^n$": ["n_{2}", r"n \cdot 2"],
    "$R_gen$": ["R_{gen}", "R_g en"],
    "$e^-2m$": ["e^(-2*m)", "(e^-2)*m"],
    r"\frac{c}{m} (12)": ["equation number", "*12"],
    r"\frac{c}{m} \quad m": ["remark", "factor"],
    r"\frac{c}{m} \text{ if } m": ["prose"],
    r"\frac{2e-1}{m}": ["2*10^(-1)", "2*e - 1"],
    "(2e+1)/m": ["2*10^(1)", "2*e + 1"],
    "2n/n+1": ["2n/(n+1)", "(2n/n)+1"],
    "$1/2m$": ["1/(2*m)", "(1/2)*m"],
    "$1/n L$": ["1/(n*L)", "(1/n)*L"],
    r"p/m\gamma_p": [r"p/(m*\gamma_p)", r"(p/m)*\gamma_p"],
    r"\log n/\delta": [r"\log(n/\delta)", r"\log(n)/\delta"],
    r"\log(en/d)^d": ["logarithm", "argument"],
    r"\delta + 1 % - 2": [r"1\%", "comment"],
    r"\\frac{c}{m}": ["doubled"],
    r"\sum_{t=1}^T c + t": ["brackets", "another letter"],
    r"\sum_{t=1}^T \eta_t": ["eta_t changes with the index t", r"\sum_{t=1}^T c/t", r"T\eta"],
    "Sum(a_ij, (j, 1, 3))": ["a_ij changes with the index j"],
    r"\sum_t t": ["first and last"],
    r"\max_i x_i": ["argument"],
    r"\|u - v\|": ["norm"],
    r"\mathbb{E} X": ["expectation"],
    "P[X > 1]": ["only probability"],
    r"R_{emp}[f]": ["not a function"],
    r"\Gamma\left(n+1\right)": ["not a function"],
    r"\operatorname{tr} K": ["not a function"],
    r"\beta \le c/m": ["one side"],
    **{order: ["constant", "C*("] for order in ("O(1/m)", r"\tilde O\left(1 + m\right)")},
    **{order: ["constant", "C*("] for order in (r"\mathcal{O}(m)", r"\Theta(m)", "Ω(m)")},
}


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_names_the_readings_or_the_remedy(text):
    with pytest.raises(ParseError) as refusal:
        parse(text)
    assert [each for each in REFUSED[text] if each not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("text", "command"),
    [
        *[("\frac{1}{m}", r"\frac"), ("\beta", r"\beta"), ("\alpha", r"\alpha"), ("\nu", r"\nu")],
        *[("\theta", r"\theta"), ("\rho", r"\rho"), ("\varepsilon", r"\varepsilon")],
    ],
)
@pytest.mark.parametrize(
    "read", [parse, canonical_name, lambda x: parse_call(f"knn({x})", ["knn"])]
)
def test_a_string_that_was_not_raw_is_noticed(read, text, command):
    with pytest.raises(ParseError, match="raw string") as refusal:
        read(text)
    assert f'r"{command}"' in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "P[d(r)=k]",
        "P[d=k]",
        "P(d(r)=k)",
        r"\mathbb{P}_{\mathbf{r}}[d(\mathbf{r}) = k]",
        r"\Pr(d=k)",
    ],
)
def test_the_law_of_distinct_draws(text):
    law = sb.Formula(text)
    # Of the 5^5 draws, 10 sets of three points are each covered in 150 ways.
    assert law.subs(m=5, k=3).expr == Rational(10 * 150, 5**5)
    assert law.evaluate(m=5, k=6) == law.evaluate(m=1000, k=1001) == 0


def test_the_law_of_a_large_sample():
    ways = sum((-1) ** i * sp.binomial(632, i) * (632 - i) ** 1000 for i in range(633))
    exact = sp.binomial(1000, 632) * ways / 1000**1000
    assert sb.Formula("P[d=0.632m]").evaluate(m=1000) == pytest.approx(float(exact), rel=1e-14)


def test_a_partial_sum_of_the_law():
    total = sb.Formula(r"\sum_{k=1}^{2} P_m[d=k]").evaluate(m=5)
    assert total == pytest.approx((5 + 10 * 30) / 5**5, rel=1e-15)


@pytest.mark.parametrize(("law", "points"), [("P", 4), ("P_{m-1}", 3)])
def test_a_coefficient_does_not_choose_the_law(law, points):
    counts = [len(set(draw)) for draw in product(range(points), repeat=points)]
    expected = sum(count / 3 for count in counts if count <= 3) / len(counts)
    total = sb.Formula(rf"\sum_{{k=1}}^{{m-1}}\frac{{k}}{{m-1}}{law}[d(r)=k]")
    assert total.evaluate(m=4) == pytest.approx(expected, rel=1e-14)


def test_equal_terms_are_counted():
    assert parse(r"\sum_{t=1}^T c") == parse("Sum(c, (t, 1, T))") == T * c
    assert parse(r"\sum_{t=0}^T c") == (T + 1) * c
    assert parse("Sum(c, (s, 1, t), (t, 1, 4))").doit() == (1 + 2 + 3 + 4) * c
    assert sb.Formula(r"\sum_{t=1}^m 1/m^2").rate() == sb.Formula("1/m").rate()


@pytest.mark.parametrize("ends", ["_{t=3}^T", "_{t=1}^{T/2}", "_{t=1}^x"])
def test_a_range_that_may_be_improper_stays_a_sum(ends):
    assert isinstance(parse(rf"\sum{ends} c"), sp.Sum)


def test_a_letter_is_not_taken_for_a_misspelt_function():
    with pytest.raises(ParseError) as refusal:
        parse("kappa(m)")
    assert "alpha" not in str(refusal.value)


def test_an_equals_sign_in_a_formula_makes_no_keyword():
    formulas = (r"\sum_{t=1}^T t", "P[d=k]", "P(d=k)")
    assert parse_call(f"knn({', '.join(formulas)})", ["knn"]).args == formulas


def test_a_full_stop_does_not_hide_a_suffix():
    with pytest.raises(ParseError, match="10000 for the number"):
        refuse_suffixes("m", "10k.")
