"""`prefdsl check`."""

import typer

from prefdsl.cli import options
from prefdsl.cli.checking import check_files


def check(context: typer.Context, files: options.Files, json: options.Json = False) -> int:
    """Report every error and warning, without solving."""
    return check_files(files, context.obj)
