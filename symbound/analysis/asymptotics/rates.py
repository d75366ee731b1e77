"""The order of a formula as the sample grows, and when it tends to zero."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from symbound.analysis.asymptotics.cases import (
    Case,
    Result,
    TooCoarseError,
    UndefinedError,
    Unknown,
    as_condition,
    cover,
    explore,
)
from symbound.analysis.asymptotics.expansions import Scale
from symbound.analysis.asymptotics.leading_terms import in_all_cases, leading_term
from symbound.analysis.asymptotics.orders import Expansion, allowed_cases, deepen
from symbound.analysis.asymptotics.scale_formulas import one_order
from symbound.errors import EvaluationError, InputError, UndecidedError
from symbound.expressions import BinomialLimit, names_in
from symbound.printing.statements import Part, Statement, as_text
from symbound.renaming import users_name
from symbound.symbols import STABILITIES, domain_of, symbol
from symbound.theory.assumption import EACH_SIZE
from symbound.theory.facts.claims import LIMITS_THEOREMS
from symbound.theory.formulas.binding import History
from symbound.theory.formulas.formula import Formula, as_formula
from symbound.theory.formulas.given_bindings import SAMPLE_SIZE, At, one_name
from symbound.theory.formulas.resolution import nearest_name
from symbound.theory.formulas.size_letters import mistaken_size, size_letters
from symbound.theory.tags import Status

if TYPE_CHECKING:
    from symbound.analysis.solving.optima import Optimum


@dataclass(frozen=True, repr=False)
class Rate(Statement):
    """How a formula behaves as ``variable`` grows, with every other name a positive constant.

    Wherever the constants meet ``conditions``, the formula's size is eventually between two
    positive multiples of ``order``, and it tends to zero exactly when ``converges`` holds.
    """

    order: sp.Expr
    converges: sp.Basic
    conditions: sp.Basic
    variable: sp.Symbol
    status: Status = Status.EXACT
    # The constants that a reader might take for the sample size.
    _held: tuple[sp.Symbol, ...] = field(default=(), compare=False)
    # What was rated, without its history, for the questions that are answered only when asked.
    _source: Formula | None = field(default=None, compare=False, kw_only=True)
    _of_a_limit: bool = field(default=False, kw_only=True)

    @property
    def leading(self) -> sp.Expr:
        """The leading term, with its constant: the formula divided by it tends to 1.

        That holds wherever ``conditions`` do. If the constants decide which term leads, it is the
        sum of the terms that can, or a ``Piecewise``. It is 0 for a formula that comes to be 0.

        Raises
        ------
        UndecidedError
            If the constant is not known, or the formula oscillates and has none.
        """
        with _asking(f"the leading term as `{self.variable}` grows"):
            found, _ = self._in_each_case(leading_term)
            return in_all_cases(found, self.variable)

    def optimize(self, name: Any) -> "Optimum":
        """The value of an exponent that gives the least order.

        The minimum is exact, over all the values that the assumptions allow for large m. The
        order's exponents must be piecewise linear in the name, or it raises ``UndecidedError``.

        Parameters
        ----------
        name : str or SymPy symbol
            The exponent to vary, such as s after ``lam="m^-s"``.

        Returns
        -------
        Optimum
            The ``argument``, and the order there as ``value``: SymPy expressions, in cases if
            other constants matter. Of several best values it gives the least, if there is one,
            and says so when printed. If the best order is only approached, ``attained`` is false.

        Examples
        --------
        >>> bound = sb.theorem("EEP05:thm6-emp").subs(beta="1/(lam*m)")
        >>> (bound + "lam").rate(lam="m^-s").optimize("s")
        best order 1/m^(1/4), at s = 1/4
        """
        # Optimum's module imports this package.
        from symbound.analysis.asymptotics.best_exponent import best_exponent, without_kinks

        def order(expr: sp.Expr, expansion: Expansion) -> Scale | None:
            return _behaviour(without_kinks(expr, symbol(name), expansion), expansion).scale

        name = one_name(name)
        if name == self.variable.name:
            raise InputError(f"`{name}` is what grows, so it has no best value")
        with _asking(f"the best `{name}`"):
            formula = self._formula
            known = formula.unbound.union(*map(names_in, formula.open_conditions))
            known -= {self.variable.name, *STABILITIES}
            if name not in known:
                raise InputError(f"the rate has no constant `{name}`. {nearest_name(name, known)}")
            best = best_exponent(formula, self.variable, symbol(name), *self._in_each_case(order))
        return replace(best, _of_a_limit=self._of_a_limit)

    @property
    def _formula(self) -> Formula:
        if self._source is None:
            raise UndecidedError("this rate was not made by a formula's rate()")
        return self._source

    def _in_each_case(
        self, question: Callable[[sp.Expr, Expansion], Result]
    ) -> tuple[list[tuple[Case, Result]], list[Case]]:
        formula = self._formula
        return _in_each_case(question, formula.expr, self.variable, formula.open_conditions)

    def describe(self) -> str:
        """The answer in words, without its status."""
        return as_text(self._answer())

    def _parts(self) -> Iterator[Part]:
        yield from self._answer()
        if caveat := Status(self.status).caveat:
            yield f" ({caveat})"
        yield from [f" ({LIMITS_THEOREMS})"] * self._of_a_limit

    def _answer(self) -> Iterator[Part]:
        yield from ("order ", self.order)
        if self.converges in (sp.true, sp.false):
            yield "; tends to 0" if self.converges else "; does not tend to 0"
        else:
            yield from ("; tends to 0 exactly when ", self.converges)
        if self.conditions != sp.true:
            yield from ("; assuming ", self.conditions)
        for each in self._held:
            yield from ("; with ", each, " held constant")


def rate(
    formula: Any,
    variable: str | sp.Symbol = SAMPLE_SIZE,
    at: At = None,
    **bindings: Any,
) -> Rate:
    """The order of ``formula`` as ``variable`` grows, after the bindings are made."""
    bound = as_formula(formula).subs(at, **bindings)
    name = bound.size_name if variable is SAMPLE_SIZE else one_name(variable)
    growing = _growing_symbol(name, bound.all_names)
    if growing.name in bound.bindings:
        raise InputError(f"`{growing}` is what grows, so it cannot be given a value")
    # Most papers' n is the sample size, so the answer must not silently hold it constant.
    doubtful = size_letters(bound.unbound) if growing.name == "m" else []
    if doubtful and "m" not in bound.unbound:
        instead = f'the order is 1, and rate("{users_name(doubtful[0])}") lets it grow'
        raise mistaken_size(doubtful[0], "the formula", instead)
    # A condition on every size may fail for good, as it does at the first size or at the last.
    ranged = (each for each in bound.unsettled if each.up_to is not None)
    ends = (x.substituted({EACH_SIZE: end}) for x in ranged for end in (sp.S.One, x.up_to))
    needs = [*bound.open_conditions, *(each.condition for each in ends)]
    found = rate_of(bound.expr, growing, needs, bound.status)
    source = Formula(bound.expr, bound.status, bound.assumptions, history=History())
    return replace(
        found,
        _held=tuple(map(symbol, doubtful)),
        _source=source,
        _of_a_limit=bound.rests_on_a_limit,
    )


def _growing_symbol(name: str, names: frozenset[str]) -> sp.Symbol:
    known = {"m", *names} - STABILITIES.keys()
    if name not in known:
        raise InputError(f"the formula has no variable `{name}`. {nearest_name(name, known)}")
    if domain_of(name).high is not None:
        raise InputError(
            f'`{name}` is bounded, so cannot grow; bind it instead, as in `{name}`="1/`m`"'
        )
    return symbol(name)


class _Behaviour(NamedTuple):
    scale: Scale | None  # None for a formula that is zero from some point on
    vanishes: bool


def rate_of(
    expr: sp.Expr,
    variable: sp.Symbol,
    conditions: Iterable[sp.Basic] = (),
    status: Status = Status.EXACT,
) -> Rate:
    """The rate of an expression, for the constants at which the conditions can come to hold."""
    with _asking(f"the order as `{variable}` grows"):
        found, excluded = _in_each_case(_behaviour, expr, variable, conditions)
        order = one_order([(case, each.scale) for case, each in found], variable)
    vanishing = [case for case, each in found if each.vanishes]
    lasting = [case for case, each in found if not each.vanishes]
    converges, defined = cover(vanishing, lasting), cover(vanishing + lasting, excluded)
    # The cases take every constant to be positive, which has to be said of one that may be zero.
    constants = (each for each in expr.free_symbols - {variable} if not each.is_positive)
    assumed = sp.And(as_condition(defined), *(each > 0 for each in constants))
    return Rate(order, as_condition(converges), assumed, variable, status)


@contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except (UndecidedError, UndefinedError) as error:
        raise UndecidedError(f"cannot find {what}: {error}") from None


def _in_each_case(
    question: Callable[[sp.Expr, Expansion], Result],
    expr: sp.Expr,
    variable: sp.Symbol,
    conditions: Iterable[sp.Basic],
) -> tuple[list[tuple[Case, Result]], list[Case]]:
    """The answers, and the cases in which a condition fails or the formula has no value."""

    def answer(expansion: Expansion) -> Result | UndefinedError:
        try:
            return question(expr, expansion)
        except UndefinedError as reason:
            return reason

    # At some larger delta, a binomial limit's excess over the share of errors drops in order.
    deltas = {node.args[2] for node in expr.atoms(BinomialLimit)} - {variable}
    usual = [each < sp.S.Half for each in deltas if each.is_Symbol]
    # A symbolic power is taken only of a positive base, as in the value of an optimum.
    powers = (x for x in expr.atoms(sp.Pow) if x.exp.free_symbols and not x.exp.is_integer)
    bases = {x.base for x in powers if not (x.base.is_nonnegative or x.base.has(sp.Dummy))}
    usual += [sp.Gt(sp.Mul(*sp.fraction(x)), 0, evaluate=False) for x in sp.ordered(bases)]
    allowed, excluded = allowed_cases([*conditions, *usual], variable)
    outcomes = explore(partial(deepen, answer, variable), allowed)
    found = [(case, each) for case, each in outcomes if not isinstance(each, UndefinedError)]
    if not found:
        raise EvaluationError(f"the formula has no value for large `{variable}`: {outcomes[0][1]}")
    return found, excluded + [case for case, each in outcomes if isinstance(each, UndefinedError)]


def _behaviour(expr: sp.Expr, expansion: Expansion) -> _Behaviour:
    coefficient, scale, _ = expansion.of(expr).lead
    if coefficient == 0:
        return _Behaviour(None, vanishes=True)
    if scale.at(sp.Dummy()).has(Unknown):
        raise TooCoarseError("an exponent is known only roughly; give the constants in it values")
    return _Behaviour(scale, expansion.arithmetic.growth(scale) < 0)
