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
from symbound.parsing.own_symbols import as_the_users
from symbound.symbols import gamma as base_stability, m as size, symbol
from symbound.theory.description import Algorithm, Loss
from symbound.theory.formulas.formula import Formula, from_origin
from symbound.theory.formulas.given_bindings import At
from symbound.theory.search.assembly import assemble
from symbound.theory.search.derivation import Derivation
from symbound.theory.search.theorem import Catalogue, Theorem
from symbound.theory.tags import Status

catalogue = Catalogue(literature.THEOREMS)


def theorem(id: str) -> Theorem:
    """The catalogue's entry with this id, such as "EEP05:thm9", in any letter case.

    Parameters
    ----------
    id : str
        A source's key, a colon and the entry's name. ``symbound list`` prints them all.

    Returns
    -------
    Theorem
        The statement with its premises. It is also the formula for its bounding term.

    Examples
    --------
    >>> sb.theorem("EEP05:thm2")
    EEP05:thm2: R_gen - R_loo <= sqrt((M^2 + 6*M*m*beta(m))/(2*m*delta))
    >>> sb.theorem("EEP05:thm2").evaluate(beta="1/m", M=1, m=7000, delta=0.05)
    0.1
    """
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

    Parameters
    ----------
    algorithm : Algorithm or str
        The learner, such as ``sb.knn(k=3)``, or the same as text: ``"knn(k=3)"``.
    loss : Loss or str, optional
        The loss in which the risk and the observed error are measured. By default it is the
        algorithm's own, or ``lipschitz()`` if it has none.
    sources : str or iterable of str, optional
        Keep to the theorems of these sources, such as "EEP05", with the conversions between them
        and the algorithm's own facts. By default all are used.
    theorems : Theorem or iterable of Theorem, optional
        Your own theorems, which are added to the catalogue's and taken on trust. By default there
        are none.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    **bindings : number, str, expression or Formula
        Values for names in the bounds, such as ``M=1`` or ``delta=0.05``. The rest stay symbolic.

    Returns
    -------
    Derivation
        The upper bounds on the gap, which is the risk minus an observed error. Index it by theorem
        id for one bound, and see ``rejected`` for the theorems that give none.

    Examples
    --------
    >>> found = sb.derive(sb.knn(k=3), delta=0.05)
    >>> found["EEP05:thm2"]
    sqrt(190/m)  [if m > 3]
    >>> found.best(error="loo", m=10_000).id
    'symbound:tail-mean-loo'
    >>> "EEP05:thm6-emp" in found.rejected
    True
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

    d is the number of distinct points in m draws, or ``draws`` draws, from m. The sum gives the
    stability of bagging from that of its base learner.

    Parameters
    ----------
    gamma : number, str, expression or callable
        The base learner's stability, as a formula in m, which here is the size of the base's own
        sample. A Python function of that size will do too, given numbers for ``m`` and ``draws``,
        but only approximately.
    m : int, str or expression, optional
        The number of training points. Symbolic by default.
    draws : int, str or expression, optional
        The number of draws with replacement for one bag, by default m.

    Returns
    -------
    Formula
        The sum: exact for a formula, and approximate for a Python function.

    References
    ----------
    EEP05:prop4.1 and EEP05:prop4.3; symbound:draws for other numbers of draws.

    Examples
    --------
    >>> sb.bagging_sum("c/m")
    c/m
    >>> round(sb.bagging_sum("1/sqrt(m)").evaluate(m=1000), 6)
    0.025145
    """
    if callable(gamma) and not isinstance(gamma, sp.Basic | sp.FunctionClass):
        return _sum_of_function(gamma, m, draws)
    index = sp.Dummy("j", integer=True, positive=True)
    total = BaggingSum(
        base_stability(index), index, size, size if draws is None else symbol("draws")
    )
    given = {name: value for name, value in {"m": m, "draws": draws}.items() if value is not None}
    return from_origin(total, "the bagging sum").under(
        {name: as_the_users(x) for name, x in {**given, "gamma": gamma}.items()}
    )


def _sum_of_function(gamma: Any, m: Any, draws: Any) -> Formula:
    from symbound.bootstrap.law.distribution import occupancy
    from symbound.bootstrap.sums.sum_floats import sum_of_callable

    law = occupancy(size if m is None else m, draws)
    if not (sp.S(law.m).is_Integer and sp.S(law.draws).is_Integer):
        raise InputError("the sum of a Python function needs a number for m; a formula needs none")
    return Formula(sum_of_callable(gamma, int(law.m), int(law.draws)), Status.APPROXIMATE)
