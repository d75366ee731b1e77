"""Every entry of the catalogue against its formula, typed again and computed with mpmath."""

from fractions import Fraction
from math import comb, perm

import mpmath
import pytest
from mpmath import ceil, e, exp, floor, log, mpf, pi, sqrt, tanh
from sympy.functions.combinatorial.numbers import stirling

import symbound as sb

# No two values are alike, so a symbol in the wrong place shows.
POINT = {
    "m": "50", "p": "15", "T": "20", "k": "3", "Q": "7", "M": "1.7", "B": "1.3", "W": "2.9",
    "delta": "0.07", "epsilon": "0.45", "rho": "0.011", "lam": "0.6", "sigma": "1.9",
    "kappa": "0.8", "failure": "0.0001", "overlap": "8", "max_weight": "2.3", "margin": "0.4",
    "errors": "4", "draws": "30", "L": "1.1", "smoothness": "2.1", "mu": "0.35", "c": "0.27",
    "step": "0.2", "step_sum": "3.3", "step_squares": "0.55", "C": "0.09", "C1": "0.095",
    "P": "0.71",
}  # fmt: skip
STABILITIES = {"beta": "0.3/m^0.9", "gamma": "0.7/m^0.6", "alpha": "1.2/m^0.4"}


def beta(n):
    return mpf("0.3") / mpf(n) ** mpf("0.9")


def gamma(n):
    return mpf("0.7") / mpf(n) ** mpf("0.6")


def alpha(n):
    return mpf("1.2") / mpf(n) ** mpf("0.4")


def bootstrap_mean(m, n):
    weights = [(j, perm(m, j) * int(stirling(n, j))) for j in range(1, min(m, n) + 1)]
    return sum(j * gamma(j) * weight for j, weight in weights) / mpf(m) ** (n + 1)


def binomial_limit(errors, m, delta):
    def excess(r):
        return sum(comb(m, i) * r**i * (1 - r) ** (m - i) for i in range(errors + 1)) - delta

    return mpmath.findroot(excess, (0.1, 0.3), solver="anderson")


