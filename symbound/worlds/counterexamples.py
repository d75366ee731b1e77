"""False statements, each with a world that refutes it.

Each is a variant of a catalogue entry: its printed form, where there is an erratum, or else a
weaker premise or a smaller constant that might tempt a reader. In one world, from ``witnesses``,
the variant must fail, while the entry itself holds or does not apply.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import sympy as sp

from symbound.literature import THEOREMS
from symbound.literature.citing import OCR_ONLY
from symbound.literature.methods import Regularised, WeightedBlocks
from symbound.literature.patterns import hypothesis, pointwise, uniform_remove, uniform_replace
from symbound.losses import zero_one
from symbound.printing.decimals import ROUGH_SHARE
from symbound.symbols import B, M, T, alpha, beta, epsilon, gamma, k, m, p, rho
from symbound.theory.facts.claims import Inequality
from symbound.theory.facts.fact import Base, Fact, pattern_of
from symbound.theory.facts.properties import BoundedLoss, Classifier, Lipschitz
from symbound.theory.facts.stability import Stability
from symbound.theory.search.theorem import Catalogue, Theorem
from symbound.worlds import witnesses
from symbound.worlds.comparisons import comparisons, in_words
from symbound.worlds.ensembles import draws, subsamples
from symbound.worlds.named_quantities import SECOND_REMOVAL
from symbound.worlds.results import FAILS, HOLDS, REFUSES, SURVIVES, ErratumResult
from symbound.worlds.world import World

_CATALOGUE = Catalogue(THEOREMS)


@dataclass(frozen=True)
class Admissible(Regularised):
    """Regularisation of a Lipschitz loss that need not be convex."""


@dataclass(frozen=True)
class FittedWeights(WeightedBlocks):
    """Weighted blocks whose weights may depend on the sample."""


@dataclass(frozen=True, eq=False)
class Counterexample:
    """In ``world``, the ``false`` form of statement ``id`` fails and the ``true`` one does not."""

    key: str
    id: str
    false: Theorem
    true: Theorem
    world: Callable[[], World]


class _Variant(Theorem):
    def _validate(self) -> None:
        """A variant may be false on purpose, so its declaration is not checked."""


def variant(theorem: Theorem, change: Callable[[Fact], Any] = lambda f: f, **parts: Any) -> Theorem:
    """The theorem with other parts. ``change`` gives a new fact for each premise, or None."""
    premises = [
        Base(new) if isinstance(premise, Base) else new
        for premise in parts.pop("premises", theorem.premises)
        if (new := change(pattern_of(premise))) is not None
    ]
    kept: dict[str, Any] = {"conclusion": theorem.conclusion, "conditions": theorem.conditions}
    return _Variant(theorem.id, premises=premises, **kept | parts)


def retagged(theorem: Theorem, **tags: Any) -> Theorem:
    """The theorem with other tags on the stabilities that it asks for."""
    return variant(theorem, lambda f: replace(f, **tags) if isinstance(f, Stability) else f)


def concluding(theorem: Theorem, **changes: Any) -> Theorem:
    """The theorem with another value, or other tags, in its conclusion."""
    return variant(theorem, conclusion=replace(theorem.conclusion, **changes))


def check_errata(theorems: Iterable[Theorem] | None = None) -> list[ErratumResult]:
    """Run the counterexamples, or those that concern these theorems of the catalogue.

    A theorem that shares an erratum, and has no counterexample of its own, gets the others'.
    """
    examples = counterexamples()
    if theorems is not None:
        entries = [each for each in theorems if each in THEOREMS]
        own = [example for example in examples if any(example.id == each.id for each in entries)]
        shared = {e.key for each in entries for e in each.errata} - {each.key for each in own}
        examples = [example for example in examples if example in own or example.key in shared]
    return [_run(example) for example in examples]


@cache
def counterexamples() -> list[Counterexample]:
    return [
        *_misprinted_formulas(),
        *_misprinted_premises(),
        *_tempting_formulas(),
        *_tempting_shortcuts(),
    ]


@cache
def _run(example: Counterexample) -> ErratumResult:
    world = example.world()
    failure = next((each for each in comparisons(example.false, world) if each.fails), None)
    verdicts = [each.fails for each in comparisons(example.true, world)]
    entry = FAILS if any(verdicts) else HOLDS if verdicts else REFUSES
    ocr_only = any(each.consulted == OCR_ONLY for each in _having(example.key))
    if failure is None:
        return ErratumResult(example.key, example.id, SURVIVES, entry, None, ocr_only)
    words = f"{in_words(failure)} {OCR_ONLY}" if ocr_only else in_words(failure)
    return ErratumResult(example.key, example.id, FAILS, entry, words, ocr_only)


def _example(
    key: str, id: str, world: Callable[[], World], falsify: Callable[[Theorem], Theorem],
    true: Theorem | None = None,
) -> Counterexample:  # fmt: skip
    true = true or _CATALOGUE[id]
    return Counterexample(key, id, falsify(true), true, world)


def _having(key: str) -> list[Theorem]:
    return [each for each in THEOREMS if any(erratum.key == key for erratum in each.errata)]


def _misprinted_formulas() -> Iterator[Counterexample]:
    def printed(key: str, id: str, world: Callable[[], World], **rest: Any) -> Counterexample:
        def falsify(true: Theorem) -> Theorem:
            (value,) = (each.printed_expr for each in true.errata if each.key == key)
            return concluding(true, value=value, **rest)

        return _example(key, id, world, falsify)

    offset = epsilon + 2 * M * beta(m)
    yield printed("two-sides-one-tail", "PRMR02:thm2.1", witnesses.fair_bit, threshold=offset)
    yield printed("half-of-replacement", "PRMR02:thm2.3", witnesses.constant_kernel)
    yield printed("condition-number", "PRMR02:remark2", witnesses.constant_kernel)

    def with_the_loss_bound(step: Theorem) -> Theorem:
        bounded = variant(step, premises=[*step.premises, BoundedLoss(M)])
        return concluding(bounded, value=B * M / T)

    # A bootstrap large enough to refute the bound cannot be enumerated, so there the step fails.
    key, step = "loss-bound-for-range", _CATALOGUE["symbound:member-influence"]
    for each in _having(key):
        if each.id in witnesses.RARE_MEMBERS:
            yield printed(key, each.id, witnesses.RARE_MEMBERS[each.id])
        else:
            yield _example(key, each.id, witnesses.ten_voters, with_the_loss_bound, step)


def _misprinted_premises() -> Iterator[Counterexample]:
    doubling = _CATALOGUE["symbound:to-replace"]
    yield _example(
        "uniform-is-not-pointwise", "EEP05:def5", witnesses.seesaw,
        lambda true: variant(true, conclusion=pointwise(beta(m))),
        variant(doubling, premises=[uniform_remove(beta(m))], conclusion=pointwise(doubling.term)),
    )  # fmt: skip

    def in_the_loss(true: Theorem) -> Theorem:
        return retagged(true, of="loss", loss=witnesses.SIZE_OF_PREDICTION.description)

    # The propositions mean the distance between predictions, so for them it is only a misreading.
    for id, world in witnesses.SIGN_FLIPPERS.items():
        key = "base-stable-in-loss" if _CATALOGUE[id].bounds_the_gap else "loss-to-prediction"
        yield _example(key, id, world, in_the_loss)

    def for_the_majority(true: Theorem) -> Theorem:
        def change(fact: Fact) -> Fact | None:
            if isinstance(fact, Stability):
                return replace(fact, of="loss", loss=zero_one())
            return None if isinstance(fact, Lipschitz) else fact

        conclusion = true.conclusion.substituted({B: sp.Integer(2)})
        premises = [*true.premises, Base(Classifier())]
        return variant(true, change, premises=premises, conclusion=conclusion)

    yield _example("majority-vote", "EEP05:thm16-loo", witnesses.contrarians, for_the_majority)
    for id, bags in [
        ("EEP05:thm16-emp", subsamples(1)),
        ("EEP05:thm16-loo-bagging", draws()),
        ("EEP05:thm16-emp-bagging", draws()),
    ]:
        yield _example("majority-vote", id, partial(witnesses.waverers, bags), for_the_majority)

    def widened(kind: type[Any]) -> Callable[[Theorem], Theorem]:
        def change(fact: Fact) -> Fact:
            return kind(**fact.quantities, **fact.tags) if type(fact) in kind.__bases__ else fact

        return lambda true: variant(true, change)

    yield _example(
        "convexity-omitted", "PRMR02:thm2.3",
        lambda: witnesses.capped_loss(Admissible), widened(Admissible),
    )  # fmt: skip
    yield _example(
        "fitted-weights", "PRMR02:weighted",
        lambda: witnesses.fitted_weight(FittedWeights), widened(FittedWeights),
    )  # fmt: skip


def _tempting_formulas() -> Iterator[Counterexample]:
    """Formulas that no paper claims as bounds, and that are none."""

    def under_the_root(true: Theorem) -> Theorem:
        return concluding(true, value=true.term.xreplace({rho: sp.sqrt(rho)}))

    for id, world in [
        ("EEP05:thm15-emp", witnesses.flipped_memoriser),
        ("EEP05:thm15-loo", witnesses.random_size_parity),
        ("EEP05:thm15-loo-simple", witnesses.random_size_parity),
    ]:
        yield _example("root-of-rho", id, world, under_the_root)

    key, share = "estimate-as-bound", ROUGH_SHARE
    roughly = partial(concluding, value=B * share * gamma(share * m))
    for id in ("EEP05:prop4.1", "EEP05:prop4.3"):
        yield _example(key, id, witnesses.bagged_size, roughly)
    roughly = partial(concluding, value=B * share * _CATALOGUE["EEP05:ex2"].term)
    yield _example(key, "EEP05:ex6", witnesses.bagged_regularisation, roughly)

    unrounded = partial(concluding, value=alpha(p) * p / m)
    yield _example("fraction-of-a-block", "PRMR02:thm3.1", witnesses.one_block, unrounded)


def _tempting_shortcuts() -> Iterator[Counterexample]:
    """Weaker premises that no paper claims to be enough, and conversions that do not exist."""

    def asking(**tags: Any) -> Callable[[Theorem], Theorem]:
        return lambda true: retagged(true, **tags)

    def claiming(conclusion: Fact, *premises: Fact) -> Callable[[Theorem], Theorem]:
        return lambda true: variant(true, premises=premises or true.premises, conclusion=conclusion)

    by_replacement = asking(perturbation="replace")
    yield _example("replace-for-remove", "EEP05:thm2", witnesses.size_parity, by_replacement)
    by_removal, fickle = asking(perturbation="remove"), witnesses.fickle_memoriser
    key = "remove-for-replace"
    yield _example(key, "EEP05:def10", fickle, by_removal, _CATALOGUE["EEP05:lemma11"])
    yield _example(key, "EEP05:lemma11", fickle, by_removal)
    yield _example(key, "EEP05:thm12", partial(fickle, points=30, m=5), by_removal)
    for id, world in [
        ("EEP05:thm9", witnesses.random_size_parity),
        ("EEP05:thm12", witnesses.flipped_memoriser),
        ("symbound:lipschitz", witnesses.random_sign),
    ]:
        yield _example("mean-inside-the-absolute", id, world, asking(seed="mean"))
    yield _example(
        "neighbours-pointwise", "EEP05:ex1", witnesses.one_neighbour,
        claiming(pointwise(k / m, loss=zero_one())),
    )  # fmt: skip

    def rerun(true: Theorem) -> Theorem:
        second = Inequality(B * p * gamma(p) / (m - 1), SECOND_REMOVAL)
        base = Base(uniform_remove(gamma(m), of="prediction"))
        bags = _CATALOGUE["EEP05:prop4.4"].premises[0]
        return variant(true, premises=[bags, base, Lipschitz(B)], conclusion=second)

    yield _example("second-removal-by-rerun", "symbound:second-removal", witnesses.quorum, rerun)

    b = beta(m)
    for key, id, world, premise, conclusion in [
        ("loss-to-prediction", "lipschitz", witnesses.sign_flipper,
         uniform_replace(b), uniform_replace(b, of="prediction")),
        ("replace-to-remove", "to-replace", witnesses.size_parity,
         uniform_replace(b), hypothesis(b)),
        ("one-removal-to-replace", "two-removals", witnesses.fickle_memoriser,
         pointwise(b, perturbation="remove"), pointwise(b)),
        ("hypothesis-to-pointwise", "to-pointwise", witnesses.one_neighbour,
         hypothesis(b), pointwise(b)),
        ("mean-to-hypothesis", "to-hypothesis", witnesses.random_size_parity,
         uniform_remove(b, seed="mean"), hypothesis(b, seed="mean_absolute")),
        ("mean-to-pointwise", "to-pointwise", witnesses.flipped_memoriser,
         uniform_remove(b, seed="mean"), pointwise(b, seed="mean_absolute")),
    ]:  # fmt: skip
        yield _example(key, f"symbound:{id}", world, claiming(conclusion, premise))
