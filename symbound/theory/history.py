"""How a formula came to be: its steps, its general form, and the bindings made since."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound.theory.bindings import integer_names, reachable, setting
from symbound.theory.prose import inline, listed
from symbound.theory.step import Step

if TYPE_CHECKING:
    from symbound.theory.formula import Formula
    from symbound.theory.theorem import Theorem


@dataclass(frozen=True, eq=False)
class History:
    """Substitution always starts again from ``general``, so the order of bindings is immaterial."""

    steps: tuple[Step, ...] = ()
    origin: str = ""  # whom to name when a value is outside its domain
    names: frozenset[str] = frozenset()
    general: "Formula | None" = None
    bindings: Mapping[str, Any] = field(default_factory=dict)  # expressions or formulas, as given
    values: Mapping[Any, Any] = field(default_factory=dict)  # the substitution that they resolve to
    locked: frozenset[str] = frozenset()  # bindings that cannot be changed, such as M = 1 for 0-1
    constants: frozenset[str] = frozenset()  # those of them that the user never wrote
    tidy: bool = False  # whether to simplify again after each substitution
    entry: "Theorem | None" = None  # the theorem that this is the formula of, used alone
    carried: dict[str, "Formula"] = field(default_factory=dict)  # formulas bound to names

    @property
    def expressions(self) -> dict[str, sp.Expr]:
        return expressions_of(self.bindings)

    @property
    def given(self) -> list[Step]:
        """The facts of an algorithm and a loss, from which a derived bound starts."""
        return [step for step in self.steps if step.fact and not step.theorem]

    def all_steps(self) -> tuple[Step, ...]:
        """The steps, and last the bindings that reach the expression."""
        if self.general is None:
            return self.steps
        given = self.expressions
        integers = integer_names(self.general.assumptions, given)
        used = reachable(self.general.free_names, given)
        settings = [
            inline(setting(name, value, name in integers))
            for name, value in given.items()
            if name in used
        ]
        return (*self.steps, Step(remark=f"set {listed(settings)}")) if settings else self.steps

    def sealed(self, names: frozenset[str], remark: str) -> "History":
        """The history of a rewritten formula, which is its own general form."""
        steps = (*self.all_steps(), *([Step(remark=remark)] if remark else []))
        locked = frozenset(self.bindings)
        return replace(
            self, steps=steps, names=names, general=None, bindings=self.expressions, locked=locked
        )


def expressions_of(bindings: Mapping[str, Any]) -> dict[str, sp.Expr]:
    return {
        name: value if isinstance(value, sp.Basic) else value.expr
        for name, value in bindings.items()
    }
