"""The part of the grammar that reads what follows a stability's letter.

call = letter {"'"} ["_" atom | "(" sum ")"]
"""

import re
from typing import TYPE_CHECKING

import sympy as sp

from symbound.errors import ParseError
from symbound.parsing.checked_arithmetic import CALLS, decimal, derivative, multiply
from symbound.parsing.names import is_stability
from symbound.parsing.sample_sizes import (
    Reading,
    bracket_in_a_paper,
    may_be_factor,
    may_be_size,
    word_in_a_subscript,
)
from symbound.parsing.spellings import join_name, split_name
from symbound.parsing.tokens import BRACKETS, Token
from symbound.renaming import catalogue_name, users_name
from symbound.symbols import STABILITIES, m

if TYPE_CHECKING:
    from symbound.parsing.grammar import Parser


def stability(parser: "Parser", token: Token, letter: str) -> sp.Expr:
    order = 0
    while parser.accept("'"):
        order += 1
    size = parser.own_size
    if parser.next.kind == "(" and token != parser.lone:
        size = _size_in_brackets(parser, token, letter)
    elif parser.next.kind == "_":
        head, size = parser.since(token.start), _size_below(parser, token)
        if order and size.is_Symbol and size != m:  # as in eq. 24 of EEP05
            written = users_name(size.name)
            raise ParseError(
                f"{parser.since(token.start)} is ambiguous: write {head}({written}) for the "
                f"derivative, or {letter}_{written} if the prime only marks another stability"
            )
        if parser.upcoming("(", "word", ")") and parser.touching:
            written, name = parser.since(token.start), parser.peek(1).text
            raise ParseError(
                f"{written}({name}) is ambiguous: write {written} if it depends on {name}, "
                f"or {written}*{name} for a product"
            )
    function = STABILITIES[catalogue_name(letter)]
    return derivative(function, order, size) if order else function(size)


def _size_in_brackets(parser: "Parser", token: Token, letter: str) -> sp.Expr:
    """The size in the next bracket; or m, if that bracket is left to be read as a factor."""
    head, opening, position = parser.since(token.start), parser.next, parser.position
    is_braced = parser.upcoming("(", "{") and parser.enclosed()[-1].kind == "}"
    # A letter with a subscript of its own has nowhere else to put its size.
    in_paper = (parser.is_latex or not head.isascii()) and not split_name(letter)[1]
    if in_paper and re.search(r"~|\\[,;: ]", parser.gap):
        parser.refuse_equation_number()
    is_primed = parser.last.kind == "'"
    inside = multiply(*parser.atom())
    reading: Reading = "size"
    if in_paper and not (is_primed and inside.is_Symbol):
        reading = bracket_in_a_paper(inside, letter, parser.next.kind == "^", parser.below_the_line)
    elif may_be_factor(inside, letter) and not is_braced:
        reading = "either"
    if reading == "size":
        return inside
    if reading == "other":
        parser.position = position
        return parser.own_size
    written = _inside(parser, opening)
    raise ParseError(
        f"{head}({written}) is ambiguous: write {head}_{{{written}}} for the stability at that "
        f"size, or {head}*({written}) for a product"
    )


def refuse_size_after_power(parser: "Parser", token: Token, letter: str, caret: Token) -> None:
    r"""``\beta^2(m)`` may be the square of ``\beta(m)``, and so may ``\beta_m^2(p)``."""
    opening, position = parser.next, parser.position
    raised = parser.text[token.start : opening.start].removesuffix(parser.gap)
    base = (x.kind for x in parser.tokens[: parser.tokens.index(caret)] if x.start >= token.end)
    has_size = not {"_", "("}.isdisjoint(base)
    is_lone = parser.at_lone_argument()
    inside = multiply(*parser.atom())
    if is_lone or (may_be_size(inside, letter) and not has_size):
        written = _inside(parser, opening)
        head, _, exponent = raised.partition(caret.text)
        call = f"{head}_{{{written}}}^{exponent} for the stability at that size"
        call = f"{raised} if it depends on {written}" if has_size else call
        raise ParseError(
            f"{raised}({written}) is ambiguous: write {call}, or {raised}*({written}) for a product"
        )
    parser.position = position


def _inside(parser: "Parser", opening: Token) -> str:
    """The text in the bracket just read."""
    return parser.since(opening.end)[:-1].removesuffix(r"\right").strip()


def _size_below(parser: "Parser", stability: Token) -> sp.Expr:
    head, mark = parser.since(stability.start), parser.take()
    if parser.next.kind in BRACKETS:
        size = multiply(*parser.atom())
        runs = re.findall(r"(?:^\{|[-+ ])([A-Za-z]{3,})", parser.since(mark.end))
        for run in (x for x in runs if parser.is_latex and x.lower() not in CALLS):
            if word_in_a_subscript(run, parser.indices, may_multiply=True) == "other":
                raise ParseError(
                    f"{parser.since(stability.start)} is ambiguous: write {head}_{{{run}}} for "
                    f"a constant, or {' '.join(run)} for a product in the size"
                )
        return size
    if parser.next.kind == "number":
        size = decimal(parser.take().text)
        if parser.touching and not (parser.is_latex and parser.last.text.isdigit()):
            parser.refuse_neighbour(stability.start, mark.end, head + "({})*{}", head)
        return size
    if parser.next.kind != "word" or is_stability(parser.next.text):
        size = users_name("m")
        raise parser.unexpected(f"a sample size, such as {size} or {{{size}-1}},")
    parser.refuse_run(parser.next)
    return parser.value_of(join_name(*split_name(parser.take().text)))
