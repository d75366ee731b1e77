"""A fact is a frozen record of tags and quantities. With placeholders, it is also a premise."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar, Self

import sympy as sp
from sympy.core.function import AppliedUndef

from symbound.arguments import read_switch
from symbound.errors import InputError, suggestion
from symbound.expressions import substitute
from symbound.parsing.conversion import to_expression
from symbound.symbols import m
from symbound.theory.assumption import Assumption, to_assumptions
from symbound.theory.prose import Phrase, inline, listed
from symbound.theory.tags import ANY, SAME, Seed, Shape, Tag, Wildcard


def tag(kind: type[Tag] | None, default: Any = MISSING) -> Any:
    """Declare a keyword field that is a tag. Every other field of a fact is a quantity."""
    return field(default=default, kw_only=True, metadata={"tag": kind})


@dataclass(frozen=True)
class Fact:
    """Something known about an algorithm or a loss. In its quantities, m is the sample size.

    In a premise, a quantity that is a bare symbol or a stability such as ``beta(m)`` is a
    placeholder, and a tag may be a tuple of choices.

    A new kind of fact is a frozen dataclass with a ``wording``, in which each field may stand::

        @dataclass(frozen=True)
        class ShrunkenMean(Fact):
            weight: sp.Expr
            wording = "a mean that is shrunk to 0 with the weight {weight}"
    """

    # Conditions without which the fact is not claimed.
    provided: Any = field(default=(), kw_only=True, compare=False, repr=False)

    wording: ClassVar[str]
    finer_tags: ClassVar[frozenset[str]] = frozenset()  # those that its words put in brackets
    bounded: ClassVar[Phrase | None] = None  # what the fact's ``value`` is an upper bound on

    def __post_init__(self) -> None:
        quantities, tags = self._layout
        for name in quantities:
            self._set(name, to_expression(getattr(self, name)))
        for name, declared in tags.items():
            self._set(name, _read_tag(declared, getattr(self, name)))
        self._set("provided", to_assumptions(self.provided))

    @property
    def _layout(self) -> tuple[list[str], dict[str, Field[Any]]]:
        kind: Any = type(self)
        return _layout(kind)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    @cached_property
    def quantities(self) -> dict[str, sp.Expr]:
        return {name: getattr(self, name) for name in self._layout[0]}

    @cached_property
    def tags(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._layout[1]}

    @property
    def offered_tags(self) -> dict[str, Any]:
        """The tags that a later premise or a conclusion can inherit from this fact."""
        return self.tags

    @cached_property
    def instances(self) -> tuple[Self, ...]:
        """The facts that meet this premise and leave no choice of tags, those it names first."""
        choices = {
            name: _options(kind, self.tags[name])
            for name, declared in self._layout[1].items()
            if (kind := declared.metadata["tag"]) and self.tags[name] is not None
        }
        found = []
        for chosen in product(*choices.values()):
            with suppress(InputError):  # no fact has these tags together
                found.append(replace(self, **dict(zip(choices, chosen, strict=True))))
        return tuple(dict.fromkeys(found))

    @property
    def needs(self) -> tuple[Assumption, ...]:
        """What must hold of a fact that a user vouches for: no quantity is negative."""
        unsure = (value for value in self.quantities.values() if not value.is_nonnegative)
        return (*self.provided, *(Assumption(sp.Ge(value, 0, evaluate=False)) for value in unsure))

    @property
    def loss_shape(self) -> tuple[Shape, ...]:
        """What the fact says of the loss under study, if the algorithm descends that."""
        return ()

    def describe_kind(self) -> str:
        """The description, without a value that ``statement`` shows better."""
        return self.describe()

    def describe_briefly(self) -> str:
        """The kind, without its ``finer_tags``."""
        return self.describe_kind()

    def describe(self) -> str:
        """The fact as a clause."""
        words = {name: tag_words(value) for name, value in self.tags.items()}
        return self.wording.format(**words, **{n: inline(q) for n, q in self.quantities.items()})

    @property
    def statement(self) -> sp.Basic | None:
        """The fact as an inequality, if it is one."""
        return self.bounded and sp.Le(self.bounded, self.quantities["value"], evaluate=False)

    def substituted(self, values: Mapping[Any, Any], inherited: Mapping[str, Any] = {}) -> Self:
        """This fact with its symbols replaced, and its tags marked SAME filled in."""
        changes = {name: substitute(value, values) for name, value in self.quantities.items()}
        changes |= {name: inherited.get(name) for name, value in self.tags.items() if value is SAME}
        provided = tuple(each.substituted(values) for each in self.provided)
        return replace(self, provided=provided, **changes)

    def mapped(self, function: Callable[[sp.Expr], sp.Expr]) -> Self:
        """This fact with a function applied to each quantity."""
        return replace(self, **{name: function(value) for name, value in self.quantities.items()})

    def admits(self, name: str, value: Any) -> bool:
        """Whether a fact with this value of one tag could meet this premise."""
        return self.tags[name] is SAME or _accepts(self.tags[name], value)

    def mismatches(self, known: "Fact", inherited: Mapping[str, Any]) -> list[str]:
        """The fields in which a known fact of the same class falls short of this premise."""
        tags = [
            name
            for name, wanted in self.tags.items()
            if not _accepts(
                inherited.get(name, ANY) if wanted is SAME else wanted, known.tags[name]
            )
        ]
        return tags + [
            name
            for name, wanted in self.quantities.items()
            if not is_placeholder(wanted) and getattr(known, name) != wanted
        ]


@dataclass(frozen=True)
class Base:
    """A premise about an ensemble's base learner, rather than about the ensemble."""

    fact: Fact

    def describe(self) -> str:
        return f"for the base learner, {self.fact.describe()}"


