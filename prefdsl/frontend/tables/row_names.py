"""What the rows of a table are called."""

from collections.abc import Collection

from prefdsl.frontend.names import fold, shown
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.diagnostics import Diagnostic, InputError


def name_column(table: Table, criterion_columns: Collection[int]) -> int | None:
    """The first column that is not empty, unless it is a criterion.

    If it has gaps or repeats, as one of ranks may, a column called `name` takes its place.
    """
    used = (i for i in range(len(table.header)) if i in criterion_columns or any(table.texts(i)))
    first = next(used, None)
    if first is None or first in criterion_columns:
        return None
    titled = [column for column, title in enumerate(table.header) if fold(title) == "name"]
    if titled and titled[0] not in (first, *criterion_columns) and not can_name(table.texts(first)):
        return titled[0]
    has_names = first + 1 not in (*criterion_columns, len(table.header))
    return first + 1 if has_names and _is_row_count(table, first) else first


def can_name(texts: list[str]) -> bool:
    return "" not in texts and len(set(texts)) == len(texts)


def _is_row_count(table: Table, column: int) -> bool:
    """pandas and R save row numbers, with no title, to the left of the names."""
    if table.header[column] or not all(map(str.isdigit, table.texts(column))):
        return False
    names = table.texts(column + 1)
    words = sum(any(map(str.isalpha, name)) for name in names)
    return can_name(names) and len(names) < 2 * words


def row_names(table: Table, column: int | None) -> list[str]:
    if column is None:
        return list(map(str, range(1, len(table) + 1)))
    table.refuse_uncalculated(column)
    names = table.texts(column)
    if "" in names:
        rows = [row for row, name in enumerate(names) if not name][:MOST_CELL_ERRORS]
        title = table.header[column]
        message = "this row has no name" + f" under {shown(title)}" * bool(title)
        skip = table.how_to_skip((table.places[row],) * 2 for row in rows)
        hint = f"name it, or {skip}; if another column holds the names, put that one first"
        hint += f" or add {table.clause('named by COLUMN')}" * table.takes_clauses
        raise InputError(
            *(Diagnostic("empty-cell", message, table.span(row, column), hint) for row in rows)
        )
    # A spec cannot spell a line break inside a name.
    return [" ".join(name.split()) if "\n" in name or "\r" in name else name for name in names]
