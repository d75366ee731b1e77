"""What a figure calls its curves, their kinds and their quantity."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from symbound.render.bands import is_named_in, lacks_a_limit
from symbound.render.explanation import LIMIT_NOTE, disclosure, limited_by
from symbound.render.markup import Cited, Label, capitalised, label_text, pieces_of
from symbound.render.plots.curves import Curve, Sampled
from symbound.render.plots.wishes import Wishes
from symbound.theory.bounds import Bound, GapBound, TailBound
from symbound.theory.derived import LowerLimit, StabilityBound
from symbound.theory.facts.claims import notes_on
from symbound.theory.prose import listed
from symbound.theory.tags import Refit

_SHORT = {
    "Theorem": "Thm.", "Theorems": "Thms.", "Corollary": "Cor.", "Corollaries": "Cors.",
    "Proposition": "Prop.", "Propositions": "Props.",
}  # fmt: skip
_REFITS = {each.value.replace("_", " ") for each in Refit}
_QUANTITIES = {Bound: "the gap", TailBound: "the probability", StabilityBound: "the stability"}


@dataclass(frozen=True, eq=False)
class Series:
    """A line of the legend: one curve, or the same one in several panels."""

    curves: Sequence[Curve]
    title: Label
    theorems: str  # in a comparison, unless the heading names them

    @property
    def caveats(self) -> Label:
        assumed = dict.fromkeys(x for c in self.curves for each in c.winners for x in each.assumes)
        said = ["approximate"] * any(curve.is_approximate for curve in self.curves)
        said += [f"if {listed(assumed)}"] if assumed else []
        return tuple(pieces_of("; ".join(said)))

    @property
    def name(self) -> Label:
        """The label of its lines, for programs."""
        return (*self.title, *((" (", *self.caveats, ")") if self.caveats else ()))

    @property
    def label(self) -> Label:
        by = (": ", self.theorems) if self.theorems else ()
        return (*_short(self.title), *by, *self.name[len(self.title) :])

    @property
    def keys(self) -> list[str]:
        """The names by which a user may give it a colour, the most particular first."""
        return _keys(self.title, self.curves[0].entry.title)


def keys_of(curve: Curve, found: Sampled) -> list[str]:
    return _keys(_title(curve, found), curve.entry.title)


def _keys(*labels: Label) -> list[str]:
    return [
        name
        for label in labels
        for name in map(
            label_text,
            (label, _short(label), tuple(getattr(part, "label", part) for part in label)),
        )
    ]


@dataclass(frozen=True)
class Section:
    """The series of one kind."""

    heading: Label
    series: Sequence[Series]

    @property
    def curves(self) -> list[Curve]:
        return [curve for each in self.series for curve in each.curves]


def sections_of(found: Sampled, with_theorems: bool) -> list[Section]:
    kinds: dict[str, dict[Hashable, list[Curve]]] = {}
    for curve in found.curves:
        kinds.setdefault(curve.entry.against, {}).setdefault(curve.key, []).append(curve)
    sections = []
    for members in kinds.values():
        every = [
            Series(x, _title(x[0], found), _theorems(x) * with_theorems) for x in members.values()
        ]
        entry = every[0].curves[0].entry
        heading: Label = (entry.heading or "Other formulas",) if any(kinds) else ()
        if heading and found.is_one_family:
            heading += (": ", *_short(entry.title))
        if len(every) > 1 and len(shared := {x.theorems for x in every}) == 1 and any(shared):
            heading += (", by ", *shared)
            every = [replace(each, theorems="") for each in every]
        elif with_theorems and len(every) > 1 and (source := _one_source(every)):
            heading += (f", from {source}",)
            every = [replace(x, theorems=x.theorems.replace(f" {source}", "")) for x in every]
        sections.append(Section(heading, every))
    return sections


def _one_source(every: Sequence[Series]) -> str:
    """The citation that ends the name of every theorem here, if they cite nothing else."""
    names = [label_text(x.entry.theorem) for each in every for c in each.curves for x in c.winners]
    endings = {name.partition(" [")[2] for name in names}
    return (
        f"[{min(endings)}"
        if len(endings) == 1 and re.fullmatch(r"(after )?\w+]", min(endings))
        else ""
    )


def _title(curve: Curve, found: Sampled) -> Label:
    settings = tuple(part for each in curve.settings for part in (", ", each))
    return settings[1:] if found.is_one_family else (*curve.entry.title, *settings)


def _short(label: Label) -> Label:
    def short(name: str) -> str:
        return re.sub(r"\w+(?= [A-Z]?\.?\d)", lambda word: _SHORT.get(word[0], word[0]), name)

    return tuple(short(part.name) if isinstance(part, Cited) else part for part in label)


def _theorems(curves: Iterable[Curve]) -> str:
    """The theorems of an algorithm's curve, in order along the axis if that is short to say."""
    orders = [
        [name for name, _ in groupby(label_text(_short(x.entry.theorem)) for x in curve.winners)]
        for curve in curves
    ]
    is_in_order = len(orders[0]) <= 3 and all(order == orders[0] for order in orders)
    names = orders[0] if is_in_order else list(dict.fromkeys(x for own in orders for x in own))
    cited = [re.fullmatch(r"([^[]*)( \[[\w ]+\])", name) for name in names]
    for number, (one, other) in enumerate(pairwise(cited)):
        if one and other and one[2] == other[2]:  # a source is named once
            names[number] = one[1]
    return ", then ".join(names) if is_in_order else f"least of {'; '.join(names)}"


