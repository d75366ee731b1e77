"""A lower limit as a proposition: that there is a learner whose gap is as large."""

import sympy as sp

from symbound.errors import InputError
from symbound.expressions import BaggingSum, names_in
from symbound.render.documents.argument import DISTINCT, cite, is_only_bound, own_steps
from symbound.render.explanation import limited_by, premises_of
from symbound.render.markup import Tex
from symbound.render.typesetter import Display, Inline, Prose, joined
from symbound.symbols import STABILITIES, delta, symbol
from symbound.theory.assumption import State
from symbound.theory.derived import LowerLimit
from symbound.theory.facts.claims import LIMITS_THEOREMS, GapLimit
from symbound.theory.facts.fact import pattern_of
from symbound.theory.formulas.resolution import fresh_name
from symbound.theory.prose import inline, listed
from symbound.theory.tags import Guarantee, Predictor, Status


def limit_proposition(limit: LowerLimit) -> tuple[Prose, Display, Prose, Prose]:
    """The words before the display, the display, the words after it, and the proof."""
    if (
        limit.status is not Status.LOWER
        or not is_only_bound(limit)
        or sp.oo in limit.bindings.values()
    ):
        raise InputError(
            "this limit is approximate, rewritten or for infinitely many members, so no one "
            "learner attains it and it has no proof. Use equation() or explain()"
        )
    number = symbol(fresh_name("t", limit.all_names))
    claim, theorem = limit.claim, limited_by(limit)
    assert theorem is not None
    before: Prose = [Tex(r"\noindent\textbf{Proposition}\textbf{.} ")]
    before += ["Take the premises of ", cite(theorem), f": {'; '.join(premises_of(limit))}. "]
    constants = (x for each in limit.premises for x in pattern_of(each).quantities.values())
    bound = limit.settings(also={"m", "delta"}.union(*map(names_in, constants)))
    if settings := {name: x for name, x in bound.items() if name not in STABILITIES}:
        before.append(f"Let {listed(map(inline, settings.values()))}. ")
    if needs := [each.describe() for each in limit.assumptions if each.state is not State.HOLDS]:
        before.append(f"Assume {'; '.join(needs)}. ")
    before.append(f"Let {inline(number)} be any number with")

    exceeds = f"exceeds {inline(number)}"
    if claim.guarantee is Guarantee.EXPECTATION:
        exceeds = f"has a mean that {exceeds}"
    else:
        exceeds += f" with probability above {inline(limit.value_of(delta))}"
    error = claim.against + ", whichever is chosen" * isinstance(claim.error, tuple)
    mean = ", averaged over the seed," * (claim.predictor is Predictor.SEED_MEAN)
    after: Prose = [
        f"Here {DISTINCT}. " * limit.expr.has(BaggingSum),
        "Then there are a learner, a loss and a law of the data that meet those premises, and "
        f"whose gap{mean} {exceeds}. The gap is the risk minus the {error}, on `m` i.i.d. points. "
        f"This {LIMITS_THEOREMS}.",
    ]
    return before, Display((number, limit.expr), ("<",)), after, _proof(limit, number)


def _proof(limit: LowerLimit, number: sp.Symbol) -> Prose:
    steps = [step for step in own_steps(limit) if step.theorem]
    cases: list[Prose] = []
    for step in steps:
        assert isinstance(step.fact, GapLimit)
        assert step.theorem is not None
        below = Inline(Display((number, limit.value_of(step.fact.value)), ("<",)))
        start: Prose = ["If ", below, ", then by "] if steps[1:] else ["By "]
        learner = step.fact.learner or "the learner given there"
        cases.append([*start, cite(step.theorem), f", take {learner}. "])
    every = "The right side is the largest of those below, so one case applies. " * bool(steps[1:])
    return [every, *joined(cases, "", "")]
