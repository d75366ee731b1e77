"""A derivation's answer, as a terminal and a notebook show it."""

from collections.abc import Callable, Iterator

import sympy as sp

from symbound.printing.abbreviation import abbreviate_all
from symbound.printing.letters import one_page
from symbound.render.explanation import caveats_of, defined, disclosure, with_caveats, wrapped
from symbound.render.headlines import Headline, Headlines, headlines
from symbound.render.markup import MARKDOWN, PLAIN
from symbound.theory.bounds import Bound
from symbound.theory.facts.properties import ConvexLoss
from symbound.theory.formulas.resolution import reachable
from symbound.theory.prose import inline, listed, named
from symbound.theory.search.derivation import Derivation
from symbound.theory.search.refusal import MissingPremise
from symbound.theory.tags import Error, Refit, Status

_NO_BOUND = "No bound applies; rejected gives the reason for each theorem."
_ALL = "table(found) lists all {count} bounds."


def header(found: Derivation) -> Iterator[str]:
    yield f"Algorithm: {found.algorithm}"
    yield f"Loss: {found.loss}" + (", taken as the natural one" if found.loss_was_chosen else "")


def overview(
    found: Derivation,
    gap: sp.Expr | None = None,
    more: str = _ALL,
    wrapped: Callable[..., str] = wrapped,
) -> str:
    """The answer as plain text. ``more`` says where the other bounds are."""
    if not len(found):
        return "\n".join([*header(found), "", _NO_BOUND])
    answer = headlines(found, gap)
    short, definitions = abbreviate_all(_formulas(answer), avoid=_names(found))
    formulas = iter(short)
    together = "   ".join(header(found))
    lines = [*header(found)] if "\n" in wrapped(together) else [together]
    are_beside = all(_fits(_title(each, with_figures=True)) for each in answer.every)
    for group in answer.groups:
        lines.append(wrapped(_claim(group)))
        for each in group:
            lines.append(wrapped(_title(each, are_beside), "  "))
            lines.append(f"    {with_caveats(each.formula, next(formulas))}")
            if not are_beside and (figures := _figures(each)):
                lines.append(wrapped(figures, "    "))
    for number, line in enumerate(defined(definitions, "")):
        lines.append(f"{'  and' if number else 'where'} {line}")
    notes = " ".join(_notes(found, answer, more))
    return "\n".join([*lines, *[wrapped(notes)] * bool(notes)])


def derivation_display(found: Derivation) -> str:
    """The answer as Markdown."""
    paragraphs = ["  \n".join(map(MARKDOWN.text, header(found)))]
    if not len(found):
        return f"{paragraphs[0]}\n\n{_NO_BOUND}\n"
    answer = headlines(found)
    with one_page(_names(found)):
        short, definitions = abbreviate_all(_formulas(answer), avoid=_names(found))
        formulas = iter(short)
        for group in answer.groups:
            paragraphs.append(MARKDOWN.sentence(_claim(group)))
            for each in group:
                said = "; ".join(filter(None, [*caveats_of(each.formula), _figures(each)]))
                lines = [
                    f"- **{MARKDOWN.text(_name(each))}**, id {MARKDOWN.text(_key(each.bound))}",
                    MARKDOWN.math(next(formulas), display=True),
                    MARKDOWN.sentence(said),
                ]
                paragraphs.append("  \n  ".join(filter(None, lines)))
        meanings = [MARKDOWN.math(sp.Eq(*x, evaluate=False), display=True) for x in definitions]
        paragraphs += [f"where {', '.join(meanings)}."] * bool(meanings)
        paragraphs.append(MARKDOWN.sentence(" ".join(_notes(found, answer, _ALL))))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _names(found: Derivation) -> frozenset[str]:
    return frozenset().union(*(bound.all_names for bound in found))


def _formulas(answer: Headlines) -> list[sp.Expr]:
    return [each.formula.expr for each in answer.every]


def _claim(group: list[Headline]) -> str:
    bound = group[0].formula
    if bound.refit is Refit.RETRAINED and bound.status is Status.UPPER:  # which needs no gloss
        sure = bound.describe().partition(", against ")[0]
        return f"{sure}, the gap to the {bound.against}, is at most:"
    return f"{bound.describe()}, the gap is at most:"


def _title(headline: Headline, with_figures: bool) -> str:
    """A chain's name and its id say the same, so the id will do if both do not fit."""
    name, key = _name(headline), _key(headline.bound)
    end = f": {figures}" if with_figures and (figures := _figures(headline)) else ""
    whole = (name if key in name else f"{name}, id {key}") + end
    is_cut = headline.bound.via and not _fits(whole)
    return "Best: " * headline.is_best + key + end if is_cut else whole


def _fits(line: str) -> bool:
    """At the usual width, so that the words are the same in any terminal."""
    return "\n" not in wrapped(line, "  ")


def _name(headline: Headline) -> str:
    return "Best: " * headline.is_best + headline.bound.readers_name


def _key(bound: Bound) -> str:
    """What ``found[...]`` and ``--via`` take."""
    return bound.label if bound.via else bound.ids[-1]


def _figures(headline: Headline) -> str:
    """Its value, its rate and its sample size, as far as it has them."""
    said = []
    if headline.value is not None:
        vacuous = " (vacuous)" * bool(headline.bound.is_vacuous())
        said.append(f"value {PLAIN.number(headline.value)}{vacuous}")
    return "; ".join([*said, *headline.prospects()])


def _notes(found: Derivation, answer: Headlines, more: str) -> Iterator[str]:
    at: dict[str, str] = {}
    for each in answer.every:
        settings = each.bound.settings(also=each.bound.bindings)
        names = ["m", "delta", *sorted(reachable({"m", "delta"}, each.bound.bindings))]
        at |= {name: inline(settings[name]) for name in names if name in settings}
    if at:
        yield f"Here {listed(at.values())}."
    if unbound := {name for each in answer.every for name in each.bound.unbound}:
        yield f"For values, bind {named(unbound)}."
    yield from answer.notes
    for error in (Error.EMP, Error.LOO):
        if not any(bound.error is error for bound in found):
            yield f"No bound is against the {error.meaning}."
    match found.lacking(Error.OOB):
        case _, MissingPremise(premise=ConvexLoss()):  # a bound that another loss would give
            yield f"No bound is against the {Error.OOB.meaning}{found.why_none(Error.OOB)}."
    if len(found) > len(answer.every):
        yield more.format(count=len(found))
    yield from disclosure(each.bound.label for each in answer.every)
