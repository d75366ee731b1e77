"""The part of the grammar that reads conditions, and the pieces that they choose between.

pieces     = "Piecewise(" piece {"," piece} ")"
piece      = "(" sum "," condition ")"
condition  = all {"or" all}
all        = comparison {("and" | "&") comparison}
comparison = "True" | "(" condition ")" | sum relation sum {relation sum}
           | sum "is an integer"
"""

from typing import TYPE_CHECKING, Any

import sympy as sp

from symbound.errors import InputError, ParseError
from symbound.parsing.limits import check_depth
from symbound.parsing.tokens import BRACKETS, Token
from symbound.symbols import is_integer

if TYPE_CHECKING:
    from symbound.parsing.grammar import Parser

_RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "!=": sp.Ne}
_IS_AN_INTEGER = "is an integer"
_AFTER_A_COMPARISON = ("", "and", "or", "&", ")", ",")


def pieces(parser: "Parser") -> sp.Expr:
    parser.expect("(")
    found: list[tuple[sp.Expr, sp.Basic]] = []
    while not found or parser.accept(","):
        parser.expect("(")
        value = parser.formula()
        parser.expect(",")
        found.append((value, condition(parser, in_piece=True)))
        parser.expect(")")
    parser.expect(")")
    if all(holds is sp.false for _, holds in found):
        raise InputError("the formula is undefined: no piece's condition holds")
    return sp.Piecewise(*found)


def condition(parser: "Parser", in_piece: bool) -> sp.Basic:
    """SymPy simplifies the condition of a piece. Any other is left for symbound to decide."""
    options: list[sp.Basic] = []
    while not options or parser.accept_word("or"):
        parts = [_comparison(parser, in_piece)]
        while parser.accept("&") or parser.accept_word("and"):
            parts.append(_comparison(parser, in_piece))
        options.append(_joined(sp.And, parts, in_piece))
    return _joined(sp.Or, options, in_piece)


def _comparison(parser: "Parser", in_piece: bool) -> sp.Basic:
    if in_piece and parser.accept_word("true"):
        return sp.true
    if _at_bracketed_condition(parser):
        parser.expect("(")
        parser.depth += 1
        check_depth(parser.depth)
        inner = condition(parser, in_piece)
        parser.depth -= 1
        parser.expect(")")
        return inner
    if not in_piece:
        _join_is_an_integer(parser)
    left, links = parser.formula(), []
    if parser.accept(_IS_AN_INTEGER):
        return is_integer(left)
    while relation := parser.accept(*_RELATIONS):
        right = parser.formula()
        if in_piece and (left.has(sp.Piecewise) or right.has(sp.Piecewise)):
            raise ParseError("the condition of a piece cannot itself have pieces")
        links.append(_RELATIONS[relation.kind](left, right, evaluate=in_piece))
        left = right
    if not links:
        raise parser.unexpected("a comparison such as <=")
    return _joined(sp.And, links, in_piece)


def _at_bracketed_condition(parser: "Parser") -> bool:
    inside = [parser.tokens[i] for i, _ in parser.ahead()]
    after = parser.peek(len(inside) + 1)
    compares = any(x.kind in _RELATIONS or x.text == "integer" for x in inside)
    return compares and after.text.lower() in _AFTER_A_COMPARISON


def _join_is_an_integer(parser: "Parser") -> None:
    """Make these words one token if they end the comparison. Elsewhere they are three names."""
    depth = 0
    for end in range(parser.position, len(parser.tokens)):
        kind, text = parser.tokens[end][:2]
        if depth == 0 and kind in _RELATIONS:
            return
        if depth == 0 and text.lower() in _AFTER_A_COMPARISON:
            break
        depth += (kind in BRACKETS) - (kind in BRACKETS.values())
    words = parser.tokens[max(end - 3, parser.position) : end]
    if " ".join(each.text for each in words) == _IS_AN_INTEGER:
        joined = Token(_IS_AN_INTEGER, _IS_AN_INTEGER, words[0].start, words[-1].end)
        parser.tokens[end - 3 : end] = [joined]


def _joined(connective: Any, parts: list[sp.Basic], evaluate: bool) -> sp.Basic:
    return connective(*parts, evaluate=evaluate) if len(parts) > 1 else parts[0]
