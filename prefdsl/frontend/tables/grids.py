"""The cells of each sheet of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from typing import Any

from prefdsl.frontend.files import check_size
from prefdsl.frontend.tables.layout import too_many_cells
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

Grid = list[list[object]]

_PACKING = 5
"""XML takes several times the bytes of the same table in CSV."""
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def read_grids(data: bytes, file: str, named_at: Span, *, hidden_too: bool) -> dict[str, Grid]:
    try:
        import python_calamine as calamine
    except ImportError:
        message = "reading a workbook needs the `xlsx` extra"
        hint = 'pip install "prefdsl[xlsx]", or save the sheet as CSV'
        raise InputError(Diagnostic("missing-extra", message, named_at, hint)) from None
    try:
        _check_unpacked_size(data, file, named_at)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: _grid(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            and (hidden_too or sheet.visible == calamine.SheetVisibleEnum.Visible)
        }
    except (calamine.CalamineError, *_DAMAGED_ARCHIVE) as error:
        hint = "save it again as xlsx with no password, or as CSV"
        message = f"cannot read the workbook: {error}"
        raise InputError(Diagnostic("unreadable-file", message, named_at, hint)) from None


def _grid(sheet: Any) -> Grid:
    """Neither `#REF!` nor a rank merged over tied rows may pass for an empty cell."""
    grid: Grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for row in grid[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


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
