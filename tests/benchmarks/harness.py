"""Time a piece of work beside its peer, with cold caches, and check that they agree."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sympy.core.cache import clear_cache

from symbound.progress import track


@dataclass(frozen=True)
class Side:
    """One of the two things compared. With ``setup``, ``run`` gets its result, made untimed."""

    label: str
    run: Callable[..., Any]
    setup: Callable[[], Any] | None = None


@dataclass(frozen=True)
class Benchmark:
    """``target`` is the least peer time over work time: 1/2 allows twice the peer's cost."""

    work: Side
    peer: Side
    target: float
    agree: Callable[[Any, Any], bool]
    repeats: int = 5
    clock: Callable[[], float] | None = None  # if the target is stated on one


@dataclass(frozen=True)
class Measurement:
    benchmark: Benchmark
    work_seconds: float
    peer_seconds: float
    agreed: bool

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.work_seconds

    @property
    def verdict(self) -> str:
        if not self.agreed:
            return "results differ"
        return "met" if self.ratio >= self.benchmark.target else "missed"


def cpu_time() -> float:
    """The CPU time of this process and of its finished children."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def measure(benchmark: Benchmark, clock: Callable[[], float] = time.perf_counter) -> Measurement:
    """The best time of each side. They take turns, so that a busy spell slows both."""
    work_times, peer_times, agreed = [], [], True
    clock = benchmark.clock or clock
    for _ in track(range(benchmark.repeats), benchmark.work.label):
        ours = _run(benchmark.work, clock, work_times)
        theirs = _run(benchmark.peer, clock, peer_times)
        agreed &= bool(benchmark.agree(ours, theirs))
    return Measurement(benchmark, min(work_times), min(peer_times), agreed)


def markdown(measurements: Iterable[Measurement]) -> str:
    rows = [["work", "time", "peer", "peer's time", "ratio", "target", "verdict"], ["---"] * 7]
    rows += [
        [
            each.benchmark.work.label,
            _duration(each.work_seconds),
            each.benchmark.peer.label,
            _duration(each.peer_seconds),
            _speed(each.ratio),
            _speed(each.benchmark.target),
            each.verdict,
        ]
        for each in measurements
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def clear_caches() -> None:
    """Empty SymPy's cache, and those on symbound's functions and methods."""
    clear_cache()
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "symbound":
            classes = [each for each in vars(module).values() if isinstance(each, type)]
            for owner in module, *classes:
                for value in list(vars(owner).values()):
                    function = (
                        value.__func__ if isinstance(value, classmethod | staticmethod) else value
                    )
                    if hasattr(type(function), "cache_clear"):
                        function.cache_clear()


def _run(side: Side, clock: Callable[[], float], times: list[float]) -> Any:
    arguments = [side.setup()] if side.setup else []
    clear_caches()
    gc.collect()
    start = clock()
    result = side.run(*arguments)
    times.append(clock() - start)
    return result


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def _speed(ratio: float) -> str:
    factor = float(f"{max(ratio, 1 / ratio):.3g}")
    return f"{factor:,g}× {'faster' if ratio >= 1 else 'the cost'}"
