"""What a result is about and what it assumes, in the words of a paper."""

from collections.abc import Iterable, Iterator, Sequence

import sympy as sp

from symbound.expressions import names_in, substitute
from symbound.literature import methods
from symbound.render.typesetter import Prose, joined
from symbound.symbols import m
from symbound.theory.assumption import State
from symbound.theory.derived import Result
from symbound.theory.description import Algorithm, Loss
from symbound.theory.facts import properties
from symbound.theory.facts.chains import Step, about_level
from symbound.theory.facts.fact import Base, Fact, pattern_of
from symbound.theory.facts.properties import (
    BoundedLoss,
    ConvexLoss,
    Lipschitz,
    Ramp,
    RandomBags,
    Scheme,
)
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.resolution import term_of
from symbound.theory.prose import inline, listed
from symbound.theory.search.theorem import IID
from symbound.theory.tags import Of

# The facts that say what an algorithm is. Any other is something that it has.
_FIXED_BAGS = (
    methods.DisjointBlocks, methods.WeightedBlocks, methods.BalancedSubsets, methods.FixedSubsets,
)  # fmt: skip
_METHODS = (
    methods.NearestNeighbours, methods.Regularised, methods.GibbsPosterior, methods.GradientDescent,
    methods.HoldOut, RandomBags, *_FIXED_BAGS,
)  # fmt: skip
_MEMBERS = (properties.Members, properties.InfinitelyManyMembers)
# The facts that follow from how the bags are drawn.
OF_THE_BAGS = (methods.Leverage, methods.ReducedLeverage, methods.Inclusion)
_NAMES = {
    "svm": "the support vector machine, trained in the hinge loss with labels `-1` or `1`",
    "svr": "support vector regression, trained in the absolute loss beyond a fixed tolerance",
    "least_squares": "kernel ridge regression, trained in the square loss",
    "tikhonov": "Tikhonov regularisation",
}
_LOSSES = {
    "zero_one": "the 0-1 loss",
    "gibbs": "the Gibbs loss, which falls linearly from 1 to 0 as label times prediction goes "
    "from `-1` to `1`",
    "absolute": "the absolute loss",
    "square": "the square loss",
}
_BAGS = {
    Scheme.BOOTSTRAP: "{} draws with replacement, duplicates counted once",
    Scheme.DRAWS: "{} draws with replacement, duplicates counted once",
    Scheme.COPIES: "{} draws with replacement, duplicates kept",
    Scheme.SUBSAMPLE: "{} points drawn without replacement",
    Scheme.BERNOULLI: "expected size {}, with i.i.d. inclusion of the points",
    Scheme.POISSON: "expected size {}, with i.i.d. Poisson counts of the points",
}


def subject(depth: int) -> str:
    return f"the {'base of the ' * (depth - 1)}base learner" if depth else "the algorithm"


def hypotheses(
    formula: Formula, steps: Sequence[Step], size: sp.Symbol, lemmas: Iterable[str]
) -> Prose:
    """The sentences before "Then". A base learner is trained on ``size`` points."""
    entry = formula.entry
    if entry:
        givens = [Step(pattern_of(x), depth=isinstance(x, Base)) for x in entry.premises]
    else:
        givens = [step for step in steps if step.fact and not step.theorem]
    described = formula.derived_for if isinstance(formula, Result) else None
    levels: list[Algorithm | None] = list(described[0].levels()) if described else [None]
    levels += [None] * (max((step.depth for step in givens), default=0) + 1 - len(levels))
    prose: Prose = []
    for depth, level in enumerate(levels):
        facts = [x.fact for x in givens if x.fact and x.depth == depth]
        facts = [x for x in facts if _is_assumed(x, level) and (depth or not _is_of_the_loss(x))]
        facts += [x for x in (level.facts if level else ()) if isinstance(x, _METHODS + _MEMBERS)]
        at_size = [x.mapped(lambda q: substitute(q, {m: size})) for x in facts] if depth else facts
        words = _algorithm(list(dict.fromkeys(at_size)), level)
        if depth:
            on = f", on any number {inline(size)} of points," * (at_size != facts)
            prose.append(f"Let {subject(depth)}{on} be {words}. ")
        else:
            drawn = "i.i.d. " * any(each.text == IID.text for each in formula.assumptions)
            prose.append(f"On a sample of `m` {drawn}points, consider {words}. ")
    of_loss = [x.fact for x in givens if x.fact and not x.depth and _is_of_the_loss(x.fact)]
    if not any(isinstance(x.fact, methods.Mistakes) for x in givens):  # which names its loss
        prose += _loss(formula.loss if isinstance(formula, Result) else None, of_loss)
    names = [level.name for level in levels if level]
    others: list[Prose] = [[each] for each in _other_assumptions(formula, givens, names)]
    prose += ["Assume ", *joined(others, "; ", "; and "), ". "] if others else []
    for name in lemmas:
        about = (
            x for x in givens if x.fact and name in names_in(sp.Tuple(*x.fact.quantities.values()))
        )
        depth = max((each.depth for each in about), default=0)
        whom = f" of {subject(depth)}" * bool(depth)
        prose += [f"Assume{whom} what the lemma for ", term_of(name), " assumes. "]
    return prose


