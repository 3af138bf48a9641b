"""Tables handed in from Python. pandas and polars are known by what they offer, not imported."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.tables.cells import LARGEST_EXACT_INTEGER, column_of
from prefdsl.frontend.tables.header import matches
from prefdsl.frontend.tables.table import Column, Table
from prefdsl.ir.diagnostics import Diagnostic, InputError, Span
from prefdsl.ir.wording import counted


def frame_table(frame: Any, file: str, criteria: Sequence[str]) -> Table:
    table = whole_table(frame, file, criteria)
    # A frame read from a spreadsheet keeps its empty rows; in an array, one is a fault.
    return _without_empty_rows(table) if hasattr(frame, "columns") else table


def whole_table(frame: Any, file: str, criteria: Sequence[str]) -> Table:
    """An array has no header, so its columns are the criteria in order. Lines count rows from 1."""
    titled = _titled_columns(frame, file, criteria)
    columns = [_column(cells, title, file) for title, cells in titled]
    if len({len(cells) for cells in columns}) > 1:
        raise _refusal("the table's columns differ in length", file)
    lines = np.arange(1, len(columns[0]) + 1 if columns else 1)
    return Table(file, [str(title) for title, _ in titled], columns, lines)


def _without_empty_rows(table: Table) -> Table:
    is_filled = np.zeros(len(table), dtype=bool)
    for column, cells in enumerate(table.columns):
        if isinstance(cells, np.ndarray):
            is_filled |= ~np.isnan(cells)
        else:
            is_filled |= np.fromiter(map(bool, table.texts(column)), bool, len(table))
        if is_filled.all():
            return table
    return table.take(np.flatnonzero(is_filled).tolist())


def by_label(row: Any, names: Collection[str]) -> Mapping[Any, Any]:
    """One row's values by their labels, which count before their order. Empty if it has none."""
    if isinstance(row, Mapping):
        return row
    if hasattr(row, "columns") and len(row) == 1:
        return {title: next(iter(cells)) for title, cells in _titled_columns(row, "", ())}
    if hasattr(row, "iloc") and row.ndim == 1:
        is_unlabelled = list(row.index) == list(range(len(row))) and not matches(row.index, names)
        return {} if is_unlabelled else dict(row.items())
    is_named = hasattr(row, "_asdict") and matches(row._fields, names) == len(names)
    return dict(row._asdict()) if is_named else {}


def _titled_columns(frame: Any, file: str, criteria: Sequence[str]) -> list[tuple[object, Any]]:
    if isinstance(frame, Mapping):
        indexes = [cells.index for cells in frame.values() if hasattr(cells, "iloc")]
        if not all(index.equals(indexes[0]) for index in indexes):
            message = "the series have different indexes, so rows could go by label or by position"
            hint = "give `pandas.DataFrame(columns)` for labels, or lists for positions"
            raise InputError(Diagnostic("not-a-table", message, Span(file), hint))
        return list(frame.items())
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        has_names = frame.index.name is not None or frame.index.dtype.kind not in "iu"
        return [(frame.index.name or "", frame.index)] * has_names + list(frame.items())
    if hasattr(frame, "get_columns"):
        return [(series.name, series) for series in frame.get_columns()]
    if isinstance(frame, list | tuple) and frame and by_label(frame[0], criteria):
        rows = [by_label(row, criteria) for row in frame]
        titles = dict.fromkeys(title for row in rows for title in row)
        return [(title, [row.get(title) for row in rows]) for title in titles]
    frame = _unmasked(frame)
    array = np.asarray(frame) if isinstance(frame, np.ndarray) else np.array(frame, dtype=object)
    if array.ndim != 2 or array.shape[1] != len(criteria):
        wanted = counted(len(criteria), "column")
        raise _refusal(f"expected a table or rows of {wanted}, found shape {array.shape}", file)
    return list(zip(criteria, array.T, strict=True))


def _column(cells: Any, title: object, file: str) -> Column:
    cells = _unmasked(cells)
    array = np.array(cells, dtype=object) if isinstance(cells, list | tuple) else np.asarray(cells)
    if array.ndim != 1:
        raise _refusal(f"column {shown(str(title))} is not a sequence of values", file)
    if array.dtype.kind in "iu" and np.all(np.abs(array.astype(float)) < LARGEST_EXACT_INTEGER):
        return array.astype(np.float64)
    if array.dtype.kind == "f":
        # Through text, a 32-bit 0.1 stays one tenth.
        return (array if array.dtype == np.float64 else array.astype(str)).astype(np.float64)
    return column_of(array.tolist())


def _unmasked(data: Any) -> Any:
    """A masked cell becomes None, and so empty, where `asarray` would use the value beneath."""
    return data.tolist() if isinstance(data, np.ndarray) and hasattr(data, "mask") else data


def _refusal(message: str, file: str) -> InputError:
    hint = "give a data frame, a mapping of columns, or an array with a column for each criterion"
    return InputError(Diagnostic("not-a-table", message, Span(file), hint))
