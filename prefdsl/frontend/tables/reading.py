"""Opens a table by what it is: a workbook, delimited text, or an object from Python."""

import os
from collections.abc import Sequence

from prefdsl.frontend.files import Files, decode
from prefdsl.frontend.tables.delimited import delimited_table
from prefdsl.frontend.tables.frames import frame_table
from prefdsl.frontend.tables.table import Table
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"


def open_table(
    source: object,
    files: Files,
    named_at: Span,
    wanted: Sequence[str] = (),
    sheet: str | None = None,
    title: str = "<table>",
    most_rows: int | None = None,
) -> Table:
    """The names of the `wanted` columns help to find the header, the separator and the sheet.

    A file is read no further than `most_rows` below its header.
    """
    if not isinstance(source, str | os.PathLike):
        return frame_table(source, title, wanted)
    file = os.fspath(source)
    data = files.data(file, limits.TABLE_BYTES, named_at)
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        message = "this workbook is in the old xls format, or has a password"
        raise InputError(Diagnostic("unreadable-file", message, named_at, "save it as xlsx or CSV"))
    if data.startswith(_ZIP):
        from prefdsl.frontend.tables.workbook import workbook_table  # zipfile is slow to import

        return workbook_table(data, file, wanted, sheet, named_at, most_rows)
    if sheet is not None:
        message = "this file is text, so it has no sheets"
        raise InputError(Diagnostic("which-sheet", message, named_at, "remove `sheet`"))
    return delimited_table(files.keep(file, decode(data, file)), file, wanted, most_rows)
