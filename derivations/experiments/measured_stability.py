"""Measured stability, beside EEP05's Propositions 4.1-4.5 and PRMR02's Theorem 3.1.

It writes measured_stability.md and figures/measured-*.

The task is the parity of scikit-learn's digits, with rows of norm 1 and labels of -1 or +1. What is
measured is the mean absolute change of the score at a fresh point.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.datasets import load_digits
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

import symbound as sb
from symbound.estimators import Measurement, measure_stability

SIZES, BAGS = (40, 80, 160, 320), (20, 40, 80, 160)
MEMBERS, REPLICATES = 5, 60
IMAGES, DIGITS = load_digits(return_X_y=True)
X, Y = normalize(IMAGES), 2 * (DIGITS % 2) - 1


class CountingOnce:
    """scikit-learn passes a bag as counts. In EEP05 a point that is drawn twice counts once."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, None if sample_weight is None else np.minimum(sample_weight, 1))


class RidgeOnce(CountingOnce, Ridge):
    pass


class TreeOnce(CountingOnce, DecisionTreeClassifier):
    pass


class Blocks(RegressorMixin, BaseEstimator):
    """The mean prediction of fits on disjoint blocks of p rows, as in PRMR02."""

    def __init__(self, estimator, p):
        self.estimator, self.p = estimator, p

    def fit(self, X, y):
        blocks = np.arange(len(y) // self.p * self.p).reshape(-1, self.p)
        self.members_ = [clone(self.estimator).fit(X[rows], y[rows]) for rows in blocks]
        return self

    def predict(self, X):
        return np.mean([member.predict(X) for member in self.members_], axis=0)


LEARNERS = {
    "1-NN": KNeighborsClassifier(1),
    "ridge": RidgeOnce(alpha=1, fit_intercept=False),
    "tree": TreeOnce(),
}
# What is proved of the bases. A ridge residual is at most 1 + sqrt(m)/2, which gives sigma.
NEAREST = sb.theorem("EEP05:ex1").subs(k=1).expr
RIDGE = sb.theorem("EEP05:ex2").subs(sigma="2 + sqrt(m)", kappa=1, lam=1).expr


def measure(estimator, m: int, **options) -> Measurement:
    return measure_stability(estimator, X, Y, m=m, of="prediction", seed=0, **options)


@cache
def base(name: str, m: int, perturbation: str = "remove") -> float:
    return measure(LEARNERS[name], m, perturbation=perturbation, replicates=120, points=4).value


def ensemble(name: str, **bags):
    kind = BaggingClassifier if is_classifier(LEARNERS[name]) else BaggingRegressor
    return kind(LEARNERS[name], MEMBERS, **bags)


class Point(NamedTuple):
    measured: Measurement
    from_measured: tuple[str, float]  # the result, given the measured stability of the base
    from_proved: tuple[str, float] | None  # the result, given a proved one


@cache
def bagging(name: str, m: int, p: None) -> Point:
    def gamma(size):
        knots = (BAGS[0], *SIZES)
        return np.exp(
            np.interp(np.log(size), np.log(knots), np.log([base(name, n) for n in knots]))
        )

    proved = {
        "1-NN": ("Prop. 4.2", sb.theorem("EEP05:prop4.2").evaluate(gamma=NEAREST, m=m)),
        "ridge": ("Prop. 4.3", sb.theorem("EEP05:prop4.3").evaluate(B=1, gamma=RIDGE, m=m)),
    }
    # A vote moves by twice its 0-1 loss, so Propositions 4.1 and 4.2 are the same sum here.
    result = "Prop. 4.1" if name == "ridge" else "Prop. 4.2"
    measured = measure(ensemble(name), m, replicates=REPLICATES, points=2)
    return Point(measured, (result, sb.bagging_sum(gamma, m=m).evaluate()), proved.get(name))


@cache
def subbagging(name: str, m: int, p: int) -> Point:
    averaging, voting = sb.theorem("EEP05:prop4.4").subs(B=1), sb.theorem("EEP05:prop4.5")
    result, theorem, scale = (
        ("Prop. 4.4", averaging, 1) if name == "ridge" else ("Prop. 4.5", voting, 2)
    )
    proved = {"1-NN": NEAREST, "ridge": RIDGE}.get(name)
    estimator = ensemble(name, max_samples=p, bootstrap=False)
    return Point(
        measure(estimator, m, replicates=REPLICATES, points=max(2, m // p)),
        (result, theorem.evaluate(gamma=base(name, p) / scale, m=m, p=p)),
        proved and (result, theorem.evaluate(gamma=proved, m=m, p=p)),
    )


@cache
def blocks(name: str, m: int, p: int) -> Point:
    theorem = sb.theorem("PRMR02:thm3.1").subs(m=m, p=p)
    # A replacement is two removals for ridge; a label can always flip.
    proved = 2 * RIDGE if name == "ridge" else 2
    return Point(
        measure(Blocks(LEARNERS[name], p), m, perturbation="replace", replicates=REPLICATES),
        ("Thm 3.1", theorem.evaluate(alpha=base(name, p, "replace"))),
        ("Thm 3.1", theorem.evaluate(alpha=proved)),
    )


class Sweep(NamedTuple):
    title: str
    scheme: Callable[..., Point]
    settings: list[tuple[int, int | None]]


SWEEPS = {
    "m": [
        Sweep("bagging", bagging, [(m, None) for m in SIZES]),
        Sweep(f"subbagging, p = {BAGS[0]}", subbagging, [(m, BAGS[0]) for m in SIZES]),
        Sweep(f"blocks, p = {BAGS[0]}", blocks, [(m, BAGS[0]) for m in SIZES]),
    ],
    "p": [
        Sweep(f"subbagging, m = {SIZES[-1]}", subbagging, [(SIZES[-1], p) for p in BAGS]),
        Sweep(f"blocks, m = {SIZES[-1]}", blocks, [(SIZES[-1], p) for p in BAGS]),
    ],
}


def draw_panel(ax, name: str, sweep: Sweep, axis: tuple[int, ...]) -> None:
    points = [sweep.scheme(name, m, p) for m, p in sweep.settings]
    measured = [point.measured for point in points]
    if points[0].from_proved:
        values = [point.from_proved[1] for point in points]
        ax.plot(axis, values, "k-", label="result, from a proved stability of the base")
    values = [point.from_measured[1] for point in points]
    ax.plot(axis, values, "--", color="C1", label="result, from the measured stability of the base")
    values = [base(name, m, str(measured[0].perturbation)) for m, _ in sweep.settings]
    ax.plot(axis, values, ":", color="0.4", label="the base alone on all m rows, measured")
    low, value, high = np.array([(each.low, each.value, each.high) for each in measured]).T
    ax.errorbar(
        axis, value, (value - low, high - value), fmt="o", color="C0", markersize=4, elinewidth=0.7,
        label="the ensemble, measured, with its 95% interval",
    )  # fmt: skip
    results = dict.fromkeys(pair[0] for pair in points[0][1:] if pair)
    ax.set(xscale="log", yscale="log")
    ax.set_title(f"{name}: {', '.join(results)}", fontsize=10)
    ax.set_xticks(axis, map(str, axis))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.tick_params(axis="y", which="minor", labelleft=False)


def figure(variable: str) -> Figure:
    sweeps = SWEEPS[variable]
    drawn = Figure(figsize=(8, 2.3 * len(sweeps) + 0.7), layout="constrained")
    grid = drawn.subplots(len(sweeps), len(LEARNERS), sharex=True, sharey="col")
    for axes, sweep in zip(grid, sweeps, strict=True):
        axes[0].set_ylabel(sweep.title)
        for ax, name in zip(axes, LEARNERS, strict=True):
            draw_panel(ax, name, sweep, SIZES if variable == "m" else BAGS)
    for ax in grid[-1]:
        ax.set_xlabel("sample size $m$" if variable == "m" else "bag size $p$")
    drawn.supylabel("mean change of the score", fontsize=10)
    legend = grid[0, 0].get_legend_handles_labels()
    drawn.legend(*legend, loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return drawn


def table() -> str:
    sweeps = [sweep for each in SWEEPS.values() for sweep in each]
    header = ["base", "ensemble", "m", "p", "measured", "standard error", "95% interval"]
    header += ["from the measured base", "from a proved base"]
    rows = [header, ["---"] * len(header)]
    for name in LEARNERS:
        for scheme in (bagging, subbagging, blocks):
            for m, p in dict.fromkeys(
                at for s in sweeps if s.scheme is scheme for at in s.settings
            ):
                seen, *results = scheme(name, m, p)
                low, high = np.floor(seen.low * 1e4) / 1e4, np.ceil(seen.high * 1e4) / 1e4
                rows.append([
                    name, scheme.__name__, str(m), str(p or ""), f"{seen.value:.4f}",
                    f"{seen.standard_error:.4f}", f"{low:.4f} to {high:.4f}",
                    *(f"{np.ceil(r[1] * 1e4) / 1e4:.4f} ({r[0]})" if r else "" for r in results),
                ])  # fmt: skip
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


if __name__ == "__main__":
    here = Path(__file__)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        text = table()
        figures = {variable: figure(variable) for variable in SWEEPS}
    here.with_suffix(".md").write_text(text, encoding="utf-8")
    (folder := here.resolve().parents[2] / "figures").mkdir(exist_ok=True)
    for variable, drawn in figures.items():
        drawn.savefig(folder / f"measured-against-{variable}.pdf", metadata={"CreationDate": None})
        drawn.savefig(folder / f"measured-against-{variable}.png", dpi=130)
    print(text, end="")
