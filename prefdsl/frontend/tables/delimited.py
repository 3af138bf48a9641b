"""CSV and TSV text, with whichever separator brings out the table."""

import contextlib
import csv
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice

from prefdsl.frontend.tables.layout import (
    ROWS_SEARCHED,
    Row,
    filled_rows,
    header_index,
    matches,
    table_of_rows,
    too_many_cells,
)
from prefdsl.frontend.tables.table import Table
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_SEPARATORS = "\t;,|"
_EXCEL_DIRECTIVE = re.compile(r'"?sep=([^\w"\n])"?[,;\t ]*\n', re.IGNORECASE)


def delimited_table(text: str, file: str, wanted: Collection[str], most_rows: int | None) -> Table:
    if len(text) > limits.TABLE_CELLS < text.count("\n") + max(map(text.count, _SEPARATORS)):
        raise InputError(too_many_cells(Span(file, 1, 1)))
    lines = text.removesuffix("\x1a").split("\n")
    if directive := _EXCEL_DIRECTIVE.match(text):
        separator, lines[0] = directive[1], ""
    else:
        separator = max(_SEPARATORS, key=lambda choice: _fit(lines, choice, file, wanted))

    def locate(line: int, column: int) -> Span:
        mark = re.escape(separator)
        cells = re.finditer(rf'(?:^|{mark}) *((?:"[^"]*")*[^{mark}]*)', lines[line - 1])
        cell = next(islice(cells, column, None), None)
        return (
            Span(file, line, cell.start(1) + 1, max(len(cell[1]), 1)) if cell else Span(file, line)
        )

    table = table_of_rows(file, _rows(lines, separator, file), wanted, most_rows, locate)
    table.separator = separator
    return table


def _rows(lines: list[str], separator: str, file: str) -> Iterator[Row]:
    # An open quote swallows the rows below it. It shows by swallowing an extra last line too.
    ended = (line + "\n" for line in chain(lines, [""]))
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=separator != " ")
    start = 1
    with contextlib.suppress(csv.Error):
        for cells in reader:
            if reader.line_num > len(lines):
                break
            yield start, cells
            start = reader.line_num + 1
    if start <= len(lines):
        message = "a quote in this row is never closed, or a cell is far too long"
        hint = 'close the quote; inside a quoted cell, write a quote as ""'
        raise InputError(Diagnostic("unclosed", message, Span(file, start, 1), hint))


def _fit(lines: list[str], separator: str, file: str, wanted: Collection[str]) -> tuple[int, ...]:
    """How well a separator does: the wanted columns found, then the rows as wide as the header."""
    rows: list[Row] = []
    with contextlib.suppress(InputError):
        rows.extend(islice(filled_rows(_rows(lines, separator, file)), ROWS_SEARCHED))
    if not rows:
        return (0, 0, 0)
    start = header_index(rows, wanted)
    header = rows[start][1]
    even = sum(len(cells) == len(header) > 1 for _, cells in rows[start:])
    return matches(header, wanted), even, len(header)
