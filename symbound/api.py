"""Where the layers meet: the default catalogue, ``derive`` and ``bagging_sum``."""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from symbound import literature
from symbound.algorithms.constructors import to_algorithm, to_loss
from symbound.arguments import several
from symbound.errors import InputError
from symbound.expressions import BaggingSum
from symbound.losses import lipschitz
from symbound.symbols import gamma as base_stability, m as size, symbol
from symbound.theory.description import Algorithm, Loss
from symbound.theory.formulas.formula import At, Formula, from_origin
from symbound.theory.search.assembly import assemble
from symbound.theory.search.derivation import Derivation
from symbound.theory.search.theorem import Catalogue, Theorem
from symbound.theory.tags import Status

catalogue = Catalogue(literature.THEOREMS)


def theorem(id: str) -> Theorem:
    """The catalogue's entry with this id, such as "EEP05:thm9", in any letter case."""
    return catalogue[id]


def derive(
    algorithm: Algorithm | str,
    loss: Loss | str | None = None,
    *,
    sources: str | Iterable[str] | None = None,
    theorems: Theorem | Iterable[Theorem] = (),
    at: At = None,
    **bindings: Any,
) -> Derivation:
    """Every bound that the theorems give for an algorithm, and why each other theorem gives none.

    ``sources`` keeps to the theorems of those sources, with the conversions between them and the
    algorithm's own facts. ``theorems`` adds your own.
    """
    described = to_algorithm(algorithm)
    chosen = (described.loss or lipschitz()) if loss is None else to_loss(loss)
    extra = several(theorems, Theorem, "a Theorem")
    known = Catalogue([*catalogue, *extra]) if extra else catalogue
    keys = None if sources is None else known.source_keys(sources)
    usable = [t for t in known if keys is None or t.auxiliary or t.source.key in keys or t in extra]
    return assemble(described, chosen, known, usable, natural=loss is None).subs(at, **bindings)


def bagging_sum(gamma: Any, m: Any = None, draws: Any = None) -> Formula:
    """The sum over k of ``k*gamma(k)*P[d = k]/m``, in closed form where there is one.

    d is the number of distinct points in m draws, or ``draws`` draws, from m. Write ``gamma`` as a
    formula in m. A Python function will do too, given a number for m, but only approximately.
    """
    if callable(gamma) and not isinstance(gamma, sp.Basic | sp.FunctionClass):
        return _sum_of_function(gamma, m, draws)
    index = sp.Dummy("j", integer=True, positive=True)
    total = BaggingSum(
        base_stability(index), index, size, size if draws is None else symbol("draws")
    )
    given = {name: value for name, value in {"m": m, "draws": draws}.items() if value is not None}
    return from_origin(total, "the bagging sum").subs(given, gamma=gamma)


def _sum_of_function(gamma: Any, m: Any, draws: Any) -> Formula:
    from symbound.bootstrap.law.distribution import occupancy
    from symbound.bootstrap.sums.sum_floats import sum_of_callable

    law = occupancy(size if m is None else m, draws)
    if not (sp.S(law.m).is_Integer and sp.S(law.draws).is_Integer):
        raise InputError("the sum of a Python function needs a number for m; a formula needs none")
    return Formula(sum_of_callable(gamma, int(law.m), int(law.draws)), Status.APPROXIMATE)
