"""What a derivation shows of itself, in a terminal and in a notebook."""

from symbound.printing.abbreviation import abbreviate_all
from symbound.render.explanation import defined, with_caveats, wrapped
from symbound.render.markup import MARKDOWN
from symbound.theory.search.derivation import Derivation


def overview(found: Derivation) -> str:
    lines = [f"Algorithm: {found.algorithm}", f"Loss: {found.loss}"]
    if found.loss_was_chosen:
        lines[-1] += ", taken as the natural one"
    names = frozenset().union(*(bound.all_names for bound in found))
    short, definitions = abbreviate_all((bound.expr for bound in found), avoid=names)
    for kind in dict.fromkeys(bound.kind for bound in found):
        alike = [pair for pair in zip(found, short, strict=True) if pair[0].kind == kind]
        lines += ["", wrapped(alike[0][0].describe() + ", the gap is at most:")]
        for bound, shown in alike:
            lines += [f"  {bound.label}", f"    {with_caveats(bound, shown)}"]
    if definitions:
        lines += ["", "where", *defined(definitions, "  ")]
    if not len(found):
        lines += ["", "No bound applies; rejected gives the reason for each theorem."]
    return "\n".join(lines)


def derivation_display(found: Derivation) -> str:
    """Markdown: the algorithm, its loss, and a table of the bounds."""
    from symbound.render.tables.table import Table, formula_sheet

    chosen = ", taken as the natural one" if found.loss_was_chosen else ""
    algorithm, loss = (MARKDOWN.text(str(each)) for each in (found.algorithm, found.loss))
    start = f"**Algorithm:** {algorithm}  \n**Loss:** {loss}{chosen}\n\n"
    if not len(found):
        return f"{start}No bound applies; `rejected` gives the reason for each theorem.\n"
    return start + Table(formula_sheet(found))._repr_markdown_()
