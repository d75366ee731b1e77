"""Write every table, figure, equation and proof that note.tex and slides.tex input."""

from pathlib import Path

import symbound as sb

OUT = Path(__file__).resolve().parent / "generated"


def write(name, latex):
    (OUT / name).write_text(latex, encoding="utf-8", newline="\n")


# The note has n points, B members, subsets of s points, an L-Lipschitz loss and a level eta.
with sb.Notation(m="n", T="B", p="s", B="L", delta="eta"):
    base = sb.tikhonov(lam="lam", objective="mean", sigma=1, kappa=1)
    learners = {
        "Tikhonov": base,
        "Bagged": sb.bagging(base),
        "Subbagged": sb.subbagging(base),
        "Disjoint": sb.disjoint_bagging(base),
    }
    values = {"lam": 0.1, "L": 1, "M": 1, "W": 1, "eta": 0.05, "s": "sqrt(n)"}
    stabilities = sb.compare(learners, stability="uniform")
    rivals = sb.compare(learners, error="emp", at=values)
    in_print = sb.compare(learners, error="emp", sources=["EEP05", "PRMR02"], at=values)
    bagged = sb.derive(learners["Bagged"])["EEP05:thm17-emp-bagging"]
    best = rivals.best(n=10**6, B=1000)["Tikhonov"].unbind("lam", "L", "M", "eta")
    sizes = [10**3, 10**5, 10**7]

    OUT.mkdir(exist_ok=True)
    write("references.bib", sb.bibtex([stabilities, rivals, in_print, bagged]))
    write("note-proof.tex", bagged.proof(label="eq:bagged", style="icml"))
    write("note-best.tex", best.equation(label="eq:best", style="icml"))
    write("slides-bagged.tex", bagged.equation(style="beamer"))
    write("slides-proof.tex", bagged.proof(style="beamer"))

    caption = sb.Tex(r"Stability on $n$ points.")
    table = sb.table(stabilities, style="icml", caption=caption, label="tab:stability", notes=False)
    table.save(OUT / "note-stabilities.tex")
    caption = sb.Tex(r"The best bounds of 2002 and 2005, at level $1-\eta$.")
    table = sb.table(
        in_print, n=sizes, B="n", style="icml", caption=caption, label="tab:print", notes=False
    )
    table.save(OUT / "note-in-print.tex")
    caption = sb.Tex(r"The best bounds that symbound knows.")
    table = sb.table(rivals, n=sizes, B="n", style="icml", caption=caption, label="tab:best")
    table.save(OUT / "note-gaps.tex")
    sb.table(stabilities, style="beamer", notes=False).save(OUT / "slides-stabilities.tex")
    sb.table(rivals, n=sizes, B="n", style="beamer").save(OUT / "slides-gaps.tex")

    curves = {"n": (100, 10**6), "B": 1000, "band": True, "legend": "short", "notes": False}
    pair = sb.compare({x: learners[x] for x in ("Tikhonov", "Subbagged")}, error="emp", at=values)
    sb.plot(pair, **curves, style="icml", path=OUT / "note-curves.pdf")
    sb.plot(pair, **curves, style="beamer", path=OUT / "slides-curves.pdf")
