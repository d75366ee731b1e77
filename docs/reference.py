"""The public interface: which names and members it has, and the reference page for them."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter

import symbound as sb
import symbound.estimators
from symbound.algorithms.constructors import ALGORITHMS, LOSSES
from symbound.symbols import declaration
from symbound.theory.derived import StabilityBound
from symbound.worlds.results import CheckReport, CheckResult

SECTIONS = {
    "Entry points": "derive compare theorem catalogue bagging_sum occupancy crossovers table plot "
    "report latex bibtex check Notation Style Tex",
    "Algorithms": " ".join(ALGORITHMS),
    "Losses": " ".join(LOSSES),
    "Formulas": "Formula Bound TailBound StabilityBound Theorem Derivation Assumption Source "
    "Erratum",
    "Results": "Comparison Occupancy Rate Optimum Crossovers Table CheckReport CheckResult",
    "Declarations": "Algorithm Loss Stability BoundedLoss Lipschitz Symmetric PredictionRange "
    "SeedInfluence SecondRemoval Base Gap Tail SecondMoment",
    "Errors": "SymboundError InputError ParseError LimitError AssumptionError EvaluationError "
    "DerivationError InfeasibleError UndecidedError",
    "symbound.estimators": "from_sklearn certify measure_stability Certificate Measurement",
}
RETURNED_ONLY = {each.__name__: each for each in (StabilityBound, CheckReport, CheckResult)}

_OF_GAP = "id ids label error refit predictor algorithm loss statement union_bound"
MEMBERS = {
    "Formula": "expr status assumptions free_names names symbols open_conditions theorems "
    "sources subs unbind simplify approximate jensen expansion diff evaluate enclose lambdify "
    "rate sample_size solve_for optimize latex equation proof explain bibtex",
    "Bound": f"{_OF_GAP} guarantee kind vacuous_from tail two_sided lower_limit",
    "TailBound": f"{_OF_GAP} threshold confidence",
    "StabilityBound": "id ids label notion of perturbation seed index refit failure algorithm loss "
    "statement",
    "Theorem": "id title source location premises conditions conclusion notes errata "
    "citation statement",
    "Derivation": "algorithm loss stabilities rejected sources chains best subs explain bibtex",
    "Assumption": "condition origin state",
    "Source": "key authors title year venue bibtex",
    "Erratum": "key printed correction counterexample printed_expr",
    "Occupancy": "m draws pmf logpmf cdf sf ppf isf interval support median mode mean var "
    "std moment "
    "counts probabilities log_probabilities concentration",
    "Rate": "order leading converges conditions variable status optimize",
    "Optimum": "name argument value at_boundary attained relaxed closed_form conditions status",
    "Crossovers": "name points winners within",
    "Comparison": "best sources bibtex",
    "Notation": "use",
    "Style": "width font_size",
    "Tex": "latex",
    "Table": "latex markdown csv text save",
    "CheckReport": "errata refuted ok to_dict",
    "CheckResult": "id outcome cases closest_ratio counterexample reason",
    "Certificate": "risk observed gap slack vacuous constant_error holdout_error "
    "holdout_risk bound "
    "model explain",
    "Measurement": "m value low high standard_error notion of perturbation refit confidence "
    "replicates width capped status draw",
}

# Users construct these. Their other arguments serve the catalogue, and are private.
CONSTRUCTED = {
    "Notation": "letters renamings",
    "Style": "width font_size",
    "Tex": "latex",
    "Formula": "expr status assumptions",
    "Theorem": "id premises conclusion conditions title source location notes errata",
    "Source": "key authors title year venue volume pages kind",
    "Erratum": "key printed correction counterexample printed_expr",
    "Algorithm": "name facts assumptions loss",
    "Loss": "name facts",
    "Stability": "value notion of perturbation loss seed index refit failure",
    "BoundedLoss": "largest",
    "Lipschitz": "constant",
    "Symmetric": "",
    "PredictionRange": "width",
    "SeedInfluence": "parts value",
    "SecondRemoval": "value",
    "Base": "fact",
    "Gap": "value error refit guarantee predictor",
    "Tail": "value error threshold two_sided",
    "SecondMoment": "value error",
}


def named(name: str) -> Any:
    return RETURNED_ONLY.get(name) or getattr(sb, name, None) or getattr(symbound.estimators, name)


def call(name: str, function: Any, only: list[str] | None = None) -> str:
    """The signature without its annotations."""
    signature = inspect.signature(function)
    kept = signature.parameters if only is None else only
    parameters = [
        signature.parameters[each].replace(annotation=inspect.Parameter.empty)
        for each in kept
        if each != "self"
    ]
    shown = signature.replace(parameters=parameters, return_annotation=inspect.Signature.empty)
    return name + str(shown).replace(repr(sb.Gap.refit), "...")


def heading(name: str) -> str:
    value = named(name)
    if name in CONSTRUCTED:
        return call(name, value, CONSTRUCTED[name].split())
    return call(name, value) if inspect.isfunction(value) else name


def members(name: str) -> Iterator[tuple[str, str]]:
    """Each public member of a class as it is used, and its docstring, if it has one."""
    owner = named(name)
    declared = {
        field for base in getattr(owner, "__mro__", ()) for field in inspect.get_annotations(base)
    }
    for member in MEMBERS.get(name, "").split():
        if member in declared:
            yield member, ""
            continue
        value = getattr(owner, member)
        shown = call(member, value) if inspect.isfunction(value) else member
        yield shown, inspect.getdoc(value) or ""


def signatures() -> Iterator[str]:
    """One line for each thing that a program may rely on."""
    for name in " ".join(SECTIONS.values()).split():
        yield heading(name)
        yield from (f"{name}.{shown}" for shown, _ in members(name))
    yield from (f"symbols.{name}" for name in sb.symbols.__all__)


def python() -> Iterator[str]:
    yield "# Python reference"
    yield (
        "Everything public in `symbound`, `symbound.symbols` and `symbound.estimators`. A name, "
        "member or argument that is not on this page is private. Wherever a formula is expected, a "
        "number, a SymPy expression or [text](input.md) will do. `Bound`, `TailBound`, "
        "`StabilityBound` and `Theorem` are kinds of `Formula`, and a theorem that bounds the gap "
        "also has the members of its bound. `StabilityBound` comes from `derive`, and "
        "`CheckReport` and `CheckResult` from `check`; these three are not imported."
    )
    yield (
        "`**bindings` gives values to names, and `at` does the same with a mapping. The examples, "
        "and the theorems behind each algorithm, are left to `help()`: try `help(sb.svm)` or "
        "`help(sb.Formula.subs)`."
    )
    for section, names in SECTIONS.items():
        yield f"## {section}"
        for name in names.split():
            yield from _entry(name)
    yield "## symbound.symbols"
    rows = (f"| `{name}` | {declaration(name).meaning} |" for name in sb.symbols.__all__)
    yield "\n".join(["| name | meaning |", "| --- | --- |", *rows])


def _entry(name: str) -> Iterator[str]:
    value = named(name)
    yield f"### {name}"
    if heading(name) != name:
        yield f"`{heading(name)}`"
    doc = NumpyDocString(inspect.cleandoc(value.__doc__))
    yield from _paragraphs(doc)
    if parameters := _parameters(doc, omitted={"at"}):
        yield "\n".join(parameters)
    yield from (f"Returns `{each.type}`: {_about(each)}" for each in doc["Returns"])
    described = list(members(name))
    if plain := [f"`{shown}`" for shown, about in described if not about]:
        yield f"Members: {', '.join(plain)}."
    if rest := [_member(shown, NumpyDocString(about)) for shown, about in described if about]:
        yield "\n".join(rest)


def _member(shown: str, doc: NumpyDocString) -> str:
    summary = f"- `{shown}`: {' '.join(_paragraphs(doc))}"
    return "\n  ".join([summary, *_parameters(doc, omitted={"at", "**bindings"})])


def _paragraphs(doc: NumpyDocString) -> list[str]:
    """What a docstring says before its first section."""
    text = "\n".join([*doc["Summary"], "", *doc["Extended Summary"]])
    return [_markdown(paragraph) for paragraph in text.strip().split("\n\n")]


def _parameters(doc: NumpyDocString, omitted: set[str]) -> list[str]:
    """A list item for each parameter. Defaults are left to the signature."""
    return [
        f"- `{each.name}` ({re.sub(', (optional|default .*)$', '', each.type)}): {_about(each)}"
        for each in doc["Parameters"]
        if each.name not in omitted
    ]


def _about(parameter: Parameter) -> str:
    return _markdown(" ".join(parameter.desc))


def _markdown(text: str) -> str:
    return " ".join(text.split()).replace("``", "`")
