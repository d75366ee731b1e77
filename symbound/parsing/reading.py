"""Formulas, lists, ranges and names, read from text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction

from symbound.errors import InputError, ParseError, SymboundError
from symbound.expressions.sympy_workarounds import bounded_work
from symbound.parsing.checked_arithmetic import RESERVED, multiply
from symbound.parsing.grammar import Parser
from symbound.parsing.names import CONSTANTS
from symbound.parsing.surroundings import bare_formula, refuse_escapes, without_dollars
from symbound.parsing.tokens import comma_error
from symbound.renaming import (
    Renaming,
    catalogue_letters,
    catalogue_name,
    renamed_by,
    users_name,
)
from symbound.symbols import STABILITIES, declaration, domain_of, m

_NUMBER_OR_LIST = re.compile(r"[-+]?0,[0-9]+([eE]-?[0-9]+|%)?|[1-9][0-9]?,[0-9]{3}(\.[0-9]+)?")
_ROUND_SIZES = re.compile(r"([1-9])0,(1|\1)00")  # such as 50,100 and 20,200
_SUFFIXES = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "G": 10**9}
_SUFFIXED = re.compile(rf"([0-9]*\.?[0-9]+(?:e[0-9]{{1,2}})?)([{''.join(_SUFFIXES)}])")
_DRESSING = re.compile(r"\\(?:text|mathrm|[,;! ])|[\s~$(){}]")
_EQUALS_OR_BRACKET = re.compile(
    r"(?P<equals>&?\s*(?:(?<![<>!=])(?::=|==?)|≔|\\coloneqq(?![A-Za-z]))&?)|[][(){}]"
)
_OPERATORS = frozenset("+-*/^|")
_UNTYPED = {name: f"?{name}" for name in STABILITIES}
_NO_STABILITIES = Renaming(_UNTYPED, {x: name for name, x in _UNTYPED.items()}, {})


class Span(NamedTuple):
    """The range ``low..high``."""

    low: sp.Expr
    high: sp.Expr


@contextmanager
def building() -> Iterator[None]:
    """Bound SymPy's work, and report its refusals as ours."""
    try:
        with bounded_work():
            yield
    except SymboundError:
        raise
    except (TypeError, ValueError, ArithmeticError, NotImplementedError) as error:
        raise InputError(f"the formula has no real value: {error}") from error


def parse(text: str) -> sp.Expr:
    """The formula that a text spells, in plain notation or in LaTeX."""
    value = parse_values(text)
    if isinstance(value, Span):
        raise ParseError(f"one value is needed here, not the range {text.strip()}")
    if isinstance(value, list):
        hint = " (a number takes a decimal point, and no commas)" * bool(re.search(r"\d,\d", text))
        raise ParseError(f"one value is needed here, not the list {text.strip()}{hint}")
    return value


def parse_values(text: str) -> sp.Expr | list[sp.Expr] | Span:
    """One formula, a list such as ``1e3,1e6``, or a range such as ``10..1e9``."""
    parser = Parser(text)
    if _NUMBER_OR_LIST.fullmatch(parser.text) and not _ROUND_SIZES.fullmatch(parser.text):
        raise comma_error(parser.text)
    with building():
        values = [parser.formula()]
        if parser.accept(".."):
            span = Span(values[0], parser.formula())
            parser.expect("end", "the end of the range")
            if (span.high - span.low).is_negative:
                raise InputError(f"the range {parser.text} runs backwards")
            return span
        while parser.accept(","):
            values.append(parser.formula())
        parser.expect("end", "an operator")
    return values if len(values) > 1 else values[0]


def split_equation(text: str) -> tuple[str, str] | None:
    """The two sides of ``name = value``, or None if no equals sign is outside all brackets."""
    inner, is_latex = bare_formula(text)
    depth, signs = 0, []
    for match in _EQUALS_OR_BRACKET.finditer(inner):
        if not match["equals"]:
            depth += 1 if match[0] in "([{" else -1
        elif depth == 0:
            signs.append(match)
    if not signs:
        return None
    if len(signs) > 1:
        raise ParseError(f"{text.strip()[:60]} has several equals signs: write name = value")
    left, right = inner[: signs[0].start()].strip(), inner[signs[0].end() :].strip()
    return (f"${left}$", f"${right}$") if is_latex else (left, right)


