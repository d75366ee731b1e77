"""A table of 1,000 formulas, beside one of 100: making it, and writing it in each format."""

from functools import cache, partial

import symbound as sb
from tests.benchmarks.harness import Benchmark, Side

_FEW, _MANY = 100, 1000
_GRID = {"M": 1, "delta": 0.05, "m": [100, 10_000]}


@cache
def _formulas(count):
    return [sb.Formula(f"{n}/m + 1/sqrt(m + {n})") for n in range(1, count + 1)], {}


@cache
def _namesakes(count):
    """Rows that only their bindings tell apart."""
    return [sb.theorem("EEP05:thm2").subs(beta=f"{n}/m") for n in range(1, count + 1)], _GRID


def _made(arguments):
    return sb.table(*arguments)


def _table(subjects, count):
    return _made(subjects(count))


def _starts_alike(many, few):
    ours, theirs = (each.csv().splitlines() for each in (many, few))
    return ours[: len(theirs)] == theirs and len(ours) - 1 == 10 * (len(theirs) - 1)


def _growth(label, run, setup, agree):
    work, peer = (
        Side(label.format(f"{count:,}"), run, partial(setup, count)) for count in (_MANY, _FEW)
    )
    return Benchmark(work, peer, target=1 / 12, agree=agree)


def _has_every_row(many, few):
    return f"{_MANY}" in many and f"{_MANY}" not in few and len(many) > 9 * len(few)


BENCHMARKS = [
    _growth("table of {} formulas", _made, _formulas, _starts_alike),
    _growth("table of {} bounds' values", _made, _namesakes, _starts_alike),
    *(
        _growth(
            f"table of {{}} formulas, as {name}",
            getattr(sb.Table, name.lower()),
            partial(_table, _formulas),
            _has_every_row,
        )
        for name in ("text", "LaTeX", "Markdown", "CSV")
    ),
]
