"""Tables of every algorithm, compiled in every style."""

import inspect
import re

import pytest

import symbound as sb
from symbound.algorithms.constructors import ALGORITHMS
from symbound.render.styles import read_style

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
    return sb.Table(table._sheet, read_style(style))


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
    sentence = sb.Tex(r"\textbf{A long name} with $\sum_{i=1}^{m} \alpha_i + \beta_m^2$ in it " * 3)
    made += [sb.table({sentence: "1/m"}, m="10..1e9", caption=sentence)]
    made += [sb.table(sb.occupancy(size), exact=True, k="10..14") for size in (20, 100)]
    return [*made, sb.table(rivals, label="tab:all")]


@pytest.fixture(scope="module")
def small_tables():
    """Four algorithms compared in several ways, and the exact law."""
    algorithms = {
        sb.Tex(r"Tikhonov, $\lambda = 0.1$"): BASE,
        "Bagged": sb.bagging(BASE, T="m"),
        "Subbagged": sb.subbagging(BASE, p="sqrt(m)", T="m"),
        "Disjoint": sb.disjoint_bagging(BASE, p="sqrt(m)"),
    }
    at = {"M": 1, "B": 1, "W": 1, "sigma": 1, "kappa": 1, "delta": 0.005}
    ways = [{}, {"sources": ["EEP05", "PRMR02"]}, {"via": "EEP05:thm12"}, {"stability": "uniform"}]
    options = {"caption": CAPTION, "label": "tab:gaps"}
    made = [
        sb.table(sb.compare(algorithms, at=at, **way), m=[10, 10**4, 10**8], rates=True, **options)
        for way in ways
    ]
    formulas = sb.table(sb.compare(algorithms), **options)
    return [*made, formulas, sb.table(sb.occupancy(5), exact=True, **options)]


def test_a_small_table_stays_in_one_piece(small_tables, style, typeset_in):
    fragments = [restyled(table, style).latex() for table in small_tables]
    with sb.Notation(m="n", delta="eta", T="B", B="L"):
        fragments += [restyled(table, style).latex() for table in small_tables]
    assert [x.count(r"\begin{tabular}") for x in fragments] == [1] * len(fragments)
    assert not any(r"\delta" in x.replace(CAPTION.latex, "") for x in fragments[6:])
    typeset_in(style, *(x + r"\clearpage" * (style != "beamer") for x in fragments), frame="")


def test_every_algorithm_fits(tables, style, typeset_in):
    fragments = [restyled(table, style).latex() for table in tables]
    lines = (line for x in fragments for line in x.splitlines() if "loss " not in line)
    assert not [line for line in lines if re.search(r"{\*}|sqrt\(", line)]  # formulas as text
    typeset_in(style, *(x + r"\clearpage" * (style != "beamer") for x in fragments))
