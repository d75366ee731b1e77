"""Rules of the source that import-linter cannot state."""

import ast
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
