"""Any one thing as LaTeX, for a script that writes a paper."""

import math
from typing import Any

import sympy as sp

from symbound.arguments import read_switch
from symbound.parsing.own_symbols import as_the_users, for_printing
from symbound.printing.escaping import escape_latex
from symbound.printing.latex import to_latex
from symbound.printing.letters import one_page
from symbound.printing.statements import Statement, statement_latex
from symbound.render.entries import entries_of
from symbound.render.explanation import disclosure, limit_caveats
from symbound.render.markup import Latex, read_math, without_floats
from symbound.theory import source
from symbound.theory.formulas.formula import as_formula
from symbound.theory.prose import plain
from symbound.theory.source import Erratum


def latex(value: Any, *, inline: bool = False) -> str:
    """A formula, number, relation or condition as LaTeX, without dollars. Each may be text.

    ``inline`` sets fractions with slashes. A formula's status and assumptions are not in the
    result, but a lower limit says what it limits. A rate or an optimum gives its whole answer, with
    its caveats. An erratum gives a paragraph of prose, whose formulas have their dollars.
    """
    inline = read_switch(inline, "inline")
    if isinstance(value, Statement):
        return statement_latex(value, inline)
    if isinstance(value, Erratum):
        return _paragraph(value)
    value = read_math(value) if isinstance(value, str) else as_the_users(value)
    if isinstance(value, sp.Basic):
        return to_latex(for_printing(without_floats(value)), inline=inline)
    formula = as_formula(value)
    with one_page(formula.all_names):
        shown = to_latex(formula.expr, inline=inline)
    if caveats := limit_caveats(formula):
        shown += rf" \quad \text{{({escape_latex(plain('; '.join(caveats)))})}}"
    return shown


def bibtex(subject: Any) -> str:
    """BibTeX entries for everything that these results cite, with each key once.

    Parameters
    ----------
    subject : Formula, Derivation, Comparison, list or mapping
        As for ``table``.

    Returns
    -------
    str
        The content of a .bib file.

    Examples
    --------
    >>> sb.bibtex([sb.theorem("EEP05:thm2"), sb.theorem("EEP05:thm9")]).count("@")
    1
    """
    return source.bibtex(x for entry in entries_of(subject) for x in entry.formula.sources)


def _paragraph(erratum: Erratum) -> str:
    said = Latex(math.inf).sentence
    lines = [rf"\emph{{Printed:}} {said(erratum.printed)}", said(erratum.correction)]
    if erratum.counterexample:
        lines.append(rf"\emph{{Counterexample:}} {said(erratum.counterexample)}")
    return "\n".join([*lines, *disclosure([], [erratum])])
