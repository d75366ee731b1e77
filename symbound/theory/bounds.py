"""Formulas that bound the gap between the risk and an observed error, at a level or as a tail."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self, TypeVar

import sympy as sp

from symbound.errors import DerivationError, InputError, UndecidedError
from symbound.expressions import substitute
from symbound.parsing.own_symbols import as_the_users
from symbound.printing.text import to_text
from symbound.renaming import users_name
from symbound.symbols import delta, domain_of, symbol
from symbound.theory.assumption import Assumption, State, attributed, settle, yours
from symbound.theory.derived import LowerLimit, Result
from symbound.theory.description import Loss
from symbound.theory.facts.chains import Step
from symbound.theory.facts.claims import Claim, Gap, Tail, for_predictor
from symbound.theory.facts.fact import Fact
from symbound.theory.formulas.binding import bind
from symbound.theory.formulas.formula import Formula, read_values
from symbound.theory.formulas.given_bindings import UNION_SIZE, At
from symbound.theory.formulas.inversion import Solution, isolate
from symbound.theory.formulas.resolution import fresh_name, reachable
from symbound.theory.prose import inline
from symbound.theory.tags import Error, Guarantee, Predictor, Refit

G = TypeVar("G", bound="GapBound")
_CHOSEN_BLIND = yours(
    "the algorithms are chosen without seeing the data, and each meets the premises"
)


class Kind(NamedTuple):
    """Bounds are comparable when they are of one kind."""

    error: Error
    refit: Refit | None
    guarantee: Guarantee
    predictor: Predictor
    loss: Loss | None

    def __str__(self) -> str:
        words = [self.error.meaning]
        if self.refit is not None:
            words.append(self.refit.replace("_", " "))
        if self.guarantee is Guarantee.EXPECTATION:
            words.append("in expectation")
        elif self.predictor is Predictor.SEED_MEAN:
            words.append("seed mean")
        return ", ".join(words)


@dataclass(frozen=True, repr=False, kw_only=True)
class GapBound(Result):
    """What a bound at one level of confidence and a tail bound have in common."""

    claim: Claim
    largest_loss: sp.Expr | None = field(default=None, compare=False)
    # In a derivation, the facts that met the last theorem's premises.
    premises_met: tuple[Fact, ...] = field(default=(), compare=False)

    @property
    def error(self) -> Error:
        """The observed error that the risk is compared with: "emp", "loo", "holdout" or "oob"."""
        return self.claim.error

    @property
    def predictor(self) -> Predictor:
        """Whether it is for the "trained" model, or for the "seed_mean" of the loss."""
        return self.claim.tags["predictor"]

    @property
    @abstractmethod
    def _how_sure(self) -> str: ...

    def describe(self) -> str:
        mean = for_predictor(self.predictor)
        return f"{self._how_sure} the {self.claim.against}{mean}{self._caveat}"

    def concluding(self, fact: Fact) -> Self:
        tags = {name: fact.tags[name] for name in ("refit", "predictor")}
        bound = super().concluding(fact)
        unchanged = tags.items() <= self.claim.tags.items()
        return bound if unchanged else replace(bound, claim=replace(self.claim, **tags))


@dataclass(frozen=True, repr=False, kw_only=True)
class Bound(GapBound):
    """A formula for the most by which the risk exceeds an observed error."""

    claim: Gap

    @property
    def guarantee(self) -> Guarantee:
        """Whether it holds in "probability" or in "expectation"."""
        return self.claim.guarantee

    @property
    def kind(self) -> Kind:
        """A value that is equal for comparable bounds."""
        return Kind(self.error, self.refit, self.guarantee, self.predictor, self.loss)

    @property
    def vacuous_from(self) -> sp.Expr | None:
        """The largest value of the loss, under the bindings. A gap as large says nothing."""
        return None if self.largest_loss is None else self.value_of(self.largest_loss)

    @property
    def vacuous_level(self) -> sp.Expr | None:
        return self.vacuous_from

    @property
    def against(self) -> str:
        in_expectation = self.guarantee is Guarantee.EXPECTATION
        is_mean = self.predictor is Predictor.SEED_MEAN  # which a kind in expectation leaves out
        mean = ", seed mean" * (in_expectation and is_mean)
        return f"{self.kind}{mean}{', both sides' * self.claim.two_sided}"

    @property
    def bounded(self) -> str:
        return "the size of the gap" if self.claim.two_sided else "the gap"

    @property
    def _how_sure(self) -> str:
        if self.guarantee is Guarantee.EXPECTATION:
            return "In expectation, against"
        return f"With probability at least {inline(1 - self.value_of(delta))}, against"

    def tail(self, at: At = None, **bindings: Any) -> "TailBound":
        """The same result as a bound on P[gap > epsilon]."""
        return _to_tail(self).subs(at, **bindings)

    def two_sided(self) -> "Bound":
        """The same bound on the size of the gap, if its proof gives that, as a second moment does.

        Returns
        -------
        Bound
            The same formula, whose statement has an absolute value. If the proof is one-sided, it
            raises ``DerivationError``.

        Examples
        --------
        >>> sb.derive(sb.knn(k=1))["EEP05:thm2"].two_sided().statement.lhs
        |R_gen - R_loo|
        """
        if self.claim.two_sided:
            return self
        general = self.general
        if not any(each.both_sides for each in general.theorems if each.id == self.id):
            raise DerivationError(
                f"{self.id} is proved for one side only. Chebyshev's bounds, Theorem 2.1 of "
                "PRMR02 and symbound:moment-uniform hold for both"
            )
        claim = replace(self.claim, value=general.expr, two_sided=True)
        remark = "note that the cited theorem's proof bounds the size of the gap"
        return _restated(Bound, self, claim, general.assumptions, remark)

    def lower_limit(self) -> LowerLimit:
        """A gap below which no theorem can go, from the premises of this bound's last step.

        It limits theorems, and says nothing of your own learner, whose gap may be far smaller. It
        is the largest of the catalogue's lower bounds whose learners meet those premises. If none
        does, it raises ``DerivationError``.

        Returns
        -------
        Formula
            A formula with the status "lower", under the same bindings. Its ``sample_size`` is
            necessary: no such theorem keeps within the gap from a smaller size on.

        Examples
        --------
        >>> learner = sb.stable("10/m", notion="uniform", of="loss", perturbation="replace")
        >>> bound = sb.derive(learner, M=1, delta=0.05)["symbound:variance"]
        >>> bound.lower_limit().sample_size(0.1), bound.sample_size(0.1)
        (211, 728)
        """
        from symbound.analysis.lower_limits import lower_limit

        return lower_limit(self)

    def union_bound(self, count: Any = UNION_SIZE) -> "Bound":
        """The bound that holds at once for ``count`` algorithms, chosen before seeing the data."""
        _require_probability(self)
        general, members = _general(self, "delta"), _unused(self, "Q", "Q")
        shared_out = {delta: delta / members}
        needs = [each.substituted(shared_out) for each in general.assumptions]
        return _over_family(self, substitute(general.expr, shared_out), needs, members, count)


@dataclass(frozen=True, repr=False, kw_only=True)
class TailBound(GapBound):
    """A formula for the probability that the gap exceeds ``threshold``."""

    claim: Tail

    @property
    def threshold(self) -> sp.Expr:
        """The size of gap whose probability is bounded."""
        return self.value_of(self.claim.threshold)

    @property
    def vacuous_level(self) -> sp.Expr:
        return sp.S.One

    @property
    def against(self) -> str:
        mean = ", seed mean" * (self.predictor is Predictor.SEED_MEAN)
        return f"{self.error.meaning}{mean}, tail probability"

    @property
    def bounded(self) -> str:
        return to_text(self.statement.lhs)

    @property
    def _how_sure(self) -> str:
        return "Against"

    def confidence(self, at: At = None, **bindings: Any) -> Bound:
        """The same result as a bound that holds with probability at least 1 - delta."""
        return _to_confidence(self).subs(at, **bindings)

    def union_bound(self, count: Any = UNION_SIZE) -> "TailBound":
        """The probability that any of ``count`` algorithms exceeds the threshold."""
        general, members = self.general, _unused(self, "Q", "Q")
        return _over_family(self, members * general.expr, [*general.assumptions], members, count)


def _to_confidence(tail: TailBound) -> Bound:
    deviation = tail.claim.deviation
    if "delta" in tail.all_names:
        raise InputError("`delta` already names another quantity here; give that a new name")
    general = _general(tail, deviation.name)
    solution = _solved(general.expr, deviation, delta)
    needs = [each.substituted({deviation: solution.value}) for each in general.assumptions]
    needs += map(Assumption, solution.conditions())
    remark = f"set the probability equal to `delta`, and solve for `{deviation.name}`"
    return _restated(
        Bound, tail, _gap_at(tail.claim, solution.value), needs, remark, deviation.name
    )


def _to_tail(bound: Bound) -> TailBound:
    _require_probability(bound)
    general, deviation = _general(bound, "delta"), _unused(bound, "epsilon", "t")
    chance = _solved(general.expr, delta, deviation)
    # A solution of 1 or more is outside the theorem, but any probability is at most that.
    needs = [each.substituted({delta: chance.value}) for each in general.assumptions]
    needs += map(Assumption, chance.conditions())
    tags: dict[str, Any] = {
        "error": bound.error,
        "refit": bound.refit,
        "predictor": bound.predictor,
        "two_sided": bound.claim.two_sided,
    }
    remark = f"set the gap equal to `{deviation.name}`, and solve for `delta`"
    tail = Tail(chance.value, threshold=deviation, **tags)
    return _restated(TailBound, bound, tail, needs, remark, "delta")


def _over_family(
    bound: G, value: sp.Expr, needs: list[Assumption], members: sp.Symbol, size: Any
) -> G:
    """The union bound, given its general form in the symbol ``members``."""
    if members.name != "Q":  # only Q itself is declared to be a count
        needs += map(Assumption, domain_of("Q").conditions(members))
    remark = f"take a union bound over `{members.name}` algorithms"
    claim = replace(bound.claim, value=value)
    united = _restated(type(bound), bound, claim, [*needs, _CHOSEN_BLIND], remark)
    keeps_default = size is UNION_SIZE or (isinstance(size, str) and size == users_name("Q"))
    return (
        united if keeps_default else bind(united, read_values({members.name: as_the_users(size)}))
    )


def _gap_at(tail: Tail, deviation: sp.Expr) -> Gap:
    value = substitute(tail.threshold, {tail.deviation: deviation})
    return Gap(value, error=tail.error, refit=tail.refit, predictor=tail.predictor)


def _unused(formula: Formula, usual: str, stem: str) -> sp.Symbol:
    """The usual symbol, or another if that is taken, as epsilon is by differential privacy."""
    return symbol(fresh_name(stem, formula.all_names) if usual in formula.all_names else usual)


def _require_probability(bound: Bound) -> None:
    if bound.guarantee is not Guarantee.PROBABILITY:
        raise InputError(f"{bound.label} holds in expectation, so it has no confidence level")


def _general(formula: Formula, level: str) -> Formula:
    """The formula before its bindings, which must leave the role of ``level`` alone."""
    if level in formula.locked:
        formula.without(level)  # raises, saying why
    others = {name: value for name, value in formula.bindings.items() if name != level}
    if level in reachable(others, others):
        raise InputError(
            f"another parameter is bound to a formula in `{level}`; bind it afterwards"
        )
    return formula.general


def _restated(
    kind: type[G], old: GapBound, claim: Claim, needs: Iterable[Assumption], remark: str,
    dropped: str = "",
) -> G:  # fmt: skip
    """A new general form, under the old bindings."""
    general = old.general
    needs = (each for each in needs if each.state is not State.HOLDS or dropped not in each.names)
    history = replace(
        general.history,
        steps=(*general.history.steps, Step(remark=remark)),
        names=general.history.names - {dropped},
        bindings={n: value for n, value in general.history.bindings.items() if n != dropped},
        tidy=old.history.tidy,
    )
    parts: dict[str, Any] = {each.name: getattr(general, each.name) for each in fields(general)} | {
        "expr": claim.value,
        "claim": claim,
        "assumptions": settle(attributed(needs, history.origin), {}),
        "history": history,
    }
    restated = kind(**parts)
    gone = {dropped, *history.locked}
    kept = {name: x for name, x in restated.relevant(old.bindings).items() if name not in gone}
    return bind(restated, kept, lock=old.locked)


def _solved(expr: sp.Expr, unknown: sp.Symbol, target: sp.Symbol) -> Solution:
    solution = isolate(expr, unknown, target)
    if solution is None:
        raise UndecidedError(
            f"this bound has no closed-form inverse in `{unknown}`; "
            f"solve_for('`{unknown}`', ...) finds it numerically"
        )
    return solution
