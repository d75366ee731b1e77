"""Algorithms and losses are descriptions: named parameters, and the facts that they supply."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import sympy as sp

from symbound.arguments import require, several
from symbound.errors import InputError
from symbound.expressions import names_in, substitute
from symbound.printing.text import to_text
from symbound.symbols import delta, domain_of, symbol
from symbound.theory.assumption import Assumption, attributed, settle, to_assumptions
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import Absent, BoundedLoss, Lipschitz, Ramp
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.formula import read_values
from symbound.theory.formulas.resolution import floored, fresh_name, resolve
from symbound.theory.formulas.size_letters import mistaken_stability, size_letter_of
from symbound.theory.prose import plain
from symbound.theory.tags import Shape


class Parameter(NamedTuple):
    """A constructor's argument. Facts speak of ``symbol``, and ``value`` is bound last."""

    keyword: str
    symbol: sp.Symbol
    value: sp.Expr | None
    locked: bool = False  # it follows from the description, as M = 1 does for the 0-1 loss

    def __str__(self) -> str:
        shown = self.symbol if self.value is None else self.value
        return f"{self.keyword}={'inf' if shown is sp.oo else to_text(shown)}"


def parameters(**given: Any) -> tuple[Parameter, ...]:
    """Parameters named after their keywords. Those given as None stay symbolic."""
    values = read_values({name: value for name, value in given.items() if value is not None})
    for name, value in values.items():
        if not isinstance(value, sp.Expr):
            raise InputError(f"{name}: give a number or an expression here, and a Formula to subs")
        if value.is_infinite:
            raise InputError(f"`{name}` must be a finite number here")
    own = {name: value for name, value in values.items() if value != symbol(name)}
    return tuple(Parameter(name, symbol(name), own.get(name)) for name in given)


def locked(**values: Any) -> tuple[Parameter, ...]:
    """Constants that follow from a description, so that no binding may change them."""
    return tuple(each._replace(locked=True) for each in parameters(**values))


