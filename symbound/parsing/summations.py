r"""The part of the grammar that reads sums, and the law of the number of distinct draws.

summation = "BaggingSum(" sum "," name "," sum ["," sum] ")"
          | "Sum(" sum "," limits {"," limits} ")"
          | "\sum" range product
limits    = "(" name "," sum "," sum ")"
range     = "_{" name "=" sum "}^" atom | "_{" [sum "<="] name "<=" sum "}"
          | "_{" name "\in [" sum "]}"
law       = "P" ["_" atom] "[d" ["_" atom] ["(r)"] "=" sum "]"
"""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from symbound.errors import InputError, ParseError
from symbound.expressions import BaggingSum, substitute
from symbound.expressions.held import HeldSum, sum_index
from symbound.parsing.checked_arithmetic import CALLS, RESERVED, multiply, power
from symbound.parsing.names import CONSTANTS, is_stability
from symbound.parsing.spellings import join_name, split_name
from symbound.parsing.tokens import BRACKETS
from symbound.renaming import users_name
from symbound.symbols import m

if TYPE_CHECKING:
    from symbound.parsing.grammar import Parser


class Law(NamedTuple):
    """``P[d = count]``, for this many draws from this many points."""

    count: sp.Expr
    size: sp.Expr
    draws: sp.Expr

    def written_out(self) -> sp.Expr:
        count, size, draws = self
        orders = CALLS["fallingfactorial"].build(size, count)
        return multiply(orders, CALLS["stirling2"].build(draws, count), power(size, -draws))


def bagging_sum(parser: "Parser") -> sp.Expr:
    commas = parser.commas_ahead()
    if len(commas) not in (2, 3) or parser.tokens[commas[0] + 1].kind != "word":
        raise ParseError("write BaggingSum(rate, index, size), with the draws last if needed")
    name = join_name(*split_name(parser.tokens[commas[0] + 1].text))
    _refuse_index(name, is_stability(name))
    index = sp.Dummy(name, integer=True, positive=True)
    parser.expect("(")
    outside, parser.indices = parser.indices, {**parser.indices, name: index}
    rate = parser.formula()
    parser.indices = outside
    parser.expect(",")
    parser.expect("word")
    sizes = []
    while parser.accept(","):
        sizes.append(parser.formula())
    parser.expect(")")
    if not sizes:
        raise ParseError("the index of a BaggingSum must be a plain name")
    return BaggingSum(rate, index, *sizes)


def finite_sum(parser: "Parser") -> sp.Expr:
    """The limits are read first, from the outermost in, since they name the indices."""
    start, outside, commas = parser.position, parser.indices, parser.commas_ahead()
    if not commas:
        raise ParseError("write Sum(term, (index, first, last))")
    limits: list[tuple[sp.Expr, ...]] = []
    ends: list[int] = []
    for comma in reversed(commas):
        parser.position = comma + 1
        parser.expect("(")
        name = _index_name(parser)
        first, last = (parser.expect(",") and parser.formula() for _ in range(2))
        parser.expect(")")
        limits.insert(0, (_new_index(parser, name, first, last), first, last))
        parser.expect("," if ends else ")")
        ends.append(parser.position)
    parser.position = start + 1
    term = parser.formula()
    parser.expect(",")
    parser.position, parser.indices = ends[0], outside
    return _summed(term, *limits)


def _summed(term: sp.Expr, *limits: tuple[sp.Expr, ...]) -> sp.Expr:
    """The sum, from the innermost limits out. Equal terms are counted, so that they have a rate."""
    for position, (index, first, last) in enumerate(limits):
        count = last - first + 1
        if term.has(index) or not (first.is_integer and last.is_integer and count.is_nonnegative):
            return HeldSum(term, *limits[position:])
        term = multiply(count, term)
    return term


def _index_name(parser: "Parser") -> str:
    return parser.name(parser.expect("word", "the name of an index"))


def _refuse_index(name: str, is_taken: bool) -> None:
    if is_taken:
        raise ParseError(f"{name} already has a meaning, so it cannot be the index of a Sum")


def _new_index(parser: "Parser", name: str, first: sp.Expr, last: sp.Expr) -> sp.Dummy:
    """From here on, the name means the index."""
    is_taken = name in (*CONSTANTS, *parser.indices) or name.lower() in RESERVED
    _refuse_index(name, is_taken or is_stability(name))
    if any(end.is_number and not end.is_integer for end in (first, last)):
        raise InputError("the limits of a Sum must be whole numbers")
    parser.indices = {**parser.indices, name: sum_index(name, first)}
    parser.upper_limits[parser.indices[name]] = last
    return parser.indices[name]


def sigma(parser: "Parser") -> sp.Expr:
    r"""What follows ``\sum``. The summand runs to the next + or - outside brackets."""
    name, first, last = _range(parser)
    outside = parser.indices
    index = _new_index(parser, name, sp.S.Zero if first is None else first, last)
    laws = parser.laws[index] = {}
    term = multiply(*parser.product())
    del parser.laws[index]
    parser.indices, parser.spent = outside, parser.spent | {name}
    if len(laws) == 1 and first in (0, 1, None):
        [(factor, law)] = laws.items()
        weight = term / factor
        if law.size == last and not weight.has(factor):
            count = sp.Dummy(name, integer=True, positive=True)
            rate = multiply(substitute(weight, {index: count}), last, 1 / count)
            return BaggingSum(rate, count, last, law.draws)
    term = substitute(term, {factor: law.written_out() for factor, law in laws.items()})
    if first is None:
        _refuse_term_at_zero(term, index)
        first, term = sp.S.One, substitute(term, {index: sum_index(name)})
        index = sum_index(name)
    return _summed(term, (index, first, last))