def first_papers(m, p, T, k, Q, M, B, W, delta, epsilon, rho, lam, sigma, kappa, failure, **rest):
    b, b1, l1, l2 = beta(m), beta(m - 1), log(1 / delta), log(2 / delta)
    bagged, subbagged = bootstrap_mean(50, 50), p * gamma(p) / m
    seed = sqrt(2 * T) * rho
    values = {f"EEP05:def{number}": b for number in (1, 3, 5, 7, 10, 13)}
    values |= {f"PRMR02:def2.{number}": b for number in (1, 2, 3)}
    for suffix, S in [("", subbagged), ("-bagging", bagged)]:
        members = sqrt(2) * B * W / sqrt(T)
        polynomial = sqrt((2 * M**2 + 12 * M * B * m * S) / m / delta)
        loo = B * S + ((M + 4 * B * m / (m - 1) * m * S) / sqrt(2 * m) + members) * sqrt(l2)
        emp = 2 * B * S + ((M + 4 * B * m * S) / sqrt(2 * m) + members) * sqrt(l2)
        items = {"16-loo": polynomial, "16-emp": polynomial, "17-loo": loo, "17-emp": emp}
        values |= {f"EEP05:thm{item}{suffix}": value for item, value in items.items()}
    return values | {
        "EEP05:thm2": sqrt((M**2 + 6 * M * m * b) / (2 * m) / delta),
        "EEP05:thm4": sqrt((M**2 + 12 * M * m * b) / (2 * m) / delta),
        "EEP05:eq3": sqrt(Q * (M**2 + 6 * M * m * b) / (2 * m) / delta),
        "EEP05:thm6-emp": 2 * b + (4 * m * b + M) * sqrt(l1 / (2 * m)),
        "EEP05:thm6-loo": b + (4 * m * b + M) * sqrt(l1 / (2 * m)),
        "EEP05:lemma8": 2 * M**2 / m + 12 * M * b,
        "EEP05:lemma11": 2 * M**2 / m + 12 * M * b,
        "EEP05:thm9": sqrt((2 * M**2 + 12 * M * m * b) / m / delta),
        "EEP05:thm12": sqrt((2 * M**2 + 12 * M * m * b) / m / delta),
        "EEP05:thm14": exp(-2 * epsilon**2 / sum([rho**2] * int(T))),
        "EEP05:thm15-emp": 2 * b + ((M + 4 * m * b) / sqrt(2 * m) + seed) * sqrt(l2),
        "EEP05:thm15-loo": b + ((M + 2 * m * b1 + 2 * m * b) / sqrt(2 * m) + seed) * sqrt(l2),
        "EEP05:thm15-loo-simple": b + ((M + 4 * m * b1) / sqrt(2 * m) + seed) * sqrt(l2),
        "EEP05:prop4.1": B * bagged,
        "EEP05:prop4.2": 2 * bagged,
        "EEP05:prop4.3": B * bagged,
        "EEP05:prop4.4": B * subbagged,
        "EEP05:prop4.5": 2 * subbagged,
        "EEP05:ex1": k / m,
        "EEP05:ex2": sigma * kappa**2 / (2 * lam),
        "EEP05:ex5": 2 * k / m,
        "EEP05:ex6": (1 - (1 - 1 / m) ** m) * B * sigma * kappa**2 / (2 * lam),
        "PRMR02:def2.4": alpha(m),
        "PRMR02:thm2.1": 2 * exp(-2 * m * epsilon**2 / (2 * m * b + M) ** 2),
        "PRMR02:thm2.2": 2 * exp(-m * epsilon**2 / (8 * (2 * m * b + M) ** 2))
        + 4 * m**2 * M * failure / (2 * m * b + M),
        "PRMR02:thm2.3": sigma * kappa**2 / (lam * m),
        "PRMR02:thm3.1": alpha(p) / 3,
        "PRMR02:any-subsets": alpha(p) * rest["overlap"] / T,
        "PRMR02:weighted": B * rest["max_weight"] * alpha(p) / 3,
        "PRMR02:balanced": alpha(p) * p / m,
        "PRMR02:random-subsets": alpha(p) * p / m,
        "PRMR02:remark2": 1 + kappa**2 / lam,
    }


def later_papers(m, p, T, k, M, W, delta, epsilon, lam, sigma, kappa, failure, L, c, C, **rest):
    b, l1, h = beta(m), log(1 / delta), rest["margin"]
    margin_term = (4 * m * gamma(m) / h + 1) * sqrt(l1 / (2 * m))
    H, total = rest["smoothness"], rest["step_sum"]
    burn_in = (2 * c * L**2 / M) ** (1 / (H * c + 1)) * T ** (H * c / (H * c + 1))
    linear, root = 24 * sqrt(2) * b * ceil(log(m, 2)), 4 * M / sqrt(m)
    order = l1 * (linear * sqrt(1.5 * l1) + root) / (linear * sqrt(1.5 * l1) + root / 2)
    marked, drawn = 3, int(floor(p / m * 4))
    hypergeometric = Fraction(comb(marked, drawn) * comb(49 - marked, 15 - drawn), comb(49, 15))
    return {
        "DW79:knn": 4 * sqrt(k) / (sqrt(2 * pi) * m),
        "BE02:thm12": b + (2 * m * b + M) * sqrt(l1 / (2 * m)),
        "BE02:thm17-emp": 2 * gamma(m) / h + margin_term,
        "BE02:thm17-loo": gamma(m) / h + margin_term,
        "BE02:thm22": sigma * kappa**2 / (2 * lam * m),
        "BE02:thm24": M**2 / (lam * m),
        "L05:binomial": binomial_limit(4, 50, delta) - 4 / m,
        "L05:hoeffding": M * sqrt(l1 / (2 * m)),
        "HRS16:thm2.2": b,
        "HRS16:convex": 2 * L**2 * total / m,
        "HRS16:strongly-convex": 2 * L**2 / (rest["mu"] * m),
        "HRS16:nonconvex": (M * (burn_in + 1) + 2 * L**2 / H * (T / burn_in) ** (H * c)) / (m - 1),
        "BFGT20:nonsmooth": 2 * L**2 * (sqrt(rest["step_squares"]) + total / m),
        "WLF16:privacy": M * (exp(epsilon) - 1 + failure),
        "BKZ20:cor8": 2 * b + delta ** (-1 / order) * (linear * order + root * sqrt(order)),
        "SBW24:thm8": W**2 * C**2 / epsilon**2,
        "SBW24:thm9": W**2 * C**2 / epsilon**2 + delta,
        "SBW24:thm10": (1 - delta - 1 / m)
        * p
        / m
        * hypergeometric.numerator
        / hypergeometric.denominator,
        "SBW24:cor15": W * (C + sqrt(2 * pi / T)),
        "SBW24:thm18": W * C,
    }


