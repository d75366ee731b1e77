"""The stability of any estimator, estimated by resampling a data set."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.utils.parallel import Parallel, delayed

from symbound.arguments import read_integer
from symbound.errors import InputError
from symbound.estimators.confidence_interval import mean_interval
from symbound.estimators.inputs import (
    Array,
    read_chance,
    read_labels,
    read_numbers,
    read_positive,
    reporting,
)
from symbound.estimators.refitting import warn_if_fitted
from symbound.estimators.replicates import Trial
from symbound.estimators.supported import BAGGING
from symbound.printing.numbers import format_number
from symbound.progress import track
from symbound.renaming import users_name
from symbound.theory.tags import Notion, Of, Perturbation, Refit, Status


@dataclass(frozen=True, kw_only=True, repr=False)
class Measurement:
    """An estimate of a stability, never a premise for a guarantee.

    The first five fields are numbers for one ``m``, and tuples for several. At each size,
    ``low`` and ``high`` enclose the mean over all draws from the given rows, with probability
    ``confidence``.
    """

    m: Any
    value: Any
    low: Any
    high: Any
    standard_error: Any
    notion: Notion
    of: Of
    perturbation: Perturbation
    refit: Refit | None
    confidence: float
    replicates: int
    width: float
    capped: bool  # some change exceeded ``width`` and counted as ``width``

    @property
    def status(self) -> Status:
        return Status.APPROXIMATE

    def draw(self, ax: Any, label: str | None = None, **style: Any) -> Any:
        """Plot the values against m, dashed as all approximate curves are, with their intervals."""
        from matplotlib.cbook import normalize_kwargs
        from matplotlib.lines import Line2D

        if not hasattr(ax, "vlines"):
            raise InputError(f"ax must be Matplotlib axes, not {type(ax).__name__}")
        m, value, low, high = self._columns()
        usual = {"linestyle": "--", "marker": "o", "markersize": 4}
        try:
            (line,) = ax.plot(m, value, label=label, **usual | normalize_kwargs(style, Line2D))
        except (AttributeError, TypeError, ValueError) as problem:
            raise InputError(f"Matplotlib refuses this style: {problem}") from problem
        ax.vlines(m, low, high, color=line.get_color(), linewidth=0.8, alpha=0.6)
        return ax

    def _columns(self) -> list[Array]:
        return [np.atleast_1d(column) for column in (self.m, self.value, self.low, self.high)]

    def __str__(self) -> str:
        lines = [
            f"{self.notion.capitalize()} {self.perturbation}-one stability of the {self.of}, "
            f"with {100 * self.confidence:.10g}% intervals  [approximate]"
        ]
        lines += [
            f"  {users_name('m')} = {m}: {format_number(value)}, between "
            f"{format_number(low, rounding='down')} and {format_number(high, rounding='up')}"
            for m, value, low, high in zip(*self._columns(), strict=True)
        ]
        lines += [f"Some changes exceeded {self.width:g}, and count as that."] * self.capped
        return "\n".join(lines)

    def __repr__(self) -> str:
        return str(self)


def measure_stability(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    m: int | Iterable[int] | None = None,
    notion: str = "hypothesis",
    of: str = "loss",
    perturbation: str | None = None,
    replicates: int = 200,
    points: int = 1,
    width: Any = None,
    confidence: Any = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Measurement:
    """Estimate the stability of any classifier or regressor on ``m`` rows, by default half of them.

    ``notion`` is "hypothesis", which by default removes a point, or "pointwise", which by default
    replaces it. ``of`` is "loss" (0-1, or absolute error) or "prediction"; a classifier's
    prediction is its class probabilities, compared in the L1 norm. Each replicate draws a sample
    and a ``random_state``, and perturbs ``points`` of its rows in turn. A change counts for at most
    ``width``, which for a regressor is by default the range of ``y``.
    """
    if not (isinstance(estimator, BaseEstimator) and _predicts(estimator)):
        raise InputError(f"a scikit-learn classifier or regressor is needed, not {estimator!r}")
    rows, labels = _read_data(estimator, X, y)
    kind, subject = Notion.read(notion, "notion"), Of.read(of, "of")
    if kind not in (Notion.HYPOTHESIS, Notion.POINTWISE):
        raise InputError(f"no sample shows {kind} stability. Choose hypothesis or pointwise")
    usual = "remove" if kind is Notion.HYPOTHESIS else "replace"
    change = Perturbation.read(usual if perturbation is None else perturbation, "perturbation")
    if width is None:
        width = (2 if subject is Of.PREDICTION else 1) if is_classifier(estimator) else None
    largest = float(np.ptp(labels) or 1 if width is None else read_positive(width, "width"))
    trial = Trial(estimator, kind, subject, change, read_integer(points, "points"), largest)
    sizes, count = _read_sizes(m, len(labels)), read_integer(replicates, "replicates", least=2)
    level, entropy = float(read_chance(confidence, "confidence")), read_integer(seed, "seed", 0)
    if not isinstance(n_jobs, Integral | None) or n_jobs == 0:
        raise InputError(f"n_jobs must be a number of workers, or -1 for all cores, not {n_jobs!r}")

    warn_if_fitted(estimator, "what is measured is the algorithm, on new fits of all its parts")
    jobs = [
        delayed(trial.run)(rows, labels, size, entropy, n) for size in sizes for n in range(count)
    ]
    # scikit-learn's workers reset the warning filters, and as threads do not put them back.
    with reporting(estimator), warnings.catch_warnings():
        means, capped = zip(*track(_results(jobs, n_jobs), "Measuring", len(jobs)), strict=True)

    table = np.reshape(means, (len(sizes), count))
    limits = largest * np.array([mean_interval((row / largest).clip(0, 1), level) for row in table])
    spread = table.std(axis=1, ddof=1) / np.sqrt(count)
    columns = np.array(sizes), table.mean(axis=1), *limits.T, spread
    shaped = [tuple(c.tolist()) if np.iterable(m) else c.item() for c in columns]
    refit = Refit.SAME_SEED if type(estimator) in BAGGING else Refit.RETRAINED
    return Measurement(
        m=shaped[0], value=shaped[1], low=shaped[2], high=shaped[3], standard_error=shaped[4],
        notion=kind, of=subject, perturbation=change,
        refit=refit if change is Perturbation.REMOVE else None,
        confidence=level, replicates=count, width=largest, capped=any(capped),
    )  # fmt: skip


def _results(jobs: list[Any], n_jobs: int | None) -> Iterator[Any]:
    """Run the jobs in batches, so that progress shows even if the backend cannot stream results."""
    with Parallel(n_jobs) as parallel:
        step = 16 * effective_n_jobs(parallel.n_jobs)
        for start in range(0, len(jobs), step):
            yield from parallel(jobs[start : start + step])


def _predicts(estimator: Any) -> bool:
    with reporting(estimator):
        return is_classifier(estimator) or is_regressor(estimator)


def _read_data(estimator: Any, X: Any, y: Any) -> tuple[Any, Array]:
    """The rows and the checked labels. The rows' contents are left for the estimator to check."""
    rows = X.tocsr() if issparse(X) and X.ndim == 2 else X
    shape = (len(rows),) if isinstance(rows, list) else getattr(rows, "shape", None)
    if not shape:
        raise InputError(f"X must be an array, a data frame or a list, not {type(X).__name__}")
    labels = read_labels(y, shape[0])
    return rows, labels if is_classifier(estimator) else read_numbers(labels, "y")


def _read_sizes(m: Any, rows: int) -> list[int]:
    several = np.iterable(m) and not isinstance(m, str)
    sizes = [
        read_integer(size, "m", 2) for size in (m if several else [rows // 2 if m is None else m])
    ]
    if not sizes:
        raise InputError("m must hold at least one size")
    if max(sizes) > rows - 2:
        raise InputError(
            f"m can be at most {rows - 2}: of the {rows} rows, one must be left to replace a point "
            "and one to test on"
        )
    return sizes