def _refuse_term_at_zero(term: sp.Expr, index: sp.Dummy) -> None:
    r"""``\sum_{t \le T}`` may start at 0 or at 1, unless the term at 0 is zero or undefined."""
    at_zero = substitute(term, {index: sp.S.Zero})
    if at_zero != 0 and not at_zero.has(sp.zoo, sp.nan):
        raise ParseError(
            rf"a sum with no first index is ambiguous: write \sum_{{{index.name}=0}} or "
            rf"\sum_{{{index.name}=1}}, with the last index above it"
        )


def _range(parser: "Parser") -> tuple[str, sp.Expr | None, sp.Expr]:
    parser.accept("_")
    kinds = [x.kind for x in parser.enclosed()] if parser.last.kind == "_" else []
    if "=" in kinds and parser.peek(len(kinds) + 2).kind == "^":
        parser.expect("{")
        name = _index_name(parser)
        first = parser.expect("=") and parser.formula()
        parser.expect("}")
        parser.expect("^")
        return name, first, multiply(*parser.script())
    if kinds.count("<=") == 2:
        first = parser.expect("{") and parser.formula()
        name = _index_name(parser) if parser.expect("<=") else ""
        last = parser.expect("<=") and parser.formula()
    elif kinds[:2] == ["word", "<="]:
        parser.expect("{")
        name, first = _index_name(parser), None
        last = parser.expect("<=") and parser.formula()
    elif kinds[1:3] == [r"\in", "["]:
        parser.expect("{")
        name, first = _index_name(parser), sp.S.One
        last = parser.expect(r"\in") and multiply(*parser.atom())
    else:
        raise ParseError(r"a sum needs its first and last index, as in \sum_{t=1}^{T}")
    parser.expect("}")
    return name, first, last


def at_event(parser: "Parser") -> bool:
    """Whether the P just taken is a probability: a bracket with a comparison follows it."""
    start = parser.position
    if parser.accept("_"):
        parser.position += len(parser.enclosed()) + 2 if parser.next.kind == "{" else 1
    found = any(x.kind in ("=", "<", "<=", ">", ">=") for x in parser.enclosed())
    parser.position = start
    return found


def probability(parser: "Parser") -> sp.Expr:
    """What follows P. In a sum over the count it is a placeholder, which ``sigma`` settles."""
    size = None
    if parser.accept("_") and not _skip_seed(parser):
        size = multiply(*parser.script())
    opening = parser.accept("(", "[", "{")
    if not opening or not _skip_letter(parser, "d"):
        raise _other_event()
    draws = multiply(*parser.script()) if parser.accept("_") else None
    if (parser.next.kind == "(" and not _skip_seed(parser)) or not parser.accept("="):
        raise _other_event()
    count = parser.formula()
    size = _unwritten_size(parser, count) if size is None else size
    law = Law(count, size, size if draws is None else draws)
    parser.expect(BRACKETS[opening.kind])
    if law.count not in parser.laws:
        return law.written_out()
    factor = sp.Dummy("P", nonnegative=True)
    parser.laws[law.count][factor] = law
    return factor


def _unwritten_size(parser: "Parser", count: sp.Expr) -> sp.Expr:
    """A bare P is the law of m points, but a sum that runs to s may mean that of s."""
    for name, index in parser.indices.items():
        if count.has(index) and not parser.upper_limits.get(index, m).has(m):
            size = users_name("m")
            raise ParseError(
                f"P is ambiguous in a sum over {name} whose upper limit has no {size}: write "
                f"P_{size} for the law of {size} points, or P_s for that of s points"
            )
    return parser.own_size


def _other_event() -> ParseError:
    return ParseError(
        f"the only probability that is read is P[{users_name('d')}({users_name('r')}) = "
        f"{users_name('k')}], of the number of distinct draws. Give any other a name"
    )


def _skip_seed(parser: "Parser") -> bool:
    """Pass over r, in bold or not, and in brackets or not."""
    start, closings = parser.position, []
    while opening := parser.accept("(", "{"):
        closings.append(BRACKETS[opening.kind])
    is_seed = _skip_letter(parser, "r") or parser.accept_word("rbold")
    if is_seed and all(map(parser.accept, reversed(closings))):
        return True
    parser.position = start
    return False


def _skip_letter(parser: "Parser", letter: str) -> bool:
    """Pass over one of the law's letters, as the paper or the notation has it."""
    start = parser.position
    with suppress(ParseError):
        braced = parser.accept("{")
        if parser.name(parser.expect("word")) == users_name(letter):
            return not braced or bool(parser.expect("}"))
    parser.position = start
    return parser.next.text in (letter, users_name(letter)) and bool(parser.take())
