"""What a command is about: a theorem, the bounds derived for an algorithm, or a plain formula."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from symbound.algorithms.constructors import ALGORITHMS, LOSSES, to_algorithm, to_loss
from symbound.api import derive
from symbound.cli.theorem_file import declared
from symbound.errors import InputError
from symbound.theory.bounds import Bound
from symbound.theory.formulas.formula import Formula
from symbound.theory.search.derivation import Derivation

A_SUBJECT = "a theorem id, an algorithm or a formula"
AN_ALGORITHM = 'an algorithm, such as "knn(k=1)",'


@dataclass(frozen=True)
class Choice:
    """The options that say which of an algorithm's bounds are meant."""

    loss: str | None = None
    sources: Sequence[str] | None = None
    via: Sequence[str] | None = None

    def derive(self, algorithm: str) -> Derivation:
        if is_theorem(algorithm):
            raise InputError(f"{AN_ALGORITHM} is needed here. For a theorem, use show or eval")
        sources = " ".join(self.sources).replace(",", " ").split() if self.sources else None
        own = declared()
        described = to_algorithm(algorithm, own.descriptions)
        loss = None if self.loss is None else to_loss(self.loss, own.descriptions)
        return derive(described, loss, sources=sources, theorems=own.theorems)

    def bounds(self, found: Derivation) -> list[Bound]:
        """Those that ``--via`` names, by id or by the label that is printed; without it, all."""
        if not self.via:
            return list(found)
        picked = (found[name] for name in self.via)
        return list({bound.label: bound for bound in picked}.values())

    def require_unused(self) -> None:
        for option, value in vars(self).items():
            if value:
                raise InputError(f"--{option} goes with an algorithm, and there is none here")


def read_subject(text: str, choice: Choice) -> Formula | Derivation:
    if is_theorem(text):
        return declared().catalogue[text].formula
    return choice.derive(text) if _is_algorithm(text) else Formula(text)


def is_theorem(text: str) -> bool:
    """Whether it is meant as an id, even if misspelt or without its source."""
    item = f":{text.casefold()}"
    has_item = any(theorem.id.casefold().endswith(item) for theorem in declared().catalogue)
    is_bare = has_item and not text.isalpha() and not _is_algorithm(text)
    return bool(
        is_bare or re.match(r"\w*\s*:|[A-Za-z]+\d\d[ ._-]+(thm|prop|lemma|def|e[qx])", text)
    )


def _is_algorithm(text: str) -> bool:
    """Whether it is meant as one, even if misspelt."""
    call = re.match(r"(\w+)\s*(\(|$)", text)
    if not call:
        return False
    if call[1] in declared().descriptions:
        return True
    name, known = call[1].casefold(), [*ALGORITHMS, *LOSSES]
    has_keyword = len(name) > 2 and re.search(r"\w\s*=(?!=)|\(\s*\)", text)  # unlike P(d=k)
    return bool(name in known or has_keyword or get_close_matches(name, known, cutoff=0.85))
