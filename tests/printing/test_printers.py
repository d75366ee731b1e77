import random
import shutil
import subprocess

import pytest
import sympy as sp
from matplotlib.mathtext import MathTextParser

from symbound.parsing.conversion import to_condition
from symbound.parsing.reading import parse
from symbound.printing.escaping import escape_latex, escape_markdown
from symbound.printing.latex import to_latex
from symbound.printing.text import to_text
from symbound.symbols import M, beta, delta, epsilon, k, m, p, symbol

# Each text is already in print order, so that it must print as itself.
FORMULAS = {
    "2*beta(m) + (M + 4*m*beta(m))*sqrt(log(1/delta)/(2*m))": (
        r"2 \beta_{m} + (M + 4 m \beta_{m}) \sqrt{\frac{\log(1/\delta)}{2 m}}"
    ),
    "sqrt((M^2 + 6*M*m*beta(m))/(2*m*delta))": (
        r"\sqrt{\frac{M^{2} + 6 M m \beta_{m}}{2 m \delta}}"
    ),
    "sqrt(10*(1 + 6*c)/m)": r"\sqrt{\frac{10 (1 + 6 c)}{m}}",
    "(M + 4*c)/sqrt(2*m) + rho*sqrt(2*T)": r"\frac{M + 4 c}{\sqrt{2 m}} + \rho \sqrt{2 T}",
    "sqrt(20*(2 + 12*c)/m)": None,
    "2*c/sqrt(m) + (M + 4*c*sqrt(m))*sqrt(log(20)/(2*m))": None,
    "floor(m/2)*gamma(floor(m/2))/m": None,
    "sqrt(2)*B*W/10": None,
    "e*pi": r"e \pi",
    "10*sqrt(2)*rho": r"10 \sqrt{2}\, \rho",
    "B*W*sqrt(2/T)": r"B W \sqrt{\frac{2}{T}}",
    "0.632*gamma(0.632*m)": r"0.632 \gamma_{0.632 m}",
    "beta(m - 1)^2": r"\beta_{m - 1}^{2}",
    "1 - (1 - 1/m)^m": r"1 - \left(1 - \frac{1}{m}\right)^{m}",
    "c/m^(3/4)": r"\frac{c}{m^{3/4}}",
    "gamma(floor(m/2))": r"\gamma_{\lfloor m/2\rfloor}",
    "m + 1": "m + 1",
    "1/3": r"\frac{1}{3}",
    "-0.05": "-0.05",
    "10^6": "10^{6}",
    "3.7e-8*m": r"3.7 \times 10^{-8} m",
    "2*3^m": r"2 \cdot 3^{m}",
    "0.999999999^(10^9)": "0.999999999^{10^{9}}",
    "R_gen - R_emp": r"R_{\mathrm{gen}} - R_{\mathrm{emp}}",
    "margin*p1*rate*beta1^2*eta": r"h p_{1}\, \mathit{rate}\, \beta_{(1)}^{2} \eta",
    "min(M, B*W/T)": r"\min\left(M, \frac{B W}{T}\right)",
    "B*BaggingSum(gamma(j), j, m)": (
        r"B \sum_{j=1}^{m} \frac{j \gamma_{j}}{m}\, \mathbb{P}[d(r) = j]"
    ),
    "BaggingSum(j/i^2, i, m, p)^2": (
        r"\left(\sum_{i=1}^{m} \frac{j}{i m}\, \mathbb{P}[d_{p}(r) = i]\right)^{2}"
    ),
    "BaggingSum(BaggingSum(gamma(i), i, j), j, m)": None,
    "BinomialLimit(errors, m, delta)": r"\overline{\mathrm{Bin}}(\mathit{errors}, m, \delta)",
    "Piecewise((1, m <= 2), (1/(m - 2), True))": (
        r"\begin{cases} 1 & \text{if } m \leq 2 \\ \frac{1}{m - 2} & \text{otherwise} \end{cases}"
    ),
}
OTHERS = {
    "p <= m": sp.Le(p, m),
    "m/p is an integer": sp.Contains(m / p, sp.Integers),
    "m > 2 and (k = 2 or p != 3)": (m > 2) & (sp.Eq(k, 2) | sp.Ne(p, 3)),
    "P[R_gen > epsilon] <= delta": sp.Function("P")(symbol("R_gen") > epsilon) <= delta,
    "E[R_gen^2]": sp.Function("E")(symbol("R_gen") ** 2),
    "binomial(m, k)*factorial(k)/m^m": sp.binomial(m, k) * sp.factorial(k) / m**m,
    "Sum(1/sqrt(2*k), (k, 1, m))": sp.Sum(1 / sp.sqrt(2 * k), (k, 1, m)),
    "Gamma(m)^2": sp.gamma(m) ** 2,
    r"'a$}\\ \xe9'^2": sp.Symbol("a$}\\ é") ** 2,
}
EVERYTHING = [*map(parse, FORMULAS), *OTHERS.values()]
LABELS = ["A & B_1, 95%", "[a] b", "*c", r'<>|"\{}$#^~', "a--b---c,,d", "!`?`''", "Erdős Çà ß"]


