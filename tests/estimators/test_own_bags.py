"""Which ensembles keep each member to its bag, in the scikit-learn that is installed."""

from functools import partial

import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.ensemble import (
    BaggingClassifier,
    BaggingRegressor,
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier, ExtraTreeRegressor

import symbound as sb
from symbound.estimators import certify
from symbound.estimators.own_bags import TREES_SEE_ALL_GAPS, require_own_bags
from symbound.estimators.stock_fit import members_of

RANDOM = np.random.default_rng(0)
X, FRESH = RANDOM.random((2, 90, 4)).round(2)
X[:, 3] = 0.5
Y = 2 * (3 * X[:, 0] + RANDOM.random(90)).astype(int).clip(0, 2)
NEAREST, BAYES = KNeighborsClassifier(3), GaussianNB()


def changed_members(estimator, form=np.array, missing=False):
    """How many of four members change when the rows outside their bags are replaced."""
    estimator = clone(estimator).set_params(n_estimators=4, random_state=0)
    random, changed = np.random.default_rng(1), 0

    def output(fitted, place):
        member = list(members_of(fitted))[place]
        if not is_classifier(fitted):
            return member.predict(form(FRESH))
        return member.predict_proba(form(FRESH))[:, np.isin(fitted.classes_, Y)]

    before = clone(estimator).fit(form(X), Y)
    for place, bag in enumerate(before.estimators_samples_):
        out, rows, y = ~np.isin(np.arange(90), bag), X.copy(), Y.copy()
        rows[out] = 3 * random.normal(size=rows[out].shape)
        y[out] = random.choice([0, 1, 4, 7], out.sum(), p=[0.7, 0.1, 0.1, 0.1])  # two are new
        if missing:
            rows[np.flatnonzero(out)[::2], :2] = np.nan
        after = clone(estimator).fit(form(rows), y)
        same_bag = np.array_equal(after.estimators_samples_[place], bag)
        changed += not (same_bag and np.array_equal(output(before, place), output(after, place)))
    return changed


OF_TREES = [
    RandomForestClassifier(),
    RandomForestClassifier(min_samples_leaf=0.05, max_samples=0.6, ccp_alpha=0.01),
    RandomForestClassifier(class_weight="balanced_subsample", criterion="entropy", max_depth=2),
    RandomForestClassifier(min_weight_fraction_leaf=0.1, min_impurity_decrease=0.02),
    RandomForestRegressor(max_features=1, max_leaf_nodes=6, min_samples_split=0.1),
    RandomForestRegressor(criterion="poisson"),
    ExtraTreesClassifier(bootstrap=True, max_features=1),
    ExtraTreesRegressor(bootstrap=True, min_samples_leaf=3),
    BaggingClassifier(max_features=2, bootstrap_features=True),
    BaggingClassifier(ExtraTreeClassifier(max_depth=3), max_samples=40, bootstrap=False),
    BaggingRegressor(),
    BaggingRegressor(ExtraTreeRegressor()),
]
OTHERS = [
    RandomForestRegressor(criterion="absolute_error", max_depth=3),
    RandomForestRegressor(monotonic_cst=[1, 0, 0, 0]),
    BaggingClassifier(NEAREST, max_features=3),
    BaggingRegressor(KNeighborsRegressor(), max_samples=0.5, bootstrap=False),
    BaggingClassifier(make_pipeline(StandardScaler(), SVC())),
    BaggingClassifier(make_pipeline(DecisionTreeClassifier(class_weight="balanced", max_depth=1))),
    BaggingClassifier(make_pipeline(BAYES)),
]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("estimator", OF_TREES + OTHERS)
def test_no_member_changes_when_its_out_of_bag_rows_are_scrambled(estimator, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        estimator = clone(estimator)
        if routing:  # from scikit-learn 1.10 on, steps ask for weights unless told not to
            for _, step in estimator.get_params().get("estimator__steps", ()):
                step.set_fit_request(sample_weight=False)
        require_own_bags(estimator)
        assert changed_members(estimator) == 0


@pytest.mark.parametrize("estimator", OF_TREES)
def test_nor_does_a_tree_when_those_rows_are_sparse(estimator):
    assert changed_members(estimator, form=sparse.csr_array) == 0


@pytest.mark.parametrize("estimator", OF_TREES)
def test_gaps_in_those_rows_change_no_tree_or_are_refused(estimator):
    if TREES_SEE_ALL_GAPS:
        options = {} if is_classifier(estimator) else {"label_bound": 4}
        with pytest.raises(sb.InputError, match=r"missing values.*Upgrade.*make_pipeline"):
            certify(estimator, [[None, *X[0, 1:]], *X[1:].tolist()], Y, **options)
    else:
        assert changed_members(estimator, missing=True) == 0


def test_the_versions_that_refuse_gaps_are_those_that_leak_them_and_a_pipeline_does_not():
    bare, wrapped = BaggingClassifier(ExtraTreeClassifier()), bagged(ExtraTreeClassifier())
    assert (changed_members(bare, missing=True) > 0) == TREES_SEE_ALL_GAPS
    assert changed_members(wrapped, missing=True) == 0
    assert certify(wrapped, np.where(X > 0.97, np.nan, X), Y).observed < 0.5


@pytest.mark.filterwarnings("ignore:divide by zero")  # GaussianNB's prior for a class of weight 0
@pytest.mark.parametrize(
    ("base", "message"),
    [
        (BAYES, r"takes sample_weight.*make_pipeline\(GaussianNB"),
        (SVC(), r"takes sample_weight.*make_pipeline\(SVC"),
        (DecisionTreeClassifier(class_weight="balanced", max_depth=1), "every label. Use None"),
    ],
)
def test_members_that_do_change_are_refused(base, message):
    assert changed_members(BaggingClassifier(base)) > 0
    with pytest.raises(sb.InputError, match=message):
        certify(BaggingClassifier(base), X, Y)


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_a_pipeline_that_routes_weights_is_refused():
    with sklearn.config_context(enable_metadata_routing=True):
        asking, declining = (
            BaggingClassifier(make_pipeline(GaussianNB().set_fit_request(sample_weight=asks)))
            for asks in (True, False)
        )
        with pytest.raises(sb.InputError, match=r"set_fit_request\(sample_weight=False\)"):
            certify(asking, X, Y)
        assert changed_members(asking) > 0
        assert changed_members(declining) == 0
        assert certify(declining, X, Y).observed < 0.5


class Tweaked(RandomForestClassifier):
    pass


class TweakedTree(DecisionTreeClassifier):
    pass


class Private(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self._labels = y
        return self

    def transform(self, X):
        return X

    def __sklearn_is_fitted__(self):
        return hasattr(self, "_labels")


FITTED, SCALER = clone(NEAREST).fit(X, Y), StandardScaler().fit(X)


def bagged(*steps):
    return BaggingClassifier(make_pipeline(*steps))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (ExtraTreesClassifier(), "none is out of bag. Set bootstrap=True"),
        (RandomForestClassifier(bootstrap=False), "Set bootstrap=True"),
        (BaggingClassifier(bootstrap=False), "none is out of bag.*max_samples"),
        (RandomForestClassifier(class_weight="balanced"), "decide the bags.*balanced_subsample"),
        (RandomForestClassifier(class_weight={0: 2}), "decide the bags.*balanced_subsample"),
        (BaggingClassifier(HistGradientBoostingClassifier()), "make_pipeline"),
        (BaggingClassifier(RandomForestClassifier()), "make_pipeline"),
        (BaggingClassifier(TweakedTree()), "make_pipeline"),
        (BaggingClassifier(DecisionTreeClassifier(class_weight={0: 2})), "Use None"),
        (RandomForestClassifier(warm_start=True), "other rows. Set warm_start=False"),
        (BaggingClassifier(warm_start=True), "other rows. Set warm_start=False"),
        (Tweaked(), "subclass.*RandomForestClassifier itself"),
        (BaggingClassifier(FrozenEstimator(FITTED)), "KNeighborsClassifier keeps an earlier fit"),
        (bagged(FrozenEstimator(SCALER), NEAREST), "StandardScaler keeps an earlier fit"),
        (bagged(VotingClassifier([("a", make_pipeline(FrozenEstimator(FITTED)))])), "earlier fit"),
        (bagged(FrozenEstimator(Private().fit(X, Y)), NEAREST), "Private keeps an earlier fit"),
        (bagged(FunctionTransformer(Private().fit(X, Y).transform), NEAREST), "Private keeps"),
        (bagged(FunctionTransformer(SCALER.transform), NEAREST), "apply it to X beforehand"),
        (bagged(FunctionTransformer(partial(SCALER.transform)), NEAREST), "earlier fit"),
        (
            bagged(
                GridSearchCV(make_pipeline(NEAREST), {"steps": [[("a", FrozenEstimator(FITTED))]]})
            ),
            "earlier fit",
        ),
        (BaggingClassifier(KNeighborsClassifier(metric="precomputed")), "rows themselves"),
        (BaggingClassifier(KNeighborsRegressor()), "Use BaggingRegressor"),
        (BaggingClassifier(SVC), "instance"),
        (BaggingClassifier("tree"), "no estimator"),
        (RandomForestClassifier, "instance"),
    ],
)
def test_what_cannot_be_verified_is_refused_with_the_cause_and_the_remedy(estimator, message):
    with pytest.raises(sb.InputError, match=message):
        certify(estimator, X, Y)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (Y, {"sample_weight": np.ones(90)}, "how bags are drawn.*Leave it out"),
        (np.column_stack([Y, Y]), {}, "each output on its own"),
        (np.column_stack([Y, Y]).tolist(), {}, "one label for each row"),
        (Y[1:], {}, "each of the 90 rows"),
    ],
)
def test_weights_and_labels_of_another_shape_are_refused(y, options, message):
    with pytest.raises(sb.InputError, match=message):
        certify(RandomForestClassifier(), X, y, **options)


@pytest.mark.parametrize(
    ("name", "message"), [("stratify", "parameter stratify"), ("categorical_features", "every row")]
)
def test_a_parameter_from_a_later_version_is_refused(name, message, monkeypatch):
    known = RandomForestClassifier().get_params() | {name: [0]}
    monkeypatch.setattr(RandomForestClassifier, "get_params", lambda self, deep=True: known)
    with pytest.raises(sb.InputError, match=message):
        certify(RandomForestClassifier(), X, Y)
