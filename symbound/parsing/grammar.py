r"""The grammar of formulas, read by recursive descent. No text is ever run as code.

    sum     = terms [("\over" | "\choose") terms]
    terms   = product {("+" | "-") product}
    product = signed {("*" | "/") signed | power}
    signed  = {"+" | "-"} power
    power   = atom ["!"] ["^" signed]
    atom    = number ["%"] | name | bracket | "√" atom | call | pieces | summation | law
            | function ["_" atom] ["^" atom] ("(" sum {"," sum} ")" | power)
            | ("\frac" | "\binom") atom atom | "\sqrt" ["[" sum "]"] atom
    bracket = sum between ( ), [ ], { }, | |, ⌊ ⌋ or ⌈ ⌉

The rest is in names.py, stability_calls.py, summations.py and conditions.py. Where people disagree
on a reading, as with ``1/2m`` or ``log 2/delta``, the text is refused.
"""

import re
from collections.abc import Callable

import sympy as sp

from symbound.errors import InputError, ParseError
from symbound.parsing import conditions, stability_calls, summations
from symbound.parsing.checked_arithmetic import (
    CALLS,
    RESERVED,
    add,
    decimal,
    finite,
    multiply,
    power,
)
from symbound.parsing.limits import check_depth
from symbound.parsing.names import NameReader, is_stability
from symbound.parsing.spellings import join_name, split_name
from symbound.parsing.surroundings import WIDE_SPACE
from symbound.parsing.tokens import BRACKETS, Token
from symbound.symbols import delta, epsilon, m

# A product stays a list for as long as it can. SymPy would turn 2*(m + 1) into 2*m + 2 at once,
# and the printed form of sqrt(2)*sqrt(m + 1) would not read back as itself.
Factors = list[sp.Expr]

_NOT_NUMBERS = {"inf", "infinity", "oo", "zoo", "nan", "true", "false", "none", "and", "or"}
_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_STARTS = ("number", "√", r"\sqrt", r"\frac", r"\binom", r"\sum", r"\Pr")
_BREAK = re.compile(rf"{WIDE_SPACE}|\\\\")
_LABEL = re.compile(r"[(\[](?:[A-Z]\.?)?[0-9][0-9.]*[a-h]?[)\]]")  # as in (3b) and [12]


