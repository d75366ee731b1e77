"""The occupancy law, as a table and as a plot."""

import math
from collections.abc import Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound.bootstrap.law.distribution import Occupancy
from symbound.errors import EvaluationError, InputError, LimitError
from symbound.expressions import names_in
from symbound.parsing.reading import Span
from symbound.printing.latex import to_latex
from symbound.printing.numbers import round_significant
from symbound.printing.respelling import phrase_latex
from symbound.render import grids
from symbound.render.markup import Content
from symbound.render.tables.cells import Cell, Row
from symbound.render.tables.sheet import Sheet
from symbound.symbols import k
from symbound.theory.formulas.resolution import require_known
from symbound.theory.prose import Phrase, inline

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS = 30
_BARS = 60
_EXACT_UP_TO = 1000
_LONGEST_FRACTION = 200  # the denominator's power of ten, as for 100 draws from 100
_PROBABILITY = Phrase("P[d = k]", r"\mathbb{P}[d = k]")


def law_sheet(
    law: Occupancy, fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis], digits: int | None
) -> Sheet:
    """The probabilities to so many digits, or else exactly."""
    cells: dict[Any, Content]
    if digits:
        ks = _values_of_k(law, fixed, axes, _ROWS, deviations=4)
        cells = {x: _probability(law, x, digits) for x in ks}
    elif law.m.is_Integer and law.draws.is_Integer:
        cells = _fractions(law, _asked(fixed, axes))
    else:
        cells = {x: law.pmf(x) for x in _each(_asked(fixed, axes)) or [k]}
    rows = tuple(Row(x if x is k else str(x), (Cell(cell),)) for x, cell in cells.items())
    note = (
        f"`d` is the number of distinct points in {inline(law.draws)} draws from {inline(law.m)}."
    )
    subject = "The law of the number of distinct points"
    names = frozenset({"d", "k", *names_in(law.m), *names_in(law.draws)})
    return Sheet(k, (_PROBABILITY,), ({},), rows, (note,), names, subject=subject)


def _fractions(law: Occupancy, asked: Span | list[int] | None) -> dict[int, Content]:
    """Each count of sequences over the number of all, which lowest terms would hide."""
    m, draws = int(law.m), int(law.draws)
    if m > 1 and draws > _LONGEST_FRACTION / math.log10(m):
        raise LimitError(
            f"the exact law's fractions would have over {_LONGEST_FRACTION} digits, which is too "
            "long for a table. Leave out exact for decimals"
        )
    total = m**draws
    counts = {x: int(law.pmf(x) * total) for x in _each(asked) or range(1, min(m, draws) + 1)}
    return {
        x: Phrase(f"{count}/{total}", rf"\frac{{{count}}}{{{total}}}") if count else sp.S.Zero
        for x, count in counts.items()
    }


def _each(asked: Span | list[int] | None) -> Sequence[int]:
    if not isinstance(asked, Span):
        return asked or []
    low, high = int(sp.ceiling(asked.low)), int(sp.floor(asked.high))
    if low > high:
        raise InputError("the range of `k` holds no whole number")
    grids.check_size(high - low + 1)
    return range(low, high + 1)


def _asked(fixed: Mapping[str, Any], axes: Mapping[str, grids.Axis]) -> Span | list[int] | None:
    require_known({*fixed, *axes}, {"k"})
    asked = [fixed["k"]] if fixed else axes.get("k")
    if not isinstance(asked, list):
        return asked
    if not all(isinstance(each, sp.Integer) for each in asked):
        raise InputError("`k` must be a whole number")
    if max(map(abs, asked)) > 10**300:
        raise LimitError("`k` must lie between -1e300 and 1e300")
    return sorted(map(int, asked))


def draw_law(
    ax: "Axes",
    law: Occupancy,
    fixed: Mapping[str, Any],
    axes: Mapping[str, grids.Axis],
    points: int,
) -> None:
    from matplotlib.ticker import MaxNLocator

    ks = _values_of_k(law, fixed, axes, points, deviations=5)
    probabilities = law.probabilities(ks)
    # Nine-digit ticks would collide, and floats cannot tell neighbours apart beyond 2**53.
    origin = ks[len(ks) // 2] if ks[-1] >= 10**5 and 2 * ks[0] > ks[-1] else 0
    xs = [float(each - origin) for each in ks]
    if len(ks) <= _BARS and ks[-1] - ks[0] <= 2 * _BARS:
        ax.bar(xs, probabilities, width=0.8, color="#0072b2")
    else:
        ax.plot(xs, probabilities, color="#0072b2", linestyle="-")
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(useMathText=True, scilimits=(-3, 5), useOffset=False)
    shift = f" - {origin:,}".replace(",", r"\,") if origin else ""
    draws, size = (f"${to_latex(each, mathtext=True)}$" for each in (law.draws, law.m))
    ax.set_xlabel(f"${to_latex(k)}{shift}$ (distinct points in {draws} draws from {size})")
    ax.set_ylabel(phrase_latex(r"$\mathrm{P}[d = k]$"))
    ax.set_ylim(bottom=0)


def _values_of_k(
    law: Occupancy,
    fixed: Mapping[str, Any],
    axes: Mapping[str, grids.Axis],
    most: int,
    deviations: int,
) -> list[int]:
    """Those asked for; or else all of a small support, or round values about the mean."""
    asked = _asked(fixed, axes)
    if not (law.m.is_Integer and law.draws.is_Integer):
        raise EvaluationError(f"numbers are needed for the sizes in {law}")
    if isinstance(asked, list):
        return asked
    low, high = map(int, asked if isinstance(asked, Span) else law.support())
    if asked is None and high > _ROWS:
        mean, reach = int(law.mean(exact=False)), math.ceil(deviations * law.std(exact=False)) + 1
        low, high = max(low, mean - reach), min(high, mean + reach)
    steps = (lead * 10**n for n in range(400) for lead in (1, 2, 5))
    step = next(step for step in steps if (high - low) // step < most)
    return list(range(-(-low // step) * step, high + 1, step))


def _probability(law: Occupancy, value: int, digits: int) -> Decimal:
    if max(law.m, law.draws) <= _EXACT_UP_TO:
        exact: sp.Rational = law.pmf(value)
        return round_significant(sp.Rational(exact.p, exact.q), digits)
    logarithm = float(law.log_probabilities(value))
    if logarithm == -math.inf:
        return Decimal(0)
    known = min(9, math.floor(11 - math.log10(max(-logarithm, 1))))
    if digits > known:
        raise LimitError(f"P[`d` = {value}] is known to only {max(known, 0)} digits at this size")
    return round_significant(
        Context(20, Emin=MIN_EMIN, Emax=MAX_EMAX).exp(Decimal(logarithm)), digits
    )
