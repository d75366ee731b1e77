"""The kinds of stability that theorems ask for, by the names that the papers give them.

Each function returns a Stability of the loss, with the notion and the perturbation filled in.
Keywords set any other tag, as in ``hypothesis(gamma(m), of="prediction")``.
"""

from typing import Any

import sympy as sp

from symbound.theory.description import Loss
from symbound.theory.facts.fact import Base
from symbound.theory.facts.stability import Stability
from symbound.theory.tags import ANY, SAME, Wildcard

# The ways to refit that ignore the removed point, so that each defines a leave-one-out error.
DETERMINISTIC_REFITS = ("retrained", "same_seed", "fresh_bags")
RANDOMISED_REFITS = ("same_seed", "fresh_bags")


def _kind(notion: str, perturbation: str, value: sp.Expr, tags: dict[str, Any]) -> Stability:
    return Stability(value, **{"notion": notion, "of": "loss", "perturbation": perturbation} | tags)


def hypothesis(value: sp.Expr, **tags: Any) -> Stability:
    """The mean change of the loss at a fresh point, when a training point is removed."""
    return _kind("hypothesis", "remove", value, tags)


def pointwise(value: sp.Expr, **tags: Any) -> Stability:
    """The mean change of the loss at a training point, when that point is replaced."""
    return _kind("pointwise", "replace", value, tags)


def uniform_remove(value: sp.Expr, **tags: Any) -> Stability:
    """The largest change of the loss when a training point is removed."""
    return _kind("uniform", "remove", value, tags)


def uniform_replace(value: sp.Expr, **tags: Any) -> Stability:
    """The largest change of the loss when a training point is replaced."""
    return _kind("uniform", "replace", value, tags)


def uniform_remove_any_refit(value: sp.Expr, **tags: Any) -> Stability:
    """Uniform stability under any refit, which is enough where no leave-one-out error appears."""
    return uniform_remove(value, refit=ANY, **tags)


def base_stability(
    value: sp.Expr, *, notion: tuple[str, ...], of: str, loss: Loss | Wildcard = SAME
) -> Base:
    """An ensemble's base learner has one of these notions of stability, for either perturbation."""
    return Base(
        Stability(
            value,
            notion=notion,
            of=of,
            loss=loss,
            perturbation=("remove", "replace"),
            seed="mean_absolute",
            index=("worst", "mean"),
        )
    )


def ensemble_stability(value: sp.Expr, *, of: str | Wildcard) -> Stability:
    """The ensemble has the kind of stability that met the premise ``base_stability``."""
    return Stability(value, notion=SAME, of=of, perturbation=SAME, seed="mean_absolute", index=SAME)
