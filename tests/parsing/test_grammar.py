import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp
from sympy import Rational, log, sqrt

import symbound as sb
from symbound.errors import InputError, LimitError, ParseError
from symbound.expressions import BaggingSum, BinomialLimit, HeldPower
from symbound.expressions.sympy_workarounds import bounded_work
from symbound.parsing.reading import Span, canonical_name, parse, parse_values
from symbound.symbols import B, M, T, alpha, beta, delta, epsilon, gamma, k, lam, m, p, rho, symbol

c, p1, j = symbol("c"), symbol("p1"), sp.Dummy("j", integer=True, positive=True)

SPELLINGS = [
    (10**6, ["1e6", "1E6", "10^6", "10**6", "1_000_000", "1000000.0", "1e+6", "10⁶", "$10^{6}$"]),
    (Rational(1, 20), [".05", "0.05", "1/20", "5%", r"5\%", "5e-2", "5e−2", r"5\times10^{-2}"]),
    (Rational(1, 10**300), ["1e-300", "10^-300"]),
    (2 * m, ["2m", "2 m", "2×m", "2·m", "2\u00a0m", r"2\,m", r"2\cdot m", "2(m)", "2𝑚", "--2m"]),
    (m - 1, ["m−1", "m – 1", "-1+m", "[m-1]", r"\left(m-1\right)", r"\(m-1\)", "m+-1"]),
    (1 / sqrt(m), ["m^-0.5", "m^(-1/2)", "m^{-1/2}", "1/√m", "1/SQRT(m)", r"m^{-\frac12}"]),
    (c / sqrt(m), ["c/√m", r"\frac{c}{\sqrt{m}}", r"$\frac{c}{\sqrt{m}}$", r"$$c/\sqrt m$$"]),
    (m ** Rational(1, 3), ["root(m, 3)", r"\sqrt[3]{m}"]),
    (-(m**2), ["-m^2", "-m²", "-(m)**2"]),
    (512, ["2^3^2"]),
    (m / 6, ["m/2/3", "1/6*m", r"\frac m2/3", r"\tfrac16 m"]),
    (log(m), ["ln(m)", "Log(m)", "log m", r"\ln m", r"\log{m}", "log(m, e)", "log_e(m)"]),
    (log(m) / log(2), ["log2(m)", "log(m, 2)", r"\log_2 m", r"\log_{2}(m)", "log₂(m)"]),
    (3, ["log10(1000)", "log2(8)", "floor(pi)", "ceil(e)", "|1-4|", "||1-2|-4|"]),
    (log(m) ** 2, ["log(m)^2", r"\log^2 m", r"\log m \log m"]),
    (sp.Min(1, c / m), ["min(1, c/m)", "Min(1,c/m)", r"\min\{1, c/m\}"]),
    (sp.floor(m / 2), ["floor(m/2)", "⌊m/2⌋", r"\left\lfloor \frac{m}{2} \right\rfloor"]),
    (sp.ceiling(m / 2), ["ceil(m/2)", "ceiling(m/2)", r"\lceil m/2 \rceil"]),
    (sp.exp(-m), ["exp(-m)", "e^-m", "e^{-m}", r"\mathrm{e}^{-m}"]),
    (delta, ["δ", r"\delta", "$δ$"]),
    (epsilon, ["ε", "ϵ", r"\varepsilon", r"\epsilon"]),
    (lam * m, ["λm", "lambda*m", "lam m", r"\lambda m", r"lam \cdot m"]),
    (beta(m), ["beta", "β", "beta_m", "βₘ", r"\beta_m", r"\beta_{m}", "beta(m)"]),
    (beta(m - 1), [r"\beta_{m-1}", "beta(m-1)", "beta_(m-1)"]),
    (beta(m) - 1, ["beta_m-1"]),
    (alpha(p), ["alpha_p", "α_p"]),
    (gamma(Rational(79, 125) * m), ["γ_{0.632m}", "gamma(0.632*m)"]),
    (B * p * gamma(p) / m, [r"\frac{Bp\gamma_p}{m}", "B p γ_p/m"]),
    (4 * m * beta(m), [r"4m\beta_m", "4mβ_m"]),
    (m * (m - 1), ["m(m-1)", "(m)(m-1)"]),
    (M * (1 + c), [r"$M(1+c)$"]),
    (c * (1 + m), [r"c\left(1+m\right)"]),
    (rho * sqrt(2 * T), [r"\sqrt{2T}\rho", "√(2T) ρ"]),
    (p1, ["p1", "p_1", "$p_{1}$", "p₁"]),
    (symbol("max_weight"), ["max_weight", r"\mathit{max\_weight}"]),
    (symbol("R_gen"), ["R_gen", r"R_{\mathrm{gen}}"]),
    (symbol("Bp"), ["Bp"]),
    (sp.Mul(*map(symbol, "EINSQ")), ["E*I*N*S*Q"]),
    (sp.Piecewise((1, m <= 2), (1 / (m - 2), True)), ["Piecewise((1, m <= 2), (1/(m-2), True))"]),
    (sp.Piecewise((1, (m > 2) & (m < 9)), (0, True)), ["piecewise((1, 2 < m < 9), (0, true))"]),
    (BaggingSum(k / j, j, m), ["BaggingSum(k/j, j, m)", "BaggingSum(k/m, m, m, m)"]),
    (BinomialLimit(3, m, delta), ["BinomialLimit(3, m, δ)"]),
    (HeldPower(1 - Rational(1, 10**9), 10**9), ["(1-1e-9)^1e9"]),
]


