"""The table between `{` and `}` in a spec."""

import re

import numpy as np
from lark import Token

from prefdsl.frontend.names import read_name
from prefdsl.frontend.tables.layout import ragged_message
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_CELL = re.compile(rf"{_STRING.pattern}(?![^\s#])|[^\s#]+|#.*")


def split_row(row: str) -> tuple[list[str], str]:
    """The cells as they are written, and the comment after them."""
    if '"' not in row and "#" not in row:
        return row.split(), ""
    cells = _CELL.findall(row)
    return (cells[:-1], cells[-1].rstrip()) if cells and cells[-1][0] == "#" else (cells, "")


def inline_table(token: Token, file: str) -> Table:
    first_line = token.line or 1
    rows = (" " * (token.column or 1) + token[1:-1]).split("\n")

    def locate(line: int, column: int) -> Span:
        cell = list(_CELL.finditer(rows[line - first_line]))[column]
        return Span(file, line, cell.start() + 1, len(cell[0]))

    cells: list[str] = []
    lines: list[int] = []
    ragged: list[Diagnostic] = []
    width = 0
    for line, row in enumerate(rows, start=first_line):
        written = split_row(row)[0]
        if not written:
            continue
        width = width or len(written)
        if len(written) != width and len(ragged) < MOST_CELL_ERRORS:
            span = locate(line, min(width, len(written) - 1))
            ragged.append(_ragged(span, len(written), width))
        cells += map(_cell_text, written) if '"' in row or "-" in written else written
        lines.append(line)
    if not lines:
        hint = "give it a header row, then a row for each alternative"
        span = Span(file, first_line, token.column or 1, 1)
        raise InputError(Diagnostic("empty-table", "the table is empty", span, hint))
    if ragged:
        raise InputError(*ragged)
    columns = [cells[width + column :: width] for column in range(width)]
    return Table(file, cells[:width], columns, np.array(lines[1:], np.int64), locate, lines[0])


def _cell_text(written: str) -> str:
    if written == "-":
        return ""
    return read_name(written) if _STRING.fullmatch(written) else written


def _ragged(span: Span, cells: int, width: int) -> Diagnostic:
    if cells > width:
        hint = 'a cell with spaces needs double quotes: "Hotel W"'
    else:
        hint = (
            "separate cells with spaces, write `-` for an empty one, and quote one that holds `#`"
        )
    return Diagnostic("ragged-row", ragged_message(cells, width), span, hint)
