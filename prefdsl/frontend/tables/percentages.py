"""`12%` is 12 to some people and 0.12 to others, so the criterion must show which."""

from decimal import Decimal

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.numerals import number_text
from prefdsl.frontend.tables.table import Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError

_TOO_LARGE_FOR_A_FRACTION = 10


def in_criterion_units(
    plain: list[str], signed: list[bool], criterion: Criterion | None, table: Table, column: int
) -> list[str]:
    """`plain` has each cell's number as written, and `signed` says which had a percent sign.

    A column that is no criterion only orders rows, which both readings do alike.
    """
    texts, title = table.texts(column), shown(table.header[column])
    bare = (row for row, text in enumerate(plain) if not signed[row] and float(text))
    if (row := next(bare, None)) is not None:
        message = f"{shown(texts[row])} has no `%`, but other cells under {title} do"
        hint = "write the sign in every cell of the column, or in none"
        raise InputError(Diagnostic("ambiguous-number", message, table.span(row, column), hint))
    if criterion is None or "%" in criterion.unit + criterion.name:
        return plain
    if _has_range(criterion):
        reach = _reach(criterion)
        if reach >= _TOO_LARGE_FOR_A_FRACTION:
            return plain
        if reach <= 1 < max(abs(float(text)) for text in plain):
            return list(map(_hundredth, plain))
    row = max(range(len(plain)), key=lambda row: abs(float(plain[row])))
    whole, fraction = plain[row], _hundredth(plain[row])
    message = f"{shown(texts[row])} under {title} could be {whole} or {fraction}"
    hint = f'give the criterion `unit "%"` to read {whole}, or write the cells as plain numbers'
    raise InputError(Diagnostic("ambiguous-number", message, table.span(row, column), hint))


def refuse_stored_fractions(
    values: Floats, criterion: Criterion, table: Table, column: int
) -> None:
    """A workbook stores the 12% that it shows as 0.12, which must not pass for 0.12%."""
    is_narrow = _has_range(criterion) and _reach(criterion) < _TOO_LARGE_FOR_A_FRACTION
    sizes = np.abs(values)
    if "%" in criterion.unit and not is_narrow and 0 < sizes.max(initial=0) <= 1:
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
