"""The ``symbound`` command: the process, its streams and its exit code."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

REFUSED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main() -> int:
    """Run the command line as a process of its own."""
    # Importing SymPy makes many objects and little garbage, so collect seldom, and not at exit.
    gc.set_threshold(500_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        _drop_unwritable_output()
        gc.freeze()


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    import typer

    from symbound.cli.words import prepared
    from symbound.errors import SymboundError

    # Newer typers carry their own copy of Click, and none exports this class.
    (usage_error,) = typer.BadParameter.__bases__
    try:
        try:
            _dispatch(prepared(arguments or ["--help"]))
        finally:
            print(end="", flush=True)
    except typer.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        return PIPE_CLOSED
    except SymboundError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"cannot write {error.filename or 'the output'}: {error.strerror or error}")
    except usage_error as error:  # type: ignore[misc]
        path = error.ctx.command_path if error.ctx else "symbound"
        message = " ".join(error.format_message().split())
        return _refuse(f"{message}{'' if message[-1] in '.?)' else '.'} See '{path} --help'.")
    return 0


def _dispatch(words: list[str]) -> None:
    import typer

    from symbound.cli.app import app

    group = typer.main.get_command(app)
    with group.make_context("symbound", words) as context:
        group.invoke(context)


def _refuse(message: str) -> int:
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"error: {message}", file=sys.stderr, flush=True)
    return REFUSED


def _drop_unwritable_output() -> None:
    """Python flushes once more as it exits, and would complain again."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
