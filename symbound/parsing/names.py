r"""The part of the grammar that reads a name, and tells whether a bracket after it is a factor.

name      = word {"'" | "^*" | "_" subscript}
subscript = part | "{" part {[","] part} "}" | "{(" digits ")}"
"""

import re
from contextlib import suppress
from itertools import pairwise

import sympy as sp

from symbound.errors import ParseError, suggestion
from symbound.parsing.checked_arithmetic import CALLS, SPELLINGS
from symbound.parsing.cursor import Cursor
from symbound.parsing.sample_sizes import SIZES, word_in_a_subscript
from symbound.parsing.spellings import (
    as_letter,
    decorated,
    greek_name,
    indices_in,
    is_order,
    join_name,
    split_name,
)
from symbound.parsing.tokens import Token, is_known
from symbound.renaming import catalogue_name, users_name
from symbound.symbols import STABILITIES, declaration, m, symbol

CONSTANTS = {"e": sp.E, "pi": sp.pi}
_USUALLY_FUNCTIONS = {"f", "g", "phi", "Phi", "psi", "Gamma", "zeta", "poly", "polylog"}
_ENTROPY_OR_MEAN = {"h", "H", "E"}
_OFTEN_FUNCTIONS = {"F", "R", "ell", "Psi", "Pi", *_ENTROPY_OR_MEAN, *_USUALLY_FUNCTIONS}
_OPERATORS = {"tr", "trace", "var", "cov", "diam", "rank", "det", "dim", "diag", "sign", "sgn"}
_NEVER_FUNCTIONS = {"B", "M", "c", "lam", "rho"}
_UPRIGHT = re.compile(r"\\(?:text|mathrm|mathsf|mathtt|mbox|operatorname)")


def is_stability(letter: str) -> bool:
    return catalogue_name(letter) in STABILITIES


def is_variant_of_stability(name: str) -> bool:
    r"""Whether this is like ``\hat\beta``, which a paper may give a size as it does ``\beta``."""
    letter = as_letter(split_name(name)[0])
    return letter is not None and any(letter[1:4]) and is_stability(letter.base)


def _is_plain(name: str) -> bool:
    """Whether this is one letter that seldom names a function."""
    stem, subscript = split_name(name)
    letter = as_letter(stem)
    is_plain = letter and not letter.font and letter.base not in _OFTEN_FUNCTIONS
    return bool(is_plain) and len(subscript) < 3


