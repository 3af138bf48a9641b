"""Which row is a table's header, and which of the titles in it belong to the table."""

from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import Any

from prefdsl.frontend.names import shown
from prefdsl.frontend.tables.cells import cell_text
from prefdsl.frontend.tables.clauses import NO_HEADER
from prefdsl.frontend.tables.notation import read_number
from prefdsl.frontend.tables.table import Table, title_key
from prefdsl.ir.diagnostics import Diagnostic, InputError

RawCells = Sequence[Any]
"""Text or, in a workbook, values of any type."""


def matches(cells: Collection[object], wanted: Collection[str]) -> int:
    titles = set(map(cell_text, cells if wanted else ()))
    return len(set(map(title_key, wanted)) & set(map(title_key, titles)))


def filled(cells: RawCells) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def header_index(rows: Sequence[RawCells], wanted: Collection[str]) -> int:
    """The first row that names most of the wanted columns; if none names any, the fullest."""
    found = [matches(cells, wanted) for cells in rows]
    if not any(found):
        return max(range(len(rows)), key=lambda index: filled(rows[index]))
    first, *later = (index for index, count in enumerate(found) if count == max(found))
    for index in later:
        # A caption, or a line of weights, may name the criteria just above the real header.
        under = [cell for cell, title in zip(rows[index], rows[first], strict=False) if title != ""]
        is_beside = any(read_number(cell_text(cell)) for cell in under)
        if index - first <= 2 and filled(rows[index]) > filled(rows[first]) and not is_beside:
            first = index
    return first


def numbered_titles(width: int) -> list[str]:
    return [f"column{number}" for number in range(1, width + 1)]


def title_in_order(table: Table, criteria: Sequence[str]) -> None:
    """With no header, the columns are the criteria in order, perhaps after one of names."""
    spare = len(table.header) - len(criteria)
    is_bare = table.layout.header_row == NO_HEADER and table.row_number is not None
    if is_bare and spare in (0, 1) and not matches(table.header, criteria):
        table.retitle([*table.header[:spare], *criteria])


def advice(table: Table, rows: Sequence[RawCells], wanted: Collection[str]) -> str:
    """The hint for a missing column, if the layout may be the cause."""
    if table.layout.header_row == NO_HEADER:
        return "with no header, give each column a criterion in order, or name them like `column2`"
    found = matches(table.header, wanted)
    if found < 2 and any(matches(cells, wanted) > found for cells in zip_longest(*rows)):
        if table.layout.transposed:
            return "the criteria head the file's columns, so it is not transposed"
        return f"the criteria are in rows; add {table.clause('transposed')}"
    if not found and 2 * sum(bool(read_number(title)) for title in table.header) >= len(
        table.header
    ):
        return f"the first row holds numbers; if it is no header, add {table.clause('no header')}"
    return ""


def set_aside_second_table(table: Table) -> None:
    """Past an empty column, the first title comes again. Its rows may be in another order."""
    keys = list(map(title_key, table.header))
    first = next((column for column, key in enumerate(keys) if key), 0)
    gap = next((column for column in range(first, len(keys)) if not keys[column]), len(keys))
    if keys[first] not in keys[gap:] or any(table.texts(gap)):
        return
    again = keys.index(keys[first], gap)
    names, other = table.texts(first), table.texts(again)
    message = f"a second table stands beside the first, with another {shown(table.header[again])}"
    span = table.locate(table.header_line, again)
    if new := sorted({*other} - {*names, ""}):
        hint = f"it has other rows, such as {shown(new[0])}: move it below the first, or remove it"
        raise InputError(Diagnostic("second-table", message, span, hint))
    unread = [at for at in range(gap, len(keys)) if names != other or keys[at] in keys[:gap]]
    table.retitle(["" if at in unread else title for at, title in enumerate(table.header)])
    hint = "its columns that repeat a title are" if names == other else "its rows differ, so it is"
    warning = Diagnostic("second-table", message, span, f"{hint} not read", severity="warning")
    table.warn(warning)
