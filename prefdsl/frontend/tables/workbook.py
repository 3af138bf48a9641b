"""A sheet of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from itertools import islice

from prefdsl.frontend.files import check_size
from prefdsl.frontend.names import Names, quoted, shown, suggest
from prefdsl.frontend.tables.frames import cell_text
from prefdsl.frontend.tables.layout import (
    ROWS_SEARCHED,
    Row,
    filled_rows,
    matches,
    table_of_rows,
    too_many_cells,
)
from prefdsl.frontend.tables.table import Table
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import either

_PACKING = 5
"""XML takes several times the bytes of the same table in CSV."""


def workbook_table(
    data: bytes, file: str, wanted: Collection[str], sheet: str | None, named_at: Span
) -> Table:
    sheets = _sheets(data, file, named_at)
    names = list(sheets)
    if sheet is not None:
        index = Names(names).find(sheet)
        if index is None:
            message = f"the workbook has no sheet {shown(sheet)}"
            hint = suggest(sheet, names, "sheets")
            raise InputError(Diagnostic("which-sheet", message, named_at, hint))
        return table_of_rows(file, sheets[names[index]], wanted)
    fit = {
        name: max(matches(cells, wanted) for _, cells in islice(rows, ROWS_SEARCHED))
        for name, rows in sheets.items()
        if rows
    }
    best = [name for name in fit if fit[name] == max(fit.values())]
    if len(best) > 1 and fit[best[0]]:
        message = f"the table could be on sheet {either([shown(name) for name in best])}"
        hint = f"say which after the file's name: sheet {quoted(best[0])}"
        raise InputError(Diagnostic("which-sheet", message, named_at, hint))
    if not wanted:
        best.sort(key=lambda name: -sum(len(cells) for _, cells in sheets[name]))
    return table_of_rows(file, sheets[best[0]] if best else [], wanted)


def _sheets(data: bytes, file: str, named_at: Span) -> dict[str, list[Row]]:
    try:
        import python_calamine as calamine
    except ImportError:
        message = "reading a workbook needs the `xlsx` extra"
        hint = 'pip install "prefdsl[xlsx]", or save the sheet as CSV'
        raise InputError(Diagnostic("missing-extra", message, named_at, hint)) from None
    try:
        _check_unpacked_size(data, file, named_at)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        hint = "save it again as xlsx with no password, or as CSV"
        message = f"cannot read the workbook: {error}"
        raise InputError(Diagnostic("unreadable-file", message, named_at, hint)) from None
    return {
        name: list(filled_rows(enumerate((list(map(cell_text, row)) for row in grid), start=1)))
        for name, grid in grids.items()
    }


def _check_unpacked_size(data: bytes, file: str, named_at: Span) -> None:
    """The reader fills the whole rectangle up to the farthest cell, however few cells there are."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(size, _PACKING * limits.TABLE_BYTES, file, named_at)
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            width = height = 0
            with archive.open(name) as xml:
                while chunk := xml.read(1 << 24):
                    cells = re.findall(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>', chunk)
                    width = max([width, *map(_column_number, {letters for letters, _ in cells})])
                    height = max([height, *(int(row) for _, row in cells)])
            if width * height > limits.TABLE_CELLS:
                raise InputError(too_many_cells(named_at))


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
