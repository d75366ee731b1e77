"""The few nodes that symbound adds to SymPy, and substitution that cannot hang."""

from symbound.expressions.nodes import BaggingSum, BinomialLimit, HeldPower, power
from symbound.expressions.signs import length
from symbound.expressions.substitution import Rule, names_in, substitute

__all__ = [
    "BaggingSum",
    "BinomialLimit",
    "HeldPower",
    "Rule",
    "length",
    "names_in",
    "power",
    "substitute",
]
