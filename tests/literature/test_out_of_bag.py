"""The out-of-bag bound: its lemmas by enumeration, its values, and what it refuses."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

import mpmath
import pytest
import sympy as sp
from scipy.stats import poisson

import symbound as sb
from symbound.literature.methods import Inclusion
from symbound.literature.proved_oob import oob_variance
from symbound.symbols import B, M, T, W, m, p

ANY = sb.arbitrary(1)
OOB = sb.theorem("symbound:oob")


def convex(B=1):
    return sb.lipschitz(B=B, M=1, convex=True)


@pytest.mark.parametrize(
    ("algorithm", "slope", "size", "gap"),
    [
        (sb.bagging(ANY, T=100), 1, 10**4, 0.042907218),
        (sb.bagging(ANY, T=100), 2, 10**4, 0.076577525),
        (sb.subbagging(ANY, p=200, T=50), 1, 1000, 0.086859745),
    ],
)
def test_check_values(algorithm, slope, size, gap):
    bound = sb.derive(algorithm, convex(slope), m=size, delta=0.05).best(error="oob")
    assert bound.evaluate() == pytest.approx(gap, abs=5e-10)


@pytest.mark.parametrize("size", [3, 1000, 10**6, 10**18])
def test_a_bootstrap_against_mpmath(size):
    with mpmath.workdps(60):
        P = 1 - (1 - mpmath.mpf(1) / (size - 1)) ** size
        dependence = max(d * P**d for d in range(1, 50)) * (1 + 2 / (P * 500))
        imbalance = P / (1 - P) * min(2, 1 + 3 / (501 * (1 - P)))
        gap = mpmath.sqrt((9**2 + (6 * 2) ** 2 * (dependence + imbalance)) * 20 / (4 * size))
    found = sb.derive(sb.bagging(sb.arbitrary(2), T=500), sb.square(width=3))
    low, high = found[OOB.id].enclose(m=size, delta=0.05)
    assert low <= gap <= high <= low * (1 + 1e-12)


# --- The lemmas of the manual, in fractions ---


def uniform(bags):
    counts = Counter(map(frozenset, bags))
    return {bag: Fraction(n, counts.total()) for bag, n in counts.items()}


def drawn(size, draws):
    return uniform(product(range(size), repeat=draws))


def subsets(size, part):
    return uniform(combinations(range(size), part))


def flipped(size, chance):
    bags = (bag for n in range(size + 1) for bag in combinations(range(size), n))
    return {frozenset(x): chance ** len(x) * (1 - chance) ** (size - len(x)) for x in bags}


def inclusion_of(algorithm, size, part):
    (fact,) = (each for each in algorithm.facts if isinstance(each, Inclusion))
    return fact.value.subs({m: size, p: part, sb.symbols.symbol("draws"): part})


SCHEMES = {
    "bootstrap": (sb.bagging(ANY), 3, 3, drawn(3, 3)),
    "draws": (sb.bagging(ANY, draws=2), 4, 2, drawn(4, 2)),
    "copies": (sb.bagging(ANY, draws=4, keep_duplicates=True), 3, 4, drawn(3, 4)),
    "one point": (sb.subbagging(ANY), 4, 1, subsets(4, 1)),
    "subsample": (sb.subbagging(ANY), 4, 2, subsets(4, 2)),
    "bernoulli": (sb.bernoulli_bagging(ANY), 3, 1, flipped(3, Fraction(1, 3))),
}


def holding(law, points, omitted=frozenset()):
    law = {bag: w for bag, w in law.items() if not bag & omitted}
    return sum(w for bag, w in law.items() if bag >= set(points)) / sum(law.values())


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_scheme_has_the_inclusion_probability_that_it_declares(scheme):
    algorithm, size, part, law = SCHEMES[scheme]
    declared = inclusion_of(algorithm, size, part)
    assert holding(law, [1]) <= holding(law, [1], {0}) == declared
    assert all(holding(law, range(1, n + 1), {0}) <= declared**n for n in range(size))


def test_a_poisson_bag_holds_a_point_unless_its_count_is_zero():
    declared = inclusion_of(sb.poisson_bagging(ANY), 10, 7)
    assert float(declared) == pytest.approx(poisson(0.7).sf(0), rel=1e-14)


def ensembles(law, members):
    for bags in combinations_with_replacement(law, members):
        orders = math.factorial(members) // math.prod(map(math.factorial, Counter(bags).values()))
        yield bags, orders * math.prod(map(law.get, bags))


def imbalance(bags, size):
    weights = [Fraction(0)] * len(bags)
    for i in range(size):
        omit = [t for t, bag in enumerate(bags) if i not in bag] or range(len(bags))
        for t in omit:
            weights[t] += Fraction(1, len(omit) * size)
    return sum(abs(w - Fraction(1, len(bags))) for w in weights) / 2


def runs(law, size, members, predict):
    """The chance, gap, mean test and imbalance. Points are fair bits, and the loss is |f - z|."""

    def risk(fits):
        return (loss(fits, 0) + loss(fits, 1)) / 2

    def loss(fits, z):
        return abs(Fraction(sum(fit[z] for fit in fits), len(fits)) - z)

    for bags, chance in ensembles(law, members):
        dev = imbalance(bags, size)
        for sample in product((0, 1), repeat=size):
            fits = [predict(tuple((i, sample[i]) for i in sorted(bag))) for bag in bags]
            rests = [
                [f for f, bag in zip(fits, bags, strict=True) if i not in bag] for i in range(size)
            ]
            pairs = list(zip(rests, sample, strict=True))
            observed = Fraction(sum(loss(rest, z) if rest else 1 for rest, z in pairs), size)
            tests = Fraction(sum(risk(rest) - loss(rest, z) for rest, z in pairs if rest), size)
            yield chance / 2**size, risk(fits) - observed, tests, dev


def parity(bag):
    return (sum(z for _, z in bag) % 2,) * 2


def random_table(bag):
    draw = random.Random(str(bag))
    return draw.randrange(2), draw.randrange(2)


def constants(P, size, members):
    """The catalogue's bounds on the mean squares of the tests and of the imbalance."""
    variance = oob_variance(P).subs({m: size, T: members, M: 1, B: 1, W: 1})
    total = OOB.subs(P=P, m=size, T=members, M=1, B=1, W=1, delta="1/2").expr ** 2 / 2
    return variance, total - variance


