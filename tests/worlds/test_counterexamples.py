"""Each counterexample runs, and the numbers that the errata quote are right."""

from math import comb

import pytest
import sympy as sp
from flint import fmpq

import symbound as sb
from symbound.literature.methods import Regularised
from symbound.literature.patterns import pointwise, uniform_remove
from symbound.symbols import B, M, T, beta, delta, epsilon, gamma, m, p
from symbound.theory.tags import Error, Of
from symbound.worlds import learners, witnesses
from symbound.worlds.comparisons import comparisons
from symbound.worlds.counterexamples import check_errata, counterexamples
from symbound.worlds.ensembles import bagged, draws, subsamples
from symbound.worlds.finite_laws import equal_chances, to_sympy
from symbound.worlds.finite_losses import absolute
from symbound.worlds.gaps import gap_law
from symbound.worlds.stabilities import stability
from symbound.worlds.world import Seeds, World

ERRATA = {(each.id, erratum.key): erratum for each in sb.catalogue for erratum in each.errata}


def failure_of(id, key):
    (example,) = (each for each in counterexamples() if (each.id, each.key) == (id, key))
    return next(case for case in comparisons(example.false, example.world()) if case.fails)


def quoted(id, key, *numbers):
    return all(number in ERRATA[id, key].counterexample for number in numbers)


def measured(world, pattern, **tags):
    return stability(world, pattern(0, loss=world.loss.description, **tags))


def fit(world, sample):
    return world.runs(sample, Of.PREDICTION, None)[0][0][0]


def test_each_false_form_fails_and_each_entry_holds_or_refuses():
    results = check_errata()
    assert [each for each in results if not each.confirmed] == []
    refusals = {each.key for each in results if each.entry == "refuses"}
    assert refusals == {"majority-vote", "convexity-omitted", "fitted-weights"}


@pytest.mark.parametrize(("id", "key"), [at for at, each in ERRATA.items() if each.counterexample])
def test_every_erratum_with_a_counterexample_has_an_executable_one(id, key):
    assert key in {each.key for each in check_errata([sb.theorem(id)]) if each.confirmed}


@pytest.mark.parametrize(
    ("id", "key", "bound", "truth", "words"),
    [
        ("EEP05:lemma11", "remove-for-replace", 2 / 3, "117667/160000", ()),
        ("EEP05:def5", "uniform-is-not-pointwise", 1 / 4, "9/20", ("1/4", "9/20")),
        ("EEP05:prop4.4", "loss-to-prediction", 0, "1/2", ()),
        ("EEP05:thm17-emp-bagging", "loss-bound-for-range", 1 / 10, "1/5", ()),
        ("EEP05:prop4.1", "estimate-as-bound", 0.632, "3/4", ()),
        ("PRMR02:thm2.3", "half-of-replacement", 1 / 8, "1/4", ("1/8",)),
        ("PRMR02:thm2.3", "convexity-omitted", 1 / 5, "3/5", ("three times",)),
        ("PRMR02:thm3.1", "fraction-of-a-block", 1 / 3, "1/2", ()),
        ("PRMR02:weighted", "fitted-weights", 0, "1", ()),
        ("PRMR02:remark2", "condition-number", 1, "2", ("number 2",)),
    ],
)
def test_the_quoted_constants(id, key, bound, truth, words):
    case = failure_of(id, key)
    assert case.bound == pytest.approx(bound)
    assert str(case.truth) == truth
    assert quoted(id, key, *words)


def test_the_quoted_fits():
    kernel, capped = witnesses.constant_kernel(), witnesses.capped_loss(Regularised)
    assert [fit(kernel, tally) for tally in [(1, 3), (0, 4)]] == [fmpq(1, 4), fmpq(1, 2)]
    assert [fit(capped, tally) for tally in [(2, 3), (3, 2)]] == [fmpq(3, 10), fmpq(-3, 10)]
    weighted = witnesses.fitted_weight(lambda *_: None)
    assert [fit(weighted, sample) for sample in [(1, 1, 0), (1, 0, 0)]] == [1, 0]


