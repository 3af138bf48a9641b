"""CSV and TSV text, with whichever separator brings out the table."""

import contextlib
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, islice
from operator import itemgetter

from prefdsl.frontend.tables.header import matches
from prefdsl.frontend.tables.layout import ROWS_SEARCHED, Grid, Row, too_many_cells
from prefdsl.ir import limits
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_SEPARATORS = "\t;,|"
_LINE = re.compile(r".*\n|.+")
_END = "\0"
"""No text holds this."""
_EXCEL_DIRECTIVE = re.compile(r'"?sep=([^\w"\n])"?[,;\t ]*\n', re.IGNORECASE)


def delimited_grid(text: str, file: str, wanted: Collection[str]) -> Grid:
    if len(text) > limits.TABLE_CELLS < text.count("\n") + max(map(text.count, _SEPARATORS)):
        raise InputError(too_many_cells(Span(file, 1, 1)))
    text = text.removesuffix("\x1a")
    if directive := _EXCEL_DIRECTIVE.match(text):
        separator, text = directive[1], text[directive.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda choice: _fit(text, choice, file, wanted))
    lines = cache(lambda: text.split("\n"))

    def locate(line: int, column: int) -> Span:
        mark = re.escape(separator)
        cells = re.finditer(rf'(?:^|{mark}) *((?:"[^"]*")*[^{mark}]*)', lines()[line - 1])
        cell = next(islice(cells, column, None), None)
        return (
            Span(file, line, cell.start(1) + 1, max(len(cell[1]), 1)) if cell else Span(file, line)
        )

    return Grid(file, lambda: _rows(text, separator, file), locate, separator)


def _rows(text: str, separator: str, file: str) -> Iterator[Row]:
    # An open quote swallows the rows below it. It shows by swallowing an extra last line too.
    lines = chain(map(itemgetter(0), _LINE.finditer(text)), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    start = 1
    with contextlib.suppress(csv.Error):
        for cells in reader:
            if cells and _END in cells[-1]:
                if reader.line_num == start:
                    return
                break
            yield start, cells
            start = reader.line_num + 1
    message = "a quote in this row is never closed, or a cell is far too long"
    hint = 'close the quote; inside a quoted cell, write a quote as ""'
    raise InputError(Diagnostic("unclosed", message, Span(file, start, 1), hint))


def _fit(text: str, separator: str, file: str, wanted: Collection[str]) -> tuple[int, ...]:
    """How well a separator does: the wanted columns found, then the rows of one width."""
    rows: list[list[str]] = []
    with contextlib.suppress(InputError):
        rows.extend(
            islice(filter(any, map(itemgetter(1), _rows(text, separator, file))), ROWS_SEARCHED)
        )
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    even = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return matches({*chain(*rows)}, wanted), *even
