"""Rules of the source that import-linter cannot state."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

import symbound

PACKAGE = Path(symbound.__file__).parent
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def tree(module):
    return ast.parse((PACKAGE / module).read_text(encoding="utf-8"))


def test_only_theory_reads_a_formulas_history():
    readers = {
        module.parts[0]
        for module in MODULES
        for node in ast.walk(tree(module))
        if isinstance(node, ast.Attribute) and node.attr == "history"
    }
    assert readers == {"theory"}


def test_nothing_runs_text_as_code():
    calls = [
        node.func
        for module in MODULES
        for node in ast.walk(tree(module))
        if isinstance(node, ast.Call)
    ]
    functions = {call.id for call in calls if isinstance(call, ast.Name)}
    methods = {call.attr for call in calls if isinstance(call, ast.Attribute)}
    assert functions.isdisjoint({"eval", "exec", "compile"})
    assert (functions | methods).isdisjoint({"sympify", "parse_expr", "parse_latex"})


def test_no_submodule_shadows_a_public_name():
    assert {module.parts[0].removesuffix(".py") for module in MODULES} & set(symbound.__all__) == {
        "symbols"
    }


def test_the_architecture_page_states_the_layers_that_are_enforced():
    root = Path(__file__).parents[1]
    settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    (contract,) = settings["tool"]["importlinter"]["contracts"]
    enforced = [layer.split(" | ") for layer in contract["layers"]]
    page = (root / "docs" / "architecture.md").read_text(encoding="utf-8")
    table = page.partition("| under `symbound/` |")[2].partition("\n\n")[0]
    stated = [re.findall("`(.+?)`", row.split("|")[1]) for row in table.splitlines()[2:]]
    assert stated == enforced

    # import-linter sees that every top-level module has a layer, but not those within theory.
    inner = {
        module.parts[1].removesuffix(".py") for module in MODULES if module.parts[0] == "theory"
    }
    named = {name for layer in enforced for name in layer}
    assert {f"theory.{name}" for name in inner - {"__init__"}} <= named


def test_no_two_modules_share_a_name():
    counts = Counter(module.name for module in MODULES if module.name != "__init__.py")
    assert [name for name, count in counts.items() if count > 1] == []
