"""Finds the table among a file's rows: below any title, and around any empty rows and columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from prefdsl.frontend.tables.cells import cell_text
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Locate, Table, title_key
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import counted

Row = tuple[int, list[Any]]
"""A line number and the cells that start on it: text or, in a workbook, values of any type."""

ROWS_SEARCHED = 100
_NUMERIC = re.compile(r"\s*[-+]?[0-9.,]+\s*")


def filled_rows(rows: Iterable[Row]) -> Iterable[Row]:
    return (row for row in rows if _has_text(row[1]))


def matches(cells: Sequence[object], wanted: Collection[str]) -> int:
    titles = set(map(cell_text, cells))
    return len(set(map(title_key, wanted)) & set(map(title_key, titles)))


def header_index(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The row that names most of the wanted columns, else the fullest one above the numbers."""
    filled = [sum(bool(str(cell).strip()) for cell in cells) for _, cells in rows]
    found = [matches(cells, wanted) for _, cells in rows]
    if any(found):
        return max(range(len(rows)), key=lambda index: (found[index], filled[index]))
    wide = [index for index, count in enumerate(filled) if 2 * count > max(filled)]
    numbers = next(
        (i for i in wide if any(map(_NUMERIC.fullmatch, map(str, rows[i][1])))), len(rows)
    )
    return max((i for i in wide if i < numbers), key=filled.__getitem__, default=wide[0])


def table_of_rows(
    file: str, rows: Iterable[Row], selection: Selection, locate: Locate | None = None
) -> Table:
    rows = iter(filled_rows(rows))
    top = list(islice(rows, ROWS_SEARCHED))
    if not top:
        hint = "it needs a header row, then a row for each entry"
        raise InputError(Diagnostic("empty-table", "the table is empty", Span(file, 1, 1), hint))
    start = header_index(top, selection.columns)
    header_line, header = top[start][0], list(map(cell_text, top[start][1]))
    width = max(column for column, title in enumerate(header) if title.strip()) + 1
    table = Table(file, header[:width], [], np.zeros(0, np.int64), locate, header_line)
    where, most_rows = selection.where, selection.most_rows
    tested = where.column_in(table) if where else 0
    cells: list[Any] = []
    lines: list[int] = []
    ragged: list[Diagnostic] = []
    for line, row in chain(top[start + 1 :], rows):
        if len(row) != width:
            # Text past the header's last cell means that a cell was split and the rest moved.
            if len(row) < width or _has_text(row[len(header) :]):
                ragged.append(_ragged(Span(file, line, 1), len(row), width))
                if len(ragged) == MOST_CELL_ERRORS:
                    break
                continue
            row = row[:width]
        if where and not where.passes(cell_text(row[tested]).strip()):
            continue
        cells += row
        lines.append(line)
        if len(cells) > limits.TABLE_CELLS:
            raise InputError(too_many_cells(Span(file, line, 1)))
        if len(lines) == most_rows:
            break
    if ragged:
        raise InputError(*ragged)
    table.columns = [cells[column::width] for column in range(width)]
    table.lines = np.array(lines, np.int64)
    return table


def no_rows(span: Span) -> Diagnostic:
    return Diagnostic("empty-table", "the table has no rows below its header", span, "add some")


def too_many_cells(span: Span) -> Diagnostic:
    message = f"the table has more than {limits.TABLE_CELLS:,} cells"
    return Diagnostic("too-large", message, span, "remove the rows or columns that are not used")


def ragged_message(cells: int, width: int) -> str:
    return f"this row has {counted(cells, 'cell')}, but the header has {width}"


def _has_text(cells: list[Any]) -> bool:
    return any(map(str.strip, map(str, cells)))


def _ragged(span: Span, cells: int, width: int) -> Diagnostic:
    if cells > width:
        hint = "put double quotes around a cell that holds the separator, such as a decimal comma"
    else:
        hint = "give every row all its cells, and remove any notes below the table"
    return Diagnostic("ragged-row", ragged_message(cells, width), span, hint)
