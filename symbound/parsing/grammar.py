r"""The grammar of formulas, read by recursive descent. No text is ever run as code.

    sum        = product {("+" | "-") product}
    product    = signed {("*" | "/") signed | power}
    signed     = {"+" | "-"} power
    power      = atom ["^" signed]
    atom       = number ["%"] | name ["_" subscript] | bracket | "√" atom
               | stability {"'"} ["_" atom | "(" sum ")"]
               | function ["_" atom] ["^" atom] ("(" sum {"," sum} ")" | power)
               | ("\frac" | "\binom") atom atom | "\sqrt" ["[" sum "]"] atom
               | "Piecewise(" piece {"," piece} ")"
               | "BaggingSum(" sum "," name "," sum ["," sum] ")"
               | "Sum(" sum "," limits {"," limits} ")"
    bracket    = sum between ( ), [ ], { }, | |, ⌊ ⌋ or ⌈ ⌉
    limits     = "(" name "," sum "," sum ")"
    piece      = "(" sum "," condition ")"
    condition  = all {"or" all}
    all        = comparison {("and" | "&") comparison}
    comparison = "True" | "(" condition ")" | sum relation sum {relation sum}
               | sum "is an integer"

Where people disagree on a reading, as with ``1/2m`` or ``log 2/delta``, the text is refused.
"""

import re
from contextlib import suppress
from typing import Any

import sympy as sp

from symbound.errors import InputError, ParseError, suggestion
from symbound.expressions import BaggingSum
from symbound.expressions.held import HeldSum, sum_index
from symbound.parsing.checked_arithmetic import (
    CALLS,
    RESERVED,
    SPELLINGS,
    add,
    decimal,
    derivative,
    finite,
    multiply,
    power,
)
from symbound.parsing.limits import check_depth
from symbound.parsing.renaming import catalogue_name
from symbound.parsing.spellings import join_name, split_name
from symbound.parsing.tokens import BRACKETS, Cursor, Token
from symbound.symbols import STABILITIES, declaration, is_integer, symbol

# A product stays a list for as long as it can. SymPy would turn 2*(m + 1) into 2*m + 2 at once,
# and the printed form of sqrt(2)*sqrt(m + 1) would not read back as itself.
Factors = list[sp.Expr]

CONSTANTS = {"e": sp.E, "pi": sp.pi}
_NOT_NUMBERS = {"inf", "infinity", "oo", "zoo", "nan", "true", "false", "none", "and", "or"}
_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_FUNCTION_NAMES = [*SPELLINGS, *STABILITIES, "Piecewise"]
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "!=": sp.Ne}
_IS_AN_INTEGER = "is an integer"
_AFTER_A_COMPARISON = ("", "and", "or", "&", ")", ",")