@pytest.mark.parametrize(("expected", "texts"), SPELLINGS, ids=[row[1][0] for row in SPELLINGS])
def test_text_means_what_it_appears_to_mean(expected, texts):
    assert {text: parse(text) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1/2m", ["1/(2*m)", "(1/2)*m"]),
        ("c/m log(m)", ["c/(m*log(m))", "(c/m)*log(m)"]),
        ("e^2m", ["e^(2*m)", "(e^2)*m"]),
        ("√2m", ["sqrt(2*m)", "sqrt(2)*m"]),
        ("log 2/delta", ["log(2/delta)", "log(2)/delta"]),
        ("log 2m", ["log(2*m)", "log(2)*m"]),
        ("gamma_0.632m", ["gamma(0.632*m)", "gamma(0.632)*m"]),
        (r"rate*\delta", [r"\mathit{rate}", "r a t e"]),
        ("0,05", ["0.05", "0, 5"]),
        ("0,5", ["0.5", "0, 5"]),
        ("10,000", ["10000", "10, 0"]),
        ("1,500", ["1500", "1.500", "1, 500"]),
        ("1,000,000", ["1000000", "1, 0, 0"]),
        ("log(10,000)", ["10000", "10, 0"]),
        ("$10{,}000$", ["10000", "10, 0"]),
    ],
)
@pytest.mark.parametrize("read", [parse, parse_values])
def test_ambiguous_text_is_refused_with_its_readings(read, text, readings):
    with pytest.raises(ParseError, match="ambiguous") as refusal:
        read(text)
    assert [each for each in readings if each not in str(refusal.value)] == []


@pytest.mark.parametrize(
    "text",
    [
        *["", " ", "m+", "(m", "m)", "(m]", "1 000", "m 2", "1.2.3", "0x10", "m!", "5 % m", "½"],
        *["c(m+1)", "T(m)", "m(2)", r"$f(m+1)$", "ln2", "log", "sqrt(1,2)", "min(1)"],
        *[r"2\frac{1}{2}", r"\tanh^{-1}(m)", r"\input{x}", "m<2", "1...5", "m.real", "'m'"],
        *["1/m + (print(1) or 0)", "lambda: 1", "BaggingSum(1, 2, m)", "Piecewise((1, m))"],
    ],
)
def test_what_is_no_formula_is_refused(text, capsys):
    with pytest.raises(ParseError):
        parse(text)
    assert capsys.readouterr().out == ""


def test_a_misspelt_function_gets_a_suggestion():
    with pytest.raises(ParseError, match="Did you mean sqrt"):
        parse("sqtr(m)")


@pytest.mark.parametrize(
    "text",
    [
        *["1/0", "1/(m-m)", "0^-1", "0/0", "1/(1/0)", "0*(1/0)", "root(2,0)", "log(2,1)", "log(0)"],
        *["nan", "inf", "-oo", "True", "sqrt(-1)", "sqrt(-1)^2", "(-8)^(1/3)", "sqrt(1-pi)"],
        *["log(-m)", "sqrt(-m)", "Piecewise((1, m < 0))"],
    ],
)
def test_what_has_no_finite_real_value_is_refused(text):
    with pytest.raises(InputError, match=r"zero|finite|real|base 1|undefined"):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [
        *["factorial(-1)", "factorial(-m)", "FallingFactorial(m, 1/2)", "FallingFactorial(m, -1)"],
        *["Stirling2(0, 3)", "Stirling2(m, 2.5)", "LambertW(-1)", "LambertW(m, -1)"],
        "LambertW(m, 1)",
    ],
)
def test_an_argument_outside_the_domain_is_refused(text):
    with pytest.raises(InputError, match=f"{text.partition('(')[0]} needs"):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [
        *["Sum(m)", "Sum(j, j, 1, 3)", "Sum(j, (j, 1))", "Sum(j, (j, 1, 3)", "Sum(j, (j, 1, 2.5))"],
        *["Sum(1, (beta, 1, 3))", "Sum(1, (e, 1, 3))", "Sum(Sum(j, (j, 1, j)), (j, 1, 3))"],
    ],
)
def test_a_malformed_sum_is_refused(text):
    with pytest.raises(InputError):
        parse(text)