@pytest.mark.parametrize("predict", [parity, random_table])
@pytest.mark.parametrize("members", [1, 3])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_three_lemmas(scheme, members, predict):
    algorithm, size, part, law = SCHEMES[scheme]
    every = list(runs(law, size, members, predict))
    variance, of_the_imbalance = constants(inclusion_of(algorithm, size, part), size, members)
    assert sum(w for w, *_ in every) == 1
    assert all(gap <= tests + dev for _, gap, tests, dev in every)
    assert sum(w * tests for w, _, tests, _ in every) == 0
    assert sum(w * tests * dev for w, _, tests, dev in every) == 0
    assert sum(w * tests**2 for w, _, tests, _ in every) <= variance
    assert sum(w * dev**2 for w, *_, dev in every) <= of_the_imbalance


def test_the_tests_vary_more_than_independent_ones_could():
    every = runs(flipped(2, Fraction(2, 3)), 2, 12, parity)
    square = sum(w * tests**2 for w, _, tests, _ in every)
    variance, _ = constants(sp.Rational(2, 3), 2, 12)
    assert max(Fraction(1, 4 * 2), variance / 2) < square <= variance


def test_the_bound_on_the_imbalance_cannot_be_halved():
    _, size, _, law = SCHEMES["bernoulli"]
    square = sum(w * imbalance(bags, size) ** 2 for bags, w in ensembles(law, 6))
    _, bound = constants(sp.Rational(1, 3), size, 6)
    assert bound / 2 < square <= bound


# --- Where it applies ---


@pytest.mark.parametrize("loss", ["gibbs", "absolute(2)", "square(2)", "lipschitz(convex=True)"])
def test_a_convex_loss_has_the_bound(loss):
    assert sb.derive(sb.bagging(sb.knn(1)), loss)[OOB.id].error == "oob"


