"""Figures that show by themselves in a notebook, as pyplot's do, though pyplot never has them.

A new figure waits, so that later changes to it are seen. It is shown when the cell ends, when the
output widget in which it was made is left, or at ``plt.show()``, unless it was displayed before.
"""

import math
import sys
import threading
from collections.abc import Callable
from functools import partial, wraps
from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARK = "_symbound_since"
_clock = count()


class _Waiting(threading.local):
    """For each thread, since a worker's figure belongs to no cell."""

    def __init__(self) -> None:
        self.figures: dict[Any, tuple[int, Axes]] = {}


_waiting = _Waiting()


def show_later(ax: "Axes") -> None:
    """Have a kernel, if this is one, show the finished figure of these axes once."""
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if getattr(shell, "kernel", None) is None:
        return
    if _show not in shell.events.callbacks["post_execute"]:
        shell.events.register("post_execute", _show)
    if widgets := sys.modules.get("ipywidgets"):
        _precede(widgets.Output, "__enter__", _entering)
        # Not __exit__, which a `with` block that is already running has looked up.
        _precede(widgets.Output, "_flush", partial(_flushing, next(_clock)))
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        _precede(pyplot, "show", lambda *_: _show())
    figure = ax.figure.figure
    _waiting.figures[figure] = next(_clock), ax
    for each in (figure, *figure.axes):  # IPython asks for this first, whatever it then shows
        vars(each)["_repr_mimebundle_"] = partial(_displayed, figure)


def _displayed(figure: Any, **_: Any) -> None:
    _waiting.figures.pop(figure, None)


def _show(since: float = -1) -> None:
    for figure, (made, ax) in list(_waiting.figures.items()):
        if made > since:
            _displayed(figure)
            sys.modules["IPython"].display.display(ax)


def _entering(output: Any) -> None:
    # The widget flushes its streams now, which shows nothing, and again as it is left.
    vars(output).setdefault(_MARK, []).extend([next(_clock), math.inf])


def _flushing(first_watched: int, output: Any) -> None:
    marks = vars(output).get(_MARK)
    _show(marks.pop() if marks else first_watched)


def _precede(owner: Any, name: str, action: Callable[..., None]) -> None:
    """Run the action before each call of another package's function, if it still has that."""
    original = getattr(owner, name, None)
    if original is None or hasattr(original, _MARK):
        return

    @wraps(original)
    def both(*arguments: Any, **keywords: Any) -> Any:
        action(*arguments)
        return original(*arguments, **keywords)

    setattr(both, _MARK, True)
    setattr(owner, name, both)
