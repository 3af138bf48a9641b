"""`12%` is 12 to some people and 0.12 to others, so the criterion must show which."""

from decimal import Decimal

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.numerals import number_text
from prefdsl.frontend.tables.cells import Stored
from prefdsl.frontend.tables.table import Cells, Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError

_TOO_LARGE_FOR_A_FRACTION = 10


def in_criterion_units(
    plain: list[str], signed: list[bool], criterion: Criterion | None, cells: Cells
) -> list[str]:
    """`plain` has each cell's number as written, and `signed` says which had a percent sign.

    A column that is no criterion only orders rows, which both readings do alike.
    """
    bare = (at for at, text in enumerate(plain) if not signed[at] and float(text))
    if (at := next(bare, None)) is not None:
        message = f"{shown(cells.texts[at])} has no `%`, but other cells under {cells.title} do"
        hint = "write the sign in every cell of the column, or in none"
        raise cells.refusal(at, "ambiguous-number", message, hint)
    if criterion is None or "%" in criterion.unit + criterion.name:
        return plain
    if _has_range(criterion):
        reach = _reach(criterion)
        if reach >= _TOO_LARGE_FOR_A_FRACTION:
            return plain
        if reach <= 1 < max(abs(float(text)) for text in plain):
            return list(map(_hundredth, plain))
    at = max(range(len(plain)), key=lambda at: abs(float(plain[at])))
    whole, fraction = plain[at], _hundredth(plain[at])
    message = f"{shown(cells.texts[at])} under {cells.title} could be {whole} or {fraction}"
    hint = f'give the criterion `unit "%"` to read {whole}, or write the cells as plain numbers'
    raise cells.refusal(at, "ambiguous-number", message, hint)


def refuse_stored_fractions(
    values: Floats, criterion: Criterion, table: Table, column: int
) -> None:
    """A workbook stores the 12% that it shows as 0.12, which must not pass for 0.12%."""
    is_narrow = _has_range(criterion) and _reach(criterion) < _TOO_LARGE_FOR_A_FRACTION
    if "%" not in criterion.unit or is_narrow:
        return
    cells = table.columns[column]
    is_stored = isinstance(cells, np.ndarray) or [isinstance(cell, Stored) for cell in cells]
    sizes = np.where(is_stored & np.isfinite(values), np.abs(values), 0)
    if 0 < sizes.max(initial=0) <= 1:
        row = int(sizes.argmax())
        stored = number_text(values[row])
        message = (
            f"{stored} under {shown(criterion.name)} could be {stored}% or {100 * values[row]:g}%"
        )
        hint = (
            "save the sheet as CSV, which keeps any `%`, or give the criterion the range `in 0..1`"
        )
        raise InputError(Diagnostic("ambiguous-number", message, table.span(row, column), hint))


def _has_range(criterion: Criterion) -> bool:
    """While a spec is read only a declared one is known; a model that scores knows the others."""
    return criterion.low < criterion.high


def _reach(criterion: Criterion) -> float:
    return max(abs(criterion.low), abs(criterion.high))


def _hundredth(text: str) -> str:
    return str(Decimal(text).scaleb(-2))
