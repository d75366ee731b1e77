"""Which estimators and parameter values the theorems cover. Whatever is not listed is refused."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Rational, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC, LinearSVR

from symbound.errors import InputError
from symbound.theory.prose import listed

BAGGING = (BaggingClassifier, BaggingRegressor)

# Each is a fixed function of two points. The value is its name in SciPy.
METRICS = {
    "minkowski": "minkowski", "euclidean": "euclidean", "l2": "euclidean", "chebyshev": "chebyshev",
    "manhattan": "cityblock", "cityblock": "cityblock", "l1": "cityblock", "hamming": "hamming",
}  # fmt: skip
UNIT_KERNELS = ("rbf", "laplacian")


class Covered(NamedTuple):
    """A test of one parameter's value, and the advice to give if it fails."""

    allows: Callable[[Any], bool]
    advice: str


def one_of(*values: Any, advice: str) -> Covered:
    return Covered(lambda given: isinstance(given, str | Real | None) and given in values, advice)


def _is_number(value: Any) -> bool:
    if isinstance(value, Rational):  # finite, though it may be too large for a float
        return not isinstance(value, bool)
    return isinstance(value, Real) and math.isfinite(value)


def _is_unset(value: Any) -> bool:
    return isinstance(value, str) and value == "deprecated"


def setting(estimator: Any, name: str) -> Any:
    """The value of a parameter that scikit-learn is retiring; None if it is gone or not set."""
    value = getattr(estimator, name, None)
    return None if _is_unset(value) else value


def _is_count(value: Any) -> bool:
    return _is_number(value) and isinstance(value, Integral) and int(value) > 0


def free(names: str) -> dict[str, Covered]:
    """Rules that allow any value, for parameters that do not change the exact solution."""
    return dict.fromkeys(names.split(), Covered(lambda _: True, ""))


_POSITIVE = Covered(
    lambda value: _is_number(value) and value > 0, "Give one finite positive number"
)
_POSITIVE_OR_UNSET = Covered(
    lambda value: _is_unset(value) or _POSITIVE.allows(value), _POSITIVE.advice
)
_COUNT = Covered(_is_count, "Give a positive integer")
_SOLVER = free("copy_X dual max_iter n_jobs random_state solver tol verbose warm_start")
_L2_ONLY = "Stability comes from a penalty on the squared norm alone. Use the plain L2 penalty"
_FREE_INTERCEPT = (
    "An intercept that is not penalised can move far when one point is removed. "
    "Set fit_intercept=False, and add a constant column to X if you need one"
)
_LIBLINEAR = _SOLVER | {
    "C": _POSITIVE,
    "fit_intercept": Covered(
        lambda value: np.isscalar(value) and value in (True, False), "Give True or False"
    ),
    "intercept_scaling": _POSITIVE,
}
_CLASSIFIER = _LIBLINEAR | {
    "penalty": one_of("l2", "deprecated", advice=_L2_ONLY),
    "class_weight": one_of(
        None, advice="Weights change the losses, and 'balanced' ones depend on every row. Use None"
    ),
    "multi_class": one_of(
        "ovr", "auto", "deprecated", advice="That is another objective. Keep the default"
    ),
}
_ALL_FEATURES = "Members must see every feature. Set max_features=1.0 and bootstrap_features=False"
_BAGS = free("estimator n_jobs oob_score random_state verbose warm_start") | {
    "n_estimators": _COUNT,
    "bootstrap": _LIBLINEAR["fit_intercept"],
    "max_samples": Covered(
        lambda value: value is None or _is_count(value) or (_is_number(value) and 0 < value <= 1),
        "Give a number of rows, or a fraction in (0, 1]",
    ),
    "max_features": Covered(lambda value: isinstance(value, float) and value == 1, _ALL_FEATURES),
    "bootstrap_features": one_of(False, advice=_ALL_FEATURES),
}

