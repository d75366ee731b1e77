"""Text to expression, without running it as code; expression to text and to LaTeX."""

from symbound.notation.calls import Call, parse_call
from symbound.notation.conversion import to_expression
from symbound.notation.escaping import escape_latex, escape_markdown
from symbound.notation.latex import latex_terms, to_latex
from symbound.notation.reading import Span, canonical_name, parse, parse_values, refuse_suffixes
from symbound.notation.rounding import format_number, round_significant
from symbound.notation.text import to_text

__all__ = [
    "Call",
    "Span",
    "canonical_name",
    "escape_latex",
    "escape_markdown",
    "format_number",
    "latex_terms",
    "parse",
    "parse_call",
    "parse_values",
    "refuse_suffixes",
    "round_significant",
    "to_expression",
    "to_latex",
    "to_text",
]
