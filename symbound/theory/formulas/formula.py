"""A formula: a SymPy expression with its assumptions, its status and the steps that gave it.

Outside ``theory``, code asks a formula about its bindings, and never reads its ``history``.
"""

import pickle
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar, cast, overload

import sympy as sp

from symbound import numerics
from symbound.errors import InputError, SymboundError
from symbound.expressions import names_in, substitute
from symbound.parsing.conversion import to_expression
from symbound.parsing.own_symbols import as_the_users
from symbound.parsing.reading import refuse_suffixes
from symbound.printing.latex import to_latex
from symbound.printing.letters import one_page
from symbound.renaming import users_name
from symbound.symbols import m
from symbound.theory.assumption import Assumption, State, open_conditions, to_assumptions
from symbound.theory.facts.chains import Step
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas import binding, evaluation, sum_rewriting
from symbound.theory.formulas.binding import History
from symbound.theory.formulas.given_bindings import (
    SAMPLE_SIZE,
    At,
    as_pair,
    by_name,
    one_name,
    with_ell_among,
)
from symbound.theory.formulas.infinite_ensembles import read_value
from symbound.theory.formulas.operators import Operators
from symbound.theory.formulas.resolution import (
    domain_assumptions,
    expressions_of,
    integer_names,
    key_of,
    reachable,
    relevant,
    require_known,
    setting,
)
from symbound.theory.formulas.simplification import tidy
from symbound.theory.prose import inline, listed
from symbound.theory.source import Source, bibtex
from symbound.theory.tags import Format, Status

if TYPE_CHECKING:
    from mpmath import mpf

    from symbound.analysis.asymptotics.rates import Rate
    from symbound.analysis.solving.optima import Optimum
    from symbound.theory.search.theorem import Theorem

F = TypeVar("F", bound="Formula")
F_co = TypeVar("F_co", bound="Formula", covariant=True)
_NO_HISTORY = History()
_EXPRESSIONS = {"expr", "assumptions", "unsettled"}


class _Gives(Protocol[F_co]):
    """For type checkers: a bound's ``subs`` gives a bound, but a theorem's gives no theorem."""

    @property
    def formula(self) -> F_co: ...


