"""Several algorithms side by side, each with the results that compete to be its best."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from symbound.api import derive
from symbound.errors import AssumptionError, DerivationError, InputError, SymboundError
from symbound.render import grids
from symbound.render.markup import Label, label_of, label_text
from symbound.theory.bounds import Bound
from symbound.theory.derived import Result, StabilityBound
from symbound.theory.description import Algorithm, Loss
from symbound.theory.formulas.formula import share
from symbound.theory.formulas.given_bindings import At, by_name
from symbound.theory.prose import as_words, named
from symbound.theory.search.derivation import Derivation, of_the_usual_errors
from symbound.theory.search.theorem import Theorem
from symbound.theory.source import Source, bibtex
from symbound.theory.tags import (
    Error,
    Guarantee,
    Index,
    Notion,
    Of,
    Perturbation,
    Predictor,
    Refit,
    Status,
)

NO_RANKING = "A smaller upper bound does not mean a better algorithm."


@dataclass(frozen=True, eq=False)
class Contender:
    """One algorithm of a comparison. Its results are all of one kind."""

    label: Label
    results: tuple[Result, ...]
    given: frozenset[str] = frozenset()  # names bound for all, which a reader takes to be shared


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What ``compare`` returns. Print it, or pass it to ``table``, ``plot`` or ``report``."""

    contenders: tuple[Contender, ...]

    @property
    def results(self) -> list[Result]:
        return [each for contender in self.contenders for each in contender.results]

    @property
    def sources(self) -> tuple[Source, ...]:
        """The publications that any of its bounds cites."""
        return tuple(dict.fromkeys(source for each in self.results for source in each.sources))

    def bibtex(self) -> str:
        """BibTeX entries for the sources, each once."""
        return bibtex(self.sources)

    def best(self, at: At = None, **bindings: Any) -> dict[str, Any]:
        """Each algorithm's label, and its least bound at these values.

        The bounds are not bound to the values, so they can be evaluated anywhere.
        """
        from symbound.render.choosing import best_results

        return best_results(self, by_name(at, bindings))

    def __repr__(self) -> str:
        return str(self._table())

    def _repr_markdown_(self) -> str:
        return self._table()._repr_markdown_()

    def _table(self) -> Any:
        from symbound.render.tables.table import tabulate

        return tabulate(self, {}, {})


