"""The commands, and reading the command line with typer."""

import pkgutil
from typing import Annotated

import typer

from prefdsl.cli.output import Output
from prefdsl.ir.diagnostics import Diagnostic, InputError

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


def parse_and_invoke(arguments: list[str], output: Output) -> int:
    command = typer.main.get_command(_application(arguments[0]))
    try:
        with command.make_context("prefdsl", list(arguments), obj=output) as context:
            return int(command.invoke(context))
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        words = ["prefdsl", *(word for word in arguments[:1] if word in COMMANDS), "--help"]
        hint = f"see `{' '.join(words)}`"
        raise InputError(Diagnostic("usage", error.format_message(), hint=hint)) from None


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