class Parser(Cursor):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.inside_bars = False
        self.indices: dict[str, sp.Dummy] = {}

    def formula(self) -> sp.Expr:
        return finite(multiply(*self.sum()))

    def sum(self) -> Factors:
        terms = [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product())
        return terms[0] if len(terms) == 1 else [add(*(multiply(*term) for term in terms))]

    def product(self) -> Factors:
        start = self.next.start
        factors = self.signed()
        while True:
            if self.accept("*"):
                factors += self.signed()
            elif slash := self.accept("/"):
                factors += _inverted(self.signed())
                above = self.text[start : slash.start].strip(" +")
                self.refuse_neighbour(start, slash.end, f"({above}/{{}})*{{}}", f"{above}/")
            elif self.at_factor():
                self.check_juxtaposition()
                factors += self.power()
            else:
                return factors

    def at_factor(self) -> bool:
        kind, text = self.next[:2]
        if kind == "word":
            return text.lower() not in ("and", "or")
        if kind == "|":
            return not self.inside_bars
        return kind in BRACKETS or kind in ("number", "√", r"\sqrt", r"\frac", r"\binom")

    def check_juxtaposition(self) -> None:
        upcoming = "".join(token.kind for token in self.tokens[self.position : self.position + 7])
        mixed_number = self.last.kind == "number" and upcoming == r"\frac{number}{number}"
        if self.next.kind == "number" or self.last.kind == "%" or mixed_number:
            raise self.unexpected("an operator such as *")
        if self.last.text == "0" and self.touching and self.tokens[self.position - 2].kind != "_":
            raise self.unexpected("a decimal number")  # as in 0x10

    def refuse_neighbour(self, start: int, operand: int, apart: str, head: str) -> None:
        """Refuse a factor that may or may not belong to the operand just read."""
        if self.at_factor():
            first, second_start = self.since(operand), self.last.end
            self.check_juxtaposition()
            self.power()
            second = self.since(second_start)
            before, between, _ = apart.rsplit("{}", 2)
            raise ParseError(
                f"{self.since(start)} is ambiguous: "
                f"write {head}({first}*{second}) or {before}{first}{between}{second}"
            )

    def signed(self) -> Factors:
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign.kind == "-"
        return [sp.S.NegativeOne] * negative + self.power()

    def power(self) -> Factors:
        start = self.next.start
        base = self.atom()
        if not (caret := self.accept("^")):
            return base
        self.depth += 1
        exponent = self.signed()
        self.depth -= 1
        if self.last.kind == "number" and self.touching and not self.is_latex:
            head = self.text[start : caret.end]
            self.refuse_neighbour(start, caret.end, f"({head}{{}})*{{}}", head)
        return [power(multiply(*base), multiply(*exponent))]

    def atom(self) -> Factors:
        check_depth(self.depth)
        if not (self.at_factor() or self.next.kind == "|"):
            raise self.unexpected("a number, a name or a bracket")
        self.depth += 1
        factors = self.atom_from(self.take())
        self.depth -= 1
        return factors

    def atom_from(self, token: Token) -> Factors:
        match token.kind:
            case "number":
                return [decimal(token.text) / (100 if self.accept("%") else 1)]
            case "word":
                return self.word(token)
            case r"\frac":
                return self.tex_argument() + _inverted(self.tex_argument())
            case r"\binom":
                return [CALLS["binomial"].build(*(multiply(*self.tex_argument()) for _ in "nk"))]
            case r"\sqrt" if self.next.kind == "[":
                degree = multiply(*self.atom())
                return [CALLS["root"].build(multiply(*self.tex_argument()), degree)]
            case r"\sqrt":
                return _square_root(self.tex_argument())
            case "√":
                radicand = self.atom()
                if self.last.kind in ("number", "word") and self.touching:
                    self.refuse_neighbour(token.start, token.end, "sqrt({})*{}", "sqrt")
                return _square_root(radicand)
        outside, self.inside_bars = self.inside_bars, token.kind == "|"
        inner = self.sum()
        self.inside_bars = outside
        self.expect(BRACKETS.get(token.kind, "|"))
        name = _ENCLOSING.get(token.kind)
        return [CALLS[name].build(multiply(*inner))] if name else inner

    def tex_argument(self) -> Factors:
        self.split_first_character()
        return self.atom()

    def word(self, token: Token) -> Factors:
        folded = token.text.lower()
        if folded in _NOT_NUMBERS:
            raise InputError(f"{token.text} is not a finite number")
        if stability := self.stability_named(token):
            return [self.stability(token, stability)]
        if folded in ("piecewise", "baggingsum"):
            return [self.pieces() if folded == "piecewise" else self.bagging_sum()]
        if folded == "sum" and not self.is_latex and self.is_called(token):
            return [self.finite_sum()]
        after = self.tokens[min(self.position + 1, len(self.tokens) - 1)]
        is_long_name = self.next.kind == "_" and after.kind == "word" and folded != "log"
        is_function = folded in RESERVED or (folded in CALLS and self.is_called(token))
        if is_function and not is_long_name:  # max_weight is a name
            return self.function(token)
        if folded.rstrip("0123456789") in RESERVED and not is_long_name:
            raise ParseError(f"{token.text} is not a name: put a function's argument in brackets")
        name = self.name(token)
        if self.next.kind == "(" and not self.multiplies_bracket(name):
            hint = suggestion(name, _FUNCTION_NAMES)
            if self.is_latex and name.lower() in CALLS:
                hint = rf"In LaTeX the function is \{name.lower()}."
            raise ParseError(f"{name} is not a function. For a product write {name}*(...). {hint}")
        return [self.value_of(name)]

    def is_called(self, word: Token) -> bool:
        r"""Whether a word that may name a constant is a function here: ``erf(m)`` or ``\erf m``."""
        if self.is_latex:  # where a name before a bracket may multiply it
            written = self.text[word.start : word.end]
            is_operator = written.startswith(r"\operatorname") and self.next.kind in ("(", "{")
            return is_operator or written == "\\" + word.text
        return self.next.kind == "("

    def stability_named(self, token: Token) -> str | None:
        """The stability whose letter starts here, if any. That letter may have a subscript."""
        start = self.position
        if (name := catalogue_name(join_name(*split_name(token.text)))) in STABILITIES:
            return name
        with suppress(ParseError):
            if (name := catalogue_name(self.name(token))) in STABILITIES:
                return name
        self.position = start
        return None

    def stability(self, token: Token, name: str) -> sp.Expr:
        order = 0
        while self.accept("'"):
            order += 1
        function, size = STABILITIES[name], self.sample_size(token)
        return derivative(function, order, size) if order else function(size)

    def value_of(self, name: str) -> sp.Expr:
        return self.indices.get(name) or CONSTANTS.get(name) or symbol(catalogue_name(name))

    def name(self, token: Token) -> str:
        written = token.text
        while self.accept("_"):
            braced = self.accept("{")
            part = self.subscript_part()
            while self.next.kind in ("word", "number") and (
                braced or (self.touching and not self.is_latex)
            ):
                part += self.subscript_part()
            if braced:
                self.expect("}")
            written += "_" + part
        return join_name(*split_name(written))

    def subscript_part(self) -> str:
        if not re.fullmatch("[A-Za-z0-9]+", self.next.text):
            raise self.unexpected("letters or digits")
        return self.take().text

    def multiplies_bracket(self, name: str) -> bool:
        """``m(m - 1)`` is a product, but ``T(m)`` and ``f(m + 1)`` look like functions."""
        outermost = [self.tokens[i].kind for i, depth in self.ahead() if depth == 1][2:]
        is_sum = "+" in outermost or "-" in outermost
        in_paper = self.is_latex and (declaration(catalogue_name(name)) or not self.touching)
        return is_sum and bool(catalogue_name(name) == "m" or in_paper)

    def sample_size(self, stability: Token) -> sp.Expr:
        if self.next.kind == "(":
            return multiply(*self.atom())
        if not (mark := self.accept("_")):
            return symbol("m")
        if self.next.kind in BRACKETS:
            return multiply(*self.atom())
        if self.next.kind == "number":
            size = decimal(self.take().text)
            if self.touching and not self.is_latex:
                head = stability.text
                self.refuse_neighbour(stability.start, mark.end, head + "({})*{}", head)
            return size
        if self.next.kind != "word" or len(split_name(self.next.text)[0]) > 1:
            raise self.unexpected("a sample size, such as m or {m-1},")
        return self.value_of(self.take().text)

    def function(self, token: Token) -> Factors:
        name = token.text.lower()
        base = [self.logarithm_base()] if name == "log" and self.accept("_") else []
        exponent = multiply(*self.atom()) if self.accept("^") else None
        if exponent is not None and not exponent.is_positive:
            raise ParseError(f"{self.since(token.start)} is ambiguous: a power, or an inverse")
        arguments = self.arguments(token) + base
        build, (fewest, most), _ = CALLS[name]
        if not fewest <= len(arguments) <= most:
            count = f"{fewest} to {most}" if fewest < most else fewest
            noun = "argument" if most == 1 else "arguments"
            raise ParseError(f"{token.text} takes {count} {noun}, not {len(arguments)}")
        if name == "sqrt":
            value = _square_root(arguments[0])
        else:
            value = [build(*(multiply(*argument) for argument in arguments))]
        return value if exponent is None else [power(multiply(*value), exponent)]

    def logarithm_base(self) -> Factors:
        return [self.value_of(self.take().text)] if self.next.text == "e" else self.atom()

    def arguments(self, function: Token) -> list[Factors]:
        if opening := self.accept("(", "[", "{"):
            arguments = [self.sum()]
            while self.accept(","):
                arguments.append(self.sum())
            self.expect(BRACKETS[opening.kind])
            return arguments
        if not self.at_factor():
            raise self.unexpected(f"an argument of the function {function.text}")
        head, start = self.since(function.start), self.last.end
        argument = self.power()
        if self.next.text.lower() not in RESERVED:
            self.refuse_neighbour(function.start, start, head + "({})*{}", head)
        above = self.since(start)
        if slash := self.accept("/"):
            self.signed()
            below = self.since(slash.end)
            raise ParseError(
                f"{self.since(function.start)} is ambiguous: "
                f"write {head}({above}/{below}) or {head}({above})/{below}"
            )
        return [argument]

    def bagging_sum(self) -> sp.Expr:
        commas = self.commas_ahead()
        if len(commas) not in (2, 3) or self.tokens[commas[0] + 1].kind != "word":
            raise ParseError("write BaggingSum(rate, index, size), with the draws last if needed")
        name = join_name(*split_name(self.tokens[commas[0] + 1].text))
        index = sp.Dummy(name, integer=True, positive=True)
        self.expect("(")
        outside, self.indices = self.indices, {**self.indices, name: index}
        rate = self.formula()
        self.indices = outside
        self.expect(",")
        self.expect("word")
        sizes = []
        while self.accept(","):
            sizes.append(self.formula())
        self.expect(")")
        if not sizes:
            raise ParseError("the index of a BaggingSum must be a plain name")
        return BaggingSum(rate, index, *sizes)

    def finite_sum(self) -> sp.Expr:
        """The limits are read first, from the outermost in, since they name the indices."""
        start, outside, commas = self.position, self.indices, self.commas_ahead()
        if not commas:
            raise ParseError("write Sum(term, (index, first, last))")
        limits: list[tuple[sp.Expr, ...]] = []
        ends: list[int] = []
        for comma in reversed(commas):
            self.position = comma + 1
            limits.insert(0, self.limits())
            self.expect("," if ends else ")")
            ends.append(self.position)
        self.position = start + 1
        term = self.formula()
        self.expect(",")
        self.position, self.indices = ends[0], outside
        return HeldSum(term, *limits)

    def limits(self) -> tuple[sp.Expr, ...]:
        """An index with its first and last values. From here on, the name means the index."""
        self.expect("(")
        name = self.name(self.expect("word", "the name of an index"))
        if name in (*STABILITIES, *CONSTANTS, *self.indices) or name.lower() in RESERVED:
            raise ParseError(f"{name} already has a meaning, so it cannot be the index of a Sum")
        first, last = (self.expect(",") and self.formula() for _ in range(2))
        self.expect(")")
        if any(end.is_number and not end.is_integer for end in (first, last)):
            raise InputError("the limits of a Sum must be whole numbers")
        self.indices = {**self.indices, name: sum_index(name)}
        return self.indices[name], first, last

    def pieces(self) -> sp.Expr:
        self.expect("(")
        pieces: list[tuple[sp.Expr, sp.Basic]] = []
        while not pieces or self.accept(","):
            self.expect("(")
            value = self.formula()
            self.expect(",")
            pieces.append((value, self.condition(in_piece=True)))
            self.expect(")")
        self.expect(")")
        if all(condition is sp.false for _, condition in pieces):
            raise InputError("the formula is undefined: no piece's condition holds")
        return sp.Piecewise(*pieces)

    def condition(self, in_piece: bool) -> sp.Basic:
        """SymPy simplifies the condition of a piece. Any other is left for symbound to decide."""
        options: list[sp.Basic] = []
        while not options or self.accept_word("or"):
            parts = [self.comparison(in_piece)]
            while self.accept("&") or self.accept_word("and"):
                parts.append(self.comparison(in_piece))
            options.append(_joined(sp.And, parts, in_piece))
        return _joined(sp.Or, options, in_piece)

    def comparison(self, in_piece: bool) -> sp.Basic:
        if in_piece and self.accept_word("true"):
            return sp.true
        if self.at_bracketed_condition():
            self.expect("(")
            self.depth += 1
            check_depth(self.depth)
            inner = self.condition(in_piece)
            self.depth -= 1
            self.expect(")")
            return inner
        if not in_piece:
            self.join_is_an_integer()
        left, links = self.formula(), []
        if self.accept(_IS_AN_INTEGER):
            return is_integer(left)
        while relation := self.accept(*_RELATIONS):
            right = self.formula()
            if in_piece and (left.has(sp.Piecewise) or right.has(sp.Piecewise)):
                raise ParseError("the condition of a piece cannot itself have pieces")
            links.append(_RELATIONS[relation.kind](left, right, evaluate=in_piece))
            left = right
        if not links:
            raise self.unexpected("a comparison such as <=")
        return _joined(sp.And, links, in_piece)

    def at_bracketed_condition(self) -> bool:
        inside = [self.tokens[i] for i, _ in self.ahead()]
        after = self.tokens[min(self.position + len(inside) + 1, len(self.tokens) - 1)]
        compares = any(x.kind in _RELATIONS or x.text == "integer" for x in inside)
        return compares and after.text.lower() in _AFTER_A_COMPARISON

    def join_is_an_integer(self) -> None:
        """Make these words one token if they end the comparison. Elsewhere they are three names."""
        depth = 0
        for end in range(self.position, len(self.tokens)):
            kind, text = self.tokens[end][:2]
            if depth == 0 and kind in _RELATIONS:
                return
            if depth == 0 and text.lower() in _AFTER_A_COMPARISON:
                break
            depth += (kind in BRACKETS) - (kind in BRACKETS.values())
        words = self.tokens[max(end - 3, self.position) : end]
        if " ".join(each.text for each in words) == _IS_AN_INTEGER:
            joined = Token(_IS_AN_INTEGER, _IS_AN_INTEGER, words[0].start, words[-1].end)
            self.tokens[end - 3 : end] = [joined]


def _joined(connective: Any, parts: list[sp.Basic], evaluate: bool) -> sp.Basic:
    return connective(*parts, evaluate=evaluate) if len(parts) > 1 else parts[0]


def _inverted(factors: Factors) -> Factors:
    return [power(factor, sp.S.NegativeOne) for factor in factors]


def _square_root(factors: Factors) -> Factors:
    free = [factor for factor in factors if factor.is_nonnegative]
    rest = multiply(*(factor for factor in factors if not factor.is_nonnegative))
    if any(factor.is_zero for factor in free):
        return [sp.S.Zero]
    number = multiply(*(factor for factor in free if factor.is_Rational))
    return [power(x, sp.S.Half) for x in (number, rest, *(x for x in free if not x.is_Rational))]
