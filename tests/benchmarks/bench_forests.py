"""Beyond its fit, a forest's certificate may cost 5 fits, and must grow about linearly."""

import tracemalloc
from functools import cache, partial
from unittest.mock import patch

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from symbound.estimators import certify
from tests.benchmarks.harness import Benchmark, Side

_MEMORY = 2 * 10**9


@cache
def _data(rows):
    return make_classification(rows, 16, n_informative=10, n_classes=4, random_state=0)


def _fit(data):
    return RandomForestClassifier(100, random_state=0).fit(*data)


@cache
def _fitted(rows):
    return _data(rows), _fit(_data(rows))


def _certify(fitted):
    """All of ``certify``, but for its call of ``fit``, which takes over the finished trees."""
    data, forest = fitted
    with patch.object(type(forest), "fit", lambda copy, *_: vars(copy).update(vars(forest))):
        return certify(RandomForestClassifier(100, random_state=0), *data)


def _same_forest(certificate, forest):
    rows = _data(20_000)[0][:500] / 2
    return (certificate.model.predict_proba(rows) == forest.predict_proba(rows)).all()


def _tighter_in_little_memory(large, small):
    tracemalloc.start()
    try:
        _certify(_fitted(200_000))
        return large.risk < small.risk and tracemalloc.get_traced_memory()[1] < _MEMORY
    finally:
        tracemalloc.stop()


def _side(rows):
    return Side(
        f"forest certificate beyond its fit, {rows:,} rows", _certify, partial(_fitted, rows)
    )


BENCHMARKS = [
    Benchmark(
        _side(20_000), Side("the fit", _fit, partial(_data, 20_000)), 1 / 5, _same_forest, repeats=2
    ),
    Benchmark(_side(200_000), _side(20_000), 1 / 12, _tighter_in_little_memory, repeats=1),
]