class NameReader(Cursor):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.indices: dict[str, sp.Dummy] = {}  # by the user's letter
        self.spent: frozenset[str] = frozenset()  # the indices of sums in earlier terms

    @property
    def own_size(self) -> sp.Expr:
        """The size of a stability or a law that is written without one."""
        return self.indices.get(users_name("m"), m)

    def value_of(self, name: str) -> sp.Expr:
        if name in self.indices:
            return self.indices[name]
        if name in self.spent:
            raise ParseError(
                f"a sum ends at the next + or -, but its index {name} comes again after that. Put "
                f"the whole summand in brackets, or give the other {name} another letter"
            )
        if clashes := sorted(indices_in(name) & {*self.indices, *self.spent}):
            index, stem = clashes[0], split_name(name)[0]
            constant = "\\" * bool(greek := greek_name(stem)) + (greek or f" {stem}")
            raise ParseError(
                f"{name} changes with the index {index}, so it cannot be one constant. Write its "
                rf"schedule in {index}, as in \sum_{{{index}=1}}^T c/{index}, or T{constant} "
                "for the sum of T equal steps"
            )
        return CONSTANTS.get(name) or symbol(catalogue_name(name))

    def name(self, token: Token) -> str:
        """The name that starts here. A stability's primes and size are no part of it."""
        self.refuse_run(token)
        stem, subscript = split_name(token.text)
        while True:
            name = join_name(stem, subscript)
            if self.accept("⋆"):
                stem = decorated(stem, "star")
            elif not is_stability(name) and self.accept("'"):
                stem = decorated(stem, "prime")
            elif self.next.kind == "_" and (not is_stability(name) or self.at_label(name)):
                self.take()
                if name == token.text and "_" not in name and subscript:  # as in p1_other
                    stem, subscript = f"{name}_{self.subscript(name)}", ""
                else:
                    subscript += "_" * bool(subscript) + self.subscript(stem)
            else:
                return name

    def braced_name(self) -> Token | None:
        r"""The name in ``{\sigma}_1`` or ``{b'}(m)``, whose braces only guide TeX."""
        start = self.position
        with suppress(ParseError):
            opening = self.expect("{")
            name = self.name(self.expect("word"))
            is_marked = any(x.kind in ("'", "⋆") for x in self.tokens[start : self.position])
            closing = self.expect("}")
            may_be_call = is_marked if is_stability(name) else self.next.kind == "("
            if self.next.kind in ("_", "'", "^") or may_be_call:
                return Token("word", name, opening.start, closing.end)
        self.position = start
        return None

    def refuse_run(self, word: Token) -> None:
        """Refuse the letters in LaTeX that may be one name or several."""
        run = word.text
        if not self.is_latex or self.source(word) != run:
            return
        if not is_known(run):
            raise ParseError(
                rf"{run} is ambiguous in LaTeX: write \mathit{{{run}}} for one name, "
                f"or {' '.join(run)} for a product"
            )
        exponent = self.peek(2 if self.peek(1).kind == "{" else 1)
        is_raised = self.next.kind == "^" and exponent.kind != "number"
        if is_raised and re.fullmatch("[A-Za-z](2|10)", run):
            raise ParseError(
                f"{run}^ is ambiguous in LaTeX: write {run[0]}_{{{run[1:]}}}^ for a name, "
                rf"or {run[0]} \cdot {run[1:]}^ for a product"
            )

    def subscript(self, stem: str) -> str:
        if self.upcoming("{", "(", "number", ")", "}") and self.peek(2).text.isdigit():
            self.position += 5
            return self.tokens[self.position - 3].text
        if not self.accept("{"):
            if self.is_latex and self.next.kind == "word" and not is_known(self.next.text):
                self.refuse_long_subscript(stem)
            text = self.subscript_part()
            while not self.is_latex and self.touching and self.next.kind in ("word", "number"):
                text += self.subscript_part()
            return text
        text, depth = "", 1
        while depth:
            if text and self.accept("}"):
                depth -= 1
            elif self.accept("{"):
                depth += 1
            elif text and not is_stability(join_name(stem, text)) and self.accept(","):
                text += "_" + self.subscript_part()
            else:
                text += self.subscript_part()
        return text

    def refuse_long_subscript(self, stem: str) -> None:
        if (run := self.next.text) == self.source(self.next):
            raise ParseError(
                f"{stem}_{run} is ambiguous in LaTeX: write {stem}_{{{run}}} for one name, "
                f"or {stem}_{run[0]} {run[1:]} for a product"
            )

    def subscript_part(self) -> str:
        if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9_]*", self.next.text):
            raise self.unexpected("letters or digits in the subscript of a name")
        return self.take().text

    def at_label(self, letter: str) -> bool:
        r"""Whether the next subscript makes a new name of a stability's letter: ``\beta_{loo}``."""
        if self.upcoming("_", "{", "(", "number", ")", "}") and self.peek(3).text.isdigit():
            return True
        self.take()
        word, written = self.lone_word()
        self.position -= 1
        if not word or written.startswith(r"\mathit"):
            return False
        reading = word_in_a_subscript(word, self.indices, self.is_latex and written == word)
        is_label_too = len(word) == 1 and _UPRIGHT.match(written)
        if reading == "either" or (is_label_too and catalogue_name(word) not in SIZES):
            raise ParseError(
                f"{letter}_{{{word}}} is ambiguous: write {letter}_{{{' '.join(word)}}} for the "
                f"stability at that size, or a longer label, as in {letter}_{{loo}}, for a constant"
            )
        return reading == "other"

    def lone_word(self) -> tuple[str, str]:
        """The word that is all of the next script, if one is; and how it is written."""
        inside = self.enclosed() if self.next.kind == "{" else [self.next]
        inside = [x for x in inside if x.kind not in ("{", "}")]
        if not inside or any(x.kind != "word" for x in inside):
            return "", ""
        word, written = "".join(x.text for x in inside), self.text[inside[0].start : inside[-1].end]
        return (word, written) if len(inside) == 1 or word == written else ("", "")

    def refuse_superscript_label(self, base: str) -> None:
        r"""Refuse ``S^{(i)}`` and ``\beta^{loo}``, which are seldom powers."""
        kinds = [x.kind for x in self.enclosed()] if self.next.kind == "{" else []
        word, written = self.lone_word()
        is_word = len(word) > 2 and written == word and not is_known(word)
        is_label = (is_word or _UPRIGHT.match(written)) and word not in CALLS
        is_label = is_label and word_in_a_subscript(word, self.indices, True) == "other"
        if is_label or kinds in (["(", "word", ")"], ["(", "number", ")"]):
            word = word or self.peek(2).text
            raise ParseError(
                f"the superscript {word} of {base} is ambiguous: put it in a subscript if it is a "
                f"label, or write {base}^({' '.join(word) if is_word else word}) for a power"
            )

    def refuse_call(self, name: str, word: Token) -> None:
        """Refuse a name that seems to be a function or an operator of what follows it."""
        opening = self.next.kind
        if is_order(name) and opening in ("(", "[", "{"):
            raise ParseError(
                "asymptotic notation hides a constant, and a bound needs it. In place of "
                "O(...), write the constant or a name for it, as in C*(...)"
            )
        if opening == "(" and not self.multiplies_bracket(name, word):
            functions = [*SPELLINGS, *map(users_name, STABILITIES), "Piecewise"]
            is_meant = as_letter(split_name(name)[0]) or self.is_operator(name, word)
            hint = "" if is_meant else suggestion(name, functions)
            if self.is_latex and name.lower() in CALLS:
                hint = rf"In LaTeX the function is \{name.lower()}."
            refusal = f"{name} is not a function. For a product write {name}*(...). "
            raise ParseError(refusal + (hint or "For its value, give the whole quantity one name."))
        # A constant called Var may well stand before a logarithm.
        has_operand = opening in ("word", "[", "{") and self.is_operator(name, word)
        has_operand &= self.next.text not in CALLS or "operatorname" in self.source(word)
        if (opening == "[" and self.is_functional(name)) or has_operand:
            raise ParseError(
                f"{name} is not a function. Give the whole quantity one name, or for a product "
                f"write {name}*(...)"
            )

    def refuse_raised_call(self, name: str, word: Token, is_inverse: bool) -> None:
        r"""``L^2(T + 1)`` is a product, but ``R^2(h)`` and ``\Phi^{-1}(1 - \delta)`` are calls."""
        is_call = self.is_operator(name, word) or is_variant_of_stability(name)
        is_call |= self.is_close and self.is_usually_function(name, word)
        if is_inverse:  # where Q is the normal tail
            is_call |= name == "Q" or not (declaration(catalogue_name(name)) or _is_plain(name))
        if is_call or self.at_lone_argument():
            raised = self.since(word.start)
            raise ParseError(
                f"{raised}(...) is ambiguous: give the whole quantity one name if {name} is a "
                f"function, or write {raised}*(...) for a product"
            )

    @property
    def is_close(self) -> bool:
        """Whether no space comes before the next bracket, which may have a size."""
        return bool(re.fullmatch(r"(\\m?left|\\[bB]igg?l?)?", self.gap))

    def is_operator(self, name: str, word: Token) -> bool:
        r"""Whether this is like ``\operatorname{supp}`` or ``\mathrm{Tr}``."""
        font = _UPRIGHT.search(self.source(word))
        is_known_one = split_name(name)[0].lower() in _OPERATORS
        return font is not None and (is_known_one or font[0] == r"\operatorname")

    def at_lone_argument(self) -> bool:
        """Whether the next bracket holds one name or number. Nobody brackets that as a factor."""
        start, is_lone = self.position, False
        with suppress(ParseError):
            self.expect("(")
            if not self.accept("number"):
                self.name(self.expect("word"))
            is_lone = self.next.kind == ")"
        self.position = start
        return is_lone

    def is_functional(self, name: str) -> bool:
        """Whether this is like ``E[X]`` or ``R_emp[f]``."""
        stem, subscript = split_name(name)
        if stem in ("E", "P", "Var", "Cov"):
            return True
        is_argument = self.peek(1).kind == "word" and not self.at_bracketed_sum()
        is_argument = is_argument and not any(x.kind in ("/", "*", "^") for x in self.enclosed())
        return is_argument and (self.is_latex or subscript.isalpha())

    def at_bracketed_sum(self) -> bool:
        outermost = [self.tokens[i].kind for i, depth in self.ahead() if depth == 1][2:]
        return "+" in outermost or "-" in outermost

    def is_constant(self, name: str, word: Token) -> bool:
        """Whether a paper's name, before the bracket that comes next, is surely no function."""
        if declaration(catalogue_name(name)) or name in self.indices:
            return True
        if self.touching:
            return _is_plain(name)
        is_function = (
            self.is_usually_function(name, word) or split_name(name)[0] in _ENTROPY_OR_MEAN
        )
        return not (is_function and self.is_close)

    def is_usually_function(self, name: str, word: Token) -> bool:
        r"""Whether this is a letter such as f, or an upright word such as ``\mathrm{kl}``."""
        stem = split_name(name)[0]
        is_word = bool(_UPRIGHT.search(self.source(word))) and not as_letter(stem)
        return is_word or stem in _USUALLY_FUNCTIONS

    def multiplies_bracket(self, name: str, word: Token) -> bool:
        """``m(m - 1)`` is a product, but ``T(m)`` and ``f(m + 1)`` look like functions."""
        inside, is_sum, meant = self.enclosed(), self.at_bracketed_sum(), catalogue_name(name)
        if is_sum and meant == "m":
            return True
        if self.is_operator(name, word) or is_variant_of_stability(name):
            return False
        # No function is its own argument, as n is in n(n + 1).
        pairs = pairwise([*inside, self.next])
        recurs = any(join_name(x.text) == name and after.kind != "_" for x, after in pairs)
        if recurs and (is_sum or (self.is_latex and len(inside) > 1)):
            return True
        if not self.is_latex:
            return False
        is_constant = self.is_constant(name, word)
        if is_sum:
            return is_constant
        kinds = {x.kind if x.text not in CALLS else "call" for x in inside}
        is_raised = self.peek(len(inside) + 2).kind == "^"
        if kinds & {"/", r"\frac", r"\sqrt", r"\sum", "call"}:
            return meant in _NEVER_FUNCTIONS or (is_constant and (is_raised or r"\sum" in kinds))
        return is_constant and is_raised and not self.touching
