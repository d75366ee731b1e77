"""The algebra of docs/proofs.md, step by step, against the catalogue's own expressions."""

import math
import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import linprog, minimize_scalar

import symbound as sb
from symbound.symbols import B, M, T, W, alpha, beta, delta, gamma, kappa, lam, m, p, rho, sigma

PROOFS = (Path(__file__).parents[2] / "docs" / "proofs.md").read_text(encoding="utf-8")
HEADINGS = re.findall(r"^### `(\w+:[\w.-]+)`$", PROOFS, flags=re.MULTILINE)


def expr(id):
    return sb.theorem(id).expr


def at(expression, **values):
    """The expression with names replaced. A stability becomes a constant."""
    calls = {
        call: sp.sympify(values[call.func.__name__])
        for call in expression.atoms(sp.core.function.AppliedUndef)
    }
    expression = expression.xreplace(calls)
    return expression.xreplace(
        {s: sp.sympify(values[s.name]) for s in expression.free_symbols if s.name in values}
    )


def same(left, right):
    """Whether two expressions agree to 40 digits at three generic points."""
    left, right = sp.sympify(left), sp.sympify(right)
    both = sp.Tuple(left, right)
    unknowns = sorted(both.atoms(sp.core.function.AppliedUndef), key=str)
    unknowns += sorted(both.free_symbols, key=str)
    for trial in range(3):
        primes = [sp.Integer(sp.prime(3 + trial + 2 * n)) for n in range(len(unknowns))]
        point = {x: v if x.is_integer else 1 / v for x, v in zip(unknowns, primes, strict=True)}
        if abs(left.xreplace(point).evalf(50) / right.xreplace(point).evalf(50) - 1) > 1e-40:
            return False
    return True


def chernoff(squared_differences, chance=delta):
    """The least t over all s with exp(s**2*sum(c**2)/8 - s*t) = chance, found by calculus."""
    s, total, level = sp.symbols("s total level", positive=True)
    deviation = s * total / 8 + level / s
    (best,) = sp.solve(deviation.diff(s), s)
    return deviation.subs(s, best).subs({total: squared_differences, level: sp.log(1 / chance)})


def test_each_promised_proof_has_one_heading():
    promised = {t.id for t in sb.catalogue if t.source.key not in ("EEP05", "PRMR02", "DW79")}
    assert promised | {"PRMR02:thm2.2"} == set(HEADINGS)
    assert len(HEADINGS) == len(set(HEADINGS))


# --- Chernoff bounds ---

REPLACED = m * (2 * beta(m) + M / m) ** 2
SEED = T * (2 * rho) ** 2
RAMP = gamma(m) / sp.Symbol("margin", positive=True)


@pytest.mark.parametrize(
    ("id", "mean", "squared_differences"),
    [
        ("BE02:thm12", beta(m), REPLACED),
        ("BE02:thm17-emp", 2 * RAMP, m * (4 * RAMP + 1 / m) ** 2),
        ("BE02:thm17-loo", RAMP, m * (2 * RAMP + 2 * RAMP + 1 / m) ** 2),
        ("symbound:joint-emp", beta(m), REPLACED + SEED),
        ("symbound:joint-loo", beta(m), m * (2 * beta(m) + 2 * beta(m - 1) + M / m) ** 2 + SEED),
        ("symbound:unused-points", M * p * T / m, m * (M / m) ** 2),
        ("L05:hoeffding", 0, m * (M / m) ** 2),
    ],
)
def test_exponential_bounds_are_the_optimised_chernoff_bound(id, mean, squared_differences):
    assert same(expr(id), mean + chernoff(squared_differences))
    assert not same(expr(id), mean + chernoff(2 * squared_differences))


