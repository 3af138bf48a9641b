"""Finds the table among a file's rows: below any title, and around any empty rows and columns."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from prefdsl.frontend.tables.cells import cell_text
from prefdsl.frontend.tables.clauses import NO_HEADER, Layout
from prefdsl.frontend.tables.header import advice, header_index, numbered_titles
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Locate, Table
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import counted

Row = tuple[int, list[Any]]
"""A line number and the cells that start on it: text or, in a workbook, values of any type."""

ROWS_SEARCHED = 100


class Grid(NamedTuple):
    """All the rows of a text file or of a sheet, the empty ones too."""

    file: str
    rows: Callable[[], Iterator[Row]]
    locate: Locate
    separator: str = ""
    sheet: str = ""

    def transposed(self) -> "Grid":
        """The numbers of its columns take the place of lines."""
        rows = list(self.rows())
        if len(rows) * max((len(cells) for _, cells in rows), default=0) > limits.TABLE_CELLS:
            raise InputError(too_many_cells(Span(self.file, 1, 1)))
        columns = list(map(list, zip_longest(*(cells for _, cells in rows), fillvalue="")))
        return self._replace(
            rows=lambda: enumerate(columns, start=1),
            locate=lambda column, row: self.locate(rows[row][0], column - 1),
        )

    def row_number(self, line: int) -> int:
        """A cell with a line break makes the two differ."""
        return next(row for row, (start, _) in enumerate(self.rows(), 1) if start == line)

    def kept(self, layout: Layout) -> Iterator[Row]:
        """The rows from any stated header on that hold something and are not skipped."""
        rows = self.rows()
        if layout.skipped:
            rows = (
                row
                for number, row in enumerate(rows, start=1)
                if number >= (layout.header_row or 0)
                and not any(number in run for run in layout.skipped)
            )
        elif layout.header_row:
            rows = islice(rows, layout.header_row - 1, None)
        return (row for row in rows if _has_text(row[1]))


def table_in(grid: Grid, selection: Selection) -> Table:
    layout = selection.layout
    if layout.transposed:
        grid = grid.transposed()
    rows = grid.kept(layout)
    top = list(islice(rows, ROWS_SEARCHED))
    if layout.header_row and not (top and grid.row_number(top[0][0]) == layout.header_row):
        message = f"the header cannot be in row {layout.header_row}, which is empty or skipped"
        hint = "rows count from 1, as a spreadsheet shows them"
        raise InputError(Diagnostic("no-such-row", message, selection.named_at, hint))
    if not top:
        hint = "it needs a header row, then a row for each entry"
        span = Span(grid.file, 1, 1)
        raise InputError(Diagnostic("empty-table", "the table is empty", span, hint))
    top_cells = [cells for _, cells in top]
    start = header_index(top_cells, selection.columns) if layout.header_row is None else 0
    header_line, header = top[start][0], list(map(cell_text, top[start][1]))
    if layout.header_row == NO_HEADER:
        used = (at for cells in top_cells for at, cell in enumerate(cells) if str(cell).strip())
        header, start = numbered_titles(max(used) + 1), -1
    width = max(column for column, title in enumerate(header) if title.strip()) + 1
    table = Table(
        grid.file, header[:width], [[]] * width, np.zeros(0, int), grid.locate, header_line
    )
    table.separator, table.sheet, table.row_number = grid.separator, grid.sheet, grid.row_number
    selection.apply_to(table)
    table.advice = lambda: advice(table, top_cells, selection.columns)
    _fill(table, chain(top[start + 1 :], rows), len(header), selection)
    if layout.transposed and len(table):
        names = next(
            (column for column in range(width) if str(table.columns[column][0]).strip()), 0
        )
        table.lines = np.full(len(table), table.span(0, names).line)
    return table


def _fill(table: Table, rows: Iterable[Row], header_cells: int, selection: Selection) -> None:
    width, where, most_rows = len(table.header), selection.where, selection.most_rows
    tested = where.column_in(table) if where else 0
    cells: list[Any] = []
    lines: list[int] = []
    ragged: list[Diagnostic] = []
    for line, row in rows:
        if len(row) != width:
            # Text past the header's last cell means that a cell was split and the rest moved.
            if len(row) < width or _has_text(row[header_cells:]):
                ragged.append(_ragged(table, line, len(row)))
                if len(ragged) == MOST_CELL_ERRORS:
                    break
                continue
            if not _has_text(row := row[:width]):
                continue
        if where and not where.passes(cell_text(row[tested]).strip()):
            continue
        cells += row
        lines.append(line)
        if len(cells) > limits.TABLE_CELLS:
            raise InputError(too_many_cells(Span(table.file, line, 1)))
        if len(lines) == most_rows:
            break
    if ragged:
        raise InputError(*ragged)
    table.columns = [cells[column::width] for column in range(width)]
    table.lines = table.places = np.array(lines, np.int64)


def no_rows(span: Span) -> Diagnostic:
    return Diagnostic("empty-table", "the table has no rows below its header", span, "add some")


def too_many_cells(span: Span) -> Diagnostic:
    message = f"the table has more than {limits.TABLE_CELLS:,} cells"
    return Diagnostic("too-large", message, span, "remove the rows or columns that are not used")


def ragged_message(cells: int, width: int) -> str:
    return f"this row has {counted(cells, 'cell')}, but the header has {width}"


def _has_text(cells: list[Any]) -> bool:
    return any(map(str.strip, map(str, cells)))


def _ragged(table: Table, line: int, cells: int) -> Diagnostic:
    width = len(table.header)
    if cells > width:
        hint = "put double quotes around a cell that holds the separator, such as a decimal comma"
    else:
        hint = f"give it all its cells; if it is a note, {table.how_to_skip([(line, line)])}"
    return Diagnostic("ragged-row", ragged_message(cells, width), Span(table.file, line, 1), hint)
