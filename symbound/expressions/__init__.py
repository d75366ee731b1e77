"""The nodes that symbound adds to SymPy, the table of functions, and substitution."""

from symbound.expressions import sympy_patches  # noqa: F401
from symbound.expressions.nodes import BaggingSum, BinomialLimit, HeldPower, power
from symbound.expressions.substitution import Rule, names_in, substitute

__all__ = ["BaggingSum", "BinomialLimit", "HeldPower", "Rule", "names_in", "power", "substitute"]
