"""From columns of a table to points, and to indices into lists of names."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from prefdsl.frontend.names import Names, shown, suggest
from prefdsl.frontend.numerals import value_key
from prefdsl.frontend.tables import row_search
from prefdsl.frontend.tables.intervals import (
    GAPS,
    gap_hint,
    is_open,
    refuse_unfit,
    splits,
    with_ends_apart,
)
from prefdsl.frontend.tables.numbers import NumberColumns, Numbers, is_amount
from prefdsl.frontend.tables.odd_rows import report
from prefdsl.frontend.tables.percentages import refuse_stored_fractions
from prefdsl.frontend.tables.table import MOST_CELL_ERRORS, Cells, Table
from prefdsl.ir.arrays import Floats, Ints
from prefdsl.ir.criteria import Criterion, Points
from prefdsl.ir.diagnostics import Diagnostic, InputError, Label
from prefdsl.ir.statements import NONE

SAYS_NOTHING = GAPS | {"?"}
"""How people and programs leave out a rank or a class."""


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
    find = _ends_finder(criterion.levels)
    return (lambda text: find(text) is not None) if criterion.levels else is_amount


def column_ends(
    table: Table, column: int, criterion: Criterion, numbers: NumberColumns
) -> tuple[Numbers, Numbers]:
    """The low and the high end of each cell. They are one object if every cell is known."""
    if criterion.levels:
        low, high = _level_ends(table, column, criterion)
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


def _level_ends(table: Table, column: int, criterion: Criterion) -> list[Numbers]:
    find = _ends_finder(criterion.levels)

    def find_or_open(text: str) -> int | None:
        found = find(text)
        return NONE if found is None and is_open(text, table) else found

    packed = _level_codes(table, column, criterion, find_or_open)
    ends = np.divmod(packed, len(criterion.levels))
    low, high = np.where(packed == NONE, [[-np.inf], [np.inf]], ends)
    return [(low, {}), (high, {})]


def _ends_finder(levels: Sequence[str]) -> Callable[[str], int | None]:
    """Finds both ends, packed into one number. A level's own name comes first."""
    find, count = ordered_finder(levels), len(levels)

    def find_ends(text: str) -> int | None:
        if (level := find(text)) is not None:
            return level * count + level
        pairs = [(find(low), find(high)) for low, high in splits(text)]
        packed = [low * count + high for low, high in pairs if low is not None and high is not None]
        return packed[0] if len(packed) == 1 else None

    return find_ends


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


def ordered_finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """Finds a level or a class. These are often numbers, which a spreadsheet may save as 2.0."""
    by_name = Names(names)
    by_value = {value_key(name).loose: index for index, name in enumerate(names)}

    def find(text: str) -> int | None:
        index = by_name.find(text)
        is_clear = len(by_value) == len(names)
        return by_value.get(value_key(text).loose) if index is None and is_clear else index

    return find


def level_indices(table: Table, column: int, criterion: Criterion) -> Ints:
    return _level_codes(table, column, criterion, ordered_finder(criterion.levels))


def _level_codes(
    table: Table, column: int, criterion: Criterion, find: Callable[[str], int | None]
) -> Ints:
    wording = "unknown-level", f"a level of {shown(criterion.name)}", "levels"
    hint = gap_hint(table, criterion)
    return indices(table, column, find, criterion.levels, wording, hint_for_gaps=hint)


def indices(
    table: Table,
    column: int,
    find: Callable[[str], int | None],
    names: Sequence[str],
    wording: tuple[str, str, str],
    *,
    optional: bool = False,
    hint_for_gaps: str = "",
) -> Ints:
    """Each cell's place among the names. The wording is a code, "a thing" and "things"."""
    code, singular, plural = wording
    texts = table.texts(column)
    found: dict[str, int] = {}
    errors: list[Diagnostic] = []
    for text in dict.fromkeys(texts):
        index = find(text)
        if index is not None or (optional and text.lower() in SAYS_NOTHING):
            found[text] = NONE if index is None else index
        elif len(errors) < MOST_CELL_ERRORS:
            span = table.span(texts.index(text), column)
            hint = hint_for_gaps if text.lower() in GAPS else ""
            if text:
                message, hint = (
                    f"{shown(text)} is not {singular}",
                    hint or suggest(text, names, plural),
                )
                errors.append(Diagnostic(code, message, span, hint))
            else:
                message = f"{shown(table.header[column])} has no value here"
                errors.append(
                    Diagnostic("empty-cell", message, span, hint or f"fill in {singular}")
                )
    if errors:
        raise InputError(*errors)
    return np.fromiter(map(found.__getitem__, texts), np.int64, len(texts))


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
