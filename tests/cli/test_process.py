"""The command as a process: pipes, locales, interrupts and what it imports."""

import os
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "symbound"]
BUFFERED = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, signals and locales")


def process(*arguments, command=COMMAND, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [*command, *arguments], stdout=stdout, stderr=subprocess.PIPE,
        env=BUFFERED | environment, timeout=120, check=False,
    )  # fmt: skip


def imported(*arguments):
    done = process(*arguments, command=[sys.executable, "-X", "importtime", *COMMAND[1:]])
    assert done.returncode == 0
    assert b"\x1b" not in done.stdout
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


def test_start_up_imports_nothing_avoidable():
    heavy = {"rich", "numpy", "scipy", "matplotlib", "symbound.render.tables"}
    assert imported("--help") & {"typer", "sympy", *heavy} == {"typer"}
    base = "stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove)"
    assert imported("derive", f"bagging({base}, T=m)") & {"sympy", *heavy} == {"sympy"}


@posix
@pytest.mark.parametrize("arguments", ["--help", "--version", "occupancy 300 --exact"])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = process(*arguments.split(), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    with open("/dev/full", "wb") as full:
        done = process("--version", stdout=full)
    assert done.returncode == 2
    assert done.stderr == b"error: cannot write the output: No space left on device\n"


@posix
def test_an_ascii_locale_reads_and_writes_other_letters():
    words = [each.encode() for each in ("table", "√δ", "δ=1/4", "--label", "é")]
    done = process(*words, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0", PYTHONIOENCODING="")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"0.500" in done.stdout
    assert rb"\xe9" in done.stdout


@posix
def test_an_interrupt_is_quiet():
    with subprocess.Popen(
        [*COMMAND, "occupancy", "500", "--exact"],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=BUFFERED,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:  # fmt: skip
        child.stdout.read(1)  # it has started, and has far more to write than a pipe holds
        child.send_signal(signal.SIGINT)
        _, err = child.communicate(timeout=120)
    assert (child.returncode, err) == (130, b"")


@pytest.mark.parametrize("columns", ["1", "40"])
@pytest.mark.parametrize("line", ["eval", "derive", "solve --gap 0.1 --for k"])
def test_a_narrow_terminal_loses_nothing(shell, monkeypatch, columns, line):
    line += ' "knn(k=1)" m=1e5 delta=0.05 --sources EEP05 --loss zero_one'
    wide = shell.prose(line)
    monkeypatch.setenv("COLUMNS", columns)
    assert shell.prose(line) == wide
    assert max(map(len, shell.text(line).splitlines())) < 40


def test_a_narrow_table_and_help_lose_nothing(shell, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1")
    table = shell.text("table 1/m m=1,2,4,8,16,32,64")
    assert all(value in table for value in ("0.500", "0.125", "0.0156"))
    assert "--sources" in shell.text("derive --help")
