"""The table in an xlsx workbook, on the sheet that is named or that fits."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice

import python_calamine as calamine

from prefdsl.frontend.names import Names, quoted, shown, suggest
from prefdsl.frontend.tables.archive import first_rows, readable
from prefdsl.frontend.tables.clauses import clause_text
from prefdsl.frontend.tables.header import filled, matches
from prefdsl.frontend.tables.layout import ROWS_SEARCHED, Grid, Row, table_in
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import cell_of
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import either

_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def workbook_grid(data: bytes, file: str, selection: Selection) -> Grid:
    try:
        if selection.most_rows and not selection.layout.transposed and (top := first_rows(data)):
            grid = _grid(top, file, selection)
            if len(table_in(grid, selection)) == selection.most_rows:
                return grid
        return _grid(data, file, selection)
    except (calamine.CalamineError, *_DAMAGED_ARCHIVE) as error:
        hint = "save it again as xlsx with no password, or as CSV"
        message = f"cannot read the workbook: {error}"
        raise InputError(Diagnostic("unreadable-file", message, selection.named_at, hint)) from None


def _grid(data: bytes, file: str, selection: Selection) -> Grid:
    named_at, name = selection.named_at, selection.layout.sheet
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(readable(data, file, named_at)))
    sheet = _fitting(book, file, selection) if name is None else _named(book, name, named_at)
    return Grid(file, lambda: _rows(sheet, file), cell_of(file), sheet=sheet.name)


def _rows(sheet: calamine.CalamineSheet, file: str) -> Iterator[Row]:
    """Neither `#REF!` nor a rank merged over tied rows may pass for an empty cell."""
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    continued = defaultdict(list)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for line in range(top + 2, bottom + 2) if left == right else ():
            continued[line].append(slice(left, left + 1))
    above: list[object] = []
    for line, cells in enumerate(_cells(sheet, file), start=1):
        row: list[object] = [*margin, *cells]
        for column in continued.get(line, ()):
            row[column] = above[column]
        above = row
        yield line, row


def _cells(sheet: calamine.CalamineSheet, file: str) -> Iterator[Sequence[object]]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line in count(1):
        try:
            cells = next(rows, None)
        except BaseException as error:
            # A panic of the Rust library is no Exception, and its class cannot be imported.
            if not isinstance(error, OverflowError) and type(error).__name__ != "PanicException":
                raise
            message = f"a date or a time in this row of sheet {shown(sheet.name)} is far too large"
            hint = "correct the cell, or give it the format of a number"
            raise InputError(
                Diagnostic("unreadable-file", message, Span(file, line), hint)
            ) from None
        if cells is None:
            return
        yield cells


def _named(book: calamine.CalamineWorkbook, sheet: str, named_at: Span) -> calamine.CalamineSheet:
    names = Names(each.name for each in _worksheets(book))
    index = names.find(sheet)
    if index is None:
        message = f"the workbook has no sheet {shown(sheet)}"
        hint = suggest(sheet, names.names, "sheets")
        raise InputError(Diagnostic("which-sheet", message, named_at, hint))
    return book.get_sheet_by_name(names.names[index], load_merged_cells=True)


def _fitting(
    book: calamine.CalamineWorkbook, file: str, selection: Selection
) -> calamine.CalamineSheet:
    """The visible sheet that has most of the wanted columns; if none has any, the largest."""
    named_at = selection.named_at
    most, names, best = (-1, 0), [], None
    for each in _worksheets(book):
        if each.visible != calamine.SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(each.name, load_merged_cells=True)
        top = list(islice((row for _, row in _rows(sheet, file) if filled(row)), ROWS_SEARCHED))
        headers = zip(*top, strict=True) if selection.layout.transposed else top
        found = max((matches(row, selection.columns) for row in headers), default=0)
        fit = found, 0 if found else sheet.height * sheet.width
        if fit > most:
            most, names, best = fit, [each.name], sheet
        elif found and fit == most:
            names.append(each.name)
    if len(names) > 1:
        message = f"the table could be on sheet {either([shown(name) for name in names])}"
        hint = f"say which with {clause_text(f'sheet {quoted(names[0])}', named_at.line > 0)}"
        raise InputError(Diagnostic("which-sheet", message, named_at, hint))
    if best is None:
        message, hint = "the workbook has no visible sheet", "unhide the one with the table"
        raise InputError(Diagnostic("which-sheet", message, named_at, hint))
    return best


def _worksheets(book: calamine.CalamineWorkbook) -> list[calamine.SheetMetadata]:
    return [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
