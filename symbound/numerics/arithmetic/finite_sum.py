"""A finite sum, added term by term in whichever arithmetic is running."""

from collections.abc import Iterable

import sympy as sp

from symbound.errors import LimitError
from symbound.expressions import BaggingSum
from symbound.numerics.program import Program

MAX_TERMS = 100_000


def most_terms(term: Program, budget: int = MAX_TERMS) -> int:
    """Sums inside one another share the budget equally."""
    return int(sp.integer_nthroot(budget, 1 + _depth(term.expr))[0])


def _depth(expr: sp.Basic) -> int:
    own = len(expr.limits) if isinstance(expr, sp.Sum) else int(isinstance(expr, BaggingSum))
    return own + max(map(_depth, expr.args), default=0)


def indices(term: Program, first: int, last: int) -> Iterable[int] | None:
    """None if the limits run backwards, where SymPy's sum is negative and a paper's is empty."""
    if last - first >= (most := most_terms(term)):
        raise LimitError(
            f"a sum is added term by term, and this one has more than {most:,} terms. "
            "Write a closed form, or a bound on it"
        )
    return range(first, last + 1) if last >= first - 1 else None