@dataclass(frozen=True, repr=False)
class Formula(Operators):
    """An expression that knows what it assumes, and whether it is exact, a bound or approximate.

    Bindings go by name, as keywords or in ``at``, and may refer to each other. A formula remembers
    them, so binding a name again gives the formula for the new value.

    Formulas take ``+``, ``-``, ``*``, ``/`` and ``**``, with each other, numbers, text and SymPy
    expressions, and ``float`` evaluates one.
    """

    expr: sp.Expr
    status: Status = Status.EXACT
    assumptions: tuple[Assumption, ...] = ()
    history: History = field(default=_NO_HISTORY, kw_only=True, compare=False)

    # Whether a bound that is put in place of a name defines the quantity, and is no estimate of it.
    takes_bounds_as_premises: ClassVar[bool] = False

    def __post_init__(self) -> None:
        given = as_the_users(self.expr) if self.history is _NO_HISTORY else self.expr
        object.__setattr__(self, "expr", to_expression(given))
        object.__setattr__(self, "status", Status.read(self.status, "status"))
        object.__setattr__(self, "assumptions", to_assumptions(self.assumptions))

    @property
    def formula(self) -> Self:
        """What substitution and analysis work on. For a theorem, that is its bounding term."""
        return self

    @property
    def free_names(self) -> frozenset[str]:
        """The names that must be bound before there is a number."""
        return frozenset(map(users_name, self.unbound))

    @property
    def names(self) -> frozenset[str]:
        """Every name that the formula, its assumptions, its algorithm or its loss ever had."""
        return frozenset(map(users_name, self.all_names))

    @property
    def symbols(self) -> dict[str, Any]:
        """For each of ``free_names``, the SymPy symbol or function that stands in ``expr``."""
        return {users_name(name): key_of(name) for name in sorted(self.unbound)}

    @cached_property
    def unbound(self) -> frozenset[str]:
        """``free_names`` in the catalogue's letters, which are those that code inside needs."""
        return names_in(self.expr)

    @cached_property
    def all_names(self) -> frozenset[str]:
        """``names``, likewise."""
        return self.unbound.union(self.history.names, *(a.names for a in self.assumptions))

    @property
    def open_conditions(self) -> tuple[sp.Basic, ...]:
        """The SymPy conditions that are still undecided."""
        return open_conditions(self.assumptions)

    @cached_property
    def unsettled(self) -> tuple[Assumption, ...]:
        """The open assumptions, with those that the domains imply before anything is bound."""
        implied = [each for operand in self.operands for each in operand.unsettled]
        if not (self.bindings or self.operands):
            implied = domain_assumptions((), self.all_names, sp.S.One, self.origin)
        every = dict.fromkeys((*self.assumptions, *implied))
        return tuple(each for each in every if each.state is State.OPEN)

    @property
    def operands(self) -> tuple["Formula", ...]:
        """The formulas that algebra made this one of, under its bindings."""
        return self.history.combination.formulas if self.history.combination else ()

    @property
    def steps(self) -> tuple[Step, ...]:
        """The lines of the derivation, and last the bindings that reach the expression."""
        is_told = self.history.general is None or self.operands
        made = [] if is_told else list(map(inline, self.settings().values()))
        return (*self.history.steps, *([Step(remark=f"set {listed(made)}")] if made else []))

    @property
    def theorems(self) -> tuple["Theorem", ...]:
        """The theorems that the formula rests on, in the order of their use."""
        used = {step.theorem.id: step.theorem for step in self.history.steps if step.theorem}
        return tuple(used.values())

    @property
    def rests_on_a_limit(self) -> bool:
        """Whether it is a lower limit on theorems, or is made from one."""
        return any(each.limits_theorems for each in self.theorems)

    @property
    def sources(self) -> tuple[Source, ...]:
        """The publications of those theorems."""
        return tuple(dict.fromkeys(theorem.source for theorem in self.theorems))

    @property
    def origin(self) -> str:
        """The theorem that gave it, if any."""
        return self.history.origin

    @property
    def entry(self) -> "Theorem | None":
        """The theorem that this is the formula of, if that is used alone and not in a chain."""
        return self.history.entry

    @property
    def row_label(self) -> str:
        """Its name in a table. Only a bound has one."""
        return ""

    @property
    def stability(self) -> Stability | None:
        """The fact that it is the value of, if it is a stability that the search derived."""
        return None

    @property
    def vacuous_level(self) -> sp.Expr | None:
        """The value from which it says nothing. Only a bound has one."""
        return None

    def is_vacuous(self, point: Mapping[sp.Symbol, sp.Expr] = {}) -> bool | None:
        """Whether it reaches ``vacuous_level`` at the point. None while that is unknown."""
        level = self.vacuous_level
        if level is None or (self.unbound | names_in(level)) - {x.name for x in point}:
            return None
        return numerics.decide(sp.Ge(self.expr, level, evaluate=False), point)

    # --- Bindings ---

    @property
    def general(self) -> Self:
        """The formula before its bindings. ``subs`` applies them all to this, afresh."""
        return cast(Self, self.history.general or self)

    @property
    def bindings(self) -> Mapping[str, Any]:
        """Each bound name's expression or formula, as it was given."""
        return self.history.bindings

    @property
    def carried(self) -> Mapping[str, "Formula"]:
        """The formulas that were bound to its names, also before a rewriting."""
        return self.history.carried

    @property
    def substitution(self) -> Mapping[Any, Any]:
        """What the bindings resolve to, for ``substitute``."""
        return self.history.values

    @property
    def locked(self) -> frozenset[str]:
        """The bound names that cannot change, such as M for the 0-1 loss."""
        return self.history.locked

    @property
    def fixed_constants(self) -> frozenset[str]:
        """Those of them that follow from the algorithm or the loss, and that no user wrote."""
        return self.history.constants

    @property
    def size_name(self) -> str:
        """What the sample size is called in the expression: m, or n after ``m="n"``."""
        size = self.value_of(m)
        return size.name if size.is_Symbol else "m"

    def relevant(self, bindings: Mapping[str, Any]) -> dict[str, Any]:
        """Those of these bindings that reach the formula, directly or through each other."""
        return relevant(self.all_names, bindings)

    def missing(self, bindings: Mapping[str, Any]) -> set[str]:
        """The names that would still need values after these bindings."""
        given = {**self.bindings, **bindings}
        return reachable(self.unbound, given) - given.keys()

    def integers(self, bindings: Mapping[str, Any] = {}) -> set[str]:
        """The names that must be integers after these bindings, as n must after ``p="n"``."""
        given = expressions_of({**self.bindings, **bindings})
        return integer_names((*self.general.assumptions, *self.assumptions), given)

    def settings(self, also: Iterable[str] = ()) -> dict[str, sp.Basic]:
        """As equations, the bindings that reach the expression or the names in ``also``."""
        given = expressions_of(self.bindings)
        whole = integer_names(self.general.assumptions, given)
        inside = (name for each in self.operands for name in each.settings())
        used = relevant(self.general.unbound.union(also, inside), given)
        return {name: setting(name, value, name in whole) for name, value in used.items()}

    def under(self: _Gives[F], bindings: Mapping[str, Any], later: Collection[str] = ()) -> F:
        """``subs``, for names in the catalogue's letters. The names ``later`` are about to vary."""
        formula = self.formula
        return binding.bind(formula, read_values(bindings), later=later) if bindings else formula

    def without(self: _Gives[F], *names: str) -> F:
        """``unbind``, likewise."""
        return binding.unbind(self.formula, set(names))

    def value_of(self, expr: Any) -> sp.Expr:
        """Another expression, under this formula's bindings."""
        return substitute(to_expression(expr), self.history.values)

    def subs(self: _Gives[F], at: Any = None, *new: Any, **bindings: Any) -> F:
        """Bind names to numbers, text, expressions or other formulas, and re-decide assumptions.

        Bindings may refer to each other, and a name may be bound again. In a stability (``beta``,
        ``gamma``, ``alpha``), m is the function's own argument; everywhere else it is the full
        training size. A value that breaks an assumption raises ``AssumptionError``.

        Parameters
        ----------
        at : mapping, str, Eq or list, optional
            Bindings as a mapping, whose keys are names or SymPy symbols; as an equation, in text
            or as a SymPy ``Eq``; or as a list of pairs or equations.
        *new : number, str, expression or Formula
            One value, as in SymPy's ``subs(old, new)``. Then ``at`` is the name that it is for.
        **bindings : number, str, expression or Formula
            The values, by name. A name that the formula never had is an error.

        Returns
        -------
        Formula
            A new formula. A bound stays a bound, and a theorem gives its bounding term.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm2").subs(beta="c/m", M=1)
        >>> bound
        sqrt((1 + 6*c)/(2*m*delta))
        >>> bound.subs(M=2, c=1)
        2*sqrt(2/(m*delta))
        >>> sb.theorem("EEP05:thm9").subs("β_m = 0.632·γ_<0.632m>")
        sqrt((2*M^2 + 7.584*M*m*gamma(0.632*m))/(m*delta))  [approximate]
        """
        return Formula.under(self, by_name(as_pair(at, new), bindings))

    def unbind(self: _Gives[F], *names: Any) -> F:
        """The formula with these names symbolic again.

        Parameters
        ----------
        *names : str or SymPy symbol
            The names to release. A constant that follows from a description, such as M = 1 for the
            0-1 loss, is refused.

        Returns
        -------
        Formula
            A new formula, with the other bindings kept.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm2").subs(beta="1/m", M=1)
        >>> bound.unbind("M")
        sqrt((6*M + M^2)/(2*m*delta))
        """
        return binding.unbind(self.formula, set(map(one_name, names)))

    # --- Rewriting ---

    def simplify(self: _Gives[F]) -> F:
        """The same formula as a paper would print it, with the powers of one base gathered.

        Returns
        -------
        Formula
            An equal formula. The terms of its outermost sum are not merged.

        Examples
        --------
        >>> sb.Formula("(m^2 + m)/m^3 + a/m").simplify()
        1/m + a/m + 1/m^2
        """
        formula = self.formula
        return replace(
            formula, expr=tidy(formula.expr), history=replace(formula.history, tidy=True)
        )

    def approximate(self: _Gives[F]) -> F:
        """The 0.632 rule in place of each bagging sum. It can lie below the sum.

        Returns
        -------
        Formula
            The formula with ``0.632*gamma(0.632*m)`` for each sum, marked approximate. For other
            than m draws, ``1 - exp(-draws/m)`` replaces 0.632.

        Examples
        --------
        >>> sb.bagging_sum("gamma").approximate()
        0.632*gamma(0.632*m)  [approximate]
        """
        return _each_operand(self.formula, sum_rewriting.by_rule_of_thumb)

    def jensen(self: _Gives[F]) -> F:
        """Jensen's bound in place of each bagging sum, where its curvature is proved.

        A sum becomes ``q*gamma(q*m)``, where ``q = 1 - (1 - 1/m)**draws``. That is an upper bound
        if ``k*gamma(k)`` is concave, and a lower bound if it is convex. If that depends on a
        constant, the condition becomes an assumption. With no proof, it raises ``UndecidedError``.

        Returns
        -------
        Formula
            A new formula, whose ``status`` says on which side it lies.

        Examples
        --------
        >>> estimate = sb.bagging_sum("1/sqrt(m)").jensen()
        >>> print(estimate.status, estimate.expr)
        upper sqrt(1 - (1 - 1/m)**m)/sqrt(m)
        """
        return _each_operand(self.formula, sum_rewriting.by_jensen)

    def expansion(self: _Gives[F], order: int = 1) -> F:
        """The first ``order`` terms in 1/m of each bagging sum, as an approximation.

        Parameters
        ----------
        order : int, default 1
            The number of terms, at most 8.

        Returns
        -------
        Formula
            The formula for large m, marked approximate.

        Examples
        --------
        >>> sb.bagging_sum("1/sqrt(m)").expansion()
        sqrt((1 - exp(-1))/m)  [approximate]
        """
        return _each_operand(self.formula, partial(sum_rewriting.by_expansion, order=order))

    def diff(self, *names: Any) -> "Formula":
        """The derivative in a name, which is taken as real even if it is an integer.

        The slope of a bound is no bound on a slope, so its status is "unknown". A floor, or a
        bagging sum whose size moves, has no derivative, and raises ``UndecidedError``.

        Parameters
        ----------
        *names : str or SymPy symbol
            The names to differentiate in, each of which an order may follow. If a name is bound,
            the derivative is taken at its value.

        Returns
        -------
        Formula
            The derivative, with the same assumptions.

        Examples
        --------
        >>> sb.Formula("a/lam + b*lam").diff("lam")
        b - a/lam^2
        """
        from symbound.theory.formulas.differentiation import derivative

        return derivative(self.formula, names)

    def rewritten(self, expr: sp.Expr, status: Status, remark: str = "") -> Self:
        """A formula that follows from this one. The bindings made so far can no longer change."""
        if expr == self.expr and status == self.status:
            return self
        steps = (*self.steps, *([Step(remark=remark)] if remark else []))
        history = self.history.sealed(steps, self.all_names)
        return replace(self, expr=expr, status=status, history=history)

    def consequence(
        self, expr: sp.Expr, status: Status, assumptions: tuple[Assumption, ...], remark: str,
        names: frozenset[str] = frozenset(),
    ) -> "Formula":  # fmt: skip
        """A formula for another quantity, such as a sample size, that takes one more step."""
        history = History((*self.steps, Step(remark=remark)), self.origin, names)
        return Formula(expr, status, assumptions, history=history)

    def concluding(self, fact: Fact) -> Self:
        """An entry's formula, with the tags that its conclusion has under the bindings."""
        first, *rest = self.history.steps
        if first.fact is not None and first.fact.tags == fact.tags:
            return self
        steps = (replace(first, fact=fact), *rest)
        return replace(self, history=replace(self.history, steps=steps))

    # --- Numbers ---

    @overload
    def evaluate(self, at: At = None, *, digits: None = None, **bindings: Any) -> float: ...
    @overload
    def evaluate(self, at: At = None, *, digits: int, **bindings: Any) -> "mpf": ...
    def evaluate(
        self, at: At = None, *, digits: int | None = None, **bindings: Any
    ) -> "float | mpf":
        """A float, rounded up for an upper bound and down for a lower; with digits, an mpf.

        An assumption whose names are never bound stays open, and the number holds wherever it does.

        Parameters
        ----------
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        digits : int, optional
            The number of significant digits, for a result in multiple precision. By default the
            result is a float.
        **bindings : number, str, expression or Formula
            Values for all the names in ``free_names``.

        Returns
        -------
        float or mpmath.mpf
            The value.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm2").subs(beta="1/m", M=1)
        >>> bound.evaluate(m=7000, delta=0.05)
        0.1
        """
        return evaluation.evaluate(self.formula, read_values(by_name(at, bindings)), digits)

    def enclose(self, at: At = None, **bindings: Any) -> tuple[float, float]:
        """Two floats between which the value of the expression provably lies.

        Parameters
        ----------
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        **bindings : number, str, expression or Formula
            Values for all the names in ``free_names``.

        Returns
        -------
        tuple of float
            The lower end and the upper end.

        Examples
        --------
        >>> sb.Formula("sqrt(m)").enclose(m=2)
        (1.414213562373095, 1.4142135623730951)
        """
        return evaluation.enclose(self.formula, read_values(by_name(at, bindings)))

    def lambdify(self, *names: Any, at: At = None, **bindings: Any) -> Callable[..., Any]:
        """A NumPy function of these names that broadcasts and checks its domain.

        It computes in floating point. For a value that is rounded to the safe side, use
        ``evaluate``. An array of reals for an integer parameter is rounded to the nearest integers.

        Parameters
        ----------
        *names : str or SymPy symbol
            The function's arguments, in order. A name that was bound earlier is released.
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        **bindings : number, str, expression or Formula
            Values for all the other names in ``free_names``.

        Returns
        -------
        callable
            A function of numbers or arrays.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm2").subs(beta="1/m", M=1)
        >>> curve = bound.lambdify("m", delta=0.05)
        >>> curve([70, 7000, 700_000]).round(6).tolist()
        [1.0, 0.1, 0.01]
        """
        every = (x for each in names for x in (each if isinstance(each, list | tuple) else [each]))
        return evaluation.lambdify(self.formula, list(map(one_name, every)), by_name(at, bindings))

    # --- Questions and output, which higher layers answer ---

    def rate(self, variable: Any = SAMPLE_SIZE, at: At = None, **bindings: Any) -> "Rate":
        """The order of the formula as the variable grows, and when it tends to zero.

        Parameters
        ----------
        variable : str or SymPy symbol, default "m"
            The name that grows, which must not be bound. Every other name is a positive constant.
            By default it is the sample size, whatever a notation or ``m="n"`` has called that.
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        **bindings : number, str, expression or Formula
            Values for other names, which may grow too, as in ``T="sqrt(m)"``. A stability such as
            ``beta`` must be bound.

        Returns
        -------
        Rate
            Its ``order`` has no constant factors, which ``leading`` keeps, and ``converges`` is the
            condition under which the formula tends to zero.

        Examples
        --------
        >>> rate = sb.theorem("EEP05:thm6-emp").rate(beta="m^-a")
        >>> rate.order
        m**(-Min(1/2, a - 1/2))
        >>> rate.converges
        a > 1/2
        """
        from symbound.analysis.asymptotics.rates import rate

        return rate(self.formula, variable, at, **bindings)

    def sample_size(self, gap: Any, at: At = None, **bindings: Any) -> "int | Formula":
        """The least m from which the formula stays at or below ``gap``.

        The assumptions hold too, at that size and every larger one. If no size is enough, it raises
        ``InfeasibleError``.

        Parameters
        ----------
        gap : number, str or expression
            The target: the largest value that the formula may have.
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        **bindings : number, str, expression or Formula
            Values for names other than m.

        Returns
        -------
        int or Formula
            The size, as a formula if other names are left unbound.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm2").subs(beta="1/m", M=1)
        >>> bound.sample_size(0.1, delta=0.05)
        7000
        >>> bound.sample_size("epsilon")
        ceil(7/(2*delta*epsilon^2))
        """
        from symbound.analysis.solving.inverse import sample_size

        return sample_size(self.formula, gap, by_name(at, bindings))

    def solve_for(
        self, name: Any, gap: Any, at: At = None, **bindings: Any
    ) -> "int | float | Formula":
        """The value of one parameter at which the formula meets ``gap``, on the safe side.

        The answer meets the target, and so does every allowed value on one side of it. If no value
        does, it raises ``InfeasibleError``.

        Parameters
        ----------
        name : str or SymPy symbol
            The parameter to solve for. An earlier binding of it is released.
        gap : number, str or expression
            The target: the largest value that the formula may have.
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        **bindings : number, str, expression or Formula
            Values for the other names.

        Returns
        -------
        int, float or Formula
            The value, as a formula if other names are left unbound.

        Examples
        --------
        >>> bound = sb.derive(sb.knn())["EEP05:thm2"]
        >>> bound.solve_for("k", 0.1, m=100_000, delta=0.05)  # the largest k
        16
        """
        from symbound.analysis.solving.inverse import solve_for

        return solve_for(self.formula, one_name(name), gap, by_name(at, bindings))

    def optimize(
        self,
        name: Any,
        plus: Any = 0,
        within: Any = None,
        at: At = None,
        *,
        relax: bool = False,
        **bindings: Any,
    ) -> "Optimum":
        """The value of one parameter that minimises the formula plus an added term.

        Choose a parameter in this way before seeing the data, or pay for the choice with a union
        bound.

        Parameters
        ----------
        name : str or SymPy symbol
            The parameter to vary. An earlier binding of it is released.
        plus : number, str or expression, default 0
            A term to add, such as a bias or a cost.
        within : pair or str, optional
            The range to search, ends included, as ``(1, 100)`` or "1..100". By default it is all
            that the assumptions allow.
        at : mapping, optional
            Bindings as a mapping, whose keys are names or SymPy symbols.
        relax : bool, default False
            Let an integer parameter, such as p, T or k, be real. The answer is then short, but
            approximate.
        **bindings : number, str, expression or Formula
            Values for the other names.

        Returns
        -------
        Optimum
            The global minimum: its ``argument``, and the ``value`` with the added term. An answer
            in symbols that is right only to leading order in m says so, and is approximate.

        Examples
        --------
        >>> sb.Formula("a/lam").optimize("lam", plus="b*lam")
        least value 2*sqrt(a*b), at lam = sqrt(a/b)
        """
        from symbound.analysis.solving.optima import optimize

        return optimize(self.formula, one_name(name), plus, within, by_name(at, bindings), relax)

    def equation(self, *, label: str | None = None, style: Any = None) -> str:
        r"""The whole statement as one numbered equation, broken to fit a line.

        It says if it is approximate or not a bound, and lists its open assumptions. It ends with no
        full stop, so that it can stand in the middle of a sentence.

        Parameters
        ----------
        label : str, optional
            The key for ``\label``, such as "eq:main".
        style : str or Style, optional
            The layout, such as "icml". By default it is "article".

        Returns
        -------
        str
            LaTeX that needs amsmath and amssymb.

        Examples
        --------
        >>> print(sb.theorem("EEP05:thm2").subs(beta="1/m", M=1).equation(label="eq:loo"))
        \begin{equation}\label{eq:loo}
        R_{\mathrm{gen}} - R_{\mathrm{loo}} \leq \sqrt{\frac{7}{2 m \delta}}
        \end{equation}
        """
        from symbound.render.documents.equation import equation

        return equation(self.formula, label, style)

    def proof(self, *, label: str | None = None, style: Any = None) -> str:
        r"""A proposition and its proof, which cites the keys of ``bibtex()``.

        It is for a bound, a stability, a theorem or a bagging sum. Any other formula, such as one
        made by algebra, raises ``InputError``.

        Parameters
        ----------
        label : str, optional
            The key for ``\label``. With one, the proposition's equation is numbered.
        style : str or Style, optional
            The layout, such as "icml". By default it is "article".

        Returns
        -------
        str
            Paragraphs of LaTeX that need amsmath and amssymb.

        Examples
        --------
        >>> print(sb.derive(sb.knn())["EEP05:thm2"].proof())
        \par...
        \noindent\textbf{Proposition}...
        ...\emph{Proof.} By \cite[Example 1]{EEP05}, ...
        """
        from symbound.render.documents.proof import proof

        return proof(self.formula, label, style)

    def latex(self) -> str:
        r"""The expression as a paper would print it. The status and assumptions are not in it.

        Returns
        -------
        str
            LaTeX for mathematics mode, without dollars.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm2").subs(beta="1/m", M=1)
        >>> print(bound.latex())
        \sqrt{\frac{7}{2 m \delta}}
        """
        with one_page(self.all_names):
            return to_latex(self.expr)

    def explain(self, format: str = "text") -> str:
        """Each step with its theorem and formula, then assumptions and errata: text or "latex".

        Parameters
        ----------
        format : {"text", "latex"}, default "text"
            Plain text, or LaTeX that needs amsmath and amssymb.

        Returns
        -------
        str
            The derivation.

        Examples
        --------
        >>> bound = sb.derive(sb.knn(k=1))["EEP05:thm2"]
        >>> print(bound.explain())
        EEP05:thm2 for knn(k=1), loss zero_one()
        ...
        Steps
        ...
          2. EEP05:ex1 (Example 1): hypothesis remove-one stability of the 0-1 loss ...
        Open
          - m > 1 (knn)
        ...
        """
        from symbound.render.explanation import explain

        return explain(self, Format.read(format, "format"))

    def bibtex(self) -> str:
        """BibTeX entries for the sources.

        Returns
        -------
        str
            One entry for each of ``sources``, under its key; empty if there are none.

        Examples
        --------
        >>> print(sb.theorem("EEP05:thm2").bibtex())
        @article{EEP05,
          author = {Elisseeff, Andre and Evgeniou, Theodoros and Pontil, Massimiliano},
        ...
        """
        return bibtex(self.sources)

    def __str__(self) -> str:
        from symbound.render.explanation import summary

        return summary(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_latex_(self) -> str:
        from symbound.render.documents.notebook import formula_display

        with one_page(self.all_names):
            return formula_display(self)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        # SymPy evaluates what it unpickles, which is prompt only within symbound's own calls.
        return state | {name: pickle.dumps(state[name]) for name in _EXPRESSIONS & state.keys()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        loaded = {name: pickle.loads(state[name]) for name in _EXPRESSIONS & state.keys()}
        vars(self).update(state | loaded)


def _each_operand(formula: F, rewrite: Callable[[Any], Any]) -> F:
    """The formula rewritten; or, if algebra made it, made again of its rewritten operands."""
    combination = formula.history.combination
    return cast(F, combination.rewritten(formula, rewrite)) if combination else rewrite(formula)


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


def from_origin(expr: sp.Expr, origin: str = "", names: frozenset[str] = frozenset()) -> Formula:
    """A formula that no user wrote. It also takes ``names``, and its errors name ``origin``."""
    return Formula(expr, history=History(origin=origin, names=names))


def read_values(bindings: Mapping[str, Any]) -> dict[str, Any]:
    """Each value as an expression, unless it is a formula with a status of its own."""
    values = {}
    for name, value in bindings.items():
        try:
            refuse_suffixes(name, value)
            values[name] = value.formula if isinstance(value, Formula) else read_value(name, value)
        except SymboundError as error:
            raise type(error)(f"`{name}`: {error}") from None
    return values


def share(formulas: Sequence[Formula], bindings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Deal out one set of bindings among several formulas.

    A name that some formula has left unbound goes to those formulas only, so that curves which
    differ in a parameter keep their own values of it.
    """
    given = with_ell_among(read_values(bindings), (x for each in formulas for x in each.all_names))
    known = [reachable(formula.all_names, given) for formula in formulas]
    require_known(given, set().union(*known))
    unbound = [names - each.bindings.keys() for names, each in zip(known, formulas, strict=True)]
    wanted = set().union(*unbound)
    return [
        formula.relevant({n: x for n, x in given.items() if n in its_own or n not in wanted})
        for formula, its_own in zip(formulas, unbound, strict=True)
    ]
