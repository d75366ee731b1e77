"""A learner that is known only by a stability, which the user or a theorem supplies."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from symbound.arguments import read_flag
from symbound.errors import InputError
from symbound.losses import zero_one
from symbound.parsing.conversion import to_expression
from symbound.symbols import T, W, beta, m, rho, symbol
from symbound.theory.assumption import attributed, settle
from symbound.theory.call_checks import constructor
from symbound.theory.description import Algorithm, Loss, locked
from symbound.theory.facts.chains import Chain
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.properties import (
    Absent,
    Classifier,
    PredictionRange,
    SeedInfluence,
    Symmetric,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.carried_size import FULL_SIZE, at_any_size, require_any_size
from symbound.theory.formulas.carrying import is_proved, loss_needs, readings_like
from symbound.theory.formulas.cited_theorems import bound_within
from symbound.theory.formulas.formula import Formula, as_formula
from symbound.theory.formulas.resolution import fresh_name
from symbound.theory.prose import inline
from symbound.theory.tags import ANY, SAME, Index, Notion, Of, Perturbation, Refit, Seed, Status

__all__ = ["stable"]


@constructor
def stable(
    rate: Any,
    *,
    notion: str,
    of: str,
    perturbation: str,
    loss: Loss | None = None,
    seed: str | None = None,
    symmetric: bool = True,
    failure: Any = 0,
) -> Algorithm:
    """Any algorithm whose stability on m points is ``rate``. That is yours to vouch for.

    Parameters
    ----------
    rate : number, str, expression or Theorem
        The stability as a formula in m, the size of the sample that the algorithm is run on, such
        as "c/m". A theorem may be the rate. It must then conclude such a stability, and supplies
        ``seed`` and ``loss`` if you leave them out.
    notion : {"uniform", "hypothesis", "pointwise", "mean_square"}
        What ``rate`` bounds, in that order: the largest change over all samples and test points;
        the mean change at a fresh point; the mean change at the perturbed point; or the root mean
        square change, at the worst sample and test point.
    of : {"prediction", "loss"}
        What changes.
    perturbation : {"remove", "replace"}
        What happens to one training point.
    loss : Loss, optional
        The loss that is stable, which ``derive`` then takes if it is given none. By default the
        stability is in whichever loss is given to ``derive``.
    seed : {"deterministic", "mean_absolute", "mean"}, optional
        By default the algorithm is deterministic. For a randomised one, "mean_absolute" is the mean
        over the seed of the absolute change, and "mean" is the change of the mean.
    symmetric : bool, default True
        Whether the order of the training points, an empty slot included, leaves the law of the fit
        unchanged.
    failure : number, str or expression, default 0
        The probability of a sample at which a uniform stability may fail.

    Returns
    -------
    Algorithm
        A learner with this stability, whose predictions lie in an interval of width W. A randomised
        one has a seed of T independent parts, each of which moves the loss by at most rho. Those of
        these names that the loss or the theorem does not fix are yours to bind.

    References
    ----------
    EEP05:def1, EEP05:def3 and EEP05:def5; with a seed, EEP05:def7, EEP05:def10 and EEP05:def13;
    with a failure probability, PRMR02:def2.3.

    Examples
    --------
    >>> learner = sb.stable("c/m", notion="uniform", of="loss", perturbation="remove")
    >>> sb.derive(learner, M=1)["EEP05:thm6-emp"]
    2*c/m + (1 + 4*c)*sqrt(log(1/delta)/(2*m))
    """
    given, chance = as_formula(rate), to_expression(failure)
    require_any_size(given)
    full = fresh_name(FULL_SIZE, given.all_names)
    try:
        formula, why_no_bags = at_any_size(given, symbol(full)), ""
    except InputError as ambiguity:  # on the whole sample, both readings agree
        formula, why_no_bags = given, ambiguity.sentence
    if formula.status is Status.LOWER:
        raise InputError("a lower bound on a stability is no stability")
    if formula.status is Status.UNKNOWN:
        raise InputError("this formula is not a bound. To vouch for it yourself, give its .expr")
    if loss is not None and not isinstance(loss, Loss):
        raise InputError(f"loss must be a loss such as zero_one(), not {loss!r}")
    tags: dict[str, Any] = {
        "notion": Notion.read(notion, "notion"),
        "of": Of.read(of, "of"),
        "perturbation": Perturbation.read(perturbation, "perturbation"),
        **({} if seed is None else {"seed": Seed.read(seed, "seed")}),
        **({} if loss is None else {"loss": loss}),
    }
    if chance != 0 and tags["notion"] is not Notion.UNIFORM:
        raise InputError("only a uniform stability can have a failure probability")
    stability = Stability(formula.expr, failure=chance, provided=formula.assumptions, **tags)
    needs: tuple[Fact, ...] = ()
    if is_proved(formula):
        stability, needs = _as_proved(stability, formula, seed_is_given=seed is not None)
        loss = loss or (stability.loss if isinstance(stability.loss, Loss) else None)
        tags |= {} if stability.is_deterministic else {"seed": stability.seed}
        tags |= {} if loss is None else {"loss": loss}
    settle(attributed(stability.needs, "stable"), {})

    facts: list[Fact] = [stability, PredictionRange(W)]
    facts += [Symmetric()] if read_flag(symmetric, "symmetric") else []
    facts += [] if stability.is_deterministic else [SeedInfluence(T, rho)]
    classifies = loss == zero_one() and stability.of is Of.LOSS
    shown = tags | ({} if Symmetric() in facts else {"symmetric": False})
    shown |= {"failure": inline(chance)} if chance != 0 else {}
    shown |= {"loss": inline(loss)} if "loss" in shown else {}
    named = {"W"} if stability.is_deterministic else {"T", "W"}
    constants: dict[str, Any] = {
        n: x for n, x in bound_within(formula).items() if n in named and not x.is_infinite
    }
    constants |= ({"W": 2} if classifies else {}) | ({} if formula is given else {full: m})
    return Algorithm(
        "stable",
        [*facts, *([Classifier()] if classifies else [])],
        parameters=locked(**constants),
        options=(inline(formula.expr), *(f"{name}={value}" for name, value in shown.items())),
        absent=tuple(_what_does_not_follow(stability)),
        loss=loss,
        loss_needs=needs,
        why_no_bags=why_no_bags,
        approximate=formula.status is Status.APPROXIMATE,
    )


def _as_proved(
    claimed: Stability, formula: Formula, seed_is_given: bool
) -> tuple[Stability, tuple[Fact, ...]]:
    """Check a claimed stability against the theorems that ``formula`` comes from.

    Returns the strongest stability of the claimed kind that they prove, and the facts that they
    need of the loss.
    """
    wanted = replace(claimed, seed=claimed.seed if seed_is_given else ANY, index=ANY, refit=ANY)

    def weakness(chain: Chain) -> list[int]:
        kinds = {"seed": Seed, "index": Index, "refit": Refit}  # each lists its strongest first
        return [[None, *kind].index(chain.fact.tags[name]) for name, kind in kinds.items()]

    chain = min(readings_like(wanted, formula, "stable"), key=weakness)
    proved = chain.fact.tags
    stability = replace(
        claimed,
        seed=claimed.seed if seed_is_given else proved["seed"],
        index=proved["index"],
        refit=None if proved["refit"] is Refit.RETRAINED else proved["refit"],
        loss=claimed.loss if proved["loss"] is SAME else proved["loss"],
        provided=(*claimed.provided, *chain.assumptions),
    )
    return stability, tuple(loss_needs(chain)) if claimed.of is Of.LOSS else ()


def _what_does_not_follow(stability: Stability) -> Iterator[Absent]:
    """The stabilities that this one does not imply, each with the reason to show in a refusal."""
    anything: dict[str, Any] = {"notion": ANY, "of": ANY, "perturbation": ANY}
    if stability.of is Of.LOSS:
        reason = "A prediction can move while its loss does not"
        yield Absent(Stability(beta(m), **anything | {"of": "prediction"}), reason)
    if stability.perturbation is Perturbation.REPLACE:
        reason = "Replace-one stability says nothing of a fit on fewer points"
        yield Absent(Stability(beta(m), **anything | {"perturbation": "remove"}), reason)
    if stability.seed is Seed.MEAN:
        reason = "A stable mean over the seed (Definition 13 of EEP05) says nothing of one seed"
        yield Absent(
            Stability(beta(m), **anything | {"notion": ("hypothesis", "pointwise")}), reason
        )