def proved_here(m, p, T, k, M, B, W, delta, epsilon, rho, lam, sigma, kappa, failure, C, **rest):
    b, b1, l1, l2, odds = beta(m), beta(m - 1), log(1 / delta), log(2 / delta), 1 / delta - 1
    block, slot, n = min(m, ceil(M / (2 * b))), B * alpha(p), rest["draws"]
    mean, usage = slot * p / m, sqrt(p / T + (1 - 1 / T) * p**2 / m) + sqrt(p * l2 / T)
    shared = M**2 / m + 4 * M * mean
    out_of_bag = M**2 / (4 * m) + (1 - 1 / m) * (B * W * rest["C1"]) ** 2
    P = rest["P"]
    dependence = max(d * P**d for d in range(1, 100)) * (1 + 2 / (P * T))
    imbalance = P / (1 - P) * min(2, 1 + 3 / ((T + 1) * (1 - P)))
    values = {
        "lipschitz": B * gamma(m),
        "to-hypothesis": b,
        "to-replace": 2 * b,
        "to-pointwise": b,
        "two-removals": b + gamma(m),
        "second-removal": b * m / (m - 1),
        "member-influence": B * W / T,
        "refit": sigma * kappa**2 / (lam * m),
        "moment-loo": M**2 / (2 * m) + 4 * M * b,
        "moment-emp": M**2 / (2 * m) + 4 * M * b,
        "chebyshev-loo": sqrt((M**2 / (2 * m) + 4 * M * b) / delta),
        "chebyshev-emp": sqrt((M**2 / (2 * m) + 4 * M * b) / delta),
        "chebyshev-symmetric": sqrt((M**2 / (2 * m) + 3 * M * b) / delta),
        "joint-emp": b + mpmath.hypot((M + 2 * m * b) / sqrt(2 * m), sqrt(2 * T) * rho) * sqrt(l1),
        "joint-loo": b
        + mpmath.hypot((M + 2 * m * (b + b1)) / sqrt(2 * m), sqrt(2 * T) * rho) * sqrt(l1),
        "blocks": b + (2 * block * b + M) * sqrt(l1 / (2 * block)),
        "cantelli": 2 * b + sqrt(odds * (M**2 / (4 * m) + b**2 / 2)),
        "cantelli-random": 2 * b + sqrt(odds * (M**2 / (4 * m) + b**2 / 2 + T * rho**2)),
        "gibbs-posterior": M * tanh(M / (2 * lam * m)),
        "privacy": M * (exp(epsilon) - 1 + 2 * failure) / (exp(epsilon) + 1),
        "fixed-subsets": mean + sqrt((shared + 4 * slot**2 * rest["overlap"] * p / T) * l1 / 2),
        "random-subsets": mean + sqrt((shared + 4 * (slot * usage) ** 2) * l2 / 2),
        "overlap": m * (e * T * p / (k * m)) ** k,
        "unused-points": M * p * T / m + M * sqrt(l1 / (2 * m)),
        "duplicates": B * alpha(n) * n / m,
        "draws": B * bootstrap_mean(50, 30),
        "draws-vote": 2 * bootstrap_mean(50, 30),
        "out-of-bag": B * W * C + sqrt(odds * out_of_bag),
        "oob": sqrt((M**2 + (B * W) ** 2 * (dependence + imbalance)) / (4 * m * delta)),
    }
    return {f"symbound:{item}": value for item, value in values.items()}