def compare(
    algorithms: Any,
    loss: Loss | str | None = None,
    *,
    error: str | None = None,
    via: str | None = None,
    stability: str | None = None,
    of: str | None = None,
    perturbation: str | None = None,
    sources: str | Iterable[str] | None = None,
    theorems: Theorem | Iterable[Theorem] = (),
    at: At = None,
    **bindings: Any,
) -> Comparison:
    """Algorithms side by side: one row or curve for each, with its best bound at each point.

    Parameters
    ----------
    algorithms : mapping or list
        Labels and their algorithms, or just the algorithms. Each may be text, or what ``derive``
        returned.
    loss : Loss or str, optional
        The loss for all of them. By default each has its own, as in ``derive``.
    error : {"emp", "loo", "oob"}, optional
        The observed error that the bounds are against. By default it is the training error if
        every algorithm has such a bound, and otherwise the leave-one-out error.
    via : str, optional
        The id of the one theorem to use for all. By default each has its best.
    stability : {"uniform", "hypothesis", "pointwise", "mean_square"}, optional
        Compare the stabilities in this notion. By default the bounds on the gap are compared.
    of : {"loss", "prediction"}, optional
        What changes, in such a stability. By default it is the first that every algorithm has.
    perturbation : {"replace", "remove"}, optional
        What happens to the point, with the same default.
    sources : str or iterable of str, optional
        Keep to the theorems of these sources, as in ``derive``. By default all are used.
    theorems : Theorem or iterable of Theorem, optional
        Your own theorems. By default there are none.
    at : mapping, optional
        Bindings as a mapping, whose keys are names or SymPy symbols.
    **bindings : number, str, expression or Formula
        Values for names. Each goes to the algorithms that have left that name unbound.

    Returns
    -------
    Comparison
        Print it, or pass it to ``table``, ``plot`` or ``report``.

    Examples
    --------
    >>> rivals = sb.compare({"1-NN": sb.knn(k=1), "9-NN": sb.knn(k=9)}, delta=0.05)
    >>> {name: bound.evaluate(m=7000) for name, bound in rivals.best(m=7000).items()}
    {'1-NN': 0.1, '9-NN': 0.280...}
    """
    found = _derivations(algorithms, loss, sources, theorems)
    if via is not None:
        results = _by_theorem(found, via)
    elif stability is None:
        results = _gap_bounds(found, Error.read_if_given(error, "error"))
    else:
        notion = Notion.read(stability, "stability")
        tags = Of.read_if_given(of, "of"), Perturbation.read_if_given(perturbation, "perturbation")
        results = _stabilities(found, notion, *tags)
    asked = {"error": error, "notion": stability, "of": of, "perturbation": perturbation}
    _require_tags(results, asked)
    # A name is known if any bound has it, so one set of bindings serves every kind of comparison.
    others = [bound for each in found.values() for bound in each]
    fixed, axes = grids.split(by_name(at, bindings), checked=False)
    if axes:
        raise InputError(
            f"compare takes one value for {named(axes)}; give lists and ranges to table, plot or "
            "report"
        )
    shares = iter(share([*(x for own in results for x in own), *others], fixed))
    return Comparison(
        tuple(
            _under(Contender(label, tuple(own), frozenset(fixed)), shares)
            for label, own in zip(found, results, strict=True)
        )
    )


@contextmanager
def _about(label: Label) -> Iterator[None]:
    """Say which algorithm an error is about."""
    try:
        yield
    except (AssumptionError, DerivationError, InputError) as error:
        raise type(error)(f"{as_words(label_text(label))}: {error.sentence}") from None


def _derivations(
    algorithms: Any, loss: Any, sources: Any, theorems: Any
) -> dict[Label, Derivation]:
    is_single = isinstance(algorithms, str | Algorithm | Derivation)
    if is_single or not isinstance(algorithms, Iterable) or not (members := [*algorithms]):
        raise InputError('compare needs a list of algorithms, or {"a label": an algorithm, ...}')
    # Each derivation reads these again, and they may be iterators.
    sources, theorems = (list(x) if isinstance(x, Iterator) else x for x in (sources, theorems))
    found: dict[Label, Derivation] = {}
    for member in members:
        each = algorithms[member] if isinstance(algorithms, Mapping) else member
        if not isinstance(each, Derivation):
            each = derive(each, loss, sources=sources, theorems=theorems)
        elif loss is not None or sources is not None or theorems:
            raise InputError("a derivation already has its loss, its sources and its theorems")
        label = label_of(member if isinstance(algorithms, Mapping) else each.algorithm)
        if not label_text(label).strip():
            raise InputError(f"the label of {each.algorithm} is empty")
        if label_text(label) in map(label_text, found):
            raise InputError(f"two algorithms have the label {label_text(label)!r}")
        found[label] = each
    return found


def _by_theorem(found: Mapping[Label, Derivation], id: str) -> list[list[Result]]:
    results = []
    for label, each in found.items():
        with _about(label):
            results.append([each[id]])
    return results


