"""Write the pages of the manual that come from the code. Run it with ``make docs``."""

from collections.abc import Iterator
from pathlib import Path

import symbound as sb
from docs.reference import python
from symbound.printing.latex import to_latex
from symbound.render.explanation import errata_of

NOTICE = "<!-- Written by `make docs` from the code. Edit the code, not this page. -->"


def catalogue() -> Iterator[str]:
    yield "# Catalogue"
    yield (
        f"The {len(sb.catalogue)} entries, by source. `symbound show ID` prints one. Each is the "
        "statement that is true; [errata](errata.md) lists where print differs. "
        "[Which stability is which](stability.md) explains the premises. Each entry says whether "
        "its printed source was seen. That reading, the errata and the results whose source is "
        "`symbound` are model-written, and have had no human review."
    )
    for source in dict.fromkeys(theorem.source for theorem in sb.catalogue):
        yield f"## {source.key}"
        yield f"{str(source).partition(': ')[2]}."
        for theorem in sb.catalogue:
            if theorem.source == source:
                yield from entry(theorem)


def entry(theorem: sb.Theorem) -> Iterator[str]:
    yield f"### `{theorem.id}`"
    where = f" ({theorem.location})" if theorem.location else ""
    yield f"{theorem.title}{where}. *{theorem.consulted}*"
    needs = [each.describe() for each in (*theorem.premises, *theorem.conditions)]
    if needs:
        yield "Given:"
        yield "\n".join(f"- {need}" for need in needs)
    said = (
        theorem.describe() if theorem.bounds_the_gap else theorem.typical_conclusion.describe_kind()
    )
    yield f"{said[0].upper()}{said[1:]}:"
    yield f"```math\n{to_latex(theorem.statement)}\n```"
    if theorem.notes:
        yield theorem.notes
    if theorem.errata:
        links = (f"[{erratum.key}](errata.md#{erratum.key})" for erratum in theorem.errata)
        yield f"Errata: {', '.join(links)}."


def errata() -> Iterator[str]:
    yield "# Errata"
    yield (
        "Where the two source papers differ from the catalogue. Those of EEP05 were checked "
        "against the printed pages. Those of PRMR02 rest on an OCR transcription alone, so a fault "
        "may be the transcription's. The findings are model-written and have had no human review; "
        "`symbound check` runs the counterexamples."
    )
    for erratum, ids in errata_of(sb.catalogue).items():
        yield f"## {erratum.key}"
        yield f"In {', '.join(f'`{id}`' for id in ids)}."
        yield f"**Printed:** {erratum.printed} {erratum.correction}"
        if erratum.counterexample:
            yield f"**Counterexample:** {erratum.counterexample}"


def pages() -> dict[str, str]:
    return {
        f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (catalogue, errata, python)
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
