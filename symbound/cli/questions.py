"""``eval``, ``rate``, ``solve`` and ``optimize``: one question, put to each formula."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from symbound import numerics
from symbound.cli.answers import (
    DIGITS,
    Answer,
    decimal,
    grouped,
    listing,
    not_bound,
    page_of,
    value_of,
)
from symbound.cli.derive import require_bounds
from symbound.cli.output import print_json, print_lines, wrapped
from symbound.cli.subjects import A_SUBJECT, Choice, read_subject
from symbound.cli.words import Words
from symbound.errors import InputError, SymboundError, UndecidedError
from symbound.expressions import names_in
from symbound.parsing.conversion import to_expression
from symbound.parsing.reading import Span, parse, parse_values, refuse_suffixes
from symbound.printing.text import to_text
from symbound.progress import track
from symbound.renaming import users_name
from symbound.render.overview import header
from symbound.theory.assumption import Assumption
from symbound.theory.derived import LowerLimit
from symbound.theory.formulas.formula import Formula, from_origin, share
from symbound.theory.formulas.given_bindings import by_name, one_name
from symbound.theory.formulas.resolution import expressions_of
from symbound.theory.search.derivation import Derivation

if TYPE_CHECKING:
    from symbound.analysis.solving.optima import Optimum
    from symbound.render.styles import Style

Question = Callable[[Formula, dict[str, Any]], Answer]


class _Claim(NamedTuple):
    """How the sentence above the answers ends."""

    of_a_bound: str
    of_a_limit: str


def evaluate(
    words: Words, choice: Choice, digits: int, as_json: bool, latex: bool, style: str | None
) -> None:
    page = page_of(latex, style, as_json)
    answers = _ask(
        lambda formula, at: value_of(formula.under(at), digits),
        _Claim("is at most", "is"),
        words,
        choice,
        as_json,
        page=page,
    )
    unbound = frozenset().union(*(answer.formula.unbound for answer in answers))
    if unbound and not (as_json or page):
        print_lines(["", wrapped(f"{not_bound(unbound)}.")])


def rate(words: Words, choice: Choice, as_json: bool, latex: bool, style: str | None) -> None:
    def question(formula: Formula, at: dict[str, Any]) -> Answer:
        formula = formula.under(at)
        found = formula.rate()

        def keys() -> dict[str, Any]:
            leading = None
            with suppress(UndecidedError):
                leading = to_text(found.leading)
            return {
                "order": to_text(found.order),
                "leading": leading,
                "converges": _truth_or_text(found.converges),
                "conditions": _truth_or_text(found.conditions),
            }

        phrases: list[Any] = list(found._answer())
        return Answer(formula, found.describe(), keys, phrases=phrases)

    _ask(
        question,
        _Claim("has a bound of", "has"),
        words,
        choice,
        as_json,
        page=page_of(latex, style, as_json),
    )


def _truth_or_text(condition: sp.Basic) -> bool | str:
    return bool(condition) if condition in (sp.true, sp.false) else to_text(condition)


def solve(words: Words, choice: Choice, gap: str, unknown: str | None, as_json: bool) -> None:
    from symbound.analysis.solving.inverse import sample_size, solve_for

    name = "m" if unknown is None else _option("--for", one_name, unknown)
    letter, target = users_name(name), _option("--gap", parse, gap)

    def question(formula: Formula, at: dict[str, Any]) -> Answer:
        found = (
            sample_size(formula, target, at)
            if name == "m"
            else solve_for(formula, name, target, at)
        )
        asked = _reopened(formula, name, at)
        if isinstance(found, Formula):
            value, expr = None, to_text(found.expr)
            text, there = expr, replace(asked, assumptions=found.assumptions)
        else:
            value, expr = found, repr(found)
            text = expr if isinstance(found, int) else _safe_decimal(asked, name, found, target)
            there = asked.under({name: found})
        keys = {"name": letter, "value": value, "expr": expr}
        remarks = [f"the same for every {letter}"] * (name not in asked.unbound | names_in(target))
        remarks += ["necessary to stay within it, not sufficient"] * isinstance(formula, LowerLimit)
        return Answer(there, f"{letter} = {text}", keys.copy, remarks=remarks, asked=asked)

    claim = f"is at most {to_text(target)} at"
    _ask(question, _Claim(claim, claim), words, choice, as_json, also=[target])


def _safe_decimal(formula: Formula, name: str, solution: float, target: sp.Expr) -> str:
    """The solution to a few digits, rounded to whichever side still meets the target.

    What a limit makes necessary is rounded the other way, so that it stays necessary.
    """
    side = sp.Ge if isinstance(formula, LowerLimit) else sp.Le
    for rounding in ("up", "down"):
        text = decimal(to_expression(solution), DIGITS, rounding)
        try:
            there = formula.under({name: text})
        except SymboundError:
            continue
        if numerics.decide(side(there.expr, there.value_of(target), evaluate=False)):
            return text
    return repr(solution)


def optimize(
    words: Words,
    choice: Choice,
    over: str,
    plus: str,
    within: str | None,
    relax: bool,
    as_json: bool,
) -> None:
    from symbound.analysis.solving import optima

    name, added = _option("--over", one_name, over), _option("--plus", parse, plus)
    refuse_suffixes(name, within)
    ends = None if within is None else _option("--within", parse_values, within)
    if within is not None and not isinstance(ends, Span):
        raise InputError(f"--within takes a range such as 0.01..10, not {within.strip()}")

    def question(formula: Formula, at: dict[str, Any]) -> Answer:
        found = optima.optimize(formula, name, added, ends, at, relax)
        asked = _reopened(formula, name, at)
        keys = {
            "name": found.name,
            "argument": _finite(found.argument),
            "argument_expr": _text_of(found.argument, found.closed_form),
            "value": _finite(found.value),
            "expr": _text_of(found.value),
            "at_boundary": found.at_boundary,
            "relaxed": found.relaxed,
        }
        return Answer(
            _at_optimum(asked, name, found, added), found.describe(), keys.copy, asked=asked
        )

    plus, least = f"plus {to_text(added)} " * (added != 0), f", minimised over `{name}`"
    also = [added, *(ends or ())]
    _ask(
        question,
        _Claim(f"{plus}has this bound{least}", f"{plus}is this{least}"),
        words,
        choice,
        as_json,
        also=also,
    )


def _at_optimum(formula: Formula, name: str, found: "Optimum", added: sp.Expr) -> Formula:
    """The formula with the assumptions that are still open at its optimum, and its value there."""
    is_point = found.attained and not found.relaxed and _finite(found.argument) is not None
    if is_point and name in formula.all_names:
        formula = formula.under({name: found.argument})
    else:
        kept = [each for each in formula.assumptions if each.names != {name}]
        kept += [Assumption(each) for each in found.brief_conditions]
        is_own_value = added == 0 and _finite(found.value) is not None
        expr = found.value if is_own_value else formula.expr
        distinct = {each.describe(): each for each in kept}
        formula = replace(formula, expr=expr, assumptions=tuple(distinct.values()))
    return replace(formula, status=found.status)


def _finite(number: Any) -> float | None:
    return number if isinstance(number, int | float) and math.isfinite(number) else None


def _text_of(number: Any, closed_form: sp.Expr | None = None) -> str:
    exact = number if closed_form is None else closed_form
    return repr(exact) if isinstance(exact, int | float) else to_text(exact)


def _option(flag: str, reader: Callable[[str], Any], text: str) -> Any:
    try:
        return reader(text.strip())
    except InputError as error:
        raise type(error)(f"{flag}: {error}") from None


def _reopened(formula: Formula, name: str, at: Mapping[str, Any]) -> Formula:
    """The formula with the unknown free. Names that only an option uses may be bound too."""
    from symbound.analysis.solving.problems import reopen

    return reopen(formula, name, at, [from_origin(0, names=frozenset([name, *at]))])[0]


def _ask(
    question: Question,
    claim: _Claim,
    words: Words,
    choice: Choice,
    as_json: bool,
    also: Sequence[sp.Expr] = (),
    page: "Style | None" = None,
) -> list[Answer]:
    """Print the answer for the subject, or for each of its bounds. ``also`` shares the bindings."""
    subject = read_subject(words.only(A_SUBJECT), choice)
    found = subject if isinstance(subject, Derivation) else None
    if isinstance(subject, Derivation):
        formulas: Sequence[Formula] = choice.bounds(require_bounds(subject, choice))
    else:
        choice.require_unused()
        formulas = [subject]
    shares = share([*formulas, *map(Formula, also)], by_name(words.at, {}))
    common = {name: value for each in shares[len(formulas) :] for name, value in each.items()}
    own = [each | common for each in shares[: len(formulas)]]
    answers, refused = _answers(question, formulas, own)

    if page:
        from symbound.cli.latex_answers import commented, latex_listing

        left_out = ["No answer from", *grouped(refused)] if refused else []
        start = commented(_header(found, answers))
        print_lines([*start, *latex_listing(answers, page), *commented(left_out)])
    elif not as_json:
        ending = claim.of_a_limit if isinstance(subject, LowerLimit) else claim.of_a_bound
        print_lines(_text(found, answers, refused, ending))
    elif found is None or len(choice.via or ()) == 1:
        print_json(answers[0].record())
    else:
        about = {"algorithm": str(found.algorithm), "loss": str(found.loss)}
        each = {"bounds": [answer.record() for answer in answers], "refused": refused}
        print_json(dict.fromkeys(("value", "expr", "status")) | about | each)
    return answers


def _answers(
    question: Question, formulas: Sequence[Formula], shares: Sequence[dict[str, Any]]
) -> tuple[list[Answer], dict[str, str]]:
    """One refusal does not hide the other answers. If there are none, it is an error."""
    answers, errors = [], {}
    for formula, at in track(list(zip(formulas, shares, strict=True)), "bounds"):
        try:
            answers.append(question(formula, at))
        except SymboundError as error:
            errors[formula.row_label] = error
    refused = {label: str(error) for label, error in errors.items()}
    if answers:
        return answers, refused
    # A value outside its domain fails every bound alike, though each names its own theorem.
    if len({error.gist for error in errors.values()}) == 1:
        raise SymboundError(next(iter(refused.values())))
    raise SymboundError("\n".join(["no bound gives an answer:", *grouped(refused)]))


def _header(found: Derivation | None, answers: Sequence[Answer]) -> Iterator[str]:
    if found is not None:
        bound: Any = answers[0].asked or answers[0].formula  # a binding may have overruled them
        loss = found.loss.under(expressions_of(bound.bindings))
        yield from header(replace(found, algorithm=bound.algorithm, loss=loss))


def _text(
    found: Derivation | None, answers: Sequence[Answer], refused: dict[str, str], claim: str
) -> Iterator[str]:
    if found is not None:
        yield from (*_header(found, answers), "")
    yield from listing(answers, claim)
    if refused:
        yield from ("", "No answer from", *grouped(refused))
