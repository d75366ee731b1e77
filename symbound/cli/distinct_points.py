"""``occupancy`` and ``sum``: the law of a bootstrap's distinct points, and sums against it."""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from symbound.api import bagging_sum
from symbound.bootstrap.law.distribution import Occupancy, occupancy
from symbound.cli.answers import page_of, value_of
from symbound.cli.output import aligned, print_json, print_lines, wrapped
from symbound.cli.words import Words
from symbound.errors import InputError, LimitError, UndecidedError
from symbound.expressions import BaggingSum, substitute
from symbound.parsing.reading import Span, parse_values, refuse_suffixes
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.renaming import users_name
from symbound.symbols import gamma, k, m, symbol
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.given_bindings import by_name
from symbound.theory.prose import listed

MAX_ROWS = 100_000
_ROWS_UNASKED = 50
_SMALLEST = 1e-300  # floats below this lose their relative accuracy
_HINT = "Bind its names for a number, or try --jensen, --expansion 2 or --approximate."

Record = dict[str, Any]


def show_law(words: Words, draws: str | None, ks: str | None, exact: bool, as_json: bool) -> None:
    at = by_name(words.at, {})
    if at.keys() - {"m"} or (at and words.subjects):
        raise InputError("occupancy takes one size and no bindings; see --draws and --k")
    law = occupancy(at.get("m") or words.only("the number of points"), draws)
    points = _points(law, ks, exact)
    numeric = all(each.is_Integer for each in (law.m, law.draws))
    try:
        rows = _rows(law, points, exact, whole=ks is None)
    except LimitError as error:
        if not (exact and numeric):
            raise
        raise LimitError(f"{error.gist}. Leave out --exact for floats") from None
    moments = {
        name: moment(exact=False) if numeric else to_text(moment())
        for name, moment in {"mean": law.mean, "variance": law.var}.items()
    }
    if as_json:
        sizes = {"m": _plain(law.m), "draws": _plain(law.draws)}
        return print_json(sizes | moments | {"rows": rows})
    return print_lines(_text(law, moments, rows, summary=ks is None))


def _points(law: Occupancy, ks: str | None, exact: bool) -> Sequence[Any]:
    if ks is None:
        if not (law.m.is_Integer and law.draws.is_Integer):
            return [k]
        largest = int(law.support()[1])
        return range(1, largest + 1) if exact or largest <= _ROWS_UNASKED else []
    refuse_suffixes("k", ks)
    values = parse_values(ks)
    given = values if isinstance(values, list | Span) else [values]
    points = [_whole(each, law) for each in given]
    if not isinstance(values, Span):
        return points
    low, high = points
    if not (isinstance(low, int) and isinstance(high, int) and low <= high):
        raise InputError(f"--k needs a rising range of numbers, not {ks.strip()}")
    if high - low >= MAX_ROWS:
        raise LimitError(f"--k may hold at most {MAX_ROWS} values")
    return range(low, high + 1)


def _whole(point: sp.Expr, law: Occupancy) -> Any:
    if point.is_number and not point.is_Integer:
        raise InputError(f"`k` must be a whole number, but is {to_text(point)}")
    point = sp.floor(substitute(point, {m: law.m})) if point.has(m) else point
    return int(point) if point.is_Integer else point


def _rows(law: Occupancy, points: Sequence[Any], exact: bool, whole: bool) -> list[Record]:
    numbers = (law.m, law.draws, *(() if isinstance(points, range) else map(sp.S, points)))
    if not all(each.is_Integer for each in numbers):
        return [_row(point, None, None, to_text(law.pmf(point))) for point in points]
    if not points:
        return []
    if exact and whole:
        from flint import fmpz  # Python will not print an integer of over 4,300 digits

        counts = law.counts()
        total = str(fmpz(sum(counts)))
        fractions: Sequence[str | None] = [f"{fmpz(counts[point])}/{total}" for point in points]
    else:
        fractions = [str(law.pmf(point)) if exact else None for point in points]
    values, logs = law.probabilities(points).tolist(), law.log_probabilities(points).tolist()
    return list(map(_row, points, values, logs, fractions))


def _row(point: Any, value: float | None, log: float | None, expr: str | None) -> Record:
    return {"k": _plain(point), "value": value, "log": None if log == -sp.oo else log, "expr": expr}


def _plain(number: Any) -> int | str:
    return int(number) if isinstance(number, int | sp.Integer) else to_text(number)


def _text(law: Occupancy, moments: Record, rows: list[Record], summary: bool) -> Iterator[str]:
    d = users_name("d")
    if summary:
        draws, size = _plain(law.draws), _plain(law.m)
        yield f"{d}, the number of distinct points in {draws} draws from {size}"
        facts = [(name, x if isinstance(x, str) else f"{x:.10g}") for name, x in moments.items()]
        yield from aligned([*facts, *_quantiles(law)], "  ")
        yield ""
    if not rows:
        yield "--k K, or --k LOW..HIGH, gives probabilities."
    yield from aligned([(f"P[{d} = {row['k']}]", _probability(row)) for row in rows])


def _quantiles(law: Occupancy) -> Iterator[tuple[str, str]]:
    if law.m.is_Integer and law.draws.is_Integer:
        try:
            yield "mode", str(law.mode())
            yield "95% interval", "{} to {}".format(*law.interval("0.95"))
        except UndecidedError as error:
            yield "undecided", str(error)


def _probability(row: Record) -> str:
    if row["expr"] is not None:
        return row["expr"]
    if row["log"] is None:
        return "0"
    return (
        format_number(row["value"], 6) if row["value"] >= _SMALLEST else f"exp({row['log']:.11g})"
    )


def total(
    words: Words,
    draws: str | None,
    estimates: dict[str, Any],
    digits: int,
    as_json: bool,
    latex: bool,
    style: str | None,
) -> None:
    page = page_of(latex, style, as_json)
    if len(asked := [f"--{name}" for name, value in estimates.items() if value]) > 1:
        raise InputError(f"choose one of {listed(asked, 'or')}")
    pairs: list[tuple[Any, str]] = [
        *words.at.items(),
        *([(symbol("draws"), draws)] if draws is not None else []),
    ]
    if words.subjects or "gamma" not in by_name(pairs, {}):
        pairs.append((gamma, words.only("a stability, such as c/`m`,")))
    at = by_name(pairs, {})
    formula = bagging_sum(at.pop("gamma"), draws=at.pop("draws", None)).under(at)
    answer = value_of(_estimated(formula, **estimates) if asked else formula, digits)
    if as_json:
        print_json(answer.record())
        return
    if page:
        from symbound.cli.latex_answers import latex_sum

        print(latex_sum(formula.value_of(formula.general.expr), answer, page))
        return
    print(answer)
    if answer.formula.unbound and answer.formula.expr.has(BaggingSum):
        print(wrapped(f"No closed form was found. {_HINT}"))


def _estimated(formula: Formula, approximate: bool, jensen: bool, expansion: int | None) -> Formula:
    # A number for m may already have closed the sum, and would leave nothing to estimate.
    size = {"m": formula.value_of(m)} if "m" in formula.bindings else {}
    general = formula.without(*size)
    if approximate:
        return general.approximate().under(size)
    return (general.expansion(expansion) if expansion else general.jensen()).under(size)
