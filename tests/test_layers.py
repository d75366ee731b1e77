"""Imports point one way, and users' text has no route to an interpreter."""

import ast
from pathlib import Path

import pytest

import symbound

PACKAGE = Path(symbound.__file__).parent
LAYERS = [
    {"errors", "domains", "progress"},
    {"symbols"},
    {"expressions"},
    {"parsing"},
    {"printing"},
    {"numerics", "bootstrap"},
    {"theory"},
    {"literature", "algorithms", "losses", "constructors"},
    {"analysis"},
    {"render", "worlds", "estimators"},
    {"api"},
    {"cli"},
    {"__main__", "__init__"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def tree(module):
    return ast.parse((PACKAGE / module).read_text(encoding="utf-8"))


def imported_parts(statement):
    if isinstance(statement, ast.ImportFrom):
        paths = [f"{statement.module}.{alias.name}" for alias in statement.names]
    else:
        paths = (
            [alias.name for alias in statement.names] if isinstance(statement, ast.Import) else []
        )
    return [path.split(".")[1] for path in paths if path.startswith("symbound.")]


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_a_module_loads_nothing_from_a_higher_layer(module):
    own = HEIGHT[module.parts[0].removesuffix(".py")]
    used = {part for statement in tree(module).body for part in imported_parts(statement)}
    assert [part for part in used if HEIGHT.get(part, HEIGHT["api"]) > own] == []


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
    assert set(HEIGHT) & set(symbound.__all__) == {"symbols"}
