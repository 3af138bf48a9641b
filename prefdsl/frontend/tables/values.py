"""From columns of a table to points."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from prefdsl.frontend.names import shown
from prefdsl.frontend.tables import row_search
from prefdsl.frontend.tables.intervals import (
    refuse_unfit,
    with_ends_apart,
)
from prefdsl.frontend.tables.levels import ends_finder, level_ends
from prefdsl.frontend.tables.numbers import NumberColumns, Numbers, is_amount
from prefdsl.frontend.tables.odd_rows import report
from prefdsl.frontend.tables.percentages import refuse_stored_fractions
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Cells, Table
from prefdsl.ir.arrays import Floats
from prefdsl.ir.criteria import Criterion
from prefdsl.ir.diagnostics import Diagnostic, InputError, Label
from prefdsl.ir.points import Points


def points_in(
    table: Table,
    criteria: Sequence[Criterion],
    columns: Sequence[int],
    *,
    are_alternatives: bool = False,
) -> Points:
    """Among alternatives, unlike among pairs or choices, a row is judged by its numbers too."""
    typed = [criterion.as_typed for criterion in criteria]
    return _as_typed(table, typed, columns, are_alternatives).as_distances(criteria)


def _as_typed(
    table: Table, criteria: Sequence[Criterion], columns: Sequence[int], are_alternatives: bool
) -> Points:
    numeric = [column for column, c in zip(columns, criteria, strict=True) if not c.levels]
    numbers = NumberColumns(table, numeric)
    lows: list[Numbers] = []
    highs: list[Numbers] = []
    errors: list[Diagnostic] = []
    for criterion, column in zip(criteria, columns, strict=True):
        try:
            low, high = column_ends(table, column, criterion, numbers)
        except InputError as error:
            errors += error.diagnostics
            continue
        lows.append(low)
        highs.append(high)
        if criterion.declared_range and not criterion.levels:
            errors += _outside_range(table, column, criterion, low[0], high[0])
    is_value = list(map(_value_test, criteria))
    if errors:
        # A row that is no entry explains its cells' faults better than they do.
        report(table, columns, row_search.among_texts(table, columns, is_value, are_alternatives))
        raise InputError(*errors)
    points = _points(lows, len(table))
    values, found = points.values, []
    if any(low is not high for low, high in zip(lows, highs, strict=True)):
        points = replace(points, upper=_points(highs, len(table)))
        values = np.where(points.is_unknown, np.nan, values)
        if are_alternatives:
            found += row_search.rows_of_scales(table, points)
            found += row_search.rows_without_values(table, columns, is_value)
    has_numbers = [not criterion.levels for criterion in criteria]
    values = values if all(has_numbers) else values[:, has_numbers]
    report(
        table, columns, found + row_search.among_numbers(table, columns, values, are_alternatives)
    )
    return points


def _value_test(criterion: Criterion) -> Callable[[str], bool]:
    find = ends_finder(criterion.levels)
    return (lambda text: find(text) is not None) if criterion.levels else is_amount


def column_ends(
    table: Table, column: int, criterion: Criterion, numbers: NumberColumns
) -> tuple[Numbers, Numbers]:
    """The low and the high end of each cell. They are one object if every cell is known."""
    if criterion.levels:
        low, high = level_ends(table, column, criterion)
    elif plain := numbers.read_plain(column):
        low = high = plain
    else:
        low, high = _number_ends(table.cells(column), criterion, numbers)
    if table.sheet:
        refuse_stored_fractions(low[0], criterion, table, column)
    if low is high or (np.array_equal(low[0], high[0]) and low[1] == high[1]):
        return low, low
    refuse_unfit(table.cells(column), criterion, low[0] < high[0], low[0] > high[0])
    return low, high


def _number_ends(cells: Cells, criterion: Criterion, numbers: NumberColumns) -> list[Numbers]:
    ends = with_ends_apart(cells, criterion.unit)
    values, spelled = numbers.read_cells(ends, criterion)
    rows, firsts, counts = np.unique(
        np.array(ends.rows, int), return_index=True, return_counts=True
    )
    found = []
    for places, unknown in (firsts, -np.inf), (firsts + counts - 1, np.inf):
        end = np.full(len(cells.texts), unknown)
        end[rows] = values[places]
        taken = zip(rows.tolist(), places.tolist(), strict=True) if spelled else ()
        found.append((end, {row: spelled[at] for row, at in taken if at in spelled}))
    return found


def _points(columns: Sequence[Numbers], rows: int) -> Points:
    values = np.zeros((rows, len(columns)))
    for index, (column, _) in enumerate(columns):
        values[:, index] = column
    longest = max((len(text) for _, texts in columns for text in texts.values()), default=0)
    if not longest:
        return Points(values)
    exact = np.zeros(values.shape, dtype=f"S{longest}")
    for index, (_, texts) in enumerate(columns):
        exact[list(texts), index] = list(texts.values())
    return Points(values, spelled=exact)


def _outside_range(
    table: Table, column: int, criterion: Criterion, lows: Floats, highs: Floats
) -> list[Diagnostic]:
    values = np.where(lows < criterion.low, lows, highs)
    outside = np.flatnonzero(
        ((values < criterion.low) | (values > criterion.high)) & np.isfinite(values)
    )
    declared = f"the range {criterion.show_range()} of {shown(criterion.name)}"
    hint = "correct the value, or widen the range"
    if not criterion.span.line:  # It comes from a saved model.
        hint += " in the spec or leave it undeclared, and save the model again"
    return [
        Diagnostic(
            "out-of-range",
            f"{criterion.show(values[row])} is outside {declared}",
            table.span(row, column),
            hint,
            (Label(criterion.span, "the range is declared here"),),
        )
        for row in outside[:MOST_CELL_ERRORS].tolist()
    ]
