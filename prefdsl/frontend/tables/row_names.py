"""What the rows of a table are called."""

from collections.abc import Collection

from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Table
from prefdsl.ir.diagnostics import Diagnostic, InputError


def name_column(table: Table, criterion_columns: Collection[int]) -> int | None:
    """The first column that is not blank, unless it is a criterion."""
    used = (i for i, title in enumerate(table.header) if title or any(table.texts(i)))
    first = next(used, None)
    return None if first in criterion_columns else first


def row_names(table: Table, column: int | None) -> list[str]:
    if column is None:
        return list(map(str, range(1, len(table) + 1)))
    names = table.texts(column)
    if "" in names:
        rows = [row for row, name in enumerate(names) if not name][:MOST_CELL_ERRORS]
        message, hint = "this row has no name", "name it, or remove the row"
        raise InputError(
            *(Diagnostic("empty-cell", message, table.span(row, column), hint) for row in rows)
        )
    # A spec cannot spell a line break inside a name.
    return [" ".join(name.split()) if "\n" in name else name for name in names]
