"""A theorem is data: premises, conditions, a conclusion and a source. A catalogue holds many."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import FrozenInstanceError
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import sympy as sp

from symbound.arguments import require, several
from symbound.errors import InputError, nearest, suggestion
from symbound.expressions import names_in
from symbound.renaming import as_stored, worded
from symbound.symbols import STABILITIES, m
from symbound.theory.assumption import Assumption, attributed, to_assumptions, yours
from symbound.theory.bounds import Bound, GapBound, Kind, TailBound
from symbound.theory.derived import LowerLimit
from symbound.theory.facts.chains import Step, inherited, matches, vouched
from symbound.theory.facts.claims import Claim, Gap, GapLimit, SecondMoment, Tail
from symbound.theory.facts.fact import Base, Fact, Premise, pattern_of
from symbound.theory.facts.properties import BoundedLoss, SeedInfluence
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.binding import History
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.size_letters import mistaken_stability, size_letter_of
from symbound.theory.source import Departure, Erratum, Source
from symbound.theory.tags import ANY, SAME, Error, Guarantee, Notion, Predictor, Refit, Seed, Status

IID = yours("the data are drawn i.i.d.")
V = TypeVar("V")


class _OfItsFormula(Generic[V]):
    """A member that a theorem has if its formula has it, as a bound on the gap has ``error``."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, theorem: "Theorem", owner: type) -> V:
        if theorem is not None and not hasattr(theorem.formula, self._name):
            stated = theorem.typical_conclusion.describe_kind()
            raise AttributeError(f"{theorem.id} has no {self._name!r}: it states {stated}")
        return cast(V, self if theorem is None else getattr(theorem.formula, self._name))


