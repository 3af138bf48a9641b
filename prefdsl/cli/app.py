"""Finding the command that was asked for, and ending cleanly whatever happens in it."""

import contextlib
import io
import os
import pkgutil
import sys
from typing import Annotated

import typer

from prefdsl.api.faults import as_pref_error
from prefdsl.cli.output import Output
from prefdsl.ir.diagnostics import Diagnostic

COMMANDS = {
    "run": "run:run",
    "check": "check:check",
    "ask": "ask:ask",
    "init": "init:init",
    "fmt": "fmt:fmt",
    "diff": "diff:diff",
    "report": "report:report",
    "save": "fitted:save",
    "score": "fitted:score",
    "compile": "compile:compile_",
    "solvers": "solvers:solvers",
    "lsp": "lsp:lsp",
}
"""Each takes the context, whose `obj` is the Output, and returns its exit status."""

# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def dispatch(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    output = Output(as_json="--json" in arguments)
    try:
        status = _invoke(arguments or ["--help"], output)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, which would fail in the same way.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        message = f"cannot write the output: {error.strerror}"
        output.diagnostics([Diagnostic("unwritable-output", message)])
        return 2
    return status if arguments else 2


def _invoke(arguments: list[str], output: Output) -> int:
    try:
        command = typer.main.get_command(_application(arguments[0]))
        with command.make_context("prefdsl", arguments, obj=output) as context:
            return int(command.invoke(context))
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        words = ["prefdsl", *(word for word in arguments[:1] if word in COMMANDS), "--help"]
        output.fail([Diagnostic("usage", error.format_message(), hint=f"see `{' '.join(words)}`")])
        return 2
    except KeyboardInterrupt:
        output.fail([Diagnostic("interrupted", "stopped by Ctrl-C")])
        return _INTERRUPTED
    except Exception as exception:
        if isinstance(exception, OSError) and output.has_begun:
            raise
        failure = as_pref_error(exception)
        output.fail(failure.diagnostics)
        return failure.exit_status


def _application(first_word: str) -> typer.Typer:
    """Only the command that is named is loaded, so that each pays for its own imports alone."""
    settings = {"help_option_names": ["-h", "--help"]}
    application = typer.Typer(add_completion=False, context_settings=settings)
    application.callback()(_prefdsl)
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        application.command(name)(pkgutil.resolve_name(f"prefdsl.cli.{COMMANDS[name]}"))
    return application


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # slow to import

        print(f"prefdsl {version('prefdsl')}")
        raise typer.Exit


def _prefdsl(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn preferences from a .pref file, and question them."""
