"""A forest's certificate may cost 5 times its fit, and grows about linearly with the rows."""

import tracemalloc
from functools import cache, partial

from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from symbound.estimators import certify
from tests.benchmarks.harness import Benchmark, Side

_MEMORY = 2 * 10**9


@cache
def _data(rows):
    return make_classification(rows, 16, n_informative=10, n_classes=10, random_state=0)


def _forest():
    return RandomForestClassifier(100, random_state=0)


def _certify(data):
    return certify(_forest(), *data)


def _same_forest(certificate, forest):
    rows = _data(20_000)[0][:500] / 2
    return (certificate.model.predict_proba(rows) == forest.predict_proba(rows)).all()


def _tighter_in_little_memory(large, small):
    """The trees' nodes are allocated in C, so the trace counts what is used beside them."""
    tracemalloc.start()
    try:
        _certify(_data(200_000))
        return large.risk < small.risk and tracemalloc.get_traced_memory()[1] < _MEMORY
    finally:
        tracemalloc.stop()


def _side(rows):
    return Side(f"forest certificate with its fit, {rows:,} rows", _certify, partial(_data, rows))


BENCHMARKS = [
    Benchmark(
        _side(20_000),
        Side("the fit alone", lambda data: _forest().fit(*data), partial(_data, 20_000)),
        target=1 / 5,
        agree=_same_forest,
        repeats=2,
    ),
    Benchmark(_side(200_000), _side(20_000), 1 / 12, _tighter_in_little_memory, repeats=1),
]
