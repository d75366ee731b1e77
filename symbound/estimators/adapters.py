"""Translate a scikit-learn estimator into a symbound algorithm, such as Ridge to least_squares."""

from dataclasses import replace
from numbers import Integral
from typing import Any, TypeVar

import sympy as sp
from sklearn.base import is_classifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from symbound import symbols as s
from symbound.algorithms.nearest_neighbours import knn
from symbound.algorithms.random_bags import bagging, subbagging
from symbound.algorithms.regularised import least_squares, svm, svr, tikhonov
from symbound.arguments import read_integer
from symbound.errors import InputError
from symbound.estimators.inputs import read_interval, read_positive
from symbound.estimators.supported import (
    BAGGING,
    UNIT_KERNELS,
    require_covered,
    setting,
)
from symbound.expressions import substitute
from symbound.literature.methods import NearestNeighbours
from symbound.losses import ramp
from symbound.printing.text import to_text
from symbound.theory.assumption import Assumption, yours
from symbound.theory.description import Algorithm, Description, locked, parameters
from symbound.theory.facts.properties import Symmetric
from symbound.theory.prose import inline

_Described = TypeVar("_Described", bound=Description)

TWO_CLASSES = "there are two classes, in the whole population"
FIXED = "the parameters, the seed and any scaling of the data were fixed in advance"
_TWO_CLASSES, _FIXED = yours(TWO_CLASSES), yours(FIXED)
_UNWEIGHTED = yours("it is fitted without sample weights")
_KEYED = yours("ties are broken as in the model of certify, not by position as in scikit-learn")
_AVERAGED = yours("the ensemble predicts by its members' mean score, as the model of certify does")


def from_sklearn(
    estimator: Any,
    *,
    kappa: Any = None,
    label_bound: Any = None,
    n_classes: int | None = None,
    m: int | None = None,
) -> Algorithm:
    """The description of an estimator, for ``derive``. One that no theorem covers is refused.

    ``kappa`` bounds the Euclidean norm of a row, ``label_bound`` the size of a regression label
    (or is a pair, its least and greatest value), and ``n_classes`` the number of classes: each over
    the whole population, not just a sample.
    ``m``, the number of training rows, is needed when ``max_samples`` is a fraction.
    """
    require_covered(estimator)
    base, bagged = base_of(estimator), isinstance(estimator, BAGGING)
    neighbours = isinstance(base, KNeighborsClassifier)
    for keyword, value, applies in [
        ("kappa", kappa, not neighbours),
        ("label_bound", label_bound, not is_classifier(base)),
        ("n_classes", n_classes, is_classifier(base)),
    ]:
        if value is not None and not applies:
            raise InputError(f"{keyword} has no meaning for {type(base).__name__}. Leave it out")
    classes = None if n_classes is None else read_integer(n_classes, "n_classes", least=2)
    size = None if m is None else read_integer(m, "m")
    if needs_two_classes(estimator) and classes not in (None, 2):
        raise InputError(
            f"the theorems cover {type(estimator).__name__} for two classes only. Merge the "
            "classes into two, or use KNeighborsClassifier without bagging, or certify a forest"
        )

    if not neighbours:
        described = _minimiser(base, kappa, label_bound)
    elif bagged or classes == 2:
        described = _assuming(knn(base.n_neighbors), _TWO_CLASSES)
    else:
        described = _multiclass_knn(base.n_neighbors)
    whole = _bagged(estimator, described, size) if bagged else described
    return _assuming(whole, _FIXED, _UNWEIGHTED, *[_KEYED] * neighbours)


def base_of(estimator: Any) -> Any:
    return estimator.estimator if isinstance(estimator, BAGGING) else estimator


def needs_two_classes(estimator: Any) -> bool:
    return is_classifier(estimator) and not isinstance(estimator, KNeighborsClassifier)


def has_unit_kernel(base: Any) -> bool:
    return isinstance(base, KernelRidge) and base.kernel in UNIT_KERNELS


def penalty_weight(base: Any) -> sp.Expr:
    """The estimator's penalty as ``lam`` in ``sum(loss) + lam*norm**2``, which is free of m."""
    if isinstance(base, Ridge | KernelRidge):
        return read_positive(base.alpha, "alpha")
    if (C := setting(base, "C")) is None:
        return read_positive(base.alpha, "alpha") / 2
    return 1 / (2 * read_positive(C, "C"))


def constant_feature(base: Any) -> float:
    """The value of the constant feature that stands for the intercept, or 0 if there is none.

    liblinear fits an intercept as the weight of one more feature, and penalises it like the rest.
    """
    if not getattr(base, "fit_intercept", False):
        return 0
    return setting(base, "intercept_scaling") or 1


