"""The colours of curves: ours, or the user's choice."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import is_color_like

from symbound.errors import InputError, suggestion
from symbound.render.markup import label_of, label_text

# Okabe and Ito's colours, which colour-blind readers can tell apart, without the yellow.
USUAL = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_PALEST = 0.75  # the greatest luminance of a line that shows on white


def chosen(colours: Any, names: Sequence[Collection[str]]) -> list[Any]:
    """For curves that go by these names, the user's colour of each, or None."""
    if colours is None:
        return [None] * len(names)
    if isinstance(colours, Mapping):
        given = {label_text(label_of(key)): _checked(x) for key, x in colours.items()}
        known = {name for own in names for name in own}
        for name in sorted(given.keys() - known):
            raise InputError(f"colours: no curve has the label {name!r}. {suggestion(name, known)}")
        return [next((given[x] for x in own if x in given), None) for own in names]
    if isinstance(colours, str) and colours in mpl.colormaps:
        colours = _from_map(colours, len(names))
    elif isinstance(colours, str):
        colours = [each.strip() for each in colours.split(",")]
    if not isinstance(colours, Iterable) or not (cycle := list(map(_checked, colours))):
        raise InputError("colours must be a list, a colormap's name, or {a label: a colour, ...}")
    return [cycle[number % len(cycle)] for number in range(len(names))]


def _checked(colour: Any) -> Any:
    if not is_color_like(colour):
        raise InputError(f"colours: Matplotlib has no colour or colormap {colour!r}")
    return colour if isinstance(colour, str) else tuple(colour)


def _from_map(name: str, count: int) -> Any:
    colormap = mpl.colormaps[name]
    every = colormap(np.arange(colormap.N))
    if colormap.N <= 20:  # a palette, to be taken in order
        return every
    dark = every[every[:, :3] @ (0.299, 0.587, 0.114) <= _PALEST]
    usable = dark if len(dark) else every
    return usable[np.linspace(0, len(usable) - 1, count).round().astype(int)]