def _gap_bounds(found: Mapping[Label, Derivation], error: Error | None) -> list[list[Result]]:
    options = [error] if error else [Error.EMP, Error.LOO]
    lacking: dict[Error, Label] = {}
    usual = {name: of_the_usual_errors(list(each)) for name, each in found.items()}
    every = {name: list(each) for name, each in found.items()}
    for pool, option in product((usual, every), options):
        bounds = {name: [x for x in each if x.error is option] for name, each in pool.items()}
        if all(bounds.values()):
            return [of_one_kind(of_the_usual_errors(each)) for each in bounds.values()]
        lacking[option] = next(name for name, each in bounds.items() if not each)
    said = (f"{label_text(y)} has no bound against the {x.meaning}" for x, y in lacking.items())
    if empty := [label for label, each in found.items() if not len(each)]:
        said = (f"no bound applies to {label_text(label)}" for label in empty)
    if error and (why := found[lacking[error]].why_none(error)):
        raise DerivationError(", and ".join(said) + why)
    apart = "" if empty or error else ". To show both errors, give table or plot two comparisons"
    raise DerivationError(f"{', and '.join(said)}; derive gives the reason for each theorem{apart}")


def _stabilities(
    found: Mapping[Label, Derivation], notion: Notion, of: Of | None, how: Perturbation | None
) -> list[list[Result]]:
    changed = [of] if of else [Of.LOSS, Of.PREDICTION]
    perturbed = [how] if how else [Perturbation.REPLACE, Perturbation.REMOVE]
    options = list(product([notion], changed, perturbed))
    has = {
        label: {_tags_of(x) for x in each.all_stabilities} & {*options}
        for label, each in found.items()
    }
    for tags in options:
        if all(tags in own for own in has.values()):
            return [
                of_one_kind([x for x in each.all_stabilities if _tags_of(x) == tags])
                for each in found.values()
            ]
    kind = f"{notion.replace('_', '-')}{f' {how}-one' * bool(how)} stability"
    kind += f" of the {of}" * bool(of)
    lacking = [f"{label_text(label)} has no {kind}" for label, own in has.items() if not own]
    said = ", and ".join(lacking) or f"no one kind of {kind} is common to the algorithms"
    raise DerivationError(f"{said}; derive(...).stabilities lists what each has")


def _tags_of(stability: StabilityBound) -> tuple[Notion, Of, Perturbation]:
    return stability.notion, stability.of, stability.perturbation


def of_one_kind(results: Sequence[Any]) -> list[Result]:
    """Those of the strongest kind: rigorous, in probability, and for the model that was trained."""

    def weakness(result: Bound | StabilityBound) -> tuple[object, ...]:
        refit = list(Refit).index(result.refit) if result.refit else 0
        if isinstance(result, Bound):
            tags = (
                result.guarantee is Guarantee.EXPECTATION,
                result.predictor is Predictor.SEED_MEAN,
            )
        else:
            tags = result.failure != 0, result.index is Index.MEAN
        return result.status is not Status.UPPER, *tags, refit

    first = min(results, key=weakness)
    return [
        each
        for each in results
        if (each.against, each.loss, each.status) == (first.against, first.loss, first.status)
    ]


def _require_tags(results: Iterable[Sequence[Result]], asked: Mapping[str, str | None]) -> None:
    """Refuse an option that the results do not answer to, as ``error`` with a stability."""
    kinds = {"error": Error, "notion": Notion, "of": Of, "perturbation": Perturbation}
    for (name, value), (first, *_) in product(asked.items(), results):
        keyword = "stability" if name == "notion" else name
        if value is None or getattr(first, name, None) is kinds[name].read(value, keyword):
            continue
        if not hasattr(first, name):
            subject = "bounds on the gap" if name == "error" else "stability="
            raise InputError(f"{keyword}= goes with {subject}")
        raise InputError(f"{first.label} has {keyword}={getattr(first, name)!r}, not {value!r}")


def _under(contender: Contender, shares: Iterator[Mapping[str, Any]]) -> Contender:
    """The contender with those of its results that the bindings leave standing."""
    standing: list[Result] = []
    failures: list[SymboundError] = []
    for result in contender.results:
        try:
            standing.append(result.under(next(shares)))
        except AssumptionError as failure:
            failures.append(failure)
    if not standing:
        with _about(contender.label):
            raise failures[0]
    return replace(contender, results=tuple(standing))
