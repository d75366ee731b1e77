"""Whole commands, beside the import of SymPy alone."""

import os
import subprocess
import sys
import tempfile

from tests.benchmarks.harness import Benchmark, Side

ALGORITHM = "bagging(stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove), T=m)"

# Both sides run from compiled bytecode, as installed packages do. The first repeat writes it.
_BYTECODE = tempfile.TemporaryDirectory()
_ENVIRONMENT = os.environ | {"PYTHONPYCACHEPREFIX": _BYTECODE.name, "PYTHONDONTWRITEBYTECODE": ""}


def _python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=_ENVIRONMENT, capture_output=True, text=True, check=True
    ).stdout


IMPORT = Side('`python -c "import sympy"`', lambda: _python("-c", "import sympy"))

BENCHMARKS = [
    Benchmark(
        Side("`symbound derive`, bagged", lambda: _python("-m", "symbound", "derive", ALGORITHM)),
        IMPORT,
        target=1 / 2.5,
        agree=lambda ours, _: "symbound:sub-gamma-bagging" in ours,
        repeats=11,
    ),
    Benchmark(
        Side(
            "the same with an option",
            lambda: _python("-m", "symbound", "derive", ALGORITHM, "--rejected"),
        ),
        IMPORT,
        target=1 / 3,
        agree=lambda ours, _: "symbound:sub-gamma-bagging" in ours,
        repeats=11,
    ),
    Benchmark(
        Side("`symbound --help`", lambda: _python("-m", "symbound", "--help")),
        IMPORT,
        target=1,
        agree=lambda ours, _: "derive" in ours,
        repeats=11,
    ),
]