@pytest.mark.parametrize("name", ["erf", "sin", "factorial", "binomial", "Sum", "Stirling2"])
def test_the_name_of_a_rare_function_is_still_free_for_a_constant(name):
    constant = symbol(name)
    assert parse(name) == constant
    assert parse(f"{name} m") == parse(f"{name}*(m)") == parse(f"{name}[m]") == constant * m
    assert parse(rf"\mathit{{{name}}} (m + 1)") == constant * (m + 1)
    assert sb.Formula(f"{name}/m").evaluate(m=4, **{name: 2}) == 0.5


def test_in_latex_a_rare_function_is_a_command_and_letters_still_multiply():
    assert parse(r"\erf(m) + \sin m") == sp.erf(m) + sp.sin(m)
    assert parse("$Sum(m + 1)$") == symbol("S") * symbol("u") * m * (m + 1)
    assert parse("$erf m$") == sp.E * symbol("r") * symbol("f") * m
    with pytest.raises(ParseError, match=r"In LaTeX the function is \\erf"):
        parse(r"\mathit{erf}(m)")


def test_a_floor_too_close_to_call_is_not_guessed():
    assert parse("floor(tanh(1000))") == sp.floor(sp.tanh(1000), evaluate=False)


@pytest.mark.parametrize(
    "text",
    [
        *["m+" * 2000 + "m", "(" * 41 + "m" + ")" * 41, "m^" * 999 + "m", "√" * 999, "7" * 1001],
        *["1e999999999", "9^9^9^9", "exp(exp(exp(exp(10))))", "exp(1e9*log(2))", "(2^(1e9/m))^m"],
        *["9^6000*" * 9 + "1", f"sqrt({'7' * 999})", "12^(1/1009)*12^(1/1013)", "√(m^5000-3m^7-1)"],
        "log(2+" * 35 + "2" + ")" * 35,
        *["factorial(9^9^9)", "sin(9^9^9)", "Stirling2(1e9, 1e5)", "beta" + "'" * 21],
    ],
    ids=lambda text: text[:20],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse(text)
    assert sys.getprofile() is None


def test_long_integers_are_read_but_never_tested_for_primality():
    assert parse("log(9^6000+2)").args == (9**6000 + 2,)
    with pytest.raises(LimitError), bounded_work():
        sp.isprime(83**3000)


def test_work_is_bounded_in_any_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(LimitError, match="too complicated"):
        pool.submit(parse, "log(2+" * 35 + "2" + ")" * 35).result()


def test_lists_and_ranges():
    assert parse_values("1e3,1e6") == [1000, 10**6]
    assert parse_values("100,200") == [100, 200]
    assert parse_values("0.1,0.05") == [Rational(1, 10), Rational(1, 20)]
    assert parse_values("0, 1") == [0, 1]
    assert parse_values("min(1,m),m/2") == [1, m / 2]
    assert parse_values("10..1e9") == Span(10, 10**9)
    assert parse_values("0.5..1.5") == Span(Rational(1, 2), Rational(3, 2))
    assert parse_values("m/2") == m / 2
    with pytest.raises(InputError, match="backwards"):
        parse_values("9..1")


@pytest.mark.parametrize("text", ["1e3,1e6", "10..1e9", "2,5"])
def test_one_value_is_needed(text):
    with pytest.raises(ParseError, match="one value is needed here"):
        parse(text)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("delta", ["delta", "δ", r"\delta", sp.Symbol("δ")]),
        ("lam", ["lambda", "λ", r"\lambda", sp.Symbol("lambda")]),
        ("beta", ["beta_m", "β", "beta(m)", beta, beta(m), sp.Function("beta")]),
        ("p1", ["p1", "p_1", "p_{1}"]),
        ("max_weight", ["max_weight"]),
        ("objective", ["objective"]),
    ],
)
def test_canonical_names(expected, spellings):
    assert {canonical_name(each) for each in spellings} == {expected}


@pytest.mark.parametrize("name", ["", "2", "m+1", "(m)", "a b", "abs m", "log", "gamma_p", 3, None])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(InputError, match="name"):
        canonical_name(name)


@pytest.mark.parametrize("text", ["12,500", "66,256", "10,500", "25,100"])
def test_a_thousands_comma_is_not_taken_for_a_list(text):
    spaced = text.replace(",", ", ")
    with pytest.raises(ParseError, match=f"the list {spaced}"):
        parse_values(text)
    assert parse_values(spaced) == list(map(int, text.split(",")))


def test_round_sizes_are_a_list():
    assert list(map(parse_values, ["10,100", "20,200"])) == [[10, 100], [20, 200]]
