"""Rows that are no entries: totals, weights, directions, thresholds, units, a second header.

A finding that is sure is an error, and one that is not is a warning. Both give the `skip rows` that
leaves the rows out. `row_search.py` finds them.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from prefdsl.frontend.names import shown
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.diagnostics import Diagnostic, InputError

WEIGHTS = "holds weights"
DIRECTIONS = "holds directions"
SUMMARY = "sums up the others"
SMALL = "is far below the others in every column, as thresholds or weights are"
FLAGS = "has only 0 and 1, unlike the others, as a row of directions may"
POINTS = "has numbers up to 10 where the others have large ones, as a row of weights may"
CALLED_WEIGHTS = "may hold weights, by its name"
SCALES = "spans every column, as a row of scales does"
WORDS = "has words where the others have values"
EMPTY = "has no values"
SECOND_TABLE = "starts a second table"


class OddRows(NamedTuple):
    first: int
    last: int
    what: str
    is_sure: bool = True


def label_column(table: Table, row: int, criteria: Collection[int]) -> int | None:
    """The row's first cell that holds something and is no criterion's."""
    others = (column for column in range(len(table.header)) if column not in criteria)
    return next((column for column in others if table.text(row, column)), None)


def label_of(table: Table, row: int, criteria: Collection[int]) -> str:
    column = label_column(table, row, criteria)
    return "" if column is None else table.text(row, column)


def diagnostics_of(table: Table, columns: Sequence[int], found: list[OddRows]) -> list[Diagnostic]:
    """A stated header row vouches for the numbers below it, so that a real entry can be kept."""
    places = table.places.tolist()
    skip = table.how_to_skip((places[odd.first], places[odd.last]) for odd in found)
    diagnostics = []
    for odd in sorted(found, key=lambda odd: not odd.is_sure)[:MOST_CELL_ERRORS]:
        column = label_column(table, odd.first, columns)
        row = "this row" if column is None else f"the row {shown(table.text(odd.first, column))}"
        hint, is_error = skip, odd.is_sure
        if odd.what in (WEIGHTS, DIRECTIONS, SUMMARY):
            is_error &= not table.layout.header_row
            if is_error and table.row_number and table.layout.header_row is None:
                header = f"header row {table.row_number(table.header_line)}"
                hint += f"; if it is a row like the others, add {table.clause(header)}"
            elif is_error:
                hint += "; if it is a row like the others, rename it"
        if odd.what == SECOND_TABLE and table.row_number:
            hint += "; to read that one, name its `header row`"
        if odd.what == EMPTY:
            hint += "; if it is a row like the others, fill it in or write `?`"
        code = {SECOND_TABLE: "second-table", EMPTY: "empty-cell"}.get(odd.what, "summary-row")
        span = table.span(odd.first, columns[0] if column is None else column)
        error = Diagnostic(code, f"{row} {odd.what}", span, hint)
        diagnostics.append(error if is_error else replace(error, severity="warning"))
    return diagnostics


def report(table: Table, columns: Sequence[int], found: list[OddRows]) -> None:
    diagnostics = diagnostics_of(table, columns, found) if found else []
    if any(each.severity == "error" for each in diagnostics):
        raise InputError(*diagnostics)
    for warning in diagnostics:
        table.warn(warning)
