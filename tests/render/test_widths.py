import re

import symbound as sb
from symbound.printing.escaping import escape_latex
from symbound.printing.latex import to_latex
from symbound.render.widths import math_width, text_width


def test_estimates_are_close_to_what_pdflatex_measures(bagged, typeset):
    formulas = [to_latex(each.statement) for each in (*sb.catalogue, *bagged)]
    labels = [bound.label for bound in bagged]
    boxes = [*(rf"$\displaystyle {x}$" for x in formulas), *map(escape_latex, labels)]
    log = typeset(*(rf"\setbox0\hbox{{{box}}}\typeout{{width \the\wd0}}" for box in boxes))
    measured = [float(points) / 10 for points in re.findall(r"width ([\d.]+)pt", log)]
    estimates = [*map(math_width, formulas), *map(text_width, labels)]
    ratios = sorted(a / b for a, b in zip(estimates, measured, strict=True))
    assert ratios[0] > 0.97
    assert ratios[len(ratios) // 2] < 1.2
