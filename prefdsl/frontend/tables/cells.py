"""The cells of workbooks and data frames, which are objects of any type."""

from collections.abc import Iterable, Sequence

import numpy as np

from prefdsl.frontend.numerals import number_text
from prefdsl.frontend.tables.table import Column

LARGEST_EXACT_INTEGER = 2**53


class Stored(str):
    """The text of a number among text cells. Its point is decimal, however the others write."""


def column_of(cells: Sequence[object]) -> Column:
    """Floats if it holds nothing else, since these cannot be misread as text can."""
    if all(
        type(cell) is float or (type(cell) is int and abs(cell) < LARGEST_EXACT_INTEGER)
        for cell in cells
    ):
        return np.array(cells, dtype=np.float64)
    return list(map(cell_text, cells))


def sheet_column(cells: Iterable[object]) -> Column:
    """A spreadsheet counts 15 digits. The noise that formulas leave after them would break ties."""
    return column_of(
        [
            float(f"{cell:.15g}") if isinstance(cell, float) and not cell.is_integer() else cell
            for cell in cells
        ]
    )


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return Stored(number_text(value))
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)
