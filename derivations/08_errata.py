"""Every erratum of the two papers: what is printed, beside what is true."""

from page import Page

import symbound as sb

page = Page(__file__, "Errata")
page.write(
    "The errata of EEP05 were checked against the printed pages. Those of PRMR02 rest on an OCR",
    "transcription alone.",
    r"The command \texttt{symbound check} runs the counterexamples.",
)

# A catalogue entry is the true statement, and carries its errata. Entries may share one.
affected = {}
for theorem in sb.catalogue:
    if theorem.source.key in ("EEP05", "PRMR02"):
        for erratum in theorem.errata:
            affected.setdefault(erratum.key, []).append((theorem, erratum))

for key, places in affected.items():
    theorem, erratum = places[0]
    page.heading(f"{theorem.source.key}, {theorem.location}")
    page.write(
        rf"{{\raggedright\small \texttt{{{key}}}, in {', '.join(t.id for t, _ in places)}.\par}}",
        rf"\nopagebreak\smallskip\noindent {sb.latex(erratum)}",
    )
    if erratum.printed_expr is not None:
        seen = "printed" if theorem.source.key == "EEP05" else "transcribed"
        page.write(sb.table({seen: erratum.printed_expr, "corrected": theorem.expr}))
page.save()