def test_the_block_size_is_nearly_the_best_integer():
    sizes, ratios = np.arange(1, 51), []
    for stability in [*np.geomspace(1e-3, 2, 40), 0.499]:
        deviations = np.sqrt(sizes * (2 * stability + 1 / sizes) ** 2 * math.log(20) / 2)
        ours = float(at(expr("symbound:blocks"), beta=stability, M=1, m=50, delta=0.05)) - stability
        assert np.isclose(deviations, ours, rtol=1e-12).any()
        ratios.append(ours / deviations.min())
    assert 1.05 < max(ratios) < 1.061


def test_the_stopped_martingale_gives_theorem_2_2_with_room_to_spare():
    epsilon, failure = map(sb.symbols.symbol, ("epsilon", "failure"))
    difference = 2 * beta(m) + M / m
    threshold = difference / (2 * M)
    azuma = 2 * sp.exp(-(epsilon**2) / (2 * m * (difference + 2 * M * threshold) ** 2))
    assert same(expr("PRMR02:thm2.2"), azuma + 2 * m * failure / threshold)


def test_the_order_of_the_moment_is_nearly_the_best():
    x = sp.Symbol("x")
    ours = sp.lambdify((x, m, delta), at(expr("BKZ20:cor8"), beta=x, M=1), "math")
    for stability, size, chance in product(
        np.geomspace(1e-9, 1, 37), [1, 10, 10**3, 10**6], [0.9, 0.3, 0.2, 0.05, 1e-3, 1e-30]
    ):

        def markov(q, b=2 * stability, n=size, chance=chance):
            norm = 12 * 2**0.5 * q * n * b * math.ceil(math.log2(n)) + 4 * math.sqrt(q * n)
            return b + chance ** (-1 / q) * norm / n

        best = min(markov(2), minimize_scalar(markov, bounds=(2, 300), method="bounded").fun)
        assert 1 - 1e-9 <= ours(stability, size, chance) / best <= 1.0002


# --- Second moments ---

PATHS = {
    "emp": ["c: ab cb", "a: ab cb", "d: ab db cb", "b: ab ad bd cd cb"],
    "symmetric": ["c: ab cb", "a: ab cb", "d: ab db cb", "b: ab ac", "b: ca cb"],
    "loo": ["c: ab _b", "a: _b cb", "d: ab _b cb", "b: a_ ad _d cd c_"],
}


def steps_in(kind):
    """The number of steps on the paths, each checked to be one use of the stability."""
    count = 0
    for path in PATHS[kind]:
        point, samples = path[0], path[3:].split()
        for before, after in pairwise(samples):
            ((old, new),) = [pair for pair in zip(before, after, strict=True) if len(set(pair)) > 1]
            if kind == "loo":
                assert "_" in (old, new)
                assert point not in before + after
            else:
                assert point in (old, new)
            count += 1
    return count


@pytest.mark.parametrize(
    ("kind", "moment", "bound"),
    [
        ("emp", "symbound:moment-emp", "symbound:chebyshev-emp"),
        ("loo", "symbound:moment-loo", "symbound:chebyshev-loo"),
        ("symmetric", None, "symbound:chebyshev-symmetric"),
    ],
)
def test_the_paths_add_up_to_the_second_moment(kind, moment, bound):
    total = M**2 / (2 * m) + steps_in(kind) * M / 2 * beta(m)
    assert same(expr(bound) ** 2 * delta, total)
    assert moment is None or same(expr(moment), total)


@pytest.mark.parametrize("error", ["emp", "loo"])
def test_exchanging_names_splits_the_product_into_i_and_j(error):
    weights, hole = [Fraction(1, 3), Fraction(2, 3)], 2
    h = np.random.default_rng(0).integers(-9, 10, size=(3, 3, 2)).astype(object)
    direct = split = 0
    for a, b, c, d in product(range(2), repeat=4):
        chance = weights[a] * weights[b] * weights[c] * weights[d]
        i, i_swapped, j = (a, c, b) if error == "emp" else (hole, hole, hole)
        direct += chance * (h[a, b, c] - h[i, b, a]) * (h[a, b, d] - h[a, j, b])
        split += chance * (h[a, b, c] * h[a, b, d] - h[i_swapped, b, c] * h[c, b, d])
        split += chance * (h[i, b, a] * h[a, j, b] - h[c, b, a] * h[c, j, b])
    assert direct == split != 0


