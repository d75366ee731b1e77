"""The commands, options and JSON keys are frozen, and each example in the help works."""

import pytest
import typer

from symbound import __version__
from symbound.cli.app import app

CHOICE = "--loss --sources --via"
SHOWN = f"{CHOICE} --output -o --label --error --style --tex --no-notes --band"
TABLE = "--format --digits --rates --caption --ref"
FIGURE = "--title --panels --colours --colors --legend"
OPTIONS = {
    "list": "",
    "show": "--latex --style",
    "derive": f"{CHOICE} --gap --all --explain --rejected --json",
    "eval": f"{CHOICE} --digits --json --latex --style",
    "rate": f"{CHOICE} --json --latex --style",
    "solve": f"{CHOICE} --gap --for --json",
    "optimize": f"{CHOICE} --over --plus --within --relax --json",
    "occupancy": "--draws --k --exact --json",
    "sum": "--draws --approximate --jensen --expansion --digits --json --latex --style",
    "table": f"{SHOWN} {TABLE} --exact",
    "plot": f"{SHOWN} {FIGURE} --envelope --crossings",
    "compare": f"{SHOWN} {TABLE} {FIGURE} --gap --stability --of --perturbation",
    "report": "--loss --sources --output -o --gap --style --band",
    "check": "--seed --thorough --shrink --json",
}
CAVEATS = "status open vacuous label theorems error refit predictor guarantee"
KEYS = {
    "eval": "value expr",
    "rate": "order leading converges conditions",
    "solve --gap 0.1": "name value expr",
    "optimize --over delta": "name argument argument_expr value expr at_boundary relaxed",
}


def test_commands_and_options():
    commands = typer.main.get_command(app).commands
    flags = {
        name: {flag for each in command.params for flag in each.opts if flag.startswith("-")}
        for name, command in commands.items()
    }
    assert flags == {
        name: {*options.split(), "--notation", "--theorems"} for name, options in OPTIONS.items()
    }


@pytest.mark.parametrize("command", KEYS)
def test_keys_of_a_question(shell, command):
    keys = {*KEYS[command].split(), *CAVEATS.split()}
    line = f'{command} "knn(k=1)" --sources EEP05'
    assert shell.json(f"{line} --via EEP05:thm2").keys() == keys
    several = shell.json(line)
    assert several.keys() == {"value", "expr", "status", "algorithm", "loss", "bounds", "refused"}
    assert [several[key] for key in ("value", "expr", "status")] == [None] * 3
    assert [bound.keys() for bound in several["bounds"]] == [keys, keys]


def test_other_keys(shell):
    keys = {"value", "expr", *CAVEATS.split()}
    assert shell.json("sum 1").keys() == keys
    derived = shell.json("derive knn")
    assert derived.keys() == {"algorithm", "loss", "bounds", "rejected"}
    assert derived["bounds"][0].keys() == keys
    law = shell.json("occupancy 2")
    assert law.keys() == {"m", "draws", "mean", "variance", "rows"}
    assert law["rows"][0].keys() == {"k", "value", "log", "expr"}


@pytest.mark.parametrize("command", ["", *OPTIONS])
def test_the_examples_in_the_help_run(shell, command):
    examples = shell.text(f"{command} --help").partition("Examples:")[2].strip().splitlines()
    assert examples
    for example in examples:
        assert example.strip().startswith(f"symbound {command}")
        assert shell.text(example.strip().removeprefix("symbound"))


def test_help_and_version(shell):
    assert shell.text("") == shell.text("-h") == shell.text("--help")
    assert shell.text("--version") == f"symbound {__version__}\n"


@pytest.mark.parametrize("line", ["derive knn", "eval 1/m m=3", "table 1/m", "occupancy 3"])
def test_skipping_the_option_parser_changes_nothing(shell, line):
    assert shell.text(line) == shell.text(f"{line} --")
