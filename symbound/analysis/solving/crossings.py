"""Where two formulas cross, and which is the smaller in between."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import sympy as sp

from symbound import numerics
from symbound.analysis.solving.bisection import NumberLine, Run
from symbound.analysis.solving.enclosures import UNDEFINED, Enclosures
from symbound.analysis.solving.problems import Problem, range_ends, unknown_name
from symbound.errors import EvaluationError, UndecidedError
from symbound.expressions import BaggingSum
from symbound.expressions.sizes import can_factor
from symbound.renaming import users_name, worded
from symbound.theory.assumption import open_conditions
from symbound.theory.bounds import Bound
from symbound.theory.formulas.evaluation import require_bound
from symbound.theory.formulas.formula import Formula, as_formula, from_origin, read_values, share
from symbound.theory.formulas.given_bindings import SAMPLE_SIZE, At, by_name, one_name
from symbound.theory.formulas.resolution import reachable, require_known
from symbound.theory.tags import Status

REACH = 10**18


class Stretch(NamedTuple):
    """Two ends as they are printed, and what holds between them: by ids, and by readers' names."""

    first: str
    last: str
    verdict: str
    readers_verdict: str


@dataclass(frozen=True, repr=False)
class Crossovers(Sequence[Any]):
    """The ``points`` at which the smaller of two formulas changes, between the ends of ``within``.

    ``winners`` has one entry for each stretch: the formula as it was given, or None for a tie.
    """

    _name: str
    points: tuple[Any, ...]
    winners: tuple[Any, ...]
    within: tuple[Any, Any]
    _stretches: tuple[Stretch, ...] = field(default=(), compare=False)
    _remarks: tuple[str, ...] = field(default=(), compare=False)

    @property
    def name(self) -> str:
        """The parameter that was varied."""
        return users_name(self._name)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, index: Any) -> Any:
        return self.points[index]

    def __str__(self) -> str:
        lines = (f"`{self._name}` from {x.first} to {x.last}: {x.verdict}" for x in self._stretches)
        return worded("\n".join([*lines, *self._remarks]))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        from symbound.render.documents.notebook import crossovers_display

        return crossovers_display(self._name, self._stretches, self._remarks)


def crossovers(
    first: Any,
    second: Any,
    name: Any = SAMPLE_SIZE,
    within: Any = None,
    at: At = None,
    **bindings: Any,
) -> Crossovers:
    """Every value of one parameter at which the smaller of two formulas changes.

    The search covers the values in ``within`` that both formulas allow; by default those from
    1e-18 (1e-300 for a probability) to 1e18. For an integer parameter, each point is the first
    integer at which the other formula wins.
    """
    given = by_name(at, bindings)
    problem = _pose(
        [as_formula(first), as_formula(second)], unknown_name(one_name(name), given), within, given
    )
    axis = problem.axis
    stretches = _stretches(_signs(problem, _default(problem) if within is None else None), axis)
    points = tuple(axis.number(run.first) for run in stretches[1:])
    winners = tuple({-1: first, 1: second, 0: None}[run.verdict] for run in stretches)
    ends = axis.number(stretches[0].first), axis.number(stretches[-1].last)
    said = tuple(_described(problem, stretches)), tuple(_remarks(problem))
    return Crossovers(problem.name, points, winners, ends, *said)


def _pose(formulas: list[Formula], name: str, within: Any, bindings: dict[str, Any]) -> Problem:
    mentioned = read_values(bindings)
    require_known([name], reachable(formulas[0].all_names | formulas[1].all_names, mentioned))
    formulas = [each.without(name) if name in each.all_names else each for each in formulas]
    shares = share(formulas, bindings)
    formulas = [each.under(own) for each, own in zip(formulas, shares, strict=True)]
    low, high = (
        None if end is None else formulas[1].value_of(formulas[0].value_of(end))
        for end in range_ends(name, within)
    )
    for end in (low, high):
        require_bound(from_origin(end or 0), ())
    return Problem(formulas, name, (low, high))


def _default(problem: Problem) -> Run:
    (first, last, _), axis = problem.whole, problem.axis
    if problem.approached(first) is not None and problem.domain.high is None:
        first = axis.place(1 / REACH)
    return Run(first, min(last, axis.place(REACH)))


