"""``derive``: the bounds for an algorithm, and why the other theorems give none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from symbound.cli.answers import Answer, grouped, listing, not_bound, value_of
from symbound.cli.output import print_json, print_lines, wrapped
from symbound.cli.subjects import AN_ALGORITHM, Choice
from symbound.cli.words import Words
from symbound.errors import DerivationError, InputError
from symbound.render.explanation import account_of, disclosure_of, worth_telling
from symbound.render.headlines import read_gap
from symbound.render.overview import header, overview
from symbound.theory.bounds import Bound
from symbound.theory.formulas.formula import share
from symbound.theory.formulas.given_bindings import by_name
from symbound.theory.prose import plain
from symbound.theory.search.derivation import Derivation
from symbound.theory.search.refusal import Refusal, SourceNotChosen, obstacles_in


def derive(
    words: Words,
    choice: Choice,
    gap: str | None,
    every: bool,
    explain: bool,
    rejected: bool,
    as_json: bool,
) -> None:
    if gap is not None and (every or explain or as_json or choice.via):
        raise InputError("--gap goes with derive's short answer; solve takes it for any bound")
    target = read_gap(gap)
    general = choice.derive(words.only(AN_ALGORITHM))
    found = general.subs(words.at)
    bounds = _picked(general, choice, words.at) if choice.via else list(found)
    if as_json:
        about = {"algorithm": str(found.algorithm), "loss": str(found.loss)}
        records = [value_of(bound).record() for bound in bounds]
        return print_json(about | {"bounds": records, "rejected": _rejected(found)})

    if not bounds:
        lines = [*header(found), "", "No bound applies."]
    elif explain or choice.via:
        lines = [*header(found), *_explained([value_of(bound) for bound in bounds])]
    elif not every:
        lines = [short_answer(found, target)]
    elif all(bound.unbound for bound in bounds):
        lines = [*header(found), "", *listing(list(map(value_of, bounds)), "is at most")]
    else:
        lines = [*header(found), "", *listing(list(_with_values(general, found)), "is at most")]
    if rejected:
        lines += ["", "Not used", *grouped(_rejected(found))]
    elif not choice.via and (every or explain or not bounds):
        lines += _why_not(found, briefly=bool(bounds))
    return print_lines(lines)


def _rejected(found: Derivation) -> dict[str, str]:
    return {theorem.id: str(why) for theorem, why in worth_telling(found.refusals).items()}


def short_answer(found: Derivation, gap: Any) -> str:
    more = "--all lists all {count} bounds."
    return overview(found, gap, more, lambda sentence, prefix="": wrapped(plain(sentence), prefix))


def require_bounds(found: Derivation, choice: Choice) -> Derivation:
    if not len(found):
        advice = "".join(f"{sentence}. " for sentence in obstacles_in(_of_bounds(found).values()))
        advice += "Without --sources, more theorems are tried. " * bool(choice.sources)
        raise DerivationError(
            f"no bound applies to {found.algorithm} with the loss {found.loss}. "
            f"{advice}'symbound derive' gives the reason for each theorem."
        )
    return found


def _picked(general: Derivation, choice: Choice, at: Mapping[str, str]) -> list[Bound]:
    """The bounds that ``--via`` names, each bound alone, so that one that fails raises."""
    bounds = choice.bounds(general)
    shares = share([*bounds, *general], by_name(at, {}))
    return [bound.under(own) for bound, own in zip(bounds, shares, strict=False)]


def _explained(answers: Sequence[Answer]) -> Iterator[str]:
    for answer in answers:
        yield from ("", account_of(answer.formula))
        if not answer.formula.unbound:
            yield from ("", f"Value: {answer}")
    for sentence in disclosure_of(answer.formula for answer in answers):
        yield from ("", wrapped(sentence))


def _with_values(general: Derivation, found: Derivation) -> Iterator[Answer]:
    """Each value comes with the general formula, which says more than one full of numbers."""
    formulas = {bound.label: bound.expr for bound in general}
    for bound in found:
        answer = value_of(bound)
        text = answer.text or not_bound(bound.unbound)
        yield replace(answer, text=text, shown=formulas[bound.label])


def _why_not(found: Derivation, briefly: bool) -> list[str]:
    """The missing premises, and once each what the algorithm or the loss says of them."""
    refusals = _of_bounds(found)
    if briefly:
        needs = {
            id: plain(why.describe_briefly())
            for id, why in refusals.items()
            if not why.is_off_topic
        }
    else:
        needs = {id: plain(why.describe()) for id, why in refusals.items()}
    lines = list(grouped(needs))
    if others := len(refusals) - len(needs):
        lines.append(wrapped(f"{others} that need another algorithm or loss", "  - "))
    notes = [wrapped(f"{plain(sentence)}.") for sentence in obstacles_in(refusals.values())]
    heading = wrapped("Theorems that do not apply (--rejected says more)")
    return [*[""] * bool(notes), *notes, "", heading, *lines] if lines else []


def _of_bounds(found: Derivation) -> dict[str, Refusal]:
    """The refusals of the theorems that bound the gap and were tried, by id."""
    return {
        theorem.id: why
        for theorem, why in found.refusals.items()
        if theorem.bounds_the_gap and not isinstance(why, SourceNotChosen)
    }
