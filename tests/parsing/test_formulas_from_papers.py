"""Formulas as their sources typeset them, against expressions built with SymPy alone."""

import pytest
import sympy as sp
from sympy import E, Rational, exp, log, sqrt

from symbound.errors import ParseError
from symbound.expressions import BaggingSum
from symbound.expressions.held import sum_index
from symbound.parsing.reading import parse
from symbound.symbols import (
    B,
    M,
    Q,
    T,
    alpha,
    beta,
    delta,
    epsilon,
    gamma,
    k,
    lam,
    m,
    p,
    rho,
    symbol,
)

C_K, G, K, L, N, R, a, b, d, ell, eta, n, r, sigma, u = map(
    symbol, ["C_K", "G", "K", "L", "N", "R", "a", "b", "d", "ell", "eta", "n", "r", "sigma", "u"]
)
Hcal, c0, c1, n_T, n_V, mu = map(symbol, ["Hcal", "c0", "c1", "n_T", "n_V", "mu"])
j, t = sp.Dummy("j", integer=True, positive=True), sum_index("t")
bm, gp, confidence = beta(m), gamma(p), sqrt(log(2 / delta))

# Elisseeff, Evgeniou and Pontil (2005), and Poggio, Rifkin, Mukherjee and Rakhlin (2002).
PAPERS = {
    r"\sqrt{\delta^{-1} \frac{M^2 + 6Mm\beta_m}{2m}}. \quad (1)": sqrt(
        (M**2 + 6 * M * m * bm) / (2 * m * delta)
    ),
    r"\sqrt{\delta^{-1} \frac{M^2 + 12Mm\beta_m}{2m}}. \quad (2)": sqrt(
        (M**2 + 12 * M * m * bm) / (2 * m * delta)
    ),
    r"2\beta_m + (4m\beta_m + M) \sqrt{\frac{\log(1/\delta)}{2m}}, \quad (5)": 2 * bm
    + (4 * m * bm + M) * sqrt(log(1 / delta) / (2 * m)),
    r"\sqrt{\delta^{-1} \frac{2M^2 + 12Mm\beta_m}{m}}. \quad (10)": sqrt(
        (2 * M**2 + 12 * M * m * bm) / (m * delta)
    ),
    r"2\beta_m + \left(\frac{M + 4m\beta_m}{\sqrt{2m}} + \sqrt{2T\rho} \right) "
    r"(\sqrt{\log 2/\delta}), \quad (17)": 2 * bm
    + ((M + 4 * m * bm) / sqrt(2 * m) + sqrt(2 * T * rho)) * confidence,
    r"\frac{M + 2m\beta_{m-1} + 2m\beta_m}{\sqrt{2m}}": (M + 2 * m * beta(m - 1) + 2 * m * bm)
    / sqrt(2 * m),
    r"B \sum_{k=1}^m \frac{k\gamma_k}{m} \mathbb{P}_{\mathbf{r}} [d(\mathbf{r}) = k],": B
    * BaggingSum(gamma(j), j, m),
    r"2 \sum_{j=1}^m \frac{j\beta_j}{m} \mathbb{P}_{\mathbf{r}}[d(\mathbf{r}) = j]": 2
    * BaggingSum(beta(j), j, m),
    r"2 \frac{k}{m} \sum_{j=1}^m \mathbb{P}_{\mathbf{r}}[d(\mathbf{r}) = j]": 2
    * k
    / m
    * BaggingSum(m / j, j, m),
    r"B\gamma_p \frac{p}{m}.": B * gp * p / m,
    r"\sqrt{\delta^{-1} \frac{2M^2 + 12MBp\gamma_p}{m}} \quad (23)": sqrt(
        (2 * M**2 + 12 * M * B * p * gp) / (m * delta)
    ),
    r"\frac{M + 4B(m/m-1)p\gamma_p}{\sqrt{2m}} + \frac{\sqrt{2}BM}{\sqrt{T}}": (
        M + 4 * B * m / (m - 1) * p * gp
    )
    / sqrt(2 * m)
    + sqrt(2 / T) * B * M,
    r"\frac{M + 4Bp\gamma_p}{\sqrt{2m}} \sqrt{\log 2/\delta}. \quad (26)": (M + 4 * B * p * gp)
    / sqrt(2 * m)
    * confidence,
    r"\frac{B}{T} M.": B * M / T,
    r"\frac{2M^2}{m\varepsilon^2}": 2 * M**2 / (m * epsilon**2),
    r"\exp \left\{ -\frac{2m\varepsilon^2}{(M + 4m\beta_m)^2} \right\},": exp(
        -2 * m * epsilon**2 / (M + 4 * m * bm) ** 2
    ),
    r"\exp\left(-\frac{2\ell\varepsilon^2}{(4\ell\beta_\ell + M)^2}\right).": exp(
        -2 * ell * epsilon**2 / (4 * ell * beta(ell) + M) ** 2
    ),
    r"\frac{4\ell^2 M\delta}{2\ell\beta_\ell + M}.": 4
    * ell**2
    * M
    * delta
    / (2 * ell * beta(ell) + M),
    r"\varepsilon + \beta_\ell + M\delta": epsilon + beta(ell) + M * delta,
    r"\frac{C_K \sigma}{2\lambda \ell}.": C_K * sigma / (2 * lam * ell),
    r"\frac{\ell}{p}": ell / p,
}
# Standard results as public lecture notes state them: those of Bousquet and Elisseeff; Hardt, Recht
# and Singer; Mohri, Rostamizadeh and Talwalkar; Shalev-Shwartz and Ben-David; and Ke and others.
NOTES = {
    r"\exp\Big(-\frac{2m\epsilon^2}{(4m\beta + M)^2}\Big),": exp(
        -2 * m * epsilon**2 / (4 * m * bm + M) ** 2
    ),
    r"2\beta + (4m\beta + M)\sqrt{\ln(1/\delta)/(2m)}": 2 * bm
    + (4 * m * bm + M) * sqrt(log(1 / delta) / (2 * m)),
    r"\beta + (2n\beta + M)\sqrt{\frac{\log(1/\delta)}{2n}}": bm
    + (2 * n * bm + M) * sqrt(log(1 / delta) / (2 * n)),
    r"\frac{M^2}{\lambda m} .": M**2 / (lam * m),
    r"M^2/(\lambda m)": M**2 / (lam * m),
    r"G^2r^2/(n\lambda)": G**2 * r**2 / (n * lam),
    r"2\rho^2/(\lambda m)": 2 * rho**2 / (lam * m),
    r"2L^2\alpha T / m": 2 * L**2 * alpha(m) * T / m,
    r"2L/(\lambda n)": 2 * L / (lam * n),
    r"RL/\sqrt T": R * L / sqrt(T),
    r"2L^2\eta E": 2 * L**2 * eta * symbol("E"),
    r"\frac{2L^2u}{n}.": 2 * L**2 * u / n,
    r"\frac{2G^2}{\lambda\alpha n_T}": 2 * G**2 / (lam * alpha(m) * n_T),
    r"L/(B\sqrt{n})": L / (B * sqrt(n)),
    r"\frac{L^2 \sqrt{T}}{n}": L**2 * sqrt(T) / n,
    r"\frac{2L^2}{n}\sum_{t=1}^T\alpha_t,": 2 * L**2 / n * sp.Sum(alpha(t), (t, 1, T)),
    r"\frac { 2 \eta \rho _ { f } G _ { f } } { m } "
    r"\sum _ { t = 1 } ^ { T } ( 1 + \eta L _ { f } ) ^ { t - 1 }": 2
    * eta
    * symbol("rho_f")
    * symbol("G_f")
    / m
    * sp.Sum((1 + eta * symbol("L_f")) ** (t - 1), (t, 1, T)),
    r"2\sqrt{\frac{\log(2K)}{2n_V}}.\tag{$\ast$}": 2 * sqrt(log(2 * K) / (2 * n_V)),
    r"\ln N/(2\varepsilon^2)": None,
    r"2DC_{a, b} \sqrt{\frac{\ln 1/\delta}{n}},": 2
    * symbol("D")
    * symbol("C_a_b")
    * sqrt(log(1 / delta) / n),
    r"C^2_{a,b} \ln 1/\delta \cdot \max\left\{\frac{1}{a}, \frac{1}{b}\right\}": symbol("C_a_b")
    ** 2
    * log(1 / delta)
    * sp.Max(1 / a, 1 / b),
    r"C_{a,b}^2 \ln \frac 1\delta": symbol("C_a_b") ** 2 * log(1 / delta),
    r"\frac{1-a}{\sqrt b}": (1 - a) / sqrt(b),
    r"\sqrt{\frac{\log|\mathcal{H}| + \log(1/\delta)}{2n}}": sqrt(
        (log(Hcal) + log(1 / delta)) / (2 * n)
    ),
    r"\boxed{\sqrt{\frac{\log|\mathcal{H}| + \log(c_0/\delta)}{c_1 \cdot n}}}": sqrt(
        (log(Hcal) + log(c0 / delta)) / (c1 * n)
    ),
    r"\sqrt{(\log|\mathcal{H}| + \log(c_0/\delta)) / (c_1 n)}": sqrt(
        (log(Hcal) + log(c0 / delta)) / (c1 * n)
    ),
    r"\log\frac{c_0 |\mathcal{H}|}{\delta}": log(c0 * Hcal / delta),
    r"2|\mathcal{H}|\exp(-2n\epsilon^2)": 2 * Hcal * exp(-2 * n * epsilon**2),
    r"\sqrt{\frac{\log|\mathcal{H}|+\log\frac{2}{\delta}}{2m}} .": sqrt(
        (log(Hcal) + log(2 / delta)) / (2 * m)
    ),
    r"\sqrt{8m(\log N + \log(1/\delta))}": sqrt(8 * m * (log(N) + log(1 / delta))),
    r"2\exp\left(-\frac{2n\epsilon^2}{(b-a)^2}\right)": 2 * exp(-2 * n * epsilon**2 / (b - a) ** 2),
    r"\sqrt{\frac{d \log(n/d) + \log(1/\delta)}{n}}": sqrt((d * log(n / d) + log(1 / delta)) / n),
    r"\left(1 - \frac{\mu}{L}\right)^T": (1 - mu / L) ** T,
    r"\sqrt{\frac{2d\log\frac{em}{d}}{m}} "
    r"+ \sqrt{\frac{\log\frac{1}{\delta}}{2m}}. \quad (3.29)": sqrt(2 * d * log(E * m / d) / m)
    + sqrt(log(1 / delta) / (2 * m)),
    r"\sqrt{\frac{2(N+1)\log\frac{em}{N+1}}{m}}": sqrt(2 * (N + 1) * log(E * m / (N + 1)) / m),
    r"\sqrt{\frac{2(d+1)\log\frac{e\,m}{d+1}}{m}}": sqrt(2 * (d + 1) * log(E * m / (d + 1)) / m),
    r"3\sqrt{\frac{\log\frac{2}{\delta}}{2m}} \tag{3.4}": 3 * sqrt(log(2 / delta) / (2 * m)),
    r"\sqrt{\frac{\log(m/d)}{m/d}}": sqrt(log(m / d) * d / m),
    r"(\gamma +1/n) \sqrt{n \log(1/\delta)}": (gamma(m) + 1 / n) * sqrt(n * log(1 / delta)),
    r"\sqrt{(\gamma + 1/n) \log(1/\delta)}": sqrt((gamma(m) + 1 / n) * log(1 / delta)),
    r"\gamma^2 + 1/n": gamma(m) ** 2 + 1 / n,
    r"\sqrt{\delta^{-1} Q \frac{M^2}{2m}}": sqrt(Q * M**2 / (2 * m * delta)),
    r"\frac{2L^2}{n}\sum_{t=1}^T\eta_t,": None,
    r"2L \sum_t \alpha_t / n": None,
    r"\frac{\|\theta^*\|^2}{2u} + \frac{2L^2u}{n}.": symbol("thetastarnorm") ** 2 / (2 * u)
    + 2 * L**2 * u / n,
    r"\lambda\|w^*\|^2 + \frac{2\rho^2}{\lambda m}.": lam * symbol("wstarnorm") ** 2
    + 2 * rho**2 / (lam * m),
    r"\lambda||w^*||^2": lam * symbol("wstarnorm") ** 2,
    r"\lambda \|\mathbf u\|^2": lam * symbol("uboldnorm") ** 2,
    r"\frac{\sigma^2 \kappa^2}{2\lambda m},": sigma**2 * symbol("kappa") ** 2 / (2 * lam * m),
    r"\gamma \log n \log\frac{e}{\delta} + L \sqrt{\frac{\log(e/\delta)}{n}},": gamma(m)
    * log(n)
    * log(E / delta)
    + L * sqrt(log(E / delta) / n),
    r"n\gamma(\log n)^2": n * gamma(m) * log(n) ** 2,
    r"\sqrt{2\rho^2/(B^2 m)}": sqrt(2 * rho**2 / (B**2 * m)),
    r"2\mathfrak{R}_m(G) + \sqrt{\frac{\log\frac{1}{\delta}}{2m}}": None,
    r"\exp \left\{ -2\varepsilon^2 / \sum_{t=1}^T c_t^2 \right\}. \quad (16)": None,
}
FORMULAS = PAPERS | NOTES


def at_a_point(expr):
    expr = expr.replace(
        lambda x: x.func in (alpha, beta, gamma),
        lambda x: len(x.name) / (x.args[0] + ord(x.name[0])),
    )
    values = {x: 3 + sum(map(ord, x.name)) % 13 for x in expr.free_symbols}
    return expr.subs(values | {delta: Rational(1, 7), m: 23}).doit().evalf(30)


@pytest.mark.parametrize("text", [text for text, meant in FORMULAS.items() if meant is not None])
def test_a_published_formula_is_read(text):
    read, meant = parse(text), FORMULAS[text]
    assert read.free_symbols == meant.free_symbols
    assert read == meant or abs(at_a_point(read) / at_a_point(meant) - 1) < 1e-25


@pytest.mark.parametrize("text", [text for text, meant in FORMULAS.items() if meant is None])
def test_one_that_is_ambiguous_or_not_a_function_of_constants_is_refused(text):
    with pytest.raises(ParseError):
        parse(text)
