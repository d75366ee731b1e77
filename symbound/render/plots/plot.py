"""Plots of formulas against one parameter, and of the occupancy law."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from symbound.arguments import read_integer, read_switch
from symbound.bootstrap.law.distribution import Occupancy
from symbound.errors import InputError
from symbound.printing.letters import one_page
from symbound.render import files, grids
from symbound.render.entries import Entry, axes_for, entries_of, kept_to
from symbound.render.markup import label_of
from symbound.render.plots import rc_params
from symbound.theory.bounds import Bound
from symbound.theory.formulas.formula import Formula
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.formulas.resolution import require_known
from symbound.theory.search.derivation import Derivation
from symbound.theory.tags import Error, Guarantee, Predictor

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from symbound.render.plots.figures import Item

SUFFIXES = (".pdf", ".svg", ".png")
_OF_A_STABILITY = ("", "value", "bound on the stability")  # labels of the vertical axis


def plot(
    subject: Any,
    at: At = None,
    *,
    ax: "Axes | None" = None,
    path: files.PathLike | None = None,
    error: str | None = None,
    envelope: bool = False,
    crossings: bool = False,
    title: str | None = None,
    points: int = 200,
    **bindings: Any,
) -> "Axes":
    """Draw formulas against the one binding that is a range, and return the axes.

    Parameters
    ----------
    subject : Derivation, Formula, str, list, mapping or Occupancy
        As for ``table``. Of a derivation, the bounds in probability for the trained predictor are
        drawn, if it has any; pass ``list(found)`` to draw all.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default they are those of a new figure, which opens no window.
    path : str or path, optional
        A .pdf, .svg or .png file to save the figure in. By default nothing is saved.
    error : {"emp", "loo", "holdout"}, optional
        Keep to the bounds against the training, leave-one-out or hold-out error. By default none is
        left out for its error.
    envelope : bool, default False
        Also draw the least of each kind of bound, leaving out approximate ones.
    crossings : bool, default False
        Mark where comparable curves cross.
    title : str, optional
        Plain text above the plot. None by default.
    points : int, default 200
        The number of points on a curve, at least 2.
    **bindings : number, str, expression, list or range
        Values for names. One is the range, as a pair ``(10, 1e9)`` or as "10..1e9", or else a list.
        A further list of values gives a family of curves. For an integer parameter, the numbers in
        a list or an array are rounded to the nearest integers.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> found = sb.derive(sb.knn(k=1), delta=0.05)
    >>> ax = sb.plot(found["EEP05:thm2"], m=(10, 10**6), path="bound.pdf")
    >>> ax.get_xscale(), ax.get_yscale()
    ('log', 'log')
    """
    if path is not None:
        suffix = files.suffix_of(path, SUFFIXES)
        files.check_writable(path)
    points = read_integer(points, "points", least=2)
    grids.check_size(points)
    envelope, crossings = read_switch(envelope, "envelope"), read_switch(crossings, "crossings")
    against = None if error is None else Error.read(error, "error")
    fixed, axes = grids.split(
        by_name(at, bindings), pairs_are_ranges=True, checked=not isinstance(subject, Occupancy)
    )

    is_own = ax is None
    with rc_params.drawing(rc_params.FOR_NEW_AXES if is_own else rc_params.FOR_ANY_AXES):
        from matplotlib.axes import Axes

        from symbound.render.plots import figures

        if not isinstance(ax, Axes | None):
            raise InputError(f"ax must be one Matplotlib Axes, not a {type(ax).__name__}")
        ax = figures.new_axes()[0] if ax is None else ax
        if isinstance(subject, Occupancy):
            from symbound.render.tables.occupancy import draw_law

            draw_law(ax, subject, fixed, axes, int(points))
        else:
            entries, measured = _parts(subject, against)
            with one_page(name for entry in entries for name in entry.formula.all_names):
                items = draw_entries(
                    ax, entries, fixed, axes, int(points), envelope, crossings, measured
                )
                figures.add_legend(ax, items, may_resize=is_own)
        if title is not None:
            figures.set_literal(ax.set_title("", fontsize=10), str(title), 50)
        if path is not None:
            files.write_files({files.to_path(path): figures.figure_bytes(ax.figure.figure, suffix)})
    return ax


def draw_entries(
    ax: "Axes",
    entries: list[Entry],
    fixed: Mapping[str, Any],
    axes: Mapping[str, grids.Axis],
    points: int = 200,
    envelope: bool = False,
    crossings: bool = False,
    measured: Mapping[Any, Any] = {},
) -> list["Item"]:
    """Draw formulas and measurements, and return the lines of the legend."""
    from symbound.render.plots import curves, drawing, figures

    items = figures.earlier_items(ax)
    if entries:
        axes = axes_for(entries, fixed, axes)
        sweep = curves.sweep_of(entries, fixed, axes, points)
        if measured and sweep.name != "m":
            raise InputError(f"measurements are drawn against `m`, not against `{sweep.name}`")
        sampled = curves.curves_of(entries, fixed, axes, sweep)
        items += drawing.draw(ax, sampled, sweep, envelope, crossings)
    else:
        require_known({*fixed, *axes}, {"m"})
    if measured:
        items += [figures.Item(None, "Measured")] * any(item.handle is None for item in items)
        items += [x for pair in measured.items() for x in drawing.draw_measured(ax, *pair)]
        drawing.frame(ax, "m", ax.dataLim.intervalx, ax.dataLim.intervaly)
        ax.set_ylabel("stability" if ax.get_ylabel() in _OF_A_STABILITY else "value")
    if entries:
        drawing.shade_vacuous(ax, sampled, sweep)
    return items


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
    entries = entries_of(subject, lambda found: usual_bounds(found, error))
    return kept_to(error, entries), measured


def _draws_itself(value: Any) -> bool:
    return not isinstance(value, Formula) and callable(getattr(value, "draw", None))


def usual_bounds(found: Derivation | list[Bound], error: Error | None = None) -> list[Bound]:
    """The bounds in probability for the trained predictor, or failing that the nearest to them."""
    bounds = [bound for bound in found if error in (None, bound.error)] or list(found)
    bounds = [bound for bound in bounds if bound.guarantee is Guarantee.PROBABILITY] or bounds
    return [bound for bound in bounds if bound.predictor is Predictor.TRAINED] or bounds
