"""Every example in the README and the manual runs, and prints what it shows."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from docs import generate
from tests.examples import FLAGS, assert_examples_hold

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page):
    for block in blocks(page, "console"):
        for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
            command, _, shown = entry.partition("\n")
            yield pytest.param(command, shown, id=f"{page.stem}: {command[:60]}")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "pycon")], ids=lambda page: page.stem
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "\n".join(blocks(page, "pycon"))
    assert_examples_hold(source, page.name, {}, str(page))


@pytest.mark.parametrize(("command", "shown"), [each for page in PAGES for each in commands(page)])
def test_command_examples(command, shown, tmp_path):
    program, *arguments = shlex.split(command)
    assert program == "symbound"
    run = subprocess.run(
        [sys.executable, "-m", "symbound", *arguments],
        cwd=tmp_path, capture_output=True, encoding="utf-8", check=False,
    )  # fmt: skip
    printed = run.stdout + run.stderr
    if shown.strip():
        assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), FLAGS), printed
    else:
        assert run.returncode == 0, printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_example_escapes_being_run_and_no_link_is_broken(page):
    assert not blocks(page, "python")
    prose = re.sub(
        r"^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S | re.M
    )
    targets = re.findall(r"\]\(([\w./-]+\.\w+|[\w./-]+/)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_pages_are_current():
    for name, text in generate.pages().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run make docs"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
