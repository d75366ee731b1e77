"""Under any notation, and for any decorated name, what is printed reads back."""

import random
import shutil
import subprocess
from itertools import product

import pytest
import sympy as sp
from matplotlib.mathtext import MathTextParser

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.expressions.held import HeldSum, sum_index
from symbound.parsing.calls import parse_call
from symbound.parsing.checked_arithmetic import derivative
from symbound.parsing.reading import parse, spelling
from symbound.printing.latex import to_latex
from symbound.printing.letters import spelt
from symbound.printing.text import to_text
from symbound.symbols import B, M, T, alpha, beta, delta, gamma, lam, m, p, symbol

NOTATIONS = [
    {},
    {"m": "n", "p": "m", "T": "B", "B": r"\ell", "delta": "eta"},
    {
        "beta": r"\epsilon_{\mathrm{stab}}",
        "gamma": "beta",
        "alpha": "a",
        "lam": "alpha",
        "M": r"\hat{L}",
        "m": r"\ell",
    },
    {"beta": "b^*", "gamma": "g'", "alpha": r"\hat\alpha_1", "M": "L'", "m": "n_{train}", "T": "j"},
    {"gamma": r"\beta_{loo}", "alpha": "S", "M": "Theta", "m": "d", "p": "r", "B": "P", "T": "t"},
    {"m": "size", "p": "i", "alpha": "a", "M": r"\alpha_1", "B": "beta1", "T": r"\mathcal{T}"},
]
j, t, c, n = sp.Dummy("j", integer=True, positive=True), sum_index("t"), symbol("c"), symbol("n")
LEAVES = [
    m,
    m,
    M,
    B,
    T,
    p,
    delta,
    lam,
    c,
    n,
    symbol("c_j"),
    symbol("beta_loo"),
    symbol("beta1"),
    sp.Integer(2),
]
EXPRESSIONS = [
    *(f(x) for f in (alpha, beta, gamma) for x in (m, p, m - 1, m + 1, T + 1, 2 * T, 1, c * n * T)),
    *(derivative(f, order, m / 2) for f in (alpha, beta, gamma) for order in (1, 2)),
    *(x * (T + 1) for x in (m, M, B, c, lam, alpha(m), beta(m), gamma(p))),
    *(x * sp.log(m) ** 2 for x in (m, M, B, c, symbol("f"), beta(m))),
    *(
        BaggingSum(rate, j, *sizes)
        for rate in (gamma(j), symbol("c_j") / j, 2 / sp.sqrt(j))
        for sizes in ((m,), (m, p), (m - 1,), (10,), (n, T))
    ),
    BaggingSum(BaggingSum(gamma(t), t, j), j, m) * B + M,
    M**2 * m * (m - 1),
]


def assert_reads_back(expr):
    assert parse(to_text(expr)) == expr, to_text(expr)
    assert parse(f"${to_latex(expr)}$") == expr, to_latex(expr)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    a, b = (random_formula(rng, rng.randrange(depth)) for _ in range(2))
    stability = rng.choice([alpha, beta, gamma])
    return rng.choice([a + b, a * b, a / b, a * (b + 1), a**2, a**c, sp.sqrt(a), stability(a)])


@pytest.mark.parametrize("letters", NOTATIONS, ids=str)
def test_what_is_printed_reads_back(letters):
    rng = random.Random(0)
    with sb.Notation(letters):
        for expr in [*EXPRESSIONS, *(random_formula(rng, 3) for _ in range(80))]:
            assert_reads_back(expr)


@pytest.mark.parametrize("letters", NOTATIONS, ids=str)
def test_an_index_never_takes_a_letter_that_is_in_use(letters):
    total = symbol("c_t") * HeldSum(T * t + symbol("c_t") * p, (t, 1, 3)) + B
    with sb.Notation(letters):
        for printed in (to_text(total), to_latex(total)):
            assert parse(printed).doit() == total.doit()


def test_a_vacated_letter_is_an_ordinary_constant():
    with sb.Notation(alpha="a"):
        assert str(sb.Formula(r"\frac{\alpha(m+1)}{\alpha_1}")) == "alpha*(m + 1)/alpha1"
        assert sb.Formula(r"\alpha_1").latex() == r"\alpha_{1}"
        assert str(sb.Formula(parse(r"\alpha_t \alpha'"))) == "alphaprime*alpha_t"


def test_a_usual_letter_gives_way_to_a_stability():
    with sb.Notation(gamma="S"):
        assert to_latex(symbol("step_sum")) != to_latex(gamma(1))


def test_a_prime_in_a_call_opens_no_quote():
    call = parse_call(r"knn(g'(m), \hat{L}', k='L')", ["knn"])
    assert (call.args, call.keywords) == (("g'(m)", r"\hat{L}'"), {"k": "L"})


NAMES = [
    *map(
        "".join,
        product(
            ["L", "sigma", "ell", "lam", "beta"],
            ["", "bold"],
            ["", "hat", "vec"],
            ["", "star", "primeprime"],
            ["", "norm"],
            ["", "1", "_loo"],
        ),
    ),
    *[
        "Fcal",
        "Rfrakbar_S",
        "Nbb",
        "Ebb",
        "Pbold",
        "Ltilde",
        "xcheck",
        "fcal",
        "C_delta",
        "L_ell",
        "C_a_b",
    ],
]
NAMES.remove("beta")


def test_a_decorated_name_reads_back_and_matplotlib_draws_it():
    drawer = MathTextParser("path")
    for name in NAMES:
        assert parse(f"${spelt(name)}^{{2}}$") == parse(f"{name}^2") == symbol(name) ** 2
        assert spelling(f"${spelt(name)}$") == name
    for name in NAMES[::7] + NAMES[-11:]:
        assert drawer.parse(f"${spelt(name)}^{{2}}$").width > 0


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_tex_compiles_every_name_and_notation(tmp_path):
    formulas = [f"{spelt(name)}^{{2}}" for name in NAMES]
    for letters in NOTATIONS:
        with sb.Notation(letters):
            formulas += [to_latex(expr**2) for expr in EXPRESSIONS]
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
        + "\n\n".join(f"${each}$" for each in formulas)
        + r"\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, check=True, input=b"")


def test_a_sympy_symbol_may_be_named_in_latex():
    theirs = sp.Symbol(r"\hat{\sigma}")
    assert sb.latex(theirs) == to_latex(theirs) == r"\hat{\sigma}"
    assert to_text(theirs) == "sigmahat"
    assert sb.Formula(theirs / m).evaluate(sigmahat=1, m=4) == 0.25


@pytest.mark.parametrize(
    "letter",
    [
        r"n\input{x}",
        r"n % \input{x}",
        r"\hat{\input}",
        r"n\tag{1}",
        "n.",
        "{n+1}",
        "n^2",
        "e",
        "a b",
    ],
)
def test_what_is_no_letter_is_refused(letter):
    with pytest.raises(sb.InputError):
        spelling(letter)
