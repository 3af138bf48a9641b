"""`prefdsl init`."""

import typer

from prefdsl.cli import options, table_options
from prefdsl.cli.output import Output
from prefdsl.frontend.starter import starter_spec
from prefdsl.frontend.tables.clauses import layout_of_options
from prefdsl.ir.diagnostics import Diagnostic


def init(
    context: typer.Context,
    table: options.Table,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    encoding: table_options.Encoding = None,
    header_row: table_options.HeaderRow = None,
    no_header: table_options.NoHeader = False,
    skip_rows: table_options.SkipRows = None,
    transposed: table_options.Transposed = False,
    missing: table_options.Missing = None,
) -> int:
    """Print a starting spec for a table."""
    output: Output = context.obj
    layout = layout_of_options(
        sheet, decimal, encoding, header_row, no_header, skip_rows, transposed, missing
    )
    warnings: list[Diagnostic] = []
    output.stream([starter_spec(table, layout, output.sources, warnings.append)])
    output.diagnostics(warnings)
    return 0