def _signs(problem: Problem, over: Run | None) -> Iterator[Run]:
    """The runs on which the first formula is below, level with or above the second."""
    one, other = (each.expr for each in problem.formulas)
    difference = _difference(one, other, problem.variable)
    require_bound(from_origin(difference), [problem.name])
    forms = [one - other] if (one - other).free_symbols <= {problem.variable} else []
    judge = Enclosures(difference, problem.axis, *forms).judge(lambda sign: sign)
    for allowed in problem.allowed(over):
        try:
            yield from list(problem.axis.runs(judge, allowed))
        except UndecidedError:
            given = open_conditions(problem.assumptions)
            for sign, relation in {-1: sp.Lt, 1: sp.Gt, 0: sp.Eq}.items():
                if numerics.decide(relation(one, other, evaluate=False), given=given):
                    yield allowed._replace(verdict=sign)
                    break
            else:
                raise


def _difference(one: sp.Expr, other: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """``one - other``, written so that what the two share cancels exactly."""
    names = {total: sp.Dummy(nonnegative=True) for total in (one - other).atoms(BaggingSum)}
    # Multiplying out exp(1/m) - 1 would hide that it is small.
    small = (a for a in (one - other).atoms(sp.Add) if _is_exponential_less_constant(a))
    names |= {part: sp.Dummy(real=True) for part in small}
    difference = _without_opposite_roots(sp.expand_mul((one - other).xreplace(names)), x)
    return sp.factor_terms(difference).xreplace({name: part for part, name in names.items()})


def _is_exponential_less_constant(expr: sp.Add) -> bool:
    return isinstance(expr.as_coeff_Add()[1].as_coeff_Mul()[1], sp.exp)


def _without_opposite_roots(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Write c*sqrt(a) - c*sqrt(b) as c*(a - b)/(sqrt(a) + sqrt(b))."""
    roots = (r for r in expr.atoms(sp.Pow) if r.exp is sp.S.Half and r.base.is_Add and r.has(x))
    for one, other in combinations(sorted(roots, key=sp.default_sort_key), 2):
        weight = expr.coeff(one)
        is_pair = weight != 0 and weight == -expr.coeff(other)
        factors = (one.base - other.base).is_rational_function(x)  # else factoring only loosens
        factors = factors and can_factor(one.base - other.base)
        if is_pair and factors and numerics.decide(sp.Gt(one.base, 0, evaluate=False)):
            rest = sp.expand_mul(expr - weight * (one - other))
            return rest + weight * sp.factor(one.base - other.base) / (one + other)
    return expr


def _stretches(signs: Iterable[Run], axis: NumberLine) -> list[Run]:
    """The runs, less the single places at which the formulas touch or have no value."""
    runs = [run for run in signs if run.verdict != UNDEFINED]
    if not runs:
        raise EvaluationError("the formulas have no finite real value in the range")
    kept = [run for run in runs if run.verdict or run.first < run.last] or runs
    starts = [kept[0]._replace(first=runs[0].first)]
    starts += [run for before, run in pairwise(kept) if run.verdict != before.verdict]
    if not axis.integer:  # An exact tie is the crossing itself.
        ties = {run.first for run in runs if not run.verdict and run.first == run.last}
        starts = [run._replace(first=run.first - (run.first - 1 in ties)) for run in starts]
    lasts = [max(r.last for r in runs if r.first < start.first) for start in starts[1:]]
    lasts.append(runs[-1].last)
    return [run._replace(last=last) for run, last in zip(starts, lasts, strict=True)]


def _described(problem: Problem, stretches: list[Run]) -> Iterator[Stretch]:
    labels = [each.row_label for each in problem.formulas]
    if not all(labels) or labels[0] == labels[1]:
        labels = names = ["the first", "the second"]
    else:
        names = [getattr(each, "readers_name", each.row_label) for each in problem.formulas]
    for first, last, sign in stretches:
        verdicts = (
            f"{pair[sign > 0]} is smaller" if sign else "they are equal"
            for pair in (labels, labels if names[0] == names[1] else names)
        )
        yield Stretch(problem.axis.text(first), problem.axis.text(last), *verdicts)


def _remarks(problem: Problem) -> Iterator[str]:
    one, other = problem.formulas
    if isinstance(one, Bound) and isinstance(other, Bound) and one.kind[:4] != other.kind[:4]:
        yield f"They bound different gaps: {one.kind}; and {other.kind}."
    elif isinstance(one, Bound) and isinstance(other, Bound) and None not in (one.loss, other.loss):
        yield from ["They are for different losses."] * (one.loss != other.loss)
    if problem.doubt is Status.APPROXIMATE:
        yield "This is approximate."
    elif problem.doubt:
        yield "One of these formulas is not a bound."
