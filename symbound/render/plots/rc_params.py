"""Matplotlib's settings, which belong to the user and are shared by every thread."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from traceback import walk_tb
from typing import Any

from symbound.errors import SymboundError

# Labels are written for Matplotlib's own mathematics, and publishers want embedded TrueType.
FOR_ANY_AXES = {
    "text.parse_math": True, "pdf.fonttype": 42, "pdf.use14corefonts": False,
    "svg.hashsalt": "symbound", "savefig.bbox": None,
}  # fmt: skip
FOR_NEW_AXES = {**FOR_ANY_AXES, "text.usetex": False}

# Besides the settings, Matplotlib's fonts and its parser of mathematics are not safe in threads.
_lock = threading.RLock()


@contextmanager
def drawing(settings: Mapping[str, Any], plain: bool = False) -> Iterator[None]:
    """Load Matplotlib, and hold its lock and these settings. ``plain`` drops the user's style."""
    with _lock:
        mpl = _matplotlib()
        wanted = {**(mpl.rcParamsDefault if plain else {}), **settings}
        wanted.pop("backend", None)  # to read it would load pyplot
        before = {key: mpl.rcParams[key] for key in wanted if mpl.rcParams[key] != wanted[key]}
        try:
            mpl.rcParams.update({key: wanted[key] for key in before})
            yield
        except Exception as error:  # an unusable setting shows only now, and as any kind of error
            modules = (x.f_globals.get("__name__", "") for x, _ in walk_tb(error.__traceback__))
            if not any(name.startswith("matplotlib.") for name in modules):
                raise
            cause = str(error).strip().partition("\n")[0].rstrip(":.") or type(error).__name__
            raise SymboundError(
                f"Matplotlib cannot draw the figure ({cause}). Check its settings, in rcParams or "
                "your matplotlibrc"
            ) from error
        finally:
            mpl.rcParams.update(before)


def _matplotlib() -> Any:
    # No figure of ours has a window, but Matplotlib will not load if it does not know the backend.
    backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
    try:
        import matplotlib as mpl
    except UnicodeDecodeError:
        raise SymboundError("Matplotlib cannot start: your matplotlibrc is not UTF-8") from None
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    if backend:
        with suppress(ValueError):
            mpl.rcParams["backend"] = backend
    return mpl
