"""Opens a table by what it is: a workbook, delimited text, or an object from Python."""

import os

from prefdsl.frontend.files import Files, decoded
from prefdsl.frontend.tables.cells import sheet_column
from prefdsl.frontend.tables.clauses import clause_text
from prefdsl.frontend.tables.delimited import delimited_grid
from prefdsl.frontend.tables.frames import frame_table
from prefdsl.frontend.tables.header import set_aside_second_table
from prefdsl.frontend.tables.layout import Grid, table_in
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import Table
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.extras import needs_extra

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"


def open_table(
    source: object, files: Files, named_at: Span, selection: Selection, title: str = "<table>"
) -> Table:
    """An object from Python is a finished table, and comes with all its rows."""
    selection = selection._replace(named_at=named_at)
    if isinstance(source, str | os.PathLike):
        return file_table(file_grid(os.fspath(source), files, selection), selection)
    table = source if isinstance(source, Table) else frame_table(source, title, selection.columns)
    selection.apply_to(table)
    return table


def file_table(grid: Grid, selection: Selection) -> Table:
    table = table_in(grid, selection)
    if grid.sheet:
        table.columns = list(map(sheet_column, table.columns))
    set_aside_second_table(table)
    return table


def file_grid(file: str, files: Files, selection: Selection) -> Grid:
    layout, named_at = selection.layout, selection.named_at
    data = files.data(file, limits.TABLE_BYTES, named_at)
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        message = "this workbook is in the old xls format, or has a password"
        raise InputError(Diagnostic("unreadable-file", message, named_at, "save it as xlsx or CSV"))
    if data.startswith(_ZIP):
        with needs_extra("xlsx", "reading a workbook", named_at):
            from prefdsl.frontend.tables.workbook import workbook_grid
        return workbook_grid(data, file, selection)
    if layout.sheet is not None:
        message = "this file is text, so it has no sheets"
        raise InputError(Diagnostic("which-sheet", message, named_at, "remove `sheet`"))
    how = clause_text('encoding "NAME"', named_at.line > 0)
    text, encoding = decoded(data, file, layout.encoding, named_at, how)
    text = files.keep(file, text)
    if encoding != "utf-8" and not layout.encoding:
        selection.warn(_assumed(encoding, text, file, how))
    return delimited_grid(text, file, selection.columns)


def _assumed(encoding: str, text: str, file: str, how: str) -> Diagnostic:
    """It points at the first letter that another encoding would read otherwise."""
    lines = enumerate(text.split("\n"), start=1)
    line = next((number for number, line in lines if not line.isascii()), 1)
    message = f"the file is not UTF-8, and was read as {encoding}"
    hint = f"check its letters, then name its encoding with {how}, such as cp1252 or cp1250"
    if encoding == "utf-16":
        hint = f"state that with {how.replace('NAME', encoding)}"
    return Diagnostic("assumed-encoding", message, Span(file, line), hint, severity="warning")