def test_products_of_centred_terms_depend_only_on_their_interaction():
    tables = np.random.default_rng(1).normal(size=(2, 3, 3, 3))
    first, second = (table - table.mean(i, keepdims=True) for i, table in enumerate(tables))
    inner = (first - first.mean(1, keepdims=True)) * (second - second.mean(0, keepdims=True))
    assert (first * second).mean() == pytest.approx(inner.mean())


C, C1 = sp.symbols("C C1", positive=True)


@pytest.mark.parametrize(
    ("id", "offset", "variance"),
    [
        ("symbound:cantelli", 2 * beta(m), beta(m) ** 2 / 2),
        ("symbound:cantelli-random", 2 * beta(m), beta(m) ** 2 / 2 + SEED / 4),
        ("symbound:out-of-bag", B * W * C, m * (m - 1) * (B * W * C1) ** 2 / m**2),
    ],
)
def test_cantellis_tail_at_the_bound_is_delta(id, offset, variance):
    variance += M**2 / (4 * m)
    assert same(variance / (variance + (expr(id) - offset) ** 2), delta)


# --- Subsets and bags ---


def designs(size, subset, members):
    """The counts n_i of every equally likely choice of subsets."""
    for chosen in product(combinations(range(size), subset), repeat=members):
        held = Counter(point for each in chosen for point in each)
        yield [held[point] for point in range(size)]


def test_fixed_subsets_sum_their_squared_differences():
    counts = [2, 2, 2, 0]  # the bound on the usage is attained: 3 subsets of 2 points
    moves = [B * alpha(2) * count / 3 for count in counts]
    direct = sum(moves) / 4 + chernoff(sum((2 * move + M / 4) ** 2 for move in moves))
    assert same(
        at(expr("symbound:fixed-subsets"), alpha=alpha(2), m=4, p=2, T=3, overlap=2), direct
    )


@pytest.mark.parametrize(("size", "subset", "members"), [(4, 2, 3), (5, 1, 4), (5, 3, 2)])
def test_random_subsets_use_the_enumerated_mean_usage(size, subset, members):
    squares = [sum(n * n for n in counts) for counts in designs(size, subset, members)]
    mean_usage = sp.Rational(sum(squares), len(squares) * members**2)
    usage = (sp.sqrt(mean_usage) + chernoff(sp.Rational(2 * subset, members), delta / 2)) ** 2
    as_fixed = at(
        expr("symbound:fixed-subsets"), alpha=alpha(subset), m=size, p=subset, T=members,
        overlap=usage * members / subset, delta=delta / 2,
    )  # fmt: skip
    ours = at(expr("symbound:random-subsets"), alpha=alpha(subset), m=size, p=subset, T=members)
    assert same(ours, as_fixed)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_steps_of_both_bounds_on_the_largest_count(k):
    crowded = np.array(list(designs(6, 2, 3))) >= k
    one = crowded[:, 0].mean()
    assert k**-k / math.e <= one <= at(expr("symbound:overlap"), m=6, p=2, T=3, k=k) / 6
    assert (crowded[:, 0] & crowded[:, 1]).mean() <= one**2
    assert (~crowded.any(axis=1)).mean() <= 1 / (6 * one)


def test_bags_of_any_number_of_draws():
    bags = list(product(range(3), repeat=4))
    copies = sp.Rational(sum(bag.count(0) for bag in bags), len(bags))
    assert at(expr("symbound:duplicates"), alpha=1, B=1, m=3, draws=4) == copies
    change = sum(len(set(bag)) ** -0.5 for bag in bags if 0 in bag) / len(bags)
    values = {"gamma": "1/sqrt(m)", "m": 3, "draws": 4}
    assert sb.theorem("symbound:draws").evaluate(B=1, **values) == pytest.approx(change)
    assert sb.theorem("symbound:draws-vote").evaluate(**values) == pytest.approx(2 * change)


