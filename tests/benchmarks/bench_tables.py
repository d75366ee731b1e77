"""A table of 1,000 formulas may cost 12 times one of 100, to make and to write in each format.

The peer is the same formulas in ten tables, and so the target is 1.2. The best time of a single
short run would only show the machine's quietest moment.
"""

import csv
import re
from functools import cache, partial

import symbound as sb
from tests.benchmarks.harness import Benchmark, Side

_ROWS = 1000


@cache
def _formulas():
    return [sb.Formula(f"{n}/m + 1/sqrt(m + {n})") for n in range(1, _ROWS + 1)], {}


@cache
def _namesakes():
    """Rows that only their bindings tell apart."""
    bounds = [sb.theorem("EEP05:thm2").subs(beta=f"{n}/m") for n in range(1, _ROWS + 1)]
    return bounds, {"M": 1, "delta": 0.05, "m": [100, 10_000]}


def _tables(size, subject):
    rows, at = subject
    return [sb.table(rows[start : start + size], at) for start in range(0, _ROWS, size)]


def _same_records(*sides):
    def records(table):  # but for the marks, since each table has a best of its own
        return [record | {"marks": ""} for record in csv.DictReader(table.csv().splitlines())]

    ours, theirs = ([each for table in side for each in records(table)] for side in sides)
    return ours == theirs


def _every_row(*sides):
    expected = [str(n) for n in range(1, _ROWS + 1)]
    return all(re.findall(r"m \+ (\d+)[)}]", "".join(side)) == expected for side in sides)


def _making(what, subject):
    return Benchmark(
        Side(f"table of 1,000 {what}", partial(_tables, _ROWS), subject),
        Side("ten tables of 100", partial(_tables, 100), subject),
        target=1 / 1.2,
        agree=_same_records,
    )


def _writing(name):
    def side(label, size):
        return Side(
            label,
            lambda tables: [getattr(table, name.lower())() for table in tables],
            lambda: _tables(size, _formulas()),
        )

    return Benchmark(
        side(f"table of 1,000 formulas, as {name}", _ROWS),
        side("ten tables of 100", 100),
        target=1 / 1.2,
        agree=_every_row,
    )


BENCHMARKS = [
    _making("formulas", _formulas),
    _making("bounds' values", _namesakes),
    *map(_writing, ["text", "LaTeX", "Markdown", "CSV"]),
]
