"""Finds the table among a file's rows: below any title, and around any empty rows and columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np

from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Locate, Table, title_key
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import counted

Row = tuple[int, list[str]]
"""A line number and the cells that start on it."""

ROWS_SEARCHED = 100
_NUMERIC = re.compile(r"\s*[-+]?[0-9.,]+\s*")


def filled_rows(rows: Iterable[Row]) -> Iterable[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def matches(cells: Sequence[str], wanted: Collection[str]) -> int:
    return len(set(map(title_key, wanted)) & set(map(title_key, cells)))


def header_index(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The row that names most of the wanted columns, else the fullest one above the numbers."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    found = [matches(cells, wanted) for _, cells in rows]
    if any(found):
        return max(range(len(rows)), key=lambda index: (found[index], filled[index]))
    wide = [index for index, count in enumerate(filled) if 2 * count > max(filled)]
    numbers = next((i for i in wide if any(map(_NUMERIC.fullmatch, rows[i][1]))), len(rows))
    return max((i for i in wide if i < numbers), key=filled.__getitem__, default=wide[0])


def table_of_rows(
    file: str,
    rows: Iterable[Row],
    wanted: Collection[str],
    most_rows: int | None,
    locate: Locate | None = None,
) -> Table:
    rows = iter(filled_rows(rows))
    top = list(islice(rows, ROWS_SEARCHED))
    if not top:
        hint = "it needs a header row, then a row for each entry"
        raise InputError(Diagnostic("empty-table", "the table is empty", Span(file, 1, 1), hint))
    start = header_index(top, wanted)
    header_line, header = top[start]
    width = max(column for column, title in enumerate(header) if title.strip()) + 1
    cells: list[str] = []
    lines: list[int] = []
    ragged: list[Diagnostic] = []
    for line, row in islice(chain(top[start + 1 :], rows), most_rows):
        if len(row) != width:
            # Text past the header's last cell means that a cell was split and the rest moved.
            if len(row) < width or any(map(str.strip, row[len(header) :])):
                ragged.append(_ragged(Span(file, line, 1), len(row), width))
                if len(ragged) == MOST_CELL_ERRORS:
                    break
            row = row[:width]
        cells += row
        lines.append(line)
        if len(cells) > limits.TABLE_CELLS:
            raise InputError(too_many_cells(Span(file, line, 1)))
    if ragged:
        raise InputError(*ragged)
    columns = [cells[column::width] for column in range(width)]
    return Table(file, header[:width], columns, np.array(lines, np.int64), locate, header_line)


def no_rows(span: Span) -> Diagnostic:
    return Diagnostic("empty-table", "the table has no rows below its header", span, "add some")


def too_many_cells(span: Span) -> Diagnostic:
    message = f"the table has more than {limits.TABLE_CELLS:,} cells"
    return Diagnostic("too-large", message, span, "remove the rows or columns that are not used")


def ragged_message(cells: int, width: int) -> str:
    return f"this row has {counted(cells, 'cell')}, but the header has {width}"


def _ragged(span: Span, cells: int, width: int) -> Diagnostic:
    if cells > width:
        hint = "put double quotes around a cell that holds the separator, such as a decimal comma"
    else:
        hint = "give every row all its cells, and remove any notes below the table"
    return Diagnostic("ragged-row", ragged_message(cells, width), span, hint)
