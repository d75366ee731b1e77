"""What a check found, as records, as a table and as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from math import isfinite
from textwrap import fill
from typing import Any

from symbound.errors import InputError, suggestion
from symbound.literature.citing import OCR_ONLY
from symbound.render.explanation import UNREVIEWED
from symbound.theory.prose import listed

NO_COUNTEREXAMPLE, REFUTED, NOT_EXERCISED = "no counterexample", "refuted", "not exercised"
FAILS, SURVIVES, HOLDS, REFUSES = "fails", "survives", "holds", "refuses"
CAVEAT = "This is evidence, not proof."


@dataclass(frozen=True)
class CheckResult:
    """``cases`` counts the cases that were not vacuous, up to the first counterexample.

    ``closest_ratio`` is the largest ratio of truth to bound among them, and the inverse for a lower
    bound. ``reason`` says why a statement was not exercised.
    """

    id: str
    outcome: str
    cases: int = 0
    closest_ratio: float | None = None
    counterexample: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class ErratumResult:
    """What became of a false statement, and of the catalogue's own, in the counterexample's world.

    ``printed`` is the false one, which "fails" or "survives". ``entry`` is ours, which "holds",
    "fails", or "refuses" because a premise is missing. ``ocr_only`` says that the paper was read
    in an OCR transcription alone.
    """

    key: str
    id: str
    printed: str
    entry: str
    counterexample: str | None
    ocr_only: bool = field(default=False, repr=False)

    @property
    def confirmed(self) -> bool:
        return self.printed == FAILS and self.entry != FAILS


@dataclass(frozen=True, repr=False)
class CheckReport:
    """A result for each theorem, and one for each erratum that concerns them."""

    results: tuple[CheckResult, ...]
    errata: tuple[ErratumResult, ...] = ()
    seed: int = 0
    thorough: bool = False
    shrink: str = "1"

    def __iter__(self) -> Iterator[CheckResult]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, id: str | int) -> CheckResult:
        if isinstance(id, int):
            return self.results[id]
        for result in self:
            if result.id.casefold() == str(id).casefold():
                return result
        raise InputError(f"{id!r} was not checked. {suggestion(str(id), (r.id for r in self))}")

    @property
    def refuted(self) -> list[CheckResult]:
        return [result for result in self if result.outcome == REFUTED]

    @property
    def ok(self) -> bool:
        """Whether every statement was exercised and stands, and every erratum is confirmed."""
        stand = all(result.outcome == NO_COUNTEREXAMPLE for result in self)
        return stand and all(erratum.confirmed for erratum in self.errata)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, which has no infinity: the ratio to a bound of 0 or less is None."""
        data = asdict(self)
        for result in data["results"]:
            if not isfinite(result["closest_ratio"] or 0):
                result["closest_ratio"] = None
        for erratum in data["errata"]:
            del erratum["ocr_only"]  # the counterexample says it in words
        lists = {name: list(data[name]) for name in ("results", "errata")}
        return {"ok": self.ok, **data, **lists, "note": CAVEAT}

    def __str__(self) -> str:
        rows = [
            (
                r.id,
                r.outcome,
                str(r.cases),
                "" if r.closest_ratio is None else f"{r.closest_ratio:#.3g}",
            )
            for r in self
        ]
        blocks = [_table(("statement", "outcome", "cases", "truth/bound"), rows, "<<>>")]
        blocks += [
            fill(f"{r.id}: {text}", 100, subsequent_indent="  ", break_on_hyphens=False)
            for r in self
            if (text := r.counterexample or r.reason)
        ]
        if self.errata:
            rows = [(each.key, each.id, each.printed, each.entry) for each in self.errata]
            blocks.append(
                _table(("false form", "statement", "that form", "the entry"), rows, "<<<<")
            )
            if unseen := dict.fromkeys(each.id for each in self.errata if each.ocr_only):
                blocks.append(fill(f"{listed(unseen)}: {OCR_ONLY}", 100, break_on_hyphens=False))
            blocks.append(UNREVIEWED)
        outcomes = [result.outcome for result in self]
        shrunk = (
            "" if self.shrink == "1" else f"Each bound was shrunk by the factor {self.shrink}.\n"
        )
        blocks.append(
            f"{shrunk}{outcomes.count(NO_COUNTEREXAMPLE)} with no counterexample, "
            f"{outcomes.count(REFUTED)} refuted, {outcomes.count(NOT_EXERCISED)} not exercised.\n"
            f"Only finitely many worlds were tried. {CAVEAT}"
        )
        return "\n\n".join(blocks)

    __repr__ = __str__


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], sides: str) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join(map("{:{}{}}".format, row, sides, widths)).rstrip()
        for row in (header, ["-" * width for width in widths], *rows)
    )