@pytest.mark.parametrize(("text", "latex"), FORMULAS.items(), ids=FORMULAS)
def test_formulas_print_as_in_a_paper(text, latex):
    assert to_text(parse(text)) == text
    assert latex in (None, to_latex(parse(text)))


@pytest.mark.parametrize("text", OTHERS)
def test_conditions_and_other_nodes(text):
    assert to_text(OTHERS[text]) == text


def test_numbers_that_sympy_scatters_are_gathered():
    deviation = M * sp.sqrt(sp.log(1 / delta) / (2 * m))
    assert to_text(deviation.subs(m, 1000)) == "M*sqrt(log(1/delta)/2000)"
    assert to_text(deviation.subs(delta, sp.Rational(1, 20))) == "M*sqrt(log(20)/(2*m))"


def test_roots_of_unknown_sign_stay_apart():
    assert to_text(sp.sqrt(M - 2) * sp.sqrt(M - 3)).count("sqrt") == 2


def test_integers_of_any_length_print():
    assert to_text(sp.Integer(10**5000 - 1)) == "9" * 5000


def test_terms_carry_their_signs():
    assert to_latex(2 * beta(m) - 1 / m + M) == r"M + 2 \beta_{m} - \frac{1}{m}"
    assert to_latex(-M) == "-M"


def test_matplotlib_draws_everything():
    parser = MathTextParser("path")
    for expr in EVERYTHING:
        assert parser.parse(f"${to_latex(expr, mathtext=True)}$").width > 0


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_pdflatex_compiles_everything_and_labels_stay_text(tmp_path):
    sample = "".join(map(chr, [*range(0x250), *range(0x370, 0x3D0), *range(0x2010, 0x2090)]))
    rows = " \\\\\n".join(map(escape_latex, ["top", *LABELS, "中"]))
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{amsmath,amssymb}"
        rf"\begin{{document}}\begin{{tabular}}{{l}}{rows}\end{{tabular}}\par {escape_latex(sample)}"
        + "\n".join(rf"\[{to_latex(expr)}\]" for expr in EVERYTHING)
        + r"\end{document}",
        encoding="ascii",
    )
    subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, check=True, input=b"")
    shown = subprocess.check_output(["pdftotext", "-raw", "all.pdf", "-"], cwd=tmp_path).decode()
    assert shown.splitlines()[1:7] == LABELS[:6]
    assert "[U+4E2D]" in shown


def test_latex_escapes():
    assert escape_latex("Erdős, λ\n≤ 1") == r"Erd\H{o}s, \ensuremath{\lambda} \ensuremath{\leq} 1"


def test_markdown_escapes():
    assert escape_markdown("a|b $c$\n<i>&\\ *d*") == r"a\|b \$c\$ &lt;i&gt;&amp;\\ \*d\*"


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("c/(0.632*m^2)", r"\frac{c}{0.632 m^{2}}"),
        ("10*c/3", r"\frac{10 c}{3}"),
        ("1000*c/999", r"\frac{1000 c}{999}"),
        ("c*log2(m)/m", r"\frac{c \log_{2}(m)}{m}"),
        ("log10(m)^2", r"(\log_{10}(m))^{2}"),
        ("m/log2(m)", r"\frac{m}{\log_{2}(m)}"),
        ("log(m)^2/log(2)", None),
        ("1/sqrt(m) + 1/(8*m^(3/2)) - 1/m^(5/2)", None),
        ("c/m^2 - c/m^3 + c/m^4", None),
        ("2/m + 5/sqrt(m)", None),
    ],
)
def test_decimals_bases_and_series(text, latex):
    assert to_text(parse(text)) == text
    assert latex in (None, to_latex(parse(text)))
    assert parse(f"${to_latex(parse(text))}$") == parse(text)


def test_derivatives_have_primes():
    second = sp.Subs(beta(k).diff(k, 2), k, m / 2)
    assert (to_text(second), to_latex(second)) == ("beta''(m/2)", r"\beta''_{m/2}")
    assert to_latex(beta(m).diff(m) ** 2) == r"(\beta'_{m})^{2}"


@pytest.mark.parametrize("relation", [sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.Eq, sp.Ne])
def test_a_number_stands_on_the_right(relation):
    written = relation(3, m)
    assert to_text(written).startswith("m ")
    assert to_latex(written).startswith("m ")
    read = to_condition(to_text(written))
    assert [read.subs(m, n) for n in (2, 3, 4)] == [written.subs(m, n) for n in (2, 3, 4)]


@pytest.mark.parametrize(
    "known", ["1 - delta", "log(1/delta)", "log(2/delta)", "M + m*beta(m - 1)"]
)
def test_roots_gather_when_the_domains_give_a_sign(known):
    assert to_text(parse(f"sqrt({known})*sqrt(M - 2)")).count("sqrt") == 1