class Parser(NameReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = 0
        self.inside_bars = False
        self.below_the_line = False
        # The token that TeX takes as a whole script or argument. A bracket after it is a factor.
        self.lone: Token | None = None
        self.names_read: dict[Token, str] = {}  # by the word that starts each
        self.laws: dict[sp.Expr, dict[sp.Dummy, summations.Law]] = {}  # by a sum's index
        self.upper_limits: dict[sp.Dummy, sp.Expr] = {}  # likewise

    def formula(self) -> sp.Expr:
        return finite(multiply(*self.sum()))

    def sum(self) -> Factors:
        above = self.terms()
        if self.accept(r"\over"):
            return above + _inverted(self.denominator(self.terms))
        if self.accept(r"\choose"):
            return [CALLS["binomial"].build(multiply(*above), multiply(*self.terms()))]
        return above

    def terms(self) -> Factors:
        spent = self.spent
        terms = [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product())
        self.spent = spent
        return terms[0] if len(terms) == 1 else [add(*(multiply(*term) for term in terms))]

    def product(self) -> Factors:
        start = self.position
        factors = self.signed()
        while True:
            if self.accept("*"):
                factors += self.signed()
            elif self.accept("/"):
                factors += _inverted(self.divisor(factors, start))
            elif self.at_factor():
                self.check_juxtaposition()
                factors += self.power()
            else:
                return factors

    def denominator(self, read: Callable[[], Factors]) -> Factors:
        outside, self.below_the_line = self.below_the_line, True
        factors = read()
        self.below_the_line = outside
        return factors

    def divisor(self, above: Factors, first: int) -> Factors:
        """What a slash divides by. The product so far starts at the position ``first``."""
        slash, start, position = self.last, self.tokens[first].start, self.position
        head = self.text[start : slash.start].strip(" +")
        is_simple = self.next.kind == "number" or self.at_letter()
        below = self.denominator(self.signed)
        if is_simple and self.next.kind in ("+", "-") and self.position == position + 1:
            return self.lost_brackets(above, below[0], first) or below
        # A paper's L/\lambda n divides by both letters, but its 1/2 n may be half of n.
        is_fraction = all(factor.is_number for factor in above + below)
        if self.is_from_paper and is_simple and not is_fraction:
            end, more = self.position, []
            while self.continues_divisor(position):
                more += self.power()
            if not self.at_factor() and self.next.kind != "/":
                return below + more
            self.position = end
        self.refuse_neighbour(start, slash.end, f"({head}/{{}})*{{}}", f"{head}/")
        return below

    def at_letter(self, offset: int = 0) -> bool:
        kind, text = self.peek(offset)[:2]
        return kind == "word" and text.lower() not in (*CALLS, *_NOT_NUMBERS)

    def continues_divisor(self, first: int) -> bool:
        """Whether a constant comes next, or the root of one, with no space that sets it apart."""
        offset = 2 if self.upcoming(r"\sqrt", "{", "word", "}") else int(self.upcoming(r"\sqrt"))
        letter = join_name(*split_name(self.peek(offset).text))
        is_bare = self.source(self.last).isalpha() or self.position == first + 1
        needs_no_space = is_bare and not self.source(self.last).startswith("\\")
        is_apart = self.gap.strip() or (self.gap and needs_no_space)
        return self.at_letter(offset) and not is_stability(letter) and not is_apart

    def lost_brackets(self, above: Factors, below: sp.Expr, first: int) -> Factors | None:
        """Nobody divides m by m, so a paper's ``(m/m-1)`` is m/(m - 1)."""
        is_alone = above == [below] and self.position == first + 3
        cancels = below == 1 or (below.is_Symbol and below in (x.as_base_exp()[0] for x in above))
        if not (cancels and (self.touching or is_alone)):
            return None
        is_enclosed = self.tokens[first - 1].kind == "(" and self.peek(2).kind == ")"
        if is_alone and is_enclosed and below.is_Symbol and self.peek(1).kind == "number":
            return [add(below, multiply(*self.signed()))]
        start, divisor = self.tokens[first].start, self.last
        quotient, head = self.since(start), self.text[start : divisor.start].strip()
        self.product()
        rest = self.since(divisor.end)
        raise ParseError(
            f"{self.since(start)} is ambiguous: "
            f"write {head}({self.since(divisor.start)}) or ({quotient}){rest}"
        )

    def at_factor(self) -> bool:
        kind, text = self.next[:2]
        if kind == "word":
            return text.lower() not in ("and", "or")
        if kind == "|":
            return not self.inside_bars
        return kind in BRACKETS or kind in _STARTS

    def check_juxtaposition(self) -> None:
        self.refuse_equation_number()
        is_fraction = self.upcoming(r"\frac", "{", "number", "}", "{", "number", "}")
        is_numeral = self.last.kind == "number" and self.peek(-2).kind not in ("^", "_")
        # In a paper a number may stand between factors, as in \sqrt{m} 2^k.
        leads_on = self.is_latex and self.peek(1).kind in ("word", "^", r"\sqrt") and not is_numeral
        is_stray = self.next.kind == "number" and not leads_on
        if is_stray or self.last.kind == "%" or (is_numeral and is_fraction):
            raise self.unexpected("an operator such as *")
        if self.last.text == "0" and self.touching and self.peek(-2).kind != "_":
            raise self.unexpected("a decimal number")  # as in 0x10

    def refuse_equation_number(self) -> None:
        """Refuse a factor that is set apart from the formula, or may be its number."""
        rest = "".join(self.peek(offset).text for offset in range(6))
        is_number = self.upcoming("(", "number", ")", "end") and (
            self.is_latex or not self.touching
        )
        if is_number or (_LABEL.fullmatch(rest) and not self.is_close):
            raise ParseError(
                f"{rest} is ambiguous: leave it out if it is an equation number, "
                f"or write *{rest[1:-1]} for a factor"
            )
        if _BREAK.search(self.gap):
            raise ParseError(
                f"what follows {self.gap.strip()} is ambiguous: leave it out if it is a remark "
                r"or another formula, or write \cdot before it for a factor"
            )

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
        start, first, lone = self.next.start, self.next, self.lone
        word = self.braced_name() if self.next.kind == "{" and self.next != self.lone else None
        base = self.word(word) if word else self.atom()
        name = self.names_read.get(word or first)
        if self.is_latex and self.accept("!"):
            base = [CALLS["factorial"].build(multiply(*base))]
        if not (caret := self.accept("^")):
            return base
        if self.is_latex and first.kind == "word" and first.text != "e":
            self.refuse_superscript_label(self.text[start : caret.start])
        self.lone = self.next if self.is_latex else None
        is_one_digit = self.next.kind == "number" and len(self.next.text) == 1
        self.depth += 1
        exponent = self.signed()
        self.depth -= 1
        may_run_on = not self.is_latex or (first.text == "e" and not is_one_digit)
        if self.last.kind == "number" and self.touching and may_run_on:
            head = self.text[start : caret.end]
            self.refuse_neighbour(start, caret.end, f"({head}{{}})*{{}}", head)
        if name and self.next.kind == "(" and first != lone:
            self.refuse_equation_number()
            if is_stability(name):
                stability_calls.refuse_size_after_power(self, word or first, name, caret)
            else:
                self.refuse_raised_call(name, word or first, multiply(*exponent) == -1)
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
            case r"\sum":
                return [summations.sigma(self)]
            case r"\Pr":
                return [summations.probability(self)]
            case r"\frac":
                return self.tex_argument() + _inverted(self.denominator(self.tex_argument))
            case r"\binom":
                return [CALLS["binomial"].build(*(multiply(*self.tex_argument()) for _ in "nk"))]
            case r"\sqrt" | "√":
                return self.root(token)
        outside, self.inside_bars = self.inside_bars, token.kind == "|"
        inner = self.sum()
        self.inside_bars = outside
        self.expect(BRACKETS.get(token.kind, "|"))
        name = _ENCLOSING.get(token.kind)
        return [CALLS[name].build(multiply(*inner))] if name else inner

    def root(self, sign: Token) -> Factors:
        if sign.kind == "√":
            radicand = self.atom()
            if self.last.kind in ("number", "word") and self.touching:
                self.refuse_neighbour(sign.start, sign.end, "sqrt({})*{}", "sqrt")
            return _square_root(radicand)
        if self.next.kind != "[":
            return _square_root(self.tex_argument())
        degree = multiply(*self.atom())
        return [CALLS["root"].build(multiply(*self.tex_argument()), degree)]

    def tex_argument(self) -> Factors:
        self.split_first_character()
        return self.script()

    def script(self) -> Factors:
        if self.next.kind == "word":
            self.split_first_character()
        self.lone = self.next
        return self.atom()

    def word(self, token: Token) -> Factors:
        if token.text.lower() in _NOT_NUMBERS:
            raise InputError(f"{token.text} is not a finite number")
        if (construct := self.construct(token)) is not None:
            return [construct]
        folded = token.text.lower()
        is_command = self.source(token) == "\\" + token.text
        is_long_name = self.upcoming("_", "word") and folded != "log" and not is_command
        is_function = folded in RESERVED or (folded in CALLS and self.is_called(token))
        if is_function and not is_long_name:  # max_weight is a name
            return self.function(token)
        if folded.rstrip("0123456789") in RESERVED and not is_long_name:
            raise ParseError(f"{token.text} is not a name: put a function's argument in brackets")
        name = self.names_read[token] = self.name(token)
        if is_stability(name):
            return [stability_calls.stability(self, token, name)]
        value = self.value_of(name)
        if token != self.lone:
            self.refuse_call(name, token)
        return [value]

    def construct(self, word: Token) -> sp.Expr | None:
        """What this word starts, if that has a grammar of its own."""
        match word.text.lower():
            case "piecewise":
                return conditions.pieces(self)
            case "baggingsum":
                return summations.bagging_sum(self)
            case "sum" if not self.is_latex and self.is_called(word):
                return summations.finite_sum(self)
        if word.text in ("P", "Pr", "Prob") and summations.at_event(self):
            return summations.probability(self)
        return None

    def is_called(self, word: Token) -> bool:
        r"""Whether a word that may name a constant is a function here: ``erf(m)`` or ``\erf m``."""
        if self.is_latex:  # where a name before a bracket may multiply it
            written = self.text[word.start : word.end]
            is_operator = written.startswith(r"\operatorname") and self.next.kind in ("(", "{")
            return is_operator or written == "\\" + word.text
        return self.next.kind == "("

    def function(self, token: Token) -> Factors:
        name = token.text.lower()
        base = [self.logarithm_base()] if name == "log" and self.accept("_") else []
        exponent = multiply(*self.script()) if self.accept("^") else None
        if exponent is not None and not exponent.is_positive:
            raise ParseError(f"{self.since(token.start)} is ambiguous: a power, or an inverse")
        arguments = self.arguments(token) + base
        if name in ("log", "ln") and self.last.kind == ")" and self.is_latex:
            self.refuse_raised_logarithm(token)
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

    def refuse_raised_logarithm(self, function: Token) -> None:
        r"""``\log(n)^2`` squares the logarithm, but ``\log(en/d)^d`` may raise its argument."""
        exponent = self.peek(2 if self.peek(1).kind == "{" else 1)
        inside = (x.text for x in self.tokens if function.end <= x.start < self.last.end)
        if self.next.kind == "^" and exponent.kind == "word" and exponent.text in inside:
            raise ParseError(
                f"{self.since(function.start)}^ is ambiguous: put brackets round the logarithm "
                "to raise it, or the exponent inside its brackets to raise the argument"
            )

    def logarithm_base(self) -> Factors:
        return [self.value_of(self.take().text)] if self.next.text == "e" else self.script()

    def arguments(self, function: Token) -> list[Factors]:
        if not (opening := self.accept("(", "[", "{")):
            return [self.bare_argument(function)]
        arguments = [self.sum()]
        while self.accept(","):
            arguments.append(self.sum())
        self.expect(BRACKETS[opening.kind])
        return arguments

    def bare_argument(self, function: Token) -> Factors:
        if not self.at_factor():
            raise self.unexpected(f"an argument of the function {function.text}")
        head, start = self.since(function.start), self.last.end
        argument = self.power()
        if self.next.text.lower() not in RESERVED:
            self.refuse_neighbour(function.start, start, head + "({})*{}", head)
        above = self.since(start)
        if slash := self.accept("/"):
            position = self.position - 1
            top, bottom = multiply(*argument), multiply(*self.signed())
            is_logarithm = function.text.lower() in ("log", "ln")
            if is_logarithm and not self.at_factor() and self.next.kind != "/":
                # Nobody means log(1), log(2)/delta or log(n/n).
                if top == 1 or (self.is_from_paper and top.is_Integer and bottom == delta):
                    return argument + _inverted([bottom])
                cancels = top.is_Symbol and bottom.as_coeff_Mul()[1].as_base_exp()[0] == top
                # Bars close the argument, but log|H|/delta may still have delta inside.
                is_count = self.tokens[position - 1].kind == "|" and bottom in (m, epsilon**2)
                if self.is_from_paper and (cancels or is_count):
                    self.position = position
                    return argument
            below = self.since(slash.end)
            raise ParseError(
                f"{self.since(function.start)} is ambiguous: "
                f"write {head}({above}/{below}) or {head}({above})/{below}"
            )
        return argument


def _inverted(factors: Factors) -> Factors:
    return [power(factor, sp.S.NegativeOne) for factor in factors]


def _square_root(factors: Factors) -> Factors:
    free = [factor for factor in factors if factor.is_nonnegative]
    rest = multiply(*(factor for factor in factors if not factor.is_nonnegative))
    if any(factor.is_zero for factor in free):
        return [sp.S.Zero]
    number = multiply(*(factor for factor in free if factor.is_Rational))
    return [power(x, sp.S.Half) for x in (number, rest, *(x for x in free if not x.is_Rational))]
