"""The ensembles whose members are known to see only their own bag. Any other is refused."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import __version__, get_config
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)
from sklearn.utils import check_array, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from symbound.errors import InputError
from symbound.estimators.inputs import reporting
from symbound.estimators.refitting import kept_fits
from symbound.estimators.supported import (
    BAGGING,
    Covered,
    free,
    one_of,
    require_instance,
    require_rules,
    require_same_task,
)

FORESTS = (RandomForestClassifier, RandomForestRegressor, ExtraTreesClassifier, ExtraTreesRegressor)
ENSEMBLES = (*FORESTS, *BAGGING)
TREES = (DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor)

# A tree is handed every row, with its bag as weights, and drops the rows of weight zero first.
_TREE = free(
    "ccp_alpha max_depth max_features max_leaf_nodes min_impurity_decrease min_samples_leaf "
    "min_samples_split min_weight_fraction_leaf monotonic_cst random_state splitter"
) | {
    "criterion": Covered(lambda value: isinstance(value, str), "Name one of scikit-learn's"),
    "categorical_features": one_of(
        None,
        advice="The categories are numbered over every row. Use None, and encode them in a way "
        "that is fixed in advance",
    ),
    "class_weight": one_of(
        None,
        advice="A bagged tree works its weights out from every label. Use None, or wrap the tree "
        "in make_pipeline, which is handed its bag alone",
    ),
}
# Earlier trees search a column in another way if any row, in the bag or not, has a gap in it.
TREES_SEE_ALL_GAPS = tuple(map(int, __version__.split(".")[:2])) < (1, 9)
_ENSEMBLE = free("max_features max_samples n_estimators n_jobs oob_score random_state verbose") | {
    "warm_start": one_of(
        False, advice="It keeps members that may have seen other rows. Set warm_start=False"
    ),
}
_FOREST = _TREE | _ENSEMBLE | {
    "bootstrap": one_of(
        True, advice="Every tree sees every row, so none is out of bag. Set bootstrap=True"
    ),
    "class_weight": one_of(
        None, "balanced_subsample",
        advice="It lets the labels decide the bags. Use None or 'balanced_subsample'",
    ),
}  # fmt: skip
_BAGGING = _ENSEMBLE | free("bootstrap bootstrap_features estimator")


def require_own_bags(ensemble: Any) -> None:
    """Raise, saying what to change, unless no member can learn from a row outside its bag."""
    require_instance(ensemble)
    kind = type(ensemble)
    if not isinstance(ensemble, ENSEMBLES):
        raise InputError(
            f"{kind.__name__} has no out-of-bag error. That is for RandomForest, ExtraTrees and "
            "Bagging classifiers and regressors. Leave error out"
        )
    if kind not in ENSEMBLES:
        parent = next(each for each in ENSEMBLES if isinstance(ensemble, each))
        raise InputError(
            f"{kind.__name__} is a subclass, which may fit something else. "
            f"Pass {parent.__name__} itself"
        )
    require_rules(ensemble, _FOREST if kind in FORESTS else _BAGGING)
    if kind in BAGGING and ensemble.estimator is not None:
        _require_own_bag(ensemble, ensemble.estimator)


def _require_own_bag(ensemble: Any, base: Any) -> None:
    require_instance(base)
    name = type(base).__name__
    if not isinstance(base, BaseEstimator):
        raise InputError(f"{type(ensemble).__name__} bags {name}, which is no estimator")
    with reporting(base):
        require_same_task(ensemble)
        if kept := kept_fits(base):
            raise InputError(
                f"{kept[0]} keeps an earlier fit, which may have seen every row. Leave it unfitted "
                "and unfrozen. If it was fitted on other rows, apply it to X beforehand"
            )
        if get_tags(base).input_tags.pairwise:
            raise InputError(
                f"{name} takes a precomputed table, whose columns are about every row. "
                "Give it the rows themselves"
            )
        if type(base) in TREES:
            require_rules(base, _TREE)
        elif takes_weights(base):
            remedy = f"Wrap it, as make_pipeline({name}(...))"
            if get_config()["enable_metadata_routing"]:
                remedy = "Call set_fit_request(sample_weight=False) on each step that asks for it"
            raise InputError(
                f"{name} takes sample_weight, so scikit-learn hands each member every row, with "
                f"its bag as weights, and it can learn from those of weight zero. {remedy}"
            )


def refuse_shared_gaps(ensemble: Any, X: Any) -> None:
    """Raise if a missing value outside a tree's bag could have changed the tree."""
    if not (TREES_SEE_ALL_GAPS and has_trees(ensemble)) or issparse(X):  # sparse gaps fail to fit
        return
    if np.isnan(check_array(X, dtype=np.float32, ensure_all_finite=False)).any():
        raise InputError(
            "X has missing values, and before scikit-learn 1.9 those outside a tree's bag change "
            "its splits. Upgrade scikit-learn, or bag make_pipeline(tree), which is handed its "
            "bag alone"
        )


def takes_weights(member: Any) -> bool:
    """Whether scikit-learn gives this member its bag as weights on all rows, and not as rows."""
    if get_config()["enable_metadata_routing"]:
        return bool(get_routing_for_object(member).consumes("fit", ["sample_weight"]))
    return bool(has_fit_parameter(member, "sample_weight"))


def has_trees(estimator: Any) -> bool:
    if type(estimator) in BAGGING:
        return estimator.estimator is None or type(estimator.estimator) in TREES
    return type(estimator) in FORESTS