def refuse_suffixes(name: str, value: object) -> None:
    """Refuse ``m=10k``, as a value or in a list or range: k is also a name, and so is M."""
    texts = value if isinstance(value, list | tuple) else [value]
    formulas = (bare_formula(text)[0] for text in texts if isinstance(text, str))
    items = (re.split(r"(?<!\\),|\.\.", formula) for formula in formulas)
    for item in (each.strip() for several in items for each in several):
        if not (match := _SUFFIXED.fullmatch(_DRESSING.sub("", item))):
            continue
        numeral, letter = match.groups()
        is_count = domain_of(name).integer or users_name(name) in ("n", "N", "ell")
        is_round = re.fullmatch(r"1|[0-9]+0", numeral)
        # Nobody writes a coefficient 1, and 2M is twice M unless it counts something.
        if (is_count and letter in "kKM") or (is_round and (is_count or letter in "kKM")):
            number = Decimal(numeral) * _SUFFIXES[letter]
            raise ParseError(
                f"{item} is ambiguous: write {number.normalize():f} for the number, "
                f"or {numeral}*{letter} for a product"
            )


def name_meant(name: object) -> str:
    """The catalogue's name for the one that a user binds or asks about.

    Text is in the user's letters. So is a SymPy symbol, unless it is one of the catalogue's.
    """
    if isinstance(name, AppliedUndef) and name.func in STABILITIES.values() and name.args == (m,):
        name = name.func
    declared = declaration(getattr(name, "name", ""))
    return name.name if declared and declared.value == name else _name(name)  # type: ignore[attr-defined]


def canonical_name(name: object) -> str:
    r"""The one spelling of a name: ``δ`` and ``\delta`` are "delta", and ``beta_m`` is "beta".

    No notation applies, as none does to a constructor's keywords.
    """
    with catalogue_letters():
        return _name(name)


def spelling(letter: str) -> str:
    r"""The one spelling of a letter, whatever it means: ``\beta_1`` is "beta1"."""
    with renamed_by(_NO_STABILITIES):
        value = named(letter)
        if not isinstance(value, sp.Symbol):
            raise InputError(f"{letter} is a number")
        return users_name(value.name)


def _name(name: object) -> str:
    if isinstance(name, AppliedUndef) and list(map(str, name.args)) == [users_name("m")]:
        name = name.func
    if isinstance(name, sp.Symbol | UndefinedFunction):
        name = name.name
    if not isinstance(name, str):
        raise InputError(f"a name must be text or a symbol, not {type(name).__name__}")
    if declaration(name) or name in CONSTANTS:
        return catalogue_name(name)
    value = named(name)
    if isinstance(value, AppliedUndef) and value.args != (m,):
        function, size = users_name(value.name), users_name("m")
        raise InputError(f"{name} is not a name: bind {function} itself, as a formula in {size}")
    return "e" if value is sp.E else "pi" if value is sp.pi else value.name


def named(name: str) -> sp.Expr:
    """The symbol, constant or stability that a name stands for."""
    refuse_escapes(name)
    with suppress(InputError), building():
        parser = Parser(name)
        first, *rest = parser.tokens
        is_word = first.kind == "word" and (
            first.text.lower() not in RESERVED or rest[0].kind == "_"
        )
        is_braced = parser.upcoming("{", "word") and _OPERATORS.isdisjoint(x.kind for x in rest)
        is_bare = bare_formula(name)[0] == without_dollars(name)
        if (is_word or is_braced) and is_bare:
            word = parser.braced_name()
            value = multiply(*(parser.word(word) if word else parser.atom()))
            is_named = isinstance(value, sp.Symbol | AppliedUndef | sp.NumberSymbol)
            if is_named and parser.next.kind == "end":
                return value
    raise InputError(f"{name[:40]!r} is not a name")
