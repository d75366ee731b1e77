"""A statement and its proof, to go into a paper."""

import re
from collections.abc import Iterator
from typing import Any

import sympy as sp

from symbound.expressions import BaggingSum, BinomialLimit, names_in
from symbound.render.documents.argument import DISTINCT, Argument, bagging_sum_of, cite
from symbound.render.documents.equation import claim_of
from symbound.render.documents.hypotheses import hypotheses, kind_of
from symbound.render.documents.limit_proof import limit_proposition
from symbound.render.explanation import UNREVIEWED, disclosure
from symbound.render.markup import Tex, pieces_of
from symbound.render.styles import read_style
from symbound.render.tex_source import read_label
from symbound.render.typesetter import (
    Inline,
    Prose,
    Typesetter,
    joined,
    own_page,
    with_own_letters,
)
from symbound.symbols import delta, symbol
from symbound.theory.derived import LowerLimit
from symbound.theory.facts.claims import SUBSCRIPTS, Claim, Gap, Inequality
from symbound.theory.facts.fact import Fact
from symbound.theory.facts.stability import Stability
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.resolution import term_of
from symbound.theory.prose import Phrase, inline
from symbound.theory.tags import Guarantee, Perturbation, Predictor, Seed, Status

_BINOMIAL_LIMIT = " the largest risk under which so few mistakes have probability at least {}"


def proof(formula: Formula, label: Any, style: Any) -> str:
    label, page = read_label(label), Typesetter(read_style(style))
    # A limit takes what is bound to its names as the constants of its premises, so has no lemmas.
    results = {"": formula} if isinstance(formula.formula, LowerLimit) else dict(_results(formula))
    with own_page(name for each in results.values() for name in each.all_names):
        parts = [
            _result(each, name, page, None if name else label) for name, each in results.items()
        ]
    theorems = formula.theorems
    told = [x.erratum for theorem in theorems for x in theorem.departures if x.erratum]
    if any(x.adapted for x in theorems) or disclosure((x.id for x in theorems), told):
        parts.append(rf"\noindent{{\footnotesize {UNREVIEWED}\par}}")
    return "\n".join(
        [
            r"\par\medskip",
            page.opening,
            "\n\\par\\smallskip\n".join(parts),
            r"\par\endgroup\medskip",
            "",
        ]
    )


def _results(formula: Formula, path: str = "") -> Iterator[tuple[str, Formula]]:
    """The lemmas, each under the names that lead to it, and last the formula."""
    for name, lemma in _lemmas(formula).items():
        yield from _results(lemma, f"{path} {name}")
    yield path, formula


def _lemmas(formula: Formula) -> dict[str, Formula]:
    """The results that are bound to its names."""
    carried = formula.carried.items()
    return {name: x for name, x in carried if x.theorems or bagging_sum_of(x) or claim_of(x)}


def _result(formula: Formula, path: str, page: Typesetter, label: str | None) -> str:
    if isinstance(limit := formula.formula, LowerLimit):
        before, claim, after, prose = limit_proposition(limit)
    else:
        argument = Argument(formula, "the claim" if label is None else Tex(rf"\eqref{{{label}}}"))
        before, after = statement(argument, path.split())
        claim, prose = argument.claim(formula), argument.prose
    lines = [
        page.paragraph(before),
        page.display(claim, ".", label=label),
        page.paragraph(after),
        r"\par\smallskip\noindent\emph{Proof.}",
        page.paragraph(prose) + r"\nobreak\hfill\nobreak\quad$\square$",
    ]
    return "\n".join(filter(None, lines))