def kind_of(stability: Stability) -> str:
    return stability.describe_kind().replace(" (deterministic)", "")


def _is_of_the_loss(fact: Fact) -> bool:
    return isinstance(fact, BoundedLoss | ConvexLoss | Lipschitz | Ramp)


def _is_assumed(fact: Fact, level: Algorithm | None) -> bool:
    """Whether it has to be said, rather than being plain from what the algorithm is."""
    if isinstance(fact, Lipschitz) and fact.of is Of.PREDICTION:
        return False
    follows = isinstance(fact, (*OF_THE_BAGS, properties.SeedInfluence))
    return not (follows and level and level.has(RandomBags))


def _algorithm(facts: Sequence[Fact], level: Algorithm | None) -> str:
    method = next((each for each in facts if isinstance(each, _METHODS)), None)
    what = method.describe() if method else "an algorithm"
    if isinstance(method, RandomBags):
        members = next((each for each in facts if isinstance(each, _MEMBERS)), None)
        facts = [each for each in facts if each is not members]
        fits = "an average of independent fits of a base learner"
        if isinstance(members, properties.Members):
            fits = f"the average of {inline(members.count)} independent fits of a base learner"
        elif members:
            fits = "the exact mean, over bags and seeds, of a base learner's fits"
        what = f"{fits}, each on a bag of {_BAGS[method.scheme].format(inline(method.size))}"
    elif isinstance(method, _FIXED_BAGS):
        what = what.replace("an average over", "an average of a base learner's fits on")
    elif level and method and level.name in _NAMES:
        what = f"{_NAMES[level.name]}: {what}"
    has = [each for each in facts if each is not method]
    if not method and any(isinstance(x, Stability) and x.is_deterministic for x in has):
        what = "a deterministic algorithm"
        words = [each.describe().replace(" (deterministic)", "") for each in has]
    else:
        words = [each.describe() for each in has]
    if not words:
        return what if method else "any algorithm"
    if not method:
        return f"{what} with {listed(words)}"
    return f"{what}. Let it have {listed(words)}"


def _loss(loss: Loss | None, facts: Sequence[Fact]) -> Prose:
    ramps = [x for x in (*facts, *(loss.facts if loss else ())) if isinstance(x, Ramp)]
    named = [each.describe() for each in ramps[:1]]
    if loss and loss.name in _LOSSES:
        named = [_LOSSES[loss.name]]
        named += [] if loss.span is None else [f"of residuals up to {inline(loss.span)}"]
    has = [f"between `0` and {inline(x.largest)}" for x in facts if isinstance(x, BoundedLoss)]
    has += [
        f"{inline(x.constant)}-Lipschitz in the prediction"
        for x in facts
        if isinstance(x, Lipschitz) and x.of is not Of.PREDICTION
    ]
    has += ["convex in it"] * (ConvexLoss() in facts)
    is_lipschitz = any(isinstance(x, Lipschitz) and x.of is not Of.PREDICTION for x in facts)
    where = f", {'on the convex hull of the predictions of' if is_lipschitz else 'for'} all fits"
    where += " and refits"
    if named and has:
        return [f"Take {' '.join(named)}, and let it be {listed(has)}{where}. "]
    if named:
        return [f"Take {' '.join(named)}. "]
    return [f"Let the loss be {listed(has)}{where}. "] if has else []


def _other_assumptions(
    formula: Formula, givens: Sequence[Step], levels: Sequence[str]
) -> Iterator[str]:
    """All that is open or the user's to vouch for, and that no fact or lemma has said."""
    said = {IID.text, *(about_level(x.depth) + x.fact.describe() for x in givens if x.fact)}
    lemmas = (each for each in formula.carried.values() if each.theorems)
    carried = (each for lemma in lemmas for each in lemma.assumptions)
    said |= {each.text for each in carried if each.state is State.YOURS}
    for each in formula.assumptions:
        if each.state is not State.HOLDS and (words := each.describe()) not in said:
            said.add(words)
            depth = levels.index(each.origin) if each.text and each.origin in levels else 0
            depth = depth or words.startswith(about_level(1))
            yield words.removeprefix(about_level(1)) + f" (for {subject(depth)})" * bool(depth)