@dataclass(frozen=True, repr=False)
class Description:
    name: str
    facts: Sequence[Fact] = ()
    assumptions: tuple[Assumption, ...] = field(default=(), kw_only=True)
    parameters: tuple[Parameter, ...] = field(default=(), kw_only=True)
    options: tuple[str, ...] = field(default=(), kw_only=True)  # other arguments, as sentences
    absent: tuple[Absent, ...] = field(default=(), kw_only=True)
    # The kinds of fact that rest on the user's word, rather than on what the method is.
    vouched: tuple[type[Fact], ...] = field(default=(Fact,), kw_only=True)

    def __post_init__(self) -> None:
        facts = several(self.facts, Fact, f"{self.name}: a fact such as Stability(...)")
        object.__setattr__(self, "facts", facts)
        for fact in facts:
            if any(isinstance(value, tuple) for value in fact.tags.values()):
                raise InputError(f"{self.name}: only a premise may leave a choice of tags")
            if any(delta in value.free_symbols for value in fact.quantities.values()):
                raise InputError(f"{self.name}: `delta` is the confidence level; use another name")
            if isinstance(fact, Stability) and (letter := size_letter_of(fact.value)):
                raise mistaken_stability(letter, fact.value, self.name)
        assumptions = attributed(to_assumptions(self.assumptions), self.name)
        object.__setattr__(self, "assumptions", assumptions)
        for parameter in self.parameters:
            value = parameter.value
            if value is not None and value.is_number and value is not sp.oo:
                settle(self._domain(parameter), {parameter.symbol: value})

    def _domain(self, parameter: Parameter) -> tuple[Assumption, ...]:
        conditions = domain_of(parameter.keyword).conditions(parameter.symbol)
        return attributed(map(Assumption, conditions), self.name)

    def has(self, kind: type[Fact]) -> bool:
        return any(isinstance(fact, kind) for fact in self.facts)

    @property
    def settled_facts(self) -> list[Fact]:
        """The facts, with the values that the parameters have."""
        given = {p.symbol.name: p.value for p in self.parameters if p.value is not None}
        return [fact.substituted(resolve(given, ()), fact.tags) for fact in self.facts]

    @property
    def own_names(self) -> frozenset[str]:
        quantities = [q for fact in self.facts for q in fact.quantities.values()]
        quantities += [x for p in self.parameters for x in (p.symbol, p.value) if x is not None]
        return frozenset().union(*map(names_in, quantities))

    def renamed(self, parameter: Parameter, taken: Iterable[str]) -> Self:
        """This description with a fresh symbol for a parameter that has a value."""
        assert parameter.value is not None
        new = symbol(fresh_name(parameter.keyword, {parameter.keyword, *taken}))
        value = (
            floored(parameter.value) if domain_of(parameter.keyword).integer else parameter.value
        )
        moved = parameter._replace(symbol=new, value=value)
        if value.is_Symbol and value.name not in ("m", parameter.keyword):
            moved = parameter._replace(symbol=value, value=None)
        change = {parameter.symbol: moved.symbol}
        renamed = self._substituted(change)
        kept = [moved if p.keyword == moved.keyword else p for p in renamed.parameters]
        return replace(
            renamed, parameters=tuple(kept), assumptions=renamed.assumptions + self._domain(moved)
        )

    def under(self, bindings: Mapping[str, sp.Expr]) -> Self:
        """The description with its parameters as these bindings have them."""
        now = tuple(
            p if p.locked else p._replace(value=bindings.get(p.symbol.name))
            for p in self.parameters
        )
        return self if now == self.parameters else replace(self, parameters=now)

    def _substituted(self, change: Mapping[Any, Any]) -> Self:
        facts = tuple(fact.substituted(change, fact.tags) for fact in self.facts)
        assumptions = tuple(each.substituted(change) for each in self.assumptions)
        given = tuple(
            p if p.value is None else p._replace(value=substitute(p.value, change))
            for p in self.parameters
        )
        return replace(self, facts=facts, assumptions=assumptions, parameters=given)

    def _arguments(self) -> list[str]:
        shown = [
            p
            for p in self.parameters
            if not p.locked and (p.value is not None or p.symbol.name != p.keyword)
        ]
        options = list(map(plain, self.options))
        positional = [option for option in options if "=" not in option.split("(")[0]]
        return [*positional, *map(str, shown), *(o for o in options if o not in positional)]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self._arguments())})"

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, repr=False, eq=False)
class Loss(Description):
    """A loss function, as far as the theorems need to know it."""

    span: sp.Expr | None = field(default=None, kw_only=True)  # the most |prediction - label| may be
    signed: bool = field(default=False, kw_only=True)  # its constants need |label| <= 1
    lacks: tuple[Shape, ...] = field(default=(), kw_only=True)

    def misfit(self, facts: Iterable[Fact]) -> str | None:
        """What these facts need the loss to be, and it is not."""
        words = {Lipschitz: "Lipschitz", BoundedLoss: "bounded", Ramp: "a ramp"}
        for fact in facts:
            kind = Lipschitz if fact.loss_shape else type(fact)
            if kind in words and fact.tags.get("of") != "prediction" and not self.has(kind):
                return words[kind]
            if lacking := [each for each in fact.loss_shape if each in self.lacks]:
                return lacking[0].replace("_", " ")
        return None

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        # Constants follow from the rest, and the loss is the same whatever they are called.
        chosen = tuple(each for each in self.parameters if not each.locked)
        facts = self.facts if chosen == self.parameters else ()
        return self.name, facts, chosen, self.options, self.assumptions

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def _substituted(self, change: Mapping[Any, Any]) -> Self:
        span = None if self.span is None else substitute(self.span, change)
        return replace(super()._substituted(change), span=span)


class BagSizes(NamedTuple):
    """The sizes at which an ensemble trains its base: one size, or every size up to it."""

    largest: sp.Expr
    every: bool = False


