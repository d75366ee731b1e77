"""A derivation shows its answer first, on one screen."""

from itertools import count
from math import ceil, log, sqrt

import pytest

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS
from symbound.render.headlines import headlines
from symbound.render.overview import overview

RIDGE = "tikhonov(objective=mean)"
CALLS = {
    "stable": "stable(c/m^a, notion=uniform, of=prediction, perturbation=remove)",
    "sgd": "sgd(objective=nonconvex)",
    **{x: f"{x}(objective=mean)" for x in ("tikhonov", "svm", "svr", "least_squares")},
    **{x: f"{x}({RIDGE})" for x in ALGORITHMS if x.endswith("bagging")},
}
EVERY = [CALLS.get(name, name) for name in ALGORITHMS]
EVERY += [f"bagging({CALLS['stable']})", "bagging(knn)", f"bagging(subbagging({RIDGE}, T=5))"]


def prose(shown):
    return " ".join(str(shown).split())


@pytest.mark.parametrize("algorithm", EVERY)
def test_the_answer_fits_a_screen_and_no_bound_of_its_kind_is_less(algorithm):
    general = sb.derive(algorithm)
    names = {name for bound in general for name in bound.free_names}
    values = {"m": 5000, "delta": 0.01, "T": 50, "p": 100, "step": 0.01, "overlap": 50, "a": 0.75}
    values["k"] = 3
    found = general.subs({name: values.get(name, 0.5) for name in names})
    for each in (general, found):
        assert sum(ceil(len(line) / 100) or 1 for line in str(each).splitlines()) <= 40
    for *_, best in headlines(found).groups:
        rivals = [x.evaluate() for x in found if x.kind == best.bound.kind]
        assert best.bound.evaluate() == pytest.approx(min(rivals), rel=1e-12)
        assert min(rivals) * (1 - 1e-15) <= best.value <= min(rivals) * 1.01
        if isinstance(size := best.sample_size, int):
            assert best.bound.evaluate(m=size) <= float(best.gap) < best.bound.evaluate(m=size - 1)


def test_the_papers_bound_and_the_best():
    found = sb.derive(sb.tikhonov(lam=0.1, objective="mean"), sigma=1, kappa=1, B=1, M=1)
    (paper, best), _ = headlines(found.subs(delta=1e-6, m=10**6)).groups
    assert (paper.bound.label, paper.is_best, best.is_best) == ("PRMR02:thm2.1", False, True)
    assert paper.bound.evaluate() <= 20e-6 + 41 * sqrt(log(1e6) / 2e6)  # Theorem 6 of EEP05
    assert "Best: Mixed bound [symbound], id symbound:mixed" in prose(found)
    size = next(m for m in count(1) if (10 + 10 * sqrt(9.5)) / m + sqrt(log(20) / (2 * m)) <= 0.1)
    assert f"at most 0.1 from m = {size}" in prose(found.subs(delta=0.05))


def test_it_says_where_the_bounds_were_ranked_and_what_was_left_out():
    found = sb.derive(f"bagging({RIDGE}, T=m)")
    assert "ranked at m = 10000, delta = 0.05 and the other constants 1" in prose(found)
    found = found.subs(lam=1, sigma=1, kappa=1, B=1, M=1, delta=0.05, m=100)
    assert "ranked" not in prose(found)
    assert "Here m = 100 and delta = 0.05. Bounds that need W were left out" in prose(found)
    assert "(vacuous)" in prose(found)


def test_the_gap_scales_with_the_loss_unless_it_is_given():
    found = sb.derive("stable(0, notion=hypothesis, of=loss, perturbation=remove)", M=5, delta=0.5)
    assert "at most 0.5 from m = 100" in prose(found)  # M/sqrt(2*m*delta)
    assert "at most 1 from m = 25" in prose(overview(found, sb.Formula(1).expr))


def test_the_point_is_stated_through_other_names(tmp_path):
    found = sb.derive("knn(k=1)", m="n", delta="eta")
    assert "Here m = n, delta = eta, eta = 0.05 and n = 700." in prose(found.subs(n=700, eta=0.05))
    assert tmp_path / "figure.pdf" in sb.report(found, tmp_path, n=700, eta=0.05)


def test_a_bound_that_never_meets_the_gap():
    found = sb.derive("private(epsilon=1)", M=1, delta=0.05)
    assert "does not stay within 0.1 for large m" in prose(found)


def test_a_notebook_shows_the_same_as_mathematics():
    with sb.Notation(m="n"):
        shown = sb.derive("knn(k=1)", delta=0.05)._repr_markdown_()
    assert r"\frac{7}{2 n \delta}" in shown
    assert "from $n = 7000$" in shown
