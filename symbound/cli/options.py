"""Each argument and option once: its flag, its type and its help."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option


class TableFormat(StrEnum):
    TEXT = "text"
    LATEX = "latex"
    MARKDOWN = "markdown"
    CSV = "csv"


def _value(flags: str, metavar: str, meaning: str, **settings: Any) -> Any:
    return Option(*flags.split(), metavar=metavar, help=meaning, **settings)


def _flag(flag: str, meaning: str) -> Any:
    return Option(flag, help=meaning)


Text = str | None
Texts = list[str] | None

# Each command's usage line and description explain its arguments.
Words = Annotated[Texts, Argument(hidden=True)]
Id = Annotated[str, Argument(hidden=True, metavar="ID")]
Word = Annotated[Text, Argument(hidden=True)]

Loss = Annotated[Text, _value("--loss", "LOSS", "The loss, such as gibbs; else the natural one.")]
Sources = Annotated[Texts, _value("--sources", "KEYS", "Only these sources, such as EEP05,BE02.")]
Via = Annotated[
    Texts, _value("--via", "ID", "Only the bound or stability with this id; may be repeated.")
]
Digits = Annotated[int, _value("--digits", "N", "Significant digits.", min=1, max=10_000)]
SomeDigits = Annotated[int | None, _value("--digits", "N", "Significant digits; else 3.", min=1)]
Notation = Annotated[Texts, _value("--notation", "LETTERS", "Your letters, as in m=n,delta=eta.")]
Theorems = Annotated[
    Texts, _value("--theorems", "FILE.py", "Run this for your theorems, algorithms and notation.")
]
Json = Annotated[bool, _flag("--json", "Print one JSON object.")]

Latex = Annotated[bool, _flag("--latex", "Print LaTeX.")]
Style = Annotated[Text, _value("--style", "STYLE", "The page: icml, ieee, beamer, width=8cm, ...")]
All = Annotated[bool, _flag("--all", "List every bound, and the theorems that give none.")]
Target = Annotated[Text, _value("--gap", "GAP", "The gap for the sample sizes; else M/10.")]
Explain = Annotated[bool, _flag("--explain", "Show each derivation, as --via does.")]
Rejected = Annotated[bool, _flag("--rejected", "Give the whole reason for each unused theorem.")]

Gap = Annotated[str, _value("--gap", "GAP", "The most that the bound may be.")]
For = Annotated[Text, _value("--for", "NAME", "The parameter to solve for; else m.")]
Over = Annotated[str, _value("--over", "NAME", "The parameter to choose.")]
Plus = Annotated[str, _value("--plus", "TERM", "A term to add, such as a bias.")]
Within = Annotated[Text, _value("--within", "LOW..HIGH", "Where to look; else the whole domain.")]
Relax = Annotated[bool, _flag("--relax", "Treat an integer parameter as real.")]

Draws = Annotated[Text, _value("--draws", "N", "The number of draws; else m.")]
K = Annotated[Text, _value("--k", "K", "A value of d, a list or a range.")]
Exact = Annotated[bool, _flag("--exact", "Give probabilities as fractions.")]
Approximate = Annotated[bool, _flag("--approximate", "Use the 0.632 rule, which is no bound.")]
Jensen = Annotated[bool, _flag("--jensen", "Give Jensen's upper or lower bound.")]
Expansion = Annotated[int | None, _value("--expansion", "N", "Give N terms for large m.", min=1)]

TableFile = Annotated[Text, _value("--output -o", "FILE", "A .tex, .md, .csv or .txt file.")]
PlotFile = Annotated[str, _value("--output -o", "FILE", "A .pdf, .svg, .png or .pgf file.")]
Outputs = Annotated[
    Texts, _value("--output -o", "PATH", "A table, a figure or a report's folder; may be repeated.")
]
Folder = Annotated[str, _value("--output -o", "DIR", "The folder to write in.")]
Format = Annotated[
    TableFormat | None,
    _value("--format", "FORMAT", "Print text, latex, markdown or csv.", case_sensitive=False),
]
Labels = Annotated[Texts, _value("--label", "TEXT", "A subject's name; one for each, in order.")]
Rates = Annotated[bool, _flag("--rates", "Add a column of orders in m.")]
Caption = Annotated[Text, _value("--caption", "TEXT", "The table's caption.")]
Ref = Annotated[Text, _value("--ref", "KEY", "The table's LaTeX label, such as tab:gaps.")]
Tex = Annotated[bool, _flag("--tex", "Read the caption, the title and the labels as LaTeX.")]
NoNotes = Annotated[bool, _flag("--no-notes", "Leave the notes to your own caption.")]
Panels = Annotated[Text, _value("--panels", "NAME", "One panel for each value of this name.")]
Colours = Annotated[Text, _value("--colours --colors", "LIST", "As in k,red; or a colormap.")]
Legend = Annotated[Text, _value("--legend", "PLACE", "below, right, short, none, upper right, ...")]
OneVia = Annotated[Texts, _value("--via", "ID", "The one theorem to use for all.")]
Stability = Annotated[Text, _value("--stability", "NOTION", "Compare these, such as uniform.")]
Of = Annotated[Text, _value("--of", "loss|prediction", "What changes, in such a stability.")]
Perturbation = Annotated[
    Text, _value("--perturbation", "replace|remove", "What happens to the point.")
]
Error = Annotated[Text, _value("--error", "emp|loo|oob", "Only the bounds against this error.")]
Band = Annotated[bool, _flag("--band", "Add a limit that no such theorem can beat.")]
Envelope = Annotated[bool, _flag("--envelope", "Draw the lower envelope.")]
Crossings = Annotated[bool, _flag("--crossings", "Mark where curves cross.")]
Title = Annotated[Text, _value("--title", "TEXT", "The figure's title.")]

Seed = Annotated[int, _value("--seed", "N", "The seed of the search.", min=0)]
Thorough = Annotated[bool, _flag("--thorough", "Try more and larger worlds.")]
Shrink = Annotated[str, _value("--shrink", "FACTOR", "Scale each bound, to see it refuted.")]
