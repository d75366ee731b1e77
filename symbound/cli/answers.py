"""An answer about a formula, with its status and assumptions, as text and as JSON."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound import numerics
from symbound.cli.output import aligned, width, wrapped
from symbound.errors import InputError
from symbound.printing.abbreviation import abbreviate_all
from symbound.printing.numbers import format_number
from symbound.printing.text import to_text
from symbound.render.explanation import caveats_of, limited_by, premises_of
from symbound.theory import prose
from symbound.theory.assumption import State
from symbound.theory.bounds import Bound, GapBound
from symbound.theory.derived import LowerLimit, Result
from symbound.theory.facts.claims import LIMITS_THEOREMS
from symbound.theory.formulas.formula import Formula
from symbound.theory.prose import plain
from symbound.theory.tags import Status

if TYPE_CHECKING:
    from symbound.render.styles import Style

DIGITS = 6
_LONGEST_FRACTION, _LONGEST_WHOLE_NUMBER = 40, 10**20


@dataclass(frozen=True)
class Answer:
    """One answer. ``formula`` is taken at the answer, so that its caveats are the answer's."""

    formula: Formula
    text: str
    keys: Callable[[], dict[str, Any]]  # deferred, since a float can overflow where text does not
    _: KW_ONLY
    remarks: Sequence[str] = ()
    shown: sp.Expr | None = None  # a formula to print under the text, or for want of one
    phrases: Sequence[str | sp.Basic] = ()  # the text as words and formulas, if it has both
    asked: Formula | None = None  # the formula before it was taken to the point found

    @property
    def findings(self) -> list[str]:
        return ["vacuous"] * bool(self.formula.is_vacuous()) + list(self.remarks)

    @property
    def notes(self) -> str:
        notes = [*self.findings, *map(plain, caveats_of(self.formula))]
        return f"  [{'; '.join(notes)}]" if notes else ""

    def __str__(self) -> str:
        return (self.text or to_text(self.shown)) + self.notes

    def record(self) -> dict[str, Any]:
        formula = self.formula
        about = formula if isinstance(formula, GapBound) else None
        result = formula if isinstance(formula, Result) else None
        ids = [*(theorem.id for theorem in formula.theorems), *(result.ids if result else ())]
        still_open = [each for each in formula.assumptions if each.state is State.OPEN]
        limited = limited_by(formula)
        limit = {"premises": limited and limited.id, "caveat": LIMITS_THEOREMS}
        return (
            self.keys()
            | (limit if formula.rests_on_a_limit else {})
            | {
                "status": formula.status,
                "open": [plain(each.describe()) for each in still_open],
                "vacuous": formula.is_vacuous(),
                "label": result and result.label,
                "theorems": list(dict.fromkeys(ids)),
                "error": about and about.error,
                "refit": result and result.refit,
                "predictor": about and about.predictor,
                "guarantee": formula.guarantee if isinstance(formula, Bound) else about and "tail",
            }
        )


def page_of(latex: bool, style: str | None, as_json: bool = False) -> "Style | None":
    """The style to write LaTeX for, or None for another kind of output."""
    if latex and as_json:
        raise InputError("choose one of --latex or --json")
    if not latex:
        if style is not None:
            raise InputError("--style is the layout for LaTeX, so it needs --latex")
        return None
    from symbound.render.styles import read_style

    return read_style(style)


def decimal(number: sp.Expr, digits: int = DIGITS, rounding: str = "nearest") -> str:
    """Whole numbers are written out, and trailing zeros are left off an exact decimal."""
    if number.is_Integer and abs(number) < _LONGEST_WHOLE_NUMBER:
        return str(number)
    rounded = numerics.round_decimal(number, digits, rounding=rounding)
    if _is_decimal(number, digits):
        digits = len("".join(map(str, rounded.as_tuple().digits)).rstrip("0"))
    return format_number(rounded, digits)


def _is_decimal(number: sp.Expr, digits: int) -> bool:
    """Whether so many digits give it exactly."""
    if not number.is_Rational:
        return False
    return (number.p, number.q) == numerics.round_decimal(number, digits).as_integer_ratio()


