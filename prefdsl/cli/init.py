"""`prefdsl init`."""

import typer

from prefdsl.cli import options
from prefdsl.cli.output import Output
from prefdsl.frontend.starter import starter_spec


def init(
    context: typer.Context,
    table: options.Table,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> int:
    """Print a starting spec for a table."""
    output: Output = context.obj
    output.stream([starter_spec(table, sheet, decimal)])
    return 0