@pytest.mark.parametrize(
    "unknown", ["1/2 - delta", "log(delta)", "log(1/(2*delta))", "M - beta(m)"]
)
def test_roots_stay_apart_when_they_do_not(unknown):
    assert to_text(parse(f"sqrt({unknown})*sqrt(M - 2)")).count("sqrt") == 2


@pytest.mark.parametrize("text", ["0.2", "0.25", "-0.5", "1234.5", "0.0125", "1/3", "1/1024", "0"])
def test_a_number_on_its_own_is_a_short_decimal(text):
    assert to_text(parse(text)) == to_latex(parse(text), inline=True) == text
    assert to_text(sp.Eq(symbol("c"), parse(text), evaluate=False)) == f"c = {text}"


def test_a_number_just_below_one_is_a_difference():
    assert to_text(1 - sp.Rational(1, 10**300)) == "1 - 1e-300"
    assert to_latex(1 - sp.Rational(1, 10**300)) == "1 - 10^{-300}"


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("12*M*c*sqrt(0.632*m)", r"12 M c \sqrt{0.632 m}"),
        ("3*c/sqrt(0.632*m)", r"\frac{3 c}{\sqrt{0.632 m}}"),
        ("2*sqrt(0.632)*c", r"2 \sqrt{0.632}\, c"),
        ("0.632^(1/4)*c/m^(3/4)", r"\frac{0.632^{1/4} c}{m^{3/4}}"),
        ("-c/(0.632*m)^(3/2)", r"-\frac{c}{(0.632 m)^{3/2}}"),
        ("5*c/(0.37*m)^0.63", None),
        ("(0.3/m)^(2/3)", None),
        ("c/0.632^a", None),
        ("c/m^(a + 1)", r"\frac{c}{m^{a + 1}}"),
        ("sqrt(0.45*m)", None),
        ("sqrt(0.6321*m)", None),
        ("sqrt(15.7*m)", None),
        ("41*sqrt(log(1/delta)/2000)", None),
        ("24*sqrt(3*(1 - exp(-1)))", None),
        ("sqrt(2)*c/5", None),
        ("10*sqrt(2/m)", None),
        ("5*sqrt(c/(3*m))", None),
        ("2*(2*c/m)^(2/3)", None),
        ("7.584*sqrt(3*m)", None),
        ("12*c*(0.632*m)^(2/3)", None),
        ("0.632^(1/3)*c/m^(2/3)", None),
    ],
)
def test_a_decimal_stays_one_under_a_root_or_a_power(text, latex):
    assert to_text(parse(text)) == text
    assert latex in (None, to_latex(parse(text)))
    assert parse(f"${to_latex(parse(text))}$") == parse(text)


@pytest.mark.parametrize("exponent", ["1/2", "-1/2", "3/2", "1/3", "-3/4"])
def test_powers_of_decimals_keep_their_value(exponent):
    rng = random.Random(exponent)
    for _ in range(40):
        times, decimal = rng.randint(1, 50), rng.randint(1, 2000) / 1000
        printed = to_text(parse(f"{times}*({decimal}*m)^({exponent})"))
        expected = times * (decimal * 7) ** float(sp.Rational(exponent))
        assert float(parse(printed).subs(m, 7)) == pytest.approx(expected, rel=1e-12), printed


@pytest.mark.parametrize(
    "text",
    [
        "(3*B*M*kappa^2/(4*b^2*m*delta))^(1/3)",
        "(4*b^2*m*delta/(3*B*M*c))^(2/5)",
        "4*(log(2/delta)/(2*m))^(1/4)*sqrt(b*c)",
        "(3/(4*m*delta))^(1/3)",
        "c/(0.632*m*p)^(3/4)",
        "p^(1/4)/m^(3/4)",
        "b^(1/3)*(a - 1)^(1/3)",
    ],
)
def test_higher_roots_are_gathered(text):
    assert to_text(parse(text)) == text


def test_gathered_roots_keep_their_value():
    rng = random.Random(0)
    values = {"2": 2, "(3/5)": 0.6, "0.632": 0.632, "a": 2.5, "b": 0.3, "(1 + m)": 8}
    point = {parse("a"): 2.5, parse("b"): 0.3, m: 7}
    for _ in range(150):
        index, expected = rng.choice([3, 4, 5, 6]), rng.choice([-9, -1, 1, 2, 12])
        text = str(expected)
        for base in rng.sample(list(values), rng.randint(2, 5)):
            times = rng.randint(-4, 4)
            text += f"*{base}^({times}/{index})"
            expected *= values[base] ** (times / index)
        for printed in (to_text(parse(text)), f"${to_latex(parse(text))}$"):
            assert float(parse(printed).subs(point)) == pytest.approx(expected, rel=1e-12), text
