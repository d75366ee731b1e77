"""One line of a derivation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy as sp

from symbound.theory.fact import Fact
from symbound.theory.prose import inline

if TYPE_CHECKING:
    from symbound.theory.theorem import Theorem


@dataclass(frozen=True)
class Step:
    """A ``fact`` that ``theorem`` concludes or that is given; or else a ``remark`` on the formula.

    ``depth`` is 0 for the algorithm itself, 1 for its base learner, and so on.
    """

    fact: Fact | None = None
    theorem: "Theorem | None" = None
    depth: int = 0
    remark: str = ""

    @property
    def heading(self) -> str:
        if self.theorem is not None:
            return self.theorem.citation
        return "Given" if self.fact is not None else "Then"

    def describe(self) -> str:
        """What the step establishes, leaving any inequality to ``statement``."""
        if self.fact is None:
            return self.remark
        clause = about_level(self.depth) + self.fact.describe_kind()
        if (
            self.theorem is not None
            and self.theorem.scales_a_base
            and self.fact.quantities["value"] != self.theorem.term
        ):
            # The base's m was the size of a bag, so show where each size went.
            return f"{clause}, which is {inline(self.theorem.term)} in terms of the base's"
        return f"{clause}, {self.remark}" if self.remark else clause

    @property
    def statement(self) -> sp.Basic | None:
        # Another fact's clause already says all that its statement would.
        shown = self.fact is not None and self.fact.bounded is None
        return self.fact.statement if self.fact and shown else None


def about_level(depth: int) -> str:
    """How a clause starts that is about an algorithm's base learner, or a deeper one."""
    return f"for the {'base of the ' * (depth - 1)}base learner, " if depth else ""
