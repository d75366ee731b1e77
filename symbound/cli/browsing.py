"""``list`` and ``show``: what the catalogue holds."""

import re
from collections.abc import Iterator, Mapping
from inspect import Parameter, signature
from typing import Any

from symbound.algorithms.constructors import ALGORITHMS, LOSSES
from symbound.cli.answers import page_of
from symbound.cli.output import aligned, print_lines, wrapped
from symbound.cli.theorem_file import declared
from symbound.errors import InputError
from symbound.printing.latex import to_latex
from symbound.renaming import users_name
from symbound.render.explanation import disclosure
from symbound.theory.facts.claims import LIMITS_THEOREMS
from symbound.theory.prose import plain
from symbound.theory.search.theorem import Theorem


def list_entries(word: str) -> None:
    own = declared()
    sections = {
        "Theorems": [(x.id, plain(x.title)) for x in own.catalogue if not x.limits_theorems],
        "Limits": [(x.id, plain(x.title)) for x in own.catalogue if x.limits_theorems],
        "Algorithms": list(_described(ALGORITHMS)),
        "Losses": list(_described(LOSSES)),
        "Yours": list(_described(own.descriptions)),
    }
    wanted = word.strip().casefold()
    lines: list[str] = []
    for heading, rows in sections.items():
        if wanted.capitalize() in sections:
            rows = rows if wanted == heading.casefold() else []
        else:
            rows = [row for row in rows if wanted in " ".join(row).casefold()]
        if rows and heading == "Theorems":
            lines += ["", heading, *aligned(rows, "  ")]
        elif rows and heading == "Limits":
            lines += ["", f"Lower limits (each {LIMITS_THEOREMS})", *aligned(rows, "  ")]
        elif rows:
            lines += ["", heading, *(f"  {call}\n{wrapped(text, ' ' * 6)}" for call, text in rows)]
    if not lines:
        raise InputError(f"no theorem, algorithm or loss mentions {word!r}")
    print_lines(lines[1:])


def _described(constructors: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, constructor in constructors.items():
        if not callable(constructor):  # an algorithm or a loss that the user has made
            yield name, str(constructor)
            continue
        arguments = ", ".join(map(_as_typed, signature(constructor).parameters.values()))
        summary = (constructor.__doc__ or "").partition("\n")[0]
        # Its other letters are the constructor's keywords, which no notation changes.
        yield f"{name}({arguments})", re.sub(r"\bm\b", users_name("m"), summary.replace("`", ""))


def _as_typed(argument: Parameter) -> str:
    if argument.default is Parameter.empty:
        return f"{argument.name}=" if argument.kind is Parameter.KEYWORD_ONLY else argument.name
    return f"[{argument.name}={'' if argument.default is None else argument.default}]"


def show(id: str, latex: bool, style: str | None) -> None:
    page, theorem = page_of(latex, style), declared().catalogue[id]
    if page is None:
        print_lines([theorem.explain()])
    else:
        shown = to_latex(theorem.statement) if style is None else theorem.equation(style=page)
        if theorem.limits_theorems and style is None:  # a comment would not reach the page
            shown += rf" \quad \text{{({LIMITS_THEOREMS})}}"
        print_lines([*_comments(theorem), shown])


def _comments(theorem: Theorem) -> Iterator[str]:
    """What the statement rests on."""
    needs = [each.describe() for each in (*theorem.premises, *theorem.conditions)]
    comments = [theorem.citation, theorem.consulted, *(f"Needs: {need}" for need in needs)]
    comments += [theorem.describe()] if theorem.bounds_the_gap else []
    comments += [f"It {LIMITS_THEOREMS}"] * theorem.limits_theorems
    comments += [f"Has errata: see symbound show {theorem.id}"] if theorem.errata else []
    comments += disclosure([theorem.id], theorem.errata)
    yield from (f"% {plain(comment)}" for comment in comments)
