"""Tables of every algorithm, compiled in every style."""

import inspect
import re

import pytest

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS

BASE = sb.tikhonov(lam=0.1, objective="mean")
VALUES = {
    "delta": 0.05, "T": 100, "p": 10, "k": 3, "overlap": 5, "failure": 1e-6, "step": 0.01,
    "epsilon": 0.01,
}  # fmt: skip
CAPTION = sb.Tex(r"Bounds at level $1-\delta$")


def example_of(name):
    if name == "stable":
        return sb.stable("c/m", notion="uniform", of="prediction", perturbation="remove")
    needs = {"base": BASE, "objective": "strongly_convex" if name == "sgd" else "mean"}
    make = ALGORITHMS[name]
    return make(**{x: needs[x] for x in inspect.signature(make).parameters if x in needs})


def restyled(table, style):
    """Styles differ in layout alone, so the values and rates are worked out once for all."""
    return sb.Table(table._sheet, sb.table("1", style=style)._style)


@pytest.fixture(scope="module")
def tables():
    made, derived = [], {}
    for name in ALGORITHMS:
        algorithm = example_of(name)
        found = sb.derive(sb.bagging(algorithm) if name == "arbitrary" else algorithm)
        at = {x: VALUES.get(x, 1) for bound in found for x in bound.free_names} | {"m": "100..1e6"}
        made += [
            sb.table(found, rates=True, caption=CAPTION),
            sb.table(found, at, notes=len(made) % 2),
            sb.table(found.stabilities),
        ]
        derived[name] = found
    rivals = sb.compare({x: y for x, y in derived.items() if any(z.error == "emp" for z in y)})
    return [*made, sb.table(rivals, label="tab:all")]


def test_every_algorithm_fits(tables, style, typeset_in):
    fragments = [restyled(table, style).latex() for table in tables]
    as_text = [line for x in fragments for line in x.splitlines() if re.search(r"{\*}|sqrt\(", line)]
    assert not as_text
    typeset_in(style, *(x + r"\clearpage" * (style != "beamer") for x in fragments))
