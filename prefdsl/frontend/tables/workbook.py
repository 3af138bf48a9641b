"""The table in an xlsx workbook, on the sheet that is named or that fits."""

from collections.abc import Collection, Iterable
from itertools import islice

from prefdsl.frontend.names import Names, quoted, shown, suggest
from prefdsl.frontend.tables.frames import cell_text, stored_numbers
from prefdsl.frontend.tables.grids import Grid, read_grids
from prefdsl.frontend.tables.layout import (
    ROWS_SEARCHED,
    Row,
    filled_rows,
    matches,
    table_of_rows,
)
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import either


def workbook_table(
    data: bytes,
    file: str,
    wanted: Collection[str],
    sheet: str | None,
    named_at: Span,
    most_rows: int | None,
) -> Table:
    grids = read_grids(data, file, named_at, hidden_too=sheet is not None)
    grid = _fitting(grids, wanted, named_at) if sheet is None else _named(grids, sheet, named_at)
    table = table_of_rows(file, _rows(grid), wanted, most_rows)
    rows = [grid[line - 1] for line in table.lines.tolist()]
    stored = (stored_numbers([row[column] for row in rows]) for column in range(len(table.header)))
    table.columns = [
        texts if numbers is None else numbers
        for texts, numbers in zip(table.columns, stored, strict=True)
    ]
    table.hides_formats = True
    return table


def _rows(grid: Grid) -> Iterable[Row]:
    return filled_rows(enumerate((list(map(cell_text, row)) for row in grid), start=1))


def _named(grids: dict[str, Grid], sheet: str, named_at: Span) -> Grid:
    names = Names(grids)
    index = names.find(sheet)
    if index is None:
        message = f"the workbook has no sheet {shown(sheet)}"
        hint = suggest(sheet, names.names, "sheets")
        raise InputError(Diagnostic("which-sheet", message, named_at, hint))
    return grids[names.names[index]]


def _fitting(grids: dict[str, Grid], wanted: Collection[str], named_at: Span) -> Grid:
    """The sheet that has most of the wanted columns; if none has any, the largest."""
    fit = {
        name: max(
            (matches(row, wanted) for _, row in islice(_rows(grid), ROWS_SEARCHED)), default=0
        )
        for name, grid in grids.items()
    }
    best = [name for name in fit if fit[name] == max(fit.values()) > 0]
    if len(best) > 1:
        message = f"the table could be on sheet {either([shown(name) for name in best])}"
        hint = f"say which after the file's name: sheet {quoted(best[0])}"
        raise InputError(Diagnostic("which-sheet", message, named_at, hint))
    if best:
        return grids[best[0]]
    return max(grids.values(), key=lambda grid: sum(map(len, grid)), default=[])
