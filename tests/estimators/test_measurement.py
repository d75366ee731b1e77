from itertools import permutations

import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeRegressor

import symbound as sb
from symbound.estimators import measure_stability
from symbound.estimators.confidence_interval import mean_interval
from symbound.estimators.replicates import with_empty_slot

RANDOM = np.random.default_rng(0)
X, COINS = RANDOM.normal(size=(120, 3)), RANDOM.permutation(np.arange(120) % 2)
NEAREST = KNeighborsClassifier(1)


@pytest.mark.parametrize("of", ["loss", "prediction"])
@pytest.mark.parametrize("perturbation", ["remove", "replace"])
@pytest.mark.parametrize("notion", ["hypothesis", "pointwise"])
def test_the_sample_mean_agrees_with_enumeration(notion, perturbation, of):
    y, changes = np.array([0.0, 0, 1, 4, 9]), []
    for moved, kept, spare, fresh in permutations(y, 4):
        before, after = (moved + kept) / 2, kept if perturbation == "remove" else (spare + kept) / 2
        truth = fresh if notion == "hypothesis" else moved
        changes.append(abs(before - truth) - abs(after - truth) if of == "loss" else before - after)
    exact = np.abs(changes).mean()
    seen = measure_stability(
        DummyRegressor(), X[:5], y, m=2, notion=notion, perturbation=perturbation, of=of,
        replicates=200, points=2,
    )  # fmt: skip
    assert seen.low < exact < seen.high
    assert abs(seen.value - exact) < 3 * seen.standard_error < 0.25 * exact


def test_one_neighbour_has_hypothesis_stability_but_not_pointwise():
    options = {"m": 10, "replicates": 45, "points": 3}
    fresh = measure_stability(NEAREST, X, COINS, **options)
    own = measure_stability(NEAREST, X, COINS, notion="pointwise", **options)
    assert abs(fresh.value - 1 / 20) < 3 * fresh.standard_error
    assert fresh.high < own.low < 1 / 2 < own.high
    assert (fresh.perturbation, own.perturbation) == ("remove", "replace")
    assert (fresh.status, fresh.refit, own.refit) == ("approximate", "retrained", None)
    assert "approximate" in str(fresh)


def test_a_changed_label_moves_the_prediction_by_two():
    options = {"m": 10, "replicates": 5, "points": 3}
    for estimator in (NEAREST, LinearSVC()):  # with probabilities, and without
        loss = measure_stability(estimator, X, COINS, **options)
        label = measure_stability(estimator, X, COINS, of="prediction", **options)
        assert label.value == pytest.approx(2 * loss.value)
        assert loss.value > 0


def test_a_removal_from_an_ensemble_keeps_the_bags():
    """A member moves by 1/2 if it holds the point and the other label, else not at all."""
    estimator = BaggingRegressor(DummyRegressor(), 1, max_samples=2, bootstrap=False)
    seen = measure_stability(estimator, X, COINS, m=10, of="prediction", replicates=80, points=10)
    assert seen.refit == "same_seed"
    assert abs(seen.value - (2 / 10) * (60 / 119) / 2) < 3 * seen.standard_error < 0.02


@pytest.mark.parametrize("base", [Ridge(), KNeighborsRegressor(2), ExtraTreeRegressor()])
def test_an_empty_slot_forgets_its_row_and_nothing_else(base):
    def fitted(y):
        return BaggingRegressor(base, 6, max_features=2, random_state=0).fit(X[:20], y)

    y = X[:20, 0].copy()
    other = np.where(np.arange(20) == 4, 50, y)
    full, spoilt = fitted(y), fitted(other)
    emptied = with_empty_slot(full, X[:20], y, 4)
    assert emptied.predict(X) == pytest.approx(with_empty_slot(spoilt, X[:20], other, 4).predict(X))
    assert full.predict(X) != pytest.approx(spoilt.predict(X))
    kept = [a is b for a, b in zip(full.estimators_, emptied.estimators_, strict=True)]
    assert kept == [4 not in bag for bag in full.estimators_samples_]


def test_no_change_seen_is_not_no_change_possible():
    constant = DummyClassifier(strategy="constant", constant=1)
    seen = measure_stability(constant, X, COINS, replicates=50)
    exact = stats.beta.ppf(0.975, 1, 50)  # no valid limit is below Clopper and Pearson's
    assert (seen.m, seen.value, seen.low) == (60, 0, 0)
    assert exact <= seen.high < 2 * exact