def test_the_quoted_bounds():
    def printed(id, key, values):
        return float(ERRATA[id, key].printed_expr.subs(beta(m), 0).subs(values))

    unmoved = sb.theorem("EEP05:thm16-emp").subs(gamma=0, B=1, M=1, p=50)
    assert 0.447 < unmoved.evaluate(m=100, delta=0.1) <= 0.448
    assert quoted("EEP05:thm16-emp", "base-stable-in-loss", "0.448")

    assert (
        0.618 < printed("PRMR02:thm2.1", "two-sides-one-tail", {M: 1, m: 1, epsilon: 0.49}) <= 0.619
    )
    assert quoted("PRMR02:thm2.1", "two-sides-one-tail", "0.619")

    vote = sb.theorem("EEP05:thm16-loo").subs(gamma="1/2", B=2, M=1, p=1)
    assert 0.447 < vote.evaluate(m=10_000, delta=0.007) <= 0.448
    assert round(comb(10_000, 5_000) / 2**10_000, 5) == 0.00798
    assert quoted("EEP05:thm16-loo", "majority-vote", "0.00798", "0.448")


def rare_members(count, rare):
    """The base's stability, and the chance that exactly one member predicts at its own points."""
    return count * rare, count * rare * (1 - rare) ** (count - 1)


def test_eq_26_fails_as_its_erratum_says():
    size, level = 10**4, sp.Rational(5, 10**6)
    change, chance = rare_members(size, fmpq(1, 10**9))
    assert change == fmpq(1, 10**5)
    assert chance > fmpq(level.p, level.q)

    # As on page 70, for B = M = 1 and p = m = T.
    factor = (1 + 4 * size * to_sympy(change)) / sp.sqrt(2 * size) + sp.sqrt(2) / sp.sqrt(size)
    printed = 2 * to_sympy(change) + factor * sp.sqrt(sp.log(2 / level))
    assert sp.Rational(86, 1000) < printed < sp.Rational(87, 1000)

    id, key = "EEP05:thm17-emp", "loss-bound-for-range"
    recorded = ERRATA[id, key].printed_expr.subs(gamma(p), to_sympy(change))
    at = {B: 1, M: 1, m: size, p: size, T: size, delta: level}
    assert sp.expand(recorded.subs(at) - printed) == 0
    assert quoted(id, key, "10000", "1/10^9", "1/10^5", "5/10^6", "0.087")
    assert sb.theorem(id).subs(at, gamma=to_sympy(change), W=size).evaluate() > 1


def test_the_rare_members_of_that_erratum_by_enumeration():
    count, rare, points = 3, fmpq(1, 10), 5
    seed = Seeds([(0, 1 - rare), (count, rare)])
    base = learners.by_point("rare", points, lambda n, z, r: r[0] if n[z] else 0, seed)
    loss = absolute([1] * points, cap=fmpq(1))
    world = World(bagged(base, subsamples(1), count), equal_chances(points), 1, loss)
    change, chance = rare_members(count, rare)
    assert measured(world.base, uniform_remove, of="prediction", seed="mean_absolute") == to_sympy(
        change
    )
    # The gap is the chance of an unseen point, which for a continuous distribution is 1.
    assert dict(gap_law(world, Error.EMP, None, False)) == {0: 1 - chance, fmpq(4, 5): chance}


@pytest.mark.parametrize(("id", "gap"), [("EEP05:thm17-emp", "4/5"), ("EEP05:thm17-loo", "1")])
def test_theorem_17_itself_fails_in_a_small_world(id, gap):
    case = failure_of(id, "loss-bound-for-range")
    assert case.formula == ERRATA[id, "loss-bound-for-range"].printed_expr
    assert str(case.truth) == gap


def test_a_check_says_which_errata_rest_on_ocr():
    transcribed = {key for id, key in ERRATA if id.startswith("PRMR02")}
    assert {each.key for each in check_errata() if each.ocr_only} == transcribed
    assert {each.key for each in check_errata() if "OCR" in each.counterexample} == transcribed


@pytest.mark.parametrize("id", [id for id, key in ERRATA if key == "majority-vote"])
def test_the_majority_vote_fails_in_each_statement(id):
    case = failure_of(id, "majority-vote")
    assert case.bound < float(case.truth)


@pytest.mark.parametrize("size", [2, 3, 4])
def test_bagging_the_sample_size_attains_the_bagging_sum(size):
    world = World(bagged(learners.size(), draws(), 1), equal_chances(2), size)
    share = 1 - (1 - sp.Rational(1, size)) ** size
    assert measured(world, uniform_remove, seed="mean_absolute") == share > 0.632


def test_the_flipped_memoriser_is_stable_only_in_the_mean():
    world = World(learners.flipped_memoriser(10), equal_chances(10), 2)
    assert measured(world, uniform_remove, seed="mean") == 0
    assert measured(world, pointwise, seed="mean_absolute") == sp.Rational(81, 100)
