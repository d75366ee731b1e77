"""A position among the tokens of a text, with ways to look ahead and to report a surprise."""

from collections.abc import Iterator

from symbound.errors import ParseError
from symbound.parsing.spellings import GREEK
from symbound.parsing.surroundings import bare_formula
from symbound.parsing.tokens import BRACKETS, Token, tokenize
from symbound.parsing.typography import normalised


class Cursor:
    def __init__(self, text: str) -> None:
        text, self.is_latex = bare_formula(text)
        self.text = normalised(text, self.is_latex)
        self.is_from_paper = self.is_latex or not {*GREEK, "√"}.isdisjoint(self.text)
        self.tokens = tokenize(self.text, self.is_latex)
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    @property
    def last(self) -> Token:
        return self.tokens[self.position - 1]

    @property
    def touching(self) -> bool:
        """Whether no space comes before the next token."""
        return self.last.end == self.next.start

    @property
    def gap(self) -> str:
        """The spaces and sizing commands before the next token."""
        start = max((token.end for token in self.tokens[: self.position]), default=0)
        return self.text[start : self.next.start]

    def peek(self, offset: int) -> Token:
        """The token this far after the next, or the end."""
        return self.tokens[min(self.position + offset, len(self.tokens) - 1)]

    def upcoming(self, *kinds: str) -> bool:
        return all(self.peek(offset).kind == kind for offset, kind in enumerate(kinds))

    def source(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def take(self) -> Token:
        self.position += 1
        return self.last

    def accept(self, *kinds: str) -> Token | None:
        return self.take() if self.next.kind in kinds else None

    def accept_word(self, word: str) -> Token | None:
        return self.take() if self.next.text.lower() == word else None

    def expect(self, kind: str, wanted: str = "") -> Token:
        if self.next.kind != kind:
            raise self.unexpected(wanted or f"'{kind}'")
        return self.take()

    def split_first_character(self) -> None:
        r"""Part a digit or letter from the digits after it, as TeX does in ``\frac12``."""
        kind, text, start, end = self.next
        if text[1:].isdigit() and text[0] != "." and len(text) == end - start:
            self.tokens[self.position] = Token("number", text[1:], start + 1, end)
            self.tokens.insert(self.position, Token(kind, text[0], start, start + 1))

    def ahead(self) -> Iterator[tuple[int, int]]:
        """The position and depth of each token inside the bracket that comes next."""
        depth = 0
        for position in range(self.position, len(self.tokens)):
            kind = self.tokens[position].kind
            depth += (kind in BRACKETS) - (kind in BRACKETS.values())
            if depth <= 0:
                return
            yield position, depth

    def enclosed(self) -> list[Token]:
        """The tokens inside the bracket that comes next."""
        return [self.tokens[position] for position, _ in self.ahead()][1:]

    def commas_ahead(self) -> list[int]:
        """The positions of the commas between the arguments that come next."""
        return [i for i, depth in self.ahead() if depth == 1 and self.tokens[i].kind == ","]

    def since(self, start: int) -> str:
        """The text from an offset to the end of the last token taken."""
        return self.text[start : self.last.end].strip()

    def unexpected(self, wanted: str) -> ParseError:
        found = "the end" if self.next.kind == "end" else f"'{self.next.text[:20]}'"
        before = " ".join(self.text[: self.next.start].split())
        place = f" after '{'...' * (len(before) > 30)}{before[-30:]}'" if before else ""
        is_relation = wanted == "an operator" and self.next.kind in ("=", "<", "<=", ">", ">=")
        hint = ". Give one side alone" * is_relation
        return ParseError(f"expected {wanted}{place}, but found {found}{hint}")
