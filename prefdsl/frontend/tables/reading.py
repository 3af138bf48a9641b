"""Opens a table by what it is: a workbook, delimited text, or an object from Python."""

import os

from prefdsl.frontend.files import Files, decode
from prefdsl.frontend.tables.delimited import delimited_table
from prefdsl.frontend.tables.frames import frame_table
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
    """An object from Python is in memory already, and comes with all its rows."""
    if isinstance(source, str | os.PathLike):
        table = _file_table(os.fspath(source), files, named_at, selection)
    elif isinstance(source, Table):
        table = source
    else:
        table = frame_table(source, title, selection.columns)
    if selection.decimal:
        table.decimal_mark = "," if selection.decimal == "comma" else "."
    table.gaps_are_unknown = selection.gaps_are_unknown
    table.takes_clauses, table.is_in_spec = True, named_at.line > 0
    return table


def _file_table(file: str, files: Files, named_at: Span, selection: Selection) -> Table:
    data = files.data(file, limits.TABLE_BYTES, named_at)
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        message = "this workbook is in the old xls format, or has a password"
        raise InputError(Diagnostic("unreadable-file", message, named_at, "save it as xlsx or CSV"))
    if data.startswith(_ZIP):
        with needs_extra("xlsx", "reading a workbook", named_at):
            from prefdsl.frontend.tables.workbook import workbook_table
        return workbook_table(data, file, selection, named_at)
    if selection.sheet is not None:
        message = "this file is text, so it has no sheets"
        raise InputError(Diagnostic("which-sheet", message, named_at, "remove `sheet`"))
    return delimited_table(files.keep(file, decode(data, file)), file, selection)