@dataclass(frozen=True, repr=False)
class Algorithm(Description):
    """A learning algorithm, as the facts that are known about it.

    ``loss`` is the loss that ``derive`` takes if it is given none.
    """

    loss: Loss | None = field(default=None, kw_only=True)
    base: "Algorithm | None" = field(default=None, kw_only=True)
    bag_sizes: BagSizes | None = field(default=None, kw_only=True)
    # What the theorems behind a stated stability take for granted about the loss under study.
    loss_needs: tuple[Fact, ...] = field(default=(), kw_only=True)
    largest_label: sp.Expr | None = field(default=None, kw_only=True)
    needs_at_most_m: bool = field(default=False, kw_only=True)  # its constants fail on more points
    why_no_bags: str = field(default="", kw_only=True)  # its facts are for the whole sample only
    approximate: bool = field(default=False, kw_only=True)  # some fact is an estimate

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.loss, Loss | None, f"{self.name}: a loss such as zero_one()")

    def under(self, bindings: Mapping[str, sp.Expr]) -> Self:
        described = super().under(bindings)
        return (
            described if self.base is None else replace(described, base=self.base.under(bindings))
        )

    @property
    def about_the_loss(self) -> tuple[Fact, ...]:
        """The facts that the loss under study must bear out."""
        return (*self.loss_needs, *(fact for fact in self.facts if fact.loss_shape))

    def levels(self) -> Iterator["Algorithm"]:
        """This algorithm, its base, the base of that, and so on."""
        yield self
        if self.base is not None:
            yield from self.base.levels()

    def for_base(self, assumptions: Iterable[Assumption]) -> tuple[Assumption, ...]:
        """The base learner's assumptions, at the sizes where this ensemble trains it."""
        assert self.bag_sizes is not None
        return tuple(each.at_sizes(*self.bag_sizes) for each in assumptions)

    @property
    def all_assumptions(self) -> tuple[Assumption, ...]:
        below = () if self.base is None else self.for_base(self.base.all_assumptions)
        return (*self.assumptions, *below)

    def _substituted(self, change: Mapping[Any, Any]) -> Self:
        sizes = self.bag_sizes
        if sizes is not None:
            sizes = sizes._replace(largest=substitute(sizes.largest, change))
        base = None if self.base is None else self.base._substituted(change)
        label = self.largest_label and substitute(self.largest_label, change)
        described = super()._substituted(change)
        return replace(described, bag_sizes=sizes, base=base, largest_label=label)

    def _arguments(self) -> list[str]:
        return ([str(self.base)] if self.base else []) + super()._arguments()


def names_of(algorithm: Algorithm, loss: Loss) -> frozenset[str]:
    """The names that any bound for this algorithm and loss may be given."""
    return loss.own_names.union({"m", "delta"}, *(each.own_names for each in algorithm.levels()))


def kept_apart(outer: Any, inner: Algorithm) -> tuple[Any, Algorithm]:
    """An ensemble or a loss, and the algorithm within it, renamed to share no parameter."""
    for keyword in [each.keyword for each in outer.parameters]:
        mine = next(each for each in outer.parameters if each.keyword == keyword)
        taken = outer.own_names.union(*(level.own_names for level in inner.levels()))
        theirs = [
            p for level in inner.levels() for p in level.parameters if p.symbol == mine.symbol
        ]
        if not theirs and isinstance(outer, Algorithm) and _in_a_rate(mine.symbol, inner):
            raise InputError(
                f"`{mine.symbol}` is {outer.name}'s parameter, but it is also in the base "
                "learner's stability. There, write `m` for the size of a bag, and a new name for "
                "anything else"
            )
        if not theirs or (mine.value is None and mine.symbol.name != keyword):
            continue
        if theirs[0].value is not None:
            inner = _renamed_within(inner, theirs[0], taken)
        elif mine.value is not None:
            outer = outer.renamed(mine, taken)
        else:
            raise InputError(
                f"{outer.name} and {inner.name} both leave {keyword} unnamed, which would make two "
                f'quantities one. Name one of them, as in {keyword}="{keyword}1"'
            )
    return outer, inner


def _in_a_rate(name: sp.Symbol, algorithm: Algorithm) -> bool:
    facts = (fact for level in algorithm.levels() for fact in level.facts)
    return any(isinstance(fact, Stability) and name in fact.value.free_symbols for fact in facts)


def _renamed_within(algorithm: Algorithm, parameter: Parameter, taken: Iterable[str]) -> Algorithm:
    if any(each is parameter for each in algorithm.parameters):
        return algorithm.renamed(parameter, taken)
    assert algorithm.base is not None
    return replace(algorithm, base=_renamed_within(algorithm.base, parameter, taken))
