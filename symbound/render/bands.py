"""The lower limit that ``band=True`` puts under a bound, and whose premises a row's limit has."""

from dataclasses import replace
from typing import NamedTuple

from symbound.errors import AssumptionError, DerivationError
from symbound.render.entries import Entry
from symbound.render.markup import Cited, Label
from symbound.theory.bounds import Bound
from symbound.theory.derived import LowerLimit, Result
from symbound.theory.formulas.formula import Formula
from symbound.theory.search.theorem import Theorem

ONLY_FOR_GAPS = "only a bound on the gap, at a level of confidence or in expectation, has one"


class Band(NamedTuple):
    """An entry's limit, under the same bindings; or why it has none."""

    limit: Entry | None
    reason: str = ""
    is_ruled_out: bool = False  # by the values, such as a large delta


def band_of(entry: Entry) -> Band:
    if not isinstance(entry.formula, Bound):
        return Band(None)
    if entry.failure:
        return Band(None, entry.failure.sentence)
    try:
        return Band(replace(entry, formula=entry.formula.lower_limit()))
    except (AssumptionError, DerivationError) as error:
        return Band(None, error.sentence, isinstance(error, AssumptionError))


def lacks_a_limit(formula: Formula) -> bool:
    """Whether a reader would look for a band here, so that its absence needs a note."""
    return isinstance(formula, Result) and not isinstance(formula, LowerLimit)


def no_band(reasons: list[str]) -> DerivationError:
    why = next(filter(None, reasons), ONLY_FOR_GAPS)
    return DerivationError(f"there is no band to show, as nothing here has a lower limit: {why}")


def is_named_in(label: Label, theorem: Theorem) -> bool:
    """Whether a reader sees this theorem in the label. A corollary's name hides it."""
    name = theorem.readers_name
    cited = (part.name.partition(" via ")[0] for part in label if isinstance(part, Cited))
    return any(each == name or each.endswith(f" of {name}") for each in cited)
