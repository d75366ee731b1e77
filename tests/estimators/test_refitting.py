"""One seed gives one answer, whatever the backend and the settings, and a lost fit is reported."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import BaggingClassifier, BaggingRegressor, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, mutual_info_regression
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler, normalize
from sklearn.svm import SVR, LinearSVR
from sklearn.tree import ExtraTreeRegressor

import symbound as sb
from symbound.estimators import certify, measure_stability
from symbound.estimators.replicates import with_empty_slot

RANDOM = np.random.default_rng(0)
X, Y = normalize(RANDOM.normal(size=(60, 3))), RANDOM.uniform(-1, 1, 60)
NEAREST, GRID = KNeighborsClassifier(1), {"n_neighbors": [1, 2, 3, 4]}
ROUGH = LinearSVR(C=10, tol=0.3)  # stops while the order of its steps still shows
RANDOMISED = [
    GridSearchCV(KNeighborsRegressor(), GRID, cv=KFold(2, shuffle=True)),
    GridSearchCV(
        KNeighborsRegressor(), GRID, cv=ShuffleSplit(1, random_state=np.random.RandomState(0))
    ),
    GridSearchCV(
        Pipeline([("last", Ridge())]),
        {"last": [ExtraTreeRegressor(), ExtraTreeRegressor(max_depth=2)]}, cv=2, n_jobs=2,
    ),
    RandomForestRegressor(3, n_jobs=2, random_state=np.random.RandomState(0)),
    make_pipeline(SelectKBest(mutual_info_regression, k=1), SVR()),
    ROUGH,
]  # fmt: skip


def measured(estimator, **options):
    return measure_stability(estimator, X, Y, **{"m": 20, "replicates": 4, "seed": 3} | options)


@pytest.fixture(autouse=True)
def global_generator_put_back():
    state = np.random.get_state()
    yield
    np.random.set_state(state)


@pytest.mark.parametrize("estimator", RANDOMISED)
def test_the_global_generator_neither_matters_nor_moves(estimator):
    found = []
    for seed in (1, 2):
        np.random.seed(seed)
        found.append(measured(estimator))
        assert np.random.random() == np.random.RandomState(seed).random()
    assert found[0] == found[1] != measured(estimator, seed=4)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_every_backend_gives_the_numbers_of_one_job(backend):
    alone = [measured(each) for each in RANDOMISED]
    filters = list(warnings.filters)
    with joblib.parallel_config(backend, n_jobs=2):
        assert [measured(each) for each in RANDOMISED] == alone
    assert warnings.filters == filters


def test_threads_do_not_share_the_generator_of_liblinear():
    rows, y = np.tile(X, (40, 1)) * np.linspace(0.5, 1, 2400)[:, None], np.tile(Y, 40)

    def observed(_):
        return certify(ROUGH, rows, y, kappa=1, label_bound=1).observed

    alone = observed(0)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(observed, range(8))) == {alone}


class Unseeded(DummyRegressor):
    def predict(self, X):
        return np.random.default_rng().random(len(X))


def test_randomness_that_no_seed_reaches_is_refused():
    with pytest.raises(sb.InputError, match="with one seed differ"):
        measured(Unseeded())


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_what_a_backend_cannot_send_is_refused():
    local = make_pipeline(FunctionTransformer(lambda rows: rows), Ridge())
    with joblib.parallel_config("multiprocessing"), pytest.raises(sb.InputError, match="local"):
        measured(local, n_jobs=2)


def test_a_random_state_instance_is_not_used_up():
    state = np.random.RandomState(5)
    estimator = BaggingRegressor(clone(ROUGH).set_params(random_state=state), 2, random_state=state)
    first, again = (certify(estimator, X, Y, kappa=1, label_bound=1).risk for _ in range(2))
    assert first == again
    assert state.random() == np.random.RandomState(5).random()


@pytest.mark.parametrize("request_", [None, False, True])
def test_under_routing_a_member_is_refitted_as_scikit_learn_fitted_it(request_):
    """Leaves of three rows tell weights, which count a repeated row once, from copies."""
    with config_context(enable_metadata_routing=True):
        base = ExtraTreeRegressor(min_samples_leaf=3).set_fit_request(sample_weight=request_)
        full = BaggingRegressor(base, 1, random_state=0).fit(X, Y)
        (bag,), (member,) = full.estimators_samples_, full.estimators_
        emptied = with_empty_slot(full, X, Y, bag[0])

    def predictions(rows):
        if member.tree_.n_node_samples[0] == len(bag):
            return clone(member).fit(X[rows], Y[rows]).predict(X)
        return clone(member).fit(X, Y, np.bincount(rows, minlength=60)).predict(X)

    assert (full.predict(X) == predictions(bag)).all()
    assert (emptied.predict(X) == predictions(bag[bag != bag[0]])).all()


def test_settings_reach_the_workers():
    bagged = BaggingRegressor(ExtraTreeRegressor(min_samples_leaf=3), 2)
    with config_context(enable_metadata_routing=True):
        assert measured(bagged, n_jobs=2) == measured(bagged)
    by_name = make_pipeline(
        StandardScaler(), make_column_transformer(("passthrough", ["x1"])), Ridge()
    )
    with config_context(transform_output="pandas"):
        assert measured(by_name, n_jobs=2) == measured(by_name)


def test_routing_leaves_a_certificate_as_it_is():
    def risk():
        return certify(BaggingRegressor(ROUGH, 2), X, Y, kappa=1, label_bound=1).risk

    expected = risk()
    with config_context(enable_metadata_routing=True, transform_output="pandas"):
        assert risk() == expected


@pytest.mark.parametrize(
    ("estimator", "named"),
    [
        (clone(NEAREST).fit(X, Y > 0), "of this KNeighborsClassifier"),
        (BaggingClassifier(NEAREST, 2).fit(X, Y > 0), "of this BaggingClassifier"),
        (BaggingClassifier(clone(NEAREST).fit(X, Y > 0), 2), "of estimator in this Bagging"),
    ],
)
def test_certifying_a_fitted_estimator_warns_that_another_fit_is_certified(estimator, named):
    with pytest.warns(UserWarning, match=f"{named}.*discarded.*certificate.model") as caught:
        found = certify(estimator, X, Y > 0)
    assert [each.filename for each in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        assert certify(clone(estimator), X, Y > 0).risk == found.risk


def test_measuring_warns_of_a_fitted_step_unless_it_is_frozen_or_learns_nothing():
    scaler = StandardScaler().fit(X)
    with pytest.warns(UserWarning, match="standardscaler in this Pipeline is discarded"):
        measured(make_pipeline(scaler, Ridge()))
    with warnings.catch_warnings(action="error"):
        measured(make_pipeline(FrozenEstimator(scaler), Normalizer(), Ridge()))