def footnotes(found: Sampled) -> list[Label]:
    """What an author may say in the caption instead."""
    winners = [each for curve in found.curves for each in curve.winners]
    ids = (f"{x.entry.name} {x.formula.origin} {x.formula.row_label}" for x in winners)
    limits = (limit.row_label for curve in found.curves for _, limit in curve.limits)
    errors = (x.formula.error for x in winners if isinstance(x.formula, GapBound))
    notes = [*found.notes, *notes_on(errors), *disclosure([*ids, *limits])]
    return [tuple(pieces_of(note)) if isinstance(note, str) else note for note in notes]


def limit_notes(found: Sampled, wishes: Wishes) -> list[Label]:
    """What a figure always says of its lower limits: what they limit, and under whose premises."""
    notes: list[Label] = []
    if any(x.limit is not None or x.formula.rests_on_a_limit for x in found.curves):
        notes.append((LIMIT_NOTE,))
    if whose := _unnamed_premises(found.curves, wishes.legend):
        notes.append(("The premises are those of ", *whose, "."))
    shaded = {curve.key for curve in found.curves if curve.limit is not None}
    lacking: dict[str, dict[Label, None]] = {}
    for curve in (x for x in found.curves if wishes.band and lacks_a_limit(x.formula)):
        if curve.limit is None or (np.isnan(curve.limit) & ~np.isnan(curve.values)).any():
            end = " where unshaded" * (curve.key in shaded) + "."
            lacking.setdefault(end, {})[_short(_title(curve, found))] = None
    return notes + [("No limit is known for ", *_together(x), end) for end, x in lacking.items()]


def _unnamed_premises(curves: Iterable[Curve], legend: str) -> Label:
    """Each theorem that a limit is about and that the legend does not name, with its curves."""
    hidden: dict[Label, dict[Label, None]] = {}
    for curve in curves:
        for sample, limit in curve.limits or [(curve.winners[0], curve.formula)]:
            if (theorem := limited_by(limit)) is None:
                continue
            is_listed = sample.entry.theorem and legend not in ("none", "short")
            label = sample.entry.theorem if is_listed else sample.entry.title
            name = _short((Cited(theorem.readers_name, theorem.id),))
            if not is_named_in(label, theorem):
                hidden.setdefault(name, {})[_short(label)] = None
            elif legend == "none":
                hidden.setdefault(name, {})
    return _together(
        (*name, *[" for "] * bool(x), *_together(x, " and ")) for name, x in hidden.items()
    )


def _together(titles: Iterable[Label], joint: str = "; ") -> Label:
    return tuple(part for title in titles for part in (joint, *title))[1:]


def in_place_of_legend(sections: Sequence[Section]) -> list[Label]:
    """What makes a curve conditional or approximate, for a figure that has no legend."""
    titles: dict[Label, list[Label]] = {}
    for series in (each for section in sections for each in section.series):
        entry = series.curves[0].entry
        # Past its first comma, a kind has qualifiers such as "in expectation". A refit is none.
        weaker = [x for x in entry.against.split(", ")[1:] if x not in _REFITS]
        caveats = (", ".join(weaker), "; " * bool(weaker and series.caveats), *series.caveats)
        if label_text(caveats):
            titles.setdefault(caveats, []).append(_short(series.title))
    return [(*_together(alike), ": ", *caveats, ".") for caveats, alike in titles.items()]


def kind_of(section: Section) -> Label:
    """The title of a kind's panel."""
    return (capitalised(section.curves[0].entry.against or "other formulas"),)


def quantity(curves: Sequence[Curve], is_measured: bool = False) -> Label:
    """The label of the vertical axis."""
    bounded = [
        next((what for kind, what in _QUANTITIES.items() if isinstance(x.formula, kind)), None)
        for x in curves
    ]
    named = dict.fromkeys(filter(None, bounded))
    if is_measured and named.keys() <= {"the stability"}:
        return ("stability",)
    rest = [x.formula for x, what in zip(curves, bounded, strict=True) if what is None]
    are_limits = bool(rest) and all(isinstance(each, LowerLimit) for each in rest)
    if are_limits and not (named or is_measured):
        return ("lower limit on any bound",)
    if named:
        other = ", or lower limit" if are_limits else ", or value" * bool(rest)
        other = ", or stability" if is_measured else other
        return (f"bound on {' or '.join(named)}{other}",)
    if len({curve.entry.name for curve in curves}) > 1 or len(curves[0].entry.name) > 30:
        return ("value",)
    return _short(curves[0].entry.label) or (curves[0].entry.general,)