RULES: Mapping[type, Mapping[str, Covered]] = {
    KNeighborsClassifier: free("algorithm leaf_size n_jobs") | {
        "n_neighbors": _COUNT,
        "weights": one_of("uniform", advice="The theorems are for equal votes. Use 'uniform'"),
        "metric": one_of(*METRICS, advice=f"Choose from {', '.join(METRICS)}"),
        "metric_params": one_of(None, advice="Use None, and rescale X by constants instead"),
        "p": Covered(
            lambda value: (np.isscalar(value) and value == math.inf) or _POSITIVE.allows(value),
            "Give a positive number",
        ),
    },
    LogisticRegression: _CLASSIFIER | {
        "l1_ratio": one_of(None, 0, advice=_L2_ONLY),
        # From scikit-learn 1.10 on, alpha stands for 1/C, and these two default to a marker.
        "alpha": _POSITIVE,
        "C": _POSITIVE_OR_UNSET,
        "intercept_scaling": _POSITIVE_OR_UNSET,
    },
    LinearSVC: _CLASSIFIER | {
        "loss": one_of("hinge", advice="The squared hinge is not Lipschitz. Set loss='hinge'"),
    },
    LinearSVR: _LIBLINEAR | {
        "loss": one_of("epsilon_insensitive", advice="Set loss='epsilon_insensitive'"),
        "epsilon": Covered(lambda x: _is_number(x) and x >= 0, "Give a number from 0 up"),
    },
    Ridge: _SOLVER | {
        "alpha": _POSITIVE,
        "fit_intercept": one_of(False, advice=_FREE_INTERCEPT),
        "positive": one_of(False, advice="Constraints are not covered. Set positive=False"),
    },
    KernelRidge: free("coef0 degree") | {  # no covered kernel reads these two
        "alpha": _POSITIVE,
        "kernel": one_of("linear", *UNIT_KERNELS, advice="Use 'linear', 'rbf' or 'laplacian'"),
        "gamma": Covered(
            lambda value: value is None or _POSITIVE.allows(value),
            "Give a positive number that is fixed in advance",
        ),
        "kernel_params": one_of(None, advice="Use None"),
    },
    BaggingClassifier: _BAGS,
    BaggingRegressor: _BAGS,
}  # fmt: skip

_NO_OFFSET = "Its intercept is not penalised and cannot be switched off. Use {}"
_TUNED = (
    "It chooses its parameters on the training set. Fix a list of Q candidates in advance, and "
    "certify the one that you choose with candidates=Q"
)
_OTHER_WAYS = (
    "certify takes a forest or a bagged ensemble with error='oob', and with holdout=(X, y) any "
    "estimator"
)
_ADVICE = {
    "SVC": _NO_OFFSET.format("LinearSVC(loss='hinge')"),
    "SVR": _NO_OFFSET.format("LinearSVR or KernelRidge"),
    "Pipeline": (
        "A fitted step, such as a scaler, is part of the algorithm, and one row can move it. "
        "Transform X by a map that is fixed in advance, and pass the last step alone; or move the "
        "steps inside a bag, as in BaggingClassifier(make_pipeline(...))"
    ),
}


def require_covered(estimator: Any) -> None:
    """Raise, saying what to change, unless the theorems cover this very class and parameters."""
    require_instance(estimator)
    if (kind := type(estimator)) not in RULES:
        cause = f"no theorem on stability covers {kind.__name__}"
        raise InputError(f"{cause}. {_advice(kind)}. {_OTHER_WAYS}", gist=cause)
    require_rules(estimator, RULES[kind])
    if kind is LogisticRegression and estimator.fit_intercept and estimator.solver != "liblinear":
        raise InputError(
            f"LogisticRegression(fit_intercept=True) is not covered. {_FREE_INTERCEPT}"
        )
    if (
        kind is LogisticRegression
        and setting(estimator, "C")
        and getattr(estimator, "alpha", 1) != 1
    ):
        raise InputError("LogisticRegression is given both alpha and C. Set alpha alone")
    if kind in BAGGING:
        _require_covered_base(estimator)


def require_instance(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"pass an instance, such as {estimator.__name__}(), not the class")


def require_rules(estimator: Any, rules: Mapping[str, Covered]) -> None:
    kind = type(estimator).__name__
    for name, value in estimator.get_params(deep=False).items():
        if (rule := rules.get(name)) is None:
            raise InputError(
                f"{kind} has a parameter {name} whose effect symbound does not know. "
                "Use a version of scikit-learn without it"
            )
        if not rule.allows(value):
            raise InputError(f"{kind}({name}={value!r}) is not covered. {rule.advice}")


def require_same_task(ensemble: Any) -> None:
    if is_classifier(base := ensemble.estimator) != is_classifier(ensemble):
        other = "BaggingClassifier" if is_classifier(base) else "BaggingRegressor"
        raise InputError(f"{type(ensemble).__name__} cannot bag {type(base).__name__}. Use {other}")


def _require_covered_base(ensemble: Any) -> None:
    name, base = type(ensemble).__name__, ensemble.estimator
    if base is None:
        raise InputError(f"{name} bags trees by default. {_advice(object)}. {_OTHER_WAYS}")
    if isinstance(base, BAGGING):
        raise InputError(f"{name} over another ensemble is not covered. Bag its base directly")
    require_covered(base)
    require_same_task(ensemble)


def _advice(kind: type) -> str:
    if kind.__name__.endswith("CV") and kind.__name__ != "CalibratedClassifierCV":
        return _TUNED
    if parent := next((each for each in RULES if issubclass(kind, each)), None):
        return f"A subclass may fit something else. Pass {parent.__name__} itself"
    return _ADVICE.get(
        kind.__name__,
        f"Stability is proved only for {listed([c.__name__ for c in RULES if c not in BAGGING])}, "
        "and bagging over them. measure_stability estimates it for any estimator",
    )
