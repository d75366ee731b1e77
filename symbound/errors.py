"""Every error that symbound raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches

from symbound.renaming import worded


class SymboundError(Exception):
    """The base of all of symbound's errors. Its message names the cause."""

    def __init__(self, *args: object, gist: str = "") -> None:
        # Names stand between backticks in the catalogue's letters, and are shown in the user's.
        super().__init__(*(worded(x) if isinstance(x, str) else x for x in args))
        self.sentence = str(args[0]) if args else ""  # to word again under another notation
        # The cause alone, without the theorem that met it or a remedy for Python's users.
        self.gist = worded(gist) or str(self)


class InputError(SymboundError, ValueError):
    """An argument is unknown, missing, ambiguous or of the wrong kind."""


class ParseError(InputError):
    """Text is not a formula, or could be read as more than one."""


class LimitError(InputError):
    """The request is past one of the documented size limits."""


class AssumptionError(SymboundError, ValueError):
    """A value lies outside its domain, or breaks a theorem's assumption."""


class EvaluationError(SymboundError, ValueError):
    """A formula has no finite real value here, or still has unbound names."""


class DerivationError(SymboundError, LookupError):
    """The theorem that was asked for does not apply."""


class InfeasibleError(SymboundError):
    """No value of the parameter meets the target."""


class UndecidedError(SymboundError):
    """symbound cannot prove an answer, and will not guess one."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that a misspelt one is most likely meant for, if any is close."""
    by_folded = {each.casefold(): each for each in sorted(set(known))}
    return next((by_folded[x] for x in get_close_matches(word.casefold(), by_folded, n=1)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence offering the known word nearest to a misspelt one, or else all of them."""
    words = sorted(set(known))
    if close := nearest(word, words):
        return f"Did you mean {close}?"
    return f"Choose from: {', '.join(words)}." if words else "There are none."