def independent_bags(size, held):
    return [
        (np.flatnonzero(bag), math.prod(held if x else 1 - held for x in bag))
        for bag in product([0, 1], repeat=size)
    ]


@pytest.mark.parametrize(
    ("algorithm", "bags"),
    [
        ("bagging(arbitrary(), T=inf)", [(b, 5**-5) for b in product(range(5), repeat=5)]),
        ("bagging(arbitrary(), T=inf, draws=2)", [(b, 0.04) for b in product(range(5), repeat=2)]),
        ("subbagging(arbitrary(), T=inf, p=2)", [(b, 0.1) for b in combinations(range(5), 2)]),
        ("bernoulli_bagging(arbitrary(), T=inf, p=2)", independent_bags(5, 0.4)),
        ("poisson_bagging(arbitrary(), T=inf, p=2)", independent_bags(5, 1 - math.exp(-0.4))),
    ],
)
def test_leverages_come_from_the_largest_eigenvalue(algorithm, bags):
    left_out = np.array([[point not in bag for point in range(5)] for bag, _ in bags])
    chances = np.array([chance for _, chance in bags])

    def leverage(left_out, chances):
        largest = np.linalg.eigvalsh(np.cov(left_out.T, aweights=chances, bias=True))[-1]
        share = np.average(left_out[:, 0], weights=chances)
        return math.sqrt(largest / 4 / left_out.shape[1]) / share

    without_first = left_out[:, 0]
    direct = at(
        expr("symbound:out-of-bag"), B=1, W=1, M=1, m=5, delta=0.1, C=leverage(left_out, chances),
        C1=leverage(left_out[without_first, 1:], chances[without_first]),
    )  # fmt: skip
    derived = sb.derive(algorithm, B=1, M=1, width=1)["symbound:out-of-bag"]
    assert derived.evaluate(m=5, delta=0.1) == pytest.approx(float(direct))


@pytest.mark.parametrize(
    ("size", "subset", "share"), [(8, 4, "1/8"), (9, 4, "1/3"), (10, 7, "1/4")]
)
def test_the_threshold_learner_moves_as_far_as_the_lower_bound(size, subset, share):
    marked = 1 + math.floor(size * Fraction(share))

    def ensemble(points):
        bags = list(combinations(points, subset))
        over = [sum(x < marked for x in bag) * size > subset * marked for bag in bags]
        return sp.Rational(sum(over), len(bags))

    lower = at(expr("SBW24:thm10"), m=size, p=subset, delta=sp.Rational(share))
    assert 0 < lower <= ensemble(range(size)) - ensemble(range(1, size)) < 2 * lower


# --- Regularisation and total variation ---


@pytest.mark.parametrize(("id", "others"), [("BE02:thm22", 1 / m), ("symbound:refit", 1 / (m - 1))])
def test_linear_losses_attain_the_kernel_constants(id, others):
    w = sp.Symbol("w", real=True)

    def prediction(slope):
        (best,) = sp.solve((slope * sigma * kappa * w + lam * w**2).diff(w), w)
        return kappa * best

    assert same(expr(id), prediction((m - 1) / m - 1 / m) - prediction((m - 1) * others))


@pytest.mark.parametrize(("objective", "weight"), [("mean", 0.04), ("sum", 0.04 / 4)])
def test_least_squares_attains_its_largest_loss(objective, weight):
    # Four copies of one point with label 2, whose feature is the root of the weight.
    feature = math.sqrt(weight)
    prediction = 3 * feature * 2 / (feature**2 + weight)
    found = sb.derive(sb.least_squares(lam=0.04, objective=objective, kappa=3, Y=2))
    largest = (prediction + 2) ** 2
    stability = (2 * (prediction + 2)) ** 2 * 3**2 / (weight * 4)
    direct = at(expr("BE02:thm12"), beta=stability, M=largest, m=4, delta=0.1)
    assert found["BE02:thm12"].evaluate(m=4, delta=0.1) == pytest.approx(float(direct))


