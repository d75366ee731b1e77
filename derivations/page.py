"""Where the scripts write: a LaTeX section in this folder, and its plots in ../figures."""

import re
from decimal import Decimal
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

import symbound as sb

HERE = Path(__file__).resolve().parent
FIGURES = HERE.parent / "figures"

# No date and no version, so that an unchanged figure has unchanged bytes.
METADATA = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
NOTICE = re.compile(r"\s*(\\noindent )?The theorems and errata added by symbound [^.]*\.")
SPECIALS = {sign: "\\" + sign for sign in "#$%&_{}"} | {sign: f"${sign}$" for sign in "<>|"}
SPECIALS |= {"\\": r"$\backslash$", "^": r"\^{}", "~": r"\~{}"}


def math(value):
    """A count, with its thousands marked, or whatever ``sb.latex`` takes, in a line of text."""
    if isinstance(value, int):
        return f"${value:,}$".replace(",", "{,}")
    return f"${sb.latex(value, inline=True)}$"


def display(value, end="."):
    return rf"\[ {sb.latex(value)}{end} \]"


def setting(bindings):
    *others, last = (math(f"{name} = {value}") for name, value in bindings.items())
    return f"{', '.join(others)} and {last}" if others else last


def about(value):
    """A float to three digits, which is coarse enough to be the same on every platform."""
    return f"${Decimal(f'{value:.3g}'):f}$"


def quotation(message):
    """What symbound answers, which is plain text, set apart."""
    text = message.rstrip(".").translate(str.maketrans(SPECIALS))
    text = text.replace("$<$=", r"$\leq$").replace("$>$=", r"$\geq$")
    return rf"\begin{{quote}}\small\raggedright {text}.\end{{quote}}"


def tabular(alignment, heading, rows):
    """A booktabs table, for what ``sb.table`` does not hold, such as sample sizes."""
    first, *others = (" & ".join(row) + r" \\" for row in (heading, *rows))
    start = rf"\begin{{center}}\small\begin{{tabular}}{{@{{}}{alignment}@{{}}}}"
    end = r"\end{tabular}\end{center}"
    return "\n".join([start, r"\toprule", first, r"\midrule", *others, r"\bottomrule", end])


def canvas(height=3.0, columns=1, width=4.8):
    """Axes on a figure that is, by default, as wide as the line of a standard article."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(1, columns, sharey=True)
    for ax in figure.axes:
        ax.tick_params(labelsize=8)
        ax.xaxis.label.set_size(9)
        ax.yaxis.label.set_size(9)
        ax.spines[["top", "right"]].set_visible(False)
    return axes


class Page:
    """The section that one script writes. Its text is LaTeX."""

    def __init__(self, script, title):
        self.path = HERE / f"{Path(script).stem}.tex"
        self.parts = [f"% Written by {Path(script).name}. Edit that, not this file."]
        self.parts.append(rf"\section{{{title}}}")

    def heading(self, title):
        self.parts.append(rf"\subsection*{{{title}}}")

    def write(self, *lines):
        """One paragraph, of text, displays and tables."""
        blocks = (line.latex() if isinstance(line, sb.Table) else line for line in lines)
        self.parts.append("\n".join(block.strip() for block in blocks))

    def figure(self, name, ax, caption, formats=("pdf",)):
        FIGURES.mkdir(exist_ok=True)
        for legend in filter(None, (each.get_legend() for each in ax.figure.axes)):
            if NOTICE.match(" ".join(legend.get_title().get_text().split())):
                legend.set_title(None)  # the first page says it
        with mpl.rc_context({"pdf.fonttype": 42}):  # many publishers refuse Type 3 fonts
            for each in formats:
                ax.figure.savefig(FIGURES / f"{name}.{each}", dpi=200, metadata=METADATA[each])
        self.write(
            r"\begin{figure}\centering",
            rf"\includegraphics[width=\linewidth]{{{name}.pdf}}",
            rf"\caption{{{caption}}}\label{{fig:{name}}}",
            r"\end{figure}",
        )

    def save(self):
        # Each snippet says what is model-written. The first page says it once for them all.
        text = re.sub(NOTICE, "", "\n\n".join(self.parts))
        self.path.write_text(text + "\n", encoding="utf-8", newline="\n")
        print(f"wrote derivations/{self.path.name}")
