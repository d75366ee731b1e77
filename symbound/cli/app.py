"""The commands and their help. Each imports its work late, so that help needs no SymPy."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from symbound import __version__
from symbound.cli import options as o
from symbound.cli.words import read

if TYPE_CHECKING:
    from symbound.cli.subjects import Choice

REFUTED = 1


def _examples(*lines: str) -> str:
    # Click does not wrap a paragraph that starts with \b.
    return "\b\nExamples:\n" + "\n".join(f"  symbound {line}".rstrip() for line in lines)


app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        'derive "knn(k=3)" m=10000 delta=0.05',
        "solve EEP05:thm2 --gap 0.1 beta=1/m M=1 delta=0.05",
        "solve --help",
    ),
)


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [self.options_metavar or ""]


def _command(usage: str, *examples: str) -> Callable[[Any], Any]:
    name, arguments = usage.split(maxsplit=1)
    epilog = _examples(*(f"{name} {example}" for example in examples))
    add = app.command(name, cls=_Command, options_metavar=f"{arguments} [OPTIONS]", epilog=epilog)
    return lambda function: add(_with_users_own(function))


def _with_users_own(function: Callable[..., None]) -> Callable[..., None]:
    """The command with the two options that every command has."""

    @wraps(function)
    def command(notation: o.Texts, theorems: o.Texts, **arguments: Any) -> None:
        with ExitStack() as held:
            if (path := _once("--theorems", theorems)) is not None:
                from symbound.cli.theorem_file import loaded

                held.enter_context(loaded(path))
            if notation:
                from symbound.notation import Notation

                held.enter_context(Notation(",".join(notation)))
            function(**arguments)

    options = (
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in (("notation", o.Notation), ("theorems", o.Theorems))
    )
    vars(command)["__signature__"] = Signature([*signature(function).parameters.values(), *options])
    return command


def _once(flag: str, values: o.Texts) -> str | None:
    if values and len(values) > 1:
        raise typer.BadParameter(f"{flag} is given twice")
    return values[0] if values else None


def _choice(loss: o.Text, sources: o.Texts, via: o.Texts = None) -> "Choice":
    from symbound.cli.subjects import Choice

    return Choice(loss, sources, via)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"symbound {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Show the version and exit.")


@app.callback()
def _symbound(version: Annotated[bool, _VERSION] = False) -> None:
    """Generalization bounds from algorithmic stability, derived symbolically.

    Put an algorithm or a formula in quotes, and give values after it as name=value.
    """


@_command("list [WORD]", "", "bagging", "losses")
def _list(word: o.Word = None) -> None:
    """List the theorems, algorithms and losses.

    WORD keeps the entries that mention it. An argument in square brackets is optional.
    """
    from symbound.cli.browsing import list_entries

    list_entries(word or "")


@_command("show ID", "EEP05:thm9", "EEP05:thm17-emp --latex")
def _show(id: o.Id, latex: o.Latex = False, style: o.Style = None) -> None:
    """Show a theorem with its premises and errata."""
    from symbound.cli.browsing import show

    show(id, latex, style)


@_command(
    "derive ALGORITHM [NAME=VALUE]...",
    '"knn(k=3)" m=10000 delta=0.05',
    '"tikhonov(lam=0.1, objective=mean)" --loss "lipschitz(B=1, M=1)" --sources EEP05',
    '"subbagging(knn(k=1), p=100)" --loss gibbs --via EEP05:thm9',
)
def _derive(
    words: o.Words = None, loss: o.Loss = None, sources: o.Sources = None, via: o.Via = None,
    gap: o.Target = None, every: o.All = False,
    explain: o.Explain = False, rejected: o.Rejected = False, json: o.Json = False,
) -> None:  # fmt: skip
    """Find the bounds for an algorithm.

    ALGORITHM is written as in Python; 'symbound list algorithms' names them. For each error, the
    output has the source paper's bound and the best one, with their values, rates and sample sizes.
    """
    from symbound.cli.derive import derive

    derive(read(words), _choice(loss, sources, via), gap, every, explain, rejected, json)


@_command(
    "eval SUBJECT [NAME=VALUE]...",
    "EEP05:thm9 beta=1/m M=1 m=1e6 delta=5%",
    '"knn(k=1)" m=1e4 delta=0.05 --via EEP05:thm2 --json',
    '"1-(1-1/m)^m" m=1e17 --digits 30',
    '"P[d(r)=k]" m=5 k=3',
    "EEP05:thm2 beta=1/n M=1 n=7000 eta=0.05 --notation m=n,delta=eta",
)
def _eval(
    words: o.Words = None, loss: o.Loss = None, sources: o.Sources = None, via: o.Via = None,
    digits: o.Digits = 6, json: o.Json = False, latex: o.Latex = False, style: o.Style = None,
) -> None:  # fmt: skip
    """Put values into a bound or a formula.

    SUBJECT is a theorem id, an algorithm or a formula. Upper bounds round up.
    """
    from symbound.cli.questions import evaluate

    evaluate(read(words), _choice(loss, sources, via), digits, json, latex, style)


@_command(
    "rate SUBJECT [NAME=VALUE]...",
    'EEP05:thm6-emp "beta=m^-a"',
    '"tikhonov(lam=m^-a, objective=mean)" --sources EEP05',
)
def _rate(
    words: o.Words = None, loss: o.Loss = None, sources: o.Sources = None, via: o.Via = None,
    json: o.Json = False, latex: o.Latex = False, style: o.Style = None,
) -> None:  # fmt: skip
    """Give a bound's order in m, and when it tends to zero.

    SUBJECT is a theorem id, an algorithm or a formula.
    """
    from symbound.cli.questions import rate

    rate(read(words), _choice(loss, sources, via), json, latex, style)


@_command(
    "solve SUBJECT [NAME=VALUE]... --gap GAP",
    "EEP05:thm2 --gap 0.1 beta=1/m M=1 delta=0.05",
    '"knn(k=1)" --gap 0.1 --for delta m=1e4',
)
def _solve(
    gap: o.Gap, unknown: o.For = None, words: o.Words = None, loss: o.Loss = None,
    sources: o.Sources = None, via: o.Via = None, json: o.Json = False,
) -> None:  # fmt: skip
    """Find the sample size that meets a gap.

    SUBJECT is a theorem id, an algorithm or a formula. The answer is the least m from which the
    bound stays within the gap. With --for, it is another parameter's value, on the safe side.
    """
    from symbound.cli.questions import solve

    solve(read(words), _choice(loss, sources, via), gap, unknown, json)


@_command(
    "optimize SUBJECT [NAME=VALUE]... --over NAME",
    'EEP05:thm6-emp --over lam --plus lam "beta=1/(lam*m)" M=1 m=1e4 delta=0.05',
    "a/x --over x --plus x",
    "a/T --over T --plus T --relax",
)
def _optimize(
    over: o.Over, plus: o.Plus = "0", within: o.Within = None, relax: o.Relax = False,
    words: o.Words = None, loss: o.Loss = None, sources: o.Sources = None, via: o.Via = None,
    json: o.Json = False,
) -> None:  # fmt: skip
    """Choose a parameter to make a bound least.

    SUBJECT is a theorem id, an algorithm or a formula. The gap alone often wants an infinite
    value, so add what that costs with --plus.
    """
    from symbound.cli.questions import optimize

    optimize(read(words), _choice(loss, sources, via), over, plus, within, relax, json)


@_command("occupancy M", "5 --exact", "1e9", "1000 --draws m/2 --k 390..395", "m")
def _occupancy(
    words: o.Words = None, draws: o.Draws = None, k: o.K = None, exact: o.Exact = False,
    json: o.Json = False,
) -> None:  # fmt: skip
    """Give the law of a bootstrap sample's distinct points.

    d is the number of distinct points in draws with replacement from M, a number or a name.
    """
    from symbound.cli.distinct_points import show_law

    show_law(read(words), draws, k, exact, json)


@_command(
    "sum GAMMA [NAME=VALUE]...",
    "c/m",
    '"1/sqrt(m)" m=1e9',
    '"1/sqrt(m)" --jensen',
    '"log(m)/m" --expansion 2',
)
def _sum(
    words: o.Words = None, draws: o.Draws = None, approximate: o.Approximate = False,
    jensen: o.Jensen = False, expansion: o.Expansion = None, digits: o.Digits = 6,
    json: o.Json = False, latex: o.Latex = False, style: o.Style = None,
) -> None:  # fmt: skip
    """Give the bagging sum for a base's stability.

    This is the sum over k of k*gamma(k)*P[d = k]/m. Write GAMMA as a formula in m.
    """
    from symbound.cli.distinct_points import total

    estimates = {"approximate": approximate, "jensen": jensen, "expansion": expansion}
    total(read(words), draws, estimates, digits, json, latex, style)


@_command(
    "table SUBJECT... [NAME=VALUE]...",
    '"knn(k=1)" m=1e3,1e4,1e5 delta=0.05',
    "EEP05:thm2 beta=1/m M=1 delta=0.05 m=1e3,1e6 --band",
    '"knn(k=1)" "knn(k=5)" --via EEP05:thm2 --rates --format latex',
    "EEP05:thm2 EEP05:thm6-loo beta=5/m M=1 delta=0.05 m=1e3..1e6 -o table.tex",
)
def _table(
    words: o.Words = None, output: o.TableFile = None, format: o.Format = None,
    loss: o.Loss = None, sources: o.Sources = None, via: o.Via = None, labels: o.Labels = None,
    error: o.Error = None, digits: o.Digits = 3, rates: o.Rates = False, exact: o.Exact = False,
    caption: o.Caption = None, ref: o.Ref = None, tex: o.Tex = False, no_notes: o.NoNotes = False,
    style: o.Style = None, band: o.Band = False,
) -> None:  # fmt: skip
    """Tabulate formulas, or their values.

    A SUBJECT is a theorem id, an algorithm, a formula or "occupancy(M)". A VALUE may be a list,
    as in m=1e3,1e6, or a range, as in m=10..1e9.
    """
    from symbound.cli.documents import marked, subject_of, table

    given = read(words)
    table(
        subject_of(given, _choice(loss, sources, via), labels or (), tex), given.at, output, format,
        error=error, digits=digits, rates=rates, exact=exact, caption=marked(caption, tex),
        label=ref, notes=not no_notes, style=style, band=band,
    )  # fmt: skip


@_command(
    "plot SUBJECT... [NAME=VALUE]... -o FILE",
    '"knn(k=1)" m=10..1e6 delta=0.05 -o knn.pdf',
    "knn --via EEP05:thm2 k=1,9 m=10..1e6 delta=0.05,0.001 --panels delta --style icml -o knn.pdf",
    "EEP05:thm2 EEP05:thm6-loo beta=5/m M=1 m=1e4 delta=1e-4..0.99 --crossings -o delta.svg",
)
def _plot(
    output: o.PlotFile, words: o.Words = None, loss: o.Loss = None, sources: o.Sources = None,
    via: o.Via = None, labels: o.Labels = None, error: o.Error = None,
    envelope: o.Envelope = False, crossings: o.Crossings = False, title: o.Title = None,
    panels: o.Panels = None, colours: o.Colours = None, legend: o.Legend = None,
    tex: o.Tex = False, no_notes: o.NoNotes = False, style: o.Style = None, band: o.Band = False,
) -> None:  # fmt: skip
    """Plot bounds against a parameter.

    A SUBJECT is a theorem id, an algorithm, a formula or "occupancy(M)". Give the parameter a
    range, as in m=10..1e9.
    """
    from symbound.cli.documents import marked, plot, subject_of

    given = read(words)
    plot(
        subject_of(given, _choice(loss, sources, via), labels or (), tex), given.at, output,
        error=error, envelope=envelope, crossings=crossings, title=marked(title, tex),
        panels=panels, colours=colours, legend=legend, notes=not no_notes, style=style, band=band,
    )  # fmt: skip


@_command(
    "report ALGORITHM [NAME=VALUE]... -o DIR",
    '"knn(k=1)" delta=0.05 m=10..1e6 --sources EEP05 -o out',
)
def _report(
    output: o.Folder, words: o.Words = None, loss: o.Loss = None, sources: o.Sources = None,
    gap: o.Target = None, style: o.Style = None, band: o.Band = False,
) -> None:  # fmt: skip
    """Write an algorithm's bounds as a LaTeX document.

    It has the answer first, then a figure, a table and each derivation, and is compiled where
    pdflatex exists. Give one parameter a range, as in m=10..1e9.
    """
    from symbound.cli.documents import derivation_of, report

    given = read(words)
    found = derivation_of(given, _choice(loss, sources))
    report(found, given.at, output, gap=gap, style=style, band=band)


@_command(
    "compare ALGORITHM... [NAME=VALUE]...",
    '"knn(k=1)" "knn(k=9)" delta=0.05 m=1e3,1e6',
    '"knn(k=1)" "knn(k=9)" delta=0.05 m=10..1e6 --style icml -o gaps.tex -o gaps.pdf',
    '"svm(objective=mean)" "bagging(svm(objective=mean))" --stability uniform',
)
def _compare(
    words: o.Words = None, outputs: o.Outputs = None, format: o.Format = None,
    loss: o.Loss = None, sources: o.Sources = None, via: o.OneVia = None, labels: o.Labels = None,
    error: o.Error = None, stability: o.Stability = None, of: o.Of = None,
    perturbation: o.Perturbation = None, digits: o.SomeDigits = None, rates: o.Rates = False,
    caption: o.Caption = None, ref: o.Ref = None, title: o.Title = None, panels: o.Panels = None,
    colours: o.Colours = None, legend: o.Legend = None, gap: o.Target = None, tex: o.Tex = False,
    no_notes: o.NoNotes = False, style: o.Style = None, band: o.Band = False,
) -> None:  # fmt: skip
    """Put algorithms side by side, each with its best bound.

    It prints a table, or with -o writes a table (.tex, .md, .csv, .txt), a figure (.pdf, .svg,
    .png, .pgf) or a report (a folder). A VALUE may be a list or a range, as for table.
    """
    from symbound.cli.documents import comparison_of, marked, write_each

    rivals, lists = comparison_of(
        read(words), _choice(loss, sources), labels or (), tex,
        via=_once("--via", via), error=error, stability=stability, of=of, perturbation=perturbation,
    )  # fmt: skip
    write_each(
        rivals, lists, outputs or (), format, digits=digits, rates=rates or None,
        caption=marked(caption, tex), label=ref, title=marked(title, tex), panels=panels,
        colours=colours, legend=legend, gap=gap, notes=False if no_notes else None, style=style,
        band=band,
    )  # fmt: skip


@_command("check [ID]", "EEP05:thm2", "EEP05:ex1 --seed 1 --json")
def _check(
    id: o.Word = None, seed: o.Seed = 0, thorough: o.Thorough = False, shrink: o.Shrink = "1",
    json: o.Json = False,
) -> None:  # fmt: skip
    """Search for counterexamples, in exact arithmetic.

    Without an ID, it tests the whole catalogue. The result is evidence, not proof. The exit code
    is 1 if a statement is refuted, or no world exercises it.
    """
    from symbound import check
    from symbound.cli.output import print_json
    from symbound.cli.theorem_file import declared

    found = check(id, theorems=declared().theorems, seed=seed, thorough=thorough, shrink=shrink)
    if json:
        print_json(found.to_dict())
    else:
        print(found)
    if not found.ok:
        raise typer.Exit(REFUTED)
