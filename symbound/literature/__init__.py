"""The catalogue: every theorem that ``derive`` knows, declared as data.

A paper has a module named after its key, which holds its Source, its theorems, and a tuple
``THEOREMS`` of them. A long paper has one for each section. The modules ``conversions`` and
``proved_*`` hold the results that the manual proves. Premises are written with ``patterns``, for
stabilities, and ``methods``, for facts that name an algorithm.
"""

from importlib import import_module

from symbound.renaming import catalogue_letters
from symbound.theory.search.theorem import Theorem

# The order breaks ties between equally short derivations, so a new paper goes last.
_MODULES = (
    "eep05",
    "eep05_randomised",
    "eep05_bagging",
    "eep05_bagging_bounds",
    "prmr02",
    "dw79",
    "be02",
    "l05",
    "hrs16",
    "bfgt20",
    "wlf16",
    "bkz20",
    "sbw24",
    "conversions",
    "proved_general",
    "proved_bagging",
    "proved_sharp",
    "proved_oob",
    "proved_limits",
)

with catalogue_letters():  # the catalogue loads at first use, which may be under a notation
    THEOREMS: tuple[Theorem, ...] = tuple(
        theorem for name in _MODULES for theorem in import_module(f"{__name__}.{name}").THEOREMS
    )
