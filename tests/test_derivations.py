"""The derivations use only the public interface, and what is committed is what they write."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.image import imread

import symbound

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "derivations"
SCRIPTS = sorted(FOLDER.glob("[0-9]*.py"))
PUBLIC = {"symbound", "symbound.symbols"}
ALLOWED = {"matplotlib", "numpy", "page", "sympy", *sys.stdlib_module_names}
HAS_LATEX = shutil.which("pdflatex") is not None
needs_latex = pytest.mark.skipif(not HAS_LATEX, reason="pdflatex is not installed")


def copy_sources(root):
    folder = root / "derivations"
    folder.mkdir()
    for source in [*FOLDER.glob("*.py"), FOLDER / "derivations.tex"]:
        shutil.copy(source, folder)
    shutil.copytree(
        FOLDER / "paper", folder / "paper", ignore=shutil.ignore_patterns("generated", "*.pdf")
    )
    return folder


def run(script, cwd, hash_seed):
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    done = subprocess.run(
        [sys.executable, script], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def private_uses(source):
    """Imports beyond the public interface, and attributes that reach into the package."""
    for node in ast.walk(ast.parse(source)):
        modules, names = [], []
        if isinstance(node, ast.Import):
            modules = [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules = [node.module or "."]
            names = [each.name for each in node.names] if node.module == "symbound" else []
        elif isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            yield node.attr
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("sb", "symbound"):
            names = [node.attr]
        yield from (x for x in modules if x not in PUBLIC and x.partition(".")[0] not in ALLOWED)
        yield from (name for name in names if name not in symbound.__all__)


@pytest.mark.parametrize(
    "source",
    [
        "import symbound.theory.bound",
        "from symbound.printing.latex import to_latex",
        "from symbound import render",
        "sb.printing.latex.to_latex(x)",
        "table._sheet",
    ],
)
def test_a_private_use_is_noticed(source):
    assert list(private_uses(source))


@pytest.mark.parametrize(
    "path", [*sorted(FOLDER.glob("*.py")), FOLDER / "paper/generate.py"], ids=lambda path: path.name
)
def test_only_the_public_interface_is_used(path):
    assert list(private_uses(path.read_text(encoding="utf-8"))) == []


def test_the_document_and_the_readme_list_every_script():
    frame = (FOLDER / "derivations.tex").read_text(encoding="utf-8")
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\\input\{(.*)\}", frame) == [script.stem for script in SCRIPTS]
    assert re.findall(r"^\| \[\d+\]\((.*?)\)", readme, re.M) == [each.name for each in SCRIPTS]


def test_a_script_runs_alone_from_another_folder(tmp_path):
    script = copy_sources(tmp_path) / SCRIPTS[0].name
    run(script, cwd=tmp_path, hash_seed=2)
    written = script.with_suffix(".tex").name
    assert texts_in(script.parent)[written] == texts_in(FOLDER)[written]


def test_a_missing_pdflatex_is_reported(tmp_path, monkeypatch, capsys):
    folder = copy_sources(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    runpy.run_path(str(folder / "build.py"))["typeset"]()
    assert "pdflatex was not found" in capsys.readouterr().out
    assert not (folder / "derivations.pdf").exists()


def test_a_rebuild_gives_the_committed_files(tmp_path):
    # One test, since under xdist a shared fixture would be built once in every worker.
    folder, figures = copy_sources(tmp_path), tmp_path / "figures"
    run(folder / "build.py", cwd=tmp_path, hash_seed=1)

    assert texts_in(folder) == texts_in(FOLDER), "the LaTeX is stale: run `make derivations`"
    kinds = {".py", ".tex", ".pdf"} if HAS_LATEX else {".py", ".tex"}
    assert {path.suffix for path in folder.iterdir() if path.is_file()} == kinds

    # The bytes of a figure depend on Matplotlib's version, so only names and sizes are compared.
    committed = {x.name for x in (ROOT / "figures").iterdir() if not x.name.startswith("measured-")}
    assert {path.name for path in figures.iterdir()} == committed
    assert all(path.stat().st_size < 200_000 for path in figures.iterdir())
    assert imread(figures / "then-and-now.png").shape[1] == 1400


def texts_in(folder):
    paths = [*folder.glob("*.tex"), *folder.glob("paper/generated/*.[tb][ei][xb]")]
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@needs_latex
@pytest.mark.parametrize("name", ["derivations", "paper/note", "paper/slides"])
def test_no_line_of_a_committed_document_is_overfull(name, tmp_path):
    log = runpy.run_path(str(FOLDER / "build.py"))["compiled"](FOLDER / f"{name}.tex", tmp_path)
    log += next(tmp_path.glob("*.log")).read_text(encoding="latin-1")
    assert re.findall(r"^(?:Overfull|Missing character|.*undefined references).*", log, re.M) == []
    assert name != "paper/note" or "(2 pages," in log.replace("\n", "")


@pytest.mark.parametrize("name", ["note", "slides"])
def test_the_paper_has_no_display_or_table_of_its_own_and_scales_nothing(name):
    source = (FOLDER / f"paper/{name}.tex").read_text(encoding="utf-8")
    assert not re.findall(r"tabular|equation|align|\\\[|includegraphics\[|resizebox", source)
    used = re.findall(r"(?:input|includegraphics)\{generated/(.*?)\}", source)
    assert sorted(used) == sorted(x.stem for x in FOLDER.glob(f"paper/generated/{name}-*"))


def test_the_demo_is_the_readmes_example(tmp_path):
    printed = run(FOLDER / "demo.py", cwd=tmp_path, hash_seed=1)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    formula, table, *_ = printed.split("\n\n")
    assert formula in readme
    assert table in readme
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"gaps.tex", "gaps.pdf"}


def test_the_document_says_once_what_is_model_written():
    folder = Path(__file__).parents[1] / "derivations"
    assert sum(each.read_text().count("model-written") for each in folder.glob("*.tex")) == 1