def value_of(formula: Formula, digits: int = DIGITS) -> Answer:
    """The formula's number, or the formula while it has none."""
    expr, status = formula.expr, formula.status

    def keys() -> dict[str, Any]:
        return {"value": None if formula.unbound else formula.evaluate(), "expr": to_text(expr)}

    remarks = []
    if status in (Status.UPPER, Status.LOWER) and not isinstance(formula, Result):
        remarks.append(f"{status} bound")
    if formula.unbound:
        return Answer(formula, "", keys, remarks=remarks, shown=expr)
    from symbound.render.tables.cells import whole_number

    if whole := whole_number(formula):
        return Answer(formula, f"{whole:f}", keys, remarks=remarks)
    is_fraction = expr.is_Rational and not expr.is_Integer and not _is_decimal(expr, digits)
    if status is Status.EXACT and is_fraction and len(to_text(expr)) <= _LONGEST_FRACTION:
        remarks.append(f"exactly {to_text(expr)}")
    return Answer(formula, decimal(expr, digits, status.rounding), keys, remarks=remarks)


def not_bound(names: Collection[str]) -> str:
    return plain(prose.not_bound(names))


def listing(answers: Sequence[Answer], claim: str) -> Iterator[str]:
    """The answers, under a sentence for each kind of bound. ``claim`` ends it, as "is at most"."""
    answers, definitions = _abbreviated(answers)
    groups: dict[str, list[Answer]] = {}
    for answer in answers:
        groups.setdefault(_heading(answer.asked or answer.formula, claim), []).append(answer)
    for position, (heading, group) in enumerate(groups.items()):
        yield from [""] * bool(position)
        yield from [wrapped(plain(heading))] * bool(heading)
        yield from _rows(group, "  " * bool(heading))
    if definitions:
        yield from ("", "where", *(f"  {to_text(x)} = {to_text(y)}" for x, y in definitions))


def _abbreviated(answers: Sequence[Answer]) -> tuple[Sequence[Answer], Sequence[Any]]:
    """Several formulas share letters for their long parts. One stays whole, to be pasted."""
    exprs = [answer.shown for answer in answers if answer.shown is not None]
    if len(exprs) < 2:
        return answers, []
    names = frozenset().union(*(answer.formula.all_names for answer in answers))
    shorter, definitions = abbreviate_all(exprs, avoid=names)
    short = dict(zip(exprs, shorter, strict=True))
    return [replace(answer, shown=short.get(answer.shown)) for answer in answers], definitions


def _heading(formula: Formula, claim: str) -> str:
    if isinstance(formula, LowerLimit):
        return f"{limit_heading(formula)}, the lower limit {claim}:"
    if isinstance(formula, Result):
        return f"{formula.describe()}, {formula.bounded} {claim}:"
    step = formula.steps[0] if formula.theorems else None
    return f"{step.heading}: {plain(step.describe())}:" if step else ""


def limit_heading(limit: LowerLimit) -> str:
    """The start of a sentence, which spells out the premises."""
    return f"Given {'; '.join(premises_of(limit))}. {limit.describe()}"


def _rows(answers: Sequence[Answer], indent: str) -> Iterator[str]:
    rows = [(answer.formula.row_label, str(answer)) for answer in answers]
    in_columns = list(aligned(rows, indent))
    fits = all(answer.text for answer in answers) and max(map(len, in_columns)) <= width()
    for answer, (label, text), row in zip(answers, rows, in_columns, strict=True):
        if not label:
            yield indent + text
        else:
            yield from [row] if fits else [indent + label, f"{indent}  {text}"]
        if answer.text and answer.shown is not None:
            yield f"{indent}  {to_text(answer.shown)}"


def grouped(reasons: Mapping[str, str]) -> Iterator[str]:
    """Each distinct reason once, after the names that share it."""
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return (wrapped(f"{', '.join(ids)}: {reason}", "  - ") for reason, ids in names.items())
