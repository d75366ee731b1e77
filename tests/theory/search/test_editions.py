"""Later theorems add bounds, and change nothing that the first ones gave."""

import math

import numpy as np
import pytest

import symbound as sb
from symbound.theory.search.assembly import assemble

FIRST = [each for each in sb.catalogue if each.edition == 1]
VALUES = dict.fromkeys(["M", "B", "W", "c", "L", "smoothness"], 1)
VALUES |= {"k": 3, "T": 20, "p": 50, "s": "1/2", "step": "1/100", "m": 5000, "delta": "1/100"}


def stable(rate, perturbation="replace", notion="uniform"):
    return sb.stable(rate, notion=notion, of="prediction", perturbation=perturbation)


ALGORITHMS = [
    sb.knn(),
    sb.sgd(objective="convex"),
    stable("c/m", "remove"),
    sb.bagging(sb.knn(1), draws="m/2", T=1),
    sb.bagging(sb.knn(3), draws=20, keep_duplicates=True),
    sb.bagging(stable("c/m^s")),
    sb.bagging(stable("1/m^2", "remove"), T="inf"),
    sb.subbagging(sb.knn(), p="m"),
    sb.subbagging(sb.arbitrary(1), T="inf"),
    sb.subbagging(stable("c/m", "remove", "hypothesis")),
    sb.subbagging(sb.disjoint_bagging(sb.arbitrary(1), p=5), p="m/2"),
]


def meaning(result):
    return result.expr, result.against, result.refit, result.open_conditions


def least(found, **options):
    values = {x: VALUES[x] for bound in found for x in bound.names - bound.bindings.keys()}
    try:
        best = found.subs(values).best(**options)
    except (sb.DerivationError, sb.InputError):  # none is of that kind, or two kinds are
        return None
    return best.error, best.refit, best.evaluate()


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_ids_labels_and_the_default_error_keep_their_meaning(algorithm):
    found = sb.derive(algorithm)
    first = assemble(algorithm, found.loss, sb.catalogue, FIRST, natural=True)
    for result in (*first, *first.stabilities):
        for key in (result.label, *result.ids):
            assert meaning(found[key]) == meaning(first[key]), key
    options = [{}, {"error": "loo"}, {"error": "emp"}, {"predictor": "seed_mean"}]
    answered = [(old, each) for each in options if (old := least(first, **each))]
    assert answered
    for old, each in answered:
        new = least(found, **each)
        assert new[:2] == old[:2]
        assert new[2] <= old[2]


@pytest.mark.parametrize("draws", [None, "m/2"])
@pytest.mark.parametrize(
    ("rate", "alpha"),
    [
        ("1/m^0.7", lambda n: n**-0.7),
        ("log(m)/m", lambda n: math.log(n) / n),
        ("1/m + 1/1000", lambda n: 1 / n + 0.001),
        ("min(1, 10/m)", lambda n: min(1, 10 / n)),
        ("floor(sqrt(m))/m", lambda n: math.isqrt(n) / n),
    ],
)
def test_the_condition_on_every_bag_size_is_settled_in_symbols(rate, alpha, draws):
    found = sb.derive(sb.bagging(stable(rate), draws=draws), B=1, M=1, delta=0.05)
    bound = found["symbound:sub-gamma-draws" if draws else "symbound:sub-gamma-bagging"]
    assert [each for each in bound.unsettled if each.up_to is not None] == []

    def gap(m):
        size, log = m // 2 if draws else m, math.log(20)
        mean = alpha(size) * size / m
        return mean * (1 + 2 * log) + math.sqrt((1 / (2 * m) + 8 * mean**2) * log)

    assert bound.evaluate(m=10**18) == pytest.approx(gap(10**18))
    assert bound.lambdify("m")(np.array([10, 10**6])) == pytest.approx([gap(10), gap(10**6)])
    enough = bound.sample_size(0.3)
    assert gap(enough) <= 0.3 < gap(enough - 1)


def test_the_best_bound_holds_at_other_sizes_too():
    """m/floor(sqrt(m)) is the largest so far at 1000, but not at 1024."""
    found = sb.derive(sb.bagging(stable("1/floor(sqrt(m))"), T=50), B=1, M=1, W=1, delta=0.05)
    assert found.best(m=1000, error="emp").evaluate(m=1024) < 1


def test_a_base_whose_small_bags_count_for_more_gets_no_such_bound():
    found = sb.derive(sb.bagging(stable("1/m^s")), B=1, M=1, delta=0.05)
    assert "symbound:sub-gamma-bagging" in found.subs(s=1, m=10**18)
    assert "symbound:sub-gamma-bagging" in found.subs(s=2, m=10**18).rejected
    with pytest.raises(sb.AssumptionError):
        found["symbound:sub-gamma-bagging"].rate(s=2)
