"""Algorithms and losses written as Python calls, such as ``bagging(knn(k=3), T=m)``."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from symbound.errors import ParseError, suggestion
from symbound.parsing.limits import check_depth, check_text
from symbound.parsing.reading import canonical_name
from symbound.parsing.surroundings import refuse_escapes
from symbound.parsing.tokens import comma_error, refuse_commas_in_numbers

_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_PRIMED = re.compile(r"[\w}*\u0300-\u036f]'+\Z")  # a prime on a letter, and no quote
_HEAD = re.compile(r"(\w+)\s*(?:\((.*)\))?", re.DOTALL)
_KEYWORD = re.compile(r"((?:[^=<>!(\[{\"']|\{[^={]*\})+)=(?!=)(.*)", re.DOTALL)


class Call(NamedTuple):
    """A constructor's name and arguments. An argument that is not a call is still text."""

    name: str
    args: "tuple[Call | str, ...]"
    keywords: "dict[str, Call | str]"


def parse_call(text: str, constructors: Collection[str]) -> Call:
    """Read a call of one of the constructors, whose names may be in any letter case."""
    check_text(text)
    return _call(unquoted(text), {name.lower() for name in constructors}, 0)


def _call(text: str, known: set[str], depth: int) -> Call:
    check_depth(depth)
    head = text.partition("(")[0].strip()
    if head.lower() not in known:
        raise ParseError(f"unknown name {head[:40]!r}. {suggestion(head, known)}")
    match = _HEAD.fullmatch(text)
    if not match:
        raise ParseError(f"the call of {head} must end with its closing bracket")
    name, inside = head.lower(), match[2] or ""
    refuse_commas_in_numbers(inside)
    args: list[Call | str] = []
    keywords: dict[str, Call | str] = {}
    previous = ""
    for part in _arguments(inside, name):
        keyword = _KEYWORD.fullmatch(part)
        if part[:1].isdigit() and re.fullmatch(" *[0-9]+" if keywords else " *0", previous):
            raise comma_error(f"{previous.strip()},{part.strip()}", lists=False)
        previous = keyword[2] if keyword else part
        if keyword:
            key = canonical_name(keyword[1].strip())
            if key in keywords:
                raise ParseError(f"{name} is given {key} twice")
            keywords[key] = _value(keyword[2], known, depth)
        elif keywords:
            raise ParseError(f"in {name}, {part.strip()!r} follows a keyword, so it needs one too")
        else:
            args.append(_value(part, known, depth))
    return Call(name, tuple(args), keywords)


def _arguments(text: str, name: str) -> Iterator[str]:
    """Split at the commas outside brackets and quotes."""
    depth, start, closing_quote = 0, 0, ""
    for position, character in enumerate(text):
        if closing_quote:
            closing_quote = "" if character == closing_quote else closing_quote
        elif character in _QUOTES and not _PRIMED.search(text, 0, position + 1):
            closing_quote = _QUOTES[character]
        elif character == "," and depth == 0 and not text.endswith("\\", 0, position):
            yield text[start:position]
            start = position + 1
        elif (depth := depth + (character in "([{") - (character in ")]}")) < 0:
            break
    if depth or closing_quote:
        raise ParseError(f"the {'quotes' if closing_quote else 'brackets'} in {name} do not match")
    if text[start:].strip():
        yield text[start:]


def _value(text: str, known: set[str], depth: int) -> Call | str:
    text = unquoted(text)
    if not text:
        raise ParseError("an argument is empty")
    match = _HEAD.fullmatch(text)
    if match and (match[1].lower() in known or _is_misspelt(match, known)):
        return _call(text, known, depth + 1)
    return text


def _is_misspelt(match: re.Match[str], known: set[str]) -> bool:
    word, inside = match[1].lower(), match[2]
    if inside is None:
        return len(word) > 4 and bool(get_close_matches(word, known, cutoff=0.85))
    may_compare = word in ("piecewise", "p", "pr")
    is_no_formula = not inside.strip() or (not may_compare and _KEYWORD.match(inside))
    return bool(is_no_formula or get_close_matches(word, known, cutoff=0.75))


def unquoted(text: str) -> str:
    refuse_escapes(text)  # stripping would hide one
    text = text.strip()
    is_quoted = len(text) > 1 and _QUOTES.get(text[0]) == text[-1] and text[-1] not in text[1:-1]
    return text[1:-1].strip() if is_quoted else text
