"""Random requests with names left open, beside the import of SymPy alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from random import Random
from typing import Any

import symbound as sb
from symbound.expressions import BaggingSum
from symbound.progress import track
from tests.benchmarks.bench_processes import IMPORT
from tests.benchmarks.harness import Benchmark, Side, clear_caches, cpu_time

SEEDS = (0, 1, 2)
QUESTIONS = ("derive", "best", "rate", "sample_size", "solve_for", "optimize")

_STABLE = "stable({}, notion={}, of={}, perturbation={})".format
LEARNERS = (
    "knn()",
    "arbitrary()",
    "private()",
    "relative_entropy()",
    *(
        f"{name}(objective={objective})"
        for name in ("tikhonov", "svm", "svr", "least_squares")
        for objective in ("mean", "sum")
    ),
    *(f"sgd(objective={o})" for o in ("convex", "strongly_convex", "nonconvex", "nonsmooth")),
    "sgd(objective=convex, step=c/sqrt(t))",
    _STABLE("c/m^a", "uniform", "prediction", "remove"),
    _STABLE("c/sqrt(m)", "hypothesis", "prediction", "remove"),
    _STABLE("c*log(m + 1)/m", "uniform", "prediction", "replace"),
    _STABLE("c/m", "pointwise", "loss", "remove"),
)
ENSEMBLES = (
    *(
        f"{kind}bagging({{}}{members})"
        for kind in ("", "sub", "bernoulli_", "poisson_")
        for members in ("", ", T=inf")
    ),
    "bagging({}, draws=m/2)",
    "bagging({}, keep_duplicates=True)",
    *(f"{kind}_bagging({{}})" for kind in ("disjoint", "balanced", "weighted", "fixed")),
)
# Their parameters are given, since two levels cannot both leave one unnamed.
INNER = ("bagging({}, T=10)", "bagging({}, T=inf)", "subbagging({}, p=50, T=10)")
LOSSES = ("lipschitz()", "ramp()", "gibbs()", "absolute()", "square()", "zero_one()")

VALUES: dict[str, tuple[Any, ...]] = {
    "m": (1000, 10_000, 50_000, 10**6),
    "delta": (0.1, 0.05, 0.01, 1e-6),
    "T": (10, 100, 1000, "m"),
    "p": (10, 100, "m/2", "sqrt(m)"),
    "k": (1, 3, 5),
    "overlap": (5, 10),
    "lam": (0.001, 0.01, 0.1, 1, "1/sqrt(m)"),
    "epsilon": (0.001, 0.01, 0.1),
    "step": (0.001, 0.01),
    "mu": (0.01, 0.1),
    "a": (0.5, 0.75, 1),
}
_OTHER_VALUES = (1, 1, 1, 2, 0.5, 10)
_GAPS = (0.05, 0.1, 0.3)


@dataclass(frozen=True)
class Request:
    """One question, put to a derivation or to the bound at ``place`` in it."""

    algorithm: str
    loss: str | None
    bindings: dict[str, Any]
    question: str
    arguments: dict[str, Any]
    place: int

    def answer(self) -> str:
        """The printed answer, from the description of the algorithm on."""
        found = sb.derive(self.algorithm, self.loss, at=self.bindings)
        if self.question == "derive":
            return str(found)
        subject = found if self.question == "best" else list(found)[self.place % len(found)]
        return str(getattr(subject, self.question)(**self.arguments))


def requests(seed: int) -> Iterator[Request]:
    """Each question, for each learner, for each ensemble of one, and for four nested ones."""
    random = Random(seed)
    for learner in LEARNERS:
        yield from _about(learner, random)
    for ensemble in ENSEMBLES:
        yield from _about(ensemble.format(random.choice(LEARNERS)), random)
    for outer in ("bagging({})", *random.sample(ENSEMBLES, 3)):
        inner = random.choice(INNER).format(random.choice(LEARNERS[-4:]))
        yield from _about(outer.format(inner), random)


def _about(algorithm: str, random: Random) -> Iterator[Request]:
    loss = random.choice(LOSSES) if random.random() < 0.3 else None
    try:
        bounds = list(sb.derive(algorithm, loss))
    except sb.SymboundError:
        bounds = []
    if not bounds:
        yield Request(algorithm, loss, {}, "derive", {}, 0)
        return
    for question in QUESTIONS:
        place = random.randrange(len(bounds))
        bound = bounds[place]
        names = bound.free_names | {"m"}
        if question in ("derive", "best"):
            names = names.union(*(each.free_names for each in bounds))
        unknown = random.choice(sorted(names)) if question in ("solve_for", "optimize") else "m"
        if question not in ("derive", "best"):
            names -= {unknown}
        left_open = 0 if question == "best" else random.choice((0, 0, 1, 1, 1, 2, 3, len(names)))
        bindings = {
            name: random.choice(VALUES.get(name.rstrip("_0123456789"), _OTHER_VALUES))
            for name in random.sample(sorted(names), max(len(names) - left_open, 0))
        }
        gap = random.choice(_GAPS)
        arguments = {
            "best": {"error": bound.error, "guarantee": bound.guarantee},
            "sample_size": {"gap": gap},
            "solve_for": {"name": unknown, "gap": gap},
            "optimize": {
                "name": unknown,
                "plus": random.choice((0, f"{unknown}/1000", f"1/{unknown}")),
            },
        }
        yield Request(algorithm, loss, bindings, question, arguments.get(question, {}), place)


def _best_bag(bound: Any, relax: bool) -> Any:
    return bound.optimize("p", plus="b/p^r", relax=relax)


# Each is asked of every bound that has the name, and of the first stability.
CLOSED_FORMS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "simplify": ("m", lambda bound: bound.simplify()),
    "0.632 rule": ("m", lambda bound: bound.approximate().simplify()),
    "Jensen": ("m", lambda bound: bound.jensen().simplify()),
    "leading term": ("m", lambda bound: bound.rate().leading),
    "infinite T": ("T", lambda bound: bound.subs(T="inf")),
    "derivative": ("c", lambda bound: (bound**2 / "c").diff("c").simplify()),
    "best T": ("T", lambda bound: bound.optimize("T", plus="b*T/m", relax=True)),
    "best p": ("p", partial(_best_bag, relax=False)),
    "best real p": ("p", partial(_best_bag, relax=True)),
    "best k": ("k", lambda bound: bound.optimize("k", plus="b/k^r", relax=True)),
    "best lam": ("lam", lambda bound: bound.optimize("lam", plus="b*lam^r")),
    "best power for p": ("p", lambda bound: (bound + "b/p^r").rate(p="m^s").optimize("s")),
    "best power for lam": ("lam", lambda x: (x + "b*lam^r").rate(lam="m^-s").optimize("s")),
}
_RATES = ("c/m", "c/sqrt(m)", "c/m^a", "c*log(m)/m")
_TUNED = (
    "knn()",
    "tikhonov(objective=mean)",
    *(
        f"{kind}({_STABLE(rate, 'uniform', 'prediction', 'remove')})"
        for kind in ("bagging", "subbagging")
        for rate in _RATES
    ),
)


@dataclass(frozen=True)
class ClosedFormRequest:
    """One of ``CLOSED_FORMS``, for the bound or the stability at ``place``."""

    algorithm: str
    question: str
    place: int

    def answer(self) -> str:
        """The printed answer, from the description of the algorithm on."""
        return str(CLOSED_FORMS[self.question][1](_results(self.algorithm)[self.place]))


def _results(algorithm: str) -> list[Any]:
    found = sb.derive(algorithm)
    return [*found, found.stabilities[0]]


def closed_form_requests() -> Iterator[ClosedFormRequest]:
    for algorithm in _TUNED:
        for place, result in enumerate(_results(algorithm)):
            for question, (name, _) in CLOSED_FORMS.items():
                needs_a_sum = question in ("0.632 rule", "Jensen")
                if name in result.free_names and (result.expr.has(BaggingSum) or not needs_a_sum):
                    yield ClosedFormRequest(algorithm, question, place)


def outcome(request: Request | ClosedFormRequest) -> str:
    """The answer, or the reason for a refusal. Any other error stops the sweep."""
    try:
        return request.answer()
    except sb.SymboundError as refusal:
        return str(refusal)


@cache
def _by_cost(kind: str) -> list[Any]:
    def cost(request: Any) -> float:
        clear_caches()
        start = cpu_time()
        outcome(request)
        return cpu_time() - start

    at_random = (request for seed in SEEDS for request in requests(seed))
    every = list(at_random if kind == "random request" else closed_form_requests())
    costs = [cost(request) for request in track(every, "requests")]
    return [every[place] for place in sorted(range(len(every)), key=costs.__getitem__)]


def _ranked(label: str, kind: str, share: float, target: float) -> Benchmark:
    def pick() -> Any:
        return _by_cost(kind)[round(share * (len(_by_cost(kind)) - 1))]

    work = Side(f"{label} {kind}, CPU", outcome, pick)
    return Benchmark(work, IMPORT, target, lambda answer, _: bool(answer), clock=cpu_time)


BENCHMARKS = [
    _ranked("median", "random request", 1 / 2, target=1),
    _ranked("slowest", "random request", 1, target=1 / 8),
    _ranked("slowest", "closed form", 1, target=1 / 8),
]
