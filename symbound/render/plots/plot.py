"""Plots of formulas against one parameter, and of the occupancy law."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from symbound.arguments import flag_or_binding, read_integer, read_switch
from symbound.bootstrap.law.distribution import Occupancy
from symbound.errors import InputError
from symbound.render import files, grids
from symbound.render.bands import no_band
from symbound.render.entries import Entry, entries_of, kept_to
from symbound.render.markup import Tex, label_of
from symbound.render.plots import inline, rc_params
from symbound.render.plots.wishes import Wishes, read_legend, read_panels
from symbound.render.styles import Style, read_style
from symbound.theory.bounds import Bound
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.search.derivation import Derivation, of_the_first_edition, of_the_usual_errors
from symbound.theory.tags import Error, Guarantee, Predictor

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUFFIXES = (".pdf", ".svg", ".png", ".pgf")


def plot(
    subject: Any,
    at: At = None,
    *,
    ax: "Axes | None" = None,
    path: files.PathLike | None = None,
    error: str | None = None,
    envelope: bool = False,
    crossings: bool = False,
    title: str | Tex | None = None,
    points: int = 200,
    style: str | Style | None = None,
    panels: str | None = None,
    colours: Any = None,
    colors: Any = None,
    legend: str | bool = "auto",
    notes: bool = True,
    band: bool = False,
    **bindings: Any,
) -> "Axes":
    """Draw formulas against the one binding that is a range, and return the axes.

    Parameters
    ----------
    subject : Derivation, Comparison, Formula, str, list, mapping or Occupancy
        As for ``table``. Of a derivation, a choice is drawn that has the paper's bounds and the
        least ones; pass ``list(found)`` to draw all.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default they are those of a new figure, which opens no window.
    path : str or path, optional
        A .pdf, .svg, .png or .pgf file to save the figure in. By default nothing is saved.
    error : {"emp", "loo", "holdout", "oob"}, optional
        Keep to the bounds against the training, leave-one-out or hold-out error. By default none is
        left out for its error.
    envelope : bool, default False
        Also draw the least of each kind of bound, leaving out approximate ones.
    crossings : bool, default False
        Mark where comparable curves cross.
    title : str or Tex, optional
        Text above the plot. None by default.
    points : int, default 200
        The number of points on a curve, at least 2.
    style : str or Style, optional
        The layout, such as "icml", whose width, type sizes and fonts the figure has. By default it
        has the width of "article", and the fonts of your Matplotlib settings.
    panels : str, optional
        A name that is bound to a list, for one panel for each value; or "kind", for one for each
        kind of bound. By default there is one panel.
    colours : list, str or mapping, optional
        Colours in turn, a Matplotlib colormap's name, or the colours of some labels. By default
        they suit colour-blind readers.
    colors : list, str or mapping, optional
        Another spelling of ``colours``, with the same default.
    legend : str or bool, default "auto"
        "below", "right", "none", or a place such as "upper right". With "auto" it is inside if
        there is a free place. "short" is the same, without a comparison's theorems.
    notes : bool, default True
        With False, the footnotes are left to your caption. What a curve assumes always stays.
    band : bool, default False
        Shade from each bound down to its ``lower_limit()``. That limits theorems, not your own
        learner.
    **bindings : number, str, expression, list or range
        Values for names. One is the range, as a pair ``(10, 1e9)`` or as "10..1e9", or else a list.
        A further list of values gives a family of curves. For an integer parameter, the numbers in
        a list or an array are rounded to the nearest integers.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on, or the first of the panels.

    Examples
    --------
    >>> found = sb.derive(sb.knn(k=1), delta=0.05)
    >>> ax = sb.plot(found["EEP05:thm2"], m=(10, 10**6), path="bound.pdf")
    >>> ax.get_xscale(), ax.get_yscale()
    ('log', 'log')
    """
    suffix = None
    if path is not None:
        suffix = files.suffix_of(path, SUFFIXES)
        files.check_writable(path)
    points = read_integer(points, "points", least=2)
    grids.check_size(points)
    against = Error.read_if_given(error, "error")
    is_law = isinstance(subject, Occupancy)
    band = flag_or_binding(band, "band", bindings)
    fixed, axes = grids.split(by_name(at, bindings), pairs_are_ranges=True, checked=not is_law)
    if colours is not None and colors is not None:
        raise InputError("give colours or colors, not both")
    wishes = Wishes(
        None if style is None else read_style(style),
        points,
        read_switch(envelope, "envelope"),
        read_switch(crossings, "crossings"),
        () if title is None else label_of(title),
        read_panels(panels, axes),
        colors if colours is None else colours,
        read_legend(legend),
        read_switch(notes, "notes"),
        band,
    )
    entries, measured = ([], {}) if is_law else _parts(subject, against)
    if wishes.panels and (ax is not None or measured or not entries):
        raise InputError("panels go with formulas on a new figure: not with ax, data or a law")

    if wishes.band and not entries:
        raise no_band([])

    is_own = ax is None
    with rc_params.drawing(rc_params.FOR_NEW_AXES if is_own else rc_params.FOR_ANY_AXES):
        from matplotlib.axes import Axes

        from symbound.render.plots import composition

        if not isinstance(ax, Axes | None):
            raise InputError(f"ax must be one Matplotlib Axes, not a {type(ax).__name__}")
        if is_law:
            ax, content = composition.of_law(ax, subject, fixed, axes, wishes, suffix)
        else:
            ax, content, _ = composition.of_curves(
                ax, entries, measured, fixed, axes, wishes, suffix
            )
    if path is not None:
        files.write_files({files.to_path(path): content})
    if is_own:
        inline.show_later(ax)
    return ax


def _parts(subject: Any, error: Error | None) -> tuple[list[Entry], dict[Any, Any]]:
    """The formulas to draw, and the measurements that draw themselves."""
    if _draws_itself(subject):
        subject = {"measured": subject}
    measured = {}
    if isinstance(subject, Mapping):
        measured = {label_of(label): x for label, x in subject.items() if _draws_itself(x)}
        subject = {label: x for label, x in subject.items() if not _draws_itself(x)}
        if measured and not subject:
            return [], measured
    entries = entries_of(subject, lambda found: _candidates(found, error))
    return kept_to(error, entries), measured


def _draws_itself(value: Any) -> bool:
    return not isinstance(value, Formula) and callable(getattr(value, "draw", None))


def _candidates(found: Derivation, error: Error | None) -> list[Bound]:
    """The bounds that ``thinned`` chooses from, once their values are known."""
    bounds = of_the_usual_errors([x for x in found if error in (None, x.error)] or list(found))
    usual = (*usual_bounds(of_the_first_edition(bounds)), *usual_bounds(bounds))
    return [bound for bound in bounds if any(bound.kind == each.kind for each in usual)]


def usual_bounds(bounds: list[Bound]) -> list[Bound]:
    """The bounds in probability for the trained predictor, or failing that the nearest to them."""
    bounds = [bound for bound in bounds if bound.guarantee is Guarantee.PROBABILITY] or bounds
    return [bound for bound in bounds if bound.predictor is Predictor.TRAINED] or bounds