class Theorem(Formula):
    """If an algorithm and its loss have the ``premises``, they have the ``conclusion``.

    A theorem is also the formula for its conclusion's bounding term. One without premises is a
    definition. An ``auxiliary`` one converts between facts, or states the facts of an algorithm,
    and serves whatever the sources. ``corollary_of`` is (ids, id): a corollary is another name
    for a chain that uses one of those ids and ends in that id.
    """

    id: str
    premises: tuple[Premise, ...]
    conclusion: Fact
    conditions: tuple[Assumption, ...]
    title: str
    source: Source
    location: str
    known_as: str  # its name in a table, if the location will not do
    notes: str
    consulted: str  # whether a catalogue entry was compared with its printed source
    adapted: str  # how this form differs from print, other than by an erratum, as a clause
    errata: tuple[Erratum, ...]
    auxiliary: bool
    corollary_of: tuple[tuple[str, ...], str] | None
    edition: int  # a later one never changes what an id, or a default error, means
    last_resort: bool  # it is true of any learner, and says something only of a base on small bags
    both_sides: bool  # its proof bounds the size of the gap

    def __init__(
        self,
        id: str,
        *,
        premises: Iterable[Premise],
        conclusion: Fact,
        conditions: Iterable[Any] = (),
        title: str = "",
        source: Source | None = None,
        location: str = "",
        notes: str = "",
        errata: Iterable[Erratum] = (),
        consulted: str = "",
        adapted: str = "",
        known_as: str = "",
        auxiliary: bool = False,
        corollary_of: tuple[tuple[str, ...], str] | None = None,
        edition: int = 1,
        last_resort: bool = False,
        both_sides: bool = False,
    ) -> None:
        if not isinstance(id, str) or not re.fullmatch(r"\w+:[\w.\-]+", id):
            raise InputError(f'a theorem id has the form "SOURCE:item", but got {id!r}')
        key = id.partition(":")[0]
        require(source, Source | None, f"{id}: a Source")
        if source is not None and source.key.casefold() != key.casefold():
            raise InputError(f"the id {id} must start with its source's key, {source.key}")
        vars(self).update(
            id=id,
            premises=several(premises, Premise, f"{id}: a fact such as Stability(...)"),
            conclusion=conclusion,
            conditions=attributed(
                to_assumptions(conditions) + getattr(conclusion, "provided", ()), id
            ),
            title=as_stored(title),
            source=source or Source(key),
            location=location,
            known_as=known_as,
            notes=as_stored(notes),
            consulted=consulted,
            adapted=as_stored(adapted),
            errata=several(errata, Erratum, f"{id}: an Erratum"),
            auxiliary=auxiliary,
            corollary_of=corollary_of,
            edition=edition,
            last_resort=last_resort,
            both_sides=(
                both_sides
                or isinstance(conclusion, SecondMoment)
                or getattr(conclusion, "two_sided", False)
            ),
        )
        self._validate()

    def _validate(self) -> None:
        """Refuse the slips in a declaration that would give a false bound."""
        if not isinstance(self.conclusion, Fact) or "value" not in self.conclusion.quantities:
            raise InputError(f"{self.id}: {self.conclusion!r} is not a fact such as Gap(...)")
        if self.premises and (unsupplied := sorted(STABILITIES.keys() & self.own_names)):
            raise InputError(f"{self.id}: it uses `{unsupplied[0]}`, but no premise names that")
        letter = size_letter_of(self.term) if isinstance(self.conclusion, Stability) else None
        if letter and letter in self.own_names:
            raise mistaken_stability(letter, self.term, self.id)
        patterns = [pattern_of(premise) for premise in self.premises]
        stabilities = [each for each in patterns if isinstance(each, Stability)]
        if any(
            each.value.func in STABILITIES.values() and each.value.args != (m,)
            for each in stabilities
        ):
            raise InputError(
                f"{self.id}: a premise names a stability at `m`; the conclusion may take other "
                "sizes"
            )
        if self.conclusion.tags.get("predictor") == "trained" and self.knows_only_the_mean:
            raise InputError(
                f"{self.id}: a stable mean over the seed says nothing of one trained model. "
                "Conclude with predictor='seed_mean', or add the premise SeedInfluence"
            )

    @property
    def knows_only_the_mean(self) -> bool:
        """Whether its premises can be met with nothing known of any one seed."""
        patterns = [pattern_of(premise) for premise in self.premises]
        stabilities = [each for each in patterns if isinstance(each, Stability)]
        only_the_mean = stabilities and all(each.admits("seed", Seed.MEAN) for each in stabilities)
        return bool(only_the_mean) and not any(isinstance(x, SeedInfluence) for x in patterns)

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The names in the conclusion and conditions that no premise supplies."""
        supplied = (q for each in self.premises for q in pattern_of(each).quantities.values())
        used = (
            *map(names_in, self.conclusion.quantities.values()),
            *(c.names for c in self.conditions),
        )
        return frozenset().union(*used).difference(*map(names_in, supplied))

    @property
    def term(self) -> sp.Expr:
        """The same as ``expr``, but without building the formula."""
        return self.conclusion.quantities["value"]

    @property
    def citation(self) -> str:
        """The id, and where the source states it."""
        return f"{self.id} ({self.location})" if self.location else self.id

    @property
    def readers_name(self) -> str:
        """What a paper would call it: "Theorem 9, eq. 10 [EEP05]", or "... [after EEP05]"."""
        name, after = self.known_as or self.location, "" if self.is_as_printed else "after "
        return f"{name} [{after}{self.source.key}]" if name else self.id

    @property
    def departures(self) -> tuple[Departure, ...]:
        """How this form departs from print: by the errata that change it, and by adaptation."""
        corrections = filter(None, (each.departure for each in self.errata))
        return (*corrections, *[Departure(self.adapted)] * bool(self.adapted))

    @property
    def is_as_printed(self) -> bool:
        """Whether the source states this, or something of which this is a special case."""
        return not self.departures

    @property
    def bounds_the_gap(self) -> bool:
        return isinstance(self.conclusion, Gap | Tail)

    @property
    def limits_theorems(self) -> bool:
        """Whether it is a lower bound on what any bound on the gap can give."""
        return isinstance(self.conclusion, GapLimit)

    @cached_property
    def refines(self) -> bool:
        """Whether it makes a fact out of one of the same class, and is no conversion of ours."""
        conversion = self.auxiliary and self.source.key == "symbound"
        return type(self.conclusion) in map(type, self.premises) and not conversion

    @property
    def converts(self) -> bool:
        """Whether it only turns a stability into one of another kind."""
        return self.auxiliary and any(isinstance(each, Stability) for each in self.premises)

    @property
    def weakens(self) -> bool:
        """Whether it is a conversion that leaves the value as it is."""
        return self.converts and [getattr(x, "value", None) for x in self.premises] == [self.term]

    @property
    def scales_a_base(self) -> bool:
        """Whether it makes an ensemble's stability out of its base learner's."""
        of_base = (each.fact for each in self.premises if isinstance(each, Base))
        return isinstance(self.conclusion, Stability) and any(
            isinstance(x, Stability) for x in of_base
        )

    @cached_property
    def typical_conclusion(self) -> Fact:
        """The conclusion from the premises as they are stated, with nothing carried into them.

        A stability keeps SAME for each tag that its premise leaves a choice of.
        """
        met = next(matches(self.premises, vouched, SAME), ())
        tags = inherited(met, SAME)
        patterns = (pattern_of(premise) for premise in self.premises)
        first = next((each for each in patterns if isinstance(each, Stability)), None)
        if first and isinstance(self.conclusion, Stability):
            choices = {n for n, tag in first.tags.items() if tag is ANY or isinstance(tag, tuple)}
            tags |= dict.fromkeys(choices, SAME)
        return self.conclusion.substituted({}, tags)

    @property
    def _is_over_samples(self) -> bool:
        """Whether its conclusion may be about a random sample, rather than about every sample."""
        fact = self.typical_conclusion
        if not (self.premises and isinstance(fact, Stability)):
            return isinstance(fact, Claim)
        if fact.notion is not SAME:
            return fact.notion is not Notion.UNIFORM
        given = (x for x in map(pattern_of, self.premises) if isinstance(x, Stability))
        others = [each for each in Notion if each is not Notion.UNIFORM]
        return any(each.admits("notion", notion) for each in given for notion in others)

    @cached_property
    def formula(self) -> Formula:  # type: ignore[override]
        fact = self.typical_conclusion
        trusted = [yours(premise.describe(), self.id) for premise in self.premises]
        assumptions = (*trusted, *self.conditions, *[IID] * self._is_over_samples)
        named = [q for premise in self.premises for q in pattern_of(premise).quantities.values()]
        names = frozenset().union(*map(names_in, (*named, *fact.quantities.values())))
        names |= {"delta"} if fact.tags.get("guarantee") == "probability" else set()
        history = History(steps=(Step(fact, self),), origin=self.id, names=names, entry=self)
        if isinstance(fact, GapLimit):
            return LowerLimit(
                self.term,
                Status.LOWER,
                self.conditions,
                history=history,
                claim=fact,
                ids=(self.id,),
                premises=self.premises,
            )
        common = (self.term, fact.tags.get("status", Status.UPPER), assumptions)
        if not isinstance(fact, Gap | Tail):
            return Formula(*common, history=history)
        largest = next((p.largest for p in self.premises if isinstance(p, BoundedLoss)), None)
        kind: Any = Bound if isinstance(fact, Gap) else TailBound
        return kind(*common, history=history, claim=fact, ids=(self.id,), largest_loss=largest)

    # The formula is built only when it is asked for, which keeps the catalogue quick to load.
    expr = _OfItsFormula[sp.Expr]()
    status = _OfItsFormula[Status]()
    assumptions = _OfItsFormula[tuple[Assumption, ...]]()
    history = _OfItsFormula[History]()
    row_label = _OfItsFormula[str]()
    vacuous_level = _OfItsFormula[sp.Expr | None]()

    # Only a theorem that bounds the gap has these.
    ids = _OfItsFormula[tuple[str, ...]]()
    label = _OfItsFormula[str]()
    vacuous_from = _OfItsFormula[sp.Expr | None]()
    error = _OfItsFormula[Error]()
    refit = _OfItsFormula[Refit | None]()
    predictor = _OfItsFormula[Predictor]()
    guarantee = _OfItsFormula[Guarantee]()
    kind = _OfItsFormula[Kind]()
    algorithm = _OfItsFormula[None]()
    loss = _OfItsFormula[None]()
    describe = _OfItsFormula[Callable[[], str]]()
    threshold = _OfItsFormula[sp.Expr]()
    tail = _OfItsFormula[Callable[..., TailBound]]()
    confidence = _OfItsFormula[Callable[..., Bound]]()
    union_bound = _OfItsFormula[Callable[..., GapBound]]()
    two_sided = _OfItsFormula[Callable[[], Bound]]()
    lower_limit = _OfItsFormula[Callable[[], LowerLimit]]()

    @property
    def statement(self) -> sp.Basic:
        """The conclusion as a SymPy relation."""
        return self.typical_conclusion.statement

    def __setattr__(self, name: str, value: Any) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Theorem) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def _identity(self) -> tuple[Any, ...]:
        return self.id, self.premises, self.conclusion, self.conditions


class Catalogue:
    """Theorems, oldest source first. The order breaks ties between equally short chains."""

    def __init__(self, theorems: Iterable[Theorem]) -> None:
        self._by_id: dict[str, Theorem] = {}
        for theorem in theorems:
            if self._by_id.setdefault(theorem.id.casefold(), theorem) != theorem:
                raise InputError(f"two theorems have the id {theorem.id}")

    def __iter__(self) -> Iterator[Theorem]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def __contains__(self, id: object) -> bool:
        return _folded(id) in self._by_id

    def __getitem__(self, id: object) -> Theorem:
        if id in self:
            return self._by_id[_folded(id)]
        ids = [theorem.id for theorem in self]
        same_item = [each for each in ids if each.casefold().endswith(f":{_folded(id)}")]
        meant = " or ".join(same_item) or nearest(str(id), ids)
        hint = f"Did you mean {meant}?" if meant else "An id looks like EEP05:thm9."
        raise InputError(f"there is no theorem {id!r}. {hint}")

    def __repr__(self) -> str:
        return "\n".join(f"{theorem.id}  {worded(theorem.title)}" for theorem in self)

    def source_keys(self, keys: str | Iterable[str]) -> frozenset[str]:
        """The keys as the catalogue spells them."""
        known = {theorem.source.key.casefold(): theorem.source.key for theorem in self}
        given = several(keys, str | Source, "a source such as 'EEP05'")
        wanted = [getattr(key, "key", key) for key in given]
        for key in wanted:
            if _folded(key) not in known:
                raise InputError(
                    f"there is no source {key!r}. {suggestion(str(key), known.values())}"
                )
        return frozenset(known[_folded(key)] for key in wanted)


def _folded(id: object) -> str:
    return (id.id if isinstance(id, Theorem) else str(id)).strip().casefold()
