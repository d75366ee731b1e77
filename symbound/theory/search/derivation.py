"""The bounds that the search found for one algorithm and loss, and the theorems that it refused."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, Generic, TypeVar

from symbound.errors import (
    AssumptionError,
    DerivationError,
    EvaluationError,
    InputError,
    UndecidedError,
    suggestion,
)
from symbound.theory.bounds import Bound
from symbound.theory.derived import Result, StabilityBound
from symbound.theory.description import Algorithm, Loss, names_of
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.binding import bind
from symbound.theory.formulas.evaluation import evaluate
from symbound.theory.formulas.formula import from_origin, read_values, share
from symbound.theory.formulas.given_bindings import At, as_pair, by_name, with_ell_among
from symbound.theory.formulas.resolution import expressions_of, reachable, relevant
from symbound.theory.prose import listed
from symbound.theory.search.chaining import Knowledge
from symbound.theory.search.refusal import FailedStep, Refusal, SourceNotChosen, applies, refusal
from symbound.theory.search.theorem import Catalogue, Theorem
from symbound.theory.source import Source, bibtex
from symbound.theory.tags import Error, Format, Guarantee, Predictor, Refit, Status, Tag

R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Attempt(Generic[R]):
    """A bound, and the result of binding its names.

    If the bindings break an assumption, ``failure`` is the error and ``bound`` is as it was before.
    They wait in ``pending``, since a later ``subs`` may change the value at fault.
    """

    bound: R
    pending: Mapping[str, Any] = field(default_factory=dict)
    lock: Collection[str] = ()
    failure: AssumptionError | None = None

    def under(self, bindings: Mapping[str, Any]) -> "Attempt[R]":
        wanted = {**self.pending, **bindings}
        try:
            return Attempt(bind(self.bound, wanted, self.lock))
        except AssumptionError as failure:
            return Attempt(self.bound, wanted, self.lock, failure)


class Reasons(dict[str, str]):
    """Theorem id, in any letter case, to the premise that is missing or fails."""

    def _spelt(self, id: object) -> str:
        return next((key for key in self if key.casefold() == str(id).casefold()), str(id))

    def __getitem__(self, id: str) -> str:
        return super().__getitem__(self._spelt(id))

    def __contains__(self, id: object) -> bool:
        return super().__contains__(self._spelt(id))

    def get(self, id: str, default: Any = None) -> Any:
        return super().get(self._spelt(id), default)


class _Stabilities(tuple[StabilityBound, ...]):
    """A tuple that prints with its labels and kinds."""

    def __repr__(self) -> str:
        from symbound.render.explanation import stabilities_overview

        return stabilities_overview(self)

    def _repr_markdown_(self) -> str:
        from symbound.render.documents.notebook import stabilities_display

        return stabilities_display(self)


@dataclass(frozen=True, repr=False, eq=False)
class Derivation:
    """Iterate for the bounds, and index by theorem id for a bound or a stability.

    ``rejected`` says why each other theorem gives no bound.
    """

    algorithm: Algorithm
    loss: Loss
    loss_was_chosen: bool  # by derive, as the natural one
    _attempts: tuple[Attempt[Bound], ...]
    _catalogue: Catalogue
    _usable: tuple[Theorem, ...]
    _knowledge: Knowledge
    # Few callers want the stabilities, so they are built and bound on request.
    _build_stabilities: Callable[[], list[Attempt[StabilityBound]]]
    _bindings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # When nothing survives, the values are at fault, not one theorem.
        if not self._bounds and (failure := next((a.failure for a in self._attempts), None)):
            raise failure

    @cached_property
    def _bounds(self) -> tuple[Bound, ...]:
        return tuple(each.bound for each in self._attempts if each.failure is None)

    @cached_property
    def _failures(self) -> dict[str, AssumptionError]:
        """The ids whose usual chain fails, and those that only failing chains go by way of."""
        used = {theorem.id for bound in self for theorem in bound.theorems}
        return {
            id: each.failure
            for each in self._attempts
            if each.failure is not None
            for id in (set(each.bound.via) - used if each.bound.via else each.bound.ids)
        }

    @cached_property
    def _stability_attempts(self) -> list[Attempt[StabilityBound]]:
        def bound(each: Attempt[StabilityBound]) -> Attempt[StabilityBound]:
            names = reachable(each.bound.all_names, each.pending)
            given = relevant(names, with_ell_among(self._bindings, names))
            return each.under({}).under(given)  # the parameters first, which lock their constants

        return list(map(bound, self._build_stabilities()))

    @property
    def all_stabilities(self) -> list[StabilityBound]:
        return [each.bound for each in self._stability_attempts if each.failure is None]

    @cached_property
    def stabilities(self) -> tuple[StabilityBound, ...]:
        """The algorithm's stabilities, but for those that restate one in a weaker notion."""
        direct_first = sorted(filterfalse(_is_restated, self.all_stabilities), key=_conversions_in)
        kinds = [each.against for each in direct_first]
        return _Stabilities(sorted(direct_first, key=lambda each: kinds.index(each.against)))

    def __iter__(self) -> Iterator[Bound]:
        return iter(self._bounds)

    def __len__(self) -> int:
        return len(self._bounds)

    def __contains__(self, id: object) -> bool:
        return id in self._catalogue and bool(self._usual(id))

    def __getitem__(self, id: str) -> Any:
        """The bound or stability from the shortest chain that keeps to this theorem's source."""
        if not isinstance(id, str):
            raise InputError(
                f"bounds are looked up by theorem id, such as 'EEP05:thm9', not {id!r}"
            )
        if id not in self._catalogue and (labelled := self._labelled(id)):
            return labelled
        if usual := self._usual(id):
            return usual[0]
        theorem = self._catalogue[id]
        if isinstance(theorem.conclusion, Stability):
            for each in (x for x in self._stability_attempts if theorem.id in x.bound.ids):
                if each.failure:
                    raise DerivationError(
                        f"{theorem.id} does not apply to {self.algorithm}: {each.failure.sentence}"
                    )
                return each.bound
            if any(theorem.id in level.applied for level in [*self._knowledge.levels()][1:]):
                raise DerivationError(
                    f"{theorem.id} gives a stability of the base learner, not of the ensemble. "
                    "Ask derive about the base"
                )
        reason = self.refusals.get(theorem, "explain() shows where it is used")
        fails = theorem.bounds_the_gap or not applies(theorem, self._knowledge)
        if fails and theorem in self.refusals:
            raise DerivationError(f"{theorem.id} does not apply to {self.algorithm}: {reason}")
        raise DerivationError(f"{theorem.id} is no bound on the gap; {reason}")

    def _labelled(self, label: str) -> Result | None:
        """The result that is printed under this label."""
        wanted = " ".join(label.split()).casefold()
        every: list[Result] = [*self, *self.stabilities]
        labelled = {name: each for each in every for name in (each.label, each.readers_name)}
        found = next((x for name, x in labelled.items() if name.casefold() == wanted), None)
        if found is None and " via " in wanted:
            raise InputError(f"no bound here is {label!r}. {suggestion(label, labelled)}")
        return found

    def _usual(self, id: object) -> list[Bound]:
        # If the usual chain fails an assumption, another must not silently take over its id.
        theorem = self._catalogue[id].id
        return [] if theorem in self._failures else self.chains(theorem)

    def chains(self, id: str) -> list[Bound]:
        """Every chain that ends in this theorem, but for those that another makes redundant."""
        wanted = self._catalogue[id].id
        return [bound for bound in self if wanted in bound.ids]

    @property
    def rejected(self) -> Reasons:
        """Theorem id to why no bound rests on it: mostly a premise that is missing or fails."""
        return Reasons({theorem.id: str(why) for theorem, why in self.refusals.items()})

    @cached_property
    def refusals(self) -> dict[Theorem, Refusal]:
        """The records that ``rejected`` puts in words."""
        used = {theorem.id for bound in self for theorem in bound.theorems}
        unused = (x for x in self._catalogue if x.id in self._failures or x.id not in used)
        return {theorem: self._refusal(theorem) for theorem in unused}

    def _refusal(self, theorem: Theorem) -> Refusal:
        if theorem.id in self._failures:
            return FailedStep(self._failures[theorem.id])
        if theorem not in self._usable:
            return SourceNotChosen(theorem.source)
        return refusal(theorem, self._knowledge, self._usable)

    def lacking(self, error: Error | None) -> tuple[Theorem, Refusal] | None:
        """If no bound is against this error, and just one theorem could be: that, and why not."""
        if error is None or any(bound.error is error for bound in self):
            return None
        about = [x for x in self._catalogue if x.conclusion.tags.get("error") is error]
        return (about[0], self._refusal(about[0])) if len(about) == 1 else None

    def why_none(self, error: Error | None) -> str:
        """The same, as words to end a refusal with."""
        if (lack := self.lacking(error)) is None:
            return ""
        theorem, why = lack
        return ". " + (". ".join(why.obstacles) or f"For {theorem.id}: {why.describe()}")

    @property
    def sources(self) -> tuple[Source, ...]:
        """The publications that the bounds cite."""
        cited = {source for bound in self for source in bound.sources}
        return tuple(dict.fromkeys(t.source for t in self._catalogue if t.source in cited))

    def subs(self, at: Any = None, *new: Any, **bindings: Any) -> "Derivation":
        """Bind names in every bound. One whose assumption fails moves to ``rejected``."""
        return self.under(by_name(as_pair(at, new), bindings))

    def under(self, named: Mapping[str, Any]) -> "Derivation":
        """``subs``, for names in the catalogue's letters."""
        if not self._bounds:  # there is nothing to bind, but a bad name or value is still bad
            from_origin(0, self.algorithm.name, names_of(self.algorithm, self.loss)).under(named)
        if not named:
            return self
        given = read_values(named)
        found = replace(self, _bindings={**self._bindings, **given})
        if not self._bounds:
            return found
        shares = share([each.bound for each in self._attempts], given)
        attempts = tuple(each.under(own) for each, own in zip(self._attempts, shares, strict=True))
        found = replace(found, _attempts=attempts)
        now = expressions_of(found._bounds[0].bindings)
        return replace(found, algorithm=self.algorithm.under(now), loss=self.loss.under(now))

    def best(
        self,
        at: At = None,
        *,
        error: str | None = None,
        refit: str | None = None,
        guarantee: str = "probability",
        predictor: str | None = None,
        **bindings: Any,
    ) -> Bound:
        """Of the comparable bounds, the one with the smallest gap at these values.

        The result is not bound to the values, so it can be evaluated anywhere.
        """
        in_expectation = Guarantee.read(guarantee, "guarantee") is Guarantee.EXPECTATION
        if why := self.why_none(Error.read_if_given(error, "error")):
            raise DerivationError(f"no bound here has error={error!r}{why}")
        bounds = [bound for bound in self if bound.status is Status.UPPER]
        bounds = _having(bounds, "guarantee", Guarantee, guarantee)
        bounds = _having(
            bounds, "predictor", Predictor, predictor or (None if in_expectation else "trained")
        )
        bounds = _having(_having(bounds, "error", Error, error), "refit", Refit, refit)
        bounds = of_the_usual_errors(bounds)
        if len({bound.error for bound in bounds}) > 1:
            errors = [each for each in Error if any(bound.error is each for bound in self)]
            raise InputError(
                f"bounds against {listed(f'the {each.meaning}' for each in errors)} are not "
                f"comparable. Choose {listed((f'error={each!r}' for each in errors), 'or')}"
            )
        usual = min(
            (bound.refit for bound in bounds if bound.refit), key=list(Refit).index, default=None
        )
        shares = dict(zip(map(id, self), share(self._bounds, by_name(at, bindings)), strict=True))
        gaps, problems = [], []
        for bound in (each for each in bounds if each.refit == usual):
            try:
                gaps.append((evaluate(bound, shares[id(bound)], None), bound))
            except (AssumptionError, EvaluationError, UndecidedError) as problem:
                problems.append(problem)
        if not gaps:
            raise problems[0]
        return min(gaps, key=lambda pair: pair[0])[1]

    def explain(self, format: str = "text") -> str:
        """The derivation of every bound."""
        from symbound.render.explanation import explain_all

        return explain_all(self._bounds, Format.read(format, "format"))

    def bibtex(self) -> str:
        """BibTeX entries for the sources."""
        return bibtex(self.sources)

    def __str__(self) -> str:
        from symbound.render.overview import overview

        return overview(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        from symbound.render.overview import derivation_display

        return derivation_display(self)


def of_the_first_edition(bounds: Sequence[Bound]) -> list[Bound]:
    """Those that the catalogue gave first."""
    editions = [max(each.edition for each in bound.general.theorems) for bound in bounds]
    first = min(editions, default=None)
    return [bound for bound, own in zip(bounds, editions, strict=True) if own == first]


def of_the_usual_errors(bounds: Sequence[Bound]) -> list[Bound]:
    """The bounds to choose from by default. A new theorem never changes the error in question."""
    usual = {(bound.error, bound.refit) for bound in of_the_first_edition(bounds)}
    return [bound for bound in bounds if (bound.error, bound.refit) in usual]


def _conversions_in(stability: StabilityBound) -> int:
    return sum(theorem.converts for theorem in stability.general.theorems)


def _is_restated(stability: StabilityBound) -> bool:
    steps = (step for step in stability.general.steps if step.depth == 0)
    return any(step.theorem and step.theorem.weakens for step in steps)


def _having(bounds: list[Bound], name: str, kind: type[Tag], value: str | None) -> list[Bound]:
    wanted = kind.read_if_given(value, name)
    chosen = [bound for bound in bounds if wanted in (None, getattr(bound, name))]
    if chosen:
        return chosen
    others = sorted({f"{name}={getattr(bound, name)!r}" for bound in bounds})
    if not others:
        raise DerivationError("no rigorous bound was derived; see rejected for the reasons")
    raise DerivationError(f"no bound here has {name}={wanted!r}, only {listed(others)}")
