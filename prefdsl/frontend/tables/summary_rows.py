"""A spreadsheet's last row may add up the others, and must not pass for one of them."""

import numpy as np

from prefdsl.frontend.names import fold, shown
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.diagnostics import Diagnostic, InputError

_LABELS = ("total", "totals", "grand total", "sum", "average", "mean")


def refuse_summary_row(table: Table, values: Floats) -> None:
    """Both must speak for it: a label that no other row has, and the numbers."""
    if len(table) < 3:
        return
    last = len(table) - 1
    for column, cells in enumerate(table.columns):
        label = str(cells[last]).strip()
        if fold(label) in _LABELS and table.texts(column).count(label) == 1 and _sums_up(values):
            message = f"the last row, {shown(label)}, sums up the others"
            hint = "remove it; if it is a row like the others, rename it"
            raise InputError(Diagnostic("summary-row", message, table.span(last, column), hint))


def _sums_up(values: Floats) -> bool:
    others, last = values[:-1], values[-1]
    is_sum, is_mean = (
        np.isclose(last, summary, rtol=0.005, atol=0) for summary in (others.sum(0), others.mean(0))
    )
    return bool(np.any((is_sum | is_mean) & (np.ptp(others, axis=0) > 0)))