@pytest.mark.parametrize(
    ("loss", "remedy"),
    [("ramp", "gibbs()"), ("lipschitz", "lipschitz(convex=True)")],
)
def test_any_other_loss_is_refused_with_a_remedy(loss, remedy):
    found = sb.derive(sb.bagging(sb.knn(1), T=9), loss, m=100)
    assert remedy in found.rejected[OOB.id]
    for ask in (
        lambda: found.best(error="oob"),
        lambda: sb.table(found, error="oob"),
        lambda: sb.plot(found, m=(10, 100), error="oob"),
        lambda: sb.compare([found.algorithm, sb.subbagging(ANY)], loss, error="oob"),
    ):
        with pytest.raises(sb.DerivationError, match="convex") as refusal:
            ask()
        assert remedy in str(refusal.value)


def test_the_zero_one_loss_is_refused_with_a_remedy():
    with pytest.raises(sb.DerivationError, match=r"not convex.*gibbs\(\)"):
        sb.derive(sb.bagging(sb.knn(1)), "zero_one").best(error="oob")


def test_the_short_answer_says_how_to_get_the_bound():
    assert "lipschitz(convex=True)" in str(sb.derive(sb.bagging(ANY)))
    assert "out-of-bag" not in str(sb.derive(sb.knn(1)))


def test_an_infinite_ensemble_is_sent_to_its_own_bound():
    infinite, finite = (sb.derive(sb.bagging(ANY, T=n), convex()) for n in ("inf", None))
    assert infinite["symbound:out-of-bag"].error == "loo"
    for found in (infinite, finite.subs(T="inf")):
        with pytest.raises(sb.DerivationError, match="symbound:out-of-bag"):
            found.best(error="oob", m=100, delta=0.05)
    with pytest.raises(sb.AssumptionError, match="symbound:out-of-bag"):
        finite[OOB.id].subs(T="inf")


@pytest.mark.parametrize(
    ("algorithm", "size"),
    [
        (sb.bagging(ANY), 2),
        (sb.subbagging(ANY, p=9), 10),
        (sb.subbagging(ANY, p=10), 10),
        (sb.disjoint_bagging(sb.bagging(ANY), p=5), 10),
    ],
    ids=str,
)
def test_bags_that_cannot_omit_two_points_or_are_not_random_have_no_such_bound(algorithm, size):
    assert OOB.id in sb.derive(algorithm, convex(), m=size).rejected


def test_it_has_no_lower_limit_and_no_other_side():
    bound = sb.derive(sb.subbagging(ANY), convex())[OOB.id]
    for each in (bound, OOB):
        with pytest.raises(sb.DerivationError, match="no known lower limit"):
            each.lower_limit()
    with pytest.raises(sb.DerivationError, match="one side only"):
        bound.two_sided()


def test_it_is_never_the_default_though_it_is_the_least():
    found = sb.derive(sb.bagging(ANY, T=50), convex(), m=10**4, delta=0.05)
    assert found.best().error == "loo"
    assert found.best(error="oob").evaluate() < found.best().evaluate()
    rivals = sb.compare([sb.bagging(ANY), sb.subbagging(ANY)], convex())
    assert {each.error for each in rivals.results} == {"loo"}


def test_its_rate_needs_no_more_members():
    assert sb.derive(sb.bagging(ANY, T=5), convex())[OOB.id].rate().order == 1 / sp.sqrt(m)


def test_every_output_says_what_a_point_in_every_bag_costs():
    found = sb.derive(sb.bagging(ANY, T=50), convex(), delta=0.05)
    bound = found[OOB.id]
    figure = sb.plot(found, m=(10, 10**6), error="oob").figure
    drawn_text = " ".join(
        each.get_text() for each in figure.findobj(lambda x: hasattr(x, "get_text"))
    )
    table = sb.table(found, m=[100, 1000])
    for output in (found, bound.explain(), bound.proof(), table, table.latex(), drawn_text):
        assert "for a point that no member omits" in " ".join(str(output).split())
