"""Figures as PGF pictures, whose text the user's document sets in its own fonts."""

# mypy: allow-untyped-calls
import io
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.backends.backend_pgf import FigureCanvasPgf, LatexError, RendererPgf

from symbound.errors import SymboundError
from symbound.printing.escaping import escape_latex
from symbound.render.plots import rc_params
from symbound.render.plots.lettering import DOLLAR

_SETTINGS = {
    "pgf.texsystem": "pdflatex", "pgf.rcfonts": False,
    "pgf.preamble": r"\usepackage{amsmath,amssymb}\everymath{}",
}  # fmt: skip
# What LaTeX's default encoding lacks.
_ONLY_IN_T1 = re.compile(r"\\(textquotedbl|guillemot(left|right)|dj|DJ|dh|DH|th|TH|k)\{\w?\}")


class _Renderer(RendererPgf):
    """Matplotlib would hand every string to LaTeX as it is."""

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float,
        ismath: Any = False, mtext: Any = None,
    ) -> None:  # fmt: skip
        super().draw_text(gc, x, y, _latex(s, ismath), _font(prop), angle, ismath, mtext)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return super().get_text_width_height_descent(_latex(s, ismath), _font(prop), ismath)


class _Canvas(FigureCanvasPgf):
    def get_renderer(self) -> _Renderer:
        return _Renderer(self.figure, None)


def _latex(text: str, ismath: Any) -> str:
    if ismath == "TeX":  # the user's own text, under usetex
        return text
    if not ismath:
        return _ONLY_IN_T1.sub(r"{\\fontencoding{T1}\\selectfont\g<0>}", escape_latex(text))
    return "$".join(
        part.replace(r"\mathdefault", "").replace(r"\operatorname", r"\mathrm")
        if number % 2
        else _latex(part.replace(r"\$", "$"), False)
        for number, part in enumerate(DOLLAR.split(text))
    )


def _font(font: Any) -> Any:
    """The document's family, in a whole size, since Computer Modern has no others."""
    font = font.copy()
    font.set_family("STIXGeneral")  # any that is not generic leaves the choice to the document
    font.set_size(round(font.get_size_in_points()))
    return font


@contextmanager
def measured_by_latex(figure: Any) -> Iterator[None]:
    """Within this, the figure's text has the size that LaTeX gives it."""
    if shutil.which("pdflatex") is None:
        raise SymboundError(
            "a .pgf file needs pdflatex, to measure its text (Debian: texlive-latex-recommended). "
            "A .pdf file does not"
        )
    canvas = figure.canvas
    with rc_params.drawing(_SETTINGS):
        try:
            _Canvas(figure)
            yield
        except (LatexError, ValueError) as error:
            if not (cause := re.search(r"^\**! *(.*?)\.?$", str(error), re.MULTILINE)):
                raise
            raise SymboundError(f"pdflatex cannot set the figure's text: {cause[1]}") from None
        finally:
            figure.set_canvas(canvas)


def picture(figure: Any) -> bytes:
    """The file, which needs only the package pgf. Call it within ``measured_by_latex``."""
    body = io.StringIO()
    figure.draw(_Renderer(figure, body))
    corner = r"\pgfqpoint{{{:f}in}}{{{:f}in}}".format(*figure.get_size_inches())
    lines = (
        r"% To be \input, with \usepackage{pgf}.",
        r"\begingroup\makeatletter\begin{pgfpicture}",
        rf"\pgfpathrectangle{{\pgfpointorigin}}{{{corner}}}\pgfusepath{{use as bounding box,clip}}",
        body.getvalue() + r"\end{pgfpicture}\endgroup",
    )
    return "".join(f"{line}%\n" for line in lines).encode()