@pytest.mark.parametrize("levels", [(0, 1), (0.01, 1), (0, 0.05)])
def test_intervals_cover_under_every_two_point_law(levels):
    n, counts = 20, np.arange(21)
    low, high = np.array(
        [mean_interval(np.repeat(np.array(levels, float), [n - k, k]), 0.9) for k in counts]
    ).T
    for chance in np.linspace(0.002, 0.998, 250):
        mean, law = levels[0] + chance * np.ptp(levels), stats.binom.pmf(counts, n, chance)
        assert max(law[low > mean].sum(), law[high < mean].sum()) <= 0.05
    assert (high - low).max() < 0.7


def test_a_change_beyond_the_width_is_capped_and_said_to_be():
    seen = measure_stability(DummyRegressor(), X, X[:, 0], m=3, width=1e-9, replicates=5)
    assert seen.capped
    assert seen.value == pytest.approx(1e-9)
    assert "exceeded" in str(seen)


def measured(**options):
    estimator = BaggingClassifier(DecisionTreeClassifier(splitter="random"), 2)
    usual = {"m": [12, 20], "of": "prediction", "replicates": 6, "seed": 5}
    return measure_stability(estimator, X, np.array(["a", "b"])[COINS], **usual | options)


def test_the_seed_alone_decides_the_numbers():
    assert measured(n_jobs=2) == measured(n_jobs=1) != measured(seed=6)
    assert measured(m=20).value == measured().value[1] > 0


def test_dask_gives_the_same_numbers():
    distributed = pytest.importorskip("distributed", reason="needs dask and distributed")
    # Loopback, since Dask's in-process transport looks for the machine's outward address.
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, protocol="tcp://", host="127.0.0.1",
        dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
    )  # fmt: skip
    with cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            spread = measured(n_jobs=2)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert spread == measured()


def test_data_frames_reach_the_estimator_as_they_are():
    frame = pd.DataFrame({"kind": np.array(["x", "y"])[COINS], "gaps": np.nan}, index=range(7, 127))
    encoded = make_column_transformer((OneHotEncoder(), ["kind"]))
    tree = make_pipeline(encoded, DecisionTreeClassifier())
    assert measure_stability(tree, frame, frame["kind"], m=30, replicates=3).value == 0


def test_a_measurement_draws_its_values_and_intervals():
    seen, ax = measured(), Figure().subplots()
    seen.draw(ax, label="trees")
    (line,) = ax.lines
    assert (line.get_label(), line.get_linestyle()) == ("trees", "--")
    assert line.get_xydata().T.tolist() == [[12, 20], list(seen.value)]
    assert ax.collections[0].get_segments()[1].tolist() == [[20, seen.low[1]], [20, seen.high[1]]]
    with pytest.raises(sb.InputError, match="Matplotlib axes"):
        seen.draw(ax.figure)
    with pytest.raises(sb.InputError, match="colour"):
        seen.draw(ax, colour="red")
    assert seen.draw(ax, ls=":").lines[-1].get_linestyle() == ":"


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (StandardScaler(), {}, "classifier or regressor"),
        (Ridge, {}, "classifier or regressor"),
        (NEAREST, {"notion": "uniform"}, "no sample shows"),
        (NEAREST, {"of": "los"}, "Did you mean loss"),
        (NEAREST, {"m": 119}, "at most 118"),
        (NEAREST, {"m": [10, 2.5]}, "integer"),
        (NEAREST, {"m": []}, "at least one"),
        (NEAREST, {"replicates": 1}, "replicates"),
        (NEAREST, {"confidence": 95}, "between 0 and 1"),
        (NEAREST, {"n_jobs": 0}, "n_jobs"),
        (NEAREST, {"n_jobs": np.ones(2)}, "n_jobs"),
        (NEAREST, {"m": np.array(5)}, "integer"),
        (Pipeline("x"), {}, "Pipeline failed"),
        (NEAREST, {"seed": None}, "seed"),
        (LogisticRegression(), {"m": 2}, "LogisticRegression failed"),
        (BaggingRegressor(max_samples=1), {"m": 2}, "left a bag empty"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, options, message):
    with pytest.raises(sb.InputError, match=message):
        measure_stability(estimator, X, COINS, **options)