def kernel_bound(base: Any, kappa: Any) -> sp.Expr | None:
    """The theorems' bound on ``sqrt(K(x, x))``, from the user's bound on the norm of a row."""
    norm = None if kappa is None else read_positive(kappa, "kappa")
    if has_unit_kernel(base):
        if norm not in (None, 1):
            raise InputError(
                f"the {base.kernel} kernel has kappa = 1 for any data. Leave kappa out"
            )
        return sp.S.One
    if not constant_feature(base):
        return norm
    if norm is None:
        raise InputError("with an intercept, give kappa: the largest norm that a row can have")
    return sp.sqrt(norm**2 + read_positive(constant_feature(base), "intercept_scaling") ** 2)


def bag_size(ensemble: Any, m: int | None) -> int | None:
    """The number of rows that each member draws; None if that is all m, whatever m is."""
    wanted = ensemble.max_samples
    if isinstance(wanted, Integral):
        return int(wanted)
    if wanted in (None, 1):
        return None
    if m is None:
        raise InputError(
            f"max_samples={wanted} is rounded in floating point, where 0.29 of 100 rows is 28. "
            "Give m, the number of training rows, or make max_samples an integer"
        )
    return max(int(wanted * m), 1)


def _multiclass_knn(k: int) -> Algorithm:
    """Nearest neighbours for any number of classes.

    Example 1 of EEP05 still holds, because removing a point can change a prediction only if that
    point is one of the k neighbours.
    """
    binary = knn(k)
    facts = [NearestNeighbours(s.k), Symmetric()]
    return replace(binary, name="multiclass_knn", facts=facts, parameters=parameters(k=k))


def _minimiser(base: Any, kappa: Any, label_bound: Any) -> Algorithm:
    given: dict[str, Any] = {
        "lam": penalty_weight(base), "kappa": kernel_bound(base, kappa), "objective": "sum"
    }  # fmt: skip
    if isinstance(base, LinearSVC):
        described = _assuming(svm(**given), _TWO_CLASSES)
    elif isinstance(base, LogisticRegression):
        described = _assuming(_logistic(**given), _TWO_CLASSES)
    else:
        kind = least_squares if isinstance(base, Ridge | KernelRidge) else svr
        ends = () if label_bound is None else read_interval(label_bound, "label_bound")
        described = kind(**given, Y=max(map(abs, ends), default=None))
    if kappa is None or has_unit_kernel(base):
        return described
    norm = to_text(read_positive(kappa, "kappa"))
    return _assuming(described, yours(f"no row in the whole population has a norm above `{norm}`"))


def _logistic(**given: Any) -> Algorithm:
    # The zero function has loss log(2), which limits the norm of the minimiser.
    reach = s.kappa * sp.sqrt(s.m * sp.log(2) / s.lam)
    general = tikhonov(**given, sigma=1)
    return replace(
        general, parameters=general.parameters + locked(W=2 * reach), loss=ramp(margin=1),
        vouched=svm(**given).vouched, needs_at_most_m=True,
    )  # fmt: skip


def _bagged(ensemble: Any, base: Algorithm, m: int | None) -> Algorithm:
    size, members = bag_size(ensemble, m), ensemble.n_estimators
    if size is not None:
        # How far a member's predictions reach depends on its bag, not on the whole sample.
        loss = base.loss and _on_points(base.loss, size)
        base = replace(_on_points(base, size), loss=loss, needs_at_most_m=False)
    if ensemble.bootstrap:
        # The one nearest neighbour is the same whether or not it has copies.
        copies_matter = getattr(ensemble.estimator, "n_neighbors", None) != 1
        described = bagging(base, members, draws=size, keep_duplicates=copies_matter)
    else:
        described = subbagging(base, s.m if size is None else size, members)
    if size is not None and not isinstance(ensemble.max_samples, Integral):
        described = _assuming(described, Assumption(sp.Eq(s.m, m)))
    return _assuming(described, _AVERAGED) if is_classifier(ensemble) else described


def _on_points(described: _Described, size: int) -> _Described:
    """The description with ``size`` in place of m in its parameters."""
    values = {s.m: sp.Integer(size)}
    given = [
        each if each.value is None else each._replace(value=substitute(each.value, values))
        for each in described.parameters
    ]
    texts = dict(zip(map(inline, described.parameters), map(inline, given), strict=True))
    options = tuple(texts.get(text, text) for text in described.options)
    return replace(described, parameters=tuple(given), options=options)


def _assuming(algorithm: Algorithm, *assumptions: Assumption) -> Algorithm:
    return replace(algorithm, assumptions=(*algorithm.assumptions, *assumptions))
