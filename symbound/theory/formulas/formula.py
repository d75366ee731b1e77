"""A formula: a SymPy expression with its assumptions, its status and the steps that gave it."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import sympy as sp

from symbound.errors import InputError
from symbound.expressions import names_in, substitute
from symbound.parsing.conversion import to_expression
from symbound.parsing.reading import canonical_name
from symbound.printing.latex import to_latex
from symbound.printing.letters import one_page
from symbound.theory.assumption import Assumption, open_conditions, to_assumptions
from symbound.theory.facts.chains import Step
from symbound.theory.facts.fact import Fact
from symbound.theory.formulas.binding import History
from symbound.theory.formulas.resolution import by_name
from symbound.theory.tags import Format, Status

if TYPE_CHECKING:
    from symbound.analysis.asymptotics.rates import Rate
    from symbound.analysis.solving.optima import Optimum
    from symbound.theory.search.theorem import Theorem
    from symbound.theory.source import Source

At = Mapping[Any, Any] | None
_EXPRESSIONS = {"expr", "assumptions"}


@dataclass(frozen=True, repr=False)
class Formula:
    """An expression that knows what it assumes, and whether it is exact, a bound or approximate.

    Bindings go by name, as keywords or in ``at``, and may refer to each other. A formula remembers
    them, so binding a name again gives the formula for the new value.
    """

    expr: sp.Expr
    status: Status = Status.EXACT
    assumptions: tuple[Assumption, ...] = ()
    history: History = field(default=History(), kw_only=True, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "expr", to_expression(self.expr))
        object.__setattr__(self, "status", Status.read(self.status, "status"))
        object.__setattr__(self, "assumptions", to_assumptions(self.assumptions))

    @property
    def formula(self) -> Any:
        """What substitution and analysis work on. For a theorem, that is its bounding term."""
        return self

    @cached_property
    def free_names(self) -> frozenset[str]:
        """The names that must be bound before there is a number."""
        return names_in(self.expr)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that the formula, its assumptions, its algorithm or its loss ever had."""
        return self.free_names.union(self.history.names, *(a.names for a in self.assumptions))

    @property
    def open_conditions(self) -> tuple[sp.Basic, ...]:
        """The SymPy conditions that are still undecided."""
        return open_conditions(self.assumptions)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The lines of the derivation."""
        return self.history.all_steps()

    @property
    def theorems(self) -> tuple["Theorem", ...]:
        """The theorems that the formula rests on, in the order of their use."""
        used = {step.theorem.id: step.theorem for step in self.history.steps if step.theorem}
        return tuple(used.values())

    @property
    def sources(self) -> tuple["Source", ...]:
        """The publications of those theorems."""
        return tuple(dict.fromkeys(theorem.source for theorem in self.theorems))

    def subs(self, at: At = None, **bindings: Any) -> Any:
        """Bind names to numbers, text, expressions or other formulas, and re-decide assumptions."""
        from symbound.theory.formulas.binding import bind

        named = by_name(at, bindings)
        return bind(self.formula, named) if named else self.formula

    def unbind(self, *names: Any) -> Any:
        """The formula with these names symbolic again."""
        from symbound.theory.formulas.binding import unbind

        return unbind(self.formula, {canonical_name(name) for name in names})

    def value_of(self, expr: Any) -> sp.Expr:
        """Another expression, under this formula's bindings."""
        return substitute(to_expression(expr), self.history.values)

    def simplify(self) -> Any:
        """The same formula, tidied term by term."""
        from symbound.theory.formulas.simplification import tidy

        return replace(self.formula, expr=tidy(self.expr), history=replace(self.history, tidy=True))

    def approximate(self) -> Any:
        """The 0.632 rule in place of each bagging sum. It can lie below the sum."""
        from symbound.theory.formulas.estimates import by_rule_of_thumb

        return by_rule_of_thumb(self.formula)

    def jensen(self) -> Any:
        """Jensen's bound in place of each bagging sum, where its curvature is proved."""
        from symbound.theory.formulas.estimates import by_jensen

        return by_jensen(self.formula)

    def expansion(self, order: int = 1) -> Any:
        """The first ``order`` terms in 1/m of each bagging sum, as an approximation."""
        from symbound.theory.formulas.estimates import by_expansion

        return by_expansion(self.formula, order)

    def rewritten(self, expr: sp.Expr, status: Status, remark: str = "") -> Self:
        """A formula that follows from this one. The bindings made so far can no longer change."""
        if expr == self.expr and status == self.status:
            return self
        return replace(
            self, expr=expr, status=status, history=self.history.sealed(self.names, remark)
        )

    def concluding(self, fact: Fact) -> Self:
        """An entry's formula, with the tags that its conclusion has under the bindings."""
        first, *rest = self.history.steps
        if first.fact is not None and first.fact.tags == fact.tags:
            return self
        steps = (replace(first, fact=fact), *rest)
        return replace(self, history=replace(self.history, steps=steps))

    def evaluate(self, at: At = None, *, digits: int | None = None, **bindings: Any) -> Any:
        """A float, rounded up for an upper bound and down for a lower; with digits, an mpf."""
        from symbound.theory.formulas.evaluation import evaluate

        return evaluate(self.formula, by_name(at, bindings), digits)

    def enclose(self, at: At = None, **bindings: Any) -> tuple[float, float]:
        """Two floats between which the value of the expression provably lies."""
        from symbound.theory.formulas.evaluation import enclose

        return enclose(self.formula, by_name(at, bindings))

    def lambdify(self, *names: Any, at: At = None, **bindings: Any) -> Callable[..., Any]:
        """A NumPy function of these names that broadcasts and checks its domain."""
        from symbound.theory.formulas.evaluation import lambdify

        return lambdify(self.formula, names, by_name(at, bindings))

    def rate(self, variable: Any = "m", at: At = None, **bindings: Any) -> "Rate":
        """The order of the formula as the variable grows, and when it tends to zero."""
        from symbound.analysis.asymptotics.rates import rate

        return rate(self.formula, variable, at, **bindings)

    def sample_size(self, gap: Any, at: At = None, **bindings: Any) -> Any:
        """The least m from which the formula stays at or below ``gap``."""
        from symbound.analysis.solving.inverse import sample_size

        return sample_size(self.formula, gap, by_name(at, bindings))

    def solve_for(self, name: Any, gap: Any, at: At = None, **bindings: Any) -> Any:
        """The value of one parameter at which the formula meets ``gap``, on the safe side."""
        from symbound.analysis.solving.inverse import solve_for

        return solve_for(self.formula, name, gap, by_name(at, bindings))

    def optimize(
        self, name: Any, plus: Any = 0, within: Any = None, at: At = None, **bindings: Any
    ) -> "Optimum":
        """The value of one parameter that minimises the formula plus an added term."""
        from symbound.analysis.solving.optima import optimize

        return optimize(self.formula, name, plus, within, by_name(at, bindings))

    def latex(self) -> str:
        """The expression as a paper would print it. The status and assumptions are not in it."""
        with one_page(self.names):
            return to_latex(self.expr)

    def explain(self, format: str = "text") -> str:
        """Each step with its theorem and formula, then assumptions and errata: text or "latex"."""
        from symbound.render.explanation import explain

        return explain(self, Format.read(format, "format"))

    def bibtex(self) -> str:
        """BibTeX entries for the sources."""
        from symbound.theory.source import bibtex

        return bibtex(self.sources)

    def __str__(self) -> str:
        from symbound.render.explanation import summary

        return summary(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_latex_(self) -> str:
        from symbound.render.documents.notebook import formula_display

        with one_page(self.names):
            return formula_display(self)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        # SymPy evaluates what it unpickles, which is prompt only within symbound's own calls.
        return state | {name: pickle.dumps(state[name]) for name in _EXPRESSIONS & state.keys()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        loaded = {name: pickle.loads(state[name]) for name in _EXPRESSIONS & state.keys()}
        vars(self).update(state | loaded)


def as_formula(value: Any) -> Formula:
    """A number, text, expression, formula or theorem, as a formula."""
    if isinstance(value, Formula):
        return value.formula
    if (
        isinstance(value, Iterable)
        and not isinstance(value, str)
        and getattr(value, "ndim", None) != 0
    ):
        raise InputError(f"one formula is needed here, not a {type(value).__name__}")
    return Formula(value)
