"""A spreadsheet may have a row of totals or of weights, which must not pass for an entry."""

from collections.abc import Collection

import numpy as np

from prefdsl.frontend.names import fold, shown
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Bools, Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError

_TOTALS = ("total", "totals", "grand total", "sum", "average", "avg", "mean")
_WEIGHTS = ("weight", "weights", "weighting", "importance")
_ROWS_AT_EACH_END = 6


def refuse_summary_row(table: Table, values: Floats, criterion_columns: Collection[int]) -> None:
    """Both must speak for it: a label that leads the row and no other, and the numbers."""
    rows = range(len(table) if len(table) > 2 else 0)
    for row in sorted({*rows[:_ROWS_AT_EACH_END], *rows[-_ROWS_AT_EACH_END:]}):
        cells = table.take([row])
        others = (at for at in range(len(table.columns)) if at not in criterion_columns)
        column = next((at for at in others if cells.texts(at)[0]), None)
        if column is None:
            continue
        label = cells.texts(column)[0]
        role = _role(fold(label).rstrip(" :(%)"), values, row)
        if role and table.texts(column).count(label) == 1:
            message = f"the row {shown(label)} {role}"
            hint = "remove it; if it is a row like the others, rename it"
            raise InputError(Diagnostic("summary-row", message, table.span(row, column), hint))


def _role(label: str, values: Floats, row: int) -> str:
    own, above, below = values[row], values[:row], values[row + 1 :]
    if label in _TOTALS:
        # One column is evidence enough in the last row, where totals belong.
        enough = np.all if len(below) else np.any
        if any(len(fits := _sums_up(own, rows)) and enough(fits) for rows in (above, below)):
            return "sums up the others"
    # The spec may leave out some of the table's columns, and their weights with them.
    if label in _WEIGHTS and (0 < own.sum() <= 1.005 or 99.5 <= own.sum() <= 100.5):
        return "holds weights, which a model learns from your statements"
    return ""


def _sums_up(summary: Floats, rows: Floats) -> Bools:
    """For each column that varies: is this its sum or its mean?"""
    if not len(rows):
        return np.zeros(0, dtype=bool)
    fits = np.isclose(summary, [rows.sum(0), rows.mean(0)], rtol=0.005, atol=0)
    return np.compress(np.ptp(rows, axis=0) > 0, fits[0] | fits[1])
