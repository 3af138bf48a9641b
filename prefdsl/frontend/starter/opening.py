"""Opens a table for `init`: guesses its layout, and takes out the rows that are no entries."""

from typing import NamedTuple

from prefdsl.frontend.files import Files
from prefdsl.frontend.names import shown
from prefdsl.frontend.starter import guesses
from prefdsl.frontend.starter.layouts import guessed_layout
from prefdsl.frontend.starter.remarks import (
    Remarks,
    read_remarks,
    remarks_in_titles,
    rows_of_remarks,
)
from prefdsl.frontend.starter.roles import holds_amounts, titled, unusable_columns
from prefdsl.frontend.tables.clauses import NO_HEADER, Layout, Warn
from prefdsl.frontend.tables.layout import no_rows
from prefdsl.frontend.tables.numbers import is_amount
from prefdsl.frontend.tables.odd_rows import SECOND_TABLE, label_of
from prefdsl.frontend.tables.reading import file_grid, file_table
from prefdsl.frontend.tables.row_search import among_texts
from prefdsl.frontend.tables.selection import Selection
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span

_MOST_COMMENTS = 20


class Opened(NamedTuple):
    table: Table
    remarks: list[Remarks]
    """For each column."""
    comments: list[str]


def opened(file: str, files: Files, stated: Layout, warn: Warn) -> Opened:
    comments: list[str] = []

    def note(warning: Diagnostic) -> None:
        comments.append(f"# GUESS: {warning.message}.")

    selection = Selection((), stated, warn=note, named_at=Span(file))
    grid = file_grid(file, files, selection)
    layout = guessed_layout(grid, stated)._replace(sheet=grid.sheet or None)
    table = file_table(grid, selection._replace(layout=layout))
    if not len(table):
        raise InputError(no_rows(Span(file, table.header_line)))
    if layout.transposed and not stated.transposed:
        comments += ["# GUESS: the criteria are in rows, so `skip rows` counts the file's columns."]
    if layout.header_row == NO_HEADER != stated.header_row:
        comments += ["# GUESS: there is no header, so the columns go by their numbers."]
    if layout.skipped != stated.skipped:
        comments += [f"# GUESS: notes are left out, by `{layout.skip_clause()}`."]
    remarks = remarks_in_titles(table.header)
    return Opened(_without_remarks(table, remarks, comments, warn), remarks, comments)


def _without_remarks(
    table: Table, remarks: list[Remarks], comments: list[str], warn: Warn
) -> Table:
    """Such a row can hide the one next to it, so this goes on until none is left."""
    aside = {*unusable_columns(table), *titled(table, f"{guesses.RANK}|{guesses.CLASS}")}
    columns = [
        column
        for column, title in enumerate(table.header)
        if title and column not in aside and holds_amounts(table, column)
    ]
    are_alternatives = not titled(table, guesses.CHOSEN)
    while columns:
        found = among_texts(table, columns, [is_amount] * len(columns), are_alternatives)
        rows = rows_of_remarks(table, columns, found) if are_alternatives else found
        skipped = {row for odd in rows for row in range(odd.first, odd.last + 1)}
        if not 0 < len(skipped) < len(table):
            break
        for odd in rows:
            what = read_remarks(table, odd, remarks, columns)
            message = f"{_row_name(table, odd.first, columns)} {what}"
            comments += [f"# GUESS: {message}."] * (len(comments) < _MOST_COMMENTS)
            if what == SECOND_TABLE:
                hint = "only the first is read; for the other, give its --header-row"
                span = table.span(odd.first, 0)
                warning = Diagnostic("second-table", message, span, hint, severity="warning")
                warn(warning)
        layout = table.skipping((table.places[odd.first], table.places[odd.last]) for odd in rows)
        table = table.take([row for row in range(len(table)) if row not in skipped])
        table.layout = layout
    return table


def _row_name(table: Table, row: int, columns: list[int]) -> str:
    number = (table.row_number or int)(int(table.places[row]))
    label = label_of(table, row, columns)
    name = f"{'column' if table.layout.transposed else 'row'} {number}"
    return f"{name}, {shown(label)}," if label else name