@pytest.mark.parametrize("weight", [0.05, 0.5, 5])
def test_two_hypotheses_attain_the_tanh(weight):
    tilt = math.exp(2 / (weight * 3))  # their losses swap between 0 and 1 at one of 3 points

    def minus_change(log_odds):
        return 1 / (1 + tilt * math.exp(log_odds)) - 1 / (1 + math.exp(log_odds))

    largest = -minimize_scalar(minus_change, bounds=(-20, 5), method="bounded").fun
    values = {"M": 1, "lam": weight, "m": 3}
    assert float(at(expr("symbound:gibbs-posterior"), **values)) == pytest.approx(largest)
    assert 2 * largest <= at(expr("BE02:thm24"), **values)


@pytest.mark.parametrize(("epsilon", "failure"), [(0.1, 0), (1, 0.2), (3, 0.01)])
def test_the_privacy_constant_solves_its_linear_programme(epsilon, failure):
    e = math.exp(epsilon)
    rows = [[1, -e], [-e, 1], [-1, e], [e, -1]]
    limits = [failure, failure, e - 1 + failure, e - 1 + failure]
    largest = -linprog([-1, 1], A_ub=rows, b_ub=limits, bounds=(0, 1)).fun
    values = {"M": 1, "epsilon": epsilon, "failure": failure}
    assert float(at(expr("symbound:privacy"), **values)) == pytest.approx(largest)
    assert largest < at(expr("WLF16:privacy"), **values)


# --- Gradient descent ---


def distance(steps, growth, size):
    """The recursion for the mean distance between two runs, with L = 1."""
    mean = 0
    for step in steps:
        mean = growth(step) * mean + 2 * step / size
    return mean


def test_the_convex_recursions():
    steps = [1 / math.sqrt(t) for t in range(1, 500)]
    convex = at(expr("HRS16:convex"), L=1, step_sum=sum(steps), m=7)
    assert distance(steps, lambda _: 1, 7) == pytest.approx(float(convex))
    limit = at(expr("HRS16:strongly-convex"), L=1, mu=0.25, m=7)
    assert 0.999 * limit < distance(steps, lambda step: 1 - step / 4, 7) < limit


@pytest.mark.parametrize(("c", "smoothness"), list(product([0.001, 0.1, 2], [0.1, 1, 5])))
def test_an_integer_burn_in_meets_the_nonconvex_constant(c, smoothness):
    steps = [c / t for t in range(1, 61)]
    best = min(
        3 * start / 1000 + distance(steps[start:], lambda step: 1 + smoothness * step, 1000)
        for start in range(1, 61)
    )
    assert best <= at(expr("HRS16:nonconvex"), L=1, M=3, T=60, m=1000, c=c, smoothness=smoothness)


def test_the_nonconvex_constant_is_the_real_minimum_plus_one_step():
    def total(start):
        return 3 * start + 2 * 5**2 / 0.5 * (60 / start) ** (0.5 * 2)

    least = minimize_scalar(total, bounds=(1, 1000), method="bounded").fun
    ours = at(expr("HRS16:nonconvex"), L=5, M=3, T=60, m=100, c=2, smoothness=0.5)
    assert float(ours) == pytest.approx((least + 3) / 99)


def test_the_nonsmooth_recursion_over_every_sequence_of_draws():
    steps, mean = [1, 0.5, 0.7, 0.2, 0.9], 0
    for hits, chance in independent_bags(len(steps), 1 / 20):
        apart = 0
        for t, step in enumerate(steps):
            apart = apart + 2 * step if t in hits else math.hypot(apart, 2 * step)
        mean += chance * apart
    squares = sum(step**2 for step in steps)
    ours = at(expr("BFGT20:nonsmooth"), L=1, m=20, step_sum=sum(steps), step_squares=squares)
    assert 0.9 * ours < mean <= ours