def statement(argument: Argument, path: list[str]) -> tuple[Prose, Prose]:
    """The words before the claim's display, and those after it."""
    formula = argument.formula
    claim, total = claim_of(formula), argument.total
    is_rough = formula.status is Status.APPROXIMATE
    kind = "Approximation" if is_rough else "Lemma" if path else "Proposition"
    prose: Prose = [Tex(rf"\noindent\textbf{{{kind}}}")]
    corollaries: list[Prose] = [
        [cite(x.theorem)] for x in argument.steps if x.theorem and not x.fact
    ]
    prose += [" (for ", term_of(path[-1]), ")"] if path else []
    prose += [" (after ", *joined(corollaries), ")"] if corollaries else []
    prose.append(Tex(r"\textbf{.} "))
    if total is None:
        given = hypotheses(formula, argument.steps, argument.size, _lemmas(formula))
    else:
        given = [
            f"Let `d(r)` be the number of distinct points in {inline(total.draws)} draws with "
            "replacement from `m` points. ",
            *(f"Assume {x.describe()}. " for x in formula.assumptions if x.state == "open"),
        ]
    shown = [x for part in given if isinstance(part, str) for x in pieces_of(part)]
    names = formula.general.unbound.union(
        formula.general.bindings,
        *(names_in(x) for x in (*shown, total) if isinstance(x, sp.Basic)),
    )
    settings = argument.settings(formula, names - {"delta"} if isinstance(claim, Gap) else names)
    equations: list[Prose] = [
        [x.forms[0], " tend to infinity"] if x.forms[1] is sp.oo else [Inline(x)]
        for x in settings.values()
    ]
    prose += given + (["Let ", *joined(equations), ". "] if equations else [])
    prose.append(f"Then{_how(argument, claim)}")
    after = _glossary(formula, claim) if total is None else []
    if is_rough:
        after.append("This is approximate, and is no bound.")
    return prose, after


def _how(argument: Argument, claim: Fact | None) -> str:
    """The words between "Then" and the display."""
    formula = argument.formula
    counts = (re.match(r"take a union bound over `(\w+)`", x.remark) for x in argument.steps)
    family = sp.Mul(*(symbol(each[1]) for each in counts if each))
    words = f", for the largest gap among {inline(family)} such algorithms" * (family != 1)
    if isinstance(claim, Gap) and claim.guarantee is Guarantee.PROBABILITY:
        level = "about" if formula.status is Status.APPROXIMATE else "at least"
        words += f", with probability {level} {inline(1 - formula.value_of(delta))}"
    if isinstance(claim, Stability):
        return f" the algorithm has {kind_of(claim)}:"
    if claim and claim.bounded is not None:
        return f" the algorithm has {claim.describe()}:"
    return words + "," * bool(words)


def _glossary(formula: Formula, claim: Fact | None) -> Prose:
    """The sentence that explains the letters of the display that no hypothesis has."""
    items: list[Prose] = []
    seed: Prose = [Phrase("E_r", r"\mathbb{E}_r"), " the mean over the seed"]
    if isinstance(claim, Claim):
        items = [["`R_gen` is the risk"], [f"`R_{SUBSCRIPTS[claim.error]}` the {claim.against}"]]
        if claim.tags.get("guarantee") is not Guarantee.EXPECTATION:
            items[1:1] = [seed] * (claim.tags.get("predictor") is Predictor.SEED_MEAN)
    elif isinstance(claim, Stability) and claim.perturbation in tuple(Perturbation):
        removes = claim.perturbation is Perturbation.REMOVE
        other = Phrase("D\\i", r"D^{\setminus i}") if removes else Phrase("D^i", "D^{i}")
        items = [[Phrase("f[D]", "f_{D}"), *with_own_letters(" is the fit on the sample `D`")]]
        changed = f" that sample with point `i` {claim.perturbation}d"
        items.append([other, *with_own_letters(changed)])
        items += [seed] * (claim.seed in (Seed.MEAN, Seed.MEAN_ABSOLUTE))
    elif isinstance(claim, Inequality) and claim.legend:
        items = [with_own_letters(claim.legend)]
    limits = sp.ordered(formula.expr.atoms(BinomialLimit))
    items += [[x, _BINOMIAL_LIMIT.format(inline(x.args[2]))] for x in limits]
    sums = [f"Here {DISTINCT}. ", f"In the sum, {DISTINCT}. "][bool(items)]
    return [*(["Here ", *joined(items), ". "] * bool(items)), sums * formula.expr.has(BaggingSum)]