def sharp(m, p, T, k, M, B, W, delta, rho, draws, **rest):
    b, l1, odds = beta(m), log(1 / delta), 1 / delta - 1

    def deviations(g, seed=0):
        return {
            "variance": sqrt(odds * ((1 + 1 / m) * (M**2 / m + g**2) / 4 + seed)),
            "mixed": sqrt((M**2 / (2 * m) + 2 * seed) * l1) + g * sqrt(odds / 2),
            "sub-gamma": sqrt((M**2 / (2 * m) + 2 * seed + 8 * g**2) * l1) + 2 * g * l1,
        }

    values = {}
    for suffix, seed in [("", 0), ("-random", T * rho**2)]:
        for name, deviation in deviations(b, seed).items():
            values[name + suffix] = b + deviation
        for name, deviation in deviations(2 * b, seed).items():
            values[f"{name}-loo{suffix}"] = (3 if name == "sub-gamma" else 1) * b + deviation
    sizes = {"subbagging": p, "subsets": p, "bagging": m, "draws": draws, "duplicates": draws}
    for name, size in sizes.items():
        mean = B * alpha(size) * size / m
        values[f"sub-gamma-{name}"] = mean + deviations(mean)["sub-gamma"]
    share = p / m
    spread = (B * alpha(p)) ** 2 * (share**2 + share * (1 - share) / T)
    tail_mean = b / delta + sqrt(odds * (1 + 1 / m) * (M**2 / (4 * m) + M * b))
    return values | {
        "moment-uniform": (b + sqrt((1 + 1 / m) * (M**2 / m + b**2) / 4)) ** 2,
        "tail-mean-loo": tail_mean,
        "tail-mean-emp": tail_mean,
        "variance-subbagging": B * alpha(p) * share + deviations(sqrt(spread))["variance"],
        "bounded-base": W,
        "bounded-base-remove": W,
        "neighbours": M * (k / m + sqrt(odds * (k + 0.25) / m)),
        "odd-neighbours": sqrt((k + 1) / (2 * pi)) / m,
    }


def limits(m, p, T, M, B, delta, rho, **rest):
    b, s = beta(m), pi / 2 * log(1 / (4 * delta * (1 - delta)))
    q, a, x = sqrt(s / (m + 1 + s)) / 2, B * alpha(p), b / (M * delta)
    values = {
        "fixed": M * q,
        "mean": b,
        "memoriser": b + (M - b) * q,
        "memoriser-remove": 2 * b + (M - 2 * b) * q,
        "counter": b + (M - b) * q,
        "seed": rho * ((T + 1) * sqrt(s / (T + 3 + s)) - 2),
        "subbagging": a * p / m + (M - a) * q,
    }
    for error in ("emp", "loo"):
        values |= {f"rare-{error}": M * x, f"parity-{error}": M * (sqrt(x / 2) - 1 / (4 * m))}
    return {f"limit-{item}": value for item, value in values.items()}


@pytest.fixture(scope="module")
def expected():
    with mpmath.workdps(40):
        point = {name: mpf(text) for name, text in POINT.items()}
        later, ours = later_papers(**point), sharp(**point) | limits(**point)
        for id in ("HRS16:convex", "HRS16:strongly-convex", "HRS16:nonconvex", "BFGT20:nonsmooth"):
            ours[f"sgd-{id.partition(':')[2]}"] = later[id]
        ours = {f"symbound:{item}": value for item, value in ours.items()}
        return first_papers(**point) | later | proved_here(**point) | ours


def test_no_entry_lacks_a_value_and_no_id_has_gone(expected):
    assert {theorem.id for theorem in sb.catalogue} == set(expected)


@pytest.mark.parametrize("theorem", sb.catalogue, ids=lambda theorem: theorem.id)
def test_value(theorem, expected):
    at = {name: value for name, value in (POINT | STABILITIES).items() if name in theorem.names}
    low, high = theorem.enclose(at)
    assert low - 1e-30 <= expected[theorem.id] <= high + 1e-30
    assert high - low <= 1e-12 * high
    assert theorem.evaluate(at) == (low if theorem.status == "lower" else high)