Premise = Fact | Base


def pattern_of(premise: Premise) -> Fact:
    return premise.fact if isinstance(premise, Base) else premise


def as_stated(pattern: Fact) -> list[Fact]:
    """The instances that have the very tags it names. As a premise it admits stronger ones too."""
    named = {n: tag for n, tag in pattern.tags.items() if not isinstance(tag, Wildcard | tuple)}
    return [x for x in pattern.instances if all(x.tags[n] in (named[n], None) for n in named)]


def is_placeholder(quantity: sp.Expr) -> bool:
    return isinstance(quantity, AppliedUndef) or (quantity.is_Symbol and quantity != m)


def tag_words(value: Any) -> str:
    """A tag, or a premise's choice of tags, in words."""
    if isinstance(value, tuple):
        return listed(map(tag_words, value), "or")
    return value.value if isinstance(value, Wildcard) else str(value).replace("_", "-")


def _accepts(wanted: Any, actual: Any) -> bool:
    if wanted is ANY or wanted is None or actual is None:  # None: the tag does not apply
        return True
    choices = wanted if isinstance(wanted, tuple) else (wanted,)
    return any(actual.implies(c) if isinstance(actual, Tag) else actual == c for c in choices)


def _options(kind: type[Tag], wanted: Any) -> list[Tag]:
    named = [*kind] if isinstance(wanted, Wildcard) else wanted
    named = named if isinstance(named, list | tuple) else [named]
    stronger = (each for each in kind if any(map(each.implies, named)))
    options = list(dict.fromkeys([*named, *stronger]))
    # The weakest seed is first, so that no claim is about one model without need.
    return [each for each in reversed(Seed) if each in options] if kind is Seed else options


def _read_tag(declared: Field[Any], value: Any) -> Any:
    kind, name = declared.metadata["tag"], declared.name
    if value is None and declared.default is MISSING:
        raise InputError(f"{name} must be given. {suggestion('', kind)}")
    if value is None and not isinstance(declared.default, Wildcard):
        value = declared.default
    if isinstance(declared.default, bool):
        return read_switch(value, name)
    if kind is None or value is None or isinstance(value, kind | Wildcard):
        return value
    if isinstance(value, tuple | list):
        return tuple(kind.read(choice, name) for choice in value)
    return kind.read(value, name)


@cache
def _layout(kind: Any) -> tuple[list[str], dict[str, Field[Any]]]:
    """The names of a fact class's quantities, and the fields of its tags."""
    tags = {each.name: each for each in fields(kind) if "tag" in each.metadata}
    return [each.name for each in fields(kind) if each.compare and each.name not in tags], tags
