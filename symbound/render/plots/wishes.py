"""What a user asks of a plot, checked before Matplotlib is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from symbound.errors import InputError, LimitError, suggestion
from symbound.render.grids import Axis
from symbound.render.markup import Label
from symbound.render.styles import Style
from symbound.theory.formulas.given_bindings import one_name

# Matplotlib's places for a legend, in the order in which they are tried.
INSIDE = (
    "upper right", "lower left", "upper left", "lower right", "center right", "center left",
    "lower center", "upper center", "center",
)  # fmt: skip
BY_KIND = "one panel for each kind"  # which cannot be a name
MAX_PANELS = 12


@dataclass(frozen=True)
class Wishes:
    """The options of ``plot``."""

    style: Style | None = None
    points: int = 200
    envelope: bool = False
    crossings: bool = False
    title: Label = ()
    panels: str | None = None
    colours: Any = None
    legend: str = "auto"
    notes: bool = True
    band: bool = False
    share_of_page: float | None = None  # a height to aim for, in place of one to keep within


def read_legend(legend: Any) -> str:
    place = " ".join(str(legend).casefold().replace("centre", "center").replace("-", " ").split())
    place = {"true": "auto", "best": "auto", "false": "none"}.get(place, place)
    known = ("auto", "below", "right", "none", "short", *INSIDE)
    if place not in known:
        raise InputError(f"legend cannot be {legend!r}. {suggestion(place, known)}")
    return place


def read_panels(panels: Any, axes: Mapping[str, Axis]) -> str | None:
    """The name that has a panel for each of its values, or ``BY_KIND``."""
    if panels is None:
        return None
    if isinstance(panels, str) and panels == "kind" and "kind" not in axes:
        return BY_KIND
    name = one_name(panels)
    if not isinstance(values := axes.get(name), list):
        raise InputError(f'panels needs a list of values, as in `{name}`=[1, 2], or else is "kind"')
    if len(values) > MAX_PANELS:
        raise LimitError(f"a plot may have at most {MAX_PANELS} panels")
    return name
